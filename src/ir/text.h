/* The IR's text form, which reads back. docs/ir.md describes it. */
#pragma once

#include "base/buffer.h"
#include "ir/ir.h"

/* Whether the text starts as a module does. */
bool ir_is_text(const char *text, size_t size);

/* `start` is the text's place in the job's source map. The result has been validated. */
IrModule *ir_parse_module(Job *job, const char *text, size_t size, SourceLoc start);

/* A module has its values numbered afresh; a lone function shows its ids. */
void ir_print_module(Buffer *out, const IrModule *module);
void ir_print_function(Buffer *out, const IrFunction *function);

/* One instruction, without indent or line end. Values print as %ID and blocks as bID. */
void ir_print_inst(Buffer *out, const IrFunction *function, IrValue value);
