"""Clang's binaries of the project's kernels are right on each AMD chip, and the errata differ."""

import test_cases
import test_clblast
import test_kernels
from assembly_kernel import ITEMS, AssemblyTest, bits
from harness import CliTest

GCN = ("gfx900", "gfx906")
RDNA_3 = ("gfx1100", "gfx1101", "gfx1102", "gfx1103")
RDNA_3_5 = ("gfx1150", "gfx1151")


class FromClang(CliTest):
    """Mixed into another file's tests. The default chips are those whose code differs most."""

    chips = ("gfx900", "gfx1150")

    def for_each_build(self, source, options, check):
        for chip in self.chips:
            with self.subTest(chip=chip):
                check(self.clang(source, f"-mcpu={chip}", *options))


class Control(FromClang, test_kernels.Control):
    chips = GCN + RDNA_3[1:] + RDNA_3_5


class Memory(FromClang, test_kernels.Memory):
    chips = Control.chips


class Arithmetic(FromClang, test_kernels.Arithmetic):
    pass


class Cases(FromClang, test_cases.Cases):
    chips = ("gfx900",)


class Spills(FromClang):
    chips = ("gfx900",)

    def test_more_values_than_registers(self):
        test_kernels.Pressure.check(self, 300)


class Xgemm(FromClang):
    chips = GCN
    check = test_clblast.Clblast.check
    test_xgemm = test_clblast.Clblast.test_xgemm


class XgemmWithoutDenormals(Xgemm):
    """Which lets clang use v_mad_f32 and v_mac_f32."""

    chips = ("gfx900",)

    def clang(self, source, *options):
        binary = super().clang(source, "-cl-denorms-are-zero", *options)
        self.assertIn("v_mac_f32", self.cruller("disasm", binary).stdout)
        return binary


class Errata(AssemblyTest):
    def check_chips(self, body, faulty, cause, expected, **descriptor):
        for self.target in RDNA_3 + RDNA_3_5:
            with self.subTest(chip=self.target):
                if self.target in faulty:
                    self.assertIn(cause, self.fault(body, **descriptor))
                else:
                    self.assertEqual(self.results(body, **descriptor), [expected] * ITEMS)

    def test_transcendental_use(self):
        self.check_chips("v_sqrt_f32 v3, 4.0; v_mov_b32 v2, v3", RDNA_3, "too soon", bits(2))

    def test_wide_multiply_add_overlap(self):
        # No assembler for gfx1100 takes v_mad_u64_u32 v[2:3], null, v3, 3, 0.
        self.check_chips("v_mov_b32 v3, 5; .long 0xd6fe7c02, 0x02010703", RDNA_3, "overlaps", 15)

    def test_few_initial_scalar_registers(self):
        self.check_chips("v_mov_b32 v2, s2", ("gfx1100", "gfx1102"), "not reliably initialised", 0,
                         user_sgpr_count=2)
