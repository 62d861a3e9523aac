"""Kernels of any size, in the shapes that make a compiler's cost grow faster than its input.

Each shape takes about how many machine instructions are wanted, and gives OpenCL C whose length is
in proportion to that. No statement repeats another, and each feeds the result, so none folds away.
"""

from math import isqrt
from typing import Callable, Dict, Iterable, Iterator, List

STATE = 8
PAST_THE_REGISTERS = 320  # more live values than any target holds


def constant(step: int) -> str:
    return f"{(step + 1) * 2654435761 % 2**32 | 1}u"


def mix(step: int, state: int = STATE) -> str:
    """Three instructions or so, on the next of the variables."""
    first, second, third = (f"v{(step + offset) % state}" for offset in (0, -1, state // 2 + 1))
    return f"{first} = ({first} + {second}) ^ ({third} >> {step % 13 + 1}) ^ {constant(step)};"


def kernel(body: Iterable[str], state: int = STATE, name: str = "generated") -> str:
    return "\n".join([
        f"kernel void {name}(global uint *data, uint limit) {{",
        "global uint *own = data + get_global_id(0);",
        *(f"uint v{index} = own[{index * 64}];" for index in range(state)),
        *body,
        *(f"own[{index * 64}] = v{index};" for index in range(state)),
        "}\n"])


def branch(step: int, state: int = STATE) -> str:
    """An if with a store, so that it stays a branch. Every fourth is uniform."""
    tested = f"v{(step + 3) % state}" if step % 4 else "limit"
    return (f"if ({tested} < {constant(step)}) {{ {mix(step, state)} own[{step % 61}] = {step}; }}"
            f" else {{ {mix(step + 1, state)} }}")


def straight(size: int) -> str:
    return kernel(mix(step) for step in range(size // 3))


def branchy(size: int) -> str:
    return kernel(branch(step) for step in range(size // 14))


def nest(size: int, depth: int, opening: Callable[[int], str]) -> str:
    steps = size // 6 // depth
    lines: List[str] = []
    for level in range(2 * depth):
        lines += [mix(level * steps + step) for step in range(steps)]
        lines.append(opening(level) if level < depth else f"own[{level}] = v0; }}")
    return kernel(lines)


def open_if(level: int) -> str:
    return f"if (v{level % STATE} < {constant(level)}) {{"


def open_loop(level: int) -> str:
    bound = f"v{level % STATE}" if level % 2 else "limit"
    return f"for (uint i{level} = 0; i{level} < {bound}; i{level}++) {{ v1 += i{level};"


def nested_ifs(size: int) -> str:
    """The depth and the code at each level both grow, as the root of the size."""
    return nest(size, isqrt(size * 2 // 5), open_if)


def nested_loops(size: int) -> str:
    return nest(size, isqrt(size * 2 // 5), open_loop)


def deepening_ifs(size: int) -> str:
    """Only the depth grows, and each level keeps a mask alive through those inside it."""
    return nest(size, size // 100, open_if)


def deepening_loops(size: int) -> str:
    return nest(size, size // 100, open_loop)


def spilling(size: int) -> str:
    """The number of live values grows with the code."""
    state = PAST_THE_REGISTERS * size // 3000
    return kernel((mix(step, state) for step in range(state)), state)


def spilling_branchy(size: int) -> str:
    """Too many values are live across every block."""
    steps = range(size // 18)
    return kernel((branch(step * 7, PAST_THE_REGISTERS) for step in steps), PAST_THE_REGISTERS)


def spilling_widening(size: int) -> str:
    """The live values and the blocks that they cross both grow with the code."""
    state = size // 30
    return kernel((branch(step * 7, state) for step in range(state)), state)


def switch(size: int) -> str:
    def cases() -> Iterator[str]:
        yield "switch (v0) {"
        for step in range(size // 16):
            yield f"case {step * 3}: {mix(step)} own[{step % 61}] = {step}; break;"
        yield "}"
    return kernel(cases())


def accesses(size: int) -> str:
    return kernel(f"v{step % STATE} += own[{step * 5}]; "
                  f"own[{step * 3 + 1}] = v{(step + 3) % STATE};" for step in range(size // 6))


def early_exits(size: int) -> str:
    return kernel(f"{mix(step)} own[{step % 61}] = v2; if (v{step % STATE} == {step}) return;"
                  for step in range(size // 12))


def calls(size: int) -> str:
    """Chains in which each function calls the one before. They grow in length and in number."""
    length = isqrt(size // 5)
    functions = [f"uint f{chain}_{link}(uint a, uint b) {{ return a * "
                 + (f"f{chain}_{link - 1}(b ^ {constant(chain + link)}, a + (b >> 3)); }}\n"
                    if link else "b; }\n")
                 for chain in range(length) for link in range(length)]
    return "".join(functions) + kernel(f"v{chain % STATE} += f{chain}_{length - 1}(v1, v2);"
                                       for chain in range(length))


def many_kernels(count: int, size: int) -> str:
    return "".join(kernel((branch(index + step) for step in range(size // 14)), name=f"k{index}")
                   for index in range(count))


SHAPES: Dict[str, Callable[[int], str]] = {
    shape.__name__.replace("_", "-"): shape
    for shape in (straight, branchy, nested_ifs, nested_loops, spilling, spilling_branchy, switch,
                  early_exits, accesses, calls, deepening_ifs, deepening_loops, spilling_widening)}
