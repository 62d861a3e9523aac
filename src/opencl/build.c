#include "opencl/build.h"

#include "base/text.h"
#include "inspect/corpus.h"

#include <stdio.h>

/* Splits at white space. Quotes group as in a shell, and a backslash escapes a quote or a space. */
static void split_words(Arena *arena, const char *text, StringArray *words)
{
    while (text && *text) {
        if (text_is_space(*text)) {
            text++;
            continue;
        }
        Buffer word = {.arena = arena};
        char quote = 0;
        for (; *text && (quote || !text_is_space(*text)); text++) {
            if (*text == '\\' && text[1] && strchr("\"' ", text[1]))
                buffer_putc(&word, *++text);
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? 0 : *text;
            else
                buffer_putc(&word, *text);
        }
        if (quote)
            job_fail(arena->job, NO_LOC, "the options lack a closing %c", quote);
        ARRAY_PUSH(arena, words, buffer_string(&word));
    }
}

static bool parse_driver_option(Making *making, Arguments *arguments)
{
    if (arguments_flag(arguments, "-cl-kernel-arg-info"))
        return making->describes_arguments = true;
    if (!making->recipe->takes_link_options)
        return false;
    if (arguments_flag(arguments, "-create-library"))
        return making->creates_library = true;
    return arguments_flag(arguments, "-enable-link-options");
}

static StringArray parse_options(Making *making, const char *text)
{
    StringArray words = {0};
    split_words(making->arena, text, &words);
    ARRAY_PUSH(making->arena, &words, NULL);
    words.count--;
    for (Arguments arguments = {making->arena, words.items}; *arguments.next;)
        if (!parse_driver_option(making, &arguments) &&
            !settings_parse_option(&making->settings, &arguments))
            arguments_refuse(&arguments);
    return words;
}

static void parse_and_make(Job *job, void *data)
{
    Making *making = data;
    making->arena = arena_create(job);
    making->settings = settings_default();
    making->settings.target = making->device->target;
    for (uint32_t i = 0; i < making->program->specialisation_count; i++)
        ARRAY_PUSH(making->arena, &making->settings.options.specialisations,
                   making->program->specialisations[i]);
    making->status_on_failure = making->recipe->if_bad_options;
    making->words = parse_options(making, making->recipe->request.options);
    parse_options(making, driver_platform()->extra_options);
    if (making->settings.target != making->device->target)
        job_fail(job, NO_LOC, "the device is %s, so the target cannot be %s",
                 making->device->target->name, making->settings.target->name);
    settings_check(&making->settings, job);
    making->status_on_failure = making->recipe->if_failed;
    making->compilation.settings = &making->settings;
    making->recipe->make(making);
}

static void save_in_corpus(Job *job, void *data)
{
    const Making *making = data;
    corpus_add(arena_create(job), driver_platform()->dump_folder, making->compilation.text,
               making->compilation.size, &making->words);
}

void make_executable(Making *making, const char *input, size_t size)
{
    making->compilation = (Compilation){
        .settings = &making->settings, .name = SOURCE_NAME, .text = input, .size = size};
    /* A corpus that can't be written is no reason for the application's build to fail. */
    if (driver_platform()->dump_folder) {
        Job job;
        job_init(&job);
        if (!job_run(&job, save_in_corpus, making))
            fprintf(stderr, "cruller: %s", diagnostics_text(&job.diagnostics));
        job_release(&job);
    }
    compile(making->arena->job, &making->compilation);
    making->type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

static void install_build(cl_program program, cl_uint position, Build *build)
{
    context_lock(program->context);
    SWAP(Build *, program->builds[position], build);
    context_unlock(program->context);
    if (build)
        object_drop(build);
}

static cl_int build_for_device(const Recipe *recipe, cl_program program, cl_uint position)
{
    Making making = {.recipe = recipe, .program = program, .device = program->devices[position]};
    Job job;
    job_init(&job);
    bool succeeded = compile_in_host(&job, parse_and_make, &making);
    /* What --print-after and --time-passes wrote is for whoever set them, who sees no log. */
    const Buffer *dump = &making.compilation.passes.dump, *output = &making.compilation.output;
    if (dump->size)
        fwrite(dump->bytes, 1, dump->size, stderr);
    Build draft = {.status = succeeded ? CL_BUILD_SUCCESS : CL_BUILD_ERROR,
                   .options = recipe->request.options ? recipe->request.options : "",
                   .log = diagnostics_text(&job.diagnostics),
                   .describes_arguments = making.describes_arguments};
    const Build *given = program->builds[position];
    if (succeeded) {
        draft.type = making.type;
        draft.bytes = output->bytes;
        draft.size = output->size;
    } else if (program->origin == PROGRAM_FROM_BINARIES) {
        draft.type = given->type;
        draft.bytes = given->bytes;
        draft.size = given->size;
    }
    Build *build;
    cl_int status = build_keep(&draft, making.device, &build);
    if (status == CL_SUCCESS)
        install_build(program, position, build);
    if (status == CL_SUCCESS && !succeeded)
        status = job.out_of_memory ? CL_OUT_OF_HOST_MEMORY : making.status_on_failure;
    job_release(&job);
    return status;
}

cl_int recipe_check(const Recipe *recipe, cl_uint device_count, const cl_device_id *devices)
{
    if (!recipe->request.device_count != !recipe->request.devices ||
        (!recipe->request.notify && recipe->request.notify_data))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < recipe->request.device_count; i++)
        if (device_position(devices, device_count, recipe->request.devices[i]) == device_count)
            return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

static bool is_for_device(const Recipe *recipe, cl_device_id device)
{
    cl_uint count = recipe->request.device_count;
    return (!count || device_position(recipe->request.devices, count, device) < count) &&
           (!recipe->concerns || recipe->concerns(recipe, device));
}

cl_int recipe_follow(const Recipe *recipe, cl_program program)
{
    context_lock(program->context);
    bool is_free = !program->is_building && !program->users;
    program->is_building |= is_free;
    context_unlock(program->context);
    if (!is_free)
        return CL_INVALID_OPERATION;

    cl_int first_error = CL_SUCCESS;
    for (cl_uint i = 0; i < program->device_count; i++) {
        if (!is_for_device(recipe, program->devices[i]))
            continue;
        cl_int status = build_for_device(recipe, program, i);
        if (first_error == CL_SUCCESS)
            first_error = status;
    }
    context_lock(program->context);
    program->is_building = false;
    context_unlock(program->context);
    if (recipe->request.notify)
        recipe->request.notify(program, recipe->request.notify_data);
    return first_error;
}

static void build_program(Making *making)
{
    cl_program program = making->program;
    const Build *given = program_build_for(program, making->device);
    if (program->input) {
        make_executable(making, program->input, program->input_size);
    } else if (given->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
        make_executable(making, given->bytes, given->size);
    } else {
        making->type = given->type;
        making->compilation.output = (Buffer){.bytes = (char *)given->bytes, .size = given->size};
    }
}

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id *devices,
                      const char *options, ProgramNotify *notify, void *data)
{
    Recipe recipe = {.make = build_program,
                     .if_bad_options = CL_INVALID_BUILD_OPTIONS,
                     .if_failed = CL_BUILD_PROGRAM_FAILURE,
                     .request = {device_count, devices, options, notify, data}};
    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    cl_int status = recipe_check(&recipe, program->device_count, program->devices);
    if (status != CL_SUCCESS)
        return status;
    return program->origin == PROGRAM_FROM_LINKING ? CL_INVALID_OPERATION
                                                   : recipe_follow(&recipe, program);
}
