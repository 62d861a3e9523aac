/* Builds instructions that the hardware accepts: each operand in a file that its field can name, no
 * more than one literal, and no more scalar reads than the constant bus carries. */
#include "amd/codegen/selector.h"

/* Holding a copy for longer than this many instructions costs more than making another. */
#define RECENT_DISTANCE 48

#define MAX_ALU_OPERANDS 12

static MachInstList *current_list(const Selector *sel)
{
    return &mach_block(sel->function, sel->block)->insts;
}

MachInst *sel_last(const Selector *sel)
{
    return &ARRAY_LAST(current_list(sel));
}

MachInst *sel_append(Selector *sel, AmdOp op, unsigned def_count, unsigned use_count)
{
    MachInst inst = mach_inst(sel->function, amd_mach_op(op), def_count, use_count);
    inst.loc = sel->loc;
    return mach_append(sel->function, sel->block, inst);
}

MachInst *sel_pinned(Selector *sel, AmdOp op, int32_t immediate)
{
    bool names_null = amd_ops[op].src[0].kind != AMD_KIND_NONE;
    MachInst *inst = sel_append(sel, op, 0, names_null);
    if (names_null)
        inst->operands[0] = mach_special(AMD_NULL);
    inst->flags = MACH_KEEP | MACH_PINNED;
    inst->immediate = immediate;
    return inst;
}

Word sel_copy(Selector *sel, AmdClass to, Word word)
{
    Word copy = mach_new_value(sel->function, to);
    mach_append(sel->function, sel->block, mach_copy(sel->function, copy, word, sel->loc));
    return copy;
}

static Word in_class(Selector *sel, AmdClass class_id, Word word)
{
    if (word.kind == MACH_VALUE && mach_class_of(sel->function, word.value) == class_id)
        return word;
    RecentCopy *recent =
        &sel->recent_copies[class_id == AMD_CLASS_VGPR][hash_u64(word.value) % RECENT_COPIES];
    uint32_t now = current_list(sel)->count;
    if (!mach_same(recent->from, word) || recent->block != sel->block ||
        now - recent->at > RECENT_DISTANCE)
        *recent = (RecentCopy){word, sel_copy(sel, class_id, word), sel->block, now};
    recent->at = now;
    return recent->to;
}

Word sel_in_vgpr(Selector *sel, Word word)
{
    return in_class(sel, AMD_CLASS_VGPR, word);
}

Word sel_scalar(Selector *sel, Word word)
{
    if (!sel_is_vgpr(sel, word))
        return word;
    MachValue twin = map_get(&sel->twins, word.value);
    return twin ? mach_value(twin) : sel_op1(sel, AMD_V_READFIRSTLANE_B32, word);
}

Wide sel_scalar_wide(Selector *sel, Wide wide)
{
    Word low = sel_scalar(sel, wide.low);
    return (Wide){low, sel_scalar(sel, wide.high)};
}

static void add_twin(Selector *sel, Word word)
{
    if (!sel_is_vgpr(sel, word))
        return;
    MachValue twin = sel_scalar(sel, word).value;
    *map_slot(sel->scratch, &sel->twins, word.value) = twin;
}

void sel_add_twins(Selector *sel, Wide uniform)
{
    add_twin(sel, uniform.low);
    add_twin(sel, uniform.high);
}

void sel_window(Selector *sel, AmdClass class_id, const Word *words, unsigned count, Word *window)
{
    for (unsigned i = 0; i < count; i++) {
        Word word = class_id == AMD_CLASS_SGPR ? sel_scalar(sel, words[i]) : words[i];
        if (count == 1)
            word = in_class(sel, class_id, word);
        else if (word.kind != MACH_VALUE || mach_class_of(sel->function, word.value) != class_id)
            word = sel_copy(sel, class_id, word);
        window[i] = mach_with(word, i ? MACH_FOLLOWS : 0);
    }
}

Word sel_read_scc(Selector *sel)
{
    MachInstList *list = current_list(sel);
    for (uint32_t at = sel->scc_at + 1; at < list->count; at++)
        list->items[at].flags |= MACH_GLUED;
    return mach_with(sel->scc, MACH_IMPLICIT);
}

/* The scalar values and the literal that an instruction reads so far. */
typedef struct ScalarReads {
    Wide items[4];
    unsigned count, limit;
    Word literal;
    bool takes_literal; /* in the source being placed */
} ScalarReads;

static bool take_scalar(ScalarReads *reads, Wide value)
{
    for (unsigned i = 0; i < reads->count; i++)
        if (mach_same(reads->items[i].low, value.low) &&
            mach_same(reads->items[i].high, value.high))
            return true;
    if (reads->count == reads->limit)
        return false;
    reads->items[reads->count++] = value;
    return true;
}

static bool take_literal(ScalarReads *reads, Word literal)
{
    if (reads->literal.kind != MACH_ABSENT)
        return mach_same(reads->literal, literal);
    if (!take_scalar(reads, narrow(literal)))
        return false;
    reads->literal = literal;
    return true;
}

/* The operand for a constant that the instruction can hold; absent if it can't. */
static Word embed_constant(ScalarReads *reads, AmdOperandInfo info, Source source)
{
    Wide value = source.value;
    bool is_wide = info.dwords == 2;
    if (value.low.kind != MACH_CONSTANT || (is_wide && value.high.kind != MACH_CONSTANT) ||
        (info.kind != AMD_KIND_ANY && info.kind != AMD_KIND_SCALAR))
        return (Word){0};
    unsigned width = amd_operand_bits(info);
    uint64_t bits = ((uint64_t)value.high.value << 32 | value.low.value) & low_mask(width);
    AmdOperand code = amd_inline_constant(bits, width, info.is_float);
    if (code != AMD_LITERAL)
        return mach_special(code);
    /* A double's literal is its upper half, and LLVM's syntax can't put a modifier on it. */
    Word literal = is_wide ? value.high : mach_constant((uint32_t)bits);
    bool fits = !is_wide || (info.is_float && !value.low.value && !source.neg && !source.abs);
    return fits && reads->takes_literal && take_literal(reads, literal) ? literal : (Word){0};
}

/* Writes the source's operands, and returns how many they are. */
static unsigned place_source(Selector *sel, ScalarReads *reads, AmdOperandInfo info, Source source,
                             Word *out)
{
    if (info.kind == AMD_KIND_MASK) {
        info.dwords = amd_mask_dwords(sel->chip);
        source.value = sel_full_mask(sel, source.value);
    }
    if (info.dwords < 2)
        source.value.high = (Word){0};
    Wide value = source.value;
    *out = value.low.kind == MACH_SPECIAL ? value.low : embed_constant(reads, info, source);
    if (out->kind != MACH_ABSENT)
        return 1;

    Word words[] = {value.low, value.high};
    bool in_vgprs = info.kind == AMD_KIND_VGPR;
    if (info.kind == AMD_KIND_ANY) {
        /* A constant that is copied to an SGPR doesn't share a read with the same one elsewhere. */
        bool is_named = value.low.kind == MACH_VALUE &&
                        (value.high.kind == MACH_VALUE || value.high.kind == MACH_ABSENT);
        in_vgprs = sel_has_vgpr(sel, value) ||
                   !take_scalar(reads, is_named ? value : narrow(mach_special(reads->count)));
    }
    sel_window(sel, in_vgprs ? AMD_CLASS_VGPR : AMD_CLASS_SGPR, words, info.dwords, out);
    return info.dwords;
}

/* Whether a literal as that source leaves the instruction a short form, whatever registers it gets.
 * Its other sources will be VGPRs, as the literal takes the constant bus. */
static bool stays_short(const Selector *sel, AmdOp op, const Source *sources, unsigned index)
{
    const AmdOpInfo *info = &amd_ops[op];
    for (unsigned i = 0; i < 3 && info->src[i].kind != AMD_KIND_NONE; i++)
        if (sources[i].neg || sources[i].abs || info->src[i].kind == AMD_KIND_MASK ||
            (i != index && sources[i].value.low.kind != MACH_VALUE))
            return false;
    return op == AMD_V_MAD_F32 || (amd_shortest_encoding(sel->chip, op) <= AMD_VOP2 &&
                                   !info->dst[1].kind && (index == 0 || info->twin));
}

static bool keeps_result_apart(const Selector *sel, const AmdOpInfo *info)
{
    return (info->properties & AMD_OP_RESULT_APART) &&
           amd_chip_has(sel->chip, AMD_ERRATUM_WIDE_MAD_OVERLAP);
}

static unsigned place_sources(Selector *sel, AmdOp op, const Source *sources, Word *uses,
                              uint16_t *modifiers)
{
    const AmdOpInfo *info = &amd_ops[op];
    bool is_scalar = info->encoding <= AMD_SOPC;
    ScalarReads reads;
    reads.count = 0;
    reads.literal = (Word){0};
    reads.limit = info->properties & AMD_OP_ONE_CONSTANT ? 1 : sel->chip->constant_bus_reads;
    /* A mask has no other place, so it takes its turn on the bus first. */
    reads.limit -= info->src[2].kind == AMD_KIND_MASK || (info->properties & AMD_OP_READS_VCC);

    unsigned count = 0;
    for (unsigned i = 0; i < 3 && info->src[i].kind != AMD_KIND_NONE; i++) {
        reads.takes_literal =
            is_scalar || sel->chip->has_long_literals || stays_short(sel, op, sources, i);
        count += place_source(sel, &reads, info->src[i], sources[i], uses + count);
        *modifiers |= sources[i].neg << (AMD_MODIFIER_NEG_SHIFT + i) |
                      sources[i].abs << (AMD_MODIFIER_ABS_SHIFT + i);
    }
    if (info->properties & AMD_OP_READS_VCC) {
        uses[count++] = mach_at(sources[3].value.low, MACH_FIXED | MACH_IMPLICIT, AMD_VCC);
        if (sources[3].value.high.kind != MACH_ABSENT)
            uses[count++] = mach_with(sources[3].value.high, MACH_FOLLOWS);
    }
    if (keeps_result_apart(sel, info))
        for (unsigned i = 0; i < count; i++)
            if (sel_is_vgpr(sel, uses[i]))
                uses[i].constraints |= MACH_LATE_KILL;
    return count;
}

static Wide new_result(Selector *sel, AmdOperandInfo info, Word *defs)
{
    AmdClass class_id = info.kind == AMD_KIND_VGPR ? AMD_CLASS_VGPR : AMD_CLASS_SGPR;
    unsigned dwords = amd_operand_dwords(sel->chip, info);
    Wide result = {0};
    if (dwords > 0)
        defs[0] = result.low = mach_new_value(sel->function, class_id);
    if (dwords > 1)
        defs[1] = mach_with(result.high = mach_new_value(sel->function, class_id), MACH_FOLLOWS);
    /* The short encodings have no field for a mask, and use VCC. */
    if (info.kind == AMD_KIND_MASK)
        defs[0] = mach_at(result.low, MACH_PREFERS, AMD_VCC);
    return result;
}

Wide sel_alu(Selector *sel, AmdOp op, const Source *sources, Wide *carry)
{
    const AmdOpInfo *info = &amd_ops[op];
    Word uses[MAX_ALU_OPERANDS];
    uint16_t modifiers = 0;
    Source wholes[3];
    uint32_t parts = sel->parts.count ? sel_read_parts(sel, op, sources, wholes) : 0;
    unsigned use_count = place_sources(sel, op, parts ? wholes : sources, uses, &modifiers);
    unsigned result_words = amd_operand_dwords(sel->chip, info->dst[0]);
    bool drops_carry = info->dst[1].kind && !carry && sel->chip->has_null;
    unsigned carry_words = drops_carry ? 1 : amd_operand_dwords(sel->chip, info->dst[1]);
    bool reads_scc = info->properties & AMD_OP_READS_SCC;
    bool writes_scc = info->properties & AMD_OP_WRITES_SCC;

    MachInst *inst =
        sel_append(sel, op, result_words + carry_words + writes_scc, use_count + reads_scc);
    inst->modifiers = modifiers;
    inst->immediate = (int32_t)parts;
    for (unsigned i = 0; i < use_count; i++)
        mach_uses(inst)[i] = uses[i];
    if (reads_scc)
        mach_uses(inst)[use_count] = sel_read_scc(sel);

    Wide result = new_result(sel, info->dst[0], inst->operands), unwanted;
    Word *def = inst->operands + result_words;
    if (drops_carry)
        *def = mach_special(AMD_NULL);
    else if (carry_words)
        *(carry ? carry : &unwanted) = new_result(sel, info->dst[1], def);
    if (writes_scc) {
        sel->scc = mach_new_value(sel->function, AMD_CLASS_SCC);
        sel->scc_at = current_list(sel)->count - 1;
        def[carry_words] = mach_with(sel->scc, MACH_IMPLICIT);
    }
    sel_note_part(sel, op, sources, result.low);
    return result;
}

Word sel_op3(Selector *sel, AmdOp op, Word a, Word b, Word c)
{
    Source sources[] = {{.value.low = a}, {.value.low = b}, {.value.low = c}};
    return sel_alu(sel, op, sources, NULL).low;
}

Word sel_op2(Selector *sel, AmdOp op, Word a, Word b)
{
    return sel_op3(sel, op, a, b, (Word){0});
}

Word sel_op1(Selector *sel, AmdOp op, Word a)
{
    return sel_op2(sel, op, a, (Word){0});
}

Wide sel_wide_op2(Selector *sel, AmdOp op, Wide a, Wide b)
{
    Source sources[] = {plain(a), plain(b)};
    return sel_alu(sel, op, sources, NULL);
}
