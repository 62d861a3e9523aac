/* Vector memory instructions: LDS, global, scratch, flat, and GCN's scratch buffer. All go through
 * flat addresses, in which LDS and scratch have their apertures. */
#pragma once

#include "amd/sim/step.h"

typedef enum AccessKind {
    ACCESS_LOAD,
    ACCESS_STORE,
    ACCESS_ATOMIC,
} AccessKind;

typedef enum AtomicOp {
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_RSUB,
    ATOMIC_CSUB,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MSKOR,
    ATOMIC_SWAP,
    ATOMIC_CMPSWAP,
} AtomicOp;

typedef struct MemoryDetails {
    uint8_t kind, atomic; /* AccessKind, AtomicOp */
    uint8_t bytes, words; /* of each part */
    uint8_t halves;       /* of the register that is loaded or stored */
    bool is_signed, is_float;
    bool spoils_other_half; /* of a 16-bit load's register */
    /* The instructions with two addresses have two parts. */
    uint8_t part_count;
    int32_t offsets[2];
    WordSource buffer_offset;
    /* What each part stores; or an atomic's operand, and what it compares with. */
    AmdOperand data[2];
} MemoryDetails;

StepAction run_memory;

uint64_t atomic_result(const MemoryDetails *access, uint32_t mode, uint64_t old, uint64_t operand,
                       uint64_t second);
