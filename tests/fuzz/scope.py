"""One function's variables, and random expressions over them. No expression has a side effect."""

import re
from enum import IntEnum
from typing import NamedTuple

from .datatypes import BOOL, INTEGERS, UCHAR, UINT, ULONG, Type
from .launch import INPUT_WORDS, SCRATCH_WORDS
from .operations import converted, random_operation
from .tree import Block, Node, placeholders


class Spread(IntEnum):
    """How far a value may differ within a group. An expression reads nothing more spread out."""

    NONE = 0  # assigned only where all work-items are, so it may decide about a barrier
    BY_PATH = 1  # assigned anywhere, but from nothing per-lane: uniform if control flow allows
    BY_LANE = 2


class Place(NamedTuple):
    """Something to read, and to assign if `writable`. Each `$N` in it is a uint, for an index."""

    template: str
    type: Type
    spread: Spread
    writable: bool = True


class Formula(NamedTuple):
    name: str
    result: Type
    parameters: list


class Scope:
    def __init__(self, rng, scalars, with_vectors, records_are_packed, formulas):
        self.rng = rng
        self.scalars = scalars
        self.with_vectors = with_vectors
        self.records_are_packed = records_are_packed
        self.declarations = Block()
        self.results = []  # what the function's outcome is made of
        self.records = []  # lvalues of the program's structure type
        self.pointers = None  # the names of one to private memory and one to global memory
        self.names = 0
        self.formulas = formulas  # functions without effects, which expressions may call
        self.places = [Place("table[$0 % 7u]", UINT, Spread.NONE, False)]
        self.readable = {}  # what readable_places() has answered since the last new place

    def add_inputs(self):
        axis = self.rng.randrange(3)
        rare = self.rng.choice([f"get_global_size({axis})", f"get_local_size({axis})",
                                f"get_global_offset({axis})", "get_work_dim()",
                                "get_num_groups($0 % 3u)"])
        for template in ["argument", "group", f"in[$0 % {INPUT_WORDS}u]", f"(uint){rare}"]:
            self.add_place(template, UINT, Spread.NONE, False)
        for template in ["item", f"(uint)get_local_id({axis})",
                         f"(uint)get_global_id({self.rng.choice([0, axis])})"]:
            self.add_place(template, UINT, Spread.BY_LANE, False)
        for t in self.rng.sample(INTEGERS, self.rng.randrange(3)):
            t = t.times(self.rng.choice([1, 1, 2, 4]) if self.with_vectors else 1)
            far = self.rng.choice([0, 0, 500, 1023, 1024, 4000])
            self.add_place(f"((global const {t} *)in + {far})[$0 % 32u]", t, Spread.NONE, False)

    def chance(self, probability):
        return self.rng.random() < probability

    def new_name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def random_type(self):
        t = self.rng.choice(self.scalars)
        if self.with_vectors and self.chance(0.2):
            return t.times(self.rng.choice([2, 2, 3, 4, 4, 8]))
        return t

    def add_place(self, template, t, spread, writable=True):
        self.readable.clear()
        self.places.append(Place(template, t, spread, writable))
        if t.length > 1:
            component = f"{template}.s{self.rng.randrange(t.length)}"
            self.places.append(Place(component, t.element, spread, writable))

    def input_value(self, t, spread):
        """A value that the compiler can't know."""
        if t.length > 1:
            parts = [self.input_value(t.element, spread) for _ in range(t.length)]
            return Node(f"(({t})({', '.join(placeholders(t.length))}))", *parts, type=t)
        index = self.rng.randrange(INPUT_WORDS)
        word = f"in[{index}]"
        if spread == Spread.BY_LANE:
            word = self.rng.choice([
                f"in[(item * {self.rng.randrange(1, 9)}u + {index}u) % {INPUT_WORDS}u]",
                f"in[get_global_id(0) + {index % 8}]", f"in[(int)item * 2 + {index % 8}]",
                f"(in + {INPUT_WORDS - 1})[-(int)item - {index % 8}]"])
        if t == BOOL:
            return Node(f"(({word} & 4u) != 0)", type=t)
        if t.bits == 64 and t.is_integer:
            word = f"({word} * {ULONG.literal(self.rng.getrandbits(40))})"
        return Node(word if t == UINT else converted(t, word), type=t)

    def initial_value(self, t, spread):
        return self.constant(t) if self.chance(0.15) else self.input_value(t, spread)

    def declare_variable(self, t, spread):
        name = self.new_name("usv"[spread])
        self.declarations.children.append(Node(f"{t} {name} = $0;", self.initial_value(t, spread)))
        self.add_place(name, t, spread)
        self.results.append(Node(name, type=t))

    def declare_counter(self, spread, t=UINT):
        name = self.new_name("i")
        self.declarations.children.append(Node(f"{t} {name} = 0;"))
        self.add_place(f"(uint){name}", UINT, spread, writable=False)
        return name

    def addressable(self):
        """The private uints that a pointer may write to."""
        names = r"v\d+|a\d+" + r"|\w+\.f\d" * (not self.records_are_packed)
        return [place for place in self.places if place[1:] == (UINT, Spread.BY_LANE, True)
                and re.fullmatch(rf"({names})(\[.*\])?", place.template)]

    def declare_pointers(self):
        private, into_row = self.pointers = self.new_name("q"), self.new_name("g")
        first = self.addressable()[0].template.replace("$0", "0u")
        self.declarations.children += [Node(f"uint *{private} = &{first};"),
                                       Node(f"global uint *{into_row} = row;")]
        for template in (f"(*{private})", f"{into_row}[0]", f"{into_row}[1]"):
            self.add_place(template, UINT, Spread.BY_LANE)

    def declare_array(self):
        name, t = self.new_name("a"), self.random_type()
        count = self.rng.choice([2, 3, 4, 7, 9, 19, 32])
        if t.length == 1 and self.chance(0.02):
            count = 4200 * 8 // t.bits  # beyond an instruction's offset
        items = [self.initial_value(t, Spread.BY_LANE) for _ in range(min(count, 4))]
        self.declarations.children.append(
            Node(f"{t} {name}[{count}] = {{{', '.join(placeholders(len(items)))}}};", *items))
        for index in (f"$0 % {count}u", self.rng.randrange(count)):
            self.add_place(f"{name}[{index}]", t, Spread.BY_LANE)
        self.results += [Node(f"{name}[{index}]", type=t) for index in range(min(count, 7))]

    def add_record(self, lvalue, fields):
        self.records.append(lvalue)
        for path, t in fields:
            self.add_place(f"{lvalue}.{path}", t, Spread.BY_LANE)
            self.results.append(Node(f"{lvalue}.{path}".replace("$0", "1u"), type=t))

    def add_settings(self, writable):
        """Writing to a structure argument makes it a private copy."""
        for path, t in [("small", UCHAR), ("medium", Type("signed", 16)), ("words[2]", UINT),
                        ("words[$0 % 5u]", UINT), ("large", ULONG.signed)]:
            self.add_place(f"settings.{path}", t, Spread.BY_PATH if writable else Spread.NONE,
                           writable)

    def add_own_memory(self):
        """The work-item's own words of global and of local memory."""
        self.add_place(f"row[$0 % {SCRATCH_WORDS}u]", UINT, Spread.BY_LANE)
        self.add_place(f"((global uchar *)row)[$0 % {SCRATCH_WORDS * 4}u]", UCHAR, Spread.BY_LANE)
        first = self.rng.randrange(SCRATCH_WORDS - 2)
        neighbours = [f"row[{first + index}]" for index in range(3)]
        for template in ["own[$0 & 1u]", "own[0]", "own[1]", *neighbours,
                         f"((volatile global uint *)row)[{first}]"]:
            self.add_place(template, UINT, Spread.BY_LANE)

    def add_typed_memory(self, name, t, count):
        for index in (f"$0 % {count}u", *self.rng.sample(range(count), min(count, 2))):
            self.add_place(f"{name}[{index}]", t, Spread.BY_LANE)

    def constant(self, t):
        rng = self.rng
        if t.kind == "float":
            number = rng.choice([0, 1, -1, 0.5, 2, 4, -0.0, rng.randrange(-999, 999) / 8])
        else:
            number = rng.choice([rng.randrange(2), rng.randrange(-17, 66), rng.getrandbits(t.bits),
                                 (1 << rng.randrange(t.bits)) - rng.randrange(2)])
        return Node(t.literal(number), type=t)

    def access(self, place, spread, depth=1):
        """The place as an lvalue."""
        indices = [self.expression(UINT, spread, depth) for _ in range(place.template.count("$"))]
        return Node(place.template, *indices)

    def readable_places(self, t, spread, may_index):
        """Those of the type, and those that can be converted to it."""
        key = (t, spread, may_index)
        if key not in self.readable:
            places = [place for place in self.places
                      if place.spread <= spread and (may_index or "$" not in place.template)]
            self.readable[key] = ([place for place in places if place.type == t],
                                  [place for place in places if place.type.length == 1 and (
                                      place.type.kind != "float" or t.kind == "float")])
        return self.readable[key]

    def leaf(self, t, spread, depth):
        fitting, convertible = self.readable_places(t, spread, depth >= 0)
        if not fitting or self.chance(0.1):
            fitting = convertible
        place = self.rng.choice(fitting)
        value = self.access(place, spread, depth - 1)
        value.type = place.type
        if place.type == t:
            return value
        if t == BOOL:
            return Node("(($0 & 1) != 0)", value, type=t)
        return Node(f"(({t})(({t.element})$0))" if t.length > 1 else f"(({t})$0)", value, type=t)

    def expression(self, t, spread, depth=None):
        depth = self.rng.choice([1, 1, 2, 2, 3]) if depth is None else depth
        if depth <= 0 or self.chance(0.15):
            is_constant = self.chance(0.03 if t == BOOL else 0.15)
            return self.constant(t) if is_constant else self.leaf(t, spread, depth)
        formulas = self.chance(0.08) and [each for each in self.formulas if each.result == t]
        if formulas:
            name, _, operands = self.rng.choice(formulas)
            template = f"{name}({', '.join(placeholders(len(operands)))})"
            depth -= len(operands) > 3
        else:
            template, operands = random_operation(self.rng, t, self.scalars, self.with_vectors)
        children = [self.expression(operand, spread, depth - 1) for operand in operands]
        return Node(template, *children, type=t)


def digest(value):
    """A uint that depends on all of the value, but is the same for every NaN and both zeroes."""
    t = value.type
    parts = []
    for text in ["$0"] if t.length == 1 else [f"$0.s{index}" for index in range(t.length)]:
        if t.kind == "float":
            text = f"({text} != {text} || {text} == 0 ? 0 : as_{t.element.unsigned}({text}))"
        if t.bits == 64:
            text = f"((ulong){text} ^ ((ulong){text} >> 32) * 3)"
        parts.append(f"(uint){text}" + (f" * {2 * len(parts) + 1}u" if parts else ""))
    return Node(f"({' + '.join(parts)})", value, type=UINT)
