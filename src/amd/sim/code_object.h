/* An HSA code object, loaded and indexed. Addresses here are the file's own; a kernel sees the
 * image at AMD_IMAGE_ADDRESS. Nothing in a file is trusted: each offset is checked where it is
 * read. */
#pragma once

#include "amd/isa/inst.h"
#include "sim/binary.h"
#include "sim/elf_file.h"
#include "sim/memory.h"

/* The simulator's own regions of global memory. */
enum {
    AMD_SLOT_IMAGE = 1,
    AMD_SLOT_KERNARGS,
    AMD_SLOT_PACKET,
    AMD_SLOT_QUEUE,
    AMD_SLOT_PRINTF,
};

#define AMD_IMAGE_ADDRESS sim_slot_address(AMD_SLOT_IMAGE)

/* The kernel descriptor, as it lies in the file. */
typedef struct LoadedDescriptor {
    uint32_t lds_bytes, scratch_bytes, kernarg_bytes, reserved0;
    int64_t entry_offset;
    uint32_t reserved1[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties, kernarg_preload;
    uint32_t reserved2;
} LoadedDescriptor;

typedef struct HiddenArgument {
    const char *kind; /* "hidden_block_count_x" */
    uint32_t offset, size;
} HiddenArgument;

typedef struct LoadedKernel {
    LoadedDescriptor descriptor;
    uint32_t descriptor_address, entry;
    uint32_t kernarg_bytes;
    U32Array argument_offsets;
    ARRAY(HiddenArgument) hidden_arguments;
    U32Array functions; /* its own, and then all that it can call */
    bool may_use_global_atomics;
} LoadedKernel;

typedef struct LoadedSymbol {
    const char *name;
    uint32_t address, size;
    bool is_function, is_dynamic;
} LoadedSymbol;

typedef struct LoadedFunction {
    const char *name;
    uint32_t begin, end;
} LoadedFunction;

typedef struct AddressRange {
    uint32_t begin, end;
} AddressRange;

typedef struct CodeObject {
    Binary binary;
    const char *file_name;
    const AmdChip *chip;
    uint32_t elf_flags;
    uint8_t *image; /* the segments, relocated */
    uint32_t image_size;
    AddressRange code, writable;
    ARRAY(LoadedSymbol) symbols;
    ARRAY(LoadedFunction) functions; /* by address, and apart */
    ARRAY(LoadedKernel) kernels;     /* beside binary.kernels */
    LineTable lines;
    StringArray printf_formats; /* as the metadata has them */
} CodeObject;

_Noreturn void code_object_malformed(Arena *arena, const CodeObject *object, const char *format,
                                     ...) PRINTF_LIKE(3, 4);

bool code_object_recognises(const void *bytes, size_t size);

/* Sets the chip, the image and the symbols, and returns the metadata note's part of `file`. */
ByteSpan code_object_load_elf(Arena *arena, CodeObject *object, ByteSpan file);

/* Then the kernels, with their signatures and descriptors. */
void code_object_read_metadata(Arena *arena, CodeObject *object, ByteSpan note);

/* Then the functions, and what each kernel's code adds up to with all that it calls. */
void code_object_survey(Arena *arena, CodeObject *object);

/* The size in bytes of the instruction at `address`, or 0 if none that we know ends by `end`. */
unsigned code_object_decode(const CodeObject *object, uint32_t address, uint32_t end,
                            AmdInst inst[2]);

/* Whether the instruction has a branch target, and which. */
bool code_object_branch_target(const AmdInst *inst, uint32_t address, uint32_t *target);

void code_object_describe_files(const CodeObject *object, const KernelStats *stats,
                                KernelCode *code);
void code_object_add_accesses(Arena *arena, const AmdChip *chip, const AmdInst *inst,
                              CodeLine *line);

KernelCode code_object_describe_code(Arena *arena, const Binary *binary, uint32_t kernel);
void code_object_disassemble(const Binary *binary, Buffer *out);
void code_object_run(Job *job, const Binary *binary, uint32_t kernel, Launch *launch);
