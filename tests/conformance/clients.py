"""Whole host programs, and the kernels of silx and pyFAI."""

import os
import re
import subprocess
from functools import partial

import corpus
from reference import CLANG

from .suite import CORPUS, CRULLER, PASS, SKIP, Check, Outcome, failure, on_driver


def clblast(target, routine):
    """Its exit status counts wrong results. A kernel that doesn't compile is only a '\\'."""
    status, output = on_driver(target, [f"clblast_test_x{routine}"])
    output = re.sub(r"\x1b\[[0-9;]*m", "", output)
    passed = sum(int(count) for count in re.findall(r"(\d+) test\(s\) passed", output))
    rows = re.findall(r"^   [:.X/\\o-]+$", output, re.MULTILINE)
    if status or not passed or not rows or re.search(r"[X/\\]", "".join(rows)):
        return failure(output)
    return Outcome(PASS) if "cruller: error" not in output else failure(output)


def host_programs(target):
    return [Check("clients", f"clblast-{routine}", partial(clblast, target, routine))
            for routine in ("gemm", "gemv", "dot", "axpy")]


def compile_source(target, program):
    def attempt(*command):
        return subprocess.run([*command, *program.options, program.source], capture_output=True,
                              errors="replace")

    ours = attempt(CRULLER, "--target", target, "--verify", "-w", "-o", os.devnull)
    if not ours.returncode:
        return Outcome(PASS)
    if ours.returncode == 1 and attempt(*CLANG, "-nogpulib", "-fsyntax-only").returncode:
        return Outcome(SKIP, "clang refuses it too, with these options")
    if re.search(r"error: .*(image|sampler).* not supported", ours.stderr):
        return Outcome(SKIP, "needs images")
    return failure(ours.stderr)


def sources(target):
    return [Check("sources", program.name, partial(compile_source, target, program))
            for program in corpus.silx(CORPUS) + corpus.pyfai(CORPUS)]
