/* cruller diff */
#include "inspect/diff.h"

#include "cli/files.h"

static const char help[] =
    "usage: cruller diff [--fail-on-regression] [--top N] BEFORE.json AFTER.json\n"
    "\n"
    "Compares two outputs of 'cruller stats --json'.\n"
    "\n"
    "  --top N               list the N worst and the N best kernels (default: 5)\n"
    "  --fail-on-regression  exit with status 1 if a kernel is lost, or loses waves or SIMD\n"
    "                        width, or gains spills or scratch, or if the code grows in total\n";

typedef struct DiffOptions {
    uint64_t top;
    bool is_gate;
} DiffOptions;

static bool parse_option(Command *command, void *data)
{
    DiffOptions *options = data;
    if (arguments_flag(&command->arguments, "--fail-on-regression"))
        options->is_gate = true;
    else if (!arguments_number(&command->arguments, "--top", 0, UINT32_MAX, &options->top))
        arguments_refuse(&command->arguments);
    return true;
}

static StatsRows read_run(Command *command, const char *path)
{
    InputFile file = command_read_file(command, path);
    return stats_read_json(command->arena, file.name, file.bytes, file.size);
}

static void work(Command *command)
{
    DiffOptions options = {.top = 5};
    command_parse(command, parse_option, &options);
    if (command->inputs.count != 2)
        command_usage_error(command, "two files of statistics are expected, before and after");
    StatsRows before = read_run(command, command->inputs.items[0]);
    StatsRows after = read_run(command, command->inputs.items[1]);
    Buffer text = {.arena = command->arena};
    uint32_t regressions = diff_print(&text, &before, &after, (uint32_t)options.top);
    command_write_file(command, "-", text.bytes, text.size);
    if (regressions && options.is_gate)
        job_fail(command->job, NO_LOC, "'%s' has regressions", command->inputs.items[1]);
}

int diff_command(int argc, char **argv)
{
    return command_main(argc, argv, help, work);
}
