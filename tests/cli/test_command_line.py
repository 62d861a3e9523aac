"""Options, files, messages and exit statuses."""

import json
import os
import pty
import re
import shutil
import stat
import subprocess

from harness import CRULLER, ROOT, CliTest, execute

GOOD = "kernel void k(global int *p) { p[get_global_id(0)] = 1; }\n"
BAD = "kernel void k(global int *p)\n{\n\tp[0] = missing;\n}\n"
MANY = "".join(f"kernel void k{n}(global uint *p) {{ while (*p % {n + 2}) p += *p; *p = 0; }}\n"
               for n in range(12))
COLLATZ = ROOT / "examples" / "collatz.cl"


class WithSources(CliTest):
    def setUp(self):
        super().setUp()
        self.write("good.cl", GOOD)
        self.write("bad.cl", BAD)

    def files(self):
        return {path.name for path in self.folder.iterdir()} - {"good.cl", "bad.cl"}


class Usage(WithSources):
    def test_help_version_and_targets(self):
        for command in ([], ["run"], ["stats"], ["disasm"], ["targets"]):
            self.assertIn(" ".join(["usage: cruller", *command]),
                          self.cruller(*command, "--help").stdout)
        self.assertRegex(self.cruller("--version").stdout, r"^cruller \d+\.\d+\.\d+\n$")
        self.assertRegex(self.cruller("targets").stdout, r"^gfx1100 ")

    def test_bad_usage(self):
        for words, message in [
            ("", "no input file"),
            ("stats", "no input file\nTry 'cruller stats --help'"),
            ("stat good.cl", "'stat' is neither a subcommand nor a file"),
            ("good.cl bad.cl", "one input file is expected"),
            ("good.cl --frobnicate", "unknown option '--frobnicate'"),
            ("good.cl -o", "-o needs a value"),
            ("good.cl -o a -o b", "once"),
            ("good.cl -o ./good.cl", "would overwrite the input"),
            ("good.cl -D=1", "-D needs the name of a macro"),
            ("good.cl --target z80", "unknown target 'z80'; the targets are gfx1100"),
            ("good.cl -cl-std=CL9", "does not take 'CL9'"),
            ("good.cl --emit=pdf", "does not take 'pdf'; it takes .*liveness"),
            ("good.cl -E -S", "only one of"),
            ("good.cl --print-after=nothing", "does not take 'nothing'"),
            ("good.cl --disable-pass=assign", "does not take 'assign'"),
            ("good.cl --max-registers=15", "from 16 to 256 for gfx1100"),
            ("good.cl -j 0", "-j takes a number"),
            ("good.cl -j 18446744073709551617", "-j takes a number"),
            ("disasm good.cl -S", "unknown option '-S'"),
        ]:
            with self.subTest(words=words):
                result = self.cruller(*words.split(), status=2)
                self.assertRegex(result.stderr, f"^error: .*{message}")
                self.assertEqual((result.stdout, self.files()), ("", set()))

    def test_options_of_other_compilers_are_taken(self):
        self.cruller("good.cl", *"""-c -g -Wall -O1 -O2 -O3 -mcpu=gfx1100 --target gfx1100 -j2
            -cl-std=CL1.1 -cl-single-precision-constant -cl-denorms-are-zero -cl-opt-disable
            -cl-fp32-correctly-rounded-divide-sqrt -cl-mad-enable -cl-no-signed-zeros
            -cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math
            -cl-kernel-arg-info -cl-strict-aliasing -cl-uniform-work-group-size
            -cl-no-subgroup-ifp --force-waits --max-flags=2""".split())
        self.assertEqual(list(self.stats("good.hsaco")), ["k"])


class Files(WithSources):
    def test_default_outputs(self):
        self.cruller("-fsyntax-only", "good.cl")
        self.assertEqual(self.files(), set())
        self.cruller("good.cl")
        self.cruller("-S", "good.cl")
        self.assertEqual(self.files(), {"good.hsaco", "good.s"})
        self.assertEqual((self.folder / "good.s").read_text(),
                         self.cruller("--emit=asm", "good.cl").stdout)

    def test_standard_streams_and_devices(self):
        expected = self.compile("good.cl").read_bytes()
        for output in ("-", "/dev/stdout"):
            piped = self.cruller("-", "-o", output, stdin=GOOD.encode(), text=False)
            self.assertEqual(piped.stdout, expected)
        self.assertRegex(self.cruller("-", stdin=BAD, status=1).stderr, "^<stdin>:3:9: error")

    def test_a_pipe_is_written_and_not_replaced(self):
        os.mkfifo(self.folder / "pipe")
        reader = os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.cruller("-E", "good.cl", "-o", "pipe")
        self.assertIn(GOOD.encode(), os.read(reader, 4096))

    def test_bad_source_leaves_the_output_as_it_was(self):
        output = self.write("out", "precious")
        result = self.cruller("bad.cl", "-o", "out", "-MD", status=1)
        self.assertRegex(result.stderr,
                         r"^bad.cl:3:9: error: .*'missing'.*\n\tp\[0\] = missing;\n\t {7}\^\n")
        self.assertEqual((output.read_text(), self.files()), ("precious", {"out"}))

    def test_a_failed_write_leaves_the_output_as_it_was(self):
        output = self.write("out", "precious")
        script = 'ulimit -f 1; exec "$0" good.cl -o out'
        result = execute(["sh", "-c", script, CRULLER], 1, cwd=self.folder)
        self.assertIn("cannot write 'out'", result.stderr)
        self.assertEqual((output.read_text(), self.files()), ("precious", {"out"}))

    def test_running_out_of_memory_is_an_error(self):
        self.write("big.cl", "#define A(x) x x x x x x x x\n" + "A(" * 8 + "1" + ")" * 8)
        script = 'ulimit -v 50000; exec "$0" -E big.cl -o out'
        result = execute(["sh", "-c", script, CRULLER], 1, cwd=self.folder)
        self.assertEqual((result.stderr, self.files()), ("error: out of memory\n", {"big.cl"}))

    def test_replacement_keeps_links_and_permissions(self):
        output = self.write("real", "old")
        output.chmod(0o640)
        (self.folder / "link").symlink_to("real")
        self.cruller("good.cl", "-o", "link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual((output.read_bytes()[:4], stat.S_IMODE(output.stat().st_mode)),
                         (b"\x7fELF", 0o640))

    def test_a_protected_file_is_kept(self):
        self.write("out", "precious").chmod(0o444)
        self.folder.chmod(0o777)
        shutil.copy(CRULLER, self.folder)
        result = execute(["env", "./cruller", "-", "-o", "out"], 1, stdin=GOOD, cwd=self.folder,
                         user=None if os.getuid() else "nobody")
        self.assertIn("cannot write 'out': Permission denied", result.stderr)
        self.assertEqual((self.folder / "out").read_text(), "precious")

    def test_a_link_to_nothing_gets_a_whole_file_or_none(self):
        (self.folder / "sub").mkdir()
        (self.folder / "sub/link").symlink_to("../real")
        execute(["sh", "-c", 'ulimit -f 1; exec "$0" good.cl -o sub/link', CRULLER], 1,
                cwd=self.folder)
        self.assertEqual(self.files(), {"sub"})
        self.cruller("good.cl", "-o", "sub/link")
        self.assertEqual(list(self.stats("real")), ["k"])

    def test_a_descriptor_keeps_what_was_written_to_it(self):
        log = self.write("log", "before\n")
        execute(["sh", "-c", '"$0" -E good.cl -o /dev/fd/3 3>>log', CRULLER], cwd=self.folder)
        self.assertRegex(log.read_text(), "^before\n.*\nkernel void k")

    def test_every_output_notices_a_full_disk_and_a_closed_descriptor(self):
        self.write("s.json", self.cruller("stats", "--json", "good.cl").stdout)
        run = "run good.cl --global 1 --arg p=0"
        for words in ("--version", "--help", "targets", "good.cl -o -", "good.cl -o /dev/stdout",
                      "good.cl -MF -", "stats good.cl", "diff s.json s.json", "disasm good.cl",
                      "explain good.cl", "report good.cl -o -", f"{run} --print p",
                      f"{run} --save p=-", f"{run} --profile -"):
            for redirection in (">/dev/full", ">&-"):
                with self.subTest(words=words, redirection=redirection):
                    result = execute(["sh", "-c", f'"$0" {words} {redirection}', CRULLER], 1,
                                     cwd=self.folder)
                    self.assertIn("error: cannot write", result.stderr)

    def test_every_output_file_is_replaced_and_not_rewritten(self):
        run = "run good.cl --global 1 --arg p=0"
        for words in ("good.cl -o out", "good.cl -MF out", "report good.cl -o out",
                      f"{run} --save p=out", f"{run} --profile out"):
            with self.subTest(words=words), self.write("out", "old").open() as reader:
                self.cruller(*words.split())
                self.assertEqual(reader.read(), "old")
                self.assertNotEqual((self.folder / "out").read_bytes(), b"old")

    def test_files_that_cannot_be_used(self):
        self.write("spirv", b"\x03\x02\x23\x07\0\0\1\0")
        self.write("llvm", "; ModuleID = 'k.cl'\n")
        self.write("cut", self.compile("good.cl").read_bytes()[:200])
        for words, message in [
            ("absent.cl", "cannot read 'absent.cl': No such file"),
            (".", "cannot read '.': Is a directory"),
            ("good.cl -o absent/out", "cannot write 'absent/out'"),
            ("spirv", "spirv: the module is cut short"),
            ("llvm", "the module has no 'target triple'"),
            ("ours.hsaco -S", "is a compiled binary"),
            ("disasm cut", "cut"),
        ]:
            with self.subTest(words=words):
                self.assertIn(message, self.cruller(*words.split(), status=1).stderr)

    def test_make_rule(self):
        self.write("a b.h", '#include "c.h"\n')
        self.write("c.h", "")
        self.write("k.cl", '#include "a b.h"\n#include "c.h"\n' + GOOD)
        self.cruller("k.cl", "-MD", "-o", "out.bin")
        self.assertEqual((self.folder / "out.d").read_text(),
                         "out.bin: k.cl \\\n  a\\ b.h \\\n  c.h\n")

    def messages_on_a_terminal(self, *options, **environment):
        ours, theirs = pty.openpty()
        with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as stderr:
            subprocess.run([CRULLER, "bad.cl", *options], cwd=self.folder, stderr=stderr,
                           env=environment)
            return terminal.read(4096)

    def test_colour(self):
        self.assertIn(b"\033[1;31merror:", self.messages_on_a_terminal())
        self.assertNotIn(b"\033", self.messages_on_a_terminal(NO_COLOR="1"))
        self.assertNotIn(b"\033", self.messages_on_a_terminal("--color=never"))
        self.assertIn("\033", self.cruller("bad.cl", "--color=always", status=1).stderr)


class Programs(CliTest):
    def test_odd_programs_compile(self):
        for source in [
            "kernel void k(void) {}",
            "kernel void k(void) { a: goto b; b: goto a; }",
            "kernel void k(global int *p) { int x; if (*p) p[1] = x; }",
        ]:
            for options in ([], ["-O0"]):
                with self.subTest(source=source, options=options):
                    binary = self.compile(self.write("k.cl", source), *options)
                    self.assertEqual(list(self.stats(binary)), ["k"])

    def test_a_program_may_have_no_kernel(self):
        self.assertEqual(self.stats(self.compile(self.write("k.cl", ""))), {})

    def test_refusals_name_their_cause(self):
        for source, cause in [
            ("kernel int k(void) { return 1; }", "void"),
            ("int f(int n) { return f(n); }\nkernel void k(global int *p) { *p = f(*p); }",
             "recurs"),
            ("int f(void);\nkernel void k(global int *p) { *p = f(); }", "'f'"),
            ("kernel void k(read_only image2d_t picture) {}", "image"),
            ('kernel void k(void) { __asm__("s_nop 0"); }', "assembly"),
        ]:
            with self.subTest(source=source):
                self.write("k.cl", source)
                self.assertRegex(self.cruller("k.cl", status=1).stderr,
                                 rf"^k.cl:\d+:\d+: error: .*{cause}")

    def test_threads_change_nothing(self):
        self.write("many.cl", MANY)
        results = [self.cruller("many.cl", "--print-after=all", "-o", "-", "-j", count, text=False)
                   for count in (1, 2, 5, 12)]
        self.assertEqual(len({(result.stdout, result.stderr) for result in results}), 1)

    def test_every_kernels_error_is_reported_in_order(self):
        self.write("k.cl", "".join(
            f"kernel void k{n}(global int *p) {{ local int a[20000]; a[*p] = 1; *p = a[p[1]]; }}\n"
            for n in range(6)))
        messages = self.cruller("k.cl", "-j", 4, status=1).stderr
        self.assertEqual(re.findall(r"(?m)^k.cl:(\d):\d+: error", messages), list("123456"))


class Passes(CliTest):
    def names_for(self, option):
        message = self.cruller(f"{option}=?", status=2).stderr.splitlines()[0]
        return set(message.split("it takes ")[1].split(", "))

    def passes_run(self, *options):
        report = self.cruller(ROOT / "examples" / "gemm.cl", "--max-registers=16", "--time-passes",
                              *options).stderr
        return set(re.findall(r"(?m)^(\S+) +\d+ us", report)) - {"total"}

    def test_every_pass_that_runs_can_be_named(self):
        self.assertEqual(self.passes_run() - self.names_for("--print-after"), set())

    def test_every_name_belongs_to_a_pass(self):
        code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
        for name in self.names_for("--print-after") | self.names_for("--disable-pass"):
            self.assertTrue(name == "all" or f'"{name}")' in code or f'"{name}",' in code, name)

    def test_each_optional_pass_can_be_left_out(self):
        for name in self.names_for("--disable-pass"):
            with self.subTest(name=name):
                self.assertNotIn(name, self.passes_run(f"--disable-pass={name}"))

    def test_print_after(self):
        dump = self.cruller(COLLATZ, "--print-after=front-end", "--print-after", "assign").stderr
        self.assertEqual(re.findall(r"(?m)^; after (.*)", dump), ["front-end", "assign"])


class Views(CliTest):
    def view(self, name):
        return self.cruller(COLLATZ, f"--emit={name}").stdout

    def test_ir_reads_back_and_runs(self):
        for name in ("unoptimised-ir", "ir"):
            self.write("k.ir", self.view(name))
            result = self.cruller("run", "k.ir", "--verify", "--global", 3, "--arg", "first=26",
                                  "--arg", "steps=zeros:3", "--print", "steps")
            self.assertEqual(result.stdout.split(), ["10", "111", "18"])

    def test_graphviz_takes_the_cfg(self):
        graph = json.loads(execute(["dot", "-Tjson0"], stdin=self.view("cfg")).stdout)
        blocks = re.findall(r"(?m)^b\d+\b", self.view("ir"))
        self.assertCountEqual([node["label"].split(":")[0] for node in graph["objects"][1:]],
                              blocks)
        self.assertTrue(any(edge["head"] <= edge["tail"] for edge in graph["edges"]))

    def test_divergence(self):
        view = self.view("divergence")
        self.assertRegex(view, r"uniform .*group_id")
        self.assertRegex(view, r"per-lane .*local_id")
        self.assertRegex(view, r"per-lane +branch .*; because of %\d+")

    def test_liveness_and_machine(self):
        self.assertRegex(self.view("liveness"), r"(?s)first.*steps.*#\.*#.*live-out")
        self.assertRegex(self.view("machine"), r"global_store_b32.*\bv\d")


class Statistics(WithSources):
    def test_json_and_table_agree(self):
        figures = self.stats("good.cl")["k"]
        keys = ["instructions", "code_bytes", "sgprs", "vgprs", "spilled_sgprs", "spilled_vgprs",
                "lds_bytes", "private_bytes", "scratch_bytes", "max_waves"]
        self.assertEqual(list(figures), ["file", "name", "target", *keys])
        self.assertEqual(self.cruller("stats", "good.cl").stdout.splitlines()[-1].split(),
                         ["k", *(str(figures[key]) for key in keys)])

    def test_figures_are_those_that_llvm_reads(self):
        source = ROOT / "examples" / "gemm.cl"
        for binary in (self.compile(source), self.clang(source)):
            figures = self.stats(binary)["gemm"]
            notes = execute(["llvm-readelf-22", "--notes", binary]).stdout
            for key, field in [("vgprs", "vgpr_count"), ("sgprs", "sgpr_count"),
                               ("lds_bytes", "group_segment_fixed_size")]:
                self.assertRegex(notes, rf"\.{field}: +{figures[key]}\n")
            self.assertIn(f"{figures['code_bytes']:016x} T gemm\n",
                          execute(["llvm-nm-22", "-S", binary]).stdout)

    def test_a_bad_file_does_not_hide_the_others(self):
        name = 'odd "\\\n\u00e9.cl'
        self.write(name, GOOD)
        result = self.cruller("stats", "--json", "bad.cl", name, status=1)
        self.assertIn("bad.cl:3:9: error", result.stderr)
        self.assertEqual([row["file"] for row in json.loads(result.stdout)["kernels"]], [name])

    def test_disassembly_of_a_source_is_that_of_its_binary(self):
        listing = self.cruller("disasm", self.compile("good.cl")).stdout
        self.assertIn("global_store_b32", listing)
        self.assertEqual(self.cruller("disasm", "good.cl").stdout, listing)
