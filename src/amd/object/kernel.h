/* A finished AMD kernel, and the HSA code object (version 5) or assembly text that holds it. */
#pragma once

#include "amd/isa/chip.h"
#include "machine/backend.h"

/* Offsets of the hidden arguments, which follow the explicit ones. */
enum {
    AMD_HIDDEN_GROUP_COUNTS = 0,
    AMD_HIDDEN_GROUP_SIZES = 12,
    AMD_HIDDEN_REMAINDERS = 18,
    AMD_HIDDEN_GLOBAL_OFFSETS = 40,
    AMD_HIDDEN_DIMENSIONS = 64,
    AMD_HIDDEN_PRINTF_BUFFER = 72,
    AMD_HIDDEN_BYTES = 256,
};

/* Fills in each explicit argument's offset, and returns where the hidden ones start. */
uint32_t amd_argument_offsets(const KernelSignature *signature, uint32_t *offsets);

/* A printf record is the format's index plus 1, in 4 bytes, and then each argument in this many. A
 * string is copied with its terminator. A vector of three takes the room of four, and the
 * components of a value of under 4 bytes are widened to 4 each. */
uint32_t amd_printf_arg_bytes(const IrPrintfArg *arg);

/* The three instructions at `word` are s_getpc_b64, s_add_u32 and s_addc_u32, the last two with a
 * literal. The writer fills those in so that the sum is the address of the module's global. */
typedef struct AmdAddressFixup {
    uint32_t word, global;
} AmdAddressFixup;

/* A routine's code runs from `word` to the next routine's, or to the end. */
typedef struct AmdRoutineSymbol {
    const char *name;
    uint32_t word;
} AmdRoutineSymbol;

typedef struct AmdKernel {
    CompiledKernel compiled;
    U32Array code; /* its own, and then its routines' */
    ARRAY(AmdRoutineSymbol) routines;
    ARRAY(AmdAddressFixup) fixups;
    uint32_t next_free_sgpr, next_free_vgpr; /* without VCC */
    bool uses_vcc, uses_hidden_args, uses_printf;
    bool wants_group_id[3];
    uint8_t local_id_dimensions; /* 1 to 3 */
} AmdKernel;

/* Where the kernel's own code ends, for `routine` 0, or else that of the routine before. */
static inline uint32_t amd_code_before(const AmdKernel *kernel, uint32_t routine)
{
    return routine < kernel->routines.count ? kernel->routines.items[routine].word
                                            : kernel->code.count;
}

/* A wave starts with the local ids from v0 on, and in its SGPRs, in this order: a descriptor for
 * buffer scratch, the arguments' address, the wanted group ids, and its offset in buffer scratch.
 */
unsigned amd_arguments_sgpr(const AmdChip *chip);
unsigned amd_first_group_id_sgpr(const AmdChip *chip, const AmdKernel *kernel);
unsigned amd_scratch_offset_sgpr(const AmdChip *chip, const AmdKernel *kernel);
unsigned amd_initial_sgprs(const AmdChip *chip, const AmdKernel *kernel);

void amd_write_code_object(const ProgramRequest *program, Buffer *out);
void amd_write_assembly(const ProgramRequest *program, Buffer *out);
