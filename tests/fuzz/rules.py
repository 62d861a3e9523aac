"""The patterns of the compiler's algebraic rules, and the ways of giving each a type."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from .datatypes import BOOL, DOUBLE, FLOAT, HALF, UCHAR, UINT, ULONG, USHORT, Type

RULES_FILE = Path(__file__).resolve().parents[2] / "src" / "ir" / "rules" / "algebra.rules"
HEAD = re.compile(r"\s*(?:([a-z])=)?(-?\d+(?:\.\d+)?|\w+)(?::(\d+))?((?:\.\w+)*)")
BRACKET = re.compile(r"\[(.*?)\]")

POINTER = Type("pointer", 64)
WORDS, REALS = [UCHAR, USHORT, UINT, ULONG], [HALF, FLOAT, DOUBLE]
COMPARISONS = ["eq", "ne", "ult", "ule", "slt", "sle"]
FLOAT_COMPARISONS = ["feq", "fne", "flt", "fle"]


class Pattern(NamedTuple):
    head: str  # an operation, a letter or a number
    alias: str
    bits: int  # 0 for any
    flags: tuple[str, ...]
    operands: tuple["Pattern", ...]
    type: Type = None

    def walk(self):
        for operand in self.operands:
            yield from operand.walk()
        yield self


class Rule(NamedTuple):
    line: int
    text: str
    pattern: Pattern
    condition: str


def parse_pattern(text, at=0):
    """The pattern, and where it ends."""
    match = HEAD.match(text, at)
    operands, at = [], match.end()
    if text.startswith("(", at):
        while text[at] != ")":
            operand, at = parse_pattern(text, at + 1)
            operands.append(operand)
        at += 1
    flags = tuple(match[4].split(".")[1:])
    return Pattern(match[2], match[1], int(match[3] or 0), flags, tuple(operands)), at


def choices(line):
    """A line with [a|b] in it stands for several."""
    first = BRACKET.search(line)
    if not first:
        return [line]
    return [BRACKET.sub(lambda match, index=index: match[1].split("|")[index], line)
            .replace("$", choice) for index, choice in enumerate(first[1].split("|"))]


@functools.cache
def all_rules():
    lines = [line.partition("#")[0].strip() for line in RULES_FILE.read_text().splitlines()]
    return [Rule(number, text, parse_pattern(text)[0], text.partition(" if ")[2])
            for number, line in enumerate(lines, 1) if line for text in choices(line)]


def is_float_operation(name):
    return name.startswith("f") and len(name) > 1 and name != "funnel"


def conversion_sources(name, t):
    if name in ("zext", "sext"):
        return [source for source in [BOOL] + WORDS if t in WORDS and source.bits < t.bits]
    if name == "trunc":
        return [source for source in WORDS if t in WORDS and source.bits > t.bits]
    if name == "high":
        return [ULONG] * (t == UINT)
    if name == "fconvert":
        return [source for source in REALS if t in REALS and source != t]
    if name in ("s2f", "u2f"):
        return [UINT, ULONG] * (t in REALS)
    return REALS * (t in (UINT, ULONG))


def signatures(name, count, t):
    """The lists of operand types with which the operation gives a `t`."""
    if name in ("zext", "sext", "trunc", "high", "fconvert", "s2f", "u2f", "f2s", "f2u"):
        return [[source] for source in conversion_sources(name, t)]
    if name in COMPARISONS + FLOAT_COMPARISONS:
        compared = WORDS + [POINTER] * (name in ("eq", "ne")) if name in COMPARISONS else REALS
        return [[each, each] for each in compared if t == BOOL]
    if name == "select":
        return [[BOOL, t, t]] * (t != POINTER)
    if name in ("pack", "ptradd"):
        return [[UINT, UINT]] * (t == ULONG) if name == "pack" else [[t, ULONG]] * (t == POINTER)
    if is_float_operation(name):
        return [[t, UINT] if name == "fldexp" else [t] * count] * (t in REALS)
    if name in ("shl", "lshr", "ashr", "funnel"):
        return [[t] * (count - 1) + [UINT]] * (t in WORDS)
    fits = t in WORDS or t == BOOL and name in ("and", "or", "xor", "not")
    return [[t] * count] * fits + [[POINTER, POINTER]] * (name == "sub" and t == ULONG)


def operand_typings(operands, types, letters):
    if not operands:
        yield (), letters
        return
    for first, known in typings_as(operands[0], types[0], letters):
        for rest, all_known in operand_typings(operands[1:], types[1:], known):
            yield (first, *rest), all_known


def typings_as(pattern, t, letters):
    """Copies of the pattern with a type on each node, and the letters' types in each."""
    head = pattern.head
    if pattern.bits not in (0, t.bits):
        return
    letters = {**letters, pattern.alias: t} if pattern.alias else letters
    if pattern.operands:
        for types in signatures(head, len(pattern.operands), t):
            for operands, known in operand_typings(pattern.operands, types, letters):
                yield pattern._replace(operands=operands, type=t), known
    elif head.isalpha():
        if letters.get(head, t) == t and (head.islower() or t != POINTER):
            yield pattern._replace(type=t), letters if head == "undef" else {**letters, head: t}
    elif t != POINTER and (t in REALS) == ("." in head):
        yield pattern._replace(type=t), letters


@functools.cache
def typings(pattern):
    has_pointers = any(node.head == "ptradd" for node in pattern.walk())
    found = [typed for t in [BOOL, POINTER] + WORDS + REALS
             for typed, _ in typings_as(pattern, t, {})]
    return [typed for typed in found
            if has_pointers or all(node.type != POINTER for node in typed.walk())]
