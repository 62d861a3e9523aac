"""What the benchmarks share: running Cruller and its peers, at a measured cost or from a cache."""

import argparse
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from resource import RLIMIT_CPU, prlimit
from typing import Any, Dict, List, NamedTuple, Optional, Protocol, Sequence, TypeVar

from corpus import Program
from reference import INTEL_TARGETS, peer_compiler

ROOT = Path(__file__).resolve().parents[1]
STATELESS = "-cl-intel-greater-than-4GB-buffer-required"  # the addressing that Cruller emits
MOST_SECONDS = 120
STOPPED = f"stopped after {MOST_SECONDS} s"

Kernels = Dict[str, Dict[str, Any]]


class HasName(Protocol):
    @property
    def name(self) -> str: ...


Named = TypeVar("Named", bound=HasName)


class Cost(NamedTuple):
    seconds: float  # user and system, with threads and children
    megabytes: float  # at the peak, but no less than this script's own
    error: str  # empty after a success
    was_stopped: bool


def output_of(command: Sequence[str]) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{shlex.join(command)}\n{result.stderr}")
    return result.stdout


def cost_of(command: Sequence[str]) -> Cost:
    """Runs a command, and stops it after MOST_SECONDS of CPU time."""
    with tempfile.TemporaryFile() as log:
        process = os.posix_spawnp(command[0], list(command), os.environ, file_actions=[
            (os.POSIX_SPAWN_DUP2, log.fileno(), stream) for stream in (1, 2)])
        prlimit(process, RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
        _, status, usage = os.wait4(process, 0)
        log.seek(0)
        lines = log.read().decode(errors="replace").splitlines()
    errors = [line for line in lines if "error" in line.lower()] + [f"wait status {status}"]
    seconds = usage.ru_utime + usage.ru_stime
    # The limit may strike a child, which the command then reports as an error of its own. It counts
    # whole clock ticks, so on a busy machine it can come some seconds early.
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6, errors[0] if status else "",
                status != 0 and seconds > 0.8 * MOST_SECONDS)


def peak_megabytes(command: Sequence[str]) -> float:
    """By way of time(1), as a child of Python starts with Python's own peak."""
    return int(output_of(["time", "-f", "%M", "-o", "/dev/stdout", *command])) * 1024 / 1e6


class Cruller:
    def __init__(self, build: Path):
        self.path = str(build.resolve() / "cruller")

    def command(self, target: str, program: Program, binary: Path, *options: str) -> List[str]:
        return [self.path, "-w", f"--target={target}", *options, *program.options,
                str(program.source), "-o", str(binary)]

    def kernels(self, binary: Path) -> Kernels:
        """The statistics of anyone's binary."""
        kernels = json.loads(output_of([self.path, "stats", "--json", str(binary)]))["kernels"]
        return {kernel["name"]: kernel for kernel in kernels}

    def instructions(self, binary: Path) -> int:
        return sum(kernel["instructions"] for kernel in self.kernels(binary).values())

    def code_bytes(self, target: str, binary: Path) -> int:
        """Of every function. In AMD's files those that are called lie outside any kernel."""
        if target in INTEL_TARGETS:
            return sum(kernel["code_bytes"] for kernel in self.kernels(binary).values())
        listing = output_of(["llvm-nm-22", "-S", str(binary)])
        symbols = [line.split() for line in listing.splitlines()]
        return sum(int(each[1], 16) for each in symbols if len(each) == 4 and each[2] in "Tt")


class Peer:
    """The vendor's compiler for a target. Its binaries and refusals are kept; its times never are.

    An entry is named by a hash of the compiler's own file, its options and the source. Included
    files count by their path, as they are the corpus's and do not change.
    """

    def __init__(self, target: str, build: Path, cache: Optional[Path]):
        self.target = target
        self.name = "IGC" if target in INTEL_TARGETS else "clang"
        self.compiler = peer_compiler(target, build)
        self.cache = (cache or build / "peers").resolve() / target
        self.cache.mkdir(parents=True, exist_ok=True)

    def command(self, program: Program, binary: Path) -> List[str]:
        addressing = [STATELESS] if self.target in INTEL_TARGETS else []
        return self.compiler(program.source, [*addressing, *program.options], binary)

    def entry(self, program: Program) -> Path:
        tool, *flags = self.command(Program("", Path("source"), []), Path("binary"))
        status = os.stat(shutil.which(tool) or sys.exit(f"{tool} is missing"))
        flags = [flag for flag in flags if not flag.startswith("--rocm-device-lib-path")]
        recipe = repr((status.st_size, status.st_mtime, flags, program.options)).encode()
        digest = hashlib.sha256(recipe + program.source.read_bytes()).hexdigest()
        return self.cache / f"{program.name}-{digest[:16]}.bin"

    def compile(self, program: Program) -> Cost:
        """Always runs the compiler."""
        entry = self.entry(program)
        with tempfile.TemporaryDirectory(dir=self.cache) as folder:
            output = Path(folder) / "binary"
            cost = cost_of(self.command(program, output))
            if cost.error:
                output.write_text(STOPPED if cost.was_stopped else cost.error)
            output.rename(entry.with_suffix(".error") if cost.error else entry)
        return cost

    def binary(self, program: Program) -> Optional[Path]:
        """None if the compiler refuses the program or takes too long."""
        entry = self.entry(program)
        if not entry.exists() and not entry.with_suffix(".error").exists():
            self.compile(program)
        return entry if entry.exists() else None

    def error(self, program: Program) -> str:
        return "" if self.binary(program) else self.entry(program).with_suffix(".error").read_text()

    def refuses(self, program: Program) -> bool:
        return self.error(program) not in ("", STOPPED)


def report_refusal(program: Program, cost: Cost) -> bool:
    """Of one that the peer accepts. Says whether that is a known limit of ours."""
    is_known = "not supported" in cost.error
    verdict = "NOT SUPPORTED" if is_known else "FAILED"
    print(f"{program.name}: {verdict}: {cost.error.split('error: ')[-1]}", flush=True)
    return is_known


def argument_parser(description: Optional[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--cache", type=Path, help="the peers' binaries (default: BUILD/peers)")
    return parser


def chosen(parser: argparse.ArgumentParser, items: List[Named], names: List[str]) -> List[Named]:
    """Those that the command line names, or all if it names none."""
    for name in set(names) - {item.name for item in items}:
        parser.error(f"there is no {name}")
    return [item for item in items if not names or item.name in names]


def report_goal(finding: str, goal: str, is_met: bool) -> None:
    print(f"{finding} (goal: {goal}{'' if is_met else '; MISSED'})", flush=True)
