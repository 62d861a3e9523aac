/* cruller stats */
#include "inspect/stats.h"

#include "cli/files.h"
#include "cli/load.h"

static const char help[] =
    "usage: cruller stats [--json] [OPTION]... FILE...\n"
    "\n"
    "Shows what each kernel costs. A FILE is a binary from any compiler, or a source,\n"
    "which is compiled with the options of 'cruller --help'.\n"
    "\n"
    "  instrs, bytes       the size of the code\n"
    "  sgprs, vgprs        scalar and vector registers\n"
    "  s-spills, v-spills  how many of each kind are spilled\n"
    "  lds                 bytes of local memory for a work-group\n"
    "  private, scratch    bytes for a work-item: its variables in memory; those and its spills\n"
    "  waves               how many fit on one SIMD\n";

static bool parse_option(Command *command, void *data)
{
    bool matches = arguments_flag(&command->arguments, "--json");
    *(bool *)data |= matches;
    return matches;
}

typedef struct Gathering {
    Arena *arena;
    StatsRows rows;
    const char *path;
} Gathering;

static void add_file(Command *command, void *data)
{
    Gathering *gathering = data;
    stats_add_binary(gathering->arena, &gathering->rows, gathering->path,
                     command_load_binary(command, gathering->path));
}

static void work(Command *command)
{
    bool wants_json = false;
    command_parse(command, parse_option, &wants_json);
    if (!command->inputs.count)
        command_usage_error(command, "no input file");

    /* One bad file in a corpus doesn't cost the figures of the others. */
    Gathering gathering = {.arena = command->arena};
    unsigned failures = 0;
    for (uint32_t index = 0; index < command->inputs.count; index++) {
        gathering.path = command->inputs.items[index];
        failures += !command_run_apart(command, add_file, &gathering);
    }
    Buffer text = {.arena = command->arena};
    (wants_json ? stats_print_json : stats_print_table)(&text, &gathering.rows);
    if (failures < command->inputs.count)
        command_write_file(command, "-", text.bytes, text.size);
    if (failures)
        job_abandon(command->job);
}

int stats_command(int argc, char **argv)
{
    return command_main(argc, argv, help, work);
}
