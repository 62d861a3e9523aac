/* The programs that `cruller stats` is given, by name or in folders. */
#pragma once

#include "cli/command.h"

/* The command's inputs, with each folder replaced by the programs under it, in order of name. */
StringArray stats_list_inputs(Command *command);

/* Loads a source, a binary, or a corpus's manifest, whose options are added to the command's. */
Binary *stats_load_input(Command *command, const char *path);
