/* The cloner is a partial evaluator. It goes through the source's blocks in order, and copies only
 * those that some edge has reached, so a constant condition costs nothing on its dead side. An edge
 * carries the values of its target's phis. A block with one edge goes on where that edge left off,
 * so it needs neither a phi nor a block of its own.
 *
 * Inlining is cloning the callee at the place of the call, with the returns as edges. Unrolling is
 * going through a loop's blocks again, with the back edges as ordinary ones. */
#include "opt/cloner.h"

#include "opt/unroll.h"

enum {
    RETURN_BLOCK = 0,
    MAX_WORK = 1 << 23,
    MAX_VALUES = 400000,     /* what the back ends can take within a gigabyte */
    WORK_FOR_EACH_VALUE = 8, /* code that folds away takes time too */
    MAX_WORK_FOR_UNROLLING = 1 << 21,
};

struct Edge {
    Edge *next;     /* the one that was made before */
    IrBlockId from; /* in the copy */
    bool is_jump;   /* `from` has no terminator yet; otherwise it has a branch with a gap */
    uint8_t succ;
    SourceLoc loc;
    IrValue values[];
};

/* A block of the copy that later edges will come back to. */
typedef struct OpenHeader {
    IrBlockId source, block;
    uint32_t phi_count;
    IrValue *phis, *first_values; /* the latter is null if nothing has entered yet */
} OpenHeader;

typedef struct Call {
    Frame *frame;
    IrBlockId start; /* in the copy; dominates all of the callee's blocks */
    ARRAY(OpenHeader) tangled_headers;
} Call;

static void clone_blocks(Cloner *cloner, Call *call, IrBlockId first, IrBlockId last);

/* Frames. */

static bool *find_tangled_blocks(const Frame *frame, Arena *arena)
{
    bool *tangled = ARENA_ZEROED(arena, bool, frame->source->blocks.count);
    IR_FOREACH_BLOCK (block, frame->source)
        ARRAY_FOREACH (const IrBlockId, pred, &ir_block(frame->source, block)->preds)
            tangled[block] |= *pred >= block && !ir_dominates(&frame->dominance, block, *pred);
    return tangled;
}

static Frame *create_frame(Arena *arena, const IrFunction *source)
{
    Frame *frame = ARENA_NEW(arena, Frame);
    frame->source = source;
    frame->copies = ARENA_ZEROED(arena, IrValue, source->insts.count);
    frame->slots = ARENA_ZEROED(arena, IrValue, source->slots.count);
    frame->edges = ARENA_ZEROED(arena, Edge *, source->blocks.count);
    frame->forced = ARENA_ZEROED(arena, uint8_t, source->blocks.count);
    frame->positions = arena_alloc(arena, source->blocks.count * sizeof *frame->positions);
    IR_FOREACH_BLOCK (block, source) {
        const U32Array *preds = &ir_block(source, block)->preds;
        for (uint32_t i = 0; i < preds->count; i++)
            frame
                ->positions[preds->items[i]][ir_block(source, preds->items[i])->succs[0] != block] =
                i;
    }
    if (has_cycles(source)) {
        frame->dominance = ir_dominance(source, arena);
        frame->loops = ir_loops(source, &frame->dominance, arena);
        frame->unroll_facts = ARENA_UNINIT(arena, uint8_t, source->insts.count);
        if (frame->loops.irreducible)
            frame->tangled = find_tangled_blocks(frame, arena);
    }
    return frame;
}

static Frame *frame_of_callee(Cloner *cloner, uint32_t index)
{
    uint32_t *id = map_slot(cloner->scratch, &cloner->frame_ids, index);
    if (!*id) {
        Frame *frame = create_frame(cloner->scratch, cloner->copy->module->functions.items[index]);
        ARRAY_PUSH(cloner->scratch, &cloner->frames, frame);
        *id = cloner->frames.count;
    }
    return cloner->frames.items[*id - 1];
}

static bool is_tangled(const Frame *frame, IrBlockId block)
{
    return frame->tangled && frame->tangled[block];
}

/* Edges. */

static uint32_t count_phis(const IrFunction *function, IrBlockId block)
{
    uint32_t count = 0;
    IR_FOREACH_PHI (phi, function, block)
        count++;
    return count;
}

static Edge *add_edge(Cloner *cloner, Frame *frame, IrBlockId to, uint32_t value_count)
{
    Edge *edge = arena_alloc(cloner->scratch, sizeof(Edge) + value_count * sizeof(IrValue));
    *edge = (Edge){.next = frame->edges[to],
                   .from = cloner->builder.block,
                   .is_jump = true,
                   .loc = cloner->builder.loc};
    return frame->edges[to] = edge;
}

static Edge *follow_edge(Cloner *cloner, Frame *frame, IrBlockId from, unsigned succ)
{
    const IrFunction *source = frame->source;
    IrBlockId to = ir_block(source, from)->succs[succ];
    uint32_t phi_count = count_phis(source, to);
    Edge *edge = add_edge(cloner, frame, to, phi_count);
    uint32_t position = frame->positions[from][succ];
    for (uint32_t i = 0; i < phi_count; i++) {
        const IrInst *phi = ir_inst(source, ir_block(source, to)->insts.items[i]);
        edge->values[i] = copy_of(cloner, frame, ir_args(phi)[position]);
    }
    return edge;
}

static void add_terminator(Cloner *cloner, IrBlockId block, IrValue condition, SourceLoc loc)
{
    IrInst proto = {
        .op = condition ? IR_BRANCH : IR_JUMP, .width = 1, .arg_count = condition != 0, .loc = loc};
    append_inst(cloner->copy, block, ir_add_inst(cloner->copy, &proto, &condition));
}

static void clone_branch(Cloner *cloner, Frame *frame, IrBlockId block, const IrInst *branch)
{
    if (frame->forced[block]) {
        follow_edge(cloner, frame, block, frame->forced[block] - 1);
        return;
    }
    IrValue condition = copy_of(cloner, frame, branch->args[0]);
    bool is_negated = ir_inst(cloner->copy, condition)->op == IR_NOT;
    if (is_negated)
        condition = ir_inst(cloner->copy, condition)->args[0];
    condition = decide_condition(cloner, condition);
    const IrInst *inst = ir_inst(cloner->copy, condition);
    if (inst->op == IR_CONST) {
        follow_edge(cloner, frame, block, inst->bits == is_negated);
        return;
    }
    for (unsigned succ = 0; succ < 2; succ++) {
        Edge *edge = follow_edge(cloner, frame, block, succ);
        edge->is_jump = false;
        edge->succ = succ ^ is_negated;
    }
    add_terminator(cloner, cloner->builder.block, condition, cloner->builder.loc);
}

static void clone_terminator(Cloner *cloner, Frame *frame, IrBlockId block)
{
    const IrInst *terminator = ir_terminator(frame->source, block);
    follow_loc(cloner, terminator);
    if (terminator->op == IR_JUMP) {
        follow_edge(cloner, frame, block, 0);
    } else if (terminator->op == IR_BRANCH) {
        clone_branch(cloner, frame, block, terminator);
    } else {
        Edge *edge = add_edge(cloner, frame, RETURN_BLOCK, terminator->arg_count);
        for (uint32_t i = 0; i < terminator->arg_count; i++)
            edge->values[i] = copy_of(cloner, frame, ir_args(terminator)[i]);
    }
}

/* Takes a block's waiting edges, oldest first. */
static Edge *take_edges(Frame *frame, IrBlockId block)
{
    Edge *reversed = NULL;
    for (Edge *edge = frame->edges[block], *next; edge; edge = next) {
        next = edge->next;
        edge->next = reversed;
        reversed = edge;
    }
    frame->edges[block] = NULL;
    return reversed;
}

static void connect_edges(Cloner *cloner, const Edge *edges, IrBlockId to)
{
    for (const Edge *edge = edges; edge; edge = edge->next) {
        if (edge->is_jump)
            add_terminator(cloner, edge->from, 0, edge->loc);
        ir_block(cloner->copy, edge->from)->succs[edge->succ] = to;
        ARRAY_PUSH(cloner->copy->arena, &ir_block(cloner->copy, to)->preds, edge->from);
    }
}

/* `first` is the argument for a predecessor that stands before the edges, or 0. */
static void set_phi_args(Cloner *cloner, IrValue phi, IrValue first, const Edge *edges,
                         uint32_t which)
{
    cloner->args.count = 0;
    if (first)
        ARRAY_PUSH(cloner->scratch, &cloner->args, first);
    for (const Edge *edge = edges; edge; edge = edge->next)
        ARRAY_PUSH(cloner->scratch, &cloner->args, edge->values[which]);
    ir_set_args(cloner->copy, phi, cloner->args.items, cloner->args.count);
}

static IrValue merge_values(Cloner *cloner, const Edge *edges, uint32_t which)
{
    const Edge *different = edges->next;
    while (different && different->values[which] == edges->values[which])
        different = different->next;
    if (!different)
        return edges->values[which];
    IrValue phi = ir_add_phi(cloner->copy, cloner->builder.block,
                             ir_type_of(cloner->copy, edges->values[which]));
    ir_inst(cloner->copy, phi)->loc = edges->loc;
    set_phi_args(cloner, phi, 0, edges, which);
    return phi;
}

/* Puts the builder where the edges meet, and returns the values that they carry there. */
static const IrValue *join_edges(Cloner *cloner, Edge *edges, uint32_t value_count)
{
    if (!edges->next && edges->is_jump) {
        if (cloner->builder.block != edges->from)
            ir_begin_block(&cloner->builder, edges->from);
        return edges->values;
    }
    IrBlockId block = ir_add_block(cloner->copy);
    connect_edges(cloner, edges, block);
    ir_variables_seal(cloner->variables, block);
    ir_begin_block(&cloner->builder, block);
    if (!edges->next && cloner->options.simplify) {
        IrValue condition = ir_terminator(cloner->copy, edges->from)->args[0];
        *map_slot(cloner->scratch, &cloner->deciding_block, map_pair(condition, !edges->succ)) =
            block;
    }
    for (uint32_t i = 0; i < value_count; i++)
        edges->values[i] = merge_values(cloner, edges, i);
    return edges->values;
}

/* Returns false if nothing leads to the block. */
static bool enter_block(Cloner *cloner, Frame *frame, IrBlockId block)
{
    Edge *edges = take_edges(frame, block);
    if (!edges)
        return false;
    uint32_t phi_count = count_phis(frame->source, block);
    const IrValue *values = join_edges(cloner, edges, phi_count);
    for (uint32_t i = 0; i < phi_count; i++)
        frame->copies[ir_block(frame->source, block)->insts.items[i]] = values[i];
    return true;
}

/* Cycles. */

static OpenHeader open_header(Cloner *cloner, Call *call, IrBlockId source, bool is_entered)
{
    Frame *frame = call->frame;
    OpenHeader header = {source, ir_add_block(cloner->copy), count_phis(frame->source, source),
                         NULL, NULL};
    header.phis = ARENA_UNINIT(cloner->scratch, IrValue, header.phi_count);
    if (is_entered) {
        header.first_values = ARENA_UNINIT(cloner->scratch, IrValue, header.phi_count);
        ir_jump(&cloner->builder, header.block);
    }
    if (is_tangled(frame, source))
        ir_begin_block_under(&cloner->builder, header.block, call->start);
    else
        ir_begin_block(&cloner->builder, header.block);
    for (uint32_t i = 0; i < header.phi_count; i++) {
        IrValue phi = ir_block(frame->source, source)->insts.items[i];
        if (is_entered)
            header.first_values[i] = frame->copies[phi];
        header.phis[i] = ir_add_phi(cloner->copy, header.block, ir_type_of(frame->source, phi));
        ir_inst(cloner->copy, header.phis[i])->loc = ir_inst(frame->source, phi)->loc;
        frame->copies[phi] = header.phis[i];
    }
    ir_block(cloner->copy, header.block)->unroll = ir_block(frame->source, source)->unroll;
    cloner->open_cycles++;
    return header;
}

static void close_header(Cloner *cloner, Frame *frame, const OpenHeader *header)
{
    const Edge *edges = take_edges(frame, header->source);
    connect_edges(cloner, edges, header->block);
    for (uint32_t i = 0; i < header->phi_count; i++)
        set_phi_args(cloner, header->phis[i], header->first_values ? header->first_values[i] : 0,
                     edges, i);
    ir_variables_seal(cloner->variables, header->block);
    cloner->open_cycles--;
}

/* Such a block is copied even if nothing has reached it yet, as a later block still may. */
static void enter_tangled_block(Cloner *cloner, Call *call, IrBlockId block)
{
    bool is_entered = enter_block(cloner, call->frame, block);
    OpenHeader header = open_header(cloner, call, block, is_entered);
    ARRAY_PUSH(cloner->scratch, &call->tangled_headers, header);
    if (cloner->memory)
        known_memory_clobber(cloner->memory, ALIAS_ANYTHING);
}

/* Calls. */

/* Returns the results, or null if the function never returns. */
static const IrValue *clone_body(Cloner *cloner, Frame *frame)
{
    Call call = {.frame = frame, .start = cloner->builder.block};
    add_edge(cloner, frame, IR_ENTRY_BLOCK, 0);
    clone_blocks(cloner, &call, IR_ENTRY_BLOCK, frame->source->blocks.count - 1);
    ARRAY_FOREACH (const OpenHeader, header, &call.tangled_headers)
        close_header(cloner, frame, header);
    Edge *returns = take_edges(frame, RETURN_BLOCK);
    uint32_t width = frame->source->return_type == IR_VOID ? 0 : frame->source->return_width;
    return returns ? join_edges(cloner, returns, width) : NULL;
}

static bool should_inline(Cloner *cloner, const IrInst *call)
{
    uint32_t limit = cloner->options.size_limit;
    cloner->is_too_large |=
        limit && (cloner->copy->insts.count > limit || cloner->work / WORK_FOR_EACH_VALUE > limit);
    return !cloner->is_too_large && inlining_takes(cloner->options.inlining, call);
}

/* Returns false if the callee never returns. */
static bool inline_call(Cloner *cloner, Frame *caller, IrValue value)
{
    const IrInst *call = ir_inst(caller->source, value);
    job_check_stack(cloner->job, call->loc, "calls");
    if (cloner->work > MAX_WORK || cloner->copy->insts.count > MAX_VALUES)
        job_fail(cloner->job, call->loc,
                 "'%s' grows past %d instructions when its calls are inlined", cloner->copy->name,
                 cloner->work > MAX_WORK ? MAX_WORK : MAX_VALUES);
    Frame *frame = frame_of_callee(cloner, call->index);
    for (uint32_t i = 0; i < call->arg_count; i++)
        frame->copies[frame->source->params.items[i]] = copy_of(cloner, caller, ir_args(call)[i]);
    follow_loc(cloner, call);
    for (uint32_t slot = 0; slot < frame->source->slots.count; slot++) {
        frame->slots[slot] = 0;
        /* Otherwise its contents would seem to live from one trip to the next. */
        if (cloner->open_cycles) {
            IrValue address = copy_of_slot(cloner, frame, slot);
            ir_marker(&cloner->builder, IR_FORGET, ir_inst(cloner->copy, address)->index);
        }
    }
    const IrValue *results = clone_body(cloner, frame);
    if (results)
        set_results(cloner, caller, value, results);
    return results;
}

/* Blocks and loops. */

static void clone_contents(Cloner *cloner, Frame *frame, IrBlockId block)
{
    const U32Array *insts = &ir_block(frame->source, block)->insts;
    cloner->work += insts->count;
    for (uint32_t i = 0; i + 1 < insts->count; i++) {
        const IrInst *inst = ir_inst(frame->source, insts->items[i]);
        if (inst->op == IR_CALL && should_inline(cloner, inst)) {
            if (!inline_call(cloner, frame, insts->items[i]))
                return;
        } else if (inst->op != IR_PHI) {
            clone_inst(cloner, frame, insts->items[i]);
        }
    }
    if (UNLIKELY(frame->source->names.count))
        copy_names(cloner, frame, block);
    if (frame->leaky_loop_end)
        write_leaking_values(cloner, frame, block);
    clone_terminator(cloner, frame, block);
}

static void clone_trip(Cloner *cloner, Call *call, const IrLoop *loop)
{
    clone_contents(cloner, call->frame, loop->header);
    clone_blocks(cloner, call, loop->header + 1, loop->last);
}

typedef struct OracleData {
    const IrFunction *copy;
    const Frame *frame;
} OracleData;

static bool is_constant_now(const void *data, IrValue value, uint64_t *bits)
{
    const OracleData *oracle = data;
    const IrInst *inst = ir_inst(oracle->frame->source, value);
    IrValue copy = oracle->frame->copies[value];
    if (copy && copy != COPY_IS_VARIABLE && inst->width == 1)
        inst = ir_inst(oracle->copy, copy);
    *bits = inst->bits;
    return inst->op == IR_CONST;
}

static Unrolling choose_unrolling(Cloner *cloner, const Frame *frame, uint32_t index)
{
    const IrLoop *loop = &frame->loops.all.items[index];
    bool may_unroll = cloner->options.unroll && !cloner->is_too_large &&
                      cloner->work < MAX_WORK_FOR_UNROLLING &&
                      cloner->copy->insts.count < MAX_VALUES / 2;
    for (IrBlockId block = loop->header; frame->tangled && block <= loop->last; block++)
        may_unroll &= !frame->tangled[block];
    if (!may_unroll)
        return (Unrolling){.copies = 1};
    OracleData oracle = {cloner->copy, frame};
    LoopSite site = {frame->source, &frame->dominance, &frame->loops,
                     index,         is_constant_now,   &oracle};
    return plan_unrolling(&site, cloner->summaries, frame->unroll_facts);
}

/* Whether the copies of the body may leave the loop at more places than the very end. */
static bool is_leaky(const IrFunction *source, const IrLoop *loop, const Unrolling *plan)
{
    if (plan->copies == 1)
        return false;
    unsigned exits = 0;
    for (IrBlockId block = loop->header; block <= loop->last; block++) {
        const IrBlock *contents = ir_block(source, block);
        for (unsigned i = 0; i < ir_succ_count(contents); i++)
            exits += !ir_loop_contains(loop, contents->succs[i]);
    }
    return !plan->is_full || !plan->count.is_certain || exits > 1;
}

/* The entry of Frame.forced for the counted test, in one copy of the body. */
static uint8_t forced_successor(const IrFunction *source, const IrLoop *loop, const Unrolling *plan,
                                uint32_t copy)
{
    if (!plan->count.trips)
        return 0;
    bool first_stays = ir_loop_contains(loop, ir_block(source, plan->count.test)->succs[0]);
    if (copy == (plan->count.trips - 1) % plan->copies)
        return plan->is_full ? 1 + first_stays : 0;
    return plan->count.is_certain ? 1 + !first_stays : 0;
}

static void clone_trips(Cloner *cloner, Call *call, const IrLoop *loop, const Unrolling *plan)
{
    Frame *frame = call->frame;
    IrBlockId outer_leaky_end = frame->leaky_loop_end;
    bool leaks = is_leaky(frame->source, loop, plan);
    if (leaks)
        frame->leaky_loop_end = loop->last;
    uint32_t copy = 0;
    do {
        frame->forced[plan->count.test] = forced_successor(frame->source, loop, plan, copy);
        clone_trip(cloner, call, loop);
    } while (++copy < plan->copies && enter_block(cloner, frame, loop->header));
    frame->forced[plan->count.test] = 0;
    frame->leaky_loop_end = outer_leaky_end;
    if (leaks)
        redirect_leaking_values(frame, loop);
}

static void clone_loop(Cloner *cloner, Call *call, uint32_t index)
{
    Frame *frame = call->frame;
    const IrLoop *loop = &frame->loops.all.items[index];
    job_check_stack(cloner->job, ir_terminator(frame->source, loop->header)->loc, "loops");
    if (is_tangled(frame, loop->header)) {
        enter_tangled_block(cloner, call, loop->header);
        clone_trip(cloner, call, loop);
        return;
    }
    if (!enter_block(cloner, frame, loop->header))
        return;
    Unrolling plan = choose_unrolling(cloner, frame, index);
    if (plan.is_full) {
        clone_trips(cloner, call, loop, &plan);
        JOB_ASSERT(cloner->job, !frame->edges[loop->header]);
        return;
    }
    if (cloner->memory)
        announce_loop_writes(cloner, frame, loop);
    OpenHeader header = open_header(cloner, call, loop->header, true);
    if (plan.copies > 1)
        ir_block(cloner->copy, header.block)->unroll = 1;
    clone_trips(cloner, call, loop, &plan);
    close_header(cloner, frame, &header);
}

static void clone_blocks(Cloner *cloner, Call *call, IrBlockId first, IrBlockId last)
{
    Frame *frame = call->frame;
    for (IrBlockId block = first; block <= last; block++) {
        uint32_t loop = frame->loops.innermost ? frame->loops.innermost[block] : 0;
        if (loop && frame->loops.all.items[loop].header == block) {
            clone_loop(cloner, call, loop);
            block = frame->loops.all.items[loop].last;
        } else if (is_tangled(frame, block)) {
            enter_tangled_block(cloner, call, block);
            clone_contents(cloner, frame, block);
        } else if (enter_block(cloner, frame, block)) {
            clone_contents(cloner, frame, block);
        }
    }
}

static IrFunction *copy_declaration(Job *job, const IrFunction *source)
{
    IrFunction *copy = ir_function_create(job, source->module, source->name);
    copy->loc = source->loc;
    copy->kernel = source->kernel;
    copy->return_type = source->return_type;
    copy->return_width = source->return_width;
    copy->inlining = source->inlining;
    copy->is_quiet = source->is_quiet;
    copy->has_barrier = source->has_barrier;
    ARRAY_RESERVE(copy->arena, &copy->insts, source->insts.count);
    ARRAY_FOREACH (const IrValue, param, &source->params)
        ir_set_name(copy, ir_add_param(copy, ir_type_of(source, *param)),
                    ir_name_of(source, *param));
    return copy;
}

IrFunction *clone_function(Job *job, const IrFunction *source, Summaries *summaries,
                           CloneOptions options)
{
    Arena *scratch = arena_create(job);
    IrFunction *copy = copy_declaration(job, source);
    Cloner cloner = {.job = job,
                     .scratch = scratch,
                     .options = options,
                     .summaries = summaries,
                     .copy = copy,
                     .builder = ir_builder(copy, scratch, options.simplify),
                     .variables = ir_variables_create(copy, scratch)};
    if (options.number_loads)
        cloner.memory = known_memory_create(&cloner.builder, scratch);
    if (options.anchor_addresses)
        cloner.anchors = anchors_create(&cloner.builder, scratch);
    ARRAY_PUSH(scratch, &cloner.results, 0);
    Frame *frame = create_frame(scratch, source);
    for (uint32_t i = 0; i < source->params.count; i++)
        frame->copies[source->params.items[i]] = copy->params.items[i];

    ir_begin_block(&cloner.builder, ir_add_block(copy));
    ir_variables_seal(cloner.variables, IR_ENTRY_BLOCK);
    cloner.builder.loc = source->loc;
    const IrValue *results = clone_body(&cloner, frame);
    if (cloner.is_too_large) {
        ir_function_destroy(copy);
        arena_destroy(scratch);
        return NULL;
    }
    if (results)
        ir_return(&cloner.builder, results);
    if (cloner.has_variables)
        ir_variables_finish(cloner.variables);
    ir_sort_blocks(copy);
    arena_destroy(scratch);
    return copy;
}
