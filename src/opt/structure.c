/* Parses a function's blocks by the grammar in structurize.h, in one sweep with a stack of the ifs
 * and loops that are open. */
#include "opt/structurize.h"

#include "ir/cfg.h"

typedef struct Parser {
    const IrFunction *function;
    StructureBlock *blocks;
    U32Array open; /* the blocks that end in an if, and the headers of loops */
    Arena *arena;
} Parser;

static void expect(const Parser *parser, bool holds, IrBlockId block, const char *rule)
{
    const IrFunction *function = parser->function;
    if (!holds)
        job_fail(ir_job(function), ir_terminator(function, block)->loc,
                 "internal error: '%s' is not structured at b%u: %s", function->name, block, rule);
}

static bool has_preds(const Parser *parser, IrBlockId block, IrBlockId first, IrBlockId second)
{
    if (block >= parser->function->blocks.count)
        return false;
    const U32Array *preds = &ir_block(parser->function, block)->preds;
    return preds->count == (second ? 2 : 1) && preds->items[0] == first &&
           (!second || preds->items[1] == second);
}

static bool jumps_to(const Parser *parser, IrBlockId from, IrBlockId to)
{
    const IrBlock *block = ir_block(parser->function, from);
    return block->succs[0] == to && !block->succs[1];
}

static bool is_header(const Parser *parser, IrBlockId block)
{
    const U32Array *preds = &ir_block(parser->function, block)->preds;
    return preds->count == 2 && preds->items[0] == block - 1 && preds->items[1] > block;
}

static void expect_sole_entry(const Parser *parser, IrBlockId block, IrBlockId from)
{
    expect(parser, has_preds(parser, block, from, 0), from, "a successor has other predecessors");
    IrValue first = ir_block(parser->function, block)->insts.items[0];
    expect(parser, ir_inst(parser->function, first)->op != IR_PHI, block,
           "a phi stands where nothing meets");
}

/* The if that is open innermost, or 0. A header may end in an if, and then stands twice. */
static IrBlockId innermost_if(const Parser *parser)
{
    if (!parser->open.count)
        return 0;
    IrBlockId top = ARRAY_LAST(&parser->open);
    return parser->blocks[top].role == STRUCTURE_IF && !parser->blocks[top].join ? top : 0;
}

static void parse_latch(Parser *parser, IrBlockId latch, IrBlockId header)
{
    IrBlockId back = latch + 1, exit = latch + 2;
    expect(parser,
           parser->open.count && !innermost_if(parser) && ARRAY_POP(&parser->open) == header &&
               is_header(parser, header),
           latch, "the latch doesn't end the innermost loop");
    expect(parser,
           has_preds(parser, back, latch, 0) && has_preds(parser, exit, latch, 0) &&
               ir_block(parser->function, back)->insts.count == 1,
           latch, "an empty way back and the exit don't follow the latch");
    parser->blocks[latch].role = STRUCTURE_LATCH;
    parser->blocks[latch].header = header;
    parser->blocks[header].decided_by = parser->blocks[exit].decided_by = latch;
}

static void parse_if(Parser *parser, IrBlockId head)
{
    const IrBlockId *succs = ir_block(parser->function, head)->succs;
    expect(parser, MIN(succs[0], succs[1]) == head + 1, head, "an arm doesn't follow the branch");
    expect_sole_entry(parser, succs[0], head);
    expect_sole_entry(parser, succs[1], head);
    parser->blocks[head].role = STRUCTURE_IF;
    parser->blocks[head].second_arm = MAX(succs[0], succs[1]);
    ARRAY_PUSH(parser->arena, &parser->open, head);
}

static void parse_jump(Parser *parser, IrBlockId block)
{
    IrBlockId next = block + 1, head = innermost_if(parser);
    if (head && parser->blocks[head].second_arm == next)
        return; /* The join checks this edge. */
    expect(parser, jumps_to(parser, block, next), block, "a jump doesn't lead to the next block");
    if (is_header(parser, next)) {
        ARRAY_PUSH(parser->arena, &parser->open, next);
    } else if (ir_block(parser->function, next)->preds.count == 1) {
        expect_sole_entry(parser, next, block);
    } else {
        IrBlockId first_end = head ? parser->blocks[head].second_arm - 1 : 0;
        expect(parser, head && first_end < block && has_preds(parser, next, first_end, block), next,
               "the predecessors aren't the ends of the innermost if's arms");
        parser->blocks[head].join = next;
        parser->blocks[next].decided_by = head;
        parser->open.count--;
    }
}

/* Returns the next block to parse. */
static IrBlockId parse_block(Parser *parser, IrBlockId block)
{
    const IrFunction *function = parser->function;
    unsigned succ_count = ir_succ_count(ir_block(function, block));
    expect(parser, succ_count > 0, block, "a block other than the last returns");
    if (succ_count == 1) {
        parse_jump(parser, block);
        return block + 1;
    }
    const IrBlock *next = ir_block(function, block + 1);
    if (ir_succ_count(next) == 1 && next->succs[0] <= block) {
        parse_latch(parser, block, next->succs[0]);
        return block + 2;
    }
    parse_if(parser, block);
    return block + 1;
}

/* Only the phis in a loop's exit read its values from outside. */
static void expect_closed_loops(const Parser *parser)
{
    const IrFunction *function = parser->function;
    IrBlockId *visible_until = ARENA_ZEROED(parser->arena, IrBlockId, function->blocks.count);
    U32Array latches = {0};
    IR_FOREACH_BLOCK (block, function) {
        if (parser->blocks[block].decided_by >= block)
            ARRAY_PUSH(parser->arena, &latches, parser->blocks[block].decided_by);
        visible_until[block] = latches.count ? ARRAY_LAST(&latches) : 0;
        if (parser->blocks[block].role == STRUCTURE_LATCH)
            latches.count--;
    }
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (uint32_t, value, &ir_block(function, block)->insts) {
            const IrInst *inst = ir_inst(function, *value);
            for (uint32_t i = 0; i < inst->arg_count; i++) {
                IrBlockId latch = visible_until[ir_inst(function, ir_args(inst)[i])->block];
                IrBlockId at = ir_block_of_use(function, inst, i);
                if (UNLIKELY(latch && at > latch + 1))
                    expect(parser, false, block, "a value from a loop is read outside it");
            }
        }
    }
}

StructureBlock *structure_describe(const IrFunction *function, Arena *arena)
{
    Parser parser = {.function = function,
                     .blocks = ARENA_ZEROED(arena, StructureBlock, function->blocks.count),
                     .arena = arena};
    IrBlockId last = function->blocks.count - 1;
    bool has_loop = false;
    for (IrBlockId block = IR_ENTRY_BLOCK, next; block < last; block = next) {
        next = parse_block(&parser, block);
        has_loop |= parser.blocks[block].role == STRUCTURE_LATCH;
    }
    expect(&parser, !parser.open.count && !ir_succ_count(ir_block(function, last)), last,
           "the last block doesn't return from outside every if and loop");
    if (has_loop)
        expect_closed_loops(&parser);
    return parser.blocks;
}
