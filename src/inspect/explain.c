#include "inspect/explain.h"

#include "base/text.h"
#include "inspect/occupancy.h"

typedef struct Explainer {
    Arena *arena;
    const Inspection *inspection;
    Findings findings;
} Explainer;

static SourcePosition place_of(const Explainer *explainer, SourceLoc loc)
{
    return source_map_position(explainer->inspection->subject->sources, loc);
}

/* The finding is valid until the next is added. */
PRINTF_LIKE(4, 5)
static Finding *add(Explainer *explainer, const char *topic, SourceLoc loc, const char *format, ...)
{
    Buffer text = {.arena = explainer->arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    Finding finding = {
        .topic = topic, .text = buffer_string(&text), .place = place_of(explainer, loc)};
    ARRAY_PUSH(explainer->arena, &explainer->findings, finding);
    return &ARRAY_LAST(&explainer->findings);
}

static const char *plural(uint32_t count)
{
    return count == 1 ? "" : "s";
}

static void add_shares(Explainer *explainer, Finding *finding, const Holders *holders)
{
    ARRAY_FOREACH (const Holder, holder, holders) {
        const char *text = holder->name.text ? holder->name.text : "(temporaries)";
        if (holder->reloads)
            text = arena_printf(explainer->arena, "%s, %u reload%s", text, holder->reloads,
                                plural(holder->reloads));
        ARRAY_PUSH(explainer->arena, &finding->shares,
                   (Share){holder->count, text, place_of(explainer, holder->name.loc)});
    }
}

/* Of the classes that people know of, the per-lane registers come last. */
static uint32_t per_lane_demand(const KernelTrace *trace)
{
    for (unsigned class_id = MACH_MAX_CLASSES; trace && class_id--;)
        if (trace->pressure[class_id].demand)
            return trace->pressure[class_id].class.cfg == MACH_LOGICAL
                       ? trace->pressure[class_id].demand
                       : 0;
    return 0;
}

static void explain_occupancy(Explainer *explainer)
{
    const Inspection *inspection = explainer->inspection;
    const char *text = occupancy_describe(explainer->arena, inspection->subject->binary,
                                          inspection->kernel, per_lane_demand(inspection->trace));
    if (text)
        add(explainer, "occupancy", NO_LOC, "%s", text);
    else if (inspection->trace && inspection->trace->width_reason)
        add(explainer, "width", NO_LOC, "%s", inspection->trace->width_reason);
    else
        add(explainer, "width", NO_LOC, "SIMD%u, in %u GRFs.", inspection->kernel->stats.simd,
            inspection->kernel->stats.grfs);
}

static void explain_pressure(Explainer *explainer, const KernelTrace *trace)
{
    for (unsigned class_id = MACH_MAX_CLASSES; class_id--;) {
        const Pressure *pressure = &trace->pressure[class_id];
        const MachClass *class = &pressure->class;
        if (pressure->demand)
            add_shares(explainer,
                       add(explainer, "pressure", pressure->loc, "The demand for %s peaks at %u.",
                           class->title, pressure->demand),
                       &pressure->alive);
        uint32_t spilled = 0;
        ARRAY_FOREACH (const Holder, holder, &pressure->spilled)
            spilled += holder->count;
        if (spilled)
            add_shares(explainer,
                       add(explainer, "spills", pressure->loc,
                           "%u spilled, as %u %s are wanted at once and there is room for %u. "
                           "Those needed last go first.",
                           spilled, pressure->spill_demand, class->title, class->limit),
                       &pressure->spilled);
    }
}

static const char *private_cause_text(Arena *arena, const PrivateVariable *variable)
{
    switch (variable->cause) {
    case PRIVATE_INDEXED:
        return variable->index ? arena_printf(arena, "it is indexed by a run-time value, from '%s'",
                                              variable->index)
                               : "it is indexed by a run-time value";
    case PRIVATE_CHOSEN:
        return "a pointer into it is chosen or stepped at run time";
    case PRIVATE_ESCAPES:
        return "its address is stored, compared or used as a number";
    default:
        return "the optimiser was off, or it is too large for registers";
    }
}

static void explain_memory(Explainer *explainer, const KernelTrace *trace)
{
    ARRAY_FOREACH (const PrivateVariable, variable, &trace->private_variables) {
        const IrSlot *slot = &variable->slot;
        add(explainer, "scratch", variable->cause_loc ? variable->cause_loc : slot->loc,
            "'%s' takes %u byte%s of scratch memory: %s.",
            slot->name ? slot->name : IR_UNNAMED_SLOT, slot->size, plural(slot->size),
            private_cause_text(explainer->arena, variable));
    }
    uint32_t local_bytes = explainer->inspection->kernel->stats.lds_bytes;
    if (local_bytes)
        add_shares(explainer,
                   add(explainer, "local", NO_LOC, "A work-group takes %u bytes of local memory.",
                       local_bytes),
                   &trace->local_variables);
}

static void explain_branch(Explainer *explainer, const DivergentBranch *branch)
{
    Buffer text = {.arena = explainer->arena};
    buffer_puts(&text, branch->is_loop ? "Lanes leave this loop at different times"
                                       : "Lanes part at this branch");
    if (branch->copies > 1)
        buffer_printf(&text, " (%u copies)", branch->copies);
    if (branch->value)
        buffer_printf(&text, ": it depends on '%s', which", branch->value);
    buffer_printf(&text, "%s comes from %s", branch->value ? "" : ": its condition",
                  branch->source);
    SourcePosition source = place_of(explainer, branch->source_loc);
    if (source.file == place_of(explainer, branch->loc).file && source.file)
        buffer_printf(&text, " (line %u)", source.line);
    else if (source.file)
        buffer_printf(&text, " (%s:%u)", source.file, source.line);
    add(explainer, "divergence", branch->loc, "%s.", buffer_string(&text));
}

/* What can be told without the compiler's help. */
static void explain_binary(Explainer *explainer)
{
    const Inspection *inspection = explainer->inspection;
    const KernelCode *code = &inspection->code;
    for (uint32_t id = 0; code->lines.count && id < code->file_count; id++) {
        const FilePressure *file = &inspection->live.files[id];
        const CodeLine *line = &code->lines.items[file->peak_line];
        add(explainer, "pressure", NO_LOC, "At most %u of its %u %s are live, first at 0x%x: %s",
            file->peak, code->files[id].allocated, code->files[id].title, line->address, line->text)
            ->place = inspection_place(inspection, file->peak_line);
    }
    const KernelStats *stats = &inspection->kernel->stats;
    if (stats->spilled_vgprs || stats->spilled_sgprs)
        add(explainer, "spills", NO_LOC, "%u VGPRs and %u SGPRs are spilled.", stats->spilled_vgprs,
            stats->spilled_sgprs);
    if (stats->spilled_grfs || stats->spilled_flags)
        add(explainer, "spills", NO_LOC, "%u GRFs and %u flags are spilled.", stats->spilled_grfs,
            stats->spilled_flags);
    if (stats->private_bytes)
        add(explainer, "scratch", NO_LOC, "Private variables take %u bytes of scratch memory.",
            stats->private_bytes);
    ARRAY_FOREACH (const CodeBlock, block, &code->blocks) {
        const CodeLine *last = &code->lines.items[block->end - 1];
        if (block->is_divergent)
            add(explainer, "divergence", NO_LOC, "Lanes may part at 0x%x: %s", last->address,
                last->text)
                ->place = inspection_place(inspection, block->end - 1);
    }
}

Findings explain_kernel(Arena *arena, const Inspection *inspection)
{
    Explainer explainer = {.arena = arena, .inspection = inspection};
    const KernelTrace *trace = inspection->trace;
    explain_occupancy(&explainer);
    if (!trace) {
        explain_binary(&explainer);
        return explainer.findings;
    }
    explain_pressure(&explainer, trace);
    explain_memory(&explainer, trace);
    ARRAY_FOREACH (const DivergentBranch, branch, &trace->branches)
        explain_branch(&explainer, branch);
    return explainer.findings;
}

static void print_shares(Buffer *out, const Finding *finding, uint32_t most)
{
    uint32_t shown =
        finding->shares.count - 1 > most ? MIN(most, finding->shares.count) : finding->shares.count;
    size_t width = 0;
    uint32_t rest = 0;
    for (uint32_t i = 0; i < finding->shares.count; i++) {
        if (i < shown)
            width = MAX(width, strlen(finding->shares.items[i].text));
        else
            rest += finding->shares.items[i].count;
    }
    for (const Share *share = finding->shares.items; share != finding->shares.items + shown;
         share++) {
        buffer_printf(out, "%10u  ", share->count);
        append_printable(out, share->text, strlen(share->text));
        if (share->place.file) {
            buffer_fill(out, ' ', width + 2 - strlen(share->text));
            append_source_line(
                out, (SourcePosition){.file = share->place.file, .line = share->place.line});
        }
        buffer_putc(out, '\n');
    }
    if (rest)
        buffer_printf(out, "%10u  in %u others\n", rest, finding->shares.count - shown);
}

void explain_print(Buffer *out, const Inspection *inspection, uint32_t most_shares)
{
    const BinaryKernel *kernel = inspection->kernel;
    buffer_puts(out, "kernel ");
    append_printable(out, kernel->signature.name, strlen(kernel->signature.name));
    buffer_printf(out, " (%s): %u instructions", inspection->subject->binary->target,
                  kernel->stats.instructions);
    for (uint32_t id = 0; id < inspection->code.file_count; id++)
        buffer_printf(out, ", %u %s", inspection->code.files[id].allocated,
                      inspection->code.files[id].title);
    buffer_printf(out, ", %u bytes of scratch\n", kernel->stats.scratch_bytes);

    Findings findings = explain_kernel(out->arena, inspection);
    ARRAY_FOREACH (const Finding, finding, &findings) {
        buffer_printf(out, "  %s: ", finding->topic);
        append_printable(out, finding->text, strlen(finding->text));
        buffer_putc(out, '\n');
        if (finding->place.file) {
            buffer_puts(out, "    ");
            append_source_line(out, finding->place);
            buffer_putc(out, '\n');
        }
        if (finding->shares.count)
            print_shares(out, finding, most_shares);
    }
}
