#include "unit/builtins/evaluate.h"

#include "amd/amd.h"
#include "compiler/compile.h"
#include "sim/binary.h"

#define GROUP_SIZE 64
#define PERTURB_SEED 1

enum {
    X,
    Y,
    N,
    BUFFER_COUNT
};

static const char kernel_format[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "typedef %s real;\n"
    "kernel void evaluate(global real *xs, global const real *ys, global const int *ns)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    real x = xs[i], y = ys[i];\n"
    "    int n = ns[i];\n"
    "    xs[i] = %s;\n"
    "}\n";

static void compile_and_run(Arena *arena, const char *source, Launch *launch)
{
    Settings *settings = ARENA_NEW(arena, Settings);
    *settings = settings_default();
    settings->options.verify = true;
    Compilation compilation = {
        .settings = settings, .name = "evaluate.cl", .text = source, .size = strlen(source)};
    compile(arena->job, &compilation);
    Binary *binary = amd_binary_format.open(arena, compilation.name, compilation.output.bytes,
                                            compilation.output.size);
    binary->format->run(arena->job, binary, 0, launch);
}

static void put(const LaunchBuffer *buffer, size_t index, unsigned size, uint64_t bits)
{
    memcpy((char *)buffer->bytes + index * size, &bits, size);
}

void evaluate_samples(Job *job, const Reference *reference, const Format *format, Samples *samples)
{
    Arena *arena = arena_create(job);
    uint32_t work_items = align_up(samples->count, GROUP_SIZE);
    LaunchBuffer buffers[BUFFER_COUNT];
    LaunchArg args[BUFFER_COUNT];
    for (uint32_t i = 0; i < BUFFER_COUNT; i++) {
        size_t size = work_items * (i == N ? sizeof(int32_t) : format->bytes);
        buffers[i] = (LaunchBuffer){arena_zalloc(arena, size), size};
        args[i] = (LaunchArg){.buffer = i};
    }
    for (uint32_t i = 0; i < samples->count; i++) {
        put(&buffers[X], i, format->bytes, format_encode(format, samples->items[i].x));
        put(&buffers[Y], i, format->bytes, format_encode(format, samples->items[i].y));
        put(&buffers[N], i, sizeof(int32_t), samples->items[i].n);
    }
    Launch launch = {.dimensions = 1,
                     .global_size = {work_items, 1, 1},
                     .local_size = {GROUP_SIZE, 1, 1},
                     .args = args,
                     .buffers = buffers,
                     .buffer_count = BUFFER_COUNT,
                     .threads = 1,
                     .perturb_seed = PERTURB_SEED};
    compile_and_run(arena, arena_printf(arena, kernel_format, format->name, reference->expression),
                    &launch);
    for (uint32_t i = 0; i < samples->count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, (char *)buffers[X].bytes + i * format->bytes, format->bytes);
        samples->items[i].result = format_decode(format, bits);
    }
}
