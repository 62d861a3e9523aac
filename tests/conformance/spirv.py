"""piglit's execute tests by way of SPIR-V: clang-15, then llvm-spirv-15, then our compiler."""

import shlex
from functools import partial

from .piglit import program_tests, run_precompiled
from .suite import CRULLER, Check

CLANG = ["clang-15", "-target", "spir64", "-cl-std=CL1.2", "-c", "-emit-llvm", "-w", "-xcl"]


def compile_command(target, level, source, options, binary):
    bitcode, module = binary.with_suffix(".bc"), binary.with_suffix(".spv")
    relaxations = [option for option in options if option.startswith("-cl-")]
    front, translator, ours = (shlex.join(map(str, command)) for command in [
        [*CLANG, level, *options, source, "-o", bitcode],
        ["llvm-spirv-15", bitcode, "-o", module],
        [CRULLER, "--verify", "--target", target, *relaxations, module, "-o", binary]])
    give_up = "echo 'error: no SPIR-V was made'; exit 1"
    return ["sh", "-c", f"({front} && {translator}) >/dev/null 2>&1 || {{ {give_up}; }}; {ours}"]


def checks(level, target):
    command = partial(compile_command, target, level)
    return [Check(f"spirv{level}", name, partial(run_precompiled, target, name, path, command))
            for name, path in program_tests("execute")]
