/* A function's blocks. Merge instructions are not needed, so any graph will do.
 *
 * A survey finds the blocks, their edges, and which variables escape. The reachable blocks are then
 * translated in reverse postorder, each under its dominator, so that the builder both numbers
 * values soundly and knows which ids may be used. A phi is an SSA variable that each predecessor
 * writes as it ends. */
#include "front/spirv/reader.h"

#include "ir/expand.h"

#include <stdlib.h>

typedef struct Move {
    uint32_t phi_at, position; /* of the value in that OpPhi */
} Move;

typedef struct Block Block;
struct Block {
    uint32_t at, end_at; /* its first instruction after the label, and its terminator */
    uint32_t phi_count;
    ARRAY(Move) moves;
    Block **succs;
    uint32_t succ_count, visited_succs;
    Block *dominator;
    const Block *last_pred; /* tells a switch's repeated edges */
    uint32_t finish;        /* its place in postorder, from 1 */
    uint32_t waiting;       /* edges into it that are still to be made */
    IrBlockId first, last;  /* what it starts and ends as */
};

struct Flow {
    Arena *arena;
    ARRAY(Block) blocks;
    U32Array phis, chains; /* where those instructions start */
    Block **postorder;
    uint32_t reachable;
    const Block *current;
};

static Block *block_at(const Reader *reader, uint32_t position)
{
    const Id *id = spv_id(reader, position);
    if (id->kind != ID_LABEL || id->epoch != reader->body->epoch)
        spv_fail(reader, "%%%u is not a block of this function", spv_number_of(reader, id));
    return &reader->body->flow->blocks.items[id->index];
}

/* A literal may be taken for an id, which at worst keeps a variable in memory for the optimiser. */
static void mark_escapes(Reader *reader, uint32_t from, uint32_t to)
{
    for (uint32_t i = from; i < MIN(to, reader->inst.count); i++)
        reader->ids[MIN(reader->inst.words[i], reader->bound)].escapes = true;
}

/* Only a result's type can be the first operand, and the result follows it. */
static void note_width(const Reader *reader)
{
    if (reader->inst.count < 3 || reader->inst.op == SpvOpLine)
        return;
    const Id *type = &reader->ids[MIN(reader->inst.words[1], reader->bound)];
    if (type->kind == ID_TYPE && type->value.type->ir == IR_B64)
        spv_id(reader, 2)->is_wide = true;
}

/* Returns whether the instruction ends its block. */
static bool survey_instruction(Reader *reader, Flow *flow)
{
    note_width(reader);
    switch (reader->inst.op) {
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturn:
    case SpvOpUnreachable:
        return true;
    case SpvOpReturnValue:
        mark_escapes(reader, 1, 2);
        return true;
    case SpvOpLabel:
    case SpvOpFunctionEnd:
        spv_fail(reader, "the block before has no terminator that is supported");
    case SpvOpLoad:
    case SpvOpLine:
    case SpvOpCompositeExtract:
    case SpvOpVectorShuffle:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
        return false;
    case SpvOpStore:
        mark_escapes(reader, 2, 3);
        return false;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        ARRAY_PUSH(flow->arena, &flow->chains, reader->inst.at);
        return false;
    case SpvOpVariable:
        mark_escapes(reader, 4, 5);
        return false;
    case SpvOpExtInst:
        if (spv_id(reader, 3)->kind != ID_IGNORED_SET)
            mark_escapes(reader, SPV_FIRST_EXTENDED_OPERAND, UINT32_MAX);
        return false;
    case SpvOpPhi:
        ARRAY_LAST(&flow->blocks).phi_count++;
        ARRAY_PUSH(flow->arena, &flow->phis, reader->inst.at);
        /* fall through */
    default:
        mark_escapes(reader, 1, UINT32_MAX);
        return false;
    }
}

static void survey_blocks(Reader *reader, Flow *flow, uint32_t at)
{
    for (at = spv_seek(reader, at); reader->inst.op != SpvOpFunctionEnd;
         at = spv_seek(reader, at)) {
        if (reader->inst.op == SpvOpLine || reader->inst.op == SpvOpNoLine)
            continue;
        spv_require(reader, reader->inst.op == SpvOpLabel, "this is outside any block");
        Id *label = spv_define(reader, 1, ID_LABEL);
        label->epoch = reader->body->epoch;
        label->index = flow->blocks.count;
        ARRAY_PUSH(flow->arena, &flow->blocks, (Block){.at = at});
        do
            at = spv_seek(reader, at);
        while (!survey_instruction(reader, flow));
        ARRAY_LAST(&flow->blocks).end_at = reader->inst.at;
    }
}

/* A base escapes with any part of it, and if an index varies. Parts come after their bases. */
static void survey_chains(Reader *reader, const Flow *flow)
{
    for (uint32_t i = flow->chains.count; i-- > 0;) {
        spv_seek(reader, flow->chains.items[i]);
        bool escapes = spv_id(reader, 2)->escapes;
        for (uint32_t position = 4; position < reader->inst.count; position++)
            escapes |= spv_id(reader, position)->kind != ID_CONSTANT;
        spv_id(reader, 3)->escapes |= escapes;
    }
}

static void survey_phis(Reader *reader, Flow *flow)
{
    ARRAY_FOREACH (const uint32_t, at, &flow->phis) {
        spv_seek(reader, *at);
        spv_define(reader, 2, ID_VALUE)->index = spv_new_variables(reader, spv_type(reader, 1));
        for (uint32_t position = 3; position < reader->inst.count; position += 2) {
            Block *pred = block_at(reader, position + 1);
            ARRAY_PUSH(flow->arena, &pred->moves, (Move){*at, position});
        }
    }
}

/* Words in each literal of the current OpSwitch, whose selector may not be translated yet. */
static uint32_t case_words(const Reader *reader)
{
    const Id *selector = spv_id(reader, 1);
    return selector->is_wide || (selector->value.type && selector->value.type->ir == IR_B64) ? 2
                                                                                             : 1;
}

static void find_successors(Reader *reader, Flow *flow, Block *block)
{
    spv_seek(reader, block->end_at);
    SpvOp op = reader->inst.op;
    uint32_t first = op == SpvOpBranch ? 1 : 2, step = 1;
    block->succ_count = op == SpvOpBranch ? 1 : op == SpvOpBranchConditional ? 2 : 0;
    if (op == SpvOpSwitch) {
        step = case_words(reader) + 1;
        spv_word(reader, 2);
        spv_require(reader, (reader->inst.count - 3) % step == 0, "a case is incomplete");
        block->succ_count = 1 + (reader->inst.count - 3) / step;
    }
    block->succs = ARENA_UNINIT(flow->arena, Block *, block->succ_count + 1);
    uint32_t phis = 0;
    for (uint32_t i = 0; i < block->succ_count; i++) {
        Block *succ = block->succs[i] = block_at(reader, first + i * step);
        spv_require(reader, succ != flow->blocks.items, "a branch leads to the first block");
        succ->waiting++;
        phis += succ->last_pred == block ? 0 : succ->phi_count;
        succ->last_pred = block;
    }
    spv_require(reader, block->moves.count >= phis, "a successor's phi lacks this block's value");
}

static void order_blocks(Reader *reader, Flow *flow)
{
    Block **stack = ARENA_UNINIT(flow->arena, Block *, flow->blocks.count);
    flow->postorder = ARENA_UNINIT(flow->arena, Block *, flow->blocks.count);
    stack[0] = flow->blocks.items;
    find_successors(reader, flow, stack[0]);
    for (uint32_t depth = 1; depth;) {
        Block *block = stack[depth - 1];
        if (block->visited_succs == block->succ_count) {
            flow->postorder[flow->reachable++] = block;
            block->finish = flow->reachable;
            depth--;
            continue;
        }
        Block *succ = block->succs[block->succ_count - ++block->visited_succs];
        if (!succ->succs) {
            find_successors(reader, flow, succ);
            stack[depth++] = succ;
        }
    }
}

/* After Cooper, Harvey and Kennedy. The IR's own dominance needs blocks that don't exist yet. */
static void find_dominators(const Flow *flow)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = flow->reachable; i-- > 0;) {
            Block *block = flow->postorder[i];
            for (uint32_t edge = 0; edge < block->succ_count; edge++) {
                Block *succ = block->succs[edge], *common = block;
                for (Block *other = succ->dominator; other && other != common;) {
                    if (common->finish > other->finish)
                        other = other->dominator;
                    else
                        common = common->dominator;
                }
                changed |= succ->dominator != common;
                succ->dominator = common;
            }
        }
    }
}

void spv_phi(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    Place variables = {PLACE_VARIABLES, spv_id(reader, 2)->index, result->type, {0}};
    spv_load_from(reader, variables, result->items);
}

void spv_loop_hint(Reader *reader, Value *result, unsigned detail)
{
    (void)result, (void)detail;
    uint32_t control = spv_word(reader, 3);
    IrBlock *header = ir_block(spv_builder(reader)->function, reader->body->flow->current->first);
    if (control & (SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask))
        header->unroll = control & SpvLoopControlUnrollMask ? IR_UNROLL_FULLY : 1;
}

static int compare_cases(const void *left, const void *right)
{
    const IrCase *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

static void translate_switch(Reader *reader, const Block *block)
{
    Value selector = spv_operand_of(reader, 1, SORT_INTEGER, 1);
    uint32_t count = block->succ_count - 1, step = selector.type->ir == IR_B64 ? 3 : 2;
    spv_require(reader, 3 + count * step == reader->inst.count, "a case is incomplete");
    IrCase *cases = ARENA_UNINIT(reader->body->flow->arena, IrCase, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *words = &reader->inst.words[3 + i * step];
        uint64_t value = map_pair(words[1], words[0]) & low_mask(ir_type_bits(selector.type->ir));
        cases[i] = (IrCase){value, block->succs[1 + i]->first};
    }
    qsort(cases, count, sizeof *cases, compare_cases);
    for (uint32_t i = 1; i < count; i++)
        spv_require(reader, cases[i - 1].value != cases[i].value, "two cases have the same value");
    ir_switch(spv_builder(reader), reader->body->variables, *selector.items, cases, count,
              block->succs[0]->first);
}

static void end_block(Reader *reader, Block *block)
{
    IrBuilder *builder = spv_builder(reader);
    ARRAY_FOREACH (const Move, move, &block->moves) {
        spv_seek(reader, move->phi_at);
        const Type *type = spv_type(reader, 1);
        Place variables = {PLACE_VARIABLES, spv_id(reader, 2)->index, type, {0}};
        spv_store_to(reader, variables, spv_operand_like(reader, move->position, type),
                     type->scalars);
    }
    block->last = builder->block;
    spv_seek(reader, block->end_at);
    if (reader->inst.op == SpvOpBranch)
        ir_jump(builder, block->succs[0]->first);
    else if (reader->inst.op == SpvOpBranchConditional)
        ir_branch(builder, *spv_operand_of(reader, 1, SORT_BOOL, 1).items, block->succs[0]->first,
                  block->succs[1]->first);
    else if (reader->inst.op == SpvOpSwitch)
        translate_switch(reader, block);
    else
        spv_return(reader);
    for (uint32_t i = 0; i < block->succ_count; i++)
        if (!--block->succs[i]->waiting)
            ir_variables_seal(reader->body->variables, block->succs[i]->first);
}

void spv_translate_blocks(Reader *reader, uint32_t at)
{
    IrBuilder *builder = spv_builder(reader);
    Flow *flow = reader->body->flow = ARENA_NEW(builder->scratch, Flow);
    flow->arena = builder->scratch;
    survey_blocks(reader, flow, at);
    survey_chains(reader, flow);
    survey_phis(reader, flow);
    order_blocks(reader, flow);
    find_dominators(flow);
    for (uint32_t i = flow->reachable; i-- > 0;) {
        Block *block = flow->postorder[i];
        block->first = block->dominator ? ir_add_block(builder->function) : builder->block;
    }
    for (uint32_t i = flow->reachable; i-- > 0;) {
        Block *block = flow->postorder[i];
        flow->current = block;
        if (block->dominator)
            ir_begin_block_under(builder, block->first, block->dominator->last);
        for (at = block->at; at != block->end_at;) {
            at = spv_seek(reader, at);
            spv_translate(reader);
        }
        end_block(reader, block);
    }
}
