/* A subcommand's files. `-` is standard input or output, and any failure fails the job. */
#pragma once

#include "cli/command.h"

typedef struct InputFile {
    const char *name; /* for messages */
    const char *bytes;
    size_t size;
} InputFile;

InputFile command_read_file(Command *command, const char *path);

/* A regular file is replaced whole or not at all. A device or a pipe is written in place. */
void command_write_file(Command *command, const char *path, const void *bytes, size_t size);

/* In either case of letters. `ending` starts with the dot. */
bool has_ending(const char *path, const char *ending);

/* Whether both paths name one regular file. */
bool is_same_regular_file(const char *path, const char *other);

/* A usage error if they do. `output` may be null. */
void command_refuse_to_overwrite(Command *command, const char *output, const char *input);

FileReader read_included_file;
