/* Functions, and how values pass between them. Arguments go as their scalars, and a callee makes
 * its own copy of what a byval pointer points at. A result that an IR call can't return goes to an
 * address that is the first parameter. A kernel that is also called is read a second time. */
#include "front/llvm/reader.h"

#include "ir/expand.h"

static bool is_returned_in_memory(const Type *type)
{
    return llvm_is_aggregate(type) || type->scalars > IR_MAX_WIDTH;
}

static void read_parameters(Reader *reader, Header *header)
{
    llvm_expect_mark(reader, '(');
    while (!llvm_accept(reader, ')')) {
        if (header->parameters.count)
            llvm_expect_mark(reader, ',');
        if (llvm_at_word(reader, "..."))
            FAIL_AT(reader, reader->token, "variadic functions are not supported");
        Parameter parameter = {.type = llvm_read_sized_type(reader)};
        parameter.attributes = llvm_read_attributes(reader);
        parameter.name = llvm_expect(reader, TOKEN_LOCAL, "the parameter's name");
        if (parameter.type->scalars > UINT8_MAX * IR_MAX_WIDTH)
            FAIL_AT(reader, parameter.name, "the parameter is too large");
        if ((parameter.attributes.by_value || parameter.attributes.by_reference) &&
            parameter.type->kind != TYPE_POINTER)
            FAIL_AT(reader, parameter.name, "only a pointer can be byval or byref");
        ARRAY_PUSH(reader->arena, &header->parameters, parameter);
    }
}

/* clang marks everything that it doesn't optimise as noinline, which says nothing of the source. */
static void read_attribute_group(Reader *reader, Header *header, Token group)
{
    const char *back = llvm_seek(reader, llvm_definition(reader, &reader->groups, group));
    bool always = false, never = false, is_unoptimised = false;
    for (llvm_expect_mark(reader, '{'); reader->token.kind != '}'; llvm_skip_item(reader)) {
        always |= llvm_at_word(reader, "alwaysinline");
        never |= llvm_at_word(reader, "noinline");
        is_unoptimised |= llvm_at_word(reader, "optnone");
        if (llvm_spells(reader->token, "denormal-fp-math-f32")) {
            llvm_next(reader);
            llvm_expect_mark(reader, '=');
            header->flushes_denormals = llvm_spells(reader->token, "preserve-sign,preserve-sign");
        }
    }
    llvm_seek(reader, back);
    if (always)
        header->inlining = IR_INLINE_ALWAYS;
    else if (never && !is_unoptimised)
        header->inlining = IR_INLINE_NEVER;
}

const Header *llvm_header(Reader *reader, Symbol *function)
{
    if (function->header)
        return function->header;
    Header *header = ARENA_NEW(reader->arena, Header);
    const char *back = llvm_seek(reader, function->definition);
    llvm_read_attributes(reader);
    header->result = llvm_read_type(reader);
    header->name = llvm_expect(reader, TOKEN_GLOBAL, "the function's name");
    read_parameters(reader, header);
    header->attachments = reader->token.start;
    while (!llvm_accept(reader, '{')) {
        if (llvm_at_line_end(reader))
            llvm_expected(reader, "'{'");
        Token token = llvm_next(reader);
        if (token.kind == TOKEN_GROUP)
            read_attribute_group(reader, header, token);
    }
    header->body = reader->token.start;
    llvm_seek(reader, back);
    return function->header = header;
}

static IrFunction *add_function(Reader *reader, const Header *header, const char *name)
{
    IrFunction *function = ir_function_create(reader->job, reader->module, name);
    function->loc = llvm_loc(reader, header->name);
    ir_add_function(reader->module, function);
    ARRAY_PUSH(reader->arena, &reader->pending, (PendingFunction){header, function});
    return function;
}

void llvm_add_kernel(Reader *reader, Symbol *kernel)
{
    const Header *header = llvm_header(reader, kernel);
    if (header->result->kind != TYPE_VOID)
        FAIL_AT(reader, header->name, "a kernel must return void");
    const KernelSignature *signature = llvm_kernel_signature(reader, header);
    IrFunction *function = add_function(reader, header, signature->name);
    function->kernel = signature;
    reader->module->flush_denormals &= header->flushes_denormals;
    ARRAY_FOREACH (const KernelArg, arg, &signature->args) {
        ir_add_param(function, kernel_arg_is_by_address(arg) ? ir_pointer_type(IR_SPACE_ARGUMENT)
                                                             : ir_type_of_bytes(arg->size));
    }
}

/* Its name gets a number, which keeps it apart from the kernels' and the library's. */
static void add_callee(Reader *reader, Symbol *callee)
{
    const Header *header = callee->header;
    Buffer name = llvm_unescape(reader->module->arena, header->name);
    buffer_printf(&name, ".%u", reader->module->functions.count);
    IrFunction *function = add_function(reader, header, buffer_string(&name));
    callee->index = reader->module->functions.count;
    function->inlining = header->inlining;
    if (is_returned_in_memory(header->result)) {
        ir_add_param(function, ir_pointer_type(IR_SPACE_PRIVATE));
    } else {
        function->return_type = header->result->held_in;
        function->return_width = (uint8_t)header->result->scalars;
    }
    ARRAY_FOREACH (const Parameter, parameter, &header->parameters) {
        for (uint64_t i = 0; i < parameter->type->scalars; i++)
            ir_add_param(function, llvm_scalar_type(parameter->type, i));
    }
}

Value llvm_call_function(Reader *reader, Symbol *callee, const Call *call)
{
    const Header *header = llvm_header(reader, callee);
    llvm_check_call(reader, call,
                    call->result == header->result &&
                        call->arguments.count == header->parameters.count);
    Value result = llvm_new_value(reader, call->result);
    if (!callee->index)
        add_callee(reader, callee);
    Arena *arena = reader->body.arena;
    U32Array scalars = {0};
    ARRAY_RESERVE(arena, &scalars, 1);
    IrPointer place = {0};
    if (is_returned_in_memory(call->result)) {
        place = llvm_new_slot(reader, call->result->size, call->result->align);
        ARRAY_PUSH(arena, &scalars, place.address);
    }
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        Value argument = llvm_argument(call, i);
        llvm_check_call(reader, call, argument.type == header->parameters.items[i].type);
        for (uint64_t scalar = 0; scalar < argument.type->scalars; scalar++)
            ARRAY_PUSH(arena, &scalars, argument.scalars[scalar]);
    }
    ir_call(&reader->builder, callee->index - 1, scalars.items, result.scalars);
    return place.address ? llvm_load(reader, place, call->result) : result;
}

void llvm_return(Reader *reader, Value result)
{
    llvm_require(reader, result.type == reader->body.header->result,
                 "the function returns another type");
    if (is_returned_in_memory(result.type)) {
        IrPointer to = {reader->body.result_address, IR_SPACE_PRIVATE, result.type->align, false};
        llvm_store(reader, to, result);
    }
    ir_return(&reader->builder, result.scalars);
}

static Value private_copy(Reader *reader, const Parameter *parameter, IrPointer from)
{
    const Type *type = parameter->attributes.by_value;
    IrPointer copy = llvm_new_slot(reader, type->size, MAX(type->align, from.align));
    ir_copy_memory(&reader->builder, reader->body.variables, copy, from, type->size);
    const Type *pointer = llvm_pointer_type(reader, IR_SPACE_PRIVATE, VIEW_MEMORY);
    return llvm_cast_space(reader, llvm_scalar(reader, pointer, copy.address), parameter->type);
}

static Value receive_in_kernel(Reader *reader, const Parameter *parameter, const KernelArg *arg,
                               IrValue given)
{
    IrPointer from = {given, IR_SPACE_ARGUMENT, arg->align, false};
    if (!kernel_arg_is_by_address(arg))
        return llvm_scalar(reader, parameter->type, given);
    if (parameter->attributes.by_value)
        return private_copy(reader, parameter, from);
    if (parameter->attributes.by_reference)
        return llvm_scalar(reader, llvm_pointer_type(reader, from.space, VIEW_ARGUMENT), given);
    return llvm_load(reader, from, parameter->type);
}

static void receive_parameters(Reader *reader)
{
    const IrFunction *function = reader->builder.function;
    const Header *header = reader->body.header;
    uint32_t next = 0;
    if (is_returned_in_memory(header->result))
        reader->body.result_address = function->params.items[next++];
    ARRAY_FOREACH (const Parameter, parameter, &header->parameters) {
        reader->builder.loc = llvm_loc(reader, parameter->name);
        Value value;
        if (function->kernel) {
            value = receive_in_kernel(reader, parameter, &function->kernel->args.items[next],
                                      function->params.items[next]);
            next++;
        } else {
            value = llvm_new_value(reader, parameter->type);
            for (uint64_t i = 0; i < value.type->scalars; i++)
                value.scalars[i] = function->params.items[next++];
            if (parameter->attributes.by_value)
                value = private_copy(reader, parameter,
                                     llvm_pointer(reader, value, parameter->attributes.align));
        }
        llvm_define(reader, parameter->name, value);
    }
}

void llvm_read_function(Reader *reader, PendingFunction pending)
{
    Arena *arena = arena_create(reader->job);
    reader->body = (Body){.arena = arena, .header = pending.header, .current = IR_ENTRY_BLOCK};
    reader->builder = ir_builder(pending.function, arena, reader->options.optimise);
    reader->body.variables = ir_variables_create(pending.function, arena);
    llvm_find_blocks(reader);
    ir_variables_seal(reader->body.variables, IR_ENTRY_BLOCK);
    ir_begin_block(&reader->builder, IR_ENTRY_BLOCK);
    receive_parameters(reader);
    llvm_read_blocks(reader);
    ir_variables_finish(reader->body.variables);
    arena_destroy(arena);
    ir_sort_blocks(pending.function);
}
