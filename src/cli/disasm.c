/* cruller disasm */
#include "cli/files.h"
#include "cli/load.h"
#include "inspect/live_registers.h"

static const char help[] =
    "usage: cruller disasm [--live] [OPTION]... FILE\n"
    "\n"
    "Shows the instructions of a binary from any compiler. A source is\n"
    "compiled first, with the options of 'cruller --help'.\n"
    "\n"
    "  --live  list each kernel with the registers that are live at each instruction\n";

static bool parse_option(Command *command, void *data)
{
    bool matches = arguments_flag(&command->arguments, "--live");
    *(bool *)data |= matches;
    return matches;
}

static void list_live_registers(const Binary *binary, Buffer *out)
{
    for (uint32_t index = 0; index < binary->kernels.count; index++) {
        KernelCode code = binary->format->describe_code(out->arena, binary, index);
        buffer_puts(out, index ? "\n" : "");
        live_registers_print(out, binary->kernels.items[index].signature.name, &code);
    }
}

static void work(Command *command)
{
    bool wants_live = false;
    command_parse(command, parse_option, &wants_live);
    const Binary *binary = command_load_binary(command, command_only_input(command));
    Buffer listing = {.arena = command->arena};
    (wants_live ? list_live_registers : binary->format->disassemble)(binary, &listing);
    command_write_file(command, "-", listing.bytes, listing.size);
}

int disasm_command(int argc, char **argv)
{
    return command_main(argc, argv, help, work);
}
