"""The shapes of AMD code that keep it as fast as clang's. Each kernel also runs, against the IR
interpreter."""

import re
import unittest

from harness import CliTest

TARGETS = "gfx1100", "gfx900"
HEAD = ("kernel void k(global float *p, global uint *u, global uint *out, int n) {"
        "uint i = get_local_id(0); local uint shared[4096];")
LAUNCH = ["--global", "64", "--local", "64", "--arg", "p=random:8192", "--arg", "u=random:8192",
          "--arg", "out=zeros:8192", "--arg", "n=5", "--print", "out"]


class QualityTest(CliTest):
    def code(self, body, target, *options):
        """The kernel's labels and instructions, without delays, once it has given right results."""
        self.write("k.cl", f"{HEAD} {body} }}")
        options = "--verify", "--target", target, *options, "k.cl"
        self.assertEqual(self.cruller("run", *options, *LAUNCH).stdout,
                         self.cruller("run", "--interpret", "-O0", "k.cl", *LAUNCH).stdout)
        lines = re.findall(r"^(?:\t(?:[sv]|global|ds)_.*|\.L\w+:)", self.cruller(
            *options, "-S", "-o", "-").stdout, re.MULTILINE)
        return "".join(f"{line.strip()}\n" for line in lines if "s_delay_alu" not in line)

    def loop(self, code):
        found = re.search(r"(\.L\w+):\n(.*s_cbranch\w+ \1\n)", code, re.DOTALL)
        self.assertTrue(found, code)
        return found[2]


class LoopTest(QualityTest):
    GENERATOR = ("ulong s = u[i]; uint c = 0; for (int k = 0; k < n; k++) {"
                 "s = s * 0x5851f42d4c957f2dUL + 0x14057b7ef767814fUL; c ^= s >> 33; } out[i] = c;")

    def test_a_trip_takes_one_branch(self):
        for target in TARGETS:
            self.assertEqual(self.loop(self.code(self.GENERATOR, target)).count("branch"), 1)

    def test_constants_are_made_before_the_loop(self):
        for target in TARGETS:
            constant = r"_mov_b32\w* \w+, 0x"
            self.assertNotRegex(self.loop(self.code(self.GENERATOR, target)), constant)
            self.assertRegex(
                self.loop(self.code(self.GENERATOR, target, "--disable-pass=hoist-copies")),
                constant)


class PressureTest(QualityTest):
    def test_values_are_made_where_they_are_read(self):
        steps = range(1, 120)
        body = ("uint w0 = u[i], h = n;"
                + "".join(f"uint w{k} = rotate(w{k - 1}, 7u) ^ {k * 77};" for k in steps)
                + "".join(f"h = rotate(h, 5u) + w{k};" for k in steps) + "out[i] = h;")
        for target in TARGETS:
            self.code(body, target)
            vgprs = [self.stats("--target", target, *options, "k.cl")["k"]["vgprs"]
                     for options in ([], ["--disable-pass=machine-sink"])]
            self.assertLess(vgprs[0], 24)
            self.assertGreater(vgprs[1], 100)

    def test_a_load_stays_above_a_store(self):
        steps = range(110)
        body = ("".join(f"uint w{k} = u[i + {k * 64}];" for k in steps) + "uint h = n;"
                + "".join(f"u[i + {(109 - k) * 64}] = h = h * 3 + w{k};" for k in steps)
                + "out[i] = h;")
        for target in (*TARGETS, "xe-lp"):
            self.code(body, target)


if __name__ == "__main__":
    unittest.main()
