#!/usr/bin/env python3
"""Compiles the benchmark set with Cruller and with clang -O3, and compares cost and code.

Time is a whole process's CPU time, user and system, with its threads and children. The two
compilers take turns, so that a busy machine slows both. Exits with 1 if a goal is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, Dict, List, NamedTuple, Sequence

import corpus
from reference import CLANG, device_library

LEAST_SPEEDUP = 20
MOST_MEGABYTES = 200
MOST_CODE_RATIO = 2
OUR_RUNS_PER_ROUND = 7  # ours are short, so single ones scatter more


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    code_bytes: int
    kernels: Dict[str, Dict[str, Any]]


class Comparison(NamedTuple):
    name: str
    ours: Measurement
    clang: Measurement


def output_of(command: Sequence[str]) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{' '.join(command)}\n{result.stderr}")
    return result.stdout


def cpu_seconds(command: List[str]) -> float:
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return float(usage.ru_utime + usage.ru_stime)


def peak_megabytes(command: List[str]) -> float:
    """By way of time(1), as a child of Python would start with Python's own peak."""
    return int(output_of(["time", "-f", "%M", "-o", "/dev/stdout", *command])) * 1024 / 1e6


def code_bytes(binary: str) -> int:
    """Of every function: clang leaves large ones as calls, outside any kernel's own symbol."""
    symbols = [line.split() for line in output_of(["llvm-nm-22", "-S", binary]).splitlines()]
    return sum(int(symbol[1], 16) for symbol in symbols if len(symbol) == 4 and symbol[2] in "Tt")


def describe(cruller: str, binary: str, times: List[float], megabytes: float) -> Measurement:
    kernels = json.loads(output_of([cruller, "stats", "--json", binary]))["kernels"]
    return Measurement(median(times), megabytes, code_bytes(binary),
                       {kernel["name"]: kernel for kernel in kernels})


def compare(program: corpus.Program, cruller: str, clang: List[str], rounds: int,
            folder: str) -> Comparison:
    ours = [cruller, "-w", *program.options, str(program.source), "-o", f"{folder}/ours.hsaco"]
    theirs = [*clang, *program.options, str(program.source), "-o", f"{folder}/clang.hsaco"]
    our_peak, their_peak = peak_megabytes(ours), peak_megabytes(theirs)  # also warms the caches
    our_times: List[float] = []
    their_times: List[float] = []
    for _ in range(rounds):
        their_times.append(cpu_seconds(theirs))
        our_times += [cpu_seconds(ours) for _ in range(OUR_RUNS_PER_ROUND)]
    result = Comparison(program.name, describe(cruller, ours[-1], our_times, our_peak),
                        describe(cruller, theirs[-1], their_times, their_peak))
    if result.ours.kernels.keys() != result.clang.kernels.keys():
        sys.exit(f"{program.name}: the two binaries do not have the same kernels")
    return result


def print_program(result: Comparison) -> None:
    ours, clang = result.ours, result.clang
    print(f"{result.name:14}{ours.seconds * 1e3:9.2f}{clang.seconds * 1e3:9.0f}"
          f"{clang.seconds / ours.seconds:8.0f}x{ours.megabytes:9.1f}{clang.megabytes:7.0f}"
          f"{ours.code_bytes:11}{clang.code_bytes:9}{ours.code_bytes / clang.code_bytes:7.2f}",
          flush=True)


def print_kernels(results: List[Comparison]) -> None:
    columns = {"code_bytes": "code bytes", "vgprs": "VGPRs", "sgprs": "SGPRs", "max_waves": "waves",
               "scratch_bytes": "scratch"}
    print(f"\n{'ours / clang':22}" + "".join(f"{title:>11}    " for title in columns.values()))
    for result in results:
        for name, ours in result.ours.kernels.items():
            clang = result.clang.kernels[name]
            print(f"{name:22}" + "".join(f"{ours[key]:7} /{clang[key]:6}" for key in columns))


def check_goals(results: List[Comparison]) -> bool:
    speedup = geometric_mean(each.clang.seconds / each.ours.seconds for each in results)
    size = geometric_mean(each.ours.code_bytes / each.clang.code_bytes for each in results)
    memory = max(each.ours.megabytes for each in results)
    goals = [
        (f"CPU time, geometric mean: {speedup:.1f} times less than clang's",
         f"at least {LEAST_SPEEDUP}", speedup >= LEAST_SPEEDUP),
        (f"Code size, geometric mean: {size:.2f} times clang's",
         f"at most {MOST_CODE_RATIO}", size <= MOST_CODE_RATIO),
        (f"Peak memory: {memory:.1f} MB", f"under {MOST_MEGABYTES}", memory < MOST_MEGABYTES),
    ]
    for gemm in (each.ours.kernels["Xgemm"] for each in results if each.name == "xgemm"):
        spills = gemm["spilled_sgprs"] + gemm["spilled_vgprs"]
        goals.append((f"Xgemm spills {spills} registers", "none", spills == 0))
    print()
    for finding, goal, is_met in goals:
        print(f"{finding} (goal: {goal}{'' if is_met else '; MISSED'})")
    return all(is_met for _, _, is_met in goals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of clang a program")
    parser.add_argument("names", nargs="*", help="only these programs")
    arguments = parser.parse_args()
    programs = [program for program in corpus.benchmark(arguments.build / "corpus")
                if not arguments.names or program.name in arguments.names]
    if len(programs) < len(arguments.names) or arguments.rounds < 1:
        parser.error("no such program, or no rounds")
    cruller = str(arguments.build.resolve() / "cruller")
    clang = [*CLANG, f"--rocm-device-lib-path={device_library(arguments.build)}"]

    print(f"{'':14}{'CPU time, ms':>18}{'':9}{'memory, MB':>16}{'code, bytes':>20}")
    print(f"{'program':14}{'ours':>9}{'clang':>9}{'ratio':>9}{'ours':>9}{'clang':>7}"
          f"{'ours':>11}{'clang':>9}{'ratio':>7}", flush=True)
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for program in programs:
            results.append(compare(program, cruller, clang, arguments.rounds, folder))
            print_program(results[-1])
    print_kernels(results)
    sys.exit(0 if check_goals(results) else 1)


if __name__ == "__main__":
    main()
