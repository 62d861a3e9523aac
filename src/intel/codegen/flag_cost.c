/* SIMD32 runs as many per-lane instructions as SIMD16, but half as many of the others: uniform
 * arithmetic, branches and barriers. It also has half as many flags. This weighs the one against
 * the other, in instructions for 32 lanes, and takes each loop to go round eight times. */
#include "intel/codegen/target.h"

enum {
    THREAD_COST = 8, /* to start one and end it */
    BRANCH_COST = 3,
    BARRIER_COST = 5,
    RELOAD_COST = 3, /* a comparison for each half, and a share of the spill */
    TRIPS_LOG2 = 3,
    DEEPEST_LOOP = 8,
};

/* The booleans that were used last, latest first. */
typedef struct Flags {
    MachValue held[INTEL_FLAG_COUNT];
    unsigned count;
} Flags;

/* Says whether the boolean had a flag. It has the first one afterwards, unless it dies. */
static bool touch(Flags *flags, const MachOperand *operand)
{
    unsigned at = 0;
    while (at + 1 < flags->count && flags->held[at] != operand->value)
        at++;
    bool was_held = flags->held[at] == operand->value;
    memmove(flags->held + 1, flags->held, at * sizeof *flags->held);
    flags->held[0] = operand->value;
    if (operand->kill) {
        memmove(flags->held, flags->held + 1, (flags->count - 1) * sizeof *flags->held);
        flags->held[flags->count - 1] = 0;
    }
    return was_held;
}

static unsigned reload_cost(const MachFunction *function, Flags *flags, const MachInst *inst)
{
    unsigned cost = 0;
    MACH_FOREACH_USE (use, inst)
        if (mach_class_of(function, use->value) == INTEL_CLASS_FLAG && !touch(flags, use))
            cost += RELOAD_COST;
    MACH_FOREACH_DEF (def, inst)
        if (mach_class_of(function, def->value) == INTEL_CLASS_FLAG)
            touch(flags, def);
    return cost;
}

static unsigned shared_cost(const MachFunction *function, const MachInst *inst)
{
    if (inst->op == intel_mach_op(INTEL_BARRIER))
        return BARRIER_COST;
    if (inst->op == intel_mach_op(INTEL_DIVERGENT_BRANCH))
        return BRANCH_COST;
    if (!inst->def_count)
        return inst->op == intel_mach_op(INTEL_UNIFORM_BRANCH);
    unsigned class_id = mach_class_of(function, inst->operands->value);
    return class_id == INTEL_CLASS_UNIFORM || class_id == INTEL_CLASS_UNIFORM_FLAG;
}

static int64_t gain_in_block(const MachFunction *function, const MachBlock *block, unsigned limit)
{
    bool is_crowded = block->peak.of[INTEL_CLASS_FLAG] > limit;
    Flags flags = {.count = limit};
    int64_t gain = 0;
    MACH_FOREACH_INST (inst, block)
        gain += (int64_t)shared_cost(function, inst) -
                (is_crowded ? reload_cost(function, &flags, inst) : 0);
    MACH_FOREACH_PHI (phi, block)
        if (is_crowded && mach_class_of(function, phi->operands->value) == INTEL_CLASS_FLAG)
            gain -= RELOAD_COST;
    return gain;
}

bool intel_widest_pays_for_flags(const MachFunction *function, unsigned flags)
{
    int64_t gain = THREAD_COST;
    unsigned depth = 0;
    MACH_FOREACH_BLOCK (id, function) {
        const MachBlock *block = mach_block(function, id);
        const MachEdges *succs = &block->succs[MACH_LOGICAL];
        depth += mach_loop_end(function, id) != 0;
        gain += gain_in_block(function, block, flags) *
                (INT64_C(1) << TRIPS_LOG2 * MIN(depth, (unsigned)DEEPEST_LOOP));
        depth -= succs->count == 1 && succs->items[0] <= id;
    }
    return gain > 0;
}
