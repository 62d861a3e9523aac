"""The ways to run a kernel.

A way is options for `cruller run`, or "pocl", "clang" or "igc-TARGET" and its options.
"llvm CLANG TRIPLE LEVEL" before options for `cruller run` runs the LLVM IR that this clang makes.
"""

import functools
import random
import re

from cli import harness

from .generator import generate
from .tree import source_text

REFERENCE = "--interpret -O0"
OPTIMISED = "--interpret --verify"

# What a peer lacks. PoCL 3.1's work-items share their copy of a structure argument, so it can't be
# written to.
UNSUITED = {"pocl": r"printf|sub_group|cl_khr_fp16|CL2|  Settings settings",
            "clang": r"printf|sub_group|async", "llvm": r"printf|sub_group"}


@functools.cache
def other_targets():
    """Those that only resemble one of the families."""
    lines = harness.execute([harness.CRULLER, "targets"]).stdout.splitlines()
    return [name for name, *_ in map(str.split, lines) if name not in harness.FAMILIES]


def has_doubles(way):
    return "xe-lp" not in way


def target_ways(target, rng):
    """As users compile, with few registers, and unoptimised."""
    base = f"--target {target} --verify"
    fewest = harness.fewest_registers(target)
    limit = f" --max-registers={rng.choice([fewest, rng.randint(fewest, 4 * fewest)])}"
    shapes = [""]
    if harness.is_intel(target):
        shapes = [simd + flags for simd in ("", " --simd=8", " --simd=16", " --simd=32")
                  for flags in ("", " --max-flags=1", " --max-flags=2")]
    else:
        shapes += [""] * 8 + [" --force-waits"]
    # In OpenCL C 2.0 the pointers to private memory are generic.
    return [base, base + limit + rng.choice(["", " -cl-std=CL2.0"]) + rng.choice(shapes),
            f"{base} -O0" + rng.choice(["", f" --max-registers={fewest}"]) + rng.choice(shapes)]


def every_way(seed, targets):
    rng = random.Random(seed)
    return [OPTIMISED] + [way for target in targets for way in target_ways(target, rng)]


def one_way_each(seed):
    """For each family of targets, and now and then for another chip."""
    rng = random.Random(seed)
    targets = list(harness.FAMILIES) + [rng.choice(other_targets())] * (seed % 8 == 0)
    ways = [rng.choices(target_ways(target, rng), [5, 3, 1])[0] for target in targets]
    # The checks cost a third as much again, so the targets take turns at them.
    return [way if index == seed % len(ways) else way.replace(" --verify", "")
            for index, way in enumerate(ways)]


def programs_for(seed, ways):
    """The seed's program, its text and its ways; and a twin without doubles, if one is needed."""
    program = generate(seed, any(map(has_doubles, ways)))
    source = source_text(program)
    others = [way for way in ways if "cl_khr_fp64" in source and not has_doubles(way)]
    yield program, source, [way for way in ways if way not in others]
    if others:
        yield from programs_for(seed, others)


def name_of(way):
    """The target or the peer."""
    words = way.split()
    return words[1] if words[0] == "--target" else words[0].removeprefix("--")


def suits(way, source):
    return name_of(way) not in UNSUITED or not re.search(UNSUITED[name_of(way)], source)
