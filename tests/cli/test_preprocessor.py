"""-E against clang's preprocessor, token for token, and the errors that it must give."""

import re
from pathlib import Path

from harness import CORPUS, CliTest, execute

import corpus

TOKEN = re.compile(r'''"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\.?\d(?:[eEpP][+-]|[\w.])*|\w+'''
                   r"|<<=|>>=|\.\.\.|->|([-+<>&|#])\1|[-+*/%&^|<>=!]=|<[:%]|[:%]>|%:|/[/*]|\S")
TRICKY = Path(__file__).parent / "kernels" / "tricky_macros.cl"

ERRORS = [
    ("#if 1\n", "1:2", "#if without #endif"),
    ("#if 0\n#if 1\n#endif\n", "1:2", "#if without #endif"),
    ("#endif\n", "1:2", "#endif without #if"),
    ("#if 0\n#else\n#elif 1\n#endif\n", "3:2", "#elif after #else"),
    ("#if 1 +\n#endif\n", "1:7", "expected a value"),
    ("#if 1 2\n#endif\n", "1:7", "expected an operator"),
    ("#if 1.5\n#endif\n", "1:5", "not an integer"),
    ("#if 18446744073709551616\n#endif\n", "1:5", "too large"),
    ("#if 1 / 0\n#endif\n", "1:7", "division by zero"),
    ("#if f(1)\n#endif\n", "1:5", "macro 'f' is not defined"),
    ("#if '\\x100'\n#endif\n", "1:5", "out of range"),
    ("#if " + "(" * 100000 + "\n#endif\n", "1:", "nested too deeply"),
    ("#define\n", "1:8", "needs the name of a macro"),
    ("#define f(a, a)\n", "1:14", "duplicate macro parameter 'a'"),
    ("#define f(a) #b\n", "1:14", "'#' is not followed by a macro parameter"),
    ("#define f a ##\n", "1:13", "'##' needs a token on each side"),
    ("#define f(a) a\nf(1, 2)\n", "2:1", "takes 1 argument, but is given 2"),
    ("#define f(a) a\nf(1\n", "2:1", "unterminated argument list of macro 'f'"),
    ("#define f(a) a ## /\n f(/)\n", "2:2", "pasting '/' and '/' does not give a token"),
    ("#define f(a) a\n" + "f(" * 5000 + ")" * 5000,
     "2:", "nested too deeply|expand to more than"),
    ("#define a0\n" + "".join(f"#define a{n + 1} a{n} a{n}\n" for n in range(60)) + "a60\n",
     "62:1", "macros expand to more than"),
    ('#include "absent.h"\n', "1:10", "'absent.h' file not found"),
    ("#include absent\n", "1:10", "expected \"FILE\" or <FILE>"),
    ("#include __FILE__\n", "1:10", "#include nested more than 200 deep"),
    ("#error it's   too late\n", "1:2", "#error it's   too late"),
    ("#frobnicate\n", "1:2", "unknown directive '#frobnicate'"),
    ("#line x\n", "1:7", "#line needs a decimal number"),
    ("a /* b\n", "1:3", "unterminated comment"),
    ('a "b\n', "1:3", 'missing terminating " character'),
    ("x" * 70000, "1:1", "token is longer than"),
    ("_Pragma(1)\n", "1:1", "_Pragma takes one string"),
    ("\r\n#error naïve".encode("utf-16"), "2:2", "#error naïve"),
]


def tokens(text):
    return [match[0] for match in TOKEN.finditer(re.sub(r"(?m)^# \d.*", "", text))]


class Preprocessor(CliTest):
    def preprocess(self, source, *options):
        return " ".join(tokens(self.cruller("-E", self.write("in.cl", source), *options).stdout))

    def compare_with_clang(self, source, *options):
        ours = tokens(self.cruller("-E", *options, source).stdout)
        theirs = tokens(execute(["clang-22", "-E", "-w", "-x", "c", "-std=c99", "-undef",
                                 "-DCLK_LOCAL_MEM_FENCE=0x01", *options, source]).stdout)
        self.assertGreater(len(theirs), 200)
        for at in range(0, max(len(ours), len(theirs)), 40):
            self.assertEqual(ours[at:at + 40], theirs[at:at + 40])

    def test_tricky_macros(self):
        self.compare_with_clang(TRICKY)

    def test_benchmark_set(self):
        for program in corpus.benchmark(CORPUS):
            with self.subTest(program=program.name):
                self.compare_with_clang(program.source, *program.options)

    def test_output_reads_back(self):
        self.cruller("-E", TRICKY, "-o", "once.cl")
        self.assertEqual(tokens(self.cruller("-E", "once.cl").stdout),
                         tokens((self.folder / "once.cl").read_text()))

    def test_output_keeps_locations_and_pragmas(self):
        self.write("header.h", "\n" * 20 + "kernel void k(void)\n{\n#pragma OPENCL FP_CONTRACT ON\n"
                   "    missing = 1;\n}\n")
        self.cruller("-E", self.write("in.cl", '\n#include "header.h"\n').name, "-o", "out.cl")
        self.assertIn("\n#pragma OPENCL FP_CONTRACT ON\n", (self.folder / "out.cl").read_text())
        self.assertRegex(self.cruller("-fsyntax-only", "out.cl", status=1).stderr,
                         r"^header\.h:24:5: error")

    def test_a_splice_may_stand_anywhere(self):
        line = 'long_identifier_of_two_blocks <<= 1.5e+3f ... "a\\"b" /* c */ \'\\\'\' -> x // y'
        source = "#if 0\n/**/%:else\n#define f(a) a %:%: 1\nf(z) " + line + "\n#endif\n"
        expected = self.preprocess(source)
        self.assertIn("z1 long_identifier_of_two_blocks <<= 1.5e+3f ...", expected)
        variants = [source[:at] + "\\\n" + source[at:] for at in range(len(source))]
        self.assertEqual(self.preprocess("".join(variants) + "\\\n".join(source)),
                         " ".join([expected] * (len(variants) + 1)))

    def test_encodings_and_line_ends(self):
        for source in (b"a\r\n#define b \\\r\n__LINE__\r\nb", b"a\r#define b \\\r__LINE__\rb\\",
                       b"\xef\xbb\xbf#define b 4\na b\n\0", b"a\n??=define b ??/\n4\nb // ??/\n"):
            with self.subTest(source=source):
                self.assertEqual(self.preprocess(source), "a 4")

    def test_a_mapped_file_may_end_at_a_page_boundary(self):
        for ending in ("last\n", "last"):
            self.assertEqual(self.preprocess(" " * (65536 - len(ending)) + ending), "last")

    def test_search_order(self):
        self.write("first/a.h", 'first_a\n#include "b.h"\n#include <c.h>\n')
        for name in ("first/b", "second/a", "second/c", "b", "c", "forced"):
            self.write(name + ".h", name.replace("/", "_"))
        self.assertEqual(self.preprocess('#include "a.h"\n#define C <c.h>\n#include C\n', "-Ifirst",
                                         "-I", "second", "-include", "forced.h"),
                         "forced first_a first_b second_c second_c")

    def test_only_a_true_guard_stops_an_inclusion(self):
        for header, expected in [
            ("#ifndef G\n#define G\nx\n#endif // G\n", "x undefined x"),
            ("#if !defined(G)\n#define G\nx\n#endif\ny\n", "x y y undefined x y"),
            ("#ifndef G\n#define G\nx\n#else\ny\n#endif\n", "x y undefined x"),
            ("#if !defined G || 1\n#define G\nx\n#endif\n", "x x undefined x"),
            ("#pragma once\nx\n", "x undefined"),
        ]:
            with self.subTest(header=header):
                self.write("g.h", header)
                self.assertEqual(self.preprocess('#include "g.h"\n#include "g.h"\n#undef G\n'
                                                 'undefined\n#include "./g.h"\n'), expected)

    def test_options_apply_in_order(self):
        self.assertEqual(self.preprocess("A B C F(2) D", "-DA", "-D", "B=x y", "-DC=1", "-UC",
                                         "-DF(n)=n+n", "-DD="), "1 x y C 2 + 2")

    def test_predefined_macros(self):
        source = "__OPENCL_C_VERSION__ __FAST_RELAXED_MATH__ cl_khr_fp64 __AMDGCN__ __clang__"
        self.assertEqual(self.preprocess(source),
                         "120 __FAST_RELAXED_MATH__ 1 __AMDGCN__ __clang__")
        self.assertEqual(self.preprocess(source, "-cl-std=CL1.1", "-cl-fast-relaxed-math"),
                         "110 1 1 __AMDGCN__ __clang__")

    def test_constants_have_the_values_that_clang_gives_them(self):
        clang = ["clang-22", "-E", "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-"]
        names = re.findall(r"#define ((?:M|CLK|FLT|DBL|HALF|CL|[SU]?CHAR|U?SHRT|U?INT|U?LONG)_\w+)",
                           execute([*clang, "-dM"], stdin="").stdout)
        self.assertGreater(len(names), 120)
        source = "@".join(["", *names])

        def values(text):
            for body in "".join(tokens(text)).split("@")[1:]:
                body = body.strip("()")
                suffix = body[-1] if "." in body and body[-1] in "fh" else ""
                number = body[:len(body) - len(suffix)]
                parse = str if "." not in body else float.fromhex if "p" in body else float
                yield parse(number), suffix

        self.assertEqual(dict(zip(names, values(self.preprocess(source)))),
                         dict(zip(names, values(execute(clang, stdin=source).stdout))))

    def test_warnings(self):
        self.write("in.cl", "#define A 1\n#define A  1\n#define A 2\n#warning hm\n#undef A B\n")
        self.assertEqual(re.findall(r"in.cl:(\d+):\d+: (\w+)", self.cruller("-E", "in.cl").stderr),
                         [("3", "warning"), ("2", "note"), ("4", "warning"), ("5", "warning")])
        self.assertEqual(self.cruller("-E", "-w", "in.cl").stderr, "")
        self.assertEqual(self.cruller("-E", "-Werror", "in.cl", status=1).stdout, "")

    def test_errors(self):
        for source, place, message in ERRORS:
            with self.subTest(source=source[:60]):
                self.write("in.cl", source)
                self.assertRegex(self.cruller("-E", "in.cl", status=1).stderr,
                                 f"^in.cl:{place}\\d*: error: .*({message})")
