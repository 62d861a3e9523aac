/* Lists every function of a code object in llvm-mc's syntax. A label is named after its address,
 * which is how a fault names an instruction. */
#include "amd/sim/code_object.h"

#include "base/bitset.h"

#include <stdio.h>

#define LABEL_FORMAT ".L%x"

/* A bit for each word of the function: an instruction starts there, and a branch goes there. */
static uint64_t *find_labels(Arena *arena, const CodeObject *object, const LoadedFunction *function)
{
    size_t words = (function->end - function->begin) / 4 + 1;
    uint64_t *starts = bitset_create(arena, words), *targets = bitset_create(arena, words);
    for (uint32_t at = function->begin; function->end - at >= 4;) {
        AmdInst inst[2];
        uint32_t target;
        unsigned size = code_object_decode(object, at, function->end, inst);
        bitset_add(starts, (at - function->begin) / 4);
        if (size && code_object_branch_target(inst, at, &target) && target >= function->begin &&
            target < function->end)
            bitset_add(targets, (target - function->begin) / 4);
        at += size ? size : 4;
    }
    for (size_t i = 0; i < bitset_words(words); i++)
        targets[i] &= starts[i];
    return targets;
}

static bool has_label(const uint64_t *labels, const LoadedFunction *function, uint32_t address)
{
    return address >= function->begin && address < function->end &&
           bitset_has(labels, (address - function->begin) / 4);
}

static void list_function(Arena *arena, const CodeObject *object, const LoadedFunction *function,
                          Buffer *out)
{
    const uint64_t *labels = find_labels(arena, object, function);
    buffer_printf(out, "%s: ; at 0x%x\n", function->name, function->begin);
    for (uint32_t at = function->begin; function->end - at >= 4;) {
        AmdInst inst[2];
        uint32_t target, word;
        char label[16];
        unsigned size = code_object_decode(object, at, function->end, inst);
        if (has_label(labels, function, at))
            buffer_printf(out, LABEL_FORMAT ":\n", at);
        buffer_putc(out, '\t');
        if (size) {
            bool labelled =
                code_object_branch_target(inst, at, &target) && has_label(labels, function, target);
            if (labelled)
                snprintf(label, sizeof label, LABEL_FORMAT, target);
            amd_print(out, object->chip, inst, labelled ? label : NULL);
        } else {
            memcpy(&word, object->image + at, sizeof word);
            buffer_printf(out, ".long 0x%08x", word);
        }
        buffer_putc(out, '\n');
        at += size ? size : 4;
    }
}

void code_object_disassemble(const Binary *binary, Buffer *out)
{
    const CodeObject *object = (const CodeObject *)binary;
    Arena *arena = arena_create(out->arena->job);
    ARRAY_FOREACH (const LoadedFunction, function, &object->functions) {
        if (function != object->functions.items)
            buffer_putc(out, '\n');
        list_function(arena, object, function, out);
    }
    arena_destroy(arena);
}
