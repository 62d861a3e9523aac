/* The encoder, decoder, printer, validator and messages, against iga64 and Intel's compiler. */
#include "intel/isa/footprint.h"
#include "intel/isa/message.h"
#include "unit/intel_isa/fixture.h"

#define RANDOM_INSTRUCTIONS 20000
#define RANDOM_WORDS 300000

static const char *text_of(Arena *arena, IntelGeneration generation, const IntelInst *inst)
{
    Buffer text = {.arena = arena};
    intel_print(&text, chip_of(generation), inst, 0);
    return buffer_string(&text);
}

/* Each instruction must encode to the bytes at its offset. */
static void expect_bytes(Arena *arena, IntelGeneration generation, const Decoded *decoded,
                         Buffer wanted)
{
    for (uint32_t i = 0; i < decoded->insts.count; i++) {
        IntelInst inst = decoded->insts.items[i];
        uint8_t bytes[INTEL_MAX_INST_BYTES];
        unsigned size = intel_encode(chip_of(generation), &inst, bytes);
        uint32_t offset = decoded->offsets.items[i];
        if (!size || offset + size > wanted.size || memcmp(bytes, wanted.bytes + offset, size) != 0)
            fail_msg("%s: other bytes for %s", test_chips[generation].name,
                     text_of(arena, generation, &inst));
    }
}

static uint8_t one_of(uint64_t *seed, const char *values, unsigned count)
{
    return (uint8_t)values[random_below(seed, count)];
}

static bool rarely(uint64_t *seed)
{
    return !random_below(seed, 8);
}

/* Mostly usual, so that many instructions are legal and can be compacted. */
static IntelOperand random_operand(uint64_t *seed, IntelType usual, unsigned lanes, bool is_source)
{
    IntelOperand operand = {
        .file = INTEL_GRF, .reg = (uint8_t)random_below(seed, INTEL_GRF_COUNT), .horizontal = 1};
    operand.type = (uint8_t)(rarely(seed) ? random_below(seed, INTEL_TYPE_COUNT) : usual);
    unsigned size = intel_type_bytes((IntelType)operand.type);
    operand.byte = (int16_t)(rarely(seed) ? random_below(seed, INTEL_GRF_BYTES / size) * size : 0);
    if (rarely(seed))
        operand.horizontal = one_of(seed, "\0\1\2\4", 4);
    if (is_source) {
        operand.width = rarely(seed) ? one_of(seed, "\1\2\4\10\20", 5) : (uint8_t)MIN(lanes, 8);
        operand.horizontal = operand.width == 1 ? 0 : operand.horizontal;
        operand.vertical = rarely(seed) ? one_of(seed, "\0\1\2\4\10\20\40", 7)
                                        : operand.width * operand.horizontal;
        operand.neg = rarely(seed);
        operand.abs = rarely(seed);
    }
    if (is_source && rarely(seed)) {
        uint32_t bits = random_below(seed, UINT32_MAX) >> random_below(seed, 32)
                                                              << random_below(seed, 2) * 20;
        bits = rarely(seed) ? -bits : bits;
        return (IntelOperand){.file = INTEL_IMMEDIATE,
                              .type = operand.type,
                              .bits = intel_is_short((IntelType)operand.type) ? bits & UINT16_MAX
                                                                              : bits};
    }
    if (!random_below(seed, 24)) {
        operand.file = INTEL_INDIRECT;
        operand.reg %= 16;
        operand.byte = (int16_t)((int)random_below(seed, 1024) - 512);
        operand.vertical = is_source && rarely(seed) ? INTEL_PER_ROW_ADDRESS : operand.vertical;
    } else if (!random_below(seed, 24)) {
        operand.file = INTEL_ARF;
        operand.reg = one_of(seed, "\x00\x10\x20\x21\x30\x31", 6);
        operand.byte = 0;
    }
    return operand;
}

static void randomise_send(uint64_t *seed, IntelGeneration generation, IntelInst *inst)
{
    IntelMessage message = {.kind = (uint8_t)random_below(seed, INTEL_SIGNAL_BARRIER),
                            .surface = (uint8_t)random_below(seed, 3),
                            .count = (uint8_t)(1 + random_below(seed, 4)),
                            .atomic = (uint8_t)random_below(seed, IR_ATOMIC_OP_COUNT)};
    IntelOperand *operands[] = {&inst->dst, &inst->src[0], &inst->src[1]};
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
        *operands[i] = i != 1 && random_below(seed, 2)
                           ? (IntelOperand){.file = INTEL_ARF}
                           : (IntelOperand){.file = INTEL_GRF,
                                            .reg = (uint8_t)random_below(seed, INTEL_GRF_COUNT)};
    intel_describe_message(chip_of(generation), inst, message);
    inst->extended_descriptor |= rarely(seed) ? random_below(seed, UINT16_MAX) << 16 : 0;
    inst->flags |= rarely(seed) ? INTEL_DESCRIPTOR_IN_A0 : 0;
}

static void randomise_controls(uint64_t *seed, IntelGeneration generation, IntelInst *inst)
{
    static const uint16_t options[] = {INTEL_NO_MASK, INTEL_NO_MASK, INTEL_SATURATE,
                                       INTEL_WRITE_ACC, INTEL_KEEP_THREAD};
    inst->first_lane = (uint8_t)(rarely(seed) ? random_below(seed, 8) * 4 : 0);
    inst->flags = random_below(seed, 3) ? 0 : options[random_below(seed, COUNT_OF(options))];
    if (rarely(seed)) {
        inst->predicate =
            (uint8_t)(random_below(seed, 2) ? INTEL_EACH : 1 + random_below(seed, INTEL_ALL32H));
        inst->flags |= random_below(seed, 2) ? INTEL_INVERT : 0;
    }
    bool takes_condition = inst->op == INTEL_SEL || inst->op == INTEL_CSEL ||
                           inst->op == INTEL_CMP || inst->op == INTEL_CMPN ||
                           ((inst->op == INTEL_ADD || inst->op == INTEL_AND) && rarely(seed));
    inst->condition = (uint8_t)(takes_condition ? random_below(seed, INTEL_LE + 1) : 0);
    inst->flag =
        (uint8_t)(inst->predicate || inst->condition ? random_below(seed, INTEL_FLAG_COUNT) : 0);
    if (generation == INTEL_GEN9)
        return;
    inst->distance = (uint8_t)(random_below(seed, 2) * random_below(seed, 8));
    inst->token_use =
        (uint8_t)(intel_is_out_of_order(inst) ? INTEL_SETS_TOKEN : random_below(seed, 4));
    inst->token = (uint8_t)random_below(seed, 16);
}

static IntelInst random_inst(uint64_t *seed, IntelGeneration generation)
{
    IntelInst inst = {.op = (uint8_t)(INTEL_MOV + random_below(seed, INTEL_SEND + 1 - INTEL_MOV)),
                      .lanes = one_of(seed, "\1\1\2\4\10\10\10\20\20\40", 10)};
    IntelType usual =
        (IntelType)(rarely(seed) ? random_below(seed, INTEL_UV) : one_of(seed, "\0\1\10", 3));
    randomise_controls(seed, generation, &inst);
    if (inst.op == INTEL_SEND) {
        randomise_send(seed, generation, &inst);
        return inst;
    }
    inst.function = inst.op == INTEL_MATH ? one_of(seed, "\1\2\3\4\5\6\7\14\15\16\17", 11) : 0;
    inst.dst = random_operand(seed, usual, inst.lanes, false);
    for (unsigned i = 0; i < intel_source_count(&inst); i++)
        inst.src[i] = random_operand(seed, usual, inst.lanes, true);
    for (unsigned i = 0; i < 4 && intel_is_math_macro(&inst); i++)
        (i < 3 ? &inst.src[i] : &inst.dst)->macro = random_below(seed, INTEL_NO_MME + 1);
    inst.upper_bits = random_below(seed, UINT32_MAX);
    return inst;
}

static Buffer random_code(Arena *arena, IntelGeneration generation, bool compact)
{
    const IntelChip *chip = chip_of(generation);
    Buffer code = {.arena = arena};
    uint64_t seed = 1, used = 0, wanted = 0;
    for (unsigned count = 0; count < RANDOM_INSTRUCTIONS;) {
        IntelInst inst = random_inst(&seed, generation);
        wanted |= (uint64_t)(intel_ops[inst.op].number[generation] != INTEL_NO_NUMBER) << inst.op;
        if (intel_validate(chip, &inst))
            continue;
        uint8_t bytes[INTEL_MAX_INST_BYTES];
        buffer_append(&code, bytes,
                      (compact ? intel_encode_shortest : intel_encode)(chip, &inst, bytes));
        used |= UINT64_C(1) << inst.op;
        count++;
    }
    assert_int_equal(used, wanted);
    return code;
}

/* Bytes that encode again as themselves could still have lost a field on their first way. */
static void random_instructions_decode_to_themselves(void **state)
{
    uint64_t seed = 3;
    for (unsigned count = 0; count < 2 * RANDOM_INSTRUCTIONS;) {
        IntelGeneration generation = (IntelGeneration)(count % INTEL_GENERATION_COUNT);
        const IntelChip *chip = chip_of(generation);
        IntelInst inst = random_inst(&seed, generation), decoded;
        if (inst.lanes == 1) /* the stride then means nothing, and not every format holds it */
            inst.dst.horizontal = 1;
        if (intel_validate(chip, &inst))
            continue;
        uint8_t bytes[INTEL_MAX_INST_BYTES];
        unsigned size = intel_encode(chip, &inst, bytes);
        assert_int_equal(intel_decode(chip, bytes, size, &decoded), size);
        assert_string_equal(text_of(*state, generation, &decoded),
                            text_of(*state, generation, &inst));
        count++;
    }
}

/* iga64 must also find no fault in a region that the validator lets through. */
static void random_instructions_match_iga(void **state)
{
    for (unsigned variant = 0; variant < 2 * INTEL_GENERATION_COUNT; variant++) {
        IntelGeneration generation = (IntelGeneration)(variant / 2);
        Buffer code = random_code(*state, generation, variant % 2);
        assert_true(variant % 2 == 0 ||
                    code.size < RANDOM_INSTRUCTIONS * 15 + RANDOM_INSTRUCTIONS / 2);
        Decoded decoded = decode_all(*state, generation, code);
        assert_int_equal(decoded.insts.count, RANDOM_INSTRUCTIONS);
        expect_bytes(*state, generation, &decoded, code);
        expect_bytes(*state, generation, &decoded,
                     iga_assemble(*state, generation, "-Wnone -Wregions",
                                  listing_of(*state, generation, &decoded)));
    }
}

static void the_other_instructions_match_iga(void **state)
{
    static const char common[] =
        "L0:\n(W&~f1.1.any16h) jmpi L1\n(W) jmpi L0\n(W) jmpi r3.1\n"
        "(f0.0) if (16|M0) L0 L1\nelse.b (16|M16) L0 L1\nendif (8|M8) L1\n"
        "(~f1.0) while (32|M0) L0\nbreak (8|M0) L0 L1\ncont (8|M0) L1 L0\n"
        "halt (8|M0) L1 L1\ngoto.b (16|M0) L0 L1\njoin (16|M0) L1\n"
        "call (16|M0) r3.0 L1\ncall (16|M0) r3.2 r4.2\ncalla (8|M0) r3.0 0x40\n"
        "L1:\nret (16|M0) r3.0\nnop\nmov (1|M0) r1.1<1>:ud ce<0;1,0>:ud\n"
        "mov (1|M0) a0.2<1>:ud sr0.1<0;1,0>:ud\n";
    static const char *const own[] = {
        [INTEL_GEN9] = "wait n0.0<0;1,0>:ud\nsends (8|M0) null:w r4 r6 a0.2 a0.0\n"
                       "send (8|M0) null r127:f 0x27 0x02000010 {EOT}\n"
                       "mov (8|M0) r1.0<1>:d 1:d {NoDDChk,NoDDClr,Switch}\n"
                       "math.pow (8|M0) r1.0<1>:f r2.0<8;8,1>:f r3.0<8;8,1>:f\n",
        [INTEL_XE_LP] = "mov (8|M0) mme1.0<1>:ud r2.0<8;8,1>:ud\n"
                        "sync.nop null {Compacted,$3.src}\nsync.allwr 0x12\nsync.allrd null\n"
                        "(W) sync.bar null\nsend.dc1 (8|M0) null r4 r6 a0.2 a0.0 {Serialize,$2}\n"
                        "send.ts (8|M0) null r127 null 0x0 0x02000010 {EOT,@1}\n"};
    for (IntelGeneration generation = 0; generation < INTEL_GENERATION_COUNT; generation++) {
        Buffer code = iga_assemble(*state, generation, "",
                                   arena_printf(*state, "%s%s", common, own[generation]));
        Decoded decoded = decode_all(*state, generation, code);
        expect_bytes(*state, generation, &decoded, code);
        expect_bytes(
            *state, generation, &decoded,
            iga_assemble(*state, generation, "-Wnone", listing_of(*state, generation, &decoded)));
    }
}

/* On Gen9 IGC and iga64 fill unused fields of call and ret differently, and we follow iga64. */
static void copy_unused_fields(IntelGeneration generation, const Decoded *decoded, Buffer code)
{
    for (uint32_t i = 0; generation == INTEL_GEN9 && i < decoded->insts.count; i++)
        if (decoded->insts.items[i].op == INTEL_CALL || decoded->insts.items[i].op == INTEL_RET)
            intel_encode(chip_of(generation), &decoded->insts.items[i],
                         (uint8_t *)code.bytes + decoded->offsets.items[i]);
}

static void igc_code_is_valid_and_round_trips(void **state)
{
    for (IntelGeneration generation = 0; generation < INTEL_GENERATION_COUNT; generation++) {
        Buffer code = run_on_files(
            *state,
            arena_printf(
                *state,
                "ocloc compile -q -file variety.cl -device %s --format zebin -output_no_suffix "
                "-out_dir \"$folder\" -options '-w -cl-fp32-correctly-rounded-divide-sqrt' && "
                "llvm-objcopy-22 --dump-section .text.k=\"$out\" \"$folder/variety\" /dev/null",
                test_chips[generation].device),
            "");
        Decoded decoded = decode_all(*state, generation, code);
        assert_true(decoded.insts.count > 200);
        copy_unused_fields(generation, &decoded, code);
        expect_bytes(*state, generation, &decoded, code);
        ARRAY_FOREACH (IntelInst, inst, &decoded.insts) {
            const char *why = intel_validate(chip_of(generation), inst);
            if (why)
                fail_msg("%s: %s", why, text_of(*state, generation, inst));
            if (inst->op == INTEL_WHILE) /* a bit that the syntax lacks */
                inst->flags &= ~INTEL_BRANCH_CONTROL;
        }
        expect_bytes(
            *state, generation, &decoded,
            iga_assemble(*state, generation, "-Wnone", listing_of(*state, generation, &decoded)));
    }
}

/* What decodes must be safe to print, measure and validate, and be the same once encoded again. */
static void random_bits_do_no_harm(void **state)
{
    uint64_t seed = 2;
    unsigned valid = 0;
    for (unsigned i = 0; i < RANDOM_WORDS; i++) {
        IntelGeneration generation = (IntelGeneration)(i % INTEL_GENERATION_COUNT);
        const IntelChip *chip = chip_of(generation);
        uint8_t bytes[INTEL_MAX_INST_BYTES];
        for (unsigned k = 0; k < sizeof bytes; k++)
            bytes[k] = (uint8_t)(random_below(&seed, 256) & (k ? random_below(&seed, 256) : 127));
        IntelInst inst, again;
        if (!intel_decode(chip, bytes, sizeof bytes, &inst))
            continue;
        const char *text = text_of(*state, generation, &inst);
        IntelSpan written = intel_footprint(&inst).written;
        assert_true(written.first + written.count <= INTEL_GRF_COUNT);
        if (intel_validate(chip, &inst))
            continue;
        valid++;
        assert_true(intel_decode(chip, bytes, intel_encode(chip, &inst, bytes), &again));
        assert_string_equal(text_of(*state, generation, &again), text);
    }
    assert_true(valid > RANDOM_WORDS / 100);
    assert_int_equal(intel_decode(chip_of(INTEL_GEN9), (const uint8_t[8]){1}, 8, &(IntelInst){0}),
                     0);
}

static void the_validator_finds_what_iga_lets_through(void **state)
{
    static const struct {
        IntelGeneration generation;
        const char *text, *why;
    } cases[] = {
        {INTEL_XE_LP, "mov (8|M0) r1.0<1>:w r2.0<8;8,1>:d", "spacing"},
        {INTEL_XE_LP, "mov (8|M0) r1.1<2>:w r2.0<8;8,1>:d", "aligned as"},
        {INTEL_XE_LP, "add (8|M0) r1.0<1>:b r2.0<8;8,1>:b 1:w", "packed bytes"},
        {INTEL_XE_LP, "mov (16|M0) r1.0<1>:d r2.0<8;4,2>:d", "two registers"},
        {INTEL_XE_LP, "mov (16|M0) r127.0<1>:d 0:d", "last register"},
        {INTEL_XE_LP, "mov (8|M0) r1.0<1>:d r2.4<8;8,1>:d", "row crosses"},
        {INTEL_XE_LP, "mov (4|M0) r1.0<1>:d r2.0<8;8,1>:d", "wider than"},
        {INTEL_XE_LP, "mov (8|M0) r1.0<1>:d r2.0<1;1,1>:d", "width 1"},
        {INTEL_XE_LP, "mov (8|M0) r1.2<1>:w 0x76543210:v", "packed immediate"},
        {INTEL_XE_LP, "mov (8|M0) r1.0<1>:hf r2.0<8;8,1>:w", "halves and integers"},
        {INTEL_XE_LP, "add (8|M0) r1.0<1>:f r2.0<8;8,1>:f r3.0<8;8,1>:d", "mix"},
        {INTEL_XE_LP, "add (8|M0) r1.0<1>:d r2.0<8;8,1>:d r3.0<8;8,1>:b", "bytes"},
        {INTEL_XE_LP, "mul (8|M0) r1.0<1>:d r2.0<8;8,1>:d r3.0<8;8,1>:d", "32 by 16"},
        {INTEL_XE_LP, "sel (8|M0) r1.0<1>:d r2.0<8;8,1>:d 0:d", "sel needs"},
        {INTEL_XE_LP, "(f0.1) mov (16|M16) r1.0<1>:d 0:d", "whole flag"},
        {INTEL_XE_LP, "mov (16|M8) r1.0<1>:d 0:d", "first lane"},
        {INTEL_XE_LP, "math.inv (8|M0) r1.0<1>:f r2.0<8;8,1>:f", "need a token"},
        {INTEL_XE_LP, "send.ts (8|M0) null r111 null 0x0 0x02000010 {EOT}", "r112"},
        {INTEL_XE_LP, "send.dc1 (16|M0) null r4 r5 0x80 0x04025EFE {$0}", "overlap"},
        {INTEL_XE_LP, "send.dc1 (16|M0) r8 r4 null 0x0 0x04105EFE {$0}", "reply's length"},
        {INTEL_XE_LP, "send.dc1 (16|M0) r8 r4 null 0x0 0x02106EFE {$0}", "more lanes"},
        {INTEL_GEN9, "send (16|M0) r126 r126 0xC 0x04205EFE", "r127"},
        {INTEL_GEN9, "math.iqot (16|M0) r1.0<1>:d r4.0<8;8,1>:d r6.0<8;8,1>:d", "8 lanes"},
        {INTEL_GEN9, "mach (16|M0) r1.0<1>:d r4.0<8;8,1>:d r6.0<8;8,1>:d", "accumulator"},
        {INTEL_GEN9, "mov (4|M0) r1.0<1>:df r2.0<4;4,1>:b", "64 bits"},
        {INTEL_GEN9, "mad (8|M0) r2.0<1>:df r4.0<0;0>:df r6.0<2;1>:df r8.0<1>:df", "scalar"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        IntelCode code = code_of(*state, cases[i].generation, cases[i].text);
        const char *why = intel_validate(code.chip, &code.insts.items->inst);
        if (!why || !strstr(why, cases[i].why))
            fail_msg("%s: %s", cases[i].text, why ? why : "accepted");
    }
}

/* The descriptors are those of IGC's code for the same accesses. */
static void messages_are_as_igc_sends_them(void **state)
{
    static const struct {
        IntelMessage message;
        uint8_t lanes;
        uint32_t function, extended, descriptor;
    } cases[] = {
        {{INTEL_READ_WORDS, INTEL_SURFACE_A64, 1, 0}, 16, 12, 0, 0x082411ff},
        {{INTEL_READ_WORDS, INTEL_SURFACE_A64, 1, 0}, 1, 12, 0, 0x041401ff},
        {{INTEL_WRITE_WORDS, INTEL_SURFACE_A64, 4, 0}, 16, 12, 0x200, 0x080699ff},
        {{INTEL_WRITE_WORDS, INTEL_SURFACE_A64, 3, 0}, 16, 12, 0x180, 0x080658ff},
        {{INTEL_READ_BYTES, INTEL_SURFACE_A64, 2, 0}, 1, 12, 0, 0x041404ff},
        {{INTEL_WRITE_BYTES, INTEL_SURFACE_A64, 1, 0}, 16, 12, 0x80, 0x080690ff},
        {{INTEL_READ_WORDS, INTEL_SURFACE_SLM, 3, 0}, 8, 12, 0, 0x023068fe},
        {{INTEL_WRITE_WORDS, INTEL_SURFACE_SLM, 1, 0}, 16, 12, 0x80, 0x04025efe},
        {{INTEL_READ_WORDS, INTEL_SURFACE_SCRATCH, 1, 0}, 16, 12, 0, 0x04205eff},
        {{INTEL_READ_BYTES, INTEL_SURFACE_SLM, 2, 0}, 16, 10, 0, 0x042105fe},
        {{INTEL_WRITE_BYTES, INTEL_SURFACE_SLM, 4, 0}, 1, 10, 0x40, 0x020308fe},
        {{INTEL_ATOMIC, INTEL_SURFACE_A64, 4, IR_ATOMIC_CMPXCHG}, 8, 12, 0x80, 0x0414aeff},
        {{INTEL_ATOMIC, INTEL_SURFACE_SLM, 4, IR_ATOMIC_SMAX}, 16, 12, 0x80, 0x0420aafe},
        {{INTEL_FENCE, INTEL_SURFACE_SLM, 0, 0}, 8, 10, 0, 0x0219e0fe},
        {{INTEL_FENCE, INTEL_SURFACE_A64, 0, 0}, 8, 10, 0, 0x0219e100},
        {{INTEL_COMMIT, INTEL_SURFACE_A64, 0, 0}, 8, 10, 0, 0x0219e000},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        IntelInst send = {.op = INTEL_SEND, .lanes = cases[i].lanes, .dst.file = INTEL_GRF};
        intel_describe_message(chip_of(INTEL_XE_LP), &send, cases[i].message);
        assert_int_equal(send.function, cases[i].function);
        assert_int_equal(send.extended_descriptor, cases[i].extended);
        assert_int_equal(send.descriptor, cases[i].descriptor);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(random_instructions_decode_to_themselves),
        ARENA_TEST(random_instructions_match_iga),
        ARENA_TEST(the_other_instructions_match_iga),
        ARENA_TEST(igc_code_is_valid_and_round_trips),
        ARENA_TEST(random_bits_do_no_harm),
        ARENA_TEST(the_validator_finds_what_iga_lets_through),
        ARENA_TEST(messages_are_as_igc_sends_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
