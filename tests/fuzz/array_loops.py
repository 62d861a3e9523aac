"""Counted loops over arrays, with affine indices: what unrolling, strength reduction, hoisting,
sinking and the choice of addressing modes work on."""

from typing import NamedTuple

from .datatypes import BOOL, FLOAT, INT, INTEGERS, UCHAR, UINT, ULONG, USHORT, Type
from .exact_floats import CONTRACT
from .launch import ALL_INPUT_WORDS, SCRATCH_WORDS
from .scope import Spread, digest
from .tree import Block, Node

LONG = ULONG.signed
MOST_START, MOST_BASE, MOST_STRIDE, MOST_CONSTANT = 7, 63, 11, 1100


class Counter(NamedTuple):
    declaration: str
    header: str
    position: str  # from 0 to `most`
    most: int


def counter(rng, name, trips, count):
    """Counts `count` times, which is at most `trips`. It may read `start` and `stride`."""
    t = rng.choice([INT, INT, INT, UINT, UINT, ULONG, LONG, *rng.sample(INTEGERS, 1)])
    t = INT if t.bits == 8 and trips > 8 else t
    step, most_step = rng.choice([("1", 1)] * 4 + [("2", 2), ("4", 4),
                                                   (f"({t})stride", MOST_STRIDE)])
    first = rng.choice(["0", "0", "1", f"({t})start"])
    end = f"({t})({first} + {count} * {step})"
    forms = [(f"{name} = {first}; {name} {test} {end}; {name} += {step}", name)
             for test in ("<", "<", "<", "!=")]
    forms += [(f"{name} = {end}; {name} > {first}; {name} -= {step}", name),
              (f"{name} = 1; {name} <= ({t}){count}; {name}++", name),
              (f"{name} = {count}; {name}-- > 0;", name)]
    if t.kind == "signed":
        forms += [(f"{name} = ({t}){count} - 1; {name} >= 0; {name}--", name),
                  (f"{name} = -3; {name} < ({t}){count} - 3; {name}++", f"({name} + 3)")]
    else:  # this one wraps round
        forms += [(f"{name} = ({t})-2; {name} != ({t})(({t}){count} - 2); {name}++",
                   f"({t})({name} + 2)")]
    control, position = rng.choice(forms)
    pragma = rng.choice([""] * 5 + ["#pragma unroll 1\n", "#pragma unroll 2\n",
                                    "#pragma unroll 4\n", "#pragma unroll\n" * count.isdigit()])
    return Counter(f"{t} {name};", f"{pragma}for ({control}) {{", position,
                   MOST_START + trips * most_step)


def affine_index(rng, counters):
    """The index, and the most that it can be."""
    constant = rng.choice([0, 0, 1, 2, 3, rng.randrange(MOST_CONSTANT)])
    terms, most = [rng.choice(["base", "base", "base * stride", "0"])], MOST_BASE * MOST_STRIDE
    for each in counters:
        scale = rng.choice(["", "", " * stride", " * stride", " * 2", " * 3", " * 8"])
        position = rng.choice([each.position] * 3 + [f"({each.position} + {rng.randint(1, 3)})"])
        extent = (each.most + 3) * (MOST_STRIDE if scale else 1)
        terms.append(position + scale if rng.random() < 0.85 else f"({extent} - {position}{scale})")
        most += extent
    terms.append(str(constant))
    rng.shuffle(terms)
    return " + ".join(terms), most + constant


def element(rng, t, counters):
    """A uint from the input, or from a table."""
    index, most = affine_index(rng, counters)
    if rng.random() < 0.06:
        return f"table[({index}) % 7]"
    if (most + 1) * t.bits * t.length > ALL_INPUT_WORDS * 32:
        t = UINT
    return str(digest(Node(f"((global const {t} *)in)[{index}]", type=t)))


def nest(writer, context):
    """One or two counters, and how often the innermost body runs; None if that is too often."""
    rng, counters, repeats = writer.rng, [], 1
    for name in ("j", "k")[rng.random() < 0.7:]:
        trips = rng.choice([2, 3, 4, 4, 5, 8, 8, 16, 17, 33, 70])
        if not writer.may_repeat(context, repeats * trips):
            trips = 2
        count = rng.choice([str(trips), f"(count % {trips + 1})"])
        counters.append(counter(rng, name, trips, count))
        repeats *= trips
    return (counters, repeats) if writer.may_repeat(context, repeats) else None


def invariants(writer, spread):
    """Declares what counters and indices read, from children 1 to 4."""
    t = writer.rng.choice([INT, INT, UINT, UINT, ULONG, LONG])
    text = (f"{t} base = $1 % {MOST_BASE + 1}u, stride = $2 % {MOST_STRIDE}u + 1, "
            f"start = $3 % {MOST_START + 1}u, count = $4 >> 1;")
    return text, [writer.value(UINT, writer.rng.choice([Spread.NONE] * weight + [spread]), 0)
                  for weight in (0, 3, 2, 2)]


def reduction(writer, context):
    rng, loops = writer.rng, nest(writer, context)
    if not loops:
        return None
    counters, repeats = loops
    target, spread = writer.uint_target(context, Spread.NONE)
    declaration, children = invariants(writer, spread)
    t = rng.choice([UINT] * 6 + INTEGERS + [Type("unsigned", 32, 2), Type("unsigned", 32, 4)])
    sums = [f"sum{index}" for index in range(rng.choice([1, 1, 2, 4]))]
    sum_type = rng.choice([UINT, UINT, ULONG, FLOAT])
    body = []
    for name in sums:
        a, b = element(rng, t, counters), element(rng, t, counters[:rng.randint(0, 2)])
        if sum_type == FLOAT:
            body.append(f"{name} += (float)({a} & 255u) * (float)({b} >> 26);")
        else:
            body.append(rng.choice([
                f"{name} += {a} * {b};", f"{name} = {name} * 33u ^ {a};",
                f"{name} += {a} + (uint){counters[-1].position} * (uint)count;",
                f"{{ uint early = {a} * 3u; if ({b} & 1u) {name} += early; }}",
                f"if ({b} & 2u) {name} -= {a};", f"{name} += *walker;\nwalker += stride;"]))
    if spread == Spread.BY_LANE and writer.scope.chance(0.3):
        cell = rng.choice(["row[start]", "row[2]", "own[0]"])
        body.insert(rng.randint(0, len(body)), f"{cell} += {element(rng, t, counters)};")
    inner = context.inner(False, repeats=writer.repeating(context, repeats), labels=(),
                          break_target=False, continue_target=False)
    is_open = spread == Spread.BY_LANE and writer.scope.chance(0.25)
    more = writer.block(inner, 2) if is_open else Block()
    results = sums + [counters[0].position] * rng.randrange(2)
    lines = ["{", CONTRACT, declaration, "global const uint *walker = in + base;",
             *(f"{sum_type} {name} = 0;" for name in sums),
             *(each.declaration for each in counters), *(each.header for each in counters),
             *body, "$5", *"}" * len(counters),
             f"$0 += {' + '.join(f'(uint){name}' for name in results)};", "}"]
    return Node("\n".join(lines), target, *children, more)


def recurrence(writer, context):
    """A loop whose stores may feed its later loads, in any address space."""
    rng = writer.rng
    array, size = rng.choice([("row", SCRATCH_WORDS), ("own", 2), ("buffer", 8), ("buffer", 24)])
    if not writer.may_repeat(context, size):
        return None
    writer.repeating(context, size)
    target, _ = writer.uint_target(context, Spread.BY_LANE)
    declaration, children = invariants(writer, Spread.BY_LANE)
    t, trips = rng.choice([INT, UINT, ULONG]), size - 1
    end = rng.choice([trips, f"({t})(count % {size})"])
    places = ["k", "k + 1", f"{trips} - k", "0", f"start % {size}"]
    written, read, other = (f"{array}[{rng.choice(places)}]" for _ in range(3))
    fill = [f"uint buffer[{size}];",
            f"for (int k = 0; k < {size}; k++) buffer[k] = in[base + k];"] * (array == "buffer")
    return Node("\n".join([
        "{", declaration, *fill, f"for ({t} k = 0; k < {end}; k++) {{",
        rng.choice(["", "", "if ($5) "]) + f"{written} {rng.choice(['=', '+='])} {read} * 3u + "
        + rng.choice([other, "(uint)k", "in[k * stride]"]) + ";", "}",
        f"$0 += {array}[{rng.choice([trips, f'base % {size}'])}];", "}"]),
        target, *children, writer.value(BOOL))


def checksum(writer, context):
    """Division by a polynomial a bit at a time, or something that nearly is."""
    rng = writer.rng
    trips = rng.choice([8, 8, 8, 8, 16, 32, 7, 9])
    if not writer.may_repeat(context, trips):
        return None
    writer.repeating(context, trips)
    t = rng.choice([UINT, UINT, UCHAR, USHORT, ULONG])
    polynomial, top = t.literal(rng.getrandbits(t.bits)), t.bits - 1
    step = rng.choice([
        f"state = state & 1 ? state >> 1 ^ {polynomial} : state >> 1;",
        f"state = state >> 1 ^ {polynomial} & -({t})(state & 1);",
        f"state = state >> {top} ? state << 1 ^ {polynomial} : state << 1;",
        f"state = state >> 1 ^ ((state ^ data) & 1 ? {polynomial} : 0); data >>= 1;",
        f"state = state >> 1 ^ ((state ^ data >> k) & 1 ? {polynomial} : 0);",
        f"state = state << 1 ^ ((state >> {top} ^ data >> 7) & 1 ? {polynomial} : 0); data <<= 1;",
        f"state = state >> 1 ^ state << 3 ^ (state & 2 ? {polynomial} : 0);",
        f"state = (state >> 1) + (state & 1 ? {polynomial} : 0);"])
    target, spread = writer.uint_target(context, Spread.NONE)
    return Node(f"{{\n{t} state = $1;\n{rng.choice([UINT, UCHAR])} data = $2;\n"
                f"for (int k = 0; k < {trips}; k++) {{ {step} }}\n$0 += $3;\n}}", target,
                writer.value(t, spread), writer.value(UINT, spread), digest(Node("state", type=t)))
