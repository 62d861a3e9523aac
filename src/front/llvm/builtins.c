/* Calls to OpenCL's builtins. LLVM's types don't say what is signed or what a pointer points at,
 * so the overload is found from the name, which is mangled as the Itanium C++ ABI has it. */
#include "front/llvm/reader.h"

#include "base/text.h"

#define MAX_SUBSTITUTIONS 10
#define MAX_NAME_LENGTH 1000

typedef struct Demangler {
    const char *at; /* terminated */
    StdType seen[MAX_SUBSTITUTIONS];
    unsigned seen_count;
} Demangler;

static bool take(Demangler *demangler, const char *text)
{
    bool found = !strncmp(demangler->at, text, strlen(text));
    demangler->at += found ? strlen(text) : 0;
    return found;
}

static unsigned take_number(Demangler *demangler)
{
    unsigned number = 0;
    while (digit_value(*demangler->at) < 10 && number < MAX_NAME_LENGTH)
        number = number * 10 + digit_value(*demangler->at++);
    return number;
}

/* A length and as many characters. Returns the length, or 0 if there is no name. */
static unsigned take_name(Demangler *demangler)
{
    unsigned length = take_number(demangler);
    if (length > strlen(demangler->at))
        return 0;
    demangler->at += length;
    return length;
}

static StdType remember(Demangler *demangler, StdType type)
{
    if (demangler->seen_count < MAX_SUBSTITUTIONS)
        demangler->seen[demangler->seen_count++] = type;
    return type;
}

static StdType take_scalar(Demangler *demangler)
{
    static const char codes[SCALAR_KIND_COUNT][3] = {"v", "b", "c", "h",  "s", "t", "i",
                                                     "j", "l", "m", "Dh", "f", "d"};
    for (unsigned kind = 0; kind < SCALAR_KIND_COUNT; kind++) {
        if (take(demangler, codes[kind]))
            return (StdType){.scalar = (uint8_t)kind, .components = 1};
    }
    return (StdType){.scalar = SCALAR_I8, .components = take(demangler, "a")};
}

/* A type that can't be read has no components. Named ones are events and enumerations. */
static StdType take_unqualified(Demangler *demangler)
{
    if (take(demangler, "Dv")) {
        unsigned components = take_number(demangler);
        StdType type = take(demangler, "_") ? take_scalar(demangler) : (StdType){0};
        type.components *= components <= IR_MAX_WIDTH ? components : 0;
        return remember(demangler, type);
    }
    if (take(demangler, "S")) {
        unsigned index = *demangler->at == '_' ? 0 : take_number(demangler) + 1;
        bool is_known = take(demangler, "_") && index < demangler->seen_count;
        return is_known ? demangler->seen[index] : (StdType){0};
    }
    if (take_name(demangler))
        return remember(demangler, (StdType){.scalar = STD_EVENT_SCALAR, .components = 1});
    return take_scalar(demangler);
}

/* A pointer's space is left for its LLVM type to say. */
static StdType take_type(Demangler *demangler)
{
    if (!take(demangler, "P"))
        return take_unqualified(demangler);
    const char *qualifiers = demangler->at;
    if (take(demangler, "U"))
        take_name(demangler);
    take(demangler, "r");
    take(demangler, "V");
    take(demangler, "K");
    bool is_qualified = demangler->at != qualifiers;
    StdType type = take_unqualified(demangler);
    if (is_qualified)
        remember(demangler, type);
    type.is_pointer = true;
    return remember(demangler, type);
}

/* Whether a value of the LLVM type holds one of the builtin's. An event is a pointer to LLVM. */
static bool holds(const Type *type, StdType wanted)
{
    if (wanted.is_pointer)
        return type->kind == TYPE_POINTER;
    if (type->kind == TYPE_POINTER)
        return wanted.scalar == STD_EVENT_SCALAR && wanted.components == 1;
    if (!wanted.scalar)
        return type->kind == TYPE_VOID;
    return llvm_scalar_kind(type, false) && type->held_in == std_ir_type(wanted.scalar) &&
           type->count == wanted.components;
}

static IrValue *convert_argument(Reader *reader, Value value, StdType from, StdType to)
{
    IrValue *converted = ARENA_UNINIT(reader->body.arena, IrValue, IR_MAX_WIDTH);
    for (unsigned i = 0; i < to.components; i++) {
        IrValue scalar = value.scalars[i < value.type->count ? i : 0];
        if (!to.is_pointer) {
            scalar = ir_resize(&reader->builder, std_ir_type(from.scalar), scalar, false);
            scalar = std_convert(&reader->builder, scalar, from.scalar, to.scalar);
        }
        converted[i] = scalar;
    }
    return converted;
}

static Value call_builtin(Reader *reader, const Call *call, StdName name, const StdType *types)
{
    StdOverload overload;
    llvm_check_call(reader, call,
                    std_resolve(name, types, call->arguments.count, &overload) == STD_MATCHED &&
                        holds(call->result, overload.result));
    const IrValue *arguments[STD_MAX_PARAMS];
    for (uint32_t i = 0; i < call->arguments.count; i++)
        arguments[i] =
            convert_argument(reader, llvm_argument(call, i), types[i], overload.params[i]);
    Value result = llvm_new_value(reader, call->result);
    std_emit_call(reader->library, &reader->builder, reader->body.variables, &overload, arguments,
                  result.scalars);
    return call->result->kind == TYPE_POINTER ? llvm_zero(reader, call->result) : result;
}

Value llvm_call_mangled(Reader *reader, const Call *call)
{
    Demangler demangler = {.at = llvm_unescape(reader->body.arena, call->callee).bytes};
    int length = take(&demangler, "_Z") ? (int)take_name(&demangler) : 0;
    const char *spelling = demangler.at - length;
    StdName name = length ? std_find(spelling, (size_t)length, &reader->options) : 0;
    if (!name)
        FAIL_AT(reader, call->callee, "function '%.*s' is declared but never defined",
                SPELLING(call->callee));
    if (std_unsupported_feature(name))
        FAIL_AT(reader, call->callee, "'%.*s' belongs to %s, which are not supported", length,
                spelling, std_unsupported_feature(name));

    StdType types[STD_MAX_PARAMS];
    llvm_check_call(reader, call, call->arguments.count <= STD_MAX_PARAMS);
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        const Type *given = llvm_argument(call, i).type;
        types[i] = take_type(&demangler);
        llvm_check_call(reader, call, types[i].components && holds(given, types[i]));
        types[i].space = types[i].is_pointer ? given->space : 0;
    }
    llvm_check_call(reader, call, !strcmp(demangler.at, call->arguments.count ? "" : "v"));
    return call_builtin(reader, call, name, types);
}

Value llvm_call_on_lanes(Reader *reader, const Call *call, const char *builtin)
{
    uint32_t count = call->arguments.count;
    llvm_check_call(reader, call,
                    count && count <= STD_MAX_PARAMS && llvm_scalar_kind(call->result, true));
    Argument lanes[STD_MAX_PARAMS];
    StdType types[STD_MAX_PARAMS];
    Call single = {.callee = call->callee,
                   .result = call->result->element,
                   .arguments = {lanes, count, count}};
    StdName name = std_find(builtin, strlen(builtin), &reader->options);
    Value result = llvm_new_value(reader, call->result);
    for (uint32_t lane = 0; lane < call->result->count; lane++) {
        for (uint32_t i = 0; i < count; i++) {
            Value whole = llvm_argument(call, i);
            types[i] = (StdType){.scalar = llvm_scalar_kind(whole.type, true), .components = 1};
            llvm_check_call(reader, call,
                            types[i].scalar && (whole.type->count == 1 ||
                                                whole.type->count == call->result->count));
            lanes[i].value = llvm_part(whole, lane % whole.type->count);
        }
        llvm_set_part(result, lane, call_builtin(reader, &single, name, types));
    }
    return result;
}
