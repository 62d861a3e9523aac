/* A call passes a row of words: the parameters that the callee reads, and then its context, which
 * is what only the kernel knows. If the words or the results are too many for registers, the rest
 * go through the caller's private memory, and the first word is the address of that. */
#include "opt/lower_calls.h"

#include "opt/rewrite.h"

#define WORD_BYTES 4

/* A part of a context is a system value, or this plus the index of a local variable. */
#define FIRST_VARIABLE IR_SYSTEM_VALUE_COUNT

typedef struct Convention {
    const bool *is_read; /* for each parameter of the old signature */
    U32Array context;
    uint32_t arg_words, result_words;
    uint32_t overflow_words;
} Convention;

struct CallLowering {
    Arena *arena;
    IrFunctions functions;
    CallRules rules;
    Convention *conventions;
};

/* One function's share of the work. */
typedef struct Lowerer {
    CallLowering *all;
    IrFunction *function;
    Convention *own;
    Rewriter *rewriter;
    Map context;          /* the value of each part; at first, 1 */
    IrValue overflow_in;  /* the caller's memory */
    IrValue overflow_out; /* this function's, for its callees */
    U32Array words;
    uint32_t next_word;
} Lowerer;

static unsigned words_of(IrType type)
{
    return type == IR_B64 ? 2 : type != IR_VOID;
}

static IrType type_of_part(uint32_t part)
{
    return part < FIRST_VARIABLE ? ir_system_type(part) : ir_pointer_type(IR_SPACE_LOCAL);
}

static bool is_local_variable(const IrFunction *function, const IrInst *inst)
{
    return inst->op == IR_GLOBAL &&
           function->module->globals.items[inst->index].space == IR_SPACE_LOCAL;
}

/* Planning. */

static void need_part(Lowerer *self, uint32_t part)
{
    uint32_t *known = map_slot(self->all->arena, &self->context, part);
    if (*known)
        return;
    *known = 1;
    ARRAY_PUSH(self->all->arena, &self->own->context, part);
    self->own->arg_words += words_of(type_of_part(part));
}

static void need_context_of(Lowerer *self, const IrInst *inst)
{
    if (inst->op == IR_SYSTEM && self->all->rules.passes_system_values)
        need_part(self, inst->index);
    if (inst->op == IR_CALL)
        ARRAY_FOREACH (const uint32_t, part, &self->all->conventions[inst->index].context)
            need_part(self, *part);
    IR_FOREACH_ARG (arg, inst)
        if (is_local_variable(self->function, ir_inst(self->function, *arg)))
            need_part(self, FIRST_VARIABLE + ir_inst(self->function, *arg)->index);
}

static void plan_convention(Lowerer *self)
{
    const IrFunction *routine = self->function;
    Convention *own = self->own;
    const uint32_t *use_counts = ir_count_uses(routine, self->all->arena);
    bool *is_read = ARENA_UNINIT(self->all->arena, bool, routine->params.count);
    for (uint32_t i = 0; i < routine->params.count; i++) {
        is_read[i] = use_counts[routine->params.items[i]];
        own->arg_words += is_read[i] * words_of(ir_type_of(routine, routine->params.items[i]));
    }
    own->is_read = is_read;
    IR_FOREACH_BLOCK (block, routine)
        ARRAY_FOREACH (const IrValue, value, &ir_block(routine, block)->insts)
            need_context_of(self, ir_inst(routine, *value));

    uint32_t room = self->all->rules.register_words;
    own->result_words = ir_result_count(routine) * words_of((IrType)routine->return_type);
    if (own->arg_words > room || own->result_words > room) {
        own->arg_words++;
        own->overflow_words = MAX(own->arg_words, own->result_words) - room;
    }
}

static void add_overflow_slot(Lowerer *self)
{
    IrFunction *function = self->function;
    IrSlot slot = {.name = IR_UNNAMED_SLOT, .align = WORD_BYTES};
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            const IrInst *inst = ir_inst(function, *value);
            if (inst->op == IR_CALL)
                slot.size =
                    MAX(slot.size, self->all->conventions[inst->index].overflow_words * WORD_BYTES);
        }
    }
    if (slot.size)
        self->overflow_out = ir_slot_address(function, ir_add_slot(function, slot));
}

/* Between values and words. */

static void put_word(Lowerer *self, IrValue word)
{
    ARRAY_PUSH(self->all->arena, &self->words, word);
}

static void put_value(Lowerer *self, IrValue value)
{
    IrBuilder *builder = &self->rewriter->builder;
    put_word(self, ir_resize(builder, IR_B32, value, false));
    if (ir_type_of(self->function, value) == IR_B64)
        put_word(self, ir_convert(builder, IR_HIGH, IR_B32, value));
}

static IrValue take_value(Lowerer *self, IrType type)
{
    IrBuilder *builder = &self->rewriter->builder;
    const IrValue *words = self->words.items + self->next_word;
    self->next_word += words_of(type);
    if (type == IR_B64)
        return ir_emit(builder, &(IrInst){.op = IR_PACK, .type = IR_B64, .arg_count = 2}, words);
    return type == IR_B1 ? ir_binary_const(builder, IR_NE, words[0], 0)
                         : ir_resize(builder, type, words[0], false);
}

static IrPointer overflow_word(const Lowerer *self, IrValue overflow, uint32_t word)
{
    return ir_pointer_plus(&self->rewriter->builder,
                           (IrPointer){overflow, IR_SPACE_PRIVATE, WORD_BYTES, false},
                           (int64_t)(word - self->all->rules.register_words) * WORD_BYTES);
}

static void store_overflow(Lowerer *self, IrValue overflow)
{
    for (uint32_t word = self->all->rules.register_words; word < self->words.count; word++)
        ir_store(&self->rewriter->builder, overflow_word(self, overflow, word), 1,
                 &self->words.items[word]);
}

/* The words that came in registers are there already. */
static void load_overflow(Lowerer *self, IrValue overflow, uint32_t count)
{
    while (self->words.count < count) {
        IrValue word;
        ir_load(&self->rewriter->builder, overflow_word(self, overflow, self->words.count), IR_B32,
                1, &word);
        put_word(self, word);
    }
}

static uint32_t in_registers(const Lowerer *self, uint32_t words)
{
    return MIN(words, self->all->rules.register_words);
}

/* Rewriting. */

static void enter_routine(Lowerer *self)
{
    IrFunction *routine = self->function;
    const Convention *own = self->own;
    Replacements *replacements = &self->rewriter->replacements;
    U32Array old_params = routine->params;
    routine->params = (U32Array){0};
    routine->return_type = own->result_words ? IR_B32 : IR_VOID;
    routine->return_width = (uint8_t)in_registers(self, own->result_words);
    while (self->words.count < in_registers(self, own->arg_words))
        put_word(self, ir_add_param(routine, IR_B32));
    if (own->overflow_words)
        self->overflow_in = take_value(self, IR_B32);
    load_overflow(self, self->overflow_in, own->arg_words);

    for (uint32_t i = 0; i < old_params.count; i++) {
        IrValue param = old_params.items[i];
        if (own->is_read[i])
            replacements_add(replacements, routine, param,
                             take_value(self, ir_type_of(routine, param)));
        ir_inst(routine, param)->op = IR_NOP;
    }
    ARRAY_FOREACH (const uint32_t, part, &own->context) {
        IrValue value = take_value(self, type_of_part(*part));
        *map_slot(self->all->arena, &self->context, *part) = value;
        if (*part >= FIRST_VARIABLE)
            replacements_add(replacements, routine,
                             ir_global_address(routine, *part - FIRST_VARIABLE), value);
    }
}

static IrValue value_of_part(Lowerer *self, uint32_t part)
{
    if (!self->function->kernel)
        return map_get(&self->context, part);
    return part < FIRST_VARIABLE ? ir_system(&self->rewriter->builder, part)
                                 : ir_global_address(self->function, part - FIRST_VARIABLE);
}

static void lower_call(Lowerer *self, IrValue value, const IrInst *call)
{
    const Convention *callee = &self->all->conventions[call->index];
    self->words.count = self->next_word = 0;
    if (callee->overflow_words)
        put_word(self, self->overflow_out);
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (callee->is_read[i])
            put_value(self, ir_args(call)[i]);
    ARRAY_FOREACH (const uint32_t, part, &callee->context)
        put_value(self, value_of_part(self, *part));
    store_overflow(self, self->overflow_out);

    IrValue results[UINT8_MAX];
    ir_call(&self->rewriter->builder, call->index, self->words.items, results);
    if (call->type == IR_VOID)
        return;
    self->words.count = 0;
    for (uint32_t i = 0; i < in_registers(self, callee->result_words); i++)
        put_word(self, results[i]);
    load_overflow(self, self->overflow_out, callee->result_words);
    for (unsigned i = 0; i < call->width; i++)
        results[i] = take_value(self, (IrType)call->type);
    rewrite_replace(self->rewriter, value, results);
}

static void lower_return(Lowerer *self, const IrInst *inst)
{
    self->words.count = 0;
    IR_FOREACH_ARG (arg, inst)
        put_value(self, *arg);
    store_overflow(self, self->overflow_in);
    ir_return(&self->rewriter->builder, self->words.items);
}

static bool visit(Rewriter *rewriter, IrValue value, void *data)
{
    Lowerer *self = data;
    bool is_first = !self->rewriter, is_routine = !self->function->kernel;
    self->rewriter = rewriter;
    if (is_first && is_routine) {
        enter_routine(self);
        replacements_mend(&rewriter->replacements, ir_inst(self->function, value));
    }
    const IrInst inst = *ir_inst(self->function, value);
    if (inst.op == IR_CALL)
        lower_call(self, value, &inst);
    else if (inst.op == IR_RETURN)
        lower_return(self, &inst);
    else if (inst.op == IR_SYSTEM && is_routine && self->all->rules.passes_system_values)
        rewrite_replace(rewriter, value, (IrValue[]){value_of_part(self, inst.index)});
    else
        return false;
    return true;
}

CallLowering *opt_plan_calls(IrFunctions functions, CallRules rules, Arena *arena)
{
    CallLowering lowering = {arena, functions, rules,
                             ARENA_ZEROED(arena, Convention, functions.count)};
    return arena_copy(arena, &lowering, sizeof lowering);
}

void opt_lower_calls(CallLowering *lowering, uint32_t index)
{
    Lowerer self = {.all = lowering,
                    .function = lowering->functions.items[index],
                    .own = &lowering->conventions[index]};
    if (!self.function->kernel)
        plan_convention(&self);
    add_overflow_slot(&self);
    rewrite_function(self.function, lowering->arena, visit, &self);
}
