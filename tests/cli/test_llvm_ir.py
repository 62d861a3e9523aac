"""LLVM IR text as input: what clang makes, each integer width against Python, and bad modules."""

import random
import re
import sys
from pathlib import Path

import numpy as np

from harness import CORPUS, ROOT, CliTest, execute, llvm_ir_command

import corpus

PROGRAMS = Path(__file__).resolve().parent / "language"
CONFIGURATIONS = [("clang-22", "spir64", "-O0"), ("clang-22", "amdgcn", "-O3"),
                  ("clang-15", "spir64", "-O2"), ("clang-15", "amdgcn", "-O1")]
GLOBAL = "ptr addrspace(1)"


def module(body, triple="spir64", rest=""):
    return (f'target triple = "{triple}"\ndefine spir_kernel void @k({GLOBAL} %p) {{\n'
            f"{body}\nret void\n}}\n{rest}")


def integer_cases(bits):
    """Instructions on %a, %b and the small count %n, each with its result's width and value."""
    t, top = f"i{bits}", 1 << bits - 1

    def signed(x):
        return (x ^ top) - top

    def call(name, *operands):
        return f"call {t} @llvm.{name}.{t}({', '.join(f'{t} %{x}' for x in operands)})"

    def clamp(x):
        return min(max(x, -top), top - 1)

    cases = {
        f"add {t} %a, %b": lambda a, b, n: a + b,
        f"sub {t} %a, %b": lambda a, b, n: a - b,
        f"mul {t} %a, %b": lambda a, b, n: a * b,
        f"xor {t} %a, -1": lambda a, b, n: ~a,
        f"shl {t} %a, %n": lambda a, b, n: a << n,
        f"lshr {t} %a, %n": lambda a, b, n: a >> n,
        f"ashr {t} %a, %n": lambda a, b, n: signed(a) >> n,
        f"ashr {t} %a, {bits // 2}": lambda a, b, n: signed(a) >> bits // 2,
    }
    if bits % 16 == 0:
        cases[call("bswap", "a")] = lambda a, b, n: int.from_bytes(a.to_bytes(bits // 8, "big"),
                                                                   "little")
    if bits <= 64:
        cases.update({
            call("smin", *"ab"): lambda a, b, n: min(signed(a), signed(b)),
            call("abs", "a"): lambda a, b, n: abs(signed(a)),
            call("ctlz", "a"): lambda a, b, n: bits - a.bit_length(),
            call("cttz", "a"): lambda a, b, n: (a & -a).bit_length() - 1 if a else bits,
            call("bitreverse", "a"): lambda a, b, n: int(f"{a:0{bits}b}"[::-1], 2),
            call("fshl", *"abb"): lambda a, b, n: (a << bits | b) << b % bits >> bits,
            call("fshr", *"abb"): lambda a, b, n: (a << bits | b) >> b % bits,
            call("uadd.sat", *"ab"): lambda a, b, n: min(a + b, 2 * top - 1),
            call("usub.sat", *"ab"): lambda a, b, n: max(a - b, 0),
            call("sadd.sat", *"ab"): lambda a, b, n: clamp(signed(a) + signed(b)),
            call("ssub.sat", *"ab"): lambda a, b, n: clamp(signed(a) - signed(b)),
            call("ucmp", *"ab"): lambda a, b, n: (a > b) - (a < b),
        })
    others = [(f"icmp sgt {t} %a, %b", 1, lambda a, b, n: signed(a) > signed(b)),
              (f"icmp ule {t} %a, %b", 1, lambda a, b, n: a <= b),
              (f"sext {t} %a to i192", 192, lambda a, b, n: signed(a))]
    if bits <= 64:
        others.append((f"extractvalue {{{t}, i1}} %product, 1", 1,
                       lambda a, b, n: not -top <= signed(a) * signed(b) < top))
    return [(text, bits, model) for text, model in cases.items()] + others


class LlvmIr(CliTest):
    def translate(self, configuration, source, *options):
        clang, triple, level = configuration
        execute([*llvm_ir_command(clang, triple), level, *options, source, "-o", "a.ll"],
                cwd=self.folder)
        return "a.ll"

    def test_self_checking_programs(self):
        for name in ("scalars", "vectors", "aggregates", "control", "functions"):
            # clang-15 rejects some of the initialisers in aggregates.cl.
            for configuration in CONFIGURATIONS[:2 if name == "aggregates" else None]:
                with self.subTest(name, configuration=configuration):
                    text = self.translate(configuration, PROGRAMS / f"{name}.cl", "-g")
                    result = self.cruller("run", text, "--verify", "--kernel", "test", "--global",
                                          1, "--arg", "0=zeros:2", "--arg", "1=0", "--print", 0)
                    self.assertEqual(result.stdout, "0 1\n")

    def test_random_kernels(self):
        ways = [f"--way=llvm {' '.join(configuration)}" for configuration in CONFIGURATIONS]
        result = execute([sys.executable, "-B", "-m", "fuzz", "--failures", self.folder, "--count",
                          4, "--no-reduce", *ways], None, cwd=ROOT / "tests")
        self.assertEqual(result.stdout + result.stderr, "4 kernels checked, 0 failed\n")

    def test_benchmark_programs_keep_their_kernels(self):
        for program in corpus.benchmark(CORPUS)[:6]:
            with self.subTest(program.name):
                text = self.translate(CONFIGURATIONS[0], program.source, *program.options)
                self.assertEqual(list(self.stats("--verify", text)),
                                 list(self.stats(*program.options, program.source)))

    def test_integers_of_each_width(self):
        rng = random.Random(1)
        for bits in (1, 5, 8, 24, 32, 33, 48, 64, 65, 128, 160):
            t, cases = f"i{bits}", integer_cases(bits)
            edges = [0, 1, (1 << bits) - 1, 1 << bits - 1, rng.getrandbits(bits),
                     rng.getrandbits(bits)]
            inputs = [(a, b, rng.randrange(bits)) for a in edges for b in edges]
            lines = ["%id = call i64 @_Z13get_global_idj(i32 0)",
                     f"%row = getelementptr [{len(cases)} x i192], {GLOBAL} %p, i64 %id"]
            for index, name in enumerate("abn"):
                lines += [f"%{name}.at = getelementptr i192, {GLOBAL} %row, i64 {index}",
                          f"%{name} = load {t}, {GLOBAL} %{name}.at, align 8"]
            if bits <= 64:
                lines.append(f"%product = call {{{t}, i1}} @llvm.smul.with.overflow.{t}"
                             f"({t} %a, {t} %b)")
            for index, (text, width, _) in enumerate(cases):
                lines += [f"%r{index} = {text}",
                          f"%at{index} = getelementptr i192, {GLOBAL} %row, i64 {index}",
                          f"store i192 0, {GLOBAL} %at{index}",
                          f"store i{width} %r{index}, {GLOBAL} %at{index}"]
            declaration = "declare i64 @_Z13get_global_idj(i32)"
            self.write("a.ll", module("\n".join(lines), rest=declaration))
            self.write("in", b"".join(x.to_bytes(24, "little") for row in inputs
                                      for x in row + (0,) * (len(cases) - 3)))
            self.cruller("run", "a.ll", "--verify", "--global", len(inputs), "--arg", "p=@in",
                         "--save", "p=out")
            found = np.fromfile(self.folder / "out", np.uint8).reshape(len(inputs), -1, 24)
            for index, (text, width, model) in enumerate(cases):
                with self.subTest(text):
                    self.assertEqual([int.from_bytes(row[index], "little") for row in found],
                                     [model(*row) % (1 << width) for row in inputs])

    def test_float_comparisons_and_classes(self):
        # One of each class, in the order of llvm.is.fpclass's bits.
        patterns = [0x7f800001, 0x7fc00000, 0xff800000, 0x80800000, 0x807fffff, 0x80000000, 0, 1,
                    0x7f7fffff, 0x7f800000]
        numbers = np.array(patterns, np.uint32).view(np.float32)
        pairs = [(i, j) for i in range(10) for j in range(10)]
        cases = {f"call i1 @llvm.is.fpclass.f32(float %a, i32 {1 << bit})":
                 [i == bit for i, _ in pairs] for bit in range(10)}
        a, b = numbers[np.array(pairs).T]
        with np.errstate(invalid="ignore"):
            unordered = np.isnan(a) | np.isnan(b)
            for name, holds in dict(eq=a == b, gt=a > b, ge=a >= b, lt=a < b, le=a <= b,
                                    ne=(a < b) | (a > b)).items():
                cases[f"fcmp o{name} float %a, %b"] = holds
                cases[f"fcmp u{name} float %a, %b"] = holds | unordered
        cases.update({"fcmp ord float %a, %b": ~unordered, "fcmp uno float %a, %b": unordered})
        lines = ["%id = call i32 @llvm.amdgcn.workitem.id.x()",
                 f"%row = getelementptr [32 x i8], {GLOBAL} %p, i32 %id",
                 f"%pair = load [2 x float], {GLOBAL} %row",
                 "%a = extractvalue [2 x float] %pair, 0", "%b = extractvalue [2 x float] %pair, 1"]
        for index, text in enumerate(cases):
            lines += [f"%r{index} = {text}",
                      f"%at{index} = getelementptr i8, {GLOBAL} %row, i32 {index}",
                      f"store i1 %r{index}, {GLOBAL} %at{index}"]
        self.write("a.ll", module("\n".join(lines), "amdgcn"))
        self.write("in", b"".join(x.tobytes() + y.tobytes() + bytes(24) for x, y in zip(a, b)))
        self.cruller("run", "a.ll", "--verify", "--global", 100, "--local", 100, "--arg", "p=@in",
                     "--save", "p=out")
        found = np.fromfile(self.folder / "out", np.uint8).reshape(100, 32)
        for index, (text, expected) in enumerate(cases.items()):
            self.assertEqual(list(found[:, index]), list(expected), text)

    def test_the_manuals_module(self):
        manual = (ROOT / "docs" / "llvm-ir.md").read_text()
        self.write("a.ll", manual.split("```llvm\n")[1].split("```")[0])
        self.write("in", bytes(32))
        self.cruller("run", "a.ll", "--global", 4, "--arg", "out=@in", "--save", "out=out")
        self.assertEqual(list(np.fromfile(self.folder / "out", np.uint64)), [0, 1, 4, 9])

    def run_source(self, configuration, source, *arguments):
        self.write("a.cl", source)
        text = self.translate(configuration, "a.cl", "-cl-std=CL2.0", "-cl-kernel-arg-info")
        return self.cruller("run", text, "--verify", *arguments, "--print", "p").stdout

    def test_amdgcn_intrinsics_and_atomics(self):
        source = """kernel void k(global int *p, global float *f) {
            local int shared[4];
            int lane = __builtin_amdgcn_workitem_id_x(), group = __builtin_amdgcn_workgroup_id_x();
            shared[lane] = 10 * group + lane;
            __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
            __builtin_amdgcn_s_barrier();
            __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
            p[group * __builtin_amdgcn_workgroup_size_x() + lane] = shared[3 - lane];
            __atomic_fetch_add(p + 8, __builtin_amdgcn_grid_size_x(), __ATOMIC_SEQ_CST);
            __atomic_fetch_min(p + 9, -lane, __ATOMIC_RELAXED);
            __atomic_fetch_add(f, 0.5f, __ATOMIC_RELAXED);
            __sync_val_compare_and_swap(p + 10, 0, 7);
        }"""
        for level in ("-O0", "-O2"):
            printed = self.run_source(("clang-22", "amdgcn", level), source, "--global", 8,
                                      "--local", 4, "--arg", "p=zeros:11", "--arg", "f=zeros:1",
                                      "--print", "f")
            self.assertEqual([float(word) for word in printed.split()],
                             [4, 3, 2, 1, 0, 13, 12, 11, 10, 64, -3, 7])

    def test_null_pointers_structures_and_overlapping_copies(self):
        source = """typedef struct { int a, b[5]; } S;
        struct node { private int *own; local int *shared; int *any; int filler[9]; };
        kernel void k(global int *p, S s, local int *l, int3 v) {
            volatile struct node n = {0};
            int x = 0;
            p[0] = !n.own + 2 * !n.shared + 4 * !n.any + 8 * !(int *)n.own + 16 * !l;
            n.own = &x;
            n.any = n.own;
            *n.any = s.b[s.a] + v.z;
            p[1] = x;
            p[2] = (size_t)n.own % 4;
            __builtin_memmove(p + 1, p, 4 * v.y);
            __builtin_memmove(p, p + 1, 4 * v.x);
            __builtin_memset(p + 4, 1, v.y);
        }"""
        for configuration in CONFIGURATIONS:
            with self.subTest(configuration):
                printed = self.run_source(configuration, source, "--global", 1, "--arg",
                                          "p=zeros:5", "--arg", "s=2,10,20,30,40,50", "--arg",
                                          "l=local:4", "--arg", "v=2,3,4")
                self.assertEqual(printed, "15 34 34 0 65793\n")

    def test_denormals_are_flushed_only_if_the_module_says_so(self):
        self.write("a.cl", "kernel void k(global int *p) { *p = as_int(as_float(*p) * 2); }")
        for options, doubled in [([], "2\n"), (["-cl-denorms-are-zero"], "0\n")]:
            text = self.translate(CONFIGURATIONS[1], "a.cl", *options)
            result = self.cruller("run", text, "--global", 1, "--arg", "0=1", "--print", 0)
            self.assertEqual(result.stdout, doubled)

    def test_printf(self):
        source = r"""kernel void k(global int *p) {
            *p = printf("%d %s %.2f %v2hhd %%\n", *p - 1, "text", 0.5f, (char2)(1, -2)); }"""
        printed = self.run_source(CONFIGURATIONS[0], source, "--global", 1, "--arg", "p=zeros:1")
        self.assertEqual(printed, "-1 text 0.50 1,-2 %\n0\n")

    def refusal(self, text):
        self.write("a.ll", text)
        message = self.cruller("a.ll", "-o", "out", status=1).stderr
        self.assertFalse((self.folder / "out").exists())
        return message

    def test_refusals_name_the_thing_and_its_place(self):
        for body, message in {
            "call void @llvm.frobnicate()": "3:11: error: the intrinsic '@llvm.frobnicate'",
            "call void @llvm.amdgcn.s.barrier.leave()": "3:11: error: the intrinsic",
            "call void @missing()": "3:11: error: '@missing' is not defined",
            "%x = va_arg ptr null, i32": "3:6: error: the instruction 'va_arg'",
            "%x = add i32 %p, 1": "3:14: error: '%p' has the wrong type",
            "%x = add i32 %x, 1": "3:14: error: '%x' is not defined on every path",
            "%x = fadd fp128 0, 0": "3:11: error: the type 'fp128'",
            "%x = load i8, ptr addrspace(9) null": "3:19: error: address space 9",
            "br label %nowhere\nb:": "3:10: error: the label '%nowhere' is not defined",
            "br label %b\nb:\n%x = phi i32 [ 1, %b ]": "3:1: error: a phi of '%b' has no value",
            "%x = load " + "[1 x " * 200000: "error: types nested too deeply",
        }.items():
            with self.subTest(message):
                self.assertIn(message, self.refusal(module(body)))
        self.assertIn('1:17: error: the triple "nvptx64"', self.refusal(module("", "nvptx64")))

    def test_bitcode_is_told_how_to_become_text(self):
        self.write("a.ll", module(""))
        execute(["llvm-as-22", "a.ll"], cwd=self.folder)
        self.assertIn("llvm-dis", self.cruller("a.bc", status=1).stderr)

    def test_a_module_cut_short_is_refused(self):
        self.translate(CONFIGURATIONS[0], ROOT / "examples" / "reduce.cl")
        text = (self.folder / "a.ll").read_text()
        for size in range(20, text.index("\n!0 = "), 97):
            self.assertTrue(re.match(r"a\.ll:\d+:\d+: error: ", self.refusal(text[:size])), size)
