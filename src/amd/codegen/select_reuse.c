/* Results that one instruction gives besides its own. The low word of a wide sum or product is also
 * the 32-bit one, which the optimiser holds to be another value; and one wide multiplication gives
 * both a product and its upper word. A small table remembers the latest of the current block. */
#include "amd/codegen/selector.h"

#define FARTHEST_PARTNER 8

static KnownResult *entry_for(Selector *sel, IrOp op, Word a, Word b)
{
    return &sel->known_results[hash_u64(((uint64_t)a.value + b.value) << 8 | op) % KNOWN_RESULTS];
}

void sel_remember(Selector *sel, IrOp op, Word a, Word b, Word result)
{
    if (sel_is_vgpr(sel, result)) {
        *entry_for(sel, op, a, b) = (KnownResult){a, b, result, sel->block, op};
        sel->last_block_with_results = sel->block;
    }
}

Word sel_recall(Selector *sel, IrOp op, Word a, Word b)
{
    if (sel->last_block_with_results != sel->block)
        return (Word){0};
    const KnownResult *known = entry_for(sel, op, a, b);
    bool matches = (mach_same(known->a, a) && mach_same(known->b, b)) ||
                   (mach_same(known->a, b) && mach_same(known->b, a));
    return matches && known->op == op && known->block == sel->block ? known->result : (Word){0};
}

static bool partner_follows(const Selector *sel, const IrInst *inst, IrOp partner)
{
    const U32Array *insts = &ir_block(sel->ir, sel->ir_block)->insts;
    for (uint32_t at = sel->place + 1; at < MIN(insts->count, sel->place + FARTHEST_PARTNER);
         at++) {
        const IrInst *later = sel_inst(sel, insts->items[at]);
        if (later->op == partner && later->type == IR_B32 && later->args[0] == inst->args[0] &&
            later->args[1] == inst->args[1])
            return true;
    }
    return false;
}

Word sel_reuse(Selector *sel, const IrInst *inst)
{
    IrOp op = (IrOp)inst->op;
    if (sel->uniform || inst->type != IR_B32 || (op != IR_ADD && op != IR_MUL && op != IR_UMULHI))
        return (Word){0};
    Word a = sel_word(sel, inst->args[0]), b = sel_word(sel, inst->args[1]);
    Word known = sel_recall(sel, op, a, b);
    if (known.kind != MACH_ABSENT || op == IR_ADD ||
        (!sel_is_vgpr(sel, a) && !sel_is_vgpr(sel, b)) ||
        !partner_follows(sel, inst, op == IR_MUL ? IR_UMULHI : IR_MUL))
        return known;
    Wide product = sel_multiply_words(sel, a, b, false, wide_constant(0));
    sel_remember(sel, IR_MUL, a, b, product.low);
    sel_remember(sel, IR_UMULHI, a, b, product.high);
    return op == IR_MUL ? product.low : product.high;
}
