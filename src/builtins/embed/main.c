/* The build's tool that compiles the library and writes it as a C file, in the form that image.h
 * describes. Usage: embed_builtins LIBRARY.cl OUTPUT.c */
#include "base/file.h"
#include "builtins/embed/write.h"
#include "builtins/image.h"
#include "front/clc/clc.h"
#include "ir/cfg.h"
#include "ir/validate.h"
#include "opt/opt.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Embedding {
    const char *source_path, *output_path;
    Arena *arena;
    SourceMap *sources;
    Buffer stream;
    ARRAY(BuiltinEntry) entries;
} Embedding;

static IrModule *compile_library(Job *job, Embedding *embedding, const Options *options,
                                 bool is_double)
{
    static const char *const extensions[] = {"cl_khr_fp16", "cl_khr_fp64", NULL};
    ClcInput input = {.name = embedding->source_path,
                      .options = options,
                      .sources = embedding->sources,
                      .extensions = extensions,
                      .macros =
                          (const char *const[]){is_double ? "PRECISION=53" : "PRECISION=24", NULL},
                      .is_library = true};
    if (!file_read(embedding->arena, input.name, &input.text, &input.size))
        job_fail(job, NO_LOC, "can't read %s: %s", input.name, strerror(errno));
    IrModule *module = clc_compile(job, &input);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        IrFunction *function = module->functions.items[i];
        if (!ir_is_defined(function))
            job_fail(job, NO_LOC, "the library calls '%s'; use TYPED()", function->name);
        ir_sort_blocks(function);
    }
    return module;
}

static bool is_exported(const char *name)
{
    const char *suffix = strrchr(name, '_');
    return suffix &&
           (!strcmp(suffix, "_f16") || !strcmp(suffix, "_f32") || !strcmp(suffix, "_f64"));
}

/* Some GPUs have no doubles. */
static void refuse_doubles(const IrFunction *function)
{
    IR_FOREACH_BLOCK (block, function) {
        IR_FOREACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            if (ir_op_is(inst->op, IR_FLOAT) &&
                (inst->type == IR_B64 || ir_type_of(function, inst->args[0]) == IR_B64))
                job_fail(ir_job(function), inst->loc, "'%s' uses a double", function->name);
        }
    }
}

static void add_functions(Job *job, Embedding *embedding, bool is_double)
{
    Options options = {.language_version = 120,
                       .optimise = true,
                       .correctly_rounded_divide_sqrt = true,
                       .single_precision_constants = !is_double};
    Passes passes = passes_create(embedding->arena, &options);
    IrModule *module = compile_library(job, embedding, &options, is_double);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (!is_exported(module->functions.items[i]->name))
            continue;
        const IrFunction *function = opt_kernel(job, &passes, module->functions.items[i]).items[0];
        JOB_ASSERT(job, function->module == module); /* it calls nothing */
        ir_validate_function(function, "embedding");
        if (!is_double)
            refuse_doubles(function);
        BuiltinEntry entry = {.offset = embedding->stream.size};
        JOB_ASSERT(job, strlen(function->name) < sizeof entry.name);
        memcpy(entry.name, function->name, strlen(function->name));
        ARRAY_PUSH(embedding->arena, &embedding->entries, entry);
        write_function(&embedding->stream, function);
    }
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const BuiltinEntry *)a)->name, ((const BuiltinEntry *)b)->name);
}

/* The stream is a string, which a C compiler reads much faster than a list of numbers. */
static void print_image(FILE *out, const Embedding *embedding)
{
    fputs("#include \"builtins/image.h\"\n\nconst BuiltinEntry builtin_entries[] = {\n", out);
    ARRAY_FOREACH (const BuiltinEntry, entry, &embedding->entries)
        fprintf(out, "    {\"%s\", %u},\n", entry->name, entry->offset);
    fputs("};\nconst uint32_t builtin_entry_count = COUNT_OF(builtin_entries);\n\n", out);
    fputs("const uint8_t builtin_stream[] = \"", out);
    for (size_t i = 0; i < embedding->stream.size; i++)
        fprintf(out, "%s\\%o", i % 24 ? "" : "\"\n\"", (uint8_t)embedding->stream.bytes[i]);
    fputs("\";\n", out);
}

static void embed(Job *job, void *data)
{
    Embedding *embedding = data;
    embedding->stream.arena = embedding->arena = arena_create(job);
    job->diagnostics.sources = embedding->sources = source_map_create(embedding->arena);
    job->diagnostics.warnings_are_errors = true;
    add_functions(job, embedding, false);
    add_functions(job, embedding, true);
    qsort(embedding->entries.items, embedding->entries.count, sizeof(BuiltinEntry),
          compare_entries);

    FILE *out = fopen(embedding->output_path, "w");
    if (out)
        print_image(out, embedding);
    if (!out || (ferror(out) | fclose(out)))
        job_fail(job, NO_LOC, "can't write %s: %s", embedding->output_path, strerror(errno));
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s LIBRARY.cl OUTPUT.c\n", argv[0]);
        return 2;
    }
    Embedding embedding = {.source_path = argv[1], .output_path = argv[2]};
    Job job;
    job_init(&job);
    bool succeeded = job_run(&job, embed, &embedding);
    fputs(diagnostics_text(&job.diagnostics), stderr);
    job_release(&job);
    return succeeded ? 0 : 1;
}
