/* Lowers one operation at a time, and runs the result on edge and random values beside
 * ir_evaluate(), with native operations that flush denormals and err as far as they may. */
#include "base/buffer.h"
#include "base/float_bits.h"
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/validate.h"
#include "opt/lower.h"
#include "unit/flow/support.h"

#include <inttypes.h>
#include <math.h>

enum {
    SAMPLES = 12000,
    MAX_VALUES = 1000,
};

typedef struct Trial {
    IrOp op;
    IrType type, source;
    unsigned flags;
    bool flush_denormals, plain_alu;
    unsigned narrow_bits; /* not 0: the arguments are visibly extended from so many bits, */
    bool narrow_signed;   /* in this way */
    uint64_t constants[IR_INLINE_ARGS]; /* not 0: the argument is this constant */
    unsigned most_insts;                /* not 0: a limit on the result's length */
} Trial;

static IrType argument_type(const Trial *trial, int arg)
{
    return ir_takes_count(trial->op) && arg == ir_ops[trial->op].arg_count - 1 ? IR_B32
                                                                               : trial->source;
}

static IrValue add_argument(IrBuilder *builder, const Trial *trial, int arg)
{
    IrValue value = ir_add_param(builder->function, argument_type(trial, arg));
    if (trial->constants[arg])
        return ir_const(builder->function, argument_type(trial, arg), trial->constants[arg]);
    if (!trial->narrow_bits)
        return value;
    unsigned spare = ir_type_bits(trial->source) - trial->narrow_bits;
    value = ir_binary_const(builder, IR_SHL, value, spare);
    return ir_binary_const(builder, trial->narrow_signed ? IR_ASHR : IR_LSHR, value, spare);
}

static IrFunction *build(Job *job, const Trial *trial)
{
    IrModule *module = ir_module_create(job);
    module->flush_denormals = trial->flush_denormals;
    IrFunction *function = ir_function_create(job, module, "f");
    function->return_type = trial->type;
    function->return_width = 1;
    IrBuilder builder = ir_builder(function, function->arena, false);
    ir_begin_block(&builder, ir_add_block(function));
    IrInst inst = {.op = trial->op,
                   .type = trial->type,
                   .flags = trial->flags,
                   .arg_count = ir_ops[trial->op].arg_count};
    for (uint32_t i = 0; i < inst.arg_count; i++)
        inst.args[i] = add_argument(&builder, trial, (int)i);
    IrValue result = ir_emit(&builder, &inst, inst.args);
    ir_return(&builder, &result);
    return function;
}

static bool is_narrow(IrType type)
{
    return type == IR_B8 || type == IR_B16;
}

/* lower.h's promises, but for narrow operations that these tests never start from. */
static bool is_lowered(const IrInst *inst, IrType source, bool plain_alu)
{
    IrOp op = inst->op;
    if (op >= IR_UDIV && op <= IR_SREM)
        return plain_alu && source == IR_B32;
    if (op == IR_UMULHI || op == IR_SMULHI || (op >= IR_UMIN && op <= IR_SMAX) ||
        (op >= IR_FUNNEL && op <= IR_BITREVERSE))
        return source == IR_B32;
    if (op == IR_S2F || op == IR_U2F)
        return source == IR_B32 && inst->type != IR_B16;
    if (op == IR_F2S || op == IR_F2U)
        return inst->type == IR_B32 && source != IR_B16;
    if (op == IR_FCONVERT)
        return source == IR_B32 || inst->type == IR_B32;
    if (op == IR_FDIV || op == IR_FSQRT)
        return source != IR_B16 && !inst->flags;
    return !is_narrow(source) || ir_op_is(op, IR_CONVERSION | IR_TERMINATOR | IR_FLOAT);
}

static bool is_plain(const IrInst *inst, IrType source)
{
    IrOp op = inst->op;
    if (op == IR_FDIV || op == IR_FSQRT || (op >= IR_FLDEXP && op <= IR_FEXPONENT))
        return false;
    if (op >= IR_FFLOOR && op <= IR_FRINT)
        return source == IR_B32;
    return ir_op_is(op, IR_FLOAT | IR_TERMINATOR) || op == IR_PACK || op == IR_HIGH ||
           op == IR_TRUNC || op == IR_SELECT || op == IR_ADD ||
           (source != IR_B64 && inst->type != IR_B64);
}

static float flushed(float value)
{
    return fpclassify(value) == FP_SUBNORMAL ? copysignf(0, value) : value;
}

/* `error` moves the rounded result by so many ULP, but no further than `limit` from the truth. */
static uint64_t native(IrOp op, uint64_t arg, int error, double limit)
{
    double x = flushed(float_from_bits((uint32_t)arg));
    double truth = op == IR_NATIVE_RCP ? 1 / x : op == IR_NATIVE_RSQRT ? 1 / sqrt(x) : sqrt(x);
    float rounded = (float)truth, moved = float_from_bits(float_to_bits(rounded) + (uint32_t)error);
    bool may_move = isnormal(rounded) && isnormal(moved) &&
                    fabs(moved - truth) <= limit * ldexp(1, ilogb(truth) - 23);
    return float_to_bits(flushed(may_move ? moved : rounded));
}

/* `operands` gets those of the function's last operation. */
static uint64_t run(const IrFunction *function, const uint64_t *params, int error, double limit,
                    uint64_t *operands)
{
    uint64_t values[MAX_VALUES];
    IR_FOREACH_INST (value, function, IR_ENTRY_BLOCK) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op == IR_RETURN)
            return values[inst->args[0]];
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            const IrInst *arg = ir_inst(function, inst->args[i]);
            operands[i] = arg->op == IR_CONST   ? arg->bits
                          : arg->op == IR_PARAM ? params[arg->index]
                                                : values[inst->args[i]];
        }
        IrType source = ir_type_of(function, inst->args[0]);
        values[value] = inst->op >= IR_NATIVE_RCP && inst->op <= IR_NATIVE_SQRT
                            ? native(inst->op, operands[0], error, limit)
                            : ir_evaluate(inst->op, inst->type, source, operands);
    }
    return 0;
}

/* Runs of ones and zeroes, and their neighbours, find ties and lost carries. */
static uint64_t random_integer(uint64_t *state, unsigned bits)
{
    uint64_t choice = next_random(state), value = next_random(state);
    if (choice & 1)
        value = (value & ~low_mask((choice >> 8) % 64)) | UINT64_C(1) << (choice >> 16) % 64;
    value = (choice & 6 ? value : ~UINT64_C(0)) >> (64 - bits) >> (choice >> 24) % bits;
    value += choice & 8 ? (choice >> 32) % 5 - 2 : 0;
    return (choice & 48 ? value : -value) & low_mask(bits);
}

static uint64_t random_float(uint64_t *state, IrType type)
{
    static const double edges[] = {0,      1,      0.5,      65520,   0x1p-25,  0x1p-24,  0x1p31,
                                   0x1p32, 0x1p63, 0x1p-126, 0x1p127, 0x1p-149, INFINITY, NAN};
    unsigned bits = ir_type_bits(type);
    uint64_t choice = next_random(state), value = next_random(state);
    if (choice % 4 == 0)
        value = ir_float_bits(type, edges[value % COUNT_OF(edges)]) + (choice >> 8) % 3 - 1;
    else if (choice % 4 == 1)
        value = ir_float_bits(type, ldexp((double)(value % 4096), (int)((choice >> 8) % 92) - 38)) +
                (choice >> 16) % 3 - 1;
    else if (choice % 4 == 2)
        value = ir_float_bits(type, (double)random_integer(state, 64) / (double)(1 + value % 3));
    return (value ^ (choice >> 63) << (bits - 1)) & low_mask(bits);
}

static void choose_params(const Trial *trial, uint64_t *state, uint64_t *params)
{
    bool is_float = ir_op_is(trial->op, IR_FLOAT) && trial->op != IR_S2F && trial->op != IR_U2F;
    for (int i = 0; i < ir_ops[trial->op].arg_count; i++) {
        IrType type = argument_type(trial, i);
        unsigned bits = trial->narrow_bits ? trial->narrow_bits : ir_type_bits(type);
        params[i] = is_float ? random_float(state, type) : random_integer(state, bits);
    }
    if (trial->op == IR_FLDEXP)
        params[1] =
            (uint32_t)((int32_t)random_integer(state, 32) % (trial->type == IR_B32 ? 400 : 3000));
    /* A quotient is most easily wrong next to a multiple of the divisor. */
    if (trial->op >= IR_UDIV && trial->op <= IR_SREM && params[1] && next_random(state) % 2)
        params[0] = (params[0] - params[0] % params[1] - next_random(state) % 2) &
                    low_mask(ir_type_bits(trial->source));
}

static bool is_defined(const Trial *trial, const uint64_t *operands)
{
    if (trial->op >= IR_UDIV && trial->op <= IR_SREM)
        return operands[1] != 0;
    if ((trial->op != IR_F2S && trial->op != IR_F2U) || trial->type != IR_B64)
        return true;
    double x = ir_float_value(trial->source, operands[0]);
    return trial->op == IR_F2S ? x >= -0x1p63 && x < 0x1p63 : x > -1 && x < 0x1p64;
}

static bool is_close_enough(const Trial *trial, const uint64_t *operands, uint64_t bits)
{
    double x = ir_float_value(IR_B32, operands[0]), y = ir_float_value(IR_B32, operands[1]);
    double truth = trial->op == IR_FDIV ? x / y : sqrt(x), found = ir_float_value(IR_B32, bits);
    bool is_tame = fabs(y) > 0x1p-62 && fabs(y) < 0x1p62;
    if (trial->flags & IR_FAST && trial->op == IR_FDIV && !is_tame)
        return true;
    if ((trial->flush_denormals || trial->flags & IR_FAST) &&
        (flushed((float)x) != x || flushed((float)y) != y || fabs(truth) < 0x1.0001p-126))
        return true;
    if (isnan(truth) || isnan(found))
        return isnan(truth) && isnan(found);
    truth = fmax(fmin(truth, 0x1p128), -0x1p128);
    double unit = ldexp(1, MAX(truth ? ilogb(truth) : -126, -126) - 23);
    return !signbit(truth) == !signbit(found) &&
           fabs(fmax(fmin(found, 0x1p128), -0x1p128) - truth) <=
               (trial->op == IR_FDIV ? 2.5 : 3) * unit;
}

static bool is_right(const Trial *trial, const uint64_t *operands, uint64_t expected,
                     uint64_t found)
{
    if (trial->flags)
        return is_close_enough(trial, operands, found);
    bool is_float =
        ir_op_is(trial->op, IR_FLOAT) && !ir_op_is(trial->op, IR_COMPARISON | IR_CONVERSION);
    if (is_float && isnan(ir_float_value(trial->type, expected)))
        return isnan(ir_float_value(trial->type, found));
    return found == expected;
}

static void check_form(const Trial *trial, const IrFunction *function)
{
    ir_validate_function(function, "lowering");
    assert_true(function->insts.count <= MAX_VALUES);
    IR_FOREACH_INST (value, function, IR_ENTRY_BLOCK) {
        const IrInst *inst = ir_inst(function, value);
        IrType source = ir_type_of(function, inst->args[0]);
        assert_true(is_lowered(inst, source, trial->plain_alu) &&
                    (!trial->plain_alu || is_plain(inst, source)));
    }
    if (trial->most_insts)
        assert_in_range(ir_block(function, IR_ENTRY_BLOCK)->insts.count - 1, 1, trial->most_insts);
}

static void check_trial(Job *job, void *data)
{
    const Trial *trial = data;
    IrFunction *original = build(job, trial), *lowered = build(job, trial);
    (trial->plain_alu ? opt_lower_for_plain_alu : opt_lower_operations)(lowered);
    check_form(trial, lowered);
    uint64_t state = 1;
    for (int sample = 0; sample < SAMPLES; sample++) {
        uint64_t params[IR_INLINE_ARGS] = {0}, operands[IR_INLINE_ARGS] = {0};
        uint64_t ignored[IR_INLINE_ARGS] = {0};
        choose_params(trial, &state, params);
        uint64_t expected = run(original, params, 0, 0, operands);
        uint64_t found = run(lowered, params, sample % 3 - 1, trial->flags ? 1 : 2, ignored);
        if (is_defined(trial, operands) && !is_right(trial, operands, expected, found))
            job_fail(job, NO_LOC,
                     "%s b%u of b%u %#" PRIx64 ", %#" PRIx64 " gave %#" PRIx64 ", not %#" PRIx64,
                     ir_ops[trial->op].name, ir_type_bits(trial->type), ir_type_bits(trial->source),
                     operands[0], operands[1], found, expected);
    }
}

static void check(Trial trial)
{
    trial.source = trial.source ? trial.source : trial.type;
    run_job(check_trial, &trial);
    trial.plain_alu = true;
    trial.most_insts = 0;
    run_job(check_trial, &trial);
}

static void integer_operations_are_exact(void **state)
{
    (void)state;
    for (IrType type = IR_B8; type <= IR_B64; type++) {
        for (IrOp op = IR_UMULHI; op <= IR_BITREVERSE; op++)
            if (op < IR_AND || op > IR_NOT)
                check((Trial){.op = op, .type = type});
        for (IrOp op = IR_EQ; op <= IR_SLE; op++)
            check((Trial){.op = op, .type = IR_B1, .source = type});
    }
    for (uint64_t count = 8; count <= 96; count += 8)
        check((Trial){.op = IR_FUNNEL, .type = IR_B64, .constants[2] = count});
}

static void divisions_of_small_operands_are_exact(void **state)
{
    (void)state;
    static const unsigned sizes[] = {20, 21, 22, 24, 31, 32, 33};
    for (IrType type = IR_B32; type <= IR_B64; type++)
        for (IrOp op = IR_UDIV; op <= IR_SREM; op++)
            for (size_t i = 0; i < 2 * COUNT_OF(sizes) && sizes[i / 2] < ir_type_bits(type); i++)
                check((Trial){
                    .op = op, .type = type, .narrow_bits = sizes[i / 2], .narrow_signed = i % 2});
}

static void divisions_are_short(void **state)
{
    (void)state;
    check((Trial){.op = IR_UDIV, .type = IR_B32, .most_insts = 19});
    check((Trial){.op = IR_UREM, .type = IR_B32, .most_insts = 15});
    check((Trial){.op = IR_UDIV, .type = IR_B32, .narrow_bits = 20, .most_insts = 4 + 6});
    check((Trial){.op = IR_UDIV, .type = IR_B64, .narrow_bits = 32, .most_insts = 4 + 3 + 19});
}

static void conversions_round_once(void **state)
{
    (void)state;
    for (IrType real = IR_B16; real <= IR_B64; real++) {
        for (IrType other = IR_B16; other <= IR_B64; other++) {
            if (other != real)
                check((Trial){.op = IR_FCONVERT, .type = real, .source = other});
            if (other == IR_B16)
                continue;
            check((Trial){.op = IR_S2F, .type = real, .source = other});
            check((Trial){.op = IR_U2F, .type = real, .source = other});
            check((Trial){.op = IR_F2S, .type = other, .source = real});
            check((Trial){.op = IR_F2U, .type = other, .source = real});
        }
        for (int i = 0; i < 4; i++)
            check((Trial){.op = i / 2 ? IR_S2F : IR_U2F,
                          .type = real,
                          .source = IR_B64,
                          .narrow_bits = 32,
                          .narrow_signed = i % 2});
    }
}

static void float_division_and_roots_are_as_good_as_asked(void **state)
{
    (void)state;
    for (IrOp op = IR_FDIV; op <= IR_FSQRT; op++) {
        check((Trial){.op = op, .type = IR_B16});
        check((Trial){.op = op, .type = IR_B32, .most_insts = 1});
        check((Trial){.op = op, .type = IR_B32, .flags = IR_INEXACT, .most_insts = 8});
        check((Trial){.op = op, .type = IR_B32, .flags = IR_INEXACT, .flush_denormals = true});
        check((Trial){.op = op, .type = IR_B32, .flags = IR_FAST, .most_insts = 2});
    }
    for (int flush = 0; flush < 2; flush++)
        check((Trial){.op = IR_FDIV,
                      .type = IR_B32,
                      .flags = IR_INEXACT,
                      .flush_denormals = flush,
                      .constants[0] = float_to_bits(1),
                      .most_insts = flush ? 1 : 5});
    static const float divisors[] = {3, -0x1.fffffep125f, 0x1.8p127f, 0x1p-127f, 0x1p-140f};
    for (size_t i = 0; i < COUNT_OF(divisors); i++)
        check((Trial){.op = IR_FDIV,
                      .type = IR_B32,
                      .flags = IR_INEXACT,
                      .constants[1] = float_to_bits(divisors[i])});
}

static void a_plain_alu_does_the_rest_exactly(void **state)
{
    (void)state;
    for (IrOp op = IR_ADD; op <= IR_MUL; op++)
        for (unsigned i = 0; i < 3; i++)
            check((Trial){
                .op = op, .type = IR_B64, .narrow_bits = i ? 32 : 0, .narrow_signed = i == 2});
    for (IrOp op = IR_SHL; op <= IR_ASHR; op++)
        for (uint64_t count = 1; count <= 64; count += 7)
            check((Trial){.op = op, .type = IR_B64, .constants[2] = count});
    for (IrType type = IR_B32; type <= IR_B64; type++) {
        for (IrOp op = IR_FFLOOR; op <= IR_FEXPONENT; op++)
            check((Trial){.op = op, .type = op == IR_FEXPONENT ? IR_B32 : type, .source = type});
        check((Trial){.op = IR_FDIV, .type = type});
        check((Trial){.op = IR_FSQRT, .type = type});
    }
    for (IrOp op = IR_FADD; op <= IR_FMA; op++)
        check((Trial){.op = op, .type = IR_B16});
}

static void check_sharing(Job *job, void *data)
{
    (void)data;
    IrFunction *function = parse_function(
        job, "function @f(b32 %x, b32 %y, b32 %z) b32x3 {\n entry:\n %q = udiv b32 %x, %y\n"
             "jump next\n next:\n %r = urem b32 %x, %y\n %s = udiv b32 %z, %y\n"
             "return %q, %r, %s\n}\n");
    opt_lower_operations(function);
    ir_validate_function(function, "lowering");
    assert_int_equal(count_ops(function, IR_NATIVE_RCP), 1);
    assert_int_equal(count_ops(function, IR_UMULHI), 3);
}

static void divisions_share_their_work(void **state)
{
    (void)state;
    run_job(check_sharing, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_operations_are_exact),
        cmocka_unit_test(divisions_of_small_operands_are_exact),
        cmocka_unit_test(divisions_are_short),
        cmocka_unit_test(divisions_share_their_work),
        cmocka_unit_test(conversions_round_once),
        cmocka_unit_test(a_plain_alu_does_the_rest_exactly),
        cmocka_unit_test(float_division_and_roots_are_as_good_as_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
