/* A result is one allocation: itself, then records, fields and bytes. It is packed twice, first
 * with nowhere to write, to measure it. */
#include "compiler/result.h"

#include "compiler/figures.h"

#include <stdlib.h>

typedef struct Field {
    const char *key, *text; /* no text for a number */
    int64_t number;
} Field;

typedef struct Records {
    const CrullerRecord *items;
    size_t count;
} Records;

struct CrullerRecord {
    const Field *fields;
    size_t field_count;
    Records arguments;
};

struct CrullerResult {
    CrullerStatus status;
    const char *output, *log;
    size_t output_size;
    Records diagnostics, kernels;
};

typedef struct Packer {
    CrullerRecord *records; /* these three are null while measuring */
    Field *fields;
    char *bytes;
    size_t record_count, field_count, byte_count;
    CrullerRecord *current, unkept;
} Packer;

static const char *put_bytes(Packer *packer, const char *bytes, size_t size)
{
    char *place = packer->bytes ? packer->bytes + packer->byte_count : NULL;
    if (place && size)
        memcpy(place, bytes, size);
    packer->byte_count += size;
    return place;
}

static const char *put_string(Packer *packer, const char *chars, size_t length)
{
    const char *place = put_bytes(packer, chars, length);
    put_bytes(packer, "", 1);
    return place;
}

static Records reserve_records(Packer *packer, size_t count)
{
    Records records = {packer->records ? packer->records + packer->record_count : NULL, count};
    packer->record_count += count;
    return records;
}

static void start_record(Packer *packer, Records records, size_t index)
{
    packer->current = records.items ? (CrullerRecord *)&records.items[index] : &packer->unkept;
    *packer->current =
        (CrullerRecord){.fields = packer->fields ? packer->fields + packer->field_count : NULL};
}

static void add_field(Packer *packer, Field field)
{
    if (packer->fields)
        packer->fields[packer->field_count] = field;
    packer->field_count++;
    packer->current->field_count++;
}

static void add_number(Packer *packer, const char *key, int64_t number)
{
    add_field(packer, (Field){key, NULL, number});
}

static void add_chars(Packer *packer, const char *key, const char *chars, size_t length)
{
    add_field(packer, (Field){key, put_string(packer, chars, length), -1});
}

static void add_text(Packer *packer, const char *key, const char *text)
{
    if (text)
        add_chars(packer, key, text, strlen(text));
}

static void pack_message(Packer *packer, const char *log, const Diagnostic *message)
{
    add_text(packer, "severity", severity_name(message->severity));
    add_chars(packer, "message", log + message->text_at, message->text_length);
    if (!message->column)
        return;
    add_chars(packer, "file", log + message->file_at, message->file_length);
    add_number(packer, "line", message->line);
    add_number(packer, "column", message->column);
}

static void pack_argument(Packer *packer, const KernelArg *argument)
{
    static const char kinds[][9] = {[ARG_GLOBAL_POINTER] = "global",
                                    [ARG_CONSTANT_POINTER] = "constant",
                                    [ARG_LOCAL_POINTER] = "local",
                                    [ARG_VALUE] = "value",
                                    [ARG_STRUCT] = "value"};
    add_text(packer, "kind", kinds[argument->kind]);
    add_text(packer, "name", argument->name);
    add_text(packer, "type", argument->type_name);
    if (argument->element) {
        add_text(packer, "element", scalar_name(argument->element));
        add_number(packer, "components", argument->components);
    }
    add_number(packer, "size", argument->size);
    add_number(packer, "alignment", argument->align);
    add_number(packer, "const", argument->is_const);
    add_number(packer, "restrict", argument->is_restrict);
    add_number(packer, "volatile", argument->is_volatile);
}

static void pack_kernel(Packer *packer, const Target *target, const KernelSummary *kernel)
{
    static const char axes[][13] = {"group_size_x", "group_size_y", "group_size_z"};
    const KernelSignature *signature = kernel->signature;
    add_text(packer, "name", signature->name);
    add_text(packer, "target", target->name);
    add_number(packer, "max_group_size", kernel_max_group_size(signature));
    for (size_t axis = 0; axis < COUNT_OF(axes) && signature->required_group_size[0]; axis++)
        add_number(packer, axes[axis], signature->required_group_size[axis]);
    FOREACH_FIGURE (figure)
        if (stats_has(&kernel->stats, figure))
            add_number(packer, figure->key, stats_get(&kernel->stats, figure));

    Records arguments = reserve_records(packer, signature->args.count);
    packer->current->arguments = arguments;
    for (size_t index = 0; index < arguments.count; index++) {
        start_record(packer, arguments, index);
        pack_argument(packer, &signature->args.items[index]);
    }
}

/* The output comes first, as loaders may read a binary in place. */
static CrullerResult pack(Packer *packer, CrullerStatus status, const Compilation *compilation,
                          const Diagnostics *diagnostics)
{
    CrullerResult result = {.status = status};
    if (status == CRULLER_SUCCESS) {
        result.output_size = compilation->output.size;
        result.output = put_string(packer, compilation->output.bytes, result.output_size);
        result.kernels = reserve_records(packer, compilation->kernels.count);
    }
    for (size_t index = 0; index < result.kernels.count; index++) {
        start_record(packer, result.kernels, index);
        pack_kernel(packer, compilation->settings->target, &compilation->kernels.items[index]);
    }
    result.log = put_bytes(packer, compilation->passes.dump.bytes, compilation->passes.dump.size);
    put_string(packer, diagnostics->text, diagnostics->size);
    result.diagnostics = reserve_records(packer, diagnostics->message_count);
    for (size_t index = 0; index < result.diagnostics.count; index++) {
        start_record(packer, result.diagnostics, index);
        pack_message(packer, diagnostics->text, &diagnostics->messages[index]);
    }
    return result;
}

CrullerResult *result_create(CrullerStatus status, const Compilation *compilation,
                             const Diagnostics *diagnostics)
{
    Packer measure = {0};
    pack(&measure, status, compilation, diagnostics);
    size_t fields_at = sizeof(CrullerResult) + measure.record_count * sizeof(CrullerRecord);
    size_t bytes_at =
        align_up(fields_at + measure.field_count * sizeof(Field), _Alignof(max_align_t));
    CrullerResult *result = malloc(bytes_at + measure.byte_count);
    if (!result)
        return NULL;
    Packer packer = {.records = (CrullerRecord *)(result + 1),
                     .fields = (Field *)((char *)result + fields_at),
                     .bytes = (char *)result + bytes_at};
    *result = pack(&packer, status, compilation, diagnostics);
    return result;
}

void cruller_result_free(CrullerResult *result)
{
    free(result);
}

CrullerStatus cruller_result_status(const CrullerResult *result)
{
    return result ? result->status : CRULLER_OUT_OF_MEMORY;
}

const void *cruller_result_output(const CrullerResult *result, size_t *size)
{
    if (size)
        *size = result ? result->output_size : 0;
    return result ? result->output : NULL;
}

const char *cruller_result_log(const CrullerResult *result)
{
    return result ? result->log : "error: out of memory\n";
}

static const CrullerRecord *record_at(Records records, size_t index)
{
    return index < records.count ? &records.items[index] : NULL;
}

const CrullerRecord *cruller_result_diagnostic(const CrullerResult *result, size_t index)
{
    static const Field fields[] = {{"severity", "error", -1}, {"message", "out of memory", -1}};
    static const CrullerRecord out_of_memory = {.fields = fields, .field_count = COUNT_OF(fields)};
    return record_at(result ? result->diagnostics : (Records){&out_of_memory, 1}, index);
}

const CrullerRecord *cruller_result_kernel(const CrullerResult *result, size_t index)
{
    return result ? record_at(result->kernels, index) : NULL;
}

const CrullerRecord *cruller_kernel_argument(const CrullerRecord *kernel, size_t index)
{
    return kernel ? record_at(kernel->arguments, index) : NULL;
}

static Field field_named(const CrullerRecord *record, const char *key)
{
    for (size_t index = 0; record && index < record->field_count; index++)
        if (!strcmp(record->fields[index].key, key))
            return record->fields[index];
    return (Field){.number = -1};
}

const char *cruller_record_text(const CrullerRecord *record, const char *key)
{
    return field_named(record, key).text;
}

int64_t cruller_record_number(const CrullerRecord *record, const char *key)
{
    return field_named(record, key).number;
}

const char *cruller_record_key(const CrullerRecord *record, size_t index)
{
    return record && index < record->field_count ? record->fields[index].key : NULL;
}
