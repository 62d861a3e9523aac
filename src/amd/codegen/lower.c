#include "amd/codegen/lower.h"

#include "amd/codegen/edits.h"
#include "machine/calls.h"

AmdInst *lowering_emit(Lowering *lowering, AmdOp op)
{
    AmdCodeInst emitted = {.inst = amd_inst(op), .loc = lowering->loc};
    if (amd_is_valu(&emitted.inst) && emitted.inst.encoding < AMD_VOP3 &&
        !amd_has(&emitted.inst, AMD_OP_SHORT_ONLY))
        emitted.inst.encoding = AMD_VOP3;
    ARRAY_PUSH(lowering->arena, lowering->out, emitted);
    return &ARRAY_LAST(lowering->out).inst;
}

AmdOperand lowering_register(const Lowering *lowering, MachOperand operand)
{
    bool is_vector = mach_class_of(lowering->function, operand.value) == AMD_CLASS_VGPR;
    return (AmdOperand)((is_vector ? AMD_VGPR0 : AMD_SGPR0) + operand.reg);
}

static void fill_fields(const Lowering *lowering, AmdInst *inst, AmdOperand *field,
                        const MachOperand *operand, unsigned count)
{
    for (const MachOperand *end = operand + count; operand < end; operand++) {
        if (operand->constraints & (MACH_FOLLOWS | MACH_IMPLICIT))
            continue;
        if (operand->kind == MACH_VALUE) {
            *field = lowering_register(lowering, *operand);
        } else if (operand->kind == MACH_SPECIAL) {
            *field = (AmdOperand)operand->value;
        } else if (operand->kind == MACH_CONSTANT) {
            *field = AMD_LITERAL;
            inst->literal = operand->value;
        }
        field++;
    }
}

static void lower_global_address(Lowering *lowering, const MachInst *from)
{
    AmdOperand pair = lowering_register(lowering, from->operands[0]);
    lowering_emit(lowering, AMD_S_GETPC_B64)->dst[0] = pair;
    ARRAY_LAST(lowering->out).address_of = (uint32_t)from->immediate + 1;
    for (unsigned high = 0; high < 2; high++) {
        AmdInst *add = lowering_emit(lowering, high ? AMD_S_ADDC_U32 : AMD_S_ADD_U32);
        add->dst[0] = add->src[0] = (AmdOperand)(pair + high);
        add->src[1] = AMD_LITERAL;
    }
}

/* The two kinds stand in one order in the table. */
void lowering_reach_scratch(const Lowering *lowering, AmdInst *inst)
{
    if (!lowering->chip->has_buffer_scratch)
        return;
    inst->op += AMD_BUFFER_LOAD_U8 - AMD_SCRATCH_LOAD_U8;
    inst->encoding = AMD_MUBUF;
    inst->flags |= inst->src[0] == AMD_NO_OPERAND ? 0 : AMD_OFFEN;
    inst->src[3] = inst->src[2] == AMD_NO_OPERAND ? AMD_INLINE_ZERO : inst->src[2];
    inst->src[2] = lowering->scratch_descriptor;
}

static void read_parts(const AmdChip *chip, AmdInst *inst, uint32_t selects)
{
    inst->immediate = 0;
    if (inst->encoding == AMD_VOP3P) {
        for (unsigned i = 0; i < 3 && amd_ops[inst->op].src[i].kind; i++, selects >>= 8) {
            inst->opsel |= !!(selects & AMD_PACKED_LOW_FROM_HIGH) << i;
            inst->opsel_hi ^= !(selects & AMD_PACKED_HIGH_FROM_HIGH) << i;
            inst->neg_hi |= !!(selects & AMD_PACKED_NEGATE_HIGH) << i;
        }
        return;
    }
    if (chip->generation == AMD_GFX11) {
        for (unsigned i = 0; i < 3; i++)
            inst->opsel |= ((selects >> 8 * i & 0xff) == AMD_SELECT_WORD1) << i;
        return;
    }
    inst->encoding = amd_shortest_encoding(chip, inst->op);
    inst->flags |= AMD_SDWA;
    inst->sdwa = (AmdSdwa){.dst_select = inst->encoding == AMD_VOPC ? 0 : AMD_SELECT_DWORD,
                           .src_select = {selects & 0xff, selects >> 8 & 0xff}};
}

static void lower_inst(Lowering *lowering, const MachInst *from)
{
    AmdOp op = (AmdOp)(from->op - MACH_FIRST_VENDOR_OP);
    if (op == AMD_S_GETPC_B64) {
        lower_global_address(lowering, from);
        return;
    }
    AmdInst *inst = lowering_emit(lowering, op);
    fill_fields(lowering, inst, inst->dst, from->operands, from->def_count);
    fill_fields(lowering, inst, inst->src, mach_uses(from), from->use_count);
    inst->immediate = from->immediate;
    inst->neg = from->modifiers >> AMD_MODIFIER_NEG_SHIFT & 7;
    inst->abs = from->modifiers >> AMD_MODIFIER_ABS_SHIFT & 7;
    inst->flags = from->modifiers >> AMD_MODIFIER_FLAGS_SHIFT;
    if (amd_is_valu(inst) && from->immediate)
        read_parts(lowering->chip, inst, (uint32_t)from->immediate);
    if (inst->encoding == AMD_SCRATCH)
        lowering_reach_scratch(lowering, inst);

    /* The short form must write its carry to VCC, which is free if the carry in died there. */
    if ((op == AMD_V_ADD_CO_CI_U32 || op == AMD_V_SUB_CO_CI_U32) && inst->src[2] == AMD_VCC &&
        inst->dst[1] == AMD_NULL && mach_uses(from)[2].kill)
        inst->dst[1] = AMD_VCC;
}

static void lower_call(Lowering *lowering, const MachInst *call)
{
    AmdInst *inst = lowering_emit(lowering, AMD_S_SWAPPC_B64);
    inst->dst[0] = AMD_SGPR0;
    inst->immediate = call->immediate;
    lowering->far_offset = 0;
}

static void lower_return(Lowering *lowering, const MachInst *from)
{
    AmdInst *inst = lowering_emit(lowering, AMD_S_SETPC_B64);
    inst->src[0] = lowering_register(lowering, from->operands[from->use_count - 2]);
    inst->immediate = (int32_t)lowering->routine;
}

static void lower_block(Lowering *lowering, const MachBlock *block)
{
    lowering->far_offset = 0;
    MACH_FOREACH_INST (inst, block) {
        if (inst->loc)
            lowering->loc = inst->loc;
        if (inst->op >= MACH_FIRST_VENDOR_OP) {
            ARRAY_RESERVE(lowering->arena, lowering->out, block->insts.count);
            lower_inst(lowering, inst);
        } else if (inst->op == MACH_CALL) {
            lower_call(lowering, inst);
        } else if (inst->op == MACH_RETURN) {
            lower_return(lowering, inst);
        } else if (inst->op != MACH_ENTRY) {
            lower_copies(lowering, inst);
        }
    }
}

/* On gfx9 each SGPR counts against occupancy, so these go right above the allocated ones. */
static void place_reserved_sgprs(Lowering *lowering, const AmdKernel *kernel, bool uses_scratch)
{
    const AmdChip *chip = lowering->chip;
    if (chip->generation != AMD_GFX9) {
        lowering->spare_pair = chip->sgprs - AMD_SPARE_SGPRS;
        lowering->scalar_temporary = AMD_VCC_HI; /* a wave of 32 has no other use for it */
        return;
    }
    /* The wave's scratch offset arrives after the group ids. */
    uint32_t used =
        MAX(lowering->function->used.of[AMD_CLASS_SGPR], amd_scratch_offset_sgpr(chip, kernel) + 1);
    lowering->scratch_descriptor = align_up(used, AMD_SCRATCH_DESCRIPTOR_SGPRS);
    lowering->spare_pair = uses_scratch
                               ? lowering->scratch_descriptor + AMD_SCRATCH_DESCRIPTOR_SGPRS
                               : (AmdOperand)align_up(used, 2);
    lowering->scalar_temporary = lowering->spare_pair + 1;
}

/* Whether there is scratch is known only after spilling. So the descriptor that a wave starts with
 * is no value of the function's, and is moved out of the way before anything else runs. */
static void set_up_buffer_scratch(const Lowering *lowering, AmdCode *code, const AmdKernel *kernel)
{
    static const uint16_t ops[] = {AMD_S_ADD_U32, AMD_S_ADDC_U32, AMD_S_MOV_B64};
    AmdOperand addends[] = {amd_scratch_offset_sgpr(code->chip, kernel), AMD_INLINE_ZERO,
                            AMD_NO_OPERAND};
    AmdEdits edits = {0};
    for (unsigned word = 0; word < COUNT_OF(ops); word++) {
        AmdInst inst = amd_inst(ops[word]);
        inst.dst[0] = lowering->scratch_descriptor + word;
        inst.src[0] = AMD_SGPR0 + word;
        inst.src[1] = addends[word];
        ARRAY_PUSH(code->arena, &edits, (AmdEdit){0, inst});
    }
    amd_apply_edits(code, &code->blocks.items[0], &edits);
}

static AmdCode lower_function(Lowering *lowering, const MachFunction *function, KernelStats *stats)
{
    lowering->function = function;
    lowering->orderer = copy_orderer_create(function, lowering->arena);
    AmdCodeList *blocks = ARENA_ZEROED(lowering->arena, AmdCodeList, function->blocks.count);
    MACH_FOREACH_BLOCK (block, function) {
        lowering->out = &blocks[block];
        lower_block(lowering, mach_block(function, block));
    }
    stats->spilled_sgprs += function->spilled.of[AMD_CLASS_SGPR];
    stats->spilled_vgprs += function->spilled.of[AMD_CLASS_VGPR];
    return lower_branches(function, lowering->chip, blocks);
}

static void add_routines(Lowering *lowering, AmdCode *code, uint32_t count, KernelStats *stats)
{
    MachFunction *const *routines = lowering->function->routines;
    AmdCode part = *code;
    *code = (AmdCode){.arena = part.arena, .chip = part.chip};
    for (uint32_t index = 0; index < count; index++)
        ARRAY_PUSH(code->arena, &code->routines, (AmdRoutine){.name = routines[index]->name});
    lower_append_function(code, &part);
    for (lowering->routine = 0; lowering->routine < count; lowering->routine++) {
        code->routines.items[lowering->routine].entry = code->blocks.count;
        part = lower_function(lowering, routines[lowering->routine], stats);
        lower_append_function(code, &part);
    }
}

/* What lies above the allocated registers is placed by the kernel, whose calls cover its routines'.
 */
AmdCode amd_lower(const MachFunction *function, uint32_t routine_count, const AmdChip *chip,
                  AmdKernel *kernel)
{
    KernelStats *stats = &kernel->compiled.stats;
    Arena *arena = function->arena;
    bool spills_vgprs = mach_stack_end(function, AMD_CLASS_SCRATCH);
    uint32_t spill_base = (uint32_t)align_up(stats->private_bytes, 4);
    AmdOperand first_spare = (AmdOperand)(AMD_VGPR0 + function->used.of[AMD_CLASS_VGPR]);
    Lowering lowering = {.function = function,
                         .chip = chip,
                         .arena = arena,
                         .spill_base = spill_base,
                         .scratch_end = spill_base,
                         .temporary = first_spare,
                         .first_host = (AmdOperand)(first_spare + spills_vgprs)};
    place_reserved_sgprs(&lowering, kernel, spill_base || spills_vgprs);
    AmdCode code = lower_function(&lowering, function, stats);
    if (routine_count)
        add_routines(&lowering, &code, routine_count, stats);
    stats->scratch_bytes = lowering.scratch_end;
    code.spare_pair = lowering.spare_pair;
    if (chip->has_buffer_scratch && stats->scratch_bytes)
        set_up_buffer_scratch(&lowering, &code, kernel);
    return code;
}
