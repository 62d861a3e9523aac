#!/usr/bin/env python3
"""Compiles every hashcat program for gfx1100, and a sample under --verify for each generation.

It holds memory to a limit, and CPU time for each emitted instruction to a multiple of the benchmark
set's: that set's total time over its total instructions. The peer is asked only about programs that
we refuse. Exits with 1 if it accepts one of them.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import List, NamedTuple, Optional

import corpus
from compilers import Cruller, Peer, argument_parser, chosen, cost_of, report_goal
from corpus import Program

TARGET = "gfx1100"
VERIFIED_TARGETS = ["gfx1100", "gfx900", "xe-lp", "gen9"]
MOST_MEGABYTES, MOST_SLOWDOWN = 1000, 3
RUNS = 3  # of the benchmark set, and of any program that seems too slow
LISTED = 10


class Result(NamedTuple):
    name: str
    seconds: float
    megabytes: float
    instructions: int

    @property
    def pace(self) -> float:
        return self.seconds / max(self.instructions, 1)


class Sweep:
    def __init__(self, build: Path, cache: Optional[Path], folder: Path):
        self.cruller, self.build, self.cache = Cruller(build), build, cache
        self.binary = folder / "ours"
        self.failures = 0

    def note_refusal(self, target: str, program: Program, error: str) -> None:
        peer = Peer(target, self.build, self.cache)
        if peer.refuses(program):
            print(f"  {target} {program.name}: {peer.name} refuses it too", flush=True)
        else:
            print(f"FAILED: {target} {program.name}: {error}", flush=True)
            self.failures += 1

    def measure(self, program: Program, fast_enough: float = 0) -> Optional[Result]:
        command = self.cruller.command(TARGET, program, self.binary)
        cost = cost_of(command)
        if cost.error:
            self.note_refusal(TARGET, program, cost.error)
            return None
        result = Result(program.name, cost.seconds, cost.megabytes,
                        self.cruller.instructions(self.binary))
        for _ in range(RUNS - 1):
            if result.pace > fast_enough:
                result = result._replace(seconds=min(result.seconds, cost_of(command).seconds))
        return result

    def compile_all(self, programs: List[Program]) -> None:
        usual = list(filter(None, map(self.measure, corpus.benchmark(self.build / "corpus"))))
        pace = sum(each.seconds for each in usual) / sum(each.instructions for each in usual)
        print(f"\nThe benchmark set takes {pace * 1e6:.2f} microseconds an instruction", flush=True)
        attempts = [self.measure(program, MOST_SLOWDOWN * pace) for program in programs]
        results = list(filter(None, attempts))
        report_goal(f"{len(results)} of {len(programs)} hashcat programs compile for {TARGET}, in "
                    f"{sum(each.seconds for each in results):.0f} s; clang accepts {self.failures} "
                    "of the others", "none", not self.failures)
        if results:
            report_costs(results, pace)

    def verify(self, target: str, programs: List[Program]) -> None:
        passed, failures_before = 0, self.failures
        for program in programs:
            error = cost_of(self.cruller.command(target, program, self.binary, "--verify")).error
            if error:
                self.note_refusal(target, program, error)
            passed += not error
        report_goal(f"{passed} of {len(programs)} compile under --verify for {target}",
                    "all that the peer accepts", self.failures == failures_before)


def report_costs(results: List[Result], pace: float) -> None:
    by_memory = sorted(results, key=lambda each: -each.megabytes)
    by_pace = sorted(results, key=lambda each: -each.pace)
    print(f"{'the slowest, and the largest':30}{'ms':>8}{'MB':>7}{'instructions':>14}{'pace':>7}")
    for each in by_pace[:LISTED] + by_memory[:LISTED // 2]:
        print(f"{each.name:30}{each.seconds * 1e3:8.0f}{each.megabytes:7.0f}{each.instructions:14}"
              f"{each.pace / pace:7.1f}")
    report_goal(f"Memory: at most {by_memory[0].megabytes:.0f} MB", f"{MOST_MEGABYTES}",
                by_memory[0].megabytes <= MOST_MEGABYTES)
    slow = sum(each.pace > MOST_SLOWDOWN * pace for each in results)
    report_goal(f"Time an instruction: {median(each.pace for each in results) / pace:.1f} times "
                f"the benchmark set's at the median and {by_pace[0].pace / pace:.1f} at most; "
                f"{slow} programs are over {MOST_SLOWDOWN}", "none", not slow)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N",
                        help="compile one program in N, or with 0 none")
    parser.add_argument("--verify-every", type=int, default=10, metavar="N", help="likewise")
    parser.add_argument("names", nargs="*", help="only among these programs")
    arguments = parser.parse_args()
    programs = chosen(parser, corpus.hashcat(arguments.build / "corpus"), arguments.names)
    with tempfile.TemporaryDirectory() as folder:
        sweep = Sweep(arguments.build, arguments.cache, Path(folder))
        if arguments.every:
            sweep.compile_all(programs[::arguments.every])
        for target in VERIFIED_TARGETS if arguments.verify_every else []:
            sweep.verify(target, programs[::arguments.verify_every])
    sys.exit(1 if sweep.failures else 0)


if __name__ == "__main__":
    main()
