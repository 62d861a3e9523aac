/* Atomic operations and fences. The IR's atomics order nothing, so an ordering becomes fences. */
#include "front/llvm/reader.h"

#include "base/text.h"

Ordering llvm_read_ordering(Reader *reader)
{
    static const Word words[] = {"monotonic", "acquire",   "release",
                                 "acq_rel",   "unordered", "seq_cst"};
    static const Word narrow_scopes[] = {"workgroup", "wavefront", "subgroup", "singlethread"};
    Ordering ordering = {.fence = IR_FENCE_LOCAL | IR_FENCE_GLOBAL | IR_FENCE_DEVICE};
    if (llvm_accept_word(reader, "syncscope")) {
        llvm_expect_mark(reader, '(');
        Token scope = llvm_expect(reader, TOKEN_STRING, "a scope");
        llvm_expect_mark(reader, ')');
        for (size_t i = 0; i < COUNT_OF(narrow_scopes); i++) {
            if (text_starts_with(scope.text, scope.length, narrow_scopes[i]))
                ordering.fence = IR_FENCE_LOCAL | IR_FENCE_GLOBAL;
        }
    }
    if (FIND_WORD(reader->token, words) < 0)
        llvm_expected(reader, "a memory ordering");
    Token word = llvm_next(reader);
    bool both = llvm_spells(word, "acq_rel") || llvm_spells(word, "seq_cst");
    ordering.acquires = both || llvm_spells(word, "acquire");
    ordering.releases = both || llvm_spells(word, "release");
    return ordering;
}

void llvm_read_fence(Reader *reader)
{
    ir_marker(&reader->builder, IR_FENCE, llvm_read_ordering(reader).fence);
}

static IrPointer begin_atomic(Reader *reader, Value pointer, const Type *type, Ordering ordering)
{
    llvm_require(reader, type->held_in >= IR_B32 && type->bits == ir_type_bits(type->held_in),
                 "atomic operations are supported only on scalars of 32 and 64 bits");
    IrPointer at = llvm_writable_pointer(reader, pointer, type->align);
    llvm_require(reader, at.space != IR_SPACE_PRIVATE,
                 "atomic operations on private memory are not supported");
    if (ordering.releases)
        ir_marker(&reader->builder, IR_FENCE, ordering.fence);
    return at;
}

static Value end_atomic(Reader *reader, const Type *type, IrValue old, Ordering ordering)
{
    if (ordering.acquires)
        ir_marker(&reader->builder, IR_FENCE, ordering.fence);
    return llvm_scalar(reader, type, old);
}

Value llvm_atomic(Reader *reader, IrAtomicOp op, Value pointer, Value operand, Ordering ordering)
{
    IrPointer at = begin_atomic(reader, pointer, operand.type, ordering);
    IrValue old = ir_atomic(&reader->builder, op, at, *operand.scalars, 0);
    return end_atomic(reader, operand.type, old, ordering);
}

/* The IR's own come first, in its order. */
static const Word updates[] = {"add",  "sub",  "and",  "or",        "xor",      "umin",
                               "umax", "min",  "max",  "xchg",      "nand",     "fadd",
                               "fsub", "fmin", "fmax", "uinc_wrap", "udec_wrap"};

enum {
    NAND = IR_ATOMIC_XCHG + 1,
    FADD,
    FSUB,
    FMIN,
    FMAX,
    INCREMENT,
    DECREMENT
};

static IrValue updated(IrBuilder *builder, int update, IrValue old, IrValue operand)
{
    static const uint8_t float_ops[] = {IR_FADD, IR_FSUB, IR_FMIN, IR_FMAX};
    if (update == NAND)
        return ir_unary(builder, IR_NOT, ir_binary(builder, IR_AND, old, operand));
    if (update <= FMAX)
        return ir_binary(builder, float_ops[update - FADD], old, operand);
    if (update == DECREMENT)
        return ir_binary(builder, IR_UMIN, ir_binary_const(builder, IR_SUB, old, 1), operand);
    IrValue is_below = ir_binary(builder, IR_ULT, old, operand);
    IrValue next = ir_binary_const(builder, IR_ADD, old, 1);
    IrValue zero = ir_const(builder->function, ir_type_of(builder->function, old), 0);
    return ir_ternary(builder, IR_SELECT, is_below, next, zero);
}

static IrValue exchange_until_done(Reader *reader, int update, IrPointer at, Value operand)
{
    IrBuilder *builder = &reader->builder;
    IrVariables *variables = reader->body.variables;
    IrVariable guess = ir_variables_add(variables, operand.type->held_in, 1);
    IrBlockId attempt = ir_add_block(builder->function), after = ir_add_block(builder->function);
    ir_variable_write(variables, guess, builder->block,
                      *llvm_load(reader, at, operand.type).scalars);
    ir_jump(builder, attempt);

    ir_begin_block(builder, attempt);
    IrValue expected = ir_variable_read(variables, guess, attempt);
    IrValue wanted = updated(builder, update, expected, *operand.scalars);
    IrValue old = ir_atomic(builder, IR_ATOMIC_CMPXCHG, at, wanted, expected);
    ir_variable_write(variables, guess, attempt, old);
    ir_branch(builder, ir_binary(builder, IR_EQ, old, expected), after, attempt);
    ir_begin_block(builder, after);
    return old;
}

Value llvm_read_atomic_update(Reader *reader)
{
    llvm_accept_word(reader, "volatile");
    Token word = llvm_next(reader);
    int update = FIND_WORD(word, updates);
    if (update < 0)
        FAIL_AT(reader, word, "'atomicrmw %.*s' is not supported", SPELLING(word));
    Value pointer = llvm_read_operand(reader);
    llvm_expect_mark(reader, ',');
    Value operand = llvm_read_operand(reader);
    Ordering ordering = llvm_read_ordering(reader);
    if (update < NAND)
        return llvm_atomic(reader, (IrAtomicOp)update, pointer, operand, ordering);
    IrPointer at = begin_atomic(reader, pointer, operand.type, ordering);
    return end_atomic(reader, operand.type, exchange_until_done(reader, update, at, operand),
                      ordering);
}

Value llvm_read_compare_exchange(Reader *reader)
{
    llvm_accept_word(reader, "weak");
    llvm_accept_word(reader, "volatile");
    Value pointer = llvm_read_operand(reader);
    llvm_expect_mark(reader, ',');
    Value expected = llvm_read_operand(reader);
    llvm_expect_mark(reader, ',');
    Value wanted = llvm_read_operand(reader);
    llvm_require(reader, wanted.type == expected.type, "the operands' types differ");
    Ordering ordering = llvm_read_ordering(reader);
    ordering.acquires |= llvm_read_ordering(reader).acquires;

    IrPointer at = begin_atomic(reader, pointer, wanted.type, ordering);
    IrValue old =
        ir_atomic(&reader->builder, IR_ATOMIC_CMPXCHG, at, *wanted.scalars, *expected.scalars);
    const Type *members[] = {wanted.type, llvm_integer_type(reader, 1)};
    Value result = llvm_new_value(reader, llvm_struct_type(reader, members, 2, false));
    llvm_set_part(result, 0, end_atomic(reader, wanted.type, old, ordering));
    result.scalars[1] = ir_binary(&reader->builder, IR_EQ, old, *expected.scalars);
    return result;
}
