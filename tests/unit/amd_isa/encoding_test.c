/* The encoder, the decoder and the printer, held against LLVM's assembler. */
#include "fixture.h"

#include "base/array.h"

#include <stdlib.h>

#define SAMPLES_OF_A_FORM 12
#define ATTEMPTS_FOR_A_FORM 2000

typedef struct Sample {
    AmdInst inst[2];
} Sample;

typedef ARRAY(Sample) Samples;

/* What follows a VALU instruction's own words. */
typedef enum Extension {
    PLAIN,
    WITH_DPP,
    WITH_SDWA,
    EXTENSION_COUNT
} Extension;

/* Between them they have every opcode in every column. */
static const char *const representatives[] = {"gfx900", "gfx906", "gfx1100", "gfx1150"};

static bool one_in(uint64_t *seed, uint32_t chances)
{
    return !random_below(seed, chances);
}

static AmdOperand random_scalar(uint64_t *seed, bool or_constant)
{
    switch (random_below(seed, or_constant ? 8 : 4)) {
    case 0:
        return AMD_VCC;
    case 1:
        return random_below(seed, AMD_INLINE_ZERO);
    case 2:
    case 3:
        return random_below(seed, AMD_VCC) & ~3u;
    case 4:
        return AMD_LITERAL;
    case 5:
        return AMD_INLINE_FIRST_FLOAT + random_below(seed, 9);
    default:
        return AMD_INLINE_ZERO + random_below(seed, 128);
    }
}

/* Of about the right kind, but not always legal. */
static AmdOperand random_operand(uint64_t *seed, AmdOperandInfo info)
{
    if (!info.kind || one_in(seed, 8))
        return AMD_NO_OPERAND;
    if (info.kind == AMD_KIND_LITERAL)
        return AMD_LITERAL;
    if (info.kind == AMD_KIND_VGPR || (info.kind == AMD_KIND_ANY && one_in(seed, 2)))
        return V(random_below(seed, one_in(seed, 2) ? 128 : 256));
    return random_scalar(seed, info.kind == AMD_KIND_ANY || info.kind == AMD_KIND_SCALAR);
}

static uint32_t sometimes(uint64_t *seed, uint32_t limit)
{
    return one_in(seed, 4) ? random_below(seed, limit) : 0;
}

static void add_random_modifiers(uint64_t *seed, AmdInst *inst)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    /* Dot products and matrix instructions each take only some of the packed modifiers. */
    bool takes_all = !strncmp(info->name, "v_pk_", 5) || amd_has(inst, AMD_OP_MIXED);
    if (inst->encoding == AMD_VOP3P && !takes_all)
        return;
    inst->neg = sometimes(seed, 8);
    inst->abs = sometimes(seed, 8);
    /* LLVM has no syntax for these on a 64-bit operand's literal. */
    for (unsigned i = 0; i < 3; i++)
        if (inst->src[i] == AMD_LITERAL && info->src[i].dwords == 2)
            inst->neg = inst->abs = 0;
    inst->opsel = sometimes(seed, 16);
    /* Nor for the high half of a scalar in these. */
    if ((amd_has(inst, AMD_OP_TIED) || inst->op == AMD_V_CNDMASK_B16) &&
        !(amd_is_vgpr(inst->src[0]) && amd_is_vgpr(inst->src[1])))
        inst->opsel &= ~3;
    inst->omod = sometimes(seed, 4);
    inst->flags = sometimes(seed, 2) * AMD_CLAMP;
    if (inst->encoding == AMD_VOP3P) {
        inst->neg_hi = sometimes(seed, 8);
        inst->opsel_hi = random_below(seed, 8) | (info->src[2].kind ? 0 : 4);
    }
}

static void add_random_dpp(uint64_t *seed, AmdInst *inst)
{
    inst->flags |= sometimes(seed, 4) * AMD_DPP_BOUND_CTRL;
    if (one_in(seed, 2)) {
        inst->flags |= AMD_DPP8;
        inst->immediate = random_below(seed, 1 << 24);
    } else {
        inst->flags |= AMD_DPP16;
        inst->immediate = AMD_DPP_ROW_SHL - 32 + random_below(seed, 160);
        inst->dpp_masks = random_below(seed, 256);
    }
}

static void add_random_sdwa(uint64_t *seed, AmdInst *inst)
{
    inst->flags |= AMD_SDWA;
    if (inst->encoding != AMD_VOPC) {
        inst->sdwa.dst_select = random_below(seed, 8);
        inst->sdwa.dst_unused = random_below(seed, 4);
    }
    for (unsigned i = 0; i < 2 && amd_ops[inst->op].src[i].kind; i++)
        inst->sdwa.src_select[i] = random_below(seed, 16);
}

static AmdInst random_inst(uint64_t *seed, AmdOp op, AmdEncoding encoding, Extension extension)
{
    const AmdOpInfo *info = &amd_ops[op];
    AmdInst inst = amd_inst(op);
    inst.encoding = encoding;
    bool has_half = false, has_literal = false;
    for (unsigned i = 0; i < 2; i++)
        inst.dst[i] = random_operand(seed, info->dst[i]);
    for (unsigned i = 0; i < 4; i++) {
        inst.src[i] = random_operand(seed, info->src[i]);
        has_half |= info->src[i].is_half || amd_has(&inst, AMD_OP_MIXED);
        has_literal |= inst.src[i] == AMD_LITERAL;
    }
    if (has_literal)
        inst.literal = random_below(seed, has_half ? UINT16_MAX : UINT32_MAX);
    if (amd_has(&inst, AMD_OP_TIED))
        inst.src[2] = inst.dst[0];
    if (encoding == AMD_SOPK && info->dst[0].kind && info->src[0].kind)
        inst.src[0] = inst.dst[0];
    if (encoding == AMD_MUBUF && amd_has(&inst, AMD_OP_ATOMIC) && one_in(seed, 2))
        inst.dst[0] = inst.src[1];

    if (amd_is_valu(&inst)) {
        add_random_modifiers(seed, &inst);
        if (extension == WITH_DPP)
            add_random_dpp(seed, &inst);
        if (extension == WITH_SDWA)
            add_random_sdwa(seed, &inst);
    } else if (encoding >= AMD_SMEM) {
        inst.flags = sometimes(seed, 64) * AMD_GLC | sometimes(seed, 2) * AMD_GLC;
        inst.flags |= sometimes(seed, 2) * AMD_NO_IMMEDIATE;
        inst.immediate = (int32_t)sign_extend(sometimes(seed, 1 << 22), 10 + sometimes(seed, 13));
    } else if (amd_has(&inst, AMD_OP_BRANCH | AMD_OP_SIGNED)) {
        inst.immediate = (int16_t)random_below(seed, 1 << 16);
    } else if (amd_has(&inst, AMD_OP_IMMEDIATE)) {
        inst.immediate = random_below(seed, 1 << (4 << random_below(seed, 3)));
    }
    return inst;
}

/* `second` is a VOPD's other half. */
static void sample_form(Arena *arena, const AmdChip *chip, Samples *samples, AmdOp op,
                        AmdEncoding encoding, Extension extension, AmdOp second)
{
    uint64_t seed = samples->count;
    unsigned found = 0;
    for (unsigned i = 0; found < SAMPLES_OF_A_FORM && (i < ATTEMPTS_FOR_A_FORM || !found); i++) {
        if (i > 1000 * ATTEMPTS_FOR_A_FORM)
            fail_msg("%s is never legal in encoding %d", amd_ops[op].name, encoding);
        Sample sample = {{random_inst(&seed, op, encoding, extension)}};
        if (second) {
            sample.inst[1] = random_inst(&seed, second, encoding, PLAIN);
            if (sample.inst[0].literal && sample.inst[1].literal)
                sample.inst[1].literal = sample.inst[0].literal;
        }
        if (amd_is_legal(chip, sample.inst)) {
            ARRAY_PUSH(arena, samples, sample);
            found++;
        }
    }
}

static bool has_extension(const AmdChip *chip, AmdOp op, AmdEncoding encoding, Extension extension)
{
    uint32_t properties = amd_ops[op].properties;
    if (extension == PLAIN || !(properties & AMD_OP_DPP))
        return extension == PLAIN;
    if (chip->generation != AMD_GFX9)
        return extension == WITH_DPP;
    return extension == WITH_DPP ? encoding <= AMD_VOP2
                                 : encoding <= AMD_VOPC && !(properties & AMD_OP_TIED);
}

static Samples sample_everything(Arena *arena, const AmdChip *chip)
{
    Samples samples = {0};
    for (AmdOp op = 1; op < AMD_OP_COUNT; op++) {
        if (!amd_chip_has_op(chip, op))
            continue;
        AmdEncoding shortest = amd_shortest_encoding(chip, op);
        bool has_long = shortest >= AMD_VOP1 && shortest <= AMD_VOPC &&
                        !(amd_ops[op].properties & AMD_OP_SHORT_ONLY);
        for (Extension extension = PLAIN; extension < EXTENSION_COUNT; extension++) {
            if (has_extension(chip, op, shortest, extension))
                sample_form(arena, chip, &samples, op, shortest, extension, AMD_NO_OP);
            if (has_long && has_extension(chip, op, AMD_VOP3, extension))
                sample_form(arena, chip, &samples, op, AMD_VOP3, extension, AMD_NO_OP);
        }
        bool leads = chip->generation == AMD_GFX11 && amd_dual_number(op) < AMD_DUAL_X_NUMBERS;
        for (AmdOp y = 1; leads && y < AMD_OP_COUNT; y++)
            if (amd_dual_number(y) != AMD_NOT_DUAL)
                sample_form(arena, chip, &samples, op, AMD_VOPD, PLAIN, y);
    }
    return samples;
}

static char *text_of(Arena *arena, const AmdChip *chip, const AmdInst *inst)
{
    Buffer text = {.arena = arena};
    amd_print(&text, chip, inst, NULL);
    return buffer_string(&text);
}

static void check_every_form(void **state, const AmdChip *chip)
{
    Samples samples = sample_everything(*state, chip);
    Buffer source = {.arena = *state};
    ARRAY_FOREACH (Sample, sample, &samples) {
        amd_print(&source, chip, sample->inst, NULL);
        buffer_putc(&source, '\n');
    }
    const char *listing = run_llvm_mc(*state, chip, "", buffer_string(&source));
    unsigned mismatches = 0;
    ARRAY_FOREACH (Sample, sample, &samples) {
        uint32_t ours[AMD_MAX_INST_WORDS], theirs[AMD_MAX_INST_WORDS];
        unsigned count = amd_encode(chip, sample->inst, ours);
        Sample decoded = {0};
        if (next_encoding(&listing, theirs) != count || memcmp(ours, theirs, count * 4) != 0 ||
            amd_decode(chip, theirs, count, decoded.inst) != count ||
            memcmp(&decoded, sample, sizeof decoded) != 0) {
            print_error("differs: %s\n", text_of(*state, chip, sample->inst));
            mismatches++;
        }
        assert_int_equal(amd_decode(chip, ours, count - 1, decoded.inst), 0);
    }
    assert_int_equal(mismatches, 0);
}

/* Mostly zeroes, as unused fields must be. */
static uint32_t sparse_word(uint64_t *seed)
{
    uint32_t word = random_below(seed, UINT32_MAX);
    return word & random_below(seed, UINT32_MAX);
}

static void check_random_words(void **state, const AmdChip *chip)
{
    Buffer bytes = {.arena = *state};
    uint64_t seed = 1;
    unsigned decoded = 0;
    for (unsigned i = 0; i < 30000; i++) {
        uint32_t words[AMD_MAX_INST_WORDS];
        for (unsigned j = 0; j < AMD_MAX_INST_WORDS; j++)
            words[j] = sparse_word(&seed);
        words[0] |= random_below(&seed, 64) << 26;
        AmdInst inst[2];
        unsigned count = amd_decode(chip, words, COUNT_OF(words), inst);
        for (unsigned j = 0; j < count * 4; j++)
            buffer_printf(&bytes, "%d%c", ((uint8_t *)words)[j], j + 1 < count * 4 ? ' ' : '\n');
        decoded += count > 0;
    }
    assert_true(decoded > 5000);
    const char *listing = run_llvm_mc(*state, chip, "-disassemble", buffer_string(&bytes));
    for (uint32_t words[AMD_MAX_INST_WORDS]; next_encoding(&listing, words);)
        decoded--;
    assert_int_equal(decoded, 0);
}

static void every_form_assembles_and_decodes_to_the_same(void **state)
{
    for (size_t i = 0; i < COUNT_OF(representatives); i++)
        check_every_form(state, amd_chip_named(representatives[i]));
}

static void random_words_decode_only_to_what_llvm_knows(void **state)
{
    for (size_t i = 0; i < COUNT_OF(representatives); i++)
        check_random_words(state, amd_chip_named(representatives[i]));
}

static AmdInst at_offset(AmdInst inst, int32_t offset)
{
    inst.immediate = offset;
    return inst;
}

static AmdInst dual(AmdOp op, AmdOperand dst, AmdOperand a, AmdOperand b, uint32_t literal)
{
    AmdInst inst = make(op, dst, a, b, AMD_NO_OPERAND);
    inst.encoding = AMD_VOPD;
    inst.literal = literal;
    return inst;
}

static void expect_refusals(void **state, const AmdChip *chip, const Sample *cases, size_t count)
{
    Buffer source = {.arena = *state};
    for (size_t i = 0; i < count; i++) {
        uint32_t words[AMD_MAX_INST_WORDS];
        assert_int_equal(amd_encode(chip, cases[i].inst, words), 0);
        buffer_printf(&source, "%s\n", text_of(*state, chip, cases[i].inst));
    }
    const char *errors = run_llvm_mc(*state, chip, "2>&1 | grep -c error:", buffer_string(&source));
    assert_string_equal(errors, arena_printf(*state, "%zu\n", count));
}

static void refuses_what_llvm_refuses(void **state)
{
    const AmdOperand off = AMD_NO_OPERAND, literal = AMD_LITERAL;
    const Sample cases[] = {
        {{make(AMD_V_FMA_F32, V(0), S(0), S(1), S(2))}},
        {{make(AMD_V_FMA_F32, V(0), S(0), S(1), literal)}},
        {{make(AMD_V_DIV_FMAS_F32, V(0), S(0), S(1), V(1))}},
        {{make(AMD_V_LSHLREV_B64, V(0), S(0), S(2), off)}},
        {{make(AMD_V_ADD_F32, V(0), V(1), S(0), off)}},
        {{make(AMD_V_ADD_F16, V(128), V(1), V(2), off)}},
        {{make(AMD_V_ADD_F64, V(255), V(0), V(2), off)}},
        {{make(AMD_V_CMP_LT_F32, S(0), V(0), V(2), off)}},
        {{make(AMD_V_READLANE_B32, S(0), V(0), literal, off)}},
        {{make(AMD_S_MOV_B32, S(0), V(0), off, off)}},
        {{make(AMD_S_MOV_B64, S(1), S(2), off, off)}},
        {{make(AMD_S_LOAD_B128, S(2), S(0), AMD_NULL, off)}},
        {{at_offset(make(AMD_S_LOAD_B32, S(2), S(0), AMD_NULL, off), 1 << 20)}},
        {{at_offset(make(AMD_GLOBAL_LOAD_B32, V(0), V(0), off, off), 4096)}},
        {{at_offset(make(AMD_SCRATCH_LOAD_B32, V(0), V(0), off, off), -4097)}},
        {{at_offset(make(AMD_FLAT_LOAD_B32, V(0), V(0), off, off), -4)}},
        {{at_offset(make(AMD_DS_LOAD_B32, V(0), V(0), off, off), 65536)}},
        {{make(AMD_GLOBAL_ATOMIC_ADD_U32, V(0), V(0), V(2), off)}},
        {{dual(AMD_V_ADD_F32, V(0), literal, V(0), 100),
          dual(AMD_V_ADD_F32, V(1), literal, V(1), 99)}},
        {{dual(AMD_V_ADD_F32, V(0), V(0), V(0), 0), dual(AMD_V_ADD_F32, V(2), V(1), V(1), 0)}},
        {{dual(AMD_V_ADD_F32, V(0), V(0), V(0), 0), dual(AMD_V_ADD_F32, V(1), V(4), V(1), 0)}},
        {{dual(AMD_V_AND_B32, V(0), V(0), V(0), 0), dual(AMD_V_AND_B32, V(1), V(1), V(1), 0)}},
    };
    expect_refusals(state, gfx1100(), cases, COUNT_OF(cases));
}

static AmdInst long_form(AmdInst inst)
{
    inst.encoding = AMD_VOP3;
    return inst;
}

static void refuses_what_llvm_refuses_for_gfx9(void **state)
{
    const AmdOperand off = AMD_NO_OPERAND, literal = AMD_LITERAL;
    const Sample cases[] = {
        {{make(AMD_V_FMA_F32, V(0), S(0), S(1), V(2))}},
        {{make(AMD_V_FMA_F32, V(0), V(0), V(1), literal)}},
        {{make(AMD_V_DIV_FMAS_F32, V(0), S(0), V(1), V(1))}},
        {{make(AMD_V_CNDMASK_B32, V(0), S(0), V(1), AMD_VCC)}},
        {{make(AMD_V_MADAK_F32, V(0), S(0), V(1), literal)}},
        {{make(AMD_V_FMAC_F32, V(0), V(1), V(2), V(0))}},
        {{make(AMD_V_XOR3_B32, V(0), V(1), V(2), V(0))}},
        {{make(AMD_V_ADD_CO_U32, V(0), V(1), V(2), off)}},
        {{long_form(make(AMD_V_CMP_LT_F32, S(1), V(0), V(2), off))}},
        {{make(AMD_V_WRITELANE_B32, V(0), S(0), S(1), off)}},
        {{make(AMD_S_LOAD_B128, S(100), S(0), AMD_NULL, off)}},
        {{make(AMD_SCRATCH_LOAD_B32, V(0), V(0), off, S(0))}},
    };
    expect_refusals(state, gfx900(), cases, COUNT_OF(cases));
}

/* An erratum that LLVM's allocator knows and its assembler doesn't. */
static void wide_product_stays_off_its_factors(void **state)
{
    (void)state;
    for (AmdOp op = AMD_V_MAD_U64_U32; op <= AMD_V_MAD_I64_I32; op++) {
        AmdInst overlapping = make(op, V(0), V(4), V(1), V(2)),
                apart = make(op, V(0), V(4), V(5), V(2));
        assert_false(amd_is_legal(gfx1100(), &overlapping));
        assert_true(amd_is_legal(gfx1100(), &apart));
    }
}

static void inline_constants_read_back(void **state)
{
    (void)state;
    for (unsigned operand = 0; operand < AMD_VGPR0; operand++)
        for (unsigned bits = 16; amd_is_inline_constant(operand) && bits <= 64; bits *= 2)
            assert_int_equal(amd_inline_constant(amd_inline_value(operand, bits, true), bits, true),
                             operand);
    assert_int_equal(amd_inline_constant(65, 32, false), AMD_LITERAL);
    assert_int_equal(amd_inline_constant(UINT32_MAX, 64, false), AMD_LITERAL);
    assert_int_equal(amd_inline_constant(0x3c00, 16, false), AMD_LITERAL);
    assert_int_equal(amd_inline_constant(0x3f800000, 32, false), AMD_INLINE_FIRST_FLOAT + 2);
}

static void expect_accesses(Arena *arena, AmdInst inst, const char *expected)
{
    AmdAccesses accesses;
    amd_accesses(gfx1100(), &inst, &accesses);
    Buffer text = {.arena = arena};
    for (unsigned i = 0; i < accesses.write_count + accesses.read_count; i++) {
        bool writes = i < accesses.write_count;
        AmdRange range = writes ? accesses.writes[i] : accesses.reads[i - accesses.write_count];
        buffer_puts(&text, writes ? " >" : " <");
        amd_print_operand(&text, range.first, range.count);
    }
    assert_string_equal(buffer_string(&text) + 1, expected);
}

static void accesses_include_the_implicit(void **state)
{
    const AmdOperand off = AMD_NO_OPERAND;
    expect_accesses(*state, make(AMD_S_AND_SAVEEXEC_B32, S(1), AMD_VCC, off, off),
                    ">s1 >exec_lo >src_scc <vcc_lo <exec_lo");
    expect_accesses(*state, make(AMD_V_DIV_FMAS_F64, V(0), V(2), AMD_LITERAL, AMD_NULL),
                    ">v[0:1] <v[2:3] <vcc_lo <exec_lo");
    expect_accesses(*state, make(AMD_GLOBAL_LOAD_D16_B16, V(0), V(2), off, S(4)),
                    ">v0 <v2 <s[4:5] <v0 <exec_lo");
    expect_accesses(*state, make(AMD_GLOBAL_STORE_B96, off, V(2), V(4), off),
                    "<v[2:3] <v[4:6] <exec_lo");
    expect_accesses(*state, make(AMD_V_SWAP_B32, V(0), V(1), off, off), ">v0 >v1 <v1 <v0 <exec_lo");
}

static void check_waves(void **state, const AmdChip *chip)
{
    static const unsigned vgprs[] = {1,   24,  25,  33,  41,  64,  65,  81,  85,  96, 97,
                                     120, 121, 144, 145, 169, 192, 193, 217, 241, 256};
    static const unsigned lds[] = {0, 4, 2048, 3000, 4100, 9000, 13100, 21800, 32772, 65536};
    static const unsigned sizes[] = {1, 32, 33, 64, 96, 160, 256, 352, 480, 704, 1024};
    Buffer module = {.arena = *state};
    AmdResources cases[COUNT_OF(lds) * COUNT_OF(sizes) * 2];
    uint64_t seed = 1;
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        AmdResources resources = {.vgprs = i % 2 ? vgprs[random_below(&seed, COUNT_OF(vgprs))] : 1,
                                  .sgprs = i % 4 ? 1 : 64 + random_below(&seed, chip->sgprs - 63),
                                  .lds_bytes = lds[i / 2 % COUNT_OF(lds)],
                                  .max_group_size = sizes[i / 2 / COUNT_OF(lds)]};
        buffer_printf(&module,
                      "define amdgpu_kernel void @k%u() \"amdgpu-lds-size\"=\"%u\" "
                      "\"amdgpu-flat-work-group-size\"=\"%u,%u\" {\n"
                      "call void asm sideeffect \"\", \"~{v%u},~{s%u}\"()\nret void\n}\n",
                      i, resources.lds_bytes, resources.max_group_size, resources.max_group_size,
                      resources.vgprs - 1, resources.sgprs - 1);
        cases[i] = resources;
    }
    char *figures = run_llc(*state, chip, "| sed -nE 's/; (Occupancy|TotalNumSgprs)://p'",
                            buffer_string(&module));
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        cases[i].sgprs = strtoul(figures, &figures, 10);
        unsigned theirs = strtoul(figures, &figures, 10);
        if (amd_max_waves(chip, cases[i]) != theirs)
            fail_msg("%s has %u waves for %u VGPRs, %u SGPRs, %u bytes and groups of %u",
                     chip->name, theirs, cases[i].vgprs, cases[i].sgprs, cases[i].lds_bytes,
                     cases[i].max_group_size);
    }
    for (unsigned waves = 6; waves <= chip->max_waves; waves++) {
        AmdResources most = {.vgprs = amd_vgprs_for_waves(chip, waves), .max_group_size = 32};
        assert_true(amd_max_waves(chip, most) >= waves);
        most.vgprs++;
        assert_true(amd_max_waves(chip, most) < waves);
    }
}

static void waves_agree_with_llvm(void **state)
{
    for (size_t i = 0; amd_chip_at(i); i++)
        check_waves(state, amd_chip_at(i));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_form_assembles_and_decodes_to_the_same),
        ARENA_TEST(random_words_decode_only_to_what_llvm_knows),
        ARENA_TEST(refuses_what_llvm_refuses),
        ARENA_TEST(refuses_what_llvm_refuses_for_gfx9),
        ARENA_TEST(wide_product_stays_off_its_factors),
        ARENA_TEST(inline_constants_read_back),
        ARENA_TEST(accesses_include_the_implicit),
        ARENA_TEST(waves_agree_with_llvm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
