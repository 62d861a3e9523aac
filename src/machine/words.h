/* What every vendor's instruction selection does alike. An IR value becomes one or two words, each
 * a machine value or something that needs no register. */
#pragma once

#include "ir/ir.h"
#include "machine/machine.h"

typedef MachOperand Word;

typedef struct Wide {
    Word low, high; /* `high` is absent below 64 bits */
} Wide;

/* With the modifiers that a float operand can have. */
typedef struct Source {
    Wide value;
    bool neg, abs;
} Source;

static inline bool word_is(Word word, uint32_t bits)
{
    return word.kind == MACH_CONSTANT && word.value == bits;
}

static inline Wide wide_constant(uint64_t bits)
{
    return (Wide){mach_constant((uint32_t)bits), mach_constant((uint32_t)(bits >> 32))};
}

static inline Wide narrow(Word word)
{
    return (Wide){.low = word};
}

static inline Source plain(Wide value)
{
    return (Source){.value = value};
}

static inline Word *wide_half(Wide *wide, unsigned half)
{
    return half ? &wide->high : &wide->low;
}

static inline unsigned words_in_type(IrType type)
{
    return type == IR_B64 ? 2 : 1;
}

/* Whether selection keeps the instruction's results in a list. */
static inline bool has_components(const IrInst *inst)
{
    return inst->op == IR_LOAD || (inst->op == IR_CALL && inst->type != IR_VOID);
}

_Noreturn void mach_refuse(const IrFunction *ir, const IrInst *inst, const char *target);

/* Adds a variable to the `*size` bytes of some memory, and returns its address. */
uint32_t mach_allot(const IrFunction *ir, IrSlot variable, uint32_t *size, uint32_t limit,
                    const char *memory, const char *target);

static inline bool mach_is_in_module_data(const IrFunction *ir, const IrInst *inst)
{
    return inst->op == IR_GLOBAL && ir->module->globals.items[inst->index].space != IR_SPACE_LOCAL;
}

typedef struct MemoryLimits {
    const char *target;
    uint32_t private_bytes, local_bytes;
} MemoryLimits;

/* A constant, undef, or the address of a private or local variable, which gets its place now. A
 * boolean is 0 or all ones. */
Wide mach_constant_words(const IrFunction *ir, const IrInst *inst, KernelStats *stats,
                         MemoryLimits limits);

/* The instruction that defines `value`, if it is an `op` in `block` that its one reader may absorb.
 */
static inline const IrInst *mach_absorbable(const IrFunction *ir, const uint32_t *use_counts,
                                            IrBlockId block, IrValue value, IrOp op)
{
    const IrInst *inst = ir_inst(ir, value);
    return inst->op == op && use_counts[value] == 1 && inst->block == block ? inst : NULL;
}

/* Each returns the value under the operations that it turns into modifiers. */
IrValue mach_strip_sign(const IrFunction *ir, IrValue value, Source *modifiers);
IrValue mach_strip_not(const IrFunction *ir, IrValue value, bool *inverted);

/* A phi on its class's CFG. In a divergent join a uniform one starts on the logical edges too,
 * until it is isolated. */
Word mach_new_phi(MachFunction *function, MachBlockId block, unsigned class_id, Word first,
                  Word second);

/* The same at the end of an if, unless one of the words will do. */
Word mach_join(MachFunction *function, MachBlockId block, unsigned class_id, Word first,
               Word second);

/* Gives a value a new life after a loop, so that spilling it there doesn't touch the loop. */
Word mach_renew(MachFunction *function, MachBlockId block, Word word);
