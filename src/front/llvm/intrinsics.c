/* The llvm.* intrinsics that belong to no target. */
#include "front/llvm/reader.h"

#include "base/text.h"

typedef enum Kind {
    /* These work lane by lane, on operands of one type: first floats, then integers. */
    FLOAT_OPERATION,
    FLOAT_EXTREME, /* a minimum or maximum in which a NaN wins */
    FLOAT_CLASS,
    INTEGER_OPERATION,
    ABSOLUTE,
    COUNT_BITS,
    REVERSE,
    FUNNEL,
    THREE_WAY,
    SATURATING,
    OVERFLOWING,

    REDUCE,
    IDENTITY,
    MOVE_MEMORY,
    LIFETIME,
} Kind;

typedef struct Intrinsic {
    Word name;
    uint8_t kind, op;
    uint8_t operands; /* that count; any others are hints */
    bool is_signed;
} Intrinsic;

static const Intrinsic intrinsics[] = {
    {"fmuladd", FLOAT_OPERATION, IR_FMAD, 3, false},
    {"fshl", FUNNEL, IR_SHL, 3, false},
    {"fshr", FUNNEL, IR_LSHR, 3, false},
    {"lifetime.start", LIFETIME, 0, 1, false},
    {"memcpy", MOVE_MEMORY, false, 4, false},
    {"memset", MOVE_MEMORY, false, 4, false},
    {"memmove", MOVE_MEMORY, true, 4, false},
    {"fma", FLOAT_OPERATION, IR_FMA, 3, false},
    {"fabs", FLOAT_OPERATION, IR_FABS, 1, false},
    {"sqrt", FLOAT_OPERATION, IR_FSQRT, 1, false},
    {"floor", FLOAT_OPERATION, IR_FFLOOR, 1, false},
    {"ceil", FLOAT_OPERATION, IR_FCEIL, 1, false},
    {"trunc", FLOAT_OPERATION, IR_FTRUNC, 1, false},
    {"rint", FLOAT_OPERATION, IR_FRINT, 1, false},
    {"nearbyint", FLOAT_OPERATION, IR_FRINT, 1, false},
    {"roundeven", FLOAT_OPERATION, IR_FRINT, 1, false},
    {"minnum", FLOAT_OPERATION, IR_FMIN, 2, false},
    {"maxnum", FLOAT_OPERATION, IR_FMAX, 2, false},
    {"minimumnum", FLOAT_OPERATION, IR_FMIN, 2, false},
    {"maximumnum", FLOAT_OPERATION, IR_FMAX, 2, false},
    {"minimum", FLOAT_EXTREME, IR_FMIN, 2, false},
    {"maximum", FLOAT_EXTREME, IR_FMAX, 2, false},
    {"is.fpclass", FLOAT_CLASS, 0, 1, false},
    {"umin", INTEGER_OPERATION, IR_UMIN, 2, false},
    {"umax", INTEGER_OPERATION, IR_UMAX, 2, false},
    {"smin", INTEGER_OPERATION, IR_SMIN, 2, true},
    {"smax", INTEGER_OPERATION, IR_SMAX, 2, true},
    {"abs", ABSOLUTE, 0, 1, true},
    {"ctlz", COUNT_BITS, IR_CLZ, 1, false},
    {"cttz", COUNT_BITS, IR_CTZ, 1, false},
    {"ctpop", COUNT_BITS, IR_POPCOUNT, 1, false},
    {"bitreverse", REVERSE, IR_BITREVERSE, 1, false},
    {"bswap", REVERSE, 0, 1, false},
    {"ucmp", THREE_WAY, IR_ULT, 2, false},
    {"scmp", THREE_WAY, IR_SLT, 2, true},
    {"uadd.sat", SATURATING, IR_ADD, 2, false},
    {"usub.sat", SATURATING, IR_SUB, 2, false},
    {"sadd.sat", SATURATING, IR_ADD, 2, true},
    {"ssub.sat", SATURATING, IR_SUB, 2, true},
    {"uadd.with.overflow", OVERFLOWING, IR_ADD, 2, false},
    {"usub.with.overflow", OVERFLOWING, IR_SUB, 2, false},
    {"umul.with.overflow", OVERFLOWING, IR_MUL, 2, false},
    {"sadd.with.overflow", OVERFLOWING, IR_ADD, 2, true},
    {"ssub.with.overflow", OVERFLOWING, IR_SUB, 2, true},
    {"smul.with.overflow", OVERFLOWING, IR_MUL, 2, true},
    {"vector.reduce.add", REDUCE, IR_ADD, 1, false},
    {"vector.reduce.mul", REDUCE, IR_MUL, 1, false},
    {"vector.reduce.and", REDUCE, IR_AND, 1, false},
    {"vector.reduce.or", REDUCE, IR_OR, 1, false},
    {"vector.reduce.xor", REDUCE, IR_XOR, 1, false},
    {"vector.reduce.umin", REDUCE, IR_UMIN, 1, false},
    {"vector.reduce.umax", REDUCE, IR_UMAX, 1, false},
    {"vector.reduce.smin", REDUCE, IR_SMIN, 1, true},
    {"vector.reduce.smax", REDUCE, IR_SMAX, 1, true},
    {"vector.reduce.fmin", REDUCE, IR_FMIN, 1, false},
    {"vector.reduce.fmax", REDUCE, IR_FMAX, 1, false},
    {"vector.reduce.fadd", REDUCE, IR_FADD, 2, false},
    {"vector.reduce.fmul", REDUCE, IR_FMUL, 2, false},
    {"expect", IDENTITY, 0, 1, false},
};

/* Those that are OpenCL builtins of the same name. */
static const Word builtins[] = {"copysign", "round", "ldexp", "pow",  "exp",  "exp2", "exp10",
                                "log",      "log2",  "log10", "sin",  "cos",  "tan",  "asin",
                                "acos",     "atan",  "atan2", "sinh", "cosh", "tanh"};

int llvm_find_intrinsic(const Call *call, const char *prefix, const void *rows, size_t row_size,
                        size_t count)
{
    const char *name = call->callee.text + strlen(prefix);
    size_t length = call->callee.length - strlen(prefix);
    for (size_t i = 0; length && i < count; i++) {
        const char *row = (const char *)rows + i * row_size;
        if (*row == *name && text_starts_with(name, length, row) &&
            (length == strlen(row) || name[strlen(row)] == '.'))
            return (int)i;
    }
    return -1;
}

void llvm_unknown_intrinsic(Reader *reader, const Call *call)
{
    FAIL_AT(reader, call->callee, "the intrinsic '%.*s' is not supported", SPELLING(call->callee));
}

/* Each class is a range of bit patterns, once the sign is put aside. */
static IrValue is_in_classes(Reader *reader, const Call *call, Value x)
{
    enum {
        SIGNALLING,
        QUIET,
        FIRST_NEGATIVE,
        FIRST_POSITIVE = 6,
        CLASS_COUNT = 10
    };
    IrBuilder *builder = &reader->builder;
    uint64_t wanted = 0;
    llvm_check_call(reader, call,
                    call->arguments.count == 2 &&
                        llvm_is_integer(llvm_argument(call, 1).type, 32) &&
                        llvm_is_constant(reader, *llvm_argument(call, 1).scalars, &wanted));
    unsigned bits = x.type->bits, fraction = (unsigned[]){10, 23, 52}[x.type->held_in - IR_B16];
    uint64_t sign = UINT64_C(1) << (bits - 1), normal = UINT64_C(1) << fraction;
    uint64_t infinity = sign - normal;
    const uint64_t starts[] = {0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign};
    IrValue magnitude = ir_binary_const(builder, IR_AND, *x.scalars, sign - 1);
    IrValue result = ir_const(builder->function, IR_B1, 0);
    for (unsigned class = 0; class < CLASS_COUNT; class ++) {
        if (!(wanted >> class & 1))
            continue;
        bool is_nan = class <= QUIET, is_negative = !is_nan && class < FIRST_POSITIVE;
        unsigned range = is_negative ? FIRST_POSITIVE - 1 - class : class - FIRST_POSITIVE;
        range = is_nan ? 4 + class : range;
        IrValue distance = ir_binary_const(builder, IR_SUB, is_nan ? magnitude : *x.scalars,
                                           starts[range] + (is_negative ? sign : 0));
        result = ir_binary(
            builder, IR_OR, result,
            ir_binary_const(builder, IR_ULT, distance, starts[range + 1] - starts[range]));
    }
    return result;
}

static IrValue float_extreme(IrBuilder *builder, IrOp op, IrValue a, IrValue b)
{
    IrValue result = ir_binary(builder, op, a, b);
    result = ir_ternary(builder, IR_SELECT, ir_binary(builder, IR_FNE, a, a), a, result);
    return ir_ternary(builder, IR_SELECT, ir_binary(builder, IR_FNE, b, b), b, result);
}

static Value constant(Reader *reader, const Type *type, uint64_t bits)
{
    return llvm_narrow(reader, type, ir_const(reader->builder.function, IR_B64, bits));
}

static Value operate(Reader *reader, IrOp op, Value a, Value b)
{
    return llvm_integer_operation(reader, op, 0, a, b);
}

static Value count_bits(Reader *reader, IrOp op, Value x)
{
    IrBuilder *builder = &reader->builder;
    IrValue value = llvm_widen(reader, x, false);
    unsigned spare = ir_type_bits(ir_type_of(builder->function, value)) - x.type->bits;
    if (op == IR_CTZ && spare)
        value = ir_binary_const(builder, IR_OR, value, UINT64_C(1) << x.type->bits);
    value = ir_unary(builder, op, value);
    return llvm_narrow(reader, x.type,
                       op == IR_CLZ ? ir_binary_const(builder, IR_SUB, value, spare) : value);
}

static Value reverse_bits(Reader *reader, Value x)
{
    IrBuilder *builder = &reader->builder;
    IrValue value = ir_unary(builder, IR_BITREVERSE, llvm_widen(reader, x, false));
    unsigned spare = ir_type_bits(ir_type_of(builder->function, value)) - x.type->bits;
    return llvm_narrow(reader, x.type, ir_binary_const(builder, IR_LSHR, value, spare));
}

static Value swap_bytes(Reader *reader, Value x)
{
    IrBuilder *builder = &reader->builder;
    llvm_require(reader, x.type->bits % 16 == 0, "'llvm.bswap' takes an even number of bytes");
    if (x.type->bits == 32) {
        IrValue word = *x.scalars, eight = ir_const(builder->function, IR_B32, 8);
        IrValue right = ir_ternary(builder, IR_FUNNEL, word, word, eight);
        IrValue left =
            ir_ternary(builder, IR_FUNNEL, word, word, ir_const(builder->function, IR_B32, 24));
        right = ir_binary_const(builder, IR_AND, right, 0xff00ff00);
        left = ir_binary_const(builder, IR_AND, left, 0x00ff00ff);
        return llvm_scalar(reader, x.type, ir_binary(builder, IR_OR, right, left));
    }
    const Type *unit = llvm_integer_type(reader, x.type->bits % 32 ? 8 : 32);
    uint32_t count = x.type->bits / unit->bits;
    Value units = llvm_reinterpret(reader, x, llvm_vector_type(reader, unit, count));
    Value swapped = llvm_new_value(reader, units.type);
    for (uint32_t i = 0; i < count; i++) {
        Value part = llvm_part(units, count - 1 - i);
        llvm_set_part(swapped, i, unit->bits == 8 ? part : swap_bytes(reader, part));
    }
    return llvm_reinterpret(reader, swapped, x.type);
}

static Value funnel(Reader *reader, IrOp direction, const Value *x)
{
    IrBuilder *builder = &reader->builder;
    const Type *type = x[0].type;
    Value width = constant(reader, type, type->bits), kept = x[direction == IR_LSHR];
    if (type->bits == 1)
        return kept;
    Value count = is_power_of_two(type->bits)
                      ? operate(reader, IR_AND, x[2], constant(reader, type, type->bits - 1))
                      : operate(reader, IR_UREM, x[2], width);
    Value right = direction == IR_LSHR ? count : operate(reader, IR_SUB, width, count), mixed;
    if (llvm_scalar_kind(type, false)) {
        mixed = llvm_scalar(reader, type,
                            ir_ternary(builder, IR_FUNNEL, *x[0].scalars, *x[1].scalars,
                                       ir_resize(builder, IR_B32, *right.scalars, false)));
        if (direction == IR_LSHR || *x[0].scalars == *x[1].scalars)
            return mixed;
    } else {
        Value high = operate(reader, IR_SHL, x[0], operate(reader, IR_SUB, width, right));
        mixed = operate(reader, IR_OR, high, operate(reader, IR_LSHR, x[1], right));
    }
    return llvm_select(reader, ir_binary_const(builder, IR_EQ, *count.scalars, 0), kept, mixed);
}

/* Whether the true result doesn't fit. `wrapped` is what does. */
static IrValue overflows(Reader *reader, const Intrinsic *intrinsic, const Value *x, Value wrapped)
{
    const Type *type = wrapped.type;
    bool is_signed = intrinsic->is_signed;
    if (intrinsic->op == IR_MUL) {
        const Type *twice = llvm_integer_type(reader, 2 * type->bits);
        Value first = llvm_resize(reader, x[0], twice, is_signed);
        Value exact = operate(reader, IR_MUL, first, llvm_resize(reader, x[1], twice, is_signed));
        return llvm_compare_integers(reader, IR_NE, exact,
                                     llvm_resize(reader, wrapped, twice, is_signed));
    }
    IrOp less = is_signed ? IR_SLT : IR_ULT;
    IrValue went_back = intrinsic->op == IR_ADD
                            ? llvm_compare_integers(reader, less, wrapped, x[0])
                            : llvm_compare_integers(reader, less, x[0], wrapped);
    if (!is_signed)
        return went_back;
    return ir_binary(&reader->builder, IR_XOR, went_back,
                     llvm_compare_integers(reader, IR_SLT, x[1], llvm_zero(reader, type)));
}

static Value saturate(Reader *reader, const Intrinsic *intrinsic, const Value *x)
{
    const Type *type = x[0].type;
    Value wrapped = operate(reader, intrinsic->op, x[0], x[1]);
    Value limit = constant(reader, type, intrinsic->op == IR_ADD ? UINT64_MAX : 0);
    if (intrinsic->is_signed) {
        Value sign = operate(reader, IR_ASHR, x[0], constant(reader, type, type->bits - 1));
        limit = operate(reader, IR_XOR, sign, constant(reader, type, low_mask(type->bits - 1)));
    }
    return llvm_select(reader, overflows(reader, intrinsic, x, wrapped), limit, wrapped);
}

static Value compare_three_ways(Reader *reader, IrOp less, const Value *x, const Type *type)
{
    Value above = llvm_narrow(reader, type, llvm_compare_integers(reader, less, x[1], x[0]));
    Value below = llvm_narrow(reader, type, llvm_compare_integers(reader, less, x[0], x[1]));
    return operate(reader, IR_SUB, above, below);
}

static Value compute_lane(Reader *reader, const Call *call, const Intrinsic *intrinsic,
                          const Value *x)
{
    const Type *type = x[0].type;
    IrOp op = intrinsic->op;
    switch (intrinsic->kind) {
    case FLOAT_OPERATION:
        return llvm_scalar(reader, type,
                           llvm_float_operation(reader, op, call->flags, *x[0].scalars,
                                                x[1].type ? *x[1].scalars : 0,
                                                x[2].type ? *x[2].scalars : 0));
    case FLOAT_EXTREME:
        return llvm_scalar(reader, type,
                           float_extreme(&reader->builder, op, *x[0].scalars, *x[1].scalars));
    case FLOAT_CLASS:
        return llvm_scalar(reader, llvm_integer_type(reader, 1), is_in_classes(reader, call, x[0]));
    case ABSOLUTE:
        return operate(reader, IR_SMAX, x[0],
                       operate(reader, IR_SUB, llvm_zero(reader, type), x[0]));
    case COUNT_BITS:
        return count_bits(reader, op, x[0]);
    case REVERSE:
        return op ? reverse_bits(reader, x[0]) : swap_bytes(reader, x[0]);
    case FUNNEL:
        return funnel(reader, op, x);
    case THREE_WAY:
        llvm_check_call(reader, call,
                        llvm_is_made_of(call->result, TYPE_INTEGER) &&
                            call->result->element->scalars == 1);
        return compare_three_ways(reader, op, x, call->result->element);
    case SATURATING:
        return saturate(reader, intrinsic, x);
    default:
        return operate(reader, op, x[0], x[1]);
    }
}

static Value compute_lanes(Reader *reader, const Call *call, const Intrinsic *intrinsic)
{
    const Type *type = llvm_argument(call, 0).type;
    Value result = llvm_new_value(reader, call->result), values = result;
    bool fits = llvm_is_made_of(type, intrinsic->kind <= FLOAT_CLASS ? TYPE_FLOAT : TYPE_INTEGER) &&
                (type->element->scalars == 1 || (intrinsic->kind == REVERSE && !intrinsic->op));
    if (intrinsic->kind == OVERFLOWING) {
        const Type *pair[] = {type, llvm_shaped_like(reader, type, llvm_integer_type(reader, 1))};
        llvm_check_call(reader, call, call->result == llvm_struct_type(reader, pair, 2, false));
        values = llvm_part(result, 0);
    }
    for (uint32_t i = 1; i < intrinsic->operands; i++)
        fits &= llvm_argument(call, i).type == type;
    llvm_check_call(reader, call,
                    fits && !llvm_is_aggregate(values.type) && values.type->count == type->count);
    for (uint32_t lane = 0; lane < type->count; lane++) {
        Value x[IR_INLINE_ARGS] = {{0}};
        for (uint32_t i = 0; i < intrinsic->operands; i++)
            x[i] = llvm_part(llvm_argument(call, i), lane);
        Value computed = compute_lane(reader, call, intrinsic, x);
        llvm_check_call(reader, call, computed.type == values.type->element);
        llvm_set_part(values, lane, computed);
        if (intrinsic->kind == OVERFLOWING)
            llvm_part(result, 1).scalars[lane] = overflows(reader, intrinsic, x, computed);
    }
    return result;
}

/* With two operands, the first is the value to start from. */
static Value reduce(Reader *reader, const Call *call, const Intrinsic *intrinsic)
{
    IrOp op = intrinsic->op;
    bool has_start = intrinsic->operands == 2, is_float = ir_op_is(op, IR_FLOAT);
    Value vector = llvm_argument(call, has_start);
    llvm_check_call(reader, call,
                    llvm_is_made_of(vector.type, is_float ? TYPE_FLOAT : TYPE_INTEGER));
    Value total = has_start ? llvm_argument(call, 0) : llvm_part(vector, 0);
    llvm_check_call(reader, call, total.type == call->result && total.type == vector.type->element);
    for (uint32_t i = !has_start; i < vector.type->count; i++) {
        total = is_float ? llvm_scalar(reader, total.type,
                                       llvm_float_operation(reader, op, call->flags, *total.scalars,
                                                            vector.scalars[i], 0))
                         : operate(reader, op, total, llvm_part(vector, i));
    }
    return total;
}

/* Older versions put a size before the pointer, which may be less than the variable's. */
static void start_lifetime(Reader *reader, const Call *call)
{
    Value pointer = llvm_argument(call, call->arguments.count - 1), size = llvm_argument(call, 0);
    const IrFunction *function = reader->builder.function;
    const IrInst *address = ir_inst(function, llvm_pointer(reader, pointer, 1).address);
    uint64_t bytes = UINT64_MAX;
    if (llvm_is_integer(size.type, 64) && !llvm_is_constant(reader, *size.scalars, &bytes))
        return;
    if (address->op == IR_SLOT && bytes >= function->slots.items[address->index].size)
        ir_marker(&reader->builder, IR_FORGET, address->index);
}

Value llvm_call_intrinsic(Reader *reader, const Call *call)
{
    int found = FIND_INTRINSIC(call, "llvm.", intrinsics);
    if (found < 0) {
        found = FIND_INTRINSIC(call, "llvm.", builtins);
        if (found < 0)
            llvm_unknown_intrinsic(reader, call);
        return llvm_call_on_lanes(reader, call, builtins[found]);
    }
    const Intrinsic *intrinsic = &intrinsics[found];
    llvm_check_call(reader, call, call->arguments.count >= intrinsic->operands);
    switch (intrinsic->kind) {
    case REDUCE:
        return reduce(reader, call, intrinsic);
    case IDENTITY:
        llvm_check_call(reader, call, call->result == llvm_argument(call, 0).type);
        return llvm_argument(call, 0);
    case MOVE_MEMORY:
        llvm_move_memory(reader, call, intrinsic->op);
        return llvm_nothing(reader);
    case LIFETIME:
        start_lifetime(reader, call);
        return llvm_nothing(reader);
    default:
        return compute_lanes(reader, call, intrinsic);
    }
}
