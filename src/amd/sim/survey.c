/* Finds the functions of a code object and who calls whom. Other compilers leave large functions as
 * calls, so a kernel's statistics count everything that it can reach. */
#include "amd/sim/code_object.h"

#include "base/bitset.h"

#include <stdlib.h>

#define NO_FUNCTION UINT32_MAX

typedef struct FunctionSummary {
    uint32_t instructions;
    U32Array callees;
    bool has_global_atomics, has_calls;
} FunctionSummary;

unsigned code_object_decode(const CodeObject *object, uint32_t address, uint32_t end,
                            AmdInst inst[2])
{
    uint32_t words[AMD_MAX_INST_WORDS];
    size_t count = MIN((end - address) / 4, AMD_MAX_INST_WORDS);
    memcpy(words, object->image + address, count * 4);
    return count ? 4 * amd_decode(object->chip, words, count, inst) : 0;
}

bool code_object_branch_target(const AmdInst *inst, uint32_t address, uint32_t *target)
{
    *target = address + 4 + (uint32_t)((int16_t)inst->immediate * 4);
    return amd_has(inst, AMD_OP_BRANCH);
}

static int compare_functions(const void *left, const void *right)
{
    const LoadedFunction *a = left, *b = right;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return a->end != b->end ? (a->end > b->end ? -1 : 1) : strcmp(a->name, b->name);
}

/* For a function without a size: all that there is room for, less the padding. */
static uint32_t guess_end(const CodeObject *object, uint32_t begin, uint32_t limit)
{
    uint32_t end = begin;
    for (uint32_t at = begin; limit - at >= 4;) {
        AmdInst inst[2];
        unsigned size = code_object_decode(object, at, limit, inst);
        at += size ? size : 4;
        if (size && inst->op != AMD_S_CODE_END && inst->op != AMD_S_NOP)
            end = at;
    }
    return end;
}

static void list_functions(Arena *arena, CodeObject *object)
{
    ARRAY_FOREACH (const LoadedSymbol, symbol, &object->symbols)
        if (symbol->is_function && symbol->address >= object->code.begin &&
            symbol->address < object->code.end)
            ARRAY_PUSH(
                arena, &object->functions,
                (LoadedFunction){symbol->name, symbol->address, symbol->address + symbol->size});
    for (uint32_t i = 0; i < object->kernels.count; i++) {
        uint32_t entry = object->kernels.items[i].entry;
        ARRAY_PUSH(arena, &object->functions,
                   (LoadedFunction){object->binary.kernels.items[i].signature.name, entry, entry});
    }
    LoadedFunction *functions = object->functions.items;
    if (!functions)
        return;
    qsort(functions, object->functions.count, sizeof *functions, compare_functions);

    uint32_t count = 1;
    for (uint32_t i = 1; i < object->functions.count; i++)
        if (functions[i].begin != functions[count - 1].begin)
            functions[count++] = functions[i];
    object->functions.count = count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t limit = i + 1 < count ? functions[i + 1].begin : object->code.end;
        functions[i].end = functions[i].end == functions[i].begin
                               ? guess_end(object, functions[i].begin, limit)
                               : MIN(functions[i].end, limit);
    }
}

static uint32_t function_starting_at(const CodeObject *object, uint64_t address)
{
    uint32_t low = 0, high = object->functions.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (object->functions.items[middle].begin == address)
            return middle;
        if (object->functions.items[middle].begin < address)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_FUNCTION;
}

/* A callee's address, or that of its slot in the global offset table, is relative to the PC. */
static uint32_t function_referred_to(const CodeObject *object, uint64_t address)
{
    uint32_t direct = function_starting_at(object, address);
    uint64_t pointer;
    if (direct != NO_FUNCTION || address >= object->image_size ||
        object->image_size - address < sizeof pointer)
        return direct;
    memcpy(&pointer, object->image + address, sizeof pointer);
    return function_starting_at(object, pointer - AMD_IMAGE_ADDRESS);
}

static FunctionSummary summarise(Arena *arena, const CodeObject *object, LoadedFunction function)
{
    FunctionSummary summary = {0};
    uint32_t taken_pc = 0;
    for (uint32_t at = function.begin; function.end - at >= 4; summary.instructions++) {
        AmdInst inst[2];
        unsigned size = code_object_decode(object, at, function.end, inst);
        at += size ? size : 4;
        if (!size)
            continue;
        summary.has_global_atomics |= amd_is_vmem(inst) && amd_has(inst, AMD_OP_ATOMIC);
        summary.has_calls |= inst->op == AMD_S_SWAPPC_B64;
        if (inst->op == AMD_S_GETPC_B64) {
            taken_pc = at;
        } else if (taken_pc && inst->op == AMD_S_ADD_U32 && inst->src[1] == AMD_LITERAL) {
            uint32_t callee = function_referred_to(object, taken_pc + inst->literal);
            if (callee != NO_FUNCTION)
                ARRAY_PUSH(arena, &summary.callees, callee);
            taken_pc = 0;
        }
    }
    return summary;
}

static void add_up_kernel(Arena *arena, CodeObject *object, const FunctionSummary *summaries,
                          uint32_t kernel)
{
    LoadedKernel *loaded = &object->kernels.items[kernel];
    KernelStats *stats = &object->binary.kernels.items[kernel].stats;
    uint64_t *reached = bitset_create(arena, object->functions.count);
    U32Array waiting = {0};
    ARRAY_PUSH(arena, &waiting, function_starting_at(object, loaded->entry));
    while (waiting.count) {
        uint32_t index = ARRAY_POP(&waiting);
        if (bitset_has(reached, index))
            continue;
        bitset_add(reached, index);
        ARRAY_PUSH(arena, &loaded->functions, index);
        const FunctionSummary *summary = &summaries[index];
        stats->instructions += summary->instructions;
        stats->code_bytes +=
            object->functions.items[index].end - object->functions.items[index].begin;
        /* A stripped file doesn't say where a callee ends. */
        loaded->may_use_global_atomics |=
            summary->has_global_atomics || (summary->has_calls && !summary->callees.count);
        ARRAY_FOREACH (const uint32_t, callee, &summary->callees)
            ARRAY_PUSH(arena, &waiting, *callee);
    }
}

void code_object_survey(Arena *arena, CodeObject *object)
{
    list_functions(arena, object);
    Arena *scratch = arena_create(arena->job);
    FunctionSummary *summaries =
        ARENA_UNINIT(scratch, FunctionSummary, object->functions.count + 1);
    for (uint32_t i = 0; i < object->functions.count; i++)
        summaries[i] = summarise(scratch, object, object->functions.items[i]);
    for (uint32_t i = 0; i < object->kernels.count; i++)
        add_up_kernel(arena, object, summaries, i);
    arena_destroy(scratch);
}
