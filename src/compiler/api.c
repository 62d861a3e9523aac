/* include/cruller.h, apart from the results. */
#include "compiler/result.h"

typedef struct Request {
    const char *const *options;
    CrullerIncludeReader *reader;
    void *reader_data;
    Settings settings;
    Compilation compilation;
    CrullerStatus status_on_failure;
} Request;

static bool ask_host(void *data, Arena *arena, const char *path, const char **text, size_t *size)
{
    const Request *request = data;
    *size = 0;
    const void *contents = request->reader(request->reader_data, path, size);
    if (contents)
        *text = arena_string(arena, contents, *size);
    return contents;
}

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

CrullerResult *cruller_compile(const char *name, const void *source, size_t size,
                               const char *const *options)
{
    return cruller_compile_with_includes(name, source, size, options, NULL, NULL);
}

CrullerResult *cruller_compile_with_includes(const char *name, const void *source, size_t size,
                                             const char *const *options,
                                             CrullerIncludeReader *reader, void *data)
{
    Request request = {.options = options,
                       .reader = reader,
                       .reader_data = data,
                       .settings = settings_default(),
                       .compilation = {.settings = &request.settings,
                                       .name = name ? name : "<source>",
                                       .text = size ? source : "",
                                       .size = size},
                       .status_on_failure = CRULLER_BAD_OPTION};
    request.settings.options.read_file = reader ? ask_host : NULL;
    request.settings.options.read_file_data = &request;
    Job job;
    job_init(&job);
    job.pages.is_one_of_many = true;
    CrullerStatus status = CRULLER_SUCCESS;
    if (!compile_in_host(&job, parse_and_compile, &request))
        status = job.out_of_memory ? CRULLER_OUT_OF_MEMORY : request.status_on_failure;
    CrullerResult *result = job.diagnostics.is_incomplete
                                ? NULL
                                : result_create(status, &request.compilation, &job.diagnostics);
    job_release(&job);
    return result;
}

const char *cruller_target_name(size_t index)
{
    return target_at(index) ? target_at(index)->name : NULL;
}

const char *cruller_version(void)
{
    return CRULLER_VERSION;
}
