#include "cli/run_data.h"

#include "base/float_bits.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

Number number_of_integer(uint64_t magnitude, bool is_negative)
{
    return (Number){.is_negative = is_negative,
                    .magnitude = magnitude,
                    .value = is_negative ? -(double)magnitude : (double)magnitude,
                    .single = is_negative ? -(float)magnitude : (float)magnitude};
}

bool number_parse(const char *text, Number *number)
{
    const char *digits = text + (*text == '-' || *text == '+');
    bool is_hexadecimal = !strncasecmp(digits, "0x", 2);
    char *end;
    errno = 0;
    *number = number_of_integer(strtoull(digits, &end, is_hexadecimal ? 16 : 10), *text == '-');
    number->is_hexadecimal = is_hexadecimal;
    if (isdigit((unsigned char)*digits) && !*end && !errno)
        return true;
    errno = 0;
    *number = (Number){.is_float = true, .single = strtof(text, NULL)};
    errno = 0;
    number->value = strtod(text, &end);
    bool overflowed = errno && isinf(number->value);
    /* C's suffix, as in 0.5f. */
    end += end != text && !strcasecmp(end, "f") && strpbrk(text, ".eEpP");
    return end != text && !*end && !overflowed;
}

static bool integer_bits(ScalarKind element, Number number, uint64_t *bits)
{
    if (number.is_float) {
        if (number.value != trunc(number.value) || fabs(number.value) > 0x1p53)
            return false;
        number = number_of_integer((uint64_t)fabs(number.value), number.value < 0);
    }
    uint64_t most = low_mask(8 * scalar_bytes(element));
    if (number.is_negative)
        most = scalar_is_signed_integer(element) ? most / 2 + 1 : 0;
    else if (scalar_is_signed_integer(element) && !number.is_hexadecimal)
        most /= 2;
    *bits = number.is_negative ? -number.magnitude : number.magnitude;
    return number.magnitude <= most;
}

bool number_append(Buffer *bytes, ScalarKind element, Number number)
{
    uint64_t bits = element == SCALAR_F16   ? half_to_bits(number.value)
                    : element == SCALAR_F32 ? float_to_bits(number.single)
                                            : double_to_bits(number.value);
    bool fits = scalar_is_float(element)
                    ? isinf(number.value) || !isinf(number_load(element, &bits).value)
                    : integer_bits(element, number, &bits);
    buffer_append(bytes, &bits, scalar_bytes(element));
    return fits;
}

Number number_load(ScalarKind element, const void *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, scalar_bytes(element));
    if (scalar_is_float(element)) {
        double value = element == SCALAR_F16   ? half_from_bits(bits)
                       : element == SCALAR_F32 ? float_from_bits(bits)
                                               : double_from_bits(bits);
        return (Number){.is_float = true, .value = value, .single = (float)value};
    }
    int64_t extended = sign_extend(bits, 8 * scalar_bytes(element));
    bool is_negative = scalar_is_signed_integer(element) && extended < 0;
    return number_of_integer(is_negative ? -(uint64_t)extended : bits, is_negative);
}

ScalarKind scalar_for(size_t size, bool is_float, bool is_signed)
{
    for (ScalarKind kind = SCALAR_I8; kind < SCALAR_KIND_COUNT; kind++)
        if (scalar_bytes(kind) == size && scalar_is_float(kind) == is_float &&
            (is_float || scalar_is_signed_integer(kind) == is_signed))
            return kind;
    return SCALAR_NONE;
}

static ScalarKind infer_element(const Fields *fields, size_t size)
{
    bool any_float = false, any_large = false;
    ARRAY_FOREACH (const Field, field, fields) {
        Number number;
        if (number_parse(field->text, &number)) {
            any_float |= number.is_float;
            any_large |= !number.is_negative && number.magnitude > low_mask(8 * size - 1);
        }
    }
    return scalar_for(size, any_float && size > 1, !any_large);
}

const Field *data_append_fields(Data *data, const Fields *fields, size_t untyped_size)
{
    if (!data->element)
        data->element = infer_element(fields, untyped_size);
    ARRAY_FOREACH (const Field, field, fields) {
        Number number;
        if (!number_parse(field->text, &number) ||
            !number_append(&data->bytes, data->element, number))
            return field;
    }
    return NULL;
}

static void print_float(Buffer *out, ScalarKind element, double value)
{
    char text[32];
    for (int digits = element == SCALAR_F64 ? 15 : element == SCALAR_F32 ? 6 : 5;; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, isnan(value) ? NAN : value);
        /* Readers that go by way of a double must get the same float. */
        double read = strtod(text, NULL);
        if (isnan(value) || element == SCALAR_F16 || read == value ||
            (element == SCALAR_F32 && (float)read == value && strtof(text, NULL) == value))
            break;
    }
    buffer_puts(out, text);
}

void data_print(Buffer *out, const Data *data, char separator)
{
    size_t size = scalar_bytes(data->element);
    for (size_t at = 0; at + size <= data->bytes.size; at += size) {
        Number number = number_load(data->element, data->bytes.bytes + at);
        if (at)
            buffer_putc(out, separator);
        if (number.is_float)
            print_float(out, data->element, number.value);
        else
            buffer_printf(out, "%s%" PRIu64, number.is_negative ? "-" : "", number.magnitude);
    }
    buffer_putc(out, '\n');
}

bool data_file_needs_type(const char *path)
{
    return has_ending(path, ".npy") || has_ending(path, ".txt") || has_ending(path, ".csv") ||
           has_ending(path, ".tsv");
}

void data_read_file(Command *command, const char *path, Data *data)
{
    InputFile file = command_read_file(command, path);
    if (has_ending(path, ".npy"))
        data_read_npy(command, file, data);
    else if (data_file_needs_type(path))
        data_read_text(command, file, data);
    else if (data->element && file.size % scalar_bytes(data->element))
        job_fail(command->job, NO_LOC, "%s: %zu bytes are not a whole number of %s values",
                 file.name, file.size, scalar_name(data->element));
    else
        buffer_append(&data->bytes, file.bytes, file.size);
}

void data_write_file(Command *command, const char *path, const Data *data)
{
    Buffer contents = {.arena = command->arena};
    if (has_ending(path, ".npy"))
        data_write_npy(&contents, data);
    else if (data_file_needs_type(path))
        data_print(&contents, data, '\n');
    else
        contents = data->bytes;
    command_write_file(command, path, contents.bytes, contents.size);
}
