#include "ir/kernel.h"

static const struct {
    char name[7];
    uint8_t bytes;
} scalars[SCALAR_KIND_COUNT] = {
    {"void", 0}, {"bool", 1}, {"char", 1},  {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"int", 4},
    {"uint", 4}, {"long", 8}, {"ulong", 8}, {"half", 2},  {"float", 4}, {"double", 8},
};

const char *scalar_name(ScalarKind kind)
{
    return scalars[kind].name;
}

unsigned scalar_bytes(ScalarKind kind)
{
    return scalars[kind].bytes;
}
