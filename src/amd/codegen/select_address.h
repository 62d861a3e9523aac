/* Splits an IR address into the registers and the immediate offset that an instruction adds up. */
#pragma once

#include "amd/codegen/selector.h"

typedef struct Address {
    Wide vector; /* an offset, or the whole address; absent if there is none */
    Wide scalar;
    int32_t immediate;
    uint8_t align_log2; /* in LDS, what the known bits of the sum promise */
} Address;

/* For the vector memory instructions of that space. `span` more bytes fit in the immediate. */
Address sel_vector_address(Selector *sel, IrSpace space, IrValue pointer, uint32_t span);

/* For a scalar load: `scalar` is the base, and `vector.low` a scalar offset or AMD_NULL. */
Address sel_scalar_address(Selector *sel, IrSpace space, IrValue pointer, uint32_t span);
