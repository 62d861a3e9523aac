"""Labels that all jump to each other: loops with many entries, nested in no order."""

from .datatypes import UINT
from .scope import Spread
from .sharing import LOCAL_BARRIER
from .tree import Node

FUEL = 12


def ladder(writer, context):
    """Forward jumps only, so that many labels are awaited at once."""
    rng = writer.rng
    labels = [writer.scope.new_name("rung") for _ in range(rng.randint(12, 30))]
    lines = []
    for index, label in enumerate(labels):
        lines += [f"state = state.s1230 * 5u + {index}u;", "wide += state.x;",
                  f"if ((state.y >> 9) % 8u == 0) goto {rng.choice(labels[index:])};", f"{label}:;"]
    target, _ = writer.uint_target(context, Spread.BY_LANE)
    return Node("\n".join([
        "{", "uint4 state = $1 * (uint4)(1, 77, 1001, 99999);", "ulong wide = $2;", *lines,
        "$0 += state.x ^ state.w ^ (uint)(wide >> 3);", "}"]),
        target, writer.value(UINT, writer.decision(context)[0]), writer.value(UINT))


def tangle(writer, context):
    """`route` picks the jumps. With barriers it is the same for the whole group."""
    rng = writer.rng
    if not writer.may_repeat(context, FUEL):
        return None
    writer.repeating(context, FUEL)
    has_barriers = context.together and rng.random() < 0.5
    labels = [writer.scope.new_name("knot") for _ in range(rng.choice([2, 2, 3, 4, 10]))]

    def jumps():
        return [f"if (route >> {rng.randrange(8, 28)} & 1u && fuel) {{ fuel--; goto {label}; }}"
                for label in rng.sample(labels, rng.randint(1, min(len(labels), 4)))]

    lines = jumps()
    for label in labels:
        lines += [f"{label}:;", f"mixed = mixed * 9u + {rng.choice(['route', 'kept', 'fuel'])};"]
        if has_barriers and rng.random() < 0.6:
            lines += [LOCAL_BARRIER, "shared[item] = mixed;", LOCAL_BARRIER,
                      f"mixed += shared[(item + 1) % {writer.launch.group_items}u];"]
        lines += ["kept ^= mixed >> 3;"] * rng.randrange(2)
        lines += ["route = route * 0x2c9277b5u + 77u;", *jumps()]
    target, _ = writer.uint_target(context, Spread.BY_LANE)
    spread = Spread.NONE if has_barriers else writer.decision(context)[0]
    return Node("\n".join([
        "{", f"uint route = $1 * 0x9e3779b1u, mixed = $2, kept = 1, fuel = {FUEL};",
        *lines, "$0 += mixed + kept;", "}"]),
        target, writer.value(UINT, spread), writer.value(UINT))
