/* Straight-line strength reduction. Unrolling leaves (k + 1) * n after k * n, and a multiplication
 * takes four times as long as the addition of n that can replace it. */
#include "opt/passes.h"

#include "opt/rewrite.h"

/* The latest product of (base + offset) and some factor. */
typedef struct Product {
    IrValue value;
    IrBlockId block;
    uint64_t offset;
} Product;

typedef struct Products {
    Arena *arena;
    Map by_operands; /* base and factor, to an index plus 1 */
    ARRAY(Product) all;
    bool changed;
} Products;

static bool adds_constant(const IrFunction *function, IrValue value)
{
    const IrInst *inst = ir_inst(function, value);
    return inst->op == IR_ADD && ir_is_const(function, inst->args[1]);
}

static bool may_follow_another(const IrFunction *function, const IrInst *inst)
{
    return inst->op == IR_MUL &&
           (adds_constant(function, inst->args[0]) || adds_constant(function, inst->args[1]));
}

/* Returns the entry for the product read this way round, and the offset that it now has. */
static uint32_t find_entry(Products *products, const IrFunction *function, IrValue term,
                           IrValue factor, uint64_t *offset)
{
    *offset = 0;
    if (adds_constant(function, term)) {
        *offset = ir_inst(function, ir_inst(function, term)->args[1])->bits;
        term = ir_inst(function, term)->args[0];
    }
    uint32_t *id = map_slot(products->arena, &products->by_operands, map_pair(term, factor));
    if (!*id) {
        ARRAY_PUSH(products->arena, &products->all, (Product){0});
        *id = products->all.count;
    }
    return *id - 1;
}

/* The earlier product may have been one whose wrapping nobody relied on. Now somebody does. */
static void make_wrapping(IrFunction *function, IrValue product)
{
    IrInst *inst = ir_inst(function, product);
    if (inst->op != IR_MUL)
        return;
    inst->flags = 0;
    IR_FOREACH_ARG (arg, inst)
        if (adds_constant(function, *arg))
            ir_inst(function, *arg)->flags = 0;
}

static bool reduce_product(Rewriter *rewriter, IrValue value, void *data)
{
    Products *products = data;
    IrBuilder *builder = &rewriter->builder;
    const IrInst inst = *ir_inst(rewriter->function, value);
    if (inst.op != IR_MUL)
        return false;
    IrValue result = 0;
    uint32_t entries[2];
    uint64_t offsets[2];
    for (unsigned side = 0; side < 2; side++) {
        IrValue factor = inst.args[!side];
        entries[side] =
            find_entry(products, rewriter->function, inst.args[side], factor, &offsets[side]);
        const Product *earlier = &products->all.items[entries[side]];
        uint64_t step = (offsets[side] - earlier->offset) & low_mask(ir_type_bits(inst.type));
        bool is_cheap = ir_is_const(rewriter->function, factor) ? step != 0 : is_power_of_two(step);
        if (result || !is_cheap || !ir_is_available(builder, earlier->block))
            continue;
        IrValue basis = replacements_resolve(&rewriter->replacements, earlier->value);
        make_wrapping(rewriter->function, basis);
        result = ir_binary(builder, IR_ADD, basis, ir_binary_const(builder, IR_MUL, factor, step));
    }
    for (unsigned side = 0; side < 2; side++)
        products->all.items[entries[side]] = (Product){value, builder->block, offsets[side]};
    if (result)
        rewrite_replace(rewriter, value, &result);
    products->changed |= result != 0;
    return result;
}

bool opt_reduce_products(IrFunction *function)
{
    if (!has_inst(function, may_follow_another))
        return false;
    Products products = {.arena = arena_create(ir_job(function))};
    rewrite_function(function, products.arena, reduce_product, &products);
    arena_destroy(products.arena);
    return products.changed;
}
