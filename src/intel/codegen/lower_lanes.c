/* What reads across lanes, or from a computed place in the register file. */
#include "intel/codegen/lower.h"

static IntelOperand flag_register(const Emitter *emitter, uint8_t flag)
{
    return arf_of(INTEL_FLAG + flag / 2, flag % 2 * 2u,
                  emitter->frame.simd == 32 ? INTEL_UD : INTEL_UW, 0);
}

void emit_clear_flag(Emitter *emitter, uint8_t flag)
{
    IntelOperand whole = flag_register(emitter, flag);
    emit_mov(emitter, UNIFORM_SLICE, whole, immediate_of(0, (IntelType)whole.type));
}

static void lower_ballot(Emitter *emitter, const MachInst *inst)
{
    uint8_t flag = emitter_flag(emitter, inst->operands[1]);
    emit_clear_flag(emitter, flag);
    FOREACH_SLICE(slice, emitter, false, 16)
    emit_test(emitter, slice, flag, emitter_operand(emitter, mach_uses(inst)[0], slice, INTEL_D));
    IntelOperand votes = emitter_temporary(emitter, 0, UNIFORM_SLICE, INTEL_UD);
    emit_mov(emitter, UNIFORM_SLICE, votes, flag_register(emitter, flag));
    FOREACH_SLICE(slice, emitter, emitter_class(emitter, inst->operands[0]) == INTEL_CLASS_UNIFORM,
                  16)
    emit_mov(emitter, slice, emitter_operand(emitter, inst->operands[0], slice, INTEL_UD), votes);
}

/* Reads, for each lane, from the byte `base` plus what the first temporary has for it. The hardware
 * follows the addresses of lanes that are off too, so those get `base`. */
static void gather(Emitter *emitter, Slice slice, MachOperand result, unsigned base, IntelType type)
{
    IntelOperand addresses = arf_of(INTEL_A0, 0, INTEL_UW, 1);
    emit_mov(emitter, (Slice){0, slice.lanes}, addresses, immediate_of(base, INTEL_UW))->flags |=
        INTEL_NO_MASK;
    emit_inst(emitter, INTEL_ADD, slice, addresses, emitter_temporary(emitter, 0, slice, INTEL_UW),
              immediate_of(base, INTEL_UW));
    IntelOperand source = {.file = INTEL_INDIRECT,
                           .type = type,
                           .vertical = slice.lanes == 1 ? 0 : INTEL_PER_ROW_ADDRESS,
                           .width = 1};
    emit_mov(emitter, slice, emitter_operand(emitter, result, slice, INTEL_UD), source);
}

static void compute(Emitter *emitter, IntelOp op, Slice slice, IntelOperand dst,
                    IntelOperand source, uint32_t bits)
{
    emit_inst(emitter, op, slice, dst, source,
              immediate_of(bits, op == INTEL_MUL ? INTEL_UW : INTEL_UD));
}

static void lower_shuffle(Emitter *emitter, const MachInst *inst)
{
    MachOperand result = inst->operands[0], value = mach_uses(inst)[0], lane = mach_uses(inst)[1];
    unsigned simd = emitter->frame.simd;
    if (lane.kind == MACH_CONSTANT) {
        IntelOperand source =
            grf_at(emitter_lane_byte(emitter, value.reg, lane.value % simd), INTEL_UD, 0);
        FOREACH_SLICE(slice, emitter, false, 16)
        emit_mov(emitter, slice, emitter_operand(emitter, result, slice, INTEL_UD), source);
        return;
    }
    FOREACH_SLICE(slice, emitter, emitter_class(emitter, result) == INTEL_CLASS_UNIFORM, 8)
    {
        IntelOperand number = emitter_operand(emitter, lane, slice, INTEL_UD);
        IntelOperand offset = emitter_temporary(emitter, 0, slice, INTEL_UD);
        IntelOperand bank = emitter_temporary(emitter, 1, slice, INTEL_UD);
        compute(emitter, INTEL_AND, slice, offset, number, MIN(simd, 16u) - 1);
        compute(emitter, INTEL_SHL, slice, offset, offset, 2);
        if (simd == 32) {
            compute(emitter, INTEL_AND, slice, bank, number, 16);
            compute(emitter, INTEL_MUL, slice, bank, bank,
                    emitter->frame.bank * INTEL_GRF_BYTES / 16);
            emit_inst(emitter, INTEL_ADD, slice, offset, offset, bank);
        }
        gather(emitter, slice, result, emitter_lane_byte(emitter, value.reg, 0), INTEL_UD);
    }
}

/* The offset is clamped, as it may be anything where the result goes unused. */
static void lower_payload_byte(Emitter *emitter, const MachInst *inst)
{
    MachOperand result = inst->operands[0];
    FOREACH_SLICE(slice, emitter, emitter_class(emitter, result) == INTEL_CLASS_UNIFORM, 8)
    {
        compute(emitter, INTEL_SEL, slice, emitter_temporary(emitter, 0, slice, INTEL_UD),
                emitter_operand(emitter, mach_uses(inst)[0], slice, INTEL_UD),
                emitter->unit->kernel->payload_bytes - 1);
        ARRAY_LAST(emitter->out).inst.condition = INTEL_LT;
        gather(emitter, slice, result, emitter->frame.payload * INTEL_GRF_BYTES, INTEL_UB);
    }
}

void lower_across_lanes(Emitter *emitter, const MachInst *inst)
{
    unsigned op = inst->op - MACH_FIRST_VENDOR_OP;
    (op == INTEL_BALLOT    ? lower_ballot
     : op == INTEL_SHUFFLE ? lower_shuffle
                           : lower_payload_byte)(emitter, inst);
}
