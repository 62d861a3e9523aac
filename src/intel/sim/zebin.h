/* A zebin, loaded and indexed. A kernel's code is addressed from its own start. */
#pragma once

#include "intel/isa/inst.h"
#include "sim/binary.h"
#include "sim/elf_file.h"
#include "sim/memory.h"

/* The simulator's own regions of global memory. */
enum {
    INTEL_SLOT_CONSTANTS = 1,
    INTEL_SLOT_VARIABLES,
    INTEL_SLOT_PRINTF,
    INTEL_SLOT_PRIVATE,
};

#define NO_ARGUMENT UINT32_MAX
#define BINDING_TABLE_SIZE 240

/* One piece of the payload that all threads share. */
typedef struct PayloadField {
    const char *kind; /* "arg_bypointer", "local_size" */
    uint32_t offset, size;
    uint32_t argument;      /* or NO_ARGUMENT */
    uint32_t source_offset; /* within an argument that is passed by value */
} PayloadField;

typedef struct Binding {
    uint32_t surface, argument;
} Binding;

typedef struct ZebinCode {
    const char *name;
    uint32_t section;
    uint32_t size;            /* without the padding */
    uint8_t *bytes, *patched; /* as the file has them, and relocated */
} ZebinCode;

typedef struct ZebinKernel {
    const ZebinCode *code;
    ARRAY(PayloadField) fields;
    ARRAY(Binding) bindings;
    uint32_t local_id_bytes;
    uint32_t scratch_bytes, private_bytes; /* a thread's */
    bool has_barrier;
    const char *unsupported; /* null, or why it can't be launched */
} ZebinKernel;

typedef struct Zebin {
    Binary binary;
    const IntelChip *chip;
    ARRAY(ZebinCode) codes;
    ARRAY(ZebinKernel) kernels; /* beside binary.kernels */
    ByteSpan constants, variables;
} Zebin;

/* An instruction of `op` INTEL_NO_OP stands for eight bytes that we can't decode. */
typedef struct DecodedCode {
    ARRAY(IntelInst) insts;
    U32Array offsets;
} DecodedCode;

DecodedCode zebin_decode(Arena *arena, const IntelChip *chip, ByteSpan code);

/* Sets the chip, the code and the data. */
void zebin_load_elf(const ElfFile *file, Zebin *zebin);

/* Says whether there is such a section. */
bool zebin_find_section(const ElfFile *file, const char *name, ByteSpan *contents);

/* Then the kernels, from .ze_info. */
void zebin_read_info(const ElfFile *file, Zebin *zebin);

/* Then their statistics. */
void zebin_survey(const ElfFile *file, Zebin *zebin);

/* And their source lines, if there is a table of them. */
void zebin_read_lines(const ElfFile *file, Zebin *zebin);

KernelCode zebin_describe_code(Arena *arena, const Binary *binary, uint32_t index);
void zebin_disassemble(const Binary *binary, Buffer *out);
void zebin_run(Job *job, const Binary *binary, uint32_t index, Launch *launch);
