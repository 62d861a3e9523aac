#include "fixture.h"

#include <stdlib.h>

const AmdChip *gfx1100(void)
{
    return amd_chip_named("gfx1100");
}

const AmdChip *gfx900(void)
{
    return amd_chip_named("gfx900");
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
