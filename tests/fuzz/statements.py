"""Random statements that end, and that don't race.

Every loop has a counter that only it changes, and every backward goto a budget. A statement is
`together` if all of a group's work-items run it alike. Only such a statement holds a barrier or
assigns a variable of no spread, and only such a one jumps to a target that is together too.
"""

import itertools
from typing import NamedTuple, Optional

from . import array_loops, exact_floats, rule_instances, sharing, tangles, vectors
from .datatypes import BOOL, INT, UCHAR, UINT, ULONG
from .launch import ABSENT_WORD, INPUT_WORDS, SCRATCH_WORDS
from .operations import ROUNDINGS
from .scope import Spread, digest
from .tree import Block, Node, placeholders

MOST_REPEATS = 100
RECORD = "Record"  # as a result's type


class Label:
    def __init__(self, name, together):
        self.name = name
        self.together = together
        self.placed = False


class Context(NamedTuple):
    together: bool
    may_return: bool = True
    depth: int = 0
    repeats: int = 1  # roughly how often the statement runs
    # Whether the target of `break` or `continue` is together; None if there is none.
    break_target: Optional[bool] = None
    continue_target: Optional[bool] = None
    labels: tuple[Label, ...] = ()

    def inner(self, together, **changes):
        return self._replace(together=together, depth=self.depth + 1, **changes)

    def may_jump(self, target_together):
        return target_together is not None and (self.together or not target_together)


class Callee(NamedTuple):
    name: str
    result: object  # a type, RECORD, or None
    parameters: list
    takes_cell: bool  # a pointer to a private word
    together: bool
    repeats: int


def loop_forms(i, limit, step):
    """Templates with the type of their `$0`. Each ends even if a goto enters it with the counter as
    any run of it has left it, so no test is for inequality."""
    end = limit * step
    return [
        (f"for ({i} = 0; {i} < {limit}; {i}++) {{\n$1\n}}", None),
        (f"for ({i} = {step}; {i} <= {end}; {i} += {step}) {{\n$1\n}}", None),
        (f"for ({i} = {limit}; {i} > 0 && {i} <= {limit}; {i}--) {{\n$1\n}}", None),
        (f"for ({i} = $0 % {end}u; {i} < {end}; {i} += {step}) {{\n$1\n}}", UINT),
        (f"for ({i} = 0; {i} < $0 % {limit + 1}u; {i}++) {{\n$1\n}}", UINT),
        (f"{i} = 0;\nwhile ({i}++ < {limit} && $0) {{\n$1\n}}", BOOL),
        (f"{i} = 0;\ndo {{\n$1\n}} while (++{i} < {limit} && $0);", BOOL),
        (f"for ({i} = 0;;) {{\nif (++{i} > $0 % {limit + 1}u) break;\n$1\n}}", UINT)]


class Statements:
    """Writes one function's body. Each kind of statement gives None where it doesn't fit."""

    def __init__(self, scope, launch, weights, callees, make_return):
        self.scope = scope
        self.rng = scope.rng
        self.launch = launch
        self.kinds = list(weights)
        self.cumulative_weights = list(itertools.accumulate(weights.values()))
        self.callees = callees
        self.make_return = make_return
        self.budget = 0
        self.most_repeats = 1

    def block(self, context, most=4):
        statements = []
        for _ in range(self.rng.randint(1, most)):
            statement = None if self.budget > 0 and context.depth < 5 else self.assignment(context)
            self.budget -= 1
            while not statement:
                kind, = self.rng.choices(self.kinds, cum_weights=self.cumulative_weights)
                statement = kind(self, context)
            statements.append(statement)
        return Block(statements)

    def body(self, context, budget):
        self.budget = budget
        statements = []
        while self.budget > 0:
            statements += self.block(context).children
        return Block(statements)

    def value(self, t, spread=Spread.BY_LANE, depth=None):
        return self.scope.expression(t, spread, depth)

    def decision(self, context):
        """The spread of a condition, and whether what it decides about is still together."""
        spread = self.rng.choice([Spread.NONE, Spread.BY_PATH, Spread.BY_LANE, Spread.BY_LANE])
        return spread, context.together and spread == Spread.NONE

    def targets(self, context, t=None, least=Spread.NONE):
        least = max(least, Spread.NONE if context.together else Spread.BY_PATH)
        return [place for place in self.scope.places
                if place.writable and place.spread >= least and t in (None, place.type)]

    def uint_target(self, context, least):
        place = self.rng.choice(self.targets(context, UINT, least))
        return self.scope.access(place, place.spread), place.spread

    def assignment(self, context):
        place = self.rng.choice(self.targets(context))
        t, operator = place.type, "="
        if t.kind == "unsigned" and t.bits >= 32 and self.scope.chance(0.5):
            operator = self.rng.choice(["+=", "+=", "-=", "^="])
        elif t.kind == "float" and self.scope.chance(0.3):
            operator = "+="
        spread = place.spread if self.scope.chance(0.85) else Spread.NONE
        return Node(f"$0 {operator} $1;", self.scope.access(place, spread), self.value(t, spread))

    def rotation(self, context):
        """In a loop, this makes phis that read each other."""
        first = self.rng.choice(self.targets(context))
        alike = [place.template for place in self.targets(context, first.type)
                 if place.spread == first.spread and "$" not in place.template]
        if len(alike) < 2:
            return None
        names = self.rng.sample(alike, self.rng.randint(2, min(len(alike), 5)))
        moves = "".join(f" {to} = {source};" for to, source in zip(names, names[1:] + ["moved"]))
        return Node(f"{{ {first.type} moved = {names[0]};{moves} }}")

    def record_copy(self, _):
        if len(self.scope.records) < 2:
            return None
        return Node("{} = {};".format(*self.rng.sample(self.scope.records, 2)))

    def redirection(self, _):
        if not self.scope.pointers:
            return None
        private, into_row = self.scope.pointers
        if self.scope.chance(0.4):
            spread = self.rng.choice(list(Spread))
            return Node(f"{into_row} = row + $0 % {SCRATCH_WORDS - 1}u;", self.value(UINT, spread))
        places = [self.scope.access(self.rng.choice(self.scope.addressable()), Spread.BY_LANE)
                  for _ in range(2)]
        choice = self.rng.choice(["$0 ? &$1 : &$2", "either($0, &$1, &$2)"])
        return Node(f"{private} = {choice};", self.value(BOOL), *places)

    def generic_pointer(self, context):
        """One in one space or null; and one in either of two, which is compared and cast."""
        if not self.rng.is_opencl_2:
            return None
        private = self.scope.addressable()[0].template.replace("$0", "0u")
        places = {"global": "row + 1", "local": "own + 1", "private": f"&{private}"}
        space, other_space = self.rng.choices(list(places), k=2)
        known, left = places[space], places[other_space]
        right = self.rng.choice(list(places.values()))
        cast = self.rng.choice(["", f"({space} uint *)"])
        question = self.rng.choice(["mixed == known", "mixed == (uint *)(row + 1)"])
        target, _ = self.uint_target(context, Spread.BY_LANE)
        return Node(f"{{\nuint *known = 0, *mixed = {left};\nif ($1) known = {known};\n"
                    f"if ($2) mixed = {right};\nif (known) *{cast}known += 3;\n"
                    f"if (mixed == (uint *)({left})) *({other_space} uint *)mixed ^= 5;\n"
                    f"$0 += {question};\n}}",
                    target, self.value(BOOL), self.value(BOOL))

    def vector_access(self, context):
        t = self.rng.choice([UINT, UCHAR]).times(self.rng.choice([2, 3, 4, 8]))
        places = SCRATCH_WORDS * 32 // t.bits - t.length + 1
        address = f"(global {t.element} *)row + $1 % {places}u"
        index = self.value(UINT) if self.scope.chance(0.5) else self.scope.constant(UINT)
        if self.scope.chance(0.5):
            return Node(f"vstore{t.length}($0, 0, {address});", self.value(t), index)
        target, _ = self.uint_target(context, Spread.BY_LANE)
        return Node(f"{{ {t} got = vload{t.length}(0, {address}); $0 = $2; }}", target, index,
                    digest(Node("got", type=t)))

    def half_access(self, context):
        """The bits of a NaN would be the target's own, so only integers are stored."""
        length = self.rng.choice(["", 2, 4])
        rounding = self.rng.choice(ROUNDINGS)
        value = f"(float{length})((int)$1 >> {self.rng.choice([13, 17, 22])})"
        target, _ = self.uint_target(context, Spread.BY_LANE)
        return Node(f"{{\nushort bits[4];\nvstore_half{length}{rounding}({value}, 0, (half *)bits);"
                    f"\n$0 += (uint)convert_int_sat(vload_half($2 % {length or 1}u, (half *)bits));"
                    "\n}", target, self.value(UINT), self.value(UINT, depth=0))

    def neighbours(self, _):
        """Accesses that may be merged, if nothing between them touches the same words."""
        count = self.rng.randint(2, 5)
        words = [f"row[{self.rng.randrange(SCRATCH_WORDS)}]" if self.scope.chance(0.3)
                 else f"row[{index}]" for index in range(count)]
        return Block(Node(f"{word} {self.rng.choice(['=', '+='])} $0;", self.value(UINT, depth=1))
                     for word in words)

    def strided_sum(self, context):
        """Addresses that differ by constants and by multiples of a stride."""
        target, spread = self.uint_target(context, Spread.NONE)
        t = self.rng.choice(["int", "uint", "size_t", "long"])
        index = self.rng.choice(["(start + {}) * stride", "start * 8 + stride + {}",
                                 "(start + {}) * stride + start", "(start << 3 | {}) + stride"])
        terms = [f"in[{index.format(offset)}] * {2 * offset + 1}u"
                 for offset in self.rng.sample(range(8), self.rng.randint(2, 5))]
        return Node(f"{{\n{t} start = $1 % 12u, stride = $2 % 12u;\n$0 += {' + '.join(terms)};\n}}",
                    target, self.value(UINT, spread), self.value(UINT, Spread.NONE))

    def late_definition(self, context):
        """A variable that is undefined on the paths that don't read it."""
        place = self.rng.choice(self.targets(context, least=Spread.BY_PATH))
        name, spread = self.scope.new_name("late"), self.rng.choice([Spread.NONE, place.spread])
        between = self.block(context.inner(context.together, labels=()), 2)
        return Node(f"{{\n{place.type} {name};\nbool has_{name} = $0;\nif (has_{name}) {name} = $1;"
                    f"\n$2\nif (has_{name}) $3 = {name};\n}}",
                    self.value(BOOL, self.decision(context)[0]), self.value(place.type, spread),
                    between, self.scope.access(place, place.spread))

    def temporary_array(self, context):
        """An array that lives in one block, and that a loop fills."""
        target, _ = self.uint_target(context, Spread.BY_LANE)
        t, count = self.rng.choice([UINT, UCHAR, ULONG]), self.rng.choice([2, 4, 5, 16])
        index = self.value(UINT) if self.scope.chance(0.5) else self.scope.constant(UINT)
        return Node(f"{{\n{t} filled[{count}];\nuint start = $1;\n"
                    f"for (int k = 0; k < {count}; k++) filled[k] = start >> k;\n"
                    f"$0 += (uint)(filled[$2 % {count}u] ^ filled[{count - 1}] << 1);\n}}",
                    target, self.value(UINT), index)

    def endless_loop(self, context):
        """No work-item enters it."""
        if not context.may_return:
            return None
        return Node(f"if (in[$0 % {INPUT_WORDS}u] == {ABSENT_WORD:#x}u) for (;;) row[0]++;",
                    self.value(UINT, self.decision(context)[0], 1))

    def long_stretch(self, context):
        """More code than a short branch can cross."""
        if context.repeats > 4:
            return None
        target, _ = self.uint_target(context, Spread.BY_LANE)
        return Node("if ($1 && group) {\nuint mixed = $2 + item;\n#pragma unroll\n"
                    "for (uint k = 1000; k < 5000; k++)\n"
                    "mixed = (mixed * (k | 1u) ^ mixed >> 9 ^ k * 77u) - rotate(mixed, 5u) * k;\n"
                    "$0 += mixed;\n}",
                    target, self.value(BOOL, self.decision(context)[0]), self.value(UINT))

    def trace(self, _):
        """Makes the path taken show in the result, whatever happens to the variables."""
        return Node(f"path = path * 31u + {self.rng.randrange(1, 999)}u;")

    def conditional(self, context):
        spread, together = self.decision(context)
        test, inner = self.value(BOOL, spread), context.inner(together)
        if self.scope.chance(0.5):
            return Node("if ($0) {\n$1\n}", test, self.block(inner))
        return Node("if ($0) {\n$1\n} else {\n$2\n}", test, self.block(inner), self.block(inner))

    def chain(self, context):
        """So many early exits, or else-ifs, that the structurizer flattens them."""
        spread, count = self.decision(context)[0], self.rng.randint(18, 40)
        inner = context.inner(False, labels=(), break_target=False, continue_target=None)
        name, is_else_if = self.scope.new_name("key"), self.scope.chance(0.4)
        links = Block()
        for number in range(count):
            action = self.rng.choice([self.assignment, self.trace, self.trace])(inner)
            test = f"if ({name} == {number}) {{\nrow[{number % SCRATCH_WORDS}]++;"
            if is_else_if:
                links.children.append(Node(f"else {test}\n$0\n}}", action))
            else:
                leaving = self.make_return() if inner.may_return and self.scope.chance(0.05) \
                    else Node("break;")
                links.children.append(Node(f"{test}\n$1\n}}\n$0", action, leaving))
        return Node(f"do {{\nuint {name} = $0 % {count + 5}u;\nif ({name} == {count}) row[0]--;\n$1"
                    "\n} while (0);", self.value(UINT, spread), links)

    def may_repeat(self, context, count):
        return context.repeats * count <= MOST_REPEATS

    def repeating(self, context, count):
        self.most_repeats = max(self.most_repeats, context.repeats * count)
        return context.repeats * count

    def loop(self, context):
        limit = self.rng.randint(2, 6)
        if not self.may_repeat(context, limit):
            return None
        spread, together = self.decision(context)
        together = together and self.scope.chance(0.7)
        i = self.scope.declare_counter(Spread.NONE if together else Spread.BY_PATH,
                                       self.rng.choice([UINT, INT, INT, UCHAR, ULONG]))
        template, test = self.rng.choice(loop_forms(i, limit, self.rng.randint(1, 4)))
        if template.startswith("for") and self.scope.chance(0.3):
            template = f"#pragma unroll {self.rng.choice([1, 1, 2, 3])}\n{template}"
        inner = context.inner(together, repeats=self.repeating(context, limit),
                              break_target=together, continue_target=together)
        return Node(template, self.value(test, spread) if test else Node(""), self.block(inner, 5))

    def switch(self, context):
        spread, together = self.decision(context)
        together = together and self.scope.chance(0.5)
        count = self.rng.choice([2, 3, 4, 6, 12])
        scale = self.rng.choice([1, 1, 7])
        labels = [f"case {value * scale}:" for value in self.rng.sample(range(count + 2), count)]
        if self.scope.chance(0.6):
            labels.insert(self.rng.randint(0, count), "default:")
        inner = context.inner(together, break_target=together)
        cases = [Node(f"{label};\n$0\n{self.rng.choice(['break;', 'break;', ''])}",
                      self.block(inner, 2)) for label in labels]
        return Node(f"switch ($0 % {count + 2}u * {scale}u) {{\n$1\n}}", self.value(UINT, spread),
                    Block(cases))

    def labelled_region(self, context):
        if not self.may_repeat(context, 2):
            return None
        together = context.together and self.scope.chance(0.3)
        labels = [Label(self.scope.new_name("label"), together)
                  for _ in range(self.rng.randint(1, 4))]
        inner = context.inner(together, labels=context.labels + tuple(labels),
                              repeats=self.repeating(context, 2))
        body = Block()
        for label in labels:
            body.children += filter(None, [self.goto(inner), self.block(inner, 3)])
            if not label.placed:
                body.children.append(self.place(label))
        body.children += filter(None, [self.block(inner, 2), self.goto(inner)])
        return body

    def place(self, label):
        label.placed = True
        return Node(f"{label.name}:;")

    def label(self, context):
        waiting = [label for label in context.labels
                   if not label.placed and label.together == context.together]
        return self.place(self.rng.choice(waiting)) if waiting else None

    def leave(self, context, target_together, statement, also=""):
        """A jump under a condition, perhaps after some statements."""
        spread = Spread.NONE if target_together else self.decision(context)[0]
        inner = context.inner(context.together and spread == Spread.NONE)
        before = self.block(inner._replace(labels=()), 2) if self.scope.chance(0.4) else Block()
        return Node(f"if ($0{also}) {{\n$1\n$2\n}}", self.value(BOOL, spread), before, statement)

    def goto(self, context):
        labels = [label for label in context.labels if context.may_jump(label.together)]
        if not labels:
            return None
        label, also = self.rng.choice(labels), ""
        if label.placed:
            spent = self.scope.declare_counter(Spread.NONE if label.together else Spread.BY_PATH)
            also = f" && {spent}++ < {self.rng.randint(1, 3)}"
        return self.leave(context, label.together, Node(f"goto {label.name};"), also)

    def loop_exit(self, context):
        word, target = self.rng.choice([("break;", context.break_target),
                                        ("continue;", context.continue_target)])
        return self.leave(context, target, Node(word)) if context.may_jump(target) else None

    def early_return(self, context):
        if not context.may_return or not context.depth:
            return None
        rarely = f" && (path + item) % {self.rng.randint(2, 7)}u == 0"
        return self.leave(context, False, self.make_return(), rarely)

    def call(self, context):
        callees = [callee for callee in self.callees if context.together >= callee.together
                   and self.may_repeat(context, callee.repeats)]
        if not callees:
            return None
        callee = self.rng.choice(callees)
        self.repeating(context, callee.repeats)
        depth = 1 if len(callee.parameters) < 6 else 0
        values = [self.value(t, self.rng.choice(list(Spread)), depth) for t in callee.parameters]
        by_pointer, by_value, assigned = self.rng.choices(self.scope.records, k=3)
        arguments = ["in, out, shared, argument", f"&{by_pointer}", by_value,
                     *placeholders(len(values), 1)]
        if callee.takes_cell:
            arguments.append(f"&${len(values) + 1}")
            values.append(self.scope.access(self.rng.choice(self.scope.addressable()),
                                            Spread.BY_LANE))
        call = f"{callee.name}({', '.join(arguments)})"
        if callee.result in (None, RECORD):
            return Node(f"{assigned} = {call};" if callee.result else f"{call};", Node(""), *values)
        places = self.targets(context, callee.result, Spread.BY_LANE)
        if places:
            use = Node("$0 = got;", self.scope.access(self.rng.choice(places), Spread.BY_LANE))
        else:
            use = Node("path += $0;", digest(Node("got", type=callee.result)))
        return Node(f"{{ {callee.result} got = {call}; $0 }}", use, *values)


WEIGHTS = {
    Statements.assignment: 10, Statements.trace: 4, Statements.rotation: 2,
    Statements.record_copy: 1, Statements.vector_access: 1, Statements.half_access: 0.2,
    Statements.neighbours: 1, Statements.redirection: 2, Statements.strided_sum: 1,
    Statements.late_definition: 2, Statements.temporary_array: 0.5, Statements.endless_loop: 0.1,
    Statements.generic_pointer: 1, Statements.long_stretch: 0.004,
    Statements.conditional: 4, Statements.loop: 5, Statements.switch: 1, Statements.chain: 0.1,
    Statements.labelled_region: 1, Statements.label: 4, Statements.goto: 4,
    Statements.loop_exit: 8, Statements.early_return: 1, Statements.call: 4,
    array_loops.reduction: 1.5, array_loops.recurrence: 0.7, exact_floats.polynomials: 0.7,
    vectors.packed_loop: 0.7, vectors.uniform_rounds: 0.3,
    array_loops.checksum: 0.4, rule_instances.rule_instances: 3, tangles.tangle: 0.2,
    sharing.atomic: 1, sharing.wide_atomic: 0.2, sharing.exchange: 3, sharing.tile: 1,
    tangles.ladder: 0.1, sharing.subgroup: 0.4, sharing.printing: 0.1,
}
