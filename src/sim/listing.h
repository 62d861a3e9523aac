/* The comments that mark a block in a listing, for either vendor. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"

/* "START B3 <-B1 <-B2", after the syntax's mark for a comment. */
void sim_list_block_start(Buffer *out, const char *comment, uint32_t block, const U32Array *preds);

/* "END B3 ->B4 ->B7". */
void sim_list_block_end(Buffer *out, const char *comment, uint32_t block, const U32Array *succs);
