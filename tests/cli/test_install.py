"""The libraries, the examples and the packages, as their users get them.

All run from an installed tree that has been moved, so a path that was built in would show.
"""

import ctypes
import json
import locale
import os
import re
import shlex
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

from harness import CRULLER, FAMILIES, ROOT, CliTest, execute, llvm_ir_command

BUILD = CRULLER.parent
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
FUNCTIONS = sorted(re.findall(r"^CRULLER_API [^(]*\b(\w+)\(",
                              (ROOT / "include" / "cruller.h").read_text(), re.M))
# Programs that were built against a release must go on linking, so this list only grows.
PUBLISHED = """compile compile_with_includes kernel_argument record_key record_number record_text
    result_diagnostic result_free result_kernel result_log result_output result_status target_name
    version""".split()


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


class Installed(CliTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="cruller-test-")
        cls.addClassCleanup(folder.cleanup)
        root = Path(folder.name)
        execute(["make", "-C", ROOT, "--old-file=all", "install", f"BUILD={BUILD}",
                 "PREFIX=/opt/first", f"DESTDIR={root}"])
        cls.prefix = (root / "opt/first").rename(root / "moved here")
        cls.lib, cls.examples = cls.prefix / "lib", cls.prefix / "share/cruller/examples"
        cls.environment = {"PATH": f"{cls.prefix}/bin:{os.environ['PATH']}",
                           "LD_LIBRARY_PATH": str(cls.lib),
                           "PKG_CONFIG_PATH": str(cls.lib / "pkgconfig")}

    def call(self, *command, **options):
        return execute(["env", *command], cwd=self.folder, env=self.environment, **options)

    def test_the_libraries_export_only_the_api(self):
        self.assertEqual(FUNCTIONS, [f"cruller_{name}" for name in PUBLISHED])
        for name, table in (("libcruller.so", "--dynamic"), ("libcruller.a", "--extern-only")):
            symbols = self.call("nm", table, "--defined-only", self.lib / name).stdout
            self.assertEqual(sorted(re.findall(r"^\w+ \w (\S+)$", symbols, re.M)), FUNCTIONS)

    def test_the_library_needs_only_the_c_library(self):
        headers = self.call("objdump", "-p", self.lib / "libcruller.so").stdout
        self.assertRegex(headers, r"SONAME +libcruller\.so\.0\n")
        self.assertLessEqual(set(re.findall(r"NEEDED +lib(\w+)", headers)), {"c", "m", "pthread"})

    def test_the_library_cannot_print_exit_or_keep_state(self):
        imports = self.call("nm", "-u", self.lib / "libcruller.a").stdout.split()
        self.assertIn("malloc", imports)
        self.assertFalse({"abort", "exit", "_exit", "__assert_fail", "stdout", "stderr", "printf",
                          "puts", "write", "getenv", "setlocale"}.intersection(imports))
        sizes = dict(re.findall(r"^(\.\S+) +(\d+)", self.call("size", "-A", self.lib /
                                                              "libcruller.a").stdout, re.M))
        self.assertIn(".text", sizes)
        for name, size in sizes.items():
            if re.match(r"\.t?(data|bss)(?!\.rel\.ro)", name):
                self.assertEqual(size, "0", name)

    def test_the_header_is_c99_and_cpp(self):
        for options in (["-xc", "-std=c99"], ["-xc++", "-std=c++11"]):
            self.call("clang-22", *options, *STRICT, "-fsyntax-only",
                      self.prefix / "include/cruller.h")

    def check_jit(self, program):
        result = self.call(program, "--target=gfx900", stdin="exp(-x * x)\nx + y\nx\n", status=1)
        good = r"map\(float\* in, float\* out\) for gfx900: (\d+) instructions, .*\n"
        match = re.fullmatch(f"{good}column 5: error: .*'y'.*\n{good}", result.stdout)
        self.assertTrue(match, result.stdout)
        self.assertGreater(int(match[1]), int(match[2]))

    def test_pkg_config(self):
        for linking in ([], ["--static"]):
            flags = self.call("pkg-config", "--cflags", "--libs", *linking, "cruller").stdout
            self.call("cc", self.examples / "jit.c", *linking, *shlex.split(flags), "-o", "jit")
            self.check_jit("./jit")
        self.assertEqual("cruller " + self.call("pkg-config", "--modversion", "cruller").stdout,
                         self.call("cruller", "--version").stdout)

    def test_cmake_builds_the_examples_and_they_run(self):
        self.call("cmake", "-S", self.examples, "-B", ".", "-G", "Ninja",
                  f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DCMAKE_C_FLAGS={' '.join(STRICT)}")
        self.call("ninja", "jit", "load_opencl", "load_hip")
        self.check_jit("./jit")
        for target in FAMILIES:
            option = f"--target={target}"
            self.assertEqual(self.call("cruller", "exec", option, "./load_opencl", option).stdout,
                             "1 4 9 16\n")
        hip = self.call("./load_hip", status=None)
        if Path("/dev/kfd").exists():
            self.assertEqual(hip.stdout, "0.5 1 1.5 2\n", hip.stderr)
        else:
            self.assertIn("cannot find a GPU", hip.stderr)

    def test_autotuning(self):
        first, *ranking = self.call(sys.executable,
                                    self.examples / "autotune.py").stdout.splitlines()
        self.assertRegex(first, r"^18 variants for gfx1100, of which [1-9] spill$")
        cycles = [int(line.split()[0]) for line in ranking]
        self.assertEqual((len(cycles), cycles), (5, sorted(cycles)))
        self.assertNotIn("-DROWS=1 -DCOLUMNS=1 ", ranking[0])

    def compile_in_process(self, source, *words):
        """The output, and the numbers of the first kernel."""
        library = ctypes.CDLL(self.lib / "libcruller.so.0")
        for name in ("compile", "result_output", "result_kernel"):
            getattr(library, f"cruller_{name}").restype = ctypes.c_void_p
        library.cruller_record_key.restype = library.cruller_result_log.restype = ctypes.c_char_p
        library.cruller_record_number.restype = ctypes.c_int64
        options = (ctypes.c_char_p * (len(words) + 1))(*(word.encode() for word in words))
        size = ctypes.c_size_t(len(source))
        result = ctypes.c_void_p(library.cruller_compile(b"<stdin>", source, size, options))
        self.addCleanup(library.cruller_result_free, result)
        output = library.cruller_result_output(result, ctypes.byref(size))
        self.assertTrue(output, library.cruller_result_log(result))
        kernel = ctypes.c_void_p(library.cruller_result_kernel(result, ctypes.c_size_t(0)))
        numbers = {}
        while key := library.cruller_record_key(kernel, ctypes.c_size_t(len(numbers))):
            numbers[key.decode()] = library.cruller_record_number(kernel, key)
        return ctypes.string_at(output, size.value), numbers

    def test_the_library_agrees_with_the_command(self):
        source = (self.examples / "gemm.cl").read_bytes()
        for target in FAMILIES:
            for words in ([f"--target={target}"], [f"--target={target}", "--max-registers=32"]):
                binary, numbers = self.compile_in_process(source, *words)
                self.assertEqual(binary, self.cruller("-", "-o", "-", *words, stdin=source,
                                                      text=False).stdout)
                row, = json.loads(self.cruller("stats", "--json", "-", stdin=binary,
                                               text=False).stdout)["kernels"]
                figures = {key: value for key, value in row.items() if isinstance(value, int)}
                self.assertEqual({key: numbers[key] for key in figures}, figures)

    def test_the_locale_changes_nothing(self):
        """Turkish has a decimal comma, and its own idea of the letter i."""
        execute(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", self.folder / "tr_TR"])
        source = b'kernel void k(global float *p) { *p = *p * 1.25f + INFINITY * p[1] + 0x1.8p1f;' \
                 b' p[2] *= 2.5e-3f; printf("%f", *p); }'
        llvm = execute([*llvm_ir_command("clang-22", "spir64"), "-", "-o", "-"], stdin=source,
                       text=False).stdout
        cases = [(text, *words) for text in (source, llvm,
                                             self.compile_in_process(source, "--emit=ir")[0])
                 for words in ([], ["-S"], ["--emit=ir"], ["--target=gen9", "-S"])]
        expected = [self.compile_in_process(*case) for case in cases]
        self.write("x.csv", "0.5,1.5")
        self.addCleanup(locale.setlocale, locale.LC_ALL, locale.setlocale(locale.LC_ALL))
        with mock.patch.dict(os.environ, LOCPATH=str(self.folder), LC_ALL="tr_TR"):
            locale.setlocale(locale.LC_ALL, "")
            self.assertEqual(locale.localeconv()["decimal_point"], ",")
            self.assertEqual([self.compile_in_process(*case) for case in cases], expected)
            result = self.cruller("run", self.examples / "saxpy.cl", "--global=2", "--arg=n=2",
                                  "--arg=a=0.5", "--arg=x=@x.csv", "--arg=y=0,0", "--print=y")
            self.assertEqual(result.stdout, "0.25 0.75\n")

    def test_packages(self):
        execute(["cpack", "--config", BUILD / "CPackConfig.cmake"], cwd=self.folder)
        (tarball,), (deb,) = self.folder.glob("*.tar.gz"), self.folder.glob("*.deb")
        with tarfile.open(tarball) as archive:
            top, = {name.split("/")[0] for name in archive.getnames()}
        execute(["tar", "xf", tarball], cwd=self.folder)
        execute(["dpkg-deb", "-x", deb, self.folder])
        self.assertRegex(execute(["dpkg-deb", "-f", deb, "Depends"]).stdout, r"libc6 \(>= ")
        for prefix in (self.folder / top, self.folder / "usr", self.prefix):
            self.assertEqual(files_under(prefix), files_under(self.prefix))
            cruller = prefix / "bin/cruller"
            run = [cruller, "run", "-", "--global=2", "--arg=n=2", "--arg=a=2", "--arg=x=1,2",
                   "--arg=y=1,1", "--print=y"]
            source = (prefix / "share/cruller/examples/saxpy.cl").read_text()
            for command in (run, [cruller, "exec", *run, "--device=opencl"]):
                self.assertEqual(self.call(*command, stdin=source).stdout, "3 5\n")
            self.assertIn("Device #0: gfx1100", self.call(cruller, "exec", "clinfo", "-l").stdout)
            self.assertIn(str(prefix), self.call(cruller, "exec", "printenv",
                                                 "OCL_ICD_VENDORS").stdout)
