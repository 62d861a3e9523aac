#!/usr/bin/env python3
"""Compiles the benchmark set with Cruller and with Intel's ocloc, and compares cost and code.

Time is a whole process's CPU time. ocloc is asked for stateless addressing, which is what Cruller
emits. Exits with 1 if the goal is missed.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, Dict, List, NamedTuple

import corpus
from compile_time import LEAST_SPEEDUP, OUR_RUNS_PER_ROUND, cpu_seconds, output_of
from reference import INTEL_TARGETS, ocloc

STATELESS = "-cl-intel-greater-than-4GB-buffer-required"
COLUMNS = {"instructions": "instructions", "simd": "SIMD", "spilled_grfs": "spilled GRFs",
           "scratch_bytes": "scratch"}

Kernels = Dict[str, Dict[str, Any]]


class Comparison(NamedTuple):
    speedup: float
    ours: Kernels
    theirs: Kernels


def kernels_of(cruller: str, binary: Path) -> Kernels:
    kernels = json.loads(output_of([cruller, "stats", "--json", str(binary)]))["kernels"]
    return {kernel["name"]: kernel for kernel in kernels}


def compare(program: corpus.Program, target: str, cruller: str, folder: Path) -> Comparison:
    ours, theirs = folder / "ours", folder / "theirs"
    command = [cruller, "-w", f"--target={target}", *program.options, str(program.source),
               "-o", str(ours)]
    our_time = median(cpu_seconds(command) for _ in range(OUR_RUNS_PER_ROUND))
    their_time = cpu_seconds(ocloc(target, program.source, [STATELESS, *program.options], theirs))
    print(f"{program.name:14}{our_time * 1e3:9.2f}{their_time * 1e3:9.0f}"
          f"{their_time / our_time:8.0f}x", flush=True)
    return Comparison(their_time / our_time, kernels_of(cruller, ours), kernels_of(cruller, theirs))


def summarise(results: List[Comparison]) -> bool:
    print(f"\n{'ours / IGC':22}" + "".join(f"{title:>13}  " for title in COLUMNS.values()))
    ratios = []
    for result in results:
        for name, ours in result.ours.items():
            theirs = result.theirs[name]
            print(f"{name:22}" + "".join(f"{ours[key]:7} /{theirs[key]:6}" for key in COLUMNS))
            ratios.append(ours["instructions"] / ours["simd"] * theirs["simd"]
                          / theirs["instructions"])
    speedup = geometric_mean(result.speedup for result in results)
    print(f"\nInstructions for each lane, geometric mean: {geometric_mean(ratios):.2f} times IGC's")
    print(f"CPU time, geometric mean: {speedup:.1f} times less than ocloc's "
          f"(goal: at least {LEAST_SPEEDUP}{'' if speedup >= LEAST_SPEEDUP else '; MISSED'})")
    return speedup >= LEAST_SPEEDUP


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--target", choices=INTEL_TARGETS, help="only this target")
    parser.add_argument("names", nargs="*", help="only these programs")
    arguments = parser.parse_args()
    programs = [program for program in corpus.benchmark(arguments.build / "corpus")
                if not arguments.names or program.name in arguments.names]
    if len(programs) < len(arguments.names):
        parser.error("no such program")
    cruller = str(arguments.build.resolve() / "cruller")
    goals = []
    for target in [arguments.target] if arguments.target else INTEL_TARGETS:
        print(f"\n{target:14}{'CPU time, ms':>18}")
        print(f"{'program':14}{'ours':>9}{'ocloc':>9}{'ratio':>9}")
        with tempfile.TemporaryDirectory() as folder:
            goals.append(summarise([compare(program, target, cruller, Path(folder))
                                    for program in programs]))
    sys.exit(0 if all(goals) else 1)


if __name__ == "__main__":
    main()
