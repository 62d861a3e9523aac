/* Picks an instruction's reader, and reads those that only compute. Constant expressions come here
 * too, and the builder folds what it can of them. */
#include "front/llvm/reader.h"

typedef enum Group {
    /* These can be constant expressions. */
    GROUP_BINARY,
    GROUP_CAST,
    GROUP_ELEMENT_POINTER,
    GROUP_COMPARE_INTEGERS,
    GROUP_COMPARE_FLOATS,
    GROUP_SELECT,
    GROUP_EXTRACT_LANE,
    GROUP_INSERT_LANE,
    GROUP_SHUFFLE,

    GROUP_EXTRACT_MEMBER,
    GROUP_INSERT_MEMBER,
    GROUP_NEGATE,
    GROUP_REMAINDER,
    GROUP_FREEZE,
    GROUP_ALLOCA,
    GROUP_LOAD,
    GROUP_STORE,
    GROUP_TAIL,
    GROUP_CALL,
    GROUP_ATOMIC_UPDATE,
    GROUP_COMPARE_EXCHANGE,
    GROUP_FENCE,
} Group;

typedef enum Cast {
    CAST_UNSIGNED,
    CAST_SIGNED,
    CAST_SPACE,
    CAST_FROM_POINTER,
    CAST_TO_POINTER,
    CAST_FLOAT,
    CAST_FROM_UNSIGNED,
    CAST_FROM_SIGNED,
    CAST_TO_UNSIGNED,
    CAST_TO_SIGNED,
    CAST_BITS,
} Cast;

static const Word names[] = {
#define OPERATION(name, group, detail) #name,
#include "front/llvm/operations.def"
#undef OPERATION
};

static const struct {
    uint8_t group, detail;
} operations[] = {
#define OPERATION(name, group, detail) {GROUP_##group, detail},
#include "front/llvm/operations.def"
#undef OPERATION
};

/* What precedes the operands. */
typedef struct Opening {
    unsigned detail, flags;
    Token predicate;
    bool is_constant;
} Opening;

static Value read_next_operand(Reader *reader)
{
    llvm_expect_mark(reader, ',');
    return llvm_read_operand(reader);
}

/* The second of two of one type, which only a constant expression repeats. */
static Value read_partner(Reader *reader, const Opening *opening, const Type *type)
{
    llvm_expect_mark(reader, ',');
    if (opening->is_constant)
        llvm_read_type(reader);
    return llvm_read_value_or_view(reader, type);
}

static Value read_binary(Reader *reader, const Opening *opening)
{
    IrOp op = opening->detail;
    bool is_float = ir_op_is(op, IR_FLOAT);
    Value a = llvm_read_operand(reader);
    llvm_require(reader, llvm_is_made_of(a.type, is_float ? TYPE_FLOAT : TYPE_INTEGER),
                 "the operation does not take this type");
    Value b = read_partner(reader, opening, a.type), result = llvm_new_value(reader, a.type);
    unsigned flags = opening->flags;
    if (op == IR_FDIV && !opening->is_constant && llvm_read_tail(reader).is_inexact)
        flags |= IR_INEXACT;
    for (uint32_t i = 0; i < a.type->count; i++) {
        if (is_float)
            result.scalars[i] =
                llvm_float_operation(reader, op, flags, a.scalars[i], b.scalars[i], 0);
        else
            llvm_set_part(
                result, i,
                llvm_integer_operation(reader, op, flags, llvm_part(a, i), llvm_part(b, i)));
    }
    return result;
}

IrValue llvm_float_operation(Reader *reader, IrOp op, unsigned flags, IrValue a, IrValue b,
                             IrValue c)
{
    unsigned allowed = IR_FAST;
    if (op == IR_FADD || op == IR_FSUB || op == IR_FMUL)
        allowed |= IR_CONTRACT;
    if ((op == IR_FDIV || op == IR_FSQRT) && ir_type_of(reader->builder.function, a) == IR_B32)
        allowed |= IR_INEXACT;
    return ir_op_with(&reader->builder, op, flags & allowed, a, b, c);
}

static Value read_floats(Reader *reader)
{
    Value value = llvm_read_operand(reader);
    llvm_require(reader, llvm_is_made_of(value.type, TYPE_FLOAT), "the operation takes floats");
    return value;
}

static Value read_negation(Reader *reader)
{
    Value value = read_floats(reader), result = llvm_new_value(reader, value.type);
    for (uint32_t i = 0; i < value.type->count; i++)
        result.scalars[i] = ir_unary(&reader->builder, IR_FNEG, value.scalars[i]);
    return result;
}

static Value read_remainder(Reader *reader, const Opening *opening)
{
    Call call = {.callee = reader->token};
    Argument arguments[2] = {{.value = read_floats(reader)}};
    call.result = arguments[0].value.type;
    arguments[1].value = read_partner(reader, opening, call.result);
    call.arguments.items = arguments;
    call.arguments.count = 2;
    return llvm_call_on_lanes(reader, &call, "fmod");
}

static Value new_truths(Reader *reader, const Type *shape)
{
    return llvm_new_value(reader, llvm_shaped_like(reader, shape, llvm_integer_type(reader, 1)));
}

static Value read_integer_comparison(Reader *reader, const Opening *opening)
{
    /* In the IR's order, and then the last four again with their operands swapped. */
    static const Word predicates[] = {"eq",  "ne",  "ult", "ule", "slt",
                                      "sle", "ugt", "uge", "sgt", "sge"};
    int predicate = FIND_WORD(opening->predicate, predicates);
    const Type *type = llvm_read_sized_type(reader);
    bool of_pointers = llvm_is_made_of(type, TYPE_POINTER);
    llvm_require(reader, predicate >= 0 && (of_pointers || llvm_is_made_of(type, TYPE_INTEGER)),
                 "there is no such comparison");
    Value a = llvm_read_value_or_view(reader, type), b = read_partner(reader, opening, type);
    IrOp op = IR_EQ + predicate;
    if (op > IR_SLE) {
        op -= IR_SLE + 1 - IR_ULT;
        SWAP(Value, a, b);
    }
    Value result = new_truths(reader, type);
    for (uint32_t i = 0; i < type->count; i++) {
        Value x = llvm_part(a, i), y = llvm_part(b, i);
        if (of_pointers && op > IR_NE) {
            x = llvm_pointer_to_integer(reader, x);
            y = llvm_pointer_to_integer(reader, y);
        }
        result.scalars[i] = x.type->kind == TYPE_POINTER
                                ? ir_binary(&reader->builder, op, *x.scalars, *y.scalars)
                                : llvm_compare_integers(reader, op, x, y);
    }
    return result;
}

/* A predicate is the set of the outcomes for which it holds. */
enum {
    EQUAL = 1,
    GREATER = 2,
    LESS = 4,
    UNORDERED = 8,
    ANY_OUTCOME = 15
};

static IrValue compare_floats(IrBuilder *builder, unsigned outcomes, IrValue a, IrValue b)
{
    if (outcomes == ANY_OUTCOME - EQUAL)
        return ir_binary(builder, IR_FNE, a, b);
    if (outcomes & UNORDERED)
        return ir_unary(builder, IR_NOT, compare_floats(builder, outcomes ^ ANY_OUTCOME, a, b));
    if (outcomes <= EQUAL)
        return outcomes ? ir_binary(builder, IR_FEQ, a, b) : ir_const(builder->function, IR_B1, 0);
    if (outcomes == (EQUAL | GREATER | LESS)) {
        IrValue a_is_number = ir_binary(builder, IR_FEQ, a, a);
        return ir_binary(builder, IR_AND, a_is_number, ir_binary(builder, IR_FEQ, b, b));
    }
    if (outcomes == (GREATER | LESS)) {
        IrValue is_less = ir_binary(builder, IR_FLT, a, b);
        return ir_binary(builder, IR_OR, is_less, ir_binary(builder, IR_FLT, b, a));
    }
    if (outcomes & GREATER)
        SWAP(IrValue, a, b);
    return ir_binary(builder, outcomes & EQUAL ? IR_FLE : IR_FLT, a, b);
}

static Value read_float_comparison(Reader *reader, const Opening *opening)
{
    static const Word predicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                      "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
    int outcomes = FIND_WORD(opening->predicate, predicates);
    llvm_require(reader, outcomes >= 0, "there is no such comparison");
    Value a = read_floats(reader), b = read_partner(reader, opening, a.type);
    Value result = new_truths(reader, a.type);
    for (uint32_t i = 0; i < a.type->count; i++)
        result.scalars[i] =
            compare_floats(&reader->builder, (unsigned)outcomes, a.scalars[i], b.scalars[i]);
    return result;
}

static Value read_select(Reader *reader)
{
    Value condition = llvm_read_operand(reader);
    llvm_expect_mark(reader, ',');
    Value a = llvm_read_operand_or_view(reader);
    llvm_expect_mark(reader, ',');
    Value b = llvm_read_operand_or_view(reader);
    uint64_t truth;
    if (llvm_is_integer(condition.type, 1) && llvm_is_constant(reader, *condition.scalars, &truth))
        return truth ? a : b;
    llvm_require(reader, a.type == b.type, "the operands' types, or what they point into, differ");
    if (llvm_is_integer(condition.type, 1))
        return llvm_select(reader, *condition.scalars, a, b);
    llvm_require(reader, condition.type == new_truths(reader, a.type).type,
                 "a condition must be an i1");
    Value result = llvm_new_value(reader, a.type);
    for (uint32_t i = 0; i < a.type->count; i++)
        llvm_set_part(result, i,
                      llvm_select(reader, condition.scalars[i], llvm_part(a, i), llvm_part(b, i)));
    return result;
}

/* The type that an integer has on its way to or from a float. */
static const Type *convertible(Reader *reader, const Type *type)
{
    llvm_require(reader, type->scalars == 1,
                 "converting between floats and integers of more than 64 bits is not supported");
    return type->kind == TYPE_FLOAT ? type : llvm_integer_type(reader, type->bits > 32 ? 64 : 32);
}

static Value cast_lane(Reader *reader, Cast cast, Value lane, const Type *type)
{
    bool is_signed = cast == CAST_SIGNED || cast == CAST_FROM_SIGNED || cast == CAST_TO_SIGNED;
    switch (cast) {
    case CAST_UNSIGNED:
    case CAST_SIGNED:
        return llvm_resize(reader, lane, type, is_signed);
    case CAST_SPACE:
        return llvm_cast_space(reader, lane, type);
    case CAST_FROM_POINTER:
        return llvm_resize(reader, llvm_pointer_to_integer(reader, lane), type, false);
    case CAST_TO_POINTER:
        return llvm_integer_to_pointer(reader, lane, type);
    default:
        lane = llvm_resize(reader, lane, convertible(reader, lane.type), is_signed);
        return llvm_narrow(reader, type,
                           std_convert(&reader->builder, *lane.scalars,
                                       llvm_scalar_kind(lane.type, is_signed),
                                       llvm_scalar_kind(convertible(reader, type), is_signed)));
    }
}

static uint32_t plain_bits(const Type *type)
{
    bool is_plain = llvm_is_made_of(type, TYPE_INTEGER) || llvm_is_made_of(type, TYPE_FLOAT);
    return is_plain ? type->element->bits * type->count : 0;
}

static Value read_cast(Reader *reader, Cast cast)
{
    static const uint8_t kinds[CAST_BITS][2] = {
        {TYPE_INTEGER, TYPE_INTEGER}, {TYPE_INTEGER, TYPE_INTEGER}, {TYPE_POINTER, TYPE_POINTER},
        {TYPE_POINTER, TYPE_INTEGER}, {TYPE_INTEGER, TYPE_POINTER}, {TYPE_FLOAT, TYPE_FLOAT},
        {TYPE_INTEGER, TYPE_FLOAT},   {TYPE_INTEGER, TYPE_FLOAT},   {TYPE_FLOAT, TYPE_INTEGER},
        {TYPE_FLOAT, TYPE_INTEGER}};
    const Type *from = llvm_read_sized_type(reader);
    Value value = (cast == CAST_BITS ? llvm_read_value_or_view : llvm_read_value)(reader, from);
    llvm_expect_word(reader, "to");
    const Type *to = llvm_read_sized_type(reader);
    if (cast == CAST_BITS) {
        if (to == from)
            return value;
        llvm_require(reader, plain_bits(from) && plain_bits(from) == plain_bits(to),
                     "there is no such cast");
        return llvm_reinterpret(reader, value, to);
    }
    llvm_require(reader,
                 llvm_is_made_of(from, kinds[cast][0]) && llvm_is_made_of(to, kinds[cast][1]) &&
                     from->count == to->count,
                 "there is no such cast");
    Value result = llvm_new_value(reader, to);
    for (uint32_t i = 0; i < to->count; i++)
        llvm_set_part(result, i, cast_lane(reader, cast, llvm_part(value, i), to->element));
    return result;
}

static Value read_vector(Reader *reader)
{
    Value vector = llvm_read_operand(reader);
    llvm_require(reader, vector.type->kind == TYPE_VECTOR, "the operation takes a vector");
    return vector;
}

static IrValue read_lane_number(Reader *reader)
{
    Value index = read_next_operand(reader);
    llvm_require(reader, index.type->kind == TYPE_INTEGER, "an index must be a single integer");
    return *llvm_resize(reader, index, llvm_integer_type(reader, 32), false).scalars;
}

static Value choose_at(Reader *reader, IrValue index, uint32_t lane, Value there, Value elsewhere)
{
    uint64_t known;
    if (llvm_is_constant(reader, index, &known))
        return known == lane ? there : elsewhere;
    return llvm_select(reader, ir_binary_const(&reader->builder, IR_EQ, index, lane), there,
                       elsewhere);
}

static Value read_lane_extraction(Reader *reader)
{
    Value vector = read_vector(reader), result = llvm_part(vector, 0);
    IrValue index = read_lane_number(reader);
    for (uint32_t i = 1; i < vector.type->count; i++)
        result = choose_at(reader, index, i, llvm_part(vector, i), result);
    return result;
}

static Value read_lane_insertion(Reader *reader)
{
    Value vector = read_vector(reader), lane = read_next_operand(reader);
    llvm_require(reader, lane.type == vector.type->element, "the element has the wrong type");
    IrValue index = read_lane_number(reader);
    Value result = llvm_new_value(reader, vector.type);
    for (uint32_t i = 0; i < vector.type->count; i++)
        llvm_set_part(result, i, choose_at(reader, index, i, lane, llvm_part(vector, i)));
    return result;
}

static Value read_shuffle(Reader *reader)
{
    Value a = read_vector(reader), b = read_next_operand(reader), mask = read_next_operand(reader);
    llvm_require(reader, a.type == b.type && mask.type->kind == TYPE_VECTOR,
                 "the operands have the wrong types");
    uint32_t count = a.type->count;
    Value result = llvm_new_value(reader, llvm_shaped_like(reader, mask.type, a.type->element));
    for (uint32_t i = 0; i < mask.type->count; i++) {
        uint64_t lane;
        llvm_require(reader, llvm_is_constant(reader, mask.scalars[i], &lane) && lane / 2 < count,
                     "the mask must name the operands' lanes with constants");
        llvm_set_part(result, i, llvm_part(lane < count ? a : b, (uint32_t)(lane % count)));
    }
    return result;
}

static Value read_member_path(Reader *reader, Value value)
{
    while (llvm_accept(reader, ',') && reader->token.kind != TOKEN_METADATA) {
        uint64_t index = llvm_read_count(reader, UINT32_MAX);
        llvm_require(reader, llvm_is_aggregate(value.type) && index < value.type->count,
                     "there is no such member");
        value = llvm_part(value, (uint32_t)index);
    }
    return value;
}

static Value read_member_insertion(Reader *reader)
{
    Value whole = llvm_read_operand(reader), part = read_next_operand(reader);
    Value result = llvm_new_value(reader, whole.type), place = read_member_path(reader, result);
    llvm_require(reader, place.type == part.type, "the member has the wrong type");
    memcpy(result.scalars, whole.scalars, whole.type->scalars * sizeof(IrValue));
    memcpy(place.scalars, part.scalars, part.type->scalars * sizeof(IrValue));
    return result;
}

static Value read_operands(Reader *reader, Group group, const Opening *opening)
{
    switch (group) {
    case GROUP_BINARY:
        return read_binary(reader, opening);
    case GROUP_CAST:
        return read_cast(reader, opening->detail);
    case GROUP_ELEMENT_POINTER:
        return llvm_read_element_pointer(reader);
    case GROUP_COMPARE_INTEGERS:
        return read_integer_comparison(reader, opening);
    case GROUP_COMPARE_FLOATS:
        return read_float_comparison(reader, opening);
    case GROUP_SELECT:
        return read_select(reader);
    case GROUP_EXTRACT_LANE:
        return read_lane_extraction(reader);
    case GROUP_INSERT_LANE:
        return read_lane_insertion(reader);
    case GROUP_SHUFFLE:
        return read_shuffle(reader);
    case GROUP_EXTRACT_MEMBER:
        return read_member_path(reader, llvm_read_operand(reader));
    case GROUP_INSERT_MEMBER:
        return read_member_insertion(reader);
    case GROUP_NEGATE:
        return read_negation(reader);
    case GROUP_REMAINDER:
        return read_remainder(reader, opening);
    case GROUP_FREEZE:
        return llvm_read_operand_or_view(reader);
    case GROUP_ALLOCA:
        return llvm_read_alloca(reader);
    case GROUP_LOAD:
        return llvm_read_load(reader);
    case GROUP_TAIL:
        llvm_expect_word(reader, "call");
        return llvm_read_call(reader, llvm_read_flags(reader));
    case GROUP_CALL:
        return llvm_read_call(reader, opening->flags);
    case GROUP_ATOMIC_UPDATE:
        return llvm_read_atomic_update(reader);
    case GROUP_COMPARE_EXCHANGE:
        return llvm_read_compare_exchange(reader);
    default:
        (group == GROUP_STORE ? llvm_read_store : llvm_read_fence)(reader);
        return llvm_nothing(reader);
    }
}

bool llvm_at_constant_expression(const Reader *reader)
{
    int found = FIND_WORD(reader->token, names);
    return found >= 0 && operations[found].group <= GROUP_SHUFFLE;
}

Value llvm_read_operation(Reader *reader, bool is_constant)
{
    Token word = llvm_expect(reader, TOKEN_WORD, "an instruction");
    int found = FIND_WORD(word, names);
    if (found < 0)
        FAIL_AT(reader, word,
                llvm_spells(word, "phi") ? "a '%.*s' must be at the start of its block"
                                         : "the instruction '%.*s' is not supported",
                SPELLING(word));
    Group group = operations[found].group;
    Opening opening = {.detail = operations[found].detail,
                       .flags = llvm_read_flags(reader),
                       .is_constant = is_constant};
    if (group == GROUP_COMPARE_INTEGERS || group == GROUP_COMPARE_FLOATS)
        opening.predicate = llvm_next(reader);
    if (is_constant)
        llvm_expect_mark(reader, '(');
    Value result = read_operands(reader, group, &opening);
    if (is_constant)
        llvm_expect_mark(reader, ')');
    return result;
}
