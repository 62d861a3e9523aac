/* What the AMD tests share: small makers of code, and LLVM's tools as the reference. */
#pragma once

#include "amd/codegen/code.h"
#include "unit/support.h"

#define V(number) (AMD_VGPR0 + (number))
#define S(number) (AMD_SGPR0 + (number))

const AmdChip *gfx1100(void);
const AmdChip *gfx900(void);

/* In the opcode's own encoding. A literal is 1000. */
AmdInst make(AmdOp op, AmdOperand dst, AmdOperand a, AmdOperand b, AmdOperand c);

/* To the last block. */
void append(AmdCode *code, AmdInst inst);

/* run_tool() for one of LLVM's tools, set to the chip. `rest` is the rest of the command. */
char *run_llc(Arena *arena, const AmdChip *chip, const char *rest, const char *input);
char *run_llvm_mc(Arena *arena, const AmdChip *chip, const char *rest, const char *input);

/* Reads the next encoding in llvm-mc's output. Returns its words' count, or 0 at the end. */
unsigned next_encoding(const char **listing, uint32_t words[AMD_MAX_INST_WORDS]);
