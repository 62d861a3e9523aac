"""Runs a kernel through `cruller run`, with NumPy arrays for its buffers."""

from typing import NamedTuple

import numpy as np


class Local(NamedTuple):
    size: int


def sizes(size):
    return ",".join(map(str, np.atleast_1d(size)))


def launch(test, program, kernel, global_size, local_size, *arguments):
    """Returns the arguments as the kernel left them.

    An array is a buffer, `bytes` a structure or vector by value, `Local` a local pointer, and
    anything else a number.
    """
    command = ["run", program, "--kernel", kernel, "--global", sizes(global_size),
               "--local", sizes(local_size)]
    for position, value in enumerate(arguments):
        if isinstance(value, np.ndarray):
            command += ["--save", f"{position}=after{position}.bin"]
            value = value.tobytes()
        if isinstance(value, bytes):
            value = "@" + test.write(f"before{position}.bin", value).name
        elif isinstance(value, Local):
            value = f"local:{value.size}"
        command += ["--arg", f"{position}={value}"]
    test.cruller(*command)
    return [np.fromfile(test.folder / f"after{position}.bin", value.dtype).reshape(value.shape)
            if isinstance(value, np.ndarray) else value
            for position, value in enumerate(arguments)]


def random_integers(dtype, shape, seed=1):
    """Over the type's whole range."""
    limits = np.iinfo(dtype)
    return np.random.default_rng(seed).integers(limits.min, limits.max, shape, dtype, endpoint=True)


def small_floats(shape, seed=1):
    """Whole numbers, so that sums of their products are exact in any order."""
    return np.random.default_rng(seed).integers(-8, 9, shape).astype(np.float32)
