/* Register assignment in one sweep, with no interference graph. Demand is within each limit, so a
 * definition always finds a free register; the work is in choosing the one that saves a copy.
 *
 * A value may change register, to make room for a window. The first predecessor to reach a block
 * settles where its live-in values and phis are, and each later one ends in the moves that agree.
 */
#include "machine/assigner.h"
#include "machine/passes.h"

unsigned assigner_hint(Assigner *assigner, MachValue value)
{
    const Web *web = affinity_web(&assigner->affinity, value);
    if (web->reg != MACH_NO_REG || !web->window)
        return web->reg;
    const WindowWish *wish = &assigner->affinity.windows.items[web->window];
    if (wish->base != MACH_NO_REG)
        return wish->base + web->index;

    const RegisterFile *file = file_of(assigner, value);
    unsigned align = mach_window_align(file->class, wish->size);
    for (unsigned index = 0; index < wish->size; index++) {
        unsigned reg = affinity_web(&assigner->affinity, wish->operands[index].value)->reg;
        if (reg != MACH_NO_REG && reg >= index && (reg - index) % align == 0)
            return reg - index + web->index;
    }
    return MACH_NO_REG;
}

/* The lowest free register below `end` that is promised to nothing, or `end`. */
static unsigned lowest_open(const RegisterFile *file, unsigned from, unsigned end)
{
    for (; from < end; from = (from | 63) + 1) {
        uint64_t open = (file->free[from / 64] & ~file->promised[from / 64]) >> (from % 64);
        if (open)
            return MIN(from + trailing_zeros(open), end);
    }
    return end;
}

/* Starts a window that nothing has been put in yet, and promises its other registers. */
static unsigned open_window(Assigner *assigner, RegisterFile *file, const Web *web)
{
    WindowWish *wish = &assigner->affinity.windows.items[web->window];
    unsigned align = mach_window_align(file->class, wish->size);
    unsigned base = (unsigned)align_up(lowest_open(file, 0, file->limit), align);
    for (unsigned found = 0; found < wish->size;) {
        if (base + wish->size > file->limit)
            return MACH_NO_REG;
        unsigned open = lowest_open(file, base + found, file->limit);
        if (open == base + found) {
            found++;
        } else {
            base = (unsigned)align_up(open, align);
            found = 0;
        }
    }
    for (unsigned index = 0; index < wish->size; index++)
        bitset_add(file->promised, base + index);
    wish->base = (uint16_t)base;
    return base + web->index;
}

/* The first open register from `reg` on that differs in parity from the latest result, or `reg`. */
static unsigned in_other_bank(const RegisterFile *file, unsigned reg)
{
    unsigned other = reg;
    while (other < file->limit && other % 2 == file->latest % 2)
        other = lowest_open(file, other + 1, file->limit);
    return other < file->limit ? other : reg;
}

static unsigned choose_register(Assigner *assigner, RegisterFile *file, MachValue value)
{
    const Web *web = affinity_web(&assigner->affinity, value);
    unsigned floor = affinity_floor(&assigner->affinity, assigner->function, value);
    if (UNLIKELY(floor) &&
        (web->reg < floor || web->reg >= file->limit || file->holder[web->reg])) {
        unsigned reg = lowest_open(file, floor, file->limit);
        if (reg < file->limit)
            return reg;
    }
    if (web->reg != MACH_NO_REG || web->window) {
        unsigned reg = assigner_hint(assigner, value);
        if (reg < file->count && !file->holder[reg] && (reg < file->limit || reg == web->reg))
            return reg;
        if (reg == MACH_NO_REG && (reg = open_window(assigner, file, web)) != MACH_NO_REG)
            return reg;
    }
    unsigned reg = lowest_open(file, 0, file->limit);
    if (file->class->alternates)
        reg = in_other_bank(file, reg);
    if (reg == file->limit)
        reg = bitset_next(file->free, 0, file->limit);
    JOB_ASSERT(assigner->function->arena->job, reg < file->limit);
    return reg;
}

static void define(Assigner *assigner, RegisterFile *file, MachOperand *def, unsigned reg)
{
    def->reg = (uint16_t)reg;
    file->latest = reg;
    assigner_place(assigner, file, def->value, reg);
    bitset_remove(file->promised, reg);
    affinity_web(&assigner->affinity, def->value)->reg = (uint16_t)reg;
}

static void define_anywhere(Assigner *assigner, MachOperand *def)
{
    RegisterFile *file = file_of(assigner, def->value);
    bool preferred = (def->constraints & MACH_PREFERS) && !file->holder[def->reg];
    define(assigner, file, def, preferred ? def->reg : choose_register(assigner, file, def->value));
}

static void assign_plain(Assigner *assigner, MachInst *inst)
{
    MACH_FOREACH_USE (use, inst) {
        use->reg = assigner->reg_of[use->value];
        if (use->first_kill)
            file_release(file_of(assigner, use->value), use->reg);
    }
    const MachOperand *reused = mach_reused_operand(assigner->function, inst);
    if (reused &&
        reused->reg < affinity_floor(&assigner->affinity, assigner->function, reused->value))
        reused = NULL;
    MACH_FOREACH_DEF (def, inst) {
        if (reused && def == inst->operands)
            define(assigner, file_of(assigner, def->value), def, reused->reg);
        else
            define_anywhere(assigner, def);
    }
}

static void assign_constrained(Assigner *assigner, MachInst *inst)
{
    assigner_place_windows(assigner, inst);
    MACH_FOREACH_USE (use, inst)
        if (!mach_is_in_window(use, use_end))
            use->reg = assigner->reg_of[use->value];
    MACH_FOREACH_USE (use, inst)
        if (use->kill && !use->held)
            file_release(file_of(assigner, use->value), use->reg);

    MACH_FOREACH_DEF (def, inst)
        if (mach_is_in_window(def, def_end))
            define(assigner, file_of(assigner, def->value), def, def->reg);
    const MachOperand *reused = mach_reused_operand(assigner->function, inst);
    MACH_FOREACH_DEF (def, inst) {
        RegisterFile *file = file_of(assigner, def->value);
        if (mach_is_in_window(def, def_end))
            continue;
        if (reused && def == inst->operands && !file->holder[reused->reg])
            define(assigner, file, def, reused->reg);
        else
            define_anywhere(assigner, def);
    }

    MACH_FOREACH_USE (use, inst)
        if (use->held || use->reg != assigner->reg_of[use->value])
            file_release(file_of(assigner, use->value), use->reg);
}

static MachInst take_moves(Assigner *assigner, MachOp op, SourceLoc loc)
{
    uint32_t count = assigner->moves.count;
    MachInst inst = mach_inst(assigner->function, op, count, count);
    inst.loc = loc;
    for (uint32_t i = 0; i < count; i++) {
        Move move = assigner->moves.items[i];
        inst.operands[i] = inst.operands[count + i] = mach_value(move.value);
        inst.operands[i].reg = move.to;
        inst.operands[count + i].reg = move.from;
    }
    assigner->moves.count = 0;
    return inst;
}

static void assign_insts(Assigner *assigner, MachBlock *block)
{
    Arena *arena = assigner->function->arena;
    MachInstList out = {0}; /* only used from the first move on */
    MACH_FOREACH_INST (inst, block) {
        if (inst->flags & MACH_CONSTRAINED)
            assign_constrained(assigner, inst);
        else
            assign_plain(assigner, inst);
        MACH_FOREACH_DEF (def, inst)
            if (def->kill)
                file_release(file_of(assigner, def->value), def->reg);

        if (assigner->moves.count) {
            if (!out.count) {
                ARRAY_RESERVE(arena, &out, block->insts.count + block->insts.count / 8 + 2);
                out.count = (uint32_t)(inst - block->insts.items);
                memcpy(out.items, block->insts.items, out.count * sizeof *inst);
            }
            ARRAY_PUSH(arena, &out, take_moves(assigner, MACH_MOVES, inst->loc));
        }
        if (out.count)
            ARRAY_PUSH(arena, &out, *inst);
    }
    if (out.count)
        block->insts = out;
}

/* For each block and CFG, the registers of its live-in values; null until a predecessor sets them.
 */
typedef struct EntryRegs {
    uint16_t *of[MACH_CFG_COUNT];
} EntryRegs;

static void assign_phis(Assigner *assigner, MachBlockId id)
{
    MachBlock *block = mach_block(assigner->function, id);
    MACH_FOREACH_PHI (phi, block)
        phi->operands[0].reg = MACH_NO_REG;
    /* First those that can stay where a source is, edge by edge, so that few edges need copies. */
    uint32_t known = mach_loop_end(assigner->function, id) ? 1 : 2;
    for (uint32_t edge = 0; edge < known; edge++) {
        MACH_FOREACH_PHI (phi, block) {
            MachOperand *def = &phi->operands[0];
            RegisterFile *file = file_of(assigner, def->value);
            MACH_FOREACH_VALUE (source, mach_uses(phi) + edge, edge < phi->use_count)
                if (def->reg == MACH_NO_REG && file_of(assigner, source->value) == file &&
                    !file->holder[source->reg])
                    define(assigner, file, def, source->reg);
        }
    }
    MACH_FOREACH_PHI (phi, block)
        if (phi->operands[0].reg == MACH_NO_REG)
            define_anywhere(assigner, &phi->operands[0]);
}

static void enter_block(Assigner *assigner, MachBlockId id, const EntryRegs *entry)
{
    MachBlock *block = mach_block(assigner->function, id);
    for (unsigned class_id = 0; class_id < assigner->function->target.class_count; class_id++) {
        RegisterFile *file = &assigner->files[class_id];
        memset(file->holder, 0, file->count * sizeof *file->holder);
        memset(file->free, 0xff, bitset_words(file->count) * sizeof *file->free);
    }
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++) {
        for (uint32_t i = 0; i < block->live_in[cfg].count; i++) {
            MachValue value = block->live_in[cfg].items[i];
            assigner_place(assigner, file_of(assigner, value), value, entry->of[cfg][i]);
        }
    }
    assign_phis(assigner, id);

    bool is_header = mach_loop_end(assigner->function, id);
    MACH_FOREACH_PHI (phi, block) {
        MachOperand def = phi->operands[0];
        if (is_header)
            bitset_add(file_of(assigner, def.value)->promised, def.reg);
        if (def.kill)
            file_release(file_of(assigner, def.value), def.reg);
    }
}

static void leave_by_edge(Assigner *assigner, const U32Array *live_in, uint16_t **entry)
{
    bool first = !*entry;
    if (first)
        *entry = ARENA_UNINIT(assigner->scratch, uint16_t, live_in->count);
    for (uint32_t i = 0; i < live_in->count; i++) {
        MachValue value = live_in->items[i];
        uint16_t reg = assigner->reg_of[value];
        if (first)
            (*entry)[i] = reg;
        else if ((*entry)[i] != reg)
            ARRAY_PUSH(assigner->scratch, &assigner->moves, (Move){value, reg, (*entry)[i]});
    }
}

static void leave_block(Assigner *assigner, MachBlockId id, EntryRegs *entries)
{
    MachFunction *function = assigner->function;
    MachBlock *block = mach_block(function, id);
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++) {
        ARRAY_FOREACH (const uint32_t, succ, &block->succs[cfg])
            leave_by_edge(assigner, &mach_block(function, *succ)->live_in[cfg],
                          &entries[*succ].of[cfg]);
        MACH_FOREACH_PHI_SOURCE (source, function, id, cfg)
            source->reg = assigner->reg_of[source->value];
    }
    if (assigner->moves.count)
        ARRAY_PUSH(function->arena, &block->insts, take_moves(assigner, MACH_EDGE, NO_LOC));
}

static RegisterFile create_file(const MachFunction *function, unsigned class_id, Arena *arena)
{
    const MachClass *class = &function->target.classes[class_id];
    uint32_t count = mach_file_size(class);
    return (RegisterFile){.class = class,
                          .count = count,
                          .limit = mach_budget(function, class_id),
                          .holder = ARENA_UNINIT(arena, MachValue, count),
                          .free = bitset_create(arena, count),
                          .promised = bitset_create(arena, count)};
}

static void note_used(MachFunction *function, const MachInstList *list)
{
    ARRAY_FOREACH (MachInst, inst, list) {
        MACH_FOREACH_DEF (def, inst) {
            unsigned class_id = mach_class_of(function, def->value);
            if (def->reg < function->target.classes[class_id].limit)
                function->used.of[class_id] = MAX(function->used.of[class_id], def->reg + 1u);
        }
    }
}

void mach_assign(MachFunction *function)
{
    Arena *scratch = arena_create(function->arena->job);
    Assigner assigner = {.function = function,
                         .scratch = scratch,
                         .reg_of = ARENA_UNINIT(scratch, uint16_t, function->class_of.count),
                         .affinity = affinity_create(function, scratch)};
    for (unsigned class_id = 0; class_id < function->target.class_count; class_id++)
        assigner.files[class_id] = create_file(function, class_id, scratch);

    EntryRegs *entries = ARENA_ZEROED(scratch, EntryRegs, function->blocks.count);
    MACH_FOREACH_BLOCK (id, function) {
        MachBlock *block = mach_block(function, id);
        enter_block(&assigner, id, &entries[id]);
        assign_insts(&assigner, block);
        leave_block(&assigner, id, entries);
        note_used(function, &block->phis);
        note_used(function, &block->insts);
    }
    function->assigned = true;
    arena_destroy(scratch);
}
