/* Pairs VALU instructions into VOPDs, which issue both halves in one cycle.
 *
 * One sweep over each block. An instruction that could be half of a pair moves up to join the
 * nearest unpaired one that it legally can, if it depends on nothing on the way. A pair reads all
 * its sources before it writes, so the later half may overwrite what the earlier one reads. Nothing
 * moves over a wait or any other instruction whose effects its operands don't show. */
#include "amd/codegen/code.h"

#define WINDOW 8 /* how far up an instruction may move */

/* Places count instructions as they first stood, from 1, through all blocks. A moved instruction
 * takes its partner's. */
typedef struct Single {
    uint32_t place, index;
} Single;

typedef struct Pairing {
    const AmdChip *chip;
    uint32_t place;
    uint32_t last_read[AMD_NO_OPERAND], last_written[AMD_NO_OPERAND];
    Single singles[WINDOW]; /* oldest first */
    unsigned single_count;
} Pairing;

static bool can_be_half(const AmdInst *inst, unsigned number_limit)
{
    return (inst->encoding == AMD_VOP1 || inst->encoding == AMD_VOP2) && !inst->flags &&
           amd_dual_number(inst->op) < number_limit;
}

static bool is_barrier(const AmdInst *inst)
{
    return inst->encoding == AMD_SOPP || amd_has(inst, AMD_OP_RELATIVE) ||
           (inst->op >= AMD_S_GETREG_B32 && inst->op <= AMD_S_WAITCNT_LGKMCNT);
}

static uint32_t earliest_partner(const Pairing *pairing, const AmdAccesses *accesses)
{
    uint32_t earliest = 0;
    /* A half's operands are single registers. */
    for (unsigned i = 0; i < accesses->read_count; i++)
        earliest = MAX(earliest, pairing->last_written[accesses->reads[i].first] + 1);
    AmdOperand result = accesses->writes[0].first;
    return MAX(earliest, MAX(pairing->last_written[result] + 1, pairing->last_read[result]));
}

static void stamp(uint32_t *places, const AmdRange *ranges, unsigned count, uint32_t place)
{
    for (const AmdRange *range = ranges; range != ranges + count; range++)
        for (unsigned i = range->first; i < range->first + range->count; i++)
            places[i] = MAX(places[i], place);
}

static bool can_exchange(const AmdInst *inst)
{
    AmdOp twin = amd_ops[inst->op].twin;
    return amd_is_vgpr(inst->src[0]) && twin != AMD_NO_OP && amd_dual_number(twin) != AMD_NOT_DUAL;
}

/* Exchanging both halves' sources would leave the same banks facing each other. */
static bool form_pair(const AmdChip *chip, const AmdInst *earlier, const AmdInst *later,
                      AmdInst pair[2])
{
    if (earlier->dst[0] % 2 == later->dst[0] % 2)
        return false;
    bool earlier_first = amd_dual_number(earlier->op) < AMD_DUAL_X_NUMBERS;
    if (!earlier_first && amd_dual_number(later->op) >= AMD_DUAL_X_NUMBERS)
        return false;
    pair[0] = earlier_first ? *earlier : *later;
    pair[1] = earlier_first ? *later : *earlier;
    pair[0].encoding = pair[1].encoding = AMD_VOPD;
    if (amd_is_legal(chip, pair))
        return true;
    for (AmdInst *half = pair; half != pair + 2; half++) {
        if (can_exchange(half)) {
            amd_exchange_sources(half);
            if (amd_is_legal(chip, pair))
                return true;
            amd_exchange_sources(half);
        }
    }
    return false;
}

static void forget_single(Pairing *pairing, unsigned which)
{
    Single *single = &pairing->singles[which];
    memmove(single, single + 1, (--pairing->single_count - which) * sizeof *single);
}

/* Returns the place that the instruction at `index` ends up with. */
static uint32_t find_partner(Pairing *pairing, AmdCodeInst *items, uint32_t index,
                             const AmdAccesses *accesses)
{
    uint32_t earliest = earliest_partner(pairing, accesses);
    for (unsigned i = pairing->single_count; i--;) {
        Single single = pairing->singles[i];
        if (single.place < earliest || single.place + WINDOW < pairing->place)
            break;
        AmdInst pair[2];
        AmdCodeInst *partner = &items[single.index];
        if (!form_pair(pairing->chip, &partner->inst, &items[index].inst, pair))
            continue;
        memmove(partner + 1, partner, (index - single.index) * sizeof *items);
        partner[0].inst = pair[0];
        partner[1].inst = pair[1];
        forget_single(pairing, i);
        for (; i < pairing->single_count; i++)
            pairing->singles[i].index++;
        return single.place;
    }
    if (pairing->single_count == WINDOW)
        forget_single(pairing, 0);
    pairing->singles[pairing->single_count++] = (Single){pairing->place, index};
    return pairing->place;
}

/* Integer code has few instructions that can be a pair's first half, and is skipped quickly. */
static bool is_near_first_half(const AmdCodeList *block, uint32_t index, uint32_t *next_first_half)
{
    while (*next_first_half < block->count &&
           (*next_first_half + WINDOW < index ||
            !can_be_half(&block->items[*next_first_half].inst, AMD_DUAL_X_NUMBERS)))
        ++*next_first_half;
    return *next_first_half < block->count && *next_first_half <= index + WINDOW;
}

static void pair_block(Pairing *pairing, AmdCodeList *block)
{
    pairing->single_count = 0;
    for (uint32_t index = 0, next_first_half = 0; index < block->count; index++) {
        const AmdInst *inst = &block->items[index].inst;
        uint32_t place = ++pairing->place;
        if (is_barrier(inst) || !is_near_first_half(block, index, &next_first_half)) {
            pairing->single_count = 0;
            continue;
        }
        bool is_half = can_be_half(inst, AMD_NOT_DUAL);
        if (!is_half && !pairing->single_count)
            continue;
        AmdAccesses accesses;
        amd_accesses(pairing->chip, inst, &accesses);
        if (is_half)
            place = find_partner(pairing, block->items, index, &accesses);
        stamp(pairing->last_read, accesses.reads, accesses.read_count, place);
        stamp(pairing->last_written, accesses.writes, accesses.write_count, place);
    }
}

void amd_pair_dual_issue(AmdCode *code)
{
    Pairing pairing = {.chip = code->chip};
    ARRAY_FOREACH (AmdCodeList, block, &code->blocks)
        pair_block(&pairing, block);
}
