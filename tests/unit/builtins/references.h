/* The math functions whose results are approximate: what each should give, and how nearly. */
#pragma once

#include "unit/builtins/formats.h"

#include <mpfr.h>

typedef struct Reference {
    const char *name;
    const char *expression;     /* of x, y and the int n, which it may also write to */
    float limits[FORMAT_COUNT]; /* in ULP; negative if the format lacks the function */
    float reach;                /* the interesting arguments lie within this of 0 */
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    int (*with_int)(mpfr_ptr, mpfr_srcptr, long, mpfr_rnd_t);
    bool is_absolute_if_negative; /* for x < 0, the unit is no less than that of 1 */
    bool may_flush;               /* of denormal arguments and results, nothing is asked */
} Reference;

extern const Reference references[];
extern const size_t reference_count;
