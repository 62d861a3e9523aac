#include "amd/codegen/code.h"

#include <stdio.h>

void amd_print_code(Buffer *out, const AmdCode *code)
{
    for (uint32_t block = 0; block < code->blocks.count; block++) {
        const AmdCodeList *list = &code->blocks.items[block];
        buffer_printf(out, "b%u:\n", block);
        for (uint32_t index = 0; index < list->count;
             index += amd_code_width(&list->items[index])) {
            const AmdCodeInst *item = &list->items[index];
            char label[16] = "";
            if (amd_has(&item->inst, AMD_OP_BRANCH))
                snprintf(label, sizeof label, "b%d", item->inst.immediate);
            AmdInst pair[2];
            buffer_puts(out, "    ");
            amd_print(out, code->chip, amd_code_whole(item, pair), label);
            if (item->address_of)
                buffer_printf(out, " ; the address of global %u", item->address_of - 1);
            buffer_putc(out, '\n');
        }
    }
}
