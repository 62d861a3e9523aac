#include "unit/builtins/formats.h"

#include "base/float_bits.h"

const Format formats[FORMAT_COUNT] = {
    {"half", 2, 11, 16}, {"float", 4, 24, 128}, {"double", 8, 53, 1024}};

uint64_t format_encode(const Format *format, double value)
{
    if (format->bytes == 2)
        return half_to_bits(value);
    return format->bytes == 4 ? float_to_bits((float)value) : double_to_bits(value);
}

double format_decode(const Format *format, uint64_t bits)
{
    if (format->bytes == 2)
        return half_from_bits(bits);
    return format->bytes == 4 ? float_from_bits(bits) : double_from_bits(bits);
}
