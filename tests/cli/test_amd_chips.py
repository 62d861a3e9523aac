"""Our code for the AMD chips other than the default: LLVM's tools accept it, and it runs right."""

import re

import numpy as np
from numpy.testing import assert_array_equal

import test_cases
import test_clblast
import test_kernels
from amd_checks import check_program
from harness import VARIANTS, CliTest
from launch import Local, launch, random_integers, small_floats

GCN = ("gfx900", "gfx906")
RDNA = ("gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151")


class FromUs(CliTest):
    """Mixed into another file's tests. gfx900 is compiled in every way."""

    other_chips = ()

    def for_each_build(self, source, options, check):
        for name, variant in VARIANTS.items():
            with self.subTest(chip="gfx900", build=name):
                check(self.compile(source, "--target=gfx900", *variant, *options))
        for chip in self.other_chips:
            with self.subTest(chip=chip):
                check(check_program(source, ["--verify", *options], self.folder, chip))


class Control(FromUs, test_kernels.Control):
    other_chips = GCN + RDNA


class Memory(FromUs, test_kernels.Memory):
    other_chips = GCN + RDNA


class Arithmetic(FromUs, test_kernels.Arithmetic):
    def check_floats(self, name, dtype):
        self.other_chips = GCN + RDNA
        super().check_floats(name, dtype)


class Cases(FromUs, test_cases.Cases):
    other_chips = ("gfx1150",)


class Spills(FromUs):
    other_chips = ("gfx900", "gfx1103")

    def test_more_values_than_registers(self):
        test_kernels.Pressure.check(self, 300)


class Xgemm(FromUs):
    other_chips = ("gfx906", "gfx1151")
    check = test_clblast.Clblast.check
    test_xgemm = test_clblast.Clblast.test_xgemm


class GcnTest(CliTest):
    def build(self, parameters, body, *options):
        source = self.write("k.cl", f"kernel void k({parameters}) {{"
                                    f"uint i = get_local_id(0); {body} }}")
        return self.compile(source, "--target=gfx900", *options)


class MultiplyAdd(GcnTest):
    FLUSH = "-cl-denorms-are-zero"

    def arithmetic(self, result, model, *options, then=""):
        """Checks the result, and returns the kernel's moves of VGPRs and its float arithmetic."""
        body = f"float a = p[i], b = p[i + 64]; p[i] = {result}; {then}"
        binary = self.build("global float *p", body, *options)
        values = small_floats((2, 64))
        assert_array_equal(launch(self, binary, "k", 64, 64, values)[0][0], model(*values))
        listing = self.cruller("disasm", binary).stdout
        return re.findall(r"v_[a-z]+_f32|v_mov_b32(?=\w* v\d+, v)", listing)

    def square(self, *options, **rest):
        return self.arithmetic("mad(b, a, b)", lambda a, b: b * a + b, *options, **rest)

    def test_a_dead_addend_is_tied_though_it_is_read_twice(self):
        self.assertEqual(self.square(self.FLUSH), ["v_mac_f32"])

    def test_a_live_addend_is_not(self):
        self.assertEqual(self.square(self.FLUSH, then="p[i + 128 - 64 * (i < 64)] = b;"),
                         ["v_mad_f32"])

    def test_tying_can_be_turned_off(self):
        self.assertEqual(self.square(self.FLUSH, "--disable-pass=tie-mad"), ["v_mad_f32"])

    def test_denormals_need_the_fused_form(self):
        self.assertEqual(self.square(), ["v_fma_f32"])
        self.assertEqual(self.square("--target=gfx906"), ["v_fmac_f32"])

    def test_constants(self):
        self.assertEqual(self.arithmetic("mad(a, b, 9.f)", lambda a, b: a * b + 9, self.FLUSH),
                         ["v_madak_f32"])
        self.assertEqual(self.arithmetic("mad(a, 9.f, b) * b", lambda a, b: (a * 9 + b) * b,
                                         self.FLUSH), ["v_madmk_f32", "v_mul_f32"])

    def test_mad_enable_joins_statements(self):
        self.assertEqual(self.arithmetic("(a *= b, a + b)", lambda a, b: a * b + b, self.FLUSH,
                                         "-cl-mad-enable"), ["v_mac_f32"])


class WaitStates(GcnTest):
    """The simulator faults where one is missing. A pattern shows that each kernel has the case."""

    def check(self, body, needed, expected, *options):
        binary = self.build("global float *p, global uint *u", body, *options)
        floats = np.arange(1, 257, dtype=np.float32)
        after = launch(self, binary, "k", 64, 64, floats, np.full(256, 4, np.uint32))
        assert_array_equal(after[0][:len(expected)], np.float32(expected))
        self.assertRegex(self.cruller("disasm", binary).stdout, needed)

    def test_a_scalar_from_the_vector_unit_as_an_address(self):
        self.check("p[i] = ((global float *)sub_group_broadcast((ulong)(p + 64 + i), 0))[i];",
                   r"s_nop.*\n.*global_load", range(65, 129))

    def test_a_scalar_from_the_vector_unit_as_a_lane(self):
        self.check("p[i] = sub_group_broadcast(p[i], sub_group_broadcast(u[i], 0));",
                   r"s_nop.*\n.*v_readlane", [5] * 64)

    def test_the_data_of_a_wide_store(self):
        self.check("vstore4((float4)(5, 6, 7, 8), i, p); vstore4((uint4)(9, 10, 11, 12), i, u);",
                   r"global_store_dwordx4.*\n.*s_nop", [5, 6, 7, 8] * 64)

    def test_runs_of_loads(self):
        self.check("p[get_sub_group_local_id()] = p[i + 64] + p[i + 128];",
                   r"global_load.*\n.*s_nop.*\n.*global_load", range(194, 322, 2))

    def test_division_with_denormals_flushed(self):
        self.check("p[i] = p[i] / (p[i] + 2) / 3;", "s_setreg",
                   np.arange(1, 65, dtype=np.float32) / np.arange(3, 67, dtype=np.float32) / 3,
                   "-cl-denorms-are-zero", "-cl-fp32-correctly-rounded-divide-sqrt")

    def test_a_division_of_which_only_the_changes_of_mode_are_left(self):
        self.check("u[i] = (ulong)as_uint(p[i] / 3) << 32;", r"s_setreg.*\n.*s_nop.*\n.*s_setreg",
                   [1], "-O0", "-cl-denorms-are-zero", "-cl-fp32-correctly-rounded-divide-sqrt")


class Wave64(GcnTest):
    def test_votes_and_shuffles_reach_the_upper_lanes(self):
        binary = self.build("global uint *u", """uint x = u[i];
            u[i] = sub_group_shuffle(x, 63 - get_sub_group_local_id());
            u[i + 64] = sub_group_any(i == 63) * 2 + sub_group_all(i < 40);""")
        before = random_integers(np.uint32, (2, 64))
        after = launch(self, binary, "k", 64, 64, before)
        assert_array_equal(after[0], [before[0, ::-1], [2] * 64])

    def test_local_compare_and_swap(self):
        binary = self.build("global int *u, local int *l",
                            "l[i] = i % 2; atomic_cmpxchg(l + i, 1, 7); u[i] = l[i];")
        after = launch(self, binary, "k", 64, 64, np.zeros(64, np.int32), Local(256))
        assert_array_equal(after[0], [0, 7] * 32)

    def test_misaligned_private_memory(self):
        for align in 1, 2:
            binary = self.build("global ulong *u", f"""
                typedef struct __attribute__((packed, aligned({align}))) {{ ulong x; }} Loose;
                char bytes[200] __attribute__((aligned(8)));
                ((Loose *)(bytes + {align} * i))->x = u[i];
                u[i] = ((volatile Loose *)(bytes + {align} * i))->x;
                u[i + 64] = ((volatile char *)bytes)[{align} * i + 5];""")
            before = random_integers(np.int64, (2, 64))
            assert_array_equal(launch(self, binary, "k", 64, 64, before)[0],
                               [before[0], (before[0] >> 40).astype(np.int8)])

    def test_spills_beyond_the_reach_of_an_offset(self):
        binary = self.build("global uint16 *u", """volatile uint large[1100]; large[i] = 5;
            uint16 a = u[i], b = u[i + 64]; u[i] = b + large[i]; u[i + 64] = a;""",
                            "--max-registers=16")
        before = random_integers(np.uint32, (2, 64, 16))
        assert_array_equal(launch(self, binary, "k", 64, 64, before)[0], [before[1] + 5, before[0]])
        self.assertGreater(self.stats(binary)["k"]["spilled_vgprs"], 0)
