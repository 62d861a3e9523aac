/* Joins two LDS loads, or two stores, of one size from one address register into an instruction
 * with two offsets. The later load moves up to the earlier, and the earlier store down to the
 * later.
 *
 * The offsets have eight bits, and count elements or 64 of them. A pair that lies beyond gets a
 * base of its own, which its neighbours share. */
#include "amd/codegen/selector.h"

#define FARTHEST_PARTNER 40
#define OFFSET_LIMIT 256
#define LONG_STRIDE 64

typedef struct PairForms {
    uint16_t single, pair, strided;
    uint8_t bytes;
} PairForms;

#define PAIR_FORMS(name, bits)                                  \
    {                                                           \
        AMD_DS_##name##_B##bits, AMD_DS_##name##_2ADDR_B##bits, \
            AMD_DS_##name##_2ADDR_STRIDE64_B##bits, (bits) / 8  \
    }

static const PairForms pair_forms[] = {PAIR_FORMS(LOAD, 32), PAIR_FORMS(LOAD, 64),
                                       PAIR_FORMS(STORE, 32), PAIR_FORMS(STORE, 64)};

typedef struct Pairer {
    Selector *sel;
    MachInstList *list; /* the block's new one */
    Word base, moved_base;
    uint32_t distance; /* from the one to the other */
    uint32_t moved_at; /* its definition's place in the list */
} Pairer;

static const PairForms *forms_of(const MachInst *inst)
{
    if (!((inst->reads | inst->writes) & 1 << IR_SPACE_LOCAL) || (inst->flags & MACH_PINNED))
        return NULL;
    for (const PairForms *forms = pair_forms; forms < pair_forms + COUNT_OF(pair_forms); forms++)
        if (inst->op == amd_mach_op(forms->single) && inst->immediate % forms->bytes == 0)
            return forms;
    return NULL;
}

static bool is_strided(const MachInst *a, const MachInst *b, unsigned bytes)
{
    return (a->immediate | b->immediate) % (bytes * LONG_STRIDE) == 0;
}

static bool can_pair(const MachInst *earlier, const MachInst *later, const PairForms *forms)
{
    uint32_t reach = forms->bytes * OFFSET_LIMIT;
    return earlier->op == later->op && earlier->immediate != later->immediate &&
           mach_same(*mach_uses(earlier), *mach_uses(later)) && forms_of(earlier) &&
           (is_strided(earlier, later, forms->bytes) ||
            earlier->immediate / reach == later->immediate / reach);
}

/* The partner's place in the list, or the list's length. */
static uint32_t find_partner(const MachInstList *list, const MachInst *inst, const PairForms *forms)
{
    uint32_t found = list->count;
    for (uint32_t at = list->count; at-- && list->count - at <= FARTHEST_PARTNER;) {
        const MachInst *earlier = &list->items[at];
        if (can_pair(earlier, inst, forms))
            found = at;
        if ((earlier->flags & MACH_PINNED) || (earlier->writes & 1 << IR_SPACE_LOCAL) ||
            (earlier->reads & inst->writes))
            break;
    }
    return found;
}

/* Makes sure that `moved_base` is base + distance by the instruction at `*at`, which may move. */
static void move_base(Pairer *pairer, Word base, uint32_t distance, uint32_t *at)
{
    if (mach_same(pairer->base, base) && pairer->distance == distance && pairer->moved_at < *at)
        return;
    pairer->base = base;
    pairer->distance = distance;
    pairer->moved_at = (*at)++;
    pairer->moved_base = sel_binary(pairer->sel, IR_ADD, base, mach_constant(distance));
    MachInst addition = ARRAY_LAST(pairer->list), *place = &pairer->list->items[pairer->moved_at];
    memmove(place + 1, place, (pairer->list->count - *at) * sizeof *place);
    addition.flags = place->flags & MACH_GLUED;
    *place = addition;
}

/* `at` is the place of the one that the pair replaces. */
static void join(Pairer *pairer, MachInst first, MachInst second, const PairForms *forms,
                 uint32_t at)
{
    unsigned words = forms->bytes / 4, unit = forms->bytes, reach = unit * OFFSET_LIMIT;
    uint32_t distance = (uint32_t)MAX(first.immediate, second.immediate) / reach * reach;
    bool strided = distance && is_strided(&first, &second, unit);
    Word base = *mach_uses(&first);
    if (strided) {
        unit *= LONG_STRIDE;
        distance = 0;
    } else if (distance) {
        move_base(pairer, base, distance, &at);
        base = pairer->moved_base;
    }
    MachInst *pair = &pairer->list->items[at];
    Word *operands = ARENA_UNINIT(pairer->sel->function->arena, Word, 3 + 2 * words);
    if (first.def_count) {
        memcpy(operands, first.operands, words * sizeof(Word));
        memcpy(operands + words, second.operands, (words + 3) * sizeof(Word));
        operands[words].constraints |= MACH_FOLLOWS;
        pair->def_count *= 2;
    } else {
        memcpy(operands + 1, first.operands + 1, words * sizeof(Word));
        memcpy(operands + 1 + words, second.operands + 1, words * sizeof(Word));
        pair->use_count = (uint16_t)(1 + 2 * words);
    }
    pair->operands = operands;
    *mach_uses(pair) = base;
    pair->op = (uint16_t)amd_mach_op(strided ? forms->strided : forms->pair);
    pair->immediate =
        (int32_t)((first.immediate - distance) / unit | (second.immediate - distance) / unit << 8);
}

static void pair_block(Selector *sel)
{
    Pairer pairer = {.sel = sel, .list = &mach_block(sel->function, sel->block)->insts};
    MachInstList old = *pairer.list;
    *pairer.list = (MachInstList){0};
    ARRAY_RESERVE(sel->function->arena, pairer.list, old.count);
    ARRAY_FOREACH (const MachInst, inst, &old) {
        const PairForms *forms = forms_of(inst);
        MachInstList *list = pairer.list;
        uint32_t at = forms ? find_partner(list, inst, forms) : list->count;
        if (at == list->count) {
            ARRAY_PUSH(sel->function->arena, list, *inst);
            continue;
        }
        MachInst partner = list->items[at];
        sel->loc = inst->loc;
        if (inst->writes) {
            memmove(&list->items[at], &list->items[at + 1], (list->count - at - 1) * sizeof *inst);
            list->items[at = list->count - 1] = *inst;
        }
        join(&pairer, partner, *inst, forms, at);
    }
}

void sel_pair_lds_accesses(Selector *sel)
{
    MACH_FOREACH_BLOCK (block, sel->function) {
        unsigned candidates = 0;
        MACH_FOREACH_INST (inst, mach_block(sel->function, block))
            candidates += forms_of(inst) != NULL;
        sel->block = block;
        if (candidates > 1)
            pair_block(sel);
    }
}
