/* Random programs with loops: hazards against LLVM's recognizer, waits and dual issue against
 * simple models of the hardware. */
#include "fixture.h"

#include "amd/codegen/edits.h"

#define BLOCKS 6
#define OFF AMD_NO_OPERAND

/* An instruction and its spelling in LLVM's machine IR, where D, A and B are the numbers of its
 * result and first two sources. An operand that is given as v0 or s0 gets a random number. */
typedef struct Shape {
    AmdOp op;
    AmdOperand dst, src[3];
    const char *mir;
} Shape;

#define FLOAT_MODE ", implicit $mode, implicit $exec"

static const Shape shapes[] = {
    {AMD_V_ADD_F32, V(0), {V(0), V(0), OFF}, "$vgpr%D = V_ADD_F32_e32 $vgpr%A, $vgpr%B" FLOAT_MODE},
    {AMD_V_MOV_B32, V(0), {S(0), OFF, OFF}, "$vgpr%D = V_MOV_B32_e32 $sgpr%A, implicit $exec"},
    {AMD_V_SUB_F32, V(0), {V(0), V(0), OFF}, "$vgpr%D = V_SUB_F32_e32 $vgpr%A, $vgpr%B" FLOAT_MODE},
    {AMD_V_AND_B32,
     V(0),
     {V(0), V(0), OFF},
     "$vgpr%D = V_AND_B32_e32 $vgpr%A, $vgpr%B, implicit $exec"},
    {AMD_V_FMAC_F32,
     V(0),
     {V(0), V(0), V(0)},
     "$vgpr%D = V_FMAC_F32_e32 $vgpr%A, $vgpr%B, $vgpr%D" FLOAT_MODE},
    {AMD_V_CNDMASK_B32,
     V(0),
     {V(0), V(0), AMD_VCC},
     "$vgpr%D = V_CNDMASK_B32_e32 $vgpr%A, $vgpr%B, implicit $vcc, implicit $exec"},
    {AMD_V_RCP_F32, V(0), {V(0), OFF, OFF}, "$vgpr%D = V_RCP_F32_e32 $vgpr%A" FLOAT_MODE},
    {AMD_V_SQRT_F32, V(0), {S(0), OFF, OFF}, "$vgpr%D = V_SQRT_F32_e32 $sgpr%A" FLOAT_MODE},
    {AMD_V_CMPX_LT_I32,
     OFF,
     {V(0), V(0), OFF},
     "V_CMPX_LT_I32_nosdst_e32 $vgpr%A, $vgpr%B, implicit-def $exec, implicit $exec"},
    {AMD_V_PERMLANE64_B32,
     V(0),
     {V(0), OFF, OFF},
     "$vgpr%D = V_PERMLANE64_B32 $vgpr%A, implicit $exec"},
    {AMD_V_READFIRSTLANE_B32,
     S(0),
     {V(0), OFF, OFF},
     "$sgpr%D = V_READFIRSTLANE_B32 $vgpr%A, implicit $exec"},
    {AMD_V_READLANE_B32, S(0), {V(0), S(0), OFF}, "$sgpr%D = V_READLANE_B32 $vgpr%A, $sgpr%B"},
    {AMD_V_NOP, OFF, {OFF, OFF, OFF}, "V_NOP_e32 implicit $exec"},
    {AMD_S_MOV_B32, AMD_VCC, {S(0), OFF, OFF}, "$vcc_lo = S_MOV_B32 $sgpr%A"},
    {AMD_S_MOV_B32, AMD_EXEC, {S(0), OFF, OFF}, "$exec_lo = S_MOV_B32 $sgpr%A"},
    {AMD_S_MOV_B32, S(0), {AMD_EXEC, OFF, OFF}, "$sgpr%D = S_MOV_B32 $exec_lo"},
    {AMD_S_LOAD_B32,
     S(0),
     {S(20), AMD_NULL, OFF},
     "$sgpr%D = S_LOAD_DWORD_IMM $sgpr20_sgpr21, 0, 0"},
    {AMD_DS_LOAD_B32,
     V(0),
     {V(0), OFF, OFF},
     "$vgpr%D = DS_READ_B32_gfx9 $vgpr%A, 0, 0, implicit $exec"},
    {AMD_DS_STORE_B32,
     OFF,
     {V(0), V(0), OFF},
     "DS_WRITE_B32_gfx9 $vgpr%A, $vgpr%B, 0, 0, implicit $exec"},
    {AMD_GLOBAL_LOAD_B32,
     V(0),
     {V(0), OFF, S(20)},
     "$vgpr%D = GLOBAL_LOAD_DWORD_SADDR $sgpr20_sgpr21, $vgpr%A, 0, 0, implicit $exec"},
};

/* Each half of every gfx9 wait-state rule. */
static const Shape gfx9_shapes[] = {
    {AMD_V_READFIRSTLANE_B32,
     S(20),
     {V(0), OFF, OFF},
     "$sgpr%D = V_READFIRSTLANE_B32 $vgpr%A, implicit $exec"},
    {AMD_V_CMP_LT_I32,
     AMD_VCC,
     {V(0), V(0), OFF},
     "V_CMP_LT_I32_e32 $vgpr%A, $vgpr%B, implicit-def $vcc, implicit $exec"},
    {AMD_V_DIV_FMAS_F32,
     V(0),
     {V(0), V(0), V(0)},
     "$vgpr%D = V_DIV_FMAS_F32_e64 0, $vgpr%A, 0, $vgpr%B, 0, $vgpr%D, 0, 0, implicit "
     "$vcc" FLOAT_MODE},
    {AMD_S_SETREG_IMM32_B32,
     OFF,
     {AMD_LITERAL, OFF, OFF},
     "S_SETREG_IMM32_B32 0, 1, implicit-def $mode, implicit $mode"},
    {AMD_GLOBAL_STORE_B128,
     OFF,
     {V(0), V(12), S(20)},
     "GLOBAL_STORE_DWORDX4_SADDR $vgpr%A, $vgpr12_vgpr13_vgpr14_vgpr15, $sgpr20_sgpr21, 0, 0, "
     "implicit $exec"},
    {AMD_V_NOT_B32, V(13), {V(0), OFF, OFF}, "$vgpr%D = V_NOT_B32_e32 $vgpr%A, implicit $exec"},
    {AMD_V_READLANE_B32, S(0), {V(0), S(20), OFF}, "$sgpr%D = V_READLANE_B32 $vgpr%A, $sgpr%B"},
    {AMD_GLOBAL_LOAD_B32,
     V(0),
     {V(0), OFF, S(20)},
     "$vgpr%D = GLOBAL_LOAD_DWORD_SADDR $sgpr20_sgpr21, $vgpr%A, 0, 0, implicit $exec"},
    {AMD_S_LOAD_B32,
     S(21),
     {S(20), AMD_NULL, OFF},
     "$sgpr%D = S_LOAD_DWORD_IMM $sgpr20_sgpr21, 0, 0"},
    {AMD_S_LOAD_B32,
     S(0),
     {S(20), AMD_NULL, OFF},
     "$sgpr%D = S_LOAD_DWORD_IMM $sgpr20_sgpr21, 0, 0"},
};

/* What else a program holds. I is the immediate. */
static const Shape other_shapes[] = {
    {AMD_S_CBRANCH_SCC1, OFF, {OFF, OFF, OFF}, "S_CBRANCH_SCC1 %%bb.%I, implicit $scc"},
    {AMD_S_ENDPGM, OFF, {OFF, OFF, OFF}, "S_ENDPGM 0"},
    {AMD_S_NOP, OFF, {OFF, OFF, OFF}, "S_NOP %I"},
    {AMD_S_WAITCNT_DEPCTR, OFF, {OFF, OFF, OFF}, "S_WAITCNT_DEPCTR %I"},
    {AMD_V_MOV_B32, V(0), {V(0), OFF, OFF}, "$vgpr%D = V_MOV_B32_e32 $vgpr%A, implicit $exec"},
};

#define VARIED_REGISTERS 12

static AmdOperand vary(uint64_t *seed, AmdOperand operand)
{
    bool varies = operand == V(0) || operand == S(0);
    return varies ? operand + random_below(seed, VARIED_REGISTERS) : operand;
}

static const Shape *random_shape(const AmdChip *chip, uint64_t *seed)
{
    if (chip->generation == AMD_GFX9)
        return &gfx9_shapes[random_below(seed, COUNT_OF(gfx9_shapes))];
    return &shapes[random_below(seed, random_below(seed, 2) ? 8 : COUNT_OF(shapes))];
}

static AmdCode random_code(Arena *arena, const AmdChip *chip, uint64_t seed, bool has_loops)
{
    AmdCode code = {.arena = arena, .chip = chip};
    for (unsigned block = 0; block < BLOCKS; block++) {
        ARRAY_PUSH(arena, &code.blocks, (AmdCodeList){0});
        for (unsigned count = random_below(&seed, 12); count--;) {
            const Shape *shape = random_shape(chip, &seed);
            AmdOperand dst = vary(&seed, shape->dst), a = vary(&seed, shape->src[0]);
            AmdOperand b = vary(&seed, shape->src[1]);
            append(&code, make(shape->op, dst, a, b, shape->src[2] == V(0) ? dst : shape->src[2]));
        }
        unsigned least = has_loops ? 0 : block + 1;
        if (block == BLOCKS - 1)
            append(&code, amd_inst(AMD_S_ENDPGM));
        else if (random_below(&seed, 3))
            append(&code, amd_with_immediate(AMD_S_CBRANCH_SCC1,
                                             least + random_below(&seed, BLOCKS - least)));
    }
    return code;
}

static bool is_variant(AmdOperand operand, AmdOperand original)
{
    return operand >= original && operand < original + VARIED_REGISTERS;
}

static const char *spelling_among(const AmdInst *inst, const Shape *list, size_t count)
{
    for (const Shape *shape = list; shape < list + count; shape++)
        if (shape->op == inst->op && is_variant(inst->dst[0], shape->dst) &&
            is_variant(inst->src[0], shape->src[0]))
            return shape->mir;
    return NULL;
}

static const char *spelling_of(const AmdInst *inst)
{
    const char *mir = spelling_among(inst, shapes, COUNT_OF(shapes));
    mir = mir ? mir : spelling_among(inst, gfx9_shapes, COUNT_OF(gfx9_shapes));
    return mir ? mir : spelling_among(inst, other_shapes, COUNT_OF(other_shapes));
}

static void write_mir_inst(Buffer *mir, const AmdInst *inst)
{
    buffer_puts(mir, "    ");
    for (const char *at = spelling_of(inst); *at; at++) {
        if (*at != '%' || *++at == '%')
            buffer_putc(mir, *at);
        else if (*at == 'I')
            buffer_printf(mir, "%d", inst->immediate);
        else
            buffer_printf(mir, "%d",
                          (*at == 'D' ? inst->dst[0] : inst->src[*at - 'A']) % AMD_VGPR0);
    }
    buffer_putc(mir, '\n');
}

static void write_mir(Buffer *mir, const AmdCode *code)
{
    buffer_printf(mir, "---\nname: f%zu\nbody: |\n", mir->size);
    for (unsigned block = 0; block < BLOCKS; block++) {
        buffer_printf(mir, "  bb.%u:\n", block);
        ARRAY_FOREACH (const AmdCodeInst, item, &code->blocks.items[block])
            write_mir_inst(mir, &item->inst);
    }
    buffer_puts(mir, "...\n");
}

/* A letter for each instruction: 'w' for a wait, 'm' for a move of a VGPR, an s_nop's digit, and
 * '.' for the rest. Where both come, LLVM has the wait last, and we have it first so that it covers
 * the move too. */
#define SUMMARISE                                                              \
    "sed -n '/^body/,/^[.]/{ /successors/d; s/.*DEPCTR.*/w/p; s/.*S_NOP //p; " \
    "s/.*V_MOV_B32_e32 [a-z ]*.vgpr.*/m/p; s/^    .*[A-Z].*/./p; }' | tr -d '\\n' | sed s/mw/wm/g"

/* Without loops LLVM must add just what we do. With them there are several right answers, so it
 * gets our result and must add nothing. */
static void check_hazard_fixes(void **state, const AmdChip *chip, const char *some_fix)
{
    Buffer before = {.arena = *state}, after = {.arena = *state};
    for (unsigned seed = 0; seed < 400; seed++) {
        bool has_loops = seed % 2;
        AmdCode code = random_code(*state, chip, seed, has_loops);
        if (!has_loops)
            write_mir(&before, &code);
        amd_fix_hazards(&code);
        if (has_loops)
            write_mir(&before, &code);
        write_mir(&after, &code);
    }
    const char *theirs = run_llc(*state, chip, "-x mir -run-pass=post-RA-hazard-rec | " SUMMARISE,
                                 buffer_string(&before));
    assert_non_null(strstr(theirs, some_fix));
    assert_string_equal(run_tool(*state, SUMMARISE, buffer_string(&after)), theirs);
}

static void hazard_fixes_agree_with_llvm(void **state)
{
    check_hazard_fixes(state, gfx1100(), "w");
    check_hazard_fixes(state, amd_chip_named("gfx1150"), "m");
    check_hazard_fixes(state, gfx900(), "4");
}

/* A wave whose loads return as late as its waits allow. A value is a hash of how it was made. */
typedef struct Model {
    uint32_t values[AMD_NO_OPERAND];
    uint32_t trace;                 /* the sum of every result */
    ARRAY(AmdOperand) in_flight[3]; /* results of SMEM, DS and vector loads, oldest first */
} Model;

static void keep_in_flight(Model *model, unsigned queue, unsigned most)
{
    unsigned done = model->in_flight[queue].count - MIN(model->in_flight[queue].count, most);
    model->in_flight[queue].items += done;
    model->in_flight[queue].count -= done;
    model->in_flight[queue].capacity -= done;
}

static void expect_landed(const Model *model, AmdOperand operand, unsigned queues)
{
    for (unsigned queue = 0; queue < queues; queue++)
        for (unsigned i = 0; i < model->in_flight[queue].count; i++)
            assert_int_not_equal(model->in_flight[queue].items[i], operand);
}

static uint32_t evaluate(const Model *model, AmdInst inst)
{
    /* One order of the sources stands for both. */
    AmdOp twin = amd_ops[inst.op].twin;
    if (twin && (twin < inst.op || (twin == inst.op && inst.src[0] > inst.src[1])))
        amd_exchange_sources(&inst);
    AmdAccesses accesses;
    amd_accesses(gfx1100(), &inst, &accesses);
    uint32_t hash = inst.op;
    for (unsigned i = 0; i < accesses.read_count; i++) {
        expect_landed(model, accesses.reads[i].first, 3);
        hash = hash_u64((uint64_t)hash * 31 + model->values[accesses.reads[i].first]);
    }
    return hash;
}

static void step(Arena *arena, Model *model, const AmdCodeInst *item)
{
    const AmdInst *inst = &item->inst;
    if (inst->op == AMD_S_WAITCNT) {
        AmdWaitCounts counts = amd_unpack_waitcnt(gfx1100(), inst->immediate);
        keep_in_flight(model, 0, counts.lgkm ? UINT32_MAX : 0);
        keep_in_flight(model, 1, counts.lgkm);
        keep_in_flight(model, 2, counts.vm);
        return;
    }
    uint32_t results[2];
    for (unsigned half = 0; half < amd_code_width(item); half++)
        results[half] = evaluate(model, item[half].inst);
    for (unsigned half = 0; half < amd_code_width(item); half++) {
        AmdAccesses accesses;
        amd_accesses(gfx1100(), &item[half].inst, &accesses);
        for (unsigned i = 0; i < accesses.write_count; i++) {
            expect_landed(model, accesses.writes[i].first, amd_is_vmem(inst) ? 2 : 3);
            model->values[accesses.writes[i].first] = results[half];
        }
        model->trace += results[half];
    }
    if (amd_has(inst, AMD_OP_LOAD | AMD_OP_STORE))
        ARRAY_PUSH(arena, &model->in_flight[(inst->encoding >= AMD_DS) + amd_is_vmem(inst)],
                   inst->dst[0]);
}

static uint32_t run_random_path(const AmdCode *code, uint64_t seed)
{
    Model model = {0};
    for (unsigned i = 0; i < COUNT_OF(model.values); i++)
        model.values[i] = i;
    for (uint32_t block = 0, next; block < code->blocks.count; block = next) {
        const AmdCodeList *list = &code->blocks.items[block];
        for (uint32_t i = 0; i < list->count; i += amd_code_width(&list->items[i]))
            step(code->arena, &model, &list->items[i]);
        bool branches = list->count && amd_has(&ARRAY_LAST(list).inst, AMD_OP_BRANCH);
        next = branches && random_below(&seed, 2) ? (uint32_t)ARRAY_LAST(list).inst.immediate
                                                  : block + 1;
    }
    return model.trace;
}

static void waits_suffice_and_pairs_keep_meaning(void **state)
{
    unsigned halves = 0;
    for (unsigned seed = 0; seed < 500; seed++) {
        AmdCode code = random_code(*state, gfx1100(), seed, true);
        amd_insert_waits(&code, false);
        uint32_t traces[8];
        for (unsigned path = 0; path < COUNT_OF(traces); path++)
            traces[path] = run_random_path(&code, path);
        amd_pair_dual_issue(&code);
        for (unsigned path = 0; path < COUNT_OF(traces); path++)
            assert_int_equal(run_random_path(&code, path), traces[path]);
        ARRAY_FOREACH (const AmdCodeList, block, &code.blocks)
            ARRAY_FOREACH (const AmdCodeInst, item, block)
                halves += item->inst.encoding == AMD_VOPD;
    }
    assert_true(halves > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(hazard_fixes_agree_with_llvm),
        ARENA_TEST(waits_suffice_and_pairs_keep_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
