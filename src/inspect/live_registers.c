#include "inspect/live_registers.h"

/* What a block, or a walk through one, does to a set of units. */
typedef struct BlockSets {
    uint64_t *exposed, *killed, *written; /* read before a whole write; wholly written; at all */
    uint64_t *live_in, *defined_in;
} BlockSets;

typedef struct Solver {
    const KernelCode *code;
    Arena *arena;
    size_t words;
    BlockSets *blocks;
    uint64_t *set;
} Solver;

static void apply(uint64_t *set, const CodeLine *line, CodeAccessKind kind, bool adds)
{
    ARRAY_FOREACH (const CodeAccess, access, &line->accesses)
        for (uint32_t i = 0; access->kind == kind && i < access->count; i++)
            (adds ? bitset_add : bitset_remove)(set, access->first + i);
}

static void step_back(uint64_t *live, const CodeLine *line)
{
    apply(live, line, CODE_WRITE, false);
    apply(live, line, CODE_READ, true);
}

static void step_forward(uint64_t *defined, const CodeLine *line)
{
    apply(defined, line, CODE_WRITE, true);
    apply(defined, line, CODE_PARTIAL_WRITE, true);
}

static BlockSets summarise(const Solver *solver, const CodeBlock *block)
{
    size_t words = solver->words;
    uint64_t *all = ARENA_ZEROED(solver->arena, uint64_t, 5 * words);
    BlockSets sets = {all, all + words, all + 2 * words, all + 3 * words, all + 4 * words};
    for (uint32_t at = block->end; at-- > block->first;) {
        const CodeLine *line = &solver->code->lines.items[at];
        step_back(sets.exposed, line);
        apply(sets.killed, line, CODE_WRITE, true);
        step_forward(sets.written, line);
    }
    if (block->starts_callee)
        memset(sets.defined_in, 0xff, words * sizeof *all);
    return sets;
}

static void find_live_out(const Solver *solver, uint32_t block)
{
    memset(solver->set, 0, solver->words * sizeof *solver->set);
    ARRAY_FOREACH (const uint32_t, succ, &solver->code->blocks.items[block].succs)
        for (size_t word = 0; word < solver->words; word++)
            solver->set[word] |= solver->blocks[*succ].live_in[word];
}

static bool grow(uint64_t *word, uint64_t bits)
{
    bool grows = bits & ~*word;
    *word |= bits;
    return grows;
}

/* Liveness flows backwards and definitions forwards. Says whether either set grew. */
static bool sweep(const Solver *solver)
{
    bool grew = false;
    for (uint32_t block = solver->code->blocks.count; block--;) {
        const BlockSets *sets = &solver->blocks[block];
        find_live_out(solver, block);
        for (size_t word = 0; word < solver->words; word++)
            grew |= grow(&sets->live_in[word],
                         sets->exposed[word] | (solver->set[word] & ~sets->killed[word]));
    }
    for (uint32_t block = 0; block < solver->code->blocks.count; block++) {
        const BlockSets *sets = &solver->blocks[block];
        ARRAY_FOREACH (const uint32_t, succ, &solver->code->blocks.items[block].succs)
            for (size_t word = 0; word < solver->words; word++)
                grew |= grow(&solver->blocks[*succ].defined_in[word],
                             sets->defined_in[word] | sets->written[word]);
    }
    return grew;
}

static void record_line(LiveRegisters *live, const Solver *solver, uint32_t at,
                        const uint64_t *units)
{
    const KernelCode *code = solver->code;
    uint32_t width = code->units_per_register;
    for (uint32_t id = 0; id < code->file_count; id++) {
        FilePressure *file = &live->files[id];
        for (uint32_t reg = file->first; reg < file->first + code->files[id].count; reg++) {
            uint32_t word = reg * width / 64;
            if ((units[word] & solver->set[word]) >> reg * width % 64 & low_mask(width)) {
                bitset_add(live_registers_at(live, at), reg);
                file->counts[at]++;
            }
        }
        if (file->counts[at] > file->peak) {
            file->peak = file->counts[at];
            file->peak_line = at;
        }
    }
}

static void record_block(LiveRegisters *live, const Solver *solver, uint32_t id)
{
    const CodeBlock *block = &solver->code->blocks.items[id];
    const CodeLine *lines = solver->code->lines.items;
    size_t words = solver->words, bytes = words * sizeof(uint64_t);
    Arena *scratch = arena_create(solver->arena->job);
    uint64_t *before = ARENA_UNINIT(scratch, uint64_t, (block->end - block->first) * words);
    find_live_out(solver, id);
    for (uint32_t at = block->end; at-- > block->first;) {
        step_back(solver->set, &lines[at]);
        memcpy(before + (at - block->first) * words, solver->set, bytes);
    }
    memcpy(solver->set, solver->blocks[id].defined_in, bytes);
    for (uint32_t at = block->first; at < block->end; at++) {
        record_line(live, solver, at, before + (at - block->first) * words);
        step_forward(solver->set, &lines[at]);
    }
    arena_destroy(scratch);
}

LiveRegisters live_registers_find(Arena *arena, const KernelCode *code)
{
    LiveRegisters live = {0};
    for (uint32_t id = 0; id < code->file_count; id++) {
        live.files[id] = (FilePressure){.first = live.register_count,
                                        .counts = ARENA_ZEROED(arena, uint16_t, code->lines.count)};
        live.register_count += code->files[id].count;
    }
    live.sets =
        ARENA_ZEROED(arena, uint64_t, code->lines.count * bitset_words(live.register_count));

    uint32_t width = code->units_per_register;
    Solver solver = {.code = code,
                     .arena = arena_create(arena->job),
                     .words = bitset_words((size_t)live.register_count * width)};
    solver.set = ARENA_UNINIT(solver.arena, uint64_t, solver.words);
    solver.blocks = ARENA_UNINIT(solver.arena, BlockSets, code->blocks.count);
    for (uint32_t block = 0; block < code->blocks.count; block++)
        solver.blocks[block] = summarise(&solver, &code->blocks.items[block]);
    for (uint32_t id = 0; code->blocks.count && id < code->file_count; id++)
        for (uint32_t unit = 0; unit < code->files[id].inputs * width; unit++)
            bitset_add(solver.blocks[0].defined_in, live.files[id].first * width + unit);
    while (sweep(&solver))
        continue;
    for (uint32_t block = 0; block < code->blocks.count; block++)
        record_block(&live, &solver, block);
    arena_destroy(solver.arena);
    return live;
}

static void print_runs(Buffer *out, const uint64_t *set, const CodeFile *file, uint32_t first)
{
    uint32_t end = first + file->count;
    for (uint32_t from = bitset_next(set, first, end), to; from < end;
         from = bitset_next(set, to + 1, end)) {
        for (to = from; to + 1 < end && bitset_has(set, to + 1);)
            to++;
        buffer_printf(out, to > from ? " %s%u-%u" : " %s%u", file->prefix, from - first,
                      to - first);
    }
}

void live_registers_print(Buffer *out, const char *kernel, const KernelCode *code)
{
    LiveRegisters live = live_registers_find(out->arena, code);
    buffer_printf(out, "kernel %s\n%8s", kernel, "address");
    for (uint32_t id = 0; id < code->file_count; id++)
        buffer_printf(out, " %5s", code->files[id].title);
    buffer_puts(out, "  instruction\n");
    for (uint32_t at = 0; at < code->lines.count; at++) {
        buffer_printf(out, "%8x", code->lines.items[at].address);
        for (uint32_t id = 0; id < code->file_count; id++)
            buffer_printf(out, " %5u", live.files[id].counts[at]);
        buffer_printf(out, "  %-56s |", code->lines.items[at].text);
        for (uint32_t id = 0; id < code->file_count; id++)
            print_runs(out, live_registers_at(&live, at), &code->files[id], live.files[id].first);
        buffer_putc(out, '\n');
    }
    for (uint32_t id = 0; code->lines.count && id < code->file_count; id++)
        buffer_printf(out, "peak: %u of %u %s, at 0x%x\n", live.files[id].peak,
                      code->files[id].allocated, code->files[id].title,
                      code->lines.items[live.files[id].peak_line].address);
}
