"""The cycle models give the sums that their documented figures make."""

import json

from assembly_kernel import AssemblyTest
from zebin_kernel import ITEMS, ZebinTest


class Gfx11(AssemblyTest):
    def cycles(self, body):
        """Of two waves that run the body 16 times, once for each wave that shares a stall."""
        self.results(f"v_mov_b32 v2, 0; {'; '.join([body + '; s_nop 15'] * 16)}",
                     "--profile", "profile.json")
        return json.loads((self.folder / "profile.json").read_text())["cycles"]

    def extra(self, producer, between):
        """For each wave, in sixteenths of a cycle: what it costs to depend on the producer."""
        dependent, free = (self.cycles(f"{producer} v3, 1.0; {between}; v_mov_b32 v4, {source}")
                           for source in ("v3", "v0"))
        return (dependent - free) / 2

    def test_a_delay_lets_other_waves_use_the_wait(self):
        self.assertEqual(self.extra("v_mov_b32", "s_delay_alu instid0(VALU_DEP_1)"), 4)
        self.assertEqual(self.extra("v_mov_b32", "s_delay_alu 0"), 4 * 16)

    def test_a_delay_reaches_past_other_instructions(self):
        delay = "s_delay_alu instskip({}) | instid1(VALU_DEP_2); v_mov_b32 v5, 0"
        self.assertEqual(self.extra("v_mov_b32", delay.format("NEXT")), 3)
        self.assertEqual(self.extra("v_mov_b32", delay.format("SKIP_1")), 3 * 16)

    def test_transcendentals_take_longer(self):
        between = "s_waitcnt_depctr 0xfff; s_delay_alu instid0(TRANS32_DEP_1)"
        self.assertEqual(self.extra("v_sqrt_f32", between), 5)


class XeLp(ZebinTest):
    latency, issue = 10, 1

    def cycles(self, body):
        """The mean of the two threads', with the body once for each that shares its stalls."""
        binary = self.build(" | ".join([body] * 7 + ["mov (8) r20:ud 0:ud"]))
        self.cruller("run", binary, f"--global={ITEMS}", f"--arg=0=zeros:{ITEMS}", "--type=0=uint",
                     "--profile=profile.json")
        return json.loads((self.folder / "profile.json").read_text())["cycles"] / 2

    def test_a_result_takes_the_pipeline_s_length(self):
        pair = "(W) mov (8) r30:ud 1:ud | (W) mov (8) r31:ud {}<8;8,1>:ud {{@1}}"
        if self.target == "gen9":
            pair = pair.replace(" {{@1}}", "")
        self.assertEqual(self.cycles(pair.format("r30")) - self.cycles(pair.format("r0")),
                         self.latency - self.issue)

    def test_sixteen_lanes_take_two_passes(self):
        narrow, wide = (self.cycles(f"(W) mov ({lanes}) r30:ud 1:ud") for lanes in (8, 16))
        self.assertEqual(wide - narrow, 7 * self.issue)


class Gen9(XeLp):
    target, latency, issue = "gen9", 14, 2
