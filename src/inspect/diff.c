/* Kernels are paired by target, name and file. Those left over are paired again by the file's name
 * without its folder and ending, so that two folders of binaries can be compared. */
#include "inspect/diff.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

typedef struct Keyed {
    const StatsRow *row;
    const char *file;
} Keyed;

typedef ARRAY(Keyed) KeyedRows;

typedef struct Pair {
    const StatsRow *before, *after;
    double harm[GATE_ANY_KERNEL + 1]; /* the relative changes for the worse, summed by gate */
    bool is_affected;
} Pair;

typedef ARRAY(Pair) Pairs;

typedef struct Total {
    uint64_t before, after;
    uint32_t kernels, helped, hurt;
} Total;

static int compare_keys(const Keyed *a, const Keyed *b)
{
    int order = strcmp(a->file, b->file);
    order = order ? order : strcmp(a->row->kernel, b->row->kernel);
    return order ? order : strcmp(a->row->target, b->row->target);
}

static int by_key(const void *left, const void *right)
{
    const Keyed *a = left, *b = right;
    int order = compare_keys(a, b);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

static void set_keys(Arena *arena, KeyedRows *rows, bool by_stem)
{
    ARRAY_FOREACH (Keyed, keyed, rows) {
        const char *name = basename(keyed->row->file);
        keyed->file = by_stem ? arena_string(arena, name, strcspn(name, ".")) : keyed->row->file;
    }
    if (rows->count)
        qsort(rows->items, rows->count, sizeof(Keyed), by_key);
}

/* Positive if worse. */
static double harm_of(const Figure *figure, uint32_t before, uint32_t after)
{
    double change = ((double)after - before) / MAX(MAX(before, after), 1);
    return figure->more_is_better ? -change : change;
}

static Pair make_pair(const StatsRow *before, const StatsRow *after)
{
    Pair pair = {.before = before, .after = after};
    FOREACH_FIGURE (figure) {
        uint32_t old = stats_get(&before->stats, figure), new = stats_get(&after->stats, figure);
        pair.harm[figure->gate] += harm_of(figure, old, new);
        pair.is_affected |= old != new;
    }
    return pair;
}

/* Leaves in both lists only the rows that found no partner. */
static void pair_off(Arena *arena, Pairs *pairs, KeyedRows *before, KeyedRows *after)
{
    KeyedRows old = *before, new = *after;
    before->count = after->count = 0;
    for (uint32_t i = 0, j = 0; i < old.count || j < new.count;) {
        int order = i == old.count   ? 1
                    : j == new.count ? -1
                                     : compare_keys(&old.items[i], &new.items[j]);
        if (order < 0)
            before->items[before->count++] = old.items[i++];
        else if (order > 0)
            after->items[after->count++] = new.items[j++];
        else
            ARRAY_PUSH(arena, pairs, make_pair(old.items[i++].row, new.items[j++].row));
    }
}

static Total total_of(const Pairs *pairs, const Figure *figure, bool only_affected)
{
    Total total = {0};
    ARRAY_FOREACH (const Pair, pair, pairs) {
        if (!stats_has(&pair->before->stats, figure) || (only_affected && !pair->is_affected))
            continue;
        uint32_t old = stats_get(&pair->before->stats, figure),
                 new = stats_get(&pair->after->stats, figure);
        total.before += old;
        total.after += new;
        total.kernels++;
        total.helped += harm_of(figure, old, new) < 0;
        total.hurt += harm_of(figure, old, new) > 0;
    }
    return total;
}

static void print_change(Buffer *out, uint64_t before, uint64_t after)
{
    buffer_printf(out, "%ju -> %ju ", (uintmax_t)before, (uintmax_t)after);
    if (before == after) {
        buffer_puts(out, "(0.00 %)");
    } else if (!before) {
        buffer_puts(out, "(new)");
    } else {
        uint64_t hundredths = (uint64_t)llround(fabs((double)after / (double)before - 1) * 10000);
        buffer_printf(out, "(%c%ju.%02ju %%)", after > before ? '+' : '-',
                      (uintmax_t)hundredths / 100, (uintmax_t)hundredths % 100);
    }
}

static void print_totals(Buffer *out, const Pairs *pairs, bool only_affected)
{
    FOREACH_FIGURE (figure) {
        Total total = total_of(pairs, figure, only_affected);
        if (!total.kernels)
            continue;
        buffer_printf(out, "  %s:%*s", figure->title,
                      (int)(sizeof figure->title - strlen(figure->title)), "");
        print_change(out, total.before, total.after);
        buffer_putc(out, '\n');
    }
}

static void print_counts(Buffer *out, const Pairs *pairs)
{
    buffer_printf(out, "\n%-18s %7s %7s\n", "Kernels:", "helped", "hurt");
    FOREACH_FIGURE (figure) {
        Total total = total_of(pairs, figure, true);
        if (total.helped || total.hurt)
            buffer_printf(out, "  %-16s %7u %7u\n", figure->title, total.helped, total.hurt);
    }
}

static void print_kernel(Buffer *out, const StatsRow *row)
{
    const char *text =
        arena_printf(out->arena, "  %s in %s (%s)", row->kernel, row->file, row->target);
    append_printable(out, text, strlen(text));
    buffer_putc(out, '\n');
}

/* Waves and spills count before size, and size before registers. */
static int worst_first(const void *left, const void *right)
{
    const Pair *a = left, *b = right;
    for (unsigned gate = COUNT_OF(a->harm); gate--;)
        if (a->harm[gate] != b->harm[gate])
            return a->harm[gate] > b->harm[gate] ? -1 : 1;
    return (a->before > b->before) - (a->before < b->before);
}

static double verdict_on(const Pair *pair)
{
    for (unsigned gate = COUNT_OF(pair->harm); gate--;)
        if (pair->harm[gate] != 0)
            return pair->harm[gate];
    return 0;
}

static void print_extremes(Buffer *out, const Pairs *sorted, bool worst, uint32_t most)
{
    for (uint32_t rank = 0; rank < MIN(most, sorted->count); rank++) {
        const Pair *pair = &sorted->items[worst ? rank : sorted->count - 1 - rank];
        if (worst ? verdict_on(pair) <= 0 : verdict_on(pair) >= 0)
            return;
        if (!rank)
            buffer_printf(out, "\n%s kernels:\n", worst ? "Worst" : "Best");
        print_kernel(out, pair->after);
        FOREACH_FIGURE (figure) {
            uint32_t old = stats_get(&pair->before->stats, figure),
                     new = stats_get(&pair->after->stats, figure);
            if (old == new)
                continue;
            buffer_printf(out, "      %s: ", figure->title);
            print_change(out, old, new);
            buffer_putc(out, '\n');
        }
    }
}

static void print_unpaired(Buffer *out, const char *what, const KeyedRows *rows)
{
    buffer_printf(out, "\nKernels %s: %u\n", what, rows->count);
    ARRAY_FOREACH (const Keyed, keyed, rows)
        print_kernel(out, keyed->row);
}

static uint32_t print_regressions(Buffer *out, const Pairs *pairs, uint32_t lost)
{
    Buffer list = {.arena = out->arena};
    uint32_t count = lost != 0;
    if (lost)
        buffer_printf(&list, "  kernels lost: %u\n", lost);
    FOREACH_FIGURE (figure) {
        Total total = total_of(pairs, figure, true);
        bool is_worse = figure->gate == GATE_TOTAL ? total.after > total.before
                                                   : figure->gate == GATE_ANY_KERNEL && total.hurt;
        if (is_worse)
            buffer_printf(&list, "  %s: worse in %u kernel%s\n", figure->title, total.hurt,
                          total.hurt == 1 ? "" : "s");
        count += is_worse;
    }
    buffer_printf(out, "\nRegressions: %u\n%s", count, buffer_string(&list));
    return count;
}

static KeyedRows list_rows(Arena *arena, const StatsRows *rows)
{
    KeyedRows keyed = {0};
    ARRAY_FOREACH (const StatsRow, row, rows)
        ARRAY_PUSH(arena, &keyed, (Keyed){.row = row});
    return keyed;
}

uint32_t diff_print(Buffer *out, const StatsRows *before, const StatsRows *after,
                    uint32_t most_listed)
{
    Arena *arena = out->arena;
    KeyedRows lost = list_rows(arena, before), gained = list_rows(arena, after);
    Pairs pairs = {0};
    for (unsigned by_stem = 0; by_stem < 2; by_stem++) {
        set_keys(arena, &lost, by_stem);
        set_keys(arena, &gained, by_stem);
        pair_off(arena, &pairs, &lost, &gained);
    }
    uint32_t affected = 0;
    ARRAY_FOREACH (const Pair, pair, &pairs)
        affected += pair->is_affected;

    buffer_printf(out, "Totals (kernels in both runs: %u):\n", pairs.count);
    print_totals(out, &pairs, false);
    buffer_printf(out, "\nTotals from affected kernels (%u of %u):\n", affected, pairs.count);
    print_totals(out, &pairs, true);
    if (affected) {
        print_counts(out, &pairs);
        qsort(pairs.items, pairs.count, sizeof(Pair), worst_first);
        print_extremes(out, &pairs, true, most_listed);
        print_extremes(out, &pairs, false, most_listed);
    }
    print_unpaired(out, "lost", &lost);
    print_unpaired(out, "gained", &gained);
    return print_regressions(out, &pairs, lost.count);
}
