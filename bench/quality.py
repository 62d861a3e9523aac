#!/usr/bin/env python3
"""Runs the vendor's binary of each kernel of the suite, and ours, in the same simulator.

Both get the same inputs and must leave the same outputs. Instructions are those that waves execute.
For Intel they are those that threads execute, divided by the work-items of the launch, so a wider
SIMD counts for less. Cycles are the simulator's estimate. Exits with 1 if a kernel does not
compile, faults, or disagrees with its peer.
"""

import functools
import json
import math
import shlex
import subprocess
import sys
import tempfile
from array import array
from pathlib import Path
from statistics import geometric_mean
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

import suite
from compilers import Cruller, Peer, argument_parser, chosen, report_goal
from reference import INTEL_TARGETS
from suite import Buffer, Case

TARGETS = ["gfx1100", "gfx900", "xe-lp"]
AMD_COLUMNS = {"vgprs": "VGPRs", "max_waves": "waves", "scratch_bytes": "scratch"}
INTEL_COLUMNS = {"simd": "SIMD", "grfs": "GRFs", "spilled_grfs": "spilled"}
MOST_AMD_MEAN, MOST_AMD_RATIO, MOST_INTEL_MEAN = 1.00, 1.25, 1.05
# Compilers may fuse and approximate differently. Where a sum cancels, its error is that of its
# terms, so the tolerance has a part that scales with the buffer's largest value.
RELATIVE_TOLERANCE, TOLERANCE_OF_LARGEST = 1e-5, 2e-6


class Failure(Exception):
    pass


class Run(NamedTuple):
    figures: Dict[str, Any]  # the kernel's statistics, but with what was executed
    buffers: Dict[int, Buffer]  # by the argument's position


class Comparison(NamedTuple):
    name: str
    ours: Dict[str, Any]
    theirs: Dict[str, Any]

    def ratio(self, key: str) -> float:
        return float(self.ours[key] / self.theirs[key])


def first_difference(ours: Buffer, theirs: Buffer) -> Optional[int]:
    if ours.tobytes() == theirs.tobytes():
        return None
    is_float = ours.typecode == "f"
    largest = max((abs(value) for value in theirs if math.isfinite(value)), default=0)
    for index, (a, b) in enumerate(zip(ours, theirs)):
        if a != b and not (is_float and math.isclose(a, b, rel_tol=RELATIVE_TOLERANCE,
                                                     abs_tol=TOLERANCE_OF_LARGEST * largest)):
            return index
    return None


def check_outputs(case: Case, ours: Run, theirs: Run) -> None:
    if all(buffer == case.arguments[position] for position, buffer in theirs.buffers.items()):
        raise Failure("the peer's binary changes no buffer")
    for position, buffer in theirs.buffers.items():
        index = first_difference(ours.buffers[position], buffer)
        if index is not None:
            raise Failure(f"element {index} of argument {position} is "
                          f"{ours.buffers[position][index]}, and {buffer[index]} from the peer")


class Runner:
    """Compares kernels for one target. Its files are TARGET/NAME.* in the folder."""

    def __init__(self, cruller: Cruller, target: str, folder: Path, options: Sequence[str] = (),
                 keeps: bool = False):
        self.cruller, self.target, self.options, self.keeps = cruller, target, options, keeps
        self.folder = folder / target
        self.folder.mkdir(parents=True, exist_ok=True)
        self.compiled: Dict[str, Path] = {}
        self.statistics = functools.lru_cache(maxsize=None)(cruller.kernels)
        self.commands: List[str] = []

    def execute(self, side: str, command: List[str]) -> str:
        self.commands.append(shlex.join(command))
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            raise Failure(f"{side}: {result.stderr.strip() or result.returncode}")
        return result.stdout

    def our_binary(self, case: Case) -> Path:
        if case.program.name not in self.compiled:
            binary = self.folder / f"{case.program.name}.bin"
            self.execute("ours", self.cruller.command(self.target, case.program, binary,
                                                      *self.options))
            self.compiled[case.program.name] = binary
        return self.compiled[case.program.name]

    def run(self, case: Case, binary: Path, side: str) -> Run:
        stem = f"{self.folder}/{case.name}"
        command = [self.cruller.path, "run", "-j1", str(binary), f"--kernel={case.kernel}",
                   f"--global={case.global_size}", f"--local={case.local_size}",
                   f"--profile={stem}.{side}.json"]
        buffers = {}
        for position, value in enumerate(case.arguments):
            if isinstance(value, array):
                Path(f"{stem}.{position}.in").write_bytes(value.tobytes())
                command += [f"--arg={position}=@{stem}.{position}.in",
                            f"--save={position}={stem}.{position}.{side}"]
                buffers[position] = array(value.typecode)
            else:
                command.append(f"--arg={position}={value}")
        if self.keeps:
            Path(f"{stem}.{side}.s").write_text(
                self.execute(side, [self.cruller.path, "disasm", str(binary)]))
        self.execute(side, command)
        for position, buffer in buffers.items():
            buffer.frombytes(Path(f"{stem}.{position}.{side}").read_bytes())
        profile = json.loads(Path(f"{stem}.{side}.json").read_text())
        if self.target in INTEL_TARGETS:
            profile["instructions"] /= math.prod(profile["global"])
        return Run({**self.statistics(binary)[case.kernel], **profile}, buffers)

    def compare(self, case: Case, peer: Peer) -> Comparison:
        their_binary = peer.binary(case.program)
        if not their_binary:
            raise Failure(f"peer: {peer.error(case.program)}")
        theirs = self.run(case, their_binary, "peer")
        ours = self.run(case, self.our_binary(case), "ours")
        check_outputs(case, ours, theirs)
        return Comparison(case.name, ours.figures, theirs.figures)


def print_row(result: Comparison, columns: Dict[str, str], decimals: int) -> None:
    ours, theirs = result.ours, result.theirs
    print(f"{result.name:15}{ours['instructions']:8.{decimals}f} /"
          f"{theirs['instructions']:8.{decimals}f}{result.ratio('instructions'):6.2f}"
          f"{ours['cycles']:9} /{theirs['cycles']:8}{result.ratio('cycles'):6.2f}"
          + "".join(f"{ours[key]:6} /{theirs[key]:4}" for key in columns), flush=True)


def summarise(results: List[Comparison], peer: Peer) -> None:
    for key in ("instructions", "cycles"):
        mean = geometric_mean(result.ratio(key) for result in results)
        worst = max(results, key=lambda result: result.ratio(key))
        over = sum(result.ratio(key) > MOST_AMD_RATIO for result in results)
        finding = (f"{peer.target} {key}: {mean:.3f} times {peer.name}'s over {len(results)} "
                   f"kernels; {over} over {MOST_AMD_RATIO}, at worst {worst.ratio(key):.2f} "
                   f"({worst.name})")
        if peer.target not in INTEL_TARGETS:
            report_goal(finding, f"{MOST_AMD_MEAN:.2f}, none over",
                        mean <= MOST_AMD_MEAN and not over)
        elif key == "instructions":
            report_goal(finding, f"{MOST_INTEL_MEAN}", mean <= MOST_INTEL_MEAN)
        else:
            print(finding)


def compare_all(runner: Runner, peer: Peer, cases: List[Case]) -> bool:
    is_intel = peer.target in INTEL_TARGETS
    columns = INTEL_COLUMNS if is_intel else AMD_COLUMNS
    print(f"\n{peer.target}, ours / {peer.name}\n{'instructions':>33}"
          f"{'cycles':>25}{'':6}" + "".join(f"{title:>12}" for title in columns.values()))
    results = []
    for case in cases:
        try:
            results.append(runner.compare(case, peer))
            print_row(results[-1], columns, 2 if is_intel else 0)
        except Failure as failure:
            print(f"{case.name:15}FAILED: {failure}", flush=True)
    if results:
        summarise(results, peer)
    if runner.keeps:
        (runner.folder / "commands.sh").write_text("\n".join(runner.commands) + "\n")
    return len(results) == len(cases)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--target", action="append", help=f"default: {', '.join(TARGETS)}")
    parser.add_argument("--options", default="", help="more options for Cruller")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="leave the inputs, outputs, commands and both listings there")
    parser.add_argument("names", nargs="*", help="only these kernels")
    arguments = parser.parse_args()
    cases = chosen(parser, suite.cases(arguments.build / "corpus"), arguments.names)
    agreed = []
    with tempfile.TemporaryDirectory() as scratch:
        for target in arguments.target or TARGETS:
            runner = Runner(Cruller(arguments.build), target, arguments.keep or Path(scratch),
                            shlex.split(arguments.options), bool(arguments.keep))
            peer = Peer(target, arguments.build, arguments.cache)
            agreed.append(compare_all(runner, peer, cases))
    sys.exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
