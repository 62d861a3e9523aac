"""What the command-line tests share: the built cruller, a temporary folder, and the checkers.

A checker that is missing fails the test. Nothing is skipped.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "scripts"))

from reference import CLANG, llvm_ir_command, peer_compiler  # noqa: E402, F401

CRULLER = Path(os.environ.get("CRULLER", ROOT / "build" / "cruller")).resolve()
CORPUS = CRULLER.parent / "corpus"
LIBCLC = "/usr/lib/clc/amdgcn-amd-amdhsa.bc"
LIBCLC_ON_HSA = Path(__file__).resolve().parent / "kernels" / "libclc_on_hsa.cl"
TIMEOUT = 300

# The ways in which every kernel is compiled by us.
VARIANTS = {
    "default": ["--verify"],
    "unoptimised": ["--verify", "-O0"],
    "fewest registers": ["--verify", "--max-registers=16"],
}


# One target of each generation.
FAMILIES = ("gfx1100", "gfx900", "xe-lp", "gen9")


def is_intel(target):
    return not target.startswith("gfx")


def fewest_registers(target):
    return 32 if is_intel(target) else 16


def execute(command, status=0, stdin=None, text=True, **options):
    """Runs a program and checks its exit status, unless `status` is None."""
    command = [str(word) for word in command]
    if not shutil.which(command[0]):
        raise AssertionError(f"{command[0]} is missing; 'make test' installs and builds it")
    result = subprocess.run(command, input=stdin, capture_output=True, text=text, timeout=TIMEOUT,
                            stdin=subprocess.DEVNULL if stdin is None else None, **options)
    if status is not None and result.returncode != status:
        raise AssertionError(f"exit status {result.returncode}, not {status}, from\n"
                             f"{' '.join(command)[:2000]}\n{result.stderr[-4000:]}")
    return result


def clang(source, output, *options):
    """Compiles OpenCL C to a gfx1100 code object with clang-22, and returns its path."""
    execute([*CLANG, "-nogpulib", "-Xclang", "-mlink-builtin-bitcode",
             "-Xclang", LIBCLC, "-include", LIBCLC_ON_HSA, *options, source, "-o", output])
    return output


def igc(source, output, target, *options):
    """Compiles OpenCL C to a zebin with Intel's compiler, and returns its path."""
    execute(peer_compiler(target, CRULLER.parent)(source, [*map(str, options)], output),
            cwd=output.parent)
    return output


class CliTest(unittest.TestCase):
    """Each test has an empty folder, `self.folder`, which is where cruller runs."""

    maxDiff = 4000

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="cruller-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def cruller(self, *arguments, status=0, **options):
        return execute([CRULLER, *arguments], status, cwd=self.folder, **options)

    def compile(self, source, *options, output="ours.hsaco"):
        self.cruller("--verify", *options, source, "-o", output)
        return self.folder / output

    def clang(self, source, *options, output="clang.hsaco"):
        return clang(self.folder / source, self.folder / output, *options)

    def stats(self, *arguments):
        """Each kernel's figures, by its name."""
        kernels = json.loads(self.cruller("stats", "--json", *arguments).stdout)["kernels"]
        return {kernel["name"]: kernel for kernel in kernels}

    def for_each_build(self, source, options, check):
        """Calls `check` on clang's binary of the source and on each of ours, as subtests."""
        with self.subTest(build="clang"):
            check(self.clang(source, *options))
        for name, variant in VARIANTS.items():
            with self.subTest(build=name):
                check(self.compile(source, *variant, *options))
