/* Finds expressions that only move whole bytes about, as byte swaps and packing do, and makes them
 * one v_perm_b32. That instruction picks each byte of its result from two words, or makes it 0. */
#include "amd/codegen/selector.h"

#define PICK_ZERO 0x0c
#define MAX_DEPTH 6

/* Fewer operations than this are one instruction anyway. */
#define WORTH_FUSING 3
#define WORTH_LEAVING_SCALAR_UNIT 5

typedef struct Byte {
    IrValue from; /* 0 for a zero byte */
    unsigned index;
} Byte;

typedef struct Bytes {
    Byte at[4];
    unsigned operations;
} Bytes;

static bool trace_inst(const Selector *sel, const IrInst *inst, unsigned depth, Bytes *bytes);

static Bytes trace(const Selector *sel, IrValue value, unsigned depth)
{
    Bytes bytes;
    const IrInst *inst = sel_inst(sel, value);
    if (depth < MAX_DEPTH && sel_absorbable(sel, value, (IrOp)inst->op) &&
        trace_inst(sel, inst, depth + 1, &bytes))
        return bytes;
    return (Bytes){.at = {{value, 0}, {value, 1}, {value, 2}, {value, 3}}};
}

/* The bytes of high:low from `first` on. */
static Bytes slide(const Bytes *high, const Bytes *low, unsigned first)
{
    Bytes bytes = {.operations = high->operations + low->operations + 1};
    for (unsigned i = 0; i < 4; i++)
        bytes.at[i] = first + i < 4 ? low->at[first + i] : high->at[first + i - 4];
    return bytes;
}

static bool trace_shift(const Selector *sel, const IrInst *inst, unsigned depth, Bytes *bytes)
{
    const IrInst *count = sel_inst(sel, inst->args[inst->arg_count - 1]);
    if (count->op != IR_CONST || count->bits % 8 || count->bits > 24)
        return false;
    unsigned distance = (unsigned)count->bits / 8;
    Bytes first = trace(sel, inst->args[0], depth), zeros = {0};
    if (inst->op == IR_FUNNEL) {
        Bytes second = trace(sel, inst->args[1], depth);
        *bytes = slide(&first, &second, distance);
    } else {
        *bytes = inst->op == IR_SHL ? slide(&first, &zeros, 4 - distance)
                                    : slide(&zeros, &first, distance);
    }
    return true;
}

static bool is_byte_mask(const IrInst *mask)
{
    uint32_t bits = (uint32_t)mask->bits;
    return mask->op == IR_CONST && (bits & 0x01010101) * 0xff == bits;
}

static void keep_bytes(Bytes *bytes, uint64_t mask)
{
    for (unsigned i = 0; i < 4; i++)
        if (!(mask >> 8 * i & 1))
            bytes->at[i] = (Byte){0};
    bytes->operations++;
}

static bool trace_merge(const Selector *sel, const IrInst *inst, unsigned depth, Bytes *bytes)
{
    Bytes other = trace(sel, inst->args[1], depth);
    if (!other.operations)
        return false;
    *bytes = trace(sel, inst->args[0], depth);
    bytes->operations += other.operations + 1;
    for (unsigned i = 0; i < 4; i++) {
        if (bytes->at[i].from && other.at[i].from)
            return false;
        if (other.at[i].from)
            bytes->at[i] = other.at[i];
    }
    return true;
}

static bool trace_inst(const Selector *sel, const IrInst *inst, unsigned depth, Bytes *bytes)
{
    switch (inst->op) {
    case IR_SHL:
    case IR_LSHR:
    case IR_FUNNEL:
        return trace_shift(sel, inst, depth, bytes);
    case IR_AND:
        if (!is_byte_mask(sel_inst(sel, inst->args[1])))
            return false;
        *bytes = trace(sel, inst->args[0], depth);
        keep_bytes(bytes, sel_inst(sel, inst->args[1])->bits);
        return true;
    case IR_ZEXT: {
        IrType from = ir_type_of(sel->ir, inst->args[0]);
        *bytes = trace(sel, inst->args[0], MAX_DEPTH);
        keep_bytes(bytes, low_mask(ir_type_bits(from)));
        return from != IR_B1;
    }
    case IR_OR:
        return trace_merge(sel, inst, depth, bytes);
    default:
        return false;
    }
}

Word sel_permute_bytes(Selector *sel, const IrInst *inst)
{
    Bytes bytes;
    if (inst->type != IR_B32 || !trace_inst(sel, inst, 0, &bytes) ||
        bytes.operations < (sel->uniform ? WORTH_LEAVING_SCALAR_UNIT : WORTH_FUSING))
        return (Word){0};

    IrValue words[2] = {0}; /* bytes 0 to 3, and 4 to 7 */
    uint32_t picks = 0;
    for (unsigned i = 0; i < 4; i++) {
        Byte byte = bytes.at[i];
        unsigned which = words[0] && words[0] != byte.from;
        if (byte.from && words[which] && words[which] != byte.from)
            return (Word){0};
        if (byte.from)
            words[which] = byte.from;
        picks |= (byte.from ? which * 4 + byte.index : PICK_ZERO) << 8 * i;
    }
    if (!words[0])
        return mach_constant(0);
    Word low = sel_word(sel, words[0]), high = words[1] ? sel_word(sel, words[1]) : low;
    return sel_op3(sel, AMD_V_PERM_B32, high, low, mach_constant(picks));
}
