/* Keeps in registers what a loop loads from one place and stores back on every trip, as in
 * sum[i] += term. The load is made once, before the loop, and later trips take what was stored. If
 * nothing else in the loop can see the place, the store is made once too, after it. */
#include "opt/passes.h"

#include "opt/counters.h"

enum {
    MAX_LOOP_SIZE = 1000,
    MAX_EVENTS = 64,
};

typedef struct LateStore {
    IrValue store;
    IrBlockId latch, exit;
} LateStore;

typedef struct Carrier {
    IrFunction *function;
    Arena *scratch;
    IrBuilder builder;
    Replacements replacements;
    IrDominance dominance;
    IrLoops loops;
    ARRAY(LateStore) late_stores;
    uint32_t loop;
    PlainLoop edges;
    bool leaves_early; /* from some block but the latch */
    U32Array events;   /* the loop's loads and effects, in order */
} Carrier;

static bool list_events(Carrier *carrier)
{
    const IrFunction *function = carrier->function;
    const IrLoop *loop = &carrier->loops.all.items[carrier->loop];
    carrier->events.count = 0;
    carrier->leaves_early = false;
    uint32_t size = 0;
    for (IrBlockId id = loop->header; id <= loop->last; id++) {
        const IrBlock *block = ir_block(function, id);
        if ((size += block->insts.count) > MAX_LOOP_SIZE)
            return false;
        ARRAY_FOREACH (const IrValue, value, &block->insts) {
            IrOp op = (IrOp)ir_inst(function, *value)->op;
            if (op == IR_LOAD || ir_op_is(op, IR_EFFECT))
                ARRAY_PUSH(carrier->scratch, &carrier->events, *value);
        }
        for (unsigned i = 0; i < ir_succ_count(block) && id != carrier->edges.latch; i++)
            carrier->leaves_early |= !ir_loop_contains(loop, block->succs[i]);
    }
    return carrier->events.count <= MAX_EVENTS;
}

static const IrInst *event_at(const Carrier *carrier, uint32_t at)
{
    return ir_inst(carrier->function, carrier->events.items[at]);
}

static Address address_of(const Carrier *carrier, const IrInst *access)
{
    return address_split(carrier->function, ir_args(access)[0]);
}

static bool is_plain_on_each_trip(const Carrier *carrier, const IrInst *inst, IrOp op)
{
    return inst->op == op && !(inst->flags & IR_VOLATILE) &&
           carrier->loops.innermost[inst->block] == carrier->loop &&
           ir_dominates(&carrier->dominance, inst->block, carrier->edges.latch) &&
           ir_inst(carrier->function, address_of(carrier, inst).base)->block <
               carrier->edges.header;
}

static bool may_touch(const Carrier *carrier, const IrInst *event, const IrInst *access)
{
    const IrFunction *function = carrier->function;
    AliasSet set = alias_accessed_by(function, access);
    if (event->op == IR_CALL || event->op == IR_PRINTF)
        return true;
    if (event->op != IR_LOAD && event->op != IR_STORE)
        return set & alias_clobbered_by(function, event);
    Address a = address_of(carrier, event), b = address_of(carrier, access);
    if (a.base != b.base || event->access.space != access->access.space)
        return set & alias_accessed_by(function, event);
    return a.offset < b.offset + (int32_t)access_bytes(function, access) &&
           b.offset < a.offset + (int32_t)access_bytes(function, event);
}

static bool is_same_place(const Carrier *carrier, const IrInst *load, const IrInst *store)
{
    Address a = address_of(carrier, load), b = address_of(carrier, store);
    return a.base == b.base && a.offset == b.offset && load->access.space == store->access.space &&
           load->width == store->width && load->type == access_type(carrier->function, store);
}

/* Where the store stands whose value the next trip's load is sure to find, or 0. */
static uint32_t find_store(const Carrier *carrier, uint32_t load_at)
{
    const IrInst *load = event_at(carrier, load_at);
    uint32_t last_write = 0;
    for (uint32_t at = 0; at < carrier->events.count; at++) {
        if (event_at(carrier, at)->op == IR_LOAD ||
            !may_touch(carrier, event_at(carrier, at), load))
            continue;
        if (at < load_at)
            return 0;
        last_write = at;
    }
    const IrInst *store = event_at(carrier, last_write);
    return is_plain_on_each_trip(carrier, store, IR_STORE) && is_same_place(carrier, load, store)
               ? last_write
               : 0;
}

static bool is_unseen(const Carrier *carrier, uint32_t load_at, uint32_t store_at)
{
    for (uint32_t at = 0; at < carrier->events.count; at++)
        if (at != load_at && at != store_at &&
            may_touch(carrier, event_at(carrier, at), event_at(carrier, store_at)))
            return false;
    return true;
}

static void take_out(IrFunction *function, IrValue value)
{
    U32Array *insts = &ir_block(function, ir_inst(function, value)->block)->insts;
    uint32_t kept = 0;
    ARRAY_FOREACH (const IrValue, other, insts)
        if (*other != value)
            insts->items[kept++] = *other;
    insts->count = kept;
}

/* A wide load stays behind for any part of it that is taken out in another block. */
static void carry(Carrier *carrier, IrValue load, IrValue store)
{
    IrFunction *function = carrier->function;
    const IrInst proto = *ir_inst(function, load);
    Address address = address_of(carrier, &proto);
    IrValue jump = reopen_block(&carrier->builder, carrier->edges.before), phis[IR_MAX_WIDTH];
    carrier->builder.loc = proto.loc;
    IrValue pointer = ir_binary_const(&carrier->builder, IR_PTRADD, address.base,
                                      (uint64_t)(int64_t)address.offset);
    emit_with_results(&carrier->builder, &proto, &pointer, phis);
    append_inst(function, carrier->edges.before, jump);
    for (unsigned i = 0; i < proto.width; i++) {
        phis[i] = add_loop_phi(function, &carrier->edges, phis[i]);
        set_next_value(function, &carrier->edges, phis[i],
                       ir_args(ir_inst(function, store))[1 + i]);
    }
    IR_FOREACH_INST (value, function, proto.block) {
        const IrInst *inst = ir_inst(function, value);
        if (proto.width == 1 ? value == load : inst->op == IR_EXTRACT && inst->args[0] == load)
            replacements_add(&carrier->replacements, function, value,
                             phis[value == load ? 0 : inst->index]);
    }
}

static bool carry_in_loop(Carrier *carrier)
{
    bool changed = false;
    for (uint32_t at = 0; at < carrier->events.count; at++) {
        const IrInst *load = event_at(carrier, at);
        if (!is_plain_on_each_trip(carrier, load, IR_LOAD) ||
            (carrier->leaves_early && load->block != carrier->edges.header))
            continue;
        uint32_t store_at = find_store(carrier, at);
        if (!store_at)
            continue;
        const IrBlockId *succs = ir_block(carrier->function, carrier->edges.latch)->succs;
        LateStore late = {carrier->events.items[store_at], carrier->edges.latch,
                          succs[succs[0] == carrier->edges.header]};
        bool leaves_loop =
            late.exit && !ir_loop_contains(&carrier->loops.all.items[carrier->loop], late.exit);
        if (load->width == 1 && leaves_loop && !carrier->leaves_early &&
            is_unseen(carrier, at, store_at))
            ARRAY_PUSH(carrier->scratch, &carrier->late_stores, late);
        carry(carrier, carrier->events.items[at], late.store);
        changed = true;
    }
    return changed;
}

/* Done last, as it adds blocks. */
static void move_late_stores(Carrier *carrier)
{
    IrFunction *function = carrier->function;
    IrBlockId latch = 0, after = 0;
    ARRAY_FOREACH (const LateStore, late, &carrier->late_stores) {
        if (late->latch != latch)
            after = ir_split_edge(function, late->latch, late->exit);
        latch = late->latch;
        take_out(function, late->store);
        insert_before_terminator(function, after, late->store);
    }
    if (latch)
        ir_sort_blocks(function);
}

bool opt_carry_memory(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    Carrier carrier = {.function = function,
                       .scratch = scratch,
                       .builder = ir_builder(function, scratch, true),
                       .replacements = {.arena = scratch},
                       .dominance = ir_dominance(function, scratch)};
    carrier.loops = ir_loops(function, &carrier.dominance, scratch);
    bool changed = false;
    for (carrier.loop = 1; carrier.loop < carrier.loops.all.count && !carrier.loops.irreducible;
         carrier.loop++)
        changed |= find_plain_loop(function, carrier.loops.all.items[carrier.loop].header,
                                   &carrier.edges) &&
                   list_events(&carrier) && carry_in_loop(&carrier);
    move_late_stores(&carrier);
    replacements_apply(&carrier.replacements, function);
    arena_destroy(scratch);
    return changed;
}
