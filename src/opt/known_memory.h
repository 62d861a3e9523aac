/* Numbers loads, and forwards stores to them, while a function is being emitted.
 *
 * Blocks come in an order in which only back edges go backwards. So whatever can run between a
 * dominating access and the present one was emitted between the two, provided that each loop's
 * writes are announced at its header. Then it is enough to keep the time of each object's last
 * write, and every question takes constant time. */
#pragma once

#include "ir/builder.h"
#include "opt/alias.h"

typedef struct KnownMemory KnownMemory;

KnownMemory *known_memory_create(IrBuilder *builder, Arena *arena);

/* Gives the load's components, and emits it only if they aren't all at hand. */
void known_memory_load(KnownMemory *memory, const IrInst *proto, IrValue pointer,
                       IrValue *components);

/* Takes note of a store that has just been emitted. */
void known_memory_store(KnownMemory *memory, const IrInst *store);

void known_memory_clobber(KnownMemory *memory, AliasSet set);
