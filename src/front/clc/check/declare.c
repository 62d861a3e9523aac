/* Declarations of typedefs, variables and functions: what is allowed in which scope and address
 * space, and how a redeclaration joins the earlier ones. */
#include "front/clc/check/checker.h"

#define KERNEL_BODY_DEPTH 1

Type *check_array_type(Checker *checker, Type *element, uint64_t length, bool is_complete,
                       SourceLoc loc)
{
    if (!element->is_complete)
        CHECK_FAIL(checker, loc, "an array cannot have elements of incomplete type '%s'",
                   checker_text(checker, element));
    if (element->size % element->align)
        CHECK_FAIL(checker, loc, "an array's elements cannot be smaller than their alignment");
    if (length > MAX_OBJECT_SIZE || length * element->size > MAX_OBJECT_SIZE)
        CHECK_FAIL(checker, loc, "array is too large: an object must be under 2 GiB");
    return type_array(checker->types, element, (uint32_t)length, is_complete);
}

static bool names_size_type(const Declaration *declaration)
{
    return declaration->spelt_with && declaration->spelt_with->is_size_type &&
           declaration->type->kind == TYPE_SCALAR;
}

static bool are_identical(const Checker *checker, const Type *a, const Type *b)
{
    return types_compatible(checker->types, a, b) && a->space == b->space &&
           !((a->qualifiers ^ b->qualifiers) & QUALIFIERS_OF_ACCESS);
}

void check_typedef(Checker *checker, const Declaration *declaration)
{
    Type *type = declaration->type;
    if (declaration->attributes.align)
        type = type_aligned(checker->types, type, declaration->attributes.align);
    const Symbol *earlier = scope_find(checker, declaration->name);
    if (earlier && earlier->kind == SYMBOL_TYPEDEF && earlier->depth == checker->depth) {
        if (!are_identical(checker, earlier->type, type))
            check_fail_redeclared(checker, earlier, declaration->loc, "conflicting types for");
        return;
    }
    Symbol *alias =
        symbol_create(checker, SYMBOL_TYPEDEF, declaration->name, type, declaration->loc);
    alias->is_size_type = names_size_type(declaration);
    scope_bind(checker, alias);
}

static void check_half_is_enabled(Checker *checker, const Type *type, SourceLoc loc)
{
    type = type_without_arrays(type);
    if (type->kind == TYPE_SCALAR && type->scalar == SCALAR_F16 && !checker->allows_half)
        CHECK_FAIL(checker, loc,
                   "a 'half' value needs '#pragma OPENCL EXTENSION cl_khr_fp16 : enable'");
}

Symbol *check_parameter(Checker *checker, const Declaration *declaration)
{
    Type *type = declaration->type;
    SourceLoc loc = declaration->loc;
    if (type->kind == TYPE_ARRAY)
        type = type_pointer_to(checker->types, type->base);
    if (type->kind == TYPE_FUNCTION)
        CHECK_FAIL(checker, loc, "function pointers are not supported");
    if (type->kind == TYPE_VOID)
        CHECK_FAIL(checker, loc, "a parameter cannot have type 'void'");
    if (type->space != IR_SPACE_PRIVATE)
        CHECK_FAIL(checker, loc, "a parameter cannot be in the %s address space",
                   space_text(type->space));
    if (declaration->storage != STORAGE_NONE)
        CHECK_FAIL(checker, loc, "a parameter cannot have a storage class");
    check_half_is_enabled(checker, type, loc);

    Symbol *param = symbol_create(checker, SYMBOL_VARIABLE, declaration->name, type, loc);
    param->is_defined = true;
    param->is_size_type = names_size_type(declaration);
    param->spelt_with = declaration->spelt_with;
    param->reference = check_variable(checker, param);
    if (param->name)
        scope_bind(checker, param);
    return param;
}

/* The file-scope symbol for a name with linkage. A new one goes beneath any that shadow it. */
static Symbol *linked_symbol(Checker *checker, SymbolKind kind, const Declaration *declaration,
                             Type *type)
{
    Symbol **link = &declaration->name->symbol;
    while (*link && (*link)->depth)
        link = &(*link)->shadowed;
    if (!*link || (*link)->is_predeclared)
        *link = symbol_create(checker, kind, declaration->name, type, declaration->loc);
    if ((*link)->kind != kind)
        check_fail_redeclared(checker, *link, declaration->loc, "redefinition of");
    return *link;
}

/* Makes a file-scope symbol visible again in a block that declares it. */
static void unshadow(Checker *checker, const Symbol *symbol, SourceLoc loc)
{
    const Symbol *visible = symbol->name->symbol;
    if (visible == symbol ||
        (visible->kind == symbol->kind && visible->reference == symbol->reference))
        return;
    Symbol *alias = arena_copy(checker->arena, symbol, sizeof *symbol);
    alias->loc = loc;
    scope_bind(checker, alias);
}

/* The overload that the declaration repeats, or a new one. */
static Function *find_overload(Checker *checker, Symbol *symbol, const Declaration *declaration)
{
    bool is_overloadable = declaration->attributes.is_overloadable;
    Function **link = &symbol->function;
    for (; *link; link = &(*link)->next_overload) {
        const Type *earlier = (*link)->type;
        if (types_compatible(checker->types, earlier, declaration->type))
            return *link;
        if ((!is_overloadable && !(*link)->is_overloadable) ||
            types_have_same_params(checker->types, earlier, declaration->type))
            check_fail_redeclared(checker, symbol, declaration->loc, "conflicting types for");
    }
    *link = ARENA_UNINIT(checker->arena, Function, 1);
    **link = (Function){.name = declaration->name,
                        .type = declaration->type,
                        .loc = declaration->loc,
                        .is_static = declaration->storage == STORAGE_STATIC,
                        .is_overloadable = is_overloadable};
    return *link;
}

static void merge_kernel_attributes(KernelSignature *into, const KernelSignature *given)
{
    if (given->required_group_size[0])
        memcpy(into->required_group_size, given->required_group_size,
               sizeof into->required_group_size);
    if (given->group_size_hint[0])
        memcpy(into->group_size_hint, given->group_size_hint, sizeof into->group_size_hint);
    if (given->vector_type_hint)
        into->vector_type_hint = given->vector_type_hint;
    if (given->required_subgroup_size)
        into->required_subgroup_size = given->required_subgroup_size;
}

Function *check_function(Checker *checker, const Declaration *declaration)
{
    const Attributes *attributes = &declaration->attributes;
    SourceLoc loc = declaration->loc;
    if (strcmp(declaration->name->chars, "main") == 0)
        CHECK_FAIL(checker, loc, "a function cannot be called 'main'");
    check_half_is_enabled(checker, declaration->type->base, loc);

    Symbol *symbol = linked_symbol(checker, SYMBOL_FUNCTION, declaration, NULL);
    Function *function = find_overload(checker, symbol, declaration);
    unshadow(checker, symbol, loc);
    /* An inline definition is only for this program, unless some declaration says otherwise. */
    function->is_exported |=
        !function->is_static && (!declaration->is_inline || declaration->storage == STORAGE_EXTERN);
    if (attributes->inlining)
        function->inlining = attributes->inlining;
    if (declaration->is_kernel && !function->is_kernel) {
        if (function->is_defined)
            check_fail_redeclared(checker, symbol, loc,
                                  "only a later declaration makes a kernel of");
        function->is_kernel = true;
        function->signature = ARENA_NEW(checker->arena, KernelSignature);
    }
    if (attributes->kernel && !function->is_kernel)
        CHECK_FAIL(checker, loc, "'%s' has an attribute that only a kernel may have",
                   declaration->name->chars);
    if (attributes->kernel)
        merge_kernel_attributes(function->signature, attributes->kernel);
    if (function->is_kernel)
        check_kernel(checker, function, declaration);
    return function;
}

static void check_is_complete(Checker *checker, const Type *type, SourceLoc loc, const char *what)
{
    if (!type->is_complete)
        CHECK_FAIL(checker, loc, "%s has incomplete type '%s'", what, checker_text(checker, type));
}

void check_function_definition(Checker *checker, Function *function, const Declaration *declaration)
{
    Type *type = declaration->type;
    if (function->is_defined)
        check_fail_redeclared(checker, function->name->symbol, declaration->loc, "redefinition of");
    if (type->base->kind != TYPE_VOID)
        check_is_complete(checker, type->base, declaration->loc, "the result");
    function->is_defined = true;
    function->type = type;
    function->loc = declaration->loc;
    for (uint32_t i = 0; i < type->length; i++) {
        Symbol *param = type->params[i];
        check_is_complete(checker, param->type, param->loc, "the parameter");
        if (param->name)
            scope_bind(checker, param);
    }
    ARRAY_PUSH(checker->arena, &checker->program->definitions, function);
}

/* The type, in its address space, of a variable that lasts as long as the program. */
static Type *lasting_type(Checker *checker, Type *type, SourceLoc loc)
{
    bool has_globals = has_generic_space(checker);
    if (has_globals && !(type->qualifiers & QUALIFIER_SPACE))
        return type_qualified(checker->types, type, QUALIFIER_SPACE, IR_SPACE_GLOBAL);
    if (type->space != IR_SPACE_CONSTANT && !(has_globals && type->space == IR_SPACE_GLOBAL))
        CHECK_FAIL(checker, loc, "a program-scope, static or extern variable must be in the %s",
                   has_globals ? "constant or global address space" : "constant address space");
    return type;
}

static void check_automatic_space(Checker *checker, IrSpace space, SourceLoc loc)
{
    if (space == IR_SPACE_GLOBAL || space == IR_SPACE_GENERIC)
        CHECK_FAIL(checker, loc, "a function's variable cannot be in the %s address space",
                   space_text(space));
    if (space != IR_SPACE_PRIVATE &&
        (!checker->function->is_kernel || checker->depth != KERNEL_BODY_DEPTH))
        CHECK_FAIL(checker, loc, "a %s variable must be declared in a kernel's outermost scope",
                   space_text(space));
}

static void set_type(Symbol *variable, Type *type)
{
    variable->type = variable->reference->type = type;
}

Symbol *check_variable_begin(Checker *checker, const Declaration *declaration)
{
    Type *type = declaration->type;
    SourceLoc loc = declaration->loc;
    if (declaration->is_kernel || declaration->is_inline)
        CHECK_FAIL(checker, loc, "only a function can be '%s'",
                   declaration->is_kernel ? "kernel" : "inline");
    check_half_is_enabled(checker, type, loc);
    if (!checker->depth || declaration->storage != STORAGE_NONE)
        type = lasting_type(checker, type, loc);
    else
        check_automatic_space(checker, type->space, loc);
    if (type_without_arrays(type)->kind == TYPE_EVENT && type->space != IR_SPACE_PRIVATE)
        CHECK_FAIL(checker, loc, "an 'event_t' must be in the private address space");
    if (declaration->attributes.align > type->align)
        type = type_aligned(checker->types, type, declaration->attributes.align);

    bool has_linkage = !checker->depth || declaration->storage == STORAGE_EXTERN;
    Symbol *variable = has_linkage
                           ? linked_symbol(checker, SYMBOL_VARIABLE, declaration, type)
                           : symbol_create(checker, SYMBOL_VARIABLE, declaration->name, type, loc);
    if (!variable->reference)
        variable->reference = check_variable(checker, variable);
    else if (!are_identical(checker, variable->type, type))
        check_fail_redeclared(checker, variable, loc, "conflicting types for");
    else if (!variable->type->is_complete)
        set_type(variable, type);
    variable->is_static |= declaration->storage == STORAGE_STATIC;
    if (has_linkage)
        unshadow(checker, variable, loc);
    else
        scope_bind(checker, variable);
    return variable;
}

/* Puts their values in the place of the constants and compound literals that it copies. */
static Expr *without_reads(Checker *checker, Expr *initializer)
{
    job_check_stack(checker->job, initializer->loc, "initialisers");
    if (initializer->kind == EXPR_LITERAL)
        return without_reads(checker, initializer->symbol->initializer);
    if (initializer->kind != EXPR_LIST)
        return check_known_value(initializer);
    for (uint32_t i = 0; i < initializer->count; i++) {
        ListItem *item = &initializer->items[i];
        if (item->value->kind != EXPR_CONST)
            item->value = without_reads(checker, item->value);
    }
    return initializer;
}

/* Takes an array's length from its initialiser if need be, and notes what is constant. */
static void initialise(Checker *checker, Symbol *variable, Expr *initializer, SourceLoc loc)
{
    Type *type = variable->type;
    if (type->kind == TYPE_ARRAY && !type->is_complete) {
        Type *sized = type_array(checker->types, type->base, initializer->type->length, true);
        set_type(variable, type_aligned(checker->types, sized, type->align));
    }
    bool is_private = type->space == IR_SPACE_PRIVATE;
    if (!is_private)
        initializer = without_reads(checker, initializer);
    variable->initializer = initializer;

    bool may_fold = type_is_arithmetic(type) && type_is_read_only(type);
    if (is_private && !may_fold && initializer->kind != EXPR_LIST)
        return;
    bool is_static = check_is_static(checker, initializer);
    if (!is_private && !is_static)
        CHECK_FAIL(checker, loc, "the initialiser is not a compile-time constant");
    if (!is_static || (type->qualifiers & QUALIFIER_VOLATILE))
        return;
    variable->is_foldable = may_fold && initializer->cost != COST_UNSAFE;
    variable->is_table = is_private && initializer->kind == EXPR_LIST;
}

void check_variable_end(Checker *checker, Symbol *variable, const Declaration *declaration,
                        Argument initializer)
{
    IrSpace space = variable->type->space;
    bool is_extern = declaration->storage == STORAGE_EXTERN;
    if (!initializer.value) {
        if (is_extern)
            return;
        if (space == IR_SPACE_CONSTANT && !variable->initializer)
            CHECK_FAIL(checker, declaration->loc, "a constant variable must be initialised");
    } else {
        if (variable->initializer)
            check_fail_redeclared(checker, variable, declaration->loc, "redefinition of");
        if (space == IR_SPACE_LOCAL || (is_extern && checker->depth))
            CHECK_FAIL(checker, declaration->loc, "%s variable cannot have an initialiser",
                       is_extern ? "a block's extern" : "a local");
        initialise(checker, variable, initializer.value, initializer.loc);
    }
    check_is_complete(checker, variable->type, declaration->loc, "the variable");
    if (!checker->depth && !variable->is_static)
        ARRAY_PUSH(checker->arena, &checker->program->exported_variables, variable);
    variable->is_defined = true;
}

Expr *check_compound_literal(Checker *checker, Type *type, Expr *initializer, SourceLoc loc)
{
    bool is_lasting = !checker->function && (type->qualifiers & QUALIFIER_SPACE);
    if (is_lasting)
        type = lasting_type(checker, type, loc);
    else if (!checker->function)
        return initializer; /* it has no place in memory, but may initialise something else */
    else if (type->space != IR_SPACE_PRIVATE)
        CHECK_FAIL(checker, loc, "a compound literal in a function must be private");
    Symbol *variable = symbol_create(checker, SYMBOL_VARIABLE, NULL, type, loc);
    variable->is_defined = true;
    variable->reference = check_variable(checker, variable);
    initialise(checker, variable, initializer, loc);
    if (is_lasting)
        return variable->reference;
    Expr *literal = expr_create(checker, EXPR_LITERAL, variable->type, loc);
    literal->flags = EXPR_IS_LVALUE;
    literal->symbol = variable;
    return literal;
}
