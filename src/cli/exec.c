/* cruller exec */
#include "cli/command.h"
#include "cli/installed.h"
#include "opencl/environment.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: cruller exec [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "\n"
    "Runs a host program with Cruller as its only OpenCL driver, so that its kernels\n"
    "are compiled by Cruller and run on the simulator. The exit status is the program's.\n"
    "\n"
    "  --target T             offer only this device; by default there is one for each target\n"
    "  --dump DIR             save each program that is built, with its options, for\n"
    "                         'cruller stats DIR'\n"
    "  --max-instructions N   stop a wave after N instructions; by default the waves of\n"
    "                         a group share 100000000\n"
    "\n"
    "The options in " ENVIRONMENT_OPTIONS " are added to each build.\n";

static void set_variable(Command *command, const char *name, const char *value)
{
    if (setenv(name, value, true))
        job_out_of_memory(command->job);
}

/* The program may change its working folder. */
static const char *prepare_folder(Command *command, const char *folder)
{
    char path[PATH_MAX];
    if ((mkdir(folder, 0777) && errno != EEXIST) ||
        !realpath(arena_printf(command->arena, "%s/", folder), path) || access(path, W_OK))
        job_fail(command->job, NO_LOC, "cannot write to the folder '%s': %s", folder,
                 strerror(errno));
    return arena_string(command->arena, path, strlen(path));
}

/* Returns the folder of --dump, or null. Stops at the program's name. */
static const char *parse_options(Command *command)
{
    Arguments *arguments = &command->arguments;
    const char *dump = NULL, *value;
    uint64_t limit;
    while (*arguments->next && **arguments->next == '-' && !arguments_flag(arguments, "--")) {
        if ((value = arguments_value(arguments, "--dump")))
            dump = value;
        else if (settings_parse_target(&command->settings, arguments))
            set_variable(command, ENVIRONMENT_TARGET, command->settings.target->name);
        else if (arguments_number(arguments, "--max-instructions", 1, INT64_MAX, &limit))
            set_variable(command, ENVIRONMENT_MAX_INSTRUCTIONS,
                         arena_printf(command->arena, "%" PRIu64, limit));
        else
            arguments_refuse(arguments);
    }
    return dump;
}

static void work(Command *command)
{
    const char *dump = parse_options(command);
    const char *const *program = command->arguments.next;
    if (!*program)
        command_usage_error(command, "no program to run");
    command->status_on_failure = EXIT_BAD_INPUT;
    /* No .icd file is used, as its path would tie the files to one place. ocl-icd loads the library
     * that the first variable names. Khronos' loader finds no folder there, and loads the second.
     */
    const char *driver = find_installed(command, "the OpenCL driver", "libcruller-opencl.so");
    set_variable(command, "OCL_ICD_VENDORS", driver);
    set_variable(command, "OCL_ICD_FILENAMES", driver);
    if (dump)
        set_variable(command, ENVIRONMENT_DUMP, prepare_folder(command, dump));
    execvp(*program, (char *const *)program);
    job_fail(command->job, NO_LOC, "cannot run '%s': %s", *program, strerror(errno));
}

/* A --help after the program's name is the program's own. */
static bool asks_for_help(char **argv)
{
    for (char **word = argv + 1; *word && **word == '-' && strcmp(*word, "--") != 0; word++) {
        if (!strcmp(*word, "--help") || !strcmp(*word, "-h"))
            return true;
        word += word[1] && !strchr(*word, '='); /* each option takes a value */
    }
    return false;
}

int exec_command(int argc, char **argv)
{
    return command_main(argc, argv, asks_for_help(argv) ? help : NULL, work);
}
