"""Statements in the shape of an algebraic rule's pattern, so that every rule, and any new one, is
met inside real kernels.

Where a pattern promises something (no overflow, a pointer inside its object, floats that needn't
round) the instance is `small`: its values and constants are tiny, in a way that the compiler can't
see. A division stands under a test of its divisor, and an undefined value in a branch that no
work-item takes.
"""

import functools
import re

from .datatypes import BOOL, FLOAT, HALF, UINT, ULONG
from .launch import ABSENT_WORD, opaque
from .operations import wrapping
from .rules import POINTER, all_rules, typings
from .scope import Spread, digest
from .tree import Block, Node, fill

OPERATORS = {"add": "+", "sub": "-", "mul": "*", "udiv": "/", "sdiv": "/", "urem": "%", "srem": "%",
             "and": "&", "or": "|", "xor": "^", "shl": "<<", "lshr": ">>", "ashr": ">>",
             "eq": "==", "ne": "!=", "ult": "<", "slt": "<", "ule": "<=", "sle": "<=",
             "feq": "==", "fne": "!=", "flt": "<", "fle": "<=",
             "fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/"}
FUNCTIONS = {"umin": "min", "smin": "min", "umax": "max", "smax": "max", "umulhi": "mul_hi",
             "smulhi": "mul_hi", "clz": "clz", "popcount": "popcount", "fneg": "-", "fabs": "fabs",
             "fsqrt": "sqrt", "fma": "fma", "fmad": "mad", "fmin": "fmin", "fmax": "fmax",
             "ffloor": "floor", "fceil": "ceil", "ftrunc": "trunc", "frint": "rint"}
CASTS = ["zext", "sext", "trunc", "fconvert", "s2f", "u2f", "f2s", "f2u"]
OTHERS = ["not", "select", "funnel", "pack", "high", "ptradd", "fldexp"]
SIGNED = ["sdiv", "srem", "smin", "smax", "smulhi", "ashr", "slt", "sle", "sext", "s2f"]
SHIFTS = ["shl", "lshr", "ashr", "funnel"]
DIVISIONS = ["udiv", "sdiv", "urem", "srem"]
NEED_SMALL_VALUES = ["ptradd", "fmad", "f2s", "f2u"]
BYTE_POINTER = "global const uchar *"


def type_text(t):
    return BYTE_POINTER if t == POINTER else str(t)


def arithmetic(name, t, a, b):
    """In the operands' own width, which for a byte or a short only vectors have."""
    operator, own = OPERATORS[name], t.signed if name in SIGNED else t
    if t.bits >= 32:
        return f"(({own}){a} {operator} ({own}){b})"
    return f"(({own}2)({own}){a} {operator} ({own}2)({own}){b}).x"


class Instance:
    def __init__(self, writer, rule, pattern, spread):
        self.writer, self.rng, self.rule, self.spread = writer, writer.rng, rule, spread
        nodes = list(pattern.walk())
        self.flags = {flag for node in nodes for flag in node.flags}
        self.is_small = bool(self.flags) or any(node.head in NEED_SMALL_VALUES for node in nodes)
        self.letters, self.constants = {}, []
        self.declarations, self.guards, self.children = [], [], []
        self.text = self.expression(pattern)

    def child(self, t):
        spread = self.spread if self.rng.random() < 0.7 else Spread.NONE
        self.children.append(self.writer.value(t, spread, 0))
        return f"${len(self.children)}"

    def integer(self, bits):
        rng, last = self.rng, self.constants[-1] if self.constants else 0
        power, sign = 1 << rng.randrange(bits), 1 << bits - 1
        if self.constants and rng.random() < 0.35:
            return rng.choice([last + 1, last - 1, bits - last, last, ~last, 1 << last % bits])
        return rng.choice([power, power - 1, -power, rng.randrange(70), rng.randrange(70),
                           rng.choice([0, 1, -1, sign, sign - 1, bits, bits - 1]),
                           rng.getrandbits(bits), rng.getrandbits(bits) & power - 1])

    def equation_solution(self, bits):
        """A guess at a constant that the condition equates with something."""
        rng, sign = self.rng, 1 << bits - 1
        if self.constants:
            last = self.constants[-1]
            return bits - last if "bits" in self.rule.condition else last + rng.choice([1, -1])
        if "B" in self.rule.condition:
            return rng.randrange(bits)
        return rng.choice([0, -1, sign, sign - 1, bits, bits - 1])

    def constant(self, letter, t, counted_bits):
        """`counted_bits` is the width of what it shifts, or 0."""
        rng, condition = self.rng, self.rule.condition
        if t.kind == "float":
            rough = [] if self.is_small else [0, 1, rng.randrange(999) / 8] + [0.1] * (t.bits == 64)
            return t.literal(rng.choice([0.5, 2, 3, 4] + rough) * rng.choice([1, -1]))
        if f"is_power_of_two({letter})" in condition:
            number = 1 << rng.randrange(5 if self.is_small or rng.random() < 0.5 else t.bits)
        elif self.is_small:
            number = rng.randint(0 if counted_bits else -7, 7)
        elif "==" in condition and letter in condition and rng.random() < 0.7:
            number = self.equation_solution(counted_bits or t.bits)
        elif counted_bits and rng.random() < 0.8:
            number = rng.choice([rng.randrange(counted_bits)] * 3 + [counted_bits - 1]
                                + [counted_bits - last for last in self.constants[-1:]] * 3)
        else:
            number = self.integer(t.bits)
        self.constants.append(number)
        return t.literal(number & 1 if t == BOOL else number)

    def with_known_bits(self, t):
        rng, value = self.rng, self.child(t)
        mask, count = t.literal(self.integer(t.bits)), rng.randrange(1, t.bits)
        return rng.choice([f"{value} & {mask}", f"{value} | {mask}", f"{value} >> {count}",
                           f"{value} & {t.literal(rng.choice([3, 31, 255]))}",
                           fill(wrapping(t, "<<"), value, t.literal(count)),
                           f"({t.signed}){value} >> {count}"])

    def value(self, letter, t):
        if t == POINTER:
            return f"({BYTE_POINTER})in + ({opaque(32)} * 16 + {self.child(UINT)} % 64u)"
        if t == BOOL:
            return f"{self.child(UINT)} % 3u == 1" if self.rng.random() < 0.5 else self.child(t)
        if self.is_small and "nuw" in self.flags:
            return f"{self.child(t)} & 63"
        if self.is_small:
            tiny = f"(int)({self.child(UINT)} * 0x9e3779b1u) >> {opaque(28)}"
            return f"({t})({tiny})" + " & 7" * (t.is_integer and self.rng.random() < 0.3)
        is_tested = re.search(rf"\({letter}\b", self.rule.condition)
        if t.is_integer and self.rng.random() < (0.9 if is_tested else 0.1):
            return self.with_known_bits(t)
        return self.child(t)

    def leaf(self, node, counted_bits):
        head, t = node.head, node.type
        if head == "undef":
            self.guards.append(f"{opaque(0)} == {ABSENT_WORD:#x}u")
            self.declarations.append(f"{type_text(t)} unset{len(self.guards)};")
            return f"unset{len(self.guards)}"
        if not head.isalpha():
            return t.literal(float(head) if t.kind == "float" else int(head))
        if head.isupper() and head not in self.letters:
            self.letters[head] = self.constant(head, t, counted_bits)
        elif head not in self.letters:
            self.letters[head] = f"{head}_"
            self.declarations.append(f"{type_text(t)} {head}_ = {self.value(head, t)};")
        return self.letters[head]

    def guard_division(self, node, a, b):
        t = node.type
        self.guards.append(f"{b} != 0")
        if node.head in SIGNED:
            self.guards.append(f"({b} != {t.literal(-1)} || {a} != {t.literal(1 << t.bits - 1)})")

    def binary(self, node, a, b):
        name, t, source = node.head, node.type, node.operands[0].type
        if name in DIVISIONS or name == "fdiv" and self.is_small:
            self.guard_division(node, a, b)
        if not source.is_integer:
            return f"({a} {OPERATORS[name]} {b})"
        if "nsw" in node.flags:
            b = f"(({t})1 << ({b} & 7u))" if name == "shl" else b
            operator = "*" if name == "shl" else OPERATORS[name]
            return f"(({t.signed}){a} {operator} ({t.signed}){b})"
        if "nuw" in node.flags and t == UINT:  # narrowing finds that the wide one fits
            return f"((ulong){a} {OPERATORS[name]} (ulong){b})"
        return arithmetic(name, source, a, b)

    def other(self, name, t, a, b=None, c=None):
        if name == "not":
            return f"{'!' if t == BOOL else '~'}{a}"
        if name == "select" and t == BOOL and self.rng.random() < 0.5:
            return f"({{ bool held = {c}, other = {b}; if ({a}) held = other; held; }})"
        if name == "select" and (t == BOOL or self.rng.random() < 0.3):
            return f"({a} ? {b} : {c})"
        if name == "select":
            return f"select({c}, {b}, ({t.unsigned}){a})"
        if name == "funnel" and a == b:
            return f"rotate({a}, ({t})-{c})"
        if name == "funnel" and t.bits < 64:
            return f"(upsample({a}, {b}) >> ({c} & {t.bits - 1}u))"
        if name == "funnel":
            return f"(({c} & 63u) ? {a} << (64 - {c}) | {b} >> {c} : {b})"
        return {"pack": f"as_ulong((uint2)({a}, {b}))", "high": f"as_uint2({a}).y",
                "ptradd": f"({a} + (long){b})", "fldexp": f"ldexp({a}, (int){b})"}[name]

    def operation(self, node, operands):
        name, source = node.head, node.operands[0].type
        if name in OPERATORS:
            return self.binary(node, *operands)
        if name in OTHERS:
            return self.other(name, node.type, *operands)
        if name in SIGNED and source != BOOL:
            operands = [f"({source.signed}){operand}" for operand in operands]
        if name in FUNCTIONS:
            return f"{FUNCTIONS[name]}({', '.join(operands)})"
        if name == "f2u":
            self.guards.append(f"{operands[0]} >= 0")
        if name == "sext" and source == BOOL:
            return self.rng.choice([f"-(int){operands[0]}", f"select(0, -1, (int){operands[0]})"])
        return f"({node.type.signed}){operands[0]}" if name == "f2s" else operands[0]

    def expression(self, node, counted_bits=0):
        if node.operands:
            operands = [self.expression(each) for each in node.operands[:-1]]
            operands.append(self.expression(node.operands[-1],
                                            node.type.bits * (node.head in SHIFTS)))
            text = f"(({type_text(node.type)}){self.operation(node, operands)})"
        else:
            text = self.leaf(node, counted_bits)
        if node.alias:
            self.letters[node.alias] = text
        return text

    def result(self, t):
        if t == POINTER:
            return "*got"
        if t.kind == "float" and self.is_small:  # rounding hides what a fast division may differ by
            return "(uint)(int)rint((float)got * 64)"
        return str(digest(Node("got", type=t)))


def is_expressible(rng, pattern):
    """Fast floats and general ones can't meet, as the option is for the whole program."""
    nodes = list(pattern.walk())
    flags = {flag for node in nodes for flag in node.flags}
    floats = {node.type for node in nodes if node.type.kind == "float"}
    if floats - set(rng.precisions) or flags and HALF in floats:
        return False
    if floats and bool(flags) == bool(rng.floats):
        return False
    if flags & {"nsw", "nuw"} and any(node.flags and node.type.bits < 32 for node in nodes):
        return False
    return all(not node.operands or node.head in OPERATORS or node.head in FUNCTIONS
               or node.head in CASTS + OTHERS for node in nodes)


def usual_share(pattern):
    """Programs mostly compute in words."""
    return 4 if all(node.type in (BOOL, UINT, ULONG, FLOAT) for node in pattern.walk()) else 1


@functools.cache
def rules_with(text):
    return [rule for rule in all_rules() if text in rule.text]


def instance(writer, context):
    rng = writer.rng
    rules = all_rules()
    if rng.random() < 0.4:  # few programs can hold these
        rules = rules_with("fconvert" * (len(rng.floats) > 1) if rng.floats else
                           rng.choice([".fast"] * 5 + [".contract"]))
    rule = rng.choice(rules)
    if not rule.condition and rng.random() < 0.5:  # one with a condition needs more tries
        rule = rng.choice(rules)
    patterns = typings(rule.pattern)
    pattern = patterns and rng.choices(patterns, map(usual_share, patterns))[0]
    if not pattern or not is_expressible(rng, pattern):
        return None
    target, spread = writer.uint_target(context, Spread.NONE)
    made = Instance(writer, rule, pattern, spread)
    opening = f"if ({' && '.join(made.guards)}) " * bool(made.guards)
    lines = ["{", *made.declarations,
             f"{opening}{{ {type_text(pattern.type)} got = {made.text}; "
             f"$0 += {made.result(pattern.type)}; }}", "}"]
    return Node("\n".join(lines), target, *made.children)


def rule_instances(writer, context):
    resumption = writer.rng.getrandbits(32)
    instances = [instance(writer, context) for _ in range(writer.rng.randint(2, 6))]
    writer.rng.seed(resumption)  # so a new rule leaves the rest of a seed's program as it was
    return Block(filter(None, instances))
