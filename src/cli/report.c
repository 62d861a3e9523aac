/* cruller report */
#include "inspect/report.h"

#include "base/encoding.h"
#include "cli/files.h"
#include "cli/load.h"

static const char help[] =
    "usage: cruller report [--source FILE]... [OPTION]... FILE -o OUT.html\n"
    "\n"
    "Writes one page that works offline: explain's findings, a chart of register pressure,\n"
    "source and assembly side by side, the live registers, and the control flow. FILE is a\n"
    "binary from any compiler, or a source, compiled with the options of 'cruller --help'.\n"
    "\n"
    "  -o FILE        the page to write\n"
    "  --source FILE  a source to show beside a binary that was built with -g\n";

typedef struct ReportOptions {
    const char *output;
    StringArray sources;
} ReportOptions;

static bool parse_option(Command *command, void *data)
{
    ReportOptions *options = data;
    const char *output = arguments_value(&command->arguments, "-o");
    const char *source = output ? NULL : arguments_value(&command->arguments, "--source");
    if (output)
        options->output = output;
    if (source)
        ARRAY_PUSH(command->arena, &options->sources, source);
    return output || source;
}

static void work(Command *command)
{
    ReportOptions options = {0};
    command_parse(command, parse_option, &options);
    const char *input = command_only_input(command);
    if (!options.output)
        command_usage_error(command, "-o must name the page to write");
    command_refuse_to_overwrite(command, options.output, input);
    ReportSources sources = {0};
    for (uint32_t index = 0; index < options.sources.count; index++) {
        command_refuse_to_overwrite(command, options.output, options.sources.items[index]);
        InputFile file = command_read_file(command, options.sources.items[index]);
        text_decode(command->arena, file.name, &file.bytes, &file.size);
        ARRAY_PUSH(command->arena, &sources, (ReportSource){file.name, file.bytes, file.size});
    }
    Subject subject = command_load_subject(command, input);
    if (!subject.binary->kernels.count)
        job_fail(command->job, NO_LOC, "%s has no kernel to report on", subject.name);
    Buffer page = {.arena = command->arena};
    report_write(&page, &subject, &sources);
    command_write_file(command, options.output, page.bytes, page.size);
}

int report_command(int argc, char **argv)
{
    return command_main(argc, argv, help, work);
}
