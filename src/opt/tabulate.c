/* A loop that divides by a polynomial over GF(2), one bit a trip for eight trips, as a cyclic
 * redundancy check does, becomes one look-up in a table of 256 remainders. One that
 * repeats the same step for several bytes becomes a look-up for each.
 *
 * The loop's form doesn't matter. If each operation is affine over GF(2), running the loop on 0 and
 * on each single bit tells all that it does. The result must then be the state shifted by a byte,
 * plus a function of the byte that is shifted out, to which a byte of the data may first be added.
 */
#include "opt/passes.h"

#include "ir/evaluate.h"
#include "opt/edit.h"
#include "opt/opt.h"

enum {
    TRIPS = 8,
    ENTRIES = 1 << TRIPS,
    MAX_LOOKUPS = 8,
    MAX_LENGTH = 24,
    MAX_TABLES = 16, /* in one function, as each costs a sweep of it */
    STATE = 0,
    DATA = 1,
};

typedef struct Divider {
    IrFunction *function;
    IrBlockId block;
    const U32Array *insts;
    unsigned back;               /* the back edge's place among the predecessors */
    bool is_counted[MAX_LENGTH]; /* follows from constants alone */
    IrValue inputs[2];           /* phis, or values from before the loop */
    IrValue result;
    bool follows_counter; /* its trips differ */
    unsigned lookups;
    uint64_t at_zero, columns[2][64]; /* what each bit of each input adds to that */
    unsigned windows[2];              /* where each input's byte starts */
} Divider;

static unsigned place_of(const Divider *divider, IrValue value)
{
    unsigned at = 0;
    while (at < divider->insts->count && divider->insts->items[at] != value)
        at++;
    return at;
}

static bool is_counted(const Divider *divider, IrValue value)
{
    unsigned at = place_of(divider, value);
    return at < divider->insts->count ? divider->is_counted[at]
                                      : ir_is_const(divider->function, value);
}

static bool add_input(Divider *divider, IrValue value)
{
    unsigned at = divider->inputs[0] && divider->inputs[0] != value;
    if (divider->inputs[at] && divider->inputs[at] != value)
        return false;
    divider->inputs[at] = value;
    return true;
}

static bool flips_constant(const IrFunction *function, IrValue value, IrValue of)
{
    const IrInst *inst = ir_inst(function, value);
    return inst->op == IR_XOR && inst->args[0] == of && ir_is_const(function, inst->args[1]);
}

static bool is_masked(const IrFunction *function, const IrInst *inst, uint64_t *mask)
{
    *mask = inst->op == IR_AND ? ir_inst(function, inst->args[1])->bits : 0;
    return inst->op == IR_AND && ir_is_const(function, inst->args[1]);
}

static bool is_affine(const Divider *divider, const IrInst *inst)
{
    const IrFunction *function = divider->function;
    const IrValue *args = inst->args;
    const IrInst *first = ir_inst(function, args[0]), *second = ir_inst(function, args[1]);
    uint64_t mask;
    switch (inst->op) {
    case IR_XOR:
    case IR_NOT:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_TRUNC:
        return true;
    case IR_AND:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return is_counted(divider, args[1]);
    case IR_EQ:
    case IR_NE:
        return second->op == IR_CONST && first->block == divider->block &&
               is_masked(function, first, &mask) && is_power_of_two(mask);
    case IR_SLT:
        return second->op == IR_CONST && !second->bits;
    case IR_SUB:
        return first->op == IR_CONST && second->block == divider->block &&
               is_masked(function, second, &mask) && mask == 1;
    case IR_SELECT:
        return (is_counted(divider, args[1]) && is_counted(divider, args[2])) ||
               flips_constant(function, args[1], args[2]) ||
               flips_constant(function, args[2], args[1]);
    default:
        return false;
    }
}

static bool study_inst(Divider *divider, unsigned at)
{
    const IrFunction *function = divider->function;
    IrValue value = divider->insts->items[at];
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_PHI) {
        const IrInst *next = ir_inst(function, inst->args[divider->back]);
        divider->is_counted[at] = ir_is_const(function, inst->args[!divider->back]) &&
                                  next->op == IR_ADD && next->args[0] == value &&
                                  ir_is_const(function, next->args[1]);
        if (divider->is_counted[at])
            return true;
        return next->block == divider->block && add_input(divider, value);
    }
    divider->is_counted[at] = true;
    bool reads_counter = false;
    IR_FOREACH_ARG (arg, inst) {
        bool is_known = is_counted(divider, *arg);
        divider->is_counted[at] &= is_known;
        reads_counter |= is_known && !ir_is_const(function, *arg);
        if (!is_known && ir_inst(function, *arg)->block != divider->block &&
            !add_input(divider, *arg))
            return false;
    }
    divider->follows_counter |= reads_counter && !divider->is_counted[at];
    if (inst->op == IR_BRANCH)
        return divider->is_counted[at];
    return can_evaluate(inst->op) && (divider->is_counted[at] || is_affine(divider, inst));
}

static bool is_affine_loop(Divider *divider)
{
    const IrBlock *block = ir_block(divider->function, divider->block);
    if (!block->succs[1] || block->preds.count != 2 || block->insts.count > MAX_LENGTH)
        return false;
    divider->insts = &block->insts;
    divider->back = block->preds.items[1] == divider->block;
    for (unsigned at = 0; at < block->insts.count; at++)
        if (!study_inst(divider, at))
            return false;
    return divider->inputs[0];
}

/* One run of the loop. */
typedef struct Run {
    uint64_t inputs[2], values[MAX_LENGTH];
} Run;

static uint64_t value_in(const Divider *divider, const Run *run, IrValue value)
{
    const IrInst *inst = ir_inst(divider->function, value);
    if (inst->block == divider->block)
        return run->values[place_of(divider, value)];
    return inst->op == IR_CONST ? inst->bits : run->inputs[value == divider->inputs[DATA]];
}

static uint64_t evaluate(const Divider *divider, const Run *run, const Run *before, unsigned at)
{
    IrValue value = divider->insts->items[at];
    const IrInst *inst = ir_inst(divider->function, value);
    if (inst->op == IR_PHI && before)
        return value_in(divider, before, inst->args[divider->back]);
    if (inst->op == IR_PHI)
        return divider->is_counted[at] ? value_in(divider, run, inst->args[!divider->back])
                                       : run->inputs[value == divider->inputs[DATA]];
    uint64_t args[IR_INLINE_ARGS] = {0};
    for (unsigned i = 0; i < inst->arg_count; i++)
        args[i] = value_in(divider, run, inst->args[i]);
    if (inst->op == IR_BRANCH)
        return args[0];
    return ir_evaluate(inst->op, inst->type, ir_type_of(divider->function, inst->args[0]), args);
}

/* Stops after `limit` trips. Returns how many the loop makes, or 0 if it would go on. */
static unsigned run_loop(const Divider *divider, Run *run, unsigned limit)
{
    bool goes_on_if = ir_block(divider->function, divider->block)->succs[0] == divider->block;
    for (unsigned trip = 0; trip < limit; trip++) {
        Run before = *run;
        for (unsigned at = 0; at < divider->insts->count; at++)
            run->values[at] = evaluate(divider, run, trip ? &before : NULL, at);
        if (run->values[divider->insts->count - 1] != goes_on_if)
            return trip + 1;
    }
    return 0;
}

/* The one value that is read after the loop must be the state's next. */
static bool find_result(Divider *divider)
{
    const IrFunction *function = divider->function;
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (const IrValue, user, &ir_block(function, block)->insts) {
            IR_FOREACH_ARG (arg, ir_inst(function, *user)) {
                if (block == divider->block || ir_inst(function, *arg)->block != divider->block)
                    continue;
                if (divider->result && divider->result != *arg)
                    return false;
                divider->result = *arg;
            }
        }
    }
    for (unsigned i = 0; i < 2; i++) {
        const IrInst *phi = ir_inst(function, divider->inputs[STATE]);
        if (phi->block == divider->block && phi->args[divider->back] == divider->result)
            return phi->type > IR_B8;
        SWAP(IrValue, divider->inputs[STATE], divider->inputs[DATA]);
    }
    return false;
}

static unsigned bits_of(const Divider *divider, unsigned input)
{
    return divider->inputs[input]
               ? ir_type_bits(ir_type_of(divider->function, divider->inputs[input]))
               : 0;
}

static uint64_t result_for(const Divider *divider, unsigned input, uint64_t bits)
{
    Run run = {0};
    run.inputs[input] = bits;
    run_loop(divider, &run, TRIPS);
    return value_in(divider, &run, divider->result);
}

static void find_columns(Divider *divider)
{
    divider->at_zero = result_for(divider, STATE, 0);
    for (unsigned input = STATE; input <= DATA; input++)
        for (unsigned bit = 0; bit < bits_of(divider, input); bit++)
            divider->columns[input][bit] =
                result_for(divider, input, UINT64_C(1) << bit) ^ divider->at_zero;
}

/* Whether the input's bits, but for the byte at `window`, are shifted towards that or ignored. */
static bool fits_window(const Divider *divider, unsigned input, unsigned window)
{
    for (unsigned bit = 0; bit < bits_of(divider, input); bit++) {
        uint64_t wanted = 0;
        if (bit - window < TRIPS)
            wanted = divider->columns[STATE][(input == STATE ? window : divider->windows[STATE]) +
                                             bit - window];
        else if (input == STATE)
            wanted = UINT64_C(1) << (window ? bit + TRIPS : bit - TRIPS);
        if (divider->columns[input][bit] != wanted)
            return false;
    }
    return true;
}

static bool find_window(Divider *divider, unsigned input)
{
    unsigned bits = bits_of(divider, input);
    if (bits < TRIPS)
        return !bits;
    divider->windows[input] = fits_window(divider, input, 0) ? 0 : bits - TRIPS;
    return fits_window(divider, input, divider->windows[input]);
}

static uint32_t add_table(const Divider *divider, IrModule *module)
{
    unsigned size = bits_of(divider, STATE) / 8;
    uint8_t *bytes = ARENA_UNINIT(module->arena, uint8_t, (size_t)ENTRIES * size);
    for (size_t index = 0; index < ENTRIES; index++) {
        uint64_t entry = divider->at_zero;
        for (unsigned bit = 0; bit < TRIPS; bit++)
            entry ^= index >> bit & 1 ? divider->columns[STATE][divider->windows[STATE] + bit] : 0;
        memcpy(bytes + index * size, &entry, size);
    }
    return ir_add_global(module, (IrGlobal){.name = "remainders",
                                            .space = IR_SPACE_CONSTANT,
                                            .size = ENTRIES * size,
                                            .align = size,
                                            .bytes = bytes});
}

static IrValue emit_lookup(const Divider *divider, uint32_t table, IrBuilder *builder,
                           IrValue state)
{
    IrFunction *function = divider->function;
    IrValue inputs[2] = {state, divider->inputs[DATA]}, index = ir_const(function, IR_B32, 0);
    for (unsigned input = STATE; input <= DATA && inputs[input]; input++) {
        IrValue byte = ir_binary_const(builder, IR_LSHR, inputs[input], divider->windows[input]);
        index = ir_binary(builder, IR_XOR, index, ir_resize(builder, IR_B32, byte, false));
    }
    IrType type = ir_type_of(function, state);
    index = ir_resize(builder, IR_B64, ir_binary_const(builder, IR_AND, index, ENTRIES - 1), false);
    IrValue offset = ir_binary_const(builder, IR_MUL, index, ir_type_bytes(type)), entry;
    IrPointer pointer = {ir_binary(builder, IR_PTRADD, ir_global_address(function, table), offset),
                         IR_SPACE_CONSTANT, ir_type_bytes(type), false};
    ir_load(builder, pointer, type, 1, &entry);
    IrValue rest =
        ir_binary_const(builder, divider->windows[STATE] ? IR_SHL : IR_LSHR, state, TRIPS);
    return ir_binary(builder, IR_XOR, rest, entry);
}

/* With the back edge gone, each phi holds its first value, and the old body is dead. */
static void replace_loop(const Divider *divider, uint32_t table, IrBuilder *builder,
                         Replacements *replacements)
{
    IrFunction *function = divider->function;
    const IrBlockId *succs = ir_block(function, divider->block)->succs;
    ir_remove_pred(function, divider->block, divider->block);
    make_jump(function, divider->block, succs[succs[0] == divider->block]);
    IrValue jump = reopen_block(builder, divider->block), state = divider->inputs[STATE];
    for (unsigned i = 0; i < divider->lookups; i++)
        state = emit_lookup(divider, table, builder, state);
    replacements_add(replacements, function, divider->result, state);
    append_inst(function, divider->block, jump);
}

static bool is_candidate(Divider *divider, IrFunction *function, IrBlockId block)
{
    Run run = {0};
    memset(divider, 0, offsetof(Divider, columns));
    divider->function = function;
    divider->block = block;
    unsigned trips = is_affine_loop(divider) ? run_loop(divider, &run, MAX_LOOKUPS * TRIPS) : 0;
    divider->lookups = trips % TRIPS ? 0 : trips / TRIPS;
    return divider->lookups == 1 ||
           (divider->lookups && !divider->inputs[1] && !divider->follows_counter);
}

static bool tabulate_loop(Divider *divider, IrModule *module)
{
    IrFunction *function = divider->function;
    opt_remove_dead_code(function);
    if (!is_candidate(divider, function, divider->block) || !find_result(divider))
        return false;
    find_columns(divider);
    if (!find_window(divider, STATE) || !find_window(divider, DATA))
        return false;
    Arena *scratch = arena_create(ir_job(function));
    IrBuilder builder = ir_builder(function, scratch, true);
    Replacements replacements = {.arena = scratch};
    replace_loop(divider, add_table(divider, module), &builder, &replacements);
    replacements_apply(&replacements, function);
    arena_destroy(scratch);
    opt_remove_dead_code(function);
    return true;
}

bool opt_tabulate_loops(IrFunction *function, IrModule *module)
{
    Divider divider;
    unsigned tries = 0;
    bool changed = false;
    IR_FOREACH_BLOCK (block, function)
        if (has_succ(function, block, block) && is_candidate(&divider, function, block) &&
            tries++ < MAX_TABLES)
            changed |= tabulate_loop(&divider, module);
    return changed;
}
