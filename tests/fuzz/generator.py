"""A whole program from a seed.

Each seed first picks which types and kinds of statement it uses at all, as in Groce et al., "Swarm
Testing" (2012). Programs that lean on a few features reach deeper than ones with some of each.
"""

import random

from .datatypes import BOOL, DOUBLE, FLOAT, HALF, INT, INTEGERS, UCHAR, UINT, ULONG, USHORT
from .launch import (EXACT_DIVISION, FIRST_ROW, OWN_WORDS, ROW_WORDS, SCRATCH_WORDS, SETTINGS_TYPE,
                     TYPED_WORDS, Launch, list_text)
from .scope import Formula, Scope, Spread, digest
from .statements import RECORD, WEIGHTS, Callee, Context, Statements
from .tree import Block, Node, placeholders

LOCAL_SIZES = [(32, 1, 1), (64, 1, 1), (40, 1, 1), (8, 5, 1), (32, 2, 1), (4, 4, 3), (7, 1, 1),
               (16, 1, 1), (10, 2, 1), (72, 1, 1)]
FIRST_RESULT, RESULT_WORDS = SCRATCH_WORDS + 1, ROW_WORDS - SCRATCH_WORDS - 2
RELAXED_OPTIONS = [("-cl-fast-relaxed-math",), ("-cl-fast-relaxed-math", "-cl-denorms-are-zero"),
                   ("-cl-fast-relaxed-math",), ("-cl-mad-enable", "-cl-denorms-are-zero"), (),
                   ("-cl-denorms-are-zero", EXACT_DIVISION)]

# Inlined whole, this would pass the budget, so the compiler itself chooses what to call.
OVERSIZED = f"""uint stir(uint x)
{{
#pragma unroll
for (uint k = 0; k < 250; k++) x = x * 5u + (x >> 7 ^ k);
return x;
}}
uint churn(uint x) {{ {"x += stir(x); " * 12}return x; }}
uint oversized(uint x) {{ {"x ^= churn(x); " * 12}return x; }}"""


class Choices(random.Random):
    """The random numbers, and the types that they may choose."""

    precisions = [FLOAT]  # the float types that the program has
    floats = [FLOAT]  # those that may hold any value: none, if the options allow other rounding
    is_opencl_2 = False
    typed = UINT  # of the memory that only one type reaches


class Generator:
    def __init__(self, seed, with_doubles):
        rng = self.rng = Choices(seed)
        has_doubles, has_halves = rng.random() < 0.25 and with_doubles, rng.random() < 0.12
        rng.precisions = [FLOAT] + [DOUBLE] * has_doubles + [HALF] * has_halves
        options = rng.choice(RELAXED_OPTIONS) if rng.random() < 0.15 else (EXACT_DIVISION,)
        rng.floats = rng.precisions if options == (EXACT_DIVISION,) else []
        rng.is_opencl_2 = rng.random() < 0.12
        options += ("-cl-std=CL2.0",) * rng.is_opencl_2
        rng.typed = rng.choice(INTEGERS + [ULONG]).times(rng.choice([1, 1, 1, 2, 4]))
        self.scalars = [UINT, UINT, INT] + rng.floats[1:] + rng.sample(
            INTEGERS + rng.floats * 3, rng.choice([0, 1, 2, 4, 8]))
        self.with_vectors = rng.random() < 0.4
        self.weights = {kind: weight * rng.choice([0, 1, 1, 1, 3])
                        for kind, weight in WEIGHTS.items()}
        self.weights[Statements.assignment] = WEIGHTS[Statements.assignment]
        self.is_packed = rng.random() < 0.2
        self.share_of_real_calls = rng.choice([0, 0, 0.5, 1, 1])
        self.is_oversized = rng.random() < 0.003
        self.formulas, self.callees, self.fields = [], [], []
        scope = self.new_scope()
        extras = [scope.random_type() for _ in range(rng.choice([0, 0, 0, 1, 3, 9]))]
        self.launch = Launch(rng.choice(LOCAL_SIZES), rng.getrandbits(32), rng.choice([0, 0, 1, 2]),
                             rng.choice([0, 0, 5]), tuple(t for t in extras if t.element != HALF),
                             options)

    def new_scope(self):
        return Scope(self.rng, self.scalars, self.with_vectors, self.is_packed, list(self.formulas))

    def attribute(self):
        return "__attribute__((noinline)) " * (self.rng.random() < self.share_of_real_calls)

    def record_type(self):
        """Fields of mixed sizes, so that there is padding, and a union to read bytes through."""
        scope, members = self.new_scope(), []
        for index in range(self.rng.randint(1, 3)):
            t, is_array = scope.random_type(), scope.chance(0.3)
            members.append(f"{t} f{index}{'[3]' * is_array};")
            self.fields.append((f"f{index}{'[$0 % 3u]' * is_array}", t))
        if scope.chance(0.5):
            members.append("union { uint word; ushort halves[2]; uchar4 bytes; } both;")
            self.fields += [("both.word", UINT), ("both.halves[$0 & 1u]", USHORT),
                            ("both.bytes.z", UCHAR)]
        attribute = "__attribute__((packed)) " * self.is_packed
        return Node("\n".join([f"typedef struct {attribute}{{", *members, "} Record;"]))

    def declare_memory(self, scope):
        items, typed = self.launch.group_items, self.rng.typed
        scope.declarations.children += map(Node, [
            f"uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + "
            f"{self.launch.local_size[1]} * get_local_id(2));",
            f"uint group = get_group_id({self.launch.axis});",
            f"global uint *row = out + {FIRST_ROW} + "
            f"((size_t)group * {items} + item) * {ROW_WORDS};",
            f"global {typed} *typed = (global {typed} *)(out + {self.launch.first_typed_word} + "
            f"(group * {items} + item) * {TYPED_WORDS});",
            f"local uint *own = shared + {items} + item * {OWN_WORDS};",
            "uint path = 1;"])
        scope.add_inputs()
        if scope.chance(0.5):
            scope.add_own_memory()
        if scope.chance(0.3):
            scope.add_typed_memory("typed", typed, TYPED_WORDS * 32 // typed.bits // typed.length)

    def declare_variables(self, scope, crowding):
        """`crowding` is the chance of there being very many."""
        rng = self.rng
        for spread in Spread:
            scope.declare_variable(UINT, spread)
            for _ in range(rng.randint(0, 4)):
                scope.declare_variable(BOOL if scope.chance(0.2) else scope.random_type(), spread)
        if scope.chance(crowding):
            t, spreads = rng.choice([(BOOL, list(Spread)), (None, [Spread.BY_LANE]),
                                     (None, [Spread.NONE, Spread.BY_PATH]), (None, list(Spread))])
            for _ in range(rng.choice([12, 30, 60, 120])):
                scope.declare_variable(t or rng.choice(self.scalars), rng.choice(spreads))
        for _ in range(rng.choice([0, 0, 1, 2])):
            scope.declare_array()
        if scope.chance(0.3):
            scope.declare_pointers()

    def statements(self, scope, make_return):
        return Statements(scope, self.launch, self.weights, list(self.callees), make_return)

    def declare_parameters(self, scope, least):
        count = self.rng.choice([least, 1, 2, 2, 3, 3, 4, 6, self.rng.randint(7, 40)])
        types = [BOOL if scope.chance(0.1) else scope.random_type() for _ in range(count)]
        for index, t in enumerate(types):
            scope.add_place(f"p{index}", t, Spread.BY_LANE)
            scope.results.append(Node(f"p{index}", type=t))
        return types, [f"{t} p{index}" for index, t in enumerate(types)]

    def formula(self):
        """A function of its arguments alone. It may call earlier ones."""
        scope = self.new_scope()
        name = f"formula{len(self.formulas)}"
        result = BOOL if scope.chance(0.15) else scope.random_type()
        types, parameters = self.declare_parameters(scope, 1)
        total = Block(Node("mixed = mixed * 5u + $0;", digest(value)) for value in scope.results)
        scope.add_place("mixed", UINT, Spread.BY_LANE)

        def value(t):
            return scope.expression(t, Spread.BY_LANE)

        steps = [Node("if ($0) return $1;", value(BOOL), value(result)),
                 Node("for (uint k = mixed % 4u; k; k--) mixed += $0;", value(UINT))]
        body = Block(self.rng.sample(steps, self.rng.randint(0, 2)))
        self.formulas.append(Formula(name, result, types))
        return Node(f"{self.attribute()}{result} {name}({', '.join(parameters)})\n"
                    "{\nuint mixed = 0;\n$0\n$1\nreturn $2;\n}", total, body, value(result))

    def function(self):
        rng, scope = self.rng, self.new_scope()
        name = f"function{len(self.callees)}"
        result = rng.choice([None, RECORD] + [scope.random_type()] * 4)
        types, parameters = self.declare_parameters(scope, 0)
        takes_cell = scope.chance(0.4)
        if takes_cell:
            scope.add_place("(*cell)", UINT, Spread.BY_LANE)
        scope.add_record("(*pointed)", self.fields)
        scope.add_record("copied", self.fields)
        self.declare_memory(scope)
        self.declare_variables(scope, crowding=0.08)

        def make_return():
            if result in (None, RECORD):
                value = Node(rng.choice(scope.records) if result else "")
            else:
                value = scope.expression(result, Spread.BY_LANE)
            return Node(f"row[{SCRATCH_WORDS}] += path;\nreturn $0;", value)

        together = scope.chance(0.25)
        statements = self.statements(scope, make_return)
        body = statements.body(Context(together, may_return=not together), rng.randint(1, 8))
        if self.callees and scope.chance(0.5):
            body.children += filter(None, [statements.call(Context(together))])
        kept = [value for value in scope.results if len(scope.results) > 30 or scope.chance(0.2)]
        body.children += [Node("path = path * 3u + $0;", digest(value)) for value in kept]
        self.callees.append(Callee(name, result, types, takes_cell, together,
                                   statements.most_repeats))
        signature = ", ".join([
            "global const uint *in, global uint *out, local uint *shared, uint argument",
            "Record *pointed, Record copied", *parameters, *["uint *cell"] * takes_cell])
        return Node(f"{self.attribute()}{result or 'void'} {name}({signature})\n{{\n$0\n$1\n$2\n}}",
                    scope.declarations, body, make_return())

    def declare_records(self, scope):
        for name in ("first", "second")[:self.rng.randint(bool(self.callees), 2)]:
            t = self.fields[0][1]
            value = "{$0}" if "[" in self.fields[0][0] else "$0"
            scope.declarations.children.append(
                Node(f"Record {name} = {{{value}}};", scope.input_value(t, Spread.BY_LANE)))
            scope.add_record(name, self.fields)

    def declare_local_array(self, scope):
        t, count = scope.random_type(), self.rng.choice([1, 2, 4])
        scope.declarations.children.append(Node(
            f"local {t} cells[{self.launch.group_items * count}];\n"
            f"local {t} *mine = cells + item * {count};\n"
            f"for (int k = 0; k < {count}; k++) mine[k] = $0;",
            scope.input_value(t, Spread.BY_LANE)))
        scope.add_typed_memory("mine", t, count)
        scope.results += [Node(f"mine[{index}]", type=t) for index in range(count)]

    def kernel(self):
        rng, scope = self.rng, self.new_scope()
        scope.declarations.children.append(Node(rng.choice(
            [f"local uint shared[{self.launch.local_words}];", "local uint *shared = given;"])))
        writes_settings = scope.chance(0.1)
        if writes_settings or scope.chance(0.3):
            scope.add_settings(writes_settings)
        for index, t in enumerate(self.launch.extras):
            scope.add_place(f"extra{index}", t, Spread.NONE, False)
            scope.results.append(Node(f"extra{index}", type=t))
        self.declare_memory(scope)
        self.declare_variables(scope, crowding=0.3)
        self.declare_records(scope)
        if scope.chance(0.2):
            self.declare_local_array(scope)

        def make_return():
            value = digest(rng.choice(scope.results))
            return Node(f"row[{SCRATCH_WORDS}] += path + $0;\nreturn;", value)

        # Work-items may return early only once the last barrier is behind them.
        statements, start = self.statements(scope, make_return), Context(True, may_return=False)
        together = statements.body(start, rng.choice([0, 8, 16, 32]))
        together.children += filter(None, [statements.call(start)])
        if self.is_oversized:
            together.children.append(Node("if (group && item == 3) path += oversized(path);"))
        apart = statements.body(Context(False), rng.choice([3, 8, 16]))
        results = Block(Node(f"row[{FIRST_RESULT + index % RESULT_WORDS}] += $0;", digest(value))
                        for index, value in enumerate(scope.results + [Node("path", type=UINT)]))
        attribute = f"__attribute__((reqd_work_group_size({list_text(self.launch.local_size)})))\n"
        restrict = "restrict " * scope.chance(0.5)
        extras = "".join(f", {t} extra{index}" for index, t in enumerate(self.launch.extras))
        return Node(
            f"{attribute * scope.chance(0.5)}kernel void test(global const uint *{restrict}in, "
            f"global uint *{restrict}out, uint argument,\n"
            f"                 {'const ' * (not writes_settings)}Settings settings, "
            f"local uint *given{extras})\n"
            "{\n$0\nown[0] = own[1] = own[2] = item;\n$1\n$2\n$3\n}",
            scope.declarations, together, apart, results)

    def program(self):
        rng = self.rng
        table = [Node(UINT.literal(rng.getrandbits(32)), type=UINT) for _ in range(7)]
        parts = [Node(f"constant uint table[7] = {{{', '.join(placeholders(7))}}};", *table),
                 self.record_type(),
                 Node(f"{self.attribute()}uint *either(bool takes_left, uint *left, uint *right) "
                      "{ return takes_left ? left : right; }")]
        parts += [Node(OVERSIZED)] * self.is_oversized
        parts += [self.formula() for _ in range(rng.choice([0, 0, 1, 2, 4]))]
        if self.weights[Statements.call]:
            parts += [self.function() for _ in range(rng.choice([1, 1, 2, 2, 3]))]
        pragmas = [f"#pragma OPENCL EXTENSION cl_khr_fp{t.bits} : enable"
                   for t in rng.precisions[1:]]
        lines = [str(self.launch), *pragmas, "#pragma OPENCL FP_CONTRACT OFF", SETTINGS_TYPE,
                 "$0", "$1"]
        return Node("\n".join(lines), Block(parts), self.kernel())


def generate(seed, with_doubles=True):
    return Generator(seed, with_doubles).program()
