"""Our code for Xe-LP and Gen9 runs right at each SIMD width, and with the fewest registers."""

import re

import numpy as np
from numpy.testing import assert_array_equal

import test_cases
import test_clblast
import test_kernels
from harness import CliTest
from launch import launch, random_integers

TARGETS = ("xe-lp", "gen9")
FEWEST = ["--max-registers=32", "--max-flags=1"]
EVERY_SHAPE = [["--simd=8"], ["--simd=16", "-O0"], ["--simd=32"], FEWEST, ["--simd=32", *FEWEST]]

# Each boolean is flipped by its own bit, and every lane has its own number of trips.
BOOLEANS = """
#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11)
#define DECLARE(n) bool b##n = (x >> n & 3) == 1;
#define STEP(n) b##n = b##n != ((x >> (n + trip) & 5) == 4);
#define REPORT(n) if (b##n) p[get_global_id(0) * 13 + 1 + n] = n + 1;
kernel void k(global uint *p)
{
    uint x = p[get_global_id(0) * 13];
    EACH(DECLARE)
    for (uint trip = 0; trip < x >> 29; trip++) { EACH(STEP) }
    EACH(REPORT)
}
"""


class FromUs(CliTest):
    """Mixed into another file's tests."""

    shapes = EVERY_SHAPE

    def for_each_build(self, source, options, check):
        for target in TARGETS:
            for shape in [] if target == "xe-lp" and "-DT=double" in options else self.shapes:
                with self.subTest(target=target, shape=shape):
                    check(self.compile(source, f"--target={target}", *shape, *options,
                                       output="ours.zebin"))


class Cases(FromUs, test_cases.Cases):
    pass


class Control(FromUs, test_kernels.Control):
    pass


class Memory(FromUs, test_kernels.Memory):
    pass


class Arithmetic(FromUs, test_kernels.Arithmetic):
    pass


class Xgemm(FromUs):
    shapes = [[], ["--simd=16"]]
    check = test_clblast.Clblast.check
    test_xgemm = test_clblast.Clblast.test_xgemm


class Spills(FromUs):
    def test_more_values_than_registers(self):
        test_kernels.Pressure.check(self, 130)
        self.assertGreater(self.stats("ours.zebin")["per_lane"]["spilled_grfs"], 0)

    def test_more_booleans_than_flags(self):
        rows = np.zeros((40, 13), np.uint32)
        rows[:, 0] = random_integers(np.uint32, 40)
        expected = rows.copy()
        for row in expected:
            x = int(row[0])
            for n in range(12):
                flips = sum(x >> n + trip & 5 == 4 for trip in range(x >> 29))
                row[1 + n] = (n + 1) * ((flips + (x >> n & 3 == 1)) % 2)

        def check(binary):
            assert_array_equal(launch(self, binary, "k", 40, 40, rows)[0], expected)
            self.assertGreaterEqual(self.stats(binary)["k"]["spilled_flags"], 8)

        self.for_each_build(self.write("booleans.cl", BOOLEANS), [], check)


class Shape(CliTest):
    def width(self, count, *options):
        return self.stats(test_kernels.KERNELS / "pressure.cl", f"-DCOUNT={count}",
                          "--target=xe-lp", *options)["per_lane"]["simd"]

    def listing(self, body, *options, attribute="", status=0):
        self.write("k.cl", f"{attribute} kernel void k(global int *p, int n) {{"
                           f"int i = get_local_id(0); {body} }}")
        return self.cruller("--target=xe-lp", "-S", "k.cl", "-o", "-", *options, status=status)

    def branches(self, body):
        code = re.sub("//.*", "", self.listing(body).stdout)
        return re.findall(r"\b(if|else|endif|while|break|jmpi) (?:\(|L)", code)

    def test_the_width_follows_the_demand(self):
        self.assertEqual([self.width(count) for count in (8, 36, 80)], [32, 16, 8])
        self.assertEqual(self.width(80, "--simd=32"), 32)

    def test_a_required_width_overrides_the_option(self):
        self.listing("p[i] = n;", attribute="__attribute__((intel_reqd_sub_group_size(8)))")
        self.assertEqual(self.stats("k.cl", "--target=gen9", "--simd=32")["k"]["simd"], 8)

    def test_divergent_branches_are_structured(self):
        self.assertEqual(self.branches("if (p[i]) p[i + 99] = 1; else p[0] = i;"),
                         ["if", "else", "endif"])
        self.assertEqual(self.branches("do i = p[i]; while (i > n); p[0] = i;"), ["while"])

    def test_uniform_branches_are_jumps(self):
        self.assertEqual(self.branches("if (n) p[i] = 1;"), ["jmpi"])

    def test_doubles_are_refused_on_xe_lp(self):
        self.assertIn("double", self.listing("p[i] = (double)p[i] / n;", status=1).stderr)
