/* The preprocessor: a stream of tokens with directives obeyed and macros expanded. */
#pragma once

#include "front/clc/clc.h"
#include "front/clc/preprocess/token.h"

typedef struct Preprocessor Preprocessor;

/* Defines the language's macros (FLT_MAX, CLK_LOCAL_MEM_FENCE...), the target's and the user's. */
Preprocessor *preprocessor_create(Job *job, const ClcInput *input);

/* TOKEN_END for ever once the input is used up. Only the pragmas that the parser acts on come
 * through: `unroll`, `nounroll`, `clang loop`, `pack`, `OPENCL ...` and `STDC FP_CONTRACT`. */
Token preprocessor_next(Preprocessor *preprocessor);

Identifier *preprocessor_intern(Preprocessor *preprocessor, const char *chars, size_t length);

/* Reads one character or escape sequence of a literal's spelling, and moves `*at` past it. */
uint32_t literal_next_character(Job *job, SourceLoc loc, const char **at);
