#include "check.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

enum colour { RED, GREEN = 5, BLUE, DARK = -1 };
enum mask { TOP = 0x80000000 };
enum __attribute__((packed)) small { TINY = 200 };

int bump(int *counter)
{
    return ++*counter;
}

TEST
{
    HAS_TYPE(2147483647, int);
    HAS_TYPE(2147483648, long);
    HAS_TYPE(0x80000000, uint);
    HAS_TYPE(0x8000000000000000, ulong);
    HAS_TYPE(1lu, ulong);
    HAS_TYPE('a', int);
    HAS_TYPE(1.0, double);
    HAS_TYPE(1.0h + 1, half);
    HAS_TYPE(1.0h + 1.0f, float);
    HAS_TYPE((uchar)1 + (ushort)1, int);
    HAS_TYPE(1u + 1l, long);
    HAS_TYPE((char)1 << 1l, int);
    HAS_TYPE(1.0f < 2, int);
    HAS_TYPE(zero ? (char)1 : (char)2, int);
    HAS_TYPE(sizeof(int), ulong);
    CHECK(010 == 8 && 0b101 == 5 && 0XfF == 255 && 09.5 == 9.5 && 0x1.8p1f == 3 && 1e2 == 100);
    CHECK('\377' == -1 && '\n' == 10 && '\x41' == 'A' && .5f == 0.5);
    CHECK(as_uint(1.00000005960464477539062500001f) == 0x3f800001);
    CHECK(BLUE == 6 && (enum colour)DARK < 0 && (enum mask)TOP > 0 && sizeof(enum small) == 1);

    BOTH(int, -7, /, 2, -3);
    BOTH(int, -7, %, 2, -1);
    BOTH(uint, -7, /, 2, 0x7ffffffc);
    BOTH(long, -8, >>, 1, -4);
    BOTH(ulong, -8, >>, 62, 3);
    BOTH(int, 1, <<, 4, 16);
    BOTH(uchar, 200, +, 100, 300);
    BOTH(uchar, 1, <<, 9, 512);
    BOTH(int, -1, <, 1, 1);
    BOTH(uint, -1, >, 1, 1);
    BOTH(uint, 1, >=, 2, 0);
    BOTH(float, 1, -, 0.25f, 0.75f);
    BOTH(float, NAN, >=, 1, 0);
    BOTH(float, NAN, !=, NAN, 1);
    BOTH(float, NAN, &&, 0.5f, 1);
    BOTH(half, 2048, +, 1, 2048);
    CHECK(1 << OPAQUE(int, 33) == 2 && 1l << OPAQUE(uchar, 65) == 2);
    CHECK(!(OPAQUE(int, -1) < 1u) && OPAQUE(long, -1) < 1u);
    CHECK(as_uint(-(float)zero) == 0x80000000 && !-0.0f && ~OPAQUE(uchar, 0) == -1);

    CONVERTS(int, 0x1ff, char, -1);
    CONVERTS(char, -1, ulong, ULONG_MAX);
    CONVERTS(uint, -1, long, 0xffffffffl);
    CONVERTS(float, -2.9f, int, -2);
    CONVERTS(float, 200.5f, uchar, 200);
    CONVERTS(float, 0x1p63f, ulong, 1ul << 63);
    CONVERTS(ulong, -1, float, 0x1p64f);
    CONVERTS(int, 16777217, float, 16777216.0f);
    CONVERTS(double, 1.0 + 0x1p-30, float, 1);
    CONVERTS(float, 0.5f, bool, 1);
    CONVERTS(long, 1l << 40, bool, 1);
    CONVERTS(bool, 7, float, 1);

    char narrow = 100 + zero;
    narrow += 100;
    CHECK(narrow == -56);
    narrow /= 2u;
    CHECK(narrow == -28);
    int whole = 7 + zero;
    whole *= 0.5f;
    CHECK(whole++ == 3 && whole == 4 && --whole == 3);
    bool flag = zero;
    flag++, flag++;
    CHECK(flag == 1 && (flag ^= 1) == 0 && (flag += 2) == 1);
    float real = 1 + zero;
    CHECK(real++ == 1 && real == 2 && (real -= real * 3) == -4 && -(real * 2) + 1 == 9);
    CHECK(real * 2 - 1 == -9 && 1 - real * 2 == 9 && real * real - real * 2 == 24);

    int counter = 0;
    CHECK(!(zero && bump(&counter)) && (!zero || bump(&counter)) && counter == 0);
    CHECK((zero || bump(&counter) > 1 || bump(&counter) > 1 || bump(&counter)) && counter == 2);
    int both = !zero && bump(&counter) && zero && bump(&counter);
    CHECK(both == 0 && counter == 3);
    CHECK((zero ? bump(&counter) : 9) == 9 && (zero ? 1 : zero + 1 ? 2 : 3) == 2 && counter == 3);
    counter += bump(&counter);
    CHECK(counter == 8 && sizeof(bump(&counter)) == 4 && counter == 8);
    global int *nowhere = (global int *)(long)zero;
    CHECK(!(nowhere && *nowhere) && (nowhere ? *nowhere : 1));

    /* The product is 1 - 2^-46, which only a fused operation keeps. */
    float above = OPAQUE(float, 1 + 0x1p-23f), below = OPAQUE(float, 1 - 0x1p-23f);
    {
#pragma OPENCL FP_CONTRACT OFF
        CHECK(above * below - 1 == 0);
    }
    DONE;
}
