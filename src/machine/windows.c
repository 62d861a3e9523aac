/* Places the operands of one instruction that need adjacent, fixed or ranged registers.
 *
 * Each window takes the position that costs the fewest moves, and whatever is in its way steps
 * aside. In a nearly full file those choices can leave no room to step to. Then all the windows are
 * packed at the bottom, the results over the dying uses, which fits whenever the demand does. */
#include "machine/assigner.h"

#define MAX_WINDOWS 16
#define MAX_FILE 512
#define FORBIDDEN (1 << 20)

typedef struct Window {
    MachOperand *operands;
    unsigned size, base;
    bool is_def;
    bool vacated; /* a use whose registers are all free for the results */
} Window;

/* The windows of one class. */
typedef struct Plan {
    Assigner *assigner;
    RegisterFile *file;
    MachInst *inst;
    Window windows[MAX_WINDOWS]; /* uses first */
    unsigned count;
    uint64_t read[MAX_FILE / 64], written[MAX_FILE / 64];
    uint64_t kept[MAX_FILE / 64]; /* read, and not vacated */
} Plan;

static bool dies_early(const Plan *plan, MachValue value)
{
    MACH_FOREACH_USE (use, plan->inst)
        if (use->value == value)
            return use->kill && !use->held;
    return false;
}

static bool is_read_in_a_window(const Plan *plan, MachValue value)
{
    for (const Window *window = plan->windows; window < plan->windows + plan->count; window++)
        for (unsigned i = 0; !window->is_def && i < window->size; i++)
            if (window->operands[i].value == value)
                return true;
    return false;
}

static void claim(Plan *plan, Window *window, unsigned base)
{
    window->base = base;
    for (unsigned reg = base; reg < base + window->size; reg++) {
        bitset_add(window->is_def ? plan->written : plan->read, reg);
        if (!window->is_def && !window->vacated)
            bitset_add(plan->kept, reg);
    }
}

static unsigned cost_at(const Plan *plan, const Window *window, unsigned base, bool mind_promises)
{
    const RegisterFile *file = plan->file;
    unsigned cost = 0;
    for (unsigned i = 0; i < window->size; i++) {
        unsigned reg = base + i;
        MachValue holder = file->holder[reg];
        if (window->is_def) {
            if (bitset_has(plan->written, reg) || bitset_has(plan->kept, reg))
                return FORBIDDEN;
            if (holder && !bitset_has(plan->read, reg) && !dies_early(plan, holder))
                cost += 4;
            cost += reg < affinity_floor(&plan->assigner->affinity, plan->assigner->function,
                                         window->operands[i].value);
        } else {
            if (bitset_has(plan->read, reg) || (!window->vacated && bitset_has(plan->written, reg)))
                return FORBIDDEN;
            if (holder == window->operands[i].value)
                continue;
            cost += holder ? 10 : 4; /* a value that steps aside often has to come back */
        }
        cost += mind_promises && bitset_has(file->promised, reg);
    }
    return cost;
}

typedef struct Span {
    unsigned first, end, align;
} Span;

static Span span_for(const Plan *plan, const Window *window)
{
    const MachClass *class = plan->file->class;
    unsigned align = mach_window_align(class, window->size);
    if (window->operands->constraints & MACH_RANGED)
        return (Span){(unsigned)align_up(class->range_first, align), class->range_end, align};
    return (Span){0, plan->file->limit, align};
}

/* Claims the position that puts operand `index` at `reg`, if that costs nothing. */
static bool try_free_place(Plan *plan, Window *window, unsigned index, unsigned reg)
{
    Span span = span_for(plan, window);
    unsigned base = reg - index;
    if (reg == MACH_NO_REG || reg < span.first + index || base % span.align ||
        base + window->size > span.end || cost_at(plan, window, base, false))
        return false;
    claim(plan, window, base);
    return true;
}

/* Registers beyond the limit serve a result that asks for them, and the uses that find it there. */
static bool try_beyond_limit(Plan *plan, Window *window)
{
    const MachOperand *first = window->operands;
    if (window->is_def && !(first->constraints & MACH_PREFERS))
        return false;
    const MachClass *class = plan->file->class;
    unsigned base = window->is_def ? first->reg : plan->assigner->reg_of[first->value];
    if (base < class->limit || base + window->size > plan->file->count ||
        base % mach_window_align(class, window->size) || (first->constraints & MACH_RANGED) ||
        cost_at(plan, window, base, false))
        return false;
    claim(plan, window, base);
    return true;
}

/* The usual case of claim_cheapest(), which need only look where a register is free or dying. */
static bool claim_vacant(Plan *plan, Window *window)
{
    const RegisterFile *file = plan->file;
    Span span = span_for(plan, window);
    uint64_t vacant[MAX_FILE / 64];
    for (unsigned i = 0; i < bitset_words(file->count); i++)
        vacant[i] = file->free[i] | plan->read[i];
    MACH_FOREACH_USE (use, plan->inst)
        if (use->kill && !use->held && file_of(plan->assigner, use->value) == file)
            bitset_add(vacant, plan->assigner->reg_of[use->value]);
    BITSET_FOREACH (base, vacant, span.end) {
        if (base >= span.first && base % span.align == 0 && base + window->size <= span.end &&
            bitset_has(vacant, base + window->size - 1) && !cost_at(plan, window, base, true)) {
            claim(plan, window, base);
            return true;
        }
    }
    return false;
}

static bool claim_cheapest(Plan *plan, Window *window, bool packed)
{
    if (window->is_def && !packed && claim_vacant(plan, window))
        return true;
    Span span = span_for(plan, window);
    unsigned best = 0, best_cost = FORBIDDEN;
    for (unsigned base = span.first; base + window->size <= span.end && best_cost;
         base += span.align) {
        unsigned cost = cost_at(plan, window, base, true);
        if (packed && cost < FORBIDDEN)
            cost = 0;
        if (cost < best_cost) {
            best = base;
            best_cost = cost;
        }
    }
    if (best_cost < FORBIDDEN)
        claim(plan, window, best);
    return best_cost < FORBIDDEN;
}

/* An instruction may read one window twice. */
static bool share_with_twin(Plan *plan, Window *window)
{
    for (const Window *twin = plan->windows; twin < plan->windows + plan->count; twin++) {
        if (twin->base != MACH_NO_REG && twin->operands->value == window->operands->value) {
            window->base = twin->base;
            return true;
        }
    }
    return false;
}

static void start_plan(Plan *plan)
{
    memset(plan->read, 0, sizeof plan->read);
    memset(plan->written, 0, sizeof plan->written);
    memset(plan->kept, 0, sizeof plan->kept);
    for (Window *window = plan->windows; window < plan->windows + plan->count; window++) {
        window->base = MACH_NO_REG;
        if (window->operands->constraints & MACH_FIXED)
            claim(plan, window, window->operands->reg);
    }
}

static bool plan_cheaply(Plan *plan)
{
    Assigner *assigner = plan->assigner;
    Window *end = plan->windows + plan->count;
    start_plan(plan);
    for (Window *window = plan->windows; window < end && !window->is_def; window++)
        if (window->base == MACH_NO_REG && !share_with_twin(plan, window) &&
            !try_beyond_limit(plan, window))
            try_free_place(plan, window, 0, assigner->reg_of[window->operands->value]);
    for (Window *window = plan->windows; window < end; window++) {
        if (window->is_def && window->base == MACH_NO_REG)
            try_beyond_limit(plan, window);
        for (unsigned i = 0; window->is_def && window->base == MACH_NO_REG && i < window->size; i++)
            try_free_place(plan, window, i, assigner_hint(assigner, window->operands[i].value));
        if (window->base == MACH_NO_REG && !share_with_twin(plan, window) &&
            !claim_cheapest(plan, window, false))
            return false;
    }
    return true;
}

static unsigned packing_rank(const Window *window)
{
    bool ranged = window->operands->constraints & MACH_RANGED;
    return (ranged * 4 + (window->is_def ? 2 : window->vacated)) * MAX_FILE + window->size;
}

static bool plan_packed(Plan *plan)
{
    start_plan(plan);
    for (;;) {
        Window *next = NULL;
        for (Window *window = plan->windows; window < plan->windows + plan->count; window++)
            if (window->base == MACH_NO_REG && (!next || packing_rank(window) > packing_rank(next)))
                next = window;
        if (!next)
            return true;
        if (!share_with_twin(plan, next) && !claim_cheapest(plan, next, true))
            return false;
    }
}

static bool needs_moves(const Plan *plan)
{
    for (const Window *window = plan->windows; window < plan->windows + plan->count; window++) {
        for (unsigned i = 0; i < window->size; i++) {
            MachValue holder = plan->file->holder[window->base + i];
            if (window->is_def ? holder && !dies_early(plan, holder)
                               : holder != window->operands[i].value)
                return true;
        }
    }
    return false;
}

static bool is_outside(const Plan *plan, unsigned reg)
{
    return !bitset_has(plan->read, reg) && !bitset_has(plan->written, reg);
}

/* Registers outside the windows that are left once each value which isn't in a window, and each
 * single result, has one. Negative if the plan can't be carried out. */
static int spare_room(const Plan *plan)
{
    const RegisterFile *file = plan->file;
    int outside = 0, unread = 0, surviving = 0, dying = 0, single_defs = 0;
    for (unsigned reg = 0; reg < file->count; reg++) {
        outside += reg < file->limit && is_outside(plan, reg);
        unread += reg < file->limit && !bitset_has(plan->read, reg);
        MachValue holder = file->holder[reg];
        if (holder && !is_read_in_a_window(plan, holder))
            *(dies_early(plan, holder) ? &dying : &surviving) += 1;
    }
    MACH_FOREACH_DEF (def, plan->inst)
        single_defs += file_of(plan->assigner, def->value) == file;
    for (const Window *window = plan->windows; window < plan->windows + plan->count; window++)
        single_defs -= window->is_def ? (int)window->size : 0;
    int room = MIN(outside - surviving, unread - surviving - dying);
    return room < 0 ? room : MAX(room - single_defs, 0);
}

/* A value that lives on is better copied than moved, unless this is the window that it belongs in.
 */
static bool belongs_in(const Plan *plan, const Window *window, MachValue value)
{
    const Affinity *affinity = &plan->assigner->affinity;
    const WindowWish *wish = &affinity->windows.items[affinity_web(affinity, value)->window];
    if (wish->size != window->size)
        return false;
    for (unsigned i = 0; i < window->size; i++)
        if (wish->operands[i].value != window->operands[i].value)
            return false;
    return true;
}

/* Takes a value out of the file. Its move is finished once it has somewhere to go. */
static void lift(Plan *plan, unsigned reg)
{
    Assigner *assigner = plan->assigner;
    ARRAY_PUSH(assigner->scratch, &assigner->moves,
               (Move){plan->file->holder[reg], (uint16_t)reg, MACH_NO_REG});
    file_release(plan->file, reg);
}

static void clear_windows(Plan *plan)
{
    for (const Window *window = plan->windows; window < plan->windows + plan->count; window++) {
        for (unsigned i = 0; i < window->size; i++) {
            MachValue holder = plan->file->holder[window->base + i];
            if (holder &&
                (window->is_def ? !dies_early(plan, holder) : holder != window->operands[i].value))
                lift(plan, window->base + i);
        }
    }
}

static void fill_window(Plan *plan, const Window *window, int *room)
{
    Assigner *assigner = plan->assigner;
    RegisterFile *file = plan->file;
    for (unsigned i = 0; i < window->size; i++) {
        MachValue value = window->operands[i].value;
        uint16_t from = assigner->reg_of[value], to = (uint16_t)(window->base + i);
        if (file->holder[to] == value)
            continue;
        if (file->holder[from] == value) {
            if (!window->operands[i].kill && *room > 0 && !belongs_in(plan, window, value)) {
                --*room;
                ARRAY_PUSH(assigner->scratch, &assigner->moves, (Move){value, from, to});
                file_occupy(file, to, value);
                continue;
            }
            lift(plan, from);
        }
        ARRAY_FOREACH (Move, move, &assigner->moves)
            if (move->value == value)
                move->to = to;
        assigner_place(assigner, file, value, to);
    }
}

static unsigned find_refuge(Plan *plan, MachValue value)
{
    RegisterFile *file = plan->file;
    bool dying = dies_early(plan, value);
    if (dying)
        BITSET_FOREACH (reg, file->free, file->limit)
            if (bitset_has(plan->written, reg))
                return reg;
    BITSET_FOREACH (reg, file->free, file->limit)
        if (is_outside(plan, reg))
            return reg;
    /* All that is free lies under the results, where only a dying use can go. One makes way. */
    for (unsigned reg = 0; !dying && reg < file->limit; reg++) {
        if (is_outside(plan, reg) && dies_early(plan, file->holder[reg])) {
            lift(plan, reg);
            return reg;
        }
    }
    mach_fail_registers(plan->assigner->function, file->class);
}

static void carry_out(Plan *plan, int room)
{
    Assigner *assigner = plan->assigner;
    uint32_t first_move = assigner->moves.count;
    clear_windows(plan);
    for (unsigned i = 0; i < plan->count && !plan->windows[i].is_def; i++)
        fill_window(plan, &plan->windows[i], &room);
    for (uint32_t at = first_move; at < assigner->moves.count; at++) {
        if (assigner->moves.items[at].to != MACH_NO_REG)
            continue;
        MachValue value = assigner->moves.items[at].value;
        unsigned reg = find_refuge(plan, value);
        assigner->moves.items[at].to = (uint16_t)reg;
        assigner_place(assigner, plan->file, value, reg);
    }
}

static void place_class(Plan *plan)
{
    JOB_ASSERT(plan->assigner->function->arena->job, plan->file->count <= MAX_FILE);
    bool planned = plan_cheaply(plan);
    if (!planned || needs_moves(plan)) {
        int room = planned ? spare_room(plan) : -1;
        if (room < 0 && (!plan_packed(plan) || (room = spare_room(plan)) < 0))
            mach_fail_registers(plan->assigner->function, plan->file->class);
        carry_out(plan, room);
    }
    for (const Window *window = plan->windows; window < plan->windows + plan->count; window++)
        for (unsigned i = 0; i < window->size; i++)
            window->operands[i].reg = (uint16_t)(window->base + i);
}

static void gather(Plan *plan, MachOperand *first, unsigned count, bool is_def)
{
    for (MachOperand *end = first + count; first < end;) {
        Window window = {first, mach_window_size(first, end), MACH_NO_REG, is_def, !is_def};
        first += window.size;
        if ((window.size == 1 && !(window.operands->constraints & MACH_WINDOWED)) ||
            file_of(plan->assigner, window.operands->value) != plan->file)
            continue;
        for (unsigned i = 0; i < window.size; i++)
            window.vacated &= window.operands[i].kill && !window.operands[i].held;
        JOB_ASSERT(plan->assigner->function->arena->job, plan->count < MAX_WINDOWS);
        plan->windows[plan->count++] = window;
    }
}

void assigner_place_windows(Assigner *assigner, MachInst *inst)
{
    unsigned classes = 0;
    MACH_FOREACH_VALUE (operand, inst->operands, inst->def_count + inst->use_count)
        if (operand->constraints & MACH_WINDOWED)
            classes |= 1u << mach_class_of(assigner->function, operand->value);
    for (; classes; classes &= classes - 1) {
        Plan plan;
        plan.assigner = assigner;
        plan.file = &assigner->files[trailing_zeros(classes)];
        plan.inst = inst;
        plan.count = 0;
        gather(&plan, mach_uses(inst), inst->use_count, false);
        gather(&plan, inst->operands, inst->def_count, true);
        place_class(&plan);
    }
}
