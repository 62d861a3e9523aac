/* Allocations made by hand: each wrong one is rejected, and its right twin accepted. */
#include "unit/test.h"

#include "machine/liveness.h"
#include "toy.h"

typedef struct Choice {
    MachOperand value;
    unsigned reg;
} Choice;

static void assign_list(MachInstList *list, const Choice *choices, size_t count)
{
    ARRAY_FOREACH (MachInst, inst, list)
        MACH_FOREACH_VALUE (operand, inst->operands, inst->def_count + inst->use_count)
            for (size_t i = 0; i < count; i++)
                if (choices[i].value.value == operand->value)
                    operand->reg = (uint16_t)choices[i].reg;
}

/* Values that aren't listed get register 0. `complaint` is null if the allocation is right. */
static void expect(Toy *toy, const Choice *choices, size_t count, const char *complaint)
{
    ARRAY_FOREACH (MachBlock, block, &toy->function->blocks) {
        assign_list(&block->phis, choices, count);
        assign_list(&block->insts, choices, count);
    }
    toy->function->assigned = true;
    assert_true(toy_run(toy, mach_remove_phis));
    bool accepted = toy_check(toy);
    const char *said = diagnostics_text(&toy->job.diagnostics);
    if (accepted != !complaint || (complaint && !strstr(said, complaint)))
        fail_msg("expected \"%s\", got \"%s\"", complaint ? complaint : "", said);
    toy_finish(toy);
}

static void overlapping_lives(void **state)
{
    (void)state;
    for (unsigned reg = 0; reg < 2; reg++) {
        Toy toy;
        toy_start(&toy, 20);
        MachOperand first = toy_define(&toy, TOY_LANE), second = toy_define(&toy, TOY_LANE);
        toy_use(&toy, first);
        expect(&toy, &(Choice){second, reg}, 1, reg ? NULL : "%1:r0 isn't in that register");
    }
}

/* The constant's last use in the text comes before the other value is defined. */
static void constant_live_round_a_loop(void **state)
{
    (void)state;
    for (unsigned reg = 0; reg < 2; reg++) {
        Toy toy;
        toy_start(&toy, 20);
        MachOperand zero = mach_new_value(toy.function, TOY_UNIFORM);
        *toy_inst(&toy, 0, 0) = mach_copy(toy.function, zero, mach_constant(0), NO_LOC);
        MachBlockId header = toy_block(&toy, 0, 0);
        toy_use(&toy, zero);
        MachOperand later = toy_define(&toy, TOY_UNIFORM);
        toy_use(&toy, later);
        MachBlockId back = toy_block(&toy, header, header);
        mach_add_edge(toy.function, MACH_LOGICAL, back, header);
        mach_add_edge(toy.function, MACH_PHYSICAL, back, header);
        toy_block(&toy, header, header);
        expect(&toy, &(Choice){later, reg}, 1, reg ? NULL : "%1:u0 isn't in that register");
    }
}

/* The uniform phi's copy at the end of the first arm runs before the second arm reads `source`. */
static void uniform_phi_over_another_phis_source(void **state)
{
    (void)state;
    for (unsigned reg = 0; reg < 2; reg++) {
        Toy toy;
        toy_start(&toy, 20);
        MachOperand source = toy_define(&toy, TOY_UNIFORM);
        ToyIf shape = toy_if(&toy);
        MachOperand uniform = toy_define(&toy, TOY_UNIFORM), lane = toy_define(&toy, TOY_LANE);
        toy_else(&toy, &shape);
        toy_end_if(&toy, &shape);
        MachOperand uniform_phi = mach_new_value(toy.function, TOY_UNIFORM);
        MachOperand lane_phi = mach_new_value(toy.function, TOY_LANE);
        mach_add_phi(toy.function, toy.block, MACH_LOGICAL, uniform_phi, uniform, mach_undef());
        mach_add_phi(toy.function, toy.block, MACH_LOGICAL, lane_phi, lane, source);
        toy_use(&toy, uniform_phi);
        toy_use(&toy, lane_phi);
        assert_true(toy_run(&toy, mach_isolate_phis));
        MachOperand carried = mach_block(toy.function, shape.flip)->phis.items[0].operands[0];
        Choice choices[] = {{uniform, 5}, {uniform_phi, reg}, {carried, reg}};
        expect(&toy, choices, COUNT_OF(choices), reg ? NULL : "%1:u0 isn't in that register");
    }
}

/* One arm's register is free in the other for a per-lane value, but not for a uniform one. */
static void each_class_follows_its_own_cfg(void **state)
{
    (void)state;
    for (unsigned is_uniform = 0; is_uniform < 2; is_uniform++) {
        Toy toy;
        toy_start(&toy, 20);
        unsigned class_id = is_uniform ? TOY_UNIFORM : TOY_LANE;
        MachOperand for_second_arm = toy_define(&toy, class_id);
        ToyIf shape = toy_if(&toy);
        toy_define(&toy, class_id);
        toy_else(&toy, &shape);
        toy_use(&toy, for_second_arm);
        toy_end_if(&toy, &shape);
        expect(&toy, NULL, 0, is_uniform ? "isn't in that register" : NULL);
    }
}

static void broken_constraints(void **state)
{
    static const struct {
        unsigned first_constraint, second_constraint, first_reg, second_reg, def_reg;
        const char *complaint;
    } cases[] = {
        {0, MACH_FOLLOWS, 2, 3, 0, NULL},
        {0, MACH_FOLLOWS, 2, 4, 0, "isn't next to"},
        {0, MACH_FOLLOWS, 3, 4, 0, "misaligned"},
        {MACH_TIED, 0, 2, 3, 2, NULL},
        {MACH_TIED, 0, 2, 3, 3, "tied to"},
        {MACH_LATE_KILL, 0, 2, 3, 3, NULL},
        {MACH_LATE_KILL, 0, 2, 3, 2, "overlapped"},
        {MACH_RANGED, 0, 8, 3, 0, NULL},
        {MACH_RANGED, 0, 7, 3, 0, "outside its range"},
        {0, 0, 2, 3, TOY_FILE_SIZE, "outside its file"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Toy toy;
        toy_start(&toy, 20);
        MachOperand first = toy_define(&toy, TOY_UNIFORM), second = toy_define(&toy, TOY_UNIFORM);
        MachOperand *operands = toy_inst(&toy, 1, 2)->operands;
        operands[0] = mach_new_value(toy.function, TOY_UNIFORM);
        operands[1] = mach_with(first, cases[i].first_constraint);
        operands[2] = mach_with(second, cases[i].second_constraint);
        Choice choices[] = {{first, cases[i].first_reg},
                            {second, cases[i].second_reg},
                            {operands[0], cases[i].def_reg}};
        expect(&toy, choices, COUNT_OF(choices), cases[i].complaint);
    }
}

static void value_read_twice_dies_once(void **state)
{
    Toy toy;
    (void)state;
    toy_start(&toy, 20);
    MachOperand twice = toy_define(&toy, TOY_LANE), kept = toy_define(&toy, TOY_LANE);
    MachOperand *operands = toy_inst(&toy, 1, 3)->operands;
    operands[0] = mach_new_value(toy.function, TOY_LANE);
    operands[1] = operands[3] = twice;
    operands[2] = kept;
    toy_use(&toy, kept);
    assert_true(toy_run(&toy, mach_compute_liveness));
    assert_true(operands[0].kill && operands[1].kill && !operands[2].kill && operands[3].kill);
    assert_int_equal(operands[1].first_kill + operands[3].first_kill, 1);
    assert_int_equal(toy.function->peak.of[TOY_LANE], 2);
    toy_finish(&toy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_lives),
        cmocka_unit_test(constant_live_round_a_loop),
        cmocka_unit_test(uniform_phi_over_another_phis_source),
        cmocka_unit_test(each_class_follows_its_own_cfg),
        cmocka_unit_test(broken_constraints),
        cmocka_unit_test(value_read_twice_dies_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
