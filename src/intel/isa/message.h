/* The messages that the code generator sends. */
#pragma once

#include "intel/isa/inst.h"
#include "ir/ir.h"

typedef enum IntelSurface {
    INTEL_SURFACE_A64,     /* 64-bit addresses, each lane's two words side by side */
    INTEL_SURFACE_SLM,     /* 32-bit addresses */
    INTEL_SURFACE_SCRATCH, /* 32-bit stateless addresses, from the base in r0.5 */
} IntelSurface;

typedef enum IntelMessageKind {
    INTEL_READ_WORDS, /* `count` aligned 32-bit words a lane; each word has registers of its own */
    INTEL_WRITE_WORDS,
    INTEL_READ_BYTES, /* 1, 2 or 4 bytes a lane, at any alignment, in the low part of a word */
    INTEL_WRITE_BYTES,
    INTEL_ATOMIC, /* on `count` bytes. A compare-and-swap's data is the expected, then the new */
    INTEL_FENCE,  /* src[0] is r0, and dst a register that is written when it is done */
    INTEL_COMMIT, /* a fence after which the thread reads nothing */
    INTEL_SIGNAL_BARRIER,
    INTEL_END_THREAD,
} IntelMessageKind;

typedef struct IntelMessage {
    uint8_t kind;    /* IntelMessageKind */
    uint8_t surface; /* IntelSurface */
    uint8_t count;
    uint8_t atomic; /* IrAtomicOp */
} IntelMessage;

/* Fills in a send's function, descriptors and EOT flag, for its `lanes` (1, 8 or 16) and for
 * whether its dst is null. An A64 atomic takes at most 8 lanes. An atomic addition or subtraction
 * with null for its data is by 1. */
void intel_describe_message(const IntelChip *chip, IntelInst *send, IntelMessage message);

/* In registers. */
typedef struct IntelLengths {
    unsigned address, data, reply;
} IntelLengths;

/* What the descriptors say, if they are not in a0. */
static inline IntelLengths intel_message_lengths(const IntelInst *send)
{
    return (IntelLengths){send->descriptor >> 25 & 15, send->extended_descriptor >> 6 & 31,
                          send->descriptor >> 20 & 31};
}

/* Null, or how the lengths or lanes disagree with the kind of message. It knows the kinds that
 * address memory lane by lane. */
const char *intel_check_message(const IntelInst *send);
