"""The compiler that tests and benchmarks hold Cruller against."""

# Without -amdgpu-internalize-symbols every kernel is emitted twice, which would flatter us.
CLANG = [
    "clang-22", "-w", "-x", "cl", "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1100",
    "-O3", "-mcode-object-version=5", "-mllvm", "-amdgpu-internalize-symbols",
    "-Wl,--no-undefined",
]
