"""A host program for test_exec.py: PyOpenCL's own kernels, held against NumPy."""

import unittest

import numpy as np
import pyopencl as cl
import pyopencl.array as device
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import algorithm, bitonic_sort, clmath, clrandom, scan

QUEUE = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
RANDOM = np.random.default_rng(1)


def integers(count):
    values = RANDOM.integers(-10000, 10000, count, np.int32)
    return values, device.to_device(QUEUE, values)


def philox(counter, key):
    """Philox 4x32-10, from its definition."""
    mask = 2 ** 32 - 1
    for _ in range(10):
        low, high = 0xD2511F53 * counter[0], 0xCD9E8D57 * counter[2]
        counter = [high >> 32 ^ counter[1] ^ key[0], high & mask,
                   low >> 32 ^ counter[3] ^ key[1], low & mask]
        key = [(key[0] + 0x9E3779B9) & mask, (key[1] + 0xBB67AE85) & mask]
    return counter


class Client(unittest.TestCase):
    def test_arrays(self):
        a, b = RANDOM.random((2, 5001), np.float32)
        x, y = device.to_device(QUEUE, a), device.to_device(QUEUE, b)
        assert_allclose((2 * x + y / (x + 1)).get(), 2 * a + b / (a + 1), rtol=1e-6)
        assert_allclose(clmath.exp(clmath.sin(x[7:])).get(), np.exp(np.sin(a[7:])), rtol=1e-6)
        assert_array_equal(device.if_positive(x - y, x, y).get(), np.maximum(a, b))
        c = (a + 1j * b).astype(np.complex64)
        z = device.to_device(QUEUE, c)
        assert_allclose((z * z.conj() + z).get(), c * c.conj() + c, rtol=1e-5)

    def test_reductions(self):
        a, x = integers(70001)
        self.assertEqual([device.sum(x).get(), device.min(x).get(), device.max(x).get()],
                         [a.sum(), a.min(), a.max()])
        wide = x.astype(np.int64)
        self.assertEqual(device.dot(wide, wide).get(), a.astype(np.int64) @ a)

    def test_scans(self):
        a, x = integers(20003)
        chosen, count, _ = algorithm.copy_if(x, "ary[i] > 300")
        assert_array_equal(chosen.get()[:count.get()], a[a > 300])
        scan.InclusiveScanKernel(QUEUE.context, np.int32, "a+b", "0")(x)
        assert_array_equal(x.get(), np.cumsum(a))

    def test_sorts(self):
        a, x = integers(3001)
        radix = algorithm.RadixSort(QUEUE.context, "int *ary", key_expr="ary[i] + 10000",
                                    sort_arg_names=["ary"])
        (ordered,), _ = radix(x, key_bits=15)
        assert_array_equal(ordered.get(), np.sort(a))
        a, x = integers(1024)
        assert_array_equal(bitonic_sort.BitonicSort(QUEUE.context)(x)[0].get(), np.sort(a))

    def test_random_numbers(self):
        for kind in (clrandom.PhiloxGenerator, clrandom.ThreefryGenerator):
            generator = kind(QUEUE.context, seed=5)
            uniform = generator.uniform(QUEUE, 20000, np.float32).get()
            normal = generator.normal(QUEUE, 20000, np.float32, mu=3, sigma=2).get()
            assert_allclose([uniform.mean(), uniform.var(), normal.mean(), normal.std()],
                            [1 / 2, 1 / 12, 3, 2], rtol=0.03)

    def test_philox_exactly(self):
        program = cl.Program(QUEUE.context, """
            #include <pyopencl-random123/philox.cl>
            kernel void k(global philox4x32_ctr_t *out)
            {
                philox4x32_ctr_t counter = {{get_global_id(0), 1, 2, 3}};
                philox4x32_key_t key = {{4, 5}};
                out[get_global_id(0)] = philox4x32(counter, key);
            }""").build()
        out = device.empty(QUEUE, (100, 4), np.uint32)
        program.k(QUEUE, (100,), None, out.data)
        assert_array_equal(out.get(), [philox([item, 1, 2, 3], [4, 5]) for item in range(100)])


if __name__ == "__main__":
    unittest.main()
