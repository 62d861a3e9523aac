/* Loads, stores and atomics. An access is cut into pieces that one instruction can move. The
 * hardware is set up to allow any alignment, but wide LDS accesses are only fast when aligned.
 * In buffer scratch the next word is another lane's, so no piece may reach into it. */
#include "amd/codegen/select_address.h"
#include "base/bitset.h"

#define MAX_WORDS (IR_MAX_WIDTH * 2)
#define MAX_PIECE_BYTES 16
#define PAIR_OFFSET_LIMIT 256

/* MachInst.latency. Scalar loads and LDS share a counter, but not an order. */
enum {
    SCALAR_LATENCY = 32,
    LDS_LATENCY = 40,
    VECTOR_LATENCY = 160
};

typedef struct SpaceForms {
    uint16_t load_unsigned[2], load_signed[2], store_narrow[2]; /* 1 and 2 bytes */
    uint16_t load[4], store[4];                                 /* 1 to 4 words */
} SpaceForms;

#define SPACE_FORMS(space)                                                              \
    {                                                                                   \
        {AMD_##space##_LOAD_U8, AMD_##space##_LOAD_U16},                                \
            {AMD_##space##_LOAD_I8, AMD_##space##_LOAD_I16},                            \
            {AMD_##space##_STORE_B8, AMD_##space##_STORE_B16},                          \
            {AMD_##space##_LOAD_B32, AMD_##space##_LOAD_B64, AMD_##space##_LOAD_B96,    \
             AMD_##space##_LOAD_B128},                                                  \
            {AMD_##space##_STORE_B32, AMD_##space##_STORE_B64, AMD_##space##_STORE_B96, \
             AMD_##space##_STORE_B128},                                                 \
    }

static const SpaceForms space_forms[] = {
    [IR_SPACE_PRIVATE] = SPACE_FORMS(SCRATCH),
    [IR_SPACE_LOCAL] = SPACE_FORMS(DS),
    [IR_SPACE_GLOBAL] = SPACE_FORMS(GLOBAL),
};

typedef struct Access {
    Selector *sel;
    const IrInst *inst;
    IrSpace path; /* private, local, or global for all the rest */
    unsigned bytes;
    Address address;
} Access;

typedef struct Piece {
    unsigned offset, bytes;
    bool is_pair; /* an LDS instruction with two offsets, each moving half */
} Piece;

static Access begin_access(Selector *sel, const IrInst *inst, IrType type)
{
    IrSpace space = (IrSpace)inst->access.space;
    if (space == IR_SPACE_GENERIC)
        sel_refuse(sel, inst);
    sel->uses_lds |= space == IR_SPACE_LOCAL;
    unsigned bytes = inst->width * ir_type_bytes(type);
    return (Access){sel, inst, MIN(space, IR_SPACE_GLOBAL), bytes,
                    sel_vector_address(sel, space, ir_args(inst)[0], bytes)};
}

static Piece piece_at(const Access *access, unsigned offset)
{
    unsigned left = access->bytes - offset;
    Piece piece = {offset, left < 4 ? MIN(left, 2u) : MIN(left & ~3u, (unsigned)MAX_PIECE_BYTES),
                   false};
    unsigned align_log2 = MAX(access->inst->access.align_log2, access->address.align_log2);
    unsigned align = 1u << MIN(align_log2, trailing_zeros(offset | 16));
    if (access->path == IR_SPACE_PRIVATE && access->sel->chip->has_buffer_scratch)
        piece.bytes = MIN(piece.bytes, MIN(align, 4u));
    if (access->path != IR_SPACE_LOCAL || piece.bytes <= MAX(align, 4u))
        return piece;
    piece.bytes = align == 8 && piece.bytes == 12 ? 8 : MAX(align, 4u);
    uint32_t at = (uint32_t)access->address.immediate + offset;
    piece.is_pair = align >= 4 && left >= 2 * piece.bytes && at % piece.bytes == 0 &&
                    at / piece.bytes + 1 < PAIR_OFFSET_LIMIT;
    piece.bytes <<= piece.is_pair;
    return piece;
}

static unsigned put_wide(Selector *sel, AmdClass class_id, Wide value, Word *out)
{
    unsigned count = value.high.kind == MACH_ABSENT ? 1 : 2;
    if (value.low.kind == MACH_ABSENT)
        *out = value.low;
    else
        sel_window(sel, class_id, (Word[]){value.low, value.high}, count, out);
    return count;
}

/* `data` holds one window, or for LDS two of equal size. `results` gets new values. */
static MachInst *emit(const Access *access, AmdOp op, Piece piece, const Word *data, Word *results,
                      unsigned result_count)
{
    Selector *sel = access->sel;
    const AmdOpInfo *info = &amd_ops[op];
    bool is_lds = access->path == IR_SPACE_LOCAL;
    Word uses[8];
    unsigned count = put_wide(sel, AMD_CLASS_VGPR, access->address.vector, uses);
    for (unsigned source = 1; source <= 1u + is_lds; source++) {
        unsigned words = info->src[source].dwords;
        uses[count] = (Word){0};
        sel_window(sel, AMD_CLASS_VGPR, data, words, uses + count);
        data += words;
        count += MAX(words, 1u);
    }
    if (!is_lds)
        count += put_wide(sel, AMD_CLASS_SGPR, access->address.scalar, uses + count);

    MachInst *inst = sel_append(sel, op, result_count, count);
    memcpy(mach_uses(inst), uses, count * sizeof *uses);
    for (unsigned i = 0; i < result_count; i++) {
        results[i] = mach_new_value(sel->function, AMD_CLASS_VGPR);
        inst->operands[i] = mach_with(results[i], i ? MACH_FOLLOWS : 0);
    }
    inst->immediate = access->address.immediate + (int32_t)piece.offset;
    if (piece.is_pair) {
        int32_t first = inst->immediate / (int32_t)(piece.bytes / 2);
        inst->immediate = first | (first + 1) << 8;
    }
    if (info->properties & (AMD_OP_STORE | AMD_OP_ATOMIC)) {
        inst->flags = MACH_KEEP;
        inst->writes = 1 << access->path;
    }
    return inst;
}

/* A volatile access goes to the cache that the whole device shares, and keeps its place. */
static void mind_volatile(const Access *access, MachInst *inst, unsigned cache_flags)
{
    if (!(access->inst->flags & IR_VOLATILE))
        return;
    inst->flags |= MACH_KEEP | MACH_PINNED;
    inst->latency = 0;
    if (access->sel->chip->generation == AMD_GFX9)
        cache_flags &= ~AMD_DLC;
    if (access->path == IR_SPACE_GLOBAL)
        inst->modifiers = (uint16_t)(cache_flags << AMD_MODIFIER_FLAGS_SHIFT);
}

static void add_component(Selector *sel, Component component)
{
    if (sel->uniform) {
        sel_add_twins(sel, component.value);
        sel_add_twins(sel, narrow(component.word));
    }
    ARRAY_PUSH(sel->scratch, &sel->components, component);
}

/* `extension` says how a piece that is just one narrow component was loaded. */
static void add_components(Selector *sel, IrType type, const Word *words, unsigned bytes,
                           Component extension)
{
    unsigned size = ir_type_bytes(type);
    for (unsigned at = 0; at < bytes; at += size) {
        Component component = bytes == size ? extension : (Component){0};
        component.word = words[at / 4];
        component.shift = (uint8_t)(at % 4 * 8);
        component.value.low =
            sel_binary(sel, IR_LSHR, component.word, mach_constant(component.shift));
        if (type == IR_B64)
            component.value.high = words[at / 4 + 1];
        add_component(sel, component);
    }
}

void sel_scalar_load(Selector *sel, Wide base, Word offset, int32_t immediate, Word *into,
                     unsigned count)
{
    static const uint16_t ops[] = {AMD_S_LOAD_B32, AMD_S_LOAD_B64, AMD_S_LOAD_B128, AMD_S_LOAD_B256,
                                   AMD_S_LOAD_B512};
    Word uses[3] = {[2] = offset};
    put_wide(sel, AMD_CLASS_SGPR, base, uses);
    /* A load that runs again after a page fault must find its address, though some words came. */
    for (unsigned i = 0; i < 3 && count > 1 && amd_chip_has(sel->chip, AMD_FEATURE_REPLAY); i++)
        if (uses[i].kind == MACH_VALUE)
            uses[i].constraints |= MACH_LATE_KILL;
    MachInst *inst = sel_append(sel, ops[log2_floor(count)], count, 3);
    memcpy(mach_uses(inst), uses, sizeof uses);
    for (unsigned i = 0; i < count; i++) {
        if (into[i].kind == MACH_ABSENT)
            into[i] = mach_new_value(sel->function, AMD_CLASS_SGPR);
        inst->operands[i] = mach_with(into[i], i ? MACH_FOLLOWS : 0);
    }
    inst->immediate = immediate;
    inst->flags = MACH_LOAD;
    inst->latency = SCALAR_LATENCY;
}

static bool is_invariant(const IrInst *load)
{
    return load->access.space == IR_SPACE_CONSTANT || load->access.space == IR_SPACE_ARGUMENT ||
           (load->access.space == IR_SPACE_GLOBAL && (load->flags & IR_INVARIANT));
}

/* The scalar cache doesn't see stores, and moves only aligned words. */
static bool can_load_scalar(const Selector *sel, const IrInst *load)
{
    return sel->uniform && is_invariant(load) && !(load->flags & IR_VOLATILE) &&
           load->access.align_log2 >= 2;
}

static void load_scalar(Selector *sel, const IrInst *load)
{
    unsigned bytes = load->width * ir_type_bytes((IrType)load->type), count = (bytes + 3) / 4;
    Address address = sel_scalar_address(sel, (IrSpace)load->access.space, load->args[0], bytes);
    Word words[MAX_WORDS] = {0};
    for (unsigned at = 0, piece; at < count; at += piece) {
        piece = MIN(1u << log2_floor(count - at), sel_widest_scalar_load(sel));
        sel_scalar_load(sel, address.scalar, address.vector.low,
                        address.immediate + (int32_t)at * 4, words + at, piece);
    }
    if (load->access.space == IR_SPACE_GLOBAL)
        sel->has_scalar_global_load = sel->scalar_load_may_be_pending = true;
    add_components(sel, (IrType)load->type, words, bytes, (Component){0});
}

static AmdOp load_op(const Access *access, Piece piece, bool is_signed)
{
    const SpaceForms *forms = &space_forms[access->path];
    if (piece.is_pair)
        return piece.bytes == 8 ? AMD_DS_LOAD_2ADDR_B32 : AMD_DS_LOAD_2ADDR_B64;
    if (piece.bytes >= 4)
        return forms->load[piece.bytes / 4 - 1];
    return (is_signed ? forms->load_signed : forms->load_unsigned)[piece.bytes - 1];
}

/* Joins zero-extended pieces of `step` bytes into one component. */
static void add_joined_component(Selector *sel, IrType type, const Word *pieces, unsigned step)
{
    Word words[2] = {mach_constant(0), mach_constant(0)};
    for (unsigned at = 0; at < ir_type_bytes(type); at += step) {
        Word shifted = sel_binary(sel, IR_SHL, *pieces++, mach_constant(at % 4 * 8));
        words[at / 4] = sel_binary(sel, IR_OR, words[at / 4], shifted);
    }
    add_components(sel, type, words, ir_type_bytes(type), (Component){.zero_extended = true});
}

static void load_vector(Selector *sel, const IrInst *load, bool is_signed)
{
    IrType type = (IrType)load->type;
    Access access = begin_access(sel, load, type);
    /* The pieces are whole words, and then narrow ones of `step` bytes, but for an odd last byte.
     */
    Word words[MAX_WORDS], narrow_pieces[MAX_WORDS * 4], *next = narrow_pieces;
    unsigned size = ir_type_bytes(type), whole_bytes = 0, step = 0;
    for (Piece piece = {0}; piece.offset + piece.bytes < access.bytes;) {
        piece = piece_at(&access, piece.offset + piece.bytes);
        bool is_narrow = piece.bytes < 4;
        whole_bytes += is_narrow ? 0 : piece.bytes;
        step = is_narrow ? MAX(step, piece.bytes) : 0;
        MachInst *inst =
            emit(&access, load_op(&access, piece, is_signed && piece.bytes >= size), piece, words,
                 is_narrow ? next++ : words + piece.offset / 4, (piece.bytes + 3) / 4);
        inst->flags = MACH_LOAD;
        inst->latency = access.path == IR_SPACE_LOCAL ? LDS_LATENCY : VECTOR_LATENCY;
        inst->reads = is_invariant(load) ? 0 : 1 << access.path;
        mind_volatile(&access, inst, AMD_GLC | AMD_DLC);
    }
    add_components(sel, type, words, whole_bytes, (Component){0});
    for (unsigned at = whole_bytes; step && at < access.bytes; at += MAX(step, size)) {
        const Word *pieces = &narrow_pieces[(at - whole_bytes) / step];
        if (step < size)
            add_joined_component(sel, type, pieces, step);
        else
            add_components(sel, type, pieces, MIN(access.bytes - at, step),
                           (Component){.zero_extended = !is_signed, .sign_extended = is_signed});
    }
}

uint32_t sel_load(Selector *sel, IrValue load)
{
    const IrInst *inst = sel_inst(sel, load);
    uint32_t first = sel->components.count;
    if (can_load_scalar(sel, inst))
        load_scalar(sel, inst);
    else
        load_vector(sel, inst, bitset_has(sel->sign_extended, load));
    return first;
}

/* Puts a narrow component above the `filled` bytes of a word. */
static Word append_narrow(Selector *sel, Word word, unsigned filled, Word component)
{
    Part part = sel_part(sel, component);
    if (filled == 2 && part.select == AMD_SELECT_WORD1 && mach_same(part.whole, word))
        return word;
    if (!sel_is_vgpr(sel, word) && !sel_is_vgpr(sel, component)) {
        word = sel_field(sel, word, 0, filled * 8, false);
        return sel_binary(sel, IR_OR, word,
                          sel_binary(sel, IR_SHL, component, mach_constant(filled * 8)));
    }
    uint32_t picks = (0x03020100 & (uint32_t)low_mask(filled * 8)) | 0x07060504u << filled * 8;
    return sel_op3(sel, AMD_V_PERM_B32, component, word, mach_constant(picks));
}

static void gather_piece(Selector *sel, const IrValue *components, unsigned size, Piece piece,
                         Word *words)
{
    for (unsigned at = 0; at < piece.bytes; at += MIN(size, 4u)) {
        Wide value = sel_value(sel, components[(piece.offset + at) / size]);
        unsigned within = (piece.offset + at) % size;
        Word word =
            sel_binary(sel, IR_LSHR, *wide_half(&value, within / 4), mach_constant(within % 4 * 8));
        words[at / 4] = at % 4 ? append_narrow(sel, words[at / 4], at % 4, word) : word;
    }
}

static AmdOp store_op(const Access *access, Piece piece)
{
    const SpaceForms *forms = &space_forms[access->path];
    if (piece.is_pair)
        return piece.bytes == 8 ? AMD_DS_STORE_2ADDR_B32 : AMD_DS_STORE_2ADDR_B64;
    return piece.bytes >= 4 ? forms->store[piece.bytes / 4 - 1]
                            : forms->store_narrow[piece.bytes - 1];
}

void sel_store(Selector *sel, const IrInst *inst)
{
    const IrValue *components = ir_args(inst) + 1;
    IrType type = ir_type_of(sel->ir, components[0]);
    Access access = begin_access(sel, inst, type);
    for (Piece piece = {0}; piece.offset + piece.bytes < access.bytes;) {
        piece = piece_at(&access, piece.offset + piece.bytes);
        Word words[MAX_PIECE_BYTES / 4];
        gather_piece(sel, components, ir_type_bytes(type), piece, words);
        if (access.path == IR_SPACE_GLOBAL)
            sel_before_global_write(sel);
        mind_volatile(&access, emit(&access, store_op(&access, piece), piece, words, NULL, 0),
                      AMD_DLC);
    }
}

typedef struct AtomicForms {
    uint16_t global, local, local_returning;
} AtomicForms;

#define ATOMIC_FORMS(name, sign, bits)                                         \
    {                                                                          \
        AMD_GLOBAL_ATOMIC_##name##_##sign##bits, AMD_DS_##name##_##sign##bits, \
            AMD_DS_##name##_RTN_##sign##bits                                   \
    }
#define BOTH_SIZES(name, sign)                                     \
    {                                                              \
        ATOMIC_FORMS(name, sign, 32), ATOMIC_FORMS(name, sign, 64) \
    }

static const AtomicForms atomic_forms[IR_ATOMIC_OP_COUNT][2] = {
    [IR_ATOMIC_ADD] = BOTH_SIZES(ADD, U),
    [IR_ATOMIC_SUB] = BOTH_SIZES(SUB, U),
    [IR_ATOMIC_AND] = BOTH_SIZES(AND, B),
    [IR_ATOMIC_OR] = BOTH_SIZES(OR, B),
    [IR_ATOMIC_XOR] = BOTH_SIZES(XOR, B),
    [IR_ATOMIC_UMIN] = BOTH_SIZES(MIN, U),
    [IR_ATOMIC_UMAX] = BOTH_SIZES(MAX, U),
    [IR_ATOMIC_SMIN] = BOTH_SIZES(MIN, I),
    [IR_ATOMIC_SMAX] = BOTH_SIZES(MAX, I),
    [IR_ATOMIC_XCHG] = {{AMD_GLOBAL_ATOMIC_SWAP_B32, AMD_DS_STORE_B32, AMD_DS_STOREXCHG_RTN_B32},
                        {AMD_GLOBAL_ATOMIC_SWAP_B64, AMD_DS_STORE_B64, AMD_DS_STOREXCHG_RTN_B64}},
    [IR_ATOMIC_CMPXCHG] = {{AMD_GLOBAL_ATOMIC_CMPSWAP_B32, AMD_DS_CMPSTORE_B32,
                            AMD_DS_CMPSTORE_RTN_B32},
                           {AMD_GLOBAL_ATOMIC_CMPSWAP_B64, AMD_DS_CMPSTORE_B64,
                            AMD_DS_CMPSTORE_RTN_B64}},
};

static const AtomicForms older_compare_and_swap[2] = {
    {AMD_NO_OP, AMD_DS_CMPST_B32, AMD_DS_CMPST_RTN_B32},
    {AMD_NO_OP, AMD_DS_CMPST_B64, AMD_DS_CMPST_RTN_B64}};

Wide sel_atomic(Selector *sel, IrValue atomic)
{
    const IrInst *inst = sel_inst(sel, atomic);
    Access access = begin_access(sel, inst, (IrType)inst->type);
    if (access.path == IR_SPACE_PRIVATE || inst->type < IR_B32)
        sel_refuse(sel, inst);
    bool returns = sel->use_counts[atomic], is_global = access.path == IR_SPACE_GLOBAL;
    AtomicForms forms = atomic_forms[inst->access.atomic][inst->type == IR_B64];
    Word data[4], results[2] = {0};
    gather_piece(sel, inst->args + 1, access.bytes,
                 (Piece){.bytes = (inst->arg_count - 1) * access.bytes}, data);
    if (is_global) {
        sel_before_global_write(sel);
    } else if (!sel_has_op(sel, forms.local)) {
        /* The older compare-and-swap takes the expected value first. */
        forms = older_compare_and_swap[inst->type == IR_B64];
        for (unsigned i = 0, words = access.bytes / 4; i < words; i++)
            SWAP(Word, data[i], data[words + i]);
    }
    MachInst *emitted = emit(&access,
                             is_global ? forms.global
                             : returns ? forms.local_returning
                                       : forms.local,
                             (Piece){0}, data, results, returns ? access.bytes / 4 : 0);
    if (is_global && returns)
        emitted->modifiers = AMD_GLC << AMD_MODIFIER_FLAGS_SHIFT;
    return (Wide){results[0], results[1]};
}
