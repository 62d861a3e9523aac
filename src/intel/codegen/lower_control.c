/* Divergent branches become the hardware's structured instructions, and uniform ones jumps:
 *
 *     (f) if;  first arm;  else;  second arm;  endif        (~f) jmpi;  first arm;  jmpi;  second
 * arm body;  (~f) break;  BACK;  while                      body;  (~f) jmpi;  BACK;  jmpi
 *
 * An empty second arm or BACK saves an instruction. Until all is laid out, targets are blocks. */
#include "intel/codegen/lower.h"
#include "machine/layout.h"

typedef struct Layout {
    Emitter *emitter;
    const MachFunction *function;
    IntelCodeList *blocks;
    uint32_t *start;  /* of each block's code */
    U32Array pending; /* the instructions whose targets are still blocks */
} Layout;

static const MachInst *branch_of(const Layout *layout, MachBlockId id)
{
    const MachBlock *block = mach_block(layout->function, id);
    return block->succs[MACH_LOGICAL].count == 2 ? &ARRAY_LAST(&block->insts) : NULL;
}

static MachBlockId succ_of(const Layout *layout, MachBlockId id, MachCfg cfg, unsigned index)
{
    return mach_block(layout->function, id)->succs[cfg].items[index];
}

/* Whether the block has no code, and leads straight to `to`. */
static bool only_leads_to(const Layout *layout, MachBlockId id, MachBlockId to)
{
    const MachEdges *succs = &mach_block(layout->function, id)->succs[MACH_LOGICAL];
    return !layout->blocks[id].count && succs->count == 1 && succs->items[0] == to;
}

static IntelInst *emit_branch(Layout *layout, IntelOp op, MachBlockId jip, MachBlockId uip)
{
    Emitter *emitter = layout->emitter;
    IntelOperand none = {0};
    ARRAY_PUSH(layout->function->arena, &layout->pending, emitter->out->count);
    IntelInst *inst =
        emit_inst(emitter, op, op == INTEL_JMPI ? UNIFORM_SLICE : (Slice){0, emitter->frame.simd},
                  none, none, none);
    inst->jip = (int32_t)jip;
    inst->uip = (int32_t)uip;
    return inst;
}

static void predicate_on(const Layout *layout, IntelInst *inst, const MachInst *branch,
                         bool goes_on)
{
    emit_predicate(inst, emitter_flag(layout->emitter, branch->operands[0]),
                   !(branch->modifiers & INTEL_MODIFIER_INVERT) != goes_on);
}

static bool is_divergent_branch(const MachInst *branch)
{
    return branch->op == intel_mach_op(INTEL_DIVERGENT_BRANCH);
}

/* A loop's `while` is the last code of BACK, but starts the block after, for `break` to name it. */
static void close_loop(Layout *layout, MachBlockId latch)
{
    const MachInst *branch = branch_of(layout, latch);
    MachBlockId back = latch + 1, header = succ_of(layout, back, MACH_LOGICAL, 0);
    IntelOperand none = {0};
    if (is_divergent_branch(branch))
        layout->start[back + 1] = layout->emitter->out->count;
    if (layout->start[header] == layout->emitter->out->count) /* no branch can lead to itself */
        emit_inst(layout->emitter, INTEL_NOP, UNIFORM_SLICE, none, none, none)->flags = 0;
    IntelInst *again =
        emit_branch(layout, is_divergent_branch(branch) ? INTEL_WHILE : INTEL_JMPI, header, header);
    if (!layout->blocks[back].count)
        predicate_on(layout, again, branch, true);
}

static void open_branch(Layout *layout, MachBlockId id, const MachInst *branch)
{
    MachBlockId other = succ_of(layout, id, MACH_LOGICAL, 1);
    const MachEdges *next_succs = &mach_block(layout->function, id + 1)->succs[MACH_LOGICAL];
    bool is_latch = next_succs->count == 1 && next_succs->items[0] <= id;
    if (is_latch && !layout->blocks[id + 1].count)
        return;
    if (!is_divergent_branch(branch)) {
        predicate_on(layout, emit_branch(layout, INTEL_JMPI, other, other), branch, false);
    } else if (is_latch) {
        MachBlockId end = mach_mask_block_before(other);
        predicate_on(layout, emit_branch(layout, INTEL_BREAK, end, end), branch, false);
    } else {
        MachBlockId skip = succ_of(layout, mach_mask_block_before(other), MACH_PHYSICAL, 1);
        predicate_on(layout, emit_branch(layout, INTEL_IF, other, skip + 1), branch, true);
    }
}

/* A block that only the thread passes through: a skip, a flip or a restore. */
static void change_mask(Layout *layout, MachBlockId id)
{
    const MachBlock *block = mach_block(layout->function, id);
    JOB_ASSERT(layout->function->arena->job, !layout->blocks[id].count);
    if (block->succs[MACH_PHYSICAL].count == 2) {
        MachBlockId restore = block->succs[MACH_PHYSICAL].items[1] + 1;
        if (!only_leads_to(layout, id + 1, restore + 1))
            emit_branch(layout, INTEL_ELSE, restore, restore);
    } else if (block->preds[MACH_PHYSICAL].count == 2) {
        emit_branch(layout, INTEL_ENDIF, id + 1, id + 1);
    }
}

static void append_block(Layout *layout, MachBlockId id)
{
    IntelCodeList *out = layout->emitter->out;
    const MachBlock *block = mach_block(layout->function, id);
    if (!layout->start[id])
        layout->start[id] = out->count;
    if (id && !block->preds[MACH_LOGICAL].count) {
        change_mask(layout, id);
        return;
    }
    ARRAY_FOREACH (IntelCodeInst, code, &layout->blocks[id]) {
        if (code->inst.op == INTEL_JMPI)
            code->inst.jip += (int32_t)out->count;
        ARRAY_PUSH(layout->function->arena, out, *code);
    }

    const MachInst *branch = branch_of(layout, id);
    MachBlockId next =
        block->succs[MACH_PHYSICAL].count ? succ_of(layout, id, MACH_PHYSICAL, 0) : id + 1;
    layout->emitter->loc = branch ? branch->loc : NO_LOC;
    if (branch)
        open_branch(layout, id, branch);
    else if (next <= id)
        close_loop(layout, id - 1);
    else if (next > id + 1 && next == succ_of(layout, id, MACH_LOGICAL, 0) &&
             !only_leads_to(layout, id + 1, next))
        emit_branch(layout, INTEL_JMPI, next, next);
}

void lower_control_flow(Emitter *emitter, IntelCodeList *blocks, IntelCodeList *all)
{
    const MachFunction *function = emitter->function;
    uint32_t total = all->count;
    MACH_FOREACH_BLOCK (block, function)
        total += blocks[block].count + 1;
    ARRAY_RESERVE(function->arena, all, total + total / 8); /* later passes add waits */
    emitter->out = all;

    Layout layout = {emitter,
                     function,
                     blocks,
                     ARENA_ZEROED(function->arena, uint32_t, function->blocks.count),
                     {0}};
    MACH_FOREACH_BLOCK (block, function)
        append_block(&layout, block);
    ARRAY_FOREACH (uint32_t, index, &layout.pending) {
        IntelInst *branch = &all->items[*index].inst;
        bool has_uip =
            branch->op == INTEL_IF || branch->op == INTEL_ELSE || branch->op == INTEL_BREAK;
        branch->jip = (int32_t)layout.start[branch->jip];
        branch->uip = has_uip ? (int32_t)layout.start[branch->uip] : 0;
    }
    emitter->out = NULL;
}
