"""How a random kernel is built and launched. Its head records this, so the source is a whole test.

    kernel void test(global const uint *in, global uint *out, uint argument,
                     Settings settings, local uint *given, EXTRAS...)

`in` and `settings` are the same for every kernel. `out` starts as zeroes: first the cells of
atomics, then one for each group, then a row for each work-item, which holds its scratch words and
its results, and last some bytes for each work-item that only one type reaches.
"""

import math
import random
import re
import struct
from typing import NamedTuple

from .datatypes import Type, type_named

GROUPS = 2
INPUT_WORDS = 256  # with many edge values; the numbers of opaque() and random words follow
OPAQUE_NUMBERS = 64
ALL_INPUT_WORDS = 32768
GROUP_CELLS = 8
FIRST_ROW = 16
ROW_WORDS = 32
SCRATCH_WORDS = 8
TYPED_WORDS = 16
OWN_WORDS = 3  # of local memory, after a word for each work-item to exchange
TILE_WORDS = 4  # for each work-item, after those
ABSENT_WORD = 0x12345678  # from the input

SETTINGS_TYPE = "typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;"
SETTINGS_BYTES = bytes(range(101, 255, 4))[:32]
EXACT_DIVISION = "-cl-fp32-correctly-rounded-divide-sqrt"


class Launch(NamedTuple):
    local_size: tuple[int, ...]
    argument: int
    axis: int = 0  # along which the groups lie
    offset: int = 0
    extras: tuple[Type, ...] = ()
    options: tuple[str, ...] = (EXACT_DIVISION,)

    @property
    def group_items(self):
        return math.prod(self.local_size)

    @property
    def global_size(self):
        return tuple(size * (GROUPS if axis == self.axis else 1)
                     for axis, size in enumerate(self.local_size))

    @property
    def global_offset(self):
        return (self.offset, 2 * self.offset, 3 * self.offset)

    @property
    def first_typed_word(self):
        return FIRST_ROW + GROUPS * self.group_items * ROW_WORDS

    @property
    def output_words(self):
        return self.first_typed_word + GROUPS * self.group_items * TYPED_WORDS

    @property
    def first_tile_word(self):
        return self.group_items * (1 + OWN_WORDS)

    @property
    def local_words(self):
        return self.first_tile_word + self.group_items * TILE_WORDS

    def extra_values(self):
        """The components of each extra argument."""
        rng = random.Random(self.argument)
        return [[rng.getrandbits(t.bits) - (t.kind == "signed") * (1 << t.bits - 1)
                 if t.is_integer else rng.randrange(-99, 99) / 4 for _ in range(t.length)]
                for t in self.extras]

    def __str__(self):
        return (f"// local size {list_text(self.local_size)}, argument {self.argument}, "
                f"axis {self.axis}, offset {self.offset}\n"
                f"// extras: {' '.join(map(str, self.extras))}".rstrip()
                + f"\n// options: {' '.join(self.options)}".rstrip())


def list_text(numbers):
    return ",".join(map(str, numbers))


def launch_of(source):
    match = re.search(r"^// local size ([\d,]+), argument (\d+)(?:, axis (\d), offset (\d+)\n"
                      r"// extras:(.*)\n// options:(.*))?$", source, re.MULTILINE)
    if not match:
        raise ValueError("the kernel has no line '// local size X,Y,Z, argument N'")
    rest = [] if match[3] is None else [int(match[3]), int(match[4]),
                                        tuple(map(type_named, match[5].split())),
                                        tuple(match[6].split())]
    return Launch(tuple(map(int, match[1].split(","))), int(match[2]), *rest)


def opaque(number):
    """A small number that the compiler can't know."""
    return f"in[{INPUT_WORDS + number}]"


def input_bytes():
    """Words of every magnitude, with more than their share of edge values."""
    rng = random.Random(0)
    words = [rng.choice([0, 1, 0x7fffffff, 0x80000000, 0xffffffff]) if rng.random() < 0.1
             else rng.getrandbits(rng.choice([4, 16, 32, 32, 32])) for _ in range(INPUT_WORDS)]
    words += range(OPAQUE_NUMBERS)
    rest = rng.randbytes(4 * (ALL_INPUT_WORDS - len(words)))
    return struct.pack(f"<{len(words)}I", *words) + rest
