/* Hides memory latency by moving each load up its block, together with the arithmetic that makes
 * its address. A load stops at the last one of its kind, so loads gather in runs and return in the
 * order of their uses; but it passes one that waits for more loads than itself, so that the indices
 * of a gather are all fetched first. It also stops where it would cost a wave of occupancy. */
#include "machine/liveness.h"
#include "machine/passes.h"

/* How the demand changes at an instruction that the moving ones pass. */
typedef struct Growth {
    int32_t of[MACH_MAX_CLASSES];
    int32_t freed; /* values that now die above it */
} Growth;

typedef struct Scheduler {
    MachFunction *function;
    MachDemand budget;
    MachInst *insts;
    MachDemand *demand;
    /* A value that the moving instructions read has `stamp`, plus 1 if it dies among them. */
    uint32_t *wanted, stamp;
    uint32_t *depths;          /* for each value, the longest chain of loads that leads to it */
    bool moves[UINT8_MAX + 1]; /* by distance above the load */
    Growth growths[UINT8_MAX + 1];
} Scheduler;

static uint32_t depth_of(const Scheduler *scheduler, const MachInst *load)
{
    return load->def_count ? scheduler->depths[load->operands[0].value] : 0;
}

static void note_depth(Scheduler *scheduler, const MachInst *inst)
{
    uint32_t depth = 0;
    MACH_FOREACH_USE (use, inst)
        depth = MAX(depth, scheduler->depths[use->value]);
    MACH_FOREACH_DEF (def, inst)
        scheduler->depths[def->value] = depth + (inst->latency > 0);
}

static bool feeds_the_load(const Scheduler *scheduler, const MachInst *inst)
{
    MACH_FOREACH_DEF (def, inst)
        if (scheduler->wanted[def->value] >= scheduler->stamp)
            return true;
    return false;
}

/* Earlier moves may have left a kill flag too early, so relying on one can come out a little short,
 * which only a class that spills can bear. One of a single register is kept safe by gluing. */
static bool must_never_overflow(const Scheduler *scheduler, unsigned class_id)
{
    const MachClass *class = &scheduler->function->target.classes[class_id];
    return class->spills_to == MACH_NO_CLASS && class->limit > 1;
}

static void take_along(Scheduler *scheduler, const MachInst *inst, Growth *growth)
{
    MACH_FOREACH_DEF (def, inst) {
        growth->of[mach_class_of(scheduler->function, def->value)] += !def->kill;
        growth->freed -= scheduler->wanted[def->value] == scheduler->stamp + 1;
    }
    MACH_FOREACH_USE (use, inst) {
        unsigned class_id = mach_class_of(scheduler->function, use->value);
        if (scheduler->wanted[use->value] >= scheduler->stamp)
            continue;
        bool frees = use->kill && !must_never_overflow(scheduler, class_id);
        scheduler->wanted[use->value] = scheduler->stamp + frees;
        growth->of[class_id] -= frees;
        growth->freed += frees;
    }
}

/* What an instruction that stays still reads isn't freed. */
static void pass_over(Scheduler *scheduler, const MachInst *inst, Growth *growth)
{
    MACH_FOREACH_USE (use, inst) {
        if (scheduler->wanted[use->value] == scheduler->stamp + 1) {
            scheduler->wanted[use->value] = scheduler->stamp;
            growth->of[mach_class_of(scheduler->function, use->value)]++;
            growth->freed--;
        }
    }
}

static bool has_room(const Scheduler *scheduler, uint32_t at, const Growth *growth)
{
    for (unsigned id = 0; id < MACH_MAX_CLASSES; id++)
        if (growth->of[id] > 0 &&
            scheduler->demand[at].of[id] + growth->of[id] > scheduler->budget.of[id])
            return false;
    return true;
}

/* How far up the load at `at` can go. */
static unsigned find_distance(Scheduler *scheduler, uint32_t at)
{
    const MachInst *load = &scheduler->insts[at];
    Growth growth = {0};
    scheduler->stamp += 2;
    take_along(scheduler, load, &growth);
    scheduler->moves[0] = true;

    unsigned best = 0;
    for (unsigned distance = 1; distance <= MIN(at, (uint32_t)load->latency); distance++) {
        const MachInst *inst = load - distance;
        if ((inst->flags & MACH_PINNED) || (inst->writes & load->reads) ||
            (inst->latency == load->latency &&
             depth_of(scheduler, inst) <= depth_of(scheduler, load)))
            break;
        bool moves = scheduler->moves[distance] = feeds_the_load(scheduler, inst);
        if ((inst[1].flags & MACH_GLUED) && moves != scheduler->moves[distance - 1])
            break;
        if (moves) {
            /* A load with no latency, as Intel's uniform ones are, has stores of its own to mind.
             */
            if (inst->latency || inst->reads || (inst->flags & MACH_KEEP))
                break;
            take_along(scheduler, inst, &growth);
            continue;
        }
        if (growth.freed)
            pass_over(scheduler, inst, &growth);
        if (!has_room(scheduler, at - distance, &growth))
            break;
        scheduler->growths[distance] = growth;
        if (!(inst->flags & MACH_GLUED))
            best = distance;
    }
    return best;
}

static void move_up(Scheduler *scheduler, uint32_t at, unsigned distance)
{
    MachInst moving[UINT8_MAX + 1];
    unsigned moving_count = 0;
    uint32_t free_slot = at;
    for (unsigned above = 0; above <= distance; above++) {
        if (scheduler->moves[above]) {
            moving[moving_count++] = scheduler->insts[at - above];
            continue;
        }
        scheduler->insts[free_slot] = scheduler->insts[at - above];
        for (unsigned id = 0; id < MACH_MAX_CLASSES; id++)
            scheduler->demand[free_slot].of[id] =
                scheduler->demand[at - above].of[id] + scheduler->growths[above].of[id];
        free_slot--;
    }
    for (unsigned i = 0; i < moving_count; i++, free_slot--) {
        scheduler->insts[free_slot] = moving[i];
        scheduler->demand[free_slot] = scheduler->demand[free_slot + 1];
    }
}

static uint32_t end_of_loads(const MachBlock *block)
{
    uint32_t end = block->insts.count;
    while (end && !block->insts.items[end - 1].latency)
        end--;
    return end;
}

static void schedule_block(Scheduler *scheduler, LiveSet *live, MachBlockId id, uint32_t end)
{
    MachBlock *block = mach_block(scheduler->function, id);
    scheduler->insts = block->insts.items;
    mach_scan_block(live, id, scheduler->demand);
    bool moved = false;
    for (uint32_t at = 0; at < end; at++) {
        note_depth(scheduler, &scheduler->insts[at]);
        unsigned distance = scheduler->insts[at].latency ? find_distance(scheduler, at) : 0;
        if (distance)
            move_up(scheduler, at, distance);
        moved |= distance > 0;
    }
    if (moved)
        mach_scan_block(live, id, NULL);
}

void mach_schedule(MachFunction *function)
{
    Arena *scratch = arena_create(function->arena->job);
    Scheduler scheduler = {.function = function,
                           .budget = mach_budget_with_margin(function),
                           .demand =
                               ARENA_UNINIT(scratch, MachDemand, mach_longest_block(function)),
                           .depths = ARENA_ZEROED(scratch, uint32_t, function->class_of.count),
                           .wanted = ARENA_ZEROED(scratch, uint32_t, function->class_of.count)};
    LiveSet live = live_set_create(function, scratch);
    function->peak = (MachDemand){0};
    MACH_FOREACH_BLOCK (block, function) {
        uint32_t end = end_of_loads(mach_block(function, block));
        if (end > 1)
            schedule_block(&scheduler, &live, block, end);
        mach_raise(&function->peak, &mach_block(function, block)->peak);
    }
    arena_destroy(scratch);
}
