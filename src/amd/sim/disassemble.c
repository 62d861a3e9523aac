/* Lists every function of a code object in llvm-mc's syntax, block by block. A label is named after
 * its address, which is how a fault names an instruction. A call does not end a block, and a jump
 * through registers leads nowhere unless it is a far branch, which adds a literal to the PC. */
#include "amd/sim/code_object.h"

#include "base/bitset.h"
#include "base/map.h"
#include "sim/listing.h"

#include <stdio.h>

#define LABEL_FORMAT ".L%x"

typedef struct ListedBlock {
    uint32_t begin, end, last; /* addresses; `last` is the last instruction's */
    U32Array preds, succs;
} ListedBlock;

typedef struct Lister {
    Arena *arena;
    const CodeObject *object;
    const LoadedFunction *function;
    uint64_t *labels;   /* by word: an instruction starts there, and a branch goes there */
    uint32_t *block_at; /* by word, where a block starts */
    ARRAY(ListedBlock) blocks;
    Map far_targets; /* by the address of an s_setpc_b64 */
} Lister;

typedef struct Line {
    AmdInst inst[2];
    bool is_known, branches, falls_through;
    uint32_t next, target;
} Line;

static uint32_t word_of(const Lister *lister, uint32_t address)
{
    return (address - lister->function->begin) / 4;
}

static Line read_line(const Lister *lister, uint32_t at)
{
    Line line = {.falls_through = true};
    unsigned size = code_object_decode(lister->object, at, lister->function->end, line.inst);
    line.is_known = size;
    line.next = at + MAX(size, 4);
    if (size) {
        unsigned op = line.inst->op;
        if (!code_object_branch_target(line.inst, at, &line.target))
            line.target = op == AMD_S_SETPC_B64 ? map_get(&lister->far_targets, at) : 0;
        line.branches = line.target && line.target >= lister->function->begin &&
                        line.target < lister->function->end;
        line.falls_through = op != AMD_S_BRANCH && op != AMD_S_ENDPGM && op != AMD_S_SETPC_B64;
    }
    return line;
}

static bool goes_to_label(const Lister *lister, const Line *line)
{
    return line->branches && bitset_has(lister->labels, word_of(lister, line->target));
}

static void find_far_targets(Lister *lister)
{
    uint32_t taken_pc = 0, target = 0;
    for (uint32_t at = lister->function->begin; lister->function->end - at >= 4;) {
        Line line = read_line(lister, at);
        unsigned op = line.is_known ? line.inst->op : AMD_NO_OP;
        if (op == AMD_S_SETPC_B64)
            *map_slot(lister->arena, &lister->far_targets, at) = target;
        if (taken_pc && amd_is_salu(line.inst) && op && line.inst->src[1] == AMD_LITERAL) {
            target = taken_pc + line.inst->literal;
            taken_pc = 0;
        }
        if (op == AMD_S_GETPC_B64)
            taken_pc = line.next;
        if (op == AMD_S_SETPC_B64 || op == AMD_S_SWAPPC_B64)
            target = 0;
        at = line.next;
    }
}

static void find_labels(Lister *lister, size_t words)
{
    uint64_t *starts = bitset_create(lister->arena, words);
    for (uint32_t at = lister->function->begin; lister->function->end - at >= 4;) {
        Line line = read_line(lister, at);
        bitset_add(starts, word_of(lister, at));
        if (line.branches)
            bitset_add(lister->labels, word_of(lister, line.target));
        at = line.next;
    }
    for (size_t i = 0; i < bitset_words(words); i++)
        lister->labels[i] &= starts[i];
}

static void find_blocks(Lister *lister)
{
    bool starts_block = true;
    for (uint32_t at = lister->function->begin; lister->function->end - at >= 4;) {
        Line line = read_line(lister, at);
        if (starts_block || bitset_has(lister->labels, word_of(lister, at))) {
            lister->block_at[word_of(lister, at)] = lister->blocks.count;
            ARRAY_PUSH(lister->arena, &lister->blocks, (ListedBlock){.begin = at});
        }
        ARRAY_LAST(&lister->blocks).last = at;
        at = ARRAY_LAST(&lister->blocks).end = line.next;
        starts_block = line.branches || !line.falls_through;
    }
}

static void add_edge(Lister *lister, uint32_t from, uint32_t to)
{
    if (to >= lister->blocks.count)
        return;
    ARRAY_PUSH(lister->arena, &lister->blocks.items[from].succs, to);
    ARRAY_PUSH(lister->arena, &lister->blocks.items[to].preds, from);
}

static void find_edges(Lister *lister)
{
    for (uint32_t from = 0; from < lister->blocks.count; from++) {
        Line line = read_line(lister, lister->blocks.items[from].last);
        uint32_t next = line.falls_through ? from + 1 : UINT32_MAX, target = UINT32_MAX;
        if (goes_to_label(lister, &line))
            target = lister->block_at[word_of(lister, line.target)];
        add_edge(lister, from, MIN(next, target));
        if (next != target)
            add_edge(lister, from, MAX(next, target));
    }
}

/* Gives the next instruction's address. */
static uint32_t list_line(const Lister *lister, uint32_t at, Buffer *out)
{
    Line line = read_line(lister, at);
    if (line.is_known) {
        char label[16];
        snprintf(label, sizeof label, LABEL_FORMAT, line.target);
        amd_print(out, lister->object->chip, line.inst,
                  goes_to_label(lister, &line) ? label : NULL);
    } else {
        uint32_t word;
        memcpy(&word, lister->object->image + at, sizeof word);
        buffer_printf(out, ".long 0x%08x", word);
    }
    return line.next;
}

static Lister survey_function(Arena *arena, const CodeObject *object,
                              const LoadedFunction *function)
{
    size_t words = (function->end - function->begin) / 4 + 1;
    Lister lister = {.arena = arena,
                     .object = object,
                     .function = function,
                     .labels = bitset_create(arena, words),
                     .block_at = ARENA_UNINIT(arena, uint32_t, words)};
    find_far_targets(&lister);
    find_labels(&lister, words);
    find_blocks(&lister);
    find_edges(&lister);
    return lister;
}

static CodeBlock describe_block(const Lister *lister, const ListedBlock *block, KernelCode *code)
{
    Arena *arena = lister->arena;
    CodeBlock described = {.first = code->lines.count, .succs = block->succs};
    for (uint32_t at = block->begin; at < block->end;) {
        Line line = read_line(lister, at);
        Buffer text = {.arena = arena};
        CodeLine entry = {.address = at};
        at = list_line(lister, at, &text);
        entry.text = buffer_string(&text);
        for (unsigned half = 0; line.is_known && half <= (line.inst->encoding == AMD_VOPD); half++)
            code_object_add_accesses(arena, lister->object->chip, &line.inst[half], &entry);
        described.is_divergent = line.is_known && (line.inst->op == AMD_S_CBRANCH_EXECZ ||
                                                   line.inst->op == AMD_S_CBRANCH_EXECNZ);
        ARRAY_PUSH(arena, &code->lines, entry);
    }
    described.end = code->lines.count;
    return described;
}

KernelCode code_object_describe_code(Arena *arena, const Binary *binary, uint32_t kernel)
{
    const CodeObject *object = (const CodeObject *)binary;
    KernelCode code = {0};
    code_object_describe_files(object, &binary->kernels.items[kernel].stats, &code);
    ARRAY_FOREACH (const uint32_t, function, &object->kernels.items[kernel].functions) {
        Lister lister = survey_function(arena, object, &object->functions.items[*function]);
        uint32_t first = code.blocks.count;
        ARRAY_FOREACH (ListedBlock, block, &lister.blocks) {
            ARRAY_FOREACH (uint32_t, succ, &block->succs)
                *succ += first;
            ARRAY_PUSH(arena, &code.blocks, describe_block(&lister, block, &code));
            ARRAY_LAST(&code.blocks).starts_callee = first && block == lister.blocks.items;
        }
    }
    return code;
}

static void list_function(Arena *arena, const CodeObject *object, const LoadedFunction *function,
                          Buffer *out)
{
    Lister lister = survey_function(arena, object, function);
    buffer_printf(out, "%s: ; at 0x%x\n", function->name, function->begin);
    for (uint32_t number = 0; number < lister.blocks.count; number++) {
        const ListedBlock *block = &lister.blocks.items[number];
        sim_list_block_start(out, ";", number, &block->preds);
        if (bitset_has(lister.labels, word_of(&lister, block->begin)))
            buffer_printf(out, LABEL_FORMAT ":\n", block->begin);
        for (uint32_t at = block->begin; at < block->end;) {
            buffer_putc(out, '\t');
            at = list_line(&lister, at, out);
            buffer_putc(out, '\n');
        }
        sim_list_block_end(out, ";", number, &block->succs);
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
