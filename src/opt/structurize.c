/* Writes a function's blocks out afresh, nested as flow/plan.h says.
 *
 * Each branch becomes an if. An edge whose target doesn't go on it starts a route (flow/routes.h).
 * When the target's turn comes, it runs under that route's guard, or under none if no other route
 * is open. A loop's latch tests the guard of the route back to its header. Each block is written
 * once, so all the lanes that reach it in one iteration run it together.
 *
 * The walk keeps its own stacks: of steps to take, and of the ifs and loops that are open. */
#include "opt/structurize.h"

#include "opt/flow/plan.h"
#include "opt/flow/routes.h"

typedef enum StepKind {
    STEP_ENTER,       /* write the block, to which the only open route leads */
    STEP_FIRST_EDGE,  /* take the edge to its first successor */
    STEP_SECOND_EDGE, /* or to its second */
    STEP_FOLLOWERS,   /* give it its turn, and then the followers after it */
    STEP_SECOND_ARM,
    STEP_JOIN,
    STEP_LATCH, /* end the loop that it heads */
} StepKind;

typedef struct Step {
    StepKind kind;
    IrBlockId block;
} Step;

typedef struct OpenIf {
    Fork fork;
    Routes other_arm; /* what the second arm starts with; then what the first ended with */
    uint32_t first_escaping[2];
} OpenIf;

typedef struct OpenLoop {
    IrBlockId header;       /* in the new numbering */
    const IrValue *initial; /* for its phis, which keep their original arguments until the latch */
    uint32_t first_escaping;
} OpenLoop;

typedef struct Structurizer {
    IrFunction *function;
    Arena *arena;
    const IrBlock *original;
    Plan plan;
    Output output;
    Routes routes;
    IrValue *renamed;     /* for each original value, what stands for it now, or 0 */
    U32Array escaping;    /* original values on their way out of a loop or a chain */
    uint32_t *ifs_around; /* each original block, once it is entered */
    uint32_t *positions;
    ARRAY(Step) steps;
    ARRAY(OpenIf) ifs;
    ARRAY(OpenLoop) loops;
} Structurizer;

static void push_step(Structurizer *self, StepKind kind, IrBlockId block)
{
    ARRAY_PUSH(self->arena, &self->steps, (Step){kind, block});
}

static void push_followers(Structurizer *self, IrBlockId first)
{
    if (first)
        push_step(self, STEP_FOLLOWERS, first);
}

static IrValue current(const Structurizer *self, IrValue original)
{
    return self->renamed[original] ? self->renamed[original] : original;
}

static const IrInst *original_terminator(const Structurizer *self, IrBlockId block)
{
    return ir_inst(self->function, ARRAY_LAST(&self->original[block].insts));
}

static uint32_t count_phis(const Structurizer *self, IrBlockId block)
{
    uint32_t count = 0;
    while (ir_inst(self->function, self->original[block].insts.items[count])->op == IR_PHI)
        count++;
    return count;
}

static Route new_route(Structurizer *self, IrBlockId target, uint32_t value_count, SourceLoc loc)
{
    return (Route){.target = target,
                   .loc = loc,
                   .value_count = value_count,
                   .values = ARENA_UNINIT(self->arena, IrValue, value_count)};
}

static void take_edge(Structurizer *self, IrBlockId from, unsigned succ)
{
    IrBlockId to = self->original[from].succs[succ];
    uint32_t pred_index = self->plan.blocks[from].pred_index[succ];
    Route route = new_route(self, to, count_phis(self, to), original_terminator(self, from)->loc);
    for (uint32_t i = 0; i < route.value_count; i++) {
        const IrInst *phi = ir_inst(self->function, self->original[to].insts.items[i]);
        route.values[i] = current(self, ir_args(phi)[pred_index]);
    }
    self->routes = routes_single(&self->output, route);
    if (to <= from)
        return;
    self->plan.blocks[to].forward_edges--;
    if (self->plan.blocks[to].on_edge)
        push_step(self, STEP_ENTER, to);
}

static void take_return(Structurizer *self, const IrInst *terminator)
{
    Route route = new_route(self, ROUTE_TO_RETURN, terminator->arg_count, terminator->loc);
    for (uint32_t i = 0; i < route.value_count; i++)
        route.values[i] = current(self, ir_args(terminator)[i]);
    self->routes = routes_single(&self->output, route);
}

/* For the exit of a loop that never ends. */
static Routes undefined_return(Structurizer *self, SourceLoc loc)
{
    IrFunction *function = self->function;
    uint32_t count = ir_result_count(function);
    Route route = new_route(self, ROUTE_TO_RETURN, count, loc);
    for (uint32_t i = 0; i < count; i++)
        route.values[i] = ir_undef(function, function->return_type);
    return routes_single(&self->output, route);
}

static void open_if(Structurizer *self, Fork fork, Routes second_arm)
{
    fork.head = self->output.block;
    ARRAY_PUSH(self->arena, &self->ifs, (OpenIf){fork, second_arm, {self->escaping.count}});
    output_add_block(&self->output);
    push_step(self, STEP_JOIN, 0);
}

static void begin_second_arm(Structurizer *self)
{
    OpenIf *open = &ARRAY_LAST(&self->ifs);
    open->fork.arm_ends[0] = self->output.block;
    open->first_escaping[1] = self->escaping.count;
    SWAP(Routes, open->other_arm, self->routes);
    output_add_block(&self->output);
}

/* Whether each arm is an empty block, on a single route that the other isn't on. */
static bool only_chooses(const Structurizer *self, const Fork *fork, const Routes arms[2])
{
    for (unsigned arm = 0; arm < 2; arm++)
        if (fork->arm_ends[arm] != fork->head + 1 + arm || arms[arm].all.count != 1 ||
            ir_block(self->function, fork->arm_ends[arm])->insts.count)
            return false;
    return arms[0].all.items[0].target != arms[1].all.items[0].target;
}

static uint32_t loop_to_escape(const Structurizer *self, IrValue original)
{
    return self->plan.escapes ? self->plan.escapes[original] : 0;
}

static IrBlockId chain_to_escape(const Structurizer *self, IrValue original)
{
    return self->plan.carried_to ? self->plan.carried_to[original] : 0;
}

static void join_escaping(Structurizer *self, const OpenIf *open)
{
    uint32_t kept = open->first_escaping[0];
    for (uint32_t i = kept; i < self->escaping.count; i++) {
        IrValue original = self->escaping.items[i], values[2] = {0};
        if (!loop_to_escape(self, original) &&
            self->ifs.count < self->ifs_around[chain_to_escape(self, original)])
            continue;
        values[i >= open->first_escaping[1]] = current(self, original);
        self->renamed[original] =
            output_merge(&self->output, open->fork.head, values[0], values[1], open->fork.loc);
        self->escaping.items[kept++] = original;
    }
    self->escaping.count = kept;
}

static void close_if(Structurizer *self)
{
    Output *output = &self->output;
    OpenIf open = ARRAY_POP(&self->ifs);
    Fork *fork = &open.fork;
    fork->arm_ends[1] = output->block;
    Routes arms[2] = {open.other_arm, self->routes};
    if (only_chooses(self, fork, arms)) {
        self->function->blocks.count = fork->head + 1;
        output->block = fork->head;
        self->routes = routes_choose(output, fork, arms);
        return;
    }
    IrBlockId join = output_add_block(output);
    self->routes = routes_join(output, fork, arms, self->positions);
    join_escaping(self, &open);
    output_branch(output, fork->head, fork->condition, fork->head + 1, fork->arm_ends[0] + 1,
                  fork->loc);
    output_jump(output, fork->arm_ends[0], join, fork->loc);
    output_jump(output, fork->arm_ends[1], join, fork->loc);
}

/* A guard is read more than once, which an undefined condition must not be. */
static Guard condition_of(const Structurizer *self, const IrInst *branch)
{
    IrValue value = current(self, branch->args[0]);
    const IrInst *condition = ir_inst(self->function, value);
    if (condition->op != IR_UNDEF && condition->op != IR_CONST)
        return (Guard){value, false};
    return (Guard){self->output.truth, condition->op == IR_UNDEF || !condition->bits};
}

static void take_branch(Structurizer *self, IrBlockId block, const IrInst *branch)
{
    const IrBlockId *succs = self->original[block].succs;
    bool has_first = self->plan.blocks[succs[0]].on_edge && succs[0] > block;
    bool has_second = self->plan.blocks[succs[1]].on_edge && succs[1] > block;
    /* An empty arm goes last, and others keep their order. */
    bool swapped = has_second && (!has_first || succs[1] < succs[0]);
    Guard condition = condition_of(self, branch);
    Fork fork = {.condition = swapped ? guard_not(condition) : condition, .loc = branch->loc};
    open_if(self, fork, (Routes){0});
    push_step(self, swapped ? STEP_FIRST_EDGE : STEP_SECOND_EDGE, block);
    push_step(self, STEP_SECOND_ARM, 0);
    push_step(self, swapped ? STEP_SECOND_EDGE : STEP_FIRST_EDGE, block);
}

static void give_turn(Structurizer *self, IrBlockId block)
{
    IrBlockId next = self->plan.blocks[block].next_follower;
    if (self->routes.all.count == 1) {
        push_followers(self, next);
        push_step(self, STEP_ENTER, block);
        return;
    }
    Route route = routes_take(&self->output, &self->routes, block);
    /* If all other lanes are bound for the next follower, and no more will be, it is the else. */
    bool has_else = next && self->routes.all.count == 1 &&
                    self->routes.all.items[0].target == next &&
                    !self->plan.blocks[next].forward_edges;
    push_followers(self, has_else ? self->plan.blocks[next].next_follower : next);
    Fork fork = {.condition = route.guard, .loc = route.loc, .only_skips = !has_else};
    open_if(self, fork, self->routes);
    if (has_else)
        push_step(self, STEP_ENTER, next);
    push_step(self, STEP_SECOND_ARM, 0);
    push_step(self, STEP_ENTER, block);
    self->routes = routes_single(&self->output, route);
}

static void open_loop(Structurizer *self, IrBlockId block, const Route *entry)
{
    IrBlockId before = self->output.block, header = output_add_block(&self->output);
    output_jump(&self->output, before, header, entry->loc);
    ir_block(self->function, header)->unroll = self->original[block].unroll;
    ARRAY_PUSH(self->arena, &self->loops, (OpenLoop){header, entry->values, self->escaping.count});
    push_followers(self, self->plan.blocks[block].first_after_loop);
    push_step(self, STEP_LATCH, block);
}

static void complete_header_phis(Structurizer *self, const Route *back, const IrValue *initial)
{
    for (uint32_t i = 0; i < back->value_count; i++) {
        IrValue args[2] = {output_use(&self->output, initial[i]),
                           output_use(&self->output, back->values[i])};
        ir_set_args(self->function, self->original[back->target].insts.items[i], args, 2);
    }
}

static void close_escaping(Structurizer *self, const OpenLoop *loop)
{
    uint32_t depth = self->loops.count + 1, kept = loop->first_escaping;
    for (uint32_t i = kept; i < self->escaping.count; i++) {
        IrValue original = self->escaping.items[i];
        if (!self->plan.escapes[original])
            continue;
        self->renamed[original] =
            output_close(&self->output, loop->header, current(self, original));
        if (self->plan.escapes[original] == depth)
            self->plan.escapes[original] = 0;
        if (self->plan.escapes[original] || chain_to_escape(self, original))
            self->escaping.items[kept++] = original;
    }
    self->escaping.count = kept;
}

static void close_loop(Structurizer *self, IrBlockId block)
{
    Output *output = &self->output;
    OpenLoop loop = ARRAY_POP(&self->loops);
    Route back = routes_take(output, &self->routes, block);
    complete_header_phis(self, &back, loop.initial);
    IrBlockId latch = output->block, again = output_add_block(output);
    IrBlockId exit = output_add_block(output);
    output_branch(output, latch, back.guard, again, exit, back.loc);
    output_jump(output, again, loop.header, back.loc);
    if (!self->routes.all.count)
        self->routes = undefined_return(self, back.loc);
    routes_close(output, loop.header, &self->routes);
    close_escaping(self, &loop);
}

static void note_definition(Structurizer *self, IrValue value)
{
    if (loop_to_escape(self, value) || chain_to_escape(self, value))
        ARRAY_PUSH(self->arena, &self->escaping, value);
}

static void move_inst(Structurizer *self, IrValue value, U32Array *insts)
{
    IrInst *inst = ir_inst(self->function, value);
    inst->block = self->output.block;
    insts->items[insts->count++] = value;
    note_definition(self, value);
    if (inst->op == IR_PHI)
        return;
    IR_FOREACH_ARG (arg, inst)
        if (UNLIKELY(self->renamed[*arg]))
            *arg = output_use(&self->output, self->renamed[*arg]);
}

static void replace_phi(Structurizer *self, IrValue phi, IrValue merged)
{
    IrInst *old = ir_inst(self->function, phi);
    if (merged >= self->output.first_added && ir_inst(self->function, merged)->op == IR_PHI)
        ir_inst(self->function, merged)->loc = old->loc;
    *old = (IrInst){.op = IR_NOP};
    self->renamed[phi] = merged;
    note_definition(self, phi);
}

static void enter(Structurizer *self, IrBlockId block, const Route *route)
{
    const U32Array *original = &self->original[block].insts;
    uint32_t at = 0;
    self->ifs_around[block] = self->ifs.count;
    if (plan_is_header(&self->plan, block))
        open_loop(self, block, route);
    else
        for (; at < route->value_count; at++)
            replace_phi(self, original->items[at], route->values[at]);

    U32Array *insts = &ir_block(self->function, self->output.block)->insts;
    ARRAY_RESERVE(self->function->arena, insts, insts->count + original->count - at);
    for (; at < original->count - 1; at++)
        move_inst(self, original->items[at], insts);

    push_followers(self, self->plan.blocks[block].first_follower);
    const IrInst *terminator = original_terminator(self, block);
    if (terminator->op == IR_BRANCH)
        take_branch(self, block, terminator);
    else if (terminator->op == IR_JUMP)
        take_edge(self, block, 0);
    else
        take_return(self, terminator);
}

static const Route *only_route(const Structurizer *self, IrBlockId target)
{
    JOB_ASSERT(ir_job(self->function),
               self->routes.all.count == 1 && self->routes.all.items[0].target == target);
    return self->routes.all.items;
}

static void take_step(Structurizer *self, Step step)
{
    switch (step.kind) {
    case STEP_ENTER:
        enter(self, step.block, only_route(self, step.block));
        break;
    case STEP_FIRST_EDGE:
    case STEP_SECOND_EDGE:
        take_edge(self, step.block, step.kind == STEP_SECOND_EDGE);
        break;
    case STEP_FOLLOWERS:
        give_turn(self, step.block);
        break;
    case STEP_SECOND_ARM:
        begin_second_arm(self);
        break;
    case STEP_JOIN:
        close_if(self);
        break;
    case STEP_LATCH:
        close_loop(self, step.block);
        break;
    }
}

void opt_structurize(IrFunction *function)
{
    if (function->blocks.count == IR_ENTRY_BLOCK + 1)
        return;
    Arena *arena = arena_create(ir_job(function));
    FlowShape shape = flow_shape_loops(function, arena);
    uint32_t block_count = function->blocks.count;
    Structurizer self = {.function = function,
                         .arena = arena,
                         .original = function->blocks.items,
                         .plan = plan_nesting(function, &shape, arena),
                         .renamed = ARENA_ZEROED(arena, IrValue, function->insts.count),
                         .ifs_around = ARENA_UNINIT(arena, uint32_t, block_count),
                         .positions = ARENA_ZEROED(arena, uint32_t, block_count)};
    plan_flatten_chains(&self.plan, function, &shape, arena);
    self.output = output_begin(function, arena);
    enter(&self, IR_ENTRY_BLOCK, &(Route){0});
    while (self.steps.count)
        take_step(&self, ARRAY_POP(&self.steps));
    const Route *last = only_route(&self, ROUTE_TO_RETURN);
    output_return(&self.output, last->values, last->value_count, last->loc);
    output_finish(&self.output);
    for (IrBlockId block = IR_ENTRY_BLOCK; block < block_count; block++)
        *ir_inst(function, ARRAY_LAST(&self.original[block].insts)) = (IrInst){.op = IR_NOP};
    arena_destroy(arena);
}
