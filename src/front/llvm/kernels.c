/* A kernel's signature. Its LLVM types give the sizes, and clang's metadata, where there is any,
 * adds names, signedness, and what pointers point at. */
#include "front/llvm/reader.h"

#include <stdlib.h>

#define MAX_ARGUMENT_SIZE (1U << 20)

/* Seeks to the first operand of the function's attachment of that kind, if it has one. */
static bool enter_attachment(Reader *reader, const Header *header, const char *kind)
{
    for (llvm_seek(reader, header->attachments); reader->token.start < header->body;) {
        Token token = llvm_next(reader);
        if (token.kind == TOKEN_METADATA && llvm_spells(token, kind)) {
            llvm_enter_node(reader, llvm_expect(reader, TOKEN_METADATA, "a metadata node"));
            return true;
        }
    }
    return false;
}

/* One for each parameter, all null without the attachment. */
static const char **read_strings(Reader *reader, const Header *header, const char *kind)
{
    const char **strings = ARENA_ZEROED(reader->arena, const char *, header->parameters.count + 1);
    if (!enter_attachment(reader, header, kind))
        return strings;
    for (uint32_t i = 0; i < header->parameters.count; i++) {
        if (i)
            llvm_expect_mark(reader, ',');
        Token text = llvm_expect(reader, TOKEN_METADATA, "a string for each parameter");
        strings[i] = llvm_unescape(reader->module->arena, text).bytes;
    }
    llvm_expect_mark(reader, '}');
    return strings;
}

static void read_sizes(Reader *reader, const Header *header, const char *kind, uint32_t *sizes,
                       unsigned count)
{
    if (!enter_attachment(reader, header, kind))
        return;
    for (unsigned i = 0; i < count; i++) {
        llvm_read_type(reader);
        Token token = reader->token;
        sizes[i] = (uint32_t)llvm_read_count(reader, MAX_GROUP_SIZE);
        if (!sizes[i])
            FAIL_AT(reader, token, "a size cannot be 0");
        llvm_expect_mark(reader, i + 1 < count ? ',' : '}');
    }
}

/* Takes "uint*", "float4" and "float __attribute__((ext_vector_type(4)))". */
static void describe_elements(KernelArg *arg, const char *base_type)
{
    static const char vector[] = " __attribute__((ext_vector_type(";
    for (ScalarKind kind = SCALAR_I8; base_type && kind < SCALAR_KIND_COUNT; kind++) {
        size_t length = strlen(scalar_name(kind));
        if (strncmp(base_type, scalar_name(kind), length) != 0)
            continue;
        const char *rest = base_type + length;
        char *end;
        rest += strncmp(rest, vector, strlen(vector)) ? 0 : strlen(vector);
        unsigned long components = strtoul(rest, &end, 10);
        end += strspn(end, ")");
        if (components <= IR_MAX_WIDTH && !end[*end == '*']) {
            arg->element = kind;
            arg->components = MAX((uint32_t)components, 1);
        }
    }
}

static void describe_pointer(Reader *reader, KernelArg *arg, const Parameter *parameter)
{
    IrSpace space = parameter->type->space;
    if (space == IR_SPACE_PRIVATE || space == IR_SPACE_GENERIC)
        FAIL_AT(reader, parameter->name,
                "a kernel's parameter must point to global, constant or local memory");
    arg->kind = space == IR_SPACE_GLOBAL ? ARG_GLOBAL_POINTER : ARG_CONSTANT_POINTER;
    if (space == IR_SPACE_LOCAL)
        arg->kind = ARG_LOCAL_POINTER;
    arg->size = arg->align = ir_type_bytes(parameter->type->held_in);
    arg->pointee_align = parameter->attributes.align ? parameter->attributes.align : 16;
}

static void describe_value(Reader *reader, KernelArg *arg, const Parameter *parameter,
                           const Type *type)
{
    bool is_unsigned = arg->element > SCALAR_BOOL && !scalar_is_signed_integer(arg->element);
    bool is_struct = llvm_is_aggregate(type) || type != parameter->type;
    arg->kind = is_struct ? ARG_STRUCT : ARG_VALUE;
    arg->element = is_struct ? SCALAR_NONE : llvm_scalar_kind(type, !is_unsigned);
    arg->components = is_struct ? 1 : type->count;
    if ((!is_struct && !arg->element) || arg->components > IR_MAX_WIDTH || !type->size ||
        type->size > MAX_ARGUMENT_SIZE)
        FAIL_AT(reader, parameter->name, "a kernel's parameter of this type is not supported");
    arg->size = (uint32_t)type->size;
    arg->align = MAX(type->align, parameter->attributes.align);
}

static KernelArg describe_parameter(Reader *reader, const Parameter *parameter,
                                    const char *base_type)
{
    KernelArg arg = {.components = 1};
    describe_elements(&arg, base_type);
    const Attributes *attributes = &parameter->attributes;
    const Type *pointee = attributes->by_value ? attributes->by_value : attributes->by_reference;
    if (parameter->type->kind == TYPE_POINTER && !pointee)
        describe_pointer(reader, &arg, parameter);
    else
        describe_value(reader, &arg, parameter, pointee ? pointee : parameter->type);
    return arg;
}

static const char *parameter_name(Reader *reader, const Parameter *parameter, uint32_t position)
{
    const char *name = llvm_unescape(reader->module->arena, parameter->name).bytes;
    return name[strspn(name, "0123456789")]
               ? name
               : arena_printf(reader->module->arena, "arg%u", position);
}

KernelSignature *llvm_kernel_signature(Reader *reader, const Header *header)
{
    Arena *arena = reader->module->arena;
    KernelSignature *kernel = ARENA_NEW(arena, KernelSignature);
    kernel->name = llvm_unescape(arena, header->name).bytes;
    const char **names = read_strings(reader, header, "kernel_arg_name");
    const char **types = read_strings(reader, header, "kernel_arg_type");
    const char **base_types = read_strings(reader, header, "kernel_arg_base_type");
    const char **qualifiers = read_strings(reader, header, "kernel_arg_type_qual");
    for (uint32_t i = 0; i < header->parameters.count; i++) {
        const Parameter *parameter = &header->parameters.items[i];
        if (types[i] && (!strncmp(types[i], "image", 5) || !strcmp(types[i], "sampler_t")) &&
            !strchr(types[i], '*') && parameter->type->kind == TYPE_POINTER)
            FAIL_AT(reader, parameter->name, "'%s' is not supported", types[i]);
        KernelArg arg = describe_parameter(reader, parameter, base_types[i]);
        arg.name = names[i] ? names[i] : parameter_name(reader, parameter, i);
        arg.type_name = types[i] ? types[i] : "";
        arg.is_const = qualifiers[i] && strstr(qualifiers[i], "const");
        arg.is_restrict = qualifiers[i] && strstr(qualifiers[i], "restrict");
        arg.is_volatile = qualifiers[i] && strstr(qualifiers[i], "volatile");
        ARRAY_PUSH(arena, &kernel->args, arg);
    }
    read_sizes(reader, header, "reqd_work_group_size", kernel->required_group_size, 3);
    read_sizes(reader, header, "work_group_size_hint", kernel->group_size_hint, 3);
    read_sizes(reader, header, "intel_reqd_sub_group_size", &kernel->required_subgroup_size, 1);
    return kernel;
}
