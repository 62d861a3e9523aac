/* Instructions that move words between lanes, or between registers that M0 picks. Poison moves with
 * the words. */
#include "amd/sim/scoreboard.h"
#include "amd/sim/vector.h"
#include "sim/bit_math.h"

#define MOST_LANES (2 * BANK_LANES)
#define NO_LANE MOST_LANES
#define ROW_LANES 16

/* The part of a register that has one of the wave's lanes, at `lane % BANK_LANES`. */
static Vector *vgpr_with_lane(const Wave *wave, AmdOperand operand, unsigned lane)
{
    const Bank *bank = lane / BANK_LANES == wave->bank.index ? &wave->bank : &wave->other_bank;
    return &bank->vgprs[operand - AMD_VGPR0];
}

static Word get_lane(const Wave *wave, AmdOperand operand, unsigned lane)
{
    return vector_get(vgpr_with_lane(wave, operand, lane), lane % BANK_LANES);
}

static void set_lane(Wave *wave, AmdOperand operand, unsigned lane, Word word)
{
    vector_set(vgpr_with_lane(wave, operand, lane), lane % BANK_LANES, word);
}

/* The controls that reach beyond a row are GCN's, so the wave has 64 lanes. */
static unsigned dpp_source_across_rows(unsigned control, unsigned lane)
{
    switch (control) {
    case AMD_DPP_WAVE_SHL:
        return lane + 1 < MOST_LANES ? lane + 1 : NO_LANE;
    case AMD_DPP_WAVE_ROL:
        return (lane + 1) % MOST_LANES;
    case AMD_DPP_WAVE_SHR:
        return lane ? lane - 1 : NO_LANE;
    case AMD_DPP_WAVE_ROR:
        return (lane - 1) % MOST_LANES;
    case AMD_DPP_ROW_BCAST15:
        return lane >= ROW_LANES ? lane - lane % ROW_LANES - 1 : NO_LANE;
    case AMD_DPP_ROW_BCAST31:
        return lane >= 2 * ROW_LANES ? 2 * ROW_LANES - 1 : NO_LANE;
    default:
        return NO_LANE;
    }
}

static unsigned dpp16_source(unsigned control, unsigned lane)
{
    unsigned row = lane & ~(ROW_LANES - 1), column = lane % ROW_LANES, amount = control % 16;
    if (control < 0x100)
        return (lane & ~3u) | (control >> (lane % 4 * 2) & 3);
    switch (control >> 4) {
    case 0x10:
        return column + amount < ROW_LANES ? lane + amount : NO_LANE;
    case 0x11:
        return column >= amount ? lane - amount : NO_LANE;
    case 0x12:
        return row | (column - amount) % ROW_LANES;
    case 0x14:
        return amount > 1 ? dpp_source_across_rows(control, lane) : lane ^ (amount ? 7 : 15);
    case 0x15:
        return row | amount;
    case 0x16:
        return lane ^ amount;
    default:
        return dpp_source_across_rows(control, lane);
    }
}

LaneMask dpp_gather(const Wave *wave, const AmdInst *inst, Vector *gathered)
{
    LaneMask written = wave_exec(wave);
    uint64_t readable = inst->flags & AMD_DPP_FETCH_INACTIVE ? UINT64_MAX : wave_whole_exec(wave);
    bool is_dpp8 = inst->flags & AMD_DPP8;
    *gathered = (Vector){0};
    for (unsigned own = 0; own < BANK_LANES; own++) {
        unsigned lane = wave_first_lane(wave) + own;
        unsigned source = is_dpp8 ? (lane & ~7u) | (inst->immediate >> (lane % 8 * 3) & 7)
                                  : dpp16_source(inst->immediate, lane);
        bool valid = source != NO_LANE && (readable >> source & 1);
        bool enabled = (inst->dpp_masks >> (4 + lane / ROW_LANES) & 1) &&
                       (inst->dpp_masks >> (lane % ROW_LANES / 4) & 1);
        if (valid)
            vector_set(gathered, own, get_lane(wave, inst->src[0], source));
        if (!is_dpp8 && (!enabled || (!valid && !(inst->flags & AMD_DPP_BOUND_CTRL))))
            written &= ~lane_bit(own);
    }
    return written;
}

static uint32_t defined_source(Wave *wave, const Step *step, unsigned index)
{
    const WordSource *source = (const WordSource *)step->details + index;
    return wave_defined_sgpr(wave, source->operand, "the lane number") | source->constant;
}

static Step *run_read_lane(Wave *wave, Step *step)
{
    unsigned lane = wave_whole_exec(wave) ? trailing_zeros(wave_whole_exec(wave)) : 0;
    if (step->inst.op == AMD_V_READLANE_B32)
        lane = defined_source(wave, step, 1) % wave_size(wave);
    wave_set_sgpr(wave, step->inst.dst[0], get_lane(wave, step->inst.src[0], lane));
    return step_next(wave, step);
}

static Step *run_write_lane(Wave *wave, Step *step)
{
    set_lane(wave, step->inst.dst[0], defined_source(wave, step, 1) % wave_size(wave),
             wave_read_scalar(wave, *(const WordSource *)step->details));
    return step_next(wave, step);
}

static Step *run_permlane(Wave *wave, Step *step)
{
    const AmdInst *inst = &step->inst;
    if (wave->scoreboard.valu_count - 1 == wave->scoreboard.valu_count_after_cmpx)
        wave_fault(wave, ANY_LANE,
                   "hazard: another vector instruction must come between v_cmpx and this one");
    uint64_t columns = defined_source(wave, step, 1) | (uint64_t)defined_source(wave, step, 2)
                                                           << 32;
    LaneMask readable = inst->opsel & 1 ? ALL_LANES : wave_exec(wave);
    unsigned row_flip = inst->op == AMD_V_PERMLANEX16_B32 ? ROW_LANES : 0;
    Vector data = *wave_vgpr(wave, inst->src[0]);
    FOREACH_LANE (lane, wave_exec(wave)) {
        unsigned source =
            ((lane & ~(ROW_LANES - 1)) ^ row_flip) | (columns >> (lane % 16 * 4) & 15);
        if (readable & lane_bit(source))
            vector_set(wave_vgpr(wave, inst->dst[0]), lane, vector_get(&data, source));
        else if (inst->opsel & 2)
            vector_set(wave_vgpr(wave, inst->dst[0]), lane, (Word){0});
    }
    return step_next(wave, step);
}

static unsigned swizzle_source(unsigned pattern, unsigned lane)
{
    unsigned mask = pattern & 31, middle = pattern >> 5 & 31;
    if (pattern >= 0xe000)
        return reverse_bits(lane) >> 27 >> count_ones(mask) | (lane & mask);
    if (pattern >= 0xc000)
        return (lane & mask) | ((pattern & 0x400 ? lane - middle : lane + middle) & ~mask & 31);
    if (pattern >= 0x8000)
        return dpp16_source(pattern & 0xff, lane);
    return ((lane & mask) | middle) ^ (pattern >> 10);
}

/* These go through the LDS hardware, but not its memory. An inactive lane gives zero. */
static Step *run_lds_permute(Wave *wave, Step *step)
{
    const AmdInst *inst = &step->inst;
    bool is_swizzle = inst->op == AMD_DS_SWIZZLE_B32;
    AmdOperand data = inst->src[is_swizzle ? 0 : 1];
    uint64_t active = wave_whole_exec(wave);
    Word moved[MOST_LANES] = {0};
    for (uint64_t rest = active; rest; rest &= rest - 1) {
        unsigned lane = trailing_zeros(rest), own = lane % BANK_LANES;
        Word address = get_lane(wave, inst->src[0], lane);
        unsigned other = is_swizzle ? lane - own + swizzle_source(inst->immediate, own)
                                    : (address.value + inst->immediate) / 4 % wave_size(wave);
        if (!is_swizzle && (address.poison & (4 * wave_size(wave) - 1)))
            wave_fault_on_poison(wave, lane, "the lane number", inst->src[0]);
        if (inst->op == AMD_DS_PERMUTE_B32)
            moved[other] = get_lane(wave, data, lane);
        else if (active >> other & 1)
            moved[lane] = get_lane(wave, data, other);
    }
    for (uint64_t rest = active; rest; rest &= rest - 1)
        set_lane(wave, inst->dst[0], trailing_zeros(rest), moved[trailing_zeros(rest)]);
    scoreboard_drain_valu(&wave->scoreboard);
    scoreboard_issue(wave, step, COUNTER_LGKM, LATENCY_LDS);
    return step_next(wave, step);
}

/* Null if the wave has no such register. */
static Vector *relative_vgpr(Wave *wave, AmdOperand base, UseKind kind)
{
    uint64_t operand = (uint64_t)base + wave_defined_sgpr(wave, AMD_M0, "the register index");
    if (operand - AMD_VGPR0 >= wave->group->machine->vgpr_count)
        return NULL;
    if (wave->scoreboard.watched[operand])
        scoreboard_check_use(wave, (RegisterUse){operand, BOTH_HALVES, kind}, false);
    return wave_vgpr(wave, operand);
}

/* A read beyond the last register gives poison, as compilers speculate such reads. */
static Step *run_relative_move(Wave *wave, Step *step)
{
    const AmdInst *inst = &step->inst;
    const WordSource *source = step->details;
    const Vector *from = NULL;
    Word scalar = UNWRITTEN_WORD;
    if (inst->op != AMD_V_MOVRELD_B32)
        from = relative_vgpr(wave, inst->src[0], USE_READ);
    else if (amd_is_vgpr(source->operand))
        from = wave_vgpr(wave, source->operand);
    else
        scalar = wave_read_scalar(wave, *source);
    Vector *to = inst->op == AMD_V_MOVRELS_B32 ? wave_vgpr(wave, inst->dst[0])
                                               : relative_vgpr(wave, inst->dst[0], USE_WRITE);
    FOREACH_LANE (lane, wave_exec(wave)) {
        if (!to)
            wave_fault(wave, lane,
                       "M0 selects a register beyond those that the descriptor allocates");
        vector_set(to, lane, from ? vector_get(from, lane) : scalar);
    }
    return step_next(wave, step);
}

static StepAction *choose_action(const AmdInst *inst)
{
    switch (inst->op) {
    case AMD_V_NOP:
    case AMD_V_PERMLANE64_B32: /* does nothing in a wave of 32 */
        return step_next;
    case AMD_V_READLANE_B32:
    case AMD_V_READFIRSTLANE_B32:
        return run_read_lane;
    case AMD_V_WRITELANE_B32:
        return run_write_lane;
    case AMD_V_PERMLANE16_B32:
    case AMD_V_PERMLANEX16_B32:
        return run_permlane;
    case AMD_DS_SWIZZLE_B32:
    case AMD_DS_PERMUTE_B32:
    case AMD_DS_BPERMUTE_B32:
        return run_lds_permute;
    case AMD_V_MOVRELS_B32:
    case AMD_V_MOVRELD_B32:
    case AMD_V_MOVRELSD_B32:
        return inst->flags || inst->neg || inst->abs ? NULL : run_relative_move;
    default:
        return NULL;
    }
}

bool prepare_cross_lane(StepBuilder *builder)
{
    const AmdInst *inst = builder->inst;
    Step *step = builder->step;
    step->run = choose_action(inst);
    if (!step->run)
        return false;
    WordSource *sources = step->details = ARENA_ZEROED(builder->arena, WordSource, 4);
    bool relative_source = inst->op == AMD_V_MOVRELS_B32 || inst->op == AMD_V_MOVRELSD_B32;
    bool relative_result = inst->op == AMD_V_MOVRELD_B32 || inst->op == AMD_V_MOVRELSD_B32;
    for (unsigned i = 0; i < 3 && !relative_source; i++)
        if (inst->src[i] != AMD_NO_OPERAND)
            step_source(builder, inst, inst->src[i], TYPE_U32, BOTH_HALVES, &sources[i]);
    if (!relative_result)
        step_use(builder, inst->dst[0], 1, BOTH_HALVES, step->is_valu ? USE_WRITE : USE_LDS_RESULT);
    return true;
}
