/* Expressions that designate objects, take their addresses, or assign to them. On the way, each
 * variable learns whether it is ever assigned or exposed, which decides where it is kept. */
#include "front/clc/check/checker.h"

static unsigned cost_of_reading(const Type *type)
{
    bool is_free = type->space == IR_SPACE_PRIVATE && !(type->qualifiers & QUALIFIER_VOLATILE);
    return is_free ? 0 : COST_UNSAFE;
}

Expr *check_variable(Checker *checker, Symbol *variable)
{
    Expr *expr = expr_create(checker, EXPR_VARIABLE, variable->type, NO_LOC);
    expr->flags = EXPR_IS_LVALUE;
    expr->cost = cost_of_reading(variable->type);
    expr->symbol = variable;
    return expr;
}

/* The variable that the object is part of; null if it is reached through a pointer. */
static Symbol *enclosing_variable(const Expr *object)
{
    while (expr_is_designator(object) && object->kind != EXPR_STRING) {
        if (object->kind == EXPR_VARIABLE || object->kind == EXPR_LITERAL)
            return object->symbol;
        object = object->left;
        if (object->type->kind == TYPE_POINTER)
            break;
    }
    return NULL;
}

static Expr *expose(Checker *checker, Expr *object, Type *pointee, SourceLoc loc)
{
    Symbol *variable = enclosing_variable(object);
    if (variable)
        variable->is_exposed = true;
    Expr *expr = expr_create(checker, EXPR_ADDRESS, type_pointer_to(checker->types, pointee), loc);
    expr->left = object;
    expr->cost = object->kind == EXPR_VARIABLE ? 0 : object->cost;
    return expr;
}

Expr *check_decay(Checker *checker, Expr *array, SourceLoc loc)
{
    return expose(checker, array, array->type->base, loc);
}

Expr *check_address(Checker *checker, Expr *object, SourceLoc loc)
{
    if (object->kind == EXPR_SWIZZLE || object->kind == EXPR_LANE)
        CHECK_FAIL(checker, loc, "cannot take the address of a vector's component");
    if (!(object->flags & EXPR_IS_LVALUE))
        CHECK_FAIL(checker, loc, "cannot take the address of a value of type '%s'",
                   checker_text(checker, object->type));
    return expose(checker, object, object->type, loc);
}

static inline Expr *element(Checker *checker, Expr *base, Expr *index, SourceLoc loc)
{
    /* An array in a struct that is no object may have to be copied before it is written. */
    if (base->type->kind == TYPE_ARRAY && !(base->flags & EXPR_IS_LVALUE))
        base = check_decay(checker, base, loc);
    Expr *expr = expr_create(checker, EXPR_INDEX, base->type->base, loc);
    expr->flags = EXPR_IS_LVALUE;
    expr->left = base;
    expr->right = index;
    return expr;
}

Expr *check_dereference(Checker *checker, Expr *pointer, SourceLoc loc)
{
    if (pointer->type->kind != TYPE_ARRAY && pointer->type->kind != TYPE_POINTER)
        CHECK_FAIL(checker, loc, "cannot dereference '%s', which is not a pointer",
                   checker_text(checker, pointer->type));
    return element(checker, pointer, NULL, loc);
}

void check_steppable(Checker *checker, const Type *pointer, SourceLoc loc)
{
    if (!pointer->base->is_complete && pointer->base->kind != TYPE_VOID)
        CHECK_FAIL(checker, loc, "arithmetic on a pointer to incomplete type '%s'",
                   checker_text(checker, pointer->base));
}

static NOINLINE Expr *any_subscript(Checker *checker, Expr *base, Expr *index, SourceLoc loc)
{
    if (base->type->kind == TYPE_SCALAR && index->type->kind != TYPE_VECTOR)
        SWAP(Expr *, base, index);
    const Type *type = base->type;
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_POINTER && type->kind != TYPE_VECTOR)
        CHECK_FAIL(checker, loc, "only an array, a pointer or a vector can be subscripted");
    index = check_value(checker, index, loc);
    if (!type_is_integer(index->type))
        CHECK_FAIL(checker, loc, "a subscript must be an integer, not '%s'",
                   checker_text(checker, index->type));
    if (type->kind == TYPE_VECTOR)
        return check_lane(checker, base, index, loc);
    check_steppable(checker, type, loc);

    Expr *expr = element(checker, base, index, loc);
    if (expr_is_fixed_element(expr))
        expr->cost = cost_sum(base->cost, cost_of_reading(expr->type));
    return expr;
}

Expr *check_subscript(Checker *checker, Expr *base, Expr *index, SourceLoc loc)
{
    bool is_usual = base->type->kind == TYPE_POINTER && base->type->base->is_complete &&
                    type_is_integer(index->type) && expr_is_ready(index);
    return is_usual ? element(checker, base, index, loc) : any_subscript(checker, base, index, loc);
}

static Expr *select_field(Checker *checker, Expr *base, const Type *record, const Identifier *name,
                          SourceLoc loc)
{
    unsigned qualifiers = record->qualifiers;
    const Field *field = check_find_field(checker, record, name, loc);
    uint32_t offset = field->offset;
    while (!field->name) {
        qualifiers |= field->type->qualifiers;
        field = check_find_field(checker, field->type, name, loc);
        offset += field->offset;
    }
    Type *type = type_qualified(checker->types, field->type, qualifiers, record->space);
    Expr *expr = expr_create(checker, EXPR_FIELD, type, loc);
    expr->left = base;
    expr->offset = offset;
    if (base->type->kind == TYPE_POINTER) {
        expr->flags = EXPR_IS_LVALUE;
    } else {
        expr->flags = base->flags & EXPR_IS_LVALUE;
        expr->cost = cost_sum(base->cost, cost_of_reading(type));
    }
    return expr;
}

Expr *check_member(Checker *checker, Expr *base, bool is_arrow, Identifier *name, SourceLoc loc)
{
    const Type *type = base->type;
    if (is_arrow) {
        if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
            CHECK_FAIL(checker, loc, "'->' needs a pointer, not '%s'", checker_text(checker, type));
        if (type->kind == TYPE_ARRAY || type->base->kind == TYPE_VECTOR)
            base = check_dereference(checker, base, loc);
        type = type->base;
    }
    if (type->kind == TYPE_VECTOR)
        return check_swizzle(checker, base, name, loc);
    if (type->kind != TYPE_RECORD)
        CHECK_FAIL(checker, loc, "'%s' has no members%s", checker_text(checker, type),
                   type->kind == TYPE_POINTER && !is_arrow ? "; did you mean '->'?" : "");
    return select_field(checker, base, type, name, loc);
}

static void check_modifiable(Checker *checker, const Expr *target, SourceLoc loc)
{
    const Type *type = target->type;
    if (!(target->flags & EXPR_IS_LVALUE))
        CHECK_FAIL(checker, loc, "expression is not assignable");
    if (target->flags & EXPR_REPEATS_LANES)
        CHECK_FAIL(checker, loc, "cannot assign to a vector's component twice at once");
    if (type_is_read_only(type) || (type->kind == TYPE_RECORD && type->record->has_const_field))
        CHECK_FAIL(checker, loc, "cannot assign to a read-only object of type '%s'",
                   type_text(checker->types, type));
    if (type->kind == TYPE_ARRAY || !type->is_complete)
        CHECK_FAIL(checker, loc, "cannot assign to an object of type '%s'",
                   checker_text(checker, type));
    if (type->scalar == SCALAR_F16 && target->kind == EXPR_INDEX && type->kind == TYPE_SCALAR &&
        !checker->allows_half)
        CHECK_FAIL(checker, loc, "writing a 'half' needs cl_khr_fp16 enabled, or vstore_half");
    Symbol *variable = enclosing_variable(target);
    if (variable)
        variable->is_assigned = true;
}

static Expr *assignment(Checker *checker, ExprKind kind, Expr *target, Expr *value, SourceLoc loc)
{
    Expr *expr = expr_create(checker, kind, target->type->plain, loc);
    expr->left = target;
    expr->right = value;
    return expr;
}

Expr *check_assign(Checker *checker, Expr *target, Expr *value, SourceLoc loc)
{
    check_modifiable(checker, target, loc);
    value = check_implicit(checker, value, target->type, loc, "an assignment");
    return assignment(checker, EXPR_ASSIGN, target, value, loc);
}

Expr *check_update(Checker *checker, TokenKind op, Expr *target, Expr *value, SourceLoc loc)
{
    check_modifiable(checker, target, loc);
    Expr *operation = check_binary(checker, op, target, value, loc);
    if (operation->type->kind != target->type->kind)
        CHECK_FAIL(checker, loc, "cannot convert '%s' to '%s' in an assignment",
                   checker_text(checker, operation->type), checker_text(checker, target->type));
    return assignment(checker, EXPR_UPDATE, target, operation, loc);
}

Expr *check_increment(Checker *checker, TokenKind op, Expr *target, bool is_postfix, SourceLoc loc)
{
    const Type *type = target->type;
    bool is_vector = type->kind == TYPE_VECTOR;
    if (is_vector ? scalar_is_float(type->scalar)
                  : type->kind != TYPE_SCALAR && type->kind != TYPE_POINTER)
        CHECK_FAIL(checker, loc, "invalid operand to '%s' ('%s')", token_kind_text(op),
                   checker_text(checker, type));
    Expr *one =
        check_constant(checker, is_vector ? type->base : checker_scalar(checker, SCALAR_I32), 1);
    Expr *update =
        check_update(checker, op == TOKEN_INCREMENT ? TOKEN_PLUS : TOKEN_MINUS, target, one, loc);
    if (is_postfix)
        update->flags = EXPR_POSTFIX;
    return update;
}
