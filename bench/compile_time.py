#!/usr/bin/env python3
"""Compiles programs with Cruller and with the vendor's compiler, and compares their CPU time.

Time is a whole process's, user and system, with its threads and children. The two compilers take
turns, so that a busy machine slows both, and each counts with the least of as many runs as the
other. A program that only the peer accepts is listed. Unless it needs something that Cruller is
known to lack, the exit status is then 1.
"""

import math
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Dict, List, NamedTuple, Optional

import corpus
from compilers import (STOPPED, Cruller, Peer, argument_parser, chosen, cost_of, peak_megabytes,
                       report_goal, report_refusal)
from corpus import Program

TARGETS = ["gfx1100", "xe-lp"]
MOST_RUNS, ENOUGH_SECONDS = 3, 1.5  # a slow peer gets fewer runs
LARGE_INSTRUCTIONS = 5000  # in our code
# The least geometric mean, and the least for any one program.
GOALS = {"benchmark": (50, 25), "everyday": (100, 0)}


class Timing(NamedTuple):
    name: str
    ours: float
    theirs: float
    was_stopped: bool
    instructions: int
    our_megabytes: float
    their_megabytes: float
    size_ratio: Optional[float]  # our code's bytes over the peer's

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


class Race:
    def __init__(self, cruller: Cruller, peer: Peer, folder: Path):
        self.cruller, self.peer, self.binary = cruller, peer, folder / "ours"
        self.refused_by_peer: List[str] = []
        self.has_failed = False
        empty = Program("empty", folder / "empty.cl", [])
        empty.source.write_text("kernel void empty(void) {}\n")
        self.start_up = self.time(empty) or sys.exit("an empty kernel does not compile")

    def time(self, program: Program) -> Optional[Timing]:
        command = self.cruller.command(self.peer.target, program, self.binary)
        ours: List[float] = []
        theirs: List[float] = []
        while len(theirs) < MOST_RUNS and sum(theirs) < ENOUGH_SECONDS:
            their_cost = self.peer.compile(program)
            if their_cost.error and not their_cost.was_stopped:
                self.refused_by_peer.append(program.name)
                return None
            our_cost = cost_of(command)
            if our_cost.error:
                self.has_failed |= not report_refusal(program, our_cost)
                return None
            ours.append(our_cost.seconds)
            theirs.append(their_cost.seconds)
        return Timing(program.name, min(ours), min(theirs), their_cost.was_stopped,
                      self.cruller.instructions(self.binary), peak_megabytes(command),
                      their_cost.megabytes, self.size_ratio(program))

    def size_ratio(self, program: Program) -> Optional[float]:
        """None for a program without kernels, or if the peer was stopped."""
        ours = self.cruller.code_bytes(self.peer.target, self.binary)
        theirs = self.peer.binary(program)
        return ours / self.cruller.code_bytes(self.peer.target, theirs) if ours and theirs else None

    def time_and_print(self, programs: List[Program]) -> List[Timing]:
        timings = []
        for timing in filter(None, map(self.time, programs)):
            print(f"{timing.name:28}{timing.instructions:13}{timing.ours * 1e3:10.2f}"
                  f"{timing.theirs * 1e3:10.0f}{timing.ratio:8.0f}"
                  f"{(timing.theirs - self.start_up.theirs) / timing.ours:15.0f}"
                  f"{timing.our_megabytes:7.0f} /{timing.their_megabytes:5.0f}"
                  + (f"{timing.size_ratio:11.2f}" if timing.size_ratio else "")
                  + (f"  {STOPPED}" if timing.was_stopped else ""), flush=True)
            timings.append(timing)
        return timings


def summarise(groups: Dict[str, List[Timing]], start_up: float) -> None:
    """Start-up comes off the totals, as for some one program nothing would be left."""
    print(f"\n{'ratios':12}{'programs':>9}{'geometric mean':>16}{'least':>7}{'of totals':>11}"
          f"{'less start-up':>15}{'our most MB':>13}{'code size':>11}")
    everything = [timing for group in groups.values() for timing in group]
    sizes = {"small": [each for each in everything if each.instructions < LARGE_INSTRUCTIONS],
             "large": [each for each in everything if each.instructions >= LARGE_INSTRUCTIONS]}
    for name, group in {**groups, **sizes}.items():
        if group:
            ratios = [each.ratio for each in group]
            size_ratios = [each.size_ratio for each in group if each.size_ratio]
            size = geometric_mean(size_ratios) if size_ratios else math.nan
            ours, theirs = sum(each.ours for each in group), sum(each.theirs for each in group)
            print(f"{name:12}{len(group):9}{geometric_mean(ratios):16.0f}{min(ratios):7.0f}"
                  f"{theirs / ours:11.0f}{(theirs - len(group) * start_up) / ours:15.0f}"
                  f"{max(each.our_megabytes for each in group):13.0f}{size:11.2f}")


def compare(race: Race, collections: Dict[str, List[Program]]) -> bool:
    peer = race.peer
    print(f"\n{peer.target + ', CPU time':28}{'instructions':>13}{'ours, ms':>10}"
          f"{peer.name:>10}{'ratio':>8}{'less start-up':>15}{'MB':>14}{'code size':>11}")
    print(f"{'an empty kernel':41}{race.start_up.ours * 1e3:10.2f}"
          f"{race.start_up.theirs * 1e3:10.0f}", flush=True)
    groups = {name: race.time_and_print(programs) for name, programs in collections.items()}
    summarise(groups, race.start_up.theirs)
    print(f"{peer.name} refuses: {', '.join(race.refused_by_peer) or 'none'}")
    for name, (mean_goal, least_goal) in GOALS.items():
        if groups[name]:
            mean = geometric_mean(each.ratio for each in groups[name])
            worst = min(groups[name], key=lambda each: each.ratio)
            report_goal(f"{peer.target}, {name} programs: {mean:.0f} times less time than "
                        f"{peer.name}, and at least {worst.ratio:.0f} ({worst.name})",
                        f"{mean_goal}" + (f" and {least_goal}" if least_goal else ""),
                        mean >= mean_goal and worst.ratio >= least_goal)
    return not race.has_failed


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--target", action="append", help=f"default: {', '.join(TARGETS)}")
    parser.add_argument("--hashcat", type=int, default=0, metavar="N",
                        help="also one hashcat program in N")
    parser.add_argument("names", nargs="*", help="only these programs")
    arguments = parser.parse_args()
    measured = corpus.measured(arguments.build / "corpus", arguments.hashcat)
    wanted = chosen(parser, [each for group in measured.values() for each in group],
                    arguments.names)
    collections = {name: [each for each in group if each in wanted]
                   for name, group in measured.items()}
    with tempfile.TemporaryDirectory() as folder:
        accepted = [compare(Race(Cruller(arguments.build),
                                 Peer(target, arguments.build, arguments.cache), Path(folder)),
                            collections) for target in arguments.target or TARGETS]
    sys.exit(0 if all(accepted) else 1)


if __name__ == "__main__":
    main()
