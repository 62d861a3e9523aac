/* What the printer, the parser and the validator must agree on. Private to this folder. */
#pragma once

#include "ir/ir.h"

#define IR_TEXT_MAGIC "cruller-ir"
#define IR_TEXT_VERSION 1

typedef char IrWord[17];

enum {
    IR_FLAG_COUNT = 7,
    IR_FENCE_FLAG_COUNT = 3,
    IR_ARG_KIND_COUNT = ARG_STRUCT + 1,
};

/* Flags are listed by their bit's number. */
extern const IrWord ir_type_names[IR_B64 + 1], ir_flag_names[IR_FLAG_COUNT],
    ir_space_names[IR_SPACE_COUNT], ir_atomic_names[IR_ATOMIC_OP_COUNT],
    ir_fence_names[IR_FENCE_FLAG_COUNT], ir_system_names[IR_SYSTEM_VALUE_COUNT],
    ir_inlining_names[IR_INLINE_NEVER + 1], ir_arg_kind_names[IR_ARG_KIND_COUNT];

static inline bool ir_is_name_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '.';
}

static inline bool ir_is_access(unsigned op)
{
    return op == IR_LOAD || op == IR_STORE || op == IR_ATOMIC;
}

static inline bool ir_is_pointer_cast(unsigned op)
{
    return op == IR_TO_GENERIC || op == IR_FROM_GENERIC;
}

/* The type that follows the operation's name: the result's, or what is compared or stored. */
IrType ir_written_type(const IrFunction *function, const IrInst *inst);

/* The type that an argument must have; IR_VOID if the instruction doesn't say. */
IrType ir_argument_type(const IrFunction *function, const IrInst *inst, IrType written,
                        uint32_t position);

/* Whether the operation takes this written type, and this type of first argument. */
bool ir_types_fit(const IrInst *inst, IrType type, IrType source);

/* What a kernel's argument is where the text says no more than its kind. */
KernelArg ir_default_kernel_arg(KernelArgKind kind, IrType type);
