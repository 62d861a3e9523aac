/* cruller run */
#include "cli/load.h"
#include "cli/run_arguments.h"
#include "cli/run_opencl.h"
#include "ir/interpret.h"
#include "sim/dispatch.h"

#include <inttypes.h>

static const char help[] =
    "usage: cruller run FILE --global X[,Y,Z] [--arg ARG=VALUE]... [OPTION]...\n"
    "\n"
    "Runs a kernel on the simulator. FILE is a binary from any compiler, or a source,\n"
    "which is compiled with the options of 'cruller --help'.\n"
    "\n"
    "  --kernel NAME          which kernel, if there are several\n"
    "  --global X[,Y,Z]       work-items in all\n"
    "  --local X[,Y,Z]        work-items in a group; by default what suits the kernel\n"
    "  --offset X[,Y,Z]       the global id of the first work-item\n"
    "  --arg ARG=VALUE        ARG is a parameter's name, or its position from 0\n"
    "  --type ARG=TYPE        its element type (uchar, float...), where a binary has none\n"
    "  --print ARG            afterwards, write the buffer's values on one line\n"
    "  --save ARG=FILE        or save them: .npy, .txt, .csv or .tsv, else raw bytes\n"
    "  --profile FILE.json    write the wave instructions executed and the modelled cycles\n"
    "  --max-instructions N   stop a wave after N instructions; by default the waves of\n"
    "                         a group share 100000000\n"
    "  --perturb SEED         make approximate instructions err as far as they may\n"
    "  --interpret            run a source's IR instead of machine code\n"
    "  --device opencl[:N]    hand the binary to an installed OpenCL driver instead: to the\n"
    "                         first GPU that takes it, or to device N\n"
    "  -j N                   threads\n"
    "\n"
    "A VALUE is one of these. N counts scalars, also in a buffer of vectors.\n"
    "\n"
    "  7  -0.5  0xff  1,2,3   a number or a list, for a scalar, vector, structure or buffer\n"
    "  char:1,double:2.5      members of a structure that are not ints or floats\n"
    "  zeros:N  range:N       N zeroes; 0 to N-1\n"
    "  random:N               the same each time: floats from 0 to 1, or any integers\n"
    "  @FILE                  .npy, .txt, .csv or .tsv, else raw bytes\n"
    "  local:BYTES            the memory for a local pointer\n"
    "  null                   a null pointer\n";

typedef struct Sizes {
    unsigned count;
    uint64_t along[3];
} Sizes;

typedef struct RunOptions {
    const char *kernel, *profile;
    Sizes global, local, offset;
    Assignments values, types, saves;
    StringArray prints;
    uint64_t instruction_limit, perturb_seed;
    bool interpret, uses_opencl;
    uint32_t device;
} RunOptions;

/* A kernel of a binary, or of a module to interpret. */
typedef struct Runnable {
    BinaryKernel kernel;
    const Binary *binary;
    uint32_t index;
    const IrFunction *function;
} Runnable;

typedef ARRAY(Runnable) Runnables;

static bool parse_sizes(Command *command, const char *option, uint64_t least, uint64_t most,
                        Sizes *sizes)
{
    const char *value = arguments_value(&command->arguments, option);
    if (!value)
        return false;
    *sizes = (Sizes){0};
    char *rest = arena_string(command->arena, value, strlen(value));
    for (const char *text; (text = strsep(&rest, ","));) {
        Number number;
        if (sizes->count == 3 || !number_parse(text, &number) || number.is_float ||
            number.is_negative || number.magnitude < least || number.magnitude > most)
            command_usage_error(command,
                                "%s takes one to three numbers from %" PRIu64 " to %" PRIu64
                                " with commas between, not '%s'",
                                option, least, most, value);
        sizes->along[sizes->count++] = number.magnitude;
    }
    return true;
}

static bool parse_assignment(Command *command, const char *option, const char *right_side,
                             Assignments *assignments)
{
    const char *value = arguments_value(&command->arguments, option);
    if (!value)
        return false;
    size_t length = strcspn(value, "=");
    if (!length || !value[length] || !value[length + 1])
        command_usage_error(command, "%s takes ARG=%s, not '%s'", option, right_side, value);
    ARRAY_PUSH(command->arena, assignments,
               (Assignment){arena_string(command->arena, value, length), value + length + 1});
    return true;
}

static bool parse_text(Command *command, const char *option, const char **text)
{
    const char *value = arguments_value(&command->arguments, option);
    *text = value ? value : *text;
    return value;
}

static bool parse_device(Command *command, RunOptions *options)
{
    const char *value = arguments_value(&command->arguments, "--device");
    if (!value)
        return false;
    Number number = {.magnitude = ANY_OPENCL_DEVICE};
    size_t prefix = strlen("opencl:");
    bool is_numbered = !strncmp(value, "opencl:", prefix) &&
                       number_parse(value + prefix, &number) && !number.is_float &&
                       !number.is_negative && number.magnitude < ANY_OPENCL_DEVICE;
    options->uses_opencl = is_numbered || !strcmp(value, "opencl");
    if (!options->uses_opencl && strcmp(value, "simulator") != 0)
        command_usage_error(command, "--device takes simulator, opencl or opencl:N, not '%s'",
                            value);
    options->device = (uint32_t)number.magnitude;
    return true;
}

static bool parse_option(Command *command, void *data)
{
    RunOptions *options = data;
    Arguments *arguments = &command->arguments;
    const char *print = arguments_value(arguments, "--print");
    if (print) {
        ARRAY_PUSH(command->arena, &options->prints, print);
        return true;
    }
    if (arguments_flag(arguments, "--interpret"))
        return options->interpret = true;
    return parse_device(command, options) || parse_text(command, "--kernel", &options->kernel) ||
           parse_text(command, "--profile", &options->profile) ||
           parse_sizes(command, "--global", 1, UINT32_MAX, &options->global) ||
           parse_sizes(command, "--local", 1, UINT32_MAX, &options->local) ||
           parse_sizes(command, "--offset", 0, INT64_MAX, &options->offset) ||
           parse_assignment(command, "--arg", "VALUE", &options->values) ||
           parse_assignment(command, "--type", "TYPE", &options->types) ||
           parse_assignment(command, "--save", "FILE", &options->saves) ||
           arguments_number(arguments, "--max-instructions", 1, INT64_MAX,
                            &options->instruction_limit) ||
           arguments_number(arguments, "--perturb", 1, INT64_MAX, &options->perturb_seed);
}

static void check_options(Command *command, const RunOptions *options, const char *input)
{
    if (!options->global.count)
        command_usage_error(command, "--global is missing: how many work-items are to run?");
    if (options->local.count > options->global.count ||
        options->offset.count > options->global.count)
        command_usage_error(command,
                            "--local and --offset can't have more dimensions than --global");
    if (options->uses_opencl && (options->interpret || options->profile || options->perturb_seed ||
                                 options->instruction_limit))
        command_usage_error(command, "--interpret, --profile, --perturb and --max-instructions "
                                     "don't go with --device opencl");
    bool overwrites = options->profile && is_same_regular_file(options->profile, input);
    ARRAY_FOREACH (const Assignment, save, &options->saves)
        overwrites |= is_same_regular_file(save->text, input);
    if (overwrites)
        command_usage_error(command, "an output would overwrite '%s'", input);
}

static Runnables load_kernels(Command *command, const RunOptions *options, const char *input,
                              InputFile *contents)
{
    Runnables all = {0};
    if (!options->interpret) {
        const Binary *binary = command_load_binary_file(command, input, contents);
        for (uint32_t i = 0; i < binary->kernels.count; i++)
            ARRAY_PUSH(command->arena, &all, (Runnable){binary->kernels.items[i], binary, i, NULL});
        return all;
    }
    const IrModule *module = command_load_module(command, input);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const IrFunction *function = module->functions.items[i];
        if (function->kernel)
            ARRAY_PUSH(
                command->arena, &all,
                (Runnable){.kernel = {.signature = *function->kernel,
                                      .max_group_size = kernel_max_group_size(function->kernel)},
                           .function = function});
    }
    return all;
}

static const Runnable *choose_kernel(Command *command, Runnables all, const char *name,
                                     const char *input)
{
    Buffer names = {.arena = command->arena};
    if (!all.count)
        job_fail(command->job, NO_LOC, "%s has no kernel", input);
    ARRAY_FOREACH (const Runnable, runnable, &all) {
        if (name ? !strcmp(runnable->kernel.signature.name, name) : all.count == 1)
            return runnable;
        buffer_printf(&names, "%s%s", names.size ? ", " : "", runnable->kernel.signature.name);
    }
    if (name)
        command_usage_error(command, "%s has no kernel '%s'; it has %s", input, name,
                            buffer_string(&names));
    command_usage_error(command, "choose one of the kernels with --kernel: %s",
                        buffer_string(&names));
}

static void set_sizes(Command *command, const RunOptions *options, const BinaryKernel *kernel,
                      Launch *launch)
{
    launch->dimensions = options->global.count;
    for (unsigned axis = 0; axis < 3; axis++) {
        launch->global_size[axis] = MAX(options->global.along[axis], 1);
        launch->global_offset[axis] = options->offset.along[axis];
        launch->local_size[axis] = MAX(options->local.along[axis], 1);
    }
    if (!options->local.count)
        sim_choose_local_size(kernel, launch);
    command->status_on_failure = EXIT_BAD_USAGE;
    sim_check_launch(command->job, kernel, launch);
    command->status_on_failure = EXIT_BAD_INPUT;
}

typedef struct Execution {
    const Runnable *runnable;
    Launch *launch;
} Execution;

static void execute(Job *job, void *data)
{
    const Execution *execution = data;
    const Runnable *runnable = execution->runnable;
    if (runnable->function)
        ir_interpret(job, runnable->function, execution->launch);
    else
        runnable->binary->format->run(job, runnable->binary, runnable->index, execution->launch);
}

static void simulate(Command *command, const Runnable *runnable, Launch *launch)
{
    bool finished = job_run(command->job, execute, &(Execution){runnable, launch});
    if (launch->printed->size)
        command_write_file(command, "-", launch->printed->bytes, launch->printed->size);
    if (!finished)
        job_abandon(command->job);
}

static void write_profile(Command *command, const char *path, const Launch *launch)
{
    const char *text =
        arena_printf(command->arena,
                     "{\"version\": 1, \"instructions\": %" PRIu64 ", \"cycles\": %" PRIu64
                     ", \"global\": [%u, %u, %u], \"local\": [%u, %u, %u]}\n",
                     launch->instructions, launch->cycles, launch->global_size[0],
                     launch->global_size[1], launch->global_size[2], launch->local_size[0],
                     launch->local_size[1], launch->local_size[2]);
    command_write_file(command, path, text, strlen(text));
}

/* A first pass without `writes` finds mistakes in the options before a long run. */
static void write_buffers(const RunOptions *options, const Bindings *bindings, bool writes)
{
    Command *command = bindings->command;
    for (uint32_t i = 0; i < options->prints.count; i++) {
        const Data *data = bound_buffer(bindings, "--print", options->prints.items[i], true);
        Buffer text = {.arena = command->arena};
        if (writes) {
            data_print(&text, data, ' ');
            command_write_file(command, "-", text.bytes, text.size);
        }
    }
    ARRAY_FOREACH (const Assignment, save, &options->saves) {
        const Data *data =
            bound_buffer(bindings, "--save", save->arg, data_file_needs_type(save->text));
        if (writes)
            data_write_file(command, save->text, data);
    }
}

static void work(Command *command)
{
    RunOptions options = {0};
    const char *const *words = command->arguments.next;
    command_parse(command, parse_option, &options);
    const char *input = command_only_input(command);
    check_options(command, &options, input);
    OpenclRunner *run_on_opencl = options.uses_opencl ? opencl_runner(command, words) : NULL;
    InputFile contents = {0};
    const Runnable *runnable = choose_kernel(
        command, load_kernels(command, &options, input, &contents), options.kernel, input);
    const KernelSignature *signature = &runnable->kernel.signature;
    Bindings bindings = bind_arguments(command, signature, &options.values, &options.types);
    Buffer printed = {.arena = command->arena};
    Launch launch = {.args = bindings.args,
                     .buffers = bindings.buffers,
                     .buffer_count = signature->args.count,
                     .instruction_limit = options.instruction_limit,
                     .threads = command->settings.options.threads,
                     .perturb_seed = options.perturb_seed,
                     .printed = &printed};
    set_sizes(command, &options, &runnable->kernel, &launch);
    write_buffers(&options, &bindings, false);

    if (run_on_opencl)
        run_on_opencl(command, options.device, contents, signature, &launch);
    else
        simulate(command, runnable, &launch);
    write_buffers(&options, &bindings, true);
    if (options.profile)
        write_profile(command, options.profile, &launch);
}

int run_command(int argc, char **argv)
{
    return command_main(argc, argv, help, work);
}
