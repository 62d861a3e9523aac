/* cruller disasm */
#include "cli/files.h"
#include "cli/load.h"

static const char help[] = "usage: cruller disasm [OPTION]... FILE\n"
                           "\n"
                           "Shows the instructions of a binary from any compiler. A source is\n"
                           "compiled first, with the options of 'cruller --help'.\n";

static void work(Command *command)
{
    command_parse(command, NULL, NULL);
    const Binary *binary = command_load_binary(command, command_only_input(command));
    Buffer listing = {.arena = command->arena};
    binary->format->disassemble(binary, &listing);
    command_write_file(command, "-", listing.bytes, listing.size);
}

int disasm_command(int argc, char **argv)
{
    return command_main(argc, argv, help, work);
}
