"""Live registers and statistics of binaries, ours and other compilers'."""

import re

from assembly_kernel import AssemblyTest
from harness import CORPUS, FAMILIES, ROOT, CliTest, execute

import corpus
from reference import INTEL_TARGETS, peer_compiler

KERNELS = ROOT / "tests" / "cli" / "kernels"


def live_lines(listing):
    """Each instruction's text, with the set of registers that are live before it."""
    lines = []
    for text, runs in re.findall(r"^ *\w+(?: +\d+)+  (.*?) +\|([ a-z0-9-]*)$", listing, re.M):
        lines.append((text, {f"{prefix}{number}"
                             for prefix, first, last in re.findall(r"([a-z])(\d+)-?(\d*)", runs)
                             for number in range(int(first), int(last or first) + 1)}))
    return lines


class Assembled(AssemblyTest):
    def lives(self, body, register):
        """Whether the register is live before each instruction of the body."""
        lines = live_lines(self.cruller("disasm", "--live", self.build(body)).stdout)[3:-2]
        return "".join("#" if register in live else "." for _, live in lines)

    def test_a_write_ends_a_life_unless_it_reads_too(self):
        body = "v_mov_b32 v5, 1; s_nop 0; {} v5, v0, v0; v_mov_b32 v2, v5; s_nop 0"
        self.assertEqual(self.lives(body.format("v_mul_f32"), "v5"), "...#.")
        self.assertEqual(self.lives(body.format("v_fmac_f32"), "v5"), ".###.")
        self.assertEqual(self.lives("s_mov_b32 s9, 1; s_addk_i32 s9, 300; s_nop 0", "s9"), ".#.")

    def test_a_partial_write_keeps_the_rest(self):
        for write in ("v_writelane_b32 v5, s4, 1", "v_add_f16 v5.h, v0.l, v0.l",
                      "ds_load_u16_d16 v5, v1", "v_mov_b32_dpp v5, v0 row_shr:1"):
            with self.subTest(write):
                self.assertEqual(self.lives(f"v_mov_b32 v5, 1; {write}; v_mov_b32 v2, v5", "v5"),
                                 ".##")
                self.assertEqual(self.lives(f"s_nop 0; {write}; v_mov_b32 v2, v5", "v5"), "..#")

    def test_halves_live_apart(self):
        start = "v_mov_b32 v5, 1; v_add_f16 v5.l, v0.l, v0.l; "
        self.assertEqual(self.lives(start + "v_cvt_f32_f16 v2, v5.l", "v5"), "..#")
        self.assertEqual(self.lives(start + "v_add_f16 v2.l, v5.h, v0.l", "v5"), ".##")
        self.assertEqual(self.lives(start + "ds_load_u16_d16_hi v5, v1; v_mov_b32 v2, v5", "v5"),
                         "..##")

    def test_both_halves_of_a_pair_read_first(self):
        body = "v_mov_b32 v5, 1; v_dual_mov_b32 v5, v0 :: v_dual_mov_b32 v2, v5; s_nop 0"
        self.assertEqual(self.lives(body, "v5"), ".#.")

    def test_loops_and_far_branches(self):
        self.assertEqual(self.lives("v_mov_b32 v5, 1; again:; v_mov_b32 v2, v5; s_nop 0;"
                                    "s_cbranch_scc1 again; s_nop 0", "v5"), ".###.")
        self.assertEqual(self.lives("v_mov_b32 v5, 1; s_getpc_b64 s[8:9]; here:;"
                                    "s_add_u32 s8, s8, there-here; s_addc_u32 s9, s9, 0;"
                                    "s_setpc_b64 s[8:9]; s_nop 0; there:; v_mov_b32 v2, v5", "v5"),
                         ".####.#")


class Compiled(CliTest):
    def check_peaks(self, *arguments):
        peaks = re.findall(r"peak: (\d+) of (\d+) (\w+)",
                           self.cruller("disasm", "--live", *arguments).stdout)
        self.assertTrue(peaks)
        for live, allocated, title in peaks:
            self.assertTrue(0 < int(live) <= int(allocated), (live, allocated, title))
        return int(peaks[0][0])

    def check_against_llvm(self, binary):
        notes = execute(["llvm-readelf-22", "--notes", binary]).stdout
        sizes = {name: int(size, 16) for size, name in re.findall(
            r"\w+ (\w+) [Tt] (\S+)", execute(["llvm-nm-22", "-S", binary]).stdout)}
        ours = self.stats(binary)
        has_calls = "s_swappc" in execute(["llvm-objdump-22", "-d", binary]).stdout
        entries = re.split(r"\n  - ",
                           notes.split("amdhsa.kernels:")[1].split("amdhsa.target")[0])[1:]
        self.assertEqual(len(entries), len(ours))
        for entry in entries:
            fields = dict(re.findall(r"^    \.(\w+): +(\S+)$", "    " + entry, re.M))
            expected = {key: int(fields[field]) for key, field in {
                "sgprs": "sgpr_count", "vgprs": "vgpr_count", "spilled_sgprs": "sgpr_spill_count",
                "spilled_vgprs": "vgpr_spill_count", "lds_bytes": "group_segment_fixed_size",
                "scratch_bytes": "private_segment_fixed_size"}.items()}
            # A kernel's size includes its callees'. Here, all kernels call the same ones.
            functions = [fields["name"], *(set(sizes) - set(ours) if has_calls else [])]
            expected["code_bytes"] = sum(sizes[name] for name in functions)
            self.assertEqual({key: ours[fields["name"]][key] for key in expected}, expected)

    def test_clangs_binaries(self):
        xgemm = corpus.clblast_program(CORPUS, "xgemm")
        for source, options, least in ((xgemm.source, xgemm.options, 64),
                                       (KERNELS / "control.cl", [], 1),
                                       (KERNELS / "pressure.cl", ["-DCOUNT=300"], 240)):
            with self.subTest(source.name):
                binary = self.clang(source, *options)
                self.check_against_llvm(binary)
                self.assertGreaterEqual(self.check_peaks(binary), least)

    def test_igcs_binaries(self):
        for target in INTEL_TARGETS:
            binary = self.folder / "igc.bin"
            execute(peer_compiler(target, self.folder)(KERNELS / "pressure.cl", ["-DCOUNT=40"],
                                                       binary))
            self.assertGreaterEqual(self.check_peaks(binary), 40)

    def test_our_binaries(self):
        for target in FAMILIES:
            self.check_peaks(KERNELS / "control.cl", f"--target={target}")
            self.assertGreaterEqual(self.check_peaks(KERNELS / "pressure.cl", "-DCOUNT=40",
                                                     f"--target={target}"), 40)
