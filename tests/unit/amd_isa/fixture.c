#include "fixture.h"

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

const AmdChip *gfx1100(void)
{
    return amd_chip_named("gfx1100");
}

const AmdChip *gfx900(void)
{
    return amd_chip_named("gfx900");
}

uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (*seed >> 32) * limit >> 32;
}

AmdInst make(AmdOp op, AmdOperand dst, AmdOperand a, AmdOperand b, AmdOperand c)
{
    AmdInst inst = amd_inst(op);
    inst.dst[0] = dst;
    memcpy(inst.src, (AmdOperand[]){a, b, c}, 3 * sizeof(AmdOperand));
    inst.literal = 1000;
    return inst;
}

void append(AmdCode *code, AmdInst inst)
{
    ARRAY_PUSH(code->arena, &ARRAY_LAST(&code->blocks), (AmdCodeInst){.inst = inst});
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

char *run_llc(Arena *arena, const AmdChip *chip, const char *rest, const char *input)
{
    const char *tool = "llc-22 -mtriple=amdgcn-amd-amdhsa";
    return run_tool(arena, arena_printf(arena, "%s -mcpu=%s %s", tool, chip->name, rest), input);
}

char *run_llvm_mc(Arena *arena, const AmdChip *chip, const char *rest, const char *input)
{
    const char *tool = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -show-encoding";
    return run_tool(arena, arena_printf(arena, "%s -mcpu=%s %s", tool, chip->name, rest), input);
}

unsigned next_encoding(const char **listing, uint32_t words[AMD_MAX_INST_WORDS])
{
    char *at = strchr(*listing, ';');
    if (!at)
        return 0;
    at = strchr(at, '[');
    uint8_t bytes[AMD_MAX_INST_WORDS * 4];
    unsigned count = 0;
    while (*at != ']' && count < sizeof bytes)
        bytes[count++] = strtoul(at + 1, &at, 16);
    memcpy(words, bytes, count);
    *listing = at;
    return count / 4;
}
