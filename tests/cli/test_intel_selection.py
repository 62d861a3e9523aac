"""Instruction selection for Intel: each short cut is taken, and gives the right values."""

import re

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from harness import CliTest
from launch import launch, random_integers

TARGETS = ("xe-lp", "gen9")
SHAPES = (["--simd=8"], ["--simd=16"], ["--simd=32"])
ITEMS = 72  # the last thread has lanes that are off


class Selection(CliTest):
    def source(self, parameters, body):
        return self.write("k.cl", f"kernel void k({parameters}) {{ int i = get_global_id(0); "
                          f"{body} }}")

    def code(self, target="xe-lp", *options):
        text = self.cruller(f"--target={target}", "--simd=16", "-S", "k.cl", "-o", "-", *options)
        return re.sub("//.*", "", text.stdout)

    def results(self, *arguments):
        """The last argument after a run, for each chip and width."""
        for target in TARGETS:
            for shape in SHAPES:
                binary = self.compile("k.cl", f"--target={target}", *shape, output="k.zebin")
                yield launch(self, binary, "k", ITEMS, ITEMS, *arguments)[-1]

    def check(self, expected, *arguments):
        for found in self.results(*arguments, np.zeros_like(expected)):
            assert_array_equal(found, expected)


class Addresses(Selection):
    """The simulator's buffers start 128 bytes below a multiple of 4 GiB."""

    def test_an_index_of_either_sign_carries(self):
        self.source("global int *p, long back, global int *out",
                    "global int *middle = p + 40, *far = p - back;"
                    "out[i] = middle[i - 40] + 3 * far[(uint)i + (uint)back] + 5 * p[(uchar)i];")
        values = random_integers(np.int32, ITEMS)
        self.check(values * 9, values, 0xF0000000)
        self.assertRegex(self.code(), r"add \(8\|M8\) +\(ov\)f\S+ +r\d+\.0<2>:ud")

    def test_gen9_indexes_with_64_bits(self):
        self.source("global int *out", "out[i] = 1;")
        self.assertEqual(re.findall(r"(\w+) \(8\|M\d\) +r\S+:q", self.code("gen9")),
                         ["shl", "add"] * 2)

    def test_the_parts_of_a_wide_access_carry(self):
        self.source("global int *p, global int *out",
                    "int16 v = vload16(0, p + i); out[i] = v.s0 + v.s5 + v.sa + v.sf;")
        values = random_integers(np.int32, ITEMS + 16)
        self.check(sum(values[at:at + ITEMS] for at in (0, 5, 10, 15)), values)

    def test_a_store_finds_the_address_of_its_load(self):
        self.source("global int *out", "out[i] += i;")
        self.assertEqual(self.code().count("(ov)"), 2)
        self.check(np.arange(ITEMS, dtype=np.int32))

    def test_a_uniform_load_under_a_divergent_branch(self):
        self.source("global int *p, long near, long wild, global int *out",
                    "if (i % 5 == 4) out[i] = p[near]; else if (p[i] < 0) out[i] = p[wild];")
        self.check(np.where(np.arange(ITEMS) % 5 == 4, 50, 0).astype(np.int32),
                   np.arange(ITEMS, dtype=np.int32), 50, 1 << 30)
        self.assertEqual(len(re.findall(r"\(W&f\S+any16h\) send\S* \(1\|", self.code())), 2)
        self.assertEqual(len(re.findall(r"\(W\) send\S* \(1\|", self.code("gen9"))), 2)

    def test_a_uniform_load_stays_below_a_store(self):
        self.source("global int *p, int n, global int *out",
                    "local int slots[4]; slots[n] = 7; out[i] = p[slots[n * n] + i];")
        values = random_integers(np.int32, ITEMS + 7)
        self.check(values[7:], values, 1)

    def test_a_step_of_one_has_no_data(self):
        self.source("global int *out", "atomic_inc(out + i % 2); atomic_dec(out + 2);")
        self.check(np.array([ITEMS // 2, ITEMS // 2, -ITEMS], np.int32))
        self.assertEqual(len(re.findall(r"send.dc1 \(8\|M\d\) +null +r\d+ +null", self.code())), 4)


class Arithmetic(Selection):
    def test_products_and_funnels_are_mads(self):
        self.source("global uint4 *p, uint n, global uint4 *out",
                    "uint4 v = p[i]; ulong both = upsample(v.x, v.y);"
                    "out[i] = (uint4)(v.x * v.y + v.z, v.x * n, both >> 5, both >> 27);")
        v = random_integers(np.uint32, (ITEMS, 4))
        x, y, z, _ = v.T
        self.check(np.stack([x * y + z, x * np.uint32(0x89ABCDEF), x << 27 | y >> 5,
                             x << 5 | y >> 27], 1), v, 0x89ABCDEF)
        self.assertEqual(len(re.findall(r"\bmad ", self.code())), 5)
        self.assertNotIn("mach", self.code())

    def test_sources_are_parts_of_words(self):
        self.source("global int *p, global int4 *out",
                    "int x = p[i]; out[i] = (int4)((x >> 8 & 255) + i, (x >> 24) - i,"
                    "min((uint)(x >> 16), (uint)i), abs(x));")
        x, i = random_integers(np.int32, ITEMS), np.arange(ITEMS)
        x[0] = -2**31
        least = np.minimum((x >> 16).astype(np.uint32), i)
        self.check(np.stack([(x >> 8 & 255) + i, (x >> 24) - i, least, abs(x)], 1).astype(np.int32),
                   x)
        for source in (r"add .*\.1<4;1,0>:ub", r"add .*\.3<4;1,0>:b", r"mov .*\(abs\)"):
            self.assertRegex(self.code(), source)

    def test_narrow_components_are_packed_by_moves(self):
        self.source("global uchar4 *p, global uchar4 *out",
                    "uchar4 v = p[i]; out[i] = (uchar4)(v.w, 200, v.x + v.y, v.y);")
        v = random_integers(np.uint8, (ITEMS, 4))
        x, y, _, w = v.T
        self.check(np.stack([w, np.full(ITEMS, 200, np.uint8), x + y, y], 1), v)
        self.assertEqual(len(re.findall(r"mov \S+ +r\d+\.\d<4>:ub", self.code())), 3)

    def test_division_is_the_hardwares(self):
        self.source("global int *p, int n, global int4 *out",
                    "int x = p[i]; out[i] = (int4)(x / n, x % n, (uint)x / -n, (uint)x % -n);")
        x = random_integers(np.int32, ITEMS)
        rest, unsigned = np.fmod(x, -77), x.view(np.uint32)
        self.check(np.stack([(x - rest) // -77, rest, unsigned // 77, unsigned % 77], 1)
                   .astype(np.int32), x, -77)
        self.assertIn("math.iqot", self.code())

    def test_roots_and_quotients_of_denormals(self):
        self.source("global float *p, global float4 *out",
                    "float x = p[i]; out[i] = (float4)(sqrt(x), rsqrt(x), p[0] / x, 0);")
        x = np.geomspace(1e-44, 1e-30, ITEMS).astype(np.float32)
        exact = x.astype(float)
        for found in self.results(x, np.zeros((ITEMS, 4), np.float32)):
            assert_allclose(found[:, :3].T, [exact**0.5, exact**-0.5, exact[0] / exact], 3e-7)
        self.assertNotIn("sel ", self.code("gen9"))


class Flags(Selection):
    def test_bits_are_tested_by_their_mask(self):
        self.source("global int *p, global int *out", "if (p[i] & 12) out[i] = 1;")
        values = random_integers(np.int32, ITEMS)
        self.check((values & 12 != 0).astype(np.int32), values)
        self.assertNotIn("cmp", self.code())

    def test_spills_outside_a_loop_leave_it_simd32(self):
        self.source("global int *p, int n, global int *out",
                    "int x = p[i], sum = 0; bool a = x > 5, b = x < -9, c = x == p[3];"
                    "if (a) out[i] = 1; if (b) out[i] = 2; if (c) out[i] = 3;"
                    "for (int j = 0; j < n; j++) sum += p[i] ^ j;"
                    "if (a) out[i] += sum; if (b) out[i] -= sum; if (c) out[i] *= 3;")
        stats = self.stats("k.cl", "--target=xe-lp")["k"]
        self.assertEqual((stats["simd"], stats["spilled_flags"] > 0), (32, True))
        x = np.arange(-30, ITEMS - 30, dtype=np.int32)
        total = x + (x ^ 1)
        self.check(np.select([x > 5, x == x[3], x < -9], [1 + total, 3 * (3 - total), 2 - total])
                   .astype(np.int32), x, 2)

    def test_spills_inside_a_loop_make_it_simd16(self):
        self.source("global int *p, int n",
                    "int x = p[i], y = 0; bool a = x > 5, b = x < -9, c = x == 3;"
                    "do { x = a ? x * 3 : x ^ y; y = b ? y + x : y >> 1; x = c ? x + y : x - 7;"
                    "y = a ? y * 5 : y ^ x; x = b ? x >> 2 : x + 9; y = c ? y - x : ~y;"
                    "} while (x < y); p[i] = x;")
        self.assertEqual(self.stats("k.cl", "--target=xe-lp")["k"]["simd"], 16)


class Pressure(Selection):
    def test_invariants_go_back_into_a_loop_that_would_spill(self):
        factors = range(3, 303, 2)
        steps = "".join(f"y = y * 5 ^ (x * {factor} >> 3);" for factor in factors)
        self.source("global uint *p, int n, global uint *out",
                    f"uint x = p[i], y = 1; for (int j = 0; j < n; j++) {{ {steps} }} out[i] = y;")
        spilled = [self.stats("k.cl", "--target=xe-lp", *options)["k"]["spilled_grfs"]
                   for options in ([], ["--disable-pass=unhoist"])]
        self.assertEqual((spilled[0], spilled[1] > 0), (0, True))
        x, y = random_integers(np.uint32, ITEMS), np.ones(ITEMS, np.uint32)
        for factor in [*factors] * 2:
            y = y * 5 ^ x * np.uint32(factor) >> 3
        self.check(y, x, 2)

    def test_results_of_a_uniform_loop_stay_uniform_under_a_divergent_branch(self):
        """The simulator adds trips with no lane on, which must not change them."""
        self.source("global uint *p, int n, global uint *out",
                    "if (p[i] & 1) return; uint8 a = vload8(0, p), b = vload8(1, p); int j = 0;"
                    "do { a = a.s12345670 * 3 + b; b ^= a >> 7; } while (++j < n);"
                    "uint8 x = p[i]; for (int k = 0; k < n; k++) x = (a ^ x.s12345670) + b;"
                    "out[i] = x.s0 ^ x.s1 ^ x.s2 ^ x.s3 ^ x.s4 ^ x.s5 ^ x.s6 ^ x.s7;")
        self.assertEqual(self.stats("k.cl", "--target=xe-lp")["k"]["simd"], 32)
        p = random_integers(np.uint32, ITEMS)
        a, b, x = p[:8], p[8:16], np.repeat(p[:, None], 8, 1)
        for _ in range(5):
            a = np.roll(a, -1) * 3 + b
            b = b ^ a >> 7
        for _ in range(5):
            x = (a ^ np.roll(x, -1, 1)) + b
        self.check(np.where(p & 1, 0, np.bitwise_xor.reduce(x, 1)).astype(np.uint32), p, 5)

    def test_large_private_variables_take_a_narrower_width(self):
        self.source("global uint *p, global uint *out",
                    "volatile uint own[COUNT]; uint at = p[i] % 64, far = COUNT - 1 - at;"
                    "own[at] = i; own[far] = 6; out[i] = own[at] * own[far];")
        x = random_integers(np.uint32, ITEMS)
        for count, simd in ((8000, 32), (16000, 16), (32000, 8)):
            binary = self.compile("k.cl", "--target=xe-lp", f"-DCOUNT={count}")
            self.assertEqual(self.stats(binary)["k"]["simd"], simd)
            found = launch(self, binary, "k", ITEMS, ITEMS, x, x)[1]
            assert_array_equal(found, 6 * np.arange(ITEMS))
        refused = self.cruller("k.cl", "--target=xe-lp", "-DCOUNT=32000", "--simd=32", status=1)
        self.assertIn("more than the 65536 bytes of private memory", refused.stderr)
