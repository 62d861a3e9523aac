/* Random control flow over a few variables, of which some start uniform and some per-lane. Each
 * backward edge has a budget of its own, so that every run ends. */
#include "ir/cfg.h"
#include "ir/variables.h"
#include "unit/flow/support.h"

enum {
    VARIABLES = WORDS_PER_LANE,
    UNIFORM_VARIABLES = VARIABLES / 2,
    TRACE = VARIABLES - 1, /* records the blocks that a lane has been through */
};

typedef struct Generator {
    IrFunction *kernel;
    IrBuilder builder;
    IrVariables *variables;
    uint64_t state;
    IrBlockId first, end; /* the blocks that edges choose from */
    IrValue lane, zero;   /* the second is uniform, but no constant */
    unsigned reach, backward_percent, divergent_percent;
    bool with_barriers;
} Generator;

static unsigned below(Generator *self, unsigned limit)
{
    return next_random(&self->state) % limit;
}

static bool chance(Generator *self, unsigned percent)
{
    return below(self, 100) < percent;
}

static IrValue get(Generator *self, IrVariable variable)
{
    return ir_variable_read(self->variables, variable, self->builder.block);
}

static void set(Generator *self, IrVariable variable, IrValue value)
{
    ir_variable_write(self->variables, variable, self->builder.block, value);
}

static IrValue scramble(Generator *self, IrValue value)
{
    IrValue product = ir_binary_const(&self->builder, IR_MUL, value, 0x9e3779b1);
    return ir_binary_const(&self->builder, IR_ADD, product, next_random(&self->state));
}

static void add_work(Generator *self)
{
    if (chance(self, 80))
        set(self, TRACE, scramble(self, get(self, TRACE)));
    for (unsigned count = below(self, 3); count; count--) {
        IrVariable target = below(self, TRACE);
        IrValue source = get(self, below(self, target < UNIFORM_VARIABLES ? target + 1 : TRACE));
        if (chance(self, 40))
            source = chance(self, 30) ? ir_const(self->kernel, IR_B32, below(self, 3)) : self->zero;
        set(self, target, chance(self, 30) ? source : scramble(self, source));
    }
    if (self->with_barriers && chance(self, 15))
        ir_marker(&self->builder, IR_BARRIER, IR_FENCE_LOCAL);
}

static IrValue random_condition(Generator *self)
{
    IrVariable variable = below(self, UNIFORM_VARIABLES);
    variable += chance(self, self->divergent_percent) ? UNIFORM_VARIABLES : 0;
    IrValue bits = scramble(self, get(self, variable));
    return ir_binary_const(&self->builder, IR_ULT, bits, UINT64_C(0xa0000000));
}

static IrValue spend_budget(Generator *self)
{
    IrVariable spent = ir_variables_add(self->variables, IR_B32, 1);
    ir_variable_write(self->variables, spent, IR_ENTRY_BLOCK, ir_const(self->kernel, IR_B32, 0));
    IrValue count = ir_binary_const(&self->builder, IR_ADD, get(self, spent), 1);
    set(self, spent, count);
    return ir_binary_const(&self->builder, IR_ULT, count, 2 + below(self, 3));
}

static void add_return(Generator *self)
{
    IrBuilder *builder = &self->builder;
    IrValue offset = ir_binary_const(builder, IR_MUL, self->lane, WORDS_PER_LANE * 4);
    IrValue wide = ir_resize(builder, IR_B64, offset, false);
    IrPointer row = {ir_binary(builder, IR_PTRADD, self->kernel->params.items[0], wide),
                     IR_SPACE_GLOBAL, 4, false};
    for (IrVariable variable = 0; variable < VARIABLES; variable++) {
        if (variable == TRACE || chance(self, 60)) {
            IrValue value = get(self, variable);
            ir_store(builder, ir_pointer_plus(builder, row, variable * 4), 1, &value);
        }
    }
    ir_return(builder, NULL);
}

static IrBlockId later_block(Generator *self, IrBlockId block)
{
    return block + 1 + below(self, MIN(self->reach, self->end - block - 1));
}

/* Branches to `otherwise` or to a new block, in either sense, and goes on in the new one. */
static IrBlockId branch_aside(Generator *self, IrValue condition, IrBlockId otherwise)
{
    IrBlockId aside = ir_add_block(self->kernel);
    if (chance(self, 50))
        ir_branch(&self->builder, condition, aside, otherwise);
    else
        ir_branch(&self->builder, ir_unary(&self->builder, IR_NOT, condition), otherwise, aside);
    ir_begin_block_under(&self->builder, aside, IR_ENTRY_BLOCK);
    return aside;
}

static void add_backward_branch(Generator *self, IrBlockId block, IrBlockId next)
{
    IrBlockId target = block - below(self, MIN(self->reach, block - self->first + 1));
    IrValue again = spend_budget(self);
    if (chance(self, 70))
        again = ir_binary(&self->builder, IR_AND, again, random_condition(self));
    if (chance(self, 60)) {
        ir_branch(&self->builder, again, target, next);
        return;
    }
    branch_aside(self, again, next);
    add_work(self);
    ir_jump(&self->builder, target);
}

static void add_terminator(Generator *self, IrBlockId block)
{
    if (block + 1 == self->end) {
        add_return(self);
        return;
    }
    IrBlockId next = chance(self, 70) ? block + 1 : later_block(self, block);
    if (chance(self, self->backward_percent)) {
        add_backward_branch(self, block, next);
    } else if (chance(self, 6)) {
        branch_aside(self, random_condition(self), next);
        add_return(self);
    } else if (chance(self, 3)) {
        IrValue never = ir_binary_const(&self->builder, IR_EQ, self->lane, WAVE_LANES);
        IrBlockId endless = branch_aside(self, never, next);
        add_work(self);
        ir_jump(&self->builder, endless);
    } else if (chance(self, 80)) {
        IrBlockId other = later_block(self, block);
        ir_branch(&self->builder, random_condition(self), next, other);
    } else {
        ir_jump(&self->builder, next);
    }
}

static void add_entry(Generator *self)
{
    IrBuilder *builder = &self->builder;
    ir_begin_block(builder, IR_ENTRY_BLOCK);
    IrValue local_id = ir_system(builder, IR_LOCAL_ID), group_id = ir_system(builder, IR_GROUP_ID);
    self->lane = ir_binary(builder, IR_ADD, local_id, group_id);
    self->zero = ir_binary_const(builder, IR_LSHR, group_id, 16);
    ir_variables_add(self->variables, IR_B32, VARIABLES);
    for (IrVariable variable = 0; variable < VARIABLES; variable++)
        set(self, variable, scramble(self, variable < UNIFORM_VARIABLES ? self->zero : self->lane));
    ir_jump(builder, self->first);
}

IrFunction *random_kernel(Job *job, uint64_t seed, unsigned block_count, bool with_barriers)
{
    IrFunction *kernel = parse_function(job, "kernel @k(b64 %out global) {\nentry:\nreturn\n}\n");
    ir_block(kernel, IR_ENTRY_BLOCK)->insts.count = 0;
    Generator self = {.kernel = kernel,
                      .builder = ir_builder(kernel, kernel->arena, false),
                      .variables = ir_variables_create(kernel, kernel->arena),
                      .state = seed,
                      .first = IR_ENTRY_BLOCK + 1,
                      .end = IR_ENTRY_BLOCK + 1 + block_count,
                      .with_barriers = with_barriers};
    self.reach = 2u << below(&self, 4);
    self.backward_percent = 12 * below(&self, 4);
    self.divergent_percent = 10 + 25 * below(&self, 4);
    while (kernel->blocks.count < self.end)
        ir_add_block(kernel);
    add_entry(&self);
    for (IrBlockId block = self.first; block < self.end; block++) {
        ir_begin_block_under(&self.builder, block, IR_ENTRY_BLOCK);
        add_work(&self);
        add_terminator(&self, block);
    }
    ir_variables_finish(self.variables);
    ir_sort_blocks(kernel);
    return kernel;
}
