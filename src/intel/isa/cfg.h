/* The blocks of any Gen instruction stream, with the edges that a lane can take.
 *
 * An `if` leads to both arms, an `else` to its `endif`, a `break` to what follows the loop's
 * `while`, a `cont` to that `while`, and a `goto` or `halt` to its UIP. A predicated branch also
 * falls through, and so does a call, which leads to its callee too. `endif` and `join` start a
 * block. A return, a jump through a register and the end of the thread lead nowhere. */
#pragma once

#include "base/array.h"
#include "intel/isa/inst.h"

typedef struct IntelBlock {
    uint32_t first, end;   /* instructions */
    U32Array preds, succs; /* blocks, ascending and each once */
} IntelBlock;

typedef struct IntelCfg {
    ARRAY(IntelBlock) blocks; /* in the order of the code */
    uint32_t *block_of;       /* each instruction */
} IntelCfg;

/* `offsets` has each instruction's first byte. A branch to anywhere else fails the job. */
IntelCfg intel_cfg_build(Arena *arena, const IntelInst *insts, const uint32_t *offsets,
                         uint32_t count);
