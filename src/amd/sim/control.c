/* Scalar instructions that steer the wave: branches, calls, waits, barriers and the mode. */
#include "amd/sim/scoreboard.h"

/* A taken branch empties the wave's instruction buffer (LLVM's scheduling model for gfx11). */
#define LATENCY_BRANCH 32

enum {
    HARDWARE_REGISTER_MODE = 1,
    MESSAGE_DEALLOC_VGPRS = 3,
    DEPCTR_VA_VDST_MASK = 0xf000,
};

static void stall_for_branch(Wave *wave)
{
    wave->clock += LATENCY_BRANCH;
    wave->stalled += LATENCY_BRANCH;
}

/* Poison matters only if the other bits leave the answer open. */
static bool is_not_zero(Wave *wave, AmdOperand first, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (wave->sgprs[first + i].value & ~wave->sgprs[first + i].poison)
            return true;
    for (unsigned i = 0; i < count; i++)
        wave_defined_sgpr(wave, first + i, "the branch condition");
    return false;
}

static bool is_taken(Wave *wave, AmdOp op)
{
    switch (op) {
    case AMD_S_CBRANCH_SCC0:
    case AMD_S_CBRANCH_SCC1:
        return is_not_zero(wave, AMD_SCC, 1) == (op == AMD_S_CBRANCH_SCC1);
    case AMD_S_CBRANCH_VCCZ:
    case AMD_S_CBRANCH_VCCNZ:
        return is_not_zero(wave, AMD_VCC, wave->bank_count) == (op == AMD_S_CBRANCH_VCCNZ);
    case AMD_S_CBRANCH_EXECZ:
    case AMD_S_CBRANCH_EXECNZ:
        return is_not_zero(wave, AMD_EXEC, wave->bank_count) == (op == AMD_S_CBRANCH_EXECNZ);
    default:
        return true;
    }
}

static Step *run_branch(Wave *wave, Step *step)
{
    if (!is_taken(wave, step->inst.op))
        return step_next(wave, step);
    stall_for_branch(wave);
    if (!step->target) {
        uint32_t address;
        code_object_branch_target(&step->inst, step->address, &address);
        step->target = step_at(wave, address);
    }
    return step->target;
}

static void save_return_address(Wave *wave, const Step *step)
{
    uint64_t address = AMD_IMAGE_ADDRESS + step->address + step->size;
    AmdOperand destination = step->inst.dst[0];
    if (destination == AMD_NULL || destination == AMD_NO_OPERAND)
        return;
    wave_set_sgpr(wave, destination, (Word){.value = (uint32_t)address});
    wave_set_sgpr(wave, destination + 1, (Word){.value = (uint32_t)(address >> 32)});
}

static Step *run_get_pc(Wave *wave, Step *step)
{
    save_return_address(wave, step);
    return step_next(wave, step);
}

/* LLVM looks for no hazard across a call or a return. */
static Step *run_jump(Wave *wave, Step *step)
{
    uint64_t target = wave_defined_pair(wave, step->inst.src[0], "the jump's target");
    save_return_address(wave, step);
    scoreboard_drain_valu(&wave->scoreboard);
    stall_for_branch(wave);
    return step_at(wave, target - AMD_IMAGE_ADDRESS);
}

static Step *run_wait(Wave *wave, Step *step)
{
    unsigned immediate = (uint16_t)step->inst.immediate, count = immediate % COUNTER_DEPTH;
    switch (step->inst.op) {
    case AMD_S_WAITCNT:
        scoreboard_wait(wave, COUNTER_VM, immediate >> 10);
        scoreboard_wait(wave, COUNTER_LGKM, (immediate >> 4) % COUNTER_DEPTH);
        break;
    case AMD_S_WAITCNT_VMCNT:
        scoreboard_wait(wave, COUNTER_VM, count);
        break;
    case AMD_S_WAITCNT_LGKMCNT:
        scoreboard_wait(wave, COUNTER_LGKM, count);
        break;
    case AMD_S_WAITCNT_VSCNT:
        scoreboard_wait(wave, COUNTER_VS, count);
        break;
    case AMD_S_WAITCNT_DEPCTR:
        if (!(immediate & DEPCTR_VA_VDST_MASK))
            scoreboard_drain_valu(&wave->scoreboard);
        break;
    default:
        for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
            scoreboard_wait(wave, counter, 0);
        scoreboard_drain_valu(&wave->scoreboard);
    }
    return step_next(wave, step);
}

static Step *run_gcn_wait(Wave *wave, Step *step)
{
    unsigned immediate = (uint16_t)step->inst.immediate;
    scoreboard_wait(wave, COUNTER_VM, (immediate & 15) | immediate >> 14 << 4);
    scoreboard_wait(wave, COUNTER_LGKM, immediate >> 8 & 15);
    return step_next(wave, step);
}

static Step *run_stop(Wave *wave, Step *step)
{
    wave->state = step->inst.op == AMD_S_BARRIER ? WAVE_AT_BARRIER : WAVE_ENDED;
    return NULL;
}

static Step *run_trap(Wave *wave, Step *step)
{
    if (step->inst.op == AMD_S_CODE_END)
        wave_fault(wave, ANY_LANE, "the wave ran past the end of the code");
    wave_fault(wave, ANY_LANE, "the kernel trapped");
}

/* The wave gives up its scratch along with its registers. */
static Step *run_dealloc_vgprs(Wave *wave, Step *step)
{
    const Scoreboard *board = &wave->scoreboard;
    if (board->last_scratch_store > board->counters[COUNTER_VS].done)
        wave_fault(wave, ANY_LANE,
                   "hazard: the registers are given up while a store to scratch is in flight");
    Step *next = step_next(wave, step);
    if (next->inst.op != AMD_S_ENDPGM) {
        wave->step = step;
        wave_fault(wave, ANY_LANE, "hazard: the registers are given up, but s_endpgm is not next");
    }
    return next;
}

static void set_mode_field(Wave *wave, unsigned shift, unsigned bits, uint32_t value)
{
    wave->mode =
        word_insert((Word){.value = wave->mode}, (Word){.value = value}, shift, bits).value;
    if (wave->mode & MODE_SKIPS_VECTORS)
        wave_fault(wave, ANY_LANE, "the simulator does not model the mode's VSKIP bit");
}

static Step *run_mode(Wave *wave, Step *step)
{
    const AmdInst *inst = &step->inst;
    unsigned shift = inst->immediate >> 6 & 31, bits = (inst->immediate >> 11 & 31) + 1;
    switch (inst->op) {
    case AMD_S_ROUND_MODE:
        set_mode_field(wave, MODE_ROUND_SHIFT, 4, inst->immediate);
        break;
    case AMD_S_DENORM_MODE:
        set_mode_field(wave, MODE_DENORM_SHIFT, 4, inst->immediate);
        break;
    case AMD_S_SETREG_IMM32_B32:
        set_mode_field(wave, shift, bits, inst->literal);
        break;
    case AMD_S_SETREG_B32:
        set_mode_field(wave, shift, bits, wave_defined_sgpr(wave, inst->src[0], "the mode"));
        break;
    default:
        wave_set_sgpr(wave, inst->dst[0], (Word){.value = wave->mode >> shift & low_mask(bits)});
    }
    return step_next(wave, step);
}

static Step *run_set_indexing(Wave *wave, Step *step)
{
    AmdOp op = step->inst.op;
    Word *m0 = &wave->sgprs[AMD_M0];
    if (op == AMD_S_SET_GPR_IDX_ON || op == AMD_S_SET_GPR_IDX_IDX)
        *m0 = word_insert(*m0, wave_read_scalar(wave, *(const WordSource *)step->details), 0,
                          INDEX_BITS);
    if (op == AMD_S_SET_GPR_IDX_ON || op == AMD_S_SET_GPR_IDX_MODE)
        *m0 = word_insert(*m0, (Word){.value = step->inst.immediate}, INDEXED_OPERANDS_SHIFT,
                          INDEXED_OPERANDS_BITS);
    if (op == AMD_S_SET_GPR_IDX_ON)
        wave->mode |= MODE_INDEXES_VGPRS;
    if (op == AMD_S_SET_GPR_IDX_OFF)
        wave->mode &= ~MODE_INDEXES_VGPRS;
    return step_next(wave, step);
}

static StepAction *prepare_set_indexing(StepBuilder *builder)
{
    const AmdInst *inst = builder->inst;
    WordSource *index = builder->step->details = ARENA_ZEROED(builder->arena, WordSource, 2);
    if (inst->src[0] != AMD_NO_OPERAND)
        step_source(builder, inst, inst->src[0], TYPE_U32, BOTH_HALVES, index);
    if (inst->op != AMD_S_SET_GPR_IDX_OFF)
        step_use(builder, AMD_M0, 1, BOTH_HALVES, USE_WRITE);
    return run_set_indexing;
}

/* M0 picks the register. A read beyond the last gives poison, as compilers speculate such reads. */
static Step *run_relative_move(Wave *wave, Step *step)
{
    const AmdInst *inst = &step->inst;
    const WordSource *source = step->details;
    bool reads = inst->op == AMD_S_MOVRELS_B32 || inst->op == AMD_S_MOVRELS_B64;
    unsigned count = inst->op == AMD_S_MOVRELS_B64 || inst->op == AMD_S_MOVRELD_B64 ? 2 : 1;
    uint64_t first = (uint64_t)wave_defined_sgpr(wave, AMD_M0, "the register index") +
                     (reads ? inst->src[0] : inst->dst[0]);
    const Machine *machine = wave->group->machine;
    bool exists = first + count <=
                  (machine->model.is_gcn ? MIN(machine->sgpr_count, AMD_FLAT_SCRATCH) : AMD_VCC);
    if (!exists && !reads)
        wave_fault(wave, ANY_LANE, "M0 selects a register beyond the last scalar register");
    for (unsigned i = 0; i < count; i++) {
        RegisterUse use = {first + i, BOTH_HALVES, reads ? USE_READ : USE_WRITE};
        if (exists && wave->scoreboard.watched[use.operand])
            scoreboard_check_use(wave, use, false);
        if (!reads)
            wave_set_sgpr(wave, use.operand, wave_read_scalar(wave, source[i]));
        else if (inst->dst[0] != AMD_NULL)
            wave_set_sgpr(wave, inst->dst[0] + i,
                          exists ? wave->sgprs[use.operand] : UNWRITTEN_WORD);
    }
    return step_next(wave, step);
}

static StepAction *prepare_relative_move(StepBuilder *builder, bool reads, ValueType type)
{
    const AmdInst *inst = builder->inst;
    WordSource *source = builder->step->details = ARENA_ZEROED(builder->arena, WordSource, 2);
    if (reads)
        step_use(builder, inst->dst[0], type_bits(type) / 32, BOTH_HALVES, USE_WRITE);
    else
        step_source(builder, inst, inst->src[0], type, BOTH_HALVES, source);
    return run_relative_move;
}

static StepAction *prepare_registers(StepBuilder *builder, unsigned count, StepAction *action)
{
    step_use(builder, builder->inst->src[0], count, BOTH_HALVES, USE_READ);
    step_use(builder, builder->inst->dst[0], count, BOTH_HALVES, USE_WRITE);
    return action;
}

/* It names a delay for the next instruction, how many to skip, and a delay for the one there. */
static Step *run_delay(Wave *wave, Step *step)
{
    uint32_t fields = step->inst.immediate;
    wave->held_back |= ((fields & 15) != 0) | ((fields >> 7 & 15) != 0) << (fields >> 4 & 7);
    return step_next(wave, step);
}

static StepAction *choose_action(StepBuilder *builder)
{
    const AmdInst *inst = builder->inst;
    bool names_mode = (inst->immediate & 63) == HARDWARE_REGISTER_MODE;
    switch (inst->op) {
    case AMD_S_DELAY_ALU:
        builder->step->cycles = 0;
        return run_delay;
    case AMD_S_CLAUSE:
        builder->step->cycles = 0;
        return step_next;
    case AMD_S_NOP:
        builder->step->cycles = (inst->immediate & 15) + 1;
        return step_next;
    case AMD_S_SLEEP:
    case AMD_S_WAKEUP:
    case AMD_S_SETPRIO:
    case AMD_S_SET_INST_PREFETCH_DISTANCE:
    case AMD_S_ICACHE_INV:
    case AMD_S_WAITCNT_EXPCNT:
        return step_next;
    case AMD_S_CBRANCH_VCCZ:
    case AMD_S_CBRANCH_VCCNZ:
        step_use(builder, AMD_VCC, builder->wave->bank_count, BOTH_HALVES, USE_READ);
        return run_branch;
    case AMD_S_BRANCH:
    case AMD_S_CBRANCH_SCC0:
    case AMD_S_CBRANCH_SCC1:
    case AMD_S_CBRANCH_EXECZ:
    case AMD_S_CBRANCH_EXECNZ:
        return run_branch;
    case AMD_S_GETPC_B64:
        return prepare_registers(builder, 2, run_get_pc);
    case AMD_S_SETPC_B64:
    case AMD_S_SWAPPC_B64:
        return prepare_registers(builder, 2, run_jump);
    case AMD_S_WAITCNT_VMCNT:
    case AMD_S_WAITCNT_LGKMCNT:
    case AMD_S_WAITCNT_VSCNT:
        return inst->src[0] == AMD_NULL ? run_wait : NULL;
    case AMD_S_WAITCNT:
        return builder->model->is_gcn ? run_gcn_wait : run_wait;
    case AMD_S_WAITCNT_DEPCTR:
    case AMD_S_WAIT_IDLE:
        return run_wait;
    case AMD_S_BARRIER:
    case AMD_S_ENDPGM:
        return run_stop;
    case AMD_S_TRAP:
    case AMD_S_SETHALT:
    case AMD_S_CODE_END:
        return run_trap;
    case AMD_S_SENDMSG:
        return inst->immediate == MESSAGE_DEALLOC_VGPRS && !builder->model->is_gcn
                   ? run_dealloc_vgprs
                   : NULL;
    case AMD_S_ROUND_MODE:
    case AMD_S_DENORM_MODE:
        return run_mode;
    case AMD_S_SETREG_IMM32_B32:
        return names_mode ? run_mode : NULL;
    case AMD_S_SETREG_B32:
    case AMD_S_GETREG_B32:
        return names_mode ? prepare_registers(builder, 1, run_mode) : NULL;
    case AMD_S_SET_GPR_IDX_ON:
    case AMD_S_SET_GPR_IDX_OFF:
    case AMD_S_SET_GPR_IDX_IDX:
    case AMD_S_SET_GPR_IDX_MODE:
        return prepare_set_indexing(builder);
    case AMD_S_MOVRELS_B32:
    case AMD_S_MOVRELD_B32:
        return prepare_relative_move(builder, inst->op == AMD_S_MOVRELS_B32, TYPE_U32);
    case AMD_S_MOVRELS_B64:
    case AMD_S_MOVRELD_B64:
        return prepare_relative_move(builder, inst->op == AMD_S_MOVRELS_B64, TYPE_U64);
    default:
        return NULL;
    }
}

bool prepare_control(StepBuilder *builder)
{
    builder->step->run = choose_action(builder);
    return builder->step->run;
}
