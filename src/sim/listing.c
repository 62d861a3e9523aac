#include "sim/listing.h"

static void list_edges(Buffer *out, const char *arrow, const U32Array *blocks)
{
    ARRAY_FOREACH (const uint32_t, block, blocks)
        buffer_printf(out, " %sB%u", arrow, *block);
    buffer_putc(out, '\n');
}

void sim_list_block_start(Buffer *out, const char *comment, uint32_t block, const U32Array *preds)
{
    buffer_printf(out, "%s START B%u", comment, block);
    list_edges(out, "<-", preds);
}

void sim_list_block_end(Buffer *out, const char *comment, uint32_t block, const U32Array *succs)
{
    buffer_printf(out, "%s END B%u", comment, block);
    list_edges(out, "->", succs);
}
