/* Tidies the control flow in place: constant branches, unreachable and empty blocks, chains of
 * blocks, and phis that merge one value or repeat another phi. A sweep looks only at phis and
 * terminators, and the other instructions are mended once, at the end. */
#include "opt/passes.h"

#include "opt/rewrite.h"

enum {
    MAX_SWEEPS = 16
};

typedef struct Tidier {
    IrFunction *function;
    Replacements replacements;
    U32Array phis; /* a hash table of one block's */
    bool changed, changed_edges, replaced_phi;
} Tidier;

static IrValue only_input(Tidier *tidier, IrValue phi)
{
    IrFunction *function = tidier->function;
    IrValue only = 0;
    bool has_undef = false;
    IR_FOREACH_ARG (arg, ir_inst(function, phi)) {
        if (ir_inst(function, *arg)->op == IR_UNDEF)
            has_undef = true;
        else if (*arg != phi && only && *arg != only)
            return 0;
        else if (*arg != phi)
            only = *arg;
    }
    if (!only)
        return ir_undef(function, ir_type_of(function, phi));
    /* Where an edge brings undef, nothing says that the other value has been made. */
    return !has_undef || ir_op_is(ir_inst(function, only)->op, IR_FLOATING) ? only : 0;
}

/* Empties the table, and makes it over twice as large as the block has phis. */
static void expect_phis(Tidier *tidier, IrBlockId block)
{
    uint32_t count = 1;
    IR_FOREACH_PHI (phi, tidier->function, block)
        count++;
    uint32_t size = 4u << log2_floor(count);
    tidier->phis.count = 0;
    ARRAY_RESERVE(tidier->replacements.arena, &tidier->phis, size);
    memset(tidier->phis.items, 0, size * sizeof(IrValue));
    tidier->phis.count = size;
}

static IrValue equal_phi(Tidier *tidier, IrValue phi)
{
    const IrInst *inst = ir_inst(tidier->function, phi);
    uint64_t hash = 0;
    IR_FOREACH_ARG (arg, inst)
        hash = hash * UINT64_C(0x100000001b3) + *arg;
    for (uint32_t at = hash_u64(hash);; at++) {
        IrValue *known = &tidier->phis.items[at & (tidier->phis.count - 1)];
        if (!*known) {
            *known = phi;
            return 0;
        }
        if (!memcmp(ir_args(ir_inst(tidier->function, *known)), ir_args(inst),
                    inst->arg_count * sizeof(IrValue)))
            return *known;
    }
}

static void simplify_phis(Tidier *tidier, IrBlockId block)
{
    IrFunction *function = tidier->function;
    U32Array *insts = &ir_block(function, block)->insts;
    if (ir_inst(function, insts->items[0])->op != IR_PHI)
        return;
    expect_phis(tidier, block);
    uint32_t kept = 0, at = 0;
    for (; ir_inst(function, insts->items[at])->op == IR_PHI; at++) {
        IrValue phi = insts->items[at];
        replacements_mend(&tidier->replacements, ir_inst(function, phi));
        IrValue simpler = only_input(tidier, phi);
        if (!simpler)
            simpler = equal_phi(tidier, phi);
        if (simpler)
            replacements_add(&tidier->replacements, function, phi, simpler);
        else
            insts->items[kept++] = phi;
    }
    if (kept == at)
        return;
    memmove(insts->items + kept, insts->items + at, (insts->count - at) * sizeof(IrValue));
    insts->count -= at - kept;
    tidier->changed = tidier->replaced_phi = true;
}

static void keep_one_successor(Tidier *tidier, IrBlockId block, IrBlockId kept)
{
    const IrBlockId *succs = ir_block(tidier->function, block)->succs;
    ir_remove_pred(tidier->function, succs[succs[0] == kept], block);
    make_jump(tidier->function, block, kept);
    tidier->changed = tidier->changed_edges = true;
}

static void simplify_branch(Tidier *tidier, IrBlockId block)
{
    IrInst *branch = ir_terminator(tidier->function, block);
    if (branch->op != IR_BRANCH)
        return;
    replacements_mend(&tidier->replacements, branch);
    const IrInst *condition = ir_inst(tidier->function, branch->args[0]);
    IrBlockId *succs = ir_block(tidier->function, block)->succs;
    if (condition->op == IR_CONST) {
        keep_one_successor(tidier, block, succs[!condition->bits]);
    } else if (condition->op == IR_NOT) {
        branch->args[0] = condition->args[0];
        SWAP(IrBlockId, succs[0], succs[1]);
    }
}

static bool phis_agree(const Tidier *tidier, IrBlockId block, IrBlockId pred, IrBlockId other_pred)
{
    const IrFunction *function = tidier->function;
    uint32_t a = ir_pred_index(function, block, pred);
    uint32_t b = ir_pred_index(function, block, other_pred);
    IR_FOREACH_PHI (phi, function, block) {
        const IrValue *args = ir_args(ir_inst(function, phi));
        if (replacements_resolve(&tidier->replacements, args[a]) !=
            replacements_resolve(&tidier->replacements, args[b]))
            return false;
    }
    return true;
}

/* The block before a loop stays, for what is hoisted. So does one where several edges meet, if its
 * successor has phis: it costs nothing, and keeps nested ifs nested. */
static void bypass_empty_block(Tidier *tidier, IrBlockId block)
{
    IrFunction *function = tidier->function;
    IrBlock *empty = ir_block(function, block);
    IrBlockId succ = empty->succs[0];
    if (empty->insts.count != 1 || ir_succ_count(empty) != 1 || succ == block ||
        is_huge_join(function, succ) || is_huge_join(function, block) ||
        (succ > block && is_reentered(function, succ)) ||
        (empty->preds.count > 1 && (has_phis(function, succ) || is_reentered(function, block))))
        return;
    for (uint32_t i = empty->preds.count; i--;) {
        IrBlockId pred = empty->preds.items[i];
        if (has_succ(function, pred, succ)) {
            if (phis_agree(tidier, succ, pred, block))
                keep_one_successor(tidier, pred, succ);
            continue;
        }
        replace_succ(function, pred, block, succ);
        tidier->changed = tidier->changed_edges = true;
        if (empty->preds.count == 1) {
            replace_pred(function, succ, block, pred);
            *empty = (IrBlock){0};
        } else {
            ARRAY_PUSH(function->arena, &ir_block(function, succ)->preds, pred);
            ir_remove_pred(function, block, pred);
        }
    }
}

static void remove_block(Tidier *tidier, IrBlockId block)
{
    IrBlock *contents = ir_block(tidier->function, block);
    for (unsigned i = 0; i < ir_succ_count(contents); i++)
        ir_remove_pred(tidier->function, contents->succs[i], block);
    *contents = (IrBlock){0};
    tidier->changed = tidier->changed_edges = true;
}

static void simplify_block(Tidier *tidier, IrBlockId block)
{
    IrFunction *function = tidier->function;
    const IrBlock *contents = ir_block(function, block);
    if (!contents->insts.count)
        return;
    if (block != IR_ENTRY_BLOCK && !contents->preds.count) {
        remove_block(tidier, block);
        return;
    }
    simplify_phis(tidier, block);
    simplify_branch(tidier, block);
    while (ir_succ_count(contents) == 1 && contents->succs[0] != block &&
           ir_block(function, contents->succs[0])->preds.count == 1) {
        tidier->replaced_phi |= has_phis(function, contents->succs[0]);
        absorb_successor(function, block, &tidier->replacements);
        tidier->changed = tidier->changed_edges = true;
        simplify_branch(tidier, block);
    }
    bypass_empty_block(tidier, block);
}

bool opt_simplify_cfg(IrFunction *function)
{
    if (function->blocks.count == IR_ENTRY_BLOCK + 1 && !ir_block(function, 1)->succs[0])
        return false;
    Arena *scratch = arena_create(ir_job(function));
    Tidier tidier = {.function = function, .replacements = {.arena = scratch}, .changed = true};
    for (unsigned sweep = 0; sweep < MAX_SWEEPS && tidier.changed; sweep++) {
        tidier.changed = false;
        IR_FOREACH_BLOCK (block, function)
            simplify_block(&tidier, block);
    }
    if (tidier.changed_edges)
        ir_sort_blocks(function);
    rewrite_users(function, &tidier.replacements);
    arena_destroy(scratch);
    return tidier.replaced_phi;
}
