#include "unit/intel_isa/fixture.h"

#include <stdlib.h>

const TestChip test_chips[INTEL_GENERATION_COUNT] = {
    [INTEL_GEN9] = {"gen9", "9", "skl"}, [INTEL_XE_LP] = {"xe-lp", "12p1", "tgllp"}};

const IntelChip *chip_of(IntelGeneration generation)
{
    return intel_chip_named(test_chips[generation].name);
}

Buffer run_on_files(Arena *arena, const char *command, const char *input)
{
    const char *script = arena_printf(arena,
                                      "folder=$(mktemp -d); trap 'rm -r \"$folder\"' EXIT; "
                                      "in=$folder/in out=$folder/out; cat > \"$in\"; : > \"$out\"; "
                                      "(%s) 2>&1 | head -20; od -An -v -tx1 \"$out\"",
                                      command);
    Buffer bytes = {.arena = arena};
    char *at = run_tool(arena, script, input);
    while (*at == ' ' || (*at == '\n' && *++at))
        if (*at == ' ')
            buffer_putc(&bytes, (char)strtoul(at, &at, 16));
    if (*at || !bytes.size)
        fail_msg("%s: %.900s", command, at);
    return bytes;
}

Buffer iga_assemble(Arena *arena, IntelGeneration generation, const char *options, const char *text)
{
    return run_on_files(arena,
                        arena_printf(arena, "iga64 -a -p=%s %s \"$in\" -o \"$out\"",
                                     test_chips[generation].iga, options),
                        text);
}

Decoded decode_all(Arena *arena, IntelGeneration generation, Buffer bytes)
{
    Decoded decoded = {0};
    for (uint32_t offset = 0, size; offset < bytes.size && bytes.bytes[offset]; offset += size) {
        IntelInst inst;
        size = intel_decode(chip_of(generation), (uint8_t *)bytes.bytes + offset,
                            bytes.size - offset, &inst);
        if (!size)
            fail_msg("%s: byte %u does not decode", test_chips[generation].name, offset);
        ARRAY_PUSH(arena, &decoded.insts, inst);
        ARRAY_PUSH(arena, &decoded.offsets, offset);
    }
    return decoded;
}

char *listing_of(Arena *arena, IntelGeneration generation, const Decoded *decoded)
{
    Buffer text = {.arena = arena};
    for (uint32_t i = 0; i < decoded->insts.count; i++) {
        buffer_printf(&text, "L%u:\n", decoded->offsets.items[i]);
        intel_print(&text, chip_of(generation), &decoded->insts.items[i],
                    decoded->offsets.items[i]);
        buffer_putc(&text, '\n');
    }
    return buffer_string(&text);
}

IntelCode code_of(Arena *arena, IntelGeneration generation, const char *text)
{
    Decoded decoded =
        decode_all(arena, generation, iga_assemble(arena, generation, "-Wnone", text));
    IntelCode code = {arena, chip_of(generation), {0}};
    ARRAY_FOREACH (IntelInst, inst, &decoded.insts) {
        if (intel_is_branch(inst))
            inst->jip = (int32_t)code.insts.count + inst->jip / INTEL_MAX_INST_BYTES;
        if (intel_has_uip(inst))
            inst->uip = (int32_t)code.insts.count + inst->uip / INTEL_MAX_INST_BYTES;
        IntelCodeInst item = {.inst = *inst};
        ARRAY_PUSH(arena, &code.insts, item);
    }
    return code;
}
