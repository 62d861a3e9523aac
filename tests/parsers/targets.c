#include "targets.h"

#include "cli/run_data.h"
#include "compiler/compile.h"
#include "inspect/diff.h"
#include "inspect/explain.h"
#include "inspect/formats.h"
#include "ir/interpret.h"
#include "sim/dispatch.h"

enum {
    BUFFER_BYTES = 1024,
    LOCAL_BYTES = 256,
    WORK_ITEMS = 40, /* no whole number of waves */
    INSTRUCTION_LIMIT = 2000,
    MOST_KERNELS = 2
};

static LaunchArg make_argument(Arena *arena, const KernelArg *parameter, uint32_t position)
{
    if (parameter->kind != ARG_VALUE && parameter->kind != ARG_STRUCT)
        return (LaunchArg){.buffer = position, .size = LOCAL_BYTES};
    uint8_t *bytes = arena_zalloc(arena, parameter->size);
    if (parameter->size)
        bytes[0] = WORK_ITEMS;
    return (LaunchArg){.size = parameter->size, .bytes = bytes};
}

/* One work-group with small buffers, which is stopped after a few thousand instructions. */
static Launch short_launch(Arena *arena, const BinaryKernel *kernel)
{
    uint32_t count = kernel->signature.args.count;
    LaunchArg *args = ARENA_UNINIT(arena, LaunchArg, count);
    LaunchBuffer *buffers = ARENA_UNINIT(arena, LaunchBuffer, count);
    for (uint32_t i = 0; i < count; i++) {
        args[i] = make_argument(arena, &kernel->signature.args.items[i], i);
        uint32_t *words = arena_alloc(arena, BUFFER_BYTES);
        for (uint32_t word = 0; word < BUFFER_BYTES / sizeof *words; word++)
            words[word] = word;
        buffers[i] = (LaunchBuffer){words, BUFFER_BYTES};
    }
    Launch launch = {.dimensions = 3,
                     .global_size = {WORK_ITEMS, 1, 1},
                     .args = args,
                     .buffers = buffers,
                     .buffer_count = count,
                     .instruction_limit = INSTRUCTION_LIMIT,
                     .threads = 1,
                     .printed = arena_copy(arena, &(Buffer){.arena = arena}, sizeof(Buffer))};
    sim_choose_local_size(kernel, &launch);
    memcpy(launch.global_size, launch.local_size, sizeof launch.global_size);
    sim_check_launch(arena->job, kernel, &launch);
    return launch;
}

/* An input never gets to read a real file. */
static bool read_header(void *data, Arena *arena, const char *path, const char **text, size_t *size)
{
    static const char header[] = "#ifndef H\n#define H(x, ...) x##__VA_ARGS__ #x\n#endif\n";
    const Input *input = data;
    const char *ending = strrchr(path, '.');
    (void)arena;
    bool is_header = ending && !strcmp(ending, ".h");
    *text = is_header ? header : input->bytes;
    *size = is_header ? strlen(header) : input->size;
    return is_header || strstr(path, "itself");
}

static Settings choose_settings(Arena *arena, Input *input)
{
    static const char *const targets[] = {"gfx1100", "gfx900", "xe-lp", "gen9"};
    static const char *const ways[][3] = {
        {"--verify"},
        {"--verify"},
        {"--verify", "-cl-std=CL2.0"},
        {"--verify", "-O0"},
        {"-g", "-cl-fast-relaxed-math"},
        {"-S", "--max-registers=32"},
        {"--emit=ir", "-cl-std=CL3.0"},
        {"--emit=unoptimised-ir", "-O0"},
    };
    uint32_t choice = hash_u64(input->size) >> 16;
    const char *const *way = ways[choice / COUNT_OF(targets) % COUNT_OF(ways)];
    const char *words[] = {"-j1",  "--target", targets[choice % COUNT_OF(targets)],
                           way[0], way[1],     NULL};
    input->way = arena_printf(arena, "--target %s %s %s", words[2], way[0], way[1] ? way[1] : "");
    Settings settings = settings_default();
    Arguments arguments = {arena, words};
    while (*arguments.next)
        JOB_ASSERT(arena->job, settings_parse_option(&settings, &arguments) ||
                                   settings_parse_product(&settings, &arguments));
    settings.options.read_file = read_header;
    settings.options.read_file_data = input;
    return settings;
}

static void interpret_first_kernel(Arena *arena, const IrModule *module)
{
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const IrFunction *function = module->functions.items[i];
        if (!function->kernel)
            continue;
        BinaryKernel kernel = {.signature = *function->kernel,
                               .max_group_size = kernel_max_group_size(function->kernel)};
        Launch launch = short_launch(arena, &kernel);
        ir_interpret(arena->job, function, &launch);
        return;
    }
}

void fuzz_source(Arena *arena, Input *input)
{
    Settings settings = choose_settings(arena, input);
    Compilation compilation = {
        .settings = &settings, .name = "input", .text = input->bytes, .size = input->size};
    compile(arena->job, &compilation);
    if (settings.product == PRODUCT_IR || settings.product == PRODUCT_UNOPTIMISED_IR)
        interpret_first_kernel(arena, compilation.module);
}

static void print_statistics(Buffer *out, const StatsRows *rows)
{
    stats_print_table(out, rows);
    stats_print_json(out, rows);
    stats_print_csv(out, rows);
}

static void inspect_binary(Job *job, void *data)
{
    Subject subject = {.name = "input", .binary = data};
    Buffer out = {.arena = arena_create(job)};
    StatsRows rows = {0};
    stats_add_binary(out.arena, &rows, subject.name, subject.binary);
    print_statistics(&out, &rows);
    subject.binary->format->disassemble(subject.binary, &out);
    for (uint32_t i = 0; i < MIN(subject.binary->kernels.count, MOST_KERNELS); i++) {
        Inspection inspection = inspection_create(out.arena, &subject, i);
        explain_print(&out, &inspection, 3);
    }
}

void fuzz_binary(Arena *arena, Input *input)
{
    const BinaryFormat *format = binary_format_of(input->bytes, input->size);
    if (!format)
        return;
    Binary *binary = format->open(arena, "input", input->bytes, input->size);
    job_run(arena->job, inspect_binary, binary); /* what can't be shown must not run wild either */
    for (uint32_t i = 0; i < MIN(binary->kernels.count, MOST_KERNELS); i++) {
        Launch launch = short_launch(arena, &binary->kernels.items[i]);
        format->run(arena->job, binary, i, &launch);
    }
}

void fuzz_data(Arena *arena, Input *input)
{
    Command command = {.job = arena->job, .arena = arena};
    ScalarKind element = (ScalarKind)(input->size % SCALAR_KIND_COUNT);
    Data data = {.element = element == SCALAR_BOOL ? SCALAR_NONE : element, .bytes.arena = arena};
    bool is_npy = input->size && input->bytes[0] == '\x93';
    InputFile file = {is_npy ? "input.npy" : "input.csv", input->bytes, input->size};
    input->way = data.element ? scalar_name(data.element) : "no type";
    (is_npy ? data_read_npy : data_read_text)(&command, file, &data);
    Buffer out = {.arena = arena};
    data_print(&out, &data, ' ');
    data_write_npy(&out, &data);
}

void fuzz_statistics(Arena *arena, Input *input)
{
    StatsRows rows = stats_read_json(arena, "input", input->bytes, input->size);
    StatsRows halved = {0};
    for (uint32_t i = 1; i < rows.count; i++) {
        ARRAY_PUSH(arena, &halved, rows.items[i]);
        ARRAY_LAST(&halved).stats.instructions /= 2;
    }
    Buffer out = {.arena = arena};
    print_statistics(&out, &rows);
    diff_print(&out, &rows, &halved, 3);
    diff_print(&out, &halved, &rows, 3);
}
