/* The first phase of translation: encodings, line ends and trigraphs. */
#include "front/clc/preprocess/state.h"

/* Without a byte order mark, ASCII in UTF-16 shows as a zero in every other byte. */
static bool is_utf16(const SourceFile *file)
{
    const char *text = file->text;
    return text_starts_with(file->text, file->size, "\xff\xfe") ||
           text_starts_with(file->text, file->size, "\xfe\xff") ||
           (file->size >= 4 && !text[0] == !text[2] && !text[1] == !text[3] &&
            !text[0] != !text[1]);
}

/* What the trigraph at `at` stands for, or 0. */
static char trigraph_at(const char *at, const char *end)
{
    static const char thirds[] = "=(/)'<!>-", meanings[] = "#[\\]^{|}~";
    if (end - at < 3 || at[0] != '?' || at[1] != '?')
        return 0;
    const char *third = memchr(thirds, at[2], sizeof thirds - 1);
    return third ? meanings[third - thirds] : 0;
}

static bool has_trigraph(const char *at, const char *end)
{
    for (; (at = memchr(at, '?', (size_t)(end - at))); at++)
        if (trigraph_at(at, end))
            return true;
    return false;
}

static bool ends_in_plain_newline(const char *text, size_t size)
{
    if (!size || text[--size] != '\n')
        return false;
    while (size && is_blank(text[size - 1]))
        size--;
    return !size || text[size - 1] != '\\';
}

static void rewrite(Arena *arena, SourceFile *file)
{
    char *copy = arena_alloc(arena, file->size + 2);
    size_t size = 0;
    for (const char *at = file->text, *end = at + file->size; at < end; at++) {
        char character = *at;
        if (character == '\r') {
            character = '\n';
            at += at + 1 < end && at[1] == '\n';
        } else if (character == '?' && trigraph_at(at, end)) {
            character = trigraph_at(at, end);
            at += 2;
        }
        copy[size++] = character;
    }
    while (!ends_in_plain_newline(copy, size))
        copy[size++] = '\n';
    file->text = copy;
    file->size = size;
}

void pp_prepare_text(Preprocessor *pp, SourceFile *file)
{
    if (is_utf16(file))
        job_fail(pp->job, source_map_add(pp->input.sources, file->path, "", 0),
                 "the file is in UTF-16; save it as UTF-8");
    if (text_starts_with(file->text, file->size, "\xef\xbb\xbf")) {
        file->text += 3;
        file->size -= 3;
    }
    /* Host programs often count the terminator in a source's length. */
    while (file->size && !file->text[file->size - 1])
        file->size--;
    if (!ends_in_plain_newline(file->text, file->size) || memchr(file->text, '\r', file->size) ||
        has_trigraph(file->text, file->text + file->size))
        rewrite(pp->arena, file);
}
