/* Reads a function's blocks exactly as they are written. A value or a block gets its id when it is
 * first mentioned, and the blocks are put in the order of their labels at the end. */
#include "ir/cfg.h"
#include "ir/scan.h"

/* The blocks that a phi's arguments name start at `first` in Body.phi_blocks. */
typedef struct WrittenPhi {
    IrValue value;
    uint32_t first;
} WrittenPhi;

typedef struct Body {
    Scanner *scanner;
    IrFunction *function;
    ModuleNames *module;
    ScanNames *values, blocks, slots;
    IrBlockId block;
    U32Array order, args, phi_blocks;
    ARRAY(WrittenPhi) phis;
} Body;

static IrValue value_named(Body *body, ScanName *name)
{
    if (!name->meaning)
        name->meaning = ir_add_inst(body->function, &(IrInst){.op = IR_NOP}, NULL);
    return name->meaning;
}

static IrBlockId block_named(Body *body, ScanName *name)
{
    if (!name->meaning)
        name->meaning = ir_add_block(body->function);
    return name->meaning;
}

static IrBlockId parse_block_name(Body *body)
{
    ScanToken label = scan_expect(body->scanner, SCAN_WORD, "a block's label");
    return block_named(body, scan_mention(body->scanner, &body->blocks, label));
}

static uint32_t parse_name(Body *body, ScanNames *names, char sigil, const char *what)
{
    return scan_look_up(body->scanner, names, scan_expect(body->scanner, sigil, what));
}

static IrValue parse_argument(Body *body, IrType expected)
{
    Scanner *scanner = body->scanner;
    IrFunction *function = body->function;
    if (scanner->token.kind == '%')
        return value_named(body, scan_mention(scanner, body->values, scan_next(scanner)));
    if (scanner->token.kind == '$')
        return ir_slot_address(function, parse_name(body, &body->slots, '$', "a slot"));
    if (scanner->token.kind == '@')
        return ir_global_address(function,
                                 parse_name(body, &body->module->globals, '@', "a global"));
    IrType type = scan_accept_type(scanner, NULL);
    if (type == IR_VOID)
        type = expected;
    if (type == IR_VOID)
        scan_expected(scanner, "a value, or a constant with its type");
    if (scan_accept_word(scanner, "undef"))
        return ir_undef(function, type);
    return ir_const(function, type, scan_constant(scanner, type));
}

static void parse_arguments(Body *body, IrInst *inst, IrType written)
{
    Scanner *scanner = body->scanner;
    int wanted = (int)ir_ops[inst->op].arg_count;
    body->args.count = 0;
    bool more = wanted < 0 ? scanner->token.kind != '\n' : wanted > 0;
    while (more) {
        if (inst->op == IR_PHI) {
            ARRAY_PUSH(scanner->arena, &body->phi_blocks, parse_block_name(body));
            scan_expect(scanner, ':', "':'");
        }
        IrValue arg =
            parse_argument(body, ir_argument_type(body->function, inst, written, inst->arg_count));
        ARRAY_PUSH(scanner->arena, &body->args, arg);
        more = (int)++inst->arg_count != wanted && scan_accept(scanner, ',');
    }
    if ((int)inst->arg_count < wanted)
        scan_expected(scanner, "',' and another argument");
}

static unsigned parse_flags(Scanner *scanner, const IrWord *names, unsigned count)
{
    unsigned flags = 0;
    for (int bit; (bit = scan_accept_one_of(scanner, names, count)) >= 0;)
        flags |= 1u << bit;
    return flags;
}

static void parse_subject(Body *body, IrInst *inst)
{
    Scanner *scanner = body->scanner;
    if (ir_is_access(inst->op) || ir_is_pointer_cast(inst->op)) {
        IrSpace space = scan_one_of(scanner, ir_space_names, IR_SPACE_COUNT, "an address space");
        if (ir_is_access(inst->op))
            inst->access.space = space;
        else
            inst->index = space;
    }
    if (inst->op == IR_ATOMIC)
        inst->access.atomic =
            scan_one_of(scanner, ir_atomic_names, IR_ATOMIC_OP_COUNT, "an atomic operation");
    else if (inst->op == IR_SYSTEM)
        inst->index = scan_one_of(scanner, ir_system_names, IR_SYSTEM_VALUE_COUNT,
                                  "a system value such as 'local_id.x'");
    else if (inst->op == IR_FENCE || inst->op == IR_BARRIER)
        inst->index = parse_flags(scanner, ir_fence_names, IR_FENCE_FLAG_COUNT);
    else if (inst->op == IR_FORGET)
        inst->index = parse_name(body, &body->slots, '$', "a slot");
    else if (inst->op == IR_CALL)
        inst->index = parse_name(body, &body->module->functions, '@', "a function");
    else if (inst->op == IR_PRINTF)
        inst->index = parse_name(body, &body->module->formats, '@', "a format");
}

static void parse_successor(Body *body, unsigned which)
{
    if (which || body->args.count)
        scan_expect(body->scanner, ',', "',' and a block's label");
    IrBlockId successor = parse_block_name(body);
    ir_block(body->function, body->block)->succs[which] = successor;
}

/* What follows the arguments. */
static void parse_tail(Body *body, IrInst *inst, IrType written)
{
    Scanner *scanner = body->scanner;
    if (inst->op == IR_EXTRACT) {
        if (!scan_accept_key(scanner, "index"))
            scan_expected(scanner, "'index='");
        inst->index = scan_count(scanner, IR_MAX_WIDTH - 1);
    } else if (ir_is_access(inst->op)) {
        bool is_given = scan_accept_key(scanner, "align");
        inst->access.align_log2 =
            log2_floor(is_given ? scan_alignment(scanner) : MAX(ir_type_bytes(written), 1));
    } else if (inst->op == IR_JUMP || inst->op == IR_BRANCH) {
        parse_successor(body, 0);
        if (inst->op == IR_BRANCH)
            parse_successor(body, 1);
    }
}

static IrOp parse_operation(Scanner *scanner)
{
    for (IrOp op = IR_PHI; op < IR_OP_COUNT; op++)
        if (scan_accept_word(scanner, ir_ops[op].name))
            return op;
    scan_expected(scanner, "an operation");
}

static void parse_instruction(Body *body)
{
    Scanner *scanner = body->scanner;
    IrFunction *function = body->function;
    IrInst inst = {.width = 1, .block = body->block, .loc = scanner->token.loc};
    ScanName unnamed = {0};
    bool is_named = scanner->token.kind == '%';
    IrValue value = value_named(
        body, is_named ? scan_define(scanner, body->values, scan_next(scanner)) : &unnamed);
    if (is_named)
        scan_expect(scanner, '=', "'='");

    inst.op = parse_operation(scanner);
    inst.flags = parse_flags(scanner, ir_flag_names, IR_FLAG_COUNT);
    IrType written = IR_VOID;
    if (inst.op == IR_CALL)
        written = scan_accept_type(scanner, &inst.width);
    else if (!ir_op_is(inst.op, IR_TERMINATOR) && (inst.op < IR_FORGET || inst.op > IR_BARRIER))
        written = scan_type(scanner, &inst.width);
    inst.type = inst.op == IR_STORE ? IR_VOID : ir_op_is(inst.op, IR_COMPARISON) ? IR_B1 : written;
    if (is_named && inst.type == IR_VOID)
        SCAN_FAIL(scanner, inst.loc, "this instruction has no result to name");
    if (inst.op == IR_PHI)
        ARRAY_PUSH(scanner->arena, &body->phis, (WrittenPhi){value, body->phi_blocks.count});
    parse_subject(body, &inst);
    parse_arguments(body, &inst, written);
    parse_tail(body, &inst, written);

    *ir_inst(function, value) = inst;
    ir_set_args(function, value, body->args.items, body->args.count);
    ARRAY_PUSH(function->arena, &ir_block(function, body->block)->insts, value);
    if (written != ir_written_type(function, ir_inst(function, value)) &&
        ir_written_type(function, ir_inst(function, value)) != IR_VOID)
        SCAN_FAIL(scanner, inst.loc, "the arguments are not of type %s", ir_type_names[written]);
}

static void parse_label(Body *body)
{
    Scanner *scanner = body->scanner;
    IrFunction *function = body->function;
    body->block = block_named(body, scan_define(scanner, &body->blocks, scan_next(scanner)));
    ARRAY_PUSH(scanner->arena, &body->order, body->block);
    scan_next(scanner);
    if (scan_accept_word(scanner, "from")) {
        do {
            IrBlockId pred = parse_block_name(body);
            ARRAY_PUSH(function->arena, &ir_block(function, body->block)->preds, pred);
        } while (scan_accept(scanner, ','));
    }
    if (scan_accept_key(scanner, "unroll"))
        ir_block(function, body->block)->unroll = scan_accept_word(scanner, "fully")
                                                      ? IR_UNROLL_FULLY
                                                      : scan_count(scanner, IR_UNROLL_FULLY - 1);
}

static void parse_slot(Body *body)
{
    Scanner *scanner = body->scanner;
    ScanToken label = scan_expect(scanner, '$', "a name such as $array");
    IrSlot slot = {.name = scan_name_of_label(body->function->module->arena, label),
                   .loc = label.loc};
    if (!scan_accept_key(scanner, "size"))
        scan_expected(scanner, "'size='");
    slot.size = scan_count(scanner, UINT32_MAX);
    slot.align = scan_accept_key(scanner, "align") ? scan_alignment(scanner) : 1;
    scan_define(scanner, &body->slots, label)->meaning = ir_add_slot(body->function, slot);
}

static bool at_label(const Scanner *scanner)
{
    if (scanner->token.kind != SCAN_WORD)
        return false;
    Scanner ahead = *scanner;
    scan_next(&ahead);
    return ahead.token.kind == ':';
}

static void require_definitions(Scanner *scanner, ScanNames *names)
{
    for (uint32_t i = 0; i < names->all.count; i++)
        if (!names->all.items[i].defined)
            scan_look_up(scanner, names, names->all.items[i].token);
}

/* A block that doesn't list its predecessors has them in the order of the text. */
static void find_predecessors(Body *body)
{
    IrFunction *function = body->function;
    bool *listed = ARENA_ZEROED(body->scanner->arena, bool, function->blocks.count);
    IR_FOREACH_BLOCK (block, function)
        listed[block] = ir_block(function, block)->preds.count;
    ARRAY_FOREACH (IrBlockId, block, &body->order) {
        const IrBlockId *succs = ir_block(function, *block)->succs;
        for (unsigned i = 0; i < 2 && succs[i]; i++)
            if (!listed[succs[i]])
                ARRAY_PUSH(function->arena, &ir_block(function, succs[i])->preds, *block);
    }
}

static void order_phi_arguments(Body *body)
{
    IrFunction *function = body->function;
    IrValue *from = ARENA_ZEROED(body->scanner->arena, IrValue, function->blocks.count);
    ARRAY_FOREACH (WrittenPhi, phi, &body->phis) {
        IrInst *inst = ir_inst(function, phi->value);
        const U32Array *preds = &ir_block(function, inst->block)->preds;
        IrValue *args = ir_args(inst);
        bool matches = inst->arg_count == preds->count;
        for (uint32_t i = 0; i < inst->arg_count; i++)
            from[body->phi_blocks.items[phi->first + i]] = args[i];
        for (uint32_t i = 0; matches && i < preds->count; i++) {
            args[i] = from[preds->items[i]];
            from[preds->items[i]] = 0;
            matches = args[i];
        }
        if (!matches)
            SCAN_FAIL(body->scanner, inst->loc, "a phi needs one argument for each predecessor");
    }
}

void ir_parse_body(Scanner *scanner, ModuleNames *names, ScanNames *values, IrFunction *function)
{
    Body body = {.scanner = scanner, .function = function, .module = names, .values = values};
    for (; !at_label(scanner); scan_line_end(scanner)) {
        if (!scan_accept_word(scanner, "slot"))
            scan_expected(scanner, "a slot or a block's label");
        parse_slot(&body);
    }
    for (SourceLoc label = NO_LOC;; scan_line_end(scanner)) {
        bool ends_block = scanner->token.kind == '}' || at_label(scanner);
        if (ends_block && body.block && !ir_block(function, body.block)->insts.count)
            SCAN_FAIL(scanner, label, "this block is empty");
        if (scanner->token.kind == '}')
            break;
        if (ends_block) {
            label = scanner->token.loc;
            parse_label(&body);
        } else {
            parse_instruction(&body);
        }
    }
    require_definitions(scanner, &body.blocks);
    require_definitions(scanner, values);
    find_predecessors(&body);
    order_phi_arguments(&body);
    ir_reorder_blocks(function, body.order.items, body.order.count);
}
