/* The parts of Cruller that the command starts or has loaded. */
#pragma once

#include "cli/command.h"

/* The path of `file`, which lies beside the executable in a build folder, and under lib/ once
 * installed. If it is missing, the job fails with a message that calls it `what`. */
const char *find_installed(Command *command, const char *what, const char *file);
