/* Code to bytes. A branch is never compacted, so sizes don't depend on distances, and one pass and
 * a patch are enough. */
#include "intel/codegen/code.h"

#define FULL_BYTES INTEL_MAX_INST_BYTES
#define LEAST_SCRATCH_BYTES 1024

static _Noreturn void refuse(const IntelCode *code, const IntelCodeInst *item, const char *why)
{
    Buffer text = {.arena = code->arena};
    intel_print(&text, code->chip, &item->inst, 0);
    job_fail(code->arena->job, item->loc, "internal error: %s: %s", why, buffer_string(&text));
}

/* The compact form knows only some mixes of types, and a copy of 32 bits is the same in any. */
static bool retype_copy(const IntelChip *chip, IntelInst *inst)
{
    IntelOperand *source = inst->src;
    if (inst->op != INTEL_MOV || inst->dst.type > INTEL_D || source->type > INTEL_D ||
        inst->dst.file != INTEL_GRF || source->neg || source->abs || inst->condition ||
        inst->flags & INTEL_SATURATE ||
        (source->file != INTEL_GRF && source->file != INTEL_IMMEDIATE))
        return false;
    inst->dst.type = source->type = chip->generation == INTEL_GEN9 ? INTEL_UD : INTEL_F;
    return true;
}

/* Likewise a small constant may be spelt with 16 bits. */
static bool shorten_constant(IntelInst *inst)
{
    IntelOperand *constant = &inst->src[1];
    if (intel_ops[inst->op].encoding != INTEL_ENCODING_ALU || constant->file != INTEL_IMMEDIATE ||
        constant->type != INTEL_D || inst->src[0].type != INTEL_D || inst->op == INTEL_MATH ||
        inst->op == INTEL_MACH || sign_extend(constant->bits, 12) != (int32_t)constant->bits)
        return false;
    constant->type = INTEL_W;
    constant->bits &= UINT16_MAX;
    return true;
}

static unsigned encode_shortest(const IntelChip *chip, const IntelInst *inst, uint8_t *bytes)
{
    unsigned size = intel_encode_shortest(chip, inst, bytes);
    if (size != FULL_BYTES)
        return size;
    IntelInst other = *inst;
    other.flags |= INTEL_COMPACTED;
    uint8_t shorter[FULL_BYTES];
    if (!(retype_copy(chip, &other) || shorten_constant(&other)) ||
        !intel_encode(chip, &other, shorter))
        return size;
    memcpy(bytes, shorter, FULL_BYTES / 2);
    return FULL_BYTES / 2;
}

static void patch_branch(const IntelCode *code, const uint32_t *offsets, uint32_t index,
                         uint8_t *start)
{
    IntelInst branch = code->insts.items[index].inst;
    branch.jip = (int32_t)(offsets[branch.jip] - offsets[index]);
    branch.uip = intel_has_uip(&branch) ? (int32_t)(offsets[branch.uip] - offsets[index]) : 0;
    JOB_ASSERT(code->arena->job, intel_encode(code->chip, &branch, start + offsets[index]));
}

/* A thread's scratch is a power of two in size. */
static void round_scratch(KernelStats *stats)
{
    uint64_t bytes = MAX((uint64_t)stats->simd * stats->scratch_bytes, LEAST_SCRATCH_BYTES);
    if (stats->scratch_bytes)
        stats->scratch_bytes = (uint32_t)((UINT64_C(2) << log2_floor(bytes - 1)) / stats->simd);
}

void intel_assemble(const IntelCode *code, IntelKernel *kernel, bool compact, bool validate)
{
    uint32_t count = code->insts.count, size = 0;
    uint32_t *offsets = ARENA_UNINIT(code->arena, uint32_t, count);
    uint8_t *start = buffer_extend(&kernel->code, (size_t)count * FULL_BYTES);
    U32Array branches = {0};
    for (uint32_t i = 0; i < count; i++) {
        const IntelCodeInst *item = &code->insts.items[i];
        const char *why = validate ? intel_validate(code->chip, &item->inst) : NULL;
        unsigned length = compact && !item->address_kind
                              ? encode_shortest(code->chip, &item->inst, start + size)
                              : intel_encode(code->chip, &item->inst, start + size);
        if (why || !length)
            refuse(code, item, why ? why : "the instruction has no encoding on this chip");
        if (item->address_kind)
            ARRAY_PUSH(kernel->code.arena, &kernel->fixups,
                       (IntelAddressFixup){size, (IntelAddressKind)item->address_kind,
                                           item->address_index});
        if (intel_is_branch(&item->inst))
            ARRAY_PUSH(code->arena, &branches, i);
        if (kernel->compiled.trace)
            trace_mark(kernel->compiled.trace, size, item->loc, item->inst.dst.file == INTEL_GRF);
        offsets[i] = size;
        size += length;
    }
    ARRAY_FOREACH (const uint32_t, index, &branches)
        patch_branch(code, offsets, *index, start);
    kernel->code.size = size;
    kernel->compiled.stats.instructions = count;
    kernel->compiled.stats.code_bytes = size;
    round_scratch(&kernel->compiled.stats);
}

/* Labels count instructions here, as nothing has a size yet. */
void intel_print_code(Buffer *out, const IntelCode *code)
{
    for (uint32_t i = 0; i < code->insts.count; i++) {
        buffer_printf(out, "L%u:\t", i);
        intel_print(out, code->chip, &code->insts.items[i].inst, 0);
        buffer_putc(out, '\n');
    }
}
