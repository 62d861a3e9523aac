#include "unit/compiler/nested_spirv.h"

#include <spirv/unified1/spirv.h>
#include <stdint.h>
#include <stdio.h>

static void put_words(FILE *out, SpvOp op, const uint32_t *words, size_t size)
{
    uint32_t first = (uint32_t)(size / sizeof *words + 1) << SpvWordCountShift | op;
    fwrite(&first, sizeof first, 1, out);
    fwrite(words, size, 1, out);
}

#define PUT(out, op, ...) \
    put_words(out, op, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

Text nested_spirv(unsigned depth, bool nests_types)
{
    enum {
        VOID = 1,
        POINTER,
        SIGNATURE,
        FUNCTION,
        PARAMETER,
        ENTRY,
        NOTHING,
        INT,
        ONE
    };
    uint32_t last = ONE + depth, type = nests_types ? last : INT;
    Text text;
    FILE *out = open_memstream(&text.bytes, &text.size);
    fwrite((uint32_t[]){SpvMagicNumber, 0x10000, 0, last + 1, 0}, sizeof(uint32_t), 5, out);
    PUT(out, SpvOpCapability, SpvCapabilityKernel);
    PUT(out, SpvOpMemoryModel, SpvAddressingModelPhysical64, SpvMemoryModelOpenCL);
    PUT(out, SpvOpEntryPoint, SpvExecutionModelKernel, FUNCTION, 'k');
    PUT(out, SpvOpTypeVoid, VOID);
    PUT(out, SpvOpTypeInt, INT, 32, 0);
    PUT(out, SpvOpConstant, INT, ONE, 1);
    for (uint32_t id = ONE + 1; id <= last; id++) {
        if (nests_types)
            PUT(out, SpvOpTypeStruct, id, id == ONE + 1 ? INT : id - 1);
        else
            PUT(out, SpvOpSpecConstantOp, INT, id, SpvOpIAdd, id - 1, ONE);
    }
    PUT(out, SpvOpConstantNull, type, NOTHING);
    PUT(out, SpvOpTypePointer, POINTER, SpvStorageClassCrossWorkgroup, type);
    PUT(out, SpvOpTypeFunction, SIGNATURE, VOID, POINTER);
    PUT(out, SpvOpFunction, VOID, FUNCTION, 0, SIGNATURE);
    PUT(out, SpvOpFunctionParameter, POINTER, PARAMETER);
    PUT(out, SpvOpLabel, ENTRY);
    PUT(out, SpvOpStore, PARAMETER, nests_types ? NOTHING : last);
    put_words(out, SpvOpReturn, &last, 0);
    put_words(out, SpvOpFunctionEnd, &last, 0);
    fclose(out);
    return text;
}
