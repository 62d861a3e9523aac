"""The compilers that tests and benchmarks hold Cruller against."""

import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from typing import Callable, Dict, List, NamedTuple, Sequence

# Without -amdgpu-internalize-symbols every kernel is emitted twice, which would flatter us.
CLANG = [
    "clang-22", "-w", "-x", "cl", "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1100",
    "-O3", "-mcode-object-version=5", "-mllvm", "-amdgpu-internalize-symbols",
    "-Wl,--no-undefined",
]
DEVICE_LIBRARY_PACKAGE = "rocm-device-libs=6.4.3"


def device_library(build: Path) -> Path:
    """AMD's own library, which gives clang better code than libclc does."""
    prefix = build.resolve() / "rocm"
    rocm = Path(os.environ.get("ROCM_PATH", "/opt/rocm"))
    for folder in (prefix / "lib/amdgcn/bitcode", rocm / "amdgcn/bitcode"):
        if (folder / "ocml.bc").exists():
            return folder
    if not shutil.which("micromamba"):
        sys.exit("clang needs AMD's device library. Set ROCM_PATH to a ROCm install, or install "
                 f"micromamba so that conda-forge's {DEVICE_LIBRARY_PACKAGE} can be fetched.")
    print(f"Installing conda-forge's {DEVICE_LIBRARY_PACKAGE} into {prefix}", flush=True)
    subprocess.run(["micromamba", "create", "-q", "-y", "-p", str(prefix), "-c", "conda-forge",
                    "--no-deps", DEVICE_LIBRARY_PACKAGE], check=True)
    return prefix / "lib/amdgcn/bitcode"


class IntelNames(NamedTuple):
    device: str  # to ocloc and the runtime
    iga: str


INTEL_TARGETS = {"xe-lp": IntelNames("tgllp", "12p1"), "gen9": IntelNames("skl", "9")}


def ocloc(target: str, source: Path, options: Sequence[str], output: Path) -> List[str]:
    """The command that compiles to a zebin with Intel's compiler.

    That has no -include, so a file that includes each in turn is written beside the output.
    """
    words, files = list(options), []
    while "-include" in words:
        at = words.index("-include")
        files.append(Path(words[at + 1]))
        del words[at:at + 2]
    if files:
        text = "".join(f'#include "{file.resolve()}"\n' for file in [*files, source])
        source = output.with_name(f"{output.name}-whole.cl")
        source.write_text(text)
    quoted = [f'"{word}"' if " " in word else word for word in words]
    return ["ocloc", "compile", "-q", "-file", str(source), "-device", INTEL_TARGETS[target].device,
            "--format", "zebin", "-output_no_suffix", "-output", output.name,
            "-out_dir", str(output.parent), "-options", " ".join(["-w", *quoted])]


def peer_compiler(target: str, build: Path) -> Callable[[Path, List[str], Path], List[str]]:
    """Gives the command by which the vendor's compiler makes a binary from a source and options."""
    if target in INTEL_TARGETS:
        return lambda source, options, binary: ocloc(target, source, ["-cl-std=CL1.2", *options],
                                                     binary)
    clang = [*CLANG, f"-mcpu={target}", f"--rocm-device-lib-path={device_library(build)}"]
    return lambda source, options, binary: [*clang, *options, str(source), "-o", str(binary)]


def zebin_sections(binary: Path) -> Dict[str, bytes]:
    data = binary.read_bytes()
    start, count, names = struct.unpack_from("<Q12xHH", data, 40)
    headers = [struct.unpack_from("<I20xQQ", data, start + 64 * index) for index in range(count)]
    return {data[headers[names][1] + name:].partition(b"\0")[0].decode(): data[offset:offset + size]
            for name, offset, size in headers}


def split_instructions(code: bytes) -> List[bytes]:
    """Without the zeroes that pad the end."""
    pieces, at = [], 0
    while at < len(code) and code[at]:
        pieces.append(code[at:at + (8 if code[at + 3] & 0x20 else 16)])
        at += len(pieces[-1])
    return pieces


def zebin_code(binary: Path) -> Dict[str, bytes]:
    """Each kernel's instructions, by its name."""
    return {name[len(".text."):]: b"".join(split_instructions(code))
            for name, code in zebin_sections(binary).items() if name.startswith(".text.")}


def llvm_ir_command(clang: str, triple: str) -> List[str]:
    """How that clang turns OpenCL C into LLVM IR text. clang-15 is asked for typed pointers."""
    return [clang, "-w", "-x", "cl", "-cl-std=CL1.2", "-S", "-emit-llvm",
            *(["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib"] if triple == "amdgcn"
              else ["-target", triple]),
            *(["-Xclang", "-no-opaque-pointers"] if clang == "clang-15" else [])]
