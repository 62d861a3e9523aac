/* The table of interned identifiers. A name's characters are padded with zeroes to a whole block,
 * so a short name is hashed and compared as one block, with no loop over its characters. */
#pragma once

#include "base/arena.h"
#include "front/clc/preprocess/block.h"
#include "front/clc/preprocess/token.h"

typedef struct IdentifierTable {
    Arena *arena;
    Identifier **slots;
    uint32_t count, mask;
} IdentifierTable;

IdentifierTable identifiers_create(Arena *arena);

Identifier *identifiers_intern(IdentifierTable *table, const char *chars, size_t length);

static inline uint32_t identifiers_hash_block(Block block, uint32_t seed)
{
    uint64_t words[2];
    memcpy(words, &block, sizeof words);
    return hash_u64(words[0] + words[1] * 31 + seed);
}

/* The identifier whose name is `padded`, which ends in a zero, or null if it is new. */
static inline Identifier *identifiers_find_short(const IdentifierTable *table, Block padded)
{
    for (uint32_t slot = identifiers_hash_block(padded, 0);; slot++) {
        Identifier *found = table->slots[slot & table->mask];
        if (!found || block_first(block_load(found->chars) != padded) == BLOCK_SIZE)
            return found;
    }
}

#define IDENTIFIER_IS(identifier, name) \
    ((identifier)->length == sizeof(name) - 1 && !memcmp((identifier)->chars, name, sizeof(name)))
