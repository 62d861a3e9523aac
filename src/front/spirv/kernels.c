/* Entry points, and their signatures as the host will see them. */
#include "front/spirv/reader.h"

#include "base/buffer.h"

static bool has_attribute(const Id *parameter, SpvFunctionParameterAttribute attribute)
{
    for (const Decoration *each = parameter->decorations; each; each = each->next)
        if (each->kind == SpvDecorationFuncParamAttr && each->value == attribute)
            return true;
    return false;
}

bool spv_is_by_value(const Id *parameter, const Type *type)
{
    return type->sort == SORT_POINTER && type->space == IR_SPACE_PRIVATE &&
           has_attribute(parameter, SpvFunctionParameterAttributeByVal);
}

static void describe_data(Reader *reader, KernelArg *arg, const Type *data, const char *stars)
{
    arg->components = 1;
    if (!(data->sort & SORT_NUMBER))
        return;
    Buffer name = {.arena = reader->module->arena};
    buffer_puts(&name, scalar_name(data->scalar));
    if (data->length)
        buffer_printf(&name, "%u", data->length);
    buffer_puts(&name, stars);
    arg->type_name = buffer_string(&name);
    arg->element = data->scalar;
    arg->components = data->scalars;
}

static KernelArg describe_parameter(Reader *reader, const Id *parameter, const Type *type)
{
    KernelArg arg = {.name = spv_name(reader, spv_number_of(reader, parameter))};
    if (type->sort != SORT_POINTER || spv_is_by_value(parameter, type)) {
        const Type *data = type->sort == SORT_POINTER ? spv_pointee(reader, type) : type;
        spv_require(reader, data->sort != SORT_BOOL, "a kernel can't take a boolean");
        arg.kind = type->sort & SORT_NUMBER ? ARG_VALUE : ARG_STRUCT;
        arg.size = MAX(data->size, 1);
        arg.align = spv_decoration_or(parameter, SpvDecorationAlignment, data->align);
        spv_require(reader, is_power_of_two(arg.align), "the alignment is not a power of two");
        arg.align = MAX(arg.align, data->align);
        describe_data(reader, &arg, type, "");
        return arg;
    }
    spv_require(reader, type->space >= IR_SPACE_LOCAL && type->space <= IR_SPACE_CONSTANT,
                "a kernel's pointers must be to global, constant or local memory");
    arg.kind = type->space == IR_SPACE_LOCAL    ? ARG_LOCAL_POINTER
               : type->space == IR_SPACE_GLOBAL ? ARG_GLOBAL_POINTER
                                                : ARG_CONSTANT_POINTER;
    arg.size = arg.align = ir_type_bytes(type->ir);
    /* What is packed here may have been aligned in the source. */
    const Type *data = spv_pointee(reader, type);
    arg.pointee_align =
        data->sort & SORT_NUMBER ? data->align : MAX(data->align, SPV_WIDEST_ACCESS);
    arg.is_const = type->space == IR_SPACE_CONSTANT ||
                   has_attribute(parameter, SpvFunctionParameterAttributeNoWrite);
    arg.is_restrict = has_attribute(parameter, SpvFunctionParameterAttributeNoAlias);
    arg.is_volatile = spv_decoration(parameter, SpvDecorationVolatile);
    describe_data(reader, &arg, data, "*");
    return arg;
}

static void check_group_size(const Reader *reader, const uint32_t *size)
{
    double items = (double)size[0] * size[1] * size[2];
    if (items < 1 || items > UINT16_MAX)
        spv_fail(reader, "a group of %u x %u x %u is not possible", size[0], size[1], size[2]);
}

static void read_group_size(Reader *reader, uint32_t *size)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t along = reader->inst.op == SpvOpExecutionModeId
                             ? spv_known_integer(reader, 3 + axis)
                             : spv_word(reader, 3 + axis);
        size[axis] = (uint32_t)MIN(along, UINT32_MAX);
    }
    check_group_size(reader, size);
}

static void read_mode(Reader *reader, KernelSignature *kernel)
{
    uint32_t mode = spv_word(reader, 2);
    switch (mode) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        read_group_size(reader, kernel->required_group_size);
        break;
    case SpvExecutionModeLocalSizeHint:
    case SpvExecutionModeLocalSizeHintId:
        read_group_size(reader, kernel->group_size_hint);
        break;
    case SpvExecutionModeSubgroupSize:
        kernel->required_subgroup_size = spv_word(reader, 3);
        break;
    case SpvExecutionModeVecTypeHint:
    case SpvExecutionModeContractionOff: /* a kernel's operations fuse only if an option says so */
        break;
    default:
        spv_refuse(reader, "execution mode", "ExecutionMode", mode);
    }
}

/* A constant that is decorated as the group's size overrides the execution mode. */
static void read_group_size_constant(Reader *reader, uint32_t *size)
{
    Id *constant = &reader->ids[reader->group_size_constant];
    if (constant->kind != ID_CONSTANT)
        return;
    spv_seek(reader, constant->at);
    const IrValue *items = spv_operand_of(reader, 2, SORT_INTEGER, 3).items;
    for (unsigned axis = 0; axis < 3; axis++) {
        const IrInst *along = ir_inst(spv_builder(reader)->function, items[axis]);
        size[axis] = along->op == IR_CONST ? (uint32_t)MIN(along->bits, UINT32_MAX) : 0;
    }
    check_group_size(reader, size);
}

static const char *kernel_name(Reader *reader)
{
    const char *name = spv_string(reader, 3);
    if (!*name || name[spv_identifier_length(name)])
        spv_fail(reader, "the entry point's name, '%s', is not an identifier", name);
    ARRAY_FOREACH (const PendingBody, other, &reader->pending)
        if (!strcmp(other->function->name, name))
            spv_fail(reader, "two entry points are named '%s'", name);
    return arena_string(reader->module->arena, name, strlen(name));
}

static void add_argument(Reader *reader, IrFunction *function, KernelArg arg)
{
    KernelSignature *kernel = (KernelSignature *)function->kernel;
    if (!arg.name)
        arg.name = arena_printf(reader->module->arena, "arg%u", kernel->args.count);
    ARRAY_PUSH(reader->module->arena, &kernel->args, arg);
    ir_add_param(function, kernel_arg_is_by_address(&arg) ? ir_pointer_type(IR_SPACE_ARGUMENT)
                                                          : ir_type_of_bytes(arg.size));
}

void spv_add_kernel(Reader *reader, uint32_t entry_point_at)
{
    spv_seek(reader, entry_point_at);
    spv_require(reader, (spv_word(reader, 1) == SpvExecutionModelGLCompute) == reader->is_shader,
                "the stage doesn't fit the memory model");
    const Id *id = spv_id(reader, 2);
    KernelSignature *kernel = ARENA_NEW(reader->module->arena, KernelSignature);
    kernel->name = kernel_name(reader);
    IrFunction *function = ir_function_create(reader->job, reader->module, kernel->name);
    function->kernel = kernel;

    const Type *type = spv_function_type(reader, id);
    spv_require(reader, type->element->sort == SORT_VOID, "an entry point must return nothing");
    spv_require(reader, !reader->is_shader || !type->length, "a shader can't have parameters");
    for (uint32_t i = 0; i < type->length; i++) {
        const Type *parameter_type = type->members[i].type;
        const Id *parameter = spv_next_parameter(reader, parameter_type);
        add_argument(reader, function, describe_parameter(reader, parameter, parameter_type));
    }
    ARRAY_FOREACH (const Resource, resource, &reader->resources)
        if (resource->kind != RESOURCE_PRIVATE)
            add_argument(reader, function, resource->arg);

    ARRAY_FOREACH (const uint32_t, at, &reader->modes) {
        spv_seek(reader, *at);
        if (spv_id(reader, 1) == id)
            read_mode(reader, kernel);
    }
    read_group_size_constant(reader, kernel->required_group_size);
    spv_seek(reader, entry_point_at);
    spv_require(reader, !reader->is_shader || kernel->required_group_size[0],
                "the shader has no group size");
    ir_add_function(reader->module, function);
    ARRAY_PUSH(reader->arena, &reader->pending, (PendingBody){spv_number_of(reader, id), function});
}
