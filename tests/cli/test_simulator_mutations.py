"""Takes one wait or hazard fix at a time out of compiled code, and expects a fault."""

import re

from assembly_kernel import assemble
from harness import CliTest

# Straight-line code, so that every wait is on the path that runs.
KERNEL = """
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void k(global float *data, global const float *in, float bias)
{
    local float shared[64];
    size_t own = get_local_id(0);
    shared[own] = native_sqrt(in[own]) + bias;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[own] = shared[63 - own];
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[64 + own] = data[63 - own] * 2;
}
"""

RESULT = [64 - item for item in range(64)] + [2 * item + 2 for item in range(64)]

# An instruction to take out, and the cause that must then be named for one of its places.
FIXES = [
    (r"s_waitcnt lgkmcnt", r"missing wait: s\d+ is read"),
    (r"s_waitcnt lgkmcnt", r"missing wait: v\d+ is read .* lgkmcnt"),
    (r"s_waitcnt lgkmcnt", r"missing wait: this reads local memory"),
    (r"s_waitcnt vmcnt", r"missing wait: v\d+ is read .* vmcnt"),
    (r"s_waitcnt_vscnt", r"missing wait: this reads global memory"),
    (r"s_waitcnt_depctr", r"hazard: v\d+ is read too soon"),
    (r"buffer_gl0_inv", r"hazard: .* no buffer_gl0_inv"),
]


class Mutations(CliTest):
    def run_lines(self, lines):
        binary = assemble(self.write("k.s", "\n".join(lines)), self.folder / "k.hsaco")
        squares = ",".join(str(item * item) for item in range(64))
        return self.cruller("run", binary, "--global=64", "--arg=0=zeros:128", f"--arg=1={squares}",
                            "--arg=2=1", "--print=0", status=None)

    def check(self, assembly):
        lines = assembly.read_text().splitlines()
        intact = self.run_lines(lines)
        self.assertEqual((intact.stderr, [int(word) for word in intact.stdout.split()]),
                         ("", RESULT))
        faults = {index: self.run_lines(lines[:index] + lines[index + 1:]).stderr
                  for index, line in enumerate(lines)
                  if re.match(r"\s+(s_waitcnt|buffer_gl)", line)}
        for fix, cause in FIXES:
            with self.subTest(cause):
                self.assertRegex("".join(fault for index, fault in faults.items()
                                         if fix in lines[index]), cause)

    def test_our_code(self):
        self.check(self.compile(self.write("k.cl", KERNEL), "-S", output="ours.s"))

    def test_clangs_code(self):
        self.check(self.clang(self.write("k.cl", KERNEL), "-S", output="clang.s"))
