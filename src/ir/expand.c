#include "ir/expand.h"

#include <stdlib.h>

enum {
    MOST_TESTS_IN_A_ROW = 3,
    ACCESS_WIDTH = 4,
    /* Straight code lets a private array become registers, so the limit is generous. */
    MOST_STRAIGHT_ACCESSES = 64,
};

static void seal(IrVariables *variables, IrBlockId block)
{
    if (variables)
        ir_variables_seal(variables, block);
}

/* Consecutive cases that go to one block. */
typedef struct CaseRange {
    uint64_t first, last;
    IrBlockId block;
} CaseRange;

typedef struct Switch {
    IrBuilder *builder;
    IrVariables *variables;
    IrValue selector;
    IrBlockId otherwise;
} Switch;

/* Returns false if nothing leads to the block, which then only gets a terminator. */
static bool begin_test(const Switch *choice, IrBlockId block)
{
    seal(choice->variables, block);
    ir_begin_block(choice->builder, block);
    if (ir_block(choice->builder->function, block)->preds.count)
        return true;
    ir_jump(choice->builder, block);
    return false;
}

static IrValue is_in_range(const Switch *choice, CaseRange range)
{
    IrBuilder *builder = choice->builder;
    if (range.first == range.last)
        return ir_binary_const(builder, IR_EQ, choice->selector, range.first);
    IrValue distance = ir_binary_const(builder, IR_ADD, choice->selector, -range.first);
    return ir_binary_const(builder, IR_ULE, distance, range.last - range.first);
}

static void test_ranges(const Switch *choice, const CaseRange *ranges, uint32_t count)
{
    IrBuilder *builder = choice->builder;
    if (count == 1) {
        ir_branch(builder, is_in_range(choice, *ranges), ranges->block, choice->otherwise);
        return;
    }
    uint32_t split = count <= MOST_TESTS_IN_A_ROW ? 1 : count / 2;
    IrBlockId lower = split == 1 ? ranges->block : ir_add_block(builder->function);
    IrBlockId upper = ir_add_block(builder->function);
    IrValue is_lower =
        split == 1 ? is_in_range(choice, *ranges)
                   : ir_binary_const(builder, IR_ULT, choice->selector, ranges[split].first);
    ir_branch(builder, is_lower, lower, upper);
    if (split > 1 && begin_test(choice, lower))
        test_ranges(choice, ranges, split);
    if (begin_test(choice, upper))
        test_ranges(choice, ranges + split, count - split);
}

static int compare_cases(const void *left, const void *right)
{
    uint64_t a = ((const IrCase *)left)->value, b = ((const IrCase *)right)->value;
    return (a > b) - (a < b);
}

void ir_switch(IrBuilder *builder, IrVariables *variables, IrValue selector, IrCase *cases,
               uint32_t case_count, IrBlockId otherwise)
{
    const IrInst *inst = ir_inst(builder->function, selector);
    for (uint32_t i = 0; i < case_count; i++) {
        cases[i].value &= low_mask(ir_type_bits(inst->type));
        if (inst->op == IR_CONST && cases[i].value == inst->bits)
            otherwise = cases[i].block;
    }
    if (case_count)
        qsort(cases, case_count, sizeof *cases, compare_cases);

    CaseRange *ranges = ARENA_UNINIT(builder->scratch, CaseRange, case_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < case_count; i++) {
        CaseRange *last = count ? &ranges[count - 1] : NULL;
        if (last && last->block == cases[i].block && last->last + 1 == cases[i].value)
            last->last++;
        else if (cases[i].block != otherwise)
            ranges[count++] = (CaseRange){cases[i].value, cases[i].value, cases[i].block};
    }
    if (!count || inst->op == IR_CONST)
        ir_jump(builder, otherwise);
    else
        test_ranges(&(Switch){builder, variables, selector, otherwise}, ranges, count);
}

/* Copies, or stores zeroes if `from` has no address. */
static void move_components(IrBuilder *builder, IrPointer to, IrPointer from, unsigned unit,
                            unsigned width)
{
    IrValue components[ACCESS_WIDTH];
    IrType type = ir_type_of_bytes(unit);
    if (from.address) {
        ir_load(builder, from, type, width, components);
    } else {
        for (unsigned i = 0; i < width; i++)
            components[i] = ir_const(builder->function, type, 0);
    }
    ir_store(builder, to, width, components);
}

/* `offset` is a multiple of `step`. */
static IrPointer advance(IrBuilder *builder, IrPointer pointer, IrValue offset, unsigned step)
{
    if (!pointer.address)
        return pointer;
    offset = ir_resize(builder, ir_pointer_type(pointer.space), offset, false);
    pointer.address = ir_binary(builder, IR_PTRADD, pointer.address, offset);
    pointer.align = MIN(pointer.align, step);
    return pointer;
}

static void move_in_loop(IrBuilder *builder, IrVariables *variables, IrPointer to, IrPointer from,
                         unsigned unit, uint64_t size)
{
    IrFunction *function = builder->function;
    IrType type = size > UINT32_MAX ? IR_B64 : IR_B32;
    unsigned step = unit * ACCESS_WIDTH;
    IrBlockId body = ir_add_block(function), after = ir_add_block(function);
    ir_jump(builder, body);

    ir_begin_block(builder, body);
    IrValue offset = ir_add_phi(function, body, type);
    IrPointer source = advance(builder, from, offset, step);
    move_components(builder, advance(builder, to, offset, step), source, unit, ACCESS_WIDTH);
    IrValue next =
        ir_op_with(builder, IR_ADD, IR_NO_UNSIGNED_WRAP, offset, ir_const(function, type, step), 0);
    ir_branch(builder, ir_binary_const(builder, IR_ULT, next, size), body, after);
    ir_set_args(function, offset, (IrValue[]){ir_const(function, type, 0), next}, 2);

    seal(variables, body);
    seal(variables, after);
    ir_begin_block(builder, after);
}

void ir_copy_memory(IrBuilder *builder, IrVariables *variables, IrPointer to, IrPointer from,
                    uint64_t size)
{
    unsigned unit = MAX(MIN(MIN(to.align, from.align), 4), 1), step = unit * ACCESS_WIDTH;
    uint64_t done = 0;
    if (size / step > MOST_STRAIGHT_ACCESSES) {
        done = size - size % step;
        move_in_loop(builder, variables, to, from, unit, done);
    }
    while (done < size) {
        while (unit > size - done)
            unit /= 2;
        unsigned width = MIN((size - done) / unit, ACCESS_WIDTH);
        IrPointer source = from.address ? ir_pointer_plus(builder, from, (int64_t)done) : from;
        move_components(builder, ir_pointer_plus(builder, to, (int64_t)done), source, unit, width);
        done += unit * width;
    }
}

void ir_zero_memory(IrBuilder *builder, IrVariables *variables, IrPointer to, uint64_t size)
{
    ir_copy_memory(builder, variables, to, (IrPointer){.align = to.align}, size);
}
