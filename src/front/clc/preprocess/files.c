/* Finding, opening and closing files. Each path is read once, however often it is included. */
#include "base/file.h"
#include "front/clc/preprocess/state.h"

#include <errno.h>
#include <sys/stat.h>

#define DEPTH_LIMIT 200
#define INCLUSION_LIMIT 1000000
#define REPEATED_MEGABYTES_LIMIT 16

static bool read_text(Preprocessor *pp, SourceFile *file, SourceLoc loc)
{
    const Options *options = pp->input.options;
    if (options->read_file)
        return options->read_file(options->read_file_data, pp->arena, file->path, &file->text,
                                  &file->size);
    if (file_read(pp->arena, file->path, &file->text, &file->size))
        return true;
    /* Passing over a file that is there could include another of the same name. */
    if (!file_is_absent(errno))
        job_fail(pp->job, loc, "cannot read '%s': %s", file->path, strerror(errno));
    return false;
}

static SourceFile *look_in(Preprocessor *pp, const char *folder, size_t folder_length,
                           HeaderName name)
{
    pp->scratch.size = 0;
    buffer_append(&pp->scratch, folder, folder_length);
    if (folder_length && folder[folder_length - 1] != '/')
        buffer_putc(&pp->scratch, '/');
    buffer_puts(&pp->scratch, name.path);
    const Identifier *path = preprocessor_intern(pp, pp->scratch.bytes, pp->scratch.size);

    uint32_t *number = map_slot(pp->arena, &pp->file_numbers, (uintptr_t)path);
    if (!*number) {
        SourceFile *file = ARENA_NEW(pp->arena, SourceFile);
        file->path = path->chars;
        if (read_text(pp, file, name.loc))
            pp_prepare_text(pp, file);
        else
            file->text = NULL;
        ARRAY_PUSH(pp->arena, &pp->files, file);
        *number = pp->files.count;
    }
    SourceFile *file = pp->files.items[*number - 1];
    return file->text ? file : NULL;
}

SourceFile *pp_find_header(Preprocessor *pp, HeaderName name)
{
    if (!*name.path)
        job_fail(pp->job, name.loc, "the file's name is empty");
    if (*name.path == '/')
        return look_in(pp, "", 0, name);
    SourceFile *file = NULL;
    if (!name.is_angled) {
        const char *includer = pp->open_files.count ? ARRAY_LAST(&pp->open_files).file->path : "";
        const char *slash = strrchr(includer, '/');
        file = look_in(pp, includer, slash ? (size_t)(slash + 1 - includer) : 0, name);
    }
    const StringArray *folders = &pp->input.options->include_folders;
    for (uint32_t index = 0; !file && index < folders->count; index++)
        file = look_in(pp, folders->items[index], strlen(folders->items[index]), name);
    return file;
}

HeaderName pp_read_header_name(Preprocessor *pp, SourceLoc loc)
{
    Token first = pp_next_unexpanded(pp);
    Token (*next)(Preprocessor *) = first.kind == TOKEN_LT ? pp_next_unexpanded : preprocessor_next;
    first = pp_expand_from(pp, first);
    if (first.kind == TOKEN_STRING)
        return (HeaderName){arena_string(pp->arena, first.chars + 1, first.length - 2U), false,
                            first.loc};
    if (first.kind != TOKEN_LT)
        job_fail(pp->job, first.kind == TOKEN_END ? loc : first.loc, "expected \"FILE\" or <FILE>");
    Buffer path = {.arena = pp->arena};
    for (Token token; (token = next(pp)).kind != TOKEN_GT;) {
        if (token.kind == TOKEN_END || path.size > UINT16_MAX)
            job_fail(pp->job, first.loc, "missing '>' after the file's name");
        Spelling spelling = token_spelling(token);
        if (path.size && (token.flags & TOKEN_AFTER_SPACE))
            buffer_putc(&path, ' ');
        buffer_append(&path, spelling.chars, spelling.length);
    }
    return (HeaderName){buffer_string(&path), true, first.loc};
}

static bool is_word(Token token, const char *word)
{
    return token.kind == TOKEN_IDENTIFIER && !strcmp(token.identifier->chars, word);
}

/* The NAME of an `#ifndef NAME` or `#if !defined NAME` that the text starts with, or null. */
static Identifier *leading_guard(Lexer lexer)
{
    if (lexer_next(&lexer).kind != TOKEN_DIRECTIVE)
        return NULL;
    lexer.in_directive = true;
    Token directive = lexer_next(&lexer);
    if (!is_word(directive, "ifndef") &&
        !(is_word(directive, "if") && lexer_next(&lexer).kind == TOKEN_BANG &&
          is_word(lexer_next(&lexer), "defined")))
        return NULL;
    Token name = lexer_next(&lexer);
    if (name.kind == TOKEN_LPAREN) {
        name = lexer_next(&lexer);
        lexer_next(&lexer);
    }
    bool is_guard = name.kind == TOKEN_IDENTIFIER && lexer_next(&lexer).kind == TOKEN_END;
    return is_guard ? name.identifier : NULL;
}

static void open_file(Preprocessor *pp, SourceFile *file)
{
    if (pp->open_files.count)
        ARRAY_LAST(&pp->open_files).suspended = pp->lexer;
    pp->lexer =
        (Lexer){.at = file->text,
                .start = file->text,
                .end = file->text + file->size,
                .start_loc = source_map_add(pp->input.sources, file->path, file->text, file->size),
                .identifiers = &pp->identifiers};
    ARRAY_PUSH(pp->arena, &pp->open_files,
               (OpenFile){.file = file,
                          .outer_conditionals = pp->conditionals.count,
                          .likely_guard = leading_guard(pp->lexer),
                          .name = file->path,
                          .counted_to = file->text,
                          .line = 1});
}

/* Files from a host's own reader have no identity but their contents. */
static bool is_same_file(const SourceFile *a, const SourceFile *b)
{
    if (a->size != b->size || memcmp(a->text, b->text, a->size) != 0)
        return false;
    struct stat first, second;
    return stat(a->path, &first) || stat(b->path, &second) ||
           (first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static void note_first_inclusion(Preprocessor *pp, SourceFile *file)
{
    file->is_listed = true;
    for (uint32_t index = 0; index < pp->files.count; index++) {
        const SourceFile *other = pp->files.items[index];
        file->is_once |= other->is_once && is_same_file(other, file);
    }
    if (pp->input.included)
        ARRAY_PUSH(pp->arena, pp->input.included, file->path);
}

void pp_include(Preprocessor *pp, HeaderName name)
{
    SourceFile *file = pp_find_header(pp, name);
    if (!file)
        job_fail(pp->job, name.loc, "'%s' file not found", name.path);
    bool is_repeated = file->is_listed;
    if (!is_repeated)
        note_first_inclusion(pp, file);
    if (file->is_once || (file->guard && file->guard->macro))
        return;
    if (pp->open_files.count > DEPTH_LIMIT)
        job_fail(pp->job, name.loc, "#include nested more than %d deep", DEPTH_LIMIT);
    if (++pp->inclusions > INCLUSION_LIMIT)
        job_fail(pp->job, name.loc, "more than %d files are included", INCLUSION_LIMIT);
    pp->repeated_bytes += is_repeated ? file->size : 0;
    if (pp->repeated_bytes > (uint64_t)REPEATED_MEGABYTES_LIMIT << 20)
        job_fail(pp->job, name.loc, "files that are included again come to more than %d MiB",
                 REPEATED_MEGABYTES_LIMIT);
    open_file(pp, file);
}

static void open_input(Preprocessor *pp, SourceFile input)
{
    SourceFile *file = arena_copy(pp->arena, &input, sizeof input);
    pp_prepare_text(pp, file);
    ARRAY_PUSH(pp->arena, &pp->files, file);
    open_file(pp, file);
}

/* The inputs are two texts of definitions, the forced includes, and then the program. */
bool pp_next_file(Preprocessor *pp)
{
    const StringArray *forced = &pp->input.options->forced_includes;
    if (pp->open_files.count) {
        if (pp->conditionals.count > ARRAY_LAST(&pp->open_files).outer_conditionals)
            job_fail(pp->job, ARRAY_LAST(&pp->conditionals).loc, "#if without #endif");
        if (pp->open_files.count == 1 && pp->inputs_opened == forced->count + 3)
            return false;
        if (--pp->open_files.count)
            pp->lexer = ARRAY_LAST(&pp->open_files).suspended;
    }
    while (!pp->open_files.count) {
        uint32_t input = pp->inputs_opened++;
        if (input == 0)
            open_input(pp, pp_language_definitions());
        else if (input == 1)
            open_input(pp, pp_option_definitions(pp));
        else if (input - 2 < forced->count)
            pp_include(pp, (HeaderName){.path = forced->items[input - 2]});
        else
            open_input(pp, (SourceFile){.path = pp->input.name,
                                        .text = pp->input.text,
                                        .size = pp->input.size});
    }
    return true;
}

uint32_t pp_line_at(Preprocessor *pp, SourceLoc loc)
{
    OpenFile *open = &ARRAY_LAST(&pp->open_files);
    if (loc - pp->lexer.start_loc >= open->file->size)
        return open->line;
    const char *wanted = pp->lexer.start + (loc - pp->lexer.start_loc);
    while (open->counted_to < wanted)
        open->line += *open->counted_to++ == '\n';
    while (open->counted_to > wanted)
        open->line -= *--open->counted_to == '\n';
    return open->line;
}
