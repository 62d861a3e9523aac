/* Functions and calls. A callee takes the address for a result that the IR can't return, if it has
 * one, then the scalars of its parameters, then the module's resources. */
#include "front/spirv/reader.h"

#include "ir/cfg.h"
#include "ir/expand.h"

const Type *spv_function_type(Reader *reader, const Id *function)
{
    if (function->kind != ID_FUNCTION)
        spv_fail(reader, "the function %%%u is not in the module", spv_number_of(reader, function));
    spv_seek(reader, function->at);
    const Type *type = spv_type(reader, 4);
    spv_check_sort(reader, type, SORT_FUNCTION);
    return type;
}

static void advance(Reader *reader)
{
    do
        spv_seek(reader, reader->inst.at + reader->inst.count);
    while (reader->inst.op == SpvOpLine || reader->inst.op == SpvOpNoLine ||
           (reader->inst.op == SpvOpExtInst && spv_id(reader, 3)->kind == ID_IGNORED_SET));
}

Id *spv_next_parameter(Reader *reader, const Type *type)
{
    advance(reader);
    spv_require(reader, reader->inst.op == SpvOpFunctionParameter && spv_type(reader, 1) == type,
                "the parameters don't fit the function's type");
    return spv_define(reader, 2, ID_VALUE);
}

static bool returns_in_memory(const Type *result)
{
    return result->scalars && !result->ir;
}

static IrFunction *declare_callee(Reader *reader, Id *id, const Type *type)
{
    uint32_t number = spv_number_of(reader, id), control = spv_word(reader, 3);
    IrFunction *function =
        ir_function_create(reader->job, reader->module, spv_unique_name(reader, number));
    if (control & SpvFunctionControlInlineMask)
        function->inlining = IR_INLINE_ALWAYS;
    function->return_type = type->element->ir;
    function->return_width = type->element->ir ? type->element->scalars : 0;
    if (returns_in_memory(type->element))
        ir_add_param(function, ir_pointer_type(IR_SPACE_PRIVATE));
    for (uint32_t i = 0; i < type->length; i++) {
        const uint8_t *types = spv_scalar_types(reader, type->members[i].type);
        for (uint32_t scalar = 0; scalar < type->members[i].type->scalars; scalar++)
            ir_add_param(function, types[scalar]);
    }
    ARRAY_FOREACH (const Resource, resource, &reader->resources)
        ir_add_param(function, resource->kind >= RESOURCE_BUFFER_SIZE ? IR_B32 : IR_B64);
    ARRAY_PUSH(reader->arena, &reader->pending, (PendingBody){number, function});
    return function;
}

void spv_call(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    Instruction call = reader->inst;
    Id *callee = spv_id(reader, 3);
    const Type *type = spv_function_type(reader, callee);
    if (!callee->index)
        callee->index = 1 + ir_add_function(reader->module, declare_callee(reader, callee, type));
    reader->inst = call;
    spv_require(reader, result->type == type->element && call.count - 4 == type->length,
                "the call doesn't fit the function's type");

    IrBuilder *builder = spv_builder(reader);
    uint32_t count = reader->module->functions.items[callee->index - 1]->params.count;
    IrValue *args = ARENA_UNINIT(builder->scratch, IrValue, count + 1), *next = args;
    Place returned = {0};
    if (returns_in_memory(result->type)) {
        returned = spv_new_slot(reader, spv_word(reader, 2), result->type);
        *next++ = returned.pointer.address;
    }
    for (uint32_t i = 0; i < type->length; i++) {
        const Type *parameter = type->members[i].type;
        memcpy(next, spv_operand_like(reader, 4 + i, parameter), parameter->scalars * sizeof *next);
        next += parameter->scalars;
    }
    memcpy(next, reader->body->resources, reader->resources.count * sizeof *next);
    ir_call(builder, callee->index - 1, args, result->items);
    if (returned.type)
        spv_load_from(reader, returned, result->items);
}

void spv_return(Reader *reader)
{
    IrBuilder *builder = spv_builder(reader);
    const Type *type = reader->body->result;
    Value value = spv_new_value(reader, type);
    if (reader->inst.op == SpvOpUnreachable)
        spv_undefined(reader, &value, 0);
    else if (reader->inst.op == SpvOpReturnValue)
        value.items = (IrValue *)spv_operand_like(reader, 1, type);
    else
        spv_require(reader, type->sort == SORT_VOID, "the function must return a value");
    if (returns_in_memory(type)) {
        IrPointer to = {*builder->function->params.items, IR_SPACE_PRIVATE, type->align, false};
        spv_store_to(reader, (Place){.type = type, .pointer = to}, value.items, type->scalars);
    }
    ir_return(builder, value.items);
}

void spv_begin_body(Reader *reader, Body *body, IrFunction *function, bool simplify)
{
    Arena *scratch = arena_create(reader->job);
    *body = (Body){.builder = ir_builder(function, scratch, simplify),
                   .variables = ir_variables_create(function, scratch),
                   .epoch = ++reader->epochs};
    reader->body = body;
    ir_variables_seal(body->variables, ir_add_block(function));
    ir_begin_block(&body->builder, IR_ENTRY_BLOCK);
}

/* Returns how many of the IR's parameters it took. `arg` is null unless the function is a kernel.
 */
static uint32_t receive(Reader *reader, const Type *type, const IrValue *params,
                        const KernelArg *arg)
{
    Id *id = spv_next_parameter(reader, type);
    Value value = spv_new_value(reader, type);
    IrPointer from = {*params, arg ? IR_SPACE_ARGUMENT : IR_SPACE_PRIVATE, arg ? arg->align : 1,
                      false};
    if (spv_is_by_value(id, type)) {
        Place copy = spv_new_slot(reader, spv_number_of(reader, id), spv_pointee(reader, type));
        from.align = MAX(from.align, copy.type->align);
        if (copy.type->size)
            ir_copy_memory(spv_builder(reader), reader->body->variables, copy.pointer, from,
                           copy.type->size);
        spv_point_at(reader, &value, copy);
    } else if (arg && kernel_arg_is_by_address(arg)) {
        spv_load_from(reader, (Place){.type = type, .pointer = from}, value.items);
    } else {
        memcpy(value.items, params, type->scalars * sizeof *params);
    }
    spv_bind(reader, id, value);
    return arg ? 1 : type->scalars;
}

static void receive_all(Reader *reader, const Type *type)
{
    Body *body = reader->body;
    const IrFunction *function = body->builder.function;
    const KernelSignature *kernel = function->kernel;
    IrValue *params = ARENA_ZEROED(body->builder.scratch, IrValue,
                                   function->params.count + reader->resources.count + 1);
    for (uint32_t i = 0; i < function->params.count; i++)
        params[i] = function->params.items[i];
    params += returns_in_memory(type->element);
    for (uint32_t i = 0; i < type->length; i++)
        params +=
            receive(reader, type->members[i].type, params, kernel ? &kernel->args.items[i] : NULL);
    body->resources = params;
    for (uint32_t i = 0; kernel && i < reader->resources.count; i++)
        if (reader->resources.items[i].kind == RESOURCE_PRIVATE)
            spv_create_private_variable(reader, i);
}

void spv_translate_body(Reader *reader, PendingBody pending)
{
    Body body;
    spv_begin_body(reader, &body, pending.function, reader->options.optimise);
    const Type *type = spv_function_type(reader, &reader->ids[pending.id]);
    body.result = type->element;
    receive_all(reader, type);
    advance(reader);
    if (reader->inst.op == SpvOpFunctionEnd) {
        const char *name = spv_name(reader, pending.id);
        spv_fail(reader, "function '%s' is declared but never defined",
                 name ? name : pending.function->name);
    }
    spv_translate_blocks(reader, reader->inst.at);
    ir_variables_finish(body.variables);
    arena_destroy(body.builder.scratch);
    ir_sort_blocks(pending.function);
    reader->body = &reader->constants;
}
