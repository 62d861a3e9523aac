/* Replaces each printf by code that appends a record to the runtime's buffer, whose first word
 * counts the bytes that are taken. What a record holds is the vendor's affair. */
#pragma once

#include "ir/builder.h"

typedef struct PrintfRecord {
    U32Array words;       /* b32 values, in the builder's scratch arena */
    IrValue capacity;     /* how far the count may go */
    uint32_t count_start; /* the offset in the buffer that a count of 0 stands for */
} PrintfRecord;

/* Emits what makes the record of one call. `call` is a copy, so emitting doesn't move it. */
typedef PrintfRecord PrintfRecorder(IrBuilder *builder, IrPointer buffer, const IrInst *call,
                                    void *data);

bool opt_has_printf(const IrFunction *function);
void opt_expand_printf(IrFunction *function, PrintfRecorder *record, void *data);
