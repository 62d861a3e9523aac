/* Saved statistics, read back. Members that we don't know are passed over. */
#include "inspect/stats.h"

#include "base/encoding.h"
#include "inspect/json.h"

#include <jansson.h>

typedef struct Reading {
    Arena *arena;
    const char *name;
    json_t *root;
    StatsRows rows;
} Reading;

static _Noreturn void lacks(const Reading *reading, const char *key, const char *kind)
{
    job_fail(reading->arena->job, NO_LOC, "%s: kernel %u needs %s as its \"%s\"", reading->name,
             reading->rows.count + 1, kind, key);
}

static const char *read_string(const Reading *reading, const json_t *kernel, const char *key)
{
    const char *text = json_string_value(json_object_get(kernel, key));
    if (!text)
        lacks(reading, key, "a string");
    return arena_string(reading->arena, text, strlen(text));
}

static StatsRow read_row(const Reading *reading, const json_t *kernel)
{
    StatsRow row = {.file = read_string(reading, kernel, "file")};
    row.kernel = read_string(reading, kernel, "name");
    row.target = read_string(reading, kernel, "target");
    Vendors vendor =
        json_number_value(json_object_get(kernel, "simd")) > 0 ? VENDOR_INTEL : VENDOR_AMD;
    FOREACH_FIGURE (figure) {
        if (!(figure->vendors & vendor))
            continue;
        const json_t *member = json_object_get(kernel, figure->key);
        double number = json_is_number(member) ? json_number_value(member) : -1;
        if (number < 0 || number > UINT32_MAX || number != (uint32_t)number)
            lacks(reading, figure->key, "a whole number from 0 to 4294967295");
        *(uint32_t *)((char *)&row.stats + figure->offset) = (uint32_t)number;
    }
    return row;
}

static void read_rows(Job *job, void *data)
{
    Reading *reading = data;
    const json_t *version = json_object_get(reading->root, "version");
    const json_t *kernels = json_object_get(reading->root, "kernels");
    if (json_is_number(version) && json_number_value(version) != STATS_VERSION)
        job_fail(job, NO_LOC, "%s has version %g, and only version %d is known", reading->name,
                 json_number_value(version), STATS_VERSION);
    if (!json_is_number(version) || !json_is_array(kernels))
        job_fail(
            job, NO_LOC,
            "%s needs a \"version\" and a list of \"kernels\", as 'cruller stats --json' writes",
            reading->name);
    for (size_t index = 0; index < json_array_size(kernels); index++) {
        StatsRow row = read_row(reading, json_array_get(kernels, index));
        ARRAY_PUSH(reading->arena, &reading->rows, row);
    }
}

StatsRows stats_read_json(Arena *arena, const char *name, const char *bytes, size_t size)
{
    text_decode(arena, name, &bytes, &size);
    Buffer text = {.arena = arena};
    json_put_text(&text, bytes, size);
    json_error_t error;
    Reading reading = {
        .arena = arena,
        .name = name,
        .root = json_loadb(buffer_string(&text), text.size, JSON_REJECT_DUPLICATES, &error)};
    if (!reading.root)
        job_fail(arena->job, NO_LOC, "%s:%d:%d: not the JSON of 'cruller stats --json': %s", name,
                 error.line, error.column, error.text);
    bool succeeded = job_run(arena->job, read_rows, &reading);
    json_decref(reading.root);
    if (!succeeded)
        job_abandon(arena->job);
    return reading.rows;
}
