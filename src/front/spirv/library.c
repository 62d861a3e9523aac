/* Calls to OpenCL C's builtins, which serve both extended instruction sets. */
#include "front/spirv/reader.h"

ScalarKind spv_kind_with_sign(ScalarKind kind, bool is_signed)
{
    if (kind < SCALAR_I8 || scalar_is_float(kind))
        return kind;
    return SCALAR_I8 + 2 * log2_floor(scalar_bytes(kind)) + !is_signed;
}

Argument spv_scalar_argument(ScalarKind kind, const IrValue *item)
{
    return (Argument){{.scalar = kind, .components = 1}, item};
}

Argument spv_argument(Reader *reader, uint32_t position, bool is_signed)
{
    Value value = spv_operand_of(reader, position, SORT_NUMBER | SORT_POINTER, 0);
    bool is_pointer = value.type->sort == SORT_POINTER;
    const Type *data = is_pointer ? spv_pointee(reader, value.type) : value.type;
    spv_check_sort(reader, data, SORT_NUMBER);
    return (Argument){{.scalar = spv_kind_with_sign(data->scalar, is_signed),
                       .components = data->scalars,
                       .is_pointer = is_pointer,
                       .space = value.type->space},
                      value.items};
}

/* Only an integer's size may differ from what the parameter wants. */
static bool fits(StdType arg, StdType param)
{
    if (arg.components != param.components ||
        scalar_is_float(arg.scalar) != scalar_is_float(param.scalar))
        return false;
    bool may_resize = !arg.is_pointer && arg.components == 1 && !scalar_is_float(arg.scalar);
    return may_resize || scalar_bytes(arg.scalar) == scalar_bytes(param.scalar);
}

void spv_call_builtin(Reader *reader, const char *name, const Argument *args, uint32_t count,
                      IrValue *result, uint32_t result_count)
{
    IrBuilder *builder = spv_builder(reader);
    StdName function = std_find(name, strlen(name), &reader->options);
    StdType types[STD_MAX_PARAMS];
    for (uint32_t i = 0; i < count; i++)
        types[i] = args[i].type;
    StdOverload overload;
    bool matches = function && std_resolve(function, types, count, &overload) == STD_MATCHED &&
                   (overload.result.scalar ? overload.result.components : 0) == result_count;
    IrValue resized[STD_MAX_PARAMS];
    const IrValue *items[STD_MAX_PARAMS];
    for (uint32_t i = 0; matches && i < count; i++) {
        matches = fits(types[i], overload.params[i]);
        items[i] = args[i].items;
        if (matches && !types[i].is_pointer && types[i].components == 1) {
            resized[i] =
                std_convert(builder, *items[i], types[i].scalar, overload.params[i].scalar);
            items[i] = &resized[i];
        }
    }
    if (!matches)
        spv_fail(reader, "the types don't fit %s", name);
    std_emit_call(reader->library, builder, reader->body->variables, &overload, items, result);
}

uint32_t spv_arguments(Reader *reader, uint32_t position, uint32_t end, bool is_signed,
                       Argument *args)
{
    spv_require(reader, end > position && end - position <= STD_MAX_PARAMS,
                "the number of operands is wrong");
    for (uint32_t i = position; i < end; i++)
        args[i - position] = spv_argument(reader, i, is_signed);
    return end - position;
}

void spv_call_on_operands(Reader *reader, const char *name, uint32_t position, bool is_signed,
                          Value *result)
{
    Argument args[STD_MAX_PARAMS];
    uint32_t count = spv_arguments(reader, position, reader->inst.count, is_signed, args);
    spv_call_builtin(reader, name, args, count, result->items, result->type->scalars);
}

void spv_extended(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    IdKind set = spv_id(reader, 3)->kind;
    if (set == ID_OPENCL_SET)
        spv_opencl_instruction(reader, result);
    else if (set == ID_GLSL_SET)
        spv_glsl_instruction(reader, result);
    else
        spv_require(reader, set == ID_IGNORED_SET, "the instruction set was not imported");
}
