/* A sweep for passes that replace some instructions and keep the control flow.
 *
 * Each block is refilled in place. The visitor sees every instruction but the phis, with its
 * arguments already mended, and the builder standing just before it. What depends on a replaced
 * value is simplified again, and the rest is left alone. */
#pragma once

#include "opt/edit.h"

typedef struct Rewriter {
    IrFunction *function;
    IrBuilder builder;
    Replacements replacements;
    Map results_at; /* where the results of a replaced wide load stand in `results`, plus 1 */
    U32Array results;
} Rewriter;

/* Returns whether the instruction goes. If it has results, they must have been replaced. */
typedef bool RewriteVisitor(Rewriter *rewriter, IrValue value, void *data);

void rewrite_function(IrFunction *function, Arena *scratch, RewriteVisitor *visit, void *data);

/* Applies replacements of values that are already out of their blocks, and simplifies the users. */
void rewrite_users(IrFunction *function, const Replacements *replacements);

/* `results` has as many values as the instruction's width. */
void rewrite_replace(Rewriter *rewriter, IrValue value, const IrValue *results);
