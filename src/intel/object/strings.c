#include "intel/object/strings.h"

void intel_write_strings(Buffer *out, const IrModule *module, uint32_t *offsets)
{
    size_t start = out->size;
    ARRAY_FOREACH (const IrPrintfFormat, format, &module->formats) {
        if (offsets)
            *offsets++ = (uint32_t)(out->size - start);
        buffer_append(out, format->text, strlen(format->text) + 1);
        ARRAY_FOREACH (const IrPrintfArg, arg, &format->args)
            if (arg->string)
                buffer_append(out, arg->string, strlen(arg->string) + 1);
    }
}
