"""Loops over several components at once, for packed instructions and for uniform results."""

from .datatypes import HALF, UINT, USHORT
from .scope import Spread
from .tree import Node

NAMES = "xyz"


def operand(rng, t):
    name = rng.choice(NAMES)
    mixed = "".join(str(rng.randrange(t.length)) for _ in range(t.length))
    return rng.choice([name] * 6 + [f"(-{name})", f"{name}.s{mixed}", f"(({t}){name}.s{mixed[0]})",
                                    t.literal(rng.randint(-3, 3))])


def bounded_values(rng, t, a, b):
    """Operations that differ with the sign, in either reading of the bits."""
    read = rng.choice([t, USHORT.signed.times(t.length)])
    edge = f"({read})({rng.choice([1, 3, 255, 0x7fff, 0x8000, 0xffff, rng.getrandbits(16)])})"
    a, b = f"as_{read}({a})", rng.choice([f"as_{read}({b})", edge])
    if rng.random() < 0.2:
        a, b = b, a
    values = [f"{name}({a}, {b})" for name in ("min", "max", *["add_sat", "sub_sat"] * 2)]
    return [f"as_{t}({each})" for each in [*values, f"{a} << {b}", f"{a} >> {b}"]]


def step(rng, t):
    """Halves stay small integers, so nothing rounds."""
    a, b, c = (operand(rng, t) for _ in range(3))
    values = [f"{a} + {b}", f"{a} - {b}", f"{a} * {b}", f"{a} * {b} - {c}"]
    if t.is_integer:
        values += [f"{a} {operator} {b}" for operator in "&|^"]
        return f"{rng.choice(NAMES)} = {rng.choice(values + bounded_values(rng, t, a, b))};"
    value = rng.choice(values + [f"fma({a}, {b}, {c})", f"mad({a}, {b}, {c})", f"fabs({a}) - {b}"])
    return f"{rng.choice(NAMES)} = fmin(fmax({value}, {t.literal(-30)}), {t.literal(31)});"


def packed_loop(writer, context):
    rng = writer.rng
    t = rng.choice([USHORT, *[HALF] * (HALF in rng.precisions)]).times(rng.choice([2, 4]))
    shorts, words = USHORT.signed.times(t.length), UINT.times(t.length // 2)
    target, spread = writer.uint_target(context, Spread.BY_LANE)
    inputs = [writer.value(words, rng.choice([Spread.NONE, spread, spread]), 1) for _ in NAMES]
    start = [f"as_{t}(${index + 2})" if t.is_integer else
             rng.choice([f"convert_{t}(as_{shorts}(${index + 2}) >> (short)12)",
                         f"as_{t}(${index + 2} & 0x84008400u | 0x40004000u)"])
             for index in range(len(NAMES))]
    body = [step(rng, t) for _ in range(rng.randint(1, 5))]
    if rng.random() < 0.4:
        body.insert(rng.randrange(len(body)), f"if (x.s0 < y.s1) {{\n{step(rng, t)}\n$0++;\n}}")
    loop = rng.choice(["{", "for (uint trip = trips; trip; trip--) {"])
    return Node("\n".join([
        "{", *(f"{t} {name} = {value};" for name, value in zip(NAMES, start)),
        "uint trips = $1 % 4u;", loop, *body, "}",
        f"{words} all = as_{words}(convert_{USHORT.times(t.length)}(convert_{shorts}(x))) * 3u"
        f" ^ as_{words}(convert_{shorts}(y - z));",
        f"$0 += {'all' if t.length == 2 else 'all.x * 5u + all.y'};", "}"]),
        target, writer.value(UINT, rng.choice([Spread.NONE, spread]), 0), *inputs)


def uniform_rounds(writer, context):
    """As a cipher's key is expanded: all lanes get the same results, after the same trips."""
    rng = writer.rng
    t = UINT.times(8)
    target, spread = writer.uint_target(context, Spread.BY_LANE)
    return Node("\n".join([
        "{", f"{t} key = $1 * ({t})(1, 3, 5, 7, 9, 11, 13, 15);", "uint trips = $2 % 5u;", "do {",
        f"key = (key.s12345670 ^ key >> {rng.randint(1, 31)}) + trips;", "} while (trips--);",
        "key ^= $3;", "key.lo += key.hi * 3u;", "$0 += key.s0 + key.s1 * key.s2 ^ key.s3;", "}"]),
        target, *(writer.value(UINT, each, 0) for each in (Spread.NONE, Spread.NONE, spread)))
