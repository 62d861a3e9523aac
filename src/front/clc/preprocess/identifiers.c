#include "front/clc/preprocess/identifiers.h"

enum {
    FIRST_SLOT_COUNT = 2048
};

static uint32_t hash_name(const char *chars, size_t length)
{
    uint32_t hash = 0;
    for (size_t at = 0; at < length; at += BLOCK_SIZE)
        hash = identifiers_hash_block(block_load_before(chars + at, chars + length), hash);
    return hash;
}

static Identifier **slot_for(const IdentifierTable *table, const char *chars, size_t length)
{
    for (uint32_t index = hash_name(chars, length);; index++) {
        Identifier **slot = &table->slots[index & table->mask];
        if (!*slot || ((*slot)->length == length && !memcmp((*slot)->chars, chars, length)))
            return slot;
    }
}

static void grow(IdentifierTable *table)
{
    IdentifierTable old = *table;
    table->slots = ARENA_ZEROED(table->arena, Identifier *, ((size_t)old.mask + 1) * 4);
    table->mask = old.mask * 4 + 3;
    for (uint32_t index = 0; index <= old.mask; index++) {
        Identifier *identifier = old.slots[index];
        if (identifier)
            *slot_for(table, identifier->chars, identifier->length) = identifier;
    }
}

IdentifierTable identifiers_create(Arena *arena)
{
    return (IdentifierTable){.arena = arena,
                             .slots = ARENA_ZEROED(arena, Identifier *, FIRST_SLOT_COUNT),
                             .mask = FIRST_SLOT_COUNT - 1};
}

Identifier *identifiers_intern(IdentifierTable *table, const char *chars, size_t length)
{
    Identifier **slot = slot_for(table, chars, length);
    if (*slot)
        return *slot;
    Identifier *identifier =
        arena_zalloc(table->arena, sizeof(Identifier) + MAX(length + 1, (size_t)BLOCK_SIZE));
    identifier->length = (uint32_t)length;
    memcpy(identifier->chars, chars, length);
    *slot = identifier;
    if (++table->count > table->mask / 2)
        grow(table);
    return identifier;
}
