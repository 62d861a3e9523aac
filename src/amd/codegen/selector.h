/* Instruction selection: what its files share.
 *
 * Each IR value becomes one or two words: machine values or constants. An operation runs on the
 * scalar unit if no word that it reads is in a VGPR. A uniform word that ends up in a VGPR, as
 * every float result does, also gets a scalar twin. Selection emits freely, and leaves what nothing
 * reads (absorbed instructions, upper halves, twins) to the dead-code pass.
 *
 * A boolean is a lane mask in SGPRs, whose bits mean nothing in inactive lanes; a uniform one is
 * one word, 0 or all ones. In a wave of 64, a mask with no `high` word has `low` in both halves. A
 * value under 32 bits may have anything above it. */
#pragma once

#include "amd/codegen/pairs.h"
#include "amd/codegen/target.h"
#include "machine/layout.h"
#include "machine/words.h"

/* One result of a load. A narrow one also says where it lies, so that extending it is one step. */
typedef struct Component {
    Wide value;
    Word word;
    uint8_t shift;
    bool zero_extended, sign_extended;
} Component;

typedef struct Part {
    Word whole;
    uint8_t select; /* as in AmdSdwa */
} Part;

#define RECENT_COPIES 16

typedef struct RecentCopy {
    Word from, to;
    MachBlockId block;
    uint32_t at;
} RecentCopy;

#define KNOWN_RESULTS 32

typedef struct KnownResult {
    Word a, b, result;
    MachBlockId block;
    IrOp op;
} KnownResult;

#define RECENT_ADDRESSES 16

typedef struct RecentAddress {
    Wide base, sum;
    uint64_t offset;
    MachBlockId block;
} RecentAddress;

typedef struct KernelInputs {
    Wide arguments; /* their address */
    Word group_ids[3], local_ids[3];
    uint32_t *offsets; /* of each argument */
    uint32_t hidden_offset;
    Word *argument_words; /* those that something reads; the others are absent */
    uint32_t word_count;
} KernelInputs;

typedef struct Selector {
    Arena *scratch;
    const AmdChip *chip;
    bool tie_multiply_add;
    AmdKernel *kernel;
    MachFunction *function;
    const IrFunction *ir;
    const StructureBlock *structure;
    Divergence divergence;
    const uint32_t *use_counts;
    uint64_t *sign_extended; /* the IR values that some sext reads */
    uint64_t *offsets;       /* and those that some ptradd adds */
    IrBlockId *last_reader;  /* for each IR value, the last block that reads it; made on demand */
    const MachBlockId *block_of;
    KernelInputs inputs;
    Wide link; /* a routine's return address */

    Wide *values; /* for each IR value. A load's is the index of its first component */
    ARRAY(Component) components;
    Map twins;
    Map raw_mask_of; /* for a uniform comparison by the vector unit, its place here plus 1: */
    ARRAY(Wide) raw_masks;
    Map part_of; /* for a machine value, its place here plus 1: */
    ARRAY(Part) parts;
    const Pairing *pairs; /* null if there is no 16-bit value */
    Wide *packed_inputs;  /* for the low phi of a pair: a word from each predecessor */
    Wide *saved_exec;     /* for each divergent latch */

    IrBlockId ir_block;
    MachBlockId block;
    SourceLoc loc;
    IrValue current; /* the instruction being selected */
    uint32_t place;  /* where it stands in its block */
    bool uniform;    /* and whether it is */
    Word scc;        /* the latest, and where it was written */
    uint32_t scc_at;
    RecentCopy recent_copies[2][RECENT_COPIES]; /* in SGPRs, and in VGPRs */
    RecentAddress recent_addresses[RECENT_ADDRESSES];
    KnownResult known_results[KNOWN_RESULTS];
    MachBlockId last_block_with_results;
    bool uses_lds, has_scalar_global_load, scalar_load_may_be_pending;
} Selector;

static inline const IrInst *sel_inst(const Selector *sel, IrValue value)
{
    return ir_inst(sel->ir, value);
}

static inline bool sel_is_uniform(const Selector *sel, IrValue value)
{
    return !is_divergent(&sel->divergence, value);
}

static inline bool sel_is_vgpr(const Selector *sel, Word word)
{
    return word.kind == MACH_VALUE && mach_class_of(sel->function, word.value) == AMD_CLASS_VGPR;
}

static inline bool sel_has_vgpr(const Selector *sel, Wide wide)
{
    return sel_is_vgpr(sel, wide.low) || sel_is_vgpr(sel, wide.high);
}

static inline bool sel_has_op(const Selector *sel, AmdOp op)
{
    return amd_chip_has_op(sel->chip, op);
}

/* instructions.c: legal instructions from any operands. */

/* Appends an instruction whose operands the caller fills in. Valid until the next one. */
MachInst *sel_append(Selector *sel, AmdOp op, unsigned def_count, unsigned use_count);
MachInst *sel_last(const Selector *sel);

/* An instruction with no operands that nothing may move across. */
MachInst *sel_pinned(Selector *sel, AmdOp op, int32_t immediate);

/* Any ALU instruction. The table says how many sources it has, and what becomes of SCC. `carry`
 * gets the second result; if it is null, that is thrown away. */
Wide sel_alu(Selector *sel, AmdOp op, const Source *sources, Wide *carry);
Word sel_op1(Selector *sel, AmdOp op, Word a);
Word sel_op2(Selector *sel, AmdOp op, Word a, Word b);
Word sel_op3(Selector *sel, AmdOp op, Word a, Word b, Word c);
Wide sel_wide_op2(Selector *sel, AmdOp op, Wide a, Wide b);

/* The latest SCC, as the operand of the last instruction. */
Word sel_read_scc(Selector *sel);

Word sel_copy(Selector *sel, AmdClass to, Word word);

/* The word in a VGPR, perhaps one that was filled a moment ago. */
Word sel_in_vgpr(Selector *sel, Word word);

/* Writes `count` operands: the words as one window of that class. */
void sel_window(Selector *sel, AmdClass class_id, const Word *words, unsigned count, Word *window);

/* A uniform word as an SGPR or constant. */
Word sel_scalar(Selector *sel, Word word);
Wide sel_scalar_wide(Selector *sel, Wide wide);
void sel_add_twins(Selector *sel, Wide uniform);

/* select.c */

Wide sel_value(Selector *sel, IrValue value);

/* An operand of an integer operation: its scalar form if the operation is uniform. */
Wide sel_operand(Selector *sel, IrValue value);

static inline Word sel_word(Selector *sel, IrValue value)
{
    return sel_operand(sel, value).low;
}

/* The instruction that defines `value`, if it is an `op` that its one reader may absorb. */
const IrInst *sel_absorbable(const Selector *sel, IrValue value, IrOp op);

/* The component that a load, a call or an extract gives, or null. */
const Component *sel_component(const Selector *sel, IrValue value);

_Noreturn void sel_refuse(const Selector *sel, const IrInst *inst);

/* select_inputs.c */

void sel_plan_inputs(Selector *sel);
Wide sel_floating(Selector *sel, const IrInst *inst);
Wide sel_system(Selector *sel, const IrInst *inst);
void sel_finish_prologue(Selector *sel);

/* The most SGPRs that one load may fill. */
unsigned sel_widest_scalar_load(const Selector *sel);

/* select_integer.c */

/* A 32-bit operation on two words, with constants folded. */
Word sel_binary(Selector *sel, IrOp op, Word a, Word b);
Word sel_funnel(Selector *sel, Word high, Word low, Word count);
Word sel_field(Selector *sel, Word word, unsigned shift, unsigned bits, bool is_signed);
Word sel_not(Selector *sel, Word word);

/* The full-rate 24-bit instruction for an IR multiply, or AMD_NO_OP if its factors may not fit. */
AmdOp sel_short_multiply(const Selector *sel, const IrInst *multiply, bool with_addend);

/* Whether a shift and an addition or subtraction beat the quarter-rate multiplication. */
bool sel_multiplies_by_shift(Word factor);
Word sel_integer(Selector *sel, const IrInst *inst);
Wide sel_resize(Selector *sel, const IrInst *inst);

/* select_fused.c: the three-input instructions. Absent if none fits. */
Word sel_fuse_integer(Selector *sel, const IrInst *inst);
Word sel_fuse_bitwise(Selector *sel, const IrInst *inst, bool high);

/* select_bytes.c: the same for an `or` of bytes. */
Word sel_permute_bytes(Selector *sel, const IrInst *inst);

/* select_dot.c: the same for a sum of products of bytes. */
Word sel_fuse_dot_product(Selector *sel, const IrInst *sum);

/* select_carries.c: the mask of a per-lane boolean that is an addition's carry, or absent. */
Wide sel_carry(Selector *sel, IrValue value);

/* select_packed.c */

/* Two 16-bit values in one word. */
Word sel_pack(Selector *sel, IrValue low, IrValue high);

/* Makes the word's halves the values of `low` and its partner. */
void sel_unpack(Selector *sel, IrValue low, Word word);

/* Once the value is selected: if it is the later of a pair, selects both again. */
void sel_complete_pair(Selector *sel, IrValue value);

/* At the end of a block. */
void sel_pack_phi_inputs(Selector *sel, IrBlockId succ);

/* select_parts.c */

/* Remembers the result of an ALU instruction, if it is a byte or a half of a VGPR. */
void sel_note_part(Selector *sel, AmdOp op, const Source *sources, Word result);

/* The word itself, with AMD_SELECT_DWORD, if it is no part of another. */
Part sel_part(const Selector *sel, Word word);

/* If the instruction can read some sources as parts, fills in `wholes` and returns its `immediate`.
 * Else returns 0. */
uint32_t sel_read_parts(const Selector *sel, AmdOp op, const Source *sources, Source wholes[3]);

/* select_reuse.c */

/* For commutative operations. What isn't known is absent. */
void sel_remember(Selector *sel, IrOp op, Word a, Word b, Word result);
Word sel_recall(Selector *sel, IrOp op, Word a, Word b);

/* The instruction's result, if it comes with another's. */
Word sel_reuse(Selector *sel, const IrInst *inst);

/* select_wide.c */

Wide sel_multiply_words(Selector *sel, Word a, Word b, bool is_signed, Wide addend);

/* a * b + addend in 32 bits, by the vector unit. */
Word sel_multiply_add(Selector *sel, Word a, Word b, Word addend);

Wide sel_add_wide(Selector *sel, Wide a, Wide b);
Wide sel_wide_integer(Selector *sel, const IrInst *inst);

/* select_masks.c */

/* With a word for each 32 lanes. */
Wide sel_full_mask(const Selector *sel, Wide mask);
Wide sel_exec(const Selector *sel);

/* A scalar instruction as wide as the wave, named by its 32-bit form. */
Wide sel_on_masks(Selector *sel, AmdOp op, Wide a, Wide b);

/* IR_AND, IR_OR or IR_XOR of two scalars, the second perhaps inverted, with constants folded. */
Word sel_combine_words(Selector *sel, IrOp op, Word a, Word b, bool invert_b);
Wide sel_combine_masks(Selector *sel, IrOp op, Wide a, Wide b, bool invert_b);
Wide sel_invert_mask(Selector *sel, Wide mask);

/* select_boolean.c */

Wide sel_boolean(Selector *sel, IrValue value);

/* The mask of a boolean or, if that is cheaper, of its opposite; then `*inverted` is flipped. */
Wide sel_mask(Selector *sel, IrValue condition, bool *inverted);

/* Turns off the lanes in which the condition, or its opposite, is false, with one v_cmpx. Returns
 * false, and does nothing, if it takes more. */
bool sel_compare_into_exec(Selector *sel, IrValue condition, bool inverted);

/* Like sel_mask() for a uniform boolean, in SCC. */
void sel_set_scc(Selector *sel, IrValue condition, bool *inverted);
Wide sel_choose(Selector *sel, IrValue condition, Source if_true, Source if_false);

/* By SCC if the mask is absent. Only 32-bit choices may have modifiers. */
Wide sel_choose_by_mask(Selector *sel, Wide mask, Source if_true, Source if_false);
Wide sel_select(Selector *sel, const IrInst *inst);

/* select_float.c */

/* With negation and absolute value as modifiers. */
Source sel_float_source(Selector *sel, IrValue value);
Wide sel_float(Selector *sel, const IrInst *inst);

/* select_exact.c: correctly rounded, in b32 or b64. */
Wide sel_exact_divide(Selector *sel, IrType type, Source numerator, Source denominator);
Wide sel_exact_square_root(Selector *sel, IrType type, Source radicand);

/* Of a b64, and within 2 ULP. */
Wide sel_inverse_square_root(Selector *sel, Source radicand);

/* select_memory.c */

/* Returns the index of the first component. */
uint32_t sel_load(Selector *sel, IrValue load);
void sel_store(Selector *sel, const IrInst *inst);
Wide sel_atomic(Selector *sel, IrValue atomic);

/* Loads `count` SGPRs, a power of two. The words of `into` that are absent become new values. */
void sel_scalar_load(Selector *sel, Wide base, Word offset, int32_t immediate, Word *into,
                     unsigned count);

/* pair_lds.c: once all blocks are selected. */
void sel_pair_lds_accesses(Selector *sel);

/* select_sync.c */

void sel_synchronise(Selector *sel, const IrInst *inst);
void sel_before_global_write(Selector *sel);
Wide sel_across_lanes(Selector *sel, const IrInst *inst);

/* select_calls.c */

/* Returns the index of the first component. */
uint32_t sel_call(Selector *sel, const IrInst *call);
void sel_enter_routine(Selector *sel);
void sel_return(Selector *sel, const IrInst *inst);

/* select_control.c */

void sel_enter_block(Selector *sel);
void sel_leave_block(Selector *sel);
