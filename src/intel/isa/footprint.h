/* The bytes of the general registers that an instruction reads and writes. */
#pragma once

#include "intel/isa/inst.h"

/* `count` registers from `first` on. `bytes` has a bit for each byte of the first two, and any
 * further ones are whole. An indirect operand, or a payload of unknown length, is all it may be. */
typedef struct IntelSpan {
    uint8_t first, count;
    uint64_t bytes;
} IntelSpan;

/* An operand that is no general register has no registers. */
typedef struct IntelFootprint {
    IntelSpan written, read[3];
} IntelFootprint;

IntelFootprint intel_footprint(const IntelInst *inst);

/* From the start of the operand's first register to the end of its last element. */
unsigned intel_source_extent(const IntelOperand *source, unsigned lanes);
unsigned intel_result_extent(const IntelOperand *dst, unsigned lanes);

static inline bool intel_spans_overlap(IntelSpan a, IntelSpan b)
{
    if (a.first > b.first)
        SWAP(IntelSpan, a, b);
    unsigned gap = (unsigned)b.first - a.first;
    if (gap >= a.count || !b.count)
        return false;
    return a.count > 2 || (a.bytes >> gap * INTEL_GRF_BYTES & b.bytes);
}
