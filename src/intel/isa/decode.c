/* Bits to instructions. Reserved values fail, and so does Align16 beyond what the syntax can say:
 * three sources and math macros, with the swizzles that stand for plain regions. */
#include "intel/isa/fields.h"

typedef struct Decoder {
    IntelGeneration generation;
    InstBits bits;
    IntelInst *inst;
    bool failed;
} Decoder;

static uint32_t get(const Decoder *decoder, unsigned field)
{
    return field_of(&decoder->bits, decoder->generation, field);
}

static void expect(Decoder *decoder, bool condition)
{
    decoder->failed |= !condition;
}

static uint8_t stride_of(unsigned code)
{
    return (uint8_t)(1u << code >> 1);
}

static uint8_t type_of(Decoder *decoder, TypeCoding coding, unsigned code)
{
    IntelType type = type_with_code(decoder->generation, coding, code);
    expect(decoder, type != INTEL_TYPE_COUNT);
    return type == INTEL_TYPE_COUNT ? INTEL_UD : type;
}

static IntelOperand get_register(const Decoder *decoder, unsigned first)
{
    return (IntelOperand){.file = get(decoder, first + IS_GRF) ? INTEL_GRF : INTEL_ARF,
                          .reg = (uint8_t)get(decoder, first + REG),
                          .byte = (int16_t)get(decoder, first + BYTE)};
}

static void get_modifiers(const Decoder *decoder, unsigned first, IntelOperand *source)
{
    source->abs = get(decoder, first + MODIFIERS) & 1;
    source->neg = get(decoder, first + MODIFIERS) >> 1;
}

static IntelOperand get_immediate(Decoder *decoder, unsigned first)
{
    IntelOperand operand = {.file = INTEL_IMMEDIATE,
                            .type = type_of(decoder, OF_IMMEDIATE, get(decoder, first + TYPE)),
                            .bits = get(decoder, FIELD_IMMEDIATE)};
    if (intel_is_short((IntelType)operand.type)) {
        operand.bits &= UINT16_MAX;
    } else if (intel_type_bytes((IntelType)operand.type) == 8) {
        expect(decoder, first == FIELD_SRC0_IS_GRF);
        decoder->inst->upper_bits = operand.bits;
        operand.bits = get(decoder, FIELD_SECOND_IMMEDIATE);
    }
    return operand;
}

static IntelOperand get_operand(Decoder *decoder, unsigned first)
{
    if (get(decoder, first + IS_IMMEDIATE))
        return get_immediate(decoder, first);
    IntelOperand operand = get_register(decoder, first);
    if (get(decoder, first + IS_INDIRECT))
        operand = (IntelOperand){.file = INTEL_INDIRECT,
                                 .reg = (uint8_t)get(decoder, first + ADDRESS),
                                 .byte = (int16_t)sign_extend(get(decoder, first + OFFSET), 10)};
    operand.type = type_of(decoder, OF_REGISTER, get(decoder, first + TYPE));
    operand.horizontal = stride_of(get(decoder, first + HORIZONTAL));
    if (first == FIELD_DST_IS_GRF)
        return operand;
    unsigned vertical = get(decoder, first + VERTICAL), width = get(decoder, first + WIDTH);
    bool per_row = vertical == PER_ROW_ADDRESS_CODE && operand.file == INTEL_INDIRECT;
    expect(decoder, width <= 4 && (per_row || vertical <= 6));
    operand.vertical = per_row ? INTEL_PER_ROW_ADDRESS : stride_of(vertical);
    operand.width = stride_of(width + 1);
    get_modifiers(decoder, first, &operand);
    return operand;
}

static void set_stride(IntelOperand *source, unsigned stride)
{
    source->vertical = (uint8_t)stride;
    source->width = 1;
    source->horizontal = 0;
}

static void set_macro(Decoder *decoder, IntelOperand *operand, unsigned macro)
{
    expect(decoder, operand->file == INTEL_GRF && macro <= INTEL_NO_MME);
    operand->macro = macro;
    operand->byte = 0;
    if (operand == &decoder->inst->dst)
        operand->horizontal = 1;
    else
        set_stride(operand, 1);
}

static void get_alu(Decoder *decoder)
{
    IntelInst *inst = decoder->inst;
    unsigned sources = intel_source_count(inst);
    inst->dst = get_operand(decoder, FIELD_DST_IS_GRF);
    inst->src[0] = get_operand(decoder, FIELD_SRC0_IS_GRF);
    if (sources == 2) {
        expect(decoder, inst->src[0].file != INTEL_IMMEDIATE);
        inst->src[1] = get_operand(decoder, FIELD_SRC1_IS_GRF);
    }
    if (!intel_is_math_macro(inst))
        return;
    set_macro(decoder, &inst->dst, (unsigned)inst->dst.byte);
    for (unsigned i = 0; i < sources; i++)
        set_macro(decoder, &inst->src[i], (unsigned)inst->src[i].byte);
}

static void get_align16_source(Decoder *decoder, unsigned first, IntelOperand *source)
{
    const IntelInst *inst = decoder->inst;
    unsigned swizzle = get(decoder, first + SWIZZLE), type = get(decoder, first + TYPE);
    *source = get_register(decoder, first);
    source->file = INTEL_GRF;
    source->byte *= 2;
    if (first == FIELD_A_IS_GRF)
        source->type = type_of(decoder, OF_TERNARY, type);
    else if (inst->src[0].type == INTEL_F || inst->src[0].type == INTEL_HF)
        source->type = type ? INTEL_HF : INTEL_F;
    else
        source->type = inst->src[0].type;
    get_modifiers(decoder, first, source);
    set_stride(source, 0);
    if (inst->op == INTEL_MADM) {
        set_macro(decoder, source, swizzle);
    } else if (source->type == INTEL_DF && (swizzle == SWIZZLE_XYXY || swizzle == SWIZZLE_ZWZW)) {
        source->byte |= swizzle == SWIZZLE_ZWZW ? 8 : 0;
    } else if (!get(decoder, first + REPLICATE)) {
        expect(decoder, swizzle == SWIZZLE_XYZW && inst->lanes > 1);
        set_stride(source, 1);
    }
}

static void get_align16(Decoder *decoder)
{
    IntelInst *inst = decoder->inst;
    IntelType type = (IntelType)type_of(decoder, OF_TERNARY, get(decoder, FIELD_TERNARY_TYPE));
    unsigned channels = get(decoder, FIELD_TERNARY_CHANNELS);
    inst->dst = (IntelOperand){.file = INTEL_GRF,
                               .type = type,
                               .reg = (uint8_t)get(decoder, FIELD_TERNARY_REG),
                               .byte = (int16_t)(get(decoder, FIELD_TERNARY_BYTE) * 4),
                               .horizontal = 1};
    if (inst->op == INTEL_MADM) {
        set_macro(decoder, &inst->dst, channels);
    } else if (channels != 15) {
        unsigned channel = trailing_zeros(channels | 16);
        expect(decoder, type == INTEL_DF ? inst->lanes == 2 && (channels == 3 || channels == 12)
                                         : inst->lanes == 4 && is_power_of_two(channels));
        inst->dst.byte += (int)channel * (type == INTEL_HF ? 2 : 4);
        inst->lanes = 1;
    }
    get_align16_source(decoder, FIELD_A_IS_GRF, &inst->src[0]);
    get_align16_source(decoder, FIELD_B_IS_GRF, &inst->src[1]);
    get_align16_source(decoder, FIELD_C_IS_GRF, &inst->src[2]);
}

static uint8_t get_ternary_type(Decoder *decoder, unsigned field)
{
    return type_of(decoder, OF_TERNARY,
                   get(decoder, FIELD_TERNARY_IS_FLOAT) << 3 | get(decoder, field));
}

static IntelOperand get_ternary_source(Decoder *decoder, unsigned first)
{
    uint8_t type = get_ternary_type(decoder, first + TYPE);
    if (get(decoder, first + IS_IMMEDIATE)) {
        expect(decoder, intel_is_short((IntelType)type));
        return (IntelOperand){
            .file = INTEL_IMMEDIATE, .type = type, .bits = get(decoder, first + VALUE)};
    }
    IntelOperand source = get_register(decoder, first);
    unsigned vertical = get(decoder, first + VERTICAL);
    source.type = type;
    source.horizontal = stride_of(get(decoder, first + HORIZONTAL));
    source.vertical = stride_of(vertical + (vertical > 1));
    source.width = source.horizontal ? source.vertical / source.horizontal : 1;
    if (first == FIELD_C_IS_GRF)
        set_stride(&source, source.horizontal);
    expect(decoder, source.width);
    get_modifiers(decoder, first, &source);
    return source;
}

static void get_ternary(Decoder *decoder)
{
    IntelInst *inst = decoder->inst;
    inst->dst = (IntelOperand){.file = get(decoder, FIELD_TERNARY_IS_GRF) ? INTEL_GRF : INTEL_ARF,
                               .type = get_ternary_type(decoder, FIELD_TERNARY_TYPE),
                               .reg = (uint8_t)get(decoder, FIELD_TERNARY_REG),
                               .byte = (int16_t)(get(decoder, FIELD_TERNARY_BYTE) * 8),
                               .horizontal = (uint8_t)(get(decoder, FIELD_TERNARY_SPACED) + 1)};
    inst->src[0] = get_ternary_source(decoder, FIELD_A_IS_GRF);
    inst->src[1] = get_ternary_source(decoder, FIELD_B_IS_GRF);
    inst->src[2] = get_ternary_source(decoder, FIELD_C_IS_GRF);
}

static IntelOperand get_payload(Decoder *decoder, bool is_grf, unsigned field)
{
    IntelOperand operand = {.file = is_grf ? INTEL_GRF : INTEL_ARF,
                            .reg = (uint8_t)get(decoder, field)};
    expect(decoder, is_grf || operand.reg == INTEL_NULL);
    return operand;
}

static void get_flag(const Decoder *decoder, unsigned field, unsigned flag)
{
    if (get(decoder, field))
        decoder->inst->flags |= flag;
}

static void get_unsplit_send(Decoder *decoder)
{
    IntelInst *inst = decoder->inst;
    inst->src[0].type = type_of(decoder, OF_REGISTER, get(decoder, FIELD_SRC0_TYPE));
    inst->src[1].file = INTEL_ARF;
    inst->extended_descriptor = get(decoder, FIELD_UNSPLIT_EXTENDED) << 16;
    inst->flags |= INTEL_UNSPLIT;
    inst->flags |= get(decoder, FIELD_SRC1_IS_IMMEDIATE) ? 0 : INTEL_DESCRIPTOR_IN_A0;
}

static void get_split_send(Decoder *decoder)
{
    IntelInst *inst = decoder->inst;
    unsigned rest = decoder->generation == INTEL_GEN9 ? 16 : 11;
    inst->src[1] = get_payload(decoder, get(decoder, FIELD_DATA_IS_GRF), FIELD_DATA_REG);
    get_flag(decoder, FIELD_DESCRIPTOR_IN_A0, INTEL_DESCRIPTOR_IN_A0);
    get_flag(decoder, FIELD_EXTENDED_IN_A0, INTEL_EXTENDED_IN_A0);
    inst->extended_descriptor =
        inst->flags & INTEL_EXTENDED_IN_A0
            ? get(decoder, FIELD_EXTENDED_WORD)
            : get(decoder, FIELD_DATA_LENGTH) << 6 | get(decoder, FIELD_EXTENDED_REST) << rest;
}

static void get_send(Decoder *decoder)
{
    IntelInst *inst = decoder->inst;
    bool is_gen9 = decoder->generation == INTEL_GEN9;
    inst->dst = get_payload(decoder, get(decoder, FIELD_DST_IS_GRF), FIELD_DST_REG);
    inst->src[0] = get_payload(decoder, is_gen9 || get(decoder, FIELD_SRC0_IS_GRF), FIELD_SRC0_REG);
    if (is_gen9) {
        inst->dst.type = type_of(decoder, OF_REGISTER, get(decoder, FIELD_DST_TYPE));
        expect(decoder,
               !get(decoder, FIELD_DST_IS_INDIRECT) && !get(decoder, FIELD_SRC0_IS_INDIRECT));
    }
    get_flag(decoder, FIELD_EOT, INTEL_EOT);
    if (is_gen9 && get(decoder, FIELD_OPCODE) != GEN9_SENDS)
        get_unsplit_send(decoder);
    else
        get_split_send(decoder);
    if (!(inst->flags & INTEL_DESCRIPTOR_IN_A0))
        inst->descriptor = get(decoder, FIELD_DESCRIPTOR);
}

static void get_branch(Decoder *decoder)
{
    IntelInst *inst = decoder->inst;
    bool is_gen9 = decoder->generation == INTEL_GEN9;
    bool is_call = inst->op == INTEL_CALL || inst->op == INTEL_CALLA;
    unsigned target = is_gen9 && inst->op != INTEL_RET ? FIELD_SRC1_IS_GRF : FIELD_SRC0_IS_GRF;
    if (is_call) {
        inst->dst = get_register(decoder, FIELD_DST_IS_GRF);
        inst->dst.type = INTEL_D;
        inst->dst.horizontal = 1;
    }
    if (inst->op == INTEL_RET ||
        ((is_call || inst->op == INTEL_JMPI) && !get(decoder, target + IS_IMMEDIATE))) {
        inst->src[0] = get_register(decoder, target);
        inst->src[0].type = INTEL_D;
        set_stride(&inst->src[0], 0);
        return;
    }
    uint32_t jip = get(decoder, FIELD_IMMEDIATE);
    if (is_gen9 && inst->op == INTEL_JMPI)
        jip += inst->flags & INTEL_COMPACTED ? 8 : 16;
    inst->jip = (int32_t)jip;
    if (intel_ops[inst->op].properties & INTEL_OP_HAS_UIP)
        inst->uip = (int32_t)get(decoder, FIELD_SECOND_IMMEDIATE);
}

static void get_scoreboard(Decoder *decoder)
{
    IntelInst *inst = decoder->inst;
    unsigned code = get(decoder, FIELD_SCOREBOARD), use = code & ~15u;
    if (code < 8) {
        inst->distance = (uint8_t)code;
        return;
    }
    inst->token = code & 15;
    if (code & SCOREBOARD_BOTH) {
        inst->distance = code >> 4 & 7;
        use = intel_is_out_of_order(inst) ? SCOREBOARD_SET : SCOREBOARD_RESULT;
    }
    inst->token_use = use == SCOREBOARD_SET       ? INTEL_SETS_TOKEN
                      : use == SCOREBOARD_SOURCES ? INTEL_AWAITS_SOURCES
                      : use == SCOREBOARD_RESULT  ? INTEL_AWAITS_RESULT
                                                  : INTEL_NO_TOKEN;
    expect(decoder, inst->token_use);
}

static bool is_function(IntelOp op, unsigned function)
{
    if (op == INTEL_MATH)
        return function && function != INTEL_MATH_COS + 1;
    if (op == INTEL_SYNC)
        return function != 1 && (function <= INTEL_SYNC_ALLWR || function >= INTEL_SYNC_BAR);
    return function != 1 && function <= INTEL_SFID_CRE;
}

static void get_controls(Decoder *decoder, IntelEncoding encoding)
{
    IntelInst *inst = decoder->inst;
    inst->lanes = stride_of(get(decoder, FIELD_LANES) + 1);
    inst->first_lane = (uint8_t)(get(decoder, FIELD_FIRST_LANE) * 4);
    inst->flag = (uint8_t)get(decoder, FIELD_FLAG);
    inst->predicate = (uint8_t)get(decoder, FIELD_PREDICATE);
    expect(decoder, inst->lanes <= 32 && inst->predicate <= INTEL_ALL32H);
    if (intel_is_out_of_order(inst) || inst->op == INTEL_SYNC) {
        inst->function = (uint8_t)get(decoder, FIELD_FUNCTION);
        expect(decoder, is_function((IntelOp)inst->op, inst->function));
    } else if (encoding == INTEL_ENCODING_ALU || encoding == INTEL_ENCODING_TERNARY) {
        inst->condition = (uint8_t)get(decoder, FIELD_FUNCTION);
        expect(decoder, inst->condition != INTEL_LE + 1 && inst->condition <= INTEL_UNORDERED);
    }
    if (encoding == INTEL_ENCODING_ALU || encoding == INTEL_ENCODING_TERNARY)
        get_flag(decoder, FIELD_SATURATE, INTEL_SATURATE);
    get_flag(decoder, FIELD_INVERT, INTEL_INVERT);
    get_flag(decoder, FIELD_NO_MASK, INTEL_NO_MASK);
    get_flag(decoder, FIELD_OPTION, option_flag(decoder->generation, encoding));
    get_flag(decoder, FIELD_KEEP_THREAD, INTEL_KEEP_THREAD);
    get_flag(decoder, FIELD_SWITCH_THREAD, INTEL_SWITCH_THREAD);
    get_flag(decoder, FIELD_NO_CLEAR, INTEL_NO_DEPENDENCY_CLEAR);
    get_flag(decoder, FIELD_NO_CHECK, INTEL_NO_DEPENDENCY_CHECK);
    if (decoder->generation == INTEL_GEN9)
        expect(decoder, get(decoder, FIELD_ALIGN16) ==
                            (encoding == INTEL_ENCODING_TERNARY || intel_is_math_macro(inst)));
}

static void get_operands(Decoder *decoder, IntelEncoding encoding)
{
    if (encoding == INTEL_ENCODING_ALU)
        get_alu(decoder);
    else if (encoding == INTEL_ENCODING_TERNARY)
        (decoder->generation == INTEL_GEN9 ? get_align16 : get_ternary)(decoder);
    else if (encoding == INTEL_ENCODING_SEND)
        get_send(decoder);
    else if (encoding == INTEL_ENCODING_BRANCH)
        get_branch(decoder);
    else
        decoder->inst->src[0] = get_operand(decoder, FIELD_SRC0_IS_GRF);
}

static IntelOp op_numbered(IntelGeneration generation, unsigned number)
{
    if (generation == INTEL_GEN9 && number == GEN9_SENDS)
        return INTEL_SEND;
    for (unsigned op = 0; op < INTEL_OP_COUNT; op++)
        if (intel_ops[op].number[generation] == number)
            return (IntelOp)op;
    return INTEL_NO_OP;
}

unsigned intel_decode(const IntelChip *chip, const uint8_t *bytes, size_t size, IntelInst *inst)
{
    Decoder decoder = {.generation = chip->generation, .inst = inst};
    memcpy(&decoder.bits, bytes, MIN(size, sizeof decoder.bits));
    *inst =
        (IntelInst){.op = op_numbered(chip->generation, get(&decoder, FIELD_OPCODE)), .lanes = 1};
    get_flag(&decoder, FIELD_COMPACTED, INTEL_COMPACTED);
    unsigned length = inst->flags & INTEL_COMPACTED ? 8 : 16;
    if (!inst->op || size < length)
        return 0;
    IntelEncoding encoding = (IntelEncoding)intel_ops[inst->op].encoding;
    if (inst->flags & INTEL_COMPACTED)
        decoder.bits = intel_expand_bits(chip->generation, encoding == INTEL_ENCODING_TERNARY,
                                         decoder.bits.words[0]);
    get_scoreboard(&decoder);
    if (encoding != INTEL_ENCODING_BARE) {
        get_controls(&decoder, encoding);
        get_operands(&decoder, encoding);
    }
    return decoder.failed ? 0 : length;
}
