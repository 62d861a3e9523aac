"""piglit's execute tests by way of the LLVM IR text that clang makes of them."""

import shlex
from functools import partial

from reference import llvm_ir_command

from .piglit import program_tests, run_precompiled
from .suite import CRULLER, Check

# Each group's name, with its clang, triple and level.
CONFIGURATIONS = {
    f"llvm{version}-{triple}{level}": (f"clang-{version}", triple, level)
    for version, triple, level in [(22, "spir64", "-O0"), (22, "amdgcn", "-O2"),
                                   (19, "amdgcn", "-O0"), (15, "spir64", "-O2")]}


def compile_command(target, group, source, options, binary):
    clang, triple, level = CONFIGURATIONS[group]
    module = binary.with_suffix(".ll")
    # A test that sees the macro takes a path with inline assembly.
    device = ["-U__AMDGCN__", *(["-Xclang", "-cl-ext=-cl_khr_fp64"] if target == "xe-lp" else [])]
    front, ours = (shlex.join(map(str, command)) for command in [
        [*llvm_ir_command(clang, triple), level, *device, *options, source, "-o", module],
        [CRULLER, "--verify", "--target", target, *options, module, "-o", binary]])
    refusal = "{ echo 'error: no LLVM IR was made'; exit 1; }"
    return ["sh", "-c", f"{clang} --version >/dev/null || exit 1; "
                        f"{front} 2>/dev/null || {refusal}; {ours}"]


def checks(group, target):
    command = partial(compile_command, target, group)
    return [Check(group, name, partial(run_precompiled, target, name, path, command))
            for name, path in program_tests("execute")]
