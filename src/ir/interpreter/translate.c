/* Turns functions into steps. A phi has two registers: predecessors write the second, and the phi
 * copies it to the first, so that all of a block's phis take effect at once. */
#include "ir/interpreter/interpreter.h"

typedef struct Translator {
    Program *program;
    Routine *routine;
    IrValue value; /* being translated */
} Translator;

static uint32_t add_registers(Program *program, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        ARRAY_PUSH(program->arena, &program->registers, 0);
    return program->registers.count - count;
}

static uint32_t add_constant(Program *program, uint64_t bits)
{
    ARRAY_PUSH(program->arena, &program->registers, bits);
    return program->registers.count - 1;
}

static uint32_t new_register(Program *program, const Routine *routine, const IrInst *inst)
{
    switch (inst->op) {
    case IR_CONST:
        return add_constant(program, inst->bits);
    case IR_UNDEF:
        return add_constant(program, GARBAGE & low_mask(ir_type_bits(inst->type)));
    case IR_SLOT:
        return add_constant(program, routine->slots[inst->index].address);
    case IR_GLOBAL:
        return add_constant(program, program->global_addresses[inst->index]);
    default:
        return add_registers(program, inst->op == IR_PHI ? 2 : MAX(inst->width, 1));
    }
}

static uint32_t register_of(const Translator *translator, IrValue value)
{
    Routine *routine = translator->routine;
    if (!routine->registers[value])
        routine->registers[value] =
            new_register(translator->program, routine, ir_inst(routine->function, value));
    return routine->registers[value];
}

static void add_step(const Translator *translator, Step step)
{
    Program *program = translator->program;
    ARRAY_PUSH(program->arena, &program->steps, step);
    ARRAY_PUSH(program->arena, &program->origins, (Origin){translator->routine, translator->value});
}

static void add_copy(const Translator *translator, uint32_t to, uint32_t from)
{
    add_step(translator, (Step){.op = IR_ZEXT, .result = to, .args = {from}});
}

/* Copies values to adjacent registers, and returns the first. */
static uint32_t gather(const Translator *translator, const IrValue *values, uint32_t count)
{
    if (count == 1)
        return register_of(translator, values[0]);
    uint32_t first = add_registers(translator->program, count);
    for (uint32_t i = 0; i < count; i++)
        add_copy(translator, first + i, register_of(translator, values[i]));
    return first;
}

static void translate_edge(const Translator *translator, IrBlockId from, IrBlockId to)
{
    const Routine *routine = translator->routine;
    const IrFunction *function = routine->function;
    uint32_t loop = routine->loops.innermost[to];
    if (routine->loops.all.items[loop].header == to && from < to)
        add_copy(translator, routine->counters + loop, add_constant(translator->program, 0));
    uint32_t position = UINT32_MAX;
    IR_FOREACH_PHI (phi, function, to) {
        if (position == UINT32_MAX)
            position = ir_pred_index(function, to, from);
        IrValue arg = ir_args(ir_inst(function, phi))[position];
        add_copy(translator, register_of(translator, phi) + 1, register_of(translator, arg));
    }
}

/* The successors are blocks at first, and become steps once all are placed. */
static void translate_terminator(const Translator *translator, const IrInst *inst)
{
    const Routine *routine = translator->routine;
    const IrBlock *block = ir_block(routine->function, inst->block);
    Step step = {
        .op = inst->op, .args = {0, block->succs[0], block->succs[1]}, .index = block->insts.count};
    for (unsigned i = 0; i < ir_succ_count(block); i++)
        translate_edge(translator, inst->block, block->succs[i]);
    if (inst->op == IR_BRANCH)
        step.args[0] = register_of(translator, inst->args[0]);
    if (inst->op == IR_RETURN) {
        step.args[0] = routine->link;
        for (uint32_t i = 0; i < inst->arg_count; i++)
            add_copy(translator, routine->link + 1 + i, register_of(translator, ir_args(inst)[i]));
    }
    add_step(translator, step);
}

static void translate_call(const Translator *translator, const IrInst *inst)
{
    const Routine *callee = &translator->program->routines[inst->index];
    for (uint32_t i = 0; i < inst->arg_count; i++)
        add_copy(translator, callee->registers[callee->function->params.items[i]],
                 register_of(translator, ir_args(inst)[i]));
    add_step(translator, (Step){.op = IR_CALL,
                                .result = callee->link,
                                .index = callee->block_start[IR_ENTRY_BLOCK]});
    for (uint32_t i = 0; i < ir_result_count(callee->function); i++)
        add_copy(translator, register_of(translator, translator->value) + i, callee->link + 1 + i);
}

static void translate_operation(const Translator *translator, const IrInst *inst, uint32_t result)
{
    const IrFunction *function = translator->routine->function;
    const IrValue *args = ir_args(inst);
    Step step = {.op = inst->op,
                 .type = inst->type,
                 .width = inst->op == IR_ATOMIC ? 1 : inst->width,
                 .result = result,
                 .index = inst->index};
    if (inst->op == IR_STORE) {
        step.type = ir_type_of(function, args[1]);
        step.args[0] = register_of(translator, args[0]);
        step.args[1] = gather(translator, args + 1, inst->width);
    } else if (inst->op == IR_PRINTF) {
        step.args[0] = gather(translator, args, inst->arg_count);
    } else if (inst->arg_count) {
        step.source = ir_type_of(function, args[0]);
        for (uint32_t i = 0; i < inst->arg_count; i++)
            step.args[i] = register_of(translator, args[i]);
    }
    add_step(translator, step);
}

static void translate_instruction(const Translator *translator)
{
    const IrInst *inst = ir_inst(translator->routine->function, translator->value);
    uint32_t result = inst->type == IR_VOID ? 0 : register_of(translator, translator->value);
    if (ir_op_is(inst->op, IR_TERMINATOR))
        translate_terminator(translator, inst);
    else if (inst->op == IR_CALL)
        translate_call(translator, inst);
    else if (inst->op == IR_PHI)
        add_copy(translator, result, result + 1);
    else if (inst->op == IR_EXTRACT)
        add_copy(translator, result, register_of(translator, inst->args[0]) + inst->index);
    else if (inst->op == IR_SYSTEM)
        add_copy(translator, result, inst->index);
    else
        translate_operation(translator, inst, result);
}

static void translate_blocks(Program *program, Routine *routine)
{
    const IrFunction *function = routine->function;
    Translator translator = {program, routine, 0};
    ARRAY_FOREACH (const IrValue, param, &function->params)
        register_of(&translator, *param);
    uint32_t first = program->steps.count, one = add_constant(program, 1);
    IR_FOREACH_BLOCK (block, function) {
        routine->block_start[block] = program->steps.count;
        uint32_t loop = routine->loops.innermost[block], counter = routine->counters + loop;
        if (routine->loops.all.items[loop].header == block)
            add_step(&translator, (Step){.op = IR_ADD,
                                         .type = IR_B64,
                                         .source = IR_B64,
                                         .result = counter,
                                         .args = {counter, one}});
        IR_FOREACH_INST (value, function, block) {
            translator.value = value;
            translate_instruction(&translator);
        }
    }
    for (Step *step = &program->steps.items[first]; step <= &ARRAY_LAST(&program->steps); step++)
        if (step->op == IR_JUMP || step->op == IR_BRANCH)
            for (unsigned i = 1; i <= 2; i++)
                step->args[i] = routine->block_start[step->args[i]];
}

/* Copies what sorting changes, and shares the rest. */
static IrFunction *sorted_copy(Arena *arena, const IrFunction *original)
{
    IrFunction *copy = arena_copy(arena, original, sizeof *original);
    copy->arena = arena;
    copy->insts.items = arena_copy(arena, copy->insts.items, copy->insts.count * sizeof(IrInst));
    copy->blocks.items =
        arena_copy(arena, copy->blocks.items, copy->blocks.count * sizeof(IrBlock));
    IR_FOREACH_BLOCK (block, copy) {
        U32Array *preds = &ir_block(copy, block)->preds;
        preds->items = arena_copy(arena, preds->items, preds->count * sizeof(IrBlockId));
        IR_FOREACH_PHI (phi, copy, block)
            ir_set_args(copy, phi, ir_args(ir_inst(copy, phi)), preds->count);
    }
    ir_sort_blocks(copy);
    return copy;
}

static void translate_function(Program *program, Routine *routine, const IrFunction *original);

static void translate_callees(Program *program, const IrFunction *function)
{
    Job *job = program->arena->job;
    IR_FOREACH_BLOCK (block, function) {
        IR_FOREACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            if (inst->op != IR_CALL || program->routines[inst->index].is_finished)
                continue;
            const IrFunction *callee = program->module->functions.items[inst->index];
            if (!ir_is_defined(callee))
                job_fail(job, inst->loc, "function '%s' is not defined", callee->name);
            if (program->routines[inst->index].original)
                job_fail(job, inst->loc, "function '%s' is recursive", callee->name);
            job_check_stack(job, inst->loc, "calls");
            translate_function(program, &program->routines[inst->index], callee);
        }
    }
}

static void translate_function(Program *program, Routine *routine, const IrFunction *original)
{
    Arena *arena = program->arena;
    routine->original = original;
    IrFunction *function = routine->function = sorted_copy(arena, original);
    translate_callees(program, function);

    IrDominance dominance = ir_dominance(function, arena);
    routine->loops = ir_loops(function, &dominance, arena);
    routine->block_start = ARENA_ZEROED(arena, uint32_t, function->blocks.count);
    routine->registers = ARENA_ZEROED(arena, uint32_t, function->insts.count);
    routine->link = add_registers(program, 1 + ir_result_count(function));
    routine->counters = add_registers(program, routine->loops.all.count);
    routine->slots = ARENA_UNINIT(arena, Region, function->slots.count);
    for (uint32_t i = 0; i < function->slots.count; i++) {
        const IrSlot *slot = &function->slots.items[i];
        routine->slots[i] =
            memory_add(program->memory, IR_SPACE_PRIVATE, slot->name, slot->size, NULL);
    }
    translate_blocks(program, routine);
    routine->is_finished = true;
}

static void place_globals(Program *program)
{
    const IrModule *module = program->module;
    uint8_t **contents = ARENA_UNINIT(program->arena, uint8_t *, module->globals.count);
    program->global_addresses = ARENA_UNINIT(program->arena, uint64_t, module->globals.count);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const IrGlobal *global = &module->globals.items[i];
        Region region =
            memory_add(program->memory, global->space, global->name, global->size, global->bytes);
        program->global_addresses[i] = region.address;
        contents[i] = region.bytes;
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        ARRAY_FOREACH (const IrRelocation, relocation, &module->globals.items[i].relocations) {
            uint64_t address;
            memcpy(&address, contents[i] + relocation->offset, sizeof address);
            address += program->global_addresses[relocation->global];
            memcpy(contents[i] + relocation->offset, &address, sizeof address);
        }
    }
}

void program_translate(Program *program, const IrFunction *kernel)
{
    program->module = kernel->module;
    program->routines = ARENA_ZEROED(program->arena, Routine, kernel->module->functions.count);
    add_registers(program, IR_SYSTEM_VALUE_COUNT);
    place_globals(program);
    translate_function(program, &program->kernel, kernel);
}
