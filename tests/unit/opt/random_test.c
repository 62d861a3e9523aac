/* Random programs must compute the same in the interpreter before and after. To try other seeds:
 *
 *     opt_random_test FIRST COUNT */
#include "unit/opt/support.h"

#include "compiler/pass_names.h"

#include <stdlib.h>

static uint64_t first_seed = 1, seed_count = 600;

typedef struct Trial {
    uint64_t seed;
    Options options;
} Trial;

static void run_trial(Job *job, void *data)
{
    const Trial *trial = data;
    diagnose(&job->diagnostics, SEVERITY_WARNING, NO_LOC, "seed %llu",
             (unsigned long long)trial->seed);
    optimise_checked(job, random_module(job, trial->seed), trial->options);
}

static void run_trials(Options options, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        in_job(run_trial, &(Trial){first_seed + i, options});
}

static void with_every_pass(void **state)
{
    (void)state;
    run_trials((Options){.optimise = true}, seed_count);
}

static void at_o0(void **state)
{
    (void)state;
    run_trials((Options){.optimise = false}, seed_count / 8);
}

static void with_each_pass_disabled(void **state)
{
    (void)state;
    char names[] = OPTIONAL_PASSES ", " OPTIONAL_STEPS, *rest = names;
    for (const char *name; (name = strtok_r(rest, ", ", &rest));)
        run_trials((Options){.optimise = true, .disabled_passes = {&name, 1, 1}}, seed_count / 30);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        first_seed = strtoull(argv[1], NULL, 0);
        seed_count = strtoull(argv[2], NULL, 0);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_every_pass),
        cmocka_unit_test(at_o0),
        cmocka_unit_test(with_each_pass_disabled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
