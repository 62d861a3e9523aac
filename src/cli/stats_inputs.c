#include "cli/stats_inputs.h"

#include "cli/load.h"
#include "inspect/corpus.h"

#include <sys/stat.h>

static bool is_program(const char *path)
{
    static const char endings[][8] = {".cl", ".ir", ".spv", ".ll", ".co", ".bin"};
    bool matches = false;
    for (size_t index = 0; index < COUNT_OF(endings); index++)
        matches |= has_ending(path, endings[index]);
    for (size_t index = 0; target_at(index); index++)
        matches |= has_ending(path, target_at(index)->binary_ending);
    return matches;
}

/* A corpus's sources are only for its manifests. A link to a folder is not followed, as it may lead
 * round in a circle. */
static void list_folder(Arena *arena, StringArray *programs, const char *folder)
{
    job_check_stack(arena->job, NO_LOC, "folders");
    StringArray paths = corpus_list(arena, folder);
    bool is_corpus = false;
    for (uint32_t index = 0; index < paths.count; index++)
        is_corpus |= has_ending(paths.items[index], CORPUS_ENDING);
    for (uint32_t index = 0; index < paths.count; index++) {
        const char *path = paths.items[index];
        struct stat status;
        if (!lstat(path, &status) && S_ISDIR(status.st_mode))
            list_folder(arena, programs, path);
        else if (is_corpus ? has_ending(path, CORPUS_ENDING) : is_program(path))
            ARRAY_PUSH(arena, programs, path);
    }
}

StringArray stats_list_inputs(Command *command)
{
    StringArray programs = {0};
    for (uint32_t index = 0; index < command->inputs.count; index++) {
        const char *path = command->inputs.items[index];
        uint32_t count = programs.count;
        struct stat status;
        if (strcmp(path, "-") != 0 && !stat(path, &status) && S_ISDIR(status.st_mode))
            list_folder(command->arena, &programs, path);
        else
            ARRAY_PUSH(command->arena, &programs, path);
        if (programs.count == count)
            job_fail(command->job, NO_LOC, "the folder '%s' holds no programs", path);
    }
    return programs;
}

/* Other threads read the same lists, so adding to one must copy it first. */
static void unshare_lists(Options *options)
{
    options->macros.capacity = options->macros.count;
    StringArray *lists[] = {&options->include_folders, &options->forced_includes,
                            &options->disabled_passes, &options->print_after};
    for (size_t index = 0; index < COUNT_OF(lists); index++)
        lists[index]->capacity = lists[index]->count;
}

Binary *stats_load_input(Command *command, const char *path)
{
    if (!has_ending(path, CORPUS_ENDING))
        return command_load_binary(command, path);
    CorpusProgram program = corpus_read(command->arena, path);
    Arguments arguments = {command->arena, program.options.items};
    unshare_lists(&command->settings.options);
    while (*arguments.next)
        if (!settings_parse_option(&command->settings, &arguments))
            job_fail(command->job, NO_LOC, "%s: unknown option '%s'", path, *arguments.next);
    settings_check(&command->settings, command->job);
    return command_load_binary(command, program.source);
}
