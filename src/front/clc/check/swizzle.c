/* Components of vectors: .xyzw, .rgba, .sN, .lo, .hi, .even, .odd and subscripts. A vector of three
 * has a fourth lane for .hi and .odd, which holds nothing. */
#include "front/clc/check/checker.h"

typedef struct Selection {
    uint64_t lanes;
    unsigned count;
} Selection;

static void select_lane(Selection *selection, unsigned lane)
{
    selection->lanes |= (uint64_t)lane << (4 * selection->count++);
}

static bool select_half(Selection *selection, const char *name, unsigned components)
{
    unsigned half = (components + 1) / 2, first, step;
    if (strcmp(name, "lo") == 0 || strcmp(name, "hi") == 0) {
        first = name[0] == 'h' ? half : 0;
        step = 1;
    } else if (strcmp(name, "even") == 0 || strcmp(name, "odd") == 0) {
        first = name[0] == 'o';
        step = 2;
    } else {
        return false;
    }
    for (unsigned i = 0; i < half; i++)
        select_lane(selection, first + i * step);
    return true;
}

static bool select_by_letters(Selection *selection, const char *name, unsigned components)
{
    const char *letters = name[0] >= 'w' ? "xyzw" : "rgba";
    bool is_numbered = (name[0] == 's' || name[0] == 'S') && name[1];
    if (is_numbered) {
        letters = "0123456789abcdef";
        name++;
    }
    for (; *name; name++) {
        bool is_capital = is_numbered && *name >= 'A' && *name <= 'F';
        const char *found = strchr(letters, is_capital ? *name - 'A' + 'a' : *name);
        if (!found || (unsigned)(found - letters) >= components || selection->count == IR_MAX_WIDTH)
            return false;
        select_lane(selection, (unsigned)(found - letters));
    }
    return true;
}

static Expr *component_node(Checker *checker, ExprKind kind, Expr *vector, unsigned count,
                            SourceLoc loc)
{
    const Type *whole = vector->type;
    Type *type = type_vector(checker->types, whole->scalar, count);
    Expr *expr = expr_create(
        checker, kind, type_qualified(checker->types, type, whole->qualifiers, whole->space), loc);
    expr->left = vector;
    expr->flags = vector->flags & (EXPR_IS_LVALUE | EXPR_REPEATS_LANES);
    return expr;
}

/* A swizzle of a swizzle becomes one. */
static Expr *swizzle(Checker *checker, Expr *vector, Selection selection, SourceLoc loc)
{
    Expr *expr = component_node(checker, EXPR_SWIZZLE, vector, selection.count, loc);
    expr->cost = vector->cost;
    bool is_nested = vector->kind == EXPR_SWIZZLE;
    if (is_nested)
        expr->left = vector->left;
    Selection direct = {0};
    unsigned seen = 0;
    for (unsigned i = 0; i < selection.count; i++) {
        unsigned lane = swizzle_lane(selection.lanes, i);
        if (seen & 1u << lane)
            expr->flags |= EXPR_REPEATS_LANES;
        seen |= 1u << lane;
        if (is_nested && lane >= vector->type->components) {
            expr->flags &= ~EXPR_IS_LVALUE; /* it names no lane of the object */
            lane = 0;
        }
        select_lane(&direct, is_nested ? swizzle_lane(vector->lanes, lane) : lane);
    }
    expr->lanes = direct.lanes;
    return expr;
}

Expr *check_swizzle(Checker *checker, Expr *vector, const Identifier *name, SourceLoc loc)
{
    Selection selection = {0};
    unsigned components = vector->type->components;
    if (!select_half(&selection, name->chars, components) &&
        !select_by_letters(&selection, name->chars, components))
        CHECK_FAIL(checker, loc, "'%s' has no component '%s'", checker_text(checker, vector->type),
                   name->chars);
    if (selection.count > 1 && !is_vector_length(selection.count))
        CHECK_FAIL(checker, loc, "no vector has %u components", selection.count);
    return swizzle(checker, check_value(checker, vector, loc), selection, loc);
}

Expr *check_lane(Checker *checker, Expr *vector, Expr *index, SourceLoc loc)
{
    vector = check_value(checker, vector, loc);
    if (index->kind == EXPR_CONST && index->bits < vector->type->components)
        return swizzle(checker, vector, (Selection){.lanes = index->bits, .count = 1}, loc);
    Expr *expr = component_node(checker, EXPR_LANE, vector, 1, loc);
    expr->right = check_convert(checker, index, checker_scalar(checker, SCALAR_U32), loc);
    return expr;
}
