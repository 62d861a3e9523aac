/* Intel's registers and instructions, in the machine layer's terms.
 *
 * Machine IR doesn't know the SIMD width, so that the width can be chosen from its demand. A
 * per-lane value is one word for each lane, and takes one, two or four GRFs.
 *
 * The hardware's if, else and while leave no place for code on the path that skips an arm, and a
 * fused EU may run an arm or another iteration with no lane on. Uniform code is right either way,
 * as long as nothing uniform is moved or spilled there. So no uniform operand is a window, uniform
 * values never spill, and under a divergent branch there is no uniform branch, and a uniform load
 * of global memory is guarded. */
#pragma once

#include "intel/codegen/code.h"
#include "machine/machine.h"
#include "opt/divergence.h"

typedef enum IntelClass {
    INTEL_CLASS_UNIFORM_FLAG, /* written whatever the mask, and read right away */
    INTEL_CLASS_FLAG,    /* a per-lane boolean; only the enabled lanes' bits are ever written */
    INTEL_CLASS_UNIFORM, /* eight to a GRF */
    INTEL_CLASS_LANE,
    INTEL_CLASS_SCRATCH, /* after the private variables */
    INTEL_CLASS_COUNT
} IntelClass;

/* Operations that become several instructions. They follow the IntelOps. */
typedef enum IntelMacro {
    INTEL_MULTIPLY_LOW = INTEL_OP_COUNT, /* 32 by 32 bits, through the accumulator */
    INTEL_MULTIPLY_HIGH,
    INTEL_BALLOT,
    INTEL_SHUFFLE,
    INTEL_PAYLOAD_BYTE, /* the byte of the payload at a computed offset */
    INTEL_ADDRESS,      /* half the address of a global */
    INTEL_MESSAGE,
    INTEL_MEMORY_FENCE,
    INTEL_BARRIER,
    INTEL_UNIFORM_BRANCH, /* these two go on to the first successor if their flag holds */
    INTEL_DIVERGENT_BRANCH,
    INTEL_END,
    INTEL_MACRO_END
} IntelMacro;

/* MachInst.immediate of an ALU instruction. An INTEL_DF operand is two words. A flag among the
 * definitions gets the condition, and one among the uses is the predicate. */
typedef struct IntelForm {
    unsigned type : 4;          /* IntelType of the result */
    unsigned source_types : 12; /* four bits for each */
    unsigned source_bytes : 6;  /* two bits for each: where in its word a narrow source lies */
    unsigned condition : 4;
    unsigned function : 4;
    unsigned result_byte : 2; /* likewise; the rest of that word is a tied use */
} IntelForm;

/* The uses of an INTEL_MESSAGE, of which all but the first may be absent. The address is the offset
 * plus a uniform base. That sum goes straight to where the message wants it, and its carry through
 * a flag, which is the last definition. With a per-lane offset and no flag, nothing carries. */
enum {
    INTEL_OFFSET_LOW,
    INTEL_OFFSET_HIGH,
    INTEL_BASE_LOW,
    INTEL_BASE_HIGH,
    INTEL_BASE_HIGH_PLUS_ONE,
    INTEL_MESSAGE_DATA,
};

/* MachInst.modifiers. */
enum {
    INTEL_MODIFIER_NEG_SHIFT = 0,
    INTEL_MODIFIER_ABS_SHIFT = 3,
    INTEL_MODIFIER_INVERT = 1 << 6,
    /* Of a message, on a chip with 64-bit integers: the offset is its low word, extended and then
     * shifted left, and the base is an argument. */
    INTEL_MODIFIER_INDEX_SHIFT_MASK = 31,
    INTEL_MODIFIER_SIGNED_INDEX = 1 << 7,
    INTEL_MODIFIER_INDEXED = 1 << 8,
};

/* A MACH_SPECIAL operand is one of these plus a byte offset or a dimension. */
enum {
    INTEL_SPECIAL_HEADER = 1 << 24, /* r0 */
    INTEL_SPECIAL_PAYLOAD = 2 << 24,
    INTEL_SPECIAL_LOCAL_ID = 3 << 24, /* this and the next are 16 bits for each lane */
    INTEL_SPECIAL_LANE = 4 << 24,
    INTEL_SPECIAL_WIDTH = 5 << 24,
    INTEL_SPECIAL_PRIVATE_BYTES = 6 << 24, /* a constant, like the width, that is known late */
    INTEL_SPECIAL_OFFSET_MASK = (1 << 24) - 1,
};

/* Above SIMD8 there are two more temporaries, for the upper words of an address. */
#define INTEL_TEMPORARY_GRFS 8
/* Of a thread, whatever its width. The variables leave half to the spills. */
#define INTEL_MAX_SCRATCH_BYTES (UINT32_C(2) << 20)
#define INTEL_MAX_PRIVATE_BYTES (INTEL_MAX_SCRATCH_BYTES / 2)

#define INTEL_SCRATCH_BASE (INTEL_SPECIAL_HEADER + 20)
#define INTEL_SCRATCH_BASE_MASK (~UINT32_C(1023))

/* How the register file is divided: where each part starts. */
typedef struct IntelFrame {
    unsigned simd;
    unsigned payload, lane_ids, uniforms, temporaries, lanes;
    unsigned bank; /* SIMD32 keeps its upper 16 lanes this many GRFs further on */
} IntelFrame;

/* Of one kernel, as it goes through the code generator. */
typedef struct IntelUnit {
    const IntelChip *chip;
    const Options *options;
    IntelKernel *kernel;
    MachFunction **functions; /* the routines, and last the kernel */
    uint32_t function_count;
    MachFunction *function; /* the one being selected, and afterwards the kernel */
    IntelFrame frame;
    bool has_floats, flushes_denormals, reads_lane_ids, writes_global, writes_local;
} IntelUnit;

static inline unsigned intel_mach_op(unsigned op)
{
    return MACH_FIRST_VENDOR_OP + op;
}

/* Whether the two words are one 64-bit argument. */
static inline bool intel_is_payload_pair(MachOperand low, MachOperand high)
{
    return low.kind == MACH_SPECIAL && low.value % 8 == 0 &&
           (low.value & ~INTEL_SPECIAL_OFFSET_MASK) == INTEL_SPECIAL_PAYLOAD &&
           mach_same(high, mach_special(low.value + 4));
}

/* The uniform registers start with a return address and mask for each level of calls. */
#define INTEL_LINK_WORDS 2

/* How many arguments or results fit in registers, at any width that the kernel may need. */
unsigned intel_call_words(const KernelSignature *signature, const Options *options);

MachFunction *intel_function_create(Arena *arena, const IrFunction *ir);

/* Fills in the unit's function, and the kernel's payload and memory sizes. */
void intel_select(IntelUnit *unit, const IrFunction *ir, DivergenceRules rules);

/* Whether the uniform values leave most of the file to the others. Needs liveness. */
bool intel_uniforms_fit(const IntelUnit *unit);

/* Whether SIMD32, with only so many flags, would likely run fewer instructions than SIMD16. */
bool intel_widest_pays_for_flags(const MachFunction *function, unsigned flags);

/* How many per-lane values fit at the width that would be chosen. Needs liveness. */
uint32_t intel_lane_room(const IntelUnit *unit);

/* Brings a loop's demand nearer to `room`, or else returns false. Needs liveness, and spoils it. */
bool intel_unhoist(MachFunction *function, uint32_t room);

/* Chooses the SIMD width, and sets the frame and each class's limit. Needs liveness. */
void intel_divide_file(IntelUnit *unit);

/* From allocated functions. Fills in the kernel's register and spill statistics. */
IntelCode intel_lower(const IntelUnit *unit);
