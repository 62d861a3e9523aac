/* The data of `cruller run`: arrays of scalars, and how they are written as text and in files. */
#pragma once

#include "cli/files.h"

typedef struct Data {
    ScalarKind element; /* SCALAR_NONE until something says */
    Buffer bytes;
    const char *shape; /* of the .npy file that it came from, or null */
} Data;

typedef struct Number {
    bool is_float; /* written with a point or an exponent, or as inf or nan */
    bool is_negative, is_hexadecimal;
    uint64_t magnitude; /* of an integer */
    double value;
    float single; /* rounded once, from the text */
} Number;

bool number_parse(const char *text, Number *number);

/* Appends the number as an `element`, or says that it does not fit one. */
bool number_append(Buffer *bytes, ScalarKind element, Number number);

Number number_of_integer(uint64_t magnitude, bool is_negative);
Number number_load(ScalarKind element, const void *bytes);

/* The type of `size` bytes for numbers that nothing else gives a type; SCALAR_NONE if there is
 * none.
 */
ScalarKind scalar_for(size_t size, bool is_float, bool is_signed);

/* A field of a list or a text file. */
typedef struct Field {
    const char *text;
    uint32_t line;
} Field;

typedef ARRAY(Field) Fields;

/* Appends the fields as numbers. Data without a type gets one of `untyped_size` bytes. Returns the
 * first field that is no number of the type, or null. */
const Field *data_append_fields(Data *data, const Fields *fields, size_t untyped_size);

/* Floats read back exactly. Every value is followed by `separator`, and the last by a line end. */
void data_print(Buffer *out, const Data *data, char separator);

/* These choose the format by the name's ending. */
void data_read_file(Command *command, const char *path, Data *data);
void data_write_file(Command *command, const char *path, const Data *data);
bool data_file_needs_type(const char *path);

void data_read_text(Command *command, InputFile file, Data *data);
void data_read_npy(Command *command, InputFile file, Data *data);
void data_write_npy(Buffer *out, const Data *data);
