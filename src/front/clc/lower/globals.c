/* The module's variables and strings. A variable is added when code first names it, and gets its
 * bytes at the end. To find them, its initialiser is lowered into a throwaway function, where the
 * builder folds each component to a constant or to another variable's address plus one. */
#include "front/clc/lower/lower.h"

/* An array is aligned for the widest access that it has room for, up to this. */
#define USEFUL_ALIGNMENT 16

static IrPointer global_pointer(Lowering *lowering, uint32_t index, const Type *type)
{
    const IrGlobal *global = &lowering->module->globals.items[index];
    IrPointer pointer = pointer_to_type(ir_global_address(lowering->function, index), type);
    pointer.space = global->space;
    pointer.align = global->align;
    return pointer;
}

static uint32_t add_variable(Lowering *lowering, const Symbol *variable)
{
    const Type *type = variable->type;
    const char *name = variable->name ? variable->name->chars : "literal";
    if (!variable->is_defined && !lowering->input->is_library)
        job_fail(lowering->job, lowering->builder.loc,
                 "variable '%s' is declared but never defined", name);
    IrModule *module = lowering->module;
    IrGlobal global = {
        .linkage = variable->is_defined ? IR_INTERNAL : IR_IMPORTED,
        .name = variable->name && (!variable->depth || !variable->is_defined)
                    ? lower_keep(lowering, name)
                    : arena_printf(module->arena, "%s.%u", name, module->globals.count),
        .space = type->space == IR_SPACE_PRIVATE ? IR_SPACE_CONSTANT : (IrSpace)type->space,
        .size = MAX(type->size, 1),
        .align = type->align,
        .loc = variable->loc};
    if (!variable->is_defined)
        return ir_add_global(module, global);
    if (type->kind == TYPE_ARRAY)
        global.align = MAX(global.align, MIN(1U << log2_floor(global.size), USEFUL_ALIGNMENT));
    if (global.space != IR_SPACE_LOCAL)
        ARRAY_PUSH(lowering->arena, &lowering->variables_to_fill, variable);
    return ir_add_global(module, global);
}

IrPointer lower_global(Lowering *lowering, Symbol *variable)
{
    if (!variable->storage)
        variable->storage = 1 + add_variable(lowering, variable);
    return global_pointer(lowering, variable->storage - 1, variable->type);
}

void lower_export_global(Lowering *lowering, Symbol *variable)
{
    if (!variable->storage)
        variable->storage = 1 + add_variable(lowering, variable);
    lowering->module->globals.items[variable->storage - 1].linkage = IR_EXPORTED;
}

IrPointer lower_string(Lowering *lowering, Expr *string)
{
    IrModule *module = lowering->module;
    if (!string->global) {
        uint32_t size = string->type->size;
        IrGlobal global = {.name = arena_printf(module->arena, "string.%u", module->globals.count),
                           .space = IR_SPACE_CONSTANT,
                           .size = MAX(size, 1),
                           .align = 4,
                           .bytes = (uint8_t *)arena_string(module->arena, string->chars, size),
                           .loc = string->loc};
        string->global = 1 + ir_add_global(module, global);
    }
    return global_pointer(lowering, string->global - 1, string->type);
}

typedef struct Image {
    const Symbol *variable;
    uint8_t *bytes;
    uint32_t written; /* nothing has been put at or after this */
} Image;

static IrGlobal *image_global(Lowering *lowering, const Image *image)
{
    return &lowering->module->globals.items[image->variable->storage - 1];
}

/* Undoes whatever an earlier designator put in the range. */
static void clear_range(Lowering *lowering, Image *image, uint32_t offset, uint32_t size)
{
    memset(image->bytes + offset, 0, size);
    IrGlobal *global = image_global(lowering, image);
    uint32_t kept = 0;
    ARRAY_FOREACH (const IrRelocation, relocation, &global->relocations) {
        if (relocation->offset + sizeof(uint64_t) <= offset || relocation->offset >= offset + size)
            global->relocations.items[kept++] = *relocation;
    }
    global->relocations.count = kept;
}

static void put_bits(Image *image, uint32_t offset, uint64_t bits, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        image->bytes[offset + i] = (uint8_t)(bits >> 8 * i);
}

static void put_component(Lowering *lowering, Image *image, uint32_t offset, IrValue value,
                          unsigned size)
{
    const IrFunction *function = lowering->function;
    const IrInst *inst = ir_inst(function, value);
    uint64_t bits = 0;
    for (;; inst = ir_inst(function, inst->args[0])) {
        if (inst->op == IR_PTRADD && ir_is_const(function, inst->args[1]))
            bits += ir_inst(function, inst->args[1])->bits;
        else if (inst->op != IR_TO_GENERIC || inst->index != IR_SPACE_GLOBAL)
            break;
    }
    if (inst->op == IR_CONST)
        bits += inst->bits;
    else if (inst->op == IR_GLOBAL && size == sizeof(uint64_t))
        ARRAY_PUSH(lowering->module->arena, &image_global(lowering, image)->relocations,
                   (IrRelocation){offset, inst->index});
    else if (inst->op != IR_UNDEF)
        job_fail(lowering->job, image->variable->loc,
                 "the initialiser is not a compile-time constant");
    put_bits(image, offset, bits, size);
}

static void put_value(Lowering *lowering, Image *image, uint32_t offset, const Expr *expr)
{
    const Type *type = expr->type;
    if (offset < image->written)
        clear_range(lowering, image, offset, type->size);
    if (expr->kind == EXPR_CONST) {
        put_bits(image, offset, expr->bits, type->size);
    } else if (expr->kind == EXPR_STRING) {
        memcpy(image->bytes + offset, expr->chars, type->size);
    } else if (expr->kind == EXPR_LIST) {
        job_check_stack(lowering->job, expr->loc, "initialisers");
        for (uint32_t i = 0; i < expr->count; i++)
            put_value(lowering, image, offset + expr->items[i].offset, expr->items[i].value);
    } else {
        IrValue value[IR_MAX_WIDTH];
        lower_value(lowering, expr, value);
        unsigned size = scalar_bytes(type->scalar);
        for (unsigned i = 0; i < type->components; i++)
            put_component(lowering, image, offset + i * size, value[i], size);
    }
    image->written = MAX(image->written, offset + type->size);
}

void lower_fill_globals(Lowering *lowering)
{
    if (!lowering->variables_to_fill.count)
        return;
    lower_begin_function(lowering, ir_function_create(lowering->job, lowering->module, ""), true);
    for (uint32_t i = 0; i < lowering->variables_to_fill.count; i++) {
        Image image = {.variable = lowering->variables_to_fill.items[i]};
        IrGlobal *global = image_global(lowering, &image);
        global->bytes = image.bytes = arena_zalloc(lowering->module->arena, global->size);
        lowering->builder.loc = image.variable->loc;
        if (image.variable->initializer)
            put_value(lowering, &image, 0, image.variable->initializer);
    }
    arena_destroy(lowering->scratch);
    ir_function_destroy(lowering->function);
}
