#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Checks itself. `failed` gets the line of a check that doesn't hold. `counting` holds 0, 1, 2...
layout(local_size_x = 1) in;
layout(binding = 0) buffer Result { int failed, checks; };
struct Pair { vec3 v; float w[2]; };
layout(binding = 1, std140) uniform Counting {
    float zero, one, two;
    layout(row_major) mat2x3 by_rows;  // from float 4
    mat3 by_columns[2];                // from float 16
    Pair pair;                         // from float 40
};
layout(binding = 2) buffer Tail { float head; layout(row_major) mat2 square; vec2 tail[]; };
layout(constant_id = 1) const int COUNT = 2;
layout(constant_id = 2) const float SCALE = 1;
layout(constant_id = 3) const bool FLAG = false;
layout(constant_id = 4) const bool HAS_DOUBLES = true;
const int TWICE = COUNT * 2 + 1;

#define CHECK(condition) checks++; if (!(condition)) failed = __LINE__
#define NEAR(a, b) CHECK(distance(a, b) < 1e-4)

int calls = 5;
struct Mixed { bool is; int16_t small; i64vec2 large; };

Mixed mixed(inout int counter, int list[3])
{
    calls += list[counter++];
    return Mixed(two > one, int16_t(-two), i64vec2(two, one));
}

void layouts(int i)
{
    CHECK(by_rows == mat2x3(4, 8, 12, 5, 9, 13));
    CHECK(by_rows[i] == vec3(5, 9, 13) && by_rows[i][i + 1] == 13);
    CHECK(by_columns[i][2] == vec3(36, 37, 38));
    Pair copy = pair;
    CHECK(copy.v.z == 42 && copy.w[i] == 48);
    square = mat2(1, 2, 3, 4);
    CHECK(tail.length() == 3);
    tail[2] = vec2(7, 8);
}

void matrices()
{
    CHECK(by_rows * vec2(one, two) == vec3(14, 26, 38));
    CHECK(vec3(one, 0, two) * by_rows == vec2(28, 31));
    CHECK(transpose(by_rows) * by_rows * two == mat2(448, 496, 496, 550));
    CHECK(outerProduct(vec3(one, two, 3), vec2(two, 5)) == mat2x3(2, 4, 6, 5, 10, 15));
    mat4 m = mat4(two, 1, 0, 3, 0, one, 4, 1, 5, 0, two, 1, 1, 1, 0, 7);
    CHECK(determinant(m) == 104);
    NEAR(inverse(m) * (m * vec4(1, 2, 3, 4)), vec4(1, 2, 3, 4));
    NEAR(inverse(mat2(one, 2, 3, 4))[0], vec2(-2, 1));
}

void floats()
{
    float whole;
    int exponent;
    CHECK(modf(-1.25 * two, whole) == -0.5 && whole == -2);
    CHECK(frexp(6 * two, exponent) == 0.75 && exponent == 4 && ldexp(one, exponent) == 16);
    CHECK(fract(-0.25 * one) == 0.75 && mod(-one, 4) == 3 && roundEven(2.5 * one) == 2);
    NEAR(vec4(sin(one), exp(one), pow(two, 0.5), atan(one, -one)),
         vec4(0.841471, 2.718282, 1.414214, 2.356194));
    NEAR(reflect(vec2(one, -1), vec2(0, 1)), vec2(1, 1));
    NEAR(refract(vec2(0.6, -0.8) * one, vec2(0, 1), 0.5), vec2(0.3, -0.953939));
    CHECK(refract(vec2(0.8, -0.6) * one, vec2(0, 1), two) == vec2(0));
    CHECK(faceforward(vec2(one), vec2(one), vec2(one)) == vec2(-1));
    NEAR(normalize(cross(vec3(two, 0, 0), vec3(0, two, 0))), vec3(0, 0, 1));
    CHECK(mix(two, 4, 0.5) == 3 && smoothstep(0, two, one) == 0.5 && step(two, one) == 0);
    CHECK(isnan(zero / zero) && isinf(one / zero) && !isnan(one));
    CHECK(packUnorm4x8(vec4(zero, one, two, 0.2)) == 0x33ffff00u);
    CHECK(packSnorm2x16(vec2(-two, one)) == 0x7fff8001u && packHalf2x16(vec2(one, -two)) == 0xc0003c00u);
    uint word = 0x7f80ff00u + uint(zero);
    NEAR(unpackSnorm4x8(word), vec4(0, -1.0 / 127, -1, 1));
    NEAR(unpackUnorm2x16(word), vec2(65280, 32640) / 65535);
    CHECK(!HAS_DOUBLES || unpackDouble2x32(sqrt(double(two * 2))) == uvec2(0, 0x40000000));
    CHECK(float(float16_t(two) * 1.5hf) == 3);
}

void integers(int i)
{
    uint carry, high, low, all_ones = uint(-i);
    CHECK((-7 * i) / 2 == -3 && (7 * i) % 4 == 3 && sign(-5 * i) == -1 && abs(-i) == 1);
    CHECK(uaddCarry(all_ones, 2, carry) == 1 && carry == 1);
    CHECK(usubBorrow(uint(i), 2, carry) == all_ones && carry == 1);
    umulExtended(all_ones, 4, high, low);
    CHECK(high == 3 && low == -4);
    CHECK(bitfieldExtract(0xf0 * i, 4, 4) == -1 && bitfieldExtract(all_ones, 0, 32 * i) == all_ones);
    CHECK(bitfieldExtract(-i, 3, i - 1) == 0 && bitfieldInsert(-i, 0x12, 8, 4) == 0xfffff2ff);
    CHECK(findLSB(8 * i) == 3 && findLSB(i - 1) == -1 && findMSB(-9 * i) == 3 && findMSB(-i) == -1);
    CHECK(findMSB(all_ones) == 31 && bitCount(7 * i) == 3 && bitfieldReverse(i) == 1 << 31);
    CHECK(min(all_ones, 3) == 3 && min(-i, 3) == -1 && clamp(9 * i, 0, 4) == 4);
    CHECK(int8_t(127 * i) + int8_t(i) == int8_t(-128) && (int64_t(i) << 40) / 3 == 366503875925l);
    CHECK(unpack8(0x04030201 * i) == i8vec4(1, 2, 3, 4) && pack64(u16vec4(i, 0, 0, 2)) == 0x2000000000001ul);
}

void main()
{
    int i = int(one), counter = i, list[3] = {10, 20, 30};
    Mixed m = mixed(counter, list);
    CHECK(m.is && m.small == -2 && m.large.x == 2 && counter == 2 && calls == 25);
    ivec3 v = ivec3(1, 2, 3);
    v[i] = 7;
    v.zx = v.xy;
    CHECK(v == ivec3(7, 7, 1) && any(lessThan(v, ivec3(2))) && !all(equal(v, ivec3(7))));
    switch (counter) {
    case 2: counter += 10;
    case 3: counter += 100; break;
    default: counter = 0;
    }
    CHECK(counter == 112);
    int sized[TWICE];
    CHECK(sized.length() == 7 && SCALE == 0.25 && FLAG);
    layouts(i);
    matrices();
    floats();
    integers(i);
}
