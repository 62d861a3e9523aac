#include "ir/ir.h"

#include "base/float_bits.h"

/* A binary holds every byte of them, and a few copies are made on the way there. */
#define MOST_CONTENT_MEGABYTES 64

_Static_assert(sizeof(IrInst) == 32, "two instructions to a cache line");

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define IR_OP(name, text, arguments, properties) {text, arguments, properties},
#include "ir/ops.def"
#undef IR_OP
};

/* Constants have a map for each type; the other floating values share the last. */
#define OTHER_FLOATING (IR_B64 + 1)

IrModule *ir_module_create(Job *job)
{
    Arena *arena = arena_create(job);
    IrModule *module = ARENA_NEW(arena, IrModule);
    module->arena = arena;
    return module;
}

IrFunction *ir_function_create(Job *job, const IrModule *module, const char *name)
{
    Arena *arena = arena_create(job);
    IrFunction *function = ARENA_NEW(arena, IrFunction);
    function->arena = arena;
    function->module = module;
    function->name = name;
    ARRAY_PUSH(arena, &function->insts, (IrInst){0});
    ARRAY_PUSH(arena, &function->blocks, (IrBlock){0});
    return function;
}

void ir_function_destroy(IrFunction *function)
{
    arena_destroy(function->arena);
}

uint32_t ir_add_function(IrModule *module, IrFunction *function)
{
    ARRAY_PUSH(module->arena, &module->functions, function);
    return module->functions.count - 1;
}

uint8_t *ir_allocate_contents(IrModule *module, const IrGlobal *global)
{
    module->content_bytes += global->size;
    if (module->content_bytes > (uint64_t)MOST_CONTENT_MEGABYTES << 20)
        job_fail(module->arena->job, global->loc,
                 "the program's global and constant variables exceed the limit of %d MiB",
                 MOST_CONTENT_MEGABYTES);
    return arena_zalloc(module->arena, global->size);
}

uint32_t ir_add_global(IrModule *module, IrGlobal global)
{
    ARRAY_PUSH(module->arena, &module->globals, global);
    return module->globals.count - 1;
}

uint32_t ir_add_slot(IrFunction *function, IrSlot slot)
{
    ARRAY_PUSH(function->arena, &function->slots, slot);
    return function->slots.count - 1;
}

static IrValue append(IrFunction *function, IrInst inst)
{
    ARRAY_PUSH(function->arena, &function->insts, inst);
    return function->insts.count - 1;
}

IrValue ir_add_param(IrFunction *function, IrType type)
{
    IrInst param = {.op = IR_PARAM, .type = type, .width = 1, .index = function->params.count};
    IrValue value = append(function, param);
    ARRAY_PUSH(function->arena, &function->params, value);
    return value;
}

IrBlockId ir_add_block(IrFunction *function)
{
    ARRAY_PUSH(function->arena, &function->blocks, (IrBlock){0});
    return function->blocks.count - 1;
}

IrValue ir_const(IrFunction *function, IrType type, uint64_t bits)
{
    bits &= low_mask(ir_type_bits(type));
    uint32_t *known = map_slot(function->arena, &function->floating[type], bits);
    if (!*known)
        *known = append(function, (IrInst){.op = IR_CONST, .type = type, .width = 1, .bits = bits});
    return *known;
}

IrValue ir_float_const(IrFunction *function, IrType type, double value)
{
    if (type == IR_B16)
        return ir_const(function, type, half_to_bits(value));
    return ir_const(function, type,
                    type == IR_B32 ? float_to_bits((float)value) : double_to_bits(value));
}

static uint32_t *floating_slot(IrFunction *function, IrOp op, IrType type, uint32_t index)
{
    return map_slot(function->arena, &function->floating[OTHER_FLOATING],
                    map_pair(op << 8 | type, index));
}

void ir_reindex_addresses(IrFunction *function)
{
    Map old = function->floating[OTHER_FLOATING];
    function->floating[OTHER_FLOATING] = (Map){0};
    for (uint32_t i = 0; i < old.capacity; i++) {
        const IrInst *inst = ir_inst(function, old.entries[i].value);
        if (old.entries[i].value)
            *floating_slot(function, inst->op, inst->type, inst->index) = old.entries[i].value;
    }
}

static IrValue floating(IrFunction *function, IrOp op, IrType type, uint32_t index)
{
    uint32_t *known = floating_slot(function, op, type, index);
    if (!*known)
        *known = append(function, (IrInst){.op = op, .type = type, .width = 1, .index = index});
    return *known;
}

IrValue ir_undef(IrFunction *function, IrType type)
{
    return floating(function, IR_UNDEF, type, 0);
}

IrValue ir_slot_address(IrFunction *function, uint32_t slot)
{
    return floating(function, IR_SLOT, ir_pointer_type(IR_SPACE_PRIVATE), slot);
}

IrValue ir_global_address(IrFunction *function, uint32_t global)
{
    IrSpace space = function->module->globals.items[global].space;
    return floating(function, IR_GLOBAL, ir_pointer_type(space), global);
}

static void store_args(Arena *arena, IrInst *inst, const IrValue *args, uint32_t count)
{
    inst->arg_count = count;
    if (count > IR_INLINE_ARGS) {
        inst->many_args = arena_copy(arena, args, count * sizeof *args);
        return;
    }
    for (uint32_t i = 0; i < IR_INLINE_ARGS; i++)
        inst->args[i] = i < count ? args[i] : 0;
}

IrValue ir_add_inst(IrFunction *function, const IrInst *proto, const IrValue *args)
{
    IrInst inst = *proto;
    store_args(function->arena, &inst, args, proto->arg_count);
    return append(function, inst);
}

void ir_set_args(IrFunction *function, IrValue value, const IrValue *args, uint32_t count)
{
    store_args(function->arena, ir_inst(function, value), args, count);
}
