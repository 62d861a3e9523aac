/* Refills the blocks that hold an operation to lower, and leaves the others alone. The builder's
 * value numbering lets a quotient and a remainder share their work, and divisions their divisor's
 * reciprocal. Its algebraic rules are off, as they would put some of this together again. */
#include "opt/lower.h"

#include "ir/cfg.h"
#include "ir/known_bits.h"
#include "opt/lower/lowering.h"
#include "opt/opt.h"

static Lowerer *lowerer_by_size(IrType type, Lowerer *for_b32, Lowerer *for_b64)
{
    if (type == IR_B8 || type == IR_B16)
        return lower_narrow_integer;
    return type == IR_B64 ? for_b64 : for_b32;
}

static bool is_native_conversion(IrOp op, IrType to, IrType from)
{
    if (op == IR_FCONVERT)
        return to == IR_B32 || from == IR_B32;
    if (op == IR_S2F || op == IR_U2F)
        return from == IR_B32 && to != IR_B16;
    return to == IR_B32 && from != IR_B16;
}

static Lowerer *common_lowerer(const IrFunction *function, const IrInst *inst)
{
    switch (inst->op) {
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM:
        return lowerer_by_size(inst->type, lower_division, lower_division);
    case IR_UMULHI:
    case IR_SMULHI:
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX:
    case IR_FUNNEL:
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT:
    case IR_BITREVERSE:
        return lowerer_by_size(inst->type, NULL, lower_wide_integer);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_EQ:
    case IR_NE:
    case IR_ULT:
    case IR_ULE:
    case IR_SLT:
    case IR_SLE:
        return lowerer_by_size(ir_type_of(function, inst->args[0]), NULL, NULL);
    case IR_FCONVERT:
    case IR_S2F:
    case IR_U2F:
    case IR_F2S:
    case IR_F2U:
        return is_native_conversion(inst->op, inst->type, ir_type_of(function, inst->args[0]))
                   ? NULL
                   : lower_numeric_conversion;
    case IR_FDIV:
    case IR_FSQRT:
        if (inst->type == IR_B16 || (inst->type == IR_B32 && inst->flags & (IR_INEXACT | IR_FAST)))
            return lower_float_operation;
        return NULL;
    default:
        return NULL;
    }
}

static Lowerer *lowerer_with_divider(const IrFunction *function, const IrInst *inst)
{
    Lowerer *lowerer = common_lowerer(function, inst);
    return lowerer == lower_division && inst->type == IR_B32 ? NULL : lowerer;
}

/* One that is known not to carry is better in pieces. */
static bool is_wide_addition(const IrFunction *function, const IrInst *inst)
{
    return inst->type == IR_B64 &&
           (inst->op == IR_PTRADD ||
            (inst->op == IR_ADD && !(ir_fits_unsigned(function, inst->args[0], 31) &&
                                     ir_fits_unsigned(function, inst->args[1], 31))));
}

static Lowerer *plain_alu_lowerer(const IrFunction *function, const IrInst *inst)
{
    if (!ir_op_is(inst->op, IR_PURE) || !inst->arg_count || inst->op == IR_EXTRACT ||
        inst->op == IR_PACK || is_wide_addition(function, inst))
        return NULL;
    IrOp op = (IrOp)inst->op;
    IrType source = ir_type_of(function, inst->args[0]);
    if (op == IR_TRUNC || op == IR_HIGH) {
        unsigned from = ir_inst(function, inst->args[0])->op;
        if (!ir_op_is(from, IR_PURE) || ir_op_is(from, IR_FLOAT) || from == IR_EXTRACT ||
            from == IR_SYSTEM || is_wide_addition(function, ir_inst(function, inst->args[0])))
            return NULL;
    }
    if (!ir_op_is(op, IR_FLOAT))
        return inst->type == IR_B64 || source == IR_B64 ? lower_to_words : NULL;
    if (op == IR_FDIV || op == IR_FSQRT || op == IR_FLDEXP || op == IR_FMANTISSA ||
        op == IR_FEXPONENT || (op == IR_NATIVE_RSQRT && source == IR_B64))
        return lower_soft_float;
    bool rounds = op == IR_FFLOOR || op == IR_FCEIL || op == IR_FTRUNC || op == IR_FRINT;
    if (source == IR_B16)
        return rounds || inst->type == IR_B1 ? lower_half_arithmetic : NULL;
    return rounds && source == IR_B64 ? lower_soft_float : NULL;
}

IrValue lower_emit(Lowering *self, IrOp op, IrType type, IrValue a, IrValue b, IrValue c)
{
    IrInst inst = {
        .op = op, .type = type, .width = 1, .arg_count = ir_ops[op].arg_count, .args = {a, b, c}};
    Lowerer *lower = self->lowerer_for(self->function, &inst);
    return lower ? lower(self, &inst) : ir_emit(&self->builder, &inst, inst.args);
}

IrValue lower_half(Lowering *self, IrValue value, unsigned half)
{
    value = ir_follow_replacements(self->replacement, self->original_count, value);
    const IrInst *inst = ir_inst(self->function, value);
    if (inst->op == IR_PACK)
        return inst->args[half];
    if (half && inst->op == IR_ZEXT)
        return word(self, 0);
    if (!half && (inst->op == IR_ZEXT || inst->op == IR_SEXT))
        return ir_resize(&self->builder, IR_B32, inst->args[0], inst->op == IR_SEXT);
    IrBuilder as_it_is = self->builder;
    as_it_is.without_rules = true;
    return ir_convert(&as_it_is, half ? IR_HIGH : IR_TRUNC, IR_B32, value);
}

IrValue lower_sign_of(Lowering *self, IrValue value)
{
    if (ir_type_of(self->function, value) == IR_B32)
        return op_const(self, IR_ASHR, value, 31);
    IrValue sign = op_const(self, IR_ASHR, lower_half(self, value, 1), 31);
    return op2(self, IR_PACK, sign, sign);
}

IrValue lower_apply_sign(Lowering *self, IrValue value, IrValue sign)
{
    return op2(self, IR_SUB, op2(self, IR_XOR, value, sign), sign);
}

static bool needs_lowering(const IrFunction *function, IrBlockId block, LowererChoice *lowerer_for)
{
    ARRAY_FOREACH (uint32_t, value, &ir_block(function, block)->insts)
        if (UNLIKELY(lowerer_for(function, ir_inst(function, *value))))
            return true;
    return false;
}

static void lower_block(Lowering *self, IrBlockId block)
{
    IrFunction *function = self->function;
    U32Array original = ir_block(function, block)->insts;
    U32Array *insts = &ir_block(function, block)->insts;
    *insts = (U32Array){0};
    ARRAY_RESERVE(function->arena, insts, original.count + 32);
    ARRAY_FOREACH (uint32_t, value, &original) {
        IrInst inst = *ir_inst(function, *value);
        Lowerer *lower = self->lowerer_for(function, &inst);
        if (lower) {
            self->builder.loc = inst.loc;
            self->replacement[*value] = lower(self, &inst);
        }
        ARRAY_PUSH(function->arena, insts, *value);
    }
}

static void lower_function(IrFunction *function, LowererChoice *lowerer_for, LoweringStyle style)
{
    Arena *scratch = arena_create(ir_job(function));
    const IrBlockId *dominator = ir_dominance(function, scratch).parent;
    Lowering self = {.lowerer_for = lowerer_for,
                     .style = style,
                     .builder = ir_builder(function, scratch, true),
                     .function = function,
                     .replacement = ARENA_ZEROED(scratch, IrValue, function->insts.count),
                     .original_count = function->insts.count};
    self.builder.without_rules = true;
    IR_FOREACH_BLOCK (block, function) {
        bool is_begun = dominator[block] && dominator[block] < block;
        ir_begin_block_under(&self.builder, block, is_begun ? dominator[block] : IR_ENTRY_BLOCK);
        if (needs_lowering(function, block, lowerer_for))
            lower_block(&self, block);
    }
    ir_replace_values(function, self.replacement, self.original_count);
    arena_destroy(scratch);
    opt_remove_dead_code(function);
}

static void lower_if_needed(IrFunction *function, LowererChoice *lowerer_for, LoweringStyle style)
{
    IR_FOREACH_BLOCK (block, function) {
        if (needs_lowering(function, block, lowerer_for)) {
            lower_function(function, lowerer_for, style);
            return;
        }
    }
}

void opt_lower_operations(IrFunction *function)
{
    lower_if_needed(function, common_lowerer, LOWER_USUALLY);
}

static void lower_plainly(IrFunction *function, LowererChoice *common, LowererChoice *plain)
{
    lower_if_needed(function, common, LOWER_PLAINLY);
    lower_if_needed(function, plain, LOWER_PLAINLY_WITH_RULES);
    /* Now and then a rule has made something narrow or wide again. */
    lower_if_needed(function, common, LOWER_PLAINLY);
    lower_if_needed(function, plain, LOWER_PLAINLY);
}

void opt_lower_for_plain_alu(IrFunction *function)
{
    lower_plainly(function, lowerer_with_divider, plain_alu_lowerer);
}

/* A product with the reciprocal is better where that is allowed, or is a constant. */
static bool is_for_float_divider(const IrFunction *function, const IrInst *inst)
{
    return inst->op == IR_FDIV && inst->type == IR_B32 &&
           (inst->flags & (IR_INEXACT | IR_FAST)) == IR_INEXACT &&
           !ir_is_const(function, inst->args[1]);
}

static Lowerer *lowerer_with_dividers(const IrFunction *function, const IrInst *inst)
{
    return is_for_float_divider(function, inst) ? NULL : lowerer_with_divider(function, inst);
}

static Lowerer *dividing_alu_lowerer(const IrFunction *function, const IrInst *inst)
{
    if ((inst->op == IR_FMA || inst->op == IR_FMAD) && inst->type == IR_B16)
        return lower_half_arithmetic;
    return is_for_float_divider(function, inst) ? NULL : plain_alu_lowerer(function, inst);
}

void opt_lower_for_dividing_alu(IrFunction *function)
{
    lower_plainly(function, lowerer_with_dividers, dividing_alu_lowerer);
}
