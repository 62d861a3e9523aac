/* Loop strength reduction, inner loops first.
 *
 * A value is linear if each trip adds the same amount to it. One that is dear to compute, as an
 * element's address or a multiple of the counter is, gets a phi of its own and one addition a trip.
 * Its first value and its step come from emitting its expression again before the loop.
 *
 * An index stays linear through an extension if nothing in it wraps. The step is then worked out in
 * 64 bits. So is the first value, unless an access on every trip vouches for it. */
#include "opt/passes.h"

#include "ir/known_bits.h"
#include "opt/counters.h"

enum {
    MAX_LOOP_SIZE = 2000,
    MAX_EXPRESSION_SIZE = 24,
    MAX_NEW_WORDS = 16, /* of registers, for one loop */
    LEAST_SHARE = 40,   /* a loop is left alone unless one part in so many of it goes */
    USUAL_GAIN = 4,
    FEW_TRIPS = 5,
    UNIT = 4, /* costs are in quarters, as values share their arguments */
    ANY_WRAP = IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP,
};

typedef enum Kind {
    KIND_OTHER,
    KIND_INVARIANT,
    KIND_LINEAR,
} Kind;

typedef enum Use {
    USE_ANY = 1,
    USE_ADDRESS = 2,
    USE_ON_EVERY_TRIP = 4, /* as an address */
} Use;

typedef struct Evolution {
    uint8_t kind;
    uint8_t no_wrap; /* the flags that the whole expression has */
    uint8_t size;    /* as a tree */
    uint8_t uses;
    uint16_t cost;
    bool has_product; /* of two variables */
    bool is_accessed; /* so that what is made from it gets it for nothing */
} Evolution;

typedef struct Reducer {
    IrFunction *function;
    Arena *scratch;
    IrBuilder builder;
    Replacements replacements;
    IrDominance dominance;
    IrLoops loops;
    const uint32_t *use_counts;
    uint32_t counted_values;
    ARRAY(Evolution) evolutions; /* by value, for those in `loop` */
    const IrLoop *loop;
    PlainLoop edges;
    U32Array chosen;
} Reducer;

static bool is_inside(const Reducer *reducer, IrValue value)
{
    return ir_loop_contains(reducer->loop, ir_inst(reducer->function, value)->block);
}

static Evolution evolution_of(const Reducer *reducer, IrValue value)
{
    return is_inside(reducer, value) ? reducer->evolutions.items[value]
                                     : (Evolution){.kind = KIND_INVARIANT, .no_wrap = ANY_WRAP};
}

static const IrInst *next_value_of(const Reducer *reducer, IrValue phi)
{
    return ir_inst(reducer->function, phi_input(reducer->function, phi, reducer->edges.latch));
}

/* What is linear. */

static Evolution study_phi(const Reducer *reducer, IrValue phi)
{
    const IrInst *next = next_value_of(reducer, phi);
    bool adds = next->op == IR_ADD || next->op == IR_SUB || next->op == IR_PTRADD;
    unsigned side = next->op == IR_ADD && next->args[1] == phi;
    if (!adds || next->args[side] != phi || is_inside(reducer, next->args[!side]))
        return (Evolution){0};
    return (Evolution){.kind = KIND_LINEAR, .no_wrap = next->flags & ANY_WRAP, .size = 1};
}

/* The extension that a linear b32 can be taken apart under, in place of `inst`; or IR_NOP. */
static IrOp usable_extension(const Reducer *reducer, const IrInst *inst)
{
    unsigned no_wrap = evolution_of(reducer, inst->args[0]).no_wrap;
    if (inst->op == IR_ZEXT && (no_wrap & IR_NO_UNSIGNED_WRAP))
        return IR_ZEXT;
    bool is_signed = inst->op == IR_SEXT || ir_fits_unsigned(reducer->function, inst->args[0], 31);
    return is_signed && (no_wrap & IR_NO_SIGNED_WRAP) ? IR_SEXT : IR_NOP;
}

static bool keeps_linear(const Reducer *reducer, const IrInst *inst, unsigned linear_args)
{
    switch (inst->type >= IR_B32 ? inst->op : IR_NOP) {
    case IR_ADD:
    case IR_SUB:
    case IR_PTRADD:
    case IR_TRUNC:
        return true;
    case IR_MUL:
        return linear_args == 1;
    case IR_SHL:
        return ir_is_const(reducer->function, inst->args[1]);
    case IR_ZEXT:
    case IR_SEXT:
        return ir_type_of(reducer->function, inst->args[0]) == IR_B32 &&
               usable_extension(reducer, inst) != IR_NOP;
    default:
        return false;
    }
}

static bool is_step(const Reducer *reducer, const IrInst *inst)
{
    IR_FOREACH_ARG (arg, inst) {
        const IrInst *phi = ir_inst(reducer->function, *arg);
        if (phi->op == IR_PHI && phi->block == reducer->loop->header &&
            next_value_of(reducer, *arg) == inst)
            return true;
    }
    return false;
}

static Evolution study_expression(const Reducer *reducer, const IrInst *inst)
{
    const IrFunction *function = reducer->function;
    Evolution whole = {.kind = KIND_INVARIANT, .no_wrap = ANY_WRAP, .size = 1};
    unsigned linear_args = 0;
    IR_FOREACH_ARG (arg, inst) {
        Evolution part = evolution_of(reducer, *arg);
        if (part.kind == KIND_OTHER)
            return part;
        linear_args += part.kind == KIND_LINEAR;
        whole.no_wrap &= part.no_wrap;
        whole.size += part.size;
        if (!part.is_accessed)
            whole.cost += part.cost /
                          (*arg < reducer->counted_values ? MAX(reducer->use_counts[*arg], 1) : 1);
        whole.has_product |= part.has_product;
    }
    if (whole.size > MAX_EXPRESSION_SIZE ||
        (linear_args && !keeps_linear(reducer, inst, linear_args)))
        return (Evolution){0};
    if (!linear_args)
        return whole;
    whole.kind = KIND_LINEAR;
    if ((whole.no_wrap & IR_NO_SIGNED_WRAP) && !ir_never_wraps(function, inst, true))
        whole.no_wrap &= ~IR_NO_SIGNED_WRAP;
    if ((whole.no_wrap & IR_NO_UNSIGNED_WRAP) && !ir_never_wraps(function, inst, false))
        whole.no_wrap &= ~IR_NO_UNSIGNED_WRAP;
    whole.cost += is_step(reducer, inst) ? 0 : UNIT * inst_cost(function, inst);
    whole.has_product |= inst->op == IR_MUL && !ir_is_const(function, inst->args[1]);
    return whole;
}

static void study_loop(Reducer *reducer, uint32_t index)
{
    IrFunction *function = reducer->function;
    ARRAY_RESERVE(reducer->scratch, &reducer->evolutions, function->insts.count);
    for (IrBlockId block = reducer->loop->header; block <= reducer->loop->last; block++) {
        bool is_own = reducer->loops.innermost[block] == index;
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            IrInst *inst = ir_inst(function, *value);
            replacements_mend(&reducer->replacements, inst);
            Evolution *evolution = &reducer->evolutions.items[*value];
            if (inst->op == IR_PHI && block == reducer->loop->header)
                *evolution = study_phi(reducer, *value);
            else
                *evolution = is_own && can_evaluate(inst->op) ? study_expression(reducer, inst)
                                                              : (Evolution){0};
            IrValue base =
                is_memory_access(inst) ? address_split(function, ir_args(inst)[0]).base : 0;
            if (is_inside(reducer, base))
                reducer->evolutions.items[base].is_accessed = true;
        }
    }
}

/* What is worth a phi. */

static unsigned words_of(const IrInst *inst)
{
    return inst->type == IR_B64 ? 2 : 1;
}

/* In UNITs a trip. An offset of 32 bits is added by the access itself, and so is a constant. */
static unsigned gain_of(const Reducer *reducer, const IrInst *inst, Evolution evolution)
{
    const IrFunction *function = reducer->function;
    if (evolution.kind != KIND_LINEAR || evolution.cost <= UNIT * words_of(inst) ||
        !ir_dominates(&reducer->dominance, reducer->dominance.parent[inst->block],
                      reducer->edges.latch))
        return 0;
    bool suits = inst->type == IR_B32 ? evolution.has_product && inst->op != IR_PTRADD
                                      : (evolution.uses & USE_ADDRESS) && inst->op == IR_PTRADD &&
                                            !ir_fits_unsigned(function, inst->args[1], 32);
    return suits && !ir_is_const(function, inst->args[1]) ? evolution.cost - UNIT * words_of(inst)
                                                          : 0;
}

static void pass_on_uses(Reducer *reducer, const IrInst *inst, unsigned uses)
{
    unsigned first_uses = USE_ANY;
    if (is_memory_access(inst))
        first_uses |=
            USE_ADDRESS | (ir_dominates(&reducer->dominance, inst->block, reducer->edges.latch)
                               ? USE_ON_EVERY_TRIP
                               : 0);
    else if (inst->op == IR_PTRADD && ir_is_const(reducer->function, inst->args[1]))
        first_uses |= uses;
    IR_FOREACH_ARG (arg, inst)
        if (is_inside(reducer, *arg))
            reducer->evolutions.items[*arg].uses |= arg == ir_args(inst) ? first_uses : USE_ANY;
}

/* Goes from users to arguments, so that it takes the largest expressions. Returns their gain. */
static unsigned choose_values(Reducer *reducer)
{
    unsigned total = 0, words = 0;
    reducer->chosen.count = 0;
    for (IrBlockId block = reducer->loop->last; block >= reducer->loop->header; block--) {
        const U32Array *insts = &ir_block(reducer->function, block)->insts;
        for (uint32_t i = insts->count; i--;) {
            const IrInst *inst = ir_inst(reducer->function, insts->items[i]);
            Evolution evolution = reducer->evolutions.items[insts->items[i]];
            if (evolution.kind == KIND_LINEAR && !evolution.uses)
                continue;
            unsigned gain = gain_of(reducer, inst, evolution);
            if (!gain) {
                pass_on_uses(reducer, inst, evolution.uses);
                continue;
            }
            ARRAY_PUSH(reducer->scratch, &reducer->chosen, insts->items[i]);
            total += gain;
            words += words_of(inst);
        }
    }
    return words <= MAX_NEW_WORDS ? total : 0;
}

/* Emitting. `extension` is IR_NOP, or brings each leaf of a b32 expression to 64 bits. */

static IrValue extended(Reducer *reducer, IrValue value, IrOp extension)
{
    return extension == IR_NOP ? value : ir_convert(&reducer->builder, extension, IR_B64, value);
}

/* Applies the operation of `inst`, whose own second argument counts if it is a shift's. */
static IrValue combine(Reducer *reducer, const IrInst *inst, IrValue a, IrValue b)
{
    if (inst->op != IR_SHL)
        return ir_binary(&reducer->builder, inst->op, a, b);
    uint64_t count = ir_inst(reducer->function, inst->args[1])->bits % ir_type_bits(inst->type);
    return ir_binary_const(&reducer->builder, IR_SHL, a, count);
}

/* The value's own expression, for the first trip. */
static IrValue emit_as_it_is(Reducer *reducer, IrValue value)
{
    if (!is_inside(reducer, value))
        return value;
    IrInst inst = *ir_inst(reducer->function, value);
    if (inst.op == IR_PHI)
        return phi_input(reducer->function, value, reducer->edges.before);
    IR_FOREACH_ARG (arg, &inst)
        *arg = emit_as_it_is(reducer, *arg);
    return ir_emit(&reducer->builder, &inst, inst.args);
}

/* The same, where the first trip may not use the value, and so may have wrapped. */
static IrValue emit_first(Reducer *reducer, IrValue value, IrOp extension)
{
    const IrInst inst = *ir_inst(reducer->function, value);
    if (evolution_of(reducer, value).kind == KIND_INVARIANT || inst.op == IR_PHI)
        return extended(reducer, emit_as_it_is(reducer, value), extension);
    if (inst.op == IR_ZEXT || inst.op == IR_SEXT)
        return emit_first(reducer, inst.args[0], usable_extension(reducer, &inst));
    IrValue a = emit_first(reducer, inst.args[0], extension);
    if (inst.op == IR_TRUNC)
        return ir_convert(&reducer->builder, IR_TRUNC, inst.type, a);
    return combine(reducer, &inst, a, emit_first(reducer, inst.args[1], extension));
}

static IrValue emit_step_of_phi(Reducer *reducer, IrValue phi, IrOp extension)
{
    const IrInst next = *next_value_of(reducer, phi);
    IrValue step = extended(reducer, next.args[next.args[0] == phi], extension);
    if (next.op != IR_SUB)
        return step;
    IrValue zero = ir_const(reducer->function, ir_type_of(reducer->function, step), 0);
    return ir_binary(&reducer->builder, IR_SUB, zero, step);
}

static IrValue emit_step(Reducer *reducer, IrValue value, IrOp extension)
{
    IrInst inst = *ir_inst(reducer->function, value);
    if (evolution_of(reducer, value).kind == KIND_INVARIANT)
        return ir_const(reducer->function, extension == IR_NOP ? inst.type : IR_B64, 0);
    if (inst.op == IR_PHI)
        return emit_step_of_phi(reducer, value, extension);
    if (inst.op == IR_ZEXT || inst.op == IR_SEXT)
        return emit_step(reducer, inst.args[0], usable_extension(reducer, &inst));
    if (inst.op == IR_MUL && evolution_of(reducer, inst.args[0]).kind == KIND_INVARIANT)
        SWAP(IrValue, inst.args[0], inst.args[1]);
    IrValue a = emit_step(reducer, inst.args[0], extension);
    if (inst.op == IR_TRUNC)
        return ir_convert(&reducer->builder, IR_TRUNC, inst.type, a);
    if (inst.op == IR_PTRADD)
        inst.op = IR_ADD;
    return combine(reducer, &inst, a,
                   (inst.op == IR_MUL ? emit_first : emit_step)(reducer, inst.args[1], extension));
}

static void reduce_value(Reducer *reducer, IrValue value)
{
    IrFunction *function = reducer->function;
    IrBuilder *builder = &reducer->builder;
    const IrInst inst = *ir_inst(function, value);
    IrValue jump = reopen_block(builder, reducer->edges.before);
    builder->loc = inst.loc;
    IrValue first = reducer->evolutions.items[value].uses & USE_ON_EVERY_TRIP
                        ? emit_as_it_is(reducer, value)
                        : emit_first(reducer, value, IR_NOP);
    IrValue step = emit_step(reducer, value, IR_NOP);
    append_inst(function, reducer->edges.before, jump);

    IrValue phi = add_loop_phi(function, &reducer->edges, first);
    IrValue branch = reopen_block(builder, reducer->edges.latch);
    set_next_value(function, &reducer->edges, phi,
                   ir_binary(builder, inst.op == IR_PTRADD ? IR_PTRADD : IR_ADD, phi, step));
    append_inst(function, reducer->edges.latch, branch);
    replacements_add(&reducer->replacements, function, value, phi);
}

/* Then working out the first values and the steps would cost what they save. */
static bool has_few_trips(const IrFunction *function, const PlainLoop *loop)
{
    Counter counter;
    if (!find_counter(function, loop, &counter))
        return false;
    const IrInst *first = ir_inst(function, phi_input(function, counter.phi, loop->before));
    const IrInst *bound = ir_inst(function, counter.bound);
    if (first->op != IR_CONST || bound->op != IR_CONST || first->type != IR_B32)
        return false;
    return (int32_t)(bound->bits - first->bits) / counter.step <= FEW_TRIPS;
}

/* In instructions. 0 if the loop is too large, or has too few addresses and products to matter. */
static uint32_t size_if_promising(const Reducer *reducer, uint32_t index)
{
    const IrFunction *function = reducer->function;
    uint32_t size = 0, candidates = 0;
    for (IrBlockId block = reducer->loop->header; block <= reducer->loop->last; block++) {
        const U32Array *insts = &ir_block(function, block)->insts;
        if ((size += insts->count) > MAX_LOOP_SIZE)
            return 0;
        for (uint32_t i = 0; i < insts->count && reducer->loops.innermost[block] == index; i++) {
            const IrInst *inst = ir_inst(function, insts->items[i]);
            candidates += (inst->op == IR_MUL || (inst->op == IR_PTRADD && inst->type == IR_B64)) &&
                          !ir_is_const(function, inst->args[1]);
        }
    }
    return candidates * USUAL_GAIN * LEAST_SHARE >= size ? size : 0;
}

static bool reduce_loop(Reducer *reducer, uint32_t index)
{
    IrFunction *function = reducer->function;
    const IrLoop *loop = reducer->loop = &reducer->loops.all.items[index];
    if (!find_plain_loop(function, loop->header, &reducer->edges))
        return false;
    tidy_counters(function, &reducer->edges);
    uint32_t size = size_if_promising(reducer, index);
    if (!size || has_few_trips(function, &reducer->edges))
        return false;
    if (!reducer->use_counts) {
        reducer->use_counts = ir_count_uses(function, reducer->scratch);
        reducer->counted_values = function->insts.count;
    }
    study_loop(reducer, index);
    if (choose_values(reducer) * LEAST_SHARE < size * UNIT)
        return false;
    ARRAY_FOREACH (const IrValue, value, &reducer->chosen)
        reduce_value(reducer, *value);
    return true;
}

bool opt_reduce_strength(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    Reducer reducer = {.function = function,
                       .scratch = scratch,
                       .builder = ir_builder(function, scratch, true),
                       .replacements = {.arena = scratch},
                       .dominance = ir_dominance(function, scratch)};
    reducer.loops = ir_loops(function, &reducer.dominance, scratch);
    bool changed = false;
    for (uint32_t index = reducer.loops.all.count - 1; index && !reducer.loops.irreducible; index--)
        changed |= reduce_loop(&reducer, index);
    replacements_apply(&reducer.replacements, function);
    arena_destroy(scratch);
    return changed;
}
