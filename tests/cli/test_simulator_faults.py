"""Each fault of the simulator fires, and the same kernel passes once it is mended."""

from assembly_kernel import ITEMS, AssemblyTest

IDS = list(range(ITEMS))
OTHER_WAVE = [item ^ 32 for item in IDS]
LOAD = "global_load_b32 v3, v1, s[6:7]"
ONE = 0x3f800000


class Waits(AssemblyTest):
    def test_vector_load(self):
        self.check(f"{LOAD}; <|s_waitcnt vmcnt(0)>; v_mov_b32 v2, v3",
                   r"missing wait: v3 is read .* vmcnt\(0\)", IDS)

    def test_vector_loads_return_in_order(self):
        self.check(f"{LOAD}; global_load_b32 v4, v1, s[6:7]; s_waitcnt vmcnt(<2|1>);"
                   "v_mov_b32 v2, v3", r"v3 is read .* vmcnt\(1\)", IDS)

    def test_stores_do_not_count_as_loads(self):
        self.check(f"{LOAD}; global_store_b32 v1, v0, s[4:5]; s_waitcnt vmcnt(<1|0>);"
                   "v_mov_b32 v2, v3", "missing wait", IDS)

    def test_overwriting_a_load(self):
        self.check(f"{LOAD}; {LOAD}; <|s_waitcnt vmcnt(0)>; v_mov_b32 v3, 7; v_mov_b32 v2, v3",
                   "v3 is written while", 7)

    def test_scalar_loads_return_in_any_order(self):
        self.check("s_load_b32 s8, s[6:7], 20; s_load_b32 s9, s[6:7], 0; s_waitcnt lgkmcnt(<1|0>);"
                   "v_mov_b32 v2, s8", r"s8 is read .* lgkmcnt\(0\)", 5)

    def test_lds_load(self):
        self.check("ds_store_b32 v1, v0; ds_load_b32 v2, v1; <|s_waitcnt lgkmcnt(0)>",
                   "v2 is read .* lgkmcnt", IDS)

    def test_flat_load_needs_both_counters(self):
        self.check("v_mov_b32 v4, s6; v_mov_b32 v5, s7; flat_load_b32 v2, v[4:5] offset:12;"
                   "s_waitcnt vmcnt(0) <|lgkmcnt(0)>", "lgkmcnt", 3)

    def test_lds_store_before_a_barrier(self):
        self.check("ds_store_b32 v1, v0; <|s_waitcnt lgkmcnt(0)>; s_barrier; v_xor_b32 v3, 128, v1;"
                   "ds_load_b32 v2, v3; s_waitcnt lgkmcnt(0)",
                   "missing wait: this reads local memory that wave 1", OTHER_WAVE)

    EXCHANGE = ("global_store_b32 v1, v0, s[4:5]; {}; s_barrier; {}; v_xor_b32 v3, 128, v1;"
                "global_load_b32 v2, v3, s[4:5]; s_waitcnt vmcnt(0); s_barrier")

    def test_global_store_before_a_barrier(self):
        self.check(self.EXCHANGE.format("<|s_waitcnt_vscnt null, 0>", "buffer_gl0_inv"),
                   "s_waitcnt_vscnt", OTHER_WAVE)

    def test_cache_after_a_barrier(self):
        self.check(self.EXCHANGE.format("s_waitcnt_vscnt null, 0", "<|buffer_gl0_inv>"),
                   "no buffer_gl0_inv", OTHER_WAVE)

    def test_one_cache_needs_no_invalidation(self):
        body = self.EXCHANGE.format("s_waitcnt_vscnt null, 0", "")
        self.assertEqual(self.results(body, workgroup_processor_mode=0), OTHER_WAVE)

    def test_scalar_load_of_stored_bytes(self):
        self.check("global_store_b32 v1, v0, s[4:5]; s_waitcnt_vscnt null, 0;"
                   "s_load_b32 s8, <s[4:5]|s[6:7]>, 8; s_waitcnt lgkmcnt(0); v_mov_b32 v2, s8",
                   "scalar load of offset 8 of the buffer 'out', which the kernel has stored", 2)


class Hazards(AssemblyTest):
    def test_transcendental_result(self):
        for between in ["<|s_waitcnt_depctr 0xfff>", "v_nop;" * 5 + "<s_nop 7|v_nop>",
                        "v_rcp_f32 v4, 1.0; <|v_rcp_f32 v5, 1.0>"]:
            with self.subTest(between):
                self.check(f"v_rcp_f32 v3, 1.0; {between}; v_mov_b32 v2, v3",
                           "hazard: v3 is read too soon", ONE)

    def test_wide_multiply_add_overlap(self):
        # No assembler takes v_mad_u64_u32 v[2:3], null, v3, 3, 0.
        self.check("v_mov_b32 v3, v0; <.long 0xd6fe7c02, 0x02010703|"
                   "v_mad_u64_u32 v[2:3], null, v0, 3, 0>",
                   "hazard: .* overlaps its source v3", [3 * item for item in IDS])

    def test_overlap_with_the_high_addend_spoils_the_high_result(self):
        # v_mad_u64_u32 v[4:5], null, v0, 1, v[3:4]
        self.check("v_mov_b32 v3, 0; v_mov_b32 v4, 0; .long 0xd6fe7c04, 0x040d0300;"
                   "v_mov_b32 v2, <v5|v4>", "poison", IDS)

    def test_permlane_after_cmpx(self):
        self.check("v_cmpx_eq_u32 v0, v0; <s_nop 0|v_nop>; v_permlane16_b32 v2, v0, 0, 0",
                   "hazard: .* v_cmpx", [item & ~15 for item in IDS])

    def test_too_few_initialised_sgprs(self):
        self.assertIn("fewer than 16", self.fault("v_mov_b32 v2, s2", user_sgpr_count=2))
        self.assertEqual(self.results("v_mov_b32 v2, s15"), [0] * ITEMS)

    def test_giving_up_registers_under_a_scratch_store(self):
        self.check("scratch_store_b32 off, v0, off; <|s_waitcnt_vscnt null, 0>;"
                   "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); s_endpgm", "store to scratch", 0)

    def test_carry_in_a_scratch_address(self):
        self.check("v_mov_b32 v3, <3|4>; s_mov_b32 s8, <1|0>; scratch_store_b32 v3, v0, s8;"
                   "scratch_load_b32 v2, off, off offset:4; s_waitcnt vmcnt(0)", "carry", IDS)


class Bounds(AssemblyTest):
    def test_register_beyond_the_allocation(self):
        self.check("v_mov_b32 <v16|v15>, 0; v_mov_b32 v2, 0", "v16 is beyond the 16", 0)

    def test_relative_register_beyond_the_allocation(self):
        self.check("s_mov_b32 m0, <14|13>; v_movreld_b32 v2, v0; v_movrels_b32 v2, v2",
                   "M0 selects", IDS)

    def test_global_load(self):
        self.check("global_load_b32 v2, v1, s[6:7] <offset:4|>; s_waitcnt vmcnt(0)",
                   r"kernel 'k' faulted in work-item \(63, 0, 0\): out-of-bounds load of 4 bytes "
                   r"at offset 256 of the buffer 'in', which has 256 bytes\n"
                   r" +at 0x[0-9a-f]+: global_load_b32 v2, v1, s\[6:7\] offset:4 +; k\+0x10", IDS)

    def test_global_store_before_the_start(self):
        self.check("global_store_b8 v1, v0, s[4:5] <offset:-1|>; v_mov_b32 v2, 1",
                   "store of 1 bytes at offset -1", 1)

    def test_lost_carry(self):
        self.check("v_add_co_u32 v4, vcc_lo, s6, v1; <v_mov_b32 v5, s7|"
                   "v_add_co_ci_u32 v5, null, s7, 0, vcc_lo>; global_load_b32 v2, v[4:5], off;"
                   "s_waitcnt vmcnt(0)", "out-of-bounds", IDS)

    def test_read_only_memory(self):
        for target in ["s[6:7]", "s[0:1]", "s[8:9]"]:
            with self.subTest(target):
                self.check("s_getpc_b64 s[8:9]; v_mov_b32 v2, 0;"
                           f"global_store_b32 v2, v2, <{target}|s[4:5]>", "read-only", 0)

    def test_lds(self):
        self.check("ds_store_b32 v1, v0 <offset:1|>; v_mov_b32 v2, 0",
                   "offset 253 of local memory, which has 256", 0)

    def test_scratch(self):
        self.check("scratch_store_b64 off, v[0:1], off offset:<12|8>; v_mov_b32 v2, 0",
                   "offset 12 of scratch memory, which has 16", 0)

    def test_scalar_load_may_read_padding_but_not_use_it(self):
        def run(offset, use, status):
            binary = self.build(f"s_load_b128 s[8:11], s[6:7], {offset}; s_waitcnt lgkmcnt(0);"
                                f"v_add_nc_u32 v2, {use}, v0")
            return self.launch(binary, values="5,6,7", status=status)
        self.assertEqual(run(0, "s10", 0).stdout.split()[:2], ["7", "8"])
        self.assertIn("poison", run(0, "s11", 1).stderr)
        self.assertIn("out-of-bounds", run(4, "s8", 1).stderr)

    def test_misaligned_atomic(self):
        self.check("v_mov_b32 v2, 0; global_atomic_add_u32 v2, v2, s[4:5] offset:<2|4>",
                   "misaligned", 0)

    def test_wild_jump(self):
        self.check("s_getpc_b64 s[8:9]; s_add_u32 s8, s8, 12; s_addc_u32 s9, s9, <1|0>;"
                   "s_setpc_b64 s[8:9]; v_mov_b32 v2, 4", "there is no code", 4)


class Control(AssemblyTest):
    def test_barrier_that_a_wave_skips(self):
        self.check("v_cmp_gt_u32 vcc_lo, <32|64>, v0; s_cbranch_vccz 1; s_barrier; v_mov_b32 v2, 0",
                   "not all work-items reach this barrier: number 32 of the group has ended", 0)

    def test_barrier_that_a_lane_skips(self):
        self.check("v_cmpx_ne_u32 <37|99>, v0; s_barrier; v_mov_b32 v2, 0",
                   r"\(37, 0, 0\): not all work-items reach this barrier", 0)

    def test_different_barriers(self):
        self.check("v_cmp_gt_u32 vcc_lo, <32|64>, v0; s_cbranch_vccz 1; s_barrier; s_barrier;"
                   "v_mov_b32 v2, 0", "waits at the one at", 0)

    def test_unknown_instructions(self):
        self.assertRegex(self.fault(".long 0xffffffff"), r"unknown instruction(.|\n)*0xffffffff")
        self.assertIn("form of v_cubeid_f32", self.fault("v_cubeid_f32 v2, v0, v0, v0"))

    def test_endless_kernel(self):
        self.assertIn("limit of 1000 instructions",
                      self.fault("s_branch -1", "--max-instructions", 1000))
        self.assertIn("limit of 50000000 instructions", self.fault("s_branch -1"))

    def test_limit_is_exact(self):
        self.assertEqual(self.results("v_mov_b32 v2, v0", "--max-instructions", 6), IDS)
        self.assertIn("limit", self.fault("v_mov_b32 v2, v0", "--max-instructions", 5))

    def test_a_wave_may_spin_on_another(self):
        body = """v_mov_b32 v3, 0; ds_store_b32 v3, v3; s_waitcnt lgkmcnt(0); s_barrier
                  v_cmp_eq_u32 vcc_lo, 63, v0; s_cbranch_vccz spin; v_mov_b32 v4, 9
                  ds_store_b32 v3, v4
                  spin: ds_load_b32 v2, v3; s_waitcnt lgkmcnt(0); v_cmp_eq_u32 vcc_lo, 0, v2
                  s_cbranch_vccnz spin"""
        self.assertEqual(self.results(body), [9] * ITEMS)

    def test_first_group_to_fault_is_reported(self):
        # Group 3 faults late, and every later one at once.
        binary = self.build("""s_cmp_lt_u32 s15, 3; s_cbranch_scc1 done; s_cmp_eq_u32 s15, 3
                               s_cselect_b32 s8, 200000, 0
                               again: s_sub_u32 s8, s8, 1; s_cbranch_scc0 again; s_trap 2
                               done: s_endpgm""")
        for threads in [1, 2, 7]:
            result = self.launch(binary, "-j", threads, items=64 * ITEMS, status=1)
            self.assertRegex(result.stderr, r"^[^\n]*\(192, 0, 0\): the kernel trapped\n[^\n]*\n$")


class Poison(AssemblyTest):
    def test_computed_result(self):
        self.check("<|v_mov_b32 v3, 0>; v_add_nc_u32 v4, v3, v0; v_mov_b32 v2, v4",
                   "the stored value in v2 is poison", IDS)

    def test_padding_may_be_stored(self):
        self.assertNotIn(0, self.results("v_mov_b32 v2, v3"))

    def test_address(self):
        self.check("<|s_mov_b32 s8, 0>; v_or_b32 v1, s8, v1; v_mov_b32 v2, v0",
                   "the address in v1 is poison", IDS)

    def test_scalar_branch(self):
        self.check("<|s_mov_b32 s8, 0>; s_cmp_eq_u32 s8, 12345; s_cbranch_scc1 0; v_mov_b32 v2, 0",
                   "the branch condition in scc", 0)

    def test_divergent_branch(self):
        self.check("<|v_mov_b32 v3, 0>; v_cmpx_ne_u32 12345, v3; v_mov_b32 v2, v0",
                   "the branch mask in exec_lo", IDS)

    def test_one_lane(self):
        self.check("v_cmpx_ne_u32 <5|99>, v0; v_mov_b32 v3, 1; s_mov_b32 exec_lo, -1;"
                   "v_add_nc_u32 v2, v3, v3", r"work-item \(5, 0, 0\)", 2)

    def test_masked_bits(self):
        self.check("v_lshl_or_b32 v3, v3, 8, v0; v_and_b32 v3, <0x1ff|0xff>, v3;"
                   "v_add_nc_u32 v2, 0, v3", "poison", IDS)

    def test_unselected_value(self):
        self.check("v_cmp_ne_u32 vcc_lo, <9|99>, v0; v_cndmask_b32 v3, v3, v0, vcc_lo;"
                   "v_add_nc_u32 v2, 0, v3", r"\(9, 0, 0\).* poison", IDS)

    def test_lane_masks_bit_by_bit(self):
        self.check("s_or_b32 s8, s8, 0xffff; s_or_b32 s8, s8, <0x7fff0000|0xffff0000>;"
                   "s_and_saveexec_b32 s9, s8; v_mov_b32 v2, v0", r"\(31, 0, 0\).* poison", IDS)

    def test_lanes_that_hold_scalars(self):
        self.check("v_writelane_b32 v3, 6, 4; v_readlane_b32 s8, v3, <5|4>; v_add_nc_u32 v2, s8, 1",
                   "poison", 7)

    def test_halves(self):
        self.check("v_mov_b16 v3.h, v0.l; v_cvt_u32_u16 v3, <v3.l|v3.h>; v_add_nc_u32 v2, 0, v3",
                   "poison", IDS)

    def test_spills_keep_it(self):
        self.check("v_mov_b32 v4, v0; scratch_store_b64 off, v[3:4], off;"
                   "scratch_load_b32 v5, off, off offset:<2|4>; s_waitcnt vmcnt(0);"
                   "v_add_nc_u32 v2, 0, v5", "poison", IDS)
