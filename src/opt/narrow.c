/* A b64 phi whose inputs all fit in 32 bits becomes an extension of a b32 phi. That covers a size_t
 * counter, whose next value fits because the loop goes on only while it is below a 32-bit bound.
 * The algebraic rules narrow the arithmetic round it when it is next simplified. */
#include "opt/passes.h"

#include "ir/known_bits.h"
#include "opt/counters.h"

static bool fits(const IrFunction *function, IrValue value, bool is_signed)
{
    return is_signed ? ir_fits_signed(function, value, 32) : ir_fits_unsigned(function, value, 32);
}

static bool only_grows(const IrFunction *function, IrValue phi, IrValue next)
{
    const IrInst *inst = ir_inst(function, next);
    return inst->op == IR_ADD && inst->args[0] == phi &&
           ir_fits_unsigned(function, inst->args[1], 32);
}

static bool inputs_fit(const IrFunction *function, IrValue phi, bool is_signed)
{
    const IrInst *inst = ir_inst(function, phi);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        IrValue input = ir_args(inst)[i];
        if (input == phi || fits(function, input, is_signed))
            continue;
        IrValue bound = bound_on_edge(function, input, ir_block_of_use(function, inst, i),
                                      inst->block, is_signed)
                            .value;
        if (!bound || !fits(function, bound, is_signed) ||
            (is_signed && !only_grows(function, phi, input)))
            return false;
    }
    return true;
}

static IrValue truncate_at_end(IrFunction *function, IrBlockId block, IrValue value)
{
    IrInst proto = {.op = IR_TRUNC, .type = IR_B32, .width = 1, .arg_count = 1};
    proto.loc = ir_terminator(function, block)->loc;
    IrValue narrow = ir_add_inst(function, &proto, &value);
    insert_before_terminator(function, block, narrow);
    return narrow;
}

/* The old phi's id goes to the extension, so its users need no change. */
static void narrow_phi(IrFunction *function, IrValue phi, bool is_signed)
{
    IrBlockId block = ir_inst(function, phi)->block;
    IrValue narrow = ir_add_phi(function, block, IR_B32);
    for (uint32_t i = 0; i < ir_inst(function, phi)->arg_count; i++) {
        IrValue input = truncate_at_end(function, ir_block(function, block)->preds.items[i],
                                        ir_args(ir_inst(function, phi))[i]);
        ir_args(ir_inst(function, phi))[i] = input;
    }
    IrInst *old = ir_inst(function, phi);
    ir_set_args(function, narrow, ir_args(old), old->arg_count);
    ir_inst(function, narrow)->loc = old->loc;
    old->op = is_signed ? IR_SEXT : IR_ZEXT;
    ir_set_args(function, phi, &narrow, 1);
    old->index = 0;
    move_after_phis(function, phi);
}

bool opt_narrow_phis(IrFunction *function)
{
    bool changed = false;
    IR_FOREACH_BLOCK (block, function) {
        if (!is_reentered(function, block))
            continue;
        IR_FOREACH_PHI (phi, function, block) {
            if (ir_type_of(function, phi) != IR_B64)
                continue;
            bool is_signed = !inputs_fit(function, phi, false);
            if (is_signed && !inputs_fit(function, phi, true))
                continue;
            narrow_phi(function, phi, is_signed);
            phi_at--; /* another has taken its place */
            changed = true;
        }
    }
    return changed;
}
