#!/usr/bin/env python3
"""Runs CLBlast's Xgemm on 256 x 256 x 256 in Cruller's simulator and in Oclgrind.

Both check every access, start from the source, and use one thread. Time is the whole process's CPU
time. Exits with 1 if the matrices differ.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from statistics import median
from typing import List, Tuple

import corpus
from compilers import output_of, report_goal

SIZE = 256
GROUP, ITEMS = 16, SIZE // 8
LEAST_SPEEDUP = 50
OUR_RUNS = 7


def matrix(seed: int) -> str:
    """Small integers, so that every order of summing gives the same floats."""
    return " ".join(str((index * seed + index // SIZE) % 11 - 5) for index in range(SIZE * SIZE))


def timed(command: List[str]) -> Tuple[float, str]:
    before = sum(getrusage(RUSAGE_CHILDREN)[:2])
    output = output_of(command)
    return sum(getrusage(RUSAGE_CHILDREN)[:2]) - before, output


def run_cruller(cruller: Path, program: corpus.Program, folder: Path) -> Tuple[float, List[float]]:
    (folder / "a.txt").write_text(matrix(3))
    (folder / "b.txt").write_text(matrix(7))
    values = [SIZE, SIZE, SIZE, 2, 0, f"@{folder}/a.txt", f"@{folder}/b.txt",
              f"zeros:{SIZE * SIZE}", 0, 0]
    command = [str(cruller), "run", "-w", "-j1", *program.options, str(program.source),
               "--kernel=Xgemm", f"--global={ITEMS},{ITEMS}", f"--local={GROUP},{GROUP}",
               *(f"--arg={position}={value}" for position, value in enumerate(values)), "--print=7"]
    runs = [timed(command) for _ in range(OUR_RUNS)]
    return median(seconds for seconds, _ in runs), [float(word) for word in runs[0][1].split()]


def run_oclgrind(program: corpus.Program, folder: Path) -> Tuple[float, List[float]]:
    (folder / "xgemm.cl").write_bytes(program.source.read_bytes())
    buffer = f"size={4 * SIZE * SIZE} float"
    lines = [f"{folder}/xgemm.cl", "Xgemm", f"{ITEMS} {ITEMS} 1", f"{GROUP} {GROUP} 1",
             *[f"<size=4 int> {SIZE}"] * 3, "<size=4 float> 2", "<size=4 float> 0",
             f"<{buffer}> {matrix(3)}", f"<{buffer}> {matrix(7)}", f"<{buffer} fill=0 dump>",
             "<size=4 int> 0", "<size=4 int> 0"]
    (folder / "xgemm.sim").write_text("\n".join(lines) + "\n")
    seconds, output = timed(["oclgrind-kernel", "--num-threads", "1", "--build-options",
                             " ".join(program.options), f"{folder}/xgemm.sim"])
    return seconds, [float(value) for value in re.findall(r"\[\d+\] = (\S+)", output)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    build = parser.parse_args().build.resolve()
    program = corpus.clblast_program(build / "corpus", "xgemm")
    with tempfile.TemporaryDirectory() as folder:
        ours, our_matrix = run_cruller(build / "cruller", program, Path(folder))
        theirs, their_matrix = run_oclgrind(program, Path(folder))
    if our_matrix != their_matrix or not any(our_matrix):
        sys.exit("the simulator and Oclgrind do not give the same matrix")
    report_goal(f"\nXgemm {SIZE} x {SIZE} x {SIZE}, CPU time: simulator {ours * 1e3:.0f} ms, "
                f"Oclgrind {theirs * 1e3:.0f} ms: {theirs / ours:.0f} times less",
                f"at least {LEAST_SPEEDUP}", theirs / ours >= LEAST_SPEEDUP)


if __name__ == "__main__":
    main()
