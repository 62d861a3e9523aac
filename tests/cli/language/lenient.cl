/* What clang refuses or C leaves undefined, though its meaning is plain. */
#include "check.h"

typedef struct {
    int value;
} box;

constant int4 derived = (int4)((int2)(5, 6), 7, 8).wzyx * 2 + (int4)(1);

__attribute__((overloadable)) int max(box a, box b)
{
    return max(a.value, b.value) + 100;
}

int weigh(const int *values)
{
    static constant int weights[] = {1, 10};
    return values[0] * weights[0] + values[1] * weights[1];
}

TEST
{
    SAME(derived, (int4)(17, 15, 13, 11));
    CHECK(max((box){1}, (box){2}) == 102 && max(zero, 3) == 3 && (max)(1, 2) == 2);
    CHECK(weigh((int[]){1, zero + 2}) == 21);

    /* The array is part of a copy, so the write is lost. */
    struct {
        int items[2];
    } fixed = {{1, 2}};
    (zero, fixed).items[zero] = 3;
    CHECK(fixed.items[zero] == 1);
    DONE;
}
