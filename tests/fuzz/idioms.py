"""Expressions of type uint that instruction selection looks for, or that need special hardware.

Each is a template and its operands' types, as in operations.py.
"""

from .datatypes import BOOL, DOUBLE, FLOAT, INT, UCHAR, UINT, ULONG, USHORT


def byte_gather(rng):
    """Bytes and halves of up to three words, moved and joined."""
    parts = []
    size, mask = rng.choice([(8, 0xff), (8, 0xff), (16, 0xffff)])
    for to in rng.sample(range(0, 32, size), rng.randint(2, 32 // size)):
        word, start = f"${rng.choice([0, 0, 1, 1, 2])}", rng.randrange(0, 32, size)
        moved = f"{word} << {to - start}" if to > start else f"{word} >> {start - to}"
        parts.append(rng.choice([f"(({word} >> {start} & {mask}u) << {to})",
                                 f"({moved} & {mask << to:#x}u)"]))
    return f"({' | '.join(parts)})", [UINT] * 3


def byte_swap(rng):
    return rng.choice([
        "as_uint(as_uchar4($0).s3210)",
        "(rotate($0 & 0xff00ffu, 24u) | rotate($0 & 0xff00ff00u, 8u))",
        "($0 << 24 | ($0 & 0xff00u) << 8 | ($0 >> 8 & 0xff00u) | $0 >> 24)",
        "(uint)(as_ulong(as_uchar8(upsample($0, $1)).s76543210) >> 8)"]), [UINT, UINT]


def three_operands(rng):
    count = rng.choice([rng.randint(1, 4), rng.randrange(32), "$1"])
    inner = rng.choice([f"$0 << {count}", "~$0", *(f"$0 {operator} $1" for operator in "+-^|&*")])
    outer = rng.choice([f"<< {count}", *(f"{operator} $2" for operator in "++-^|&")])
    return f"(({inner}) {outer})", [UINT] * 3


def bit_field(rng):
    left, mask = rng.randrange(32), (1 << rng.randint(1, 31)) - 1
    right = rng.choice([rng.randint(left, 31), 16, 24])
    return rng.choice([
        f"($0 << {left} >> {right})", f"(uint)((int)($0 << {left}) >> {right})",
        f"($0 >> {left} & {mask:#x}u)", f"($0 >> $1 & {mask:#x}u)", "($0 & (1u << $1) - 1)",
        f"($0 & {mask:#x}u | $1 & {mask ^ 0xffffffff:#x}u)", "($0 | 1u << $1)",
        "($0 & ~(1u << $1))", "(uint)(($0 >> $1 & 1u) != 0)", "((1u << $0) - 1 << $1)",
        "(uint)((int2)(int)$0 < 0).x",
        "(popcount($0) + $1)", "(31 - clz($0))", "popcount(~$0 & $0 - 1)",
        f"(uint)(upsample($0, $1) >> ($1 & {rng.choice([31, 24, 63])}))"]), [UINT, UINT]


def product(rng):
    shift = rng.choice([8, 16, 17])
    return rng.choice([
        ("mul24($0 >> 8, $1 & 0xffffffu)", [UINT, UINT]),
        ("mad24($0 & 0xffffu, $1 >> 16, $2)", [UINT] * 3),
        (f"((uint)($0 >> {shift}) * (uint)($1 >> {shift}) + $2)", [INT, INT, UINT]),
        (f"($0 * {rng.choice([3, 5, 7, 9, 12, 100, 65535, 65537])}u + $1)", [UINT, UINT]),
        ("((uint)$0 * $1 + $2)", [rng.choice([UCHAR, USHORT, USHORT.signed]), UINT, UINT]),
        (f"(uint)((ulong)$0 * $1 + $2 >> {rng.choice([13, 32])})", [UINT, UINT, ULONG]),
        (f"(uint)((ulong)((long)$0 * $1) + $2 >> {rng.choice([13, 32])})", [INT, INT, ULONG]),
        ("(uint)(rotate($0, 32ul) * $1 >> 9)", [ULONG, UINT]),
        ("mad_hi($0, $1, $2)", [UINT] * 3)])


def dot_product(rng):
    """Now and then of bytes that don't match, or of too few."""
    first, second = (rng.choice(["as_uchar4", "as_char4"]) for _ in range(2))
    terms = [f"(uint)({first}($0).s{byte} * {second}($1).s{byte if rng.random() < 0.95 else 0})"
             for byte in rng.sample(range(4), 4)]
    terms.insert(rng.choice([0, 0, 2, 4]), rng.choice(["$2", "$2", "0u"]))
    return f"({' + '.join(terms)})", [UINT] * 3


def carry(rng):
    return rng.choice([
        ("(($0 + $1 + $2) * 3u ^ ($0 + $1 < $0 | $0 + $1 + $2 < (uint)$2))", [UINT, UINT, BOOL]),
        ("(($0 - $1 - $2) * 3u ^ ($0 < $1 | $0 - $1 < (uint)$2))", [UINT, UINT, BOOL]),
        ("($2 + ($0 + $1 < $0))", [UINT] * 3), ("($2 - ($0 < $1))", [UINT] * 3),
        (f"($0 {rng.choice('+-')} $1 {rng.choice('+-')} (uint)$2)", [UINT, UINT, BOOL]),
        ("(uint)((ulong)$0 + $1 + $2 >> 32)", [UINT] * 3),
        (f"(uint)($0 {rng.choice('+-')} (ulong)$1 >> 20)", [ULONG, rng.choice([INT, UINT])]),
        (f"(uint)(($0 << {rng.randint(1, 40)}) + $1 >> 20)", [ULONG, ULONG])])


def chain_of_choices(rng):
    """Tests for every value of a small number, so the last choice is never taken."""
    mask, text = rng.choice([1, 3]), "7u"
    for number in rng.sample(range(mask + 1), mask + 1):
        text = f"(($0 & {mask}u) == {number} ? {rng.choice(['$1', '$2', '5u'])} : {text})"
    return text, [UINT] * 3


def integer_idiom(rng):
    return rng.choice([byte_gather, byte_swap, three_operands, three_operands, three_operands,
                       bit_field, bit_field, product, product, dot_product, carry, carry,
                       chain_of_choices])(rng)


def approximation(rng):
    """An inexact function whose true value is an integer, so rounding it removes the error."""
    small, power = "(float)($0 % 100u + 1)", "(float)(1 << $0 % 9u)"
    exponent, other = "(float)($0 % 9u)", "(float)($1 % 50u + 1)"
    native = rng.choice(["native_", "native_", "half_", ""])
    real = DOUBLE if DOUBLE in rng.precisions else FLOAT
    value = rng.choice([
        f"{native}sqrt({small} * {small})", f"{native}rsqrt({small} * {small}) * {small} * {other}",
        f"{native or 'native_'}recip({small}) * {small} * {other}",
        f"{native or 'native_'}divide({small} * {other}, {other})",
        f"{small} * {other} / {other}", f"{small} * 3 / 3", f"1 / {small} * {small}",
        f"{native}exp2({exponent})", f"{native}log2({power})",
        f"{native}exp({native}log({other}))",
        f"{native}{rng.choice(['sin', 'cos'])}({exponent} * M_PI_2_F) * 4 + 4",
        f"{native}sin({exponent} * M_PI_2_F) * 2 + {native}cos({exponent} * M_PI_2_F)",
        f"rsqrt(({real}){small} * {small}) * {small} * {other}",
        f"hypot({small} * 3, {small} * 4)", f"fmod({small}, {other})"])
    return f"(uint)(int)rint({value})", [UINT, UINT]
