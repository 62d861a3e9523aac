/* One atomic addition reserves a record. The first that doesn't fit leaves the count beyond the
 * end, where every other fails too, until an atomic minimum takes it back. So the runtime never
 * reads a record that nobody wrote, and no loop of compare-and-swap is needed. */
#include "opt/expand_printf.h"

#include "opt/edit.h"

#define WORD_BYTES 4
#define STORE_WORDS 4

typedef struct Expansion {
    IrBuilder builder;
    Replacements replacements;
    PrintfRecorder *record;
    void *data;
} Expansion;

static void store_record(IrBuilder *builder, IrPointer buffer, IrValue count,
                         const PrintfRecord *record)
{
    buffer.address =
        ir_binary(builder, IR_PTRADD, buffer.address, ir_resize(builder, IR_B64, count, false));
    for (uint32_t i = 0; i < record->words.count; i += STORE_WORDS)
        ir_store(builder, ir_pointer_plus(builder, buffer, record->count_start + WORD_BYTES * i),
                 MIN(record->words.count - i, STORE_WORDS), &record->words.items[i]);
}

/* Leaves the builder in the block after, and returns the call's result. */
static IrValue expand_call(Expansion *expansion, IrInst call)
{
    IrBuilder *builder = &expansion->builder;
    IrFunction *function = builder->function;
    builder->loc = call.loc;
    IrPointer buffer = {ir_system(builder, IR_PRINTF_BUFFER), IR_SPACE_GLOBAL, WORD_BYTES, false};
    PrintfRecord record = expansion->record(builder, buffer, &call, expansion->data);
    IrValue size = ir_const(function, IR_B32, WORD_BYTES * record.words.count);
    IrValue count = ir_atomic(builder, IR_ATOMIC_ADD, buffer, size, 0);
    IrValue fits =
        ir_binary(builder, IR_ULE, ir_binary(builder, IR_ADD, count, size), record.capacity);
    IrBlockId write = ir_add_block(function), give_back = ir_add_block(function);
    IrBlockId after = ir_add_block(function);
    ir_branch(builder, fits, write, give_back);

    ir_begin_block(builder, write);
    store_record(builder, buffer, count, &record);
    ir_jump(builder, after);

    ir_begin_block(builder, give_back);
    ir_atomic(builder, IR_ATOMIC_UMIN, buffer, count, 0);
    ir_jump(builder, after);

    ir_begin_block(builder, after);
    return ir_ternary(builder, IR_SELECT, fits, ir_const(function, IR_B32, 0),
                      ir_const(function, IR_B32, UINT32_MAX));
}

static bool is_printf(const IrFunction *function, const IrInst *inst)
{
    (void)function;
    return inst->op == IR_PRINTF;
}

bool opt_has_printf(const IrFunction *function)
{
    return function->module->formats.count && has_inst(function, is_printf);
}

/* Refills the block. What follows a printf goes on in a new one. */
static void expand_block(Expansion *expansion, IrBlockId block)
{
    IrBuilder *builder = &expansion->builder;
    IrFunction *function = builder->function;
    IrBlock original = *ir_block(function, block);
    ir_block(function, block)->insts = (U32Array){0};
    memset(ir_block(function, block)->succs, 0, sizeof original.succs);
    ir_begin_block_under(builder, block, IR_ENTRY_BLOCK);
    ARRAY_FOREACH (const IrValue, value, &original.insts) {
        if (ir_inst(function, *value)->op == IR_PRINTF)
            replacements_add(&expansion->replacements, function, *value,
                             expand_call(expansion, *ir_inst(function, *value)));
        else
            append_inst(function, builder->block, *value);
    }
    for (unsigned i = 0; i < ir_succ_count(&original); i++) {
        ir_block(function, builder->block)->succs[i] = original.succs[i];
        if (builder->block != block)
            replace_pred(function, original.succs[i], block, builder->block);
    }
}

void opt_expand_printf(IrFunction *function, PrintfRecorder *record, void *data)
{
    Arena *scratch = arena_create(ir_job(function));
    Expansion expansion = {ir_builder(function, scratch, false), {.arena = scratch}, record, data};
    for (IrBlockId block = IR_ENTRY_BLOCK, end = function->blocks.count; block < end; block++)
        expand_block(&expansion, block);
    replacements_apply(&expansion.replacements, function);
    arena_destroy(scratch);
    ir_sort_blocks(function);
}
