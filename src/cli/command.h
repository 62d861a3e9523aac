/* What the subcommands share: one job, the reading of options, and the exit status.
 *
 *     static void work(Command *command)
 *     {
 *         command_parse(command, parse_my_option, &mine);
 *         Binary *binary = command_load_binary(command, command_only_input(command));
 *         ...
 *     }
 *
 *     int my_command(int argc, char **argv) { return command_main(argc, argv, help, work); }
 *
 * Errors unwind by job_fail(), and are printed with any warnings when the work ends. */
#pragma once

#include "compiler/settings.h"
#include "sim/binary.h"

typedef enum ExitStatus {
    EXIT_DONE,
    EXIT_BAD_INPUT, /* or a kernel's fault */
    EXIT_BAD_USAGE,
} ExitStatus;

typedef struct Command {
    Job *job;
    Arena *arena;
    Arguments arguments;
    Settings settings;
    StringArray inputs;
    ExitStatus status_on_failure; /* EXIT_BAD_USAGE until command_parse() returns */
} Command;

typedef void CommandWork(Command *command);

/* Reads one of the subcommand's own options from `command->arguments`, or returns false. */
typedef bool OptionParser(Command *command, void *data);

/* `argv[0]` is the subcommand's name, or empty. With -h or --help, prints any `help` and does no
 * work. */
int command_main(int argc, char **argv, const char *help, CommandWork *work);

/* Reads the whole command line: own options (`parser` may be null), compile options and inputs. */
void command_parse(Command *command, OptionParser *parser, void *data);

_Noreturn void command_usage_error(Command *command, const char *format, ...) PRINTF_LIKE(2, 3);

/* A usage error unless exactly one input was given. */
const char *command_only_input(Command *command);

/* Runs `work` on a copy of the command with a job of its own, whose memory is then freed. Leaves
 * its messages in `arena`, and says whether it succeeded. Any thread may call it. */
bool command_run_apart(const Command *command, void (*work)(Command *copy, void *data), void *data,
                       Arena *arena, const char **messages);

/* The subcommands, each in the file of its name. */
int compile_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int disasm_command(int argc, char **argv);
int exec_command(int argc, char **argv);
int explain_command(int argc, char **argv);
int report_command(int argc, char **argv);
int run_command(int argc, char **argv);
int stats_command(int argc, char **argv);
int targets_command(int argc, char **argv);
