/* The liveness view. A row shows what is live as its instruction starts, and that instruction's
 * demand; a block's last row shows what is live as it ends. */
#include "base/text.h"
#include "machine/liveness.h"
#include "machine/names.h"
#include "machine/print.h"

/* The grid grows with the square of the kernel. */
#define MAX_CELLS (UINT64_C(1) << 30)

typedef struct Grid {
    Buffer *out;
    MachFunction *function;
    U32Array columns;
    LiveSet live;
} Grid;

static void print_arguments(Buffer *out, const KernelSignature *signature)
{
    static const char kinds[][17] = {[ARG_GLOBAL_POINTER] = "global pointer",
                                     [ARG_CONSTANT_POINTER] = "constant pointer",
                                     [ARG_LOCAL_POINTER] = "local pointer",
                                     [ARG_VALUE] = "value",
                                     [ARG_STRUCT] = "structure"};
    for (uint32_t i = 0; i < signature->args.count; i++) {
        const KernelArg *arg = &signature->args.items[i];
        buffer_printf(out, "argument %u %s: %s, size %u, alignment %u\n", i,
                      arg->name ? arg->name : "", kinds[arg->kind], arg->size, arg->align);
    }
}

static void find_columns(Grid *grid, Arena *arena)
{
    const MachFunction *function = grid->function;
    bool *is_read = ARENA_ZEROED(arena, bool, function->class_of.count);
    uint64_t rows = 0;
    ARRAY_FOREACH (MachBlock, block, &function->blocks) {
        MACH_FOREACH_PHI (phi, block)
            MACH_FOREACH_USE (use, phi)
                is_read[use->value] = true;
        MACH_FOREACH_INST (inst, block)
            MACH_FOREACH_USE (use, inst)
                is_read[use->value] = true;
        rows += block->insts.count + 1;
    }
    for (MachValue value = 1; value < function->class_of.count; value++)
        if (is_read[value])
            ARRAY_PUSH(arena, &grid->columns, value);
    if (rows * grid->columns.count > MAX_CELLS)
        job_fail(arena->job, function->loc,
                 "the liveness grid of kernel '%s' would be larger than 1 GB", function->name);
}

/* Each value's number runs downwards, over its class's first letter. */
static void print_heading(const Grid *grid)
{
    const MachFunction *function = grid->function;
    uint32_t unit = 1;
    while (unit <= function->class_of.count / 10)
        unit *= 10;
    for (; unit; unit /= 10) {
        ARRAY_FOREACH (MachValue, value, &grid->columns)
            buffer_putc(grid->out, (char)(*value < unit ? ' ' : '0' + *value / unit % 10));
        buffer_putc(grid->out, '\n');
    }
    ARRAY_FOREACH (MachValue, value, &grid->columns)
        buffer_putc(grid->out, function->target.classes[mach_class_of(function, *value)].name[0]);
    for (unsigned id = 0; id < function->target.class_count; id++)
        if (function->peak.of[id])
            buffer_printf(grid->out, " %5s", function->target.classes[id].name);
    buffer_puts(grid->out, "  demand\n");
}

static void print_row(const Grid *grid, Buffer *row, const MachDemand *demand)
{
    ARRAY_FOREACH (MachValue, value, &grid->columns)
        buffer_putc(row, live_set_has(&grid->live, *value) ? '#' : '.');
    for (unsigned id = 0; id < grid->function->target.class_count; id++)
        if (grid->function->peak.of[id])
            buffer_printf(row, " %5u", demand->of[id]);
    buffer_puts(row, "  ");
}

static void print_origin(Buffer *row, const MachFunction *function, const MachInst *inst)
{
    SourcePosition position = source_map_position(row->arena->job->diagnostics.sources, inst->loc);
    const char *names = mach_defined_names(row->arena, function, inst);
    if (names || position.file)
        buffer_printf(row, "  ; %s%s", names ? names : "", names && position.file ? " at " : "");
    position.line_length = 0;
    if (position.file)
        append_source_line(row, position);
}

static void print_block(Grid *grid, MachBlockId id)
{
    Arena *arena = arena_create(grid->function->arena->job);
    MachBlock *block = mach_block(grid->function, id);
    ARRAY(Buffer) rows = {0}; /* last first */
    live_set_at_end(&grid->live, id);
    ARRAY_PUSH(arena, &rows, (Buffer){.arena = arena});
    print_row(grid, &ARRAY_LAST(&rows), &grid->live.count);
    buffer_printf(&ARRAY_LAST(&rows), "live-out of B%u", id);
    for (uint32_t at = block->insts.count + block->phis.count; at--;) {
        bool is_phi = at < block->phis.count;
        MachInst *inst =
            is_phi ? &block->phis.items[at] : &block->insts.items[at - block->phis.count];
        MachDemand demand = is_phi ? grid->live.count : live_set_step(&grid->live, inst);
        ARRAY_PUSH(arena, &rows, (Buffer){.arena = arena});
        print_row(grid, &ARRAY_LAST(&rows), &demand);
        mach_print_inst(&ARRAY_LAST(&rows), grid->function, inst);
        print_origin(&ARRAY_LAST(&rows), grid->function, inst);
    }

    mach_print_block_heading(grid->out, grid->function, id);
    while (rows.count) {
        Buffer row = ARRAY_POP(&rows);
        buffer_append(grid->out, row.bytes, row.size);
        buffer_putc(grid->out, '\n');
    }
    arena_destroy(arena);
}

void mach_print_liveness(Buffer *out, MachFunction *function, const KernelSignature *signature)
{
    Arena *arena = arena_create(function->arena->job);
    Grid grid = {.out = out, .function = function, .live = live_set_create(function, arena)};
    find_columns(&grid, arena);
    buffer_printf(out, "kernel %s\n", function->name);
    print_arguments(out, signature);
    print_heading(&grid);
    MACH_FOREACH_BLOCK (block, function)
        print_block(&grid, block);
    arena_destroy(arena);
}
