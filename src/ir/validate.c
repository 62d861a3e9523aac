/* Checks in three rounds, each relying on the one before: that every id and index is in range, the
 * shape of the graph, and then types and dominance. */
#include "ir/validate.h"

#include "ir/cfg.h"
#include "ir/syntax.h"
#include "ir/text.h"

typedef struct Validator {
    const IrFunction *function;
    const char *stage;
    Arena *arena;
    uint32_t *position; /* of each value in its block, from 1; 0 if it is in none */
    IrDominance dominance;
} Validator;

static _Noreturn void fail(const Validator *validator, SourceLoc loc, const char *problem,
                           const char *place)
{
    const IrFunction *function = validator->function;
    job_fail(validator->arena->job, loc ? loc : function->loc, "invalid IR after %s: %s, in %s%s",
             validator->stage, problem, function->name, place);
}

static void require(const Validator *validator, bool holds, const char *problem)
{
    if (!holds)
        fail(validator, NO_LOC, problem, "");
}

static void require_of_block(const Validator *validator, IrBlockId block, bool holds,
                             const char *problem)
{
    if (holds)
        return;
    const U32Array *insts = &ir_block(validator->function, block)->insts;
    bool has_last = insts->count && ARRAY_LAST(insts) < validator->function->insts.count;
    fail(validator, has_last ? ir_terminator(validator->function, block)->loc : NO_LOC, problem,
         arena_printf(validator->arena, " at b%u", block));
}

static void require_of(const Validator *validator, IrValue value, bool holds, const char *problem)
{
    if (holds)
        return;
    Buffer place = {.arena = validator->arena};
    buffer_puts(&place, " at '");
    ir_print_inst(&place, validator->function, value);
    buffer_putc(&place, '\'');
    fail(validator, ir_inst(validator->function, value)->loc, problem, buffer_string(&place));
}

static bool fields_are_in_range(const IrFunction *function, const IrInst *inst)
{
    if (inst->op >= IR_OP_COUNT || inst->type > IR_B64)
        return false;
    if (ir_is_access(inst->op))
        return inst->access.space < IR_SPACE_COUNT && inst->access.align_log2 < 32 &&
               inst->access.atomic < IR_ATOMIC_OP_COUNT;
    switch (inst->op) {
    case IR_SLOT:
    case IR_FORGET:
        return inst->index < function->slots.count;
    case IR_GLOBAL:
        return inst->index < function->module->globals.count;
    case IR_CALL:
        return inst->index < function->module->functions.count;
    case IR_PRINTF:
        return inst->index < function->module->formats.count;
    case IR_SYSTEM:
        return inst->index < IR_SYSTEM_VALUE_COUNT;
    case IR_TO_GENERIC:
    case IR_FROM_GENERIC:
        return inst->index < IR_SPACE_COUNT;
    default:
        return true;
    }
}

static bool is_in_range(const IrFunction *function, IrValue value)
{
    return value && value < function->insts.count &&
           fields_are_in_range(function, ir_inst(function, value));
}

static void check_ranges(Validator *validator, IrBlockId id)
{
    const IrFunction *function = validator->function;
    const IrBlock *block = ir_block(function, id);
    require_of_block(validator, id, block->insts.count, "a block is empty");
    require_of_block(validator, id, MAX(block->succs[0], block->succs[1]) < function->blocks.count,
                     "a successor doesn't exist");
    for (uint32_t i = 0; i < block->insts.count; i++) {
        IrValue value = block->insts.items[i];
        require_of_block(validator, id, is_in_range(function, value), "an instruction is corrupt");
        const IrInst *inst = ir_inst(function, value);
        require_of_block(validator, id, inst->block == id, "an instruction names another block");
        IR_FOREACH_ARG (arg, inst)
            require_of_block(validator, id, is_in_range(function, *arg), "an argument is missing");
        require_of(validator, value, !validator->position[value], "an instruction is listed twice");
        validator->position[value] = i + 1;
    }
}

static void check_layout(const Validator *validator, IrBlockId id)
{
    const IrFunction *function = validator->function;
    const IrBlock *block = ir_block(function, id);
    bool past_phis = false;
    IR_FOREACH_INST (value, function, id) {
        IrOp op = ir_inst(function, value)->op;
        require_of(validator, value, op != IR_NOP && !ir_op_is(op, IR_FLOATING),
                   "this can't stand in a block");
        require_of(validator, value, op != IR_PHI || !past_phis, "phis must come first");
        past_phis = op != IR_PHI;
        require_of(validator, value,
                   ir_op_is(op, IR_TERMINATOR) == (value == ARRAY_LAST(&block->insts)),
                   "a block must end with its only terminator");
    }
    IrOp last = ir_terminator(function, id)->op;
    require_of_block(validator, id,
                     !block->succs[0] == (last == IR_RETURN) &&
                         !block->succs[1] == (last != IR_BRANCH),
                     "the successors don't fit the terminator");
    require_of_block(validator, id, last != IR_BRANCH || block->succs[0] != block->succs[1],
                     "a branch goes to one block both ways");
}

static void check_edges(const Validator *validator)
{
    const IrFunction *function = validator->function;
    /* A bit for each successor that lists the block. */
    uint8_t *listed = ARENA_ZEROED(validator->arena, uint8_t, function->blocks.count);
    IR_FOREACH_BLOCK (id, function) {
        ARRAY_FOREACH (const IrBlockId, pred, &ir_block(function, id)->preds) {
            require_of_block(validator, id, *pred < function->blocks.count,
                             "a predecessor doesn't exist");
            const IrBlockId *succs = ir_block(function, *pred)->succs;
            unsigned edge = succs[0] == id ? 1 : succs[1] == id ? 2 : 0;
            require_of_block(validator, id, edge & ~listed[*pred],
                             "a predecessor is listed twice, or doesn't lead to the block");
            require_of_block(validator, *pred, id != IR_ENTRY_BLOCK,
                             "an edge leads to the entry block");
            listed[*pred] |= edge;
        }
    }
    IR_FOREACH_BLOCK (id, function)
        require_of_block(validator, id,
                         listed[id] == low_mask(ir_succ_count(ir_block(function, id))),
                         "a successor doesn't list the block as a predecessor");
}

static uint32_t wanted_arg_count(const IrFunction *function, const IrInst *inst)
{
    uint32_t count = 0;
    switch (inst->op) {
    case IR_PHI:
        return ir_block(function, inst->block)->preds.count;
    case IR_STORE:
        return 1 + inst->width;
    case IR_ATOMIC:
        return inst->access.atomic == IR_ATOMIC_CMPXCHG ? 3 : 2;
    case IR_CALL:
        return function->module->functions.items[inst->index]->params.count;
    case IR_RETURN:
        return ir_result_count(function);
    case IR_PRINTF:
        ARRAY_FOREACH (const IrPrintfArg, arg, &function->module->formats.items[inst->index].args)
            count += arg->string ? 0 : arg->components;
        return count;
    default:
        return ir_ops[inst->op].arg_count;
    }
}

static bool float_types_fit(IrOp op, IrType type, IrType source)
{
    switch (op) {
    case IR_FCONVERT:
        return type >= IR_B16 && source >= IR_B16 && type != source;
    case IR_S2F:
    case IR_U2F:
        return type >= IR_B16 && source >= IR_B32;
    case IR_F2S:
    case IR_F2U:
        return type >= IR_B32 && source >= IR_B16;
    case IR_FEXPONENT:
        return type == IR_B32 && source >= IR_B32;
    case IR_FLDEXP:
    case IR_FMANTISSA:
    case IR_NATIVE_RSQRT:
        return type >= IR_B32;
    default:
        return op >= IR_NATIVE_RCP ? type == IR_B32 : source >= IR_B16;
    }
}

bool ir_types_fit(const IrInst *inst, IrType type, IrType source)
{
    if (ir_op_is(inst->op, IR_COMPARISON) && inst->type != IR_B1)
        return false;
    if (ir_op_is(inst->op, IR_FLOAT))
        return float_types_fit(inst->op, type, source);
    switch (inst->op) {
    case IR_PHI:
    case IR_EXTRACT:
    case IR_SELECT:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT:
        return type != IR_VOID;
    case IR_SYSTEM:
        return type == ir_system_type(inst->index);
    case IR_PTRADD:
    case IR_ATOMIC:
        return type >= IR_B32;
    case IR_TO_GENERIC:
        return type == IR_B64 && inst->index != IR_SPACE_GENERIC;
    case IR_FROM_GENERIC:
        return type == ir_pointer_type(inst->index) && inst->index != IR_SPACE_GENERIC;
    case IR_ZEXT:
    case IR_SEXT:
        return type > source;
    case IR_TRUNC:
        return type < source && type >= IR_B8;
    case IR_PACK:
    case IR_BALLOT:
        return type == IR_B64;
    case IR_HIGH:
    case IR_SHUFFLE:
    case IR_FIRST_LANE:
    case IR_PRINTF:
        return type == IR_B32;
    case IR_STORE:
        return type >= IR_B8 && inst->type == IR_VOID;
    case IR_CALL:
        return true;
    default:
        return ir_op_is(inst->op, IR_EFFECT | IR_TERMINATOR) ? type == IR_VOID : type >= IR_B8;
    }
}

static void check_operation(const Validator *validator, IrValue value)
{
    const IrFunction *function = validator->function;
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_CALL) {
        const IrFunction *callee = function->module->functions.items[inst->index];
        require_of(validator, value, !callee->kernel, "a kernel can't be called");
        require_of(validator, value,
                   inst->type == callee->return_type &&
                       (inst->type == IR_VOID || inst->width == callee->return_width),
                   "the result isn't what the function returns");
    } else if (inst->op == IR_LOAD || inst->op == IR_STORE) {
        require_of(validator, value, inst->width >= 1 && inst->width <= IR_MAX_WIDTH,
                   "the width is out of range");
    } else {
        require_of(validator, value, inst->width == 1 || inst->type == IR_VOID,
                   "only a load, a store or a call has a width");
    }
    if (inst->op == IR_STORE || inst->op == IR_ATOMIC)
        require_of(validator, value,
                   inst->access.space != IR_SPACE_CONSTANT &&
                       inst->access.space != IR_SPACE_ARGUMENT,
                   "this address space is read only");
    require_of(validator, value, inst->arg_count == wanted_arg_count(function, inst),
               "the number of arguments is wrong");
}

static void check_argument(const Validator *validator, IrValue value, uint32_t position)
{
    const IrFunction *function = validator->function;
    const IrInst *inst = ir_inst(function, value);
    IrValue arg = ir_args(inst)[position];
    const IrInst *source = ir_inst(function, arg);
    if (!ir_op_is(source->op, IR_FLOATING)) {
        require_of(validator, value, validator->position[arg], "an argument is in no block");
        bool is_phi = inst->op == IR_PHI;
        IrBlockId at =
            is_phi ? ir_block(function, inst->block)->preds.items[position] : inst->block;
        require_of(validator, value,
                   source->block == at
                       ? is_phi || validator->position[arg] < validator->position[value]
                       : ir_dominates(&validator->dominance, source->block, at),
                   "an argument's definition doesn't dominate its use");
    }
    IrType wanted = ir_argument_type(function, inst, ir_written_type(function, inst), position);
    require_of(validator, value, source->type != IR_VOID && (!wanted || source->type == wanted),
               "an argument has the wrong type");
    if (inst->op == IR_EXTRACT)
        require_of(validator, value, source->width > 1 && inst->index < source->width,
                   "there is no such component");
    else
        require_of(validator, value, source->width <= 1, "only extract reads several components");
}

static void check_instruction(const Validator *validator, IrValue value)
{
    const IrFunction *function = validator->function;
    const IrInst *inst = ir_inst(function, value);
    check_operation(validator, value);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        check_argument(validator, value, i);
    IrType source = inst->arg_count ? ir_type_of(function, ir_args(inst)[0]) : IR_VOID;
    require_of(validator, value, ir_types_fit(inst, ir_written_type(function, inst), source),
               "the operation doesn't take this type");
}

static bool parameter_fits(const KernelArg *arg, IrType type)
{
    if (kernel_arg_is_by_address(arg))
        return type == ir_pointer_type(IR_SPACE_ARGUMENT);
    if (arg->kind != ARG_VALUE && type != (arg->kind == ARG_LOCAL_POINTER ? IR_B32 : IR_B64))
        return false;
    return type >= IR_B8 && arg->size == ir_type_bytes(type);
}

static void check_kernel(const Validator *validator, const KernelSignature *kernel)
{
    const IrFunction *function = validator->function;
    require(validator, ir_is_defined(function), "a kernel has no body");
    require(validator, function->return_type == IR_VOID, "a kernel returns a value");
    require(validator, kernel->args.count == function->params.count,
            "the signature doesn't have an argument for each parameter");
    for (uint32_t i = 0; i < kernel->args.count; i++) {
        const KernelArg *arg = &kernel->args.items[i];
        require(validator, parameter_fits(arg, ir_type_of(function, function->params.items[i])),
                "a parameter's type doesn't fit its kind or size");
        require(validator,
                is_power_of_two(arg->align) && !(arg->pointee_align & (arg->pointee_align - 1)),
                "an argument's alignment isn't a power of two");
    }
    const uint32_t *size = kernel->required_group_size;
    double items = (double)size[0] * size[1] * size[2];
    require(validator, !(size[0] | size[1] | size[2]) || (items >= 1 && items <= UINT32_MAX),
            "the required group size is out of range");
}

void ir_validate_function(const IrFunction *function, const char *stage)
{
    Arena *arena = arena_create(ir_job(function));
    Validator validator = {.function = function,
                           .stage = stage,
                           .arena = arena,
                           .position = ARENA_ZEROED(arena, uint32_t, function->insts.count)};
    if (function->kernel)
        check_kernel(&validator, function->kernel);
    ARRAY_FOREACH (const IrSlot, slot, &function->slots)
        require(&validator, is_power_of_two(slot->align),
                "a slot's alignment isn't a power of two");
    IR_FOREACH_BLOCK (block, function)
        check_ranges(&validator, block);
    IR_FOREACH_BLOCK (block, function)
        check_layout(&validator, block);
    check_edges(&validator);
    if (ir_is_defined(function))
        validator.dominance = ir_dominance(function, arena);
    IR_FOREACH_BLOCK (block, function)
        IR_FOREACH_INST (value, function, block)
            check_instruction(&validator, value);
    arena_destroy(arena);
}

static const char *problem_of_global(const IrModule *module, const IrGlobal *global)
{
    if (global->space < IR_SPACE_LOCAL || global->space > IR_SPACE_CONSTANT)
        return "a global must be in local, global or constant memory";
    if (!is_power_of_two(global->align))
        return "a global's alignment isn't a power of two";
    bool is_empty = global->space == IR_SPACE_LOCAL || global->linkage == IR_IMPORTED;
    if (global->size && !global->bytes != is_empty)
        return "a global has contents unless it is in local memory or imported";
    ARRAY_FOREACH (const IrRelocation, relocation, &global->relocations) {
        if (relocation->offset + sizeof(uint64_t) > global->size)
            return "a relocation lies outside its global";
        if (relocation->global >= module->globals.count ||
            module->globals.items[relocation->global].space == IR_SPACE_LOCAL)
            return "a relocation must name global or constant memory";
    }
    return NULL;
}

void ir_validate_module(const IrModule *module, const char *stage)
{
    ARRAY_FOREACH (const IrGlobal, global, &module->globals) {
        const char *problem = problem_of_global(module, global);
        if (problem)
            job_fail(module->arena->job, global->loc, "invalid IR after %s: %s", stage, problem);
    }
    for (uint32_t i = 0; i < module->functions.count; i++)
        ir_validate_function(module->functions.items[i], stage);
}
