/* What a kernel starts with. Arguments stay in the payload, and instructions read them from there.
 * The rest is made on first request, in the prologue block. */
#include "intel/codegen/selector.h"

#define MAX_PAYLOAD_BYTES 2048

static uint32_t add_to_payload(IntelSelector *sel, uint32_t size, uint32_t align)
{
    IrSlot part = {.size = size, .align = MAX(align, 4u)};
    return mach_allot(sel->ir, part, &sel->unit->kernel->payload_bytes, MAX_PAYLOAD_BYTES,
                      "argument", sel->unit->chip->name);
}

void pick_plan_inputs(IntelSelector *sel)
{
    IntelKernel *kernel = sel->unit->kernel;
    const KernelSignature *signature = kernel->compiled.signature;
    kernel->argument_offsets = ARENA_UNINIT(kernel->code.arena, uint32_t, signature->args.count);
    for (uint32_t i = 0; i < signature->args.count; i++)
        kernel->argument_offsets[i] = add_to_payload(sel, signature->args.items[i].size,
                                                     MIN(signature->args.items[i].align, 8u));
    for (unsigned kind = 0; kind < INTEL_IMPLICIT_ARG_COUNT; kind++)
        kernel->implicit_offsets[kind] = INTEL_NOT_WANTED;
}

static Word payload_word(uint32_t offset)
{
    return mach_special(INTEL_SPECIAL_PAYLOAD + offset);
}

static Word payload_byte(IntelSelector *sel, Word offset)
{
    if (offset.kind != MACH_CONSTANT)
        return pick_op1(sel, INTEL_PAYLOAD_BYTE, INTEL_UD, offset);
    Operation move = operation_of(INTEL_MOV, INTEL_UD, payload_word(offset.value & ~3u), (Word){0});
    move.inputs->type = INTEL_UB;
    move.inputs->byte = offset.value % 4;
    return pick_operation(sel, &move).low;
}

Word pick_payload(IntelSelector *sel, Word offset, unsigned bytes)
{
    if (offset.kind == MACH_CONSTANT && offset.value >= sel->unit->kernel->payload_bytes)
        return mach_constant(0); /* outside every argument, on a path that must not be taken */
    if (offset.kind == MACH_CONSTANT && offset.value % 4 == 0)
        return payload_word(offset.value);
    Word word = payload_byte(sel, offset);
    for (unsigned i = 1; i < bytes; i++) {
        Word byte = payload_byte(sel, pick_add(sel, offset, mach_constant(i)));
        word = pick_op2(sel, INTEL_OR, INTEL_UD, word,
                        pick_op2(sel, INTEL_SHL, INTEL_UD, byte, mach_constant(8 * i)));
    }
    return word;
}

static Wide parameter(IntelSelector *sel, const IrInst *param)
{
    const KernelArg *arg = &sel->ir->kernel->args.items[param->index];
    uint32_t offset = sel->unit->kernel->argument_offsets[param->index];
    if (kernel_arg_is_by_address(arg))
        return wide_constant(offset);
    return (Wide){payload_word(offset),
                  param->type == IR_B64 ? payload_word(offset + 4) : (Word){0}};
}

static Word address_half(IntelSelector *sel, IntelAddressKind kind, uint32_t index)
{
    MachInst inst = mach_inst(sel->function, intel_mach_op(INTEL_ADDRESS), 1, 0);
    inst.operands[0] = mach_new_value(sel->function, INTEL_CLASS_UNIFORM);
    inst.modifiers = kind;
    inst.immediate = (int32_t)index;
    return mach_append(sel->function, 0, inst)->operands[0];
}

Wide pick_floating(IntelSelector *sel, const IrInst *inst)
{
    const IntelChip *chip = sel->unit->chip;
    KernelStats *stats = &sel->unit->kernel->compiled.stats;
    if (inst->op == IR_PARAM)
        return parameter(sel, inst);
    if (mach_is_in_module_data(sel->ir, inst)) {
        Word low = address_half(sel, INTEL_GLOBAL_LOW, inst->index);
        return (Wide){low, address_half(sel, INTEL_GLOBAL_HIGH, inst->index)};
    }
    return mach_constant_words(
        sel->ir, inst, stats,
        (MemoryLimits){chip->name, INTEL_MAX_PRIVATE_BYTES / 8, chip->max_slm_bytes});
}

static Word implicit(IntelSelector *sel, IntelImplicitArg kind, unsigned word)
{
    uint32_t *offset = &sel->unit->kernel->implicit_offsets[kind];
    if (*offset == INTEL_NOT_WANTED)
        *offset = add_to_payload(sel,
                                 kind == INTEL_WORK_DIMENSIONS ? 4
                                 : kind == INTEL_PRINTF_BUFFER ? 8
                                                               : 12,
                                 kind == INTEL_PRINTF_BUFFER ? 8 : 4);
    return payload_word(*offset + 4 * word);
}

static Word lane_ids(IntelSelector *sel, uint32_t special)
{
    *(special == INTEL_SPECIAL_LANE ? &sel->unit->reads_lane_ids
                                    : &sel->unit->kernel->wants_local_ids) = true;
    return pick_copy(sel, INTEL_CLASS_LANE, mach_special(special));
}

Wide pick_system(IntelSelector *sel, const IrInst *inst)
{
    static const uint8_t group_id_bytes[] = {4, 24, 28};
    unsigned dimension = inst->index < IR_WORK_DIMENSIONS ? inst->index % 3 : 0;
    switch ((IrSystemValue)(inst->index - dimension)) {
    case IR_LOCAL_ID:
        /* It is only uniform where the group is one work-item wide. */
        return narrow(sel->uniform ? mach_constant(0)
                                   : lane_ids(sel, INTEL_SPECIAL_LOCAL_ID + dimension));
    case IR_GROUP_ID:
        return narrow(mach_special(INTEL_SPECIAL_HEADER + group_id_bytes[dimension]));
    case IR_LOCAL_SIZE:
        return narrow(implicit(sel, INTEL_LOCAL_SIZE, dimension));
    case IR_GROUP_COUNT:
        return narrow(implicit(sel, INTEL_GROUP_COUNT, dimension));
    case IR_GLOBAL_OFFSET:
        return (Wide){implicit(sel, INTEL_GLOBAL_OFFSET, dimension), mach_constant(0)};
    case IR_WORK_DIMENSIONS:
        return narrow(implicit(sel, INTEL_WORK_DIMENSIONS, 0));
    case IR_SUBGROUP_LANE:
        return narrow(lane_ids(sel, INTEL_SPECIAL_LANE));
    case IR_SUBGROUP_WIDTH:
        return narrow(mach_special(INTEL_SPECIAL_WIDTH));
    case IR_PRINTF_STRINGS: {
        Word low = address_half(sel, INTEL_STRING_LOW, 0);
        return (Wide){low, address_half(sel, INTEL_STRING_HIGH, 0)};
    }
    case IR_PRINTF_BUFFER: {
        Word low = implicit(sel, INTEL_PRINTF_BUFFER, 0);
        return (Wide){low, implicit(sel, INTEL_PRINTF_BUFFER, 1)};
    }
    default:
        pick_refuse(sel, inst);
    }
}

Word pick_private_base(IntelSelector *sel)
{
    if (sel->private_base.kind == MACH_ABSENT)
        sel->private_base = mach_new_value(sel->function, INTEL_CLASS_LANE);
    return sel->private_base;
}

/* Each lane's private variables lie together. */
void pick_finish_prologue(IntelSelector *sel)
{
    KernelStats *stats = &sel->unit->kernel->compiled.stats;
    stats->private_bytes = (uint32_t)align_up(stats->private_bytes, 4);
    if (sel->private_base.kind == MACH_ABSENT)
        return;
    sel->block = 0;
    sel->loc = sel->ir->loc;
    sel->uniform = true;
    Word thread = pick_op2(sel, INTEL_AND, INTEL_UD, mach_special(INTEL_SCRATCH_BASE),
                           mach_constant(INTEL_SCRATCH_BASE_MASK));
    Word size = pick_op1(sel, INTEL_MOV, INTEL_UD, mach_special(INTEL_SPECIAL_PRIVATE_BYTES));
    sel->uniform = false;
    Operation scale = operation_of(INTEL_MUL, INTEL_UD, size, lane_ids(sel, INTEL_SPECIAL_LANE));
    scale.inputs[1].type = INTEL_UW;
    Word base = pick_add(sel, pick_operation(sel, &scale).low, thread);
    mach_append(sel->function, 0, mach_copy(sel->function, sel->private_base, base, sel->loc));
}
