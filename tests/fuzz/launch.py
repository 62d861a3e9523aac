"""How a random kernel is launched. Its first line records this, so the source is a whole test.

    kernel void test(global const uint *in, global uint *out, uint argument,
                     Settings settings, local uint *given)

`in` and `settings` are the same for every kernel. `out` starts as zeroes: first the cells of
atomics, then one for each group, then a row for each work-item, which holds its scratch words and
its results.
"""

import math
import random
import re
import struct
from typing import NamedTuple

GROUPS = 2
INPUT_WORDS = 256
GROUP_CELLS = 8
FIRST_ROW = 16
ROW_WORDS = 32
SCRATCH_WORDS = 8
OWN_WORDS = 3  # of local memory, after a word for each work-item to exchange
ABSENT_WORD = 0x12345678  # from the input

SETTINGS_TYPE = "typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;"
SETTINGS_BYTES = bytes(range(101, 255, 4))[:32]


class Launch(NamedTuple):
    local_size: tuple[int, ...]
    argument: int

    @property
    def group_items(self):
        return math.prod(self.local_size)

    @property
    def global_size(self):
        return (self.local_size[0] * GROUPS, *self.local_size[1:])

    @property
    def output_words(self):
        return FIRST_ROW + GROUPS * self.group_items * ROW_WORDS

    @property
    def local_words(self):
        return self.group_items * (1 + OWN_WORDS)

    def __str__(self):
        return f"// local size {sizes_text(self.local_size)}, argument {self.argument}"


def sizes_text(sizes):
    return ",".join(map(str, sizes))


def launch_of(source):
    match = re.search(r"^// local size ([\d,]+), argument (\d+)$", source, re.MULTILINE)
    if not match:
        raise ValueError("the kernel has no line '// local size X,Y,Z, argument N'")
    return Launch(tuple(map(int, match[1].split(","))), int(match[2]))


def input_bytes():
    """Words of every magnitude, with more than their share of edge values."""
    rng = random.Random(0)
    words = [rng.choice([0, 1, 0x7fffffff, 0x80000000, 0xffffffff]) if rng.random() < 0.1
             else rng.getrandbits(rng.choice([4, 16, 32, 32, 32])) for _ in range(INPUT_WORDS)]
    return struct.pack(f"<{INPUT_WORDS}I", *words)
