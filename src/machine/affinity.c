#include "machine/affinity.h"

static void join(const MachFunction *function, Affinity *affinity, MachValue a, MachValue b)
{
    if (mach_class_of(function, a) != mach_class_of(function, b))
        return;
    Web *kept = affinity_web(affinity, a), *absorbed = affinity_web(affinity, b);
    if (!kept->window) {
        kept->window = absorbed->window;
        kept->index = absorbed->index;
    }
    absorbed->parent = kept->parent;
}

static void wish_for_windows(Affinity *affinity, const MachInst *inst, Arena *arena)
{
    MachOperand *end = mach_uses(inst) + inst->use_count;
    for (MachOperand *window = mach_uses(inst); window < end;) {
        unsigned size = mach_window_size(window, end);
        bool fixed = window->constraints & MACH_FIXED;
        if (size > 1 || fixed) {
            ARRAY_PUSH(arena, &affinity->windows,
                       (WindowWish){window, (uint16_t)size, fixed ? window->reg : MACH_NO_REG});
            MACH_FOREACH_VALUE (use, window, size) {
                Web *web = affinity_web(affinity, use->value);
                if (!web->window) {
                    web->window = affinity->windows.count - 1;
                    web->index = (uint16_t)(use - window);
                }
            }
        }
        window += size;
    }
}

Affinity affinity_create(const MachFunction *function, Arena *arena)
{
    Affinity affinity = {.webs = ARENA_UNINIT(arena, Web, function->class_of.count)};
    for (MachValue value = 0; value < function->class_of.count; value++)
        affinity.webs[value] = (Web){.parent = value, .reg = MACH_NO_REG};
    ARRAY_PUSH(arena, &affinity.windows, (WindowWish){0});

    ARRAY_FOREACH (MachBlock, block, &function->blocks) {
        MACH_FOREACH_PHI (phi, block)
            MACH_FOREACH_USE (use, phi)
                join(function, &affinity, phi->operands[0].value, use->value);
        MACH_FOREACH_INST (inst, block) {
            if (inst->flags & MACH_CONSTRAINED)
                wish_for_windows(&affinity, inst, arena);
            const MachOperand *reused = mach_reused_operand(function, inst);
            if (reused)
                join(function, &affinity, reused->value, inst->operands[0].value);
        }
    }
    return affinity;
}
