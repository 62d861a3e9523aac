/* A kernel's instructions in terms that name no vendor: their text, the registers that they touch,
 * and their blocks. The parts of all register files are numbered in one sequence of units. */
#pragma once

#include "base/array.h"

#define CODE_MAX_FILES 2

typedef struct CodeFile {
    const char *prefix, *title; /* "v", "VGPRs" */
    uint32_t count, allocated;  /* registers that there are, and that the kernel takes */
    uint32_t inputs;            /* only so many may hold a value as the kernel starts */
} CodeFile;

typedef enum CodeAccessKind {
    CODE_READ,
    CODE_WRITE,
    CODE_PARTIAL_WRITE, /* the old value may show through, in some lanes or bits */
} CodeAccessKind;

typedef struct CodeAccess {
    uint16_t first, count; /* units */
    CodeAccessKind kind;
} CodeAccess;

typedef struct CodeLine {
    const char *text;
    uint32_t address; /* as a fault names it */
    ARRAY(CodeAccess) accesses;
} CodeLine;

typedef struct CodeBlock {
    uint32_t first, end; /* lines */
    U32Array succs;
    bool is_divergent;  /* its lanes may take different edges */
    bool starts_callee; /* no edge leads here, and any register may hold a value */
} CodeBlock;

typedef struct KernelCode {
    CodeFile files[CODE_MAX_FILES]; /* the per-lane registers first */
    uint32_t file_count, units_per_register;
    ARRAY(CodeLine) lines;
    ARRAY(CodeBlock) blocks; /* in order, and the kernel starts with the first */
} KernelCode;
