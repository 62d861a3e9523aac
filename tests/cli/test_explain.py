"""Lines and names reach the views, faults and `cruller explain`, and never change the code."""

import re

from harness import CORPUS, FAMILIES, ROOT, CliTest, execute, is_intel

import corpus
from reference import peer_compiler

PRESSURE = """\
kernel void k(global float *out, int n)
{
    int me = get_global_id(0);
    float sums[COUNT], spare[5];
    #pragma unroll
    for (int i = 0; i < COUNT; i++) sums[i] = out[me + i * 64];
    for (int i = 0; i < 5; i++) spare[i] = out[me - i - 1];
    for (int trip = 0; trip < n; trip++) {
        #pragma unroll
        for (int i = 0; i < COUNT; i++) sums[i] = sums[i] * spare[i % 5] + 1;
    }
    #pragma unroll
    for (int i = 0; i < COUNT; i++) out[me + i * 64] = sums[i];
}
"""
TABLE = """\
kernel void k(global int *out, int n)
{
    int table[64], fixed[64], me = get_global_id(0);
    for (int i = 0; i < 64; i++) table[i] = fixed[i] = out[i];
    int pick = out[me] & 63;
    out[me] = table[pick] + fixed[3];
    if (n > 5)
        out[n] = 1;
    if (pick > 7)
        out[me + 64] = 2;
    while (atomic_inc(out) < n)
        out[me]++;
}
"""
FAULT = """\
#include "poke.h"
kernel void first(global int *out) { out[0] = 1; }
kernel void k(global int *out, int n)
{
    out[0] = 1;
    poke(out, n);
}
"""
POKE = "\nstatic void poke(global int *p, int n)\n{\n    p[n] = 2;\n}\n"


def table_after(text, sentence):
    """The rows under a finding, as (count, name)."""
    rows = re.search(re.escape(sentence) + r".*\n(?:    \S.*\n)?((?: {5,}\d+  .*\n)+)", text)[1]
    return [(int(count), name) for count, name in re.findall(r"(\d+)  ([^\s,]+).*", rows)]


class Explain(CliTest):
    def explain(self, source, *options):
        self.write("k.cl", source)
        return self.cruller("explain", "--verify", "k.cl", *options).stdout

    def test_xgemm_accumulators_are_the_largest_holder(self):
        program = corpus.clblast_program(CORPUS, "xgemm")
        for target in FAMILIES:
            with self.subTest(target):
                text = self.cruller("explain", f"--target={target}", *program.options,
                                    program.source).stdout
                title = "per-lane values" if is_intel(target) else "VGPRs"
                self.assertEqual(table_after(text, f"demand for {title}")[0], (64, "cpm"))

    def test_holders_add_up_to_the_peak(self):
        text = self.explain(PRESSURE, "-DCOUNT=40", "--top=1000")
        for title in ("VGPRs", "SGPRs"):
            peak = int(re.search(rf"demand for {title} peaks at (\d+)", text)[1])
            self.assertEqual(sum(row[0] for row in table_after(text, f"demand for {title}")), peak)
        rows = table_after(text, "demand for VGPRs")
        self.assertEqual(rows[0], (40, "sums"))
        self.assertIn((5, "spare"), rows)
        self.assertEqual(rows, sorted(rows, key=lambda row: -row[0]))

    def test_the_next_step_is_real(self):
        for target in ("gfx1100", "gfx900"):
            options = ["-DCOUNT=90", f"--target={target}"]
            found = re.search(r"(\d+) of \d+ waves on a SIMD, limited by (\d+) VGPRs. "
                              r"With (\d+) fewer VGPRs \((\d+)\) it would be (\d+)\.",
                              self.explain(PRESSURE, *options))
            waves, vgprs, fewer, goal, more_waves = map(int, found.groups())
            now = self.stats("k.cl", *options)["k"]
            self.assertEqual((waves, vgprs, goal), (now["max_waves"], now["vgprs"], vgprs - fewer))
            then = self.stats("k.cl", *options, f"--max-registers={goal}")["k"]
            self.assertEqual(then["max_waves"], more_waves)
            self.assertGreater(more_waves, waves)

    def test_local_memory_as_the_limit(self):
        source = ("kernel void k(global int *out) { local char tile[SIZE];\n"
                  "tile[out[0]] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[1] = tile[out[2]]; }")
        text = self.explain(source, "-DSIZE=40000")
        self.assertIn("6 of 16 waves on a SIMD, limited by 40000 bytes of LDS. "
                      "With 7232 fewer bytes of LDS (32768) it would be 8.", text)
        self.assertEqual(table_after(text, "of local memory"), [(40000, "tile")])
        self.assertEqual([self.stats("k.cl", f"-DSIZE={size}")["k"]["max_waves"]
                          for size in (32768, 32769)], [8, 6])

    def test_simd_width(self):
        for count, simd in ((2, 32), (30, 16), (70, 8)):
            options = [f"-DCOUNT={count}", "--target=xe-lp"]
            text = self.explain(PRESSURE, *options)
            self.assertEqual(self.stats("k.cl", *options)["k"]["simd"], simd)
            self.assertRegex(text, "SIMD32, the widest" if simd == 32 else
                             rf"SIMD{simd}\. SIMD{2 * simd} has room for \d+ per-lane values")

    def test_spills_are_all_accounted_for(self):
        options = ["-DCOUNT=40", "--max-registers=24"]
        rows = table_after(self.explain(PRESSURE, *options, "--top=1000"), "spills:")
        self.assertEqual(rows[0][1], "sums")
        self.assertEqual(sum(row[0] for row in rows),
                         self.stats("k.cl", *options)["k"]["spilled_vgprs"])

    def test_indexed_array_and_divergent_branches(self):
        for target in FAMILIES:
            with self.subTest(target):
                text = self.explain(TABLE.replace("    for", '    _Pragma("unroll") for'),
                                    f"--target={target}")
                self.assertIn("'table' takes 256 bytes of scratch memory: it is indexed by a "
                              "run-time value, from 'pick'.\n    k.cl:6: out[me] = table[", text)
                self.assertNotIn("'fixed' takes", text)
                self.assertIn("it depends on 'pick', which comes from the work-item's id in "
                              "dimension 0 (line 3).\n    k.cl:9: if (pick > 7)", text)
                self.assertRegex(text, "leave this loop.*an atomic operation.*\n    k.cl:11:")
                self.assertNotIn("k.cl:7: if", text)

    def test_a_binary_gives_figures(self):
        self.write("k.cl", TABLE)
        text = self.cruller("explain", self.clang("k.cl", "-g")).stdout
        self.assertRegex(text, r"At most \d+ of its \d+ VGPRs are live.*\n    \S*k.cl:\d+\n")
        self.assertRegex(text, r"Private variables take \d+ bytes")
        self.assertIn("no kernel 'x'",
                      self.cruller("explain", "k.cl", "--kernel=x", status=1).stderr)


class Lines(CliTest):
    def test_assembly_and_liveness_show_lines_and_names(self):
        self.write("k.cl", TABLE)
        for target in FAMILIES:
            with self.subTest(target):
                text = self.cruller("k.cl", "-S", "-o", "-", f"--target={target}").stdout
                self.assertRegex(text,
                                 r"k.cl:5: int pick = out\[me\] & 63;\n(\t.*\n)*.*and.* pick\n")
                grid = self.cruller("k.cl", "--emit=liveness", f"--target={target}").stdout
                self.assertRegex(grid, r"and.*; pick at k.cl:5\n")

    def test_library_code_has_the_line_of_its_call(self):
        self.write("k.cl", "kernel void k(global float *x)\n{\n    float a = x[0];\n"
                           "    float b = tan(a);\n    x[1] = b;\n}\n")
        runs = re.findall(r"; k.cl:(\d+):.*\n((?:[\t.].*\n)*)",
                          self.cruller("k.cl", "--emit=asm").stdout)
        self.assertEqual({line for line, code in runs if "v_fma" in code}, {"4"})

    def test_tracing_leaves_the_code_alone(self):
        program = corpus.clblast_program(CORPUS, "xgemm-direct")
        for target in FAMILIES:
            for source, options in ((program.source, program.options),
                                    (ROOT / "tests/cli/kernels/control.cl", [])):
                words = [source, *options, f"--target={target}"]
                plain = self.cruller("disasm", *words).stdout
                self.assertEqual(self.cruller("disasm", "-g", *words).stdout, plain)
                sizes = re.findall(r"(\d+) instructions", self.cruller("explain", *words).stdout)
                self.assertEqual(list(map(int, sizes)),
                                 [kernel["instructions"] for kernel in self.stats(*words).values()])

    def fault(self, binary):
        return self.cruller("run", binary, "--kernel=k", "--global=1", "--arg=0=zeros:4",
                            "--arg=1=1000", status=1).stderr

    def test_a_fault_names_its_line(self):
        self.write("k.cl", FAULT)
        self.write("poke.h", POKE)
        self.assertNotIn("poke.h", self.fault(self.compile("k.cl")))
        for target in FAMILIES:
            with self.subTest(target):
                binary = self.compile("k.cl", "-g", f"--target={target}")
                self.assertRegex(self.fault(binary), r"\n    from (\./)?poke.h:4\n")
        for version in ("-gdwarf-4", "-gdwarf-5"):
            binary = self.clang("k.cl", version, "-O1")
            address, place = re.search(r"at (0x\w+):.*\n    from (\S+)",
                                       self.fault(binary)).groups()
            self.assertIn(place.split("/")[-1] + "\n",
                          execute(["llvm-addr2line-22", "-e", binary, address]).stdout)

    def test_a_fault_in_igcs_binary_names_its_line(self):
        source = self.write("k.cl", POKE + FAULT[FAULT.index("kernel void k"):])
        binary = self.folder / "igc.bin"
        execute(peer_compiler("xe-lp", self.folder)(source, ["-g"], binary))
        self.assertRegex(self.fault(binary), r"\n    from \S*k.cl:4\n")

    def test_llvm_reads_our_line_table(self):
        self.write("k.cl", FAULT)
        self.write("poke.h", POKE)
        binary = self.compile("k.cl", "-g")
        execute(["llvm-dwarfdump-22", "--verify", binary])
        address = re.search(r"at (0x\w+):", self.fault(binary))[1]
        self.assertRegex(execute(["llvm-addr2line-22", "-e", binary, address]).stdout,
                         r"poke.h:4\n")

    def test_a_damaged_line_table_never_stops_a_binary(self):
        self.write("k.cl", TABLE)
        binary = self.clang("k.cl", "-g")
        sections = execute(["llvm-readelf-22", "-SW", binary]).stdout
        start = int(re.search(r"\.debug_line +PROGBITS +\w+ (\w+)", sections)[1], 16)
        warnings = 0
        for at in range(start, start + 120, 2):
            damaged = bytearray(binary.read_bytes())
            damaged[at] ^= 0xff
            result = self.cruller("stats", self.write("damaged.hsaco", bytes(damaged)))
            warnings += "line table cannot be read" in result.stderr
        self.assertGreater(warnings, 0)
