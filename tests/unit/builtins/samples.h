/* Arguments to try a math function on: the special values, then seeded ones of several kinds. */
#pragma once

#include "base/array.h"
#include "unit/builtins/references.h"

typedef struct Sample {
    double x, y, result;
    int32_t n;
} Sample;

typedef ARRAY(Sample) Samples;

/* If there are as many seeded ones as the format has values, x takes each value. */
Samples samples_create(Arena *arena, const Reference *reference, const Format *format,
                       uint32_t seeded);
