/* Functions: which are lowered, what they are called, and how their parameters arrive. A vector is
 * passed as its components, and a struct as the address of a private copy that the callee owns. A
 * returned struct goes to an address that is the first parameter. */
#include "front/clc/lower/lower.h"

#include "ir/cfg.h"

const char *lower_keep(Lowering *lowering, const char *text)
{
    return text ? arena_string(lowering->module->arena, text, strlen(text)) : NULL;
}

/* Overloads are told apart by their parameters, so that separately compiled programs agree. */
static const char *callable_name(Lowering *lowering, const Function *source)
{
    Buffer name = {.arena = lowering->arena};
    buffer_puts(&name, source->name->chars);
    if (source->is_kernel)
        buffer_puts(&name, ".called");
    if (source->is_overloadable && !source->type->length)
        buffer_puts(&name, ".void");
    for (uint32_t i = 0; source->is_overloadable && i < source->type->length; i++) {
        buffer_putc(&name, '.');
        const char *text = type_text(lowering->types, source->type->params[i]->type->plain);
        for (; *text; text++)
            buffer_putc(&name, strchr(" *()[]", *text) ? (*text == '*' ? 'p' : '_') : *text);
    }
    /* Unnamed structs all print alike. */
    if (source->is_overloadable && strstr(buffer_string(&name), "_unnamed_"))
        buffer_printf(&name, ".%u", lowering->module->functions.count);
    return lower_keep(lowering, buffer_string(&name));
}

static void declare_callee(const Lowering *lowering, const Function *source, IrFunction *function)
{
    function->is_internal = lowering->input->is_library && !source->is_exported;
    const Type *type = source->type;
    IrType address = ir_pointer_type(IR_SPACE_PRIVATE);
    if (type->base->kind == TYPE_RECORD)
        ir_add_param(function, address);
    function->return_type = type_to_ir(type->base);
    function->return_width = type->base->components;
    for (uint32_t i = 0; i < type->length; i++) {
        const Type *param = type->params[i]->type;
        if (param->kind == TYPE_RECORD)
            ir_add_param(function, address);
        for (unsigned component = 0; component < param->components; component++)
            ir_add_param(function, type_to_ir(param));
    }
}

IrFunction *lower_declare(Lowering *lowering, const Function *source, const char *name,
                          const KernelSignature *kernel)
{
    IrFunction *function = ir_function_create(lowering->job, lowering->module, name);
    function->loc = source->loc;
    function->inlining = source->inlining;
    function->kernel = kernel;
    if (!kernel)
        declare_callee(lowering, source, function);
    for (uint32_t i = 0; kernel && i < source->type->length; i++) {
        const Type *type = source->type->params[i]->type;
        ir_add_param(function,
                     type->components == 1 ? type_to_ir(type) : ir_pointer_type(IR_SPACE_ARGUMENT));
    }
    return function;
}

static uint32_t add_function(Lowering *lowering, const Function *source, const char *name,
                             const KernelSignature *kernel)
{
    IrFunction *function = lower_declare(lowering, source, name, kernel);
    uint32_t index = ir_add_function(lowering->module, function);
    if (source->is_defined)
        ARRAY_PUSH(lowering->arena, &lowering->functions,
                   (PendingFunction){source, function, index});
    return index;
}

uint32_t lower_callee(Lowering *lowering, const Function *callee, SourceLoc loc)
{
    uint32_t *known = map_slot(lowering->arena, &lowering->indices, (uintptr_t)callee);
    if (*known)
        return *known - 1;
    if (!callee->is_defined && !(lowering->input->is_library && callee->is_exported))
        job_fail(lowering->job, loc, "function '%s' is declared but never defined",
                 callee->name->chars);
    const char *name = lowering->types ? callable_name(lowering, callee) : "";
    *known = 1 + add_function(lowering, callee, name, NULL);
    return *known - 1;
}

static const KernelSignature *keep_signature(Lowering *lowering, const KernelSignature *source)
{
    Arena *arena = lowering->module->arena;
    KernelSignature *kernel = arena_copy(arena, source, sizeof *source);
    kernel->name = lower_keep(lowering, kernel->name);
    kernel->vector_type_hint = lower_keep(lowering, kernel->vector_type_hint);
    kernel->args.items =
        arena_copy(arena, kernel->args.items, kernel->args.count * sizeof(KernelArg));
    kernel->args.capacity = kernel->args.count;
    ARRAY_FOREACH (KernelArg, arg, &kernel->args) {
        arg->name = lower_keep(lowering, arg->name);
        arg->type_name = lower_keep(lowering, arg->type_name);
    }
    return kernel;
}

static void add_kernel(Lowering *lowering, const Function *source)
{
    const KernelSignature *kernel = keep_signature(lowering, source->signature);
    add_function(lowering, source, kernel->name, kernel);
    lowering->kernels_end = lowering->functions.count;
}

/* A struct stays where it arrived, unless that is read-only and the body needs more. */
static void receive_struct(Lowering *lowering, Symbol *param, IrValue address)
{
    if (!lowering->function->kernel || !(param->is_assigned || param->is_exposed)) {
        param->is_borrowed = true;
        param->epoch = lowering->epoch;
        param->storage = address;
        return;
    }
    param->is_borrowed = false;
    IrPointer argument = {address, IR_SPACE_ARGUMENT, param->type->plain->align, false};
    lower_copy(lowering, lower_variable(lowering, param).pointer, argument, param->type);
}

static void receive_params(Lowering *lowering)
{
    const Type *type = lowering->source->type;
    const IrValue *next = lowering->function->params.items;
    if (type->base->kind == TYPE_RECORD)
        lowering->result = pointer_to_type(*next++, type->base);
    for (uint32_t i = 0; i < type->length; i++) {
        Symbol *param = type->params[i];
        lowering->builder.loc = param->loc;
        if (param->type->kind == TYPE_RECORD) {
            receive_struct(lowering, param, *next++);
            continue;
        }
        Place place = lower_variable(lowering, param);
        if (lowering->function->kernel && param->type->kind == TYPE_VECTOR) {
            IrValue value[IR_MAX_WIDTH];
            IrPointer argument = {*next++, IR_SPACE_ARGUMENT, param->type->plain->align, false};
            ir_load(&lowering->builder, argument, type_to_ir(param->type), param->type->components,
                    value);
            lower_store(lowering, &place, value);
        } else {
            lower_store(lowering, &place, next);
            next += param->type->components;
        }
    }
}

void lower_begin_function(Lowering *lowering, IrFunction *function, bool simplify)
{
    lowering->function = function;
    lowering->epoch++;
    lowering->scratch = arena_create(lowering->job);
    lowering->builder = ir_builder(function, lowering->scratch, simplify);
    lowering->variables = ir_variables_create(function, lowering->scratch);
    IrBlockId entry = ir_add_block(function);
    ir_variables_seal(lowering->variables, entry);
    ir_begin_block(&lowering->builder, entry);
}

void lower_function(Lowering *lowering, const Function *source, IrFunction *function)
{
    lowering->source = source;
    lower_begin_function(lowering, function, lowering->input->options->optimise);
    lowering->labels = ARENA_ZEROED(lowering->scratch, IrBlockId, source->label_count);
    receive_params(lowering);
    lower_statements(lowering, source->body);
    if (lowering->builder.block) {
        lowering->builder.loc = source->end;
        lower_return(lowering, NULL);
    }
    ir_variables_finish(lowering->variables);
    arena_destroy(lowering->scratch);
    ir_sort_blocks(function);
    lowering->instructions += function->insts.count;
}

Lowering lowering_create(Arena *arena, const ClcInput *input)
{
    IrModule *module = ir_module_create(arena->job);
    module->flush_denormals = input->options->denorms_are_zero;
    return (Lowering){.job = arena->job,
                      .arena = arena,
                      .input = input,
                      .module = module,
                      .library = std_library_create(module, input->options)};
}

static void lower_functions(Lowering *lowering)
{
    for (uint32_t next = 0; next < lowering->functions.count;) {
        uint32_t count = lower_in_parallel(lowering, next);
        if (!count)
            lower_function(lowering, lowering->functions.items[next].source,
                           lowering->functions.items[next].function);
        next += MAX(count, 1);
    }
}

IrModule *lower_program(const ClcInput *input, Program *program)
{
    Lowering lowering = lowering_create(program->types.arena, input);
    lowering.types = &program->types;
    ARRAY_FOREACH (FunctionRef, definition, &program->definitions) {
        Function *source = *definition;
        if (source->is_kernel)
            add_kernel(&lowering, source);
        if (input->is_library && source->is_exported)
            lower_callee(&lowering, source, source->loc);
    }
    for (uint32_t i = 0; input->is_library && i < program->exported_variables.count; i++)
        lower_export_global(&lowering, program->exported_variables.items[i]);
    lower_functions(&lowering);
    lower_fill_globals(&lowering);
    return lowering.module;
}
