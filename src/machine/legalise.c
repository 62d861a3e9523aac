/* Makes every instruction's constraints satisfiable by moving values alone, so that the demand
 * which liveness counts is all that assignment needs:
 *
 * - A value can't be at two places of a window, or in two windows that differ. One gets a copy.
 * - A tied or fixed use may be overwritten, so it reads a copy that dies there. Assignment drops
 * the copy if the original dies too. */
#include "machine/passes.h"

static bool is_constrained(const MachInst *inst)
{
    unsigned constraints = 0;
    for (unsigned i = 0; i < inst->def_count + inst->use_count; i++)
        constraints |= inst->operands[i].constraints;
    return constraints & (MACH_WINDOWED | MACH_TIED | MACH_LATE_KILL);
}

static bool is_plain_repeat(const MachOperand *earlier, const MachOperand *window, unsigned size)
{
    if (mach_window_size(earlier, window) != size || (earlier->constraints & MACH_WINDOWED) ||
        (window->constraints & MACH_WINDOWED))
        return false;
    for (unsigned i = 0; i < size; i++)
        if (!mach_same(earlier[i], window[i]))
            return false;
    return true;
}

static bool repeats_a_window(const MachInst *inst, const MachOperand *window, unsigned size)
{
    for (const MachOperand *earlier = mach_uses(inst); earlier < window; earlier++)
        if (is_plain_repeat(earlier, window, size))
            return true;
    return false;
}

static bool has_a_place_already(const MachInst *inst, const MachOperand *use)
{
    for (const MachOperand *earlier = mach_uses(inst); earlier < use; earlier++) {
        if (mach_is_in_window(earlier, use + 1) && mach_same(*earlier, *use))
            return true;
    }
    return false;
}

/* So that the original can die at the copy. */
static void read_copy_instead(const MachInst *inst, MachValue original, MachValue copy)
{
    MACH_FOREACH_USE (use, inst)
        if (use->value == original && !use->constraints && !mach_is_in_window(use, use_end))
            use->value = copy;
}

static void add_copies(MachFunction *function, const MachInst *inst, MachInstList *copies)
{
    MachOperand *end = mach_uses(inst) + inst->use_count;
    for (MachOperand *window = mach_uses(inst); window < end;) {
        unsigned size = mach_window_size(window, end);
        bool overwritten = window->constraints & (MACH_TIED | MACH_FIXED);
        bool placed = size > 1 || (window->constraints & MACH_WINDOWED);
        if (overwritten || (placed && !repeats_a_window(inst, window, size))) {
            MACH_FOREACH_VALUE (use, window, size) {
                if (!overwritten && !has_a_place_already(inst, use))
                    continue;
                MachOperand copy = mach_new_value(function, mach_class_of(function, use->value));
                ARRAY_PUSH(function->arena, copies,
                           mach_copy(function, copy, mach_value(use->value), inst->loc));
                if (use->constraints & MACH_TIED)
                    read_copy_instead(inst, use->value, copy.value);
                use->value = copy.value;
            }
        }
        window += size;
    }
}

static void legalise_block(MachFunction *function, MachBlock *block)
{
    MachInstList out = {0}, copies = {0};
    uint32_t flushed = 0; /* the list is only rebuilt if it gets a copy */
    for (uint32_t at = 0; at < block->insts.count; at++) {
        MachInst *inst = &block->insts.items[at];
        if (!is_constrained(inst))
            continue;
        inst->flags |= MACH_CONSTRAINED;
        copies.count = 0;
        add_copies(function, inst, &copies);
        if (!copies.count)
            continue;
        ARRAY_RESERVE(function->arena, &out, block->insts.count + copies.count);
        for (; flushed < at; flushed++)
            ARRAY_PUSH(function->arena, &out, block->insts.items[flushed]);
        ARRAY_FOREACH (MachInst, copy, &copies) {
            copy->flags = inst->flags & MACH_GLUED;
            ARRAY_PUSH(function->arena, &out, *copy);
        }
    }
    if (!out.count)
        return;
    for (; flushed < block->insts.count; flushed++)
        ARRAY_PUSH(function->arena, &out, block->insts.items[flushed]);
    block->insts = out;
}

void mach_legalise(MachFunction *function)
{
    ARRAY_FOREACH (MachBlock, block, &function->blocks)
        legalise_block(function, block);
}
