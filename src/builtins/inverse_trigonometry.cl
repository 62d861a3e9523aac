/* The inverse trigonometric functions. Each finds an exact number of right angles and a rest in
 * radians, which the last step adds up in the unit that is asked for. */

typedef struct {
    real right_angles, rest;
} Arc;

static real in_radians(Arc arc)
{
    return fma(arc.right_angles, HALF_PI_TAIL, fma(arc.right_angles, HALF_PI, arc.rest));
}

static real in_half_turns(Arc arc)
{
    return fma(arc.rest, INVERSE_PI, 0.5 * arc.right_angles);
}

/* asin(a) up to a = 1/2. Beyond, asin(sqrt((1 - a) / 2)), which is half of acos(a). */
static real folded_asin(real a)
{
    real gap = fma(a, -0.5, 0.5), chord = rough_root(gap);
    real square = a > 0.5 ? gap : a * a, s = a > 0.5 ? chord : a;
    return fma(s, square * asin_series(square), s);
}

static Arc asin_of(real a)
{
    real t = folded_asin(a);
    return (Arc){a > 0.5 ? 1.0 : 0.0, a > 0.5 ? -2 * t : t};
}

static Arc acos_of(real x)
{
    real t = copysign(folded_asin(fabs(x)), x);
    bool is_far = fabs(x) > 0.5;
    return (Arc){is_far ? x < 0 ? 2.0 : 0.0 : 1.0, is_far ? 2 * t : -t};
}

/* atan(t) for 0 <= t <= 1, or its complement if `is_steep`. */
static Arc octant_atan(real t, bool is_steep)
{
    real square = t * t, rest = fma(t, square * atan_series(square), t);
    return (Arc){is_steep ? 1.0 : 0.0, is_steep ? -rest : rest};
}

static Arc atan_of(real a)
{
    real inverse = reciprocal(a);
    return octant_atan(a > 1 ? inverse : a, a > 1);
}

/* For rise >= 0. */
static Arc atan2_of(real rise, real x)
{
    real run = fabs(x);
    bool is_steep = rise > run;
    Arc arc = octant_atan((is_steep ? run : rise) / (is_steep ? rise : run), is_steep);
    if (rise == run) /* zeroes and infinities among them */
        arc = (Arc){rise == 0 ? 0.0 : 0.5, 0};
    return (Arc){signbit(x) ? 2 - arc.right_angles : arc.right_angles, times_sign(arc.rest, x)};
}

real TYPED(asin)(real x)
{
    return copysign(in_radians(asin_of(fabs(x))), x);
}

real TYPED(asinpi)(real x)
{
    return copysign(in_half_turns(asin_of(fabs(x))), x);
}

real TYPED(acos)(real x)
{
    return in_radians(acos_of(x));
}

real TYPED(acospi)(real x)
{
    return in_half_turns(acos_of(x));
}

real TYPED(atan)(real x)
{
    return copysign(in_radians(atan_of(fabs(x))), x);
}

real TYPED(atanpi)(real x)
{
    return copysign(in_half_turns(atan_of(fabs(x))), x);
}

real TYPED(atan2)(real y, real x)
{
    return copysign(in_radians(atan2_of(fabs(y), x)), y);
}

real TYPED(atan2pi)(real y, real x)
{
    return copysign(in_half_turns(atan2_of(fabs(y), x)), y);
}
