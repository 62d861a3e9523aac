/* Random counted loops, run before and after the optimiser: every form of test, counters at the
 * edges of their types, and indexes that wrap on the trips that don't use them. */
#include "unit/opt/support.h"

#include "ir/evaluate.h"

enum {
    MOST_TRIPS = 24,
    LOOP_COUNT = 1500,
};

/* i runs from base + n * spread to base + distance, or to that plus n. */
typedef struct Loop {
    uint32_t base, spread, distance, step;
    bool bound_has_n, tests_next, counter_is_second, goes_on_if;
    IrOp test;
    unsigned flag;
} Loop;

#define PICK(state, ...) \
    ((uint32_t[]){__VA_ARGS__})[random_bits(state) % (sizeof((uint32_t[]){__VA_ARGS__}) / 4)]

static Loop random_loop(uint64_t *state)
{
    Loop loop = {0};
    loop.base = PICK(state, 0, 0, 1, -9u, -20u, INT32_MAX - 19, 0x80000000u + 19);
    loop.spread = PICK(state, 0, 0, 1, -1u);
    loop.distance = PICK(state, 0, 3, 6, 8, 16, 19, -4u, -8u, -19u);
    loop.step = PICK(state, 1, 1, 2, 3, 4, -1u, -2u);
    loop.test = (IrOp)PICK(state, IR_EQ, IR_NE, IR_ULT, IR_ULE, IR_SLT, IR_SLE);
    loop.flag = PICK(state, 0, IR_NO_SIGNED_WRAP, IR_NO_UNSIGNED_WRAP);
    uint64_t bits = random_bits(state);
    loop.bound_has_n = bits & 1;
    loop.tests_next = bits & 6;
    loop.counter_is_second = bits & 8;
    loop.goes_on_if = bits & 16;
    return loop;
}

/* More than MOST_TRIPS if the loop breaks the promise of its flag. */
static unsigned trips_for(const Loop *loop, uint32_t n)
{
    uint32_t i = loop->base + n * loop->spread;
    uint32_t bound = loop->base + loop->distance + (loop->bound_has_n ? n : 0);
    for (unsigned trip = 1; trip <= MOST_TRIPS; trip++, i += loop->step) {
        uint32_t next = i + loop->step;
        bool wraps = loop->flag == IR_NO_UNSIGNED_WRAP
                         ? next < i
                         : (int64_t)(int32_t)i + (int32_t)loop->step != (int32_t)next;
        if (loop->flag && wraps)
            break;
        uint64_t args[IR_INLINE_ARGS] = {bound, bound};
        args[loop->counter_is_second] = loop->tests_next ? next : i;
        if (ir_evaluate(loop->test, IR_B1, IR_B32, args) != loop->goes_on_if)
            return trip;
    }
    return MOST_TRIPS + 1;
}

static unsigned most_trips(const Loop *loop)
{
    unsigned most = 0;
    for (size_t i = 0; i < COUNT_OF(test_inputs); i++)
        most = MAX(most, trips_for(loop, test_inputs[i]));
    return most;
}

/* Each of these makes %x, and may go through more blocks on its way to the latch. %zero is 0, and
 * %first the counter's first value. */
static const char bodies[][420] = {
    "%x = xor b32 %i, %n\n",
    "%k = add b32 %i, %zero\n %x = mul b32 %k, %n\n",
    "%k = sub b32 %i, %first\n %w = sext b64 %k\n %p = ptradd b64 %middle, %w\n"
    "%y = load b8 global %p\n %x = zext b32 %y\n",
    "%w = sext b64 %i\n %f = sext b64 %first\n %k = sub b64 %w, %f\n %p = ptradd b64 %middle, %k\n"
    "%y = load b8 global %p\n %x = zext b32 %y\n",
    "%w = zext b64 %i\n %f = zext b64 %first\n %k = sub b64 %w, %f\n %p = ptradd b64 %middle, %k\n"
    "%y = load b8 global %p\n %x = zext b32 %y\n",
    "%y = load b32 global %a\n %x = add b32 %y, %i\n store b32 global %a, %x\n",
    "%y = load b32 global %a\n %z = load b32 global %b\n %x = add b32 %y, %z\n"
    "store b32 global %a, %x\n",
    "%y = load b32 global %a\n %x = add b32 %y, %i\n store b32 global %a, %x\n"
    "%o = and b32 %i, 4\n %w = zext b64 %o\n %p = ptradd b64 %b, %w\n store b32 global %p, %n\n",
    /* The product wraps on every trip but the one that uses it. */
    "%k = sub nsw b32 %count, 3\n %c = eq b32 %k, %zero\n branch %c, use, on\n use:\n"
    "%big = add b32 %zero, 0x50000000\n %m = mul nsw b32 %k, %big\n %w = sext b64 %m\n"
    "%p = ptradd b64 %middle, %w\n %y = load b32 global %p\n jump on\n on:\n"
    "%x = phi b32 head: %i, use: %y\n",
    "%one = add b32 %zero, -1\n %m = mul nsw b32 %count, %one\n %k = sub nsw b32 %n, %m\n"
    "%w = sext b64 %k\n %o = shl b64 %w, 2\n %p = ptradd b64 %a, %o\n %x = load b32 global %p\n"
    "store b32 global %p, %sum\n",
};

/* Whether the counter keeps to one side of where the body's extension of it would jump. */
static bool suits(const Loop *loop, const char *body)
{
    bool is_near_zero = loop->base + 64 < 128;
    if (strstr(body, "sext b64 %i"))
        return is_near_zero;
    return !strstr(body, "zext b64 %i") || !is_near_zero;
}

static const char *loop_text(Arena *arena, const Loop *loop, const char *body)
{
    const char *tested = loop->tests_next ? "%next" : "%i";
    return arena_printf(
        arena,
        "%s {\n entry:\n %%zero = lshr b32 %%n, 8\n %%middle = ptradd b64 %%r, 128\n"
        "%%from = mul b32 %%n, %u\n %%first = add b32 %%from, %u\n"
        "%%to = mul b32 %%n, %d\n %%bound = add b32 %%to, %u\n jump head\n head:\n"
        "%%i = phi b32 entry: %%first, latch: %%next\n %%sum = phi b32 entry: 1, latch: %%total\n"
        "%%count = phi b32 entry: 0, latch: %%counted\n %s jump latch\n latch:\n"
        "%%triple = mul b32 %%sum, 3\n %%total = add b32 %%triple, %%x\n"
        "%%counted = add nsw b32 %%count, 1\n %%next = add %s b32 %%i, %u\n"
        "%%more = %s b32 %s, %s\n branch %%more, %s\n exit:\n"
        "store b32x4 global %%r, %%total, %%x, %%i, %%sum\n return\n}\n",
        HEADER KERNEL_HEAD, loop->spread, loop->base, loop->bound_has_n,
        loop->base + loop->distance, body,
        loop->flag == IR_NO_SIGNED_WRAP ? "nsw"
        : loop->flag                    ? "nuw"
                                        : "",
        loop->step, ir_ops[loop->test].name, loop->counter_is_second ? "%bound" : tested,
        loop->counter_is_second ? tested : "%bound",
        loop->goes_on_if ? "head, exit" : "exit, head");
}

static void check_loop(Job *job, void *data)
{
    uint64_t *state = data;
    const char *body = bodies[random_bits(state) % COUNT_OF(bodies)];
    bool must_repeat = random_bits(state) % 8;
    Loop loop = random_loop(state);
    while (!suits(&loop, body) || most_trips(&loop) > MOST_TRIPS ||
           (must_repeat && most_trips(&loop) < 4))
        loop = random_loop(state);
    IrModule *module = parse_text(job, loop_text(arena_create(job), &loop, body));
    optimise_checked(job, module, (Options){.optimise = true});
}

static void loops_compute_what_they_did(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (unsigned i = 0; i < LOOP_COUNT; i++)
        in_job(check_loop, &seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(loops_compute_what_they_did)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
