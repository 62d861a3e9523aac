/* Operators: the types of their operands and results, and the IR operations that they stand for. */
#include "front/clc/check/checker.h"

#include "ir/evaluate.h"

#define COST_OF_DIVISION 16

typedef struct Operator {
    uint8_t for_signed, for_unsigned, for_float; /* IrOp; IR_NOP where it doesn't apply */
    bool swaps;
} Operator;

static const Operator operators[TOKEN_KIND_COUNT] = {
    [TOKEN_STAR] = {IR_MUL, IR_MUL, IR_FMUL, false},
    [TOKEN_SLASH] = {IR_SDIV, IR_UDIV, IR_FDIV, false},
    [TOKEN_PERCENT] = {IR_SREM, IR_UREM, IR_NOP, false},
    [TOKEN_PLUS] = {IR_ADD, IR_ADD, IR_FADD, false},
    [TOKEN_MINUS] = {IR_SUB, IR_SUB, IR_FSUB, false},
    [TOKEN_SHL] = {IR_SHL, IR_SHL, IR_NOP, false},
    [TOKEN_SHR] = {IR_ASHR, IR_LSHR, IR_NOP, false},
    [TOKEN_AMP] = {IR_AND, IR_AND, IR_NOP, false},
    [TOKEN_CARET] = {IR_XOR, IR_XOR, IR_NOP, false},
    [TOKEN_PIPE] = {IR_OR, IR_OR, IR_NOP, false},
    [TOKEN_LT] = {IR_SLT, IR_ULT, IR_FLT, false},
    [TOKEN_GT] = {IR_SLT, IR_ULT, IR_FLT, true},
    [TOKEN_LE] = {IR_SLE, IR_ULE, IR_FLE, false},
    [TOKEN_GE] = {IR_SLE, IR_ULE, IR_FLE, true},
    [TOKEN_EQ] = {IR_EQ, IR_EQ, IR_FEQ, false},
    [TOKEN_NE] = {IR_NE, IR_NE, IR_FNE, false},
};

static IrOp operation_for(TokenKind op, const Type *type)
{
    if (scalar_is_float(type->scalar))
        return operators[op].for_float;
    return scalar_is_signed_integer(type->scalar) ? operators[op].for_signed
                                                  : operators[op].for_unsigned;
}

static _Noreturn void fail_operands(Checker *checker, TokenKind op, const Expr *left,
                                    const Expr *right, SourceLoc loc)
{
    CHECK_FAIL(checker, loc, "invalid operands to '%s' ('%s' and '%s')", token_kind_text(op),
               checker_text(checker, left->type), checker_text(checker, right->type));
}

static bool is_integer_division(IrOp op)
{
    return op == IR_SDIV || op == IR_UDIV || op == IR_SREM || op == IR_UREM;
}

/* Folds, or makes the node. */
static Expr *operate(Checker *checker, IrOp op, bool swaps, Type *type, Expr *left, Expr *right,
                     SourceLoc loc)
{
    bool divides = is_integer_division(op);
    if (right->kind == EXPR_CONST && divides && !right->bits) {
        CHECK_WARN(checker, loc, "division by zero is undefined");
    } else if (right->kind == EXPR_CONST && left->kind == EXPR_CONST && op != IR_PTRADD) {
        uint64_t args[IR_INLINE_ARGS] = {0};
        args[swaps] = left->bits;
        args[!swaps] = right->bits;
        return check_constant(checker, type,
                              ir_evaluate(op, type_to_ir(type), type_to_ir(left->type), args));
    }
    Expr *expr = expr_create(checker, EXPR_BINARY, type, loc);
    expr->op = op;
    expr->left = left;
    expr->right = right;
    expr->cost = cost_sum(left->cost + right->cost,
                          divides || op == IR_FDIV ? COST_OF_DIVISION : type->components);
    if (swaps)
        expr->flags = EXPR_SWAPPED;
    else if ((op == IR_FADD || op == IR_FSUB) && checker->may_contract)
        expr->flags = EXPR_MAY_FUSE;
    return expr;
}

/* The scalar kinds are in order of rank. A scalar beside a vector may not outrank its elements. */
static Type *common_type(Checker *checker, TokenKind op, const Expr *left, const Expr *right,
                         SourceLoc loc)
{
    Type *a = left->type->plain, *b = right->type->plain;
    if (a->kind == TYPE_SCALAR && b->kind == TYPE_SCALAR)
        return checker_scalar(checker, MAX(MAX(a->scalar, b->scalar), SCALAR_I32));
    if (a->kind != TYPE_VECTOR)
        SWAP(Type *, a, b);
    if (a->kind != TYPE_VECTOR || (b != a && b->kind != TYPE_SCALAR))
        fail_operands(checker, op, left, right, loc);
    if (b->scalar > a->scalar)
        CHECK_FAIL(checker, loc, "scalar operand '%s' has a greater rank than the elements of '%s'",
                   checker_text(checker, b), checker_text(checker, a));
    return a;
}

/* What comparing two vectors of this type gives. */
static Type *mask_type(Checker *checker, const Type *vector)
{
    ScalarKind kind = (ScalarKind)(SCALAR_I8 + 2 * log2_floor(vector->base->size));
    return type_vector(checker->types, kind, vector->components);
}

static Expr *as_int(Checker *checker, Expr *truth, SourceLoc loc)
{
    return check_convert(checker, truth, checker_scalar(checker, SCALAR_I32), loc);
}

static Expr *zero(Checker *checker)
{
    return check_constant(checker, checker_scalar(checker, SCALAR_I32), 0);
}

static Expr *compare(Checker *checker, TokenKind op, Type *type, Expr *left, Expr *right,
                     SourceLoc loc)
{
    bool is_vector = type->kind == TYPE_VECTOR;
    Type *result = is_vector ? mask_type(checker, type) : checker_scalar(checker, SCALAR_BOOL);
    left = check_convert(checker, left, type, loc);
    right = check_convert(checker, right, type, loc);
    Expr *truth =
        operate(checker, operation_for(op, type), operators[op].swaps, result, left, right, loc);
    return is_vector ? truth : as_int(checker, truth, loc);
}

/* The type that two pointers, or a pointer and a null, meet in. */
static Type *common_pointer(Checker *checker, TokenKind op, const Expr *left, const Expr *right,
                            SourceLoc loc)
{
    Type *a = left->type->plain, *b = right->type->plain;
    if (a->kind == TYPE_POINTER && expr_is_null_pointer(checker, right))
        return a;
    if (b->kind == TYPE_POINTER && expr_is_null_pointer(checker, left))
        return b;
    if (a->kind != TYPE_POINTER || b->kind != TYPE_POINTER)
        fail_operands(checker, op, left, right, loc);
    if (!space_contains(a->base->space, b->base->space))
        SWAP(Type *, a, b);
    if (!space_contains(a->base->space, b->base->space))
        fail_operands(checker, op, left, right, loc);

    Type *pointee = a->base;
    if (!types_compatible(checker->types, a->base, b->base)) {
        if (a->base->kind != TYPE_VOID && b->base->kind != TYPE_VOID)
            CHECK_WARN(checker, loc, "operands of '%s' point to different types ('%s' and '%s')",
                       token_kind_text(op), checker_text(checker, left->type),
                       checker_text(checker, right->type));
        pointee = checker_scalar(checker, SCALAR_NONE);
    }
    unsigned qualifiers = a->base->qualifiers | b->base->qualifiers;
    return type_pointer_to(checker->types,
                           type_qualified(checker->types, pointee, qualifiers, a->base->space));
}

static bool has_pointer(const Expr *left, const Expr *right)
{
    return left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER;
}

static Expr *comparison(Checker *checker, TokenKind op, Expr *left, Expr *right, SourceLoc loc)
{
    if (!has_pointer(left, right))
        return compare(checker, op, common_type(checker, op, left, right, loc), left, right, loc);
    const Expr *other = left->type->kind == TYPE_POINTER ? right : left;
    if (!type_is_integer(other->type) || expr_is_null_pointer(checker, other))
        return compare(checker, op, common_pointer(checker, op, left, right, loc), left, right,
                       loc);
    CHECK_WARN(checker, loc, "comparison between a pointer and an integer");
    return compare(checker, op, (other == left ? right : left)->type, left, right, loc);
}

static Expr *logical(Checker *checker, TokenKind token, Expr *left, Expr *right, SourceLoc loc)
{
    IrOp op = token == TOKEN_AND ? IR_AND : IR_OR;
    if (left->type->kind == TYPE_VECTOR || right->type->kind == TYPE_VECTOR) {
        Type *type = common_type(checker, token, left, right, loc);
        left = compare(checker, TOKEN_NE, type, left, zero(checker), loc);
        right = compare(checker, TOKEN_NE, type, right, zero(checker), loc);
        return operate(checker, op, false, left->type, left, right, loc);
    }
    left = check_condition(checker, left, loc);
    right = check_condition(checker, right, loc);
    if (left->kind == EXPR_CONST)
        return as_int(checker, left->bits == (op == IR_OR) ? left : right, loc);
    Expr *expr = expr_create(checker, EXPR_LOGICAL, left->type->plain, loc);
    expr->op = op;
    expr->left = left;
    expr->right = right;
    expr->cost = cost_sum(left->cost + right->cost, 1);
    return as_int(checker, expr, loc);
}

static bool has_integer_components(const Type *type)
{
    return type_is_arithmetic(type) && !scalar_is_float(type->scalar);
}

static Expr *shift(Checker *checker, TokenKind op, Expr *left, Expr *count, SourceLoc loc)
{
    unsigned components = left->type->components;
    if (!has_integer_components(left->type) || !has_integer_components(count->type) ||
        (count->type->kind == TYPE_VECTOR && count->type->components != components))
        fail_operands(checker, op, left, count, loc);
    left = check_promote(checker, left, loc);
    if (count->type->size != 4 || components > 1 || count->type->kind == TYPE_VECTOR)
        count =
            check_convert(checker, count, type_vector(checker->types, SCALAR_U32, components), loc);
    return operate(checker, operation_for(op, left->type), false, left->type->plain, left, count,
                   loc);
}

static Expr *pointer_difference(Checker *checker, Expr *left, Expr *right, SourceLoc loc)
{
    if (!types_compatible(checker->types, left->type->base, right->type->base))
        fail_operands(checker, TOKEN_MINUS, left, right, loc);
    Type *pointer = common_pointer(checker, TOKEN_MINUS, left, right, loc);
    Type *distance = checker_scalar(checker, pointer->size == 4 ? SCALAR_I32 : SCALAR_I64);
    Type *address = checker_scalar(checker, pointer->scalar);
    left = check_convert(checker, check_convert(checker, left, pointer, loc), address, loc);
    right = check_convert(checker, check_convert(checker, right, pointer, loc), address, loc);
    Expr *bytes = check_convert(checker, operate(checker, IR_SUB, false, address, left, right, loc),
                                distance, loc);

    /* The division is exact, so a shift will do. */
    uint32_t size = pointer->base->size;
    Expr *steps = is_power_of_two(size)
                      ? shift(checker, TOKEN_SHR, bytes,
                              check_constant(checker, distance, log2_floor(size)), loc)
                      : check_binary(checker, TOKEN_SLASH, bytes,
                                     check_constant(checker, distance, size), loc);
    return check_convert(checker, steps, checker_scalar(checker, SCALAR_I64), loc);
}

static Expr *pointer_sum(Checker *checker, TokenKind op, Expr *left, Expr *right, SourceLoc loc)
{
    bool is_reversed = op == TOKEN_PLUS && left->type->kind != TYPE_POINTER;
    Expr *pointer = is_reversed ? right : left, *steps = is_reversed ? left : right;
    if (pointer->type->kind != TYPE_POINTER)
        fail_operands(checker, op, left, right, loc);
    check_steppable(checker, pointer->type, loc);
    if (op == TOKEN_MINUS && steps->type->kind == TYPE_POINTER)
        return pointer_difference(checker, left, right, loc);
    if (!type_is_integer(steps->type))
        fail_operands(checker, op, left, right, loc);
    if (op == TOKEN_MINUS) {
        steps = check_convert(checker, steps, checker_scalar(checker, pointer->type->scalar), loc);
        steps = check_unary(checker, TOKEN_MINUS, steps, loc);
    }
    return operate(checker, IR_PTRADD, false, pointer->type->plain, pointer, steps, loc);
}

Expr *check_binary(Checker *checker, TokenKind op, Expr *left, Expr *right, SourceLoc loc)
{
    left = check_value(checker, left, loc);
    right = check_value(checker, right, loc);
    if (op == TOKEN_SHL || op == TOKEN_SHR)
        return shift(checker, op, left, right, loc);
    if (op == TOKEN_AND || op == TOKEN_OR)
        return logical(checker, op, left, right, loc);
    if (ir_op_is(operators[op].for_signed, IR_COMPARISON))
        return comparison(checker, op, left, right, loc);
    if ((op == TOKEN_PLUS || op == TOKEN_MINUS) && has_pointer(left, right))
        return pointer_sum(checker, op, left, right, loc);

    Type *type = common_type(checker, op, left, right, loc);
    IrOp operation = operation_for(op, type);
    if (operation == IR_NOP)
        fail_operands(checker, op, left, right, loc);
    left = check_convert(checker, left, type, loc);
    right = check_convert(checker, right, type, loc);
    return operate(checker, operation, false, type, left, right, loc);
}

static Expr *operate_on_one(Checker *checker, IrOp op, Expr *operand, SourceLoc loc)
{
    Type *type = operand->type->plain;
    if (operand->kind == EXPR_CONST) {
        uint64_t args[IR_INLINE_ARGS] = {operand->bits};
        return check_constant(checker, type,
                              ir_evaluate(op, type_to_ir(type), type_to_ir(type), args));
    }
    Expr *expr = expr_create(checker, EXPR_UNARY, type, loc);
    expr->op = op;
    expr->left = operand;
    expr->cost = cost_sum(operand->cost, op == IR_NOT);
    return expr;
}

static Expr *negate(Checker *checker, Expr *value, SourceLoc loc)
{
    Type *type = value->type->plain;
    if (!scalar_is_float(type->scalar))
        return operate(checker, IR_SUB, false, type,
                       check_convert(checker, zero(checker), type, loc), value, loc);
    /* -(a * b) is a * -b exactly, which leaves a product for a sum to fuse with. */
    if (value->kind == EXPR_BINARY && value->op == IR_FMUL)
        return operate(checker, IR_FMUL, false, type, value->left,
                       operate_on_one(checker, IR_FNEG, value->right, loc), value->loc);
    return operate_on_one(checker, IR_FNEG, value, loc);
}

Expr *check_unary(Checker *checker, TokenKind op, Expr *operand, SourceLoc loc)
{
    operand = check_value(checker, operand, loc);
    Type *type = operand->type;
    if (op == TOKEN_BANG && type->kind == TYPE_VECTOR)
        return compare(checker, TOKEN_EQ, type, operand, zero(checker), loc);
    if (op == TOKEN_BANG) {
        Expr *truth = check_condition(checker, operand, loc);
        return as_int(checker, operate_on_one(checker, IR_NOT, truth, loc), loc);
    }
    if (op == TOKEN_TILDE ? !has_integer_components(type) : !type_is_arithmetic(type))
        CHECK_FAIL(checker, loc, "invalid operand to '%s' ('%s')", token_kind_text(op),
                   checker_text(checker, type));
    if (op == TOKEN_PLUS)
        return check_cast(checker, operand, check_promoted_type(checker, type), loc);
    operand = check_promote(checker, operand, loc);
    return op == TOKEN_MINUS ? negate(checker, operand, loc)
                             : operate_on_one(checker, IR_NOT, operand, loc);
}

Expr *check_comma(Checker *checker, Expr *left, Expr *right, SourceLoc loc)
{
    right = check_value(checker, right, loc);
    Expr *expr = expr_create(checker, EXPR_COMMA, right->type->plain, loc);
    expr->left = check_value(checker, left, loc);
    expr->right = right;
    return expr;
}

static Type *choice_type(Checker *checker, const Expr *a, const Expr *b, SourceLoc loc)
{
    if (a->type->kind == TYPE_VOID || b->type->kind == TYPE_VOID)
        return checker_scalar(checker, SCALAR_NONE);
    if (a->type->plain == b->type->plain && a->type->kind != TYPE_SCALAR)
        return a->type->plain;
    return has_pointer(a, b) ? common_pointer(checker, TOKEN_QUESTION, a, b, loc)
                             : common_type(checker, TOKEN_QUESTION, a, b, loc);
}

/* Scalars that a vector chooses between aren't promoted. */
static Type *vector_choice_type(Checker *checker, const Type *mask, const Expr *a, const Expr *b,
                                SourceLoc loc)
{
    Type *type = common_type(checker, TOKEN_QUESTION, a, b, loc);
    if (type->kind == TYPE_SCALAR)
        type = type_vector(checker->types, MAX(MAX(a->type->scalar, b->type->scalar), SCALAR_I8),
                           mask->components);
    if (type->components != mask->components || type->size != mask->size)
        CHECK_FAIL(checker, loc, "condition '%s' and result '%s' differ in shape",
                   checker_text(checker, mask), checker_text(checker, type));
    return type;
}

Expr *check_conditional(Checker *checker, Expr *condition, Expr *if_true, Expr *if_false,
                        SourceLoc loc)
{
    condition = check_value(checker, condition, loc);
    if_true = check_value(checker, if_true, loc);
    if_false = check_value(checker, if_false, loc);
    if (scalar_is_float(condition->type->scalar))
        CHECK_FAIL(checker, loc, "the condition of '?' cannot be of floating-point type '%s'",
                   checker_text(checker, condition->type));
    Type *type;
    if (condition->type->kind == TYPE_VECTOR) {
        type = vector_choice_type(checker, condition->type, if_true, if_false, loc);
    } else {
        condition = check_condition(checker, condition, loc);
        type = choice_type(checker, if_true, if_false, loc);
    }
    if_true = check_convert(checker, if_true, type, loc);
    if_false = check_convert(checker, if_false, type, loc);
    if (condition->kind == EXPR_CONST)
        return check_cast(checker, condition->bits ? if_true : if_false, type, loc);

    Expr *expr = expr_with_operands(checker, EXPR_CONDITIONAL, type, loc, 2);
    expr->left = condition;
    expr->operands[0] = if_true;
    expr->operands[1] = if_false;
    if (type->components)
        expr->cost = cost_sum(condition->cost + if_true->cost + if_false->cost, type->components);
    return expr;
}
