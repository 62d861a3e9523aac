/* From ids to values and back: checked operands, and the step that translates one instruction. */
#include "front/spirv/reader.h"

Id *spv_define(Reader *reader, uint32_t position, IdKind kind)
{
    Id *id = spv_id(reader, position);
    /* A body is translated twice if it is both a kernel and a callee. */
    if (UNLIKELY(id->kind && id->at != reader->inst.at))
        spv_fail(reader, "%%%u is defined twice", spv_number_of(reader, id));
    id->kind = kind;
    id->at = reader->inst.at;
    return id;
}

void spv_bind(Reader *reader, Id *id, Value value)
{
    id->value = value;
    id->epoch = reader->body->epoch;
    id->block = spv_builder(reader)->block;
}

Value spv_new_value(Reader *reader, const Type *type)
{
    if (UNLIKELY(type->scalars > SPV_MOST_SCALARS || type->is_unbounded))
        spv_fail(reader, "type %%%u is too large for a value", type->id);
    return (Value){type, ARENA_ZEROED(spv_builder(reader)->scratch, IrValue, type->scalars + 1),
                   NULL};
}

void spv_check_scalars(Reader *reader, const Type *type, const IrValue *items, uint32_t count)
{
    const IrFunction *function = spv_builder(reader)->function;
    bool fits = count == type->scalars;
    const uint8_t *types = fits && !type->ir && count ? spv_scalar_types(reader, type) : NULL;
    for (uint32_t i = 0; fits && i < count; i++)
        fits = items[i] && ir_type_of(function, items[i]) == (types ? types[i] : type->ir);
    if (UNLIKELY(!fits))
        spv_fail(reader, "a value doesn't have type %%%u, as it must", type->id);
}

void spv_check_sort(const Reader *reader, const Type *type, unsigned sorts)
{
    if (UNLIKELY(!(type->sort & sorts)))
        spv_fail(reader, "type %%%u is of the wrong kind here", type->id);
}

void spv_copy_into(Reader *reader, Value *result, Value from)
{
    spv_require(reader, from.type->scalars == result->type->scalars,
                "the result's size is not the operand's");
    memcpy(result->items, from.items, from.type->scalars * sizeof(IrValue));
}

static bool is_floating(const Reader *reader, Value value)
{
    for (uint32_t i = 0; i < value.type->scalars; i++)
        if (!ir_op_is(ir_inst(spv_builder(reader)->function, value.items[i])->op, IR_FLOATING))
            return false;
    return true;
}

/* Makes a constant's value or a module variable's address in the current body. */
static Value materialise(Reader *reader, Id *id)
{
    if (id->kind != ID_CONSTANT && id->kind != ID_VARIABLE) {
        bool is_elsewhere = id->kind == ID_VALUE && id->epoch == reader->body->epoch;
        spv_fail(reader,
                 is_elsewhere ? "%%%u is used where its definition doesn't dominate"
                              : "%%%u is not a value here",
                 spv_number_of(reader, id));
    }
    job_check_depth(reader->job, NO_LOC, reader->constant_depth++, "constants");
    Instruction user = reader->inst;
    spv_seek(reader, id->at);
    Value value = id->kind == ID_CONSTANT ? spv_constant(reader) : spv_module_variable(reader, id);
    spv_check_scalars(reader, value.type, value.items, value.type->scalars);
    spv_bind(reader, id, value);
    if (is_floating(reader, value))
        id->block = 0;
    reader->inst = user;
    reader->constant_depth--;
    return value;
}

Value spv_value_of(Reader *reader, Id *id)
{
    const IrBuilder *builder = spv_builder(reader);
    if (LIKELY(id->epoch == reader->body->epoch && id->kind != ID_LABEL) &&
        (!id->block || id->block == builder->block || ir_is_available(builder, id->block)))
        return id->value;
    return materialise(reader, id);
}

Value spv_operand(Reader *reader, uint32_t position)
{
    Value value = spv_value_of(reader, spv_id(reader, position));
    const Place *place = value.place;
    if (UNLIKELY(place && (place->kind != PLACE_MEMORY || place->type->has_member_layout ||
                           place->pointer.space != value.type->space)))
        spv_fail(reader, "the pointer %%%u is supported only in loads, stores and access chains",
                 spv_word(reader, position));
    return value;
}

static _Noreturn void wrong_type(const Reader *reader, uint32_t position)
{
    spv_fail(reader, "the operand %%%u has the wrong type", spv_word(reader, position));
}

/* `scalars` is 0 for any number. */
Value spv_operand_of(Reader *reader, uint32_t position, unsigned sorts, uint32_t scalars)
{
    Value value = spv_operand(reader, position);
    if (UNLIKELY(!(value.type->sort & sorts) || (scalars && value.type->scalars != scalars)))
        wrong_type(reader, position);
    return value;
}

const IrValue *spv_operand_like(Reader *reader, uint32_t position, const Type *like)
{
    Value value = spv_operand(reader, position);
    if (LIKELY(value.type == like))
        return value.items;
    if (value.type->sort != like->sort || value.type->scalars != like->scalars ||
        value.type->ir != like->ir || value.type->space != like->space)
        wrong_type(reader, position);
    spv_check_scalars(reader, like, value.items, like->scalars);
    return value.items;
}

IrValue spv_integer(Reader *reader, uint32_t position, IrType as, bool is_signed)
{
    IrValue value = *spv_operand_of(reader, position, SORT_INTEGER, 1).items;
    return ir_resize(spv_builder(reader), as, value, is_signed);
}

uint64_t spv_known_integer(Reader *reader, uint32_t position)
{
    IrValue value = *spv_operand_of(reader, position, SORT_INTEGER, 1).items;
    const IrInst *inst = ir_inst(spv_builder(reader)->function, value);
    if (inst->op != IR_CONST)
        spv_fail(reader, "the operand %%%u must be a constant", spv_word(reader, position));
    return inst->bits;
}

typedef struct Row {
    Translator *translator;
    unsigned detail, sorts;
    bool is_pure;
} Row;

static Row row_of(const Reader *reader)
{
    switch (reader->inst.op) {
#define SPV_PURE(op, translator, detail, sorts) \
    case SpvOp##op:                             \
        return (Row){spv_##translator, detail, sorts, true};
#define SPV_OTHER(op, translator, detail, sorts) \
    case SpvOp##op:                              \
        return (Row){spv_##translator, detail, sorts, false};
#include "front/spirv/instructions.def" /* NOLINT(bugprone-branch-clone) */
#undef SPV_PURE
#undef SPV_OTHER
    default:
        spv_fail(reader, "this instruction is not supported in a block");
    }
}

static Value compute(Reader *reader, Row row)
{
    const Type *type = spv_type(reader, 1);
    spv_check_sort(reader, type, row.sorts);
    Value result = spv_new_value(reader, type);
    row.translator(reader, &result, row.detail);
    spv_check_scalars(reader, type, result.items, type->scalars);
    return result;
}

void spv_translate(Reader *reader)
{
    switch (reader->inst.op) {
    case SpvOpNop:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpSelectionMerge:
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
        return;
    default:
        break;
    }
    Row row = row_of(reader);
    if (!row.sorts) {
        row.translator(reader, NULL, row.detail);
        return;
    }
    Value result = compute(reader, row);
    spv_bind(reader, spv_define(reader, 2, ID_VALUE), result);
}

/* An OpSpecConstantOp is the instruction that it names, with one more word. */
Value spv_translate_constant_operation(Reader *reader)
{
    Instruction *inst = &reader->inst;
    SpvOp op = spv_word(reader, 3);
    uint32_t *words = ARENA_UNINIT(spv_builder(reader)->scratch, uint32_t, inst->count);
    memcpy(words, inst->words, 3 * sizeof *words);
    memcpy(words + 3, inst->words + 4, (inst->count - 4) * sizeof *words);
    *inst = (Instruction){words, inst->count - 1, inst->at, op};
    Row row = row_of(reader);
    spv_require(reader, row.is_pure, "this can't be a specialisation constant's operation");
    return compute(reader, row);
}
