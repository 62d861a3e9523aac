/* From `--arg ARG=VALUE` to the arguments of a launch. */
#pragma once

#include "cli/run_data.h"

/* An option's ARG=TEXT. */
typedef struct Assignment {
    const char *arg, *text;
} Assignment;

typedef ARRAY(Assignment) Assignments;

typedef struct Bindings {
    Command *command;
    const KernelSignature *kernel;
    /* By position. */
    const char **values;
    Data *data;
    LaunchArg *args;
    LaunchBuffer *buffers;
} Bindings;

/* `types` overrides the signature. Every parameter must get a value that fits it. */
Bindings bind_arguments(Command *command, const KernelSignature *kernel, const Assignments *values,
                        const Assignments *types);

/* The buffer that ARG names, for `option`. It gets a type if it has none and `needs_type`. */
const Data *bound_buffer(const Bindings *bindings, const char *option, const char *arg,
                         bool needs_type);
