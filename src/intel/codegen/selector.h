/* Instruction selection: what its files share.
 *
 * Each IR value becomes one or two words. An operation that is uniform runs once, whatever the
 * mask. A per-lane boolean is a flag, and a uniform one is 0 or all ones. A value under 32 bits may
 * have anything above it. What nothing reads is left to the dead-code pass. */
#pragma once

#include "intel/codegen/target.h"
#include "machine/layout.h"
#include "machine/words.h"

typedef struct Predicate {
    Word flag;
    bool inverted;
} Predicate;

/* One result of a load: `value`, and for a narrow one, where in which word it came. */
typedef struct IntelComponent {
    Wide value;
    Word word;
    uint8_t byte;
} IntelComponent;

/* A uniform helper that the IR doesn't have: a constant in a register, or `op` of two words. */
typedef struct Helper {
    Word result, first, second;
    unsigned op;
    MachBlockId block;
} Helper;

/* Three GRFs, which stay taken until the last loop that reads them. */
#define MAX_HOISTED_HELPERS 24

typedef struct IntelSelector {
    Arena *scratch;
    IntelUnit *unit;
    MachFunction *function;
    const IrFunction *ir;
    const StructureBlock *structure;
    Divergence divergence;
    const uint32_t *use_counts;
    const MachBlockId *block_of;

    Wide *values; /* for each IR value. A load's is the index of its first component */
    ARRAY(IntelComponent) components;
    Word private_base; /* each lane's, once something needs it */
    Helper hoisted[MAX_HOISTED_HELPERS], recent[16];
    unsigned hoisted_count, recent_count;
    U32Array carry_flags; /* see pick_carry_flag() */
    bool reads_uniform_flag;

    IrBlockId ir_block;
    MachBlockId block;
    SourceLoc loc;
    bool uniform;             /* the instruction being selected is */
    unsigned divergent_depth; /* how many divergent ifs and loops it stands in */
    U32Array loops;           /* the headers of all loops that it stands in */
} IntelSelector;

/* A narrow input is the part of its word from `byte` on, extended as its type says. */
typedef struct Input {
    Wide value;
    uint8_t type, byte;
    bool neg, abs;
} Input;

/* One ALU instruction. With no `result`, it only sets a flag. */
typedef struct Operation {
    unsigned op; /* IntelOp or IntelMacro */
    uint8_t type, byte, condition, function;
    Input inputs[3]; /* the last ones may be absent */
    bool result, sets_flag;
    Predicate predicate;
    Word kept; /* what the result is where the predicate doesn't hold, or beside a narrow one */
} Operation;

/* The first uses of an INTEL_MESSAGE, and its modifiers. */
typedef struct Address {
    Word words[INTEL_MESSAGE_DATA];
    uint16_t modifiers;
    bool needs_flag;
} Address;

static inline const IrInst *pick_inst(const IntelSelector *sel, IrValue value)
{
    return ir_inst(sel->ir, value);
}

static inline bool pick_is_constant(const IntelSelector *sel, IrValue value, uint64_t bits)
{
    return ir_is_const(sel->ir, value) && pick_inst(sel, value)->bits == bits;
}

static inline bool pick_is_in(const IntelSelector *sel, Word word, IntelClass class_id)
{
    return word.kind == MACH_VALUE && mach_class_of(sel->function, word.value) == class_id;
}

/* Whether the word is there and the same in all lanes. */
static inline bool pick_is_scalar(const IntelSelector *sel, Word word)
{
    if (word.kind == MACH_SPECIAL)
        return word.value < INTEL_SPECIAL_LOCAL_ID || word.value == INTEL_SPECIAL_WIDTH;
    return word.kind == MACH_CONSTANT || pick_is_in(sel, word, INTEL_CLASS_UNIFORM);
}

static inline Input input_of(Word word, IntelType type)
{
    return (Input){.value = narrow(word), .type = type};
}

/* With one type for all, and `b` absent if there is one source. */
static inline Operation operation_of(unsigned op, IntelType type, Word a, Word b)
{
    return (Operation){
        .op = op, .type = type, .inputs = {input_of(a, type), input_of(b, type)}, .result = true};
}

/* Makes it set a flag, and give nothing else. */
static inline Operation as_test(Operation operation, IntelCondition condition)
{
    operation.condition = condition;
    operation.sets_flag = true;
    operation.result = false;
    return operation;
}

/* instructions.c: legal instructions from any operands. */

/* Appends an instruction whose operands the caller fills in. Valid until the next one. */
MachInst *pick_append(IntelSelector *sel, unsigned op, unsigned def_count, unsigned use_count);

/* Returns what it defines: the words of the result, then the flag. */
Wide pick_operation(IntelSelector *sel, Operation *operation);
Word pick_op1(IntelSelector *sel, unsigned op, IntelType type, Word a);
Word pick_op2(IntelSelector *sel, unsigned op, IntelType type, Word a, Word b);
Word pick_add(IntelSelector *sel, Word a, Word b);

/* An addition or a shift of scalar words, done once even for a per-lane instruction. */
Word pick_scalar(IntelSelector *sel, IntelOp op, Word a, Word b);
Word pick_in_register(IntelSelector *sel, Word word);

Word pick_copy(IntelSelector *sel, IntelClass to, Word word);
Word pick_in_class(IntelSelector *sel, IntelClass class_id, Word word);

/* The use that makes an instruction, just appended, depend on the predicate. */
Word pick_predicate_use(IntelSelector *sel, MachInst *inst, Predicate predicate);

/* select.c */

Wide pick_value(IntelSelector *sel, IrValue value);

static inline Word pick_word(IntelSelector *sel, IrValue value)
{
    return pick_value(sel, value).low;
}

/* The instruction that defines `value`, if it is an `op` that its one reader may absorb. */
const IrInst *pick_absorbable(const IntelSelector *sel, IrValue value, IrOp op);

/* The component that a load, a call or an extract gives, or null. */
const IntelComponent *pick_component(const IntelSelector *sel, IrValue value);

_Noreturn void pick_refuse(const IntelSelector *sel, const IrInst *inst);

/* select_inputs.c */

void pick_plan_inputs(IntelSelector *sel);
Wide pick_floating(IntelSelector *sel, const IrInst *inst);
Wide pick_system(IntelSelector *sel, const IrInst *inst);

/* The `bytes` at an offset in the cross-thread payload, at most four. */
Word pick_payload(IntelSelector *sel, Word offset, unsigned bytes);
Word pick_private_base(IntelSelector *sel);
void pick_finish_prologue(IntelSelector *sel);

/* select_integer.c */

/* For an instruction that reads an IntelType of 32 bits: the value, or a narrow part of a word that
 * extends to it. */
Input pick_part(IntelSelector *sel, IrValue value, IntelType type);
Operation pick_binary(IntelSelector *sel, IntelOp op, IntelType type, const IrInst *inst);
Word pick_integer(IntelSelector *sel, const IrInst *inst);
Wide pick_resize(IntelSelector *sel, const IrInst *inst);

/* select_multiply.c */

/* The addend may be absent. A shift by a constant counts as a product. */
Word pick_multiply(IntelSelector *sel, const IrInst *product, Word addend);

/* (word << count) + addend */
Word pick_shift_and_add(IntelSelector *sel, Word word, unsigned count, Word addend);

/* The instruction that defines `value`, if an addition can take it in as a product. */
const IrInst *pick_absorbable_product(const IntelSelector *sel, IrValue value);

/* select_address.c */

Wide pick_wide_add(IntelSelector *sel, const IrInst *inst);

/* Of the part of an access that starts `offset` bytes in. */
Address pick_global_address(IntelSelector *sel, const IrInst *access, unsigned offset);

/* A flag that one instruction writes and reads. */
Word pick_carry_flag(IntelSelector *sel);
void pick_finish_carry_flags(IntelSelector *sel);

/* select_float.c */

Input pick_float_input(IntelSelector *sel, const IrInst *inst, unsigned index);
Wide pick_float(IntelSelector *sel, const IrInst *inst);

/* select_boolean.c */

/* A flag for the instruction being selected: the uniform one if that is uniform. */
Predicate pick_predicate(IntelSelector *sel, IrValue condition);
Word pick_boolean(IntelSelector *sel, IrValue value);
Word pick_choose(IntelSelector *sel, Predicate predicate, Word if_true, Word if_false);
Wide pick_select(IntelSelector *sel, const IrInst *inst);

/* select_memory.c */

/* Returns the index of the first component. */
uint32_t pick_load(IntelSelector *sel, const IrInst *inst);
void pick_store(IntelSelector *sel, const IrInst *inst);
Word pick_atomic(IntelSelector *sel, IrValue atomic);

/* select_sync.c */

/* Whether the thread can come here with no lane on. What must not run then defines a guard flag. */
bool pick_may_be_idle(const IntelSelector *sel);
Word pick_guard_flag(IntelSelector *sel);

/* A per-lane word as a uniform one. `*lane` keeps the first lane's number, and starts absent. */
Word pick_from_first_lane(IntelSelector *sel, Word value, Word *lane);

void pick_synchronise(IntelSelector *sel, const IrInst *inst);
Wide pick_across_lanes(IntelSelector *sel, const IrInst *inst);

/* select_calls.c */

/* Returns the index of the first component. */
uint32_t pick_call(IntelSelector *sel, const IrInst *call);
void pick_enter_routine(IntelSelector *sel);
void pick_return(IntelSelector *sel, const IrInst *inst);

/* select_control.c */

void pick_enter_block(IntelSelector *sel);
void pick_leave_block(IntelSelector *sel);
