"""The reader of zebins and the listing: IGC's files, and broken ones."""

import random
import re

from harness import igc
from zebin_kernel import END, INFO, ZebinTest, zebin

FEATURES = """
typedef struct { char small; long large; } Pair;
constant int table[4] = {10, 20, 30, 40};
kernel void k(global int *out, local int *shared, Pair pair, char2 two)
{
    int own = get_local_id(0);
    shared[own] = table[own];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int turn = 0; turn < own && out[turn + 8] != 5; turn++)
        pair.large += out[turn + 8];
    out[get_global_id(0) - get_global_offset(0)] = shared[own ^ 1] + pair.large + pair.small;
    if (get_global_id(0) == 100)
        printf("%d %s %v2hhd %.1f %ld\\n", (int)get_num_groups(0), "words", two, 0.5f, -1L);
}
"""


def block_comments(listing):
    return re.findall(r"(?:START|END) B.*", listing)


class FromIgc(ZebinTest):
    def check(self, target):
        self.target = target
        binary = igc(self.write("k.cl", FEATURES), self.folder / "igc.zebin", target)
        result = self.cruller("run", binary, "--global=8", "--local=4", "--offset=100",
                              "--arg=out=zeros:12", "--arg=shared=local:16", "--arg=two=3,-4",
                              "--arg=pair=char:1,long:100", "--print=out")
        self.assertEqual((result.stdout, result.stderr),
                         ("2 words 3,-4 0.5 -1\n121 111 141 131 121 111 141 131 0 0 0 0\n", ""))
        listing = self.cruller("disasm", binary).stdout.split("\n\n")[0]
        figures = self.stats(binary)["k"]
        self.assertEqual((figures["target"], figures["instructions"]),
                         (target, listing.count("\n\t")))
        self.assertNotIn("vgprs", figures)
        code = self.assemble(listing)
        self.assertEqual(len(code), figures["code_bytes"])
        return code, binary.read_bytes()

    def test_xe_lp(self):
        self.assertIn(*self.check("xe-lp"))

    def test_gen9(self):
        self.check("gen9")


class Blocks(ZebinTest):
    def test_loop_with_a_break(self):
        binary = self.build("top: | (f0.0) break (8) last last | nop | last: | while (8) top")
        self.assertEqual(block_comments(self.cruller("disasm", binary).stdout)[:6],
                         ["START B0", "END B0 ->B1", "START B1 <-B0 <-B2", "END B1 ->B2 ->B3",
                          "START B2 <-B1", "END B2 ->B1"])


class Malformed(ZebinTest):
    def refusal(self, contents):
        return self.launch(self.write("bad.zebin", contents), status=1).stderr

    def test_info(self):
        code = self.assemble(END)
        for old, new, cause in [
                ("simd_size: 8", "simd_size: 12", "not SIMD8, 16 or 32"),
                ("simd_size: 8", "simd_size: [8]", "wrong type"),
                ("slm_size: 64", "slm_size: -64", "'slm_size' in .ze_info is not a number"),
                ("name: k", "name: other", "'other' has no code"),
                ("'1.20'", "'2.0'", "not of version 1"),
                ("kernels:", "kernels: }", "line 2 of .ze_info is not YAML"),
                ("offset: 0, size: 8", "offset: 4090, size: 8", "does not fit the registers"),
                ("arg_bypointer", "arg_bymagic", "unknown kind 'arg_bymagic'"),
                ("0, arg_index: 0}", "0, arg_index: 7}", "binds an argument that it lacks")]:
            with self.subTest(new):
                self.assertIn(cause, self.refusal(zebin(code, INFO.replace(old, new))))

    def test_other_gpu(self):
        self.assertIn("unsupported GPU (product 1270)", self.refusal(zebin(b"", product=1270)))

    def test_cut_short(self):
        whole = zebin(self.assemble(END))
        for size in (30, 64, len(whole) - 1):
            self.assertIn("malformed zebin", self.refusal(whole[:size]))

    def test_damage_never_crashes(self):
        whole = self.build("mov (8) r20:ud r10<8;8,1>:ud").read_bytes()
        rng = random.Random(1)
        for _ in range(100):
            damaged = bytearray(whole)
            for _ in range(2):
                damaged[rng.randrange(20, rng.choice([200, len(whole)]))] = rng.randrange(256)
            self.write("bad.zebin", damaged)
            self.assertIn(self.launch("bad.zebin", status=None).returncode, (0, 1, 2))
            self.assertIn(self.cruller("disasm", "bad.zebin", status=None).returncode, (0, 1))
