/* The hardware's rules for one instruction, beyond those that the encoding enforces. Breaking one
 * gives wrong results or a hang, and Intel's assembler checks few of them. */
#include "intel/isa/footprint.h"
#include "intel/isa/message.h"

#define FIRST_EOT_GRF 112

#define REFUSE(condition, why) \
    do {                       \
        if (condition)         \
            return why;        \
    } while (0)

typedef struct Subject {
    const IntelInst *inst;
    bool is_gen9, is_ternary;
    unsigned sources, properties;
} Subject;

typedef const char *Rule(const Subject *subject);

static unsigned size_of(const IntelOperand *operand)
{
    return intel_type_bytes((IntelType)operand->type);
}

static bool is_float(const IntelOperand *operand)
{
    return intel_is_float((IntelType)operand->type);
}

static bool is_arf(const IntelOperand *operand, IntelArf kind)
{
    return operand->file == INTEL_ARF && (operand->reg & ~15u) == kind;
}

static bool is_raw_move(const IntelInst *inst)
{
    const IntelOperand *source = inst->src;
    return inst->op == INTEL_MOV && !(inst->flags & INTEL_SATURATE) && !source->neg &&
           !source->abs && size_of(source) == size_of(&inst->dst) &&
           is_float(source) == is_float(&inst->dst);
}

/* The size that the instruction computes in. */
static unsigned execution_size(const Subject *subject)
{
    unsigned size = 2;
    for (unsigned i = 0; i < subject->sources; i++)
        size = MAX(size, size_of(&subject->inst->src[i]));
    return size;
}

static bool has_type(const Subject *subject, IntelType type)
{
    bool found = subject->inst->dst.type == type;
    for (unsigned i = 0; i < subject->sources; i++)
        found |= subject->inst->src[i].type == type;
    return found;
}

static const char *check_place(const IntelOperand *operand, unsigned extent)
{
    REFUSE(operand->file == INTEL_ARF && size_of(operand) == 1,
           "an architecture register can't be reached by bytes");
    if (operand->file != INTEL_GRF && !is_arf(operand, INTEL_ACC))
        return NULL;
    REFUSE((unsigned)operand->byte % size_of(operand), "an operand is not aligned to its type");
    REFUSE(extent > 2 * INTEL_GRF_BYTES, "an operand covers more than two registers");
    REFUSE(operand->file == INTEL_GRF &&
               operand->reg + (extent - 1) / INTEL_GRF_BYTES >= INTEL_GRF_COUNT,
           "an operand lies beyond the last register");
    return NULL;
}

static const char *check_rows(const IntelOperand *source, unsigned lanes)
{
    unsigned width = source->width, size = size_of(source);
    REFUSE(width > lanes, "a region is wider than the execution size");
    REFUSE(width == 1 && source->horizontal, "a region of width 1 needs horizontal stride 0");
    if (source->vertical == INTEL_PER_ROW_ADDRESS)
        return NULL;
    REFUSE(lanes == 1 && source->vertical, "a region of one lane needs strides of 0");
    REFUSE(width == lanes && source->horizontal && source->vertical != width * source->horizontal,
           "a region of one row needs the vertical stride that continues it");
    REFUSE(width > 1 && !source->vertical && !source->horizontal, "a scalar region needs width 1");
    for (unsigned row = 0; source->file == INTEL_GRF && row < lanes / width; row++) {
        unsigned start = (unsigned)source->byte + row * source->vertical * size;
        unsigned last = start + (width - 1) * source->horizontal * size;
        REFUSE(start / INTEL_GRF_BYTES != last / INTEL_GRF_BYTES,
               "a row crosses into the next register");
    }
    return NULL;
}

static const char *check_sources(const Subject *subject)
{
    const IntelInst *inst = subject->inst;
    for (const IntelOperand *source = inst->src; source < inst->src + subject->sources; source++) {
        REFUSE(intel_is_null(source), "a source is null");
        if (source->file == INTEL_IMMEDIATE)
            continue;
        REFUSE(source != inst->src && source->file == INTEL_ARF &&
                   (subject->is_gen9 || !is_arf(source, INTEL_ACC)),
               "only the first source may be an architecture register");
        REFUSE(source != inst->src && !subject->is_gen9 && size_of(source) == 1,
               "only the first source may be of bytes");
        REFUSE((source->neg || source->abs) && subject->properties & INTEL_OP_PLAIN_SOURCES,
               "the operation takes no source modifier");
        REFUSE(source->abs && subject->properties & INTEL_OP_LOGIC,
               "logic takes no absolute value");
        const char *why = subject->is_ternary || intel_is_math_macro(inst)
                              ? NULL
                              : check_rows(source, inst->lanes);
        if (why || (why = check_place(source, intel_source_extent(source, inst->lanes))))
            return why;
    }
    return NULL;
}

static const char *check_result(const Subject *subject)
{
    const IntelInst *inst = subject->inst;
    const IntelOperand *dst = &inst->dst;
    REFUSE(!dst->horizontal, "a result needs a stride");
    if (intel_is_null(dst))
        return NULL;
    unsigned size = size_of(dst), step = size * dst->horizontal, wanted = execution_size(subject);
    unsigned extent = intel_result_extent(dst, inst->lanes), byte = (unsigned)dst->byte;
    IntelType first = (IntelType)inst->src[0].type;
    IntelType last = (IntelType)inst->src[subject->sources - 1].type;
    REFUSE(last >= INTEL_UV && dst->file == INTEL_GRF &&
               (byte % 16 || step < intel_type_bytes(last)),
           "a packed immediate needs an aligned result, spaced at least as it is");
    REFUSE(inst->op == INTEL_MATH && extent > INTEL_GRF_BYTES &&
               byte + step * (inst->lanes / 2) - INTEL_GRF_BYTES >= step,
           "math must write two registers evenly");
    if (inst->lanes > 1 && dst->file != INTEL_INDIRECT && !(size == 1 && is_raw_move(inst))) {
        bool is_packed_half = dst->type == INTEL_HF && is_float(inst->src) && dst->horizontal == 1;
        REFUSE(step == 1, "only a raw move writes packed bytes");
        REFUSE(size < wanted && (size == 1 ? step < wanted : step != wanted) && !is_packed_half,
               "a narrowing result must keep its source's spacing");
        REFUSE(size < wanted && byte % (is_packed_half ? 16 : wanted) > (size == 1) &&
                   !(dst->type == INTEL_HF && is_float(inst->src) && !is_packed_half),
               "a narrowing result must be aligned as its source's type");
        REFUSE(
            (dst->type == INTEL_HF ? !is_float(inst->src) : first == INTEL_HF && !is_float(dst)) &&
                (step != 4 || byte % 4),
            "a conversion between halves and integers must write one in each 32 bits");
    }
    return check_place(dst, extent);
}

static const char *check_types(const Subject *subject)
{
    const IntelInst *inst = subject->inst;
    const IntelOperand *dst = &inst->dst;
    for (const IntelOperand *source = inst->src; source < inst->src + subject->sources; source++) {
        unsigned narrow = MIN(size_of(source), size_of(dst));
        bool is_count = source > inst->src &&
                        (inst->op == INTEL_SHL || inst->op == INTEL_SHR || inst->op == INTEL_ASR);
        bool has_half = source->type == INTEL_HF || dst->type == INTEL_HF;
        REFUSE(MAX(size_of(source), size_of(dst)) == 8 && (narrow == 1 || has_half) &&
                   !intel_is_null(dst) && !is_count,
               "bytes and halves don't convert to or from 64 bits");
        REFUSE(is_float(source) != is_float(inst->src) && inst->op != INTEL_SMOV,
               "sources mix floats and integers");
        REFUSE(subject->properties & INTEL_OP_INTEGER && (is_float(source) || is_float(dst)),
               "the operation is for integers");
        REFUSE(subject->properties & INTEL_OP_FLOAT && !is_float(source),
               "the operation is for floats");
        REFUSE(subject->properties & INTEL_OP_WORDS && size_of(dst) != 4,
               "the operation is for 32 bits");
    }
    REFUSE(inst->lanes * MAX(execution_size(subject), size_of(dst)) > 2 * INTEL_GRF_BYTES,
           "so many lanes of that type cover more than two registers");
    REFUSE(inst->op != INTEL_MOV && inst->lanes > 8 && has_type(subject, INTEL_HF) &&
               has_type(subject, INTEL_F) && (dst->type == INTEL_F || dst->horizontal == 1),
           "mixing floats and halves takes at most 8 lanes");
    return NULL;
}

static const char *check_flags(const Subject *subject)
{
    const IntelInst *inst = subject->inst;
    bool compares = inst->op == INTEL_CMP || inst->op == INTEL_CMPN || inst->op == INTEL_CSEL;
    bool writes = inst->condition && inst->op != INTEL_SEL && inst->op != INTEL_CSEL;
    REFUSE(compares && !inst->condition, "a comparison needs a condition");
    REFUSE(inst->op == INTEL_SEL && !inst->condition == !inst->predicate,
           "sel needs a predicate or a condition, and not both");
    REFUSE(subject->is_gen9 && (subject->is_ternary || intel_is_math_macro(inst)) &&
               inst->predicate > INTEL_EACH,
           "Align16 has no predicate over groups of lanes");
    REFUSE(subject->properties & INTEL_OP_UNCLAMPED && inst->flags & INTEL_SATURATE,
           "the operation takes no saturation");
    REFUSE(inst->op == INTEL_CSEL && inst->predicate, "csel takes no predicate");
    REFUSE((writes || inst->predicate) && subject->is_gen9 && subject->is_ternary &&
               inst->lanes == 1 && inst->dst.byte % 16,
           "one lane of three sources reaches the flag only from the first channel");
    REFUSE(subject->is_ternary && subject->properties & INTEL_OP_WORDS && inst->op != INTEL_DP4A &&
               inst->condition,
           "a bit-field operation takes no condition");
    return NULL;
}

static const char *check_multiply(const Subject *subject)
{
    const IntelInst *inst = subject->inst;
    if ((inst->op != INTEL_MUL && inst->op != INTEL_MAD) || is_float(inst->src))
        return NULL;
    const IntelOperand *a = &inst->src[subject->sources - 2], *b = a + 1;
    REFUSE(size_of(a) == 8 || size_of(b) == 8, "no multiplier takes 64-bit integers");
    REFUSE(size_of(a) < 4 && size_of(b) == 4, "the wider factor must come first");
    REFUSE(!subject->is_gen9 && size_of(b) == 4, "this chip multiplies at most 32 by 16 bits");
    REFUSE(!subject->is_gen9 && size_of(a) == 4 && (b->neg || b->abs),
           "the narrower factor takes no source modifier");
    REFUSE(inst->op == INTEL_MUL && size_of(a) == 4 && size_of(&inst->dst) <= 4 &&
               (inst->condition || inst->flags & INTEL_SATURATE),
           "a 32-bit product takes no condition or saturation");
    return NULL;
}

static const char *check_special_units(const Subject *subject)
{
    const IntelInst *inst = subject->inst;
    bool uses_acc = subject->properties & (INTEL_OP_READS_ACC | INTEL_OP_WRITES_ACC) ||
                    is_arf(&inst->dst, INTEL_ACC);
    REFUSE(uses_acc && inst->lanes > 8 && subject->is_gen9 && !is_float(&inst->dst) &&
               size_of(&inst->dst) == 4,
           "the accumulator holds 8 32-bit integers");
    for (unsigned i = 0; subject->is_gen9 && subject->is_ternary && i < 3; i++)
        REFUSE(
            inst->lanes > 1 && inst->op != INTEL_MADM &&
                (intel_source_stride(&inst->src[i], inst->lanes)
                     ? inst->src[i].byte % 16
                     : inst->src[i].type == INTEL_DF && inst->lanes > 2),
            "a three-source operand must be aligned to 16 bytes, or a scalar of 32 bits at most");
    REFUSE(subject->is_gen9 && subject->is_ternary && inst->lanes > 1 && inst->dst.byte % 16,
           "a three-source result must be aligned to 16 bytes");
    if (inst->op != INTEL_MATH)
        return NULL;
    bool divides = inst->function >= INTEL_MATH_IDIV && inst->function <= INTEL_MATH_IREM;
    REFUSE(divides == is_float(inst->src), "the math function is for another type");
    REFUSE(divides && inst->lanes > 8, "integer division takes at most 8 lanes");
    REFUSE(inst->dst.file != INTEL_GRF, "math must write a general register");
    for (const IntelOperand *source = inst->src; source < inst->src + subject->sources; source++) {
        REFUSE(source->file == INTEL_ARF || source->file == INTEL_INDIRECT,
               "math must read general registers directly");
        REFUSE(divides && (source->neg || source->abs),
               "integer division takes no source modifier");
    }
    return NULL;
}

static const char *check_send(const IntelInst *send)
{
    if (send->flags & (INTEL_DESCRIPTOR_IN_A0 | INTEL_EXTENDED_IN_A0))
        return NULL;
    IntelLengths lengths = intel_message_lengths(send);
    const IntelOperand *address = &send->src[0], *data = &send->src[1], *dst = &send->dst;
    REFUSE(address->file != INTEL_GRF || !lengths.address, "a send needs a payload");
    REFUSE(intel_is_null(data) != !lengths.data, "the second payload disagrees with its length");
    REFUSE(address->reg + lengths.address > INTEL_GRF_COUNT ||
               data->reg + lengths.data > INTEL_GRF_COUNT ||
               dst->reg + lengths.reply > INTEL_GRF_COUNT,
           "a payload or reply runs beyond the last register");
    IntelFootprint footprint = intel_footprint(send);
    REFUSE(intel_spans_overlap(footprint.read[0], footprint.read[1]), "the two payloads overlap");
    REFUSE(send->flags & INTEL_UNSPLIT && dst->reg + lengths.reply == INTEL_GRF_COUNT &&
               intel_spans_overlap(footprint.written, footprint.read[0]),
           "a reply that overlaps its payload may not reach r127");
    REFUSE(send->flags & INTEL_EOT &&
               (address->reg < FIRST_EOT_GRF || (lengths.data && data->reg < FIRST_EOT_GRF)),
           "the end of a thread must be sent from r112 to r127");
    REFUSE(send->flags & INTEL_EOT && (lengths.reply || send->predicate),
           "the end of a thread takes no reply or predicate");
    return intel_check_message(send);
}

static const char *check_controls(const IntelChip *chip, const IntelInst *inst)
{
    REFUSE(inst->op == INTEL_ILLEGAL, "the instruction is illegal");
    REFUSE(inst->first_lane & (inst->lanes - 1),
           "the first lane is no multiple of the execution size");
    REFUSE(inst->flag % 2 && inst->first_lane + inst->lanes > 16 &&
               (inst->predicate ||
                (inst->condition && inst->op != INTEL_SEL && inst->op != INTEL_CSEL)),
           "lanes from 16 on need a whole flag register");
    REFUSE(inst->token_use == INTEL_SETS_TOKEN && !intel_is_out_of_order(inst),
           "only send and math set a token");
    REFUSE(!chip->has_scoreboard && intel_is_out_of_order(inst) && !(inst->flags & INTEL_EOT) &&
               inst->token_use != INTEL_SETS_TOKEN,
           "send and math need a token");
    REFUSE(inst->op == INTEL_WAIT &&
               (!is_arf(inst->src, INTEL_N) || inst->src[0].type != INTEL_UD ||
                inst->src[0].width != 1 || intel_source_stride(inst->src, 1) ||
                inst->src[0].horizontal || inst->src[0].neg || inst->src[0].abs),
           "wait takes one word of n0");
    REFUSE(inst->op == INTEL_JMPI && (inst->lanes != 1 || !(inst->flags & INTEL_NO_MASK)),
           "jmpi must have one lane and ignore the mask");
    REFUSE((inst->op == INTEL_ELSE || inst->op == INTEL_ENDIF) && inst->predicate,
           "else and endif take no predicate");
    return NULL;
}

const char *intel_validate(const IntelChip *chip, const IntelInst *inst)
{
    static Rule *const rules[] = {check_sources, check_result,   check_types,
                                  check_flags,   check_multiply, check_special_units};
    uint8_t bytes[INTEL_MAX_INST_BYTES];
    REFUSE(!intel_encode(chip, inst, bytes), "the instruction has no encoding on this chip");
    const IntelOpInfo *info = &intel_ops[inst->op];
    const char *why = check_controls(chip, inst);
    if (!why && info->encoding == INTEL_ENCODING_SEND)
        return check_send(inst);
    if (info->encoding != INTEL_ENCODING_ALU && info->encoding != INTEL_ENCODING_TERNARY)
        return why;
    Subject subject = {inst, chip->generation == INTEL_GEN9,
                       info->encoding == INTEL_ENCODING_TERNARY, intel_source_count(inst),
                       info->properties};
    for (size_t i = 0; !why && i < COUNT_OF(rules); i++)
        why = rules[i](&subject);
    return why;
}
