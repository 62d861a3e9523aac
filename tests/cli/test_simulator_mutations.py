"""Takes one wait or hazard fix at a time out of compiled code, and expects a fault."""

import re
from typing import NamedTuple

from assembly_kernel import assemble
from harness import CliTest


class Subject(NamedTuple):
    """A kernel in straight-line code, so that every fix is on the path that runs."""

    source: str
    items: int
    inputs: list
    result: list
    removable: str


EXCHANGES = Subject("""
kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void k(global float *data, global const float *in, float bias)
{
    local float shared[128];
    size_t own = get_local_id(0);
    shared[own] = native_sqrt(in[own]) + bias;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[own] = shared[127 - own];
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[128 + own] = data[127 - own] * 2;
}
""", 128, [item * item for item in range(128)],
    [128 - item for item in range(128)] + [2 * item + 2 for item in range(128)],
    "s_waitcnt|buffer_gl")

CLOSE_PAIRS = Subject("""
#ifdef __AMDGCN__
#define sub_group_broadcast __builtin_amdgcn_readlane
#endif
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void k(global uint *data, global const uint *in, uint bias)
{
    size_t own = get_local_id(0);
    uint value = in[own];
    uint chosen = sub_group_broadcast(value, sub_group_broadcast(value, 3));
    ulong address = (ulong)(in + own);
    global const uint *row = (global const uint *)upsample(
        (uint)sub_group_broadcast(address >> 32, 1), (uint)sub_group_broadcast(address, 1));
    value = row[own / 2] + chosen + bias;
    ((global volatile uint4 *)data)[own] = value + (uint4)(0, 1, 2, 3);
    ((global volatile uint4 *)data)[64 + own] = value * (uint4)(2, 3, 4, 5);
}
""", 64, list(range(64)),
    [item // 2 + 5 + i for item in range(64) for i in range(4)]
    + [(item // 2 + 5) * (2 + i) for item in range(64) for i in range(4)], "s_nop")

# An instruction to take out, and the cause that must then be named for one of its places.
WAITS = [
    (r"lgkmcnt", r"missing wait: s\d+ is read"),
    (r"lgkmcnt", r"missing wait: v\d+ is read .* lgkmcnt"),
    (r"lgkmcnt", r"missing wait: this reads local memory"),
    (r"vmcnt", r"missing wait: v\d+ is read .* vmcnt"),
]
GFX1100_FIXES = WAITS + [
    (r"s_waitcnt_vscnt", r"missing wait: this reads global memory"),
    (r"s_waitcnt_depctr", r"hazard: v\d+ is read too soon"),
    (r"buffer_gl0_inv", r"hazard: .* no buffer_gl0_inv"),
]
GFX900_FIXES = WAITS + [(r"vmcnt", r"missing wait: this reads global memory")]
WAIT_STATES = [
    (r"s_nop", r"hazard: the lane number"),
    (r"s_nop", r"hazard: vector memory reads a scalar register"),
]
# Clang avoids these by its choice of registers.
WAIT_STATES_AFTER_REUSE = [
    (r"s_nop", r"hazard: this overwrites the data of the wide store"),
    (r"s_nop", r"hazard: the clause overwrites a source"),
]


class Mutations(CliTest):
    def run_lines(self, subject, target, lines):
        binary = assemble(self.write("k.s", "\n".join(lines)), self.folder / "k.hsaco", target)
        return self.cruller("run", binary, "--global", subject.items,
                            f"--arg=0=zeros:{len(subject.result)}",
                            f"--arg=1={','.join(map(str, subject.inputs))}", "--arg=2=1",
                            "--print=0", status=None)

    def check(self, build, subject, target, fixes):
        source = self.write("k.cl", subject.source)
        lines = build(source, f"-mcpu={target}", "-S", output="built.s").read_text().splitlines()
        intact = self.run_lines(subject, target, lines)
        self.assertEqual((intact.stderr, [int(word) for word in intact.stdout.split()]),
                         ("", subject.result))
        faults = {index: self.run_lines(subject, target, lines[:index] + lines[index + 1:]).stderr
                  for index, line in enumerate(lines)
                  if re.match(rf"\s+({subject.removable})", line)}
        for fix, cause in fixes:
            with self.subTest(cause):
                self.assertRegex("".join(fault for index, fault in faults.items()
                                         if fix in lines[index]), cause)

    def test_our_code(self):
        self.check(self.compile, EXCHANGES, "gfx1100", GFX1100_FIXES)

    def test_clangs_code(self):
        self.check(self.clang, EXCHANGES, "gfx1100", GFX1100_FIXES)

    def test_our_gfx900_waits(self):
        self.check(self.compile, EXCHANGES, "gfx900", GFX900_FIXES)

    def test_clangs_gfx900_waits(self):
        self.check(self.clang, EXCHANGES, "gfx900", GFX900_FIXES)

    def test_our_wait_states(self):
        self.check(self.compile, CLOSE_PAIRS, "gfx900", WAIT_STATES + WAIT_STATES_AFTER_REUSE)

    def test_clangs_wait_states(self):
        self.check(self.clang, CLOSE_PAIRS, "gfx900", WAIT_STATES)
