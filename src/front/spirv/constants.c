/* Constants, the values that --spec gives them, and the bytes of initialised variables. */
#include "front/spirv/reader.h"

#include "base/float_bits.h"
#include "base/text.h"

static bool parse_integer(const char *text, unsigned width, uint64_t *bits)
{
    bool is_negative = *text == '-';
    text += is_negative;
    unsigned base = text[0] == '0' && (text[1] | 0x20) == 'x' ? 16 : 10;
    text += base == 16 ? 2 : 0;
    uint64_t magnitude = 0;
    do {
        if (digit_value(*text) >= base || __builtin_mul_overflow(magnitude, base, &magnitude) ||
            __builtin_add_overflow(magnitude, digit_value(*text), &magnitude))
            return false;
    } while (*++text);
    *bits = is_negative ? -magnitude : magnitude;
    return magnitude <= (is_negative ? UINT64_C(1) << (width - 1) : low_mask(width));
}

/* 0 if the text isn't a value of the type. */
static IrValue parse_value(const Reader *reader, const char *text, const Type *type)
{
    uint64_t bits;
    if (type->sort == SORT_FLOAT) {
        const char *end;
        double value = text_to_float(reader->job, text, &end, type->ir == IR_B32);
        return *end || end == text ? 0
                                   : ir_float_const(spv_builder(reader)->function, type->ir, value);
    }
    if (type->sort == SORT_BOOL && (!strcmp(text, "true") || !strcmp(text, "false")))
        return spv_const(reader, IR_B1, *text == 't');
    return parse_integer(text, ir_type_bits(type->ir), &bits) ? spv_const(reader, type->ir, bits)
                                                              : 0;
}

/* The last value that the options give a constant, or 0. */
static IrValue specialised_value(const Reader *reader, const Id *constant)
{
    const Decoration *id = spv_decoration(constant, SpvDecorationSpecId);
    IrValue value = 0;
    ARRAY_FOREACH (const Specialisation, given, &reader->options.specialisations) {
        if (!id || given->id != id->value)
            continue;
        const Type *type = constant->value.type;
        value = given->value ? parse_value(reader, given->value, type)
                             : spv_const(reader, type->ir,
                                         type->ir == IR_B1 ? given->bits != 0 : given->bits);
        if (!value)
            spv_fail(reader, "--spec %u=%s: that is not a value of type %s", given->id,
                     given->value, scalar_name(type->scalar));
    }
    return value;
}

void spv_check_specialisations(Reader *reader)
{
    ARRAY_FOREACH (const Specialisation, given, &reader->options.specialisations) {
        bool is_known = false;
        ARRAY_FOREACH (const uint32_t, constant, &reader->specialisable) {
            const Decoration *id = spv_decoration(&reader->ids[*constant], SpvDecorationSpecId);
            if (id && id->value == given->id) {
                is_known = true;
                spv_value_of(reader, &reader->ids[*constant]);
            }
        }
        if (!is_known)
            spv_fail(reader, "--spec: there is no specialisation constant with id %u", given->id);
    }
}

static IrValue scalar_constant(const Reader *reader, const Type *type)
{
    SpvOp op = reader->inst.op;
    bool is_number = op == SpvOpConstant || op == SpvOpSpecConstant;
    spv_check_sort(reader, type,
                   is_number && !type->length ? SORT_NUMBER
                   : !type->length            ? SORT_BOOL
                                              : 0);
    IrValue given = op >= SpvOpSpecConstantTrue ? specialised_value(reader, spv_id(reader, 2)) : 0;
    if (given)
        return given;
    if (!is_number)
        return spv_const(reader, IR_B1, op == SpvOpConstantTrue || op == SpvOpSpecConstantTrue);
    uint32_t high = type->ir == IR_B64 ? spv_word(reader, 4) : 0;
    return spv_const(reader, type->ir, map_pair(high, spv_word(reader, 3)));
}

static void fill_with_null(Reader *reader, const Type *type, IrValue *items)
{
    if (!type->scalars)
        return;
    job_check_stack(reader->job, NO_LOC, "types");
    if (!type->length)
        *items = spv_const(reader, type->ir,
                           type->sort == SORT_POINTER ? ir_null_pointer(type->space) : 0);
    for (uint32_t i = 0; i < type->length; i++) {
        Member part = spv_part(type, i);
        fill_with_null(reader, part.type, items + part.first);
    }
}

static bool is_composite(SpvOp op)
{
    return op == SpvOpConstantComposite || op == SpvOpSpecConstantComposite;
}

Value spv_constant(Reader *reader)
{
    SpvOp op = reader->inst.op;
    if (op == SpvOpSpecConstantOp)
        return spv_translate_constant_operation(reader);
    Value value = spv_new_value(reader, spv_type(reader, 1));
    if (is_composite(op))
        spv_construct(reader, &value, 0);
    else if (op == SpvOpUndef)
        spv_undefined(reader, &value, 0);
    else if (op == SpvOpConstantNull)
        fill_with_null(reader, value.type, value.items);
    else
        *value.items = scalar_constant(reader, value.type);
    return value;
}

uint32_t spv_resolve_address(const Reader *reader, IrValue pointer, uint64_t *offset)
{
    const IrFunction *function = spv_builder(reader)->function;
    const IrInst *inst = ir_inst(function, pointer);
    for (*offset = 0;; inst = ir_inst(function, inst->args[0])) {
        if (inst->op == IR_PTRADD && ir_is_const(function, inst->args[1]))
            *offset += ir_inst(function, inst->args[1])->bits;
        else if (inst->op != IR_TO_GENERIC || inst->index != IR_SPACE_GLOBAL)
            break;
    }
    if (inst->op == IR_GLOBAL)
        return inst->index + 1;
    *offset += inst->op == IR_CONST ? inst->bits : 0;
    return inst->op == IR_CONST || inst->op == IR_UNDEF ? 0 : UINT32_MAX;
}

static void put_scalars(Reader *reader, uint32_t index, uint32_t offset, const Type *type,
                        const IrValue *items)
{
    job_check_stack(reader->job, NO_LOC, "types");
    for (uint32_t i = 0; type->scalars && i < type->length; i++) {
        Member part = spv_part(type, i);
        put_scalars(reader, index, offset + part.offset, part.type, items + part.first);
    }
    if (type->length || !type->scalars)
        return;
    uint64_t bits;
    IrValue value =
        type->sort == SORT_POINTER ? spv_pointer_to_bits(reader, *items, type->space) : *items;
    uint32_t target = spv_resolve_address(reader, value, &bits);
    spv_require(reader, target != UINT32_MAX && (!target || type->ir == IR_B64),
                "the initialiser is not known before the kernel runs");
    IrGlobal *global = &reader->module->globals.items[index];
    if (target)
        ARRAY_PUSH(reader->module->arena, &global->relocations, (IrRelocation){offset, target - 1});
    memcpy((uint8_t *)global->bytes + offset, &bits, type->size);
}

/* Walks the constant's own tree, as a table may have more scalars than a value can. */
static void put_constant(Reader *reader, uint32_t global, uint32_t offset, const Type *type, Id *id)
{
    job_check_stack(reader->job, NO_LOC, "constants");
    spv_require(reader, id->kind == ID_CONSTANT || id->kind == ID_VARIABLE,
                "the initialiser is not a constant");
    Instruction user = reader->inst;
    spv_seek(reader, id->at);
    SpvOp op = reader->inst.op;
    if (is_composite(op) && type->scalars) {
        spv_require(reader, reader->inst.count - 3 == type->length, "the parts don't fit the type");
        for (uint32_t i = 0; i < type->length; i++) {
            Member part = spv_part(type, i);
            put_constant(reader, global, offset + part.offset, part.type, spv_id(reader, 3 + i));
        }
    } else if (op != SpvOpConstantNull && op != SpvOpUndef && type->scalars) {
        Value value = spv_value_of(reader, id);
        spv_check_scalars(reader, type, value.items, value.type->scalars);
        put_scalars(reader, global, offset, type, value.items);
    }
    reader->inst = user;
}

void spv_fill_global(Reader *reader, uint32_t global, const Type *type, Id *initialiser)
{
    Body *body = reader->body;
    reader->body = &reader->constants;
    put_constant(reader, global, 0, type, initialiser);
    reader->body = body;
}
