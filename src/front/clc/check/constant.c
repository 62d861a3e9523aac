/* Constants. Scalars fold as their nodes are made, by the IR's own evaluator, so an integer
 * constant expression is simply a leaf. Static vectors and addresses are only recognised here: the
 * lowering works them out. */
#include "front/clc/check/checker.h"

#include "base/float_bits.h"
#include "ir/evaluate.h"

static NOINLINE Expr *create_constant(Checker *checker, Type *type, uint64_t bits)
{
    Expr *constant = expr_create(checker, EXPR_CONST, type->plain, NO_LOC);
    constant->cost = 0;
    constant->bits = bits & low_mask(8 * type->size);
    return constant;
}

Expr *check_constant(Checker *checker, Type *type, uint64_t bits)
{
    unsigned is_unsigned = type->scalar - (unsigned)SCALAR_I32;
    if (bits >= SHARED_INTEGERS || is_unsigned > 1 || type->kind != TYPE_SCALAR)
        return create_constant(checker, type, bits);
    Expr **shared = &checker->integers[is_unsigned][bits];
    if (!*shared)
        *shared = create_constant(checker, type, bits);
    return *shared;
}

int64_t expr_integer(const Expr *constant)
{
    if (scalar_is_signed_integer(constant->type->scalar))
        return sign_extend(constant->bits, 8 * constant->type->size);
    return (int64_t)constant->bits;
}

static uint64_t evaluate(IrOp op, IrType type, IrType source, uint64_t bits)
{
    return ir_evaluate(op, type, source, (uint64_t[IR_INLINE_ARGS]){bits});
}

static uint64_t convert_float(uint64_t bits, IrType source, const Type *to)
{
    if (to->scalar == SCALAR_BOOL)
        return evaluate(IR_FNE, IR_B1, source, bits);
    if (scalar_is_float(to->scalar))
        return source == type_to_ir(to) ? bits
                                        : evaluate(IR_FCONVERT, type_to_ir(to), source, bits);
    bool is_unsigned = to->scalar == SCALAR_U32 || to->scalar == SCALAR_U64;
    return evaluate(is_unsigned ? IR_F2U : IR_F2S, to->size == 8 ? IR_B64 : IR_B32, source, bits);
}

Expr *check_float_constant(Checker *checker, ScalarKind kind, double value)
{
    Type *type = checker_scalar(checker, kind);
    return check_constant(checker, type, convert_float(double_to_bits(value), IR_B64, type));
}

static bool is_null(const Expr *constant)
{
    const Type *type = constant->type;
    return constant->bits == (type->kind == TYPE_POINTER ? ir_null_pointer(type->base->space) : 0);
}

Expr *check_fold_conversion(Checker *checker, const Expr *constant, Type *to)
{
    const Type *from = constant->type;
    uint64_t bits = (uint64_t)expr_integer(constant);
    if (scalar_is_float(from->scalar))
        bits = convert_float(constant->bits, type_to_ir(from), to);
    else if (to->scalar == SCALAR_BOOL)
        bits = !is_null(constant);
    else if (scalar_is_float(to->scalar))
        bits = evaluate(from->scalar == SCALAR_U64 ? IR_U2F : IR_S2F, type_to_ir(to), IR_B64, bits);
    else if (to->kind == TYPE_POINTER && is_null(constant))
        bits = ir_null_pointer(to->base->space);
    return check_constant(checker, to, bits);
}

bool expr_is_null_pointer(const Checker *checker, const Expr *expr)
{
    if (expr->kind != EXPR_CONST || !is_null(expr))
        return false;
    const Type *type = expr->type;
    if (type->kind != TYPE_POINTER)
        return type_is_integer(type);
    IrSpace unnamed = has_generic_space(checker) ? IR_SPACE_GENERIC : IR_SPACE_PRIVATE;
    return type->base->kind == TYPE_VOID && type->base->space == unnamed;
}

Expr *check_integer_constant(Checker *checker, Expr *expr, SourceLoc loc, const char *what)
{
    expr = check_value(checker, expr, loc);
    if (expr->kind != EXPR_CONST || !type_is_integer(expr->type))
        CHECK_FAIL(checker, loc, "%s is not an integer constant", what);
    return expr;
}

/* The last item that starts at or before the offset, in a list that is in order; else null. */
static const ListItem *item_at(const Expr *list, uint32_t offset)
{
    if (list->kind != EXPR_LIST || (list->flags & EXPR_HAS_DESIGNATORS))
        return NULL;
    uint32_t low = 0, high = list->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (list->items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &list->items[low - 1] : NULL;
}

Expr *check_known_value(Expr *expr)
{
    const Type *type = expr->type;
    if (type->space != IR_SPACE_CONSTANT || (type->qualifiers & QUALIFIER_VOLATILE) || !type->size)
        return expr;
    uint32_t offset = 0;
    const Expr *object = expr;
    for (; object->kind != EXPR_VARIABLE; object = object->left) {
        if (expr_is_fixed_element(object))
            offset += (uint32_t)object->right->bits * object->type->size;
        else if (object->kind == EXPR_FIELD && object->left->type->kind == TYPE_RECORD)
            offset += object->offset;
        else
            return expr;
    }
    Expr *value = object->symbol->initializer;
    while (value && (offset || value->type->plain != type->plain)) {
        const ListItem *item = item_at(value, offset);
        value = item ? item->value : NULL;
        offset -= item ? item->offset : 0;
    }
    return value ? value : expr;
}

static bool has_static_address(Checker *checker, const Expr *object)
{
    for (;; object = object->left) {
        if (object->kind == EXPR_VARIABLE || object->kind == EXPR_STRING)
            return object->type->space == IR_SPACE_CONSTANT ||
                   object->type->space == IR_SPACE_GLOBAL;
        if (object->kind != EXPR_FIELD && object->kind != EXPR_INDEX)
            return false;
        if (object->kind == EXPR_INDEX && object->right && object->right->kind != EXPR_CONST)
            return false;
        if (object->left->type->kind == TYPE_POINTER)
            return check_is_static(checker, object->left);
    }
}

static bool are_all_static(Checker *checker, Expr *const *exprs, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!check_is_static(checker, exprs[i]))
            return false;
    }
    return true;
}

static bool is_static_list(Checker *checker, const Expr *list)
{
    for (uint32_t i = 0; i < list->count; i++) {
        const Expr *value = list->items[i].value;
        if (value->kind != EXPR_CONST && !check_is_static(checker, value))
            return false;
    }
    return true;
}

/* The only sum that an address can be in is a pointer plus a constant. */
static bool keeps_address_whole(const Expr *expr)
{
    return expr->left->type->kind != TYPE_POINTER || expr->type->kind == TYPE_POINTER;
}

bool check_is_static(Checker *checker, const Expr *expr)
{
    job_check_stack(checker->job, expr->loc, "expressions");
    for (; expr->kind == EXPR_BINARY; expr = expr->left) {
        if (!keeps_address_whole(expr) || !check_is_static(checker, expr->right))
            return false;
    }
    switch (expr->kind) {
    case EXPR_CONST:
    case EXPR_STRING:
        return true;
    case EXPR_ADDRESS:
        return has_static_address(checker, expr->left);
    case EXPR_CONVERT:
    case EXPR_REINTERPRET:
    case EXPR_UNARY:
    case EXPR_SWIZZLE:
        return keeps_address_whole(expr) && check_is_static(checker, expr->left);
    case EXPR_CONDITIONAL:
        return expr->left->type->kind == TYPE_VECTOR && check_is_static(checker, expr->left) &&
               are_all_static(checker, expr->operands, 2);
    case EXPR_VECTOR:
        return are_all_static(checker, expr->operands, expr->count);
    case EXPR_LIST:
        return is_static_list(checker, expr);
    default:
        return false;
    }
}
