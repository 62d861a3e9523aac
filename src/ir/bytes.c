/* Recognises an `or` that puts the bytes of a word back together, in the same order, rotated or
 * reversed, however the source spelt it: with shifts and masks, or through a vector of chars. */
#include "ir/simplify.h"

enum {
    MOST_STEPS = 64 /* in tracing one byte */
};

/* Byte `index` of `value`; zero if there is no value. */
typedef struct Byte {
    IrValue value;
    unsigned index;
} Byte;

static const Byte zero = {0};

static bool whole_bytes(const IrFunction *function, const IrInst *shift, unsigned *count)
{
    const IrInst *amount = ir_inst(function, shift->args[shift->arg_count - 1]);
    *count = (amount->bits & (ir_type_bits(shift->type) - 1)) / 8;
    return amount->op == IR_CONST && amount->bits % 8 == 0;
}

/* One step back from a byte that an instruction only moves; the same byte for any other. */
static Byte step_back(const IrFunction *function, Byte byte)
{
    const IrInst *inst = ir_inst(function, byte.value);
    const IrValue *args = inst->args;
    unsigned size = ir_type_bytes(inst->type), index = byte.index, count;
    switch (inst->op) {
    case IR_AND: {
        uint8_t mask = ir_inst(function, args[1])->bits >> 8 * index;
        if (!ir_is_const(function, args[1]) || (mask && mask != 0xff))
            return byte;
        return mask ? (Byte){args[0], index} : zero;
    }
    case IR_SHL:
        if (!whole_bytes(function, inst, &count))
            return byte;
        return index < count ? zero : (Byte){args[0], index - count};
    case IR_LSHR:
        if (!whole_bytes(function, inst, &count))
            return byte;
        return index + count >= size ? zero : (Byte){args[0], index + count};
    case IR_FUNNEL:
        if (!whole_bytes(function, inst, &count))
            return byte;
        return (Byte){args[index + count < size], (index + count) % size};
    case IR_ZEXT:
        size = ir_type_bytes(ir_type_of(function, args[0]));
        return !size ? byte : index < size ? (Byte){args[0], index} : zero;
    case IR_TRUNC:
    case IR_HIGH:
        return (Byte){args[0], index + (inst->op == IR_HIGH ? 4 : 0)};
    case IR_PACK:
        return (Byte){args[index / 4], index % 4};
    case IR_CONST:
        return (uint8_t)(inst->bits >> 8 * index) ? byte : zero;
    default:
        return byte;
    }
}

typedef struct Tracer {
    const IrFunction *function;
    int budget; /* of instructions to look at */
} Tracer;

static Byte trace(Tracer *tracer, Byte byte);

/* False if both arguments may have bits there. */
static bool trace_or(Tracer *tracer, const IrInst *inst, unsigned index, Byte *found)
{
    Byte first = trace(tracer, (Byte){inst->args[0], index});
    Byte second = trace(tracer, (Byte){inst->args[1], index});
    if (first.value && second.value)
        return false;
    *found = first.value ? first : second;
    return true;
}

static Byte trace(Tracer *tracer, Byte byte)
{
    while (byte.value && tracer->budget-- > 0) {
        const IrInst *inst = ir_inst(tracer->function, byte.value);
        if (inst->op == IR_OR) {
            trace_or(tracer, inst, byte.index, &byte);
            break;
        }
        Byte before = step_back(tracer->function, byte);
        if (before.value == byte.value)
            break;
        byte = before;
    }
    return byte;
}

/* An aligned word of `value`, reversed or else rotated right by `turn` bytes. */
typedef struct Word {
    IrValue value;
    unsigned half, turn;
    bool is_reversed;
} Word;

static bool find_word(const IrFunction *function, const IrInst *inst, unsigned half, Word *word)
{
    bool is_reversed = true, is_rotated = true;
    for (unsigned i = 0; i < 4; i++) {
        Tracer tracer = {function, MOST_STEPS};
        Byte byte;
        if (!trace_or(&tracer, inst, 4 * half + i, &byte) || !byte.value)
            return false;
        if (i == 0)
            *word = (Word){byte.value, byte.index / 4, byte.index % 4, false};
        is_reversed &= byte.index % 4 == 3 - i;
        is_rotated &= byte.index % 4 == (word->turn + i) % 4;
        if (byte.value != word->value || byte.index / 4 != word->half ||
            !(is_reversed || is_rotated))
            return false;
    }
    word->is_reversed = is_reversed;
    return true;
}

static IrValue rotate_bytes(IrBuilder *builder, IrValue word, unsigned turn)
{
    return ir_ternary(builder, IR_FUNNEL, word, word,
                      ir_const(builder->function, IR_B32, 8 * turn));
}

/* A reversal takes alternate bytes from two rotations. Its `or` must not come back here. */
static IrValue emit_word(IrBuilder *builder, Word word)
{
    IrValue source = word.half ? ir_unary(builder, IR_HIGH, word.value)
                               : ir_resize(builder, IR_B32, word.value, false);
    if (!word.is_reversed)
        return rotate_bytes(builder, source, word.turn);
    IrBuilder plain = *builder;
    plain.without_rules = true;
    IrValue even = ir_binary_const(&plain, IR_AND, rotate_bytes(&plain, source, 3), 0x00ff00ff);
    IrValue odd = ir_binary_const(&plain, IR_AND, rotate_bytes(&plain, source, 1), 0xff00ff00);
    return ir_binary(&plain, IR_OR, even, odd);
}

static bool may_have_zero_bytes(const IrFunction *function, IrValue value)
{
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_AND || inst->op == IR_SHL || inst->op == IR_LSHR)
        return ir_is_const(function, inst->args[1]);
    return inst->op == IR_OR || inst->op == IR_ZEXT || inst->op == IR_PACK;
}

IrValue bytes_regroup(IrBuilder *builder, const IrInst *inst)
{
    const IrFunction *function = builder->function;
    Word low, high;
    if (inst->type < IR_B32 || !may_have_zero_bytes(function, inst->args[0]) ||
        !may_have_zero_bytes(function, inst->args[1]) || !find_word(function, inst, 0, &low))
        return 0;
    if (inst->type == IR_B32)
        return emit_word(builder, low);
    if (!find_word(function, inst, 1, &high))
        return 0;
    IrValue first = emit_word(builder, low);
    return ir_binary(builder, IR_PACK, first, emit_word(builder, high));
}
