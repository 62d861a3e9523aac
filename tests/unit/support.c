#include "unit/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int create_arena(void **state)
{
    Job *job = malloc(sizeof *job);
    job_init(job);
    *state = arena_create(job);
    return 0;
}

int release_arena(void **state)
{
    Job *job = ((Arena *)*state)->job;
    job_release(job);
    free(job);
    return 0;
}

uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (*seed >> 32) * limit >> 32;
}

char *run_tool(Arena *arena, const char *command, const char *input)
{
    const char *folder = getenv("TMPDIR");
    char *path = arena_printf(arena, "%s/cruller-test-XXXXXX", folder ? folder : P_tmpdir);
    int file = mkstemp(path);
    assert_int_equal(write(file, input, strlen(input)), strlen(input));
    close(file);

    FILE *pipe = popen(arena_printf(arena, "(%s) < '%s'", command, path), "r");
    assert_non_null(pipe);
    Buffer output = {.arena = arena};
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, pipe));)
        buffer_append(&output, chunk, size);
    int status = pclose(pipe);
    unlink(path);
    assert_int_equal(status, 0);
    return buffer_string(&output);
}
