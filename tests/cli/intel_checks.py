"""Holds a zebin against Intel's assembler, its validator and its runtime."""

import json
import os
import re
import sys
from pathlib import Path

from harness import CRULLER, execute

from reference import INTEL_TARGETS, zebin_code, zebin_sections

ICD = "/etc/OpenCL/vendors/intel.icd"
HOST_PROGRAM = Path(__file__).resolve().parent / "intel_runtime.py"


def iga(target, folder, *options, contents):
    """Its warnings don't change its exit status, so any word from it is a failure."""
    source, output = folder / "iga.in", folder / "iga.out"
    source.write_bytes(contents)
    said = execute(["iga64", f"-p={INTEL_TARGETS[target].iga}", *options, source, "-o", output])
    assert not said.stderr and not said.stdout, (said.stderr + said.stdout)[:2000]
    return output.read_bytes()


def assemble(target, folder, text):
    return iga(target, folder, "-a", "-Wregions", contents=text)


def check_code(target, binary, listing):
    """Both iga64's disassembly and our own text must assemble to the binary's bytes."""
    code, folder = b"".join(zebin_code(binary).values()), binary.parent
    for text in (iga(target, folder, "-d", contents=code), listing):
        again = assemble(target, folder, text)
        assert again == code, f"byte {len(os.path.commonprefix([again, code]))} differs"


def check_container(binary):
    said = execute(["ocloc", "validate", "-file", binary]).stdout
    assert "Binary is VALID" in said and not re.search("Unknown|[Ww]arning|Unhandled", said), said
    assert f"Binary contains {len(zebin_code(binary))} kernels" in said, said


def argument_info(binary):
    """What .ze_info has for clGetKernelArgInfo: for each kernel, each argument's fields."""
    info = zebin_sections(binary)[".ze_info"].decode().partition("kernels_misc_info:")[2]
    kernels = {name: [] for name in zebin_code(binary)}
    for name, rest in re.findall(r"^  - name: +'?(\w+)'?\n((?:    .*\n)*)", info, re.MULTILINE):
        kernels[name] = [dict(re.findall(r"(\w+): +'?(.*?)'?\n", fields))
                         for fields in rest.split("- ")[1:]]
    return kernels


def enqueue(target, binary):
    """Returns what the runtime says of each kernel, and all that it would have sent to a GPU.

    Receiver 1 writes the commands to a file. Other receivers open a socket, so the runtime gets no
    setting from outside, and no network."""
    folder = binary.parent / f"{binary.name}.runtime"
    folder.mkdir()
    settings = {"PATH": os.environ["PATH"], "OCL_ICD_VENDORS": ICD, "NEOReadDebugKeys": "1",
                "SetCommandStreamReceiver": "1", "UseAubStream": "0",
                "ProductFamilyOverride": INTEL_TARGETS[target].device}
    # The packaged runtime crashes in clGetKernelArgInfo on any zebin, Intel's too.
    arguments = {name: [(each["address_qualifier"][2:], int(each["type_name"].split(";")[1]))
                        for each in fields] for name, fields in argument_info(binary).items()}
    as_root = [] if os.geteuid() == 0 else ["-r"]
    execute(["unshare", *as_root, "-n", sys.executable, "-B", HOST_PROGRAM, binary,
             json.dumps(arguments)], cwd=folder, env=settings)
    commands = b"".join(path.read_bytes() for path in folder.rglob("*.aub"))
    return json.loads((folder / "report.json").read_text()), commands


def check_program(target, source, options, binary):
    """Compiles, makes every check, and returns what enqueue() does."""
    command = [CRULLER, "-w", "--verify", f"--target={target}", *options, source]
    execute([*command, "-o", binary])
    check_code(target, binary, execute([*command, "-S", "-o", "-"], text=False).stdout)
    check_container(binary)
    report, commands = enqueue(target, binary)
    assert list(report) == list(zebin_code(binary)), list(report)
    return report, commands
