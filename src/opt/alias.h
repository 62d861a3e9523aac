/* Which memory an access may touch.
 *
 * An AliasSet has a bit for each object that can be told apart: a slot, a local array, a restrict
 * argument, and all other global memory as one. Objects share bits when there are many. Two
 * accesses can overlap only if their sets meet, and read-only memory has the empty set. */
#pragma once

#include "ir/ir.h"

typedef uint64_t AliasSet;

#define ALIAS_PRIVATE UINT64_C(0x00000000ffffffff)
#define ALIAS_LOCAL UINT64_C(0x00000fff00000000)
#define ALIAS_GLOBAL UINT64_C(0xfffff00000000000)
#define ALIAS_ANYTHING UINT64_MAX

/* Accesses with one base overlap only if their offsets say so. */
typedef struct Address {
    IrValue base;
    int32_t offset;
} Address;

Address address_split(const IrFunction *function, IrValue pointer);

/* The pointer that this one was reached from by adding to it, in a loop too. */
IrValue address_root(const IrFunction *function, IrValue pointer);

AliasSet alias_set(const IrFunction *function, IrSpace space, IrValue pointer);

/* What may hold something else after the instruction, whoever wrote it. */
AliasSet alias_clobbered_by(const IrFunction *function, const IrInst *inst);

static inline bool is_memory_access(const IrInst *inst)
{
    return inst->op == IR_LOAD || inst->op == IR_STORE || inst->op == IR_ATOMIC;
}

static inline bool is_generic_access(const IrInst *inst)
{
    return is_memory_access(inst) && inst->access.space == IR_SPACE_GENERIC;
}

static inline bool uses_generic_space(const IrInst *inst)
{
    return inst->op == IR_TO_GENERIC || inst->op == IR_FROM_GENERIC || is_generic_access(inst);
}

static inline AliasSet alias_accessed_by(const IrFunction *function, const IrInst *access)
{
    return alias_set(function, access->access.space, ir_args(access)[0]);
}

/* The type of each component of a load or store. */
static inline IrType access_type(const IrFunction *function, const IrInst *access)
{
    return access->op == IR_STORE ? ir_type_of(function, ir_args(access)[1]) : access->type;
}

static inline uint32_t access_bytes(const IrFunction *function, const IrInst *access)
{
    return ir_type_bytes(access_type(function, access)) * access->width;
}
