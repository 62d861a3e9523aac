/* A register can be written once nothing still has to read it. When no such register is left, the
 * rest are disjoint cycles, and a cycle of n registers takes n - 1 exchanges. */
#include "machine/parallel_copy.h"

CopyOrderer copy_orderer_create(const MachFunction *function, Arena *arena)
{
    CopyOrderer orderer = {.function = function, .arena = arena};
    uint32_t places = mach_number_registers(function, orderer.first_place);
    orderer.readers = ARENA_ZEROED(arena, uint32_t, places);
    orderer.writer = ARENA_ZEROED(arena, uint32_t, places);
    return orderer;
}

static uint32_t place_of(const CopyOrderer *orderer, MachOperand operand)
{
    return orderer->first_place[mach_class_of(orderer->function, operand.value)] + operand.reg;
}

static void note_moves(CopyOrderer *orderer, const MachInst *copy)
{
    for (unsigned i = 0; i < copy->def_count; i++) {
        MachOperand to = copy->operands[i], from = mach_uses(copy)[i];
        if (to.kill || from.kind == MACH_UNDEF)
            continue;
        if (from.kind == MACH_VALUE) {
            if (place_of(orderer, from) == place_of(orderer, to))
                continue;
            orderer->readers[place_of(orderer, from)]++;
        }
        orderer->writer[place_of(orderer, to)] = i + 1;
    }
}

static void add_step(CopyOrderer *orderer, const MachInst *copy, uint32_t i, bool exchange)
{
    SourceLoc loc = copy->loc - (orderer->function->has_tickets ? i : 0);
    ARRAY_PUSH(orderer->arena, &orderer->steps,
               (CopyStep){copy->operands[i], mach_uses(copy)[i], exchange, loc});
}

/* Writes `place` if it may be, then the register that it read if that is now free, and so on. */
static void unwind_chain(CopyOrderer *orderer, const MachInst *copy, uint32_t place)
{
    while (orderer->writer[place] && !orderer->readers[place]) {
        uint32_t i = orderer->writer[place] - 1;
        MachOperand from = mach_uses(copy)[i];
        orderer->writer[place] = 0;
        add_step(orderer, copy, i, false);
        if (from.kind != MACH_VALUE)
            return;
        place = place_of(orderer, from);
        orderer->readers[place]--;
    }
}

/* Each exchange settles one register, and passes the first one's old contents along the cycle. */
static void unwind_cycle(CopyOrderer *orderer, const MachInst *copy, uint32_t start)
{
    for (uint32_t place = start; orderer->writer[place];) {
        uint32_t i = orderer->writer[place] - 1;
        MachOperand from = mach_uses(copy)[i];
        orderer->writer[place] = orderer->readers[place] = 0;
        place = place_of(orderer, from);
        if (place != start)
            add_step(orderer, copy, i, true);
    }
}

void copy_orderer_order(CopyOrderer *orderer, const MachInst *copy)
{
    orderer->steps.count = 0;
    note_moves(orderer, copy);
    MACH_FOREACH_DEF (def, copy)
        unwind_chain(orderer, copy, place_of(orderer, *def));
    /* What is passed along must fit every register on the way. An earlier class's value does, as it
     * can be spilled to the later ones, but a flag can't hold a word. */
    for (unsigned class_id = 0; copy->def_count > 1 && class_id < MACH_MAX_CLASSES; class_id++)
        MACH_FOREACH_DEF (def, copy)
            if (mach_class_of(orderer->function, def->value) == class_id)
                unwind_cycle(orderer, copy, place_of(orderer, *def));
}
