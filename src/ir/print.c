/* Writes the text form. A whole module has its values numbered afresh, so that its text doesn't
 * depend on how it was built; a lone function or instruction shows the ids that passes see. */
#include "ir/text.h"

#include "ir/evaluate.h"
#include "ir/syntax.h"

#include <inttypes.h>
#include <math.h>

typedef struct Printer {
    Buffer *out;
    const IrFunction *function;
    const uint32_t *numbers; /* by value; null to print ids */
} Printer;

static void print_escaped(Buffer *out, const char *string)
{
    for (; *string; string++) {
        unsigned char c = *string;
        if (c == '"' || c == '\\' || c == '\n')
            buffer_printf(out, "\\%c", c == '\n' ? 'n' : c);
        else if (c < ' ' || c > '~')
            buffer_printf(out, "\\x%02x", c);
        else
            buffer_putc(out, (char)c);
    }
}

static void print_string(Buffer *out, const char *before, const char *string)
{
    if (!string)
        return;
    buffer_printf(out, "%s\"", before);
    print_escaped(out, string);
    buffer_putc(out, '"');
}

#define NO_SUFFIX UINT32_MAX

/* The names of globals and slots may repeat, so those get their index as a suffix. */
static void print_name(Buffer *out, char sigil, const char *name, uint32_t suffix)
{
    const char *rest = name = name ? name : "";
    while (ir_is_name_character(*rest))
        rest++;
    const char *quote = *rest || (!*name && suffix == NO_SUFFIX) ? "\"" : "";
    buffer_printf(out, "%c%s", sigil, quote);
    print_escaped(out, name);
    if (suffix != NO_SUFFIX)
        buffer_printf(out, ".%u", suffix);
    buffer_puts(out, quote);
}

static void print_global_name(Buffer *out, const IrModule *module, uint32_t index)
{
    print_name(out, '@', module->globals.items[index].name, index);
}

static void print_slot_name(Buffer *out, const IrFunction *function, uint32_t index)
{
    print_name(out, '$', function->slots.items[index].name, index);
}

static void print_type(Buffer *out, IrType type, unsigned width)
{
    if (type == IR_VOID)
        return;
    buffer_printf(out, " %s", ir_type_names[type]);
    if (width > 1)
        buffer_printf(out, "x%u", width);
}

static void print_flags(Buffer *out, unsigned flags, const IrWord *names, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (flags >> i & 1)
            buffer_printf(out, " %s", names[i]);
}

/* Prints a float that has a few exact decimals, and says whether it was one. */
static bool print_short_float(Buffer *out, double value)
{
    double scaled = fabs(value) * 256;
    if (!(scaled < 0x1p32) || scaled != floor(scaled))
        return false;
    uint32_t fixed = (uint32_t)scaled;
    buffer_printf(out, "%s%u.", signbit(value) ? "-" : "", fixed / 256);
    do {
        fixed = fixed % 256 * 10;
        buffer_putc(out, (char)('0' + fixed / 256));
    } while (fixed % 256);
    return true;
}

static void print_constant(Buffer *out, const IrInst *constant, bool is_float)
{
    int64_t value = sign_extend(constant->bits, ir_type_bits(constant->type));
    if (constant->type == IR_B1)
        buffer_puts(out, value ? "true" : "false");
    else if (is_float && print_short_float(out, ir_float_value(constant->type, constant->bits)))
        return;
    else if (!is_float && value > -65536 && value < 65536)
        buffer_printf(out, "%" PRId64, value);
    else
        buffer_printf(out, "0x%" PRIx64, constant->bits);
}

static void print_value_name(const Printer *printer, IrValue value)
{
    buffer_printf(printer->out, "%%%u", printer->numbers ? printer->numbers[value] : value);
}

static void print_argument(const Printer *printer, const IrInst *user, uint32_t position)
{
    const IrFunction *function = printer->function;
    Buffer *out = printer->out;
    IrValue value = ir_args(user)[position];
    const IrInst *inst = ir_inst(function, value);
    if ((inst->op == IR_CONST || inst->op == IR_UNDEF) &&
        inst->type != ir_argument_type(function, user, ir_written_type(function, user), position))
        buffer_printf(out, "%s ", ir_type_names[inst->type]);
    bool is_float = ir_op_is(user->op, IR_FLOAT) && user->op != IR_S2F && user->op != IR_U2F &&
                    !(user->op == IR_FLDEXP && position == 1) && inst->type >= IR_B16;
    if (inst->op == IR_CONST)
        print_constant(out, inst, is_float);
    else if (inst->op == IR_UNDEF)
        buffer_puts(out, "undef");
    else if (inst->op == IR_SLOT)
        print_slot_name(out, function, inst->index);
    else if (inst->op == IR_GLOBAL)
        print_global_name(out, function->module, inst->index);
    else
        print_value_name(printer, value);
}

/* What stands between the type and the arguments. */
static void print_subject(Buffer *out, const IrFunction *function, const IrInst *inst)
{
    if (ir_is_access(inst->op) || ir_is_pointer_cast(inst->op))
        buffer_printf(out, " %s",
                      ir_space_names[ir_is_access(inst->op) ? inst->access.space : inst->index]);
    switch (inst->op) {
    case IR_ATOMIC:
        buffer_printf(out, " %s", ir_atomic_names[inst->access.atomic]);
        break;
    case IR_SYSTEM:
        buffer_printf(out, " %s", ir_system_names[inst->index]);
        break;
    case IR_FENCE:
    case IR_BARRIER:
        print_flags(out, inst->index, ir_fence_names, IR_FENCE_FLAG_COUNT);
        break;
    case IR_FORGET:
        buffer_putc(out, ' ');
        print_slot_name(out, function, inst->index);
        break;
    case IR_CALL:
        buffer_putc(out, ' ');
        print_name(out, '@', function->module->functions.items[inst->index]->name, NO_SUFFIX);
        break;
    case IR_PRINTF:
        buffer_printf(out, " @%u", inst->index);
        break;
    default:
        break;
    }
}

static void print_inst(const Printer *printer, IrValue value)
{
    const IrFunction *function = printer->function;
    Buffer *out = printer->out;
    const IrInst *inst = ir_inst(function, value);
    const IrBlock *block = ir_block(function, inst->block);
    if (inst->type != IR_VOID) {
        print_value_name(printer, value);
        buffer_puts(out, " = ");
    }
    buffer_puts(out, ir_ops[inst->op].name);
    print_flags(out, inst->flags, ir_flag_names, IR_FLAG_COUNT);
    print_type(out, ir_written_type(function, inst), inst->width);
    print_subject(out, function, inst);

    for (uint32_t i = 0; i < inst->arg_count; i++) {
        buffer_puts(out, i ? ", " : " ");
        if (inst->op == IR_PHI)
            buffer_printf(out, "b%u: ", i < block->preds.count ? block->preds.items[i] : 0);
        print_argument(printer, inst, i);
    }
    if (inst->op == IR_EXTRACT)
        buffer_printf(out, " index=%u", inst->index);
    else if (ir_is_access(inst->op))
        buffer_printf(out, " align=%u", 1u << inst->access.align_log2);
    else if (inst->op == IR_JUMP)
        buffer_printf(out, " b%u", block->succs[0]);
    else if (inst->op == IR_BRANCH)
        buffer_printf(out, ", b%u, b%u", block->succs[0], block->succs[1]);
    else if (inst->op == IR_CONST)
        buffer_printf(out, " 0x%" PRIx64, inst->bits);
}

void ir_print_inst(Buffer *out, const IrFunction *function, IrValue value)
{
    print_inst(&(Printer){out, function, NULL}, value);
}

static void print_block(const Printer *printer, IrBlockId id)
{
    Buffer *out = printer->out;
    const IrBlock *block = ir_block(printer->function, id);
    buffer_printf(out, "b%u:", id);
    for (uint32_t i = 0; i < block->preds.count; i++)
        buffer_printf(out, "%s b%u", i ? "," : " from", block->preds.items[i]);
    if (block->unroll == IR_UNROLL_FULLY)
        buffer_puts(out, " unroll=fully");
    else if (block->unroll)
        buffer_printf(out, " unroll=%u", block->unroll);
    buffer_putc(out, '\n');
    ARRAY_FOREACH (const IrValue, value, &block->insts) {
        buffer_puts(out, "    ");
        print_inst(printer, *value);
        buffer_putc(out, '\n');
    }
}

static void print_number(Buffer *out, const char *key, uint32_t number, uint32_t usual)
{
    if (number != usual)
        buffer_printf(out, " %s=%u", key, number);
}

static void print_kernel_arg(Buffer *out, const KernelArg *arg, IrType type)
{
    KernelArg usual = ir_default_kernel_arg(arg->kind, type);
    buffer_printf(out, " %s", ir_arg_kind_names[arg->kind]);
    print_string(out, " name=", arg->name);
    print_string(out, " type=", arg->type_name);
    if (arg->element)
        buffer_printf(out, " element=%s", scalar_name(arg->element));
    print_number(out, "components", arg->components, usual.components);
    print_number(out, "size", arg->size, usual.size);
    print_number(out, "align", arg->align, usual.align);
    print_number(out, "pointee_align", arg->pointee_align, usual.pointee_align);
    buffer_printf(out, "%s%s%s", arg->is_const ? " const" : "", arg->is_restrict ? " restrict" : "",
                  arg->is_volatile ? " volatile" : "");
}

static void print_group_size(Buffer *out, const char *key, const uint32_t *size)
{
    if (size[0] || size[1] || size[2])
        buffer_printf(out, " %s=%u,%u,%u", key, size[0], size[1], size[2]);
}

static void print_heading(const Printer *printer)
{
    const IrFunction *function = printer->function;
    const KernelSignature *kernel = function->kernel;
    Buffer *out = printer->out;
    buffer_puts(out, kernel ? "kernel " : "function ");
    print_name(out, '@', function->name, NO_SUFFIX);
    buffer_putc(out, '(');
    for (uint32_t i = 0; i < function->params.count; i++) {
        IrType type = ir_type_of(function, function->params.items[i]);
        buffer_printf(out, "%s%s%s ", i ? "," : "",
                      kernel ? "\n    "
                      : i    ? " "
                             : "",
                      ir_type_names[type]);
        print_value_name(printer, function->params.items[i]);
        if (kernel && i < kernel->args.count)
            print_kernel_arg(out, &kernel->args.items[i], type);
    }
    buffer_putc(out, ')');
    print_type(out, function->return_type, function->return_width);
    if (function->inlining)
        buffer_printf(out, " inline=%s", ir_inlining_names[function->inlining]);
    if (function->is_internal)
        buffer_puts(out, " internal");
    if (!kernel)
        return;
    if (kernel->name && strcmp(kernel->name, function->name) != 0)
        print_string(out, " name=", kernel->name);
    print_group_size(out, "required_group_size", kernel->required_group_size);
    print_group_size(out, "group_size_hint", kernel->group_size_hint);
    print_string(out, " vector_type_hint=", kernel->vector_type_hint);
    print_number(out, "required_subgroup_size", kernel->required_subgroup_size, 0);
}

static void print_function(const Printer *printer)
{
    const IrFunction *function = printer->function;
    Buffer *out = printer->out;
    print_heading(printer);
    if (!ir_is_defined(function)) {
        buffer_putc(out, '\n');
        return;
    }
    buffer_puts(out, " {\n");
    for (uint32_t i = 0; i < function->slots.count; i++) {
        buffer_puts(out, "    slot ");
        print_slot_name(out, function, i);
        buffer_printf(out, " size=%u align=%u\n", function->slots.items[i].size,
                      function->slots.items[i].align);
    }
    IR_FOREACH_BLOCK (block, function)
        print_block(printer, block);
    buffer_puts(out, "}\n");
}

void ir_print_function(Buffer *out, const IrFunction *function)
{
    print_function(&(Printer){out, function, NULL});
}

static const uint32_t *number_values(const IrFunction *function, Arena *arena)
{
    uint32_t *numbers = ARENA_ZEROED(arena, uint32_t, function->insts.count), count = 0;
    ARRAY_FOREACH (const IrValue, param, &function->params)
        numbers[*param] = ++count;
    IR_FOREACH_BLOCK (block, function)
        IR_FOREACH_INST (value, function, block)
            if (ir_type_of(function, value) != IR_VOID)
                numbers[value] = ++count;
    return numbers;
}

static void print_global(Buffer *out, const IrModule *module, uint32_t index)
{
    enum {
        BYTES_IN_A_LINE = 32
    };
    const IrGlobal *global = &module->globals.items[index];
    buffer_puts(out, "\nglobal ");
    print_global_name(out, module, index);
    buffer_printf(out, " %s size=%u align=%u", ir_space_names[global->space], global->size,
                  global->align);
    if (global->linkage != IR_INTERNAL)
        buffer_puts(out, global->linkage == IR_EXPORTED ? " exported" : " imported");
    uint32_t size = global->bytes ? global->size : 0;
    while (size && !global->bytes[size - 1])
        size--;
    if (!size && !global->relocations.count) {
        buffer_putc(out, '\n');
        return;
    }
    buffer_puts(out, " {\n");
    for (uint32_t i = 0; i < size; i++) {
        bool ends_line = i + 1 == size || (i + 1) % BYTES_IN_A_LINE == 0;
        buffer_printf(out, "%s%02x%s", i % BYTES_IN_A_LINE ? "" : "    \"", global->bytes[i],
                      ends_line    ? "\"\n"
                      : i % 4 == 3 ? " "
                                   : "");
    }
    ARRAY_FOREACH (const IrRelocation, relocation, &global->relocations) {
        buffer_printf(out, "    %u: ", relocation->offset);
        print_global_name(out, module, relocation->global);
        buffer_putc(out, '\n');
    }
    buffer_puts(out, "}\n");
}

static void print_format(Buffer *out, const IrPrintfFormat *format, uint32_t index)
{
    buffer_printf(out, "\nformat @%u", index);
    print_string(out, " ", format->text);
    ARRAY_FOREACH (const IrPrintfArg, arg, &format->args) {
        buffer_putc(out, ',');
        if (arg->string)
            print_string(out, " ", arg->string);
        else
            print_type(out, arg->type, arg->components);
    }
    buffer_putc(out, '\n');
}

void ir_print_module(Buffer *out, const IrModule *module)
{
    buffer_printf(out, IR_TEXT_MAGIC " %d\n%s", IR_TEXT_VERSION,
                  module->flush_denormals ? "flush_denormals\n" : "");
    for (uint32_t i = 0; i < module->globals.count; i++)
        print_global(out, module, i);
    for (uint32_t i = 0; i < module->formats.count; i++)
        print_format(out, &module->formats.items[i], i);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const IrFunction *function = module->functions.items[i];
        Arena *scratch = arena_create(out->arena->job);
        buffer_putc(out, '\n');
        print_function(&(Printer){out, function, number_values(function, scratch)});
        arena_destroy(scratch);
    }
}
