"""What OpenCL C means: the self-checking programs of language/, long chains, and printf."""

from pathlib import Path

from harness import CliTest

PROGRAMS = Path(__file__).resolve().parent / "language"
LAUNCH = ["--kernel", "test", "--global", "1", "--arg", "0=zeros:2", "--print", "0"]
LINKS = 5000


class Semantics(CliTest):
    def run_test_kernel(self, program, *options, argument=0):
        return self.cruller("run", program, *options, *LAUNCH, "--arg", f"1={argument}").stdout

    def passes(self, program, *options):
        failed_line, finished = self.run_test_kernel(program, *options).split()
        self.assertEqual(failed_line, "0", "the check on this line failed")
        self.assertEqual(finished, "1")

    def test_programs_pass_from_us_and_from_clang(self):
        for name in ("scalars", "vectors", "aggregates", "control", "functions"):
            source = PROGRAMS / f"{name}.cl"
            with self.subTest(name):
                self.passes(source, "--interpret", "--verify", "-O0")
                self.for_each_build(source, [], self.passes)

    def test_generic_pointers_and_global_variables(self):
        self.passes(PROGRAMS / "generic.cl", "--interpret", "--verify", "-O0", "-cl-std=CL2.0")
        self.passes(PROGRAMS / "generic.cl", "--verify", "-cl-std=CL3.0")

    def test_what_only_we_accept(self):
        self.passes(PROGRAMS / "lenient.cl", "--verify")

    def evaluate(self, statements, argument):
        self.write("a.cl", f"kernel void test(global int *p, int n) {{ {statements} }}")
        return self.run_test_kernel("a.cl", "--interpret", "-O0", argument=argument)

    def test_long_chains(self):
        links = range(LINKS)
        last = LINKS - 1
        for name, (statements, expected) in {
            "sum": ("*p = " + " + ".join("n" for _ in links) + ";", last * LINKS),
            "fused sum": ("*p = " + " + ".join("n * 0.0f + 1" for _ in links) + ";", LINKS),
            "or": ("*p = " + " || ".join(f"p[1] + n == {i}" for i in links) + ";", 1),
            "and": ("if (" + " && ".join(f"n >= {i}" for i in links) + ") *p = 7;", 7),
            "comma": (", ".join("++*p" for _ in links) + ";", LINKS),
            "choice": ("*p = " + "".join(f"n == {i} ? {2 * i} : " for i in links) + "0;", 2 * last),
            "else if": (" else ".join(f"if (n == {i}) *p = {3 * i};" for i in links), 3 * last),
            "cases": ("switch (n) { " + "".join(f"case {i}: " for i in links) + "*p = 9; }", 9),
            "labels": ("goto l9; " + "".join(f"l{i}: " for i in links) + "*p = 4;", 4),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.evaluate(statements, last).split(), [str(expected), "0"])

    def test_printf_passes_what_each_conversion_prints(self):
        printed = self.evaluate(r'''*p = printf("%d %s %5.2f %v2hlg %#lx %c %v3hhd %hhd%%\n",
            (char)-n, "text", 0.5f + n, (float2)(n, 2), (ulong)n << 40, 'x', (char3)(-1, 2, 3),
            256 + n);''', 1)
        self.assertEqual(printed, "-1 text  1.50 1,2 0x10000000000 x -1,2,3 1%\n0 0\n")

    def test_a_kernel_may_change_its_struct_and_vector_arguments(self):
        self.write("a.cl", """
            typedef struct { int a, b[2]; } triple;
            void twice(int *value) { *value *= 2; }
            kernel void test(global int *p, triple kept, triple changed, triple lent, int3 v) {
                changed.b[kept.a] += 100;
                twice(lent.b + 1);
                v.y++;
                p[get_global_id(0)] = kept.b[kept.a] + changed.b[1] + lent.b[1] + v.y + v.z;
            }""")
        for mode in (["--interpret", "-O0"], ["--verify"]):
            result = self.cruller("run", "a.cl", *mode, "--global", "2", "--arg", "p=zeros:2",
                                  "--arg", "kept=1,2,3", "--arg", "changed=4,5,6", "--arg",
                                  "lent=7,8,9", "--arg", "v=10,20,30", "--print", "p")
            self.assertEqual(result.stdout, "178 178\n")
