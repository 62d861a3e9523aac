/* cruller targets */
#include "cli/files.h"

static const char help[] = "usage: cruller targets\n"
                           "\n"
                           "Lists the names that --target takes. The first is the default.\n";

static void work(Command *command)
{
    if (*command->arguments.next)
        command_usage_error(command, "'cruller targets' takes no arguments");
    command_parse(command, NULL, NULL);
    Buffer text = {.arena = command->arena};
    for (size_t index = 0; target_at(index); index++)
        buffer_printf(&text, "%-9s %s\n", target_at(index)->name, target_at(index)->description);
    command_write_file(command, "-", text.bytes, text.size);
}

int targets_command(int argc, char **argv)
{
    return command_main(argc, argv, help, work);
}
