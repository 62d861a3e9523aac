/* What a compile records about a kernel on request: the source line and the variables of each
 * finished instruction, and the facts behind `cruller explain`. A trace never changes the code.
 *
 * A vendor's last passes carry nothing but a SourceLoc on each instruction. So once registers are
 * assigned, that is exchanged for a ticket, a value past all sources, which the assembler hands in
 * with the instruction's offset. Tickets count down, and a parallel copy has one for each move. */
#pragma once

#include "machine/machine.h"
#include "opt/divergence.h"

typedef struct CodeMark {
    uint32_t offset; /* in bytes, from the kernel's first instruction */
    SourceLoc loc;
    const char *names; /* as mach_defined_names() gives them */
} CodeMark;

/* A variable, or without a name's text the temporaries of one source line. */
typedef struct Holder {
    IrName name;
    uint32_t count;   /* of registers or bytes */
    uint32_t reloads; /* for one that is spilled */
} Holder;

typedef ARRAY(Holder) Holders; /* largest first */

/* One register class. The peak is measured before loads are moved up to fill free registers. */
typedef struct Pressure {
    MachClass class;
    uint32_t demand;
    uint32_t spill_demand; /* with what other classes have spilled into this one */
    SourceLoc loc;
    Holders alive, spilled;
} Pressure;

typedef enum PrivateCause {
    PRIVATE_NOT_PROMOTED,
    PRIVATE_INDEXED,
    PRIVATE_CHOSEN, /* a phi or a select takes its address */
    PRIVATE_ESCAPES,
} PrivateCause;

typedef struct PrivateVariable {
    IrSlot slot;
    PrivateCause cause;
    SourceLoc cause_loc;
    const char *index; /* a variable that the index comes from, or null */
} PrivateVariable;

typedef struct DivergentBranch {
    SourceLoc loc;
    bool is_loop;
    uint32_t copies;    /* that inlining and unrolling have made */
    const char *value;  /* the nearest variable that differs between lanes, or null */
    const char *source; /* where the difference starts: "the work-item's id in dimension 0" */
    SourceLoc source_loc;
} DivergentBranch;

typedef struct KernelTrace {
    Arena *arena;
    const char *name;
    SourceLoc loc;
    ARRAY(CodeMark) tickets, marks; /* the marks are by offset, one for each instruction */

    /* The rest only for Options.explain. */
    Pressure pressure[MACH_MAX_CLASSES]; /* no demand for a class that is absent, or is storage */
    ARRAY(PrivateVariable) private_variables;
    Holders local_variables;
    ARRAY(DivergentBranch) branches;
    const char *width_reason; /* why this SIMD width, on a target that has a choice */
} KernelTrace;

/* In the order of a compile. The first takes the optimised function, the second the prepared one.
 */
void trace_memory(KernelTrace *trace, IrFunction *function);
void trace_branches(KernelTrace *trace, const IrFunction *function, DivergenceRules rules);
void trace_peaks(KernelTrace *trace, MachFunction *function);
/* The values from `first_slot` on are those that spilling has just added, to meet `demand`. */
void trace_spills(KernelTrace *trace, MachFunction *function, unsigned class_id, uint32_t demand,
                  MachValue first_slot);
void trace_issue_tickets(KernelTrace *trace, MachFunction *function);

/* Offsets never fall. Two halves of one instruction are marked one after the other. */
void trace_mark(KernelTrace *trace, uint32_t offset, SourceLoc ticket, bool has_result);

/* The last one at or before the offset. Null if there is none, or no trace. */
const CodeMark *trace_find_mark(const KernelTrace *trace, uint32_t offset);

void holders_sort(Holders *holders);

/* For annotating a listing in order. Start one with `{trace}`; the trace may be null. */
typedef struct TraceCursor {
    const KernelTrace *trace;
    const CodeMark *mark;
    SourcePosition shown;
} TraceCursor;

/* Before the instruction at `offset`: writes a comment line if the source line is a new one. */
void trace_print_line(Buffer *out, TraceCursor *cursor, uint32_t offset, const char *comment);

/* After its text: writes the variables that it defines, if any. */
void trace_print_names(Buffer *out, const TraceCursor *cursor, const char *comment);
