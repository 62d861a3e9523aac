"""The builtins that compute a value, against Python's integers and fractions and against NumPy.

The approximate math functions have their own test, against MPFR, in tests/unit/builtins/.
"""

import itertools
import math
import random
import re
from fractions import Fraction

import numpy as np

from harness import CliTest

INTEGERS = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2",
            "int": "i4", "uint": "u4", "long": "i8", "ulong": "u8"}
FLOATS = {"half": "f2", "float": "f4", "double": "f8"}
NAMES = {np.dtype(code): name for name, code in {**INTEGERS, **FLOATS}.items()}
ROUNDINGS = {"_rte": round, "_rtz": math.trunc, "_rtp": math.ceil, "_rtn": math.floor}
ENGINES = {"interpreter": ["--interpret", "-O0"], "simulator": []}

np.seterr(all="ignore")


def wrapped(values, code):
    return np.array([value % 2**64 for value in values], "u8").astype(code)


def saturated(values, code):
    limits = np.iinfo(code)
    return np.array([min(max(value, limits.min), limits.max) for value in values], code)


def bits_of(values):
    return values.view(f"u{values.itemsize}")


def integer_samples(code, count):
    """Edges, and then numbers of every length."""
    bits = 8 * np.dtype(code).itemsize
    edges = [0, 1, 2, -1, -2, 2**(bits - 1), 2**(bits - 1) - 1, 2**(bits - 1) + 1, 2**(bits // 2)]
    rng = random.Random(bits)
    rest = [rng.choice((-1, 1)) * rng.getrandbits(rng.randint(1, bits)) for _ in range(count)]
    return wrapped((edges + rest)[:count], code)


def float_samples(code, count):
    """Special values, and then a mixture of any bits and of numbers near the integers."""
    limits = np.finfo(code)
    edges = np.array([0, np.inf, np.nan, 1, 0.5, 2.5, (1 - limits.epsneg) / 2, limits.max,
                      limits.tiny, limits.smallest_subnormal, 2 / limits.eps - 1], code)
    rng = np.random.default_rng(1)
    anything = np.frombuffer(rng.bytes(count * limits.bits // 8), code)
    near = (rng.integers(-1200, 1200, count) / 4).astype(code)
    rest = np.where((rng.random(count) < 0.5) & ~np.isnan(anything), anything, near)
    return np.concatenate([edges, -edges, rest])[:count]


def every_combination(*arrays):
    return [grid.ravel() for grid in np.meshgrid(*arrays)]


def rounded_to(code, value, rounding):
    """An exact number as a float of this type."""
    if value == 0 or not math.isfinite(value):
        return value
    limits = np.finfo(code)
    exact = Fraction(value)
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    unit = Fraction(2)**(max(exponent, limits.minexp) - limits.nmant)
    result = abs(rounding(exact / unit)) * unit
    if result > float(limits.max):
        inwards = rounding(math.copysign(0.75, value)) == 0
        result = float(limits.max) if inwards else math.inf
    return math.copysign(result, value)


class ValueTest(CliTest):
    def evaluate(self, inputs, results, length, options):
        """Runs each expression on each `length` elements. `results` gives their types."""
        count = len(next(iter(inputs.values())))
        suffix = length if length > 1 else ""
        params, lines, arguments = [], [], []
        for name, values in inputs.items():
            scalar = NAMES[values.dtype]
            params.append(f"global const {scalar} *all_{name}")
            load = f"vload{length}(i, all_{name})" if suffix else f"all_{name}[i]"
            lines.append(f"{scalar}{suffix} {name} = {load};")
            arguments += ["--arg", f"all_{name}=@{self.write(name + '.bin', values.tobytes())}"]
        for index, (expression, dtype) in enumerate(results.items()):
            place = f"(global {NAMES[dtype]} *)(out + {index * count})"
            value = f"as_{NAMES[dtype]}{suffix}({expression})"
            lines.append(f"vstore{length}({value}, i, {place});" if suffix
                         else f"({place})[i] = {value};")
        self.write("test.cl", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                   f"kernel void test(global ulong *out, {', '.join(params)}) {{\n"
                   "size_t i = get_global_id(0);\n" + "\n".join(lines) + "\n}\n")
        self.cruller("run", "test.cl", "--verify", "-cl-std=CL2.0", *options, *arguments,
                     "--global", count // length, "--arg", f"out=zeros:{count * len(results)}",
                     "--save", "out=out.bin")
        rows = np.fromfile(self.folder / "out.bin", "u8").reshape(len(results), count)
        return [row.view(dtype)[:count] for row, dtype in zip(rows, results.values())]

    def check(self, inputs, expected, length=1, same=None):
        """`expected` maps expressions to their values, which must match to the bit by default."""
        types = {expression: values.dtype for expression, values in expected.items()}
        for engine, options in ENGINES.items():
            results = self.evaluate(inputs, types, length, options)
            for (expression, wanted), got in zip(expected.items(), results):
                right = same(got, wanted) if same else bits_of(got) == bits_of(wanted)
                for at in np.flatnonzero(~(right | (got != got) & (wanted != wanted)))[:1]:
                    given = {name: (values.dtype, values[at]) for name, values in inputs.items()}
                    self.fail(f"{engine}: {expression} of {given} is {got[at]}, not {wanted[at]}")


class IntegerTest(ValueTest):
    def check_type(self, code, length):
        bits, unsigned = 8 * np.dtype(code).itemsize, "u" + code[1]
        samples = integer_samples(code, 24)
        x, y, z = every_combination(samples, samples, samples[::2])
        rows = list(zip(x.tolist(), y.tolist(), z.tolist()))

        def each(function, fit=wrapped, result=code):
            return fit(itertools.starmap(function, rows), result)

        def digits(value):
            return format(value % 2**bits, f"0{bits}b")

        expected = {
            "abs(x)": each(lambda a, b, c: abs(a), result=unsigned),
            "abs_diff(x, y)": each(lambda a, b, c: abs(a - b), result=unsigned),
            "add_sat(x, y)": each(lambda a, b, c: a + b, saturated),
            "sub_sat(x, y)": each(lambda a, b, c: a - b, saturated),
            "mad_sat(x, y, z)": each(lambda a, b, c: a * b + c, saturated),
            "hadd(x, y)": each(lambda a, b, c: (a + b) >> 1),
            "rhadd(x, y)": each(lambda a, b, c: (a + b + 1) >> 1),
            "mul_hi(x, y)": each(lambda a, b, c: a * b >> bits),
            "mad_hi(x, y, z)": each(lambda a, b, c: (a * b >> bits) + c),
            "rotate(x, y)": each(lambda a, b, c: int((digits(a) * 2)[b % bits:][:bits], 2)),
            "clz(x)": each(lambda a, b, c: bits - len(digits(a).lstrip("0"))),
            "ctz(x)": each(lambda a, b, c: bits - len(digits(a).rstrip("0"))),
            "popcount(x)": each(lambda a, b, c: digits(a).count("1")),
            "clamp(x, min(y, z), max(y, z))": each(lambda *three: sorted(three)[1]),
            "bitselect(x, y, z)": x & ~z | y & z,
            "select(x, y, z)": np.where(z != 0 if length == 1 else z.view("i" + code[1]) < 0, y, x),
        }
        if bits < 64:
            expected["upsample(x, u)"] = each(lambda a, b, c: (a << bits) + b % 2**bits,
                                              result=f"{code[0]}{bits // 4}")
        if bits == 32:
            expected["mul24(x >> 8, y >> 8)"] = (x >> 8) * (y >> 8)
            expected["mad24(x >> 8, y >> 8, z)"] = (x >> 8) * (y >> 8) + z
        self.check({"x": x, "y": y, "z": z, "u": y.view(unsigned)}, expected, length)

    def test_scalars(self):
        for code in INTEGERS.values():
            self.check_type(code, 1)

    def test_vectors(self):
        for code, length in ("i1", 3), ("u2", 8), ("i4", 4), ("u8", 2):
            self.check_type(code, length)

    def test_any_and_all(self):
        x, y, z = every_combination(*[np.array([0, 1, -1, -128], "i1")] * 3)
        self.check({"x": x, "y": y, "z": z}, {
            "any((char3)(x, y, z))": ((x < 0) | (y < 0) | (z < 0)).astype("i4"),
            "all((long3)(x, y, z))": ((x < 0) & (y < 0) & (z < 0)).astype("i4"),
            "any(x)": (x < 0).astype("i4")})

    def test_shuffles(self):
        rng = np.random.default_rng(1)
        for code, length in ("i1", 16), ("f4", 4), ("u8", 2):
            x, y = rng.integers(0, 100, (2, 32, length)).astype(code)
            mask = rng.integers(0, 256, (32, length))
            scalar = NAMES[np.dtype("u" + code[1])]
            self.check({"x": x.ravel(), "y": y.ravel(), "m": mask.ravel().astype("u" + code[1])}, {
                "shuffle(x, m)": np.take_along_axis(x, mask % length, 1).ravel(),
                "shuffle(x.s10, m)": np.take_along_axis(x, 1 - mask % 2, 1).ravel(),
                f"shuffle(x, ({scalar}{length})(33))": x[:, 1].repeat(length),
                "shuffle2(x, y, m)":
                    np.take_along_axis(np.hstack([x, y]), mask % (2 * length), 1).ravel()}, length)


class ConversionTest(ValueTest):
    def to_floats(self, x):
        return {f"convert_{name}{suffix}(x)":
                np.array([rounded_to(code, value, rounding) for value in x.tolist()], code)
                for name, code in FLOATS.items()
                for suffix, rounding in {"": round, **ROUNDINGS}.items()}

    def test_from_integers(self):
        for source in INTEGERS.values():
            ties = [sign * (2**high + 2**(high - precision) * halves + nudge)
                    for precision, high in ((11, 14), (24, 30), (24, 62), (53, 62))
                    for halves in (1, 3) for nudge in (-1, 0, 1) for sign in (-1, 1)]
            x = np.concatenate([integer_samples(source, 205),
                                wrapped(ties + [65504, 65519, 65520], source)])
            expected = self.to_floats(x)
            for name, code in INTEGERS.items():
                expected[f"convert_{name}(x)"] = wrapped(x.tolist(), code)
                expected[f"convert_{name}_sat_rtp(x)"] = saturated(x.tolist(), code)
            self.check({"x": x}, expected)

    def test_from_floats(self):
        for source in FLOATS.values():
            centres = np.array([2.0**n for n in (-150, -25, 7, 8, 15, 16, 31, 32, 63, 64, 128)]
                               + [65520, 1 + 2**-11, 1 + 3 * 2**-11, 1 + 2**-24]).astype(source)
            near = np.concatenate([np.nextafter(centres, np.array(towards, source))
                                   for towards in (0, centres, np.inf)])
            x = np.concatenate([float_samples(source, 230), near, -near])
            expected = self.to_floats(x)
            for suffix, rounding in {"": math.trunc, **ROUNDINGS}.items():
                whole = [0 if math.isnan(value) else rounding(min(max(value, -1e30), 1e30))
                         for value in x.tolist()]
                for name, code in INTEGERS.items():
                    expected[f"convert_{name}_sat{suffix}(x)"] = saturated(whole, code)
                expected[f"convert_char{suffix}(fabs(x) < 99 ? x : 0)"] = np.where(
                    abs(x) < 99, saturated(whole, "i1"), 0).astype("i1")
            self.check({"x": x}, expected)

    def test_half_loads_and_stores(self):
        for source in "f4", "f8":
            x = np.concatenate([float_samples(source, 64),
                                np.random.default_rng(1).normal(0, 30, 64).astype(source)])
            self.check({"x": x, "h": np.zeros(len(x), "u2")}, {
                f"(vstore_half{suffix}(x, 0, (half *)&h), vload_half(0, (half *)&h))":
                    np.array([rounded_to("f2", value, rounding) for value in x.tolist()], "f4")
                for suffix, rounding in {"": round, **ROUNDINGS}.items()})


class FloatTest(ValueTest):
    def check_tests(self, code, length):
        x, y = every_combination(*[float_samples(code, 32)] * 2)
        unordered = np.isnan(x) | np.isnan(y)
        truths = {
            "isequal(x, y)": x == y, "isnotequal(x, y)": x != y, "isless(x, y)": x < y,
            "islessequal(x, y)": x <= y, "isgreater(x, y)": x > y, "isgreaterequal(x, y)": x >= y,
            "islessgreater(x, y)": (x != y) & ~unordered, "isordered(x, y)": ~unordered,
            "isunordered(x, y)": unordered, "isfinite(x)": np.isfinite(x), "isinf(x)": np.isinf(x),
            "isnan(x)": np.isnan(x), "signbit(x)": np.signbit(x),
            "isnormal(x)": np.isfinite(x) & (abs(x) >= np.finfo(code).tiny)}
        self.check({"x": x, "y": y},
                   {test: truth.astype("i4") if length == 1 else -truth.astype("i" + code[1])
                    for test, truth in truths.items()}, length)

    def test_relations(self):
        for code, length in itertools.product(FLOATS.values(), (1, 2)):
            self.check_tests(code, length)

    def check_exact_math(self, code, length):
        x, y = every_combination(float_samples(code, 96), float_samples(code, 32))
        n = np.resize(np.array([0, 1, -1, 14, -24, 130, -150, 1100, -2**31, 2**31 - 1, -9], "i4"),
                      len(x))
        wide, finite = x.astype(np.longdouble), np.isfinite(x)
        fraction, exponent = np.frexp(x)
        signed_zero = np.copysign(np.zeros_like(x), x)
        below_one = 1 - np.finfo(code).epsneg
        negative_zero_wins = np.where(np.signbit(x), x, y)
        least = np.where(x == y, negative_zero_wins, np.fmin(x, y))
        most = np.where(x == y, np.where(np.signbit(x), y, x), np.fmax(x, y))
        floats = {
            "floor(x)": np.floor(x), "ceil(x)": np.ceil(x), "trunc(x)": np.trunc(x),
            "rint(x)": np.rint(x), "round(x)": np.copysign(np.floor(abs(wide) + 0.5), x),
            "fabs(x)": abs(x), "copysign(x, y)": np.copysign(x, y),
            "fmin(x, y)": least, "fmax(x, y)": most,
            "maxmag(x, y)": np.select([abs(x) > abs(y), abs(y) > abs(x)], [x, y], most),
            "minmag(x, y)": np.select([abs(x) < abs(y), abs(y) < abs(x)], [x, y], least),
            "fdim(x, y)": np.where(x <= y, 0, x - y),
            "nextafter(x, y)": np.where(x == y, y, np.nextafter(x, y)),
            "ldexp(x, n)": np.ldexp(wide, n), "frexp(x, &e)": fraction,
            "logb(x)": np.select([x == 0, finite], [-np.inf, exponent - 1], abs(x)),
            "modf(x, &w)": np.modf(x)[0], "(modf(x, &w), w)": np.modf(x)[1],
            "fract(x, &w)": np.where((x == 0) | np.isinf(x), signed_zero,
                                     np.minimum(x - np.floor(x), below_one)),
            "(fract(x, &w), w)": np.floor(x),
            "sign(x)": np.select([np.isnan(x), x == 0], [0, x], np.sign(x)),
            "step(x, y)": np.where(y < x, 0, 1),
            "nan(b)": np.full(len(x), np.nan)}
        self.check({"x": x, "y": y, "n": n, "w": y, "e": n, "b": bits_of(x)}, {
            **{expression: values.astype(code) for expression, values in floats.items()},
            "(frexp(x, &e), e)": np.where(finite, exponent, 0).astype("i4"),
            "ilogb(x)": np.select([x == 0, finite], [-2**31, exponent - 1], 2**31 - 1).astype("i4"),
        }, length)

    def test_exact_math(self):
        for code in FLOATS.values():
            self.check_exact_math(code, 1)
        self.check_exact_math("f4", 3)

    def check_nearly(self, inputs, expected, epsilons, length=1, scale=0):
        code = inputs["x"].dtype
        self.check(inputs, {text: values.astype(code) for text, values in expected.items()}, length,
                   lambda got, wanted: np.isclose(got, wanted, epsilons * np.finfo(code).eps,
                                                  epsilons * np.finfo(code).eps * scale))

    def test_common_functions(self):
        for name, code in FLOATS.items():
            inputs = dict(zip("xyz", np.random.default_rng(1).uniform(-1, 1, (3, 96)).astype(code)))
            x, y, z = (values.astype(np.longdouble) for values in inputs.values())
            t = np.clip(x + 0.5, 0, 1)
            self.check_nearly(inputs, {
                "degrees(x)": np.degrees(x), "radians(x)": np.radians(x),
                "mix(x, y, fabs(z))": x + (y - x) * abs(z),
                f"smoothstep(({name})-0.5f, ({name})0.5f, x)": t * t * (3 - 2 * t),
                f"clamp(x, ({name})0, ({name})0.5f)": np.clip(x, 0, 0.5),
                "mad(x, y, z)": x * y + z, "fma(x, y, z)": x * y + z}, 4, length=3, scale=1)

    def test_geometry(self):
        for code, length in itertools.product(FLOATS.values(), (2, 3, 4)):
            vector = f"({NAMES[np.dtype(code)]}{length})"
            pair = np.random.default_rng(1).uniform(-1, 1, (2, 32, length)).astype(code)
            x, y = pair.astype(np.longdouble)
            expected = {f"{vector}(dot(x, y))": (x * y).sum(1).repeat(length)}
            if length > 2:
                product = np.cross(x[:, :3], y[:, :3])
                expected["cross(x, y)"] = np.pad(product, ((0, 0), (0, length - 3))).ravel()
            self.check_nearly({"x": pair[0].ravel(), "y": pair[1].ravel()}, expected, 4, length, 1)
            self.check_lengths(pair, vector, "", np.finfo(code).maxexp - 3)
            if code == "f4":
                self.check_lengths(pair, vector, "fast_", 10)

    def check_lengths(self, pair, vector, prefix, largest_exponent):
        """The vectors are scaled as far as their squares overflow and underflow."""
        length = pair.shape[2]
        pair = np.ldexp(pair, np.linspace(-largest_exponent, largest_exponent, 32, dtype="i4")
                        [:, None])
        x, y = pair.astype(np.longdouble)
        norm = np.linalg.norm(x, axis=1).repeat(length)
        self.check_nearly({"x": pair[0].ravel(), "y": pair[1].ravel()}, {
            f"{vector}({prefix}length(x))": norm,
            f"{vector}({prefix}distance(x, y))": np.linalg.norm(x - y, axis=1).repeat(length),
            f"{prefix}normalize(x)": x.ravel() / norm}, 4, length)

    def test_normalize_special_values(self):
        inf, nan, half = np.inf, np.nan, math.sqrt(0.5)
        for code in FLOATS.values():
            x = np.array([0, 0, -inf, 3, inf, -inf, nan, 1, inf, nan], code)
            self.check_nearly({"x": x}, {
                "normalize(x)": np.array([0, 0, -1, 0, half, -half, nan, nan, nan, nan])}, 2, 2)

    def test_native_functions(self):
        x, y = np.random.default_rng(1).uniform(0.1, 1.4, (2, 64)).astype("f4")
        functions = {"sin": np.sin, "cos": np.cos, "tan": np.tan, "exp": np.exp, "exp2": np.exp2,
                     "log": np.log, "log2": np.log2, "log10": np.log10, "sqrt": np.sqrt}
        self.check_nearly({"x": x, "y": y}, {
            **{f"native_{name}(x)": function(x) for name, function in functions.items()},
            "native_exp10(x)": 10**x, "native_rsqrt(x)": x**-0.5, "native_recip(x)": 1 / x,
            "native_divide(x, y)": x / y, "native_powr(x, y)": x**y}, 64, scale=1)


class LibraryTest(CliTest):
    def linked(self, statement, *options):
        """The module's text as the optimiser gets it, and the library's names in it."""
        self.write("test.cl", f"kernel void test(global float4 *p) {{ {statement} }}")
        text = self.cruller("test.cl", "--verify", "--emit=unoptimised-ir", *options).stdout
        return text, set(re.findall(r"__cruller_(\w+)", text))

    def test_only_what_is_used_is_linked(self):
        self.assertEqual(self.linked("*p = sqrt(pow(*p, 2));")[1], set())
        self.assertEqual(self.linked("*p = exp(*p);")[1], {"exp_f32"})
        self.assertEqual(self.linked("*p = sin(*p) + cos(*p);")[1],
                         {"sincos_f32", "two_over_pi_f32"})

    def test_relaxed_math_takes_native_instructions(self):
        text, names = self.linked("*p = exp(erf(*p));", "-cl-fast-relaxed-math")
        self.assertEqual(names, {"erf_f32"})
        self.assertIn("native_exp2", text)

    def test_a_declaration_with_other_types_is_refused(self):
        self.write("test.ir", "cruller-ir 1\nfunction @__cruller_exp_f32(b64 %1) b32\n")
        self.assertIn("the builtin library has other types for '__cruller_exp_f32'",
                      self.cruller("test.ir", "--emit=ir", status=1).stderr)
