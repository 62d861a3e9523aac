/* The optimiser takes invariant arithmetic out of a loop without knowing the registers. Where the
 * loop would then spill, this puts some back, each instruction right above its first reader.
 *
 * It goes backwards from the loop. An instruction that moves frees its result's register for most
 * of the loop, but may tie up its operands'. Moves are made only if enough of them add up to the
 * shortfall. That is an estimate, so the caller measures again. */
#include "intel/codegen/target.h"

#define SEVERAL_BLOCKS UINT32_MAX

/* Who reads a value, as things will stand after the moves planned so far. */
typedef struct Readers {
    MachBlockId block; /* the one in the loop that does, 0, or SEVERAL_BLOCKS */
    uint32_t first;    /* the place there of the first */
    uint32_t outside;  /* how many uses are not in the loop */
    bool is_live_in;
} Readers;

typedef struct Return {
    MachInst *inst;
    MachBlockId block;
    uint32_t place;
} Return;

typedef struct Unhoister {
    MachFunction *function;
    Arena *scratch;
    MachBlockId header, last;
    Readers *readers;
    ARRAY(Return) returns; /* latest first */
} Unhoister;

/* Finds the outermost loop with the highest demand, and returns that. */
static uint32_t find_fullest_loop(Unhoister *self)
{
    uint32_t highest = 0;
    MachBlockId header = 0, last = 0;
    MACH_FOREACH_BLOCK (id, self->function) {
        if (id > last) {
            header = id;
            last = mach_loop_end(self->function, id);
        }
        uint32_t demand = mach_block(self->function, id)->peak.of[INTEL_CLASS_LANE];
        if (last && demand > highest) {
            highest = demand;
            self->header = header;
            self->last = last;
        }
    }
    return highest;
}

static void add_reader(Readers *readers, MachBlockId block, uint32_t place)
{
    readers->first = readers->block ? MIN(readers->first, place) : place;
    readers->block = readers->block && readers->block != block ? SEVERAL_BLOCKS : block;
}

static void find_readers(const Unhoister *self, MachBlockId id)
{
    const MachBlock *block = mach_block(self->function, id);
    MACH_FOREACH_PHI (phi, block)
        MACH_FOREACH_USE (use, phi)
            self->readers[use->value].block = SEVERAL_BLOCKS;
    for (uint32_t at = 0, group = 0; at < block->insts.count; at++) {
        const MachInst *inst = &block->insts.items[at];
        group = inst->flags & MACH_GLUED ? group : at;
        MACH_FOREACH_USE (use, inst) {
            if (id >= self->header && id <= self->last)
                add_reader(&self->readers[use->value], id, group);
            else
                self->readers[use->value].outside++;
        }
    }
}

static bool is_per_lane(const Unhoister *self, const MachOperand *operand)
{
    return mach_class_of(self->function, operand->value) == INTEL_CLASS_LANE;
}

static bool can_return(const Unhoister *self, const MachInst *inst)
{
    bool is_arithmetic = inst->op == MACH_COPY || (inst->op >= MACH_FIRST_VENDOR_OP &&
                                                   inst->op <= intel_mach_op(INTEL_MULTIPLY_HIGH));
    if (!is_arithmetic || inst->flags || inst->def_count != 1 || !is_per_lane(self, inst->operands))
        return false;
    MACH_FOREACH_USE (use, inst)
        if (mach_class_of(self->function, use->value) <= INTEL_CLASS_FLAG)
            return false;
    const Readers *readers = &self->readers[inst->operands->value];
    return readers->block && readers->block != SEVERAL_BLOCKS && !readers->outside;
}

/* Returns how many registers that frees. */
static int plan_return(Unhoister *self, MachInst *inst)
{
    Readers result = self->readers[inst->operands->value];
    ARRAY_PUSH(self->scratch, &self->returns, (Return){inst, result.block, result.first});
    int freed = 1;
    MACH_FOREACH_USE (use, inst) {
        Readers *readers = &self->readers[use->value];
        freed -= is_per_lane(self, use) && !readers->is_live_in;
        readers->is_live_in = true;
        readers->outside--;
        add_reader(readers, result.block, result.first);
    }
    return freed;
}

/* Nothing may leave one: each lane keeps the result of its own last trip, but a uniform operand
 * goes on changing until the last lane is done. */
static const bool *find_earlier_loops(const Unhoister *self)
{
    bool *is_in_loop = ARENA_ZEROED(self->scratch, bool, self->header);
    for (MachBlockId id = 0, last = 0; id < self->header; id++) {
        last = MAX(last, mach_loop_end(self->function, id));
        is_in_loop[id] = last && id <= last;
    }
    return is_in_loop;
}

static bool plan(Unhoister *self, int64_t shortfall)
{
    self->readers = ARENA_ZEROED(self->scratch, Readers, self->function->class_of.count);
    MACH_FOREACH_BLOCK (id, self->function)
        find_readers(self, id);
    ARRAY_FOREACH (MachValue, value,
                   &mach_block(self->function, self->header)->live_in[MACH_LOGICAL])
        self->readers[*value].is_live_in = true;
    const bool *is_in_loop = find_earlier_loops(self);
    for (MachBlockId id = self->header; id-- && shortfall > 0;) {
        if (is_in_loop[id])
            continue;
        const MachInstList *insts = &mach_block(self->function, id)->insts;
        for (uint32_t at = insts->count; at-- && shortfall > 0;)
            if (can_return(self, &insts->items[at]))
                shortfall -= plan_return(self, &insts->items[at]);
    }
    return shortfall <= 0;
}

/* An instruction that has left its place has no operands there. */
static void carry_out(const Unhoister *self)
{
    MachFunction *function = self->function;
    MachInstList **above = ARENA_ZEROED(self->scratch, MachInstList *, self->last + 1);
    for (uint32_t index = self->returns.count; index--;) {
        const Return *move = &self->returns.items[index];
        if (!above[move->block])
            above[move->block] = ARENA_ZEROED(self->scratch, MachInstList,
                                              mach_block(function, move->block)->insts.count);
        ARRAY_PUSH(self->scratch, &above[move->block][move->place], *move->inst);
        move->inst->operands = NULL;
    }
    for (MachBlockId id = 0; id <= self->last; id++) {
        MachInstList old = mach_block(function, id)->insts;
        mach_block(function, id)->insts =
            above[id] ? (MachInstList){0} : (MachInstList){old.items, 0, old.capacity};
        for (uint32_t at = 0; at < old.count; at++) {
            for (uint32_t i = 0; above[id] && i < above[id][at].count; i++)
                mach_append(function, id, above[id][at].items[i]);
            if (old.items[at].operands || !old.items[at].def_count)
                mach_append(function, id, old.items[at]);
        }
    }
}

bool intel_unhoist(MachFunction *function, uint32_t room)
{
    if (function->peak.of[INTEL_CLASS_LANE] <= room)
        return false;
    Unhoister self = {.function = function, .scratch = arena_create(function->arena->job)};
    uint32_t demand = find_fullest_loop(&self);
    bool helps = demand > room && plan(&self, demand - room);
    if (helps)
        carry_out(&self);
    arena_destroy(self.scratch);
    return helps;
}
