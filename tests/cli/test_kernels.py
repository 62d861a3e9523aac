"""The kernels in kernels/, from clang and from us, against the same sums done in Python."""

import itertools
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

from harness import CliTest
from launch import launch, random_integers, small_floats

KERNELS = Path(__file__).parent / "kernels"
WORD = 2**32


def two_entries(x, n):
    left, at_first = x % n, not x & 16
    while True:
        if at_first:
            x = (x * 3 + 1) % WORD
            if left == 0:
                return x
            left -= 1
        x ^= x >> 5
        at_first = x & 1
        if not at_first:
            if left == 0:
                return ~x
            left -= 1


def fall_through(x, n):
    for turn in range(n):
        case = x % 7
        if case == 3:
            x = (x + turn + 1) % WORD
        elif case == 4 and turn > 5:
            return x
        else:
            x = {0: (x + 11) * 5, 1: x * 5}.get(case, x ^ 0x55) % WORD >> 1
    return x + 1


def rotating_phis(x, n):
    turns = x % 13
    a, b, c = ([x, n, 3] * 2)[turns % 3:][:3]
    return a + 3 * b + 5 * c + (x & 1) * (1000 if turns % 2 else 100)


def nested_exits(x, n):
    total = 0
    for i in (i for i in range(n) if x >> i & 3):
        for j in range(6):
            if (x + i * j) % WORD % 29 == 0:
                return total + i
            if j > i or j & 1 and x >> j & 1:
                break
            total += i * j + 1
        if total > x % 200:
            break
    return total << 8


def uniform_arms(x, n):
    if x & 1:
        return n * 7**n + sum(i * 7**(n - 1 - i) for i in range(n))
    return 1000 // n if x & 2 else n


def integer_operations(a, b, limits):
    def quotient(x, y):
        return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)

    bits = limits.bits
    amount, pattern = b % bits, a % 2**bits
    return [quotient(a, b), a - quotient(a, b) * b, quotient(a, 7), a - quotient(a, 10) * 10,
            quotient(a, 16), a * b, a - b, a >> amount, a << amount,
            pattern << amount | pattern >> (bits - amount), a * b >> bits, min(a, b),
            bits - pattern.bit_length(), bin(pattern).count("1"), int(a < b),
            max(limits.min, min(a + b, limits.max))]


def wrapped(values, dtype):
    return (np.array(values, object) % 2**64).astype(np.uint64).astype(dtype)


class Control(CliTest):
    def test_control(self):
        inputs = random_integers(np.uint32, 200)

        def check(binary):
            for model in (two_entries, fall_through, rotating_phis, nested_exits, uniform_arms):
                after = launch(self, binary, model.__name__, 200, 50, inputs, ~inputs, 11)
                assert_array_equal(after[1], [model(int(x), 11) % WORD for x in inputs],
                                   model.__name__)

        self.for_each_build(KERNELS / "control.cl", [], check)


class Arithmetic(CliTest):
    def check_integers(self, name, dtype):
        limits = np.iinfo(dtype)
        edges = {limits.min, limits.min + 1, max(limits.min, -1), 0, 1, 3, limits.max // 2 + 1,
                 limits.max}
        firsts, seconds = random_integers(dtype, (2, 120)).tolist()
        seconds = [b >> index % limits.bits for index, b in enumerate(seconds)]
        pairs = [*itertools.product(sorted(edges), repeat=2), *zip(firsts, seconds)]
        pairs = [(a, b) for a, b in pairs if b and (a, b) != (limits.min, -1)][:96]
        a, b = np.array(pairs, dtype).T
        expected = wrapped([integer_operations(*pair, limits) for pair in pairs], dtype).T

        def check(binary):
            for kernel, group in (("per_lane", 96), ("per_group", 1)):
                after = launch(self, binary, kernel, 96, group, a, b, ~expected)
                assert_array_equal(after[2], expected, kernel)

        options = [f"-DT={name}", f"-DU=u{name.lstrip('u')}"]
        self.for_each_build(KERNELS / "arithmetic.cl", options, check)

    def test_integers(self):
        for bits, name in zip((8, 16, 32, 64), ("char", "short", "int", "long")):
            for prefix in ("", "u"):
                with self.subTest(type=prefix + name):
                    self.check_integers(prefix + name, np.dtype(f"{prefix}int{bits}"))

    def check_floats(self, name, dtype):
        a, b = (np.random.default_rng(1).normal(size=(2, 64)) * 1e4).astype(dtype)
        a[0], b[0] = np.finfo(dtype).tiny, 16  # the quotient is denormal
        expected = np.array([a + b, a * b - a, a / b, np.sqrt(abs(a)), np.fmin(a, -b), np.floor(a),
                             np.where(a > b, a, 0.25), np.trunc(a), np.trunc(a * 1048576),
                             a.astype(np.float32)], dtype)
        x, y = small_floats((2, 64)).astype(dtype)

        def check(binary):
            after = launch(self, binary, "floats", 64, 64, a, b, np.ones_like(expected))
            assert_array_equal(after[2], expected)
            assert_array_equal(launch(self, binary, "fused", 64, 64, x, y)[1], y * x + y)

        options = [f"-DT={name}", "-cl-fp32-correctly-rounded-divide-sqrt"]
        self.for_each_build(KERNELS / "floats.cl", options, check)

    def test_float(self):
        self.check_floats("float", np.float32)

    def test_double(self):
        self.check_floats("double", np.float64)


class Memory(CliTest):
    RECORD = np.dtype([("tag", "i1"), ("weight", "i8"), ("pair", "i2", 3)], align=True)

    def records(self, count):
        return random_integers(np.uint8, count * self.RECORD.itemsize).view(self.RECORD)

    def private_sort(self, binary):
        rows = random_integers(np.int32, (64, 12))
        assert_array_equal(launch(self, binary, "private_sort", 64, 64, rows)[0], np.sort(rows))

    def local_records(self, binary):
        records, item = self.records(128), np.arange(128)
        pairs = records["pair"].astype(np.int64)
        pairs[item, item % 64 % 3] = (item % 8)**2
        own = records["weight"] ^ (records["tag"] + pairs[:, 0] - pairs[:, 2])
        after = launch(self, binary, "local_records", 128, 64, records, np.zeros(128, np.int64))
        assert_array_equal(after[1], own[item ^ 63])

    def modified_argument(self, binary):
        record, item = self.records(1), np.arange(40)
        pairs = np.tile(record["pair"].astype(np.int64), (40, 1))
        pairs[item, item % 3] = item
        after = launch(self, binary, "modified_argument", 40, 40, record.tobytes(),
                       np.zeros(40, np.int64))
        assert_array_equal(after[1], record["weight"] + record["tag"] + pairs @ [1, 2, 3])

    def swizzles(self, binary):
        data, bias = random_integers(np.uint8, 64 * 8 + 1), np.array([1, -2, 3, -40], np.int32)
        loaded = data[1:].reshape(64, 8)
        value = loaded[:, [7, 5, 3, 1]] + bias
        value[:, 0], value[:, 2] = loaded[:, :4].copy().view(np.int32)[:, 0], loaded[:, 6]
        after = launch(self, binary, "swizzles", 64, 64, data, bias.tobytes(), ~value)
        assert_array_equal(after[2], np.where(value > 100, value, -value[:, [1, 1, 3, 3]]))

    def atomics(self, binary):
        values = random_integers(np.int32, 192)
        after = launch(self, binary, "atomics", 192, 96, values, np.zeros(5, np.int32))
        assert_array_equal(after[1], [values.min(), np.bitwise_xor.reduce(values),
                                      (values & 255).sum(), *values.reshape(2, 96).max(axis=1)])

    def work_items(self, binary):
        items, group = np.array([10, 9, 8]), np.array([5, 3, 2])
        ids = np.array([(x, y, z) for z, y, x in np.ndindex(*items[::-1])])
        after = launch(self, binary, "work_items", items, group, np.zeros(ids.shape, np.uint32))
        assert_array_equal(after[0],
                           ids // group * 1000 + ids % group * 100 + items // group * 10 + group)

    def test_memory(self):
        def check(binary):
            for kernel in (self.private_sort, self.local_records, self.modified_argument,
                           self.swizzles, self.atomics, self.work_items):
                with self.subTest(kernel=kernel.__name__):
                    kernel(binary)

        self.for_each_build(KERNELS / "memory.cl", [], check)


class Pressure(CliTest):
    def check(self, count):
        inputs = random_integers(np.uint32, (40, count))
        rows = inputs.tolist()
        for item, values in enumerate(rows):
            for turn, i in itertools.product(range(2 + item % 3), range(count)):
                values[i] = (values[i] + (values[(i + 7) % count] ^ turn)) % WORD

        def check_binary(binary):
            for kernel, group in (("per_lane", 40), ("per_group", 1)):
                after = launch(self, binary, kernel, 40, group, inputs, ~inputs, 2)
                assert_array_equal(after[1], rows, kernel)

        self.for_each_build(KERNELS / "pressure.cl", [f"-DCOUNT={count}"], check_binary)

    def test_more_values_than_scalar_registers(self):
        self.check(130)
        figures = self.stats(KERNELS / "pressure.cl", "-DCOUNT=130")
        self.assertEqual(figures["per_lane"]["scratch_bytes"], 0)
        self.assertGreater(figures["per_group"]["spilled_sgprs"], 0)

    def test_more_values_than_vector_registers(self):
        self.check(300)
        figures = self.stats(KERNELS / "pressure.cl", "-DCOUNT=300")
        self.assertGreater(figures["per_lane"]["spilled_vgprs"], 0)
