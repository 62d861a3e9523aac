"""The examples give what NumPy gives, and the commands in their head comments work."""

import re
import shutil

import numpy as np
from numpy.testing import assert_array_equal

from harness import ROOT, CliTest
from launch import Local, launch, random_integers, small_floats

EXAMPLES = ROOT / "examples"


def collatz_steps(n):
    count = 0
    while n > 1:
        n, count = 3 * n + 1 if n % 2 else n // 2, count + 1
    return count


class Examples(CliTest):
    def check(self, name, sizes, arguments, position, expected):
        def check_binary(binary):
            assert_array_equal(launch(self, binary, name, *sizes, *arguments)[position], expected)

        self.for_each_build(EXAMPLES / f"{name}.cl", [], check_binary)

    def test_saxpy(self):
        x, y = small_floats(128, 1), small_floats(128, 2)
        expected = np.concatenate([2.5 * x[:100] + y[:100], y[100:]])
        self.check("saxpy", (128, 64), [100, 2.5, x, y], 3, expected)

    def test_gemm(self):
        a, b = small_floats((64, 96), 1), small_floats((96, 32), 2)
        self.check("gemm", ((8, 16), (8, 8)), [32, 96, a, b, small_floats((64, 32))], 4, a @ b)

    def test_reduce(self):
        values = random_integers(np.int16, 5001).astype(np.int32)
        self.check("reduce", (512, 128), [5001, values, np.array([7], np.int32), Local(512)], 2,
                   [values.sum() + 7])

    def test_histogram(self):
        values = random_integers(np.uint8, 3001)
        self.check("histogram", (288, 96), [3001, values, np.zeros(256, np.uint32)], 2,
                   np.bincount(values, minlength=256))

    def test_collatz(self):
        first = 2**32 - 20
        self.check("collatz", (80, 40), [first, np.zeros(80, np.uint32)], 1,
                   [collatz_steps(first + item) for item in range(80)])

    def test_commands_in_comments(self):
        for source in sorted(EXAMPLES.glob("*.cl")):
            shutil.copy(source, self.folder)
            text = re.sub(r"\n//       ", " ", source.read_text())
            commands = re.findall(r"^//   cruller (.*)", text, re.MULTILINE)
            self.assertTrue(commands, source)
            for command in commands:
                with self.subTest(command=command):
                    self.assertTrue(self.cruller(*command.split()).stdout.strip())
