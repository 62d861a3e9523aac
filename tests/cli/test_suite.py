"""The benchmark suite's examples give clang's results on each generation, and those are right."""

import sys
from array import array

import numpy as np
from numpy.testing import assert_allclose

from harness import CORPUS, CRULLER, FAMILIES, ROOT, CliTest

sys.path.append(str(ROOT / "bench"))

import suite  # noqa: E402
from compilers import Cruller  # noqa: E402
from quality import Failure, Run, Runner, check_outputs  # noqa: E402


def scan(values, *_):
    blocks = values.reshape(2, -1)
    return {1: blocks.cumsum(1) - blocks, 2: blocks.sum(1)}


def compact(threshold, values, *_):
    kept = [block[block > threshold] for block in values.reshape(4, -1)]
    return {2: [np.pad(each, (0, 128 - len(each))) for each in kept], 3: list(map(len, kept))}


def heat(nx, ny, nz, rate, before, _):
    box, inside = before.reshape(nz, ny, nx), np.s_[1:-1, 1:-1, 1:-1]
    around = sum(np.roll(box, step, axis) for step in (-1, 1) for axis in range(3))
    return {5: np.pad((box + rate * (around - 6 * box))[inside], 1)}


def sobel(width, height, image, _):
    padded = np.pad(image.reshape(height, width).astype(int), 1, "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3))
    weights = np.outer([1, 2, 1], [-1, 0, 1])
    return {3: sum(abs((windows * each).sum((2, 3))) for each in (weights, weights.T)).clip(0, 255)}


def nbody(dt, softening, bodies, velocities, *_):
    bodies, velocities = bodies.reshape(-1, 4), velocities.reshape(-1, 4).copy()
    apart = bodies[None, :, :3] - bodies[:, None, :3]
    pull = bodies[:, 3] * ((apart ** 2).sum(2) + softening) ** -1.5
    velocities[:, :3] += dt * (pull[..., None] * apart).sum(1)
    return {3: velocities}


def black_scholes(rate, _, spot, strike, years, *outputs):
    """A call less a put is the spot less the discounted strike."""
    return {5: outputs[1] + spot - strike * np.exp(-rate * years)}


def kmeans(n, k, dimensions, points, centres, _):
    return {5: ((points.reshape(n, 1, -1) - centres.reshape(k, -1)) ** 2).sum(2).argmin(1)}


def places(table, queries):
    index = {key: place for place, key in enumerate(table.tolist())}
    return [index.get(query, -1) for query in queries.tolist()]


# Each gives some outputs, by position, from the arguments. Those that are only written hold what
# the kernel left.
ANSWERS = {
    "scan": scan, "compact": compact, "heat": heat, "sobel": sobel, "nbody": nbody,
    "black_scholes": black_scholes, "kmeans": kmeans,
    "spmv": lambda _, starts, columns, values, x, y: {
        5: np.add.reduceat(values * x[columns], starts[:-1])},
    "merge_sort": lambda keys, _: {0: np.sort(keys.reshape(2, -1))},
    "fft": lambda rows: {0: np.fft.fft(rows.view(np.complex64).reshape(4, -1)).view(float)},
    "binary_search": lambda _, table, queries, out: {3: places(table, queries)},
    "hash_table": lambda _, keys, values, queries, out: {4: places(keys, queries)},
    "substring": lambda text, _, pattern, *rest: {
        5: sum(text.tobytes().startswith(pattern.tobytes(), at) for at in range(len(text)))},
    "queens": lambda *_: {1: 92},
}


class Suite(CliTest):
    def setUp(self):
        super().setUp()
        self.runners = [Runner(Cruller(CRULLER.parent), target, self.folder, ["--verify"])
                        for target in FAMILIES]

    def check_answer(self, case, run):
        arguments = [np.array(each if any(each) else run.buffers[position])
                     if isinstance(each, array) else each
                     for position, each in enumerate(case.arguments)]
        for position, expected in ANSWERS[case.name](*arguments).items():
            assert_allclose(run.buffers[position], np.ravel(expected), rtol=1e-6, atol=1e-4)

    def test_examples(self):
        for case in suite.examples():
            binary = self.clang(case.program.source, output=f"{case.name}.hsaco")
            theirs = self.runners[0].run(case, binary, "peer")
            if case.name in ANSWERS:
                with self.subTest(kernel=case.name):
                    self.check_answer(case, theirs)
            for runner in self.runners:
                with self.subTest(kernel=case.name, target=runner.target):
                    check_outputs(case, runner.run(case, runner.our_binary(case), "ours"), theirs)

    def test_hashcat_finds_the_planted_password(self):
        plains = 14
        for case in suite.hashcat(CORPUS)[:len(suite.HASH_MODES)]:
            for runner in self.runners[::2]:
                with self.subTest(kernel=case.name, target=runner.target):
                    found = runner.run(case, runner.our_binary(case), "ours").buffers[plains]
                    self.assertEqual(list(found[:3]), [37, 0, 5])

    def test_a_difference_is_noticed(self):
        case = suite.examples()[0]._replace(arguments=[array("f", [0, 0])])

        def check(ours, theirs, code="f"):
            check_outputs(case, *(Run({}, {0: array(code, each)}) for each in (ours, theirs)))

        check([1, 2.000001], [1, 2])
        for arguments in (([1, 2.001], [1, 2]), ([1, np.nan], [1, 2]), ([0, 0], [0, 0]),
                          ([1, 2**30 + 1], [1, 2**30], "i")):
            self.assertRaises(Failure, check, *arguments)
