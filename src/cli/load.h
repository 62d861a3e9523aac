/* Programs for the subcommands that take a source or a finished binary alike. */
#pragma once

#include "cli/files.h"
#include "compiler/compile.h"
#include "inspect/inspection.h"

/* Makes the product of the command's settings from a source. Dumps go to standard error. */
Compilation command_compile(Command *command, const char *path);

/* Opens a binary from any compiler, or compiles a source and opens the result. */
Binary *command_load_binary(Command *command, const char *path);

/* The same, and gives the binary's bytes. */
Binary *command_load_binary_file(Command *command, const char *path, InputFile *contents);

/* The same, with all that a compile can record about its kernels. */
Subject command_load_subject(Command *command, const char *path);

/* A source's IR, for the interpreter: optimised, or with -O0 as the front end made it. */
IrModule *command_load_module(Command *command, const char *path);
