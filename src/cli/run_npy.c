/* NumPy's .npy files of plain numbers: a magic string, a version, a Python dictionary, the data. */
#include "cli/run_data.h"

#include <stdlib.h>

static const char magic[] = "\x93NUMPY";

enum {
    MAGIC_SIZE = sizeof magic - 1,
    LENGTH_AT = MAGIC_SIZE + 2,
    DATA_ALIGNMENT = 64,
};

typedef struct NpyHeader {
    ScalarKind element;
    bool is_big_endian, is_column_major;
    const char *shape;
    size_t count, data_at;
} NpyHeader;

static _Noreturn void refuse(Command *command, InputFile file, const char *reason)
{
    job_fail(command->job, NO_LOC, "%s: %s", file.name, reason);
}

static const char *entry(Command *command, InputFile file, const char *dictionary, const char *key)
{
    const char *at = strstr(dictionary, key);
    at = at ? strchr(at, ':') : NULL;
    if (!at)
        refuse(command, file, "the .npy header is malformed");
    return at + 1 + strspn(at + 1, " ");
}

static void read_element(Command *command, InputFile file, const char *text, NpyHeader *header)
{
    if (strlen(text) > 4 && strchr("'\"", text[0]) && strchr("<>|=", text[1]) &&
        strchr("biuf", text[2])) {
        header->is_big_endian = text[1] == '>';
        header->element = scalar_for(strtoul(text + 3, NULL, 10), text[2] == 'f', text[2] == 'i');
    }
    if (!header->element)
        refuse(
            command, file,
            "the array is not of integers or floats; write other data as raw bytes, by tofile()");
}

static void read_shape(Command *command, InputFile file, const char *text, NpyHeader *header)
{
    size_t length = strspn(text, "(0123456789, ");
    unsigned long_axes = 0;
    if (*text != '(' || text[length] != ')')
        refuse(command, file, "the .npy header is malformed");
    header->shape = arena_string(command->arena, text, length + 1);
    header->count = 1;
    for (char *end; (text += strspn(text, "(, "), *text != ')'); text = end) {
        size_t extent = strtoull(text, &end, 10);
        long_axes += extent > 1;
        if (__builtin_mul_overflow(header->count, extent, &header->count))
            refuse(command, file, "the file is shorter than its shape says");
    }
    if (header->is_column_major && long_axes > 1)
        refuse(command, file,
               "the array is in Fortran order; save numpy.ascontiguousarray() of it, or of its "
               "transpose");
}

static NpyHeader read_header(Command *command, InputFile file)
{
    uint32_t length = 0;
    if (file.size < LENGTH_AT + sizeof length || memcmp(file.bytes, magic, MAGIC_SIZE) != 0)
        refuse(command, file, "not a .npy file");
    size_t length_size = file.bytes[MAGIC_SIZE] == 1 ? 2 : 4;
    memcpy(&length, file.bytes + LENGTH_AT, length_size);
    NpyHeader header = {.data_at = LENGTH_AT + length_size + length};
    if (header.data_at > file.size)
        refuse(command, file, "the .npy header is cut short");
    const char *text = arena_string(command->arena, file.bytes + LENGTH_AT + length_size, length);
    header.is_column_major = *entry(command, file, text, "fortran_order") == 'T';
    read_element(command, file, entry(command, file, text, "descr"), &header);
    read_shape(command, file, entry(command, file, text, "shape"), &header);
    if (header.count > (file.size - header.data_at) / scalar_bytes(header.element))
        refuse(command, file, "the file is shorter than its shape says");
    return header;
}

/* NumPy makes 64-bit arrays unless told otherwise, so values are converted to the kernel's type. */
void data_read_npy(Command *command, InputFile file, Data *data)
{
    NpyHeader header = read_header(command, file);
    size_t size = scalar_bytes(header.element);
    data->shape = header.shape;
    data->element = data->element ? data->element : header.element;
    for (size_t index = 0; index < header.count; index++) {
        char bytes[sizeof(uint64_t)];
        for (size_t i = 0; i < size; i++)
            bytes[i] = file.bytes[header.data_at + index * size +
                                  (header.is_big_endian ? size - 1 - i : i)];
        if (data->element == header.element)
            buffer_append(&data->bytes, bytes, size);
        else if (!number_append(&data->bytes, data->element, number_load(header.element, bytes)))
            job_fail(command->job, NO_LOC,
                     "%s: element %zu of this %s array is not a number of type %s", file.name,
                     index, scalar_name(header.element), scalar_name(data->element));
    }
}

void data_write_npy(Buffer *out, const Data *data)
{
    unsigned size = scalar_bytes(data->element);
    size_t count = data->bytes.size / size;
    const char *dictionary =
        arena_printf(out->arena, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': %s, }",
                     size == 1 ? '|' : '<',
                     scalar_is_float(data->element)            ? 'f'
                     : scalar_is_signed_integer(data->element) ? 'i'
                                                               : 'u',
                     size, data->shape ? data->shape : arena_printf(out->arena, "(%zu,)", count));
    size_t start = LENGTH_AT + sizeof(uint16_t);
    uint16_t length = align_up(start + strlen(dictionary) + 1, DATA_ALIGNMENT) - start;
    buffer_puts(out, magic);
    buffer_append(out, "\1\0", 2);
    buffer_append(out, &length, sizeof length);
    buffer_printf(out, "%-*s\n", length - 1, dictionary);
    buffer_append(out, data->bytes.bytes, count * size);
}
