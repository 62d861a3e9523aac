#include "machine/calls.h"

/* The scheduler takes a class of one register for a condition code. */
#define LEAST_STACKED_REGISTERS 2

static void fix_window(MachOperand *window, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        window[i] = i ? mach_with(mach_value(window[i].value), MACH_FOLLOWS)
                      : mach_at(mach_value(window[i].value), MACH_FIXED, 0);
}

static void pass_words(MachFunction *function, MachBlockId block, MachInst *inst, unsigned class_id,
                       const Word *words, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        Word word = words[i];
        if (word.kind != MACH_VALUE || mach_class_of(function, word.value) != class_id) {
            word = mach_new_value(function, class_id);
            mach_append(function, block, mach_copy(function, word, words[i], inst->loc));
        }
        mach_uses(inst)[i] = word;
    }
    fix_window(mach_uses(inst), count);
    inst->flags = MACH_KEEP | MACH_PINNED;
}

void mach_add_call(MachFunction *function, MachBlockId block, const IrInst *call, unsigned class_id,
                   const Word *args, Word *results)
{
    unsigned result_count = call->type == IR_VOID ? 0 : call->width;
    MachInst inst = mach_inst(function, MACH_CALL, result_count, call->arg_count);
    inst.loc = call->loc;
    inst.immediate = (int32_t)call->index;
    inst.modifiers = (uint16_t)result_count;
    pass_words(function, block, &inst, class_id, args, call->arg_count);
    for (unsigned i = 0; i < result_count; i++)
        inst.operands[i] = results[i] = mach_new_value(function, class_id);
    fix_window(inst.operands, result_count);
    mach_append(function, block, inst);
}

void mach_add_routine_entry(MachFunction *function, const Word *words, unsigned count,
                            unsigned link_count)
{
    MachInst entry = mach_inst(function, MACH_ENTRY, count + link_count, 0);
    for (unsigned i = 0; i < entry.def_count; i++)
        entry.operands[i] = mach_new_value(function, mach_class_of(function, words[i].value));
    entry.flags = MACH_KEEP | MACH_PINNED;
    entry.loc = function->loc;
    mach_append(function, 0, entry);
    /* These cost nothing, unless a value is better off above a later call's clobbers. */
    for (unsigned i = 0; i < entry.def_count; i++)
        mach_append(function, 0, mach_copy(function, words[i], entry.operands[i], entry.loc));
    fix_window(entry.operands, count);
    fix_window(entry.operands + count, link_count);
}

void mach_add_return(MachFunction *function, MachBlockId block, SourceLoc loc, unsigned class_id,
                     const Word *words, unsigned count, unsigned link_count)
{
    MachInst inst = mach_inst(function, MACH_RETURN, 0, count + link_count);
    inst.loc = loc;
    pass_words(function, block, &inst, class_id, words, count);
    for (unsigned i = 0; i < link_count; i++)
        inst.operands[count + i] = mach_with(words[count + i], i ? MACH_FOLLOWS : 0);
    mach_append(function, block, inst);
}

/* Storage has one more slot than its limit, through which two others are exchanged. */
uint32_t mach_stack_end(const MachFunction *function, unsigned class_id)
{
    const MachClass *class = &function->target.classes[class_id];
    uint32_t size = class->limit + (!class->count && class->limit);
    if (!function->assigned)
        size = function->is_routine
                   ? MAX(function->peak.of[class_id], (uint32_t)LEAST_STACKED_REGISTERS)
                   : function->peak.of[class_id];
    return function->stack_base.of[class_id] + size;
}

static uint32_t clobber_count(const MachFunction *callee, unsigned class_id)
{
    if (callee->target.classes[class_id].is_stacked)
        return 0;
    return (callee->assigned ? &callee->used : &callee->peak)->of[class_id];
}

static void set_clobbers(MachFunction *function, MachInst *call)
{
    const MachFunction *callee = function->routines[call->immediate];
    unsigned class_count = function->target.class_count, def_count = 0;
    for (unsigned class_id = 0; class_id < class_count; class_id++)
        def_count += clobber_count(callee, class_id);
    const MachOperand *results = call->operands;
    MachOperand *next = ARENA_UNINIT(function->arena, MachOperand, def_count + call->use_count);
    memcpy(next + def_count, mach_uses(call), call->use_count * sizeof *next);
    call->operands = next;
    call->def_count = (uint16_t)def_count;
    call->flags |= MACH_CONSTRAINED;

    /* The results stay first. */
    unsigned first_class = call->modifiers ? mach_class_of(function, results->value) : 0;
    for (unsigned step = 0; step < class_count; step++) {
        unsigned class_id = (first_class + step) % class_count;
        unsigned size = clobber_count(callee, class_id), kept = step ? 0 : call->modifiers;
        JOB_ASSERT(function->arena->job, kept <= size);
        for (unsigned i = 0; i < size; i++)
            next[i] = i < kept ? results[i] : mach_new_value(function, class_id);
        fix_window(next, size);
        next += size;
        if (function->target.classes[class_id].is_stacked)
            function->stack_base.of[class_id] =
                MAX(function->stack_base.of[class_id], mach_stack_end(callee, class_id));
    }
    function->height = MAX(function->height, callee->height + 1);
}

void mach_set_clobbers(MachFunction *function)
{
    function->stack_base = (MachDemand){0};
    ARRAY_FOREACH (MachBlock, block, &function->blocks)
        MACH_FOREACH_INST (inst, block)
            if (inst->op == MACH_CALL)
                set_clobbers(function, inst);
}

static void make_room(MachFunction *function, const MachOperand *window, unsigned count)
{
    for (const MachOperand *end = window + count; window < end;) {
        unsigned size = mach_window_size(window, end);
        MachClass *class = &function->target.classes[mach_class_of(function, window->value)];
        if ((window->constraints & MACH_FIXED) && !window->reg) {
            if (size > class->count)
                mach_fail_registers(function, class);
            class->least = (uint16_t)MAX((unsigned)class->least, size);
            class->limit = MAX(class->limit, class->least);
        }
        window += size;
    }
}

void mach_make_room_for_calls(MachFunction *function)
{
    ARRAY_FOREACH (MachBlock, block, &function->blocks) {
        MACH_FOREACH_INST (inst, block) {
            if (inst->op == MACH_ENTRY || inst->op == MACH_CALL)
                make_room(function, inst->operands, inst->def_count);
            if (inst->op == MACH_RETURN)
                make_room(function, mach_uses(inst), inst->use_count);
        }
    }
}
