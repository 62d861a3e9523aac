/* Takes the place of ../run_opencl.c in the statically linked command. */
#include "cli/run_opencl.h"

#include "cli/installed.h"

#include <errno.h>
#include <unistd.h>

OpenclRunner *opencl_runner(Command *command, const char *const *words)
{
    const char *twin = find_installed(command, "the program for --device", "cruller-dynamic");
    StringArray line = {0};
    ARRAY_PUSH(command->arena, &line, twin);
    ARRAY_PUSH(command->arena, &line, "run");
    do
        ARRAY_PUSH(command->arena, &line, *words);
    while (*words++);
    execv(twin, (char *const *)line.items);
    job_fail(command->job, NO_LOC, "cannot run '%s': %s", twin, strerror(errno));
}
