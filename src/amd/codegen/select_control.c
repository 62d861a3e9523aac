/* Branches and phis. A uniform branch tests SCC. A divergent one narrows EXEC:
 *
 *     if       saved = exec; exec &= condition       loop     saved = exec
 *     flip     exec = saved & ~exec                  latch    exec &= condition
 *     restore  exec = saved                          restore  exec = saved
 *
 * A per-lane boolean sits in SGPRs, which a copy overwrites whatever the mask. So where lanes
 * bring theirs at different times, each arrival merges its own lanes' bits into one running mask.
 */
#include "amd/codegen/selector.h"
#include "ir/cfg.h"

#define LONGEST_WALK 32

static bool diverges(const Selector *sel, IrBlockId block)
{
    return block && branch_is_divergent(sel->ir, &sel->divergence, block);
}

static void keep_last(const Selector *sel)
{
    sel_last(sel)->flags |= MACH_KEEP | MACH_PINNED;
}

static void write_exec(Selector *sel, AmdOp op, Wide a, Wide b)
{
    sel_on_masks(sel, op, a, b);
    MachInst *inst = sel_last(sel);
    unsigned high_words = amd_mask_dwords(sel->chip) - 1;
    inst->operands += high_words;
    inst->def_count -= high_words;
    inst->operands[0] = mach_special(AMD_EXEC);
    keep_last(sel);
}

static bool is_paired(const Selector *sel, IrValue phi)
{
    return sel->pairs && sel->pairs[phi].partner;
}

/* The low one of a pair stands for both. */
static unsigned words_in_phi(const Selector *sel, IrValue phi)
{
    if (is_paired(sel, phi))
        return !sel->pairs[phi].is_high;
    IrType type = (IrType)sel_inst(sel, phi)->type;
    return type == IR_B1 && !sel_is_uniform(sel, phi) ? amd_mask_dwords(sel->chip)
                                                      : words_in_type(type);
}

static Wide in_active_lanes(Selector *sel, Wide mask)
{
    return sel_on_masks(sel, AMD_S_AND_B32, mask, sel_exec(sel));
}

static Wide new_mask_phis(Selector *sel, MachBlockId block, Wide first, Wide second)
{
    Wide mask = {0};
    first = sel_full_mask(sel, first);
    second = sel_full_mask(sel, second);
    for (unsigned index = 0; index < amd_mask_dwords(sel->chip); index++)
        *wide_half(&mask, index) =
            mach_new_phi(sel->function, block, AMD_CLASS_SGPR, *wide_half(&first, index),
                         *wide_half(&second, index));
    return mask;
}

static Word phi_input(Selector *sel, IrValue phi, unsigned pred, unsigned index)
{
    if (is_paired(sel, phi))
        return *wide_half(&sel->packed_inputs[phi], pred);
    IrValue input = sel_inst(sel, phi)->args[pred];
    if (sel_inst(sel, input)->op == IR_UNDEF)
        return mach_undef();
    Wide value = sel_full_mask(sel, sel_value(sel, input));
    return *wide_half(&value, index);
}

static Word phi_source(Selector *sel, AmdClass class_id, Word word)
{
    return class_id == AMD_CLASS_SGPR ? sel_scalar(sel, word) : word;
}

static bool is_running_mask(const Selector *sel, IrValue phi)
{
    return sel_inst(sel, phi)->type == IR_B1 && !sel_is_uniform(sel, phi);
}

static bool is_known_before(const Selector *sel, IrValue value, IrBlockId last_block)
{
    return sel_inst(sel, value)->block <= last_block;
}

static void begin_running_masks(Selector *sel, Wide condition, bool inverted)
{
    IR_FOREACH_PHI (phi, sel->ir, sel->structure[sel->ir_block].join) {
        if (!is_running_mask(sel, phi))
            continue;
        Wide mask = narrow(mach_constant(0));
        for (unsigned arm = 0; arm < 2; arm++) {
            IrValue input = sel_inst(sel, phi)->args[arm];
            if (is_known_before(sel, input, sel->ir_block))
                mask = sel_combine_masks(sel, IR_OR, mask,
                                         sel_combine_masks(sel, IR_AND, sel_value(sel, input),
                                                           condition, inverted != arm),
                                         false);
        }
        sel->values[phi] = mask;
    }
}

static void merge_running_masks(Selector *sel, IrBlockId join, unsigned arm)
{
    MachBlockId meeting = mach_block(sel->function, sel->block)->succs[MACH_PHYSICAL].items[0];
    IR_FOREACH_PHI (phi, sel->ir, join) {
        IrValue input = sel_inst(sel, phi)->args[arm];
        if (!is_running_mask(sel, phi) ||
            is_known_before(sel, input, sel->structure[join].decided_by))
            continue;
        Wide before = sel->values[phi], here = in_active_lanes(sel, sel_value(sel, input));
        sel->values[phi] =
            new_mask_phis(sel, meeting, sel_combine_masks(sel, IR_OR, before, here, false), before);
    }
}

static bool has_empty_second_arm(const Selector *sel, IrBlockId branch)
{
    const StructureBlock *shape = &sel->structure[branch];
    return shape->second_arm + 1 == shape->join &&
           ir_block(sel->ir, shape->second_arm)->insts.count == 1;
}

/* True only if the value is surely live at the start of `block`: its last reader comes later, and
 * not in the other arm of an if. */
static bool is_live_at(Selector *sel, IrValue value, IrBlockId block)
{
    if (!sel->last_reader)
        sel->last_reader = ir_find_last_uses(sel->ir, sel->scratch);
    IrBlockId reader = sel->last_reader[value];
    for (unsigned steps = 0; block < reader && steps < LONGEST_WALK; steps++) {
        const StructureBlock *shape = &sel->structure[block];
        if (shape->role == STRUCTURE_IF)
            block = MIN(shape->join, reader);
        else if (shape->role == STRUCTURE_LATCH)
            block = MIN(block + 2, reader);
        else
            block = ir_block(sel->ir, block)->succs[0];
    }
    return block == reader;
}

/* Fills the VGPRs that an empty second arm would, so that the arm needs no code and no flip. The
 * phi's value holds them until the join. */
static void preload_second_inputs(Selector *sel)
{
    IR_FOREACH_PHI (phi, sel->ir, sel->structure[sel->ir_block].join) {
        const IrInst *inst = sel_inst(sel, phi);
        if (inst->type == IR_B1 || sel_is_uniform(sel, phi) || is_paired(sel, phi))
            continue;
        for (unsigned index = 0; index < words_in_phi(sel, phi); index++) {
            Word input = phi_input(sel, phi, 1, index);
            if (input.kind != MACH_UNDEF &&
                (!sel_is_vgpr(sel, input) || is_live_at(sel, inst->args[1], inst->block)))
                *wide_half(&sel->values[phi], index) = sel_copy(sel, AMD_CLASS_VGPR, input);
        }
    }
}

static void select_join_phi(Selector *sel, IrValue phi, bool reconverges)
{
    const IrInst *inst = sel_inst(sel, phi);
    if (reconverges && is_running_mask(sel, phi))
        return;
    for (unsigned index = 0; index < words_in_phi(sel, phi); index++) {
        Word first = phi_input(sel, phi, 0, index), second = phi_input(sel, phi, 1, index);
        Word *result = wide_half(&sel->values[phi], index);
        if (result->kind != MACH_ABSENT && first.kind != MACH_UNDEF && !mach_same(first, second))
            second = *result;
        /* After a divergent if, a VGPR would hold a uniform value only in the lanes of one arm. */
        bool scalar = sel_is_uniform(sel, phi) &&
                      (reconverges || (!sel_is_vgpr(sel, first) && !sel_is_vgpr(sel, second)));
        AmdClass class_id = scalar || inst->type == IR_B1 ? AMD_CLASS_SGPR : AMD_CLASS_VGPR;
        *result = mach_join(sel->function, sel->block, class_id, phi_source(sel, class_id, first),
                            phi_source(sel, class_id, second));
    }
}

static void select_header_phi(Selector *sel, IrValue phi)
{
    const IrInst *inst = sel_inst(sel, phi);
    bool is_float = ir_op_is(sel_inst(sel, inst->args[1])->op, IR_FLOAT);
    bool scalar = inst->type == IR_B1 || (sel_is_uniform(sel, phi) && !is_float);
    AmdClass class_id = scalar ? AMD_CLASS_SGPR : AMD_CLASS_VGPR;
    for (unsigned index = 0; index < words_in_phi(sel, phi); index++)
        *wide_half(&sel->values[phi], index) =
            mach_new_phi(sel->function, sel->block, class_id,
                         phi_source(sel, class_id, phi_input(sel, phi, 0, index)), mach_undef());
}

static void close_header_phis(Selector *sel, IrBlockId header)
{
    MachInst *next = mach_block(sel->function, sel->block_of[header])->phis.items;
    IR_FOREACH_PHI (phi, sel->ir, header) {
        for (unsigned index = 0; index < words_in_phi(sel, phi); index++, next++) {
            Word input = phi_input(sel, phi, 1, index);
            mach_uses(next)[1] = next->op == MACH_PHYSICAL_PHI ? sel_scalar(sel, input) : input;
        }
    }
}

/* The mask as each lane last saw it in the loop. */
static Wide capture_mask(Selector *sel, MachBlockId header, Wide mask)
{
    Wide before = new_mask_phis(sel, header, narrow(mach_constant(0)), narrow(mach_undef()));
    Wide others = sel_on_masks(sel, AMD_S_AND_NOT1_B32, before, sel_exec(sel));
    Wide after = sel_on_masks(sel, AMD_S_OR_B32, others, in_active_lanes(sel, mask));
    unsigned words = amd_mask_dwords(sel->chip);
    MachInst *phis = &ARRAY_LAST(&mach_block(sel->function, header)->phis) + 1 - words;
    for (unsigned index = 0; index < words; index++)
        mach_uses(&phis[index])[1] = *wide_half(&after, index);
    return after;
}

/* Keeps, for the lanes that leave now, the values that are the wave's and will change. */
static void capture_exit_values(Selector *sel)
{
    IrBlockId header = sel->structure[sel->ir_block].header;
    IR_FOREACH_PHI (phi, sel->ir, sel->ir_block + 2) {
        const IrInst *inst = sel_inst(sel, phi);
        if (sel_is_uniform(sel, phi) || is_paired(sel, phi) ||
            is_known_before(sel, inst->args[0], header - 1))
            continue;
        Wide value = sel_value(sel, inst->args[0]);
        if (inst->type == IR_B1) {
            value = capture_mask(sel, sel->block_of[header], value);
        } else {
            for (unsigned index = 0; index < words_in_phi(sel, phi); index++)
                if (wide_half(&value, index)->kind == MACH_VALUE)
                    *wide_half(&value, index) = sel_in_vgpr(sel, *wide_half(&value, index));
        }
        sel->values[phi] = value;
    }
}

static void select_exit_phi(Selector *sel, IrValue phi)
{
    const IrInst *inst = sel_inst(sel, phi);
    Wide value = sel->values[phi];
    if (is_paired(sel, phi))
        value = sel->packed_inputs[phi];
    else if (value.low.kind == MACH_ABSENT)
        value = sel_value(sel, inst->args[0]);
    for (unsigned index = 0; index < words_in_phi(sel, phi); index++)
        *wide_half(&sel->values[phi], index) =
            mach_renew(sel->function, sel->block, *wide_half(&value, index));
}

void sel_enter_block(Selector *sel)
{
    const U32Array *preds = &ir_block(sel->ir, sel->ir_block)->preds;
    bool reconverges = mach_reconverges(mach_block(sel->function, sel->block));
    IR_FOREACH_PHI (phi, sel->ir, sel->ir_block) {
        sel->loc = sel_inst(sel, phi)->loc;
        if (preds->count == 1)
            select_exit_phi(sel, phi);
        else if (preds->items[1] > sel->ir_block)
            select_header_phi(sel, phi);
        else
            select_join_phi(sel, phi, reconverges);
        if (sel_is_uniform(sel, phi))
            sel_add_twins(sel, sel->values[phi]);
        else if (is_paired(sel, phi) && !sel->pairs[phi].is_high)
            sel_unpack(sel, phi, sel->values[phi].low);
    }
}

static void restore_exec_before(Selector *sel, IrBlockId block, Wide saved)
{
    sel->block = mach_mask_block_before(sel->block_of[block]);
    write_exec(sel, AMD_S_MOV_B32, saved, (Wide){0});
}

/* Whether nothing runs after the first arm, so that the other lanes are never needed again. */
static bool ends_kernel(const Selector *sel)
{
    IrBlockId join = sel->structure[sel->ir_block].join;
    return sel->ir->kernel && has_empty_second_arm(sel, sel->ir_block) &&
           ir_block(sel->ir, join)->insts.count == 1 &&
           ir_terminator(sel->ir, join)->op == IR_RETURN;
}

static void narrow_exec(Selector *sel, IrValue condition, bool inverted)
{
    if (!sel_compare_into_exec(sel, condition, inverted)) {
        Wide mask = sel_mask(sel, condition, &inverted);
        write_exec(sel, inverted ? AMD_S_AND_NOT1_B32 : AMD_S_AND_B32, sel_exec(sel), mask);
    }
    sel_pinned(sel, AMD_S_CBRANCH_EXECZ, 0);
}

static void branch_divergent_if(Selector *sel, IrValue condition, bool inverted)
{
    const StructureBlock *shape = &sel->structure[sel->ir_block];
    MachBlockId flip = mach_mask_block_before(sel->block_of[shape->second_arm]);
    if (ends_kernel(sel)) {
        narrow_exec(sel, condition, inverted);
        sel->block = flip;
        sel_pinned(sel, AMD_S_CBRANCH_EXECZ, 0);
        return;
    }
    Wide mask = sel_mask(sel, condition, &inverted);
    begin_running_masks(sel, mask, inverted);
    if (has_empty_second_arm(sel, sel->ir_block))
        preload_second_inputs(sel);
    Wide saved = sel_on_masks(sel, inverted ? AMD_S_AND_NOT0_SAVEEXEC_B32 : AMD_S_AND_SAVEEXEC_B32,
                              mask, (Wide){0});
    keep_last(sel);
    sel_pinned(sel, AMD_S_CBRANCH_EXECZ, 0);

    sel->block = flip;
    write_exec(sel, AMD_S_AND_NOT1_B32, saved, sel_exec(sel));
    sel_pinned(sel, AMD_S_CBRANCH_EXECZ, 0);
    restore_exec_before(sel, shape->join, saved);
}

static void branch_divergent_latch(Selector *sel, IrValue condition, bool inverted)
{
    capture_exit_values(sel);
    narrow_exec(sel, condition, inverted);
    restore_exec_before(sel, sel->ir_block + 2, sel->saved_exec[sel->ir_block]);
}

static void select_branch(Selector *sel, IrValue condition)
{
    /* From here on the condition says whether to go on to the next block. */
    bool inverted = ir_block(sel->ir, sel->ir_block)->succs[0] != sel->ir_block + 1;
    if (sel_is_uniform(sel, condition)) {
        sel_set_scc(sel, condition, &inverted);
        MachInst *branch =
            sel_append(sel, inverted ? AMD_S_CBRANCH_SCC1 : AMD_S_CBRANCH_SCC0, 0, 1);
        branch->operands[0] = sel_read_scc(sel);
        keep_last(sel);
        return;
    }
    if (sel->structure[sel->ir_block].role == STRUCTURE_IF)
        branch_divergent_if(sel, condition, inverted);
    else
        branch_divergent_latch(sel, condition, inverted);
}

static void select_jump(Selector *sel, IrBlockId target)
{
    const U32Array *preds = &ir_block(sel->ir, target)->preds;
    IrBlockId decider = sel->structure[target].decided_by;
    if (target < sel->ir_block)
        close_header_phis(sel, target);
    else if (preds->count < 2 || !diverges(sel, decider))
        return;
    else if (decider >= target)
        sel->saved_exec[decider] = sel_on_masks(sel, AMD_S_MOV_B32, sel_exec(sel), (Wide){0});
    else
        merge_running_masks(sel, target, preds->items[1] == sel->ir_block);
}

void sel_leave_block(Selector *sel)
{
    const IrInst *last = ir_terminator(sel->ir, sel->ir_block);
    sel->loc = last->loc;
    sel->uniform = false;
    for (unsigned i = 0; sel->pairs && i < ir_succ_count(ir_block(sel->ir, sel->ir_block)); i++)
        sel_pack_phi_inputs(sel, ir_block(sel->ir, sel->ir_block)->succs[i]);
    if (last->op == IR_BRANCH)
        select_branch(sel, last->args[0]);
    else if (last->op == IR_JUMP)
        select_jump(sel, ir_block(sel->ir, sel->ir_block)->succs[0]);
    else
        sel_return(sel, last);
}
