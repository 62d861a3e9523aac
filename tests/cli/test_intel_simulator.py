"""IGC's builds of the project's kernels give right results in the simulator, with no fault."""

import numpy as np

import test_cases
import test_clblast
import test_kernels
from harness import CliTest, igc

STATELESS = "-cl-intel-greater-than-4GB-buffer-required"
EVERY_BUILD = [("xe-lp",), ("xe-lp", STATELESS), ("gen9",), ("gen9", STATELESS)]


class FromIgc:
    """Takes the place of the builds that the tests were written for."""

    builds = [("xe-lp",), ("gen9", STATELESS)]

    def for_each_build(self, source, options, check):
        for build in self.builds:
            if build[0] == "xe-lp" and "-DT=double" in options:
                continue
            with self.subTest(build=build):
                check(igc(source, self.folder / "igc.zebin", *build, *options))


class Cases(FromIgc, test_cases.Cases):
    builds = [("xe-lp", STATELESS)]


class Control(FromIgc, test_kernels.Control):
    pass


class Memory(FromIgc, test_kernels.Memory):
    builds = EVERY_BUILD


class Arithmetic(FromIgc, test_kernels.Arithmetic):
    def test_integers(self):
        """Not long, as IGC's add_sat of LONG_MIN and itself is wrong."""
        for name, dtype in (("char", "int8"), ("ushort", "uint16"), ("ulong", "uint64")):
            with self.subTest(type=name):
                self.check_integers(name, np.dtype(dtype))


class Spills(FromIgc, CliTest):
    check = test_kernels.Pressure.check

    def test_more_values_than_registers(self):
        self.check(130)
        self.assertGreater(self.stats("igc.zebin")["per_lane"]["spilled_grfs"], 0)


class Clblast(FromIgc, CliTest):
    check = test_clblast.Clblast.check
    test_xgemm = test_clblast.Clblast.test_xgemm
