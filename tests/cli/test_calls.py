"""Real calls on each family of targets, against clang's binary of the same source."""

import re
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import amd_checks
import intel_checks
from harness import FAMILIES, CliTest, fewest_registers, is_intel
from launch import launch, random_integers

SOURCE = Path(__file__).parent / "kernels" / "calls.cl"
KERNELS = ("divergent", "types", "many_words", "private_memory", "barriers", "global_memory",
           "crowded")
CALL_SITES = 24
INPUTS = random_integers(np.uint32, 96)
MAP = """kernel void k(global const uint *in, global uint *out, uint n)
         { out[get_global_id(0)] = %s(in[get_global_id(0)], n); }"""


def doubling(depth):
    """Inlining everything would make 2 ** depth copies of the first function."""
    text = "uint f0(uint x, uint n) { return rotate(x, 5u) * 9 + n; }\n"
    for i in range(1, depth + 1):
        text += (f"uint f{i}(uint x, uint n) {{ return n >> {i % 8} & 1 ? f{i - 1}(x + 1, n) ^ x"
                 f" : f{i - 1}(x, n + 2) * 3; }}\n")
    return text + MAP % f"f{depth}"


def doubling_model(depth, x, n):
    if not depth:
        return ((x << 5 | x >> 27) * 9 + n) % 2**32
    if n >> depth % 8 & 1:
        return doubling_model(depth - 1, (x + 1) % 2**32, n) ^ x
    return doubling_model(depth - 1, x, n + 2) * 3 % 2**32


class Calls(CliTest):
    def results(self, binary, kernel):
        return launch(self, binary, kernel, 96, 48, INPUTS, ~INPUTS, 7)[1]

    def call_count(self, binary):
        return len(re.findall(r"\t(s_swappc_b64|call) ", self.cruller("disasm", binary).stdout))

    def test_results_are_clangs(self):
        theirs = self.clang(SOURCE, "-DCOUNT=40")
        expected = {kernel: self.results(theirs, kernel) for kernel in KERNELS}
        for target in FAMILIES:
            ways = [[], ["-O0"], [f"--max-registers={fewest_registers(target)}"]]
            for way in ways + ([["--simd=32"], ["--simd=8", "--max-flags=1"]] * is_intel(target)):
                binary = self.compile(SOURCE, "-DCOUNT=40", "--target", target, *way)
                self.assertGreaterEqual(self.call_count(binary), CALL_SITES)
                for kernel in KERNELS:
                    with self.subTest(target=target, way=way, kernel=kernel):
                        assert_array_equal(self.results(binary, kernel), expected[kernel])

    def test_callers_and_callees_spill_apart(self):
        expected = self.results(self.compile(SOURCE, "-DCOUNT=150", "--emit=ir", output="k.ir"),
                                "crowded")
        assert_array_equal(self.results(self.clang(SOURCE, "-DCOUNT=150"), "crowded"), expected)
        for target in FAMILIES:
            with self.subTest(target=target):
                binary = self.compile(SOURCE, "-DCOUNT=150", "--target", target)
                figures = self.stats(binary)["crowded"]
                spilled = "spilled_grfs" if is_intel(target) else "spilled_sgprs"
                self.assertGreater(figures[spilled], 0)
                assert_array_equal(self.results(binary, "crowded"), expected)

    def test_a_callees_variables_are_aligned_above_its_callers(self):
        source = self.write("k.cl", """
            __attribute__((noinline)) uint misalignment(uint x, uint n)
            { volatile ulong16 wide = x; volatile size_t at = (size_t)&wide; return at % 128; }
            uint odd(uint x, uint n) { volatile uchar byte = 1; return misalignment(x, n) + byte; }
            """ + MAP % "odd")
        for target in FAMILIES:
            with self.subTest(target=target):
                binary = self.compile(source, "--target", target)
                self.assertEqual(self.call_count(binary), 1)
                assert_array_equal(self.results(binary, "k"), np.ones(96))

    def test_the_vendors_assemblers_agree(self):
        for target in FAMILIES:
            with self.subTest(target=target):
                if is_intel(target):
                    intel_checks.check_program(target, SOURCE, ["-DCOUNT=4"], self.folder / target)
                else:
                    amd_checks.check_program(SOURCE, ["-DCOUNT=4"], self.folder, target)

    def test_inlining_stops_at_its_budget(self):
        self.assertEqual(self.call_count(self.compile(self.write("small.cl", doubling(8)))), 0)
        source = self.write("large.cl", doubling(40))
        for target in FAMILIES:
            with self.subTest(target=target):
                binary = self.compile(source, "--target", target)
                self.assertLess(self.stats(binary)["k"]["instructions"], 50000)
                assert_array_equal(self.results(binary, "k"),
                                   [doubling_model(40, int(x), 7) for x in INPUTS])

    def test_calls_nest_deeply(self):
        text = "uint f0(uint x, uint n) { return x; }\n" + "".join(
            f"__attribute__((noinline)) uint f{i}(uint x, uint n) "
            f"{{ return x & {1 << i % 32}u ? f{i - 1}(x, n) + n : f{i - 1}(x, n) ^ x; }}\n"
            for i in range(1, 101))
        source = self.write("deep.cl", text + MAP % "f100")
        inputs, expected = np.full(96, 0x5a5a1234, np.uint32), 0x5a5a1234
        for i in range(1, 101):
            expected = (expected + 7) % 2**32 if 0x5a5a1234 >> i % 32 & 1 else expected ^ 0x5a5a1234
        for target in FAMILIES:
            with self.subTest(target=target):
                binary = self.compile(source, "--target", target)
                after = launch(self, binary, "k", 96, 48, inputs, ~inputs, 7)
                assert_array_equal(after[1], expected)

    def test_a_uniform_argument_stays_uniform(self):
        source = self.write("k.cl", """
            __attribute__((noinline)) uint f(uint x, uint n)
            { while (n--) x = x * x + 1; return x; }""" + MAP % "f")
        listing = self.cruller(source, "-S", "-o", "-").stdout
        self.assertIn("s_cbranch_scc", listing)
        self.assertNotIn("exec", listing.split(".amdhsa_kernel")[0])

    def test_printf_in_a_routine(self):
        source = self.write("k.cl", r"""
            __attribute__((noinline)) void say(int x) { printf("%s %d\n", "got", x); }
            kernel void k(void) { if (get_global_id(0) == 2) say(5); }""")
        for target in FAMILIES:
            with self.subTest(target=target):
                ran = self.cruller("run", source, "--verify", "--target", target, "--global", "4")
                self.assertEqual(ran.stdout, "got 5\n")

    def test_a_routine_that_never_returns(self):
        source = self.write("k.cl", """
            __attribute__((noinline)) long spin(global volatile int *p) { for (;;) *p = 1; }
            kernel void k(global int *p) { *p = *p ? spin(p) : 9; }""")
        for target in FAMILIES:
            with self.subTest(target=target):
                ran = self.cruller("run", source, "--verify", "--target", target, "--global", "1",
                                   "--arg", "p=0", "--print", "p")
                self.assertEqual(ran.stdout.split(), ["9"])

    def test_views_cover_routines(self):
        for view in ("ir", "cfg", "divergence", "liveness", "machine", "asm"):
            with self.subTest(view=view):
                shown = self.cruller(SOURCE, "-DCOUNT=4", f"--emit={view}").stdout
                self.assertIn("either.in.divergent", shown)
        self.assertIn("list", self.cruller("explain", SOURCE, "-DCOUNT=4").stdout)
        for target in FAMILIES:
            self.cruller("report", SOURCE, "-DCOUNT=4", "--target", target, "-o", "report.html")
