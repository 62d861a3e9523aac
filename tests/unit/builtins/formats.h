/* The three floating-point formats, with their values held in doubles. */
#pragma once

#include "base/util.h"

typedef struct Format {
    const char *name;
    unsigned bytes;
    int precision, max_exponent; /* finite values are below 2^max_exponent */
} Format;

#define FORMAT_COUNT 3
extern const Format formats[FORMAT_COUNT];

/* Rounds to nearest. */
uint64_t format_encode(const Format *format, double value);
double format_decode(const Format *format, uint64_t bits);

/* The exponent of the last place of the denormals. */
static inline int format_least_exponent(const Format *format)
{
    return 3 - format->max_exponent - format->precision;
}
