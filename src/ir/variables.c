/* A read walks backwards from its block until it meets a write. Walking through every block would
 * cost variables times blocks, so each sealed block has shortcuts: to its dominator, and to one
 * further up, in the skew-binary pattern that reaches any ancestor in logarithmic time. A shortcut
 * records the range of block ids that it passes over, and a variable that has no definition in that
 * range takes it. A phi is made only once its arguments are known to differ, or to lead back to it.
 */
#include "ir/variables.h"

#include "ir/cfg.h"
#include "ir/names.h"

/* A walk of so many steps leaves its answer behind, for the next one that comes the same way. */
#define LONG_WALK 32

/* The value at the end of a block; 0 while a search is working it out. */
typedef struct Definition {
    IrBlockId block;
    IrValue value;
} Definition;

typedef struct Variable {
    ARRAY(Definition) definitions; /* sorted by block */
    Definition latest;             /* read or written */
    IrType type;
} Variable;

/* Every path back from a block's start reaches the end of `target` through blocks in the range. */
typedef struct Shortcut {
    IrBlockId target; /* 0 if there is no shortcut */
    IrBlockId low, high;
} Shortcut;

#define NO_SHORTCUT ((Shortcut){.low = UINT32_MAX})

/* A phi in a block that isn't sealed. */
typedef struct OpenPhi {
    struct OpenPhi *next;
    IrVariable variable;
    IrValue phi;
} OpenPhi;

typedef struct BlockState {
    Shortcut near, far;
    uint32_t far_length; /* in near shortcuts */
    uint32_t age;        /* when the block was first met, from 1; shortcuts lead to older blocks */
    IrBlockId passed;    /* the latest block whose search for a shortcut came by */
    bool sealed;
    OpenPhi *open;
} BlockState;

/* A join that a search waits at, while it gathers the predecessors' values. */
typedef struct Join {
    IrBlockId block;
    uint32_t first_arg;
} Join;

struct IrVariables {
    IrFunction *function;
    Arena *arena;
    ARRAY(Variable) all;
    ARRAY(BlockState) blocks;
    uint32_t clock;
    U32Array phis;        /* those that have their arguments */
    U32Array replacement; /* by value, for phis that merge only one */
    ARRAY(Join) joins;
    U32Array args;
    ARRAY(IrName) names; /* by variable; may be shorter */
};

IrVariables *ir_variables_create(IrFunction *function, Arena *scratch)
{
    IrVariables *variables = ARENA_NEW(scratch, IrVariables);
    variables->function = function;
    variables->arena = scratch;
    return variables;
}

IrVariable ir_variables_add(IrVariables *variables, IrType type, uint32_t count)
{
    ARRAY_RESERVE(variables->arena, &variables->all, (size_t)variables->all.count + count);
    for (uint32_t i = 0; i < count; i++)
        variables->all.items[variables->all.count++] = (Variable){.type = type};
    return variables->all.count - count;
}

void ir_variables_name(IrVariables *variables, IrVariable first, IrName name)
{
    while (variables->names.count < variables->all.count) {
        IrName next = variables->names.count < first ? (IrName){0} : name;
        ARRAY_PUSH(variables->arena, &variables->names, next);
    }
}

static IrValue named(IrVariables *variables, IrVariable variable, IrValue value)
{
    if (UNLIKELY(variable < variables->names.count))
        ir_offer_name(variables->function, value, variables->names.items[variable]);
    return value;
}

static void cover_blocks(IrVariables *variables)
{
    ARRAY_RESERVE(variables->arena, &variables->blocks, variables->function->blocks.count);
    while (variables->blocks.count < variables->function->blocks.count) {
        BlockState state = {.sealed = variables->blocks.count == IR_ENTRY_BLOCK};
        ARRAY_PUSH(variables->arena, &variables->blocks, state);
    }
}

/* Where the first definition in `block` or a later one stands. */
static uint32_t position(const Variable *variable, IrBlockId block)
{
    const Definition *items = variable->definitions.items;
    uint32_t low = 0, high = variable->definitions.count;
    if (!high || items[high - 1].block < block)
        return high;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (items[middle].block < block)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Definition *definition_between(const Variable *variable, IrBlockId low, IrBlockId high)
{
    uint32_t at = position(variable, low);
    bool found = at < variable->definitions.count && variable->definitions.items[at].block <= high;
    return found ? &variable->definitions.items[at] : NULL;
}

static IrValue define(IrVariables *variables, Variable *variable, IrBlockId block, IrValue value)
{
    uint32_t at = position(variable, block), count = variable->definitions.count;
    if (at == count || variable->definitions.items[at].block != block) {
        ARRAY_PUSH(variables->arena, &variable->definitions, (Definition){0});
        Definition *gap = &variable->definitions.items[at];
        if (at < count)
            memmove(gap + 1, gap, (count - at) * sizeof *gap);
    }
    variable->definitions.items[at] = (Definition){block, value};
    return value;
}

void ir_variable_write(IrVariables *variables, IrVariable variable, IrBlockId block, IrValue value)
{
    named(variables, variable, value);
    Variable *written = &variables->all.items[variable];
    written->latest = (Definition){block, define(variables, written, block, value)};
}

static IrValue resolve(IrVariables *variables, IrValue value)
{
    const U32Array *replacement = &variables->replacement;
    if (value >= replacement->count || !replacement->items[value])
        return value;
    return ir_follow_replacements(replacement->items, replacement->count, value);
}

static void replace(IrVariables *variables, IrValue phi, IrValue value)
{
    while (variables->replacement.count <= phi)
        ARRAY_PUSH(variables->arena, &variables->replacement, 0);
    variables->replacement.items[phi] = value;
}

static IrValue new_phi(IrVariables *variables, IrType type, IrBlockId block)
{
    IrInst proto = {.op = IR_PHI, .type = type, .width = 1, .block = block};
    return ir_add_inst(variables->function, &proto, NULL);
}

/* The one value that the arguments hold besides `phi`, or 0 if there are several. */
static IrValue only_value(IrVariables *variables, IrType type, IrValue phi, const IrValue *args,
                          uint32_t count)
{
    IrValue only = 0;
    for (uint32_t i = 0; i < count; i++) {
        IrValue arg = resolve(variables, args[i]);
        if (arg == phi || arg == only)
            continue;
        if (only)
            return 0;
        only = arg;
    }
    return only ? only : ir_undef(variables->function, type);
}

/* Pops the arguments gathered for `join`, and merges them in `phi`, which is made if need be. */
static IrValue merge(IrVariables *variables, IrType type, Join join, IrValue phi)
{
    uint32_t count = variables->args.count - join.first_arg;
    const IrValue *args = count ? &variables->args.items[join.first_arg] : NULL;
    variables->args.count = join.first_arg;
    IrValue only = only_value(variables, type, phi, args, count);
    if (only) {
        if (phi)
            replace(variables, phi, only);
        return only;
    }
    if (!phi)
        phi = new_phi(variables, type, join.block);
    ir_set_args(variables->function, phi, args, count);
    ARRAY_PUSH(variables->arena, &variables->phis, phi);
    return phi;
}

static bool can_take(const Variable *variable, const Shortcut *shortcut)
{
    return shortcut->target && !definition_between(variable, shortcut->low, shortcut->high);
}

/* Walks back from the end of `block`. Returns the value, or 0 after stopping at a new join. */
static IrValue walk_back(IrVariables *variables, IrVariable index, IrBlockId block)
{
    Variable *variable = &variables->all.items[index];
    IrBlockId second = 0; /* the first may be an arm that no other walk enters */
    for (uint32_t steps = 0;; steps++) {
        if (steps == 1)
            second = block;
        Definition *found = definition_between(variable, block, block);
        if (found) {
            if (!found->value)
                found->value = new_phi(variables, variable->type, block);
            return steps < LONG_WALK ? found->value
                                     : define(variables, variable, second, found->value);
        }
        BlockState *state = &variables->blocks.items[block];
        if (can_take(variable, &state->far)) {
            block = state->far.target;
        } else if (can_take(variable, &state->near)) {
            block = state->near.target;
        } else if (!state->sealed) {
            OpenPhi open = {state->open, index, new_phi(variables, variable->type, block)};
            state->open = arena_copy(variables->arena, &open, sizeof open);
            return define(variables, variable, block, open.phi);
        } else {
            ARRAY_PUSH(variables->arena, &variables->joins, (Join){block, variables->args.count});
            return define(variables, variable, block, 0);
        }
    }
}

static IrValue search(IrVariables *variables, IrVariable index, IrBlockId block)
{
    Variable *variable = &variables->all.items[index];
    IrValue value = walk_back(variables, index, block);
    while (variables->joins.count) {
        if (value)
            ARRAY_PUSH(variables->arena, &variables->args, value);
        Join join = ARRAY_LAST(&variables->joins);
        const U32Array *preds = &ir_block(variables->function, join.block)->preds;
        uint32_t gathered = variables->args.count - join.first_arg;
        if (gathered < preds->count) {
            value = walk_back(variables, index, preds->items[gathered]);
            continue;
        }
        Definition *waiting = definition_between(variable, join.block, join.block);
        value = waiting->value = merge(variables, variable->type, join, waiting->value);
        named(variables, index, value);
        variables->joins.count--;
    }
    return named(variables, index, value);
}

IrValue ir_variable_read(IrVariables *variables, IrVariable variable, IrBlockId block)
{
    Definition *latest = &variables->all.items[variable].latest;
    if (latest->block != block) {
        cover_blocks(variables);
        *latest = (Definition){block, search(variables, variable, block)};
    }
    return resolve(variables, latest->value);
}

static void include_range(Shortcut *shortcut, IrBlockId low, IrBlockId high)
{
    shortcut->low = MIN(shortcut->low, low);
    shortcut->high = MAX(shortcut->high, high);
}

/* Widens `shortcut` to pass over `block` and along `onward`, and returns where that leads. */
static IrBlockId pass_over(Shortcut *shortcut, IrBlockId block, const Shortcut *onward)
{
    include_range(shortcut, block, block);
    include_range(shortcut, onward->low, onward->high);
    return onward->target;
}

/* Climbs from all the predecessors until they meet. A back edge's climb ends at the block itself.
 */
static Shortcut find_near_shortcut(BlockState *states, IrBlockId block, const U32Array *preds)
{
    Shortcut shortcut = NO_SHORTCUT;
    IrBlockId common = block;
    ARRAY_FOREACH (IrBlockId, pred, preds)
        if (states[*pred].age < states[common].age)
            common = *pred;
    if (common == block)
        return NO_SHORTCUT;
    ARRAY_FOREACH (IrBlockId, pred, preds) {
        IrBlockId at = *pred;
        while (at != common && at != block && states[at].passed != block) {
            if (states[at].age > states[common].age) {
                states[at].passed = block;
                at = pass_over(&shortcut, at, &states[at].near);
            } else {
                common = pass_over(&shortcut, common, &states[common].near);
            }
            if (!at || !common)
                return NO_SHORTCUT;
        }
        if (at == block)
            include_range(&shortcut, block, block);
    }
    shortcut.target = common;
    return shortcut;
}

static void find_shortcuts(IrVariables *variables, IrBlockId block)
{
    BlockState *states = variables->blocks.items, *state = &states[block];
    const U32Array *preds = &ir_block(variables->function, block)->preds;
    ARRAY_FOREACH (IrBlockId, pred, preds)
        if (!states[*pred].age)
            states[*pred].age = ++variables->clock;
    if (!state->age)
        state->age = ++variables->clock;

    state->far = state->near = find_near_shortcut(states, block, preds);
    if (!state->near.target)
        return;
    state->far_length = 1;
    const BlockState *parent = &states[state->near.target], *beyond = &states[parent->far.target];
    if (parent->far_length && parent->far_length == beyond->far_length) {
        pass_over(&state->far, state->near.target, &parent->far);
        state->far.target = pass_over(&state->far, parent->far.target, &beyond->far);
        state->far_length += 2 * parent->far_length;
    }
}

void ir_variables_seal(IrVariables *variables, IrBlockId block)
{
    cover_blocks(variables);
    BlockState *state = &variables->blocks.items[block];
    if (state->sealed)
        return;
    state->sealed = true;
    find_shortcuts(variables, block);
    for (const OpenPhi *open = state->open; open; open = open->next) {
        Join join = {block, variables->args.count};
        ARRAY_FOREACH (IrBlockId, pred, &ir_block(variables->function, block)->preds) {
            IrValue arg = search(variables, open->variable, *pred);
            ARRAY_PUSH(variables->arena, &variables->args, arg);
        }
        merge(variables, variables->all.items[open->variable].type, join, open->phi);
    }
}

/* A loop's header finds its shortcut by way of those in the loop, so it waits for its latches. */
void ir_variables_seal_all(IrVariables *variables)
{
    const IrFunction *function = variables->function;
    uint32_t *latches = ARENA_ZEROED(variables->arena, uint32_t, function->blocks.count);
    IR_FOREACH_BLOCK (block, function) {
        const IrBlock *contents = ir_block(function, block);
        ARRAY_FOREACH (const IrBlockId, pred, &contents->preds)
            latches[block] += *pred >= block;
        if (!latches[block])
            ir_variables_seal(variables, block);
        for (unsigned i = 0; i < ir_succ_count(contents); i++)
            if (contents->succs[i] <= block && !--latches[contents->succs[i]])
                ir_variables_seal(variables, contents->succs[i]);
    }
}

/* Keeps the phis that still merge several values, and says whether any went. It turns the list
 * round, so that a chain of them falls in a sweep or two whichever way it runs. */
static bool sweep_phis(IrVariables *variables)
{
    U32Array *phis = &variables->phis;
    uint32_t kept = 0, count = phis->count;
    ARRAY_FOREACH (IrValue, phi, phis) {
        const IrInst *inst = ir_inst(variables->function, *phi);
        IrValue only = only_value(variables, inst->type, *phi, ir_args(inst), inst->arg_count);
        if (only)
            replace(variables, *phi, only);
        else
            phis->items[kept++] = *phi;
    }
    phis->count = kept;
    if (kept == count)
        return false;
    for (uint32_t i = 0; i < kept / 2; i++)
        SWAP(IrValue, phis->items[i], phis->items[kept - 1 - i]);
    return true;
}

static void place_phis(IrVariables *variables)
{
    IrFunction *function = variables->function;
    uint32_t *room = ARENA_ZEROED(variables->arena, uint32_t, function->blocks.count);
    ARRAY_FOREACH (IrValue, phi, &variables->phis)
        room[ir_inst(function, *phi)->block]++;
    IR_FOREACH_BLOCK (block, function) {
        U32Array *insts = &ir_block(function, block)->insts;
        if (!room[block])
            continue;
        ARRAY_RESERVE(function->arena, insts, (size_t)insts->count + room[block]);
        memmove(insts->items + room[block], insts->items, insts->count * sizeof *insts->items);
        insts->count += room[block];
    }
    while (variables->phis.count) {
        IrValue phi = ARRAY_POP(&variables->phis);
        IrBlockId block = ir_inst(function, phi)->block;
        ir_block(function, block)->insts.items[--room[block]] = phi;
    }
}

void ir_variables_finish(IrVariables *variables)
{
    IR_FOREACH_BLOCK (block, variables->function)
        ir_variables_seal(variables, block);
    while (sweep_phis(variables))
        continue;
    place_phis(variables);
    if (variables->replacement.count)
        ir_replace_values(variables->function, variables->replacement.items,
                          variables->replacement.count);
}
