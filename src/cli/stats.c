/* cruller stats. Each program is a job of its own, on any thread, so one bad file in a corpus
 * doesn't cost the figures of the others. Rows and messages come out in the order of the inputs. */
#include "inspect/stats.h"

#include "base/parallel.h"
#include "cli/files.h"
#include "cli/stats_inputs.h"

#include <stdio.h>
#include <unistd.h>

#define BAR_WIDTH 40

static const char help[] =
    "usage: cruller stats [--json | --csv] [OPTION]... FILE|FOLDER...\n"
    "\n"
    "Shows what each kernel costs. A FILE is a binary from any compiler, or a source,\n"
    "which is compiled with the options of 'cruller --help'. A FOLDER is searched for\n"
    "both, and may be a corpus from 'cruller exec --dump'.\n"
    "\n"
    "  --json, --csv       write that format, and not a table\n"
    "\n"
    "The columns:\n"
    "  instrs, bytes       the size of the code\n"
    "  sgprs, vgprs        scalar and vector registers\n"
    "  s-spills, v-spills  how many of each kind are spilled\n"
    "  simd, grfs          on Intel, lanes to a thread and registers\n"
    "  r-spills, f-spills  on Intel, spilled registers and flags\n"
    "  lds                 bytes of local memory for a work-group\n"
    "  private, scratch    bytes for a work-item: its variables in memory; those and its spills\n"
    "  waves               how many fit on one SIMD\n";

typedef void StatsPrinter(Buffer *out, const StatsRows *rows);

static bool parse_option(Command *command, void *data)
{
    StatsPrinter **printer = data;
    StatsPrinter *chosen = arguments_flag(&command->arguments, "--json")  ? stats_print_json
                           : arguments_flag(&command->arguments, "--csv") ? stats_print_csv
                                                                          : NULL;
    if (chosen && *printer != stats_print_table && *printer != chosen)
        command_usage_error(command, "only one of --json and --csv may be given");
    if (chosen)
        *printer = chosen;
    return chosen;
}

typedef struct Outcome {
    const Command *command;
    const char *path, *messages;
    Arena *arena; /* of the worker that took it */
    StatsRows rows;
    bool succeeded;
} Outcome;

typedef struct Survey {
    Outcome *outcomes;
    Job *keepers; /* one for each worker, for memory that outlives a program's job */
    Arena **arenas;
    uint32_t count, done;
    bool shows_progress;
} Survey;

static void add_rows(Command *command, void *data)
{
    Outcome *outcome = data;
    stats_add_binary(outcome->arena, &outcome->rows, outcome->path,
                     stats_load_input(command, outcome->path));
}

typedef struct Turn {
    Outcome *outcome;
    Arena **arena;
} Turn;

static void measure(Job *keeper, void *data)
{
    const Turn *turn = data;
    if (!*turn->arena)
        *turn->arena = arena_create(keeper);
    Outcome *outcome = turn->outcome;
    outcome->arena = *turn->arena;
    outcome->succeeded =
        command_run_apart(outcome->command, add_rows, outcome, outcome->arena, &outcome->messages);
}

static void show_progress(Survey *survey)
{
    flockfile(stderr);
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, '#', (size_t)++survey->done * BAR_WIDTH / survey->count);
    if (survey->done < survey->count)
        fprintf(stderr, "\r[%-*s] %u of %u programs", BAR_WIDTH, bar, survey->done, survey->count);
    else
        fputs("\r\033[K", stderr);
    funlockfile(stderr);
}

static void work_on_program(void *data, size_t item, unsigned worker)
{
    Survey *survey = data;
    job_run(&survey->keepers[worker], measure,
            &(Turn){&survey->outcomes[item], &survey->arenas[worker]});
    if (survey->shows_progress)
        show_progress(survey);
}

/* The keepers are never released, as the process ends with the command. */
static Survey survey_programs(Command *command, const StringArray *paths)
{
    Options *options = &command->settings.options;
    unsigned workers =
        MIN(options->threads ? options->threads : parallel_processor_count(), paths->count);
    if (paths->count > 1) {
        options->threads = 1;
        options->read_file = NULL; /* the command's own reader keeps each file mapped */
    }
    Survey survey = {.outcomes = ARENA_UNINIT(command->arena, Outcome, paths->count),
                     .keepers = ARENA_UNINIT(command->arena, Job, workers),
                     .arenas = ARENA_ZEROED(command->arena, Arena *, workers),
                     .count = paths->count,
                     .shows_progress = paths->count > 1 && isatty(STDERR_FILENO)};
    for (uint32_t index = 0; index < paths->count; index++)
        survey.outcomes[index] = (Outcome){
            .command = command, .path = paths->items[index], .messages = "error: out of memory\n"};
    for (unsigned worker = 0; worker < workers; worker++)
        job_init(&survey.keepers[worker]);
    parallel_for(paths->count, workers, work_on_program, &survey);
    return survey;
}

static void work(Command *command)
{
    StatsPrinter *printer = stats_print_table;
    command_parse(command, parse_option, &printer);
    if (!command->inputs.count)
        command_usage_error(command, "no input file");
    StringArray paths = stats_list_inputs(command);
    Survey survey = survey_programs(command, &paths);

    StatsRows rows = {0};
    uint32_t failures = 0;
    for (const Outcome *outcome = survey.outcomes; outcome != survey.outcomes + survey.count;
         outcome++) {
        fputs(outcome->messages, stderr);
        failures += !outcome->succeeded;
        ARRAY_FOREACH (const StatsRow, row, &outcome->rows)
            ARRAY_PUSH(command->arena, &rows, *row);
    }
    Buffer text = {.arena = command->arena};
    printer(&text, &rows);
    if (failures < survey.count)
        command_write_file(command, "-", text.bytes, text.size);
    if (failures)
        job_abandon(command->job);
}

int stats_command(int argc, char **argv)
{
    return command_main(argc, argv, help, work);
}
