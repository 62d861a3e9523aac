/* SPIR-V made word by word, which needs no tool and can be nested to any depth. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* On the heap. */
typedef struct Text {
    char *bytes;
    size_t size;
} Text;

/* A kernel that stores a chain of `depth` structs, or else of sums. */
Text nested_spirv(unsigned depth, bool nests_types);
