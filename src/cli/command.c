#include "cli/command.h"

#include "cli/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct Apart {
    Command command;
    void (*work)(Command *command, void *data);
    void *data;
} Apart;

static bool terminal_takes_colour(void)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(no_colour && *no_colour) && !(terminal && !strcmp(terminal, "dumb")) &&
           isatty(STDERR_FILENO);
}

static void run_work(Job *job, void *data)
{
    Apart *apart = data;
    apart->command.job = job;
    apart->command.arena = apart->command.arguments.arena = arena_create(job);
    apart->work(&apart->command, apart->data);
}

static bool run_and_report(Job *job, Apart *apart)
{
    bool succeeded = job_run(job, run_work, apart);
    fflush(stdout);
    fputs(diagnostics_text(&job->diagnostics), stderr);
    return succeeded;
}

bool command_run_apart(const Command *command, void (*work)(Command *copy, void *data), void *data,
                       Arena *arena, const char **messages)
{
    Job job;
    job_init(&job);
    job.diagnostics.colour = command->job->diagnostics.colour;
    bool succeeded = job_run(&job, run_work, &(Apart){*command, work, data});
    *messages = arena_printf(arena, "%s", diagnostics_text(&job.diagnostics));
    job_release(&job);
    return succeeded;
}

typedef struct Subcommand {
    const char *help;
    CommandWork *work;
} Subcommand;

static void help_or_work(Command *command, void *data)
{
    const Subcommand *subcommand = data;
    for (const char *const *word = command->arguments.next; subcommand->help && *word; word++) {
        if (!strcmp(*word, "--help") || !strcmp(*word, "-h")) {
            command->status_on_failure = EXIT_BAD_INPUT;
            command_write_file(command, "-", subcommand->help, strlen(subcommand->help));
            return;
        }
    }
    subcommand->work(command);
}

int command_main(int argc, char **argv, const char *help, CommandWork *work)
{
    /* Never released: the process is about to end, and freeing would only take time. */
    static Job job;
    job_init(&job);
    job.diagnostics.colour = terminal_takes_colour();
    Apart apart = {.command = {.arguments.next = (const char *const *)argv + MIN(argc, 1),
                               .settings = settings_default(),
                               .status_on_failure = EXIT_BAD_USAGE},
                   .work = help_or_work,
                   .data = &(Subcommand){help, work}};
    apart.command.settings.options.read_file = read_included_file;
    if (run_and_report(&job, &apart))
        return EXIT_DONE;
    if (apart.command.status_on_failure == EXIT_BAD_USAGE)
        fprintf(stderr, "Try 'cruller %s%s--help'.\n", *argv, **argv ? " " : "");
    return (int)apart.command.status_on_failure;
}

static bool parse_colour(Command *command)
{
    int choice = arguments_choice(&command->arguments, "--color", "never, always, auto");
    if (choice >= 0)
        command->job->diagnostics.colour = choice == 2 ? terminal_takes_colour() : choice;
    return choice >= 0;
}

void command_parse(Command *command, OptionParser *parser, void *data)
{
    Arguments *arguments = &command->arguments;
    for (bool options_ended = false; *arguments->next;) {
        const char *word = *arguments->next;
        if (options_ended || word[0] != '-' || !word[1])
            ARRAY_PUSH(command->arena, &command->inputs, *arguments->next++);
        else if (arguments_flag(arguments, "--"))
            options_ended = true;
        else if (!(parser && parser(command, data)) &&
                 !settings_parse_option(&command->settings, arguments) && !parse_colour(command))
            arguments_refuse(arguments);
    }
    settings_check(&command->settings, command->job);
    command->status_on_failure = EXIT_BAD_INPUT;
}

void command_usage_error(Command *command, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    diagnose_v(&command->job->diagnostics, SEVERITY_ERROR, NO_LOC, format, args);
    va_end(args);
    command->status_on_failure = EXIT_BAD_USAGE;
    job_abandon(command->job);
}

const char *command_only_input(Command *command)
{
    if (!command->inputs.count)
        command_usage_error(command, "no input file");
    if (command->inputs.count > 1)
        command_usage_error(command, "one input file is expected, but '%s' and '%s' are given",
                            command->inputs.items[0], command->inputs.items[1]);
    return command->inputs.items[0];
}
