#include "cli/run_arguments.h"

#include <stdlib.h>

#define MAX_GENERATED_VALUES UINT32_MAX

static const char *describe(const Bindings *bindings, uint32_t position)
{
    const KernelArg *parameter = &bindings->kernel->args.items[position];
    Buffer text = {.arena = bindings->command->arena};
    if (parameter->name)
        buffer_printf(&text, "'%s'", parameter->name);
    else
        buffer_printf(&text, "%u", position);
    if (parameter->type_name)
        buffer_printf(&text, " (%s)", parameter->type_name);
    return buffer_string(&text);
}

PRINTF_LIKE(3, 4)
static _Noreturn void refuse(const Bindings *bindings, uint32_t position, const char *format, ...)
{
    Buffer reason = {.arena = bindings->command->arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&reason, format, args);
    va_end(args);
    command_usage_error(bindings->command, "argument %s: %s", describe(bindings, position),
                        buffer_string(&reason));
}

static uint32_t find_parameter(const Bindings *bindings, const char *arg)
{
    const KernelSignature *kernel = bindings->kernel;
    Buffer known = {.arena = bindings->command->arena};
    for (uint32_t i = 0; i < kernel->args.count; i++) {
        const char *name = kernel->args.items[i].name;
        if ((name && !strcmp(name, arg)) || !strcmp(arena_printf(known.arena, "%u", i), arg))
            return i;
        buffer_printf(&known, "%s%s", i ? ", " : "", describe(bindings, i));
    }
    bool unnamed = kernel->args.count && !kernel->args.items->name;
    command_usage_error(bindings->command, "kernel '%s' has no argument '%s'; %s %s", kernel->name,
                        arg,
                        unnamed ? "the binary records no names, so use the positions" : "it has",
                        known.size ? buffer_string(&known) : "none");
}

static ScalarKind scalar_named(const char *name, size_t length)
{
    for (ScalarKind kind = SCALAR_I8; kind < SCALAR_KIND_COUNT; kind++)
        if (strlen(scalar_name(kind)) == length && !memcmp(scalar_name(kind), name, length))
            return kind;
    return SCALAR_NONE;
}

static bool is_buffer(const KernelArg *parameter)
{
    return parameter->kind == ARG_GLOBAL_POINTER || parameter->kind == ARG_CONSTANT_POINTER;
}

/* Whether the value is PREFIX:N. */
static bool read_count(const Bindings *bindings, uint32_t position, const char *prefix,
                       size_t *count)
{
    const char *value = bindings->values[position];
    Number number;
    if (strncmp(value, prefix, strlen(prefix)) != 0)
        return false;
    if (!number_parse(value + strlen(prefix), &number) || number.is_float || number.is_negative ||
        !number.magnitude || number.magnitude > MAX_GENERATED_VALUES)
        refuse(bindings, position, "'%s' needs a count from 1 to %u after the colon", value,
               MAX_GENERATED_VALUES);
    *count = number.magnitude;
    return true;
}

/* SplitMix64. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static void append_random(Data *data, uint64_t *state)
{
    uint64_t bits = next_random(state);
    unsigned precision = data->element == SCALAR_F16 ? 11 : data->element == SCALAR_F32 ? 24 : 53;
    double fraction = (double)(bits >> (64 - precision)) / (double)(UINT64_C(1) << precision);
    if (scalar_is_float(data->element))
        number_append(&data->bytes, data->element,
                      (Number){.value = fraction, .single = (float)fraction});
    else
        buffer_append(&data->bytes, &bits, scalar_bytes(data->element));
}

/* A binary may record only a typedef's name. Another argument of that type may have shown what it
 * is; if not, the values are taken as ints. */
static void settle_type(const Bindings *bindings, uint32_t position)
{
    const KernelArg *parameters = bindings->kernel->args.items;
    const char *name = parameters[position].type_name;
    Data *data = &bindings->data[position];
    for (uint32_t i = 0; i < bindings->kernel->args.count && name && !data->element; i++)
        if (parameters[i].type_name && !strcmp(parameters[i].type_name, name))
            data->element = bindings->data[i].element;
    if (data->element)
        return;
    data->element = data->bytes.size % sizeof(int32_t) ? SCALAR_U8 : SCALAR_I32;
    diagnose(&bindings->command->job->diagnostics, SEVERITY_WARNING, NO_LOC,
             "argument %s has no known element type and is taken as %s; --type %u=TYPE sets one",
             describe(bindings, position), scalar_name(data->element), position);
}

static bool is_generated(const char *value)
{
    return !strncmp(value, "zeros:", 6) || !strncmp(value, "range:", 6) ||
           !strncmp(value, "random:", 7);
}

static void generate(const Bindings *bindings, uint32_t position)
{
    Data *data = &bindings->data[position];
    uint64_t state = (uint64_t)position << 32;
    size_t count = 0;
    settle_type(bindings, position);
    if (read_count(bindings, position, "zeros:", &count)) {
        buffer_fill(&data->bytes, 0, count * scalar_bytes(data->element));
    } else if (read_count(bindings, position, "random:", &count)) {
        while (count--)
            append_random(data, &state);
    } else if (read_count(bindings, position, "range:", &count)) {
        for (uint64_t i = 0; i < count; i++) {
            /* Narrow integers wrap. */
            if (scalar_is_float(data->element))
                number_append(&data->bytes, data->element, number_of_integer(i, false));
            else
                buffer_append(&data->bytes, &i, scalar_bytes(data->element));
        }
    }
}

static void append_fields(const Bindings *bindings, uint32_t position, Data *data,
                          const Fields *fields, size_t untyped_size)
{
    const Field *bad = data_append_fields(data, fields, untyped_size);
    if (bad)
        refuse(bindings, position, "'%s' is not a number of type %s", bad->text,
               scalar_name(data->element));
}

/* A structure's members, each at its own alignment: ints and floats, unless written TYPE:NUMBER. */
static void append_members(const Bindings *bindings, uint32_t position, const Fields *fields)
{
    Buffer *bytes = &bindings->data[position].bytes;
    size_t widest = 1;
    ARRAY_FOREACH (Field, field, fields) {
        size_t length = strcspn(field->text, ":");
        Data member = {.bytes.arena = bytes->arena};
        if (field->text[length]) {
            member.element = scalar_named(field->text, length);
            if (!member.element)
                refuse(bindings, position,
                       "'%s' is none of TYPE:NUMBER, zeros:N, range:N, random:N and local:BYTES",
                       field->text);
            field->text += length + 1;
        }
        append_fields(bindings, position, &member, &(Fields){field, 1, 1}, sizeof(int32_t));
        buffer_fill(bytes, 0, -bytes->size % member.bytes.size);
        buffer_append(bytes, member.bytes.bytes, member.bytes.size);
        widest = MAX(widest, member.bytes.size);
    }
    buffer_fill(bytes, 0, -bytes->size % widest);
}

static void read_list(const Bindings *bindings, uint32_t position)
{
    Arena *arena = bindings->command->arena;
    const KernelArg *parameter = &bindings->kernel->args.items[position];
    const char *value = bindings->values[position];
    Data *data = &bindings->data[position];
    Fields fields = {0};
    for (char *rest = arena_string(arena, value, strlen(value)), *text;
         (text = strsep(&rest, ","));)
        ARRAY_PUSH(arena, &fields, (Field){.text = text + strspn(text, " ")});

    size_t share = is_buffer(parameter) ? sizeof(int32_t) : parameter->size / fields.count;
    bool shares_evenly = is_buffer(parameter) || (share * fields.count == parameter->size &&
                                                  scalar_for(share, false, true));
    bool are_words = !is_buffer(parameter) && share == sizeof(int32_t);
    if (strchr(value, ':') || (!data->element && (!shares_evenly || are_words)))
        append_members(bindings, position, &fields);
    else
        append_fields(bindings, position, data, &fields, share);
}

static void bind_by_value(const Bindings *bindings, uint32_t position)
{
    const KernelArg *parameter = &bindings->kernel->args.items[position];
    Data *data = &bindings->data[position];
    size_t given = data->bytes.size, element_size = scalar_bytes(parameter->element);
    if (parameter->components == 3 && given == 3 * element_size)
        buffer_fill(&data->bytes, 0, element_size);
    if (data->bytes.size == parameter->size)
        bindings->args[position] = (LaunchArg){.size = parameter->size, .bytes = data->bytes.bytes};
    else if (element_size && given % element_size == 0)
        refuse(bindings, position, "it takes %u number%s, not %zu", parameter->components,
               parameter->components == 1 ? "" : "s", given / element_size);
    else
        refuse(
            bindings, position,
            "it has %u bytes, but the value makes %zu; write members as TYPE:NUMBER, or use @FILE",
            parameter->size, given);
}

static void bind(const Bindings *bindings, uint32_t position)
{
    const KernelArg *parameter = &bindings->kernel->args.items[position];
    const char *value = bindings->values[position];
    LaunchArg *arg = &bindings->args[position];
    Data *data = &bindings->data[position];
    arg->buffer = LAUNCH_NULL_BUFFER;
    bool gives_local = read_count(bindings, position, "local:", &arg->size);
    if (gives_local != (parameter->kind == ARG_LOCAL_POINTER))
        refuse(bindings, position,
               gives_local ? "only a local pointer takes local:BYTES"
                           : "a local pointer takes local:BYTES");
    if (gives_local || (is_buffer(parameter) && !strcmp(value, "null")))
        return;

    if (*value == '@')
        data_read_file(bindings->command, value + 1, data);
    else if (is_generated(value))
        generate(bindings, position);
    else
        read_list(bindings, position);
    if (!is_buffer(parameter)) {
        bind_by_value(bindings, position);
        return;
    }
    arg->buffer = position;
    bindings->buffers[position] = (LaunchBuffer){data->bytes.bytes, data->bytes.size};
}

static void assign(const Bindings *bindings, const Assignments *values, const Assignments *types)
{
    ARRAY_FOREACH (const Assignment, value, values) {
        uint32_t position = find_parameter(bindings, value->arg);
        if (bindings->values[position])
            refuse(bindings, position, "it is given twice");
        bindings->values[position] = value->text;
    }
    for (uint32_t i = 0; i < bindings->kernel->args.count; i++) {
        ScalarKind element = bindings->kernel->args.items[i].element;
        bindings->data[i] = (Data){.element = element == SCALAR_BOOL ? SCALAR_U8 : element,
                                   .bytes.arena = bindings->command->arena};
        const char *name = bindings->kernel->args.items[i].name;
        if (!bindings->values[i])
            refuse(bindings, i, "it is missing; give it with --arg %s=VALUE",
                   name ? name : arena_printf(bindings->command->arena, "%u", i));
    }
    ARRAY_FOREACH (const Assignment, type, types) {
        uint32_t position = find_parameter(bindings, type->arg);
        bindings->data[position].element = scalar_named(type->text, strlen(type->text));
        if (!bindings->data[position].element)
            refuse(bindings, position, "'%s' is not a scalar type of OpenCL C", type->text);
    }
}

Bindings bind_arguments(Command *command, const KernelSignature *kernel, const Assignments *values,
                        const Assignments *types)
{
    uint32_t count = kernel->args.count;
    Bindings bindings = {.command = command,
                         .kernel = kernel,
                         .values = ARENA_ZEROED(command->arena, const char *, count + 1),
                         .data = ARENA_ZEROED(command->arena, Data, count + 1),
                         .args = ARENA_ZEROED(command->arena, LaunchArg, count + 1),
                         .buffers = ARENA_ZEROED(command->arena, LaunchBuffer, count + 1)};
    assign(&bindings, values, types);
    /* Generated values come last, as they may take their type from the others. */
    for (unsigned generated = 0; generated < 2; generated++)
        for (uint32_t i = 0; i < count; i++)
            if (is_generated(bindings.values[i]) == generated)
                bind(&bindings, i);
    return bindings;
}

const Data *bound_buffer(const Bindings *bindings, const char *option, const char *arg,
                         bool needs_type)
{
    uint32_t position = find_parameter(bindings, arg);
    if (!is_buffer(&bindings->kernel->args.items[position]) ||
        bindings->args[position].buffer == LAUNCH_NULL_BUFFER)
        refuse(bindings, position, "%s needs a global or constant buffer", option);
    if (needs_type)
        settle_type(bindings, position);
    return &bindings->data[position];
}
