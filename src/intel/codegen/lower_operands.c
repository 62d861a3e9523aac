/* Where each value is in the register file, and the small steps that all lowering is made of. */
#include "intel/codegen/lower.h"

IntelOperand grf_at(unsigned byte, IntelType type, unsigned stride)
{
    return (IntelOperand){.file = INTEL_GRF,
                          .type = type,
                          .reg = (uint8_t)(byte / INTEL_GRF_BYTES),
                          .byte = (int16_t)(byte % INTEL_GRF_BYTES),
                          .vertical = (uint8_t)stride,
                          .width = 1};
}

IntelOperand immediate_of(uint32_t bits, IntelType type)
{
    bool is_short = intel_type_bytes(type) == 2 && type < INTEL_UV;
    return (IntelOperand){
        .file = INTEL_IMMEDIATE, .type = type, .bits = is_short ? bits & UINT16_MAX : bits};
}

IntelOperand arf_of(IntelArf reg, unsigned byte, IntelType type, unsigned stride)
{
    IntelOperand operand = grf_at(byte, type, stride);
    operand.file = INTEL_ARF;
    operand.reg = reg;
    return operand;
}

IntelOperand null_of(IntelType type)
{
    return arf_of(INTEL_NULL, 0, type, 1);
}

static IntelOperand words_at(unsigned byte, Slice slice, IntelType type)
{
    return grf_at(byte, type, slice.lanes == 1 ? 0 : MAX(4 / intel_type_bytes(type), 1u));
}

IntelOperand emitter_temporary(const Emitter *emitter, unsigned number, Slice slice, IntelType type)
{
    return words_at((emitter->frame.temporaries + number) * INTEL_GRF_BYTES, slice, type);
}

unsigned emitter_lane_byte(const Emitter *emitter, unsigned reg, unsigned first_lane)
{
    const IntelFrame *frame = &emitter->frame;
    unsigned grf = frame->lanes + first_lane / 16 * frame->bank + reg * (frame->simd == 8 ? 1 : 2);
    return grf * INTEL_GRF_BYTES + first_lane % 16 * 4;
}

IntelClass emitter_class(const Emitter *emitter, MachOperand operand)
{
    return operand.kind == MACH_VALUE ? (IntelClass)mach_class_of(emitter->function, operand.value)
                                      : INTEL_CLASS_COUNT;
}

uint8_t emitter_flag(const Emitter *emitter, MachOperand operand)
{
    unsigned size = emitter->frame.simd == 32 ? 2 : 1;
    bool is_uniform = emitter_class(emitter, operand) == INTEL_CLASS_UNIFORM_FLAG;
    return (uint8_t)(is_uniform ? INTEL_FLAG_COUNT - size : operand.reg * size);
}

static IntelOperand special(const Emitter *emitter, uint32_t code, Slice slice, IntelType type)
{
    const IntelFrame *frame = &emitter->frame;
    unsigned offset = code & INTEL_SPECIAL_OFFSET_MASK,
             ids = 1 + offset * (frame->simd == 32 ? 2 : 1);
    switch (code - offset) {
    case INTEL_SPECIAL_HEADER:
        return grf_at(offset, type, 0);
    case INTEL_SPECIAL_PAYLOAD:
        return grf_at(frame->payload * INTEL_GRF_BYTES + offset, type, 0);
    case INTEL_SPECIAL_PRIVATE_BYTES:
        return immediate_of(emitter->unit->kernel->compiled.stats.private_bytes, type);
    case INTEL_SPECIAL_WIDTH:
        return immediate_of(frame->simd, type);
    default:
        return grf_at((code == INTEL_SPECIAL_LANE ? frame->lane_ids : ids) * INTEL_GRF_BYTES +
                          slice.first * 2,
                      INTEL_UW, 1);
    }
}

IntelOperand emitter_uniform(const Emitter *emitter, unsigned word, IntelType type)
{
    return grf_at(emitter->frame.uniforms * INTEL_GRF_BYTES + word * 4, type, 0);
}

IntelOperand emitter_operand(const Emitter *emitter, MachOperand operand, Slice slice,
                             IntelType type)
{
    if (operand.kind == MACH_CONSTANT)
        return immediate_of(operand.value, type);
    if (operand.kind == MACH_SPECIAL)
        return special(emitter, operand.value, slice, type);
    if (emitter_class(emitter, operand) == INTEL_CLASS_UNIFORM)
        return emitter_uniform(emitter,
                               INTEL_LINK_WORDS * emitter->unit->function->height +
                                   emitter->function->stack_base.of[INTEL_CLASS_UNIFORM] +
                                   operand.reg,
                               type);
    return words_at(emitter_lane_byte(emitter, operand.reg, slice.first), slice, type);
}

IntelOperand emitter_as_source(const Emitter *emitter, IntelOperand operand, Slice slice)
{
    if (operand.file != INTEL_GRF && operand.file != INTEL_ARF)
        return operand;
    if (slice.lanes == 1)
        operand.vertical = 0;
    unsigned stride = operand.vertical,
             row = INTEL_GRF_BYTES / intel_type_bytes((IntelType)operand.type);
    if (stride == 1 || (stride && emitter->unit->chip->generation == INTEL_GEN9)) {
        operand.width = (uint8_t)MIN(row / stride, 8u);
        operand.horizontal = (uint8_t)stride;
        operand.vertical = (uint8_t)(operand.width * stride);
    }
    return operand;
}

IntelInst *emit_inst(Emitter *emitter, IntelOp op, Slice slice, IntelOperand dst,
                     IntelOperand first, IntelOperand second)
{
    IntelCodeInst emitted = {.inst = {.op = op,
                                      .lanes = (uint8_t)slice.lanes,
                                      .first_lane = (uint8_t)slice.first,
                                      .flags = slice.lanes == 1 ? INTEL_NO_MASK : 0,
                                      .dst = dst,
                                      .src = {emitter_as_source(emitter, first, slice),
                                              emitter_as_source(emitter, second, slice)}},
                             .loc = emitter->loc};
    emitted.inst.dst.horizontal = dst.file == INTEL_NO_OPERAND ? 0 : MAX(dst.vertical, 1);
    emitted.inst.dst.vertical = emitted.inst.dst.width = 0;
    ARRAY_PUSH(emitter->function->arena, emitter->out, emitted);
    return &ARRAY_LAST(emitter->out).inst;
}

IntelInst *emit_mov(Emitter *emitter, Slice slice, IntelOperand dst, IntelOperand source)
{
    return emit_inst(emitter, INTEL_MOV, slice, dst, source, (IntelOperand){0});
}

void emit_predicate(IntelInst *inst, uint8_t flag, bool inverted)
{
    inst->predicate = INTEL_EACH;
    inst->flag = flag;
    inst->flags |= inverted ? INTEL_INVERT : 0;
}

void emit_test(Emitter *emitter, Slice slice, uint8_t flag, IntelOperand source)
{
    /* A constant can't be the first source, but any register equals itself. */
    bool is_constant = source.file == INTEL_IMMEDIATE;
    IntelOperand any = grf_at(0, INTEL_D, 0);
    IntelInst *test =
        emit_inst(emitter, INTEL_CMP, slice, null_of(INTEL_D), is_constant ? any : source,
                  is_constant ? any : immediate_of(0, INTEL_D));
    test->condition = is_constant && source.bits ? INTEL_EQ : INTEL_NE;
    test->flag = flag;
}

void emit_interleave(Emitter *emitter, Slice slice, unsigned number, const MachOperand words[2])
{
    unsigned byte = (emitter->frame.temporaries + number) * INTEL_GRF_BYTES;
    for (Slice part = {slice.first, MIN(slice.lanes, 8u)}; part.first < slice.first + slice.lanes;
         part.first += part.lanes, byte += 2 * INTEL_GRF_BYTES)
        for (unsigned half = 0; half < 2; half++)
            emit_mov(emitter, part, grf_at(byte + 4 * half, INTEL_D, part.lanes == 1 ? 1 : 2),
                     emitter_operand(emitter, words[half], part, INTEL_D));
}

void emit_send(Emitter *emitter, Slice slice, IntelMessage message, IntelOperand dst,
               IntelOperand address, IntelOperand data)
{
    IntelInst *send = emit_inst(emitter, INTEL_SEND, slice, dst, address, data);
    intel_describe_message(emitter->unit->chip, send, message);
}
