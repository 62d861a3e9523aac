/* Sine, cosine and tangent. The argument's magnitude is reduced to whole quarter turns and a rest
 * of at most about pi / 4, and the rest goes into a polynomial. */

/* Below this, three parts of pi / 2 are enough, and the quarter turns are counted well. */
#define LARGE_ANGLE BY_PRECISION(0x1p17, 0x1p30)

typedef struct {
    int quarters; /* only the last two bits count */
    real rest;
} Angle;

/* After Cody and Waite. The first product is taken off exactly. */
static Angle reduce_small(real a)
{
    real n = rint(a * (2 * INVERSE_PI));
    real rest = fma(n, -HALF_PI_REST, fma(n, -HALF_PI_TAIL, fma(n, -HALF_PI, a)));
    return (Angle){convert_int_sat(n), rest};
}

/* The word that starts `shift` bits into `high`. */
static word joined(word high, word low, uint shift)
{
    return high << shift | low >> 1 >> (WORD_BITS - 1 - shift);
}

/* A fixed-point fraction of a quarter turn, in radians. `high` isn't 0. */
static real fraction_to_radians(word high, word low)
{
    int zeros = clz(high);
    word top = joined(high, low, zeros);
    uint spare = WORD_BITS - PRECISION;
    real head = top >> spare, tail = (uint)top << (32 - spare);
    real radians = fma(head, HALF_PI, fma(head, HALF_PI_TAIL, tail * (0x1p-32 * HALF_PI)));
    return ldexp(radians, -PRECISION - zeros);
}

/* After Payne and Hanek: multiplies by just those bits of 2 / pi that matter modulo 4. No number
 * comes so near a multiple of pi / 2 that the upper word of the fraction would be lost. */
static Angle reduce_large(real a)
{
    word hidden = (word)1 << (PRECISION - 1);
    word significand = (as_word(a) & (hidden - 1)) | hidden;
    uint start = exponent_of(a) - PRECISION - 2 + WORD_BITS, shift = start % WORD_BITS;
    constant word *bits = TYPED(two_over_pi) + start / WORD_BITS;
    word first = joined(bits[0], bits[1], shift), second = joined(bits[1], bits[2], shift);

    word carried = mul_hi(significand, joined(bits[2], bits[3], shift));
    word low = significand * second + carried;
    word high = significand * first + mul_hi(significand, second) + (low < carried);

    word fraction = joined(high, low, 2);
    word rounds_up = fraction >> (WORD_BITS - 1), flip = -rounds_up;
    real rest = fraction_to_radians(fraction ^ flip, (low << 2) ^ flip);
    return (Angle){(high >> (WORD_BITS - 2)) + rounds_up, rounds_up ? -rest : rest};
}

static Angle reduce(real a)
{
    Angle angle = reduce_small(a);
    if (a >= LARGE_ANGLE) {
        angle = reduce_large(fmin(a, BY_PRECISION(FLT_MAX, DBL_MAX)));
        angle.rest += a - a; /* no number for infinity */
    }
    return angle;
}

/* For an angle in units of pi. Only the last product rounds. */
static Angle reduce_half_turns(real a)
{
    a = fma(trunc(0.5 * a), -2, a);
    real n = rint(2 * a), rest = fma(n, -0.5, a);
    return (Angle){convert_int_sat(n), fma(rest, PI, rest * PI_TAIL)};
}

static real small_sin(real r)
{
    real square = r * r;
    return fma(r, square * sin_series(square), r);
}

static real small_cos(real r)
{
    real square = r * r;
    return fma(square, cos_series(square), 1);
}

static real turned(real x, Angle angle)
{
    return as_real(as_word(x) ^ (word)(angle.quarters & 2) << (WORD_BITS - 2));
}

static real sin_of(Angle angle)
{
    real sine = small_sin(angle.rest), cosine = small_cos(angle.rest);
    return turned(angle.quarters & 1 ? cosine : sine, angle);
}

static real cos_of(Angle angle)
{
    real sine = small_sin(angle.rest), cosine = small_cos(angle.rest);
    return turned(angle.quarters & 1 ? -sine : cosine, angle);
}

static real tan_of(Angle angle)
{
    real sine = small_sin(angle.rest), cosine = small_cos(angle.rest);
    bool is_odd = angle.quarters & 1;
    return divide(is_odd ? -cosine : sine, is_odd ? sine : cosine);
}

static real2 sin_and_cos_of(Angle angle, real sign)
{
    return (real2)(times_sign(sin_of(angle), sign), cos_of(angle));
}

real TYPED(tan)(real x)
{
    return times_sign(tan_of(reduce(fabs(x))), x);
}

real2 TYPED(sincos)(real x)
{
    return sin_and_cos_of(reduce(fabs(x)), x);
}

/* In these two, adding 0 makes a zero positive. */
real TYPED(sinpi)(real x)
{
    return times_sign(sin_of(reduce_half_turns(fabs(x))) + 0, x);
}

real TYPED(cospi)(real x)
{
    return cos_of(reduce_half_turns(fabs(x))) + 0;
}

real TYPED(tanpi)(real x)
{
    Angle angle = reduce_half_turns(fabs(x));
    real on_axis = angle.quarters & 1 ? INFINITY : 0;
    on_axis = angle.quarters & 2 ? -on_axis : on_axis;
    real tangent = tan_of(angle);
    return times_sign(angle.rest == 0 ? on_axis : tangent, x);
}
