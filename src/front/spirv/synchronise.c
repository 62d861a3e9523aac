/* Atomics, barriers, and copies that a whole group makes. */
#include "front/spirv/reader.h"

enum {
    BOTH_WAYS = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
    ACQUIRES = SpvMemorySemanticsAcquireMask | BOTH_WAYS,
    RELEASES = SpvMemorySemanticsReleaseMask | BOTH_WAYS,
    GLOBAL_MEMORY =
        SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask,
};

/* A scope or semantics that isn't known yet counts as the strongest. */
static uint64_t known_or(Reader *reader, uint32_t position, uint64_t strongest)
{
    IrValue value = spv_integer(reader, position, IR_B32, false);
    const IrInst *inst = ir_inst(spv_builder(reader)->function, value);
    return inst->op == IR_CONST ? inst->bits : strongest;
}

/* For the memory scope at a position, and the given semantics. */
static uint32_t fence_flags(Reader *reader, uint32_t position, uint64_t semantics)
{
    uint64_t scope = known_or(reader, position, SpvScopeDevice);
    bool is_wide = scope < SpvScopeWorkgroup || scope > SpvScopeInvocation;
    uint32_t flags = semantics & SpvMemorySemanticsWorkgroupMemoryMask ? IR_FENCE_LOCAL : 0;
    if (semantics & GLOBAL_MEMORY)
        flags |= IR_FENCE_GLOBAL | (is_wide ? IR_FENCE_DEVICE : 0);
    return flags;
}

void spv_barrier(Reader *reader, Value *result, unsigned op)
{
    (void)result;
    uint32_t position = op == IR_BARRIER ? 2 : 1;
    uint32_t flags = fence_flags(reader, position, known_or(reader, position + 1, UINT32_MAX));
    if (op == IR_BARRIER) {
        uint64_t scope = spv_known_integer(reader, 1);
        spv_require(reader, scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup,
                    "only a work-group or a subgroup can meet at a barrier");
        op = scope == SpvScopeWorkgroup ? IR_BARRIER : IR_FENCE;
    } else if (!reader->is_shader && flags & IR_FENCE_GLOBAL) {
        flags |= IR_FENCE_DEVICE; /* as mem_fence does in OpenCL C */
    }
    ir_marker(spv_builder(reader), op, flags);
}

void spv_atomic(Reader *reader, Value *result, unsigned op)
{
    IrBuilder *builder = spv_builder(reader);
    uint32_t position = result ? 3 : 1;
    Place place = spv_place(reader, position);
    spv_check_writable(reader, place);
    const Type *type = place.type;
    spv_require(reader,
                type->sort &
                        (op == IR_ATOMIC_XCHG || op == IR_ATOMIC_OR ? SORT_NUMBER : SORT_INTEGER) &&
                    !type->length && type->ir >= IR_B32,
                "an atomic must be on a number of 32 or 64 bits");
    spv_require(reader, place.kind == PLACE_MEMORY && place.pointer.space != IR_SPACE_PRIVATE,
                "atomics on private memory are not supported");
    IrValue operand, expected = 0;
    SpvOp opcode = reader->inst.op;
    if (opcode == SpvOpAtomicLoad || opcode == SpvOpAtomicIIncrement ||
        opcode == SpvOpAtomicIDecrement)
        operand = spv_const(reader, type->ir, opcode != SpvOpAtomicLoad);
    else
        operand = *spv_operand_like(reader, position + 3 + (op == IR_ATOMIC_CMPXCHG), type);
    if (op == IR_ATOMIC_CMPXCHG)
        expected = *spv_operand_like(reader, position + 5, type);

    uint64_t semantics = known_or(reader, position + 2, UINT32_MAX);
    uint32_t flags = fence_flags(reader, position + 1, semantics);
    if (flags && semantics & RELEASES)
        ir_marker(builder, IR_FENCE, flags);
    place.pointer.align = type->size;
    IrValue old = ir_atomic(builder, op, place.pointer, operand, expected);
    if (flags && semantics & ACQUIRES)
        ir_marker(builder, IR_FENCE, flags);
    if (result)
        *result->items = old;
}

static void require_work_group(Reader *reader, uint32_t position)
{
    spv_require(reader, spv_known_integer(reader, position) == SpvScopeWorkgroup,
                "only a whole work-group can copy");
}

void spv_async_copy(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    require_work_group(reader, 3);
    Argument args[5];
    for (unsigned i = 0; i < COUNT_OF(args); i++)
        args[i] = spv_argument(reader, 4 + i, false);
    IrValue event;
    spv_call_builtin(reader, "async_work_group_strided_copy", args, COUNT_OF(args), &event, 1);
    *result->items = ir_resize(spv_builder(reader), result->type->ir, event, false);
}

/* A copy is made at once, so this is only a barrier. */
void spv_wait_events(Reader *reader, Value *result, unsigned detail)
{
    (void)result, (void)detail;
    require_work_group(reader, 1);
    ir_marker(spv_builder(reader), IR_BARRIER, IR_FENCE_LOCAL | IR_FENCE_GLOBAL);
}
