/* Reads the functions that a module has declared out of the embedded library. */
#include "builtins/builtins.h"

#include "builtins/image.h"
#include "front/stdlib/stdlib.h"

#include <stdlib.h>

typedef struct Reader {
    const uint8_t *at;
    IrModule *module;
    IrFunction *function;
    U32Array values; /* the parameters and floating values; instructions follow on from `first` */
    IrValue first;
} Reader;

static uint64_t read_number(Reader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *reader->at++;
        number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return number;
    }
}

static const uint8_t *read_bytes(Reader *reader, uint32_t *size)
{
    *size = read_number(reader);
    reader->at += *size;
    return reader->at - *size;
}

/* Whether the declaration agrees. Only IR text can get it wrong. */
static bool read_signature(Reader *reader)
{
    IrFunction *function = reader->function;
    if (read_number(reader) != function->return_type ||
        read_number(reader) != function->return_width ||
        read_number(reader) != function->params.count)
        return false;
    ARRAY_FOREACH (IrValue, param, &function->params) {
        if (read_number(reader) != ir_type_of(function, *param))
            return false;
        ARRAY_PUSH(function->arena, &reader->values, *param);
    }
    return true;
}

/* Functions that use the same table share it. */
static uint32_t read_global(Reader *reader)
{
    IrGlobal global = {.space = IR_SPACE_CONSTANT};
    uint32_t name_size;
    global.name = (const char *)read_bytes(reader, &name_size);
    global.align = read_number(reader);
    global.bytes = read_bytes(reader, &global.size);
    for (uint32_t i = 0; i < reader->module->globals.count; i++) {
        if (!strcmp(reader->module->globals.items[i].name, global.name))
            return i;
    }
    return ir_add_global(reader->module, global);
}

static IrValue read_floating(Reader *reader)
{
    IrOp op = read_number(reader);
    IrType type = read_number(reader);
    if (op == IR_CONST)
        return ir_const(reader->function, type, read_number(reader));
    if (op == IR_GLOBAL)
        return ir_global_address(reader->function, read_global(reader));
    return ir_undef(reader->function, type);
}

static IrValue read_inst(Reader *reader, IrBlockId block)
{
    IrInst inst = {.block = block};
    inst.op = read_number(reader);
    inst.type = read_number(reader);
    inst.width = read_number(reader);
    inst.flags = read_number(reader);
    inst.index = read_number(reader);
    inst.arg_count = read_number(reader);
    IrValue args[BUILTIN_MAX_ARGS];
    for (uint32_t i = 0; i < inst.arg_count; i++) {
        uint32_t number = read_number(reader), known = reader->values.count;
        args[i] = number < known ? reader->values.items[number] : reader->first + number - known;
    }
    return ir_add_inst(reader->function, &inst, args);
}

static void read_block(Reader *reader)
{
    Arena *arena = reader->function->arena;
    IrBlockId id = ir_add_block(reader->function);
    IrBlock *block = ir_block(reader->function, id);
    for (uint32_t left = read_number(reader); left; left--)
        ARRAY_PUSH(arena, &block->preds, read_number(reader));
    block->succs[0] = read_number(reader);
    block->succs[1] = read_number(reader);
    for (uint32_t left = read_number(reader); left; left--)
        ARRAY_PUSH(arena, &block->insts, read_inst(reader, id));
}

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, ((const BuiltinEntry *)entry)->name);
}

static void link_function(Job *job, IrModule *module, IrFunction *function)
{
    size_t prefix = strlen(STD_LIBRARY_PREFIX);
    if (ir_is_defined(function) || strncmp(function->name, STD_LIBRARY_PREFIX, prefix) != 0)
        return;
    const BuiltinEntry *entry = bsearch(function->name + prefix, builtin_entries,
                                        builtin_entry_count, sizeof *entry, compare_name);
    if (!entry)
        return;
    Reader reader = {.at = builtin_stream + entry->offset, .module = module, .function = function};
    if (!read_signature(&reader))
        job_fail(job, function->loc, "the builtin library has other types for '%s'",
                 function->name);
    for (uint32_t left = read_number(&reader); left; left--)
        ARRAY_PUSH(function->arena, &reader.values, read_floating(&reader));
    reader.first = function->insts.count;
    for (uint32_t left = read_number(&reader); left; left--)
        read_block(&reader);
}

void builtins_link(Job *job, IrModule *module)
{
    for (uint32_t i = 0; i < module->functions.count; i++)
        link_function(job, module, module->functions.items[i]);
}
