#include "inspect/corpus.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "ir/text.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAGIC "cruller-program "
#define VERSION "1"

static _Noreturn void fail_on_file(Arena *arena, const char *action, const char *path)
{
    job_fail(arena->job, NO_LOC, "cannot %s '%s': %s", action, path, strerror(errno));
}

static int compare_paths(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

typedef struct Listing {
    Arena *arena;
    const char *folder;
    DIR *entries;
    StringArray paths;
} Listing;

static void list_entries(Job *job, void *data)
{
    (void)job;
    Listing *listing = data;
    const char *joint = *basename(listing->folder) ? "/" : "";
    for (const struct dirent *entry; (entry = readdir(listing->entries));) {
        if (entry->d_name[0] != '.')
            ARRAY_PUSH(
                listing->arena, &listing->paths,
                arena_printf(listing->arena, "%s%s%s", listing->folder, joint, entry->d_name));
    }
}

StringArray corpus_list(Arena *arena, const char *folder)
{
    Listing listing = {.arena = arena, .folder = folder, .entries = opendir(folder)};
    if (!listing.entries)
        fail_on_file(arena, "read", folder);
    bool finished = job_run(arena->job, list_entries, &listing);
    closedir(listing.entries);
    if (!finished)
        job_abandon(arena->job);
    if (listing.paths.count)
        qsort(listing.paths.items, listing.paths.count, sizeof(char *), compare_paths);
    return listing.paths;
}

static char unescaped(char letter)
{
    return (char)(letter == 'n' ? '\n' : letter == 'r' ? '\r' : letter);
}

/* The rest of a line that starts with `key`, with its escapes undone in place; else null. */
static const char *value_of(char *line, const char *key)
{
    if (!text_starts_with(line, strlen(line), key))
        return NULL;
    char *value = line + strlen(key), *to = value;
    for (const char *from = value; *from; from++)
        *to++ = *from == '\\' && from[1] ? unescaped(*++from) : *from;
    *to = '\0';
    return value;
}

CorpusProgram corpus_read(Arena *arena, const char *manifest)
{
    const char *bytes, *slash = strrchr(manifest, '/');
    size_t size;
    if (!file_read(arena, manifest, &bytes, &size))
        fail_on_file(arena, "read", manifest);
    text_decode(arena, manifest, &bytes, &size);
    char *rest = arena_string(arena, bytes, size);
    const char *version = value_of(strsep(&rest, "\n"), MAGIC);
    if (!version)
        job_fail(arena->job, NO_LOC, "%s is not the manifest of a program", manifest);
    if (strcmp(version, VERSION) != 0)
        job_fail(arena->job, NO_LOC, "%s has version %s, and only version " VERSION " is known",
                 manifest, version);
    CorpusProgram program = {0};
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *source = value_of(line, "source "), *option = value_of(line, "option ");
        if (source)
            program.source = arena_printf(arena, "%.*s%s", slash ? (int)(slash + 1 - manifest) : 0,
                                          manifest, source);
        else if (option)
            ARRAY_PUSH(arena, &program.options, option);
        else if (*line)
            job_fail(arena->job, NO_LOC, "%s: cannot make sense of the line '%s'", manifest, line);
    }
    if (!program.source)
        job_fail(arena->job, NO_LOC, "%s names no source", manifest);
    ARRAY_PUSH(arena, &program.options, NULL);
    program.options.count--;
    return program;
}

static void append_option(Buffer *lines, const char *option)
{
    buffer_puts(lines, "option ");
    for (; *option; option++) {
        if (strchr("\n\r\\", *option))
            buffer_putc(lines, '\\');
        buffer_putc(lines, (char)(*option == '\n' ? 'n' : *option == '\r' ? 'r' : *option));
    }
    buffer_putc(lines, '\n');
}

/* Include folders are made absolute, and the working folder, which a build searches first, is
 * named where the source may need it. */
static void append_options(Buffer *lines, const StringArray *options, bool includes_files)
{
    char here[PATH_MAX];
    if (!getcwd(here, sizeof here))
        fail_on_file(lines->arena, "find", "the working folder");
    if (includes_files)
        append_option(lines, arena_printf(lines->arena, "-I%s", here));
    for (uint32_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (!strncmp(option, "-I", 2)) {
            const char *folder =
                option[2] || i + 1 == options->count ? option + 2 : options->items[++i];
            option = *folder == '/' ? arena_printf(lines->arena, "-I%s", folder)
                                    : arena_printf(lines->arena, "-I%s/%s", here, folder);
        }
        append_option(lines, option);
    }
}

/* FNV-1a */
static uint64_t hash_more(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (uint8_t)bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* The file appears whole or not at all. */
static void write_whole(Arena *arena, const char *path, const char *bytes, size_t size)
{
    const char *partial = arena_printf(arena, "%s.%ld", path, (long)gettid());
    FILE *file = fopen(partial, "wbe");
    if (!file)
        fail_on_file(arena, "write", path);
    bool is_written = fwrite(bytes, 1, size, file) == size;
    if (fclose(file) || !is_written || rename(partial, path)) {
        int error = errno;
        remove(partial);
        errno = error;
        fail_on_file(arena, "write", path);
    }
}

static const char *ending_for(const char *source, size_t size)
{
    if (ir_is_text(source, size))
        return ".ir";
    return text_starts_with(source, size, "\x03\x02\x23\x07") ? ".spv" : ".cl";
}

void corpus_add(Arena *arena, const char *folder, const char *source, size_t size,
                const StringArray *options)
{
    Buffer lines = {.arena = arena};
    append_options(&lines, options, memmem(source, size, "include", strlen("include")));
    uint64_t hash = hash_more(UINT64_C(0xcbf29ce484222325), source, size);
    const char *stem = arena_printf(arena, "%016" PRIx64, hash_more(hash, lines.bytes, lines.size));
    const char *manifest = arena_printf(arena, "%s/%s" CORPUS_ENDING, folder, stem);
    if (!access(manifest, F_OK))
        return;
    const char *name = arena_printf(arena, "%s%s", stem, ending_for(source, size));
    const char *text =
        arena_printf(arena, MAGIC VERSION "\nsource %s\n%s", name, buffer_string(&lines));
    write_whole(arena, arena_printf(arena, "%s/%s", folder, name), source, size);
    write_whole(arena, manifest, text, strlen(text));
}
