/* Variables. A function's are SSA variables unless their address escapes, and then slots. The
 * module's are globals, built-in inputs, or resources: a shader's buffers, push constants and
 * private variables, which the kernel owns and hands to each function that it calls. */
#include "front/spirv/reader.h"

#include "base/buffer.h"

#include <stdlib.h>

#define MOST_SSA_SCALARS 64

static uint32_t alignment_of(const Reader *reader, uint32_t id, const Type *type)
{
    uint32_t asked = spv_decoration_or(&reader->ids[id], SpvDecorationAlignment, 1);
    spv_require(reader, is_power_of_two(asked), "the alignment is not a power of two");
    spv_require(reader, !type->is_unbounded, "only a buffer can hold a run-time array");
    uint32_t useful = MIN(1u << log2_floor(MAX(type->size, 1)), SPV_WIDEST_ACCESS);
    return MAX(MAX(asked, type->align), type->sort == SORT_STRUCT ? 1 : useful);
}

Place spv_new_slot(Reader *reader, uint32_t id, const Type *type)
{
    IrFunction *function = spv_builder(reader)->function;
    const char *name = spv_name(reader, id);
    IrSlot slot = {.name = name ? name : "temporary",
                   .size = MAX(type->size, 1),
                   .align = alignment_of(reader, id, type)};
    IrValue address = ir_slot_address(function, ir_add_slot(function, slot));
    return (Place){.type = type, .pointer = {address, IR_SPACE_PRIVATE, slot.align, false}};
}

IrVariable spv_new_variables(Reader *reader, const Type *type)
{
    IrVariables *variables = reader->body->variables;
    if (type->ir)
        return ir_variables_add(variables, type->ir, type->scalars);
    const uint8_t *types = spv_scalar_types(reader, type);
    IrVariable first = 0;
    for (uint32_t i = 0; i < type->scalars; i++)
        first = ir_variables_add(variables, types[i], 1) - i;
    return first;
}

static void initialise(Reader *reader, Place place)
{
    if (reader->inst.count > 4) {
        Value value = spv_operand(reader, 4);
        spv_store_to(reader, place, value.items, value.type->scalars);
    }
}

void spv_variable(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    spv_require(reader, result->type->storage == SpvStorageClassFunction,
                "a function's variable must have the storage class Function");
    const Type *type = spv_pointee(reader, result->type);
    Place place = {.kind = PLACE_VARIABLES, .type = type};
    if (spv_id(reader, 2)->escapes || type->scalars > MOST_SSA_SCALARS || type->is_unbounded)
        place = spv_new_slot(reader, spv_word(reader, 2), type);
    else
        place.first = spv_new_variables(reader, type);
    spv_point_at(reader, result, place);
    initialise(reader, place);
}

void spv_create_private_variable(Reader *reader, uint32_t resource)
{
    uint32_t id = reader->resources.items[resource].variable;
    Instruction user = reader->inst;
    spv_seek(reader, reader->ids[id].at);
    Place place = spv_new_slot(reader, id, spv_pointee(reader, spv_type(reader, 1)));
    reader->body->resources[resource] = place.pointer.address;
    initialise(reader, place);
    reader->inst = user;
}

/* Whether the variable has the decoration, or each member of its block has. */
static bool is_all_decorated(const Reader *reader, const Id *variable, SpvDecoration kind)
{
    const Type *block = variable->value.type->element;
    uint32_t members = 0;
    for (const Decoration *each = reader->ids[block->id].decorations; each; each = each->next)
        members += each->kind == kind;
    return spv_decoration(variable, kind) || members >= block->length;
}

static KernelArg describe_block(Reader *reader, const Resource *resource)
{
    const Id *variable = &reader->ids[resource->variable];
    const Type *pointer = variable->value.type, *block = pointer->element;
    spv_require(reader, block->sort != SORT_ARRAY, "arrays of buffers are not supported");
    spv_check_sort(reader, block, SORT_STRUCT);
    const char *name = spv_name(reader, resource->variable);
    KernelArg arg = {.name = name ? name : spv_name(reader, block->id),
                     .element = block->scalar == SCALAR_BOOL ? SCALAR_U32 : block->scalar,
                     .components = 1};
    if (resource->kind == RESOURCE_PUSH_CONSTANTS) {
        arg.name = arg.name ? arg.name : "push_constants";
        arg.kind = ARG_STRUCT;
        arg.size = MAX(block->size, 1);
        arg.align = MAX(block->align, sizeof(uint32_t));
        return arg;
    }
    Arena *arena = reader->module->arena;
    if (!arg.name)
        arg.name = arena_printf(arena, "set%u_binding%u", resource->set, resource->binding);
    if (arg.element)
        arg.type_name = arena_printf(arena, "%s*", scalar_name(arg.element));
    bool is_uniform = pointer->storage == SpvStorageClassUniform &&
                      !spv_decoration(&reader->ids[block->id], SpvDecorationBufferBlock);
    arg.kind = is_uniform ? ARG_CONSTANT_POINTER : ARG_GLOBAL_POINTER;
    arg.size = arg.align = sizeof(uint64_t);
    arg.pointee_align = SPV_WIDEST_ACCESS;
    arg.is_const = is_uniform || is_all_decorated(reader, variable, SpvDecorationNonWritable);
    arg.is_restrict = is_all_decorated(reader, variable, SpvDecorationRestrict);
    return arg;
}

static void note_resource(Reader *reader, uint32_t id)
{
    const Id *variable = &reader->ids[id];
    spv_seek(reader, variable->at);
    spv_pointee(reader, variable->value.type);
    Resource resource = {.kind = RESOURCE_BUFFER, .variable = id};
    switch (variable->value.type->storage) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        spv_require(reader, spv_decoration(variable, SpvDecorationBinding),
                    "the buffer has no binding");
        resource.set = spv_decoration_or(variable, SpvDecorationDescriptorSet, 0);
        resource.binding = spv_decoration_or(variable, SpvDecorationBinding, 0);
        break;
    case SpvStorageClassPushConstant:
        resource.kind = RESOURCE_PUSH_CONSTANTS;
        break;
    case SpvStorageClassPrivate:
    case SpvStorageClassFunction:
        resource.kind = RESOURCE_PRIVATE;
        resource.binding = id;
        break;
    default:
        return;
    }
    if (resource.kind != RESOURCE_PRIVATE) {
        spv_require(reader, reader->is_shader, "only a shader has buffers and push constants");
        resource.arg = describe_block(reader, &resource);
    }
    ARRAY_PUSH(reader->arena, &reader->resources, resource);
    if (resource.kind != RESOURCE_BUFFER || !variable->is_measured)
        return;
    resource.kind = RESOURCE_BUFFER_SIZE;
    resource.arg =
        (KernelArg){.name = arena_printf(reader->module->arena, "%s_bytes", resource.arg.name),
                    .type_name = "uint",
                    .kind = ARG_VALUE,
                    .size = sizeof(uint32_t),
                    .align = sizeof(uint32_t),
                    .element = SCALAR_U32,
                    .components = 1};
    ARRAY_PUSH(reader->arena, &reader->resources, resource);
}

static int compare_resources(const void *left, const void *right)
{
    const Resource *a = left, *b = right;
    const uint32_t keys[][2] = {
        {a->kind, b->kind}, {a->set, b->set}, {a->binding, b->binding}, {a->variable, b->variable}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Variables with one binding are views of one argument. */
static void merge_view(Reader *reader, KernelArg *arg, const Resource *view)
{
    spv_seek(reader, reader->ids[view->variable].at);
    spv_require(reader, arg->kind == view->arg.kind,
                "a uniform buffer and a storage buffer have the same binding");
    arg->size = MAX(arg->size, view->arg.size);
    arg->align = MAX(arg->align, view->arg.align);
    arg->is_const &= view->arg.is_const;
    arg->is_restrict &= view->arg.is_restrict;
}

void spv_collect_resources(Reader *reader)
{
    ARRAY_FOREACH (const uint32_t, id, &reader->variables)
        note_resource(reader, *id);
    Resource *resources = reader->resources.items;
    uint32_t count = 0;
    if (resources)
        qsort(resources, reader->resources.count, sizeof *resources, compare_resources);
    ARRAY_FOREACH (const Resource, next, &reader->resources) {
        Resource *last = &resources[count - (count > 0)];
        if (count && last->kind == next->kind && last->set == next->set &&
            last->binding == next->binding)
            merge_view(reader, &last->arg, next);
        else
            resources[count++] = *next;
        Id *variable = &reader->ids[next->variable];
        if (next->kind == RESOURCE_BUFFER_SIZE)
            resources[variable->index - 1].size_resource = count - 1;
        else
            variable->index = count;
    }
    reader->resources.count = count;
}

static IrPointer resource_pointer(const Reader *reader, const Id *id, const Type *pointer)
{
    const Resource *resource = &reader->resources.items[id->index - 1];
    IrValue address = reader->body->resources ? reader->body->resources[id->index - 1] : 0;
    spv_require(reader, address, "the variable's address is not known where it is needed");
    IrPointer result = {address, pointer->space, resource->arg.pointee_align, false};
    if (resource->kind == RESOURCE_PRIVATE)
        result.align = alignment_of(reader, resource->variable, pointer->element);
    else if (resource->kind == RESOURCE_PUSH_CONSTANTS)
        result.align = resource->arg.align;
    else if (resource->arg.kind == ARG_CONSTANT_POINTER)
        result.space = IR_SPACE_CONSTANT;
    return result;
}

static void add_global(Reader *reader, Id *id, const Type *pointer)
{
    uint32_t number = spv_number_of(reader, id);
    const Type *type = pointer->element;
    IrGlobal global = {.name = spv_unique_name(reader, number),
                       .space = pointer->space,
                       .size = MAX(type->size, 1),
                       .align = alignment_of(reader, number, type)};
    Id *initialiser = reader->inst.count > 4 ? spv_id(reader, 4) : NULL;
    spv_require(reader, global.space != IR_SPACE_GENERIC, "a variable can't be generic");
    if (global.space == IR_SPACE_LOCAL) {
        bool is_undefined =
            !initialiser || (initialiser->kind == ID_CONSTANT &&
                             (reader->words[initialiser->at] & SpvOpCodeMask) == SpvOpUndef);
        spv_require(reader, is_undefined, "initialised work-group memory is not supported");
    } else {
        if (!initialiser && (global.space == IR_SPACE_CONSTANT ||
                             spv_decoration(id, SpvDecorationLinkageAttributes)))
            spv_fail(reader, "variable '%s' is declared but never defined", global.name);
        global.bytes = ir_allocate_contents(reader->module, &global);
    }
    id->index = 1 + ir_add_global(reader->module, global);
    if (initialiser && global.bytes)
        spv_fill_global(reader, id->index - 1, type, initialiser);
}

Value spv_module_variable(Reader *reader, Id *id)
{
    Value value = spv_new_value(reader, spv_type(reader, 1));
    Place place = {.type = spv_pointee(reader, value.type)};
    SpvStorageClass storage = value.type->storage;
    const Decoration *input = spv_decoration(id, SpvDecorationBuiltIn);
    if (input) {
        place.kind = PLACE_INPUT;
        place.first = input->value;
    } else if (storage == SpvStorageClassWorkgroup || storage == SpvStorageClassCrossWorkgroup ||
               storage == SpvStorageClassUniformConstant) {
        if (!id->index)
            add_global(reader, id, value.type);
        const IrGlobal *global = &reader->module->globals.items[id->index - 1];
        IrValue address = ir_global_address(spv_builder(reader)->function, id->index - 1);
        place.pointer = (IrPointer){address, global->space, global->align, false};
    } else if (id->index) {
        place.pointer = resource_pointer(reader, id, value.type);
    } else {
        spv_refuse(reader, "variable's storage class", "StorageClass", storage);
    }
    place.pointer.is_volatile =
        spv_decoration(id, SpvDecorationVolatile) || spv_decoration(id, SpvDecorationCoherent);
    spv_point_at(reader, &value, place);
    return value;
}

void spv_array_length(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    const Id *variable = spv_id(reader, 3);
    const Type *block = spv_place(reader, 3).type;
    uint32_t size =
        variable->kind == ID_VARIABLE && variable->value.type->space == IR_SPACE_GLOBAL &&
                variable->value.type->storage != SpvStorageClassCrossWorkgroup && variable->index
            ? reader->resources.items[variable->index - 1].size_resource
            : 0;
    spv_require(reader, size, "only a buffer variable's length is known");
    spv_require(reader, spv_word(reader, 4) < block->length, "there is no such member");
    Member array = block->members[spv_word(reader, 4)];
    spv_require(reader, array.type->is_unbounded && array.type->stride,
                "the member is not a run-time array");
    IrBuilder *builder = spv_builder(reader);
    IrValue bytes = ir_binary_const(builder, IR_UMAX, reader->body->resources[size], array.offset);
    bytes = ir_binary_const(builder, IR_SUB, bytes, array.offset);
    *result->items = ir_binary_const(builder, IR_UDIV, bytes, array.type->stride);
}
