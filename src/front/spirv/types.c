/* Types and their layouts. Decorations give a layout where there are any. Otherwise a kernel's is
 * OpenCL C's, and a shader's packs vectors as tightly as their components allow. */
#include "front/spirv/reader.h"

#define LARGEST_TYPE INT32_MAX

const Type *spv_type(const Reader *reader, uint32_t position)
{
    const Id *id = spv_id(reader, position);
    if (UNLIKELY(id->kind != ID_TYPE))
        spv_fail(reader, "%%%u is not a type", spv_number_of(reader, id));
    return id->value.type;
}

const Type *spv_pointee(const Reader *reader, const Type *pointer)
{
    spv_check_sort(reader, pointer, SORT_POINTER);
    if (!pointer->element)
        spv_fail(reader, "the pointer type %%%u is declared but never defined", pointer->id);
    return pointer->element;
}

Member spv_part(const Type *type, uint32_t index)
{
    if (type->sort == SORT_STRUCT)
        return type->members[index];
    return (Member){type->element, index * type->stride, index * type->element->scalars, false};
}

static void list_scalar_types(Reader *reader, const Type *type, uint8_t *types)
{
    if (type->ir || !type->scalars) {
        memset(types, type->ir, type->scalars);
        return;
    }
    job_check_stack(reader->job, NO_LOC, "types");
    for (uint32_t i = 0; i < type->length; i++) {
        Member part = spv_part(type, i);
        list_scalar_types(reader, part.type, types + part.first);
    }
}

const uint8_t *spv_scalar_types(Reader *reader, const Type *type)
{
    if (type->scalars > SPV_MOST_SCALARS)
        spv_fail(reader, "type %%%u is too large for a value: the limit is %u scalars", type->id,
                 SPV_MOST_SCALARS);
    uint8_t *types = arena_alloc(spv_builder(reader)->scratch, type->scalars + 1);
    list_scalar_types(reader, type, types);
    return types;
}

static uint32_t checked_size(const Reader *reader, uint64_t size)
{
    spv_require(reader, size <= LARGEST_TYPE, "the type is 2 GB or larger");
    return (uint32_t)size;
}

static uint32_t capped_count(uint64_t scalars)
{
    return (uint32_t)MIN(scalars, SPV_MOST_SCALARS + 1);
}

static Type scalar_type(Sort sort, ScalarKind kind, uint32_t size)
{
    return (Type){.sort = sort,
                  .scalar = kind,
                  .ir = std_ir_type(kind),
                  .scalars = 1,
                  .size = size,
                  .align = size};
}

static Type number_type(const Reader *reader, Sort sort)
{
    uint32_t bits = spv_word(reader, 2), least = sort == SORT_FLOAT ? 16 : 8;
    if (!is_power_of_two(bits) || bits < least || bits > 64)
        spv_fail(reader, "numbers of %u bits are not supported", bits);
    unsigned step = log2_floor(bits / least);
    if (sort == SORT_FLOAT) {
        spv_require(reader, reader->inst.count == 3, "only IEEE floats are supported");
        return scalar_type(sort, SCALAR_F16 + step, bits / 8);
    }
    /* A kernel's integers have no sign, and the host is told that they are signed. */
    bool is_unsigned = !spv_word(reader, 3) && reader->is_shader;
    return scalar_type(sort, SCALAR_I8 + 2 * step + is_unsigned, bits / 8);
}

static const Type *part_type(const Reader *reader, uint32_t position)
{
    const Type *type = spv_type(reader, position);
    spv_check_sort(reader, type, ~(unsigned)(SORT_VOID | SORT_FUNCTION));
    return type;
}

static Type sequence_type(const Reader *reader, Sort sort, const Type *element, uint64_t length,
                          uint32_t stride)
{
    return (Type){.sort = sort,
                  .scalar = element->scalar,
                  .ir = sort == SORT_ARRAY ? IR_VOID : element->ir,
                  .length = checked_size(reader, length),
                  .scalars = capped_count(length * element->scalars),
                  .size = checked_size(reader, length * stride),
                  .align = element->align,
                  .stride = stride,
                  .element = element};
}

static Type vector_type(const Reader *reader)
{
    const Type *component = spv_type(reader, 2);
    uint32_t length = spv_word(reader, 3);
    spv_require(reader, component->sort & SORT_PLAIN && !component->length,
                "a vector's components must be numbers or booleans");
    if (length < 2 || length > IR_MAX_WIDTH || (length != 3 && !is_power_of_two(length)))
        spv_fail(reader, "vectors of %u components are not supported", length);
    Type type = sequence_type(reader, component->sort, component, length, component->size);
    if (!reader->is_shader)
        type.align = type.size = align_up(length, 2) * component->size;
    return type;
}

static Type matrix_type(const Reader *reader)
{
    const Type *column = spv_type(reader, 2);
    uint32_t columns = spv_word(reader, 3);
    spv_require(reader,
                column->sort == SORT_FLOAT && MIN(column->length, columns) >= 2 &&
                    MAX(column->length, columns) <= 4,
                "a matrix must have 2 to 4 rows and columns of floats");
    return sequence_type(reader, SORT_MATRIX, column, columns, column->size);
}

static Type array_type(Reader *reader, bool is_unbounded)
{
    const Type *element = part_type(reader, 2);
    uint32_t stride = spv_decoration_or(spv_id(reader, 1), SpvDecorationArrayStride, element->size);
    spv_require(reader, stride >= element->size, "the array's elements overlap");
    uint64_t length = is_unbounded ? 0 : spv_known_integer(reader, 3);
    Type type = sequence_type(reader, SORT_ARRAY, element, length, stride);
    type.depth = element->depth + 1;
    type.is_unbounded = is_unbounded || element->is_unbounded;
    return type;
}

/* A matrix, or an array of them, as a struct's member lays it out. */
static const Type *with_matrix_layout(Reader *reader, const Type *type, uint32_t stride,
                                      bool is_row_major)
{
    job_check_stack(reader->job, NO_LOC, "types");
    spv_check_sort(reader, type, SORT_MATRIX | SORT_ARRAY);
    Type *copy = arena_copy(reader->arena, type, sizeof *type);
    copy->has_member_layout = true;
    if (type->sort == SORT_ARRAY) {
        copy->element = with_matrix_layout(reader, type->element, stride, is_row_major);
        spv_require(reader, copy->element->size <= copy->stride, "the array's elements overlap");
        return copy;
    }
    Type *column = arena_copy(reader->arena, type->element, sizeof *type);
    column->has_member_layout = is_row_major;
    copy->element = column;
    copy->stride = is_row_major ? column->stride : stride;
    column->stride = is_row_major ? stride : column->stride;
    column->size = checked_size(reader, (column->length - UINT64_C(1)) * column->stride +
                                            column->element->size);
    copy->size = checked_size(reader, (copy->length - UINT64_C(1)) * copy->stride + column->size);
    return copy;
}

typedef struct MemberLayout {
    bool has_offset, is_row_major, is_volatile;
    uint32_t offset, matrix_stride;
} MemberLayout;

static const MemberLayout *member_layouts(Reader *reader, const Id *id, uint32_t count)
{
    MemberLayout *layouts = ARENA_ZEROED(reader->arena, MemberLayout, count + 1);
    for (const Decoration *each = id->decorations; each; each = each->next) {
        if (each->member == SPV_NO_MEMBER)
            continue;
        spv_require(reader, each->member < count, "a member that doesn't exist is decorated");
        MemberLayout *layout = &layouts[each->member];
        if (each->kind == SpvDecorationOffset) {
            layout->has_offset = true;
            layout->offset = each->value;
        } else if (each->kind == SpvDecorationMatrixStride) {
            layout->matrix_stride = each->value;
        }
        layout->is_row_major |= each->kind == SpvDecorationRowMajor;
        layout->is_volatile |=
            each->kind == SpvDecorationVolatile || each->kind == SpvDecorationCoherent;
    }
    return layouts;
}

static Type struct_type(Reader *reader)
{
    const Id *id = spv_id(reader, 1);
    Type type = {.sort = SORT_STRUCT, .length = reader->inst.count - 2, .align = 1};
    type.members = ARENA_UNINIT(reader->arena, Member, type.length + 1);
    const MemberLayout *layout = member_layouts(reader, id, type.length);
    bool is_packed = spv_decoration(id, SpvDecorationCPacked);
    for (uint32_t i = 0; i < type.length; i++, layout++) {
        const Type *member = part_type(reader, 2 + i);
        if (layout->matrix_stride)
            member =
                with_matrix_layout(reader, member, layout->matrix_stride, layout->is_row_major);
        uint32_t align = is_packed ? 1 : member->align;
        uint64_t offset = layout->has_offset ? layout->offset : align_up(type.size, align);
        type.members[i] = (Member){member, (uint32_t)offset, type.scalars, layout->is_volatile};
        type.size = checked_size(reader, MAX(type.size, offset + member->size));
        type.align = MAX(type.align, align);
        type.scalars = capped_count((uint64_t)type.scalars + member->scalars);
        type.scalar = !i || member->scalar == type.scalar ? member->scalar : SCALAR_NONE;
        type.depth = MAX(type.depth, member->depth + 1);
        type.is_unbounded |= member->is_unbounded;
    }
    type.size = checked_size(reader, align_up(type.size, type.align));
    return type;
}

static IrSpace space_of(const Reader *reader, SpvStorageClass storage)
{
    switch (storage) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassInput:
        return IR_SPACE_PRIVATE;
    case SpvStorageClassWorkgroup:
        return IR_SPACE_LOCAL;
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
        return IR_SPACE_GLOBAL;
    case SpvStorageClassUniformConstant:
        return IR_SPACE_CONSTANT;
    case SpvStorageClassPushConstant:
        return IR_SPACE_ARGUMENT;
    case SpvStorageClassGeneric:
        return IR_SPACE_GENERIC;
    default:
        spv_refuse(reader, "storage class", "StorageClass", storage);
    }
}

static Type pointer_type(const Reader *reader, const Type *pointee)
{
    Type type = scalar_type(SORT_POINTER, SCALAR_U64, sizeof(uint64_t));
    type.storage = spv_word(reader, 2);
    type.space = space_of(reader, type.storage);
    type.ir = ir_pointer_type(type.space);
    type.element = pointee;
    type.stride =
        spv_decoration_or(spv_id(reader, 1), SpvDecorationArrayStride, pointee ? pointee->size : 0);
    return type;
}

static Type function_type(Reader *reader)
{
    Type type = {.sort = SORT_FUNCTION, .align = 1, .element = spv_type(reader, 2)};
    type.length = reader->inst.count - 3;
    type.members = ARENA_ZEROED(reader->arena, Member, type.length + 1);
    for (uint32_t i = 0; i < type.length; i++)
        type.members[i].type = part_type(reader, 3 + i);
    return type;
}

static Type declared_type(Reader *reader)
{
    switch (reader->inst.op) {
    case SpvOpTypeVoid:
    case SpvOpTypeOpaque:
        return (Type){.sort = SORT_VOID, .align = 1};
    case SpvOpTypeBool:
        return scalar_type(SORT_BOOL, SCALAR_BOOL, reader->is_shader ? 4 : 1);
    case SpvOpTypeInt:
        return number_type(reader, SORT_INTEGER);
    case SpvOpTypeFloat:
        return number_type(reader, SORT_FLOAT);
    case SpvOpTypeEvent: /* has the room of a pointer */
        return scalar_type(SORT_INTEGER, SCALAR_U64, sizeof(uint64_t));
    case SpvOpTypeVector:
        return vector_type(reader);
    case SpvOpTypeMatrix:
        return matrix_type(reader);
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return array_type(reader, reader->inst.op == SpvOpTypeRuntimeArray);
    case SpvOpTypeStruct:
        return struct_type(reader);
    case SpvOpTypeForwardPointer:
        return pointer_type(reader, NULL);
    case SpvOpTypePointer:
        return pointer_type(reader, spv_type(reader, 3));
    case SpvOpTypeFunction:
        return function_type(reader);
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage:
        spv_fail(reader, "images and samplers are not supported");
    default:
        spv_fail(reader, "this instruction is not supported outside a function");
    }
}

void spv_read_type(Reader *reader)
{
    Type type = declared_type(reader);
    job_check_depth(reader->job, NO_LOC, type.depth, "types");
    type.id = spv_word(reader, 1);
    Id *id = spv_id(reader, 1);
    Type *forward = id->kind == ID_TYPE ? (Type *)id->value.type : NULL;
    if (forward && forward->sort == SORT_POINTER && type.sort == SORT_POINTER &&
        !forward->element && forward->storage == type.storage)
        *forward = type;
    else
        spv_define(reader, 1, ID_TYPE)->value.type = arena_copy(reader->arena, &type, sizeof type);
}
