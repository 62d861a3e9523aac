/* Sends: memory, fences, barriers and the end of the thread. */
#include "intel/codegen/lower.h"

#define EOT_GRF (INTEL_GRF_COUNT - 1)
#define BARRIER_ID_BYTE 8

static const Slice whole_register = {0, 8};

static unsigned other_half(unsigned temporary)
{
    return HALF_THE_TEMPORARIES - temporary;
}

static void note_enabled_lanes(Emitter *emitter, MachOperand flag)
{
    emit_clear_flag(emitter, emitter_flag(emitter, flag));
    IntelOperand any = grf_at(0, INTEL_UW, 0);
    IntelInst *test =
        emit_inst(emitter, INTEL_CMP, (Slice){0, emitter->frame.simd}, null_of(INTEL_UW), any, any);
    test->condition = INTEL_EQ;
    test->flag = emitter_flag(emitter, flag);
}

static void predicate_on_any_lane(const Emitter *emitter, MachOperand flag, bool inverted)
{
    unsigned simd = emitter->frame.simd;
    IntelInst *inst = &ARRAY_LAST(emitter->out).inst;
    emit_predicate(inst, emitter_flag(emitter, flag), inverted);
    inst->predicate = simd == 8 ? INTEL_ANY8H : simd == 16 ? INTEL_ANY16H : INTEL_ANY32H;
}

/* One move reaches the first word of two registers. */
static void collect_reply(Emitter *emitter, const MachInst *inst, unsigned temporary)
{
    for (unsigned i = 0; i < inst->def_count; i++) {
        const MachOperand *def = &inst->operands[i];
        if (def->kill)
            continue;
        IntelOperand dst = emitter_operand(emitter, *def, UNIFORM_SLICE, INTEL_D);
        IntelInst *move =
            emit_mov(emitter, UNIFORM_SLICE, dst,
                     emitter_temporary(emitter, temporary + i, UNIFORM_SLICE, INTEL_D));
        if (i + 1 < inst->def_count && !def[1].kill && def[1].reg == def->reg + 1 &&
            dst.byte + 4 < INTEL_GRF_BYTES) {
            move->lanes = 2;
            move->src->vertical = INTEL_GRF_BYTES / 4;
            i++;
        }
    }
}

/* A reply takes a register for each word even for one lane, so it can't go where uniforms live. */
static void load_uniform(Emitter *emitter, const MachInst *inst, IntelMessage message)
{
    bool is_global = message.surface == INTEL_SURFACE_A64;
    unsigned temporary =
        is_global ? emit_global_address(emitter, inst, UNIFORM_SLICE) : emitter_take_turn(emitter);
    IntelOperand address = emitter_temporary(emitter, temporary, UNIFORM_SLICE, INTEL_UD);
    if (!is_global)
        emit_mov(emitter, UNIFORM_SLICE, address,
                 emitter_operand(emitter, mach_uses(inst)[0], UNIFORM_SLICE, INTEL_UD));
    MachOperand guard = inst->operands[inst->def_count - 1];
    bool is_guarded = emitter_class(emitter, guard) == INTEL_CLASS_UNIFORM_FLAG;
    if (is_guarded)
        note_enabled_lanes(emitter, guard);
    emit_send(emitter, UNIFORM_SLICE, message, address, address, null_of(INTEL_UD));
    if (is_guarded)
        predicate_on_any_lane(emitter, guard, false);
    collect_reply(emitter, inst, temporary);
}

static IntelOperand data_of(Emitter *emitter, Slice slice, const MachInst *inst,
                            unsigned free_temporary)
{
    const MachOperand *data = mach_uses(inst) + INTEL_MESSAGE_DATA;
    unsigned count = inst->use_count - INTEL_MESSAGE_DATA;
    if (!count)
        return null_of(INTEL_UD);
    if (mach_window_size(data, data + count) == count)
        return emitter_operand(emitter, *data, slice, INTEL_UD);
    for (unsigned i = 0; i < count; i++)
        emit_mov(emitter, slice,
                 emitter_temporary(emitter, free_temporary + i * slice.lanes / 8, slice, INTEL_D),
                 emitter_operand(emitter, data[i], slice, INTEL_D));
    return emitter_temporary(emitter, free_temporary, slice, INTEL_UD);
}

static void send_slice(Emitter *emitter, const MachInst *inst, IntelMessage message, Slice slice,
                       IntelOperand address, unsigned free_temporary)
{
    bool replies = inst->def_count && emitter_class(emitter, inst->operands[0]) == INTEL_CLASS_LANE;
    IntelOperand data = data_of(emitter, slice, inst, free_temporary);
    emit_send(emitter, slice, message,
              replies ? emitter_operand(emitter, inst->operands[0], slice, INTEL_UD)
                      : null_of(INTEL_UD),
              address, data);
}

static void send_global(Emitter *emitter, const MachInst *inst, IntelMessage message, Slice slice)
{
    unsigned temporary = emit_global_address(emitter, inst, slice);
    unsigned lanes = message.kind == INTEL_ATOMIC ? 8 : slice.lanes;
    for (unsigned done = 0; done < slice.lanes; done += lanes) {
        Slice part = {slice.first + done, lanes};
        send_slice(emitter, inst, message, part,
                   emitter_temporary(emitter, temporary + done / 4, part, INTEL_UD),
                   other_half(temporary) + done / 4);
    }
}

/* A message's two payloads may not overlap. Only here is that known, as equal values are shared. */
static bool data_holds_address(const MachInst *inst)
{
    const MachOperand *address = mach_uses(inst), *data = address + INTEL_MESSAGE_DATA;
    unsigned count = inst->use_count - INTEL_MESSAGE_DATA;
    return count && mach_window_size(data, data + count) == count && address->reg >= data->reg &&
           address->reg < data->reg + count;
}

static void send_by_offset(Emitter *emitter, const MachInst *inst, IntelMessage message,
                           Slice slice)
{
    IntelOperand address = emitter_operand(emitter, mach_uses(inst)[0], slice, INTEL_UD);
    unsigned temporary = emitter_take_turn(emitter);
    if (data_holds_address(inst)) {
        IntelOperand copy = emitter_temporary(emitter, temporary, slice, INTEL_UD);
        emit_mov(emitter, slice, copy, address);
        address = copy;
    }
    send_slice(emitter, inst, message, slice, address, temporary);
}

void lower_message(Emitter *emitter, const MachInst *inst)
{
    IntelMessage message;
    memcpy(&message, &inst->immediate, sizeof message);
    if (inst->def_count && emitter_class(emitter, inst->operands[0]) == INTEL_CLASS_UNIFORM) {
        load_uniform(emitter, inst, message);
        return;
    }
    FOREACH_SLICE(slice, emitter, false, 16)
    {
        if (message.surface == INTEL_SURFACE_A64)
            send_global(emitter, inst, message, slice);
        else
            send_by_offset(emitter, inst, message, slice);
    }
}

static void ignore_mask(const Emitter *emitter)
{
    ARRAY_LAST(emitter->out).inst.flags |= INTEL_NO_MASK;
}

/* Reading the reply is what waits for the fence. */
static void fence(Emitter *emitter, IntelMessageKind kind, IntelSurface surface)
{
    IntelOperand reply =
        emitter_temporary(emitter, emitter_take_turn(emitter), whole_register, INTEL_UD);
    emit_send(emitter, whole_register, (IntelMessage){.kind = kind, .surface = surface}, reply,
              grf_at(0, INTEL_UD, 1), null_of(INTEL_UD));
    ignore_mask(emitter);
    emit_mov(emitter, whole_register, null_of(INTEL_UD), reply);
    ignore_mask(emitter);
}

/* Before Xe-LP, local memory is part of the same cache, and one fence serves both. */
static void fence_spaces(Emitter *emitter, IntelMessageKind kind, bool local, bool global)
{
    bool apart = emitter->unit->chip->generation >= INTEL_XE_LP;
    if (local && apart)
        fence(emitter, kind, INTEL_SURFACE_SLM);
    if (global || (local && !apart))
        fence(emitter, kind, INTEL_SURFACE_A64);
}

static void meet(Emitter *emitter)
{
    bool is_gen9 = emitter->unit->chip->generation == INTEL_GEN9;
    IntelOperand payload =
        emitter_temporary(emitter, emitter_take_turn(emitter), whole_register, INTEL_UD);
    emit_inst(emitter, INTEL_AND, whole_register, payload, grf_at(BARRIER_ID_BYTE, INTEL_UD, 0),
              immediate_of(is_gen9 ? 0x8f000000 : 0x7f000000, INTEL_UD));
    ignore_mask(emitter);
    emit_send(emitter, UNIFORM_SLICE, (IntelMessage){.kind = INTEL_SIGNAL_BARRIER},
              null_of(INTEL_UD), payload, null_of(INTEL_UD));
    IntelOperand none = {0};
    IntelInst *wait =
        emit_inst(emitter, is_gen9 ? INTEL_WAIT : INTEL_SYNC, UNIFORM_SLICE, none,
                  is_gen9 ? arf_of(INTEL_N, 0, INTEL_UD, 0) : null_of(INTEL_UD), none);
    wait->function = is_gen9 ? 0 : INTEL_SYNC_BAR;
}

void lower_synchronisation(Emitter *emitter, const MachInst *inst)
{
    fence_spaces(emitter, INTEL_FENCE, inst->immediate & IR_FENCE_LOCAL,
                 inst->immediate & IR_FENCE_GLOBAL);
    if (inst->op != intel_mach_op(INTEL_BARRIER))
        return;
    if (!inst->def_count) {
        meet(emitter);
        return;
    }
    IntelOperand none = {0};
    note_enabled_lanes(emitter, inst->operands[0]);
    uint32_t jump = emitter->out->count;
    emit_inst(emitter, INTEL_JMPI, UNIFORM_SLICE, none, none, none);
    predicate_on_any_lane(emitter, inst->operands[0], true);
    meet(emitter);
    emitter->out->items[jump].inst.jip = (int32_t)(emitter->out->count - jump);
}

void lower_end(Emitter *emitter)
{
    const IntelUnit *unit = emitter->unit;
    /* As Intel's compiler does: on Xe-LP a thread's writes must be done before it ends. */
    if (unit->chip->generation >= INTEL_XE_LP)
        fence_spaces(emitter, INTEL_COMMIT, unit->writes_local, unit->writes_global);
    IntelOperand header = grf_at(EOT_GRF * INTEL_GRF_BYTES, INTEL_UD, 1);
    emit_mov(emitter, whole_register, header, grf_at(0, INTEL_UD, 1));
    ignore_mask(emitter);
    emit_send(emitter, whole_register, (IntelMessage){.kind = INTEL_END_THREAD}, null_of(INTEL_UD),
              header, null_of(INTEL_UD));
    ignore_mask(emitter);
}
