/* All symbols are sorted by name, definitions first. Each run of one external name becomes one
 * function or global of the result, and then every reference is renumbered. */
#include "ir/link.h"

#include "ir/text.h"

#include <stdlib.h>

typedef struct Symbol {
    const char *name;
    bool is_external, is_defined;
    IrFunction *function; /* one of these two */
    IrGlobal *global;
    const struct Symbol *chosen; /* itself, or the one that stands for it */
    uint32_t index;              /* in the result, if it is chosen */
} Symbol;

/* A module's functions and globals, by their old indices. */
typedef struct Input {
    const IrModule *module;
    Symbol *functions, *globals;
    uint32_t first_format;
} Input;

typedef Symbol *SymbolRef;

typedef struct Linker {
    Arena *arena;
    IrModule *result;
    ARRAY(SymbolRef) externals;
} Linker;

static void add_symbol(Linker *linker, Symbol *place, Symbol symbol)
{
    *place = symbol;
    place->chosen = place;
    if (symbol.is_external)
        ARRAY_PUSH(linker->arena, &linker->externals, place);
}

static Input gather_symbols(Linker *linker, const IrModule *module, uint32_t position)
{
    size_t count = (size_t)module->functions.count + module->globals.count;
    Input input = {.module = module,
                   .functions = ARENA_UNINIT(linker->arena, Symbol, count + 1),
                   .first_format = linker->result->formats.count};
    input.globals = input.functions + module->functions.count;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        IrFunction *function = module->functions.items[i];
        if (function->is_internal)
            function->name = arena_printf(linker->arena, "%s.unit%u", function->name, position);
        add_symbol(linker, &input.functions[i],
                   (Symbol){function->name, !function->is_internal, ir_is_defined(function),
                            .function = function});
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        IrGlobal *global = &module->globals.items[i];
        add_symbol(linker, &input.globals[i],
                   (Symbol){global->name, global->linkage != IR_INTERNAL,
                            global->linkage != IR_IMPORTED, .global = global});
    }
    ARRAY_FOREACH (const IrPrintfFormat, format, &module->formats)
        ARRAY_PUSH(linker->result->arena, &linker->result->formats, *format);
    linker->result->flush_denormals &= module->flush_denormals;
    return input;
}

/* Ties keep the order of the inputs, so that the result doesn't depend on the sort. */
static int compare_symbols(const void *one, const void *other)
{
    const Symbol *a = *(const SymbolRef *)one, *b = *(const SymbolRef *)other;
    int order = strcmp(a->name, b->name);
    if (!order)
        order = b->is_defined - a->is_defined;
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool symbols_agree(const Symbol *one, const Symbol *other)
{
    const IrFunction *a = one->function, *b = other->function;
    if (!a || !b)
        return !a && !b && one->global->space == other->global->space;
    bool agree = !a->kernel == !b->kernel && a->return_type == b->return_type &&
                 ir_result_count(a) == ir_result_count(b) && a->params.count == b->params.count;
    for (uint32_t i = 0; agree && i < a->params.count; i++)
        agree = ir_type_of(a, a->params.items[i]) == ir_type_of(b, b->params.items[i]);
    return agree;
}

static void resolve_names(Linker *linker)
{
    SymbolRef *symbols = linker->externals.items;
    for (uint32_t i = 0; i < linker->externals.count; i++)
        symbols[i]->index = i;
    if (symbols)
        qsort(symbols, linker->externals.count, sizeof *symbols, compare_symbols);
    for (uint32_t i = 1; i < linker->externals.count; i++) {
        Symbol *symbol = symbols[i];
        if (strcmp(symbol->name, symbols[i - 1]->name) != 0)
            continue;
        symbol->chosen = symbols[i - 1]->chosen;
        if (symbol->is_defined || !symbols_agree(symbol, symbol->chosen))
            job_fail(linker->arena->job, NO_LOC, "'%s' %s", symbol->name,
                     symbol->is_defined ? "is defined in two of the programs"
                                        : "has different types in two of the programs");
    }
}

static void add_chosen(IrModule *result, const Input *input)
{
    const Symbol *end = input->globals + input->module->globals.count;
    for (Symbol *symbol = input->functions; symbol < end; symbol++) {
        if (symbol->chosen != symbol)
            continue;
        symbol->index = symbol->function ? ir_add_function(result, symbol->function)
                                         : ir_add_global(result, *symbol->global);
    }
}

void ir_move_function(IrFunction *function, const IrModule *module, const IrRenumbering *numbers)
{
    const IrModule *old = function->module;
    function->module = module;
    if (!old->functions.count && !old->globals.count && !old->formats.count)
        return;
    ARRAY_FOREACH (IrInst, inst, &function->insts) {
        if (inst->op == IR_CALL)
            inst->index = numbers->functions[inst->index];
        else if (inst->op == IR_GLOBAL)
            inst->index = numbers->globals[inst->index];
        else if (inst->op == IR_PRINTF)
            inst->index += numbers->first_format;
    }
    ir_reindex_addresses(function);
}

/* The result's globals share their lists of relocations with the inputs'. */
static void renumber(const Linker *linker, const Input *input)
{
    uint32_t function_count = input->module->functions.count;
    uint32_t count = function_count + input->module->globals.count;
    uint32_t *indices = ARENA_UNINIT(linker->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = input->functions[i].chosen->index;
    IrRenumbering numbers = {indices, indices + function_count, input->first_format};
    for (uint32_t i = 0; i < function_count; i++)
        ir_move_function(input->functions[i].function, linker->result, &numbers);
    ARRAY_FOREACH (const IrGlobal, global, &input->module->globals)
        ARRAY_FOREACH (IrRelocation, relocation, &global->relocations)
            relocation->global = numbers.globals[relocation->global];
}

void ir_link_modules(Buffer *out, IrModule *const *modules, uint32_t count)
{
    Job *job = out->arena->job;
    Linker linker = {.arena = arena_create(job), .result = ir_module_create(job)};
    linker.result->flush_denormals = true;
    Input *inputs = ARENA_UNINIT(linker.arena, Input, count);
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = gather_symbols(&linker, modules[i], i);
    resolve_names(&linker);
    for (uint32_t i = 0; i < count; i++)
        add_chosen(linker.result, &inputs[i]);
    for (uint32_t i = 0; i < count; i++)
        renumber(&linker, &inputs[i]);
    ir_print_module(out, linker.result);
    arena_destroy(linker.arena);
}
