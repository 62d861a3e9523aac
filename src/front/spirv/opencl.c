/* OpenCL.std. Khronos' name for an instruction is mostly the builtin's own, after `s_` or `u_` if
 * the sign matters. */
#include "front/spirv/reader.h"

#include "base/buffer.h"

#include <spirv/unified1/OpenCL.std.h>

static const char names[][16] = {
#include "generated/spirv_opencl.inc"
};

/* The text that a pointer into a constant global points at. */
static const char *string_operand(Reader *reader, uint32_t position)
{
    uint64_t offset;
    IrValue pointer = *spv_operand_of(reader, position, SORT_POINTER, 1).items;
    uint32_t index = spv_resolve_address(reader, pointer, &offset) - 1;
    const IrGlobal *global =
        index < reader->module->globals.count ? &reader->module->globals.items[index] : NULL;
    if (!global || global->space != IR_SPACE_CONSTANT || offset >= global->size ||
        !memchr(global->bytes + offset, 0, global->size - offset))
        spv_fail(reader, "printf's format, and what it prints with %%s, must be constant strings");
    return (const char *)global->bytes + offset;
}

/* A scalar is promoted as C would. */
static IrPrintfArg add_printed(Reader *reader, uint32_t position, char letter, U32Array *items)
{
    if (letter == 's')
        return (IrPrintfArg){.string = string_operand(reader, position)};
    IrBuilder *builder = spv_builder(reader);
    Value value = spv_operand_of(reader, position, SORT_NUMBER | SORT_POINTER, 0);
    IrValue item = 0;
    for (uint32_t i = 0; i < value.type->scalars; i++) {
        item = value.items[i];
        if (!value.type->length && value.type->sort == SORT_FLOAT)
            item = std_convert(builder, item, value.type->scalar, SCALAR_F64);
        else if (!value.type->length)
            item = ir_resize(builder, MAX(value.type->ir, IR_B32), item, strchr("di", letter));
        ARRAY_PUSH(builder->scratch, items, item);
    }
    return (IrPrintfArg){ir_type_of(builder->function, item), value.type->scalars, NULL};
}

static IrValue print(Reader *reader)
{
    IrModule *module = reader->module;
    uint32_t position = SPV_FIRST_EXTENDED_OPERAND;
    IrPrintfFormat format = {.text = string_operand(reader, position++)};
    U32Array items = {0};
    for (const char *at = strchr(format.text, '%'); at; at = strchr(at + 1, '%')) {
        at += 1 + strspn(at + 1, "-+ #.0123456789vhl");
        spv_require(reader, *at && strchr("%diouxXfFeEgGaAcsp", *at),
                    "printf's format has an invalid conversion");
        if (*at == '%')
            continue;
        IrPrintfArg arg = add_printed(reader, position++, *at, &items);
        ARRAY_PUSH(module->arena, &format.args, arg);
    }
    IrInst inst = {.op = IR_PRINTF, .type = IR_B32, .width = 1, .arg_count = items.count};
    inst.index = module->formats.count;
    ARRAY_PUSH(module->arena, &module->formats, format);
    return ir_emit(spv_builder(reader), &inst, items.items);
}

/* vloadn and its kin. A load ends with its length, and a store may end with a rounding mode. */
static void move_vector(Reader *reader, const char *name, Value *result)
{
    size_t stem = strlen(name);
    bool is_load = name[1] == 'l', rounds = !strcmp(name + stem - 2, "_r");
    stem -= rounds ? 2 : 0;
    bool has_length = name[stem - 1] == 'n';
    uint32_t end = reader->inst.count - (rounds || (is_load && has_length));
    Argument args[STD_MAX_PARAMS];
    uint32_t count = spv_arguments(reader, SPV_FIRST_EXTENDED_OPERAND, end, false, args);
    unsigned length = is_load ? result->type->scalars : args[0].type.components;

    Buffer builtin = {.arena = spv_builder(reader)->scratch};
    buffer_append(&builtin, name, stem - has_length);
    if (length > 1)
        buffer_printf(&builtin, "%u", length);
    if (rounds)
        buffer_puts(&builtin, spv_rounding_suffix(reader, spv_word(reader, end)));
    spv_call_builtin(reader, buffer_string(&builtin), args, count, result->items,
                     result->type->scalars);
}

void spv_opencl_instruction(Reader *reader, Value *result)
{
    uint32_t number = spv_word(reader, 4);
    if (number >= COUNT_OF(names) || !*names[number])
        spv_fail(reader, "OpenCL.std has no instruction %u", number);
    const char *name = names[number];
    if (number == OpenCLstd_Printf) {
        *result->items = print(reader);
        return;
    }
    if (*name == 'v') {
        move_vector(reader, name, result);
        return;
    }
    bool is_signed = *name != 'u' && number != OpenCLstd_Nan && number != OpenCLstd_Shuffle &&
                     number != OpenCLstd_Shuffle2;
    name = number == OpenCLstd_FClamp        ? "clamp"
           : number == OpenCLstd_FMax_common ? "max"
           : number == OpenCLstd_FMin_common ? "min"
                                             : name + (name[1] == '_' ? 2 : 0);
    if (number == OpenCLstd_Prefetch)
        return;
    Argument args[STD_MAX_PARAMS];
    uint32_t count =
        spv_arguments(reader, SPV_FIRST_EXTENDED_OPERAND, reader->inst.count, is_signed, args);
    if (number == OpenCLstd_S_Upsample)
        args[count - 1].type.scalar = spv_kind_with_sign(args[count - 1].type.scalar, false);
    spv_call_builtin(reader, name, args, count, result->items, result->type->scalars);
}
