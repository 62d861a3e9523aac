/* The buffer's first word says how much of it is used. A record is the format's address and then,
 * for each conversion, a word for the type, one for a vector's length, and the value. A vector of
 * bytes or shorts is packed, but has a word's room for each.
 *
 * A call claims room with an atomic add. If that runs past the end it gives the room back with an
 * atomic minimum, so the runtime never reads a record that nobody wrote. */
#include "intel/codegen/printf.h"

#include "intel/object/strings.h"
#include "opt/edit.h"

#define BUFFER_BYTES (4u << 20)
#define STORE_WORDS 4

typedef enum Tag {
    TAG_BYTE = 1,
    TAG_SHORT,
    TAG_INT,
    TAG_FLOAT,
    TAG_STRING,
    TAG_LONG,
    TAG_POINTER,
    TAG_DOUBLE,
    TAG_BYTES,
    TAG_SHORTS,
    TAG_INTS,
    TAG_LONGS,
    TAG_FLOATS,
    TAG_DOUBLES,
} Tag;

typedef struct Lowering {
    IrBuilder builder;
    IrFunction *function;
    const uint32_t *format_offsets;
    U32Array words; /* of the record being made */
} Lowering;

static void add_constant(Lowering *self, uint32_t bits)
{
    ARRAY_PUSH(self->builder.scratch, &self->words, ir_const(self->function, IR_B32, bits));
}

static void add_value(Lowering *self, IrValue value)
{
    IrBuilder *builder = &self->builder;
    ARRAY_PUSH(builder->scratch, &self->words, ir_resize(builder, IR_B32, value, false));
    if (ir_type_of(self->function, value) == IR_B64)
        ARRAY_PUSH(builder->scratch, &self->words,
                   ir_resize(builder, IR_B32, ir_binary_const(builder, IR_LSHR, value, 32), false));
}

/* Moves `offset` on to the next string. */
static void add_string(Lowering *self, const char *string, uint32_t *offset)
{
    IrBuilder *builder = &self->builder;
    add_value(self,
              ir_binary_const(builder, IR_ADD, ir_system(builder, IR_PRINTF_STRINGS), *offset));
    *offset += (uint32_t)strlen(string) + 1;
}

static void add_packed(Lowering *self, IrPrintfArg arg, const IrValue *values)
{
    IrBuilder *builder = &self->builder;
    uint32_t first = self->words.count;
    for (unsigned i = 0; i < arg.components; i++) {
        unsigned bit = i * ir_type_bits((IrType)arg.type);
        add_constant(self, 0);
        IrValue part = ir_binary_const(builder, IR_SHL,
                                       ir_resize(builder, IR_B32, values[i], false), bit % 32);
        IrValue *word = &self->words.items[first + bit / 32];
        *word = ir_binary(builder, IR_OR, *word, part);
    }
}

static Tag tag_of(IrPrintfArg arg, char letter, bool is_float)
{
    static const uint8_t integers[][2] = {[IR_B8] = {TAG_BYTE, TAG_BYTES},
                                          [IR_B16] = {TAG_SHORT, TAG_SHORTS},
                                          [IR_B32] = {TAG_INT, TAG_INTS},
                                          [IR_B64] = {TAG_LONG, TAG_LONGS}};
    bool is_vector = arg.components > 1;
    if (!is_float)
        return letter == 'p' ? TAG_POINTER : (Tag)integers[arg.type][is_vector];
    if (arg.type == IR_B64)
        return is_vector ? TAG_DOUBLES : TAG_DOUBLE;
    return is_vector ? TAG_FLOATS : TAG_FLOAT;
}

static void add_number(Lowering *self, IrPrintfArg arg, char letter, const IrValue *values)
{
    bool is_float = strchr("aAeEfFgG", letter);
    add_constant(self, tag_of(arg, letter, is_float));
    if (arg.components > 1)
        add_constant(self, arg.components);
    if (arg.type < IR_B32 && !is_float) {
        add_packed(self, arg, values);
        return;
    }
    for (unsigned i = 0; i < arg.components; i++)
        add_value(self, letter == 'p' ? ir_resize(&self->builder, IR_B64, values[i], false)
                        : arg.type < IR_B32
                            ? ir_convert(&self->builder, IR_FCONVERT, IR_B32, values[i])
                            : values[i]);
}

/* The letter of the next conversion, which `text` is moved past; 'd' if none is left. */
static char next_letter(const char **text)
{
    for (const char *at = *text; (at = strchr(at, '%'));) {
        at += 1 + strcspn(at + 1, "%diouxXaAeEfFgGcsp");
        *text = at + (*at != 0);
        if (*at && *at != '%')
            return *at;
        at = *text;
    }
    return 'd';
}

static void make_record(Lowering *self, const IrInst *call)
{
    const IrPrintfFormat *format = &self->function->module->formats.items[call->index];
    const IrValue *values = ir_args(call);
    const char *text = format->text;
    uint32_t offset = self->format_offsets[call->index];
    self->words.count = 0;
    add_string(self, text, &offset);
    ARRAY_FOREACH (const IrPrintfArg, arg, &format->args) {
        char letter = next_letter(&text);
        if (arg->string) {
            add_constant(self, TAG_STRING);
            add_string(self, arg->string, &offset);
        } else {
            add_number(self, *arg, letter, values);
            values += arg->components;
        }
    }
}

/* Leaves the builder in the block after, and returns the call's result. */
static IrValue lower_call(Lowering *self, IrInst call)
{
    IrBuilder *builder = &self->builder;
    IrFunction *function = self->function;
    builder->loc = call.loc;
    make_record(self, &call);
    uint32_t size = 4 * self->words.count;
    if (size > BUFFER_BYTES)
        job_fail(ir_job(function), call.loc, "this printf's arguments don't fit in its buffer");
    IrPointer buffer = {ir_system(builder, IR_PRINTF_BUFFER), IR_SPACE_GLOBAL, 4, false};
    IrValue start = ir_atomic(builder, IR_ATOMIC_ADD, buffer, ir_const(function, IR_B32, size), 0);
    IrValue fits = ir_binary_const(builder, IR_ULT, start, BUFFER_BYTES - size + 1);
    IrBlockId before = builder->block, write = ir_add_block(function);
    IrBlockId give_back = ir_add_block(function), after = ir_add_block(function);
    ir_branch(builder, fits, write, give_back);

    ir_begin_block_under(builder, write, before);
    IrPointer record = buffer;
    record.address =
        ir_binary(builder, IR_ADD, buffer.address, ir_resize(builder, IR_B64, start, false));
    for (uint32_t i = 0; i < self->words.count; i += STORE_WORDS)
        ir_store(builder, ir_pointer_plus(builder, record, 4 * (int64_t)i),
                 MIN(self->words.count - i, STORE_WORDS), &self->words.items[i]);
    ir_jump(builder, after);

    ir_begin_block_under(builder, give_back, before);
    ir_atomic(builder, IR_ATOMIC_UMIN, buffer, start, 0);
    ir_jump(builder, after);

    ir_begin_block_under(builder, after, before);
    return ir_ternary(builder, IR_SELECT, fits, ir_const(function, IR_B32, 0),
                      ir_const(function, IR_B32, UINT32_MAX));
}

static void lower_block(Lowering *self, IrBlockId id, Replacements *replacements)
{
    IrFunction *function = self->function;
    IrBlock original = *ir_block(function, id);
    *ir_block(function, id) = (IrBlock){.preds = original.preds, .unroll = original.unroll};
    ir_begin_block_under(&self->builder, id, id == IR_ENTRY_BLOCK ? 0 : IR_ENTRY_BLOCK);
    ARRAY_FOREACH (const IrValue, value, &original.insts) {
        if (ir_inst(function, *value)->op == IR_PRINTF)
            replacements_add(replacements, function, *value,
                             lower_call(self, *ir_inst(function, *value)));
        else
            append_inst(function, self->builder.block, *value);
    }
    IrBlockId last = self->builder.block;
    memcpy(ir_block(function, last)->succs, original.succs, sizeof original.succs);
    for (unsigned i = 0; i < ir_succ_count(&original); i++)
        replace_pred(function, original.succs[i], id, last);
}

static bool is_printf(const IrFunction *function, const IrInst *inst)
{
    (void)function;
    return inst->op == IR_PRINTF;
}

void intel_lower_printf(IrFunction *function)
{
    if (!function->module->formats.count || !has_inst(function, is_printf))
        return;
    Arena *scratch = arena_create(ir_job(function));
    uint32_t *offsets = ARENA_UNINIT(scratch, uint32_t, function->module->formats.count);
    intel_write_strings(&(Buffer){.arena = scratch}, function->module, offsets);
    Lowering self = {ir_builder(function, scratch, false), function, offsets, {0}};
    Replacements replacements = {.arena = scratch};
    for (IrBlockId id = IR_ENTRY_BLOCK, end = function->blocks.count; id < end; id++)
        lower_block(&self, id, &replacements);
    replacements_apply(&replacements, function);
    ir_sort_blocks(function);
    arena_destroy(scratch);
}
