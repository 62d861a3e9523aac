"""Templates of operations that have one result for any operands, each of exactly its stated type.

An operation is a template and its operands' types. Signed arithmetic goes through unsigned types
unless it can't overflow. Floats use only what is correctly rounded, and neither a NaN's bits nor
the sign of fmin(0, -0) can reach a result.
"""

from .datatypes import BOOL, INT, INTEGERS, UINT, ULONG, Type
from .idioms import approximation, integer_idiom

ROUNDINGS = ["", "_rte", "_rtz", "_rtp", "_rtn"]
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]


def converted(to, text, suffix=""):
    return f"(({to}){text})" if to.length == 1 and not suffix else f"convert_{to}{suffix}({text})"


def wrapping(t, operator):
    if t.length > 1:
        return f"as_{t}(as_{t.unsigned}($0) {operator} as_{t.unsigned}($1))"
    wide = ULONG if t.bits == 64 else UINT
    return f"($0 {operator} $1)" if t == wide else f"(({t})(({wide})$0 {operator} ({wide})$1))"


def exactly(t, text):
    """Undoes the integer promotions."""
    return f"(({t})({text}))" if t.length == 1 and t.bits < 32 else f"({text})"


def arithmetic(rng, t):
    return wrapping(t, rng.choice("++--*")), [t, t]


def bitwise(rng, t):
    if rng.random() < 0.15:
        return exactly(t, "~$0"), [t]
    return exactly(t, f"$0 {rng.choice('&|^^')} $1"), [t, t]


def shift(rng, t):
    operands = [t, t] if rng.random() < 0.4 else [t]
    count = "$1" if len(operands) == 2 else t.literal(rng.randrange(t.bits))
    if rng.random() < 0.5:
        return exactly(t, f"$0 >> {count}"), operands
    return wrapping(t, "<<").replace("$1", count), operands


def division(rng, t):
    """The divisor is never 0 or -1."""
    operator = rng.choice("/%")
    if rng.random() < 0.5:
        size = rng.choice([2, 3, 5, 7, 8, 10, 64, rng.randrange(2, 1 << t.bits - 1)])
        return exactly(t, f"$0 {operator} {t.literal(size * rng.choice([1, 1, -1]))}"), [t]
    set_bit, kept = rng.choice([(1, ~2), (2, ~1), (1, 0x7d)])
    divisor = f"(($1 | {t.literal(set_bit)}) & {t.literal(kept)})"
    return exactly(t, f"$0 {operator} {divisor}"), [t, t]


def unwrapped(rng, t):
    """Arithmetic in the type itself, whose promise not to overflow the optimiser may use."""
    operator = rng.choice("+-*")
    count = t.literal(t.bits // 2 + 1 if operator == "*" else rng.choice([2, t.bits - 6]))
    return exactly(t, f"($0 >> {count}) {operator} ($1 >> {count})"), [t, t]


def integer_builtin(rng, t):
    name, count = rng.choice([
        ("min", 2), ("max", 2), ("rotate", 2), ("clz", 1), ("popcount", 1), ("mul_hi", 2),
        ("add_sat", 2), ("sub_sat", 2), ("hadd", 2), ("rhadd", 2), ("bitselect", 3),
        ("select", 3), ("abs_diff", 2), ("mad_sat", 3), ("abs", 1),
        *[("ctz", 1)] * 3 * rng.is_opencl_2])
    call = f"{name}({', '.join(['$0', '$1', '$2'][:count])})"
    return f"as_{t}({call})" if name.startswith("abs") else call, [t] * count


def extremes(rng, t):
    outer, inner = rng.choices(["min", "max"], k=2)
    if rng.random() < 0.5:
        return f"{outer}({inner}($0, $1), $2)", [t, t, t]
    low, high = map(t.literal, sorted(rng.sample(range(100), 2)))
    return f"clamp($0, {low}, {high})", [t]


def scalar_shape(rng, t):
    """Of a uint, whatever is wanted."""
    if t.length > 1:
        return combination(rng, t)
    template, operands = (approximation if rng.random() < 0.12 else integer_idiom)(rng)
    return converted(t, template), operands


def combination(rng, t):
    """Shapes that the optimiser and instruction selection look for."""
    count = rng.randrange(1, t.bits)
    left, right, mask = t.literal(count), t.literal(t.bits - count), t.literal((1 << count) - 1)
    if t.kind == "signed":
        return exactly(t, f"($0 >> {right}) & {mask}"), [t]
    return rng.choice([
        (exactly(t, f"($0 << {left}) | ($0 >> {right})"), [t]),
        (exactly(t, f"($0 << {left}) | ($1 >> {right})"), [t, t]),
        (exactly(t, "($0 & $1) | (~$0 & $2)"), [t, t, t]),
        (exactly(t, f"($0 & {mask}) * ($1 & {t.literal(0xffffff & (1 << t.bits // 2) - 1)}) + $2"),
         [t, t, t]),
        (exactly(t, f"$0 & {mask}"), [t]),
    ])


def to_integer(rng, t):
    if rng.floats and rng.random() < 0.2:
        real = rng.choice(rng.floats).times(t.length)
        if real.bits == 16 or rng.random() < 0.3:
            return converted(t, "$0", "_sat" + rng.choice(ROUNDINGS)), [real]
        limit = real.literal(2.0 ** (t.bits - 1 - (t.kind == "signed")))
        least = f"-{limit}" if t.kind == "signed" else real.literal(0)
        return converted(t, f"fmin(fmax($0, {least}), {limit})"), [real]
    if t.length == 1 and rng.random() < 0.2:
        return converted(t, "$0"), [BOOL]
    source = rng.choice(INTEGERS).times(t.length)
    return converted(t, "$0", rng.choice(["", "", "", "_sat"])), [source]


def reinterpretation(rng, t):
    sources = [Type(t.kind, bits, length) for bits in (8, 16, 32, 64) for length in (1, 2, 4, 8)
               if bits * length == t.bits * t.length]
    return (f"as_{t}($0)", [rng.choice(sources)]) if sources else arithmetic(rng, t)


def vector_comparison(rng, t):
    as_floats = Type("float", t.bits) in rng.floats and rng.random() < 0.3
    compared = t._replace(kind="float") if as_floats else t
    return f"as_{t}($0 {rng.choice(COMPARISONS)} $1)", [compared, compared]


def float_arithmetic(rng, t):
    zero = t.literal(0)
    return rng.choice([
        ("($0 + $1)", [t, t]), ("($0 - $1)", [t, t]), ("($0 * $1)", [t, t]), ("($0 / $1)", [t, t]),
        ("fma($0, $1, $2)", [t, t, t]), ("fma($0, $1, $0)", [t, t]), ("(-$0)", [t]),
        ("fabs($0)", [t]), ("sqrt(fabs($0))", [t]),
        (f"({rng.choice(['fmin', 'fmax'])}($0, $1) + {zero})", [t, t]),
        (rng.choice(["floor", "ceil", "trunc", "rint"]) + "($0)", [t])])


def float_builtin(rng, t):
    zero, one, whole = t.literal(0), t.literal(1), INT.times(t.length)
    outer, inner = rng.choices(["fmin", "fmax"], k=2)
    return rng.choice([
        (f"({outer}({inner}($0, $1), $2) + {zero})", [t, t, t]),
        (f"(fmin(fmax($0, {zero}), {one}) + {zero})", [t]),
        (f"(fmin(fmax($0 {rng.choice('+*')} $1, {zero}), {one}) + {zero})", [t, t]),
        (f"(($0 + $1) * {t.literal(rng.choice([0.5, 2, 4]))})", [t, t]),
        ("fma(-$0, fabs($1), -fabs($2))", [t, t, t]), ("fdim($0, $1)", [t, t]),
        (f"fma($0, {t.literal(rng.randrange(999) / 8)}, $1)", [t, t]),
        (f"fma($0, $1, {t.literal(rng.randrange(999) / 8)})", [t, t]),
        (f"ldexp($0, $1 >> {rng.choice([21, 24, 28])})", [t, whole]),
        (f"frexp($0, (private {whole}[1]){{0}})", [t]), ("logb($0)", [t]), ("round($0)", [t]),
        (f"copysign($0, {converted(t, '$1')})", [t, whole])])


def to_float(rng, t):
    if rng.random() < 0.25:
        bits = t.unsigned
        finite = exactly(bits, f"$0 & {bits.literal(~(1 << t.bits - 2))}")
        return f"as_{t}({finite})", [bits]
    rounding = rng.choice(ROUNDINGS) * (rng.random() < 0.15)
    return converted(t, "$0", rounding), [rng.choice(INTEGERS + rng.floats * 2).times(t.length)]


def choice(_, t):
    return f"(({t})($0 ? $1 : $2))", [BOOL, t, t]


def swizzle(rng, t):
    source = t.times(rng.choice([2, 3, 4, 8]))
    picks = "".join(str(rng.randrange(source.length)) for _ in range(t.length))
    return f"($0).s{picks}", [source]


def vector_literal(rng, t):
    if rng.random() < 0.3:
        return f"(({t})($0))", [t.element]
    first = rng.choice([n for n in (1, 2, 3, 4) if t.length - n in (1, 2, 3, 4)])
    return f"(({t})($0, $1))", [t.times(first), t.times(t.length - first)]


def condition(rng, compared):
    if compared.kind == "float" and rng.random() < 0.25:
        test = rng.choice(["isnan($0)", "isinf($0)", "isfinite($0)", "isnormal($0)",
                           "isunordered($0, $1)", "islessgreater($0, $1)", "!(fabs($0) < -$1)"])
        return f"({test} != 0)", [compared] * test.count("$")
    return rng.choice([
        (f"($0 {rng.choice(COMPARISONS)} $1)", [compared, compared]),
        (f"($0 {rng.choice(COMPARISONS)} $1)", [compared, compared]),
        (f"(($0 & {1 << rng.randrange(6)}u) != 0)", [UINT]),
        (f"($0 % 5u {rng.choice(COMPARISONS)} 2u)", [UINT]),
        (f"($0 {rng.choice(['&&', '||', '&&', '||', '&', '|', '!=', '=='])} $1)", [BOOL, BOOL]),
        (f"($0 {rng.choice(['&&', '||'])} $1)", [BOOL, BOOL]),
        ("(!$0)", [BOOL]),
    ])


def vector_test(rng, _):
    return f"({rng.choice(['any', 'all'])}($0) != 0)", [INT.times(rng.choice([2, 4]))]


INTEGER_OPERATIONS = [arithmetic] * 5 + [bitwise] * 3 + [to_integer] * 3 + [shift] * 2 + [
    division, unwrapped, integer_builtin, combination, choice, extremes] + [scalar_shape] * 2
FLOAT_OPERATIONS = [float_arithmetic] * 5 + [float_builtin, to_float, to_float, choice]


def random_operation(rng, t, scalars, with_vectors):
    """An operation of type `t`, whose operands are mostly of the given scalar types."""
    if t == BOOL:
        if with_vectors and rng.random() < 0.04:
            return vector_test(rng, t)
        return condition(rng, rng.choice(scalars))
    operations = INTEGER_OPERATIONS if t.is_integer else FLOAT_OPERATIONS
    if t.length > 1:
        operations = operations + [swizzle, vector_literal] + [vector_comparison] * t.is_integer
    if with_vectors and rng.random() < 0.1:
        operations = [swizzle] + [reinterpretation] * t.is_integer
    return rng.choice(operations)(rng, t)
