"""Kernels of kinds that a production compiler once got wrong, with values that PoCL confirms."""

from functools import partial
from pathlib import Path

from numpy.testing import assert_array_equal

from harness import CliTest
from launch import launch
from piglit import read_tests

CASES = Path(__file__).parent / "cases"


class Cases(CliTest):
    def check(self, tests, binary):
        for test in tests:
            after = launch(self, binary, test.settings["kernel_name"], test.size("global_size"),
                           test.size("local_size"), *test.arguments())
            self.assertTrue(test.outputs)
            for position, expected in test.outputs.items():
                assert_array_equal(after[position], expected, test.settings["name"])

    def test_every_case(self):
        sources = sorted(CASES.glob("*.cl"))
        self.assertTrue(sources)
        for source in sources:
            with self.subTest(case=source.stem):
                tests = read_tests(source)
                self.assertTrue(tests)
                self.for_each_build(source, [], partial(self.check, tests))
