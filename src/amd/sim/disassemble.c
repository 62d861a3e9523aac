/* Lists every function of a code object in llvm-mc's syntax, block by block. A label is named after
 * its address, which is how a fault names an instruction. A call does not end a block, and a jump
 * through registers leads nowhere. */
#include "amd/sim/code_object.h"

#include "base/bitset.h"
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
        line.branches = code_object_branch_target(line.inst, at, &line.target) &&
                        line.target >= lister->function->begin &&
                        line.target < lister->function->end;
        line.falls_through = op != AMD_S_BRANCH && op != AMD_S_ENDPGM && op != AMD_S_SETPC_B64;
    }
    return line;
}

static bool goes_to_label(const Lister *lister, const Line *line)
{
    return line->branches && bitset_has(lister->labels, word_of(lister, line->target));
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
    buffer_putc(out, '\t');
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
    buffer_putc(out, '\n');
    return line.next;
}

static void list_function(Arena *arena, const CodeObject *object, const LoadedFunction *function,
                          Buffer *out)
{
    size_t words = (function->end - function->begin) / 4 + 1;
    Lister lister = {.arena = arena,
                     .object = object,
                     .function = function,
                     .labels = bitset_create(arena, words),
                     .block_at = ARENA_UNINIT(arena, uint32_t, words)};
    find_labels(&lister, words);
    find_blocks(&lister);
    find_edges(&lister);
    buffer_printf(out, "%s: ; at 0x%x\n", function->name, function->begin);
    for (uint32_t number = 0; number < lister.blocks.count; number++) {
        const ListedBlock *block = &lister.blocks.items[number];
        sim_list_block_start(out, ";", number, &block->preds);
        if (bitset_has(lister.labels, word_of(&lister, block->begin)))
            buffer_printf(out, LABEL_FORMAT ":\n", block->begin);
        for (uint32_t at = block->begin; at < block->end;)
            at = list_line(&lister, at, out);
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
