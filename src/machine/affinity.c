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

/* A value has crossed a call if the count of calls has changed since it was defined or came in. */
typedef struct Crossings {
    Affinity *affinity;
    uint32_t calls, *calls_at_birth;
} Crossings;

static void note_alive(const Crossings *crossings, MachValue value)
{
    if (crossings->calls_at_birth[value] != crossings->calls)
        crossings->affinity->crosses_call[affinity_web(crossings->affinity, value)->parent] = true;
}

static void find_crossings(Crossings *crossings, const MachFunction *function, MachBlockId id)
{
    const MachBlock *block = mach_block(function, id);
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++)
        ARRAY_FOREACH (const MachValue, value, &block->live_in[cfg])
            crossings->calls_at_birth[*value] = crossings->calls;
    MACH_FOREACH_PHI (phi, block)
        crossings->calls_at_birth[phi->operands[0].value] = crossings->calls;
    MACH_FOREACH_INST (inst, block) {
        MACH_FOREACH_USE (use, inst)
            note_alive(crossings, use->value);
        crossings->calls += inst->op == MACH_CALL;
        MachDemand defined = {0};
        MACH_FOREACH_DEF (def, inst) {
            crossings->calls_at_birth[def->value] = crossings->calls;
            defined.of[mach_class_of(function, def->value)]++;
        }
        if (inst->op == MACH_CALL)
            mach_raise(&crossings->affinity->clobbered, &defined);
    }
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++) {
        ARRAY_FOREACH (const MachBlockId, succ, &block->succs[cfg])
            ARRAY_FOREACH (const MachValue, value, &mach_block(function, *succ)->live_in[cfg])
                note_alive(crossings, *value);
        MACH_FOREACH_PHI_SOURCE (source, function, id, cfg)
            note_alive(crossings, source->value);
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
    if (function->height) {
        affinity.crosses_call = ARENA_ZEROED(arena, bool, function->class_of.count);
        Crossings crossings = {&affinity, 0,
                               ARENA_ZEROED(arena, uint32_t, function->class_of.count)};
        MACH_FOREACH_BLOCK (block, function)
            find_crossings(&crossings, function, block);
    }
    return affinity;
}
