/* The first phase of translation: the encoding, trigraphs and the last line's end. */
#include "base/encoding.h"
#include "front/clc/preprocess/state.h"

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
        if (character == '?' && trigraph_at(at, end)) {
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
    text_decode(pp->arena, file->path, &file->text, &file->size);
    if (!ends_in_plain_newline(file->text, file->size) ||
        has_trigraph(file->text, file->text + file->size))
        rewrite(pp->arena, file);
}
