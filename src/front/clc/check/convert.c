/* Conversions: which are allowed implicitly or by a cast, and the nodes that make them. */
#include "front/clc/check/checker.h"

Expr *check_value_slow(Checker *checker, Expr *expr, SourceLoc loc)
{
    const Type *type = expr->type;
    if (type->kind == TYPE_ARRAY)
        return check_decay(checker, expr, loc);
    if (expr->kind == EXPR_VARIABLE && expr->symbol->is_foldable)
        return expr->symbol->initializer;
    if (type->kind == TYPE_SCALAR && check_known_value(expr)->kind == EXPR_CONST)
        return check_known_value(expr);
    if (type->kind == TYPE_RECORD && !type->is_complete)
        CHECK_FAIL(checker, loc, "type '%s' is incomplete", checker_text(checker, type));
    if (type->scalar == SCALAR_F16 && type->kind == TYPE_SCALAR && expr->kind == EXPR_INDEX &&
        !checker->allows_half)
        CHECK_FAIL(checker, expr->loc, "reading a 'half' needs cl_khr_fp16 enabled, or vload_half");
    return expr;
}

static Expr *wrap(Checker *checker, ExprKind kind, Expr *value, Type *to, SourceLoc loc)
{
    Expr *expr = expr_create(checker, kind, to, loc);
    expr->left = value;
    expr->cost = cost_sum(value->cost, value->type->size != to->size);
    return expr;
}

Expr *check_convert(Checker *checker, Expr *value, Type *to, SourceLoc loc)
{
    to = to->plain;
    if (value->type->plain == to)
        return value;
    if (to->kind == TYPE_VECTOR && value->type->kind != TYPE_VECTOR)
        value = check_convert(checker, value, to->base, loc);
    else if (value->kind == EXPR_CONST && to->kind != TYPE_VOID)
        return check_fold_conversion(checker, value, to);
    /* A comparison is a bool that was made an int. */
    if (to->scalar == SCALAR_BOOL && value->kind == EXPR_CONVERT &&
        value->left->type->scalar == SCALAR_BOOL && value->type->kind == TYPE_SCALAR)
        return value->left;
    return wrap(checker, EXPR_CONVERT, value, to, loc);
}

Type *check_promoted_type(const Checker *checker, Type *type)
{
    bool is_narrow = type->kind == TYPE_SCALAR && type->scalar < SCALAR_I32;
    return is_narrow ? checker_scalar(checker, SCALAR_I32) : type->plain;
}

Expr *check_promote(Checker *checker, Expr *value, SourceLoc loc)
{
    return check_convert(checker, value, check_promoted_type(checker, value->type), loc);
}

Expr *check_condition(Checker *checker, Expr *expr, SourceLoc loc)
{
    expr = check_value(checker, expr, loc);
    if (expr->type->kind != TYPE_SCALAR && expr->type->kind != TYPE_POINTER)
        CHECK_FAIL(checker, loc, "a condition must be a scalar, not '%s'",
                   checker_text(checker, expr->type));
    return check_convert(checker, expr, checker_scalar(checker, SCALAR_BOOL), loc);
}

/* Whether pointers at the same depth in the two types lead to different spaces. */
static bool differ_in_nested_space(const Type *a, const Type *b)
{
    for (; a->kind == TYPE_POINTER && b->kind == TYPE_POINTER; a = a->base, b = b->base) {
        if (a->base->space != b->base->space)
            return true;
    }
    return false;
}

static Conversion classify_pointees(const Checker *checker, const Type *from, const Type *to)
{
    if (!space_contains(to->space, from->space))
        return CONVERSION_NONE;
    bool is_same = types_compatible(checker->types, from, to);
    if (!is_same && from->kind != TYPE_VOID && to->kind != TYPE_VOID) {
        if (differ_in_nested_space(from, to))
            return CONVERSION_NONE;
        bool are_alike = type_is_integer(from) && type_is_integer(to) && from->size == to->size;
        return are_alike ? CONVERSION_CHANGES_SIGN : CONVERSION_CHANGES_POINTEE;
    }
    if (from->qualifiers & ~to->qualifiers & QUALIFIERS_OF_ACCESS)
        return CONVERSION_DROPS_QUALIFIERS;
    if (!is_same)
        return CONVERSION_STANDARD;
    bool is_exact = from->qualifiers == to->qualifiers && from->space == to->space;
    return is_exact ? CONVERSION_EXACT : CONVERSION_ADDS_QUALIFIERS;
}

static Conversion classify_scalars(ScalarKind from, ScalarKind to)
{
    bool promotes = scalar_is_float(from) ? to > from : from < SCALAR_I32 && to == SCALAR_I32;
    return promotes ? CONVERSION_PROMOTES : CONVERSION_STANDARD;
}

Conversion check_classify(const Checker *checker, const Expr *value, const Type *to)
{
    const Type *from = value->type;
    if (from->plain == to->plain)
        return from->kind == TYPE_VOID ? CONVERSION_NONE : CONVERSION_EXACT;
    switch (to->kind) {
    case TYPE_SCALAR:
        if (from->kind == TYPE_SCALAR)
            return classify_scalars(from->scalar, to->scalar);
        return from->kind == TYPE_POINTER && to->scalar == SCALAR_BOOL ? CONVERSION_STANDARD
                                                                       : CONVERSION_NONE;
    case TYPE_VECTOR:
        return from->kind == TYPE_SCALAR ? CONVERSION_WIDENS : CONVERSION_NONE;
    case TYPE_POINTER:
    case TYPE_EVENT:
        if (expr_is_null_pointer(checker, value))
            return CONVERSION_STANDARD;
        return from->kind == TYPE_POINTER && to->kind == TYPE_POINTER
                   ? classify_pointees(checker, from->base, to->base)
                   : CONVERSION_NONE;
    default:
        return CONVERSION_NONE;
    }
}

/* A true bool fills a vector with -1, as a comparison of vectors would. */
static Expr *convert_as_cast(Checker *checker, Expr *value, Type *to, SourceLoc loc)
{
    if (to->kind == TYPE_VECTOR && value->type->scalar == SCALAR_BOOL)
        value = check_unary(checker, TOKEN_MINUS, value, loc);
    return check_convert(checker, value, to, loc);
}

static const char *conversion_warning(Conversion conversion)
{
    if (conversion == CONVERSION_DROPS_QUALIFIERS)
        return "discards qualifiers";
    return conversion == CONVERSION_CHANGES_SIGN ? "changes the sign of the pointee"
                                                 : "changes the type of the pointee";
}

Expr *check_implicit_slow(Checker *checker, Expr *expr, Type *to, SourceLoc loc, const char *action)
{
    Expr *value = check_value(checker, expr, loc);
    if (value->type->kind == TYPE_SCALAR && to->kind == TYPE_SCALAR)
        return check_convert(checker, value, to, loc);
    Conversion conversion = check_classify(checker, value, to);
    if (conversion == CONVERSION_NONE)
        CHECK_FAIL(checker, loc, "cannot convert '%s' to '%s' in %s",
                   checker_text(checker, value->type), checker_text(checker, to), action);
    if (conversion >= CONVERSION_DROPS_QUALIFIERS)
        CHECK_WARN(checker, loc, "converting '%s' to '%s' in %s %s",
                   checker_text(checker, value->type), checker_text(checker, to), action,
                   conversion_warning(conversion));
    /* Pointers to one space are the same bits, and nothing looks at a converted value's type. */
    if (value->type->kind == TYPE_POINTER && to->kind == TYPE_POINTER &&
        value->type->base->space == to->base->space && value->kind != EXPR_CONST)
        return value;
    return convert_as_cast(checker, value, to, loc);
}

static bool may_cast(const Checker *checker, const Expr *value, const Type *to)
{
    const Type *from = value->type;
    if (to->kind == TYPE_VOID || check_classify(checker, value, to) != CONVERSION_NONE)
        return true;
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER)
        return space_contains(from->base->space, to->base->space) ||
               space_contains(to->base->space, from->base->space);
    return (from->kind == TYPE_POINTER && type_is_integer(to)) ||
           (to->kind == TYPE_POINTER && type_is_integer(from));
}

Expr *check_cast(Checker *checker, Expr *expr, Type *to, SourceLoc loc)
{
    Expr *value = check_value(checker, expr, loc);
    if (!may_cast(checker, value, to)) {
        bool are_vectors = value->type->kind == TYPE_VECTOR && to->kind == TYPE_VECTOR;
        CHECK_FAIL(checker, loc, "cannot cast '%s' to '%s'%s", checker_text(checker, value->type),
                   checker_text(checker, to), are_vectors ? "; use convert_ or as_" : "");
    }
    value = convert_as_cast(checker, value, to, loc);
    if (value->flags & EXPR_IS_LVALUE)
        return wrap(checker, EXPR_CONVERT, value, to->plain, loc);
    return value;
}

static bool has_bits(const Type *type)
{
    return type->components && type->scalar != SCALAR_BOOL && type->kind != TYPE_EVENT;
}

Expr *check_reinterpret(Checker *checker, Expr *expr, Type *to, SourceLoc loc)
{
    Expr *value = check_value(checker, expr, loc);
    if (!has_bits(value->type) || !has_bits(to) || value->type->size != to->size)
        CHECK_FAIL(checker, loc, "cannot reinterpret '%s' as '%s'%s",
                   checker_text(checker, value->type), checker_text(checker, to),
                   value->type->size != to->size ? ", which has another size" : "");
    if (value->kind == EXPR_CONST && to->kind == TYPE_SCALAR)
        return check_constant(checker, to->plain, value->bits);
    return wrap(checker, EXPR_REINTERPRET, value, to->plain, loc);
}

Expr *check_vector_literal(Checker *checker, Type *type, const Argument *parts, uint32_t count,
                           SourceLoc loc)
{
    Expr *literal = expr_with_operands(checker, EXPR_VECTOR, type->plain, loc, count);
    literal->count = count;
    literal->cost = 1;
    uint64_t components = 0;
    for (uint32_t i = 0; i < count; i++) {
        Expr *part = check_value(checker, parts[i].value, parts[i].loc);
        if (part->type->kind != TYPE_VECTOR || part->type->scalar != type->scalar)
            part = check_implicit(checker, part, type->base, parts[i].loc, "a vector literal");
        literal->operands[i] = part;
        literal->cost = cost_sum(literal->cost, part->cost);
        components += part->type->components;
    }
    if (components != type->components)
        CHECK_FAIL(checker, loc, "'%s' has %u components, but %llu are given",
                   checker_text(checker, type), type->components, (unsigned long long)components);
    return literal;
}
