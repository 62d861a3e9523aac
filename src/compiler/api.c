/* include/cruller.h. A result is one allocation that outlives the job which made it. */
#include "cruller.h"

#include "compiler/compile.h"

#include <stdlib.h>

struct CrullerResult {
    CrullerStatus status;
    size_t output_size;
    _Alignas(max_align_t) char bytes[]; /* the output and the log, each terminated */
};

typedef struct Request {
    const char *const *options;
    Settings settings;
    Compilation compilation;
    CrullerStatus status_on_failure;
} Request;

static void parse_and_compile(Job *job, void *data)
{
    Request *request = data;
    Arguments arguments = {arena_create(job), request->options};
    while (arguments.next && *arguments.next)
        if (!settings_parse_option(&request->settings, &arguments) &&
            !settings_parse_product(&request->settings, &arguments))
            arguments_refuse(&arguments);
    settings_check(&request->settings, job);
    request->status_on_failure = CRULLER_BAD_INPUT;
    compile(job, &request->compilation);
}

static char *put(char *at, const char *bytes, size_t size)
{
    if (size)
        memcpy(at, bytes, size);
    at[size] = '\0';
    return at + size;
}

static CrullerResult *make_result(CrullerStatus status, const Compilation *compilation,
                                  const char *messages)
{
    const Buffer *dump = &compilation->passes.dump;
    size_t output_size = status == CRULLER_SUCCESS ? compilation->output.size : 0;
    CrullerResult *result =
        malloc(sizeof *result + output_size + 1 + dump->size + strlen(messages) + 1);
    if (!result)
        return NULL;
    result->status = status;
    result->output_size = output_size;
    char *log = put(result->bytes, compilation->output.bytes, output_size) + 1;
    put(put(log, dump->bytes, dump->size), messages, strlen(messages));
    return result;
}

CrullerResult *cruller_compile(const char *name, const void *source, size_t size,
                               const char *const *options)
{
    Request request = {.options = options,
                       .settings = settings_default(),
                       .compilation = {.settings = &request.settings,
                                       .name = name ? name : "<source>",
                                       .text = size ? source : "",
                                       .size = size},
                       .status_on_failure = CRULLER_BAD_OPTION};
    Job job;
    job_init(&job);
    job.pages.heap_is_warm = true;
    CrullerStatus status = CRULLER_SUCCESS;
    if (!job_run(&job, parse_and_compile, &request))
        status = job.out_of_memory ? CRULLER_OUT_OF_MEMORY : request.status_on_failure;
    CrullerResult *result =
        make_result(status, &request.compilation, diagnostics_text(&job.diagnostics));
    job_release(&job);
    return result;
}

CrullerStatus cruller_result_status(const CrullerResult *result)
{
    return result ? result->status : CRULLER_OUT_OF_MEMORY;
}

const char *cruller_result_log(const CrullerResult *result)
{
    return result ? result->bytes + result->output_size + 1 : "error: out of memory\n";
}

const void *cruller_result_output(const CrullerResult *result, size_t *size)
{
    *size = result ? result->output_size : 0;
    return cruller_result_status(result) == CRULLER_SUCCESS ? result->bytes : NULL;
}

void cruller_result_free(CrullerResult *result)
{
    free(result);
}

const char *cruller_target_name(size_t index)
{
    return target_at(index) ? target_at(index)->name : NULL;
}

const char *cruller_version(void)
{
    return CRULLER_VERSION;
}
