#include "opt/routines.h"

#include "base/buffer.h"

typedef struct Gathering {
    Arena *arena;
    RoutineMaker *make;
    void *data;
    const char *kernel_name;
    Map places; /* in the list, plus 1, by the source's index */
    IrFunctions list;
} Gathering;

static void gather(Gathering *gathering, IrFunction *function);

static uint32_t place_of_callee(Gathering *gathering, const IrFunction *caller, const IrInst *call)
{
    if (!map_get(&gathering->places, call->index)) {
        job_check_stack(ir_job(caller), call->loc, "calls");
        IrFunction *routine = gathering->make(gathering->data, ir_callee(caller, call));
        routine->name =
            arena_printf(gathering->arena, "%s.in.%s", routine->name, gathering->kernel_name);
        routine->inlining = IR_INLINE_NEVER;
        routine->is_internal = true;
        gather(gathering, routine);
        *map_slot(gathering->arena, &gathering->places, call->index) = gathering->list.count;
    }
    return map_get(&gathering->places, call->index) - 1;
}

static void gather(Gathering *gathering, IrFunction *function)
{
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            IrInst *inst = ir_inst(function, *value);
            if (inst->op == IR_CALL)
                inst->index = place_of_callee(gathering, function, inst);
        }
    }
    ARRAY_PUSH(gathering->arena, &gathering->list, function);
}

IrFunctions opt_gather_routines(IrFunction *kernel, RoutineMaker *make, void *data)
{
    Gathering gathering = {
        .arena = kernel->arena, .make = make, .data = data, .kernel_name = kernel->name};
    gather(&gathering, kernel);
    if (gathering.list.count > 1) {
        IrModule *module = arena_copy(kernel->arena, kernel->module, sizeof *module);
        module->arena = kernel->arena;
        module->functions = gathering.list;
        for (uint32_t i = 0; i < gathering.list.count; i++)
            gathering.list.items[i]->module = module;
    }
    return gathering.list;
}

void opt_return_routines(IrModule *module, IrFunctions *to, IrFunctions list)
{
    uint32_t first = to->count;
    for (uint32_t i = 0; i < list.count; i++) {
        IrFunction *function = list.items[i];
        function->module = module;
        ARRAY_FOREACH (IrInst, inst, &function->insts)
            if (inst->op == IR_CALL)
                inst->index += first;
        ARRAY_PUSH(module->arena, to, function);
    }
}
