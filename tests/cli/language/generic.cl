/* Needs -cl-std=CL2.0. */
#include "check.h"

int counter = 5;
global int table[3] = {1, 2, 3};
int *global cursor = table + 1;

void increase(int *value)
{
    static int calls;
    *value += ++calls;
}

TEST
{
    int mine = 10;
    local int shared;
    shared = 20;
    increase(&mine);
    increase(&shared);
    increase(&counter);
    CHECK(mine == 11 && shared == 22 && counter == 8);
    int *either = &mine, *none = NULL;
    CHECK(*(private int *)either == 11 && either == &mine && !none);
    CHECK(*(global int *)cursor == 2);
    DONE;
}
