/* A cursor over the words of a command line. Each reader that matches moves past what it read, and
 * one that meets a malformed option fails the job. */
#pragma once

#include "base/arena.h"

typedef struct Arguments {
    Arena *arena;
    const char *const *next; /* ended by null */
} Arguments;

bool arguments_flag(Arguments *arguments, const char *name);

/* The option's value, or null if the next word is another option. `-D` takes `-DX` or `-D X`, a
 * longer name such as `--target` takes `--target=X` or `--target X`. */
const char *arguments_value(Arguments *arguments, const char *name);

/* Likewise, for a decimal number from `least` to `most`. */
bool arguments_number(Arguments *arguments, const char *name, uint64_t least, uint64_t most,
                      uint64_t *number);

/* Likewise, for one of `choices`, which are separated by ", ". Gives its position, or else -1. */
int arguments_choice(Arguments *arguments, const char *name, const char *choices);

/* Fails the job, naming the next word. */
_Noreturn void arguments_refuse(const Arguments *arguments);
