/* What the AMD tests share: an arena for each case, and LLVM's tools as the reference. */
#pragma once

#include "amd/codegen/code.h"
#include "unit/test.h"

#define V(number) (AMD_VGPR0 + (number))
#define S(number) (AMD_SGPR0 + (number))

#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, create_arena, release_arena)
int create_arena(void **state);
int release_arena(void **state);

const AmdChip *gfx1100(void);
const AmdChip *gfx900(void);

/* Below `limit`, and the same sequence on each run. */
uint32_t random_below(uint64_t *seed, uint32_t limit);

/* In the opcode's own encoding. A literal is 1000. */
AmdInst make(AmdOp op, AmdOperand dst, AmdOperand a, AmdOperand b, AmdOperand c);

/* To the last block. */
void append(AmdCode *code, AmdInst inst);

/* Feeds `input` to a shell command, which must succeed, and returns what it prints. */
char *run_tool(Arena *arena, const char *command, const char *input);

/* The same for one of LLVM's tools, set to the chip. `rest` is the rest of the command. */
char *run_llc(Arena *arena, const AmdChip *chip, const char *rest, const char *input);
char *run_llvm_mc(Arena *arena, const AmdChip *chip, const char *rest, const char *input);

/* Reads the next encoding in llvm-mc's output. Returns its words' count, or 0 at the end. */
unsigned next_encoding(const char **listing, uint32_t words[AMD_MAX_INST_WORDS]);
