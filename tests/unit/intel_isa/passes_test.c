/* The CFG builder, and the passes over finished code, on small programs in iga64's syntax. */
#include "intel/isa/cfg.h"
#include "unit/intel_isa/fixture.h"

#define WORK "mov (8|M0) r2.0<1>:d 0:d\n"
#define END "send.ts (8|M0) null r127 null 0x0 0x02000010 {EOT}\n"
#define LOAD(to, from) "send.dc1 (8|M0) r" #to " r" #from " null 0x0 0x02106EFE\n"
#define COPY(to, from) "mov (8|M0) r" #to ".0<1>:d r" #from ".0<8;8,1>:d\n"

static IntelCfg cfg_of(Arena *arena, const Decoded *decoded)
{
    return intel_cfg_build(arena, decoded->insts.items, decoded->offsets.items,
                           decoded->insts.count);
}

/* `wanted` has each block's first instruction, and its successors after '>'. */
static void expect_cfg(Arena *arena, const char *text, const char *wanted)
{
    Decoded decoded =
        decode_all(arena, INTEL_XE_LP, iga_assemble(arena, INTEL_XE_LP, "-Xautocompact", text));
    IntelCfg cfg = cfg_of(arena, &decoded);
    Buffer found = {.arena = arena};
    uint32_t *preds_seen = ARENA_ZEROED(arena, uint32_t, cfg.blocks.count);
    ARRAY_FOREACH (const IntelBlock, block, &cfg.blocks) {
        buffer_printf(&found, "%s%u", found.size ? " " : "", block->first);
        ARRAY_FOREACH (const uint32_t, succ, &block->succs) {
            buffer_printf(&found, ">%u", cfg.blocks.items[*succ].first);
            assert_int_equal(cfg.blocks.items[*succ].preds.items[preds_seen[*succ]++],
                             block - cfg.blocks.items);
        }
    }
    for (uint32_t id = 0; id < cfg.blocks.count; id++)
        assert_int_equal(preds_seen[id], cfg.blocks.items[id].preds.count);
    assert_string_equal(buffer_string(&found), wanted);
}

static void cfg_of_choices(void **state)
{
    expect_cfg(*state, WORK END, "0");
    expect_cfg(*state, "(f0.0) if (8|M0) A A\n" WORK "A:\nendif (8|M0) B\nB:\n" END, "0>1>2 1>2 2");
    expect_cfg(*state, "(f0.0) if (8|M0) A A\nA:\nendif (8|M0) B\nB:\n" END, "0>1 1");
    expect_cfg(*state,
               "(f0.0) if (8|M0) A B\n" WORK "else (8|M0) B B\nA:\n" WORK
               "B:\nendif (8|M0) C\nC:\n" END,
               "0>1>3 1>4 3>4 4");
    expect_cfg(*state, "(W&f0.0) jmpi A\n" WORK "(W) jmpi B\nA:\n" WORK "B:\n" END,
               "0>1>3 1>4 3>4 4");
    expect_cfg(*state,
               "(f0.0) goto (8|M0) A A\ngoto (8|M0) A B\nA:\njoin (8|M0) B\n" WORK
               "B:\njoin (8|M0) C\nC:\n" END,
               "0>1>2 1>4 2>4 4");
    expect_cfg(*state, "call (8|M0) r3.0 F\n" END "F:\n(f0.0) ret (8|M0) r3.0\nret (8|M0) r3.0\n",
               "0>1>2 1 2>3 3");
}

static void cfg_of_loops(void **state)
{
    expect_cfg(*state, WORK "A:\n" WORK "(f0.0) while (8|M0) A\n" END, "0>1 1>1>3 3");
    expect_cfg(*state,
               "A:\n(f0.0) break (8|M0) W W\n(f0.1) cont (8|M0) W W\n" WORK
               "W:\nwhile (8|M0) A\n" END,
               "0>1>4 1>2>3 2>3 3>0 4");
    expect_cfg(*state,
               "A:\n" WORK "B:\n(f0.0) if (8|M0) E E\nbreak (8|M0) E W\nE:\nendif (8|M0) W\n"
               "W:\nwhile (8|M0) B\n(f1.0) while (8|M0) A\n" END,
               "0>1 1>2>3 2>5 3>1 5>0>6 6");
}

static void cfg_nests_to_any_depth(void **state)
{
    enum {
        DEPTH = 50000
    };
    Decoded decoded = {0};
    for (int32_t i = 0; i < 2 * DEPTH; i++) {
        int32_t distance = (2 * (DEPTH - i) - 1) * INTEL_MAX_INST_BYTES;
        IntelInst inst = {
            .op = i < DEPTH ? INTEL_IF : INTEL_ENDIF, .jip = distance, .uip = distance};
        ARRAY_PUSH(*state, &decoded.insts, inst);
        ARRAY_PUSH(*state, &decoded.offsets, (uint32_t)i * INTEL_MAX_INST_BYTES);
    }
    IntelCfg cfg = cfg_of(*state, &decoded);
    assert_int_equal(cfg.blocks.count, 2 * DEPTH);
    assert_int_equal(ARRAY_LAST(&cfg.blocks).preds.items[0], 0);
}

static void build_stray_branch(Job *job, void *data)
{
    (void)data;
    const IntelInst insts[] = {{.op = INTEL_JMPI, .jip = 8}, {.op = INTEL_NOP}};
    intel_cfg_build(arena_create(job), insts, (const uint32_t[]){0, 16}, 2);
}

static void cfg_refuses_a_stray_branch(void **state)
{
    Job *job = ((Arena *)*state)->job;
    assert_false(job_run(job, build_stray_branch, NULL));
    assert_non_null(strstr(diagnostics_text(&job->diagnostics), "leads to no instruction"));
}

/* `wanted` has each instruction's mnemonic, with its targets' indices or its options. */
static void expect_resolved(Arena *arena, IntelGeneration generation, const char *text,
                            const char *wanted)
{
    IntelCode code = code_of(arena, generation, text);
    intel_resolve_dependencies(&code, false);
    Buffer found = {.arena = arena};
    ARRAY_FOREACH (const IntelCodeInst, item, &code.insts) {
        Buffer line = {.arena = arena};
        intel_print(&line, code.chip, &item->inst, 0);
        const char *options = strchr(buffer_string(&line), '{');
        buffer_printf(&found, "%s%s%s", found.size ? " " : "", intel_ops[item->inst.op].name,
                      options ? options : "");
        if (intel_is_branch(&item->inst))
            buffer_printf(&found, ">%d", item->inst.jip);
        else if (item->inst.op == INTEL_SYNC && item->inst.function)
            buffer_printf(&found, "(%x)", item->inst.src[0].bits);
    }
    assert_string_equal(buffer_string(&found), wanted);
}

static void only_needed_distances_are_set(void **state)
{
    expect_resolved(*state, INTEL_XE_LP,
                    COPY(2, 9) COPY(3, 9) COPY(4, 2) COPY(5, 2) COPY(9, 8) COPY(9, 4) END,
                    "mov mov mov{@2} mov mov mov{@3} send{EOT,@1}");
    expect_resolved(*state, INTEL_XE_LP,
                    "mov (1|M0) r2.1<1>:d 0:d\nmov (1|M0) r2.2<1>:d r2.0<0;1,0>:d\n"
                    "mov (1|M0) r2.3<1>:d r2.1<0;1,0>:d\n" END,
                    "mov mov mov{@2} send{EOT,@1}");
    expect_resolved(*state, INTEL_XE_LP,
                    COPY(3, 9) WORK WORK WORK WORK WORK WORK WORK WORK WORK COPY(4, 3) END,
                    "mov mov mov mov mov mov mov mov mov mov mov{@7} send{EOT,@1}");
    expect_resolved(*state, INTEL_XE_LP,
                    "or (1|M0) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x80:uw\n" WORK WORK
                    "mov (8|M0) r3.0<1>:d r[a0.0]<1,0>:d\n" WORK END,
                    "or{@1} mov{@1} mov mov{@1} mov{@1} send{EOT,@1}");
}

static void tokens_are_awaited_once(void **state)
{
    expect_resolved(*state, INTEL_XE_LP, LOAD(4, 3) COPY(3, 9) COPY(5, 4) COPY(6, 4) END,
                    "send{$0} mov{$0.src} mov{$0.dst} mov send{EOT,@1}");
    expect_resolved(*state, INTEL_XE_LP, COPY(5, 4) LOAD(4, 3) LOAD(6, 4) LOAD(7, 3) END,
                    "mov send{@1,$0} send{$0} send{$1} sync(3) send{EOT}");
}

static void waits_cross_branches_and_back_edges(void **state)
{
    expect_resolved(*state, INTEL_XE_LP,
                    "A:\n" COPY(5, 4) LOAD(4, 3) "(W&f0.0) jmpi A\n" COPY(6, 4) END,
                    "mov{@2,$0.dst} send{@1,$0} jmpi>0 mov{$0.dst} send{EOT,@1}");
    expect_resolved(
        *state, INTEL_XE_LP,
        LOAD(4, 3) "(f0.0) if (8|M0) A A\n" COPY(5, 4)
            COPY(6, 4) "(W) " COPY(7, 4) "A:\nendif (8|M0) B\nB:\n" COPY(8, 4) END,
        "send{$0} csel if>6 mov{$0.dst} mov mov{$0.dst} endif>7 mov{@2,$0.dst} send{EOT,@1}");
}

static void errata_are_worked_round(void **state)
{
    expect_resolved(*state, INTEL_XE_LP, "A:\n(f0.0) break (8|M0) W W\nW:\nwhile (8|M0) A\n" END,
                    "csel{@2} break>3 csel{@2} while>0 send{EOT,@2}");
#define GEN9_END "send (8|M0) null r127 0x27 0x02000010 {EOT}\n"
#define COMPARE(flag) "cmp (8|M0) (eq)" #flag " null<1>:d r2.0<8;8,1>:d 0:d\n"
    expect_resolved(
        *state, INTEL_GEN9,
        "or (1|M0) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x80:uw\n" COMPARE(f0 .0) "(f0.0) " WORK GEN9_END,
        "or{Switch} cmp mov send{EOT}");
    expect_resolved(*state, INTEL_GEN9,
                    COMPARE(f0 .0) COMPARE(f1 .1) "(W&f0.0) jmpi A\n(f1.1) " WORK "A:\n" GEN9_END,
                    "cmp cmp jmpi>4 mov mov send{EOT}");
}

static void assembling_compacts_and_resolves(void **state)
{
    IntelCode code =
        code_of(*state, INTEL_XE_LP,
                "A:\n" COPY(2, 3) "(W) mov (1|M0) r4.0<1>:ud 0x0:ud\n(W&f0.0) jmpi A\n" END);
    code.insts.items[1].address_kind = INTEL_GLOBAL_HIGH;
    code.insts.items[1].address_index = 7;
    IntelKernel kernel = {.code.arena = *state};
    intel_assemble(&code, &kernel, true, true);
    Decoded decoded = decode_all(*state, INTEL_XE_LP, kernel.code);
    assert_memory_equal(decoded.offsets.items, ((uint32_t[]){0, 8, 24, 40}), 4 * sizeof(uint32_t));
    assert_int_equal(decoded.insts.items[2].jip, -24);
    assert_int_equal(kernel.fixups.count, 1);
    assert_memory_equal(kernel.fixups.items, (&(IntelAddressFixup){8, INTEL_GLOBAL_HIGH, 7}),
                        sizeof(IntelAddressFixup));
    assert_int_equal(kernel.compiled.stats.instructions, 4);
    assert_int_equal(kernel.compiled.stats.code_bytes, 56);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(cfg_of_choices),
        ARENA_TEST(cfg_of_loops),
        ARENA_TEST(cfg_nests_to_any_depth),
        ARENA_TEST(cfg_refuses_a_stray_branch),
        ARENA_TEST(only_needed_distances_are_set),
        ARENA_TEST(tokens_are_awaited_once),
        ARENA_TEST(waits_cross_branches_and_back_edges),
        ARENA_TEST(errata_are_worked_round),
        ARENA_TEST(assembling_compacts_and_resolves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
