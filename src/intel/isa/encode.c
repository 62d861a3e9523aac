/* Instructions to bits. What doesn't fit its field makes the encoding fail; what fits but breaks a
 * rule of the hardware is for intel_validate() to find. Unused fields get what Intel's assembler
 * gives them. */
#include "intel/isa/fields.h"

typedef struct Encoder {
    IntelGeneration generation;
    const IntelInst *inst;
    InstBits bits;
    uint64_t excess; /* not 0 once something didn't fit */
} Encoder;

SPECIALISED void put(Encoder *encoder, unsigned field, uint64_t value)
{
    encoder->excess |=
        scatter_bits(&encoder->bits, field_ranges[field][encoder->generation], FIELD_RANGES, value);
}

SPECIALISED void require(Encoder *encoder, bool condition)
{
    encoder->excess |= !condition;
}

/* Puts a multiple of `unit`, counted in those. */
SPECIALISED void put_in_units(Encoder *encoder, unsigned field, unsigned value, unsigned unit)
{
    require(encoder, value % unit == 0);
    put(encoder, field, value / unit);
}

/* 0, 1, 2, 4... become 0, 1, 2, 3... and anything else too much for a field. */
static inline unsigned stride_code(unsigned stride)
{
    return stride & (stride - 1) ? UINT8_MAX : log2_floor(2 * stride + 1);
}

SPECIALISED unsigned type_code(const Encoder *encoder, TypeCoding coding, unsigned type)
{
    return type < INTEL_TYPE_COUNT ? type_codes[encoder->generation][coding][type] : NO_TYPE_CODE;
}

SPECIALISED void put_register(Encoder *encoder, unsigned first, const IntelOperand *operand)
{
    require(encoder, operand->file == INTEL_GRF || operand->file == INTEL_ARF);
    put(encoder, first + IS_GRF, operand->file == INTEL_GRF);
    put(encoder, first + REG, operand->reg);
    put(encoder, first + BYTE, (unsigned)operand->byte);
}

SPECIALISED void put_immediate(Encoder *encoder, unsigned first, const IntelOperand *operand)
{
    put(encoder, first + IS_IMMEDIATE, 1);
    put(encoder, first + IS_GRF, encoder->generation == INTEL_GEN9);
    put(encoder, first + TYPE, type_code(encoder, OF_IMMEDIATE, operand->type));
    require(encoder, !operand->neg && !operand->abs);
    if (operand->type == INTEL_Q || operand->type == INTEL_UQ || operand->type == INTEL_DF) {
        require(encoder, intel_source_count(encoder->inst) == 1);
        put(encoder, FIELD_SECOND_IMMEDIATE, operand->bits);
        put(encoder, FIELD_IMMEDIATE, encoder->inst->upper_bits);
    } else {
        uint64_t repeat = intel_is_short((IntelType)operand->type) ? 0x10001 : 1;
        put(encoder, FIELD_IMMEDIATE, operand->bits * repeat);
    }
}

SPECIALISED void put_operand(Encoder *encoder, unsigned first, const IntelOperand *operand)
{
    if (operand->file == INTEL_IMMEDIATE) {
        put_immediate(encoder, first, operand);
        return;
    }
    if (operand->file == INTEL_INDIRECT) {
        put(encoder, first + IS_GRF, encoder->generation == INTEL_GEN9);
        put(encoder, first + IS_INDIRECT, 1);
        put(encoder, first + ADDRESS, operand->reg);
        put(encoder, first + OFFSET, (unsigned)(operand->byte + 512) ^ 512);
    } else {
        put_register(encoder, first, operand);
    }
    put(encoder, first + TYPE, type_code(encoder, OF_REGISTER, operand->type));
    put(encoder, first + HORIZONTAL, stride_code(operand->horizontal));
    put(encoder, first + MODIFIERS, operand->abs | operand->neg << 1);
    if (first == FIELD_DST_IS_GRF)
        return;
    bool per_row = operand->vertical == INTEL_PER_ROW_ADDRESS;
    require(encoder, operand->width <= 16 && (per_row || operand->vertical <= 32));
    put(encoder, first + WIDTH, stride_code(operand->width) - 1);
    put(encoder, first + VERTICAL, per_row ? PER_ROW_ADDRESS_CODE : stride_code(operand->vertical));
}

/* A math macro's accumulator takes the place of the byte, and its region is fixed. */
SPECIALISED IntelOperand macro_operand(Encoder *encoder, IntelOperand operand, bool is_source)
{
    bool is_gen9 = encoder->generation == INTEL_GEN9;
    require(encoder, operand.file == INTEL_GRF && !operand.byte && operand.macro <= INTEL_NO_MME);
    operand.byte = (int16_t)(operand.macro & 15);
    operand.vertical = !is_gen9 ? encoder->inst->lanes > 1 : operand.type == INTEL_DF ? 2 : 4;
    operand.width = 1;
    operand.horizontal = !is_gen9 && !is_source;
    return operand;
}

/* `second` may be null. */
SPECIALISED void put_operands(Encoder *encoder, const IntelOperand *dst, const IntelOperand *first,
                              const IntelOperand *second)
{
    put_operand(encoder, FIELD_DST_IS_GRF, dst);
    put_operand(encoder, FIELD_SRC0_IS_GRF, first);
    require(encoder, !second || first->file != INTEL_IMMEDIATE);
    if (second)
        put_operand(encoder, FIELD_SRC1_IS_GRF, second);
}

SPECIALISED void put_alu(Encoder *encoder)
{
    const IntelInst *inst = encoder->inst;
    bool has_second = intel_source_count(inst) == 2;
    IntelInst macro;
    if (intel_is_math_macro(inst)) {
        macro.dst = macro_operand(encoder, inst->dst, false);
        for (unsigned i = 0; i < 1u + has_second; i++)
            macro.src[i] = macro_operand(encoder, inst->src[i], true);
        put(encoder, FIELD_ALIGN16, encoder->generation == INTEL_GEN9);
        inst = &macro;
    }
    put_operands(encoder, &inst->dst, &inst->src[0], has_second ? &inst->src[1] : NULL);
}

SPECIALISED void put_align16_source(Encoder *encoder, unsigned first, const IntelOperand *source)
{
    const IntelInst *inst = encoder->inst;
    unsigned stride = inst->lanes == 1 ? 0 : intel_source_stride(source, inst->lanes);
    unsigned byte = (unsigned)source->byte, swizzle = SWIZZLE_XYZW;
    if (inst->op == INTEL_MADM) {
        require(encoder, source->macro <= INTEL_NO_MME && !byte);
        swizzle = source->macro;
    } else if (!stride && source->type == INTEL_DF) {
        swizzle = byte & 8 ? SWIZZLE_ZWZW : SWIZZLE_XYXY;
        byte &= ~8u;
    } else {
        require(encoder, stride <= 1);
        put(encoder, first + REPLICATE, !stride);
    }
    require(encoder, source->file == INTEL_GRF);
    put(encoder, first + REG, source->reg);
    put_in_units(encoder, first + BYTE, byte, 2);
    put(encoder, first + SWIZZLE, swizzle);
    put(encoder, first + MODIFIERS, source->abs | source->neg << 1);
    if (first == FIELD_A_IS_GRF) {
        put(encoder, first + TYPE, type_code(encoder, OF_TERNARY, source->type));
        return;
    }
    IntelType shared = (IntelType)inst->src[0].type;
    bool may_differ = shared == INTEL_F || shared == INTEL_HF;
    require(encoder, may_differ ? source->type == INTEL_F || source->type == INTEL_HF
                                : source->type == shared);
    put(encoder, first + TYPE, source->type == INTEL_HF);
}

/* One lane is done as a group of four channels, with the others masked off. */
SPECIALISED unsigned put_align16(Encoder *encoder)
{
    const IntelInst *inst = encoder->inst;
    const IntelOperand *dst = &inst->dst;
    unsigned lanes = inst->lanes, byte = (unsigned)dst->byte, channels = 15;
    if (inst->op == INTEL_MADM) {
        require(encoder, dst->macro <= INTEL_NO_MME && !byte && lanes > 1);
        channels = dst->macro;
    } else if (lanes == 1) {
        unsigned channel_bytes = dst->type == INTEL_HF ? 2 : 4, within = byte % (4 * channel_bytes);
        lanes = dst->type == INTEL_DF ? 2 : 4;
        channels = (dst->type == INTEL_DF ? 3u : 1u) << within / channel_bytes;
        byte -= within;
    }
    require(encoder, dst->file == INTEL_GRF && (dst->horizontal == 1 || inst->lanes == 1));
    put(encoder, FIELD_ALIGN16, 1);
    put(encoder, FIELD_TERNARY_TYPE, type_code(encoder, OF_TERNARY, dst->type));
    put(encoder, FIELD_TERNARY_REG, dst->reg);
    put_in_units(encoder, FIELD_TERNARY_BYTE, byte, 4);
    put(encoder, FIELD_TERNARY_CHANNELS, channels);
    put_align16_source(encoder, FIELD_A_IS_GRF, &inst->src[0]);
    put_align16_source(encoder, FIELD_B_IS_GRF, &inst->src[1]);
    put_align16_source(encoder, FIELD_C_IS_GRF, &inst->src[2]);
    return lanes;
}

/* The operands share the top bit of their types, which tells floats from integers. */
SPECIALISED void put_ternary_type(Encoder *encoder, unsigned field, const IntelOperand *operand)
{
    unsigned shared = intel_is_float((IntelType)encoder->inst->dst.type) ? 8 : 0;
    put(encoder, field, type_code(encoder, OF_TERNARY, operand->type) ^ shared);
}

SPECIALISED void put_ternary_source(Encoder *encoder, unsigned first, unsigned index)
{
    IntelOperand source = encoder->inst->src[index];
    put_ternary_type(encoder, first + TYPE, &source);
    if (source.file == INTEL_IMMEDIATE) {
        require(encoder, intel_is_short((IntelType)source.type) && !source.neg && !source.abs);
        put(encoder, first + IS_IMMEDIATE, 1);
        put(encoder, first + VALUE, source.bits);
        return;
    }
    source = intel_ternary_region(source, index, encoder->inst->lanes);
    put_register(encoder, first, &source);
    put(encoder, first + MODIFIERS, source.abs | source.neg << 1);
    put(encoder, first + HORIZONTAL, stride_code(source.horizontal));
    if (index < 2)
        put(encoder, first + VERTICAL, stride_code(source.vertical) - (source.vertical > 1));
}

SPECIALISED void put_ternary(Encoder *encoder)
{
    const IntelOperand *dst = &encoder->inst->dst;
    require(encoder, dst->file == INTEL_GRF || dst->file == INTEL_ARF);
    put(encoder, FIELD_TERNARY_IS_FLOAT, intel_is_float((IntelType)dst->type));
    put_ternary_type(encoder, FIELD_TERNARY_TYPE, dst);
    put(encoder, FIELD_TERNARY_IS_GRF, dst->file == INTEL_GRF);
    put(encoder, FIELD_TERNARY_REG, dst->reg);
    put_in_units(encoder, FIELD_TERNARY_BYTE, (unsigned)dst->byte, 8);
    put(encoder, FIELD_TERNARY_SPACED, dst->horizontal - 1u);
    put_ternary_source(encoder, FIELD_A_IS_GRF, 0);
    put_ternary_source(encoder, FIELD_B_IS_GRF, 1);
    put_ternary_source(encoder, FIELD_C_IS_GRF, 2);
}

SPECIALISED void put_payload(Encoder *encoder, unsigned is_grf, unsigned reg,
                             const IntelOperand *operand)
{
    require(encoder, intel_is_null(operand) || (operand->file == INTEL_GRF && !operand->byte));
    put(encoder, is_grf, operand->file == INTEL_GRF);
    put(encoder, reg, operand->reg);
}

/* Its descriptor is a second source. */
SPECIALISED void put_unsplit_send(Encoder *encoder)
{
    const IntelInst *inst = encoder->inst;
    require(encoder, intel_is_null(&inst->src[1]) && !(inst->flags & INTEL_EXTENDED_IN_A0));
    put(encoder, FIELD_DST_HORIZONTAL, 1);
    put(encoder, FIELD_SRC0_IS_GRF, 1);
    put(encoder, FIELD_SRC0_TYPE, type_code(encoder, OF_REGISTER, inst->src[0].type));
    put_in_units(encoder, FIELD_UNSPLIT_EXTENDED, inst->extended_descriptor, 1 << 16);
    if (inst->flags & INTEL_DESCRIPTOR_IN_A0) {
        put(encoder, FIELD_SRC1_REG, INTEL_A0);
    } else {
        put(encoder, FIELD_SRC1_IS_GRF, 1);
        put(encoder, FIELD_SRC1_IS_IMMEDIATE, 1);
    }
}

SPECIALISED void put_split_send(Encoder *encoder)
{
    const IntelInst *inst = encoder->inst;
    put_payload(encoder, FIELD_DATA_IS_GRF, FIELD_DATA_REG, &inst->src[1]);
    put(encoder, FIELD_DESCRIPTOR_IN_A0, !!(inst->flags & INTEL_DESCRIPTOR_IN_A0));
    if (inst->flags & INTEL_EXTENDED_IN_A0) {
        put(encoder, FIELD_EXTENDED_IN_A0, 1);
        put(encoder, FIELD_EXTENDED_WORD, inst->extended_descriptor);
        return;
    }
    unsigned rest = encoder->generation == INTEL_GEN9 ? 16 : 11;
    put_in_units(encoder, FIELD_DATA_LENGTH, inst->extended_descriptor & low_mask(rest), 1 << 6);
    put(encoder, FIELD_EXTENDED_REST, inst->extended_descriptor >> rest);
}

SPECIALISED void put_send(Encoder *encoder)
{
    const IntelInst *inst = encoder->inst;
    put_payload(encoder, FIELD_DST_IS_GRF, FIELD_DST_REG, &inst->dst);
    if (encoder->generation == INTEL_GEN9) {
        require(encoder, inst->src[0].file == INTEL_GRF && !inst->src[0].byte);
        put(encoder, FIELD_SRC0_REG, inst->src[0].reg);
        put(encoder, FIELD_DST_TYPE, type_code(encoder, OF_REGISTER, inst->dst.type));
    } else {
        put_payload(encoder, FIELD_SRC0_IS_GRF, FIELD_SRC0_REG, &inst->src[0]);
    }
    put(encoder, FIELD_EOT, !!(inst->flags & INTEL_EOT));
    if (!(inst->flags & INTEL_DESCRIPTOR_IN_A0))
        put(encoder, FIELD_DESCRIPTOR, inst->descriptor);
    if (encoder->generation == INTEL_GEN9 && inst->flags & INTEL_UNSPLIT)
        put_unsplit_send(encoder);
    else
        put_split_send(encoder);
}

SPECIALISED void put_xe_branch(Encoder *encoder)
{
    const IntelInst *inst = encoder->inst;
    if (inst->op == INTEL_CALL || inst->op == INTEL_CALLA)
        put_register(encoder, FIELD_DST_IS_GRF, &inst->dst);
    if (inst->src[0].file != INTEL_NO_OPERAND) {
        put_register(encoder, FIELD_SRC0_IS_GRF, &inst->src[0]);
        return;
    }
    put(encoder, FIELD_SRC0_IS_IMMEDIATE, 1);
    put(encoder, FIELD_IMMEDIATE, (uint32_t)inst->jip);
    if (intel_ops[inst->op].properties & INTEL_OP_HAS_UIP) {
        put(encoder, FIELD_SRC1_IS_IMMEDIATE, 1);
        put(encoder, FIELD_SECOND_IMMEDIATE, (uint32_t)inst->uip);
    }
}

/* Gen9's branches have ordinary operands, which the syntax leaves out. */
SPECIALISED void put_gen9_branch(Encoder *encoder)
{
    const IntelInst *inst = encoder->inst;
    IntelOperand dst = {.file = INTEL_ARF, .horizontal = 1},
                 first = {.file = INTEL_ARF, .width = 1};
    IntelOperand target = {.file = INTEL_IMMEDIATE, .type = INTEL_D, .bits = (uint32_t)inst->jip};
    bool is_call = inst->op == INTEL_CALL || inst->op == INTEL_CALLA;
    bool has_uip = intel_ops[inst->op].properties & INTEL_OP_HAS_UIP;
    if (inst->op == INTEL_JMPI) { /* it adds to the address of what follows */
        dst.reg = first.reg = INTEL_IP;
        target.bits -= inst->flags & INTEL_COMPACTED ? 8 : 16;
    }
    if (inst->src[0].file != INTEL_NO_OPERAND)
        target = (IntelOperand){.file = inst->src[0].file,
                                .type = INTEL_D,
                                .reg = inst->src[0].reg,
                                .byte = inst->src[0].byte,
                                .width = 1};
    if (has_uip || inst->op == INTEL_RET)
        first = target;
    if (is_call || inst->op == INTEL_RET) {
        first.vertical = first.width = 2;
        first.horizontal = 1;
    }
    if (is_call)
        dst = (IntelOperand){.file = inst->dst.file,
                             .type = INTEL_D,
                             .reg = inst->dst.reg,
                             .byte = inst->dst.byte,
                             .horizontal = 1};
    put_operands(encoder, &dst, &first, has_uip || inst->op == INTEL_RET ? NULL : &target);
    if (has_uip)
        put(encoder, FIELD_SECOND_IMMEDIATE, (uint32_t)inst->uip);
}

SPECIALISED void put_wait(Encoder *encoder)
{
    const IntelOperand *source = &encoder->inst->src[0];
    put(encoder, FIELD_DST_HORIZONTAL, 1);
    if (encoder->generation == INTEL_GEN9) {
        put_register(encoder, FIELD_DST_IS_GRF, source);
        put_register(encoder, FIELD_SRC0_IS_GRF, source);
    } else if (source->file == INTEL_IMMEDIATE) {
        put_immediate(encoder, FIELD_SRC0_IS_GRF, source);
    } else {
        require(encoder, intel_is_null(source));
    }
}

SPECIALISED unsigned scoreboard_code(Encoder *encoder)
{
    static const uint8_t uses[] = {[INTEL_SETS_TOKEN] = SCOREBOARD_SET,
                                   [INTEL_AWAITS_SOURCES] = SCOREBOARD_SOURCES,
                                   [INTEL_AWAITS_RESULT] = SCOREBOARD_RESULT};
    const IntelInst *inst = encoder->inst;
    require(encoder, inst->distance <= 7 && inst->token <= 15 && inst->token_use < COUNT_OF(uses));
    if (!inst->token_use)
        return inst->distance;
    if (!inst->distance)
        return uses[inst->token_use % COUNT_OF(uses)] | inst->token;
    require(encoder, inst->token_use ==
                         (intel_is_out_of_order(inst) ? INTEL_SETS_TOKEN : INTEL_AWAITS_RESULT));
    return SCOREBOARD_BOTH | inst->distance << 4 | inst->token;
}

SPECIALISED void put_controls(Encoder *encoder, IntelEncoding encoding, unsigned lanes)
{
    const IntelInst *inst = encoder->inst;
    unsigned flags = inst->flags, option = option_flag(encoder->generation, encoding);
    bool has_function = intel_is_out_of_order(inst) || inst->op == INTEL_SYNC;
    require(encoder, lanes <= 32 && inst->predicate <= INTEL_ALL32H);
    require(encoder, !inst->condition || (!has_function && encoding != INTEL_ENCODING_BRANCH));
    require(encoder,
            !(flags & ~option & (INTEL_WRITE_ACC | INTEL_BRANCH_CONTROL | INTEL_SERIALIZE)));
    require(encoder, !(flags & (encoding == INTEL_ENCODING_SEND ? INTEL_SATURATE : INTEL_EOT)));
    put(encoder, FIELD_LANES, stride_code(lanes) - 1);
    put_in_units(encoder, FIELD_FIRST_LANE, inst->first_lane, 4);
    put(encoder, FIELD_FLAG, inst->flag);
    put(encoder, FIELD_PREDICATE, inst->predicate);
    put(encoder, FIELD_FUNCTION, has_function ? inst->function : inst->condition);
    put(encoder, FIELD_INVERT, !!(flags & INTEL_INVERT));
    put(encoder, FIELD_NO_MASK, !!(flags & INTEL_NO_MASK));
    if (!(flags & ~(INTEL_INVERT | INTEL_NO_MASK | INTEL_COMPACTED)))
        return;
    put(encoder, FIELD_SATURATE, !!(flags & INTEL_SATURATE));
    put(encoder, FIELD_OPTION, !!(flags & option));
    put(encoder, FIELD_KEEP_THREAD, !!(flags & INTEL_KEEP_THREAD));
    put(encoder, FIELD_SWITCH_THREAD, !!(flags & INTEL_SWITCH_THREAD));
    put(encoder, FIELD_NO_CLEAR, !!(flags & INTEL_NO_DEPENDENCY_CLEAR));
    put(encoder, FIELD_NO_CHECK, !!(flags & INTEL_NO_DEPENDENCY_CHECK));
}

SPECIALISED bool encode(IntelGeneration generation, const IntelInst *inst, InstBits *bits)
{
    Encoder encoder = {.generation = generation, .inst = inst};
    const IntelOpInfo *info = &intel_ops[inst->op];
    bool is_gen9 = generation == INTEL_GEN9;
    bool is_sends = is_gen9 && inst->op == INTEL_SEND && !(inst->flags & INTEL_UNSPLIT);
    unsigned lanes = inst->lanes;
    put(&encoder, FIELD_OPCODE, is_sends ? GEN9_SENDS : info->number[generation]);
    put(&encoder, FIELD_SCOREBOARD, scoreboard_code(&encoder));
    if (info->encoding == INTEL_ENCODING_ALU)
        put_alu(&encoder);
    else if (info->encoding == INTEL_ENCODING_TERNARY && is_gen9)
        lanes = put_align16(&encoder);
    else if (info->encoding == INTEL_ENCODING_TERNARY)
        put_ternary(&encoder);
    else if (info->encoding == INTEL_ENCODING_SEND)
        put_send(&encoder);
    else if (info->encoding == INTEL_ENCODING_BRANCH && is_gen9)
        put_gen9_branch(&encoder);
    else if (info->encoding == INTEL_ENCODING_BRANCH)
        put_xe_branch(&encoder);
    else if (info->encoding == INTEL_ENCODING_WAIT)
        put_wait(&encoder);
    if (info->encoding != INTEL_ENCODING_BARE)
        put_controls(&encoder, (IntelEncoding)info->encoding, lanes);
    *bits = encoder.bits;
    return !encoder.excess;
}

static unsigned write_bits(const IntelChip *chip, const IntelInst *inst, bool compact,
                           uint8_t bytes[INTEL_MAX_INST_BYTES])
{
    InstBits bits;
    if (inst->op >= INTEL_OP_COUNT ||
        !(chip->generation == INTEL_GEN9 ? encode(INTEL_GEN9, inst, &bits)
                                         : encode(INTEL_XE_LP, inst, &bits)))
        return 0;
    uint64_t word;
    bool is_ternary = intel_ops[inst->op].encoding == INTEL_ENCODING_TERNARY;
    compact &= inst->op != INTEL_MATH || chip->generation == INTEL_GEN9;
    if (compact && intel_compact_bits(chip->generation, is_ternary, bits, &word)) {
        memcpy(bytes, &word, sizeof word);
        return sizeof word;
    }
    memcpy(bytes, &bits, sizeof bits);
    return sizeof bits;
}

unsigned intel_encode(const IntelChip *chip, const IntelInst *inst,
                      uint8_t bytes[INTEL_MAX_INST_BYTES])
{
    bool compact = inst->flags & INTEL_COMPACTED;
    unsigned size = write_bits(chip, inst, compact, bytes);
    return compact && size == INTEL_MAX_INST_BYTES ? 0 : size;
}

unsigned intel_encode_shortest(const IntelChip *chip, const IntelInst *inst,
                               uint8_t bytes[INTEL_MAX_INST_BYTES])
{
    unsigned encoding = intel_ops[inst->op].encoding;
    bool may_compact = encoding == INTEL_ENCODING_ALU || encoding == INTEL_ENCODING_TERNARY ||
                       inst->op == INTEL_SYNC;
    return write_bits(chip, inst, may_compact, bytes);
}
