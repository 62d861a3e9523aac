#include "mutate.h"

#include <ctype.h>

/* NOLINTNEXTLINE(readability-identifier-naming) */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most_size);

enum {
    SPIRV_HEADER_BYTES = 20,
    MOST_COPIED_BYTES = 256
};

typedef struct Span {
    size_t start, size;
} Span;

size_t random_below(Mutation *mutation, size_t bound)
{
    mutation->random = mutation->random * UINT64_C(6364136223846793005) + 1;
    return bound ? (mutation->random >> 33) % bound : 0;
}

void mutate_bytes(Mutation *mutation)
{
    mutation->size = LLVMFuzzerMutate(mutation->bytes, mutation->size, mutation->most_size);
}

static void replace(Mutation *mutation, Span old, const void *bytes, size_t size)
{
    uint8_t copy[MOST_COPIED_BYTES], *at = mutation->bytes + old.start;
    if (size > sizeof copy || mutation->size - old.size + size > mutation->most_size)
        return;
    memcpy(copy, bytes, size);
    memmove(at + size, at + old.size, mutation->size - old.start - old.size);
    memcpy(at, copy, size);
    mutation->size += size - old.size;
}

/* Drops `place`, or puts a copy of `other` before it or in its stead. */
static void rearrange(Mutation *mutation, Span place, Span other)
{
    size_t choice = random_below(mutation, 3);
    replace(mutation, (Span){place.start, choice == 1 ? 0 : place.size},
            mutation->bytes + other.start, choice ? other.size : 0);
}

static bool is_in_word(uint8_t byte)
{
    return isalnum(byte) || byte == '_';
}

static bool is_in_line(uint8_t byte)
{
    return byte != '\n';
}

static Span random_run(Mutation *mutation, bool (*belongs)(uint8_t byte))
{
    size_t start = random_below(mutation, mutation->size), end = start;
    while (start && belongs(mutation->bytes[start - 1]))
        start--;
    while (end < mutation->size && belongs(mutation->bytes[end]))
        end++;
    return (Span){start, end - start};
}

static Span random_line(Mutation *mutation)
{
    Span line = random_run(mutation, is_in_line);
    line.size += line.start + line.size < mutation->size;
    return line;
}

void mutate_text(Mutation *mutation)
{
    static const char edges[][24] = {"0",       "1",          "2",          "3",
                                     "8",       "16",         "17",         "33",
                                     "64",      "255",        "65536",      "70000",
                                     "5000000", "2147483647", "4294967295", "9223372036854775807"};
    if (!random_below(mutation, 3)) {
        Span place = random_line(mutation);
        rearrange(mutation, place, random_line(mutation));
        return;
    }
    Span word = random_run(mutation, is_in_word), other = random_run(mutation, is_in_word);
    const char *edge = edges[random_below(mutation, COUNT_OF(edges))];
    if (word.size && isdigit(mutation->bytes[word.start]) && random_below(mutation, 2))
        replace(mutation, word, edge, strlen(edge));
    else
        replace(mutation, word, mutation->bytes + other.start, other.size);
}

static uint32_t word_at(const Mutation *mutation, size_t offset)
{
    uint32_t word;
    memcpy(&word, mutation->bytes + offset, sizeof word);
    return word;
}

static Span random_instruction(Mutation *mutation)
{
    size_t wanted = random_below(mutation, mutation->size), end = mutation->size / 4 * 4;
    for (size_t start = SPIRV_HEADER_BYTES;;) {
        size_t size = MIN((size_t)4 * MAX(word_at(mutation, start) >> 16, 1), end - start);
        if (start + size > wanted || start + size == end)
            return (Span){start, size};
        start += size;
    }
}

void mutate_spirv(Mutation *mutation)
{
    if (mutation->size < SPIRV_HEADER_BYTES + 4)
        return;
    Span place = random_instruction(mutation), other = random_instruction(mutation);
    size_t at = place.start + 4 * random_below(mutation, place.size / 4);
    uint32_t word = word_at(mutation, at), opcode_mask = at == place.start ? 0xffff : UINT32_MAX;
    uint32_t choices[] = {
        word + (uint32_t)random_below(mutation, 9) - 4, (uint32_t)random_below(mutation, 400),
        word_at(mutation, MIN(other.start + at - place.start, other.start + other.size - 4)),
        UINT32_C(1) << random_below(mutation, 32)};
    size_t choice = random_below(mutation, COUNT_OF(choices) + 1);
    if (choice == COUNT_OF(choices)) {
        rearrange(mutation, place, other);
        return;
    }
    word = (word & ~opcode_mask) | (choices[choice] & opcode_mask);
    memcpy(mutation->bytes + at, &word, sizeof word);
}

void mutate_in_place(Mutation *mutation)
{
    enum {
        WINDOW = 16,
        TRIES_TO_MISS_PADDING = 8
    };
    static const uint8_t padding[WINDOW];
    if (mutation->size < WINDOW)
        return;
    uint8_t *window;
    unsigned tries = 0;
    do
        window = mutation->bytes + random_below(mutation, mutation->size - WINDOW + 1);
    while (!memcmp(window, padding, WINDOW) && ++tries < TRIES_TO_MISS_PADDING);
    if (random_below(mutation, 2))
        window[random_below(mutation, WINDOW)] ^= 1U << random_below(mutation, 8);
    else
        LLVMFuzzerMutate(window, WINDOW, WINDOW);
}
