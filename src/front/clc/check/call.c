/* Calls: choosing among the program's overloads and the builtins, and forbidding recursion. */
#include "front/clc/check/checker.h"

#include "base/buffer.h"

typedef struct Call {
    const Identifier *name;
    const Argument *args;
    uint32_t count;
    SourceLoc loc;
} Call;

static _Noreturn void fail_to_match(Checker *checker, const Call *call, bool is_ambiguous)
{
    Buffer types = {.arena = checker->arena};
    for (uint32_t i = 0; i < call->count; i++)
        buffer_printf(&types, "%s%s", i ? ", " : "",
                      checker_text(checker, call->args[i].value->type));
    CHECK_FAIL(checker, call->loc, "%s '%s' takes (%s)",
               is_ambiguous ? "ambiguous call: more than one overload of" : "no overload of",
               call->name->chars, buffer_string(&types));
}

static void check_argument_count(Checker *checker, const Call *call, uint32_t wanted)
{
    if (call->count != wanted)
        CHECK_FAIL(checker, call->loc, "'%s' takes %u argument%s, not %u", call->name->chars,
                   wanted, wanted == 1 ? "" : "s", call->count);
}

static Expr *pass(Checker *checker, const Argument *arg, Type *param)
{
    return check_implicit(checker, arg->value, param, arg->loc, "an argument");
}

static Expr *call_function(Checker *checker, Function *callee, const Call *call)
{
    const Type *type = callee->type;
    check_argument_count(checker, call, type->length);
    if (type->base->kind == TYPE_RECORD && !type->base->is_complete)
        CHECK_FAIL(checker, call->loc, "'%s' returns incomplete type '%s'", call->name->chars,
                   checker_text(checker, type->base));
    Expr *expr = expr_with_operands(checker, EXPR_CALL, type->base, call->loc, call->count);
    expr->callee = callee;
    expr->count = call->count;
    for (uint32_t i = 0; i < call->count; i++)
        expr->operands[i] = pass(checker, &call->args[i], type->params[i]->type);

    Function *caller = checker->function;
    if (caller && callee->last_caller != caller) {
        callee->last_caller = caller;
        ARRAY_PUSH(checker->arena, &caller->calls, (CallSite){callee, call->loc});
    }
    return expr;
}

static StdType to_std_type(const Type *type)
{
    bool is_pointer = type->kind == TYPE_POINTER;
    const Type *value = is_pointer ? type->base : type;
    bool is_known = type_is_arithmetic(value) || value->kind == TYPE_EVENT;
    StdType result = {.scalar = is_known ? value->scalar : SCALAR_NONE,
                      .components = is_known ? value->components : 1,
                      .is_pointer = is_pointer};
    if (is_pointer) {
        result.space = value->space;
        result.is_const = value->qualifiers & QUALIFIER_CONST;
        result.is_volatile = value->qualifiers & QUALIFIER_VOLATILE;
    }
    return result;
}

static Type *from_std_type(Checker *checker, StdType std)
{
    Type *type = type_vector(checker->types, std.scalar, std.scalar ? std.components : 1);
    if (!std.is_pointer)
        return type;
    unsigned qualifiers = QUALIFIER_SPACE | (std.is_const ? QUALIFIER_CONST : 0) |
                          (std.is_volatile ? QUALIFIER_VOLATILE : 0);
    return type_pointer_to(checker->types,
                           type_qualified(checker->types, type, qualifiers, std.space));
}

static StdMatch resolve_builtin(StdName name, const Call *call, StdOverload *overload)
{
    StdType types[STD_MAX_PARAMS];
    if (call->count > STD_MAX_PARAMS)
        return STD_NO_MATCH;
    for (uint32_t i = 0; i < call->count; i++) {
        if (!call->args[i].value->type->components)
            return STD_NO_MATCH;
        types[i] = to_std_type(call->args[i].value->type);
    }
    return std_resolve(name, types, call->count, overload);
}

/* The library knows an event as an integer. Only the asynchronous copies return one. */
static bool returns_event(const Identifier *name)
{
    return strncmp(name->chars, "async_", strlen("async_")) == 0;
}

static Expr *call_builtin(Checker *checker, const StdOverload *overload, const Call *call)
{
    Type *result = returns_event(call->name) ? checker->types->event
                                             : from_std_type(checker, overload->result);
    Expr *expr = expr_with_operands(checker, EXPR_BUILTIN, result, call->loc, call->count);
    expr->builtin = arena_copy(checker->arena, overload, sizeof *overload);
    expr->count = call->count;
    for (uint32_t i = 0; i < call->count; i++) {
        const Argument *arg = &call->args[i];
        expr->operands[i] = check_convert(checker, arg->value,
                                          from_std_type(checker, overload->params[i]), arg->loc);
    }
    return expr;
}

static Expr *resolve_and_call_builtin(Checker *checker, StdName name, const Call *call)
{
    StdOverload overload;
    StdMatch match = resolve_builtin(name, call, &overload);
    if (match != STD_MATCHED)
        fail_to_match(checker, call, match == STD_AMBIGUOUS);
    return call_builtin(checker, &overload, call);
}

static Conversion rank(const Checker *checker, const Function *function, const Call *call,
                       uint32_t arg)
{
    return check_classify(checker, call->args[arg].value, function->type->params[arg]->type);
}

static bool is_viable(const Checker *checker, const Function *function, const Call *call)
{
    if (function->type->length != call->count)
        return false;
    for (uint32_t i = 0; i < call->count; i++) {
        if (rank(checker, function, call, i) == CONVERSION_NONE)
            return false;
    }
    return true;
}

/* No worse for any argument, and better for one. */
static bool is_better(const Checker *checker, const Function *a, const Function *b,
                      const Call *call)
{
    bool wins = false;
    for (uint32_t i = 0; i < call->count; i++) {
        Conversion first = rank(checker, a, call, i), second = rank(checker, b, call, i);
        if (first > second)
            return false;
        wins |= first < second;
    }
    return wins;
}

static bool builtin_fits_better(Checker *checker, const StdOverload *builtin,
                                const Function *function, const Call *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        Type *param = from_std_type(checker, builtin->params[i]);
        if (check_classify(checker, call->args[i].value, param) < rank(checker, function, call, i))
            return true;
    }
    return false;
}

/* Overloadable functions join the builtins of their name, and win a tie. */
static Expr *call_overloaded(Checker *checker, Function *overloads, const Call *call)
{
    Function *best = NULL;
    for (Function *other = overloads; other; other = other->next_overload) {
        if (is_viable(checker, other, call) && (!best || is_better(checker, other, best, call)))
            best = other;
    }
    StdOverload builtin;
    StdName name = std_find(call->name->chars, call->name->length, checker->options);
    if (name && !std_unsupported_feature(name) &&
        resolve_builtin(name, call, &builtin) == STD_MATCHED &&
        (!best || builtin_fits_better(checker, &builtin, best, call)))
        return call_builtin(checker, &builtin, call);
    if (!best)
        fail_to_match(checker, call, false);
    for (const Function *other = overloads; other; other = other->next_overload) {
        if (other != best && is_viable(checker, other, call) &&
            !is_better(checker, best, other, call))
            fail_to_match(checker, call, true);
    }
    return call_function(checker, best, call);
}

Expr *check_call(Checker *checker, const Symbol *callee, Argument *args, uint32_t count,
                 SourceLoc loc)
{
    for (uint32_t i = 0; i < count; i++)
        args[i].value = check_value(checker, args[i].value, args[i].loc);
    Call call = {callee->name, args, count, loc};
    switch (callee->kind) {
    case SYMBOL_BUILTIN:
        return resolve_and_call_builtin(checker, callee->builtin, &call);
    case SYMBOL_REINTERPRET:
        check_argument_count(checker, &call, 1);
        return check_reinterpret(checker, args[0].value, callee->type, loc);
    case SYMBOL_PRINTF:
        return check_printf(checker, args, count, loc);
    default:
        if (callee->function->is_overloadable || callee->function->next_overload)
            return call_overloaded(checker, callee->function, &call);
        return call_function(checker, callee->function, &call);
    }
}

typedef enum Visit {
    UNVISITED,
    ON_PATH,
    VISITED,
} Visit;

typedef struct PathStep {
    Function *function;
    uint32_t next_call;
} PathStep;

typedef ARRAY(PathStep) Path;

static void search_calls(Checker *checker, Path *path, Function *root)
{
    root->visit = ON_PATH;
    ARRAY_PUSH(checker->arena, path, (PathStep){root, 0});
    while (path->count) {
        PathStep *step = &ARRAY_LAST(path);
        if (step->next_call == step->function->calls.count) {
            ARRAY_POP(path).function->visit = VISITED;
            continue;
        }
        CallSite call = step->function->calls.items[step->next_call++];
        if (call.callee->visit == ON_PATH)
            CHECK_FAIL(checker, call.loc, "recursive call to '%s': OpenCL C has no recursion",
                       call.callee->name->chars);
        if (call.callee->visit == UNVISITED) {
            call.callee->visit = ON_PATH;
            ARRAY_PUSH(checker->arena, path, (PathStep){call.callee, 0});
        }
    }
}

void check_no_recursion(Checker *checker)
{
    Path path = {0};
    ARRAY_FOREACH (FunctionRef, function, &checker->program->definitions) {
        if ((*function)->visit == UNVISITED)
            search_calls(checker, &path, *function);
    }
}
