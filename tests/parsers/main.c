/* The libFuzzer program: `fuzz_parsers --parser=NAME [--findings=FOLDER] LIBFUZZER-ARGUMENT...`.
 *
 * Besides what the sanitizers report, it is a finding when an input gives an internal error, asks
 * for a gigabyte at once, or takes too long. With a folder, findings that leave the process sound
 * are saved there, one for each message, and the search goes on. */
#include "mutate.h"
#include "targets.h"

#include "front/llvm/llvm.h"
#include "front/spirv/spirv.h"
#include "inspect/formats.h"
#include "intel/intel.h"
#include "ir/text.h"

#include <ctype.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

/* Of CPU time, so that a busy machine finds nothing false. The sanitizers cost a factor of 30. */
#define SECONDS_FOR_AN_INPUT 60

typedef struct Parser {
    const char *name;
    FuzzTarget *target;
    Mutator *mutator;
} Parser;

static const Parser parsers[] = {
    {"opencl-c", fuzz_source, mutate_text},
    {"spirv", fuzz_source, mutate_spirv},
    {"llvm-ir", fuzz_source, mutate_text},
    {"ir-text", fuzz_source, mutate_text},
    {"code-object", fuzz_binary, mutate_in_place},
    {"zebin", fuzz_binary, mutate_in_place},
    {"data", fuzz_data, mutate_text},
    {"statistics", fuzz_statistics, mutate_text},
};

static const Parser *parser;
static const char *findings_folder;
static Input input;

/* NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl*) */
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most_size, unsigned seed);
const char *__asan_default_options(void);
void __ubsan_on_report(void);
void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
                                     unsigned *line, unsigned *column, char **address);

const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=1024:malloc_context_size=0:"
           "quarantine_size_mb=16:detect_stack_use_after_return=0";
}
/* NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl*) */

static void report_finding(const char *message)
{
    int length = (int)strcspn(message, "\n");
    uint64_t hash = 0;
    for (int i = 0; i < length; i++)
        hash = isdigit((unsigned char)message[i]) ? hash : hash * 31 + (unsigned char)message[i];
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s-%08x", findings_folder ? findings_folder : "", parser->name,
             hash_u64(hash));
    FILE *file = findings_folder ? fopen(path, "wbx") : NULL;
    if (findings_folder && !file)
        return; /* it is known */
    fprintf(stderr, "FINDING %s %s: %.*s\n", path, input.way, length, message);
    if (!file || fwrite(input.bytes, 1, input.size, file) != input.size || fclose(file))
        abort();
}

void __ubsan_on_report(void) /* NOLINT */
{
    const char *kind, *message, *file;
    unsigned line, column;
    char *address, summary[PATH_MAX];
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    snprintf(summary, sizeof summary, "%s:%u: %s", file, line, kind);
    report_finding(summary);
}

static void take_too_long(int number)
{
    (void)number;
    abort(); /* libFuzzer prints the stack and saves the input */
}

static const char *after_prefix(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) ? NULL : word + strlen(prefix);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    for (int i = 1; i < *argc; i++) {
        const char *name = after_prefix((*argv)[i], "--parser=");
        const char *folder = after_prefix((*argv)[i], "--findings=");
        findings_folder = folder ? folder : findings_folder;
        for (size_t index = 0; name && index < COUNT_OF(parsers); index++)
            parser = strcmp(name, parsers[index].name) ? parser : &parsers[index];
    }
    if (!parser) {
        fputs("--parser=NAME is missing, or names no parser\n", stderr);
        exit(2);
    }
    signal(SIGVTALRM, take_too_long);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most_size, unsigned seed)
{
    Mutation mutation = {.size = size, .most_size = most_size, .random = seed};
    mutation.bytes = bytes;
    (random_below(&mutation, 4) ? parser->mutator : mutate_bytes)(&mutation);
    return mutation.size;
}

/* Keeps each search to its own language, as the compiler would take any of them. */
static bool is_for_another_parser(void)
{
    const BinaryFormat *format = binary_format_of(input.bytes, input.size);
    const char *name = format == &intel_binary_format             ? "zebin"
                       : format                                   ? "code-object"
                       : spirv_is_module(input.bytes, input.size) ? "spirv"
                       : llvm_is_text(input.bytes, input.size)    ? "llvm-ir"
                       : ir_is_text(input.bytes, input.size)      ? "ir-text"
                                                                  : "opencl-c";
    return (parser->target == fuzz_source || parser->target == fuzz_binary) &&
           strcmp(name, parser->name) != 0;
}

static void run_target(Job *job, void *data)
{
    parser->target(arena_create(job), data);
}

static const char *find_internal_error(const Diagnostics *diagnostics)
{
    static const char *const starts[] = {"internal error", "invalid IR after",
                                         "wrong register allocation"};
    for (size_t index = 0; index < diagnostics->message_count; index++) {
        const char *message = diagnostics->text + diagnostics->messages[index].text_at;
        if (after_prefix(message, "invalid IR after parsing"))
            continue; /* this is how bad IR text is refused */
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            if (after_prefix(message, starts[i]))
                return message;
    }
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    input = (Input){(const char *)bytes, size, ""};
    if (is_for_another_parser())
        return -1;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = SECONDS_FOR_AN_INPUT}, NULL);
    Job job;
    job_init(&job);
    bool succeeded = job_run(&job, run_target, &input);
    const char *internal_error = find_internal_error(&job.diagnostics);
    if (internal_error)
        report_finding(internal_error);
    else if (job.out_of_memory)
        report_finding("out of memory, where a limit should have been named");
    else if (!succeeded && !job.diagnostics.errors)
        report_finding("a failure without a message");
    job_release(&job);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    return 0;
}
