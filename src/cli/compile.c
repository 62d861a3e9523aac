/* cruller FILE: the command without a subcommand's name. */
#include "cli/files.h"
#include "cli/load.h"

#include <unistd.h>

static const char help[] =
    "Cruller compiles GPU kernels to machine code, and runs them on a simulator.\n"
    "\n"
    "usage: cruller [OPTION]... FILE        compile OpenCL C, SPIR-V, LLVM IR or Cruller IR\n"
    "       cruller run FILE ...            run a kernel on the simulator\n"
    "       cruller exec -- PROGRAM ...     run an OpenCL host program on the simulator\n"
    "       cruller stats FILE...           show each kernel's size, registers and waves\n"
    "       cruller diff BEFORE AFTER       compare two outputs of 'stats --json'\n"
    "       cruller explain FILE            say what limits each kernel, and which variables\n"
    "       cruller report FILE -o OUT      write that, with source and assembly, as a web page\n"
    "       cruller disasm FILE             show a binary's instructions\n"
    "       cruller targets                 list the targets\n"
    "\n"
    "Each subcommand has its own --help. '-' is standard input or output.\n"
    "\n"
    "What to make:\n"
    "  -o FILE              write here (default: NAME.hsaco or NAME.zebin; NAME.s with -S)\n"
    "  -E                   only preprocess\n"
    "  -S                   write assembly\n"
    "  -fsyntax-only        only check the source\n"
    "  --emit=VIEW          print unoptimised-ir, ir, cfg, divergence, liveness, machine or asm\n"
    "  -MD, -MF FILE        also write a make rule that lists the included files\n"
    "  --version            print Cruller's version\n"
    "\n"
    "How to compile:\n"
    "  --target T, -mcpu=T  the GPU to compile for (default: gfx1100)\n"
    "  -D NAME[=BODY], -U NAME, -I FOLDER, -include FILE\n"
    "  -cl-std=VERSION      CL1.0, CL1.1, CL1.2 (the default), CL2.0 or CL3.0\n"
    "  -cl-fast-relaxed-math, -cl-unsafe-math-optimizations, -cl-finite-math-only,\n"
    "  -cl-no-signed-zeros, -cl-mad-enable, -cl-denorms-are-zero, -cl-single-precision-constant,\n"
    "  -cl-fp32-correctly-rounded-divide-sqrt, -cl-opt-disable\n"
    "                       as for clBuildProgram\n"
    "  --spec ID=VALUE      set a SPIR-V specialisation constant\n"
    "  -O0                  do not optimise; -O1 to -O3 are all the default\n"
    "  -g                   add a line table, so that a fault names its source line\n"
    "  -w, -Werror          drop warnings, or make them errors\n"
    "  -j N                 use N threads (default: one a processor)\n"
    "  --color=WHEN         never, always or auto\n"
    "\n"
    "For finding faults:\n"
    "  --verify             check the IR after each pass, and prove the register allocation\n"
    "  --print-after=PASS   dump the IR after a pass, or after all\n"
    "  --disable-pass=PASS  leave out an optional pass\n"
    "  --time-passes        show where the time goes\n"
    "  --simd N             lanes to an Intel thread: 8, 16 or 32 (default: as many as fit)\n"
    "  --max-registers=N    use at most N per-lane registers, and spill the rest\n"
    "  --max-flags=N        likewise for Intel's flag registers\n"
    "  --force-waits        wait for each memory access at once\n"
    "\n"
    "Exit status: 0 done, 1 bad input or a kernel's fault, 2 bad usage.\n";

typedef struct Outputs {
    const char *product, *rule;
    bool wants_rule, wants_assembly_file;
} Outputs;

static bool parse_path(Arguments *arguments, const char *name, const char **path)
{
    const char *value = arguments_value(arguments, name);
    if (value && (*path || !*value))
        job_fail(arguments->arena->job, NO_LOC, "%s takes one file's name, once", name);
    if (value)
        *path = value;
    return value;
}

static bool parse_option(Command *command, void *data)
{
    Outputs *outputs = data;
    Arguments *arguments = &command->arguments;
    outputs->wants_assembly_file |= !strcmp(*arguments->next, "-S");
    if (arguments_flag(arguments, "-MD")) {
        outputs->wants_rule = true;
        return true;
    }
    return parse_path(arguments, "-o", &outputs->product) ||
           parse_path(arguments, "-MF", &outputs->rule) || arguments_flag(arguments, "-c") ||
           settings_parse_product(&command->settings, arguments);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *with_ending(Arena *arena, const char *path, const char *ending)
{
    const char *dot = strrchr(base_name(path), '.');
    return arena_printf(arena, "%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path,
                        ending);
}

static void put_for_make(Buffer *rule, const char *path)
{
    for (; *path; path++) {
        if (strchr(" \t#$", *path))
            buffer_putc(rule, *path == '$' ? '$' : '\\');
        buffer_putc(rule, *path);
    }
}

static void write_rule(Command *command, const char *path, const char *goal, const char *input,
                       const StringArray *included)
{
    Buffer rule = {.arena = command->arena};
    put_for_make(&rule, goal);
    buffer_puts(&rule, ": ");
    put_for_make(&rule, strcmp(input, "-") != 0 ? input : "");
    for (uint32_t index = 0; index < included->count; index++) {
        buffer_puts(&rule, " \\\n  ");
        put_for_make(&rule, included->items[index]);
    }
    buffer_putc(&rule, '\n');
    command_write_file(command, path, rule.bytes, rule.size);
}

static void work(Command *command)
{
    Outputs outputs = {0};
    command_parse(command, parse_option, &outputs);
    const char *input = command_only_input(command);
    Product product = command->settings.product;

    const char *ending =
        outputs.wants_assembly_file ? ".s" : command->settings.target->binary_ending;
    const char *goal =
        with_ending(command->arena, strcmp(input, "-") != 0 ? base_name(input) : "a", ending);
    if (!outputs.product)
        outputs.product = product == PRODUCT_BINARY || outputs.wants_assembly_file ? goal : "-";
    else if (strcmp(outputs.product, "-") != 0)
        goal = outputs.product;
    if (outputs.wants_rule && !outputs.rule)
        outputs.rule = with_ending(command->arena, goal, ".d");
    command_refuse_to_overwrite(command, outputs.product, input);
    command_refuse_to_overwrite(command, outputs.rule, input);
    if (product == PRODUCT_BINARY && !strcmp(outputs.product, "-") && isatty(STDOUT_FILENO))
        command_usage_error(command, "a binary is not written to a terminal; -S writes assembly");

    Compilation compilation = command_compile(command, input);
    if (outputs.rule)
        write_rule(command, outputs.rule, goal, input, &compilation.included);
    if (product != PRODUCT_NOTHING)
        command_write_file(command, outputs.product, compilation.output.bytes,
                           compilation.output.size);
}

int compile_command(int argc, char **argv)
{
    return command_main(argc, argv, help, work);
}
