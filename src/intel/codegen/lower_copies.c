/* Copies between any two places: flags, uniform and per-lane registers, and scratch. A boolean
 * outside a flag is 0 or all ones. Everything per-lane is done under the mask, a spill too, so the
 * lanes that are off keep what they have. */
#include "intel/codegen/lower.h"

/* The temporaries, two GRFs each. */
enum {
    ASIDE = 0,
    ON_THE_WAY = 2,
    SLOT_ADDRESS = 4
};

static void access_slot(Emitter *emitter, Slice slice, unsigned slot, IntelOperand data,
                        bool writes)
{
    IntelOperand address =
        emitter_temporary(emitter, SLOT_ADDRESS + 2 * (emitter->turn++ % 2), slice, INTEL_UD);
    slot += emitter->function->stack_base.of[INTEL_CLASS_SCRATCH];
    unsigned first_slot = emitter_lane_byte(emitter, emitter->spill_addresses, slice.first);
    emit_inst(emitter, INTEL_ADD, slice, address, grf_at(first_slot, INTEL_UD, 1),
              immediate_of(slot * emitter->frame.simd * 4, INTEL_UD));
    IntelMessage message = {writes ? INTEL_WRITE_WORDS : INTEL_READ_WORDS, INTEL_SURFACE_SCRATCH, 1,
                            0};
    emit_send(emitter, slice, message, writes ? null_of(INTEL_UD) : data, address,
              writes ? data : null_of(INTEL_UD));
}

static void load(Emitter *emitter, Slice slice, IntelOperand to, MachOperand from)
{
    IntelClass class_id = emitter_class(emitter, from);
    if (class_id == INTEL_CLASS_SCRATCH) {
        access_slot(emitter, slice, from.reg, to, false);
    } else if (class_id == INTEL_CLASS_FLAG) {
        emit_mov(emitter, slice, to, immediate_of(0, INTEL_D));
        emit_predicate(emit_mov(emitter, slice, to, immediate_of(UINT32_MAX, INTEL_D)),
                       emitter_flag(emitter, from), false);
    } else {
        emit_mov(emitter, slice, to, emitter_operand(emitter, from, slice, INTEL_D));
    }
}

/* For scratch, `from` must be whole registers. */
static void store(Emitter *emitter, Slice slice, MachOperand to, IntelOperand from)
{
    IntelClass class_id = emitter_class(emitter, to);
    if (class_id == INTEL_CLASS_SCRATCH)
        access_slot(emitter, slice, to.reg, from, true);
    else if (class_id == INTEL_CLASS_FLAG)
        emit_test(emitter, slice, emitter_flag(emitter, to), from);
    else
        emit_mov(emitter, slice, emitter_operand(emitter, to, slice, INTEL_D), from);
}

static bool is_addressable(IntelClass class_id)
{
    return class_id != INTEL_CLASS_SCRATCH && class_id != INTEL_CLASS_FLAG;
}

static void move(Emitter *emitter, Slice slice, MachOperand to, MachOperand from)
{
    IntelClass to_class = emitter_class(emitter, to), from_class = emitter_class(emitter, from);
    if (is_addressable(to_class)) {
        load(emitter, slice, emitter_operand(emitter, to, slice, INTEL_D), from);
    } else if (to_class == INTEL_CLASS_FLAG ? is_addressable(from_class)
                                            : from_class == INTEL_CLASS_LANE) {
        store(emitter, slice, to, emitter_operand(emitter, from, slice, INTEL_D));
    } else {
        IntelOperand between = emitter_temporary(emitter, ON_THE_WAY, slice, INTEL_D);
        load(emitter, slice, between, from);
        store(emitter, slice, to, between);
    }
}

static void exchange(Emitter *emitter, Slice slice, MachOperand a, MachOperand b)
{
    IntelOperand aside = emitter_temporary(emitter, ASIDE, slice, INTEL_D);
    load(emitter, slice, aside, a);
    move(emitter, slice, a, b);
    store(emitter, slice, b, aside);
}

/* A comparison can give its outcome as a number too. Says whether the one just emitted now does. */
static bool copy_by_comparison(Emitter *emitter, const CopyStep *step)
{
    unsigned slices = (emitter->frame.simd + 15) / 16;
    if (step->exchange || emitter_class(emitter, step->from) != INTEL_CLASS_FLAG ||
        emitter_class(emitter, step->to) != INTEL_CLASS_LANE || emitter->out->count < slices)
        return false;
    IntelCodeInst *code = &emitter->out->items[emitter->out->count - slices];
    FOREACH_SLICE(slice, emitter, false, 16)
    {
        const IntelInst *test = &code[slice.first / 16].inst;
        if (test->op != INTEL_CMP || test->predicate || !intel_is_null(&test->dst) ||
            test->flag != emitter_flag(emitter, step->from) || test->lanes != slice.lanes ||
            test->first_lane != slice.first || intel_type_bytes((IntelType)test->dst.type) != 4)
            return false;
    }
    FOREACH_SLICE(slice, emitter, false, 16)
    {
        IntelOperand *dst = &code[slice.first / 16].inst.dst;
        dst->file = INTEL_GRF;
        dst->reg = emitter_operand(emitter, step->to, slice, INTEL_D).reg;
    }
    return true;
}

void lower_parallel_copy(Emitter *emitter, const MachInst *copy)
{
    copy_orderer_order(&emitter->orderer, copy);
    ARRAY_FOREACH (CopyStep, step, &emitter->orderer.steps) {
        emitter->loc = step->loc;
        if (copy_by_comparison(emitter, step))
            continue;
        FOREACH_SLICE(slice, emitter, emitter_class(emitter, step->to) == INTEL_CLASS_UNIFORM, 16)
        (step->exchange ? exchange : move)(emitter, slice, step->to, step->from);
    }
}
