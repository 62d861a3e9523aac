/* What a kernel starts with: arguments, ids, and the addresses of its variables. Each is made on
 * first request, in the prologue block, so that a kernel loads only what it reads. */
#include "amd/codegen/selector.h"

#define LOCAL_ID_BITS 10
#define WIDEST_SCALAR_LOAD 16

unsigned sel_widest_scalar_load(const Selector *sel)
{
    unsigned quarter = sel->function->target.classes[AMD_CLASS_SGPR].limit / 4;
    return MIN(1u << log2_floor(quarter), (unsigned)WIDEST_SCALAR_LOAD);
}

static Wide in_prologue(Selector *sel, Wide (*make)(Selector *, const IrInst *), const IrInst *inst)
{
    MachBlockId block = sel->block;
    Word scc = sel->scc;
    uint32_t scc_at = sel->scc_at;
    sel->block = 0;
    Wide made = make(sel, inst);
    sel->block = block;
    sel->scc = scc;
    sel->scc_at = scc_at;
    return made;
}

static Word argument_word(Selector *sel, uint32_t offset)
{
    Word *word = &sel->inputs.argument_words[offset / 4];
    if (word->kind == MACH_ABSENT)
        *word = mach_new_value(sel->function, AMD_CLASS_SGPR);
    return *word;
}

static Wide argument_at(Selector *sel, uint32_t offset, IrType type)
{
    Word low = sel_binary(sel, IR_LSHR, argument_word(sel, offset), mach_constant(offset % 4 * 8));
    return (Wide){low, type == IR_B64 ? argument_word(sel, offset + 4) : (Word){0}};
}

static Wide make_parameter(Selector *sel, const IrInst *param)
{
    const KernelArg *arg = &sel->ir->kernel->args.items[param->index];
    uint32_t offset = sel->inputs.offsets[param->index];
    if (kernel_arg_is_by_address(arg))
        return sel_add_wide(sel, sel->inputs.arguments, wide_constant(offset));
    return argument_at(sel, offset, (IrType)param->type);
}

static Wide make_global_address(Selector *sel, const IrInst *global)
{
    Wide address = sel_alu(sel, AMD_S_GETPC_B64, NULL, NULL);
    MachInst *inst = sel_last(sel);
    Word *defs = ARENA_UNINIT(sel->function->arena, Word, 3);
    memcpy(defs, inst->operands, 2 * sizeof *defs);
    defs[2] = mach_with(mach_new_value(sel->function, AMD_CLASS_SCC), MACH_IMPLICIT);
    inst->operands = defs;
    inst->def_count = 3;
    inst->immediate = (int32_t)global->index;
    return address;
}

Wide sel_floating(Selector *sel, const IrInst *inst)
{
    if (inst->op == IR_PARAM)
        return in_prologue(sel, make_parameter, inst);
    if (mach_is_in_module_data(sel->ir, inst))
        return in_prologue(sel, make_global_address, inst);
    return mach_constant_words(
        sel->ir, inst, &sel->kernel->compiled.stats,
        (MemoryLimits){sel->chip->name, sel->chip->max_private_bytes, sel->chip->max_lds_bytes});
}

static Wide hidden(Selector *sel, uint32_t offset, IrType type)
{
    sel->kernel->uses_hidden_args = true;
    offset += sel->inputs.hidden_offset;
    if (type != IR_B16)
        return argument_at(sel, offset, type);
    return narrow(sel_field(sel, argument_word(sel, offset), offset % 4 * 8, 16, false));
}

static Word local_id(Selector *sel, unsigned dimension)
{
    const Word *ids = sel->inputs.local_ids;
    if (sel->kernel->local_id_dimensions == 1 || !sel->chip->packs_local_ids)
        return ids[dimension];
    return sel_field(sel, ids[0], dimension * LOCAL_ID_BITS, LOCAL_ID_BITS, false);
}

static Word lane_number(Selector *sel)
{
    Word all = mach_constant(UINT32_MAX);
    Word lane = sel_op2(sel, AMD_V_MBCNT_LO_U32_B32, all, mach_constant(0));
    return amd_mask_dwords(sel->chip) == 2 ? sel_op2(sel, AMD_V_MBCNT_HI_U32_B32, all, lane) : lane;
}

Wide sel_system(Selector *sel, const IrInst *inst)
{
    unsigned dimension = inst->index < IR_WORK_DIMENSIONS ? inst->index % 3 : 0;
    switch ((IrSystemValue)(inst->index - dimension)) {
    case IR_LOCAL_ID:
        return narrow(local_id(sel, dimension));
    case IR_GROUP_ID:
        sel->kernel->wants_group_id[dimension] = true;
        return narrow(sel->inputs.group_ids[dimension]);
    case IR_LOCAL_SIZE:
        return hidden(sel, AMD_HIDDEN_GROUP_SIZES + 2 * dimension, IR_B16);
    case IR_GROUP_COUNT:
        return hidden(sel, AMD_HIDDEN_GROUP_COUNTS + 4 * dimension, IR_B32);
    case IR_GLOBAL_OFFSET:
        return hidden(sel, AMD_HIDDEN_GLOBAL_OFFSETS + 8 * dimension, IR_B64);
    case IR_WORK_DIMENSIONS:
        return hidden(sel, AMD_HIDDEN_DIMENSIONS, IR_B16);
    case IR_SUBGROUP_LANE:
        return narrow(lane_number(sel));
    case IR_SUBGROUP_WIDTH:
        return narrow(mach_constant(sel->chip->wave_size));
    case IR_PRINTF_BUFFER:
        sel->kernel->uses_printf = true;
        return hidden(sel, AMD_HIDDEN_PRINTF_BUFFER, IR_B64);
    default:
        sel_refuse(sel, inst);
    }
}

static uint8_t count_local_id_dimensions(const Selector *sel)
{
    unsigned count = 1;
    for (IrValue value = 1; value < sel->ir->insts.count; value++) {
        const IrInst *inst = sel_inst(sel, value);
        if (inst->op == IR_SYSTEM && inst->index < IR_LOCAL_ID + 3 && sel->use_counts[value])
            count = MAX(count, inst->index - IR_LOCAL_ID + 1);
    }
    return (uint8_t)count;
}

void sel_plan_inputs(Selector *sel)
{
    KernelInputs *inputs = &sel->inputs;
    const KernelSignature *signature = sel->ir->kernel;
    inputs->offsets = ARENA_UNINIT(sel->scratch, uint32_t, signature->args.count);
    inputs->hidden_offset = amd_argument_offsets(signature, inputs->offsets);
    inputs->word_count = (inputs->hidden_offset + AMD_HIDDEN_BYTES) / 4;
    inputs->argument_words = ARENA_ZEROED(sel->scratch, Word, inputs->word_count);
    inputs->arguments.low = mach_new_value(sel->function, AMD_CLASS_SGPR);
    inputs->arguments.high = mach_new_value(sel->function, AMD_CLASS_SGPR);
    for (unsigned dimension = 0; dimension < 3; dimension++) {
        inputs->group_ids[dimension] = mach_new_value(sel->function, AMD_CLASS_SGPR);
        inputs->local_ids[dimension] = mach_new_value(sel->function, AMD_CLASS_VGPR);
    }
    sel->kernel->local_id_dimensions = count_local_id_dimensions(sel);
}

static void emit_entry(Selector *sel)
{
    const KernelInputs *inputs = &sel->inputs;
    Word defs[8] = {mach_at(inputs->arguments.low, MACH_FIXED, amd_arguments_sgpr(sel->chip)),
                    mach_with(inputs->arguments.high, MACH_FOLLOWS)};
    unsigned count = 2, sgpr = amd_first_group_id_sgpr(sel->chip, sel->kernel);
    unsigned vgprs = sel->chip->packs_local_ids ? 1 : sel->kernel->local_id_dimensions;
    for (unsigned vgpr = 0; vgpr < vgprs; vgpr++)
        defs[count++] = mach_at(inputs->local_ids[vgpr], MACH_FIXED, vgpr);
    for (unsigned dimension = 0; dimension < 3; dimension++)
        if (sel->kernel->wants_group_id[dimension])
            defs[count++] = mach_at(inputs->group_ids[dimension], MACH_FIXED, sgpr++);
    MachInst *entry = sel_append(sel, AMD_NO_OP, count, 0);
    memcpy(entry->operands, defs, count * sizeof *defs);
    entry->op = MACH_ENTRY;
    entry->flags = MACH_KEEP | MACH_PINNED;
}

static unsigned count_wanted(const Word *words, unsigned count)
{
    unsigned wanted = 0;
    for (unsigned i = 0; i < count; i++)
        wanted += words[i].kind != MACH_ABSENT;
    return wanted;
}

/* Takes the widest loads that are more than half wanted. They start at even words, so that a
 * pointer lands in an aligned pair. */
static void load_arguments(Selector *sel)
{
    Word *words = sel->inputs.argument_words;
    uint32_t end = sel->inputs.word_count;
    while (end && words[end - 1].kind == MACH_ABSENT)
        end--;
    for (uint32_t at = 0; at < end;) {
        unsigned count = at % 2 ? 1 : sel_widest_scalar_load(sel);
        while (count && (at + count > end || count_wanted(words + at, count) * 2 <= count))
            count /= 2;
        if (count)
            sel_scalar_load(sel, sel->inputs.arguments, mach_special(AMD_NULL), (int32_t)at * 4,
                            words + at, count);
        at += MAX(count, 1u);
    }
}

void sel_finish_prologue(Selector *sel)
{
    MachInstList *insts = &mach_block(sel->function, 0)->insts;
    MachInstList derived = *insts;
    *insts = (MachInstList){0};
    sel->block = 0;
    sel->loc = sel->ir->loc;
    emit_entry(sel);
    load_arguments(sel);
    ARRAY_FOREACH (MachInst, inst, &derived)
        ARRAY_PUSH(sel->function->arena, insts, *inst);
}
