#include "builtins/embed/write.h"

#include "builtins/image.h"
#include "front/stdlib/stdlib.h"

typedef struct Writer {
    Buffer *stream;
    const IrFunction *function;
    uint32_t *numbers; /* by IrValue, plus one */
    uint32_t count;
} Writer;

static void write_number(Writer *writer, uint64_t number)
{
    for (; number >= 128; number >>= 7)
        buffer_putc(writer->stream, (char)(number | 128));
    buffer_putc(writer->stream, (char)number);
}

static void write_bytes(Writer *writer, const void *bytes, size_t size)
{
    write_number(writer, size);
    buffer_append(writer->stream, bytes, size);
}

static void write_signature(Writer *writer)
{
    const IrFunction *function = writer->function;
    write_number(writer, function->return_type);
    write_number(writer, function->return_width);
    write_number(writer, function->params.count);
    ARRAY_FOREACH (const IrValue, param, &function->params) {
        write_number(writer, ir_type_of(function, *param));
        writer->numbers[*param] = ++writer->count;
    }
}

static void write_global(Writer *writer, const IrGlobal *global)
{
    JOB_ASSERT(ir_job(writer->function),
               global->space == IR_SPACE_CONSTANT && !global->relocations.count);
    char *name = arena_printf(writer->stream->arena, STD_LIBRARY_PREFIX "%s", global->name);
    write_bytes(writer, name, strlen(name) + 1);
    write_number(writer, global->align);
    write_bytes(writer, global->bytes, global->size);
}

static void write_floating_values(Writer *writer)
{
    const IrFunction *function = writer->function;
    U32Array used = {0};
    IR_FOREACH_BLOCK (block, function) {
        IR_FOREACH_INST (value, function, block) {
            IR_FOREACH_ARG (arg, ir_inst(function, value)) {
                if (writer->numbers[*arg] || !ir_op_is(ir_inst(function, *arg)->op, IR_FLOATING))
                    continue;
                writer->numbers[*arg] = ++writer->count;
                ARRAY_PUSH(writer->stream->arena, &used, *arg);
            }
        }
    }
    write_number(writer, used.count);
    ARRAY_FOREACH (const IrValue, value, &used) {
        const IrInst *inst = ir_inst(function, *value);
        JOB_ASSERT(ir_job(function), inst->op != IR_SLOT);
        write_number(writer, inst->op);
        write_number(writer, inst->type);
        if (inst->op == IR_CONST)
            write_number(writer, inst->bits);
        if (inst->op == IR_GLOBAL)
            write_global(writer, &function->module->globals.items[inst->index]);
    }
}

static void write_inst(Writer *writer, const IrInst *inst)
{
    JOB_ASSERT(ir_job(writer->function),
               inst->op != IR_CALL && inst->op != IR_FORGET && inst->arg_count <= BUILTIN_MAX_ARGS);
    uint32_t fields[] = {inst->op,    inst->type,  inst->width,
                         inst->flags, inst->index, inst->arg_count};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        write_number(writer, fields[i]);
    IR_FOREACH_ARG (arg, inst)
        write_number(writer, writer->numbers[*arg] - 1);
}

static void write_block(Writer *writer, const IrBlock *block)
{
    write_number(writer, block->preds.count);
    ARRAY_FOREACH (const IrBlockId, pred, &block->preds)
        write_number(writer, *pred);
    write_number(writer, block->succs[0]);
    write_number(writer, block->succs[1]);
    write_number(writer, block->insts.count);
    ARRAY_FOREACH (const IrValue, value, &block->insts)
        write_inst(writer, ir_inst(writer->function, *value));
}

void write_function(Buffer *stream, const IrFunction *function)
{
    Writer writer = {.stream = stream,
                     .function = function,
                     .numbers = ARENA_ZEROED(stream->arena, uint32_t, function->insts.count)};
    write_signature(&writer);
    write_floating_values(&writer);
    IR_FOREACH_BLOCK (block, function) {
        IR_FOREACH_INST (value, function, block)
            writer.numbers[value] = ++writer.count;
    }
    write_number(&writer, function->blocks.count - IR_ENTRY_BLOCK);
    IR_FOREACH_BLOCK (block, function)
        write_block(&writer, ir_block(function, block));
}
