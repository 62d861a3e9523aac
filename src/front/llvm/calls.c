/* Calls: reads one, and hands it to whatever its callee is. printf is here too. */
#include "front/llvm/reader.h"

#include "base/text.h"
#include "ir/printf.h"

void llvm_check_call(Reader *reader, const Call *call, bool fits)
{
    if (!fits)
        FAIL_AT(reader, call->callee, "a call to '%.*s' with these types is not supported",
                SPELLING(call->callee));
}

static const char *literal_argument(Reader *reader, const Call *call, uint32_t index)
{
    const char *text = llvm_constant_string(reader, llvm_argument(call, index));
    llvm_require(reader, text,
                 "printf's format, and its arguments for '%s', must be constant strings");
    return text;
}

/* A scalar is passed as C promotes it, whatever clang did. */
static IrPrintfArg printed_value(Reader *reader, const Call *call, Value value, U32Array *scalars)
{
    const Type *type = value.type;
    ScalarKind kind = llvm_scalar_kind(type, true);
    llvm_check_call(reader, call,
                    (kind || type->kind == TYPE_POINTER) && type->count <= IR_MAX_WIDTH);
    for (uint32_t i = 0; i < type->count; i++) {
        IrValue scalar = value.scalars[i];
        if (type->kind == TYPE_FLOAT)
            scalar = std_convert(&reader->builder, scalar, kind, SCALAR_F64);
        ARRAY_PUSH(reader->body.arena, scalars, scalar);
    }
    return (IrPrintfArg){.type = type->kind == TYPE_FLOAT ? IR_B64 : type->held_in,
                         .components = (uint8_t)type->count};
}

static Value call_printf(Reader *reader, const Call *call)
{
    IrModule *module = reader->module;
    llvm_check_call(reader, call, call->arguments.count && llvm_is_integer(call->result, 32));
    IrPrintfFormat format = {.text = literal_argument(reader, call, 0)};
    U32Array scalars = {0};
    ARRAY_RESERVE(reader->body.arena, &scalars, 1);
    for (const char *at = format.text; (at = strchr(at, '%')); at += *at != 0) {
        at += 1 + strspn(at + 1, "-+ #.0123456789vhl");
        if (*at == '%')
            continue;
        uint32_t index = format.args.count + 1;
        llvm_require(reader, index < call->arguments.count,
                     "the format has more conversions than arguments");
        IrPrintfArg arg = *at == 's'
                              ? (IrPrintfArg){.string = literal_argument(reader, call, index)}
                              : printed_value(reader, call, llvm_argument(call, index), &scalars);
        ARRAY_PUSH(module->arena, &format.args, arg);
    }
    Buffer trial = {.arena = reader->body.arena};
    llvm_require(
        reader,
        ir_format_printf(&trial, &format, ARENA_ZEROED(trial.arena, uint64_t, scalars.count + 1)),
        "printf's format does not fit its arguments");
    IrInst print = {.op = IR_PRINTF, .type = IR_B32, .width = 1, .arg_count = scalars.count};
    print.index = module->formats.count;
    ARRAY_PUSH(module->arena, &module->formats, format);
    return llvm_scalar(reader, call->result, ir_emit(&reader->builder, &print, scalars.items));
}

static bool callee_starts_with(const Call *call, const char *prefix)
{
    return text_starts_with(call->callee.text, call->callee.length, prefix);
}

static Value make_call(Reader *reader, const Call *call)
{
    Token name = call->callee;
    if (callee_starts_with(call, "llvm.amdgcn."))
        return llvm_call_amdgcn(reader, call);
    if (callee_starts_with(call, "llvm."))
        return llvm_call_intrinsic(reader, call);
    llvm_definition(reader, &reader->globals, name);
    Symbol *callee = llvm_symbol(reader->arena, &reader->globals, name);
    if (callee->has_body)
        return llvm_call_function(reader, callee, call);
    if (llvm_spells(name, "printf"))
        return call_printf(reader, call);
    if (llvm_spells(name, "__printf_alloc"))
        FAIL_AT(reader, name,
                "printf is not supported once LLVM has lowered it for amdgcn; "
                "use the spir64 triple, or -Xclang -disable-llvm-passes");
    if (llvm_spells(name, "__translate_sampler_initializer"))
        FAIL_AT(reader, name, "samplers are not supported");
    return llvm_call_mangled(reader, call);
}

/* Hints that mean nothing to us. Their arguments may be metadata. */
static bool is_ignored(const Call *call)
{
    return callee_starts_with(call, "llvm.dbg.") || callee_starts_with(call, "llvm.lifetime.end") ||
           callee_starts_with(call, "llvm.experimental.noalias.") ||
           callee_starts_with(call, "llvm.prefetch.") || llvm_spells(call->callee, "llvm.assume") ||
           llvm_spells(call->callee, "llvm.donothing") ||
           llvm_spells(call->callee, "llvm.sideeffect");
}

Value llvm_read_call(Reader *reader, unsigned flags)
{
    llvm_read_attributes(reader);
    Call call = {.result = llvm_read_type(reader), .flags = flags};
    if (llvm_at_word(reader, "asm"))
        FAIL_AT(reader, reader->token, "inline assembly is not supported");
    if (reader->token.kind == TOKEN_LOCAL || llvm_at_constant_expression(reader))
        FAIL_AT(reader, reader->token, "indirect calls are not supported");
    call.callee = reader->token;
    if (call.callee.kind == TOKEN_GLOBAL && is_ignored(&call)) {
        llvm_skip_line(reader);
        return llvm_nothing(reader);
    }
    llvm_expect(reader, TOKEN_GLOBAL, "a function");
    for (llvm_expect_mark(reader, '('); !llvm_accept(reader, ')');) {
        if (call.arguments.count)
            llvm_expect_mark(reader, ',');
        const Type *type = llvm_read_sized_type(reader);
        Argument argument = {.align = llvm_read_attributes(reader).align};
        argument.value = (callee_starts_with(&call, "llvm.mem") ? llvm_read_value_or_view
                                                                : llvm_read_value)(reader, type);
        ARRAY_PUSH(reader->body.arena, &call.arguments, argument);
    }
    while (!llvm_at_line_end(reader) && reader->token.kind != ',')
        llvm_skip_item(reader);
    if (llvm_read_tail(reader).is_inexact)
        call.flags |= IR_INEXACT;
    return make_call(reader, &call);
}
