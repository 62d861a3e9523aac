/* Holds every algebraic rule, and the known bits that they ask for, against ir_evaluate(). */
#include "ir/evaluate.h"
#include "ir/known_bits.h"
#include "ir/rules/pattern.h"
#include "ir/simplify.h"
#include "ir/syntax.h"
#include "unit/ir/support.h"

#include <math.h>

static const RulePattern patterns[] = {
#include "generated/rule_patterns.inc"
};

enum {
    MOST_VALUES = 256,
    INPUTS = 24,
    WANTED_INSTANCES = 600,
    ENOUGH_ATTEMPTS = 10000,
    MOST_ATTEMPTS = 400000,
};

typedef struct Instance {
    uint64_t *seed;
    IrFunction *function;
    IrBuilder builder;
    bool is_float, is_loose; /* loose: some flag allows other rounding */
    IrValue letters[128];
    uint64_t last_constant;
    uint64_t values[MOST_VALUES];
    bool is_unspecified[MOST_VALUES];
} Instance;

static uint64_t random_integer(Instance *instance, unsigned bits)
{
    uint64_t *seed = instance->seed, power = UINT64_C(1) << random_below(seed, bits);
    uint64_t last = instance->last_constant, sign = UINT64_C(1) << (bits - 1);
    uint64_t choices[] = {0,
                          1,
                          -1,
                          sign,
                          sign - 1,
                          power,
                          power - 1,
                          -power,
                          random_below(seed, 70),
                          random_below(seed, bits),
                          -(uint64_t)random_below(seed, 4),
                          random_bits(seed),
                          random_bits(seed) & (power - 1),
                          UINT64_C(0xff) << 8 * random_below(seed, (bits + 7) / 8),
                          last + 1,
                          last - 1,
                          bits - last,
                          bits - random_below(seed, 2)};
    return choices[random_below(seed, COUNT_OF(choices))] & low_mask(bits);
}

static uint64_t random_value(Instance *instance, IrType type)
{
    static const double floats[] = {0, 1, 2, 0.5, 3, 4, 0.25, INFINITY, NAN, 0.1, 1e-40, 1e30};
    enum {
        EXACT = 7
    };
    uint64_t *seed = instance->seed;
    if (!instance->is_float || type < IR_B16 || (!instance->is_loose && random_below(seed, 2)))
        return random_integer(instance, ir_type_bits(type));
    double value = floats[random_below(seed, instance->is_loose ? EXACT : COUNT_OF(floats))];
    if (!instance->is_loose && !random_below(seed, 4))
        return (ir_float_bits(type, value) + random_below(seed, 3) - 1) &
               low_mask(ir_type_bits(type));
    return ir_float_bits(type, random_below(seed, 2) ? value : -value);
}

static IrType random_type(Instance *instance)
{
    return IR_B1 + random_below(instance->seed, IR_B64);
}

/* Compares one small number, the same throughout the instance, with some values. */
static IrValue random_test(Instance *instance)
{
    IrBuilder *builder = &instance->builder;
    if (!instance->letters['#'])
        instance->letters['#'] =
            ir_binary_const(builder, IR_AND, ir_add_param(instance->function, IR_B8),
                            1 + random_below(instance->seed, 3));
    IrValue test =
        ir_binary_const(builder, IR_EQ, instance->letters['#'], random_below(instance->seed, 4));
    return random_below(instance->seed, 3) ? test
                                           : ir_binary(builder, IR_OR, test, random_test(instance));
}

/* A parameter, often dressed so that some of its bits are known. */
static IrValue random_leaf(Instance *instance, IrType type)
{
    static const IrOp dresses[] = {IR_AND, IR_AND, IR_AND, IR_OR, IR_ASHR, IR_SEXT, IR_ZEXT};
    IrBuilder *builder = &instance->builder;
    unsigned choice = random_below(instance->seed, 2 * COUNT_OF(dresses));
    if (type == IR_B1 && choice < 3)
        return random_test(instance);
    if (type == IR_B1 || instance->is_float || choice >= COUNT_OF(dresses))
        return ir_add_param(instance->function, type);
    if (ir_op_is(dresses[choice], IR_CONVERSION)) {
        IrType from = IR_B1 + random_below(instance->seed, type - IR_B1);
        return ir_convert(builder, dresses[choice], type, ir_add_param(instance->function, from));
    }
    IrValue inner = random_leaf(instance, type);
    return ir_binary_const(builder, dresses[choice], inner, random_value(instance, type));
}

static unsigned random_flags(Instance *instance, IrOp op)
{
    if (op != IR_ADD && op != IR_SUB && op != IR_MUL && op != IR_SHL)
        return 0;
    return random_below(instance->seed, 2) * random_below(instance->seed, 4);
}

static IrValue build(Instance *instance, const RuleNode *nodes, unsigned index, IrType type);

/* False if the types that were drawn don't fit. */
static bool build_operation(Instance *instance, const RuleNode *nodes, unsigned index, IrInst *inst)
{
    const RuleNode *node = &nodes[index];
    inst->op = node->op;
    inst->width = 1;
    inst->flags = node->flags | random_flags(instance, node->op);
    inst->arg_count = (uint8_t)ir_ops[node->op].arg_count;
    IrType written = ir_op_is(node->op, IR_COMPARISON) ? random_type(instance) : inst->type;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        IrType type = ir_argument_type(instance->function, inst, written, i);
        if (type == IR_VOID)
            type = nodes[node->args[i]].type ? nodes[node->args[i]].type : random_type(instance);
        if ((i == 0 && !ir_types_fit(inst, written, type)) ||
            !(inst->args[i] = build(instance, nodes, node->args[i], type)))
            return false;
    }
    return true;
}

static IrValue build_unnamed(Instance *instance, const RuleNode *nodes, unsigned index, IrType type)
{
    const RuleNode *node = &nodes[index];
    IrFunction *function = instance->function;
    IrInst inst = {.type = type};
    switch (node->kind) {
    case RULE_VALUE:
        return random_leaf(instance, type);
    case RULE_CONSTANT:
        return ir_const(function, type, instance->last_constant = random_value(instance, type));
    case RULE_INTEGER:
        return ir_const(function, type, (uint64_t)(int64_t)node->number);
    case RULE_FLOAT:
        return ir_float_const(function, type, node->number);
    default:
        if (node->op == IR_UNDEF)
            return ir_undef(function, type);
        if (!build_operation(instance, nodes, index, &inst))
            return 0;
        inst.block = IR_ENTRY_BLOCK;
        return ir_add_inst(function, &inst, inst.args);
    }
}

static IrValue build(Instance *instance, const RuleNode *nodes, unsigned index, IrType type)
{
    const RuleNode *node = &nodes[index];
    if (node->type && node->type != type)
        return 0;
    IrValue value = instance->letters[(int)node->letter];
    if (!node->letter || !value)
        value = build_unnamed(instance, nodes, index, type);
    instance->letters[(int)node->letter] = instance->letters[(int)node->alias] = value;
    return ir_type_of(instance->function, value) == type ? value : 0;
}

/* Whether the result is left open: by a flag that doesn't hold, or by a zero divisor. */
static bool is_open(const IrInst *inst, const uint64_t *args, uint64_t result)
{
    unsigned bits = ir_type_bits(inst->type);
    if (inst->op >= IR_UDIV && inst->op <= IR_SREM)
        return !args[1];
    if (ir_op_is(inst->op, IR_FLOAT) || !inst->flags)
        return false;
    __extension__ typedef __int128 Wide;
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        Wide a = is_signed ? (Wide)sign_extend(args[0], bits) : args[0], exact;
        Wide b = is_signed ? (Wide)sign_extend(args[1], bits) : args[1];
        if (inst->op == IR_SHL)
            b = (Wide)1 << args[1] % bits;
        bool wraps = __builtin_mul_overflow(a, b, &exact);
        if (inst->op == IR_ADD || inst->op == IR_SUB) {
            exact = inst->op == IR_ADD ? a + b : a - b;
            wraps = false;
        }
        wraps |= exact != (is_signed ? (Wide)sign_extend(result, bits) : result);
        if (wraps && inst->flags & (is_signed ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP))
            return true;
    }
    return false;
}

/* Computes each value from the parameters' entries. What is left open gets a random value. */
static void evaluate(Instance *instance, uint64_t undefined)
{
    const IrFunction *function = instance->function;
    for (IrValue value = 1; value < function->insts.count; value++) {
        const IrInst *inst = ir_inst(function, value);
        uint64_t *result = &instance->values[value], args[IR_INLINE_ARGS] = {0};
        uint64_t mask = low_mask(ir_type_bits(inst->type));
        bool is_unspecified = false;
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            args[i] = instance->values[inst->args[i]];
            is_unspecified |= instance->is_unspecified[inst->args[i]];
        }
        if (inst->op == IR_CONST || inst->op == IR_UNDEF)
            *result = inst->op == IR_CONST ? inst->bits : undefined & mask;
        else if (inst->op != IR_PARAM)
            *result = ir_evaluate(inst->op, inst->type, ir_type_of(function, inst->args[0]), args);
        if (inst->arg_count && is_open(inst, args, *result)) {
            *result = random_bits(instance->seed) & mask;
            is_unspecified = true;
        }
        instance->is_unspecified[value] = is_unspecified;
    }
}

static bool agree(const Instance *instance, const IrInst *root, uint64_t wanted, uint64_t got)
{
    if (wanted == got || !instance->is_float || root->type == IR_B1 || root->op == IR_F2S ||
        root->op == IR_F2U)
        return wanted == got;
    double a = ir_float_value(root->type, wanted), b = ir_float_value(root->type, got);
    if (instance->is_loose)
        return !isfinite(a) || fabs(a - b) <= fabs(a) * (root->op == IR_FDIV ? 0x1p-9 : 0);
    return isnan(a) && isnan(b);
}

/* Whether the original gives the replacement's result, for some choice of its undefined value. */
static bool can_agree(Instance *instance, IrValue original, IrValue replacement)
{
    const IrInst *root = ir_inst(instance->function, original);
    evaluate(instance, 0);
    uint64_t got = instance->values[replacement], x = instance->values[instance->letters['x']];
    uint64_t choices[] = {0, -1, x, -x, UINT64_C(1) << (ir_type_bits(root->type) - 1)};
    for (unsigned i = 0; i < COUNT_OF(choices); i++) {
        if (instance->is_unspecified[original] ||
            agree(instance, root, instance->values[original], got))
            return true;
        evaluate(instance, choices[(i + 1) % COUNT_OF(choices)]);
    }
    return false;
}

static void draw_inputs(Instance *instance)
{
    const IrFunction *function = instance->function;
    assert_in_range(function->insts.count, 1, MOST_VALUES);
    ARRAY_FOREACH (const IrValue, param, &function->params)
        instance->values[*param] = random_value(instance, ir_type_of(function, *param));
}

static void report(const Instance *instance, IrValue original, IrValue replacement)
{
    Buffer out = {.arena = instance->function->arena};
    for (IrValue value = 1; value < instance->function->insts.count; value++) {
        ir_print_inst(&out, instance->function, value);
        print_error("%s ; 0x%llx\n", buffer_string(&out),
                    (unsigned long long)instance->values[value]);
        out.size = 0;
    }
    print_error("%%%u became %%%u\n", original, replacement);
}

static bool is_well_typed(const IrFunction *function, const IrInst *inst)
{
    IrType written = ir_written_type(function, inst);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        IrType wanted = ir_argument_type(function, inst, written, i);
        if (wanted && wanted != ir_type_of(function, inst->args[i]))
            return false;
    }
    return !inst->arg_count || ir_types_fit(inst, written, ir_type_of(function, inst->args[0]));
}

static bool is_equivalent(Instance *instance, IrValue original, IrValue replacement)
{
    const IrFunction *function = instance->function;
    bool holds = ir_type_of(function, original) == ir_type_of(function, replacement);
    for (IrValue value = 1; value < function->insts.count; value++)
        holds &= is_well_typed(function, ir_inst(function, value));
    for (unsigned i = 0; holds && i < INPUTS; i++) {
        draw_inputs(instance);
        holds = can_agree(instance, original, replacement);
    }
    if (!holds)
        report(instance, original, replacement);
    return holds;
}

static void begin_instance(Instance *instance, Job *job, const IrModule *module)
{
    IrFunction *function = instance->function = ir_function_create(job, module, "f");
    instance->builder = ir_builder(function, function->arena, false);
    ir_begin_block(&instance->builder, ir_add_block(function));
    memset(instance->letters, 0, sizeof instance->letters);
}

static void note_float_flags(Instance *instance, const RulePattern *pattern)
{
    instance->is_float = instance->is_loose = false;
    for (unsigned i = 0; i < RULE_MOST_NODES; i++) {
        IrOp op = pattern->nodes[i].op;
        instance->is_float |= ir_op_is(op, IR_FLOAT) && op != IR_S2F && op != IR_U2F;
        instance->is_loose |= (pattern->nodes[i].flags & (IR_FAST | IR_CONTRACT)) != 0;
    }
}

/* Says whether the rule applied to some instances, and was right for all. */
static bool test_rule(Instance *instance, const IrModule *module, unsigned number)
{
    const RulePattern *pattern = &patterns[number];
    note_float_flags(instance, pattern);
    unsigned found = 0;
    for (unsigned i = 0; i < (found ? ENOUGH_ATTEMPTS : MOST_ATTEMPTS) && found < WANTED_INSTANCES;
         i++) {
        begin_instance(instance, module->arena->job, module);
        const RuleNode *root = pattern->nodes;
        IrType type = ir_op_is(root->op, IR_COMPARISON) ? IR_B1 : root->type;
        IrValue original = build(instance, root, 0, type ? type : random_type(instance));
        IrInst inst = *ir_inst(instance->function, original);
        instance->builder.simplify = true;
        unsigned applied;
        IrValue replacement = original ? rules_apply(&instance->builder, &inst, &applied) : 0;
        if (replacement && applied == number) {
            found++;
            if (!is_equivalent(instance, original, replacement)) {
                print_error("algebra.rules:%u is wrong\n", pattern->line);
                return false;
            }
        }
        ir_function_destroy(instance->function);
    }
    if (!found)
        print_error("algebra.rules:%u never applies to %s\n", pattern->line,
                    ir_ops[pattern->nodes[0].op].name);
    return found;
}

JOB_TEST(every_rule_applies_and_keeps_the_value)
{
    const IrModule *module = ir_module_create(job);
    unsigned failures = 0;
    for (unsigned number = 0; number < COUNT_OF(patterns); number++)
        failures += !test_rule(&(Instance){.seed = &(uint64_t){number}}, module, number);
    assert_int_equal(failures, 0);
}

/* Adds a random integer operation on earlier values and constants, as it is. */
static void add_random_operation(Instance *instance)
{
    IrFunction *function = instance->function;
    uint64_t *seed = instance->seed;
    IrOp op = IR_SELECT + random_below(seed, IR_SLE + 1 - IR_SELECT);
    IrType written = random_below(seed, 2) ? IR_B32 + random_below(seed, 2) : random_type(instance);
    IrInst inst = {.op = op,
                   .type = ir_op_is(op, IR_COMPARISON) ? IR_B1 : written,
                   .width = 1,
                   .flags = random_flags(instance, op),
                   .arg_count = ir_ops[op].arg_count};
    for (uint32_t i = 0; i < inst.arg_count; i++) {
        IrType type = ir_argument_type(function, &inst, written, i);
        type = type ? type : random_type(instance);
        if (ir_is_pointer_cast(op) || (i == 0 && !ir_types_fit(&inst, written, type)))
            return;
        IrValue arg = function->insts.count - 1;
        while (arg && (ir_type_of(function, arg) != type || !random_below(seed, 3)))
            arg--;
        if (random_below(seed, 8) < (i ? 4 : 1))
            arg = ir_const(function, type, instance->last_constant = random_value(instance, type));
        inst.args[i] = arg ? arg : ir_add_param(function, type);
    }
    ir_add_inst(function, &inst, inst.args);
}

static void check_known_bits(Instance *instance, IrValue value)
{
    const IrFunction *function = instance->function;
    unsigned bits = ir_type_bits(ir_type_of(function, value));
    unsigned size = 1 + random_below(instance->seed, bits);
    uint64_t actual = instance->values[value];
    IrKnownBits known = ir_known_bits(function, value);
    bool holds = !(actual & known.zeros) && !(known.ones & ~actual) &&
                 (!ir_fits_signed(function, value, size) ||
                  sign_extend(actual, size) == sign_extend(actual, bits));
    if (!holds && !instance->is_unspecified[value]) {
        report(instance, value, value);
        fail_msg("wrong known bits, or doesn't fit %u bits", size);
    }
}

/* Rules meet each other here, and arguments that no pattern would draw. */
JOB_TEST(random_expressions_keep_their_values_and_known_bits)
{
    const IrModule *module = ir_module_create(job);
    Instance instance = {.seed = &(uint64_t){1}};
    for (unsigned round = 0; round < 10000; round++) {
        begin_instance(&instance, job, module);
        IrFunction *function = instance.function;
        while (function->insts.count < 24)
            add_random_operation(&instance);
        IrValue count = function->insts.count, copies[MOST_VALUES] = {0};
        instance.builder.simplify = true;
        for (IrValue value = 1; value < count; value++) {
            const IrInst *inst = ir_inst(function, value);
            IrValue args[IR_INLINE_ARGS];
            for (uint32_t i = 0; i < inst->arg_count; i++)
                args[i] = copies[inst->args[i]];
            copies[value] = inst->arg_count ? ir_emit(&instance.builder, inst, args) : value;
        }
        for (unsigned i = 0; i < 8; i++) {
            draw_inputs(&instance);
            evaluate(&instance, 0);
            for (IrValue value = 1; value < count; value++) {
                check_known_bits(&instance, value);
                if (instance.is_unspecified[value] ||
                    instance.values[value] == instance.values[copies[value]])
                    continue;
                report(&instance, value, copies[value]);
                fail();
            }
        }
        ir_function_destroy(function);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_applies_and_keeps_the_value),
        cmocka_unit_test(random_expressions_keep_their_values_and_known_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
