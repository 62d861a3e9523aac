/* How each private variable is used. */
#pragma once

#include "ir/ir.h"

typedef enum SlotUse {
    SLOT_READ = 1 << 0,
    SLOT_WRITTEN = 1 << 1,
    SLOT_INDEXED = 1 << 2, /* accessed at an offset that isn't constant */
    SLOT_ESCAPES = 1 << 3, /* its address goes to more than loads and stores */
} SlotUse;

typedef struct SlotPointer {
    uint32_t slot_plus_one : 31; /* 0 for a value that doesn't point into a slot */
    uint32_t is_indexed : 1;
    uint32_t offset;
} SlotPointer;

typedef struct SlotUses {
    uint8_t *uses;         /* SlotUse, for each slot */
    SlotPointer *pointers; /* for each of the first `value_count` values */
    uint32_t value_count;
    U32Array accesses; /* the loads and stores through those pointers */
} SlotUses;

SlotUses find_slot_uses(IrFunction *function, Arena *arena);
