"""`cruller exec` and `cruller run --device opencl`, with other people's host programs."""

import os
import re
import sys
from pathlib import Path

from harness import CRULLER, ROOT, CliTest, execute

BUILD_AND_RUN = """
import sys, pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
program = cl.Program(queue.context, sys.argv[1]).build(sys.argv[2:])
program.k(queue, (2,), None, cl.Buffer(queue.context, 0, 4))
queue.finish()
print("still here")
"""
SAXPY = ["run", ROOT / "examples" / "saxpy.cl", "--global=4", "--arg=n=4", "--arg=a=0.5",
         "--arg=x=range:4", "--arg=y=1,1,1,1", "--print=y"]


class Exec(CliTest):
    def exec(self, *arguments, status=0, **variables):
        """Caches go in the test's folder, so that each run builds afresh."""
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.folder / "cache"), **variables}
        return self.cruller("exec", *arguments, status=status, env=environment)

    def build_and_run(self, source, *options, exec_options=(), **variables):
        return self.exec("--target=gfx1100", *exec_options, "--", sys.executable, "-c",
                         BUILD_AND_RUN, source, *options, PYOPENCL_NO_CACHE="1", **variables)

    def test_the_program_keeps_its_arguments_and_status(self):
        result = self.exec("--target", "gfx1100", "sh", "-c", 'echo "$0"; exit 7', "--help",
                           status=7)
        self.assertEqual(result.stdout, "--help\n")
        self.assertIn("usage: cruller exec", self.exec("--target", "gfx1100", "-h").stdout)

    def test_mistakes(self):
        self.write("file", "")
        for arguments, status, message in [
                ([], 2, "no program to run"), (["--target=z80", "true"], 2, "unknown target"),
                (["./absent"], 1, "cannot run './absent'"),
                (["--dump=file", "true"], 1, "cannot write to the folder 'file'")]:
            self.assertIn(message, self.exec(*arguments, status=status).stderr)

    def test_the_driver_exports_only_what_the_loader_needs(self):
        library = (CRULLER.parent / "cruller.icd").read_text().strip()
        self.assertEqual(execute(["llvm-nm-22", "-D", "-U", "-j", library]).stdout.split(),
                         ["clGetExtensionFunctionAddress", "clGetPlatformInfo",
                          "clIcdGetPlatformIDsKHR"])

    def devices(self, *options):
        return re.findall(r"Device #\d+: (.*)", self.exec(*options, "clinfo", "-l").stdout)

    def test_clinfo(self):
        targets = [line.split()[0] for line in self.cruller("targets").stdout.splitlines()]
        self.assertEqual(self.devices(), targets)
        result = self.exec("clinfo")
        self.assertEqual(result.stderr, "")
        self.assertNotRegex(result.stdout, r"<.*(error|mismatch)")
        self.assertEqual(self.devices("--target", targets[-1]), targets[-1:])

    def test_pyopencl(self):
        result = self.exec("--target=gfx1100", sys.executable, "-B",
                           Path(__file__).with_name("pyopencl_client.py"),
                           CRULLER_OPTIONS="--verify")
        self.assertNotIn("cruller:", result.stderr)

    def test_printing_and_faults_leave_the_host_running(self):
        source = 'kernel void k(global int *p) { printf("%d\\n", N); p[get_global_id(0)] = 1; }'
        result = self.build_and_run(source, CRULLER_OPTIONS="-DN=12")
        self.assertEqual(result.stdout, "12\n12\nstill here\n")
        self.assertIn("kernel 'k' faulted in work-item (1, 0, 0): out-of-bounds", result.stderr)
        result = self.build_and_run("kernel void k(volatile global int *p) { while (!*p); }",
                                    exec_options=["--max-instructions=999"])
        self.assertIn("999", result.stderr)

    def test_a_dump_has_each_program_once_with_its_options(self):
        self.write("headers/n.h", "#define N 3")
        source = '#include "n.h"\nkernel void k(global int *p) { *p = N + M; }'
        for value in ("1", "1", "'2 + 2'"):
            self.build_and_run(source, "-I", "headers", f"-DM={value}", exec_options=["--dump=out"])
        manifests = [path.read_text().splitlines() for path in self.folder.glob("out/*.program")]
        self.assertEqual(len(manifests), 2)
        self.assertEqual({line for lines in manifests for line in lines if "-DM" in line},
                         {"option -DM=1", "option -DM=2 + 2"})
        for version, source_line, *options in manifests:
            self.assertEqual(version, "cruller-program 1")
            execute([CRULLER, "-fsyntax-only", self.folder / "out" / source_line[len("source "):],
                     *(line[len("option "):] for line in options)], cwd="/")

    def test_run_on_a_driver(self):
        for device in ("--device=opencl", "--device=opencl:0"):
            self.assertEqual(self.exec(CRULLER, *SAXPY, device).stdout, "1 1.5 2 2.5\n")
        self.assertEqual(self.exec(CRULLER, *SAXPY, "--target=xe-lp", "--device=opencl").stdout,
                         "1 1.5 2 2.5\n")
        for options, status, message in [
                (["--device=opencl:99"], 1, "opencl:0  gfx1100"),
                (["--device=opencl:1"], 1, "refuses the binary"),
                (["--device=opencl", "--arg=n=9", "--global=9"], 1, "in running the kernel"),
                (["--device=opencl:x"], 2, "--device takes"),
                (["--device=opencl", "--interpret"], 2, "don't go with")]:
            others = [word for word in SAXPY if word != "--arg=n=4" or "--arg=n=9" not in options]
            self.assertIn(message, self.exec(CRULLER, *others, *options, status=status).stderr)
