/* Each approximate math function against MPFR, in half, float and double.
 *
 * With no argument this is a quick test. `builtins_accuracy_test SAMPLES [FUNCTION...]` prints the
 * largest errors as a Markdown table, and fails if one is over its limit. */
#include "unit/test.h"

#include "base/parallel.h"
#include "unit/builtins/evaluate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define QUICK_SAMPLES 2000
#define REFERENCE_BITS 96

typedef struct Measurement {
    const Reference *reference;
    const Format *format;
    uint32_t seeded;
    double error; /* the largest, in ULP; infinite if a special value was wrong */
    Sample worst;
    double wanted;
} Measurement;

static void compute_reference(const Reference *reference, const Sample *sample, mpfr_ptr exact)
{
    MPFR_DECL_INIT(x, 53);
    MPFR_DECL_INIT(y, 53);
    mpfr_set_d(x, sample->x, MPFR_RNDN);
    mpfr_set_d(y, sample->y, MPFR_RNDN);
    if (reference->unary)
        reference->unary(exact, x, MPFR_RNDN);
    else if (reference->binary)
        reference->binary(exact, x, y, MPFR_RNDN);
    else
        reference->with_int(exact, x, sample->n, MPFR_RNDN);
}

static bool is_special(double value)
{
    return value == 0 || !isfinite(value);
}

/* The specifications prescribe zeroes and infinities, and results such as exp(0) and pow(1, y). */
static bool must_be_exact(const Measurement *measurement, const Sample *sample, mpfr_srcptr exact)
{
    const Reference *reference = measurement->reference;
    if (!mpfr_regular_p(exact))
        return true;
    bool is_prescribed = is_special(sample->x) || (reference->binary && is_special(sample->y)) ||
                         (reference->with_int && !sample->n) ||
                         (fabs(sample->x) == 1 && !mpfr_cmpabs_ui(exact, 1));
    return is_prescribed && mpfr_min_prec(exact) <= measurement->format->precision;
}

/* Everything from the first power of two that overflows counts as that number. */
static void saturate(const Format *format, mpfr_ptr value)
{
    if (mpfr_inf_p(value) || (!mpfr_zero_p(value) && mpfr_get_exp(value) > format->max_exponent))
        mpfr_set_si_2exp(value, mpfr_sgn(value), format->max_exponent, MPFR_RNDN);
}

static double error_in_ulp(const Measurement *measurement, const Sample *sample, mpfr_ptr exact)
{
    const Format *format = measurement->format;
    if (mpfr_nan_p(exact) || isnan(sample->result))
        return mpfr_nan_p(exact) && isnan(sample->result) ? 0 : INFINITY;
    bool is_absolute = measurement->reference->is_absolute_if_negative && sample->x < 0;
    if (!mpfr_signbit(exact) != !signbit(sample->result) && !is_absolute)
        return INFINITY;
    if (must_be_exact(measurement, sample, exact))
        return mpfr_cmp_d(exact, sample->result) ? INFINITY : 0;

    MPFR_DECL_INIT(error, REFERENCE_BITS);
    mpfr_set_d(error, sample->result, MPFR_RNDN);
    saturate(format, error);
    saturate(format, exact);
    long exponent = MIN(mpfr_get_exp(exact), format->max_exponent);
    long unit = (is_absolute ? MAX(exponent, 1) : exponent) - format->precision;
    mpfr_sub(error, error, exact, MPFR_RNDN);
    mpfr_div_2si(error, error, MAX(unit, format_least_exponent(format)), MPFR_RNDN);
    return fabs(mpfr_get_d(error, MPFR_RNDN));
}

static bool is_denormal_float(double value)
{
    return value != 0 && fabs(value) < 0x1p-126;
}

static void measure_in_job(Job *job, void *data)
{
    Measurement *measurement = data;
    const Reference *reference = measurement->reference;
    Samples samples =
        samples_create(arena_create(job), reference, measurement->format, measurement->seeded);
    evaluate_samples(job, reference, measurement->format, &samples);
    MPFR_DECL_INIT(exact, REFERENCE_BITS);
    ARRAY_FOREACH (const Sample, sample, &samples) {
        compute_reference(reference, sample, exact);
        double wanted = mpfr_get_d(exact, MPFR_RNDN);
        if (reference->may_flush && (is_denormal_float(sample->x) || is_denormal_float(wanted)))
            continue;
        double error = error_in_ulp(measurement, sample, exact);
        if (error > measurement->error) {
            measurement->error = error;
            measurement->worst = *sample;
            measurement->wanted = wanted;
        }
    }
}

static double limit_of(const Measurement *measurement)
{
    return measurement->reference->limits[measurement->format - formats];
}

static void measure(void *data, size_t item, unsigned worker)
{
    (void)worker;
    Measurement *measurement = (Measurement *)data + item;
    if (limit_of(measurement) < 0)
        return;
    Job job;
    job_init(&job);
    if (!job_run(&job, measure_in_job, measurement))
        measurement->error = INFINITY;
    fputs(diagnostics_text(&job.diagnostics), stderr);
    job_release(&job);
    mpfr_free_cache();
}

/* Says what is wrong, if anything is. */
static bool is_within_limit(const Measurement *measurement)
{
    if (limit_of(measurement) < 0 || measurement->error <= limit_of(measurement))
        return true;
    const Sample *worst = &measurement->worst;
    fprintf(stderr, "%s %s is %g ULP off for x = %a, y = %a, n = %d: %a, not %a\n",
            measurement->format->name, measurement->reference->expression, measurement->error,
            worst->x, worst->y, worst->n, worst->result, measurement->wanted);
    return false;
}

/* Fills in a measurement for each format. */
static bool measure_function(const Reference *reference, uint32_t seeded, Measurement *row)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        row[i] = (Measurement){.reference = reference, .format = &formats[i], .seeded = seeded};
    parallel_for(FORMAT_COUNT, parallel_processor_count(), measure, row);
    bool passes = true;
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        passes &= is_within_limit(&row[i]);
    return passes;
}

static void print_row(const Measurement *row)
{
    printf("| %s |", row->reference->name);
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (limit_of(&row[i]) < 0)
            printf(" |");
        else
            printf(" %.2f (%g) |", row[i].error, limit_of(&row[i]));
    }
    printf("\n");
    fflush(stdout);
}

static bool is_among(const char *name, char **names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

static int print_table(const char *samples, char **names)
{
    char *end;
    uint32_t seeded = strtoul(samples, &end, 10);
    if (*end) {
        fprintf(stderr, "usage: builtins_accuracy_test [SAMPLES [FUNCTION...]]\n");
        return 2;
    }
    printf("| function | half | float | double |\n|---|--:|--:|--:|\n");
    bool passes = true;
    for (size_t i = 0; i < reference_count; i++) {
        if (*names && !is_among(references[i].name, names))
            continue;
        Measurement row[FORMAT_COUNT];
        passes &= measure_function(&references[i], seeded, row);
        print_row(row);
    }
    return passes ? 0 : 1;
}

static void test_every_function_is_within_its_limit(void **state)
{
    (void)state;
    unsigned failures = 0;
    for (size_t i = 0; i < reference_count; i++) {
        Measurement row[FORMAT_COUNT];
        failures += !measure_function(&references[i], QUICK_SAMPLES, row);
    }
    assert_int_equal(failures, 0);
}

static double measured(const char *expression, int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t))
{
    Reference reference = {.expression = expression, .reach = 1, .unary = function};
    Measurement measurement = {.reference = &reference, .format = &formats[1], .seeded = 100};
    measure(&measurement, 0, 0);
    return measurement.error;
}

static void test_the_measure_sees_errors(void **state)
{
    (void)state;
    assert_true(measured("-x", mpfr_neg) == 0);
    assert_true(measured("isnormal(x) && fabs(x) != 1 ? nextafter(-x, -2 * x) : -x", mpfr_neg) ==
                1);
    assert_true(isinf(measured("0 - x", mpfr_neg)));
    assert_true(isinf(measured("fmin(-x, INFINITY)", mpfr_neg)));
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return print_table(argv[1], argv + 2);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_measure_sees_errors),
        cmocka_unit_test(test_every_function_is_within_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
