"""What the gfx1100 code generator makes of particular shapes of program."""

import re
import unittest

from harness import CliTest

# Lanes below 5 compute a uniform value in one arm. The other arm then runs scalar code, and hands a
# uniform value to a per-lane phi.
UNIFORM_PHI = """cruller-ir 1

kernel @k(b64 %out global element=uint, b32 %n value element=uint) {
entry:
    %id = system b32 local_id.x
    %low = ult b32 %id, 5
    branch %low, first, second
first:
    %square = mul b32 %n, %n
    jump join
second:
    %noise = mul b32 %n, 12345
    jump join
join:
    %kept = phi b32 first: %square, second: undef
    %mixed = phi b32 first: %id, second: %noise
    %more = add b32 %kept, %n
    %chosen = select b32 %low, %more, 0
    %sum = add b32 %chosen, %mixed
    %bytes = shl b32 %id, 2
    %offset = zext b64 %bytes
    %address = ptradd b64 %out, %offset
    store b32 global %address, %sum
    return
}
"""


class UniformPhiTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("phi.ir", UNIFORM_PHI)

    def test_it_stays_in_a_scalar_register(self):
        machine = self.cruller("-O0", "--verify", "--emit=machine", "phi.ir", "-o", "-").stdout
        phi = re.findall(r"(%\d+:s\d+) = physical_phi", machine)[-1]
        self.assertRegex(machine, rf"= s_add_i32 {phi}!")

    def test_it_runs_right(self):
        printed = self.cruller("run", "-O0", "--verify", "phi.ir", "--global", "32", "--arg",
                               "out=zeros:32", "--arg", "n=7", "--print", "out").stdout
        self.assertEqual([int(word) for word in printed.split()],
                         [56 + lane if lane < 5 else 7 * 12345 for lane in range(32)])

    def test_without_isolation_the_checker_objects(self):
        result = self.cruller("-O0", "--verify", "--disable-pass=isolate-phis", "phi.ir", status=1)
        self.assertIn("wrong register allocation", result.stderr)


# Writes `out` through a pointer that goes far away and comes back. The far argument is never read.
FAR_OFFSETS = """cruller-ir 1

kernel @k(b64 %out global element=uint, b64 %pair struct size=8 align=4, b64 %back value
          element=ulong) {{
entry:
    %away = ptradd b64 %pair, {far}
    %wild = eq b64 %back, 1
    branch %wild, never, always
never:
    %lost = load b32 argument %away
    store b32 global %out, %lost
    return
always:
    %base = ptradd b64 %out, %back
    %address = ptradd b64 %base, {far}
    store b32 global %address, 7
    return
}}
"""


class FarOffsetTest(CliTest):
    def test_constant_offsets_wrap_as_addresses_do(self):
        self.write("pair.bin", bytes(8))
        for far in 2**63 - 1, 2**63 - 4, 2**63, 2**63 + 4092, 2**64 - 4:
            self.write("far.ir", FAR_OFFSETS.format(far=hex(far)))
            for target in "gfx1100", "gfx900":
                with self.subTest(far=far, target=target):
                    printed = self.cruller(
                        "run", "-O0", "--verify", "--target", target, "far.ir", "--global", "1",
                        "--arg", "0=zeros:2", "--arg", "1=@pair.bin", "--arg",
                        f"2={(4 - far) % 2**64}", "--print", "0").stdout
                    self.assertEqual(printed.split(), ["0", "7"])


class UniformIdTest(CliTest):
    def test_it_is_read_in_both_arms(self):
        self.write("k.cl", "__attribute__((reqd_work_group_size(64, 2, 1)))"
                           "kernel void k(global int *p, int n) {"
                           "if (n > 0) p[get_local_id(1)] = get_local_id(1) * n;"
                           "else p[get_local_id(1)] = (int)get_local_id(1) * 20 / n; }")
        for n, expected in (3, "0 3"), (-4, "0 -5"):
            printed = self.cruller("run", "--verify", "--target", "gfx900", "k.cl", "--global",
                                   "64,2", "--arg", "p=zeros:2", "--arg", f"n={n}", "--print", "p")
            self.assertEqual(printed.stdout.split(), expected.split())


class SelectionTest(CliTest):
    def mnemonics(self, body, *options):
        self.write("k.cl", "kernel void k(global float *p, global uint *u, uint n) {"
                           f"uint i = get_local_id(0); {body} }}")
        listing = self.cruller("--verify", "--disable-pass=dual-issue", *options, "-S", "k.cl",
                               "-o", "-").stdout
        return re.findall(r"^\t((?:[sv]|global|scratch|ds)_\w+)", listing, re.MULTILINE)

    def test_a_dying_addend_is_tied(self):
        for product in "a, c", "b, a":
            with self.subTest(product):
                found = self.mnemonics("float a = p[i], b = p[i + 64], c = p[i + 128];"
                                       f"p[i] = fma({product}, b);")
                self.assertIn("v_fmac_f32_e32", found)
                self.assertNotIn("v_mov_b32_e32", found)

    def test_a_living_addend_is_not_copied(self):
        found = self.mnemonics("float a = p[i], b = p[i + 64]; p[i] = fma(b, a, b); p[i + 99] = b;")
        self.assertIn("v_fma_f32", found)
        self.assertNotIn("v_mov_b32_e32", found)

    def test_uniform_work_is_scalar(self):
        found = self.mnemonics("p[i] = as_float(u[n] * n ^ 5);")
        self.assertEqual([name for name in found if name.startswith(("v_", "global_"))],
                         ["v_lshlrev_b32_e32", "v_mov_b32_e32", "global_store_b32"])

    def test_a_load_after_a_store_is_not_scalar(self):
        self.assertIn("global_load_b32", self.mnemonics("u[i] = i; p[i] = u[n];"))

    def test_a_byte_swap_is_one_instruction(self):
        found = self.mnemonics("uint x = u[i];"
                               "u[i] = x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;")
        self.assertEqual([name for name in found if name.startswith("v_")],
                         ["v_lshlrev_b32_e32", "v_perm_b32"])

    def test_an_if_without_else_changes_the_mask_once(self):
        found = self.mnemonics("if (i < n) p[i] = 1; u[i] = 2;")
        self.assertEqual(found.count("s_and_saveexec_b32"), 1)
        self.assertNotIn("s_and_not1_b32", found)


if __name__ == "__main__":
    unittest.main()
