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
    return ir_add_global(module, global);
}

static uint32_t add_string(IrModule *module, const Expr *string)
{
    uint32_t size = string->type->size;
    IrGlobal global = {.name = arena_printf(module->arena, "string.%u", module->globals.count),
                       .space = IR_SPACE_CONSTANT,
                       .size = MAX(size, 1),
                       .align = 4,
                       .bytes = (uint8_t *)arena_string(module->arena, string->chars, size),
                       .loc = string->loc};
    return ir_add_global(module, global);
}

uint32_t lower_global_index(Lowering *lowering, GlobalOrigin origin)
{
    uintptr_t key = origin.variable ? (uintptr_t)origin.variable : (uintptr_t)origin.string;
    uint32_t *known = map_slot(lowering->arena, &lowering->indices, key);
    if (!*known) {
        *known = 1 + (origin.variable ? add_variable(lowering, origin.variable)
                                      : add_string(lowering->module, origin.string));
        ARRAY_PUSH(lowering->arena, &lowering->origins, origin);
    }
    return *known - 1;
}

IrPointer lower_global(Lowering *lowering, const Symbol *variable)
{
    uint32_t index = lower_global_index(lowering, (GlobalOrigin){.variable = variable});
    return global_pointer(lowering, index, variable->type);
}

void lower_export_global(Lowering *lowering, const Symbol *variable)
{
    uint32_t index = lower_global_index(lowering, (GlobalOrigin){.variable = variable});
    lowering->module->globals.items[index].linkage = IR_EXPORTED;
}

IrPointer lower_string(Lowering *lowering, const Expr *string)
{
    uint32_t index = lower_global_index(lowering, (GlobalOrigin){.string = string});
    return global_pointer(lowering, index, string->type);
}

typedef struct Image {
    const Symbol *variable;
    uint32_t index;
    uint8_t *bytes;
    uint32_t written; /* nothing has been put at or after this */
} Image;

static IrGlobal *image_global(Lowering *lowering, const Image *image)
{
    return &lowering->module->globals.items[image->index];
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
    if (!lowering->origins.count)
        return;
    lower_begin_function(lowering, ir_function_create(lowering->job, lowering->module, ""), true);
    for (uint32_t i = 0; i < lowering->origins.count; i++) {
        const Symbol *variable = lowering->origins.items[i].variable;
        if (!variable || !variable->is_defined || variable->type->space == IR_SPACE_LOCAL)
            continue;
        Image image = {.variable = variable, .index = i};
        IrGlobal *global = image_global(lowering, &image);
        global->bytes = image.bytes = ir_allocate_contents(lowering->module, global);
        lowering->builder.loc = image.variable->loc;
        if (image.variable->initializer)
            put_value(lowering, &image, 0, image.variable->initializer);
    }
    arena_destroy(lowering->scratch);
    ir_function_destroy(lowering->function);
}
