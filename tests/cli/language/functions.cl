#include "check.h"

#define OVERLOAD __attribute__((overloadable))

OVERLOAD int which(int value) { return 1; }
OVERLOAD int which(double value) { return 2; }
OVERLOAD int which(int2 value) { return 3; }
OVERLOAD int which(global int *pointer) { return 4; }
OVERLOAD int which(const global int *pointer) { return 5; }
OVERLOAD int which(int *pointer) { return 6; }
OVERLOAD int which(int a, float4 b) { return 7; }

typedef struct { int value; } box;

/* Without `overloadable`, this hides the builtin. */
int clz(int value) { return -value; }

static inline bool is_odd(char value, bool inverted);
extern int later(void);

kernel void add_to(global int *target, int2 amounts, box more)
{
    more.value++;
    *target += amounts.x + amounts.y + more.value;
}

TEST
{
    int mine;
    CHECK(which((char)1) == 1 && which(1.0f) == 2 && which((int2)(1)) == 3 && which(result) == 4);
    CHECK(which((const global int *)result) == 5 && which(&mine) == 6 && which(1.5, 2) == 7);
    CHECK(clz(zero + 4) == -4 && is_odd(zero + 259, 0) && !is_odd(1, 8) && later() == 9);

    box more = {3};
    add_to(result + 1, (int2)(1, 2), more);
    CHECK(result[1] == 7 && more.value == 3);

    typedef int length;
    {
        length length = 4, min = 5;
        __typeof__(length + 1l) wide = length;
        CHECK(sizeof wide == 8 && (length) * min == 20 && __builtin_expect(length, 0) == 4);
    }
    CHECK(sizeof(length) == 4 && min(1, 2) == 1);
    DONE;
}

static inline bool is_odd(char value, bool inverted) { return (value & 1) ^ inverted; }
int later() { return 9; }
