/* cruller explain */
#include "inspect/explain.h"

#include "cli/files.h"
#include "cli/load.h"

static const char help[] =
    "usage: cruller explain [--kernel NAME] [--top N] [OPTION]... FILE\n"
    "\n"
    "Says why each kernel costs what it does: what limits its waves or its SIMD width, which\n"
    "variables hold the registers where demand peaks, what is spilled or kept in scratch\n"
    "memory, and which branches diverge. A source is compiled with the options of\n"
    "'cruller --help'. A binary from any compiler gives the figures without the names.\n"
    "\n"
    "  --kernel NAME  only this kernel\n"
    "  --top N        list the N largest holders in each table (default: 8)\n";

typedef struct ExplainOptions {
    const char *kernel;
    uint64_t top;
} ExplainOptions;

static bool parse_option(Command *command, void *data)
{
    ExplainOptions *options = data;
    const char *kernel = arguments_value(&command->arguments, "--kernel");
    if (kernel)
        options->kernel = kernel;
    return kernel || arguments_number(&command->arguments, "--top", 0, UINT32_MAX, &options->top);
}

static void work(Command *command)
{
    ExplainOptions options = {.top = 8};
    command_parse(command, parse_option, &options);
    Subject subject = command_load_subject(command, command_only_input(command));
    Buffer text = {.arena = command->arena};
    for (uint32_t index = 0; index < subject.binary->kernels.count; index++) {
        const char *name = subject.binary->kernels.items[index].signature.name;
        if (options.kernel && strcmp(options.kernel, name) != 0)
            continue;
        Arena *arena = arena_create(command->job);
        Inspection inspection = inspection_create(arena, &subject, index);
        buffer_puts(&text, text.size ? "\n" : "");
        explain_print(&text, &inspection, (uint32_t)options.top);
        arena_destroy(arena);
    }
    if (options.kernel && !text.size)
        job_fail(command->job, NO_LOC, "%s has no kernel '%s'", subject.name, options.kernel);
    command_write_file(command, "-", text.bytes, text.size);
}

int explain_command(int argc, char **argv)
{
    return command_main(argc, argv, help, work);
}
