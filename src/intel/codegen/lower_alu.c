/* Arithmetic. A double lives as two separate words, because a move of the side-by-side form under
 * the mask would touch other lanes' bytes. It takes that form only in the temporaries. */
#include "intel/codegen/lower.h"

typedef struct Alu {
    Emitter *emitter;
    const MachInst *inst;
    IntelForm form;
    unsigned op;
    const MachOperand *result, *flag, *predicate; /* each may be null */
    const MachOperand *sources[3];
    unsigned source_count;
} Alu;

static bool is_flag(const Emitter *emitter, MachOperand operand)
{
    return emitter_class(emitter, operand) <= INTEL_CLASS_FLAG;
}

static IntelType source_type(const Alu *alu, unsigned index)
{
    return (IntelType)(alu->form.source_types >> 4 * index & 15);
}

static Alu read_alu(Emitter *emitter, const MachInst *inst)
{
    Alu alu = {.emitter = emitter, .inst = inst, .op = inst->op - MACH_FIRST_VENDOR_OP};
    memcpy(&alu.form, &inst->immediate, sizeof alu.form);
    if (!is_flag(emitter, inst->operands[0]))
        alu.result = inst->operands;
    if (is_flag(emitter, inst->operands[inst->def_count - 1]))
        alu.flag = &inst->operands[inst->def_count - 1];
    for (const MachOperand *use = mach_uses(inst); use < mach_uses(inst) + inst->use_count; use++) {
        if (is_flag(emitter, *use)) {
            alu.predicate = use;
        } else if (!(use->constraints & MACH_TIED)) {
            alu.sources[alu.source_count] = use;
            use += source_type(&alu, alu.source_count++) == INTEL_DF;
        }
    }
    return alu;
}

static IntelOperand source_at(const Alu *alu, unsigned index, Slice slice)
{
    if (index >= alu->source_count)
        return (IntelOperand){0};
    IntelType type = source_type(alu, index);
    IntelOperand source;
    if (type == INTEL_DF) {
        emit_interleave(alu->emitter, slice, 2 * index, alu->sources[index]);
        source = emitter_temporary(alu->emitter, 2 * index, slice, type);
    } else {
        source = emitter_operand(alu->emitter, *alu->sources[index], slice, type);
        source.byte += (int)(alu->form.source_bytes >> 2 * index & 3);
    }
    source.neg = alu->inst->modifiers >> (INTEL_MODIFIER_NEG_SHIFT + index) & 1;
    source.abs = alu->inst->modifiers >> (INTEL_MODIFIER_ABS_SHIFT + index) & 1;
    return source;
}

static bool has_doubles(const Alu *alu)
{
    return alu->form.type == INTEL_DF || source_type(alu, 0) == INTEL_DF;
}

#define STAGED_RESULT 6 /* the temporary after three sources */

static void lower_slice(const Alu *alu, Slice slice)
{
    Emitter *emitter = alu->emitter;
    IntelType type = (IntelType)alu->form.type;
    /* A result that is narrower than a source keeps that source's spacing. */
    IntelOperand staged = grf_at((emitter->frame.temporaries + STAGED_RESULT) * INTEL_GRF_BYTES,
                                 type, 8 / intel_type_bytes(type));
    IntelOperand dst =
        alu->result ? emitter_operand(emitter, *alu->result, slice, type) : null_of(type);
    dst.byte += (int)alu->form.result_byte;
    /* A three-source instruction can't name every word of a register. */
    bool is_staged = alu->result && (has_doubles(alu) || (alu->source_count == 3 && dst.byte % 8));
    if (is_staged)
        dst = has_doubles(alu) ? staged : emitter_temporary(emitter, STAGED_RESULT, slice, type);
    if (type == INTEL_HF)
        dst.vertical = 2;
    IntelOperand sources[3];
    for (unsigned i = 0; i < 3; i++)
        sources[i] = source_at(alu, i, slice);

    IntelInst *inst = emit_inst(emitter, (IntelOp)alu->op, slice, dst, sources[0], sources[1]);
    inst->src[2] = emitter_as_source(emitter, sources[2], slice);
    inst->condition = alu->form.condition;
    inst->function = alu->form.function;
    if (alu->flag)
        inst->flag = emitter_flag(emitter, *alu->flag);
    if (alu->predicate)
        emit_predicate(inst, emitter_flag(emitter, *alu->predicate),
                       alu->inst->modifiers & INTEL_MODIFIER_INVERT);

    for (unsigned half = 0; is_staged && half <= (type == INTEL_DF); half++)
        emit_mov(emitter, slice, emitter_operand(emitter, alu->result[half], slice, INTEL_D),
                 grf_at(staged.reg * INTEL_GRF_BYTES + 4 * half, INTEL_D, 2));
}

/* `mul` leaves the product with the low 16 bits in the accumulator, and `mach` finishes it. */
static void multiply_slice(const Alu *alu, Slice slice)
{
    Emitter *emitter = alu->emitter;
    IntelType type = (IntelType)alu->form.type;
    IntelOperand first = source_at(alu, 0, slice), accumulator = arf_of(INTEL_ACC, 0, type, 1);
    IntelOperand dst = emitter_operand(emitter, *alu->result, slice, type);
    bool wants_high = alu->op == INTEL_MULTIPLY_HIGH;
    /* One lane of the accumulator goes with the destination's place in its register. */
    bool is_staged = slice.lanes == 1 && dst.byte;
    IntelOperand staged = emitter_temporary(emitter, 0, slice, type);

    emit_inst(emitter, INTEL_MUL, slice, accumulator, first,
              emitter_operand(emitter, *alu->sources[1], slice, INTEL_UW))
        ->flags |= INTEL_NO_MASK;
    IntelInst *rest = emit_inst(emitter, INTEL_MACH, slice, is_staged ? staged : dst, first,
                                source_at(alu, 1, slice));
    rest->flags |= wants_high ? INTEL_WRITE_ACC : 0;
    if (is_staged)
        emit_mov(emitter, slice, dst, staged);
}

void lower_alu(Emitter *emitter, const MachInst *inst)
{
    Alu alu = read_alu(emitter, inst);
    IntelClass class_id = emitter_class(emitter, inst->operands[0]);
    bool is_uniform = class_id == INTEL_CLASS_UNIFORM || class_id == INTEL_CLASS_UNIFORM_FLAG;
    bool is_macro = alu.op >= INTEL_OP_COUNT;
    bool divides = alu.op == INTEL_MATH && !intel_is_float((IntelType)alu.form.type);
    FOREACH_SLICE(slice, emitter, is_uniform, is_macro || divides || has_doubles(&alu) ? 8 : 16)
    (is_macro ? multiply_slice : lower_slice)(&alu, slice);
}
