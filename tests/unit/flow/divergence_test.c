/* That the analysis is no more cautious than divergence.h says. structurize_test.c shows on random
 * kernels that it is cautious enough. */
#include "base/buffer.h"
#include "unit/flow/support.h"

typedef struct Case {
    const char *attributes, *body;
    const char *expected; /* for each stored value in turn: u for uniform, or L for per-lane */
} Case;

#define SHOW(value) "store b32 global %out, " value "\n"
#define SHOW_IDS \
    "%y = system b32 local_id.y\n %z = system b32 local_id.z\n" SHOW("%id") SHOW("%y") SHOW("%z")

static const Case cases[] = {
    {"", SHOW_IDS, "LLL"},
    {"required_group_size=64,2,2", SHOW_IDS, "Luu"},
    {"required_group_size=16,2,2", SHOW_IDS, "LLu"},
    {"required_group_size=16,3,2", SHOW_IDS, "LLL"},
    {"required_group_size=1,48,1", SHOW_IDS, "uLu"},
    {"",
     "%g = load b32 global %out\n %p = load b32 private 0\n %t = atomic b32 global add %out, 1\n"
     "%l = load b32 local %id\n" SHOW("%g") SHOW("%p") SHOW("%t") SHOW("%l"),
     "uLLL"},
    {"",
     "%all = ballot b64 %odd\n %low = trunc b32 %all\n %first = first_lane b32 %id\n"
     "%one = shuffle b32 %id, %n\n %any = shuffle b32 %n, %id\n" SHOW("%low") SHOW("%first")
         SHOW("%one") SHOW("%any"),
     "uuuL"},
    {"",
     "branch %odd, t, e\n t:\n %u = add b32 %n, 1\n jump j\n e:\n jump j\n j:\n"
     "%partial = phi b32 t: %u, e: undef\n %same = phi b32 t: %n, e: %n\n"
     "%either = phi b32 t: %u, e: %n\n" SHOW("%partial") SHOW("%same") SHOW("%either"),
     "uuL"},
    {"",
     "%big = ult b32 9, %n\n branch %big, t, e\n t:\n jump j\n e:\n jump j\n j:\n"
     "%either = phi b32 t: 1, e: %n\n %own = phi b32 t: %id, e: %n\n" SHOW("%either") SHOW("%own"),
     "uL"},
    /* A counter stays uniform in a loop that lanes leave one by one, but not after it. */
    {"",
     "jump h\n h:\n %i = phi b32 entry: 0, back: %carried\n" SHOW(
         "%i") "%fixed = add b32 %n, 1\n %more = ult b32 %i, %id\n branch %more, t, e\n"
               "t:\n %next = add b32 %i, 1\n %late = add b32 %n, 2\n jump j\n e:\n jump j\n"
               "j:\n %carried = phi b32 t: %next, e: undef\n %partial = phi b32 t: %late, e: "
               "undef\n"
               "branch %more, back, x\n back:\n jump h\n x:\n %last = phi b32 j: %i\n"
               "%kept = phi b32 j: %fixed\n %lost = phi b32 j: %partial\n" SHOW("%last")
                   SHOW("%kept") SHOW("%lost"),
     "uLuL"},
    /* It takes three iterations for the lane's id to reach %p, and through it the latch. */
    {"",
     "jump h\n h:\n %p = phi b32 entry: 0, back: %q\n %q = phi b32 entry: 0, back: %r\n"
     "%r = phi b32 entry: 0, back: %id\n %i = phi b32 entry: 0, back: %next\n"
     "%next = add b32 %i, 1\n" SHOW("%p") SHOW(
         "%next") "%more = eq b32 %p, 0\n"
                  "branch %more, back, x\n back:\n jump h\n x:\n %last = phi b32 h: %next\n" SHOW(
                      "%last"),
     "LuL"},
};

static void check_case(Job *job, void *data)
{
    const Case *test = data;
    Arena *arena = arena_create(job);
    IrFunction *kernel =
        parse_function(job, arena_printf(arena,
                                         "kernel @k(b64 %%out global, b32 %%n) %s {\n entry:\n"
                                         "%%id = system b32 local_id.x\n %%bit = and b32 %%id, 1\n"
                                         "%%odd = ne b32 %%bit, 0\n %s return\n}\n",
                                         test->attributes, test->body));
    Divergence divergence = divergence_analyse(kernel, structure_describe(kernel, arena),
                                               (DivergenceRules){.subgroup_width = 32}, arena);
    Buffer found = {.arena = arena};
    IR_FOREACH_BLOCK (block, kernel) {
        IR_FOREACH_INST (value, kernel, block) {
            const IrInst *inst = ir_inst(kernel, value);
            if (inst->op == IR_STORE)
                buffer_putc(&found, is_divergent(&divergence, inst->args[1]) ? 'L' : 'u');
            /* Causes lead to a source, and never round in a circle. */
            IrValue at = value;
            for (uint32_t steps = 0; at && divergence.cause[at] != at; at = divergence.cause[at])
                assert_true(++steps < kernel->insts.count);
            assert_true(at || !is_divergent(&divergence, value));
        }
    }
    assert_string_equal(buffer_string(&found), test->expected);
}

static void values_are_uniform_where_they_can_be(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        run_job(check_case, (void *)&cases[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_are_uniform_where_they_can_be)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
