#include "sim/signature.h"

#include <stdlib.h>

void sim_read_type_name(KernelArg *arg)
{
    for (ScalarKind kind = SCALAR_I8; kind < SCALAR_KIND_COUNT; kind++) {
        size_t length = strlen(scalar_name(kind));
        if (strncmp(arg->type_name, scalar_name(kind), length) != 0)
            continue;
        char *end;
        unsigned long count = strtoul(arg->type_name + length, &end, 10);
        bool is_scalar = end == arg->type_name + length;
        bool is_vector = count == 3 || (count > 1 && count <= 16 && is_power_of_two(count));
        if ((is_scalar || is_vector) && (!*end || !strcmp(end, "*"))) {
            arg->element = kind;
            arg->components = is_vector ? count : 1;
        }
    }
}

void sim_classify_value(KernelArg *arg)
{
    const char *type = arg->type_name ? arg->type_name : "";
    bool named_aggregate = !strncmp(type, "struct ", 7) || !strncmp(type, "union ", 6);
    bool could_be_scalar = arg->size <= 8 && is_power_of_two(arg->size) && !named_aggregate;
    arg->kind = arg->element != SCALAR_NONE || could_be_scalar ? ARG_VALUE : ARG_STRUCT;
    if (arg->size != scalar_bytes(arg->element) * (arg->components == 3 ? 4 : arg->components)) {
        arg->element = SCALAR_NONE;
        arg->components = 1;
    }
}
