/* Control flow. A first look at a function finds its blocks, edges and phis. The blocks are then
 * read in reverse postorder, so that each value is known before its uses, and unreachable ones not
 * at all. A phi is a set of variables, which each predecessor writes as it leaves. */
#include "front/llvm/reader.h"

#include "ir/expand.h"

typedef struct Phi {
    Token name;
    const Type *type;
    const Type *given; /* the type, or a view, as the first predecessor had it */
    IrVariable first;
    Block *block;
    const Block *last_writer;
} Phi;

typedef struct PhiInput {
    Phi *phi;
    const char *value;
} PhiInput;

struct Block {
    Token name;
    IrBlockId id;
    IrBlockId exit;   /* the IR block that its terminator started in */
    const char *code; /* after the phis */
    U32Array successors;
    ARRAY(Phi *) phis;
    ARRAY(PhiInput) inputs; /* that it gives to its successors' phis */
    uint32_t visited_successors;
    bool is_visited;
    const Block *last_writer;
    uint32_t written_phis; /* by that one */
};

static Block *block_named(Reader *reader, Token name)
{
    Body *body = &reader->body;
    Symbol *label = llvm_symbol(body->arena, &body->labels, name);
    if (!label->index) {
        Block *block = ARENA_NEW(body->arena, Block);
        block->name = name;
        block->id = label->index = ir_add_block(reader->builder.function);
        ARRAY_PUSH(body->arena, &body->blocks, block);
    }
    return body->blocks.items[label->index];
}

static Block *read_target(Reader *reader)
{
    llvm_expect_word(reader, "label");
    Token name = llvm_expect(reader, TOKEN_LOCAL, "a label");
    Block *target = block_named(reader, name);
    if (target->id == IR_ENTRY_BLOCK)
        FAIL_AT(reader, name, "nothing may branch to the entry block");
    return target;
}

/* Without a label, it has the number after those of the unnamed parameters. */
static Token entry_name(Reader *reader)
{
    if (reader->token.kind == TOKEN_LABEL)
        return llvm_next(reader);
    unsigned unnamed = 0;
    ARRAY_FOREACH (const Parameter, parameter, &reader->body.header->parameters)
        unnamed += parameter->name.length && (unsigned)(*parameter->name.text - '0') < 10;
    Token name = reader->token;
    name.text = arena_printf(reader->body.arena, "%u", unnamed);
    name.length = (uint32_t)strlen(name.text);
    return name;
}

static void note_phi(Reader *reader, Block *block, Token name)
{
    Body *body = &reader->body;
    Phi *phi = ARENA_NEW(body->arena, Phi);
    reader->builder.loc = llvm_loc(reader, name);
    llvm_read_flags(reader);
    *phi = (Phi){.name = name, .type = llvm_read_sized_type(reader), .block = block};
    Value zero = llvm_zero(reader, phi->type);
    for (uint64_t i = 0; i < phi->type->scalars; i++) {
        IrType type = ir_type_of(reader->builder.function, zero.scalars[i]);
        phi->first = ir_variables_add(body->variables, type, 1) - (IrVariable)i;
    }
    ARRAY_PUSH(body->arena, &block->phis, phi);
    do {
        llvm_expect_mark(reader, '[');
        PhiInput input = {phi, reader->token.start};
        while (!llvm_accept(reader, ','))
            llvm_skip_item(reader);
        Block *source = block_named(reader, llvm_expect(reader, TOKEN_LOCAL, "a label"));
        ARRAY_PUSH(body->arena, &source->inputs, input);
        llvm_expect_mark(reader, ']');
    } while (llvm_accept(reader, ',') && reader->token.kind == '[');
    llvm_read_tail(reader);
}

static void note_block(Reader *reader, Block *block)
{
    for (;;) {
        block->code = reader->token.start;
        Token name = reader->token;
        if (!llvm_accept(reader, TOKEN_LOCAL) || !llvm_accept(reader, '=') ||
            !llvm_accept_word(reader, "phi"))
            break;
        note_phi(reader, block, name);
    }
    llvm_seek(reader, block->code);
    while (reader->token.kind != TOKEN_LABEL && reader->token.kind != '}') {
        if (reader->token.kind == TOKEN_END)
            llvm_expected(reader, "'}'");
        if (!llvm_accept_word(reader, "br") && !llvm_accept_word(reader, "switch")) {
            llvm_skip_line(reader);
            continue;
        }
        for (bool in_cases = false; !llvm_at_line_end(reader) || in_cases;) {
            if (reader->token.kind == '[' || reader->token.kind == ']')
                in_cases = llvm_next(reader).kind == '[';
            else if (!llvm_at_word(reader, "label"))
                llvm_skip_item(reader);
            else
                ARRAY_PUSH(reader->body.arena, &block->successors, read_target(reader)->id);
        }
    }
}

static void add_edge(IrFunction *graph, IrBlockId from, IrBlockId to)
{
    IrBlock *source = ir_block(graph, from);
    source->succs[ir_succ_count(source)] = to;
    ARRAY_PUSH(graph->arena, &ir_block(graph, to)->preds, from);
}

/* An IR block has at most two successors, so a switch is drawn as a chain. */
static void find_dominance(Reader *reader)
{
    Body *body = &reader->body;
    IrFunction *graph = ir_function_create(reader->job, reader->module, "");
    for (uint32_t id = IR_ENTRY_BLOCK; id < body->blocks.count; id++)
        ir_add_block(graph);
    for (uint32_t id = IR_ENTRY_BLOCK; id < body->blocks.count; id++) {
        const U32Array *successors = &body->blocks.items[id]->successors;
        for (uint32_t i = 0, from = id; i < successors->count; i++) {
            if (i && i + 1 < successors->count) {
                IrBlockId link = ir_add_block(graph);
                add_edge(graph, from, link);
                from = link;
            }
            if (ir_block(graph, from)->succs[0] != successors->items[i])
                add_edge(graph, from, successors->items[i]);
        }
    }
    body->dominance = ir_dominance(graph, body->arena);
    for (uint32_t link = body->blocks.count; link < graph->blocks.count; link++) {
        IrBlockId *parent = &body->dominance.parent[link];
        if (*parent >= body->blocks.count)
            *parent = body->dominance.parent[*parent];
    }
    ir_function_destroy(graph);
}

void llvm_find_blocks(Reader *reader)
{
    Body *body = &reader->body;
    ARRAY_PUSH(body->arena, &body->blocks, NULL);
    llvm_seek(reader, body->header->body);
    note_block(reader, block_named(reader, entry_name(reader)));
    while (reader->token.kind != '}') {
        Token name = llvm_next(reader);
        Block *block = block_named(reader, name);
        if (block->code)
            FAIL_AT(reader, name, "the label '%.*s' is defined twice", SPELLING(name));
        note_block(reader, block);
    }
    for (uint32_t id = IR_ENTRY_BLOCK; id < body->blocks.count; id++) {
        const Block *block = body->blocks.items[id];
        if (!block->code)
            FAIL_AT(reader, block->name, "the label '%.*s' is not defined", SPELLING(block->name));
    }
    find_dominance(reader);
}

static void write_phi(Reader *reader, const Block *block, PhiInput input)
{
    Phi *phi = input.phi;
    llvm_seek(reader, input.value);
    Value value = llvm_read_value_or_view(reader, phi->type);
    if (phi->given && phi->given != value.type)
        FAIL_AT(reader, phi->name,
                "a choice between a kernel's argument and memory is not supported");
    phi->given = value.type;
    for (uint32_t i = 0; i < phi->type->scalars; i++)
        ir_variable_write(reader->body.variables, phi->first + i, reader->builder.block,
                          value.scalars[i]);
    if (phi->block->last_writer != block)
        phi->block->written_phis = 0;
    phi->block->written_phis += phi->last_writer != block;
    phi->last_writer = phi->block->last_writer = block;
}

/* Everything that must come just before the terminator. */
static void leave_block(Reader *reader, Block *block)
{
    const char *back = reader->token.start;
    ARRAY_FOREACH (const PhiInput, input, &block->inputs)
        write_phi(reader, block, *input);
    ARRAY_FOREACH (const uint32_t, id, &block->successors) {
        const Block *next = reader->body.blocks.items[*id];
        if (next->phis.count != (next->last_writer == block ? next->written_phis : 0))
            FAIL(reader, "a phi of '%.*s' has no value for this edge", SPELLING(next->name));
    }
    block->exit = reader->builder.block;
    llvm_seek(reader, back);
}

static uint16_t read_unroll_hint(Reader *reader, Token node)
{
    uint16_t unroll = 0;
    const char *back = llvm_enter_node(reader, node);
    Token hint = llvm_next(reader);
    if (llvm_spells(hint, "llvm.loop.unroll.disable")) {
        unroll = 1;
    } else if (llvm_spells(hint, "llvm.loop.unroll.full") ||
               llvm_spells(hint, "llvm.loop.unroll.enable")) {
        unroll = IR_UNROLL_FULLY;
    } else if (llvm_spells(hint, "llvm.loop.unroll.count")) {
        llvm_expect_mark(reader, ',');
        llvm_read_type(reader);
        uint64_t count = llvm_read_count(reader, UINT32_MAX);
        unroll = (uint16_t)MIN(count, IR_UNROLL_FULLY);
    }
    llvm_seek(reader, back);
    return unroll;
}

static void read_loop_hints(Reader *reader, const Block *latch, Token loop)
{
    uint16_t unroll = 0;
    const char *back = llvm_enter_node(reader, loop);
    do {
        uint16_t hint = read_unroll_hint(reader, llvm_expect(reader, TOKEN_METADATA, "a node"));
        unroll = hint ? hint : unroll;
    } while (llvm_accept(reader, ','));
    llvm_seek(reader, back);
    ARRAY_FOREACH (const uint32_t, id, &latch->successors) {
        if (ir_dominates(&reader->body.dominance, *id, latch->id))
            ir_block(reader->builder.function, *id)->unroll = unroll;
    }
}

static void read_branch(Reader *reader)
{
    if (llvm_at_word(reader, "label")) {
        ir_jump(&reader->builder, read_target(reader)->id);
        return;
    }
    Value condition = llvm_read_operand(reader);
    llvm_require(reader, llvm_is_integer(condition.type, 1), "a condition must be an i1");
    llvm_expect_mark(reader, ',');
    IrBlockId if_true = read_target(reader)->id;
    llvm_expect_mark(reader, ',');
    ir_branch(&reader->builder, *condition.scalars, if_true, read_target(reader)->id);
}

static void read_switch(Reader *reader)
{
    Value selector = llvm_read_operand(reader);
    llvm_require(reader, selector.type->kind == TYPE_INTEGER && selector.type->scalars == 1,
                 "a switch must be on an integer of up to 64 bits");
    llvm_expect_mark(reader, ',');
    IrBlockId otherwise = read_target(reader)->id;
    ARRAY(IrCase) cases = {0};
    Map seen = {0};
    for (llvm_expect_mark(reader, '['); !llvm_accept(reader, ']');) {
        Token token = reader->token;
        Value value = llvm_read_operand(reader);
        IrCase added;
        if (value.type != selector.type ||
            !llvm_is_constant(reader, *value.scalars, &added.value) ||
            (*map_slot(reader->body.arena, &seen, added.value))++)
            FAIL_AT(reader, token, "a case must be a new constant of the selector's type");
        llvm_expect_mark(reader, ',');
        added.block = read_target(reader)->id;
        ARRAY_PUSH(reader->body.arena, &cases, added);
    }
    ir_switch(&reader->builder, reader->body.variables, llvm_widen(reader, selector, false),
              cases.items, cases.count, otherwise);
}

/* Returns false at any other instruction. */
static bool read_terminator(Reader *reader, Block *block)
{
    static const Word words[] = {"br", "switch", "ret", "unreachable"};
    enum {
        BRANCH,
        SWITCH,
        RETURN
    };
    int word = FIND_WORD(reader->token, words);
    if (word < 0)
        return false;
    leave_block(reader, block);
    llvm_next(reader);
    if (word == BRANCH)
        read_branch(reader);
    else if (word == SWITCH)
        read_switch(reader);
    else if (word != RETURN)
        llvm_return(reader, llvm_zero(reader, reader->body.header->result));
    else if (llvm_at_word(reader, "void") && reader->body.header->result->kind == TYPE_VOID)
        llvm_return(reader, llvm_zero(reader, llvm_read_type(reader)));
    else
        llvm_return(reader, llvm_read_operand(reader));
    Tail tail = llvm_read_tail(reader);
    if (tail.loop.kind)
        read_loop_hints(reader, block, tail.loop);
    if (reader->token.kind != TOKEN_LABEL && reader->token.kind != '}')
        llvm_expected(reader, "a label after the block's terminator");
    return true;
}

static void read_instruction(Reader *reader)
{
    Token name = reader->token;
    if (name.kind == TOKEN_GROUP) { /* a debug record */
        llvm_skip_line(reader);
        return;
    }
    if (llvm_accept(reader, TOKEN_LOCAL))
        llvm_expect_mark(reader, '=');
    Value result = llvm_read_operation(reader, false);
    llvm_read_tail(reader);
    if (name.kind == TOKEN_LOCAL)
        llvm_define(reader, name, result);
}

static void read_block(Reader *reader, Block *block)
{
    Body *body = &reader->body;
    body->current = block->id;
    if (block->id != IR_ENTRY_BLOCK) {
        IrBlockId above = body->dominance.parent[block->id];
        if (above >= body->blocks.count)
            above = body->dominance.parent[above];
        ir_begin_block_under(&reader->builder, block->id, body->blocks.items[above]->exit);
    }
    for (uint32_t i = 0; i < block->phis.count; i++) {
        const Phi *phi = block->phis.items[i];
        if (!phi->given)
            FAIL_AT(reader, phi->name, "the entry block cannot have a phi");
        Value value = llvm_new_value(reader, phi->given);
        for (uint32_t scalar = 0; scalar < value.type->scalars; scalar++)
            value.scalars[scalar] =
                ir_variable_read(body->variables, phi->first + scalar, block->id);
        llvm_define(reader, phi->name, value);
    }
    for (llvm_seek(reader, block->code);; read_instruction(reader)) {
        reader->builder.loc = llvm_loc(reader, reader->token);
        if (read_terminator(reader, block))
            return;
    }
}

void llvm_read_blocks(Reader *reader)
{
    Body *body = &reader->body;
    U32Array path = {0}, postorder = {0};
    ARRAY_PUSH(body->arena, &path, IR_ENTRY_BLOCK);
    while (path.count) {
        Block *block = body->blocks.items[ARRAY_LAST(&path)];
        block->is_visited = true;
        if (block->visited_successors == block->successors.count) {
            ARRAY_PUSH(body->arena, &postorder, ARRAY_POP(&path));
            continue;
        }
        IrBlockId next = block->successors.items[block->visited_successors++];
        if (!body->blocks.items[next]->is_visited)
            ARRAY_PUSH(body->arena, &path, next);
    }
    while (postorder.count)
        read_block(reader, body->blocks.items[ARRAY_POP(&postorder)]);
    for (uint32_t id = IR_ENTRY_BLOCK; id < body->blocks.count; id++) {
        if (!body->blocks.items[id]->is_visited) {
            ir_begin_block_under(&reader->builder, id, IR_ENTRY_BLOCK);
            ir_jump(&reader->builder, id);
        }
    }
}
