/* Computes once what several blocks compute, though none of them dominates the others.
 *
 * The first copy moves up to the nearest block that dominates the second too. Its arguments are
 * there, as they dominate both. A wave often runs both arms of an if, and a row of guarded accesses
 * repeats most of an index, so this pays; but only nearby, as the value holds its register longer.
 */
#include "opt/passes.h"

#include "opt/edit.h"

enum {
    MAX_DISTANCE = 200, /* in instructions, from the common dominator's end */
    MAX_CLIMB = 8,
    MAX_COST = 4, /* of what may now be computed for nothing */
    TABLE_SIZE = 1024,
};

typedef struct Sharer {
    IrFunction *function;
    Replacements replacements;
    IrDominance dominance;
    IrLoops loops;
    uint32_t position, *end_of; /* for each block */
    IrValue recent[TABLE_SIZE]; /* by hash; a collision forgets the older */
    bool has_moved;
} Sharer;

static IrValue *entry_for(Sharer *sharer, const IrInst *inst)
{
    uint32_t mixed = inst->args[0] * 0x9e3779b1u + inst->args[1] * 0x85ebca6bu +
                     (inst->args[2] + inst->index + (inst->op << 8)) * 0xc2b2ae35u;
    return &sharer->recent[(mixed >> 16) % TABLE_SIZE];
}

/* Where a value of `first` can serve `second` as well, or 0. */
static IrBlockId common_home(const Sharer *sharer, IrBlockId first, IrBlockId second)
{
    const uint32_t *loop_of = sharer->loops.innermost;
    IrBlockId home = first;
    for (unsigned i = 0; i < MAX_CLIMB && !ir_dominates(&sharer->dominance, home, second); i++)
        home = sharer->dominance.parent[home];
    if (home == second)
        return home;
    bool suits = ir_dominates(&sharer->dominance, home, second) &&
                 sharer->position - sharer->end_of[home] <= MAX_DISTANCE &&
                 loop_of[home] == loop_of[first] && loop_of[home] == loop_of[second];
    return suits ? home : 0;
}

/* The old block's list keeps it for now. */
static void move_up(Sharer *sharer, IrValue value, IrBlockId home)
{
    insert_before_terminator(sharer->function, home, value);
    sharer->has_moved = true;
}

static void share_inst(Sharer *sharer, IrValue value)
{
    IrFunction *function = sharer->function;
    IrInst *inst = ir_inst(function, value);
    replacements_mend(&sharer->replacements, inst);
    /* A comparison is best made where it is used. */
    if (!ir_op_is(inst->op, IR_PURE) || inst->type == IR_B1 || inst->op == IR_EXTRACT)
        return;
    IrValue *entry = entry_for(sharer, inst);
    IrInst *earlier = ir_inst(function, *entry);
    IrBlockId home =
        ir_same_expression(earlier, inst) ? common_home(sharer, earlier->block, inst->block) : 0;
    if (!home || (home != earlier->block && inst_cost(function, inst) > MAX_COST)) {
        *entry = value;
        return;
    }
    if (home != earlier->block)
        move_up(sharer, *entry, home);
    earlier->flags &= inst->flags;
    replacements_add(&sharer->replacements, function, value, *entry);
}

static void drop_moved(IrFunction *function)
{
    IR_FOREACH_BLOCK (block, function) {
        U32Array *insts = &ir_block(function, block)->insts;
        uint32_t kept = 0;
        ARRAY_FOREACH (const IrValue, value, insts)
            if (ir_inst(function, *value)->block == block)
                insts->items[kept++] = *value;
        insts->count = kept;
    }
}

bool opt_share_expressions(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    Sharer *sharer = ARENA_NEW(scratch, Sharer);
    sharer->function = function;
    sharer->replacements.arena = scratch;
    sharer->dominance = ir_dominance(function, scratch);
    sharer->loops = ir_loops(function, &sharer->dominance, scratch);
    sharer->end_of = ARENA_ZEROED(scratch, uint32_t, function->blocks.count);
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            sharer->position++;
            share_inst(sharer, *value);
        }
        sharer->end_of[block] = sharer->position;
    }
    if (sharer->has_moved)
        drop_moved(function);
    replacements_apply(&sharer->replacements, function);
    bool changed = sharer->replacements.by_value.count;
    arena_destroy(scratch);
    return changed;
}
