"""Float arithmetic that never rounds, so that fusing and regrouping it changes nothing.

Every value is an integer. Its bound is what the expression gives with each term positive, so it
also bounds the parts of any other grouping.
"""

from .datatypes import FLOAT, UINT
from .scope import Spread
from .tree import Node

CONTRACT = "#pragma OPENCL FP_CONTRACT ON"
PRECISION = {16: 11, 32: 24, 64: 53}
INPUT_BITS = 3


def operand(rng, t, bounds):
    if rng.random() < 0.15:
        number = rng.choice([0, 1, -1, 2, 4, -4, rng.randint(-99, 99)])
        return t.literal(number), abs(number)
    name = rng.choice(list(bounds))
    return rng.choice([name] * 5 + [f"(-{name})", f"fabs({name})"]), bounds[name]


def operation(rng, t, bounds):
    (a, first), (b, second), (c, third) = (operand(rng, t, bounds) for _ in range(3))
    sign, extreme = rng.choice("+-"), rng.choice(["fmin", "fmax"])
    fused, either = first * second + third, max(first, second)
    return rng.choice([
        (f"{a} * {b} {sign} {c}", fused), (f"{c} {sign} {a} * {b}", fused),
        (f"mad({a}, {b}, {c})", fused), (f"fma({a}, {b}, {c})", fused),
        (f"{a} {sign} {b} + {c}", first + second + third), (f"{a} * {b}", first * second),
        (f"({a} {sign} {b}) * {c}", (first + second) * max(third, 1)),
        (f"rint(sqrt({a} * {a}))", first * first),
        (f"{extreme}({a}, {b})", either), (f"{a} {rng.choice('<>')} {b} ? {a} : {b}", either)])


def polynomials(writer, context):
    """Independent chains, as dual issue and scheduling like them."""
    rng = writer.rng
    t = rng.choice([FLOAT, *rng.precisions])
    target, spread = writer.uint_target(context, Spread.NONE)
    inputs = [writer.value(UINT, rng.choice([Spread.NONE, spread, spread]), 0)
              for _ in range(rng.randint(2, 5))]
    shift = 31 - INPUT_BITS
    lines = [f"{t} x{index} = ({t})((int)(${index + 1} << {rng.randint(0, shift)}) >> {shift});"
             for index in range(len(inputs))]
    bounds = {f"x{index}": 1 << INPUT_BITS for index in range(len(inputs))}
    for _ in range(rng.choice([3, 6, 14])):
        text, bound = operation(rng, t, bounds)
        if bound < 1 << min(PRECISION[t.bits], 31):
            lines.append(f"{t} x{len(bounds)} = {text};")
            bounds[f"x{len(bounds)}"] = bound
    total = " + ".join(f"(uint)(int){name} * {2 * index + 1}u"
                       for index, name in enumerate(list(bounds)[-5:]))
    return Node("\n".join(["{", CONTRACT, *lines, f"$0 += {total};", "}"]), target, *inputs)
