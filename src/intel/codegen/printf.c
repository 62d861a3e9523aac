/* The buffer's first word says how much of it is used. A record is the format's address and then,
 * for each conversion, a word for the type, one for a vector's length, and the value. A vector of
 * bytes or shorts is packed, but has a word's room for each. */
#include "intel/codegen/printf.h"

#include "intel/object/strings.h"
#include "opt/expand_printf.h"

#define BUFFER_BYTES (4u << 20)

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
    IrBuilder *builder;
    IrFunction *function;
    const uint32_t *format_offsets;
    U32Array words; /* of the record being made */
} Lowering;

static void add_constant(Lowering *self, uint32_t bits)
{
    ARRAY_PUSH(self->builder->scratch, &self->words, ir_const(self->function, IR_B32, bits));
}

static void add_value(Lowering *self, IrValue value)
{
    IrBuilder *builder = self->builder;
    ARRAY_PUSH(builder->scratch, &self->words, ir_resize(builder, IR_B32, value, false));
    if (ir_type_of(self->function, value) == IR_B64)
        ARRAY_PUSH(builder->scratch, &self->words,
                   ir_resize(builder, IR_B32, ir_binary_const(builder, IR_LSHR, value, 32), false));
}

/* Moves `offset` on to the next string. */
static void add_string(Lowering *self, const char *string, uint32_t *offset)
{
    IrBuilder *builder = self->builder;
    add_value(self,
              ir_binary_const(builder, IR_ADD, ir_system(builder, IR_PRINTF_STRINGS), *offset));
    *offset += (uint32_t)strlen(string) + 1;
}

static void add_packed(Lowering *self, IrPrintfArg arg, const IrValue *values)
{
    IrBuilder *builder = self->builder;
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
        add_value(self, letter == 'p' ? ir_resize(self->builder, IR_B64, values[i], false)
                        : arg.type < IR_B32
                            ? ir_convert(self->builder, IR_FCONVERT, IR_B32, values[i])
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

static PrintfRecord record_call(IrBuilder *builder, IrPointer buffer, const IrInst *call,
                                void *format_offsets)
{
    (void)buffer;
    Lowering self = {builder, builder->function, format_offsets, {0}};
    make_record(&self, call);
    if (4 * self.words.count > BUFFER_BYTES)
        job_fail(ir_job(self.function), call->loc,
                 "this printf's arguments don't fit in its buffer");
    return (PrintfRecord){self.words, ir_const(self.function, IR_B32, BUFFER_BYTES), 0};
}

void intel_lower_printf(IrFunction *function)
{
    if (!opt_has_printf(function))
        return;
    Arena *scratch = arena_create(ir_job(function));
    uint32_t *offsets = ARENA_UNINIT(scratch, uint32_t, function->module->formats.count);
    intel_write_strings(&(Buffer){.arena = scratch}, function->module, offsets);
    opt_expand_printf(function, record_call, offsets);
    arena_destroy(scratch);
}
