"""Instructions whose corners compiled kernels seldom reach, against the manual's definitions."""

import json

from assembly_kernel import ITEMS, AssemblyTest, bits, halves

# The inputs in v3, v4 and v5, code that leaves its answer in v2, and the answer.
CASES = [
    ((0xffffffff, 5), "v_add_nc_u32 v2, v3, v4 clamp", 0xffffffff),
    ((0x80000000, 1), "v_sub_nc_i32 v2, v3, v4 clamp", 0x80000000),
    ((0x7fff0001, 0x00010002), "v_pk_add_i16 v2, v3, v4 clamp", 0x7fff0003),
    ((0x00020003, 0x00050007), "v_pk_mul_lo_u16 v2, v3, v4 op_sel:[1,0] op_sel_hi:[0,1]", 0xf000e),
    ((0x80112233, 0x44556677, 0x0b0c0d04), "v_perm_b32 v2, v3, v4, v5", 0xff00ff33),
    ((0x00800000, 2), "v_mul_i32_i24 v2, v3, v4", 0xff000000),
    ((0xf0000000, 28, 8), "v_bfe_i32 v2, v3, v4, v5", 0xffffffff),
    ((0x01ff0203, 0x02020202, 1), "v_dot4_i32_iu8 v2, v3, v4, v5 neg_lo:[1,0,0]", 11),
    ((0x01ff0203, 0x02020202, 1), "v_dot4_u32_u8 v2, v3, v4, v5", 523),
    ((0xffff0000,), "v_cls_i32 v2, v3", 16),
    ((0x11112222,), "v_swap_b16 v3.l, v3.h; v_mov_b32 v2, v3", 0x22221111),
    ((1, 2), "v_dual_mov_b32 v3, v4 :: v_dual_mov_b32 v4, v3; v_lshl_or_b32 v2, v3, 4, v4", 0x21),
    ((0x11112222, 0x00030004), "v_add_nc_u16 v3.h, v4.l, v4.h; v_mov_b32 v2, v3", 0x00072222),
    ((), "s_mov_b64 s[8:9], 0x80000000; v_mov_b32 v2, s9", 0),
    ((), "s_ashr_i64 s[8:9], 0x80000000, 0; v_mov_b32 v2, s9", 0xffffffff),
    ((), "s_add_i32 s8, 0x7fffffff, 1; s_cselect_b32 s8, 5, 6; v_mov_b32 v2, s8", 5),
    ((), "v_cvt_f32_f64 v2, 0.15915494309189532", 0x3e22f983),
    ((bits(-0.0), bits(0.0)), "v_min_f32 v2, v4, v3", bits(-0.0)),
    ((0x7fc00000, bits(3)), "v_max_f32 v2, v3, v4", bits(3)),
    ((0x7f800001, bits(3)), "v_max_f32 v2, v3, v4", 0x7fc00001),
    ((bits(3), bits(-4)), "v_add_f32 v2, -v3, -|v4|", bits(-7)),
    ((bits(3),), "v_add_f32 v2, v3, v3 clamp", bits(1)),
    ((bits(-1e-30),), "v_fract_f32 v2, v3", 0x3f7fffff),
    ((bits(3e9),), "v_cvt_i32_f32 v2, v3", 0x7fffffff),
    ((0x7fc00000,), "v_cvt_u32_f32 v2, v3", 0),
    ((1,), "v_rcp_f32 v2, v3", 0x7f800000),
    ((bits(0.5),), "v_cos_f32 v2, v3", bits(-1)),
    ((1, 1), "v_add_f32 v2, v3, v4", 2),
    ((1, 1), "s_denorm_mode 12; v_add_f32 v2, v3, v4; s_denorm_mode 15", 0),
    ((bits(1), 1), "s_round_mode 1; v_add_f32 v2, v3, v4; s_round_mode 0", bits(1) + 1),
    ((bits(1e9), bits(-1.0009)), "v_cvt_pk_rtz_f16_f32 v2, v3, v4", 0xbc007bff),
    ((halves(2, 3), halves(5, 7)), "v_pk_mul_f16 v2, v3, v4 neg_hi:[1,0]", halves(10, -21)),
    ((halves(2, 3), bits(5), halves(1, 9)),
     "v_fma_mix_f32 v2, v3, v4, -v5 op_sel:[1,0,0] op_sel_hi:[1,0,1]", bits(14)),
    ((1, 0x80), "v_cmp_class_f32 vcc_lo, v3, v4; v_cndmask_b32 v2, 0, 1, vcc_lo", 1),
    ((0x7fc00000, 0), "v_cmp_nlt_f32 vcc_lo, v3, v4; v_cndmask_b32 v2, 0, 1, vcc_lo", 1),
    ((0x7fc00000, 0), "v_cmp_lg_f32 vcc_lo, v3, v4; v_cndmask_b32 v2, 0, 1, vcc_lo", 0),
]

# Code that leaves its answer in s8.
SCALAR_FLOATS = [
    ("s_sub_f32 s8, 1.0, 4.0", bits(-3)),
    ("s_mov_b32 s8, 0.5; s_fmac_f32 s8, 2.0, 4.0", bits(8.5)),
    ("s_fmamk_f32 s8, 2.0, 0x40400000, 1.0", bits(7)),
    ("s_fmaak_f32 s8, 2.0, 4.0, 0x40400000", bits(11)),
    ("s_mov_b32 s8, -1; s_mul_f16 s8, 2.0, -4.0", halves(-8, 0)),
    (f"s_cvt_hi_f32_f16 s8, {halves(2, 3)}", bits(3)),
    (f"s_cvt_i32_f32 s8, {bits(-3e9)}", 0x80000000),
    (f"s_rndne_f32 s8, {bits(2.5)}", bits(2)),
    ("s_cmp_nlt_f32 0x7fc00000, 0; s_cselect_b32 s8, 5, 6", 5),
    ("s_cmp_lt_f16 2.0, 1.0; s_cselect_b32 s8, 5, 6", 6),
    ("s_cmp_eq_u32 0, 0; s_add_f32 s8, 0, 0; s_cselect_b32 s8, 5, 6", 5),
    ("s_denorm_mode 12; s_add_f32 s8, 1, 1; s_denorm_mode 15", 0),
]

# Code that moves the local id between lanes into v2, which held 99; and what a lane then has.
MOVES = [
    ("v_mov_b32 v2, v0 quad_perm:[3,2,1,0]", lambda lane: lane ^ 3),
    ("v_mov_b32 v2, v0 row_shr:2", lambda lane: lane - 2 if lane % 16 >= 2 else 99),
    ("v_mov_b32 v2, v0 row_shl:1 bound_ctrl:1", lambda lane: lane + 1 if lane % 16 < 15 else 0),
    ("v_mov_b32 v2, v0 row_ror:1", lambda lane: lane & ~15 | (lane - 1) & 15),
    ("v_mov_b32 v2, v0 row_half_mirror bank_mask:1",
     lambda lane: lane ^ 7 if lane % 16 < 4 else 99),
    ("v_add_nc_u32 v2, v0, v0 row_share:3 row_mask:2",
     lambda lane: lane + (lane & ~15 | 3) if lane & 16 else 99),
    ("v_mov_b32 v2, v0 dpp8:[7,6,5,4,3,2,1,0]", lambda lane: lane ^ 7),
    ("v_permlanex16_b32 v2, v0, -1, 0", lambda lane: (lane & ~15 ^ 16) + (0 if lane & 8 else 15)),
    ("ds_bpermute_b32 v2, v1, v0 offset:4", lambda lane: lane & 32 | (lane + 1) & 31),
    ("ds_permute_b32 v2, v1, v0 offset:4", lambda lane: lane & 32 | (lane - 1) & 31),
    ("ds_swizzle_b32 v2, v0 offset:swizzle(SWAP,4)", lambda lane: lane ^ 4),
    ("v_mbcnt_lo_u32_b32 v2, -1, 0", lambda lane: lane % 32),
]


class Instructions(AssemblyTest):
    def test_arithmetic(self):
        self.check_cases(CASES, "s_waitcnt_depctr 0xfff")

    def test_moves_between_lanes(self):
        self.check_moves(MOVES)

    def test_scalar_floats(self):
        self.target = "gfx1150"
        self.check_cases([((), f"{code}; v_mov_b32 v2, s8", answer)
                          for code, answer in SCALAR_FLOATS], "")

    def test_flat_apertures(self):
        """Odd lanes use LDS and even ones scratch, in one instruction."""
        body = """s_mov_b64 s[8:9], src_shared_base; s_mov_b64 s[10:11], src_private_base
                  v_and_b32 v3, 1, v0; v_cmp_eq_u32 vcc_lo, 1, v3; v_mov_b32 v5, s9
                  v_cndmask_b32 v4, 8, v1, vcc_lo; v_cndmask_b32 v5, s11, v5, vcc_lo
                  flat_store_b32 v[4:5], v0; s_waitcnt lgkmcnt(0); s_waitcnt_vscnt null, 0
                  ds_load_b32 v6, v1; scratch_load_b32 v7, off, off offset:8; s_waitcnt 0
                  v_cndmask_b32 v2, v7, v6, vcc_lo"""
        self.assertEqual(self.results(body), list(range(ITEMS)))

    def test_descriptor_sets_the_float_mode(self):
        self.assertEqual(self.results("v_add_f32 v2, v0, v0", float_denorm_mode_32=0), [0] * ITEMS)

    def test_perturbation_stays_within_one_unit(self):
        body = "v_cvt_f32_u32 v3, v0; v_sqrt_f32 v2, v3"
        exact, perturbed = self.results(body), self.results(body, "--perturb", 1)
        self.assertEqual(exact, [bits(item ** 0.5) for item in range(ITEMS)])
        self.assertEqual({a - b for a, b in zip(exact, perturbed)}, {-1, 0, 1})
        self.assertEqual(perturbed[49], bits(7))
        self.assertEqual(perturbed, self.results(body, "--perturb", 1))

    def test_counters(self):
        self.results("v_sqrt_f32 v2, 1.0", "--profile", "profile.json")
        profile = json.loads((self.folder / "profile.json").read_text())
        # Each of two waves issues for 9 cycles, and stalls for 18 + 6 of which 16 waves hide most.
        self.assertEqual((profile["instructions"], profile["cycles"]), (12, 2 * 9 + 2 * 24 // 16))
