"""OpenCL C's arithmetic types."""

import functools
import re
from typing import NamedTuple

INTEGER_NAMES = {8: "char", 16: "short", 32: "int", 64: "long"}
FLOAT_NAMES = {16: "half", 32: "float", 64: "double"}


class Type(NamedTuple):
    kind: str  # "signed", "unsigned", "float" or "bool"
    bits: int
    length: int = 1

    @functools.cache
    def __str__(self):
        if self.kind == "bool":
            return "bool"
        if self.kind == "float":
            name = FLOAT_NAMES[self.bits]
        else:
            name = "u" * (self.kind == "unsigned") + INTEGER_NAMES[self.bits]
        return name + (str(self.length) if self.length > 1 else "")

    @property
    def is_integer(self):
        return self.kind in ("signed", "unsigned")

    @property
    def element(self):
        return self.times(1)

    @property
    def signed(self):
        return Type("signed", self.bits, self.length)

    @property
    def unsigned(self):
        return Type("unsigned", self.bits, self.length)

    def times(self, length):
        return Type(self.kind, self.bits, length)

    def literal(self, number):
        """A constant of exactly this type. An integer wraps."""
        if self.kind == "bool":
            return "true" if number else "false"
        if self.kind == "float":
            suffix = {16: "h", 32: "f", 64: ""}[self.bits]
            text = f"({re.sub('0+p', '0p', float(number).hex())}{suffix})"
            return text if self.length == 1 else f"(({self}){text})"
        number %= 1 << self.bits
        text = f"{number}u" if number < 1000 else f"{number:#x}u{'l' * (self.bits == 64)}"
        if self.element != UINT:
            text = f"({self.element}){text}"
        return text if self == UINT else f"({text})" if self.length == 1 else f"(({self})({text}))"


BOOL = Type("bool", 1)
INT, UINT = Type("signed", 32), Type("unsigned", 32)
UCHAR, USHORT, ULONG = Type("unsigned", 8), Type("unsigned", 16), Type("unsigned", 64)
HALF, FLOAT, DOUBLE = (Type("float", bits) for bits in FLOAT_NAMES)
INTEGERS = [Type(kind, bits) for kind in ("signed", "unsigned") for bits in INTEGER_NAMES]


def type_named(name):
    element, length = re.fullmatch(r"([a-z]+)(\d*)", name).groups()
    t = next(t for t in INTEGERS + [HALF, FLOAT, DOUBLE] if str(t) == element)
    return t.times(int(length or 1))
