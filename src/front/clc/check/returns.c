/* Finds functions that may end without returning their result. Where it would take a real flow
 * analysis to tell, control is taken not to get through, so that no warning is a false one. */
#include "front/clc/check/checker.h"

static bool gets_through(Checker *checker, const Stmt *list);

static bool gets_through_if(Checker *checker, const Stmt *stmt)
{
    for (; stmt && stmt->kind == STMT_IF && !stmt->next; stmt = stmt->control->otherwise) {
        if (stmt->control->condition->kind == EXPR_CONST)
            return false;
        if (gets_through(checker, stmt->control->body))
            return true;
    }
    return gets_through(checker, stmt);
}

static bool gets_past(Checker *checker, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_EXPRESSION:
        return !(stmt->expr->flags & EXPR_NEVER_RETURNS);
    case STMT_DECLARATION:
    case STMT_LABEL:
        return true;
    case STMT_IF:
        return gets_through_if(checker, &(Stmt){.kind = STMT_IF, .control = stmt->control});
    case STMT_WHILE:
        return stmt->control->condition->kind != EXPR_CONST;
    default:
        return false;
    }
}

static bool gets_through(Checker *checker, const Stmt *list)
{
    job_check_stack(checker->job, list ? list->loc : NO_LOC, "statements");
    for (; list; list = list->next) {
        if (!gets_past(checker, list))
            return false;
    }
    return true;
}

void check_returns(Checker *checker, const Function *function)
{
    if (function->type->base->kind != TYPE_VOID && gets_through(checker, function->body))
        CHECK_WARN(checker, function->end, "function '%s' may end without returning a value",
                   function->name->chars);
}
