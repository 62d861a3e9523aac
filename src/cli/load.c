#include "cli/load.h"

#include "cli/files.h"
#include "inspect/formats.h"

#include <stdio.h>

static void make_product(Job *job, void *compilation)
{
    compile(job, compilation);
}

static void make_module(Job *job, void *compilation)
{
    compile_to_module(job, compilation);
}

static Compilation run_compiler(Command *command, InputFile file, JobWork *work)
{
    Compilation compilation = {
        .settings = &command->settings, .name = file.name, .text = file.bytes, .size = file.size};
    bool succeeded = job_run(command->job, work, &compilation);
    if (compilation.passes.dump.size)
        fwrite(compilation.passes.dump.bytes, 1, compilation.passes.dump.size, stderr);
    if (!succeeded)
        job_abandon(command->job);
    return compilation;
}

Compilation command_compile(Command *command, const char *path)
{
    return run_compiler(command, command_read_file(command, path), make_product);
}

/* A binary records a typedef by its name alone, but the source knows what it stands for. */
static void restore_signatures(Binary *binary, const IrModule *module)
{
    ARRAY_FOREACH (BinaryKernel, kernel, &binary->kernels) {
        for (uint32_t index = 0; index < module->functions.count; index++) {
            const KernelSignature *declared = module->functions.items[index]->kernel;
            if (declared && !strcmp(declared->name, kernel->signature.name))
                kernel->signature = *declared;
        }
    }
}

/* Leaves the binary's bytes in `file`. `compilation` stays empty unless it was a source. */
static Binary *load(Command *command, InputFile *file, Compilation *compilation)
{
    const BinaryFormat *format = binary_format_of(file->bytes, file->size);
    if (format)
        return format->open(command->arena, file->name, file->bytes, file->size);
    *compilation = run_compiler(command, *file, make_product);
    *file = (InputFile){file->name, compilation->output.bytes, compilation->output.size};
    format = binary_format_of(file->bytes, file->size);
    JOB_ASSERT(command->job, format);
    Binary *binary = format->open(command->arena, file->name, file->bytes, file->size);
    restore_signatures(binary, compilation->module);
    return binary;
}

Binary *command_load_binary(Command *command, const char *path)
{
    return command_load_binary_file(command, path, &(InputFile){0});
}

Binary *command_load_binary_file(Command *command, const char *path, InputFile *contents)
{
    *contents = command_read_file(command, path);
    return load(command, contents, &(Compilation){0});
}

Subject command_load_subject(Command *command, const char *path)
{
    command->settings.options.keep_names = command->settings.options.explain = true;
    InputFile file = command_read_file(command, path);
    Compilation compilation = {0};
    const Binary *binary = load(command, &file, &compilation);
    return (Subject){file.name, binary, command->job->diagnostics.sources,
                     compilation.traces.items};
}

IrModule *command_load_module(Command *command, const char *path)
{
    command->settings.product =
        command->settings.options.optimise ? PRODUCT_IR : PRODUCT_UNOPTIMISED_IR;
    InputFile file = command_read_file(command, path);
    if (binary_format_of(file.bytes, file.size))
        command_usage_error(command, "%s is a binary, which has no IR to interpret", file.name);
    return run_compiler(command, file, make_module).module;
}
