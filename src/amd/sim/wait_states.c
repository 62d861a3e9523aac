#include "amd/sim/wait_states.h"

#include "amd/sim/memory_ops.h"

typedef enum Rule {
    RULE_MEMORY_SGPR,
    RULE_LANE_SELECT,
    RULE_DIVISION_VCC,
    RULE_DPP_DATA,
    RULE_DPP_EXEC,
    RULE_STORE_DATA,
    RULE_RELATIVE_M0,
    RULE_HARDWARE_REGISTER,
    RULE_COUNT
} Rule;

static const struct {
    uint8_t wait_states;
    char reason[79];
} rules[RULE_COUNT] = {
    [RULE_MEMORY_SGPR] = {5, "vector memory reads a scalar register that the vector ALU wrote"},
    [RULE_LANE_SELECT] = {4, "the lane number is in a register that the vector ALU wrote"},
    [RULE_DIVISION_VCC] = {4, "v_div_fmas reads the vcc that the vector ALU wrote"},
    [RULE_DPP_DATA] = {2, "DPP reads a register that the vector ALU wrote"},
    [RULE_DPP_EXEC] = {5, "DPP uses the exec that the vector ALU wrote"},
    [RULE_STORE_DATA] = {1, "this overwrites the data of the wide store"},
    [RULE_RELATIVE_M0] = {1, "s_movrel uses the m0 that the scalar ALU wrote"},
    [RULE_HARDWARE_REGISTER] = {2, "this uses the hardware register that s_setreg wrote"},
};

/* These lie above the numbered SGPRs of a wave's allocation, in this order from its end. */
enum {
    SPECIAL_SGPRS_TO_VCC = 2,
    SPECIAL_SGPRS_TO_XNACK_MASK = 4,
    SPECIAL_SGPRS_TO_FLAT_SCRATCH = 6,
};

#define FOREACH_USE(use, step) \
    for (const RegisterUse *use = (step)->uses; use < (step)->uses + (step)->use_count; use++)

static bool writes(const Step *step, AmdOperand first, unsigned count)
{
    FOREACH_USE (use, step)
        if (use->kind != USE_READ && use->operand >= first && use->operand < first + count)
            return true;
    return false;
}

/* Whether `reader` reads any of these registers that `writer` writes. */
static bool feeds(const Step *writer, const Step *reader, AmdOperand first, unsigned count)
{
    FOREACH_USE (use, reader)
        if (use->kind == USE_READ && use->operand >= first && use->operand < first + count &&
            writes(writer, use->operand, 1))
            return true;
    return false;
}

/* Null for an instruction that only invalidates a cache. */
static const MemoryDetails *vector_access(const Step *step)
{
    return amd_is_vmem(&step->inst) ? step->details : NULL;
}

static unsigned stored_words(const Step *step)
{
    const MemoryDetails *access = vector_access(step);
    if (!access || access->kind == ACCESS_LOAD)
        return 0;
    return access->words * (access->data[1] == AMD_NO_OPERAND ? 1 : 2);
}

static bool sets_hardware_register(AmdOp op)
{
    return op == AMD_S_SETREG_B32 || op == AMD_S_SETREG_IMM32_B32;
}

static unsigned rules_opened(const Step *step)
{
    if (step->is_valu && writes(step, AMD_SGPR0, AMD_VGPR0))
        return 1 << RULE_MEMORY_SGPR | 1 << RULE_LANE_SELECT | 1 << RULE_DIVISION_VCC |
               1 << RULE_DPP_EXEC | 1 << RULE_DPP_DATA;
    return step->is_valu << RULE_DPP_DATA | (stored_words(step) > 2) << RULE_STORE_DATA |
           (amd_is_salu(&step->inst) && writes(step, AMD_M0, 1)) << RULE_RELATIVE_M0 |
           sets_hardware_register(step->inst.op) << RULE_HARDWARE_REGISTER;
}

static unsigned rules_closed(const Step *step)
{
    unsigned closed = step->is_valu << RULE_STORE_DATA | amd_is_vmem(&step->inst)
                                                             << RULE_MEMORY_SGPR;
    if (step->inst.flags & AMD_DPP16)
        closed |= 1 << RULE_DPP_DATA | 1 << RULE_DPP_EXEC;
    switch (step->inst.op) {
    case AMD_V_READLANE_B32:
    case AMD_V_WRITELANE_B32:
        return closed | 1 << RULE_LANE_SELECT;
    case AMD_V_DIV_FMAS_F32:
    case AMD_V_DIV_FMAS_F64:
        return closed | 1 << RULE_DIVISION_VCC;
    case AMD_S_MOVRELS_B32:
    case AMD_S_MOVRELS_B64:
    case AMD_S_MOVRELD_B32:
    case AMD_S_MOVRELD_B64:
        return 1 << RULE_RELATIVE_M0;
    case AMD_S_GETREG_B32:
    case AMD_S_SETREG_B32:
    case AMD_S_SETREG_IMM32_B32:
        return 1 << RULE_HARDWARE_REGISTER;
    default:
        return closed;
    }
}

void wait_states_prepare(const Machine *machine, Step *step)
{
    WaitFacts *facts = &step->wait_facts;
    facts->opens = rules_opened(step);
    facts->closes = rules_closed(step);
    unsigned special = machine->model.may_replay ? SPECIAL_SGPRS_TO_XNACK_MASK : 0;
    FOREACH_USE (use, step) {
        if (use->operand < AMD_FLAT_SCRATCH)
            facts->numbered_sgprs = MAX(facts->numbered_sgprs, use->operand + 1);
        else if (use->operand < AMD_XNACK_MASK)
            special = SPECIAL_SGPRS_TO_FLAT_SCRATCH;
        else if (use->operand <= AMD_VCC_HI)
            special = MAX(special, SPECIAL_SGPRS_TO_VCC);
    }
    facts->special_sgprs = special;
}

/* For a pair of instructions of the rule's kinds: do they meet in a register? */
static bool conflict(Rule rule, const Step *first, const Step *second)
{
    switch (rule) {
    case RULE_MEMORY_SGPR:
        return feeds(first, second, AMD_SGPR0, AMD_VGPR0) || writes(first, AMD_EXEC, 2);
    case RULE_LANE_SELECT:
        return writes(first, second->inst.src[1], 1);
    case RULE_DIVISION_VCC:
        return writes(first, AMD_VCC, 2);
    case RULE_DPP_DATA:
        return feeds(first, second, AMD_VGPR0, AMD_NO_OPERAND - AMD_VGPR0);
    case RULE_DPP_EXEC:
        return writes(first, AMD_EXEC, 2);
    case RULE_STORE_DATA:
        return writes(second, first->inst.src[1], stored_words(first));
    default:
        return true;
    }
}

static void check_pair(Wave *wave, const Step *first, const Step *second, unsigned between)
{
    for (unsigned set = first->wait_facts.opens & second->wait_facts.closes; set; set &= set - 1) {
        Rule rule = trailing_zeros(set);
        if (between < rules[rule].wait_states && conflict(rule, first, second))
            wave_fault(wave, ANY_LANE,
                       "hazard: %s at 0x%x; the wait states between are %u, and must be %u",
                       rules[rule].reason, first->address, between, rules[rule].wait_states);
    }
}

static bool share_clause(const Step *first, const Step *second)
{
    return first && (second->inst.encoding == AMD_SMEM ? first->inst.encoding == AMD_SMEM
                                                       : amd_is_vmem(&first->inst));
}

/* After a page fault a whole run of scalar or of vector memory instructions starts again, so none
 * may have changed what one of them reads. Like LLVM, this looks no further back than any rule. */
static void check_clause(Wave *wave, const Step *step)
{
    const Step *clause[MOST_WAIT_STATES + 1] = {step};
    unsigned count = 1;
    bool has_loaded = false;
    for (; count <= MOST_WAIT_STATES && share_clause(wave->recent.steps[count - 1], step);
         count++) {
        clause[count] = wave->recent.steps[count - 1];
        has_loaded |= writes(clause[count], AMD_SGPR0, AMD_NO_OPERAND);
    }
    if (!has_loaded)
        return;
    if (stored_words(step))
        wave_fault(wave, ANY_LANE,
                   "hazard: a store follows a load in one clause, which XNACK may replay");
    for (unsigned i = 0; i < count; i++)
        if (feeds(step, clause[i], AMD_SGPR0, AMD_NO_OPERAND) ||
            feeds(clause[i], clause[i], AMD_SGPR0, AMD_NO_OPERAND))
            wave_fault(wave, ANY_LANE,
                       "hazard: the clause overwrites a source of its instruction at 0x%x, which "
                       "XNACK may replay",
                       clause[i]->address);
}

/* This is also the manual's hazard of a VCC that is reached by its number. */
static void check_sgpr_allocation(Wave *wave, const WaitFacts *facts)
{
    RecentSteps *recent = &wave->recent;
    uint32_t allocated = wave->group->machine->sgpr_count;
    recent->numbered_sgprs = MAX(recent->numbered_sgprs, facts->numbered_sgprs);
    recent->special_sgprs = MAX(recent->special_sgprs, facts->special_sgprs);
    if (UNLIKELY(recent->numbered_sgprs + recent->special_sgprs > allocated))
        wave_fault(wave, ANY_LANE,
                   "s%u and the %u special registers after it are beyond the %u scalar registers "
                   "that the descriptor allocates",
                   recent->numbered_sgprs - 1, recent->special_sgprs, allocated);
}

static void remember(RecentSteps *recent, const Step *step)
{
    for (unsigned i = MOST_WAIT_STATES - 1; i > 0; i--)
        recent->steps[i] = recent->steps[i - 1];
    recent->steps[0] = step;
    recent->opened = recent->opened << RULE_COUNT | (step ? step->wait_facts.opens : 0);
}

void wait_states_check(Wave *wave, const Step *step)
{
    _Static_assert(RULE_COUNT == 8, "a step's rules fill a byte");
    const uint64_t each_recent_step = UINT64_C(0x0101010101010101) >> (64 - 8 * MOST_WAIT_STATES);
    RecentSteps *recent = &wave->recent;
    check_sgpr_allocation(wave, &step->wait_facts);
    if (UNLIKELY(recent->opened & step->wait_facts.closes * each_recent_step))
        for (unsigned between = 0; between < MOST_WAIT_STATES; between++)
            if (recent->steps[between])
                check_pair(wave, recent->steps[between], step, between);
    if ((step->inst.encoding == AMD_SMEM || amd_is_vmem(&step->inst)) &&
        wave->group->machine->model.may_replay)
        check_clause(wave, step);
    remember(recent, step);
    if (step->inst.op == AMD_S_NOP)
        for (int more = step->inst.immediate & 15; more > 0; more--)
            remember(recent, NULL);
}
