/* The Intel GPUs that we know. */
#pragma once

#include "base/util.h"

#define INTEL_GRF_COUNT 128
#define INTEL_GRF_BYTES 32
#define INTEL_FLAG_COUNT 4 /* of 16 bits: f0.0, f0.1, f1.0, f1.1 */

typedef enum IntelGeneration {
    INTEL_GEN9,
    INTEL_XE_LP,
    INTEL_GENERATION_COUNT
} IntelGeneration;

typedef struct IntelChip {
    const char *name;
    IntelGeneration generation;
    uint32_t product;    /* as a zebin names it */
    bool has_64_bit;     /* integers and doubles */
    bool has_scoreboard; /* in hardware; else the code says what each instruction waits for */
    bool fuses_eus;      /* a thread may enter a block with no lane on, because its partner does */
    uint16_t threads_per_eu;
    uint32_t max_slm_bytes;
} IntelChip;

/* Null if there is none. */
const IntelChip *intel_chip_named(const char *name);
const IntelChip *intel_chip_with_product(uint32_t product);
