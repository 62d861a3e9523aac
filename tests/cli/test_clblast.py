"""CLBlast's kernels, as the benchmark set tunes them, give what NumPy gives."""

import numpy as np
from numpy.testing import assert_array_equal

from harness import CORPUS, CliTest
from launch import launch, small_floats

import corpus


class Clblast(CliTest):
    def check(self, name, check_binary):
        program = corpus.clblast_program(CORPUS, name)
        self.for_each_build(program.source, program.options, check_binary)

    def test_xgemm(self):
        m, n, k = 256, 128, 48
        a, b, c = small_floats((k, m), 1), small_floats((k, n), 2), small_floats((n, m), 3)

        def check_binary(binary):
            for beta in (0.0, -3.0):
                after = launch(self, binary, "Xgemm", (m // 8, n // 8), (16, 16),
                               m, n, k, 2.0, beta, a, b, c, 0, 0)
                assert_array_equal(after[7], 2 * b.T @ a + beta * c)

        self.check("xgemm", check_binary)

    def test_xgemm_spills_nothing(self):
        program = corpus.clblast_program(CORPUS, "xgemm")
        figures = self.stats(*program.options, program.source)["Xgemm"]
        self.assertEqual([figures[key] for key in ("spilled_sgprs", "spilled_vgprs",
                                                   "scratch_bytes")], [0, 0, 0])

    def test_xgemm_direct_with_ragged_edges(self):
        m, n, k = 45, 70, 37
        a, b, c = small_floats((k, m), 1), small_floats((k, n), 2), small_floats((n, m), 3)

        def check_binary(binary):
            after = launch(self, binary, "XgemmDirectNN", (16, 24), (8, 8), m, n, k, 2.0, 3.0,
                           a, 0, m, b, 0, n, c, 0, m, 0, 0, 0)
            assert_array_equal(after[11], 2 * b.T @ a + 3 * c)

        self.check("xgemm-direct", check_binary)

    def test_xaxpy(self):
        x, y = small_floats(2048, 1), small_floats(2048, 2)
        strided = y.copy()
        strided[5:5 + 3 * 300:3] += 0.5 * x[1:1 + 2 * 300:2]

        def check_binary(binary):
            after = launch(self, binary, "XaxpyFastest", 128, 64, 2048, 0.5, x, y)
            assert_array_equal(after[3], 0.5 * x + y)
            after = launch(self, binary, "Xaxpy", 128, 64, 300, 0.5, x, 1, 2, y, 5, 3)
            assert_array_equal(after[5], strided)

        self.check("xaxpy", check_binary)

    def test_xdot(self):
        x, y = small_floats(20000, 1), small_floats(20000, 2)

        def check_binary(binary):
            partial = launch(self, binary, "Xdot", 128 * 64, 128, 20000, x, 0, 1, y, 0, 1,
                             small_floats(64), 0)[7]
            after = launch(self, binary, "XdotEpilogue", 32, 32, partial, small_floats(1), 0)
            assert_array_equal(after[1], [x @ y])

        self.check("xdot", check_binary)

    def test_xgemv_fast_rotated(self):
        m, n = 64, 48
        a, x, y = small_floats((m, n), 1), small_floats(n, 2), small_floats(m, 3)

        def check_binary(binary):
            after = launch(self, binary, "XgemvFastRot", m, 32, m, n, 2.0, 3.0, 1, a, 0, n,
                           x, 0, 1, y, 0, 1, 0, 0, 0, 0)
            assert_array_equal(after[11], 2 * a @ x + np.float32(3) * y)

        self.check("xgemv", check_binary)
