#include "check.h"

int classify(long value)
{
    int result = 0;
    switch (value) {
        int skipped;
    case -1:
        result += 1;
    case 1l << 40:
        result += 2;
        break;
    default:
        result += 4;
    case 3:
    case 5 ... 7:
        skipped = 8;
        return result + skipped;
    }
    return result;
}

int duff(int count)
{
    int total = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0:
        do {
            total += count * 3;
        case 3:
            total += count * 3;
        case 2:
            total += count * 3;
        case 1:
            total += count * 3;
        } while (--rounds > 0);
    }
    return total;
}

int two_entries(int n)
{
    int steps = 0;
    if (n & 1)
        goto odd;
even:
    steps += n * 5;
    if (--n <= 0)
        return steps;
odd:
    steps += n * 5 + 1;
    if (--n > 0)
        goto even;
    return steps;
}

int into_dead_code(int n)
{
    goto inside;
    while (n < 100) {
        n *= 2;
        if (0) {
        inside:
            n += 3;
        } else if (n == 20) {
            break;
        }
    }
    return n;
}

int first_square_above(int limit)
{
    for (int i = 0;; i++)
        limit += ({
            if (i * i > limit)
                return i;
            0;
        });
}

void never_ends(int n)
{
    if (n) {
    again:
        goto again;
    }
    return;
orphan:
    n++;
    if (n)
        goto orphan;
}

TEST
{
    CHECK(classify(zero - 1) == 3 && classify(zero + (1l << 40)) == 2 && classify(zero) == 12);
    CHECK(classify(zero + 3) == 8 && classify(zero + 6) == 8 && classify(zero + 8) == 12);
    CHECK(duff(zero + 5) == 75 && duff(zero + 8) == 192 && duff(zero + 3) == 27);
    CHECK(two_entries(zero + 3) == 32 && two_entries(zero + 4) == 52);
    CHECK(into_dead_code(zero + 2) == 20 && into_dead_code(zero + 4) == 112);
    CHECK(first_square_above(zero + 10) == 4);
    never_ends(zero);

    int total = 0;
    for (int i = 0, j = 10; i < j; i++, j--) {
        switch (i + zero) {
        case 1:
            continue;
        case 2:
            break;
        default:
            total += 100;
        }
        int i = 7;
        total += i;
    }
    CHECK(total == 328);
    do {
        if (!zero)
            continue;
        total = 0;
    } while (0);
    do {
        if (++total & 1)
            continue;
        total += 2;
    } while (total < 335);
    CHECK(total == 336);
    switch (2) {
    case 1:
        total = 1;
        break;
    case 2:
        total = 2;
    }
    switch ((char)(zero + 255)) {
    case 255:
        total = 3;
    }
    CHECK(total == 2);

    if (zero > 0)
        total = 10;
    else if (0)
        total = 11;
    else if (zero < 0)
        total = 12;
    else if (1)
        total = 13;
    else
        total = 14;
    CHECK(total == 13);
    DONE;
}
