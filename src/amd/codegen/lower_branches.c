/* The physical CFG has a block on each edge and a change of mask for each arm, in case assignment
 * needs them. Here it is known which stayed empty, and those cost nothing. */
#include "amd/codegen/lower.h"

/* Running this many instructions with no lane active is quicker than a taken branch. */
#define MAX_UNSKIPPED 6

typedef struct Exit {
    AmdCodeInst branch; /* AMD_NO_OP if the block has none */
    MachBlockId taken, otherwise;
    bool reachable;
    uint32_t index; /* in the finished code */
} Exit;

typedef struct Flow {
    const MachFunction *function;
    AmdCodeList *code;
    Exit *exits;
    MachBlockId last;
} Flow;

static void detach_branches(const Flow *flow)
{
    MACH_FOREACH_BLOCK (block, flow->function) {
        const MachEdges *succs = &mach_block(flow->function, block)->succs[MACH_PHYSICAL];
        Exit *exit = &flow->exits[block];
        exit->otherwise = succs->count ? succs->items[0] : block;
        if (succs->count == 2) {
            exit->branch = ARRAY_POP(&flow->code[block]);
            exit->taken = succs->items[1];
        }
    }
}

static bool has_branch(const Flow *flow, MachBlockId block)
{
    return flow->exits[block].branch.inst.op != AMD_NO_OP;
}

/* Where control really goes. Successors were settled first, except along a back edge. */
static MachBlockId past_empty(const Flow *flow, MachBlockId block)
{
    while (!flow->code[block].count && !has_branch(flow, block))
        block = flow->exits[block].otherwise;
    return block;
}

static bool is_mask_change(const Flow *flow, MachBlockId block)
{
    return block && !mach_block(flow->function, block)->preds[MACH_LOGICAL].count &&
           flow->code[block].count && ARRAY_LAST(&flow->code[block]).inst.dst[0] == AMD_EXEC;
}

static bool ignores_exec(const Flow *flow, MachBlockId block)
{
    const AmdInst *first = flow->code[block].count ? &flow->code[block].items[0].inst : NULL;
    bool moves = first && (first->op == AMD_S_MOV_B32 || first->op == AMD_S_MOV_B64);
    return moves ? first->dst[0] == AMD_EXEC : first && first->op == AMD_S_ENDPGM;
}

/* Vector and scalar arithmetic is harmless with no lane active. */
static bool is_cheap_to_run_through(const Flow *flow, MachBlockId from, MachBlockId to)
{
    uint32_t length = 0;
    for (MachBlockId block = from; block != to; block = flow->exits[block].otherwise) {
        length += flow->code[block].count;
        if (block > to || has_branch(flow, block) || length > MAX_UNSKIPPED ||
            flow->exits[block].otherwise <= block)
            return false;
        ARRAY_FOREACH (AmdCodeInst, code, &flow->code[block])
            if ((!amd_is_valu(&code->inst) && !amd_is_salu(&code->inst)) ||
                amd_is_call(&code->inst) || code->inst.op == AMD_V_READFIRSTLANE_B32 ||
                code->inst.op == AMD_V_READLANE_B32)
                return false;
    }
    return true;
}

static void simplify_block(const Flow *flow, MachBlockId block)
{
    Exit *exit = &flow->exits[block];
    if (exit->otherwise > block)
        exit->otherwise = past_empty(flow, exit->otherwise);
    if (has_branch(flow, block)) {
        exit->taken = past_empty(flow, exit->taken);
        bool skips_arm = exit->branch.inst.op == AMD_S_CBRANCH_EXECZ && exit->otherwise > block;
        if (exit->taken == exit->otherwise ||
            (skips_arm && is_cheap_to_run_through(flow, exit->otherwise, exit->taken)))
            exit->branch.inst.op = AMD_NO_OP;
    }
    if (!has_branch(flow, block) && is_mask_change(flow, block) &&
        ignores_exec(flow, exit->otherwise))
        flow->code[block].count--;
}

static void mark_reachable(const Flow *flow)
{
    flow->exits[0].reachable = true;
    MACH_FOREACH_BLOCK (block, flow->function) {
        const Exit *exit = &flow->exits[block];
        if (!exit->reachable)
            continue;
        flow->exits[exit->otherwise].reachable = true;
        if (has_branch(flow, block))
            flow->exits[exit->taken].reachable = true;
    }
}

static AmdOp opposite(AmdOp branch)
{
    return branch == AMD_S_CBRANCH_EXECZ  ? AMD_S_CBRANCH_EXECNZ
           : branch == AMD_S_CBRANCH_SCC0 ? AMD_S_CBRANCH_SCC1
                                          : AMD_S_CBRANCH_SCC0;
}

/* A block that runs only if a loop doesn't, or if an arm has no lane, stands after all others. Then
 * the usual way needn't jump over it. */
static bool is_cold(const Flow *flow, MachBlockId block, MachBlockId last_latch)
{
    const MachBlock *here = mach_block(flow->function, block);
    if (here->preds[MACH_PHYSICAL].count != 1 || block == flow->last || has_branch(flow, block))
        return false;
    MachBlockId brancher = here->preds[MACH_PHYSICAL].items[0];
    bool skips_arm = !here->preds[MACH_LOGICAL].count && brancher + 1 < block;
    bool skips_loop = brancher < last_latch && !mach_loop_end(flow->function, block + 1);
    return flow->exits[brancher].taken == block && here[1].preds[MACH_PHYSICAL].count == 2 &&
           (skips_arm || skips_loop);
}

static bool is_back_edge(const Flow *flow, MachBlockId block)
{
    const MachEdges *succs = &mach_block(flow->function, block)->succs[MACH_PHYSICAL];
    return succs->count == 1 && succs->items[0] < block;
}

/* The copies on a loop's back edge stand before its header, so that a trip takes one branch. */
static U32Array order_blocks(const Flow *flow)
{
    Arena *arena = flow->function->arena;
    U32Array order = {0}, cold = {0};
    MachBlockId last_latch = 0;
    MACH_FOREACH_BLOCK (block, flow->function) {
        MachBlockId back_edge = mach_loop_end(flow->function, block);
        if (back_edge && flow->exits[back_edge].reachable)
            ARRAY_PUSH(arena, &order, back_edge);
        U32Array *list = is_cold(flow, block, last_latch) ? &cold : &order;
        if (is_back_edge(flow, block))
            last_latch = block;
        else if (flow->exits[block].reachable)
            ARRAY_PUSH(arena, list, block);
    }
    ARRAY_FOREACH (MachBlockId, block, &cold)
        ARRAY_PUSH(arena, &order, *block);
    return order;
}

/* Branches get machine blocks as their targets. */
static void append_block(const Flow *flow, AmdCode *code, MachBlockId block, MachBlockId next)
{
    Exit *exit = &flow->exits[block];
    AmdCodeList list = flow->code[block];
    exit->index = code->blocks.count;
    if (has_branch(flow, block)) {
        bool repeats = exit->otherwise <= block || is_back_edge(flow, exit->otherwise);
        if (exit->taken == next || (repeats && exit->otherwise != next)) {
            SWAP(MachBlockId, exit->taken, exit->otherwise);
            exit->branch.inst.op = opposite((AmdOp)exit->branch.inst.op);
        }
        exit->branch.inst.immediate = (int32_t)exit->taken;
        ARRAY_PUSH(code->arena, &list, exit->branch);
    }
    if (exit->otherwise != next && block != flow->last) {
        if (has_branch(flow, block)) {
            ARRAY_PUSH(code->arena, &code->blocks, list);
            list = (AmdCodeList){0};
        }
        AmdCodeInst jump = {.inst = amd_inst(AMD_S_BRANCH)};
        jump.inst.immediate = (int32_t)exit->otherwise;
        ARRAY_PUSH(code->arena, &list, jump);
    }
    ARRAY_PUSH(code->arena, &code->blocks, list);
}

AmdCode lower_branches(const MachFunction *function, const AmdChip *chip, AmdCodeList *blocks)
{
    Flow flow = {function, blocks, ARENA_ZEROED(function->arena, Exit, function->blocks.count),
                 function->blocks.count - 1};
    detach_branches(&flow);
    for (MachBlockId block = flow.last; block--;)
        simplify_block(&flow, block);
    mark_reachable(&flow);

    AmdCode code = {.arena = function->arena, .chip = chip};
    U32Array order = order_blocks(&flow);
    for (uint32_t at = 0; at < order.count; at++)
        append_block(&flow, &code, order.items[at],
                     at + 1 < order.count ? order.items[at + 1] : UINT32_MAX);
    ARRAY_FOREACH (AmdCodeList, list, &code.blocks) {
        AmdInst *last = list->count ? &ARRAY_LAST(list).inst : NULL;
        if (last && amd_has(last, AMD_OP_BRANCH))
            last->immediate = (int32_t)flow.exits[last->immediate].index;
    }
    return code;
}
