/* Changes that keep an input's outline, so that most get past the first checks of its parser. */
#pragma once

#include "base/util.h"

typedef struct Mutation {
    uint8_t *bytes;
    size_t size, most_size;
    uint64_t random;
} Mutation;

typedef void Mutator(Mutation *mutation);

/* Of words and lines; of SPIR-V's words and instructions; of bytes, with no offset moved. */
Mutator mutate_text, mutate_spirv, mutate_in_place;

/* libFuzzer's own, which also uses the dictionary and the operands of comparisons. */
Mutator mutate_bytes;

size_t random_below(Mutation *mutation, size_t bound);
