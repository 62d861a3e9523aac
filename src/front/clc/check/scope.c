/* Scopes. An identifier points at its innermost declaration, which points at the one it shadows, so
 * finding a name costs nothing; leaving a scope undoes the bindings made in it. */
#include "front/clc/check/checker.h"

static Symbol **binding_of(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_TAG ? &symbol->name->tag : &symbol->name->symbol;
}

uint32_t scope_enter(Checker *checker, SourceLoc loc)
{
    if (checker->depth == UINT16_MAX)
        CHECK_FAIL(checker, loc, "scopes nested too deeply");
    checker->depth++;
    return checker->bindings.count;
}

void scope_leave(Checker *checker, uint32_t mark)
{
    while (checker->bindings.count > mark) {
        const Symbol *symbol = ARRAY_POP(&checker->bindings);
        *binding_of(symbol) = symbol->shadowed;
    }
    checker->depth--;
}

Symbol *symbol_create(Checker *checker, SymbolKind kind, Identifier *name, Type *type,
                      SourceLoc loc)
{
    Symbol *symbol = ARENA_UNINIT(checker->arena, Symbol, 1);
    *symbol = (Symbol){.kind = kind, .loc = loc, .name = name, .type = type};
    return symbol;
}

void check_fail_redeclared(Checker *checker, const Symbol *earlier, SourceLoc loc,
                           const char *problem)
{
    Diagnostics *diagnostics = &checker->job->diagnostics;
    diagnose(diagnostics, SEVERITY_ERROR, loc, "%s '%s'", problem, earlier->name->chars);
    if (earlier->loc)
        diagnose(diagnostics, SEVERITY_NOTE, earlier->loc, "it was declared here");
    job_abandon(checker->job);
}

void scope_bind(Checker *checker, Symbol *symbol)
{
    Symbol **binding = binding_of(symbol);
    const Symbol *earlier = *binding;
    if (earlier && earlier->depth == checker->depth && !earlier->is_predeclared)
        check_fail_redeclared(checker, earlier, symbol->loc, "redefinition of");
    symbol->depth = checker->depth;
    symbol->shadowed = *binding;
    *binding = symbol;
    if (checker->depth)
        ARRAY_PUSH(checker->arena, &checker->bindings, symbol);
}
