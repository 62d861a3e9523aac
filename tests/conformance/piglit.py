"""piglit's OpenCL tests: from source on our driver, and as the vendor's compiler makes them."""

import json
import re
import shlex
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import corpus
import reference

from .excuses import excuse_for
from .suite import CORPUS, CRULLER, PASS, SKIP, Check, Outcome, failure, on_driver

FOLDERS = {"build": "tests/cl/program/build", "execute": "tests/cl/program/execute",
           "generated": "generated_tests/cl"}


def root():
    return corpus.piglit_folder(CORPUS)


def setting(text, key):
    found = re.search(rf"^\s*{key}\s*:([^#\n]*)", text, re.MULTILINE)
    return found[1].strip() if found else ""


def judge(name, status, output, from_igc=False):
    reports = [json.loads(line[len("PIGLIT:"):]) for line in output.splitlines()
               if line.startswith("PIGLIT:")]
    result = reports[-1].get("result") if reports else None
    if result == "pass" and not status and "cruller: error" not in output:
        return Outcome(PASS)
    failed = [subtest for report in reports
              for subtest, verdict in report.get("subtest", {}).items() if verdict == "fail"]
    excuse = excuse_for(name, failed, output, from_igc)
    if excuse:
        return Outcome(SKIP, excuse)
    if result == "skip":
        said = [line for line in output.splitlines() if line and not line.startswith(("#", "PIG"))]
        return Outcome(SKIP, "piglit: " + (said[-1].strip() if said else "needs an absent feature"))
    return failure(output + "\n" + ", ".join(failed))


def run(target, name, program, *arguments, from_igc=False):
    # Without a default platform, the loader lets a null one through as the test wants.
    loader = {"OCL_ICD_DEFAULT_PLATFORM": "1"} if "function-address" in program else {}
    status, output = on_driver(target, [root() / "bin" / program, *arguments], cwd=root(),
                               LD_LIBRARY_PATH=str(root() / "lib"), **loader)
    return judge(name, status, output, from_igc)


def run_precompiled(target, name, path, compile_command):
    """The test's own description, with a binary in place of its source."""
    text = path.read_text(errors="replace")
    description = text if path.suffix != ".cl" else text[text.index("/*!") + 3:text.index("!*/")]
    source = path.with_name(setting(description, "program_source_file") or path.name)
    options = shlex.split(setting(description, "build_options"))
    if setting(description, "clc_version_min") == "20":
        return run(target, name, "cl-program-tester", path)  # which says why it is skipped
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "program.bin"
        command = compile_command(source, options, binary)
        compiled = subprocess.run(command, capture_output=True, text=True, cwd=root())
        from_igc = command[0] == "ocloc"
        if compiled.returncode:
            return judge(name, 1, compiled.stdout + compiled.stderr, from_igc)
        description = re.sub(r"^\s*program_source_file\s*:.*", "", description, flags=re.MULTILINE)
        test = binary.with_suffix(".program_test")
        test.write_text(description.replace("[config]",
                                            f"[config]\nprogram_binary_file: {binary.name}\n", 1))
        return run(target, name, "cl-program-tester", test, from_igc=from_igc)


def program_tests(group):
    folder = root() / FOLDERS[group]
    return [(str(path.relative_to(folder).with_suffix("")), path)
            for path in sorted(folder.rglob("*")) if path.suffix in (".cl", ".program_test")]


def from_source(group, target):
    return [Check(group, name, partial(run, target, name, "cl-program-tester", path))
            for name, path in program_tests(group)]


def from_peer(target):
    compile_command = reference.peer_compiler(target, CRULLER.parent)
    return [Check("peer", name, partial(run_precompiled, target, name, path, compile_command))
            for name, path in program_tests("execute")]


def api(target):
    return [Check("api", path.name, partial(run, target, path.name, path.name))
            for path in sorted((root() / "bin").glob("cl-*")) if path.name != "cl-program-tester"]
