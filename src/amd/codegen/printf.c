/* The buffer starts with two words: the bytes of records so far, and its own size. object/kernel.h
 * describes a record. */
#include "amd/codegen/printf.h"

#include "amd/object/kernel.h"
#include "opt/expand_printf.h"

#define HEADER_BYTES 8
#define WORD_BYTES 4

static IrValue word_of(const IrBuilder *builder, uint32_t bits)
{
    return ir_const(builder->function, IR_B32, bits);
}

static IrValue string_word(const IrBuilder *builder, const char *string, size_t length, size_t at)
{
    uint32_t bits = 0;
    memcpy(&bits, string + at, MIN(length - at, WORD_BYTES));
    return word_of(builder, bits);
}

/* Word `index` of components that take `room` bytes each. Padding is zero. */
static IrValue gather_word(IrBuilder *builder, const IrPrintfArg *arg, const IrValue *components,
                           unsigned room, unsigned index)
{
    unsigned first = index * WORD_BYTES / room;
    if (first >= arg->components)
        return word_of(builder, 0);
    if (arg->type == IR_B64)
        return ir_convert(builder, index % 2 ? IR_HIGH : IR_TRUNC, IR_B32, components[first]);
    IrValue word = ir_resize(builder, IR_B32, components[first], room == WORD_BYTES);
    for (unsigned i = 1; i * room < WORD_BYTES && first + i < arg->components; i++) {
        IrValue part = ir_resize(builder, IR_B32, components[first + i], false);
        word =
            ir_binary(builder, IR_OR, word, ir_binary_const(builder, IR_SHL, part, 8 * room * i));
    }
    return word;
}

static void add_argument(IrBuilder *builder, U32Array *words, const IrPrintfArg *arg,
                         const IrValue *components)
{
    uint32_t bytes = amd_printf_arg_bytes(arg);
    size_t length = arg->string ? strlen(arg->string) : 0;
    unsigned room = bytes / (arg->components == 3 ? 4 : MAX(arg->components, 1));
    for (uint32_t at = 0; at < bytes; at += WORD_BYTES)
        ARRAY_PUSH(builder->scratch, words,
                   arg->string ? string_word(builder, arg->string, length, at)
                               : gather_word(builder, arg, components, room, at / WORD_BYTES));
}

static PrintfRecord make_record(IrBuilder *builder, IrPointer buffer, const IrInst *call,
                                void *data)
{
    (void)data;
    PrintfRecord record = {.count_start = HEADER_BYTES};
    ARRAY_PUSH(builder->scratch, &record.words, word_of(builder, call->index + 1));
    const IrValue *components = ir_args(call);
    ARRAY_FOREACH (const IrPrintfArg, arg,
                   &builder->function->module->formats.items[call->index].args) {
        add_argument(builder, &record.words, arg, components);
        components += arg->string ? 0 : arg->components;
    }
    IrValue size;
    ir_load(builder, ir_pointer_plus(builder, buffer, WORD_BYTES), IR_B32, 1, &size);
    record.capacity = ir_binary_const(builder, IR_SUB, size, HEADER_BYTES);
    return record;
}

void amd_lower_printf(IrFunction *function)
{
    if (opt_has_printf(function))
        opt_expand_printf(function, make_record, NULL);
}
