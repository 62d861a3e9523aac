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

typedef struct RecentConstant {
    Word copy;
    uint32_t bits;
    MachBlockId block;
} RecentConstant;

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
    RecentConstant recent_constants[16];

    IrBlockId ir_block;
    MachBlockId block;
    SourceLoc loc;
    bool uniform;             /* the instruction being selected is */
    unsigned divergent_depth; /* how many divergent ifs and loops it stands in */
} IntelSelector;

/* One ALU instruction. With no `result`, it only sets a flag. */
typedef struct Operation {
    unsigned op; /* IntelOp or IntelMacro */
    IntelForm form;
    Source sources[3];
    unsigned source_count;
    bool result, sets_flag;
    Predicate predicate;
    Word kept; /* what the result is where the predicate doesn't hold */
} Operation;

static inline const IrInst *pick_inst(const IntelSelector *sel, IrValue value)
{
    return ir_inst(sel->ir, value);
}

static inline bool pick_is_in(const IntelSelector *sel, Word word, IntelClass class_id)
{
    return word.kind == MACH_VALUE && mach_class_of(sel->function, word.value) == class_id;
}

static inline IntelForm form_of(IntelType type)
{
    return (IntelForm){.type = type, .first_type = type, .other_type = type};
}

/* instructions.c: legal instructions from any operands. */

/* Appends an instruction whose operands the caller fills in. Valid until the next one. */
MachInst *pick_append(IntelSelector *sel, unsigned op, unsigned def_count, unsigned use_count);

/* Returns the result, or else the flag. */
Wide pick_operation(IntelSelector *sel, Operation *operation);
Word pick_op1(IntelSelector *sel, unsigned op, IntelType type, Word a);
Word pick_op2(IntelSelector *sel, unsigned op, IntelType type, Word a, Word b);
Word pick_add(IntelSelector *sel, Word a, Word b);

Word pick_copy(IntelSelector *sel, IntelClass to, Word word);
Word pick_in_class(IntelSelector *sel, IntelClass class_id, Word word);

/* The use that makes an instruction, just appended, depend on the predicate. */
Word pick_predicate_use(MachInst *inst, Predicate predicate);

/* select.c */

Wide pick_value(IntelSelector *sel, IrValue value);

static inline Word pick_word(IntelSelector *sel, IrValue value)
{
    return pick_value(sel, value).low;
}

/* The instruction that defines `value`, if it is an `op` that its one reader may absorb. */
const IrInst *pick_absorbable(const IntelSelector *sel, IrValue value, IrOp op);

/* The component that a load or an extract gives, or null. */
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

Word pick_integer(IntelSelector *sel, const IrInst *inst);
Wide pick_resize(IntelSelector *sel, const IrInst *inst);

/* select_float.c */

IntelType pick_float_type(const IntelSelector *sel, const IrInst *inst, IrType type);
Source pick_float_source(IntelSelector *sel, IrValue value);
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

void pick_synchronise(IntelSelector *sel, const IrInst *inst);
Wide pick_across_lanes(IntelSelector *sel, const IrInst *inst);

/* select_control.c */

void pick_enter_block(IntelSelector *sel);
void pick_leave_block(IntelSelector *sel);
