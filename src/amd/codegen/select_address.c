#include "amd/codegen/select_address.h"

#include "ir/known_bits.h"

#define GLOBAL_OFFSET_LIMIT 4096 /* either way; scratch has the same */
#define LDS_OFFSET_LIMIT 65536
#define SCALAR_OFFSET_LIMIT (1 << 20)

/* An address as root + offset. The offset may be any constant, and wraps as addresses do. */
typedef struct Sum {
    IrValue root;
    uint64_t offset;
} Sum;

static Sum peel_constants(const Selector *sel, IrValue pointer)
{
    Sum sum = {pointer, 0};
    for (;;) {
        const IrInst *inst = sel_inst(sel, sum.root);
        if (inst->op != IR_PTRADD || !ir_is_const(sel->ir, inst->args[1]))
            return sum;
        uint64_t bits = sel_inst(sel, inst->args[1])->bits + sum.offset;
        sum = (Sum){inst->args[0], (uint64_t)sign_extend(bits, ir_type_bits((IrType)inst->type))};
    }
}

/* Leaves in the immediate what fits there, and returns the rest. The rest is round, so that
 * neighbouring accesses share it. */
static uint64_t split_offset(Address *address, uint64_t offset, int32_t least, int32_t limit,
                             uint32_t span)
{
    int64_t near = (int64_t)((offset - least) & (limit - least - 1)) + least;
    address->immediate =
        near < (int64_t)limit - span ? (int32_t)near : (int32_t)(offset & (limit / 2 - 1));
    return offset - address->immediate;
}

static Wide add_rest(Selector *sel, Wide base, uint64_t rest)
{
    if (!rest)
        return base;
    RecentAddress *recent = &sel->recent_addresses[hash_u64(base.low.value) % RECENT_ADDRESSES];
    if (recent->block != sel->block || recent->offset != rest ||
        !mach_same(recent->base.low, base.low) || !mach_same(recent->base.high, base.high)) {
        Wide sum = base.high.kind == MACH_ABSENT
                       ? narrow(sel_binary(sel, IR_ADD, base.low, mach_constant((uint32_t)rest)))
                       : sel_add_wide(sel, base, wide_constant(rest));
        *recent = (RecentAddress){base, sum, rest, sel->block};
    }
    return recent->sum;
}

static Wide scalar_base(Selector *sel, IrSpace space, Sum *sum)
{
    const IrInst *root = sel_inst(sel, sum->root);
    if (space != IR_SPACE_ARGUMENT || root->op != IR_PARAM)
        return sel_scalar_wide(sel, sel_value(sel, sum->root));
    sum->offset += sel->inputs.offsets[root->index];
    return sel->inputs.arguments;
}

/* If the root is a uniform base plus an unsigned 32-bit offset, makes the base the root and returns
 * the offset. */
static IrValue peel_short_offset(const Selector *sel, Sum *sum)
{
    const IrInst *inst = sel_inst(sel, sum->root);
    if (inst->op != IR_PTRADD || !sel_is_uniform(sel, inst->args[0]) ||
        !ir_fits_unsigned(sel->ir, inst->args[1], 32))
        return 0;
    sum->root = inst->args[0];
    return inst->args[1];
}

Address sel_scalar_address(Selector *sel, IrSpace space, IrValue pointer, uint32_t span)
{
    Sum sum = peel_constants(sel, pointer);
    IrValue offset = peel_short_offset(sel, &sum);
    Address address = {.vector.low = mach_special(AMD_NULL)};
    if (offset)
        sel_window(sel, AMD_CLASS_SGPR, (Word[]){sel_value(sel, offset).low}, 1,
                   &address.vector.low);
    Wide base = scalar_base(sel, space, &sum);
    address.scalar =
        add_rest(sel, base, split_offset(&address, sum.offset, 0, SCALAR_OFFSET_LIMIT, span));
    return address;
}

/* The same as peel_short_offset() for (base + offset) + uniform, whose last term joins the base. */
static IrValue peel_inner_offset(const Selector *sel, Sum *sum, IrValue *uniform_term)
{
    const IrInst *outer = sel_inst(sel, sum->root);
    if (outer->op != IR_PTRADD || !sel_is_uniform(sel, outer->args[1]))
        return 0;
    Sum inner = {outer->args[0], sum->offset};
    IrValue offset = peel_short_offset(sel, &inner);
    if (offset) {
        *sum = inner;
        *uniform_term = outer->args[1];
    }
    return offset;
}

static Address global_address(Selector *sel, IrSpace space, Sum sum, uint32_t span)
{
    Address address = {0};
    IrValue offset = 0, uniform_term = 0;
    if (!sel_is_uniform(sel, sum.root) && !(offset = peel_short_offset(sel, &sum)))
        offset = peel_inner_offset(sel, &sum, &uniform_term);

    bool has_base = sel_is_uniform(sel, sum.root);
    Wide base = has_base ? scalar_base(sel, space, &sum) : sel_value(sel, sum.root);
    if (uniform_term)
        base = sel_add_wide(sel, base, sel_scalar_wide(sel, sel_value(sel, uniform_term)));
    base = add_rest(
        sel, base,
        split_offset(&address, sum.offset, -GLOBAL_OFFSET_LIMIT, GLOBAL_OFFSET_LIMIT, span));
    if (has_base)
        address.scalar = base;
    address.vector =
        !has_base ? base : narrow(offset ? sel_value(sel, offset).low : mach_constant(0));
    return address;
}

/* A variable's address is a constant, which joins the offset. The root is 0 if nothing is left. */
static Sum peel_variable(Selector *sel, Sum sum)
{
    const IrInst *inst = sel_inst(sel, sum.root);
    bool is_indexed = inst->op == IR_PTRADD;
    Word base = sel_value(sel, is_indexed ? inst->args[0] : sum.root).low;
    if (base.kind != MACH_CONSTANT)
        return sum;
    return (Sum){is_indexed ? inst->args[1] : 0,
                 (uint64_t)sign_extend(base.value + sum.offset, 32)};
}

static Address local_address(Selector *sel, Sum sum, uint32_t span)
{
    Address address = {0};
    Word base = sum.root ? sel_value(sel, sum.root).low : mach_constant(0);
    if (span > 4) {
        uint64_t unknown = sum.root ? ~ir_known_bits(sel->ir, sum.root).zeros : 0;
        address.align_log2 = (uint8_t)trailing_zeros(unknown | sum.offset | 16);
    }
    address.vector =
        add_rest(sel, narrow(base), split_offset(&address, sum.offset, 0, LDS_OFFSET_LIMIT, span));
    return address;
}

/* The hardware checks a scratch register against the wave's size before it adds the immediate, so
 * the register must not be negative. */
static Address private_address(Selector *sel, Sum sum, uint32_t span)
{
    Address address = {0};
    Word base = sum.root ? sel_value(sel, sum.root).low : mach_constant(0);
    if (!sum.root || ((int64_t)sum.offset >= 0 && ir_fits_unsigned(sel->ir, sum.root, 31)))
        sum.offset = split_offset(&address, sum.offset, 0, GLOBAL_OFFSET_LIMIT, span);
    base = add_rest(sel, narrow(base), sum.offset).low;
    /* A buffer's scalar offset counts the whole wave's bytes, not one lane's. */
    bool is_vector = sel_is_vgpr(sel, base) || sel->chip->has_buffer_scratch;
    if (!word_is(base, 0))
        (is_vector ? &address.vector : &address.scalar)->low = base;
    return address;
}

Address sel_vector_address(Selector *sel, IrSpace space, IrValue pointer, uint32_t span)
{
    Sum sum = peel_constants(sel, pointer);
    if (space == IR_SPACE_LOCAL)
        return local_address(sel, peel_variable(sel, sum), span);
    if (space == IR_SPACE_PRIVATE)
        return private_address(sel, peel_variable(sel, sum), span);
    return global_address(sel, space, sum, span);
}
