"""What only gfx900 and gfx906 have, against the Vega manual. A group is two waves of 64."""

import json

from assembly_kernel import AssemblyTest, bits, halves

ITEMS = 128
IDS = list(range(ITEMS))
LOAD = "global_load_dword v3, v1, s[6:7]"
SET_UP_BUFFER = "s_add_u32 s0, s0, s11; s_addc_u32 s1, s1, 0"
SET_UP_FLAT = "s_add_u32 flat_scratch_lo, s8, s11; s_addc_u32 flat_scratch_hi, s9, 0"
NEAR_ONE = bits(1 + 2**-12)  # its square has a last bit that only a fused multiply-add keeps

CASES = [
    ((NEAR_ONE, bits(-1)), "v_mad_f32 v2, v3, v3, v4", bits(2**-11)),
    ((NEAR_ONE, bits(-1)), "v_fma_f32 v2, v3, v3, v4", bits(2**-11 + 2**-24)),
    ((NEAR_ONE,), "v_mov_b32 v2, -1.0; v_mac_f32 v2, v3, v3", bits(2**-11)),
    ((1, bits(2**100)), "v_mad_f32 v2, v3, v4, 0", 0),
    ((bits(2**-70), bits(2**-126)), "v_mad_f32 v2, v3, v3, v4", bits(2**-126)),
    ((bits(1.5 * 2**-126), bits(2**-126)), "v_mad_f32 v2, v3, 1.0, -v4", 0),
    ((bits(2), bits(5)), "v_madmk_f32 v2, v3, 0x40400000, v4", bits(11)),
    ((bits(2), bits(5)), "v_madak_f32 v2, v3, v4, 0x40400000", bits(13)),
    ((halves(2, 3), bits(5)), "v_mad_mix_f32 v2, v3, v4, v3 op_sel:[1,0,0] op_sel_hi:[1,0,1]",
     bits(17)),
    ((0x00050003,), "v_mov_b32 v2, -1; v_add_u16 v2, v3, v3", 6),
    ((0x00050003,), "v_mov_b32 v2, -1; v_mad_legacy_u16 v2, v3, v3, v3", 12),
    ((0x00050003,), "v_mov_b32 v2, -1; v_mad_u16 v2, v3, v3, v3", 0xffff000c),
    ((halves(3, 0),), "v_mov_b32 v2, -1; v_mad_f16 v2, v3, v3, v3", 0xffff0000 | halves(12, 0)),
    ((0x11802233,), "v_mov_b32_sdwa v2, v3 src0_sel:BYTE_2", 0x80),
    ((0x11802233,), "v_mov_b32_sdwa v2, sext(v3) src0_sel:BYTE_2", 0xffffff80),
    ((0x1283,), "v_mov_b32_sdwa v2, v3 dst_sel:BYTE_1 dst_unused:UNUSED_PAD", 0x8300),
    ((0x1283,), "v_mov_b32_sdwa v2, v3 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", 0xffff8300),
    ((0x1203,), "v_mov_b32 v2, -1; v_mov_b32_sdwa v2, v3 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE",
     0xff03ffff),
    ((0x00050003, 0xff00), "v_add_u16_sdwa v2, v3, sext(v4) dst_sel:WORD_1 dst_unused:UNUSED_PAD "
     "src0_sel:WORD_1 src1_sel:BYTE_1", 0x00040000),
    ((halves(2, 3),), "v_cvt_f32_f16_sdwa v2, -v3 src0_sel:WORD_1", bits(-3)),
    ((0x0700, 7), "v_cmp_eq_u32_sdwa s[12:13], v3, v4 src0_sel:BYTE_1 src1_sel:DWORD;"
     "v_cndmask_b32 v2, 0, 1, s[12:13]", 1),
    ((5, 6, 7), "s_set_gpr_idx_on 2, gpr_idx(SRC0); v_mov_b32 v2, v3; s_set_gpr_idx_off", 7),
    ((5, 6, 7), "s_set_gpr_idx_on 1, gpr_idx(DST); s_set_gpr_idx_idx 2; v_mov_b32 v3, v4;"
     "s_set_gpr_idx_off; v_mov_b32 v2, v5", 6),
    ((bits(2), bits(3), bits(4)), "s_set_gpr_idx_on 2, gpr_idx(DST); v_mac_f32 v3, v4, v4;"
     "s_set_gpr_idx_off; v_mov_b32 v2, v5", bits(13)),
    ((5, 9), "v_mov_b32 v5, 0; ds_write_b32 v5, v3; ds_cmpst_b32 v5, v3, v4; ds_read_b32 v2, v5;"
     "s_waitcnt lgkmcnt(0)", 9),
]

DOT_PRODUCTS = [
    ((0x01ff0203, 0x02020202, 1), "v_dot4_i32_i8 v2, v3, v4, v5", 11),
    ((0x000000f3, 0x00000022, 1), "v_dot8_i32_i4 v2, v3, v4, v5", 5),
    ((0xffff0003, 0x00020002, 1), "v_dot2_i32_i16 v2, v3, v4, v5", 5),
    ((0xffff0003, 0x00020002, 1), "v_dot2_u32_u16 v2, v3, v4, v5", 0x20005),
]


def in_wave(source):
    """For a move that is given as the lane that each lane reads, or None if it keeps its 99."""
    return lambda item: 99 if source(item % 64) is None else item & 64 | source(item % 64)


MOVES = [
    ("v_mov_b32 v2, v0 wave_shr:1", in_wave(lambda lane: lane - 1 if lane else None)),
    ("v_mov_b32 v2, v0 wave_shl:1", in_wave(lambda lane: lane + 1 if lane < 63 else None)),
    ("v_mov_b32 v2, v0 wave_rol:1", in_wave(lambda lane: (lane + 1) % 64)),
    ("v_mov_b32 v2, v0; s_nop 1; v_mov_b32 v2, v2 wave_ror:1",
     in_wave(lambda lane: (lane - 1) % 64)),
    ("v_mov_b32 v2, v0 row_bcast:15 row_mask:0xa",
     in_wave(lambda lane: (lane & 48) - 1 if lane & 16 else None)),
    ("v_mov_b32 v2, v0 row_bcast:31", in_wave(lambda lane: 31 if lane > 31 else None)),
    ("v_mov_b32 v2, v0 row_mirror", in_wave(lambda lane: lane ^ 15)),
    ("ds_bpermute_b32 v2, v1, v0 offset:4", in_wave(lambda lane: (lane + 1) % 64)),
    ("ds_permute_b32 v2, v1, v0 offset:4", in_wave(lambda lane: (lane - 1) % 64)),
    ("ds_swizzle_b32 v2, v0 offset:swizzle(REVERSE,32)", in_wave(lambda lane: lane ^ 31)),
    ("v_readlane_b32 s12, v0, 40; v_writelane_b32 v2, s12, 33",
     in_wave(lambda lane: 40 if lane == 33 else None)),
    ("s_lshl_b64 exec, -1, 37; v_readfirstlane_b32 s12, v0; v_mov_b32 v2, s12; s_mov_b64 exec, -1",
     in_wave(lambda lane: 37 if lane >= 37 else None)),
    ("v_mbcnt_lo_u32_b32 v2, -1, 0; v_mbcnt_hi_u32_b32 v2, -1, v2", lambda item: item % 64),
    # The upper lanes still read the 50 that the mask of the lower ones replaces.
    ("s_mov_b32 s12, 50; v_cmp_gt_u32 s[12:13], s12, v0; v_cndmask_b32 v2, 0, 1, s[12:13]",
     lambda item: int(item < 50)),
    ("v_cmp_eq_u32 vcc, 60, v0; s_cbranch_vccz .Lnone; v_mov_b32 v2, 1; .Lnone:",
     lambda item: 1 if item < 64 else 99),
]

# Two instructions with {} between, the wait states that they need, the cause, and v2 afterwards.
WAIT_STATES = [
    ("v_mov_b32 v3, s6; s_mov_b32 s13, s7; v_readfirstlane_b32 s12, v3; {};"
     "global_load_dword v2, v1, s[12:13]; s_waitcnt vmcnt(0)", 5, "vector memory reads", IDS),
    ("v_readfirstlane_b32 s12, v0; {}; v_readlane_b32 s13, v0, s12; v_mov_b32 v2, s13",
     4, "the lane number", [item & 64 for item in IDS]),
    ("v_mov_b32 v2, 7; v_readfirstlane_b32 s12, v0; {}; v_writelane_b32 v2, 7, s12",
     4, "the lane number", 7),
    ("v_cmp_ne_u32 vcc, v0, v0; {}; v_div_fmas_f32 v2, 2.0, 2.0, 1.0", 4, "v_div_fmas", bits(5)),
    ("v_mov_b32 v3, v0; {}; v_mov_b32 v2, v3 row_mirror", 2, "DPP reads",
     [item ^ 15 for item in IDS]),
    ("v_cmp_eq_u32 exec, v0, v0; {}; v_mov_b32 v2, v0 row_mirror", 5, "DPP uses the exec",
     [item ^ 15 for item in IDS]),
    ("v_mov_b32 v5, 0; scratch_store_dwordx3 v5, v[0:2], off; {}; v_mov_b32 v2, 7",
     1, "the data of the wide store", 7),
    ("s_mov_b32 s13, 7; s_mov_b32 m0, 1; {}; s_movrels_b32 s14, s12; v_mov_b32 v2, s14",
     1, "s_movrel", 7),
    ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 1; {};"
     "s_getreg_b32 s12, hwreg(HW_REG_MODE, 4, 2); v_mov_b32 v2, s12", 2, "s_setreg", 1),
    ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0; {};"
     "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3; v_add_f32 v2, 0, v0", 2, "s_setreg", IDS),
]


class GcnTest(AssemblyTest):
    target, items = "gfx900", ITEMS


class Instructions(GcnTest):
    def test_arithmetic(self):
        self.check_cases(CASES, "")

    def test_dot_products(self):
        self.target = "gfx906"
        self.check_cases(DOT_PRODUCTS, "")

    def test_moves_between_lanes(self):
        self.check_moves(MOVES)

    def test_indexing_beyond_the_registers(self):
        self.check("v_mov_b32 v3, 7; s_set_gpr_idx_on <13|0>, gpr_idx(SRC0); v_mov_b32 v4, v3;"
                   "s_set_gpr_idx_off; v_add_u32 v2, 1, v4", "the stored value in v2 is poison", 8)
        self.check("s_set_gpr_idx_on <15|1>, gpr_idx(DST); v_mov_b32 v1, 7; s_set_gpr_idx_off",
                   "M0 selects a register beyond", 7)

    def test_a_fault_names_an_upper_lane(self):
        self.assertIn("work-item (124, 0, 0)", self.fault(f"{LOAD} offset:16; s_nop 0"))

    def test_scalar_registers_include_the_special_ones(self):
        self.check("s_mov_b32 <s44|s43>, 7; v_mov_b32 v2, 7", "s44 and the 4 special .* the 48", 7)
        self.check(f"s_mov_b32 <s42|s41>, 7; {SET_UP_FLAT}; v_mov_b32 v2, 7", "the 6 special", 7)

    def test_cycles(self):
        """Each of two waves has five other instructions, and stalls for 12 cycles; 8 waves fit."""
        for self.target, double in (("gfx900", 64), ("gfx906", 8)):
            self.results("v_add_f64 v[2:3], 1.0, 1.0", "--profile", "profile.json")
            profile = json.loads((self.folder / "profile.json").read_text())
            self.assertEqual(profile["cycles"], 2 * (5 * 4 + double) + 2 * 12 // 8)


class WaitStates(GcnTest):
    def test_one_too_few_faults(self):
        for code, count, cause, expected in WAIT_STATES:
            with self.subTest(code):
                gap = "s_mov_b32 s20, 0;" * (count - 1)
                self.check(SET_UP_FLAT + ";" + code.format(f"<{gap}|s_nop {count - 1}>"),
                           f"hazard: .*{cause}.* are {count - 1}, and must be {count}", expected)

    def test_a_branch_is_one_wait_state(self):
        self.check("v_mov_b32 v3, v0; s_branch .Lon; s_nop 7; .Lon:; <|v_nop>;"
                   "v_mov_b32 v2, v3 quad_perm:[0,1,2,3]", "DPP reads", IDS)

    CLAUSES = [
        (f"v_mov_b32 v2, v1; {LOAD}; <|s_nop 0>; global_load_dword v2, v2, s[6:7]",
         "the clause overwrites a source", IDS),
        ("s_load_dword s12, s[6:7], 20; <|s_nop 0>; s_load_dword s6, s[4:5], 0; v_mov_b32 v2, 5",
         "the clause overwrites a source", [5] * ITEMS),
        (f"{LOAD}; <|s_nop 0>; global_store_dword v1, v0, s[4:5]; v_mov_b32 v2, 5",
         "a store follows a load", [5] * ITEMS),
    ]

    def test_clauses_that_may_be_replayed(self):
        for body, cause, expected in self.CLAUSES:
            with self.subTest(body):
                self.check(f"{body}; s_waitcnt 0", cause, expected)

    def test_no_replay_without_xnack(self):
        self.features = "-xnack"
        for body, _, expected in self.CLAUSES:
            unbroken = body.replace("<|s_nop 0>", "")
            self.assertEqual(self.results(f"{unbroken}; s_waitcnt 0"), expected)


class Waits(GcnTest):
    def test_stores_count_with_loads(self):
        self.check(f"{LOAD}; s_nop 0; global_store_dword v1, v0, s[4:5]; s_waitcnt vmcnt(<2|1>);"
                   "v_mov_b32 v2, v3", r"v3 is read .* vmcnt\(1\)", IDS)

    def test_counts_above_fifteen(self):
        others = "global_load_dword v4, v1, s[6:7];" * 20
        self.check(f"{LOAD}; {others} s_waitcnt vmcnt(<21|20>); v_mov_b32 v2, v3",
                   r"vmcnt\(20\)", IDS)

    def test_flat_accesses_finish_in_any_order(self):
        self.check(f"v_mov_b32 v4, s6; v_mov_b32 v5, s7; {LOAD}; flat_load_dword v6, v[4:5];"
                   "s_waitcnt vmcnt(<1|0>); v_mov_b32 v2, v3", r"v3 is read .* vmcnt\(0\)", IDS)

    def test_global_store_before_a_barrier(self):
        self.check("global_store_dword v1, v0, s[4:5]; <|s_waitcnt vmcnt(0)>; s_barrier;"
                   "v_xor_b32 v3, 256, v1; global_load_dword v2, v3, s[4:5]; s_waitcnt vmcnt(0);"
                   "s_barrier", r"wave 1 stored .* vmcnt\(0\)", [item ^ 64 for item in IDS])

    def test_half_loads_with_error_correction(self):
        body = ("v_mov_b32 v3, 7; global_load_short_d16_hi v3, v1, s[6:7]; s_waitcnt vmcnt(0);"
                "v_add_u32 v2, 0, v3")
        self.target = "gfx906"
        self.assertIn("poison", self.fault(body))
        self.features = "-sramecc"
        self.assertEqual(self.results(body), [item << 16 | 7 for item in IDS])


class Scratch(GcnTest):
    STORE = "buffer_store_dword v0, off, s[0:3], 0 offset:8"
    RELOAD = "buffer_load_dword v2, off, s[0:3], 0 offset:8; s_waitcnt vmcnt(0)"

    def test_the_wave_offset_must_be_added(self):
        self.check(f"<|{SET_UP_BUFFER}>; {self.STORE}; {self.RELOAD}", "byte -4096 of the", IDS)
        self.check(f"s_add_u32 s0, s0, s11; <|s_addc_u32 s1, s1, 0>; {self.STORE}; {self.RELOAD}",
                   "none of its rows", IDS)

    def test_the_scalar_offset_counts_for_the_whole_wave(self):
        self.check(f"{SET_UP_BUFFER}; {self.STORE}; s_movk_i32 s12, <4|256>; v_mov_b32 v3, 4;"
                   "buffer_load_dword v2, v3, s[0:3], s12 offen; s_waitcnt vmcnt(0)",
                   "byte 4 of the wave's scratch", IDS)

    def test_the_wave_offset_as_the_scalar_offset(self):
        body = f"{self.STORE}; {self.RELOAD}".replace("s[0:3], 0", "s[0:3], s11")
        self.assertEqual(self.results(body), IDS)

    def test_bounds_and_width(self):
        self.check(f"{SET_UP_BUFFER}; buffer_store_dword v0, off, s[0:3], 0 offset:<16|8>;"
                   f"{self.RELOAD}", "offset 16 of scratch memory", IDS)
        self.check(f"{SET_UP_BUFFER}; buffer_store_<dwordx2 v[0:1]|dword v0>, off, s[0:3], 0 "
                   f"offset:8; {self.RELOAD}", "wider than 4 bytes", IDS)

    def test_another_descriptor(self):
        self.check(f"{SET_UP_BUFFER}; <s_mov_b32 s3, 0|>; {self.STORE}; {self.RELOAD}",
                   "not that of scratch", IDS)

    def test_flat_scratch_must_be_set_up(self):
        load = ("s_mov_b64 s[12:13], src_private_base; v_mov_b32 v4, 8; v_mov_b32 v5, s13;"
                "flat_load_dword v2, v[4:5]; s_waitcnt 0")
        for wrong, cause in (("", "flat_scratch_lo is poison"),
                             ("s_mov_b64 flat_scratch, s[8:9]", "flat_scratch is not the sum")):
            self.check(f"{SET_UP_BUFFER}; {self.STORE}; <{wrong}|{SET_UP_FLAT}>; {load}",
                       cause, IDS)

    def test_negative_offset_from_a_scalar_base(self):
        self.check(f"{SET_UP_BUFFER}; {SET_UP_FLAT}; {self.STORE}; s_mov_b32 s12, <12|4>;"
                   "scratch_load_dword v2, off, s12 offset:<-4|4>; s_waitcnt 0",
                   "hazard: .* negative offset", IDS)
