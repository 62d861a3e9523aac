/* The allocation checker, in the manner of regalloc2's. It trusts neither liveness nor assignment.
 *
 * It runs the function on symbols: each register holds the name of a value, or nothing. A class's
 * registers flow along its own CFG, and where paths meet a register keeps its name only if they
 * agree. Once that has settled, every use must find its value in its register. */
#include "machine/passes.h"
#include "machine/print.h"

typedef struct Checker {
    const MachFunction *function;
    Arena *arena;
    uint32_t first_place[MACH_MAX_CLASSES], place_count;
    MachValue *holds;     /* for each register, at the current point */
    MachValue **at_exit;  /* the same at each block's end; null until it has been reached */
    MachOperand **source; /* for each value that is a phi of the current edge, its source there */
    MachBlockId block;
    bool judging;
} Checker;

_Noreturn static void reject(const Checker *checker, const MachInst *inst,
                             const MachOperand *operand, const char *complaint)
{
    Buffer text = {.arena = checker->arena};
    mach_print_operand(&text, checker->function, *operand);
    buffer_printf(&text, " %s, in B%u: ", complaint, checker->block);
    mach_print_inst(&text, checker->function, inst);
    job_fail(checker->arena->job, inst->loc, "wrong register allocation in '%s': %s",
             checker->function->name, buffer_string(&text));
}

static const MachClass *class_of(const Checker *checker, const MachOperand *operand)
{
    return &checker->function->target.classes[mach_class_of(checker->function, operand->value)];
}

static uint32_t place_of(const Checker *checker, const MachOperand *operand)
{
    return checker->first_place[mach_class_of(checker->function, operand->value)] + operand->reg;
}

static void check_windows(const Checker *checker, const MachInst *inst, MachOperand *first,
                          unsigned count)
{
    MACH_FOREACH_VALUE (operand, first, count) {
        const MachClass *class = class_of(checker, operand);
        unsigned size = mach_window_size(operand, operand_end);
        if (operand->reg >= mach_file_size(class))
            reject(checker, inst, operand, "is outside its file");
        if (operand->constraints & MACH_FOLLOWS) {
            if (class_of(checker, operand - 1) != class || operand[-1].reg + 1 != operand->reg)
                reject(checker, inst, operand, "isn't next to the operand before it");
        } else if (operand->reg % mach_window_align(class, size)) {
            reject(checker, inst, operand, "starts a misaligned window");
        }
        if ((operand->constraints & MACH_RANGED) &&
            (operand->reg < class->range_first || operand->reg + size > class->range_end))
            reject(checker, inst, operand, "is outside its range");
    }
}

static void check_constraints(const Checker *checker, const MachInst *inst)
{
    check_windows(checker, inst, inst->operands, inst->def_count);
    check_windows(checker, inst, mach_uses(inst), inst->use_count);
    MACH_FOREACH_USE (use, inst) {
        if ((use->constraints & MACH_TIED) &&
            place_of(checker, use) != place_of(checker, inst->operands))
            reject(checker, inst, use, "isn't in the register that it is tied to");
        if (use->constraints & MACH_LATE_KILL)
            MACH_FOREACH_DEF (def, inst)
                if (place_of(checker, def) == place_of(checker, use))
                    reject(checker, inst, use, "is overlapped by a result");
    }
}

/* A move must not rename a value, except that a phi's source becomes the phi. */
static void check_renaming(const Checker *checker, const MachInst *copy)
{
    for (unsigned i = 0; i < copy->def_count; i++) {
        const MachOperand *def = &copy->operands[i], *source = checker->source[def->value];
        if (!mach_same(mach_uses(copy)[i], source ? *source : *def))
            reject(checker, copy, def, "is copied from the wrong value");
    }
}

static void judge(const Checker *checker, const MachInst *inst)
{
    if (inst->op == MACH_MOVES || inst->op == MACH_EDGE)
        check_renaming(checker, inst);
    MACH_FOREACH_USE (use, inst)
        if (checker->holds[place_of(checker, use)] != use->value)
            reject(checker, inst, use, "isn't in that register");
}

static void write_results(Checker *checker, const MachInst *inst)
{
    MACH_FOREACH_DEF (def, inst)
        checker->holds[place_of(checker, def)] = 0;
    MACH_FOREACH_DEF (def, inst) {
        MachValue *holds = &checker->holds[place_of(checker, def)];
        if (*holds)
            reject(checker, inst, def, "shares a register with another result");
        *holds = def->value;
    }
    /* What is marked dead may never be written. */
    MACH_FOREACH_DEF (def, inst)
        if (def->kill)
            checker->holds[place_of(checker, def)] = 0;
}

static void note_phi_sources(Checker *checker, bool entering)
{
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++) {
        MachEdgePhis phis = mach_edge_phis(checker->function, checker->block, cfg);
        for (MachOperand *source; (source = mach_next_phi_source(&phis));)
            checker->source[phis.phi->operands[0].value] = entering ? source : NULL;
    }
}

/* `copy` may be null. Either way, what a phi was in the last iteration is that phi no more. */
static void cross_edge(Checker *checker, const MachInst *copy)
{
    note_phi_sources(checker, true);
    if (copy && checker->judging)
        judge(checker, copy);
    for (uint32_t place = 0; place < checker->place_count; place++)
        if (checker->source[checker->holds[place]])
            checker->holds[place] = 0;
    if (copy)
        write_results(checker, copy);
    note_phi_sources(checker, false);
}

static void meet_predecessors(Checker *checker, const MachBlock *block)
{
    memset(checker->holds, 0, checker->place_count * sizeof *checker->holds);
    for (unsigned class_id = 0; class_id < checker->function->target.class_count; class_id++) {
        const MachClass *class = &checker->function->target.classes[class_id];
        uint32_t first = checker->first_place[class_id], end = first + mach_file_size(class);
        bool met = false;
        ARRAY_FOREACH (const uint32_t, pred, &block->preds[class->cfg]) {
            const MachValue *incoming = checker->at_exit[*pred];
            for (uint32_t place = first; incoming && place < end; place++)
                checker->holds[place] =
                    !met || checker->holds[place] == incoming[place] ? incoming[place] : 0;
            met |= incoming != NULL;
        }
    }
}

/* Returns whether the state at the block's end changed. */
static bool run_block(Checker *checker, MachBlockId id)
{
    const MachBlock *block = mach_block(checker->function, id);
    checker->block = id;
    meet_predecessors(checker, block);
    const MachInst *edge = NULL;
    MACH_FOREACH_INST (inst, block) {
        if (!checker->at_exit[id])
            check_constraints(checker, inst);
        if (inst->op == MACH_EDGE && inst == &ARRAY_LAST(&block->insts)) {
            edge = inst;
            break;
        }
        if (checker->judging)
            judge(checker, inst);
        write_results(checker, inst);
    }
    cross_edge(checker, edge);

    size_t size = checker->place_count * sizeof *checker->holds;
    if (checker->at_exit[id] && !memcmp(checker->at_exit[id], checker->holds, size))
        return false;
    if (!checker->at_exit[id])
        checker->at_exit[id] = arena_alloc(checker->arena, size);
    memcpy(checker->at_exit[id], checker->holds, size);
    return true;
}

void mach_check(const MachFunction *function)
{
    Arena *arena = arena_create(function->arena->job);
    Checker checker = {.function = function,
                       .arena = arena,
                       .at_exit = ARENA_ZEROED(arena, MachValue *, function->blocks.count),
                       .source = ARENA_ZEROED(arena, MachOperand *, function->class_of.count)};
    checker.place_count = mach_number_registers(function, checker.first_place);
    checker.holds = ARENA_UNINIT(arena, MachValue, checker.place_count);
    for (bool changed = true; changed;) {
        changed = false;
        MACH_FOREACH_BLOCK (block, function)
            changed |= run_block(&checker, block);
    }
    checker.judging = true;
    MACH_FOREACH_BLOCK (block, function)
        run_block(&checker, block);
    arena_destroy(arena);
}
