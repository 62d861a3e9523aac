#include "opt/flow/output.h"

#include "base/bitset.h"

Output output_begin(IrFunction *function, Arena *arena)
{
    uint32_t expected = function->blocks.count * 2;
    memset(&function->blocks, 0, sizeof function->blocks);
    ARRAY_RESERVE(function->arena, &function->blocks, expected);
    ARRAY_PUSH(function->arena, &function->blocks, (IrBlock){0});
    Output output = {.function = function, .arena = arena, .truth = ir_const(function, IR_B1, 1)};
    output.first_added = function->insts.count;
    output_add_block(&output);
    return output;
}

/* An added value reads only older ones, so one sweep backwards finds all that are needed. */
static const uint64_t *find_needed(const Output *output)
{
    const IrFunction *function = output->function;
    IrValue first = output->first_added;
    uint64_t *needed = bitset_create(output->arena, function->insts.count - first);
    ARRAY_FOREACH (uint32_t, value, &output->used)
        bitset_add(needed, *value - first);
    for (IrValue value = function->insts.count; value-- > first;) {
        const IrInst *inst = ir_inst(function, value);
        if (ir_op_is(inst->op, IR_TERMINATOR))
            bitset_add(needed, value - first);
        if (!bitset_has(needed, value - first))
            continue;
        IR_FOREACH_ARG (arg, inst)
            if (*arg >= first)
                bitset_add(needed, *arg - first);
    }
    return needed;
}

void output_finish(Output *output)
{
    const uint64_t *needed = find_needed(output);
    IR_FOREACH_BLOCK (block, output->function) {
        U32Array *insts = &ir_block(output->function, block)->insts;
        uint32_t kept = 0;
        ARRAY_FOREACH (uint32_t, value, insts) {
            if (*value < output->first_added || bitset_has(needed, *value - output->first_added))
                insts->items[kept++] = *value;
            else
                *ir_inst(output->function, *value) = (IrInst){.op = IR_NOP};
        }
        insts->count = kept;
    }
}

IrBlockId output_add_block(Output *output)
{
    output->block = ir_add_block(output->function);
    return output->block;
}

static IrValue append(Output *output, IrBlockId block, IrInst inst, const IrValue *args)
{
    IrFunction *function = output->function;
    inst.width = 1;
    inst.block = block;
    IrValue value = ir_add_inst(function, &inst, args);
    ARRAY_PUSH(function->arena, &ir_block(function, block)->insts, value);
    return value;
}

IrValue output_add(Output *output, IrBlockId block, IrInst inst)
{
    while (inst.arg_count < IR_INLINE_ARGS && inst.args[inst.arg_count])
        inst.arg_count++;
    return append(output, block, inst, inst.args);
}

static IrValue phi_of(Output *output, IrValue first, IrValue second, SourceLoc loc)
{
    uint32_t *known = map_slot(output->arena, &output->phis, map_pair(first, second));
    if (!*known || ir_inst(output->function, *known)->block != output->block) {
        IrType type = ir_type_of(output->function, first);
        IrInst phi = {.op = IR_PHI, .type = type, .loc = loc, .args = {first, second}};
        *known = output_add(output, output->block, phi);
    }
    return *known;
}

static bool is_defined(const Output *output, IrValue value)
{
    return value && ir_inst(output->function, value)->op != IR_UNDEF;
}

IrValue output_merge(Output *output, IrBlockId head, IrValue first, IrValue second, SourceLoc loc)
{
    if (first == second)
        return first;
    bool has_first = is_defined(output, first), has_second = is_defined(output, second);
    if (has_first && has_second)
        return phi_of(output, first, second, loc);
    IrValue only = has_first || !second ? first : second;
    if (output_precedes(output, only, head))
        return only;
    IrValue undef = ir_undef(output->function, ir_type_of(output->function, only));
    return has_first ? phi_of(output, only, undef, loc) : phi_of(output, undef, only, loc);
}

IrValue output_close(Output *output, IrBlockId header, IrValue value)
{
    if (output_precedes(output, value, header - 1))
        return value;
    return phi_of(output, value, 0, ir_inst(output->function, value)->loc);
}

static void add_edge(Output *output, IrBlockId from, unsigned succ, IrBlockId to)
{
    ir_block(output->function, from)->succs[succ] = to;
    ARRAY_PUSH(output->function->arena, &ir_block(output->function, to)->preds, from);
}

void output_jump(Output *output, IrBlockId from, IrBlockId to, SourceLoc loc)
{
    output_add(output, from, (IrInst){.op = IR_JUMP, .loc = loc});
    add_edge(output, from, 0, to);
}

void output_branch(Output *output, IrBlockId from, Guard condition, IrBlockId if_true,
                   IrBlockId if_false, SourceLoc loc)
{
    output_add(output, from, (IrInst){.op = IR_BRANCH, .loc = loc, .args = {condition.value}});
    add_edge(output, from, condition.negated, if_true);
    add_edge(output, from, !condition.negated, if_false);
}

void output_return(Output *output, const IrValue *results, uint32_t count, SourceLoc loc)
{
    append(output, output->block, (IrInst){.op = IR_RETURN, .arg_count = count, .loc = loc},
           results);
}
