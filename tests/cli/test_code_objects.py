"""The reader of code objects: other compilers' files, and broken ones."""

import random
import re
import struct

from assembly_kernel import AssemblyTest
from harness import execute

CALLS = """
constant int table[4] = {10, 20, 30, 40};
constant int *constant rows[2] = {table + 2, table};
__attribute__((noinline)) int pick(int i) { return rows[i & 1][i >> 1 & 1]; }
kernel void k(global int *out, local int *shared)
{
    int own = get_local_id(0);
    shared[own] = pick(own);
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong offset = ((constant ulong *)__builtin_amdgcn_implicitarg_ptr())[5];
    out[get_group_id(0) * get_local_size(0) + own] = shared[own ^ 1] + offset;
}
"""


class OtherCompilers(AssemblyTest):
    def test_calls_relocations_and_hidden_arguments(self):
        self.write("calls.cl", CALLS)
        for options in [["-O0"], ["-O3"], ["-mcode-object-version=6"]]:
            with self.subTest(options):
                result = self.cruller("run", self.clang("calls.cl", *options), "--global=8",
                                      "--local=4", "--offset=100", "--arg=0=zeros:8",
                                      "--arg=1=local:16", "--print=0")
                self.assertEqual((result.stdout, result.stderr),
                                 ("110 130 120 140 110 130 120 140\n", ""))

    def test_statistics_and_listing_cover_what_a_kernel_calls(self):
        self.write("calls.cl", CALLS)
        binary = self.clang("calls.cl")
        symbols = execute(["llvm-nm-22", "-S", binary]).stdout
        sizes = [int(size, 16) for size in re.findall(r"(\w+) [tT] (?:k|pick)$", symbols, re.M)]
        listing = self.cruller("disasm", binary).stdout
        figures = self.stats(binary)["k"]
        self.assertEqual((len(sizes), figures["code_bytes"]), (2, sum(sizes)))
        self.assertEqual(re.findall(r"^(\w+):", listing, re.M), ["pick", "k"])
        self.assertEqual(figures["instructions"], listing.count("\n\t"))

    def test_listing_assembles_to_the_same_code(self):
        binary = self.build("top: s_cbranch_execz end; .long 0xffffffff; s_cbranch_scc1 top; end:")
        listing = self.cruller("disasm", binary).stdout
        self.assertEqual(len(re.findall(r"\.L\w+", listing)), 4)
        self.assertEqual(re.findall(r"; ((?:START|END) .*)", listing),
                         ["START B0", "END B0 ->B1", "START B1 <-B0 <-B2", "END B1 ->B2 ->B3",
                          "START B2 <-B1", "END B2 ->B1 ->B3", "START B3 <-B1 <-B2", "END B3"])
        self.write("again.s", listing)
        execute(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=obj",
                 "again.s", "-o", "again.o"], cwd=self.folder)
        execute(["llvm-objcopy-22", "--dump-section=.text=again.bin", "again.o"], cwd=self.folder)
        code = (self.folder / "again.bin").read_bytes()
        self.assertEqual(len(code), self.stats(binary)["k"]["code_bytes"])
        self.assertIn(code, binary.read_bytes())

    def test_printf(self):
        self.write("print.cl", """
            // The part of AMD's device library that reserves a record.
            global char *__printf_alloc(uint bytes)
            {
                constant ulong *hidden = (constant ulong *)__builtin_amdgcn_implicitarg_ptr();
                global uint *buffer = (global uint *)hidden[9];
                return (global char *)(buffer + 2) + atomic_add(buffer, bytes);
            }
            kernel void k(float2 pair)
            {
                printf("%d: %s %.1v2hlf %ld%c %%\\n", (int)get_local_id(0), "two", pair, -5L, '!');
            }""")
        binary = self.clang("print.cl", "-mllvm", "-amdgpu-internalize-symbols=0")
        result = self.cruller("run", binary, "--global=2", "--arg=0=1.5,2")
        self.assertEqual(result.stdout, "0: two 1.5,2.0 -5! %\n1: two 1.5,2.0 -5! %\n")


class BrokenFiles(AssemblyTest):
    def setUp(self):
        super().setUp()
        self.good = self.build("v_mov_b32 v2, v0").read_bytes()

    def refusal(self, contents):
        return self.launch(self.write("bad.hsaco", contents), status=1).stderr

    def test_each_refusal_names_its_cause(self):
        def patched(offset, value):
            return self.good[:offset] + value + self.good[offset + len(value):]
        descriptor = self.good.index(struct.pack("<IIII", 256, 16, 16, 0))
        for contents, cause in [
            (self.good[:40], "the ELF header is cut short"),
            (self.good[:-1], "cut short"),
            ((self.folder / "k.o").read_bytes(), "not linked"),
            (patched(8, b"\1"), "version 3 is not supported"),
            (patched(48, b"\x36"), "unsupported GPU"),
            (patched(descriptor, b"\0\0\2"), "more work-items, local memory or registers"),
            (patched(descriptor + 16, b"\4"), "does not point at code"),
            (patched(descriptor + 57, b"\0"), "waves of 64"),
            (self.good.replace(b"AMDGPU\0", b"AMDCPU\0"), "no metadata note"),
            (self.good.replace(b"\xa4k.kd", b"\xa4x.kd"), "'x.kd' is not an exported"),
            (self.good.replace(b".offset\x08", b".offset\x0c"), "outside its kernarg segment"),
            (self.good.replace(b".offset\x08", b".offset\xc3"), "'.offset' has the wrong type"),
            (self.good.replace(b".symbol", b".cymbal"), "lacks '.symbol'"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(contents))

    def test_damage_never_crashes(self):
        generator = random.Random(1)
        places = [at for at in range(len(self.good)) if any(self.good[max(at - 3, 0):at + 1])]
        for _ in range(300):
            damaged = bytearray(self.good)
            for at in generator.sample(places, 3):
                damaged[at] = generator.choice([0, 0xff, generator.randrange(256)])
            result = self.cruller("run", self.write("bad.hsaco", bytes(damaged)), "--global=64",
                                  "--arg=0=zeros:64", "--arg=1=zeros:64", "--max-instructions=999",
                                  status=None, errors="replace")
            self.assertIn(result.returncode, [0, 1, 2], result.stderr)
            self.assertNotIn("internal error", result.stderr)
