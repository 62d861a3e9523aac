"""Runs a kernel in several ways, and holds each against the unoptimised IR in the interpreter."""

import os
import random
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from cli import harness

from .launch import FIRST_ROW, ROW_WORDS, SETTINGS_BYTES, input_bytes, launch_of, sizes_text

BUILD_OPTIONS = ["-w", "-cl-fp32-correctly-rounded-divide-sqrt"]
TIMEOUT = 60

# A way to run is "pocl", options for `cruller run`, or "clang" or "igc-TARGET" and its options.
# "llvm CLANG TRIPLE LEVEL" before such options runs the LLVM IR that this clang makes.
REFERENCE = "--interpret -O0"


class Failure(NamedTuple):
    way: str
    kind: str  # the same for one fault however the kernel is reduced
    detail: str


class RunFailed(Exception):
    pass


def simulated_targets():
    """The ones that differ most come most often."""
    lines = harness.execute([harness.CRULLER, "targets"]).stdout.splitlines()
    names = [line.split()[0] for line in lines]
    return names + [name for name in names if name in harness.FAMILIES] * 3


def has_doubles(target):
    return target != "xe-lp"


def suits_pocl(source):
    """PoCL 3.1 has no half arithmetic, and its work-items share a structure argument's copy."""
    return "cl_khr_fp16" not in source and "const Settings" in source


def ways_for(source, seed, targets, peers):
    rng = random.Random(seed)
    ways = ["--interpret --verify"]
    for target in targets:
        if "cl_khr_fp64" in source and not has_doubles(target):
            continue
        base = f"--target {target} --verify"
        fewest = harness.fewest_registers(target)
        limit = f" --max-registers={rng.choice([fewest, rng.randint(fewest, 4 * fewest)])}"
        shapes = [""]
        if harness.is_intel(target):
            shapes = [simd + flags for simd in ("", " --simd=8", " --simd=16", " --simd=32")
                      for flags in ("", " --max-flags=1", " --max-flags=2")]
        # In OpenCL C 2.0 the pointers to private memory are generic.
        ways += [base, base + limit + rng.choice(["", " -cl-std=CL2.0"]) + rng.choice(shapes),
                 f"{base} -O0" + rng.choice(["", f" --max-registers={fewest}"])
                 + rng.choice(shapes)]
    return ways + [peer for peer in peers if peer != "pocl" or suits_pocl(source)]


def describe_difference(found, expected):
    if len(found) != len(expected):
        return f"{len(found)} bytes of output, not {len(expected)}"
    pairs = zip(struct.iter_unpack("<I", found), struct.iter_unpack("<I", expected))
    wrong = [(index, a[0], b[0]) for index, (a, b) in enumerate(pairs) if a != b]
    index, word, right = wrong[0]
    item, column = divmod(index - FIRST_ROW, ROW_WORDS)
    where = f"row[{column}] of work-item {item}" if index >= FIRST_ROW else f"out[{index}]"
    return f"{where} is {word:#x}, not {right:#x}; {len(wrong)} words differ"


def kind_of_error(message):
    """The first error, without the places, names and numbers that reduction changes."""
    lines = message.splitlines()
    line = next((line for line in lines if "error" in line), lines[0])
    return re.sub(r"'.*'|`.*`|\S*\d\S*", "_", line.split("error:")[-1]).strip()[:70]


class Runner:
    """Has a temporary folder, so it is used in a `with` statement."""

    def __enter__(self):
        self.temporary = tempfile.TemporaryDirectory(prefix="cruller-fuzz-")
        self.folder = Path(self.temporary.name)
        (self.folder / "in.bin").write_bytes(input_bytes())
        (self.folder / "settings.bin").write_bytes(SETTINGS_BYTES)
        return self

    def __exit__(self, *_):
        self.temporary.cleanup()

    def execute(self, command):
        # With its default method, which vectorises, PoCL 3.1 gets some kernels with barriers wrong.
        environment = dict(os.environ, PYTHONPATH=str(harness.ROOT / "tests"),
                           POCL_CACHE_DIR=str(self.folder), POCL_KERNEL_CACHE="0",
                           POCL_WORK_GROUP_METHOD="loops", OCL_ICD_VENDORS="pocl.icd")
        try:
            result = subprocess.run(command, cwd=self.folder, env=environment, timeout=TIMEOUT,
                                    capture_output=True, text=True, errors="replace")
        except subprocess.TimeoutExpired:
            raise RunFailed("no end") from None
        if result.returncode:
            raise RunFailed(result.stderr.strip() or f"exit status {result.returncode}")

    def cruller_run(self, launch, *options):
        self.execute([harness.CRULLER, "run", *options, "--global", sizes_text(launch.global_size),
                      "--local", sizes_text(launch.local_size), "--arg", "0=@in.bin",
                      "--arg", f"1=zeros:{launch.output_words}", "--arg", f"2={launch.argument}",
                      "--arg", "3=@settings.bin", "--arg", f"4=local:{launch.local_words * 4}",
                      "--save", "1=out.bin"])

    def compile_with_peer(self, kernel, peer, *options):
        binary = self.folder / "peer.bin"
        try:
            if peer == "clang":
                return harness.clang(kernel, binary, *BUILD_OPTIONS, *options)
            return harness.igc(kernel, binary, peer[len("igc-"):], *BUILD_OPTIONS, *options)
        except AssertionError as error:
            raise RunFailed(str(error)) from None

    def run(self, source, way):
        """The output buffer's bytes."""
        kernel, output = self.folder / "kernel.cl", self.folder / "out.bin"
        kernel.write_text(source)
        output.unlink(missing_ok=True)
        if way == "pocl":
            module = [sys.executable, "-B", "-m", "fuzz.opencl"]
            self.execute([*module, kernel, output, *BUILD_OPTIONS])
        elif way.startswith(("clang", "igc-")):
            self.cruller_run(launch_of(source), self.compile_with_peer(kernel, *way.split()))
        elif way.startswith("llvm"):
            _, clang, triple, level, *options = way.split()
            self.execute([*harness.llvm_ir_command(clang, triple), level, *BUILD_OPTIONS,
                          kernel.name, "-o", "kernel.ll"])
            self.cruller_run(launch_of(source), "kernel.ll", "--verify", *BUILD_OPTIONS, *options)
        else:
            self.cruller_run(launch_of(source), kernel.name, *BUILD_OPTIONS, *way.split())
        return output.read_bytes()

    def first_failure(self, source, ways):
        """None if every way agrees."""
        expected = None
        for way in [REFERENCE, *ways]:
            try:
                found = self.run(source, way)
            except RunFailed as error:
                return Failure(way, kind_of_error(str(error)), str(error))
            expected = expected or found
            if found != expected:
                return Failure(way, "wrong result", describe_difference(found, expected))
        return None
