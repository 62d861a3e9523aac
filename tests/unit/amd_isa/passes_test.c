/* The passes over AmdCode, on small examples. Each is one text: a line that starts with '-' is only
 * in the input, one with '+' only in the output. */
#include "fixture.h"

#include "amd/codegen/edits.h"

typedef void Pass(AmdCode *code);

static char *without_lines(Arena *arena, const char *example, char left_out)
{
    Buffer text = {.arena = arena};
    for (const char *line = example, *end; (end = strchr(line, ';')); line = end + 1) {
        if (*line == left_out)
            continue;
        line += *line == '+' || *line == '-';
        buffer_printf(&text, "%s%.*s\n", end[-1] == ':' ? "" : "    ", (int)(end - line), line);
    }
    return buffer_string(&text);
}

/* LLVM is the parser. Labels are taken out, and a branch's target becomes its block's index. */
static AmdCode parse_code(Arena *arena, const AmdChip *chip, const char *text)
{
    const char *plain = run_tool(arena, "sed '/:$/d; s/\\(branch.*\\) b/\\1 /'", text);
    const char *listing = run_llvm_mc(arena, chip, "", plain);
    AmdCode code = {.arena = arena, .chip = chip};
    for (const char *line = text; *line; line = strchr(line, '\n') + 1) {
        if (*line == 'b') {
            ARRAY_PUSH(arena, &code.blocks, (AmdCodeList){0});
            continue;
        }
        uint32_t words[AMD_MAX_INST_WORDS];
        AmdInst inst[2];
        unsigned count = next_encoding(&listing, words);
        assert_int_equal(amd_decode(chip, words, count, inst), count);
        for (unsigned i = 0; i < (inst->encoding == AMD_VOPD ? 2 : 1); i++)
            append(&code, inst[i]);
    }
    return code;
}

static void expect_on(Arena *arena, const AmdChip *chip, Pass *pass, const char *example)
{
    example = arena_printf(arena, "b0:;%s", example);
    AmdCode code = parse_code(arena, chip, without_lines(arena, example, '+'));
    pass(&code);
    Buffer text = {.arena = arena};
    amd_print_code(&text, &code);
    assert_string_equal(buffer_string(&text), without_lines(arena, example, '-'));
}

static void expect(Arena *arena, Pass *pass, const char *example)
{
    expect_on(arena, gfx1100(), pass, example);
}

static void shrink(AmdCode *code)
{
    amd_shrink(code, true);
}

static void shrink_untied(AmdCode *code)
{
    amd_shrink(code, false);
}

static void insert_waits(AmdCode *code)
{
    amd_insert_waits(code, false);
}

static void force_waits(AmdCode *code)
{
    amd_insert_waits(code, true);
}

static void shrinks_vector_instructions(void **state)
{
    expect(*state, shrink,
           "-v_add_f32_e64 v0, v1, s2;+v_add_f32_e32 v0, s2, v1;"
           "-v_sub_nc_u32_e64 v0, v1, 0x100;+v_subrev_nc_u32_e32 v0, 0x100, v1;"
           "v_lshlrev_b32_e64 v0, v1, s2;v_add_f32_e64 v0, -v1, v2;v_add_f32_e64 v0, s1, s2;"
           "v_add_f32_e64 v0, v1, v2 clamp;"
           "-v_cmp_lt_i32_e64 vcc_lo, v1, 5;+v_cmp_gt_i32_e32 vcc_lo, 5, v1;"
           "v_cmp_lt_i32_e64 s0, v1, v2;"
           "-v_cndmask_b32_e64 v0, 0, v1, vcc_lo;+v_cndmask_b32_e32 v0, 0, v1, vcc_lo;"
           "v_cndmask_b32_e64 v0, v1, 0, vcc_lo;"
           "-v_add_co_ci_u32_e64 v0, vcc_lo, v1, 0, vcc_lo;"
           "+v_add_co_ci_u32_e32 v0, vcc_lo, 0, v1, vcc_lo;"
           "v_add_co_ci_u32_e64 v0, null, v1, v2, vcc_lo;"
           "-v_mul_f16_e64 v127.h, v1.h, s0;+v_mul_f16_e32 v127.h, s0, v1.h;"
           "v_mul_f16_e64 v128.l, v1.l, v2.l;"
           "-v_mov_b32_e64 v0, 0x80000000;+v_bfrev_b32_e32 v0, 1;"
           "-v_mov_b32_e64 v0, 0xffffffe0;+v_not_b32_e32 v0, 31;");
}

static void shrinks_multiply_add(void **state)
{
    expect(*state, shrink,
           "-v_fma_f32 v0, v1, s2, v0;+v_fmac_f32_e32 v0, s2, v1;"
           "-v_fma_f32 v0, v0, v1, v0;+v_fmac_f32_e32 v0, v0, v1;"
           "v_fma_f32 v0, v1, v2, -v0;v_fma_f32 v0, v0, v2, v3;"
           "-v_fma_f32 v0, v1, s2, 0x100;+v_fmaak_f32 v0, s2, v1, 0x100;"
           "-v_fma_f32 v0, 0x100, v1, v2;+v_fmamk_f32 v0, v1, 0x100, v2;"
           "v_fma_f32 v0, 0x100, v1, s2;"
           "-v_fma_f16 v0.h, v1.l, v2.l, v0.h;+v_fmac_f16_e32 v0.h, v1.l, v2.l;"
           "v_fma_f16 v0.h, v1.l, v2.l, v0.l;");
    expect(*state, shrink_untied, "v_fma_f32 v0, v1, v2, v0;");
}

static void shrinks_scalar_instructions(void **state)
{
    expect(*state, shrink,
           "-s_mov_b32 s0, 0xffff8000;+s_movk_i32 s0, 0x8000;s_mov_b32 s0, 0x8000;"
           "-s_mov_b32 s0, 0x7fffffff;+s_brev_b32 s0, -2;"
           "-s_add_i32 s0, 0x100, s0;+s_addk_i32 s0, 0x100;"
           "s_add_i32 s0, s1, 0x100;s_add_u32 s0, s0, 0x100;"
           "-s_mul_i32 s0, s0, 0x100;+s_mulk_i32 s0, 0x100;"
           "-s_cmp_lt_u32 0x8000, s1;+s_cmpk_gt_u32 s1, 0x8000;s_cmp_lt_i32 s1, 0x8000;"
           "-s_cmp_lg_u32 s1, 0xffffff00;+s_cmpk_lg_i32 s1, 0xff00;"
           "-s_cmp_eq_i32 s1, 0xff00;+s_cmpk_eq_u32 s1, 0xff00;s_cmp_le_u32 s1, 0xffffff00;");
}

static void counts_waits(void **state)
{
    expect(*state, insert_waits,
           "global_load_b64 v[0:1], v9, s[0:1];global_store_b32 v9, v9, s[0:1];"
           "global_load_b32 v2, v9, s[0:1];global_load_b32 v2, v9, s[0:1] offset:4;"
           "ds_load_b32 v3, v9;ds_store_b32 v9, v9;"
           "+s_waitcnt vmcnt(2) lgkmcnt(1);v_add_f32_e32 v4, v1, v3;v_mov_b32_e32 v4, v0;"
           "ds_load_b32 v5, v9;+s_waitcnt vmcnt(0);v_mov_b32_e32 v2, 0;"
           "s_load_b32 s4, s[0:1], null;s_load_b32 s5, s[0:1], 0x4;"
           "+s_waitcnt lgkmcnt(0);s_mov_b32 s4, 0;s_mov_b32 s6, s5;s_endpgm;");
}

static void saves_waits(void **state)
{
    expect(*state, insert_waits,
           "ds_load_b32 v0, v9;ds_load_b32 v1, v9;ds_load_b32 v2, v9;"
           "+s_waitcnt lgkmcnt(1);v_mov_b32_e32 v4, v0;v_mov_b32_e32 v4, v1;s_endpgm;");
    expect(*state, insert_waits,
           "global_load_b32 v0, v9, s[0:1];+s_waitcnt vmcnt(0);"
           "b1:;v_add_f32_e32 v1, v0, v1;s_cbranch_scc1 b1;b2:;s_endpgm;");
}

static void counts_stores_and_whole_masks_on_gfx9(void **state)
{
    expect_on(
        *state, gfx900(), insert_waits,
        "global_load_dword v0, v9, s[0:1];global_store_dword v9, v9, s[0:1];"
        "+s_waitcnt vmcnt(1);v_mov_b32_e32 v4, v0;s_waitcnt vmcnt(0);"
        "s_load_dword s5, s[0:1], 0x0;+s_waitcnt lgkmcnt(0);v_cmp_lt_i32_e64 s[4:5], v0, v1;");
}

static void waits_for_implicit_reads(void **state)
{
    expect(
        *state, insert_waits,
        "s_load_b32 vcc_lo, s[0:1], null;+s_waitcnt lgkmcnt(0);v_div_fmas_f32 v0, v1, v2, v3;"
        "global_load_b32 v0, v9, s[0:1];+s_waitcnt vmcnt(0);global_load_d16_b16 v0, v9, s[0:1];");
}

static void waits_round_loops(void **state)
{
    expect(*state, insert_waits,
           "global_load_b32 v0, v9, s[0:1];global_load_b32 v1, v9, s[0:1];"
           "global_load_b32 v2, v9, s[0:1];"
           "b1:;+s_waitcnt vmcnt(1);v_mov_b32_e32 v4, v0;global_load_b32 v0, v9, s[0:1];"
           "global_load_b32 v3, v9, s[0:1];s_cbranch_scc1 b1;"
           "b2:;b3:;+s_waitcnt vmcnt(2);v_mov_b32_e32 v4, v2;s_endpgm;");
}

static void merges_fences(void **state)
{
    expect(*state, insert_waits,
           "-s_waitcnt vmcnt(0) lgkmcnt(0);-s_waitcnt_vscnt null, 0x0;"
           "ds_store_b32 v9, v9;global_store_b32 v9, v9, s[0:1];"
           "b1:;-s_waitcnt vmcnt(0) lgkmcnt(0);+s_waitcnt lgkmcnt(0);s_waitcnt_vscnt null, 0x0;"
           "s_barrier;ds_load_b32 v0, v9;global_load_b32 v1, v9, s[0:1];"
           "-s_waitcnt lgkmcnt(0);+s_waitcnt vmcnt(0) lgkmcnt(0);v_mov_b32_e32 v4, v1;"
           "ds_store_b32 v9, v9;s_waitcnt lgkmcnt(0);");
    expect(*state, force_waits,
           "ds_store_b32 v9, v9;+s_waitcnt lgkmcnt(0);"
           "global_store_b32 v9, v9, s[0:1];+s_waitcnt_vscnt null, 0x0;s_endpgm;");
}

static void fixes_hazards(void **state)
{
    expect(*state, amd_fix_hazards,
           "v_rcp_f32_e32 v0, v1;s_branch b2;b1:;v_mov_b32_e32 v2, v0;"
           "b2:;+s_waitcnt_depctr 0xfff;v_dual_mov_b32 v2, v1 :: v_dual_mov_b32 v3, v0;"
           "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7];"
           "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7];+v_nop;"
           "v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[0:7], v[24:31];");
}

static void pairs_for_dual_issue(void **state)
{
    expect(*state, amd_pair_dual_issue,
           "-v_and_b32_e32 v1, 0x3ff, v0;"
           "+v_dual_mov_b32 v0, 0 :: v_dual_and_b32 v1, 0x3ff, v0;s_mov_b32 s0, 0;"
           "-v_mov_b32_e32 v0, 0;"
           "b1:;-v_fmac_f32_e32 v0, v4, v9;-v_fmac_f32_e32 v1, v4, v10;"
           "+v_dual_fmac_f32 v0, v9, v4 :: v_dual_fmac_f32 v1, v4, v10;"
           "b2:;v_mov_b32_e32 v0, 0;v_mov_b32_e32 v1, v0;"
           "b3:;v_mov_b32_e32 v0, 0;s_mov_b32 exec_lo, s0;v_mov_b32_e32 v1, 0;"
           "b4:;v_mov_b32_e32 v0, 0;s_waitcnt vmcnt(0);v_mov_b32_e32 v1, v2;");
}

static void forms_clauses(void **state)
{
    expect(*state, amd_form_clauses,
           "+s_clause 0x1;s_load_b32 s4, s[0:1], null;s_load_b32 s5, s[0:1], 0x8;"
           "s_load_b32 s6, s[2:3], null;"
           "+s_clause 0x2;global_load_b32 v0, v[8:9], off;global_load_u8 v1, v[8:9], off offset:4;"
           "global_load_b32 v2, v[8:9], off offset:8;global_store_b32 v[8:9], v3, off;"
           "ds_load_b32 v4, v9;ds_load_b32 v5, v9;");
}

static void inserts_delays(void **state)
{
    expect(*state, amd_insert_delays,
           "v_mov_b32_e32 v0, 0;v_mov_b32_e32 v1, 0;"
           "+s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(SALU_CYCLE_1);"
           "v_rcp_f32_e32 v2, v0;s_mov_b32 s0, 0;v_mov_b32_e32 v3, s0;"
           "+s_delay_alu instid0(TRANS32_DEP_1) | instid1(VALU_DEP_1);v_add_f32_e32 v4, v2, v3;"
           "ds_store_b32 v9, v9;v_mov_b32_e32 v5, v4;"
           "v_add_co_u32 v6, s2, v8, v9;v_nop;"
           "+s_delay_alu instid0(VALU_DEP_2);v_add_co_ci_u32_e64 v7, null, v8, v9, s2;");
    /* By the time that the first product is there, the second has had as long. */
    expect(*state, amd_insert_delays,
           "v_mul_f32_e32 v0, v8, v8;v_mul_f32_e32 v1, v9, v9;+s_delay_alu instid0(VALU_DEP_2);"
           "v_add_f32_e32 v0, v0, v8;v_add_f32_e32 v1, v1, v9;");
}

static void releases_vgprs(void **state)
{
    expect(*state, amd_release_vgprs,
           "v_mov_b32_e32 v96, 0;global_store_b32 v9, v96, s[0:1];s_cbranch_scc1 b2;"
           "b1:;+s_nop 0;+s_sendmsg sendmsg(MSG_DEALLOC_VGPRS);s_endpgm;"
           "b2:;scratch_store_b32 off, v0, off;s_endpgm;");
    expect(*state, amd_release_vgprs,
           "v_mov_b32_e32 v95, 0;global_store_b32 v9, v95, s[0:1];s_endpgm;");
}

#define SPARE_PAIR S(104)

typedef struct Machine {
    uint64_t pc;
    uint32_t spare[2];
    bool scc;
} Machine;

static void add_on_spare(Machine *machine, const AmdInst *inst)
{
    uint32_t *half = &machine->spare[inst->dst[0] - SPARE_PAIR];
    uint64_t sum =
        inst->src[1] == AMD_LITERAL ? inst->literal : amd_inline_value(inst->src[1], 32, false);
    sum += (uint64_t)*half + (inst->op == AMD_S_ADDC_U32 && machine->scc);
    *half = sum;
    machine->scc = sum >> 32;
}

/* Runs a branch's instructions, up to the first s_sleep, and returns that one's operand. */
static int32_t follow_branch(const AmdKernel *kernel, uint32_t word, bool *scc)
{
    const uint64_t base = UINT64_C(0x1ffff0000);
    Machine machine = {.pc = base + word * 4, .scc = *scc};
    for (;;) {
        AmdInst inst[2];
        word = (machine.pc - base) / 4;
        assert_true(word < kernel->code.count && machine.pc % 4 == 0);
        machine.pc +=
            amd_decode(gfx1100(), kernel->code.items + word, kernel->code.count - word, inst) * 4;
        if (inst->op == AMD_S_SLEEP) {
            *scc = machine.scc;
            return inst->immediate;
        }
        if (inst->op == AMD_S_GETPC_B64)
            memcpy(machine.spare, &machine.pc, sizeof machine.pc);
        else if (inst->op == AMD_S_SETPC_B64)
            memcpy(&machine.pc, machine.spare, sizeof machine.pc);
        else if (inst->op == AMD_S_BITCMP1_B32)
            machine.scc = machine.spare[0] & 1;
        else if (inst->op == AMD_S_BITSET0_B32)
            machine.spare[0] &= ~1u;
        else if (inst->encoding == AMD_SOP2)
            add_on_spare(&machine, inst);
        else if (inst->op == AMD_S_BRANCH || (inst->op == AMD_S_CBRANCH_SCC1) == machine.scc)
            machine.pc += (int64_t)inst->immediate * 4;
    }
}

static void branches_reach_any_distance(void **state)
{
    for (unsigned filler = INT16_MAX - 10; filler <= INT16_MAX + 1; filler++) {
        bool scc_is_live = filler % 2;
        AmdCode code = {.arena = *state, .chip = gfx1100(), .spare_pair = SPARE_PAIR};
        ARRAY_PUSH(code.arena, &code.blocks, (AmdCodeList){0});
        append(&code, amd_with_immediate(AMD_S_SLEEP, 0));
        if (!scc_is_live)
            append(&code, make(AMD_S_CMP_EQ_U32, AMD_NO_OPERAND, S(0), S(1), AMD_NO_OPERAND));
        append(&code, amd_with_immediate(AMD_S_CBRANCH_SCC1, 2));
        ARRAY_PUSH(code.arena, &code.blocks, (AmdCodeList){0});
        for (unsigned i = 0; i < filler; i++)
            append(&code, amd_with_immediate(AMD_S_SLEEP, i ? 9 : 1));
        ARRAY_PUSH(code.arena, &code.blocks, (AmdCodeList){0});
        append(&code, amd_with_immediate(AMD_S_SLEEP, 2));
        append(&code, amd_with_immediate(AMD_S_BRANCH, 0));
        AmdKernel kernel = {.compiled.signature = &(KernelSignature){0}};
        amd_assemble(&code, &kernel, code.arena);

        uint32_t last_branch = kernel.code.count;
        while (kernel.code.items[last_branch - 1] != kernel.code.items[0] + 2)
            last_branch--;
        for (int taken = 0; taken < 2; taken++) {
            bool scc = taken;
            assert_int_equal(follow_branch(&kernel, 2 - scc_is_live, &scc), 1 + taken);
            assert_int_equal(follow_branch(&kernel, last_branch, &scc), 0);
            assert_true(!scc_is_live || scc == taken);
        }
    }
}

static void assemble_bad_instruction(Job *job, void *data)
{
    AmdCode code = {.arena = arena_create(job), .chip = gfx1100()};
    ARRAY_PUSH(code.arena, &code.blocks, (AmdCodeList){0});
    append(&code, make(AMD_V_FMA_F32, V(0), S(0), S(1), S(2)));
    amd_assemble(&code, data, code.arena);
}

static void names_what_cannot_be_encoded(void **state)
{
    Job *job = ((Arena *)*state)->job;
    assert_false(job_run(job, assemble_bad_instruction, &(AmdKernel){0}));
    assert_non_null(strstr(diagnostics_text(&job->diagnostics), "v_fma_f32 v0, s0, s1, s2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(shrinks_vector_instructions),
        ARENA_TEST(shrinks_multiply_add),
        ARENA_TEST(shrinks_scalar_instructions),
        ARENA_TEST(counts_waits),
        ARENA_TEST(saves_waits),
        ARENA_TEST(counts_stores_and_whole_masks_on_gfx9),
        ARENA_TEST(waits_for_implicit_reads),
        ARENA_TEST(waits_round_loops),
        ARENA_TEST(merges_fences),
        ARENA_TEST(fixes_hazards),
        ARENA_TEST(pairs_for_dual_issue),
        ARENA_TEST(forms_clauses),
        ARENA_TEST(inserts_delays),
        ARENA_TEST(releases_vgprs),
        ARENA_TEST(branches_reach_any_distance),
        ARENA_TEST(names_what_cannot_be_encoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
