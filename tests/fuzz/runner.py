"""Runs a kernel in several ways, and holds each against the unoptimised IR in the interpreter."""

import re
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from cli import harness

from .launch import FIRST_ROW, ROW_WORDS, SETTINGS_BYTES, input_bytes, launch_of, list_text
from .pocl import Pocl
from .ways import REFERENCE

TIMEOUT = 300


class Failure(NamedTuple):
    way: str
    kind: str  # the same for one fault however the kernel is reduced
    detail: str


class RunFailed(Exception):
    pass


def describe_difference(found, expected, launch):
    printed = len(expected) - 4 * launch.output_words
    if len(found) != len(expected):
        return f"{len(found)} bytes of output, not {len(expected)}"
    if found[:printed] != expected[:printed]:
        return f"printed {found[:printed][:200]}, not {expected[:printed][:200]}"
    pairs = zip(*(struct.iter_unpack("<I", output[printed:]) for output in (found, expected)))
    wrong = [(index, a[0], b[0]) for index, (a, b) in enumerate(pairs) if a != b]
    index, word, right = wrong[0]
    item, column = divmod(index - FIRST_ROW, ROW_WORDS)
    is_in_row = FIRST_ROW <= index < launch.first_typed_word
    where = f"row[{column}] of work-item {item}" if is_in_row else f"out[{index}]"
    return f"{where} is {word:#x}, not {right:#x}; {len(wrong)} words differ"


def kind_of_error(message):
    """The first error, without the places, names and numbers that reduction changes."""
    lines = message.splitlines()
    line = next((line for line in lines if "error" in line), lines[0])
    return re.sub(r"'.*'|`.*`|\S*\d\S*", "_", line.split("error:")[-1]).strip()[:70]


def launch_options(launch):
    values = ["@in.bin", f"zeros:{launch.output_words}", launch.argument, "@settings.bin",
              f"local:{launch.local_words * 4}", *map(list_text, launch.extra_values())]
    return ["--global", list_text(launch.global_size), "--local", list_text(launch.local_size),
            "--offset", list_text(launch.global_offset),
            *(f"--arg={index}={value}" for index, value in enumerate(values))]


class Runner:
    """Has a temporary folder, so it is used in a `with` statement."""

    def __init__(self, pocl_answers):
        self.pocl_answers = pocl_answers
        self.pocl_by_way = {}

    def __enter__(self):
        self.temporary = tempfile.TemporaryDirectory(prefix="cruller-fuzz-")
        self.folder = Path(self.temporary.name)
        self.kernel = self.folder / "kernel.cl"
        (self.folder / "in.bin").write_bytes(input_bytes())
        (self.folder / "settings.bin").write_bytes(SETTINGS_BYTES)
        return self

    def __exit__(self, *_):
        for pocl in self.pocl_by_way.values():
            pocl.stop()
        self.temporary.cleanup()

    def execute(self, command):
        try:
            result = subprocess.run(command, cwd=self.folder, timeout=TIMEOUT, capture_output=True)
        except subprocess.TimeoutExpired:
            raise RunFailed("no end") from None
        if result.returncode:
            raise RunFailed(result.stderr.decode(errors="replace").strip()
                            or f"exit status {result.returncode}")
        return result.stdout

    def pocl(self, way):
        if way not in self.pocl_by_way:
            self.pocl_by_way[way] = Pocl(way.split()[1:], self.pocl_answers, self.folder)
        return self.pocl_by_way[way]

    def run_on_pocl(self, source, way):
        answer = self.pocl(way).run(source)
        if isinstance(answer, str):
            raise RunFailed(answer)
        return answer

    def compile_with_peer(self, peer, *options):
        binary = self.folder / "peer.bin"
        try:
            if peer == "clang":
                return harness.clang(self.kernel, binary, *options)
            return harness.igc(self.kernel, binary, peer[len("igc-"):], *options)
        except AssertionError as error:
            raise RunFailed(str(error).split("\n", 2)[-1]) from None

    def input_for(self, way, build_options):
        """The file for `cruller run`, and its options."""
        if way.startswith(("clang", "igc-")):
            return [self.compile_with_peer(*way.split(), *build_options)]
        if way.startswith("llvm"):
            _, clang, triple, level, *options = way.split()
            self.execute([*harness.llvm_ir_command(clang, triple), level, *build_options,
                          self.kernel.name, "-o", "kernel.ll"])
            return ["kernel.ll", "--verify", *build_options, *options]
        return [self.kernel.name, *build_options, *way.split()]

    def failures(self, source, ways):
        """One for each way that disagrees; or the reference's own."""
        launch, expected, failures = launch_of(source), None, []
        command = [harness.CRULLER, "run", "-j1", *launch_options(launch), "--save", "1=-"]
        self.kernel.write_text(source)
        for way in [REFERENCE, *ways]:
            try:
                found = (self.run_on_pocl(source, way) if way.startswith("pocl") else
                         self.execute(command + self.input_for(way, ["-w", *launch.options])))
            except RunFailed as error:
                failures.append(Failure(way, kind_of_error(str(error)), str(error)))
                if not expected:
                    break
                continue
            expected = expected or found
            if found != expected:
                detail = describe_difference(found, expected, launch)
                failures.append(Failure(way, "wrong result", detail))
        return failures
