"""Each parser's first inputs and its dictionary, made from the project's own files."""

import ast
import io
import re
import subprocess
import sys
from pathlib import Path

import numpy

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "scripts"))

from reference import CLANG, llvm_ir_command, ocloc  # noqa: E402

EXAMPLES = sorted((ROOT / "examples").glob("*.cl"))
PROGRAMS = [*EXAMPLES, *sorted((ROOT / "tests" / "cli").glob("*/*.cl"))]
MOST_BYTES = 16384

# A parser's dictionary is the words in the string literals of these files.
SOURCES = {
    "opencl-c": ["front/clc/**/*.[ch]", "front/stdlib/*.c"],
    "spirv": ["front/spirv/*.c"],
    "llvm-ir": ["front/llvm/*.c"],
    "ir-text": ["ir/ops.def", "ir/syntax.c", "ir/parse*.c", "ir/kernel.c"],
    "code-object": ["amd/sim/metadata.c", "amd/sim/elf.c"],
    "zebin": ["intel/sim/info.c", "intel/sim/elf.c"],
    "data": ["cli/run_npy.c", "cli/run_text.c", "cli/run_data.c"],
    "statistics": ["inspect/stats.c", "inspect/stats_read.c"],
}


def dictionary(parser):
    words = set()
    for pattern in SOURCES[parser]:
        for path in (ROOT / "src").glob(pattern):
            for literal in re.findall(r'(?<!include )"((?:[^"\\\n]|\\.)*)"', path.read_text()):
                if "%" not in literal and "\\" not in literal:
                    words.update(word for word in literal.split() if len(word) < 48)
    return "".join(f'"{word}"\n' for word in sorted(words))


def strings_of_tests(pattern, files="test_*.py"):
    for path in sorted((ROOT / "tests" / "cli").glob(files)):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                if re.search(pattern, node.value):
                    yield node.value.encode(errors="replace")


class Seeds:
    """Has a method for each parser, which yields its seeds. A tool that refuses gives none."""

    def __init__(self, cruller, folder):
        self.cruller, self.output, self.between = cruller, folder / "out", folder / "between"

    def make(self, *commands):
        self.output.unlink(missing_ok=True)
        for command in commands:
            subprocess.run([str(word) for word in command], capture_output=True, check=False,
                           cwd=self.output.parent)
        return self.output.read_bytes() if self.output.exists() else b""

    def ours(self, *options, sources=PROGRAMS):
        for source in sources:
            yield self.make([self.cruller, source, *options, "-o", self.output])

    def opencl_c(self):
        yield from (path.read_bytes() for path in PROGRAMS)
        yield from strings_of_tests(r"kernel void|#\s*(define|if|include|pragma)")
        for text in strings_of_tests(r"[;}]$", "test_clc_*.py"):
            yield b"kernel void k(global int *out, int n) {\n" + text + b"\n}\n"

    def spirv(self):
        for index, source in enumerate(PROGRAMS):
            yield self.make(["clang-15", "-target", "spir64", "-cl-std=CL1.2", "-c", "-emit-llvm",
                             ("-O1", "-O0")[index % 4 == 3], source, "-o", self.between],
                            ["llvm-spirv-15", self.between, "-o", self.output])
        for source in sorted(ROOT.glob("**/shaders/*.comp")):
            for environment in ("vulkan1.1", "vulkan1.3"):
                yield self.make(["glslangValidator", "--target-env", environment, source, "-o",
                                 self.output])

    def llvm_ir(self):
        ways = [("clang-22", "amdgcn"), ("clang-15", "spir64"), ("clang-22", "spir64")]
        for index, source in enumerate(PROGRAMS):
            debug = ["-g"] if source.stem == "saxpy" else []
            yield self.make([*llvm_ir_command(*ways[index % 3]), "-O1", *debug, source, "-o",
                             self.output])
        for text in strings_of_tests(r"define |= (global|type|constant) ", "test_llvm_ir.py"):
            yield b'target triple = "spir64"\n' + text

    def ir_text(self):
        yield from (path.read_bytes() for path in sorted(ROOT.glob("tests/**/*.ir")))
        yield from self.ours("--emit=ir")
        yield from self.ours("--emit=unoptimised-ir")

    def code_object(self):
        for target in ("gfx1100", "gfx900"):
            yield from self.ours("--target", target)
            yield from self.ours("--target", target, "-g", "--max-registers=16", sources=EXAMPLES)
            for source in sorted(ROOT.glob("tests/cli/language/[cf]*.cl")):
                yield self.make([*CLANG, f"-mcpu={target}", "-nogpulib", "-O1",
                                 "-gline-tables-only", source, "-o", self.output])

    def zebin(self):
        for target in ("xe-lp", "gen9"):
            yield from self.ours("--target", target)
            yield from self.ours("--target", target, "-g", "--max-registers=32", sources=EXAMPLES)
            for source in EXAMPLES[2:]:
                yield self.make(ocloc(target, source, [], self.output))

    def data(self):
        yield from (b"1 2 3\n", b"x,y\r\n1.5,-2e3\r\n\r\n0x10,inf\r\n", b'\xef\xbb\xbf"a";"b"\n1;2',
                    b"# note\n1\t2\n0.5f nan\n", "1,2\n".encode("utf-16"))
        for dtype in ("<f4", ">f8", "<f2", "|u1", "|b1", "<i2", ">u4", "<i8"):
            for array in (numpy.arange(6), numpy.asfortranarray(numpy.eye(2, 3)), numpy.array(1)):
                file = io.BytesIO()
                numpy.save(file, array.astype(dtype))
                yield file.getvalue()

    def statistics(self):
        for target in ("gfx1100", "xe-lp"):
            yield subprocess.run([self.cruller, "stats", "--json", "--target", target,
                                  *EXAMPLES[:3]], capture_output=True, check=True).stdout


def write_seeds(parser, cruller, scratch, corpus):
    seeds = getattr(Seeds(cruller, scratch), parser.replace("-", "_"))()
    for index, seed in enumerate(seed for seed in seeds if 0 < len(seed) <= MOST_BYTES):
        (corpus / f"seed-{index}").write_bytes(seed)
