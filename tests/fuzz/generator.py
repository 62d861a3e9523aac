"""A whole program from a seed.

Each seed first picks which types and kinds of statement it uses at all, as in Groce et al., "Swarm
Testing" (2012). Programs that lean on a few features reach deeper than ones with some of each.
"""

import random

from .datatypes import BOOL, DOUBLE, FLOAT, HALF, INT, INTEGERS, UCHAR, UINT, Type
from .launch import (FIRST_ROW, OWN_WORDS, ROW_WORDS, SCRATCH_WORDS, SETTINGS_TYPE, Launch,
                     sizes_text)
from .scope import Scope, Spread, digest
from .statements import WEIGHTS, Callee, Context, Statements
from .tree import Block, Node, placeholders

LOCAL_SIZES = [(32, 1, 1), (64, 1, 1), (40, 1, 1), (8, 5, 1), (32, 2, 1), (4, 4, 3), (7, 1, 1)]
FIRST_RESULT, RESULT_WORDS = SCRATCH_WORDS + 1, ROW_WORDS - SCRATCH_WORDS - 2


class Choices(random.Random):
    """The random numbers, and the widest float type that they may choose."""

    widest_float = DOUBLE


class Generator:
    def __init__(self, seed, with_doubles):
        rng = self.rng = Choices(seed)
        rng.widest_float = DOUBLE if with_doubles else FLOAT
        self.launch = Launch(rng.choice(LOCAL_SIZES), rng.getrandbits(32))
        self.scalars = [UINT, UINT, INT] + rng.sample(INTEGERS + [FLOAT, FLOAT, rng.widest_float],
                                                      rng.choice([0, 1, 2, 4, 8]))
        self.scalars += [HALF] * (rng.random() < 0.08)
        self.with_vectors = rng.random() < 0.4
        self.weights = {kind: weight * (1 if kind == "assignment" else rng.choice([0, 1, 1, 1, 3]))
                        for kind, weight in WEIGHTS.items()}
        self.is_packed = rng.random() < 0.2
        self.callees = []
        self.fields = []

    def new_scope(self):
        return Scope(self.rng, self.scalars, self.with_vectors, self.is_packed)

    def record_type(self):
        """Fields of mixed sizes, so that there is padding, and a union to read bytes through."""
        scope, members = self.new_scope(), []
        for index in range(self.rng.randint(1, 3)):
            t, is_array = scope.random_type(), scope.chance(0.3)
            members.append(f"{t} f{index}{'[3]' * is_array};")
            self.fields.append((f"f{index}{'[$0 % 3u]' * is_array}", t))
        if scope.chance(0.5):
            members.append("union { uint word; ushort halves[2]; uchar4 bytes; } both;")
            self.fields += [("both.word", UINT), ("both.halves[$0 & 1u]", Type("unsigned", 16)),
                            ("both.bytes.z", UCHAR)]
        attribute = "__attribute__((packed)) " * self.is_packed
        return Node("\n".join([f"typedef struct {attribute}{{", *members, "} Record;"]))

    def declare_variables(self, scope, may_crowd):
        rng, items = self.rng, self.launch.group_items
        scope.declarations.children += map(Node, [
            f"uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + "
            f"{self.launch.local_size[1]} * get_local_id(2));",
            f"global uint *row = out + {FIRST_ROW} + (get_group_id(0) * {items} + item) * "
            f"{ROW_WORDS};",
            f"local uint *own = shared + {items} + item * {OWN_WORDS};",
            "uint path = 1;"])
        for spread in Spread:
            scope.declare_variable(UINT, spread)
            for _ in range(rng.randint(0, 4)):
                scope.declare_variable(BOOL if scope.chance(0.2) else scope.random_type(), spread)
        if may_crowd and scope.chance(0.4):
            t, spreads = rng.choice([(BOOL, list(Spread)), (None, [Spread.BY_LANE]),
                                     (None, [Spread.NONE, Spread.BY_PATH]), (None, list(Spread))])
            for _ in range(rng.choice([12, 30, 60, 120])):
                scope.declare_variable(t or rng.choice(self.scalars), rng.choice(spreads))
        for _ in range(rng.choice([0, 0, 1, 2])):
            scope.declare_array()
        if scope.chance(0.5):
            scope.add_own_memory()
        if scope.chance(0.3):
            scope.declare_pointers()

    def statements(self, scope, make_return):
        return Statements(scope, self.launch, self.weights, list(self.callees), make_return)

    def function(self):
        rng, scope = self.rng, self.new_scope()
        name, result = f"function{len(self.callees)}", scope.random_type()
        parameters = [scope.random_type() for _ in range(rng.randint(0, 3))]
        for index, t in enumerate(parameters):
            scope.add_place(f"p{index}", t, Spread.BY_LANE)
        scope.add_record("(*pointed)", self.fields)
        scope.add_record("copied", self.fields)
        self.declare_variables(scope, may_crowd=False)

        def make_return():
            return Node(f"row[{SCRATCH_WORDS}] += path;\nreturn $0;",
                        scope.expression(result, Spread.BY_LANE))

        together = scope.chance(0.25)
        statements = self.statements(scope, make_return)
        body = statements.body(Context(together, may_return=not together), rng.randint(2, 12))
        self.callees.append(Callee(name, result, parameters, together, statements.most_repeats))
        signature = ", ".join([
            "global const uint *in, global uint *out, local uint *shared, uint argument",
            "Record *pointed, Record copied", *(f"{t} p{i}" for i, t in enumerate(parameters))])
        attribute = "__attribute__((noinline)) " * scope.chance(0.2)
        return Node(f"{attribute}{result} {name}({signature})\n{{\n$0\n$1\n$2\n}}",
                    scope.declarations, body, make_return())

    def declare_records(self, scope):
        for name in ("first", "second")[:self.rng.randint(bool(self.callees), 2)]:
            t = self.fields[0][1]
            value = "{$0}" if "[" in self.fields[0][0] else "$0"
            scope.declarations.children.append(
                Node(f"Record {name} = {{{value}}};", scope.input_value(t, Spread.BY_LANE)))
            scope.add_record(name, self.fields)

    def kernel(self):
        rng, scope = self.rng, self.new_scope()
        scope.declarations.children.append(Node(rng.choice(
            [f"local uint shared[{self.launch.local_words}];", "local uint *shared = given;"])))
        writes_settings = scope.chance(0.1)
        if writes_settings or scope.chance(0.3):
            scope.add_settings(writes_settings)
        self.declare_variables(scope, may_crowd=True)
        self.declare_records(scope)

        def make_return():
            value = digest(rng.choice(scope.results))
            return Node(f"row[{SCRATCH_WORDS}] += path + $0;\nreturn;", value)

        # Work-items may return early only once the last barrier is behind them.
        statements = self.statements(scope, make_return)
        together = statements.body(Context(True, may_return=False), rng.choice([0, 8, 20, 40]))
        apart = statements.body(Context(False), rng.choice([3, 8, 20]))
        results = Block(Node(f"row[{FIRST_RESULT + index % RESULT_WORDS}] += $0;", digest(value))
                        for index, value in enumerate(scope.results + [Node("path", type=UINT)]))
        attribute = f"__attribute__((reqd_work_group_size({sizes_text(self.launch.local_size)})))\n"
        restrict = "restrict " * scope.chance(0.5)
        return Node(
            f"{attribute * scope.chance(0.5)}kernel void test(global const uint *{restrict}in, "
            f"global uint *{restrict}out, uint argument,\n"
            f"                 {'const ' * (not writes_settings)}Settings settings, "
            "local uint *given)\n"
            "{\n$0\nown[0] = own[1] = own[2] = item;\n$1\n$2\n$3\n}",
            scope.declarations, together, apart, results)

    def program(self):
        table = [Node(UINT.literal(self.rng.getrandbits(32)), type=UINT) for _ in range(7)]
        parts = [Node(f"constant uint table[7] = {{{', '.join(placeholders(7))}}};", *table),
                 self.record_type()]
        if self.weights["call"]:
            parts += [self.function() for _ in range(self.rng.randint(1, 3))]
        pragmas = [f"#pragma OPENCL EXTENSION cl_khr_{name} : enable"
                   for name in ["fp64"] * (self.rng.widest_float == DOUBLE)
                   + ["fp16"] * (HALF in self.scalars)]
        lines = [str(self.launch), *pragmas, "#pragma OPENCL FP_CONTRACT OFF", SETTINGS_TYPE,
                 "$0", "$1"]
        return Node("\n".join(lines), Block(parts), self.kernel())


def generate(seed, with_doubles=True):
    return Generator(seed, with_doubles).program()
