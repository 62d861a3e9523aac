#include "opt/anchors.h"

#include "ir/known_bits.h"
#include "opt/alias.h"
#include "opt/lanes.h"
#include "opt/sums.h"

enum {
    MAX_STRIDE_DISTANCE =
        256, /* in instructions; the earlier pointer holds two registers so long */
    REMEMBERED = 64,
};

typedef struct Anchor {
    IrValue pointer;
    IrBlockId block;    /* of the access, which vouches that the pointer's arithmetic didn't wrap */
    uint32_t last_used; /* how many values the function had then */
    Sum sum;
} Anchor;

/* The maps hold the latest anchor's index plus 1. */
struct Anchors {
    IrBuilder *builder;
    Arena *arena;
    Map by_sum;
    Map by_rest; /* the sum, whole or without any one term */
    ARRAY(Anchor *) all;
    Anchor *by_pointer[REMEMBERED]; /* saves taking an anchor apart again */
};

Anchors *anchors_create(IrBuilder *builder, Arena *arena)
{
    Anchors *anchors = ARENA_NEW(arena, Anchors);
    anchors->builder = builder;
    anchors->arena = arena;
    return anchors;
}

/* The anchor, if it stands above and at most one term away. */
static Anchor *usable(const Anchors *anchors, uint32_t id, const Sum *sum, Term *stride)
{
    Anchor *anchor = id ? anchors->all.items[id - 1] : NULL;
    return anchor && ir_is_available(anchors->builder, anchor->block) &&
                   sums_differ_by(&anchor->sum, sum, stride)
               ? anchor
               : NULL;
}

/* Taking a term away again must not make a pointer seem to vary with it. */
static bool is_good_stride(const IrFunction *function, const Sum *sum, const Term *stride)
{
    IrValue value = stride->first.value;
    return stride->factor && !stride->second.value &&
           (factor_in(sum, stride) ||
            (ir_inst(function, value)->block <= IR_ENTRY_BLOCK && seems_uniform(function, value)));
}

/* Makes a new anchor a stride away from an earlier one if it can, and offers it to later ones. */
static void stride_to(Anchors *anchors, Anchor *anchor, uint32_t id, uint64_t hash)
{
    IrBuilder *builder = anchors->builder;
    const Sum *sum = &anchor->sum;
    const Anchor *nearest = NULL;
    Term stride, best = {0};
    for (uint32_t i = 0; i <= sum->count; i++) {
        uint64_t rest = hash - (i < sum->count ? hash_term(&sum->terms[i]) : 0);
        uint32_t *known = map_slot(anchors->arena, &anchors->by_rest, rest);
        const Anchor *other = usable(anchors, *known, sum, &stride);
        if (other && anchor->last_used - other->last_used <= MAX_STRIDE_DISTANCE &&
            (!nearest || other->last_used > nearest->last_used) &&
            is_good_stride(builder->function, sum, &stride)) {
            nearest = other;
            best = stride;
        }
        *known = id;
    }
    if (!nearest)
        return;
    IrValue wide = ir_binary_const(builder, IR_LSHR, best.first.value, best.first.shift);
    wide = ir_resize(builder, IR_B64, wide, best.first.extension == IR_SEXT);
    anchor->pointer = ir_binary(builder, IR_PTRADD, nearest->pointer,
                                ir_binary_const(builder, IR_MUL, wide, best.factor));
    /* The rules may have moved a constant to the outside. */
    Address address = address_split(builder->function, anchor->pointer);
    anchor->pointer = address.base;
    anchor->sum.constant = nearest->sum.constant - (uint64_t)(int64_t)address.offset;
}

/* An offset of 32 bits is added by the access itself, and so needs no stride. */
static bool has_long_offset(const IrFunction *function, IrValue pointer)
{
    const IrInst *inst = ir_inst(function, pointer);
    return inst->type == IR_B64 && !ir_fits_unsigned(function, inst->args[1], 32);
}

IrValue anchor_address(Anchors *anchors, IrValue pointer)
{
    IrBuilder *builder = anchors->builder;
    IrFunction *function = builder->function;
    Address address = address_split(function, pointer);
    Anchor *same = anchors->by_pointer[address.base % REMEMBERED];
    if (same && same->pointer == address.base && ir_is_available(builder, same->block)) {
        same->last_used = function->insts.count;
        return pointer;
    }
    Sum sum;
    if (ir_inst(function, address.base)->op != IR_PTRADD ||
        !sum_of_pointer(function, address.base, &sum))
        return pointer;

    uint64_t hash = hash_sum(&sum);
    uint32_t *id = map_slot(anchors->arena, &anchors->by_sum, hash);
    Term stride;
    Anchor *anchor = usable(anchors, *id, &sum, &stride);
    if (!anchor || stride.factor) {
        anchor = ARENA_UNINIT(anchors->arena, Anchor, 1);
        *anchor = (Anchor){address.base, builder->block, function->insts.count, sum};
        ARRAY_PUSH(anchors->arena, &anchors->all, anchor);
        *id = anchors->all.count;
        if (has_long_offset(function, address.base))
            stride_to(anchors, anchor, *id, hash);
    }
    anchor->last_used = function->insts.count;
    anchors->by_pointer[anchor->pointer % REMEMBERED] = anchor;
    uint64_t further = sum.constant - anchor->sum.constant;
    if (anchor->pointer == address.base && !further)
        return pointer;
    return ir_binary_const(builder, IR_PTRADD, anchor->pointer,
                           further + (uint64_t)(int64_t)address.offset);
}
