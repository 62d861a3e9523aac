#!/usr/bin/env python3
"""Measures how Cruller's cost grows with the code, and how it falls with a second core.

Time is a whole process's, and the least of several runs, as a busy machine only ever adds to it.
The sizes take turns.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from typing import List

from compilers import Cruller, argument_parser, cost_of, peak_megabytes, report_goal
from corpus import Program
from scaling_kernels import SHAPES, many_kernels

TARGETS = ["gfx1100", "xe-lp"]
SIZES = [1000, 10000, 100000]
MOST_GROWTH = 12
LEAST_SPEEDUP = 1.6
KERNELS, KERNEL_SIZE = 64, 2000


def cpu_seconds(command: List[str]) -> float:
    cost = cost_of(command)
    if cost.error:
        sys.exit(f"{' '.join(command)}: {cost.error}")
    return cost.seconds


def wall_seconds(command: List[str]) -> float:
    start = time.perf_counter()
    cpu_seconds(command)
    return time.perf_counter() - start


def steepest(figures: List[float]) -> float:
    return max(larger / smaller for smaller, larger in zip(figures, figures[1:]))


class Scaling:
    def __init__(self, build: Path, folder: Path, rounds: int):
        self.cruller, self.folder, self.rounds = Cruller(build), folder, rounds

    def command(self, target: str, name: str, text: str, binary: str, *options: str) -> List[str]:
        source = self.folder / f"{name}.cl"
        source.write_text(text)
        return self.cruller.command(target, Program(name, source, []), self.folder / binary,
                                    *options)

    def growth(self, target: str, shape: str) -> float:
        """Prints a row. Returns the most that ten times the code multiplied time or memory by."""
        commands = [self.command(target, str(size), SHAPES[shape](size), f"{size}.bin")
                    for size in SIZES]
        megabytes = [peak_megabytes(command) for command in commands]
        rounds = [[cpu_seconds(command) for command in commands] for _ in range(self.rounds)]
        seconds = [min(runs) for runs in zip(*rounds)]
        print(f"{shape:18}"
              + "".join(f"{self.cruller.instructions(self.folder / f'{size}.bin'):8}"
                        for size in SIZES)
              + "".join(f"{each * 1e3:8.1f}" for each in seconds) + f"{steepest(seconds):8.1f}"
              + "".join(f"{each:6.0f}" for each in megabytes) + f"{steepest(megabytes):8.1f}",
              flush=True)
        return max(steepest(seconds), steepest(megabytes))

    def grow(self, target: str, shapes: List[str]) -> None:
        print(f"\n{target:18}{'instructions':>24}{'CPU time, ms':>24}{'growth':>8}"
              f"{'memory, MB':>18}{'growth':>8}")
        growth, shape = max((self.growth(target, shape), shape) for shape in shapes)
        report_goal(f"Ten times the code costs at most {growth:.1f} times as much, in {shape}",
                    f"{MOST_GROWTH}", growth <= MOST_GROWTH)

    def share_out(self, target: str) -> bool:
        """Returns whether the bytes are the same."""
        text = many_kernels(KERNELS, KERNEL_SIZE)
        commands = [self.command(target, "many", text, f"{threads}.bin", f"-j{threads}")
                    for threads in (1, 2)]
        rounds = [[wall_seconds(command) for command in commands] for _ in range(self.rounds)]
        one, two = (min(runs) for runs in zip(*rounds))
        is_same = (self.folder / "1.bin").read_bytes() == (self.folder / "2.bin").read_bytes()
        report_goal(f"{KERNELS} kernels take {one * 1e3:.0f} ms on one thread and {two * 1e3:.0f} "
                    f"on two: {one / two:.2f} times faster, with "
                    f"{'the same' if is_same else 'OTHER'} bytes", f"{LEAST_SPEEDUP}, the same",
                    is_same and one / two >= LEAST_SPEEDUP)
        return is_same


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--target", action="append", help=f"default: {' and '.join(TARGETS)}")
    parser.add_argument("--rounds", type=int, default=7, help="timed runs of each program")
    parser.add_argument("shapes", nargs="*", help=f"only these of: {', '.join(SHAPES)}")
    arguments = parser.parse_args()
    if not set(arguments.shapes) <= set(SHAPES) or arguments.rounds < 1:
        parser.error("no such shape, or no rounds")
    is_deterministic = True
    with tempfile.TemporaryDirectory() as folder:
        scaling = Scaling(arguments.build, Path(folder), arguments.rounds)
        for target in arguments.target or TARGETS:
            scaling.grow(target, arguments.shapes or list(SHAPES))
            if len(os.sched_getaffinity(0)) < 2:
                print("With one processor, the gain from a second can't be measured")
            else:
                is_deterministic &= scaling.share_out(target)
    sys.exit(0 if is_deterministic else 1)


if __name__ == "__main__":
    main()
