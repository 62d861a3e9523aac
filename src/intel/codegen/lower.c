#include "intel/codegen/lower.h"

#include "machine/calls.h"

/* Bits of cr0 that keep denormals. */
#define KEEP_HALF_AND_DOUBLE 0x440
#define KEEP_SINGLE 0x80

#define FIRST_EIGHT_LANES 0x76543210

static void lower_address(Emitter *emitter, const MachInst *inst)
{
    emit_mov(emitter, UNIFORM_SLICE,
             emitter_operand(emitter, inst->operands[0], UNIFORM_SLICE, INTEL_UD),
             immediate_of(0, INTEL_UD));
    ARRAY_LAST(emitter->out).address_kind = inst->modifiers;
    ARRAY_LAST(emitter->out).address_index = (uint32_t)inst->immediate;
}

/* Until all is laid out, the target is the routine's index. */
static void lower_call(Emitter *emitter, const MachInst *call)
{
    uint32_t level = emitter->function->routines[call->immediate]->height;
    IntelOperand none = {0};
    emit_inst(emitter, INTEL_CALL, (Slice){0, emitter->frame.simd},
              emitter_uniform(emitter, INTEL_LINK_WORDS * level, INTEL_D), none, none)
        ->jip = call->immediate;
}

static void lower_return(Emitter *emitter)
{
    IntelOperand none = {0};
    emit_inst(emitter, INTEL_RET, (Slice){0, emitter->frame.simd}, none,
              emitter_uniform(emitter, INTEL_LINK_WORDS * emitter->function->height, INTEL_D),
              none);
}

static void lower_inst(Emitter *emitter, const MachInst *inst)
{
    if (inst->loc)
        emitter->loc = inst->loc;
    if (inst->op < MACH_FIRST_VENDOR_OP) {
        if (inst->op == MACH_CALL)
            lower_call(emitter, inst);
        else if (inst->op == MACH_RETURN)
            lower_return(emitter);
        else if (inst->op != MACH_ENTRY)
            lower_parallel_copy(emitter, inst);
        return;
    }
    switch (inst->op - MACH_FIRST_VENDOR_OP) {
    case INTEL_BALLOT:
    case INTEL_SHUFFLE:
    case INTEL_PAYLOAD_BYTE:
        lower_across_lanes(emitter, inst);
        break;
    case INTEL_ADDRESS:
        lower_address(emitter, inst);
        break;
    case INTEL_MESSAGE:
        lower_message(emitter, inst);
        break;
    case INTEL_MEMORY_FENCE:
    case INTEL_BARRIER:
        lower_synchronisation(emitter, inst);
        break;
    case INTEL_END:
        lower_end(emitter);
        break;
    case INTEL_UNIFORM_BRANCH:
    case INTEL_DIVERGENT_BRANCH:
        break;
    default:
        lower_alu(emitter, inst);
    }
}

static void number_lanes(Emitter *emitter)
{
    unsigned byte = emitter->frame.lane_ids * INTEL_GRF_BYTES;
    IntelOperand first = grf_at(byte, INTEL_UW, 1);
    emit_mov(emitter, (Slice){0, 8}, first, immediate_of(FIRST_EIGHT_LANES, INTEL_V))->flags |=
        INTEL_NO_MASK;
    for (unsigned done = 8; done < emitter->frame.simd; done *= 2)
        emit_inst(emitter, INTEL_ADD, (Slice){0, done}, grf_at(byte + 2 * done, INTEL_UW, 1), first,
                  immediate_of(done, INTEL_UW))
            ->flags |= INTEL_NO_MASK;
}

/* A slot has a word for each lane, side by side. */
static void address_spill_slots(Emitter *emitter)
{
    IntelOperand base = emitter_temporary(emitter, 0, UNIFORM_SLICE, INTEL_UD);
    uint32_t private_bytes =
        emitter->unit->kernel->compiled.stats.private_bytes * emitter->frame.simd;
    emit_inst(emitter, INTEL_AND, UNIFORM_SLICE, base,
              emitter_operand(emitter, mach_special(INTEL_SCRATCH_BASE), UNIFORM_SLICE, INTEL_UD),
              immediate_of(INTEL_SCRATCH_BASE_MASK, INTEL_UD));
    emit_inst(emitter, INTEL_ADD, UNIFORM_SLICE, base, base, immediate_of(private_bytes, INTEL_UD));
    FOREACH_SLICE(slice, emitter, false, 16)
    {
        IntelOperand addresses =
            grf_at(emitter_lane_byte(emitter, emitter->spill_addresses, slice.first), INTEL_UD, 1);
        emit_inst(emitter, INTEL_SHL, slice, addresses,
                  emitter_operand(emitter, mach_special(INTEL_SPECIAL_LANE), slice, INTEL_UW),
                  immediate_of(2, INTEL_UW));
        emit_inst(emitter, INTEL_ADD, slice, addresses, addresses, base);
    }
}

/* The runtime counts local pointer arguments from 0, and leaves it to the kernel to move them past
 * its own local variables. */
static void move_local_arguments(Emitter *emitter)
{
    IntelKernel *kernel = emitter->unit->kernel;
    const KernelSignature *signature = kernel->compiled.signature;
    uint32_t *own_bytes = &kernel->compiled.stats.lds_bytes;
    ARRAY_FOREACH (const KernelArg, arg, &signature->args)
        if (arg->kind == ARG_LOCAL_POINTER)
            *own_bytes = (uint32_t)align_up(*own_bytes, intel_local_argument_align(arg));
    for (uint32_t i = 0; *own_bytes && i < signature->args.count; i++) {
        if (signature->args.items[i].kind != ARG_LOCAL_POINTER)
            continue;
        IntelOperand pointer = emitter_operand(
            emitter, mach_special(INTEL_SPECIAL_PAYLOAD + kernel->argument_offsets[i]),
            UNIFORM_SLICE, INTEL_UD);
        emit_inst(emitter, INTEL_ADD, UNIFORM_SLICE, pointer, pointer,
                  immediate_of(*own_bytes, INTEL_UD));
    }
}

static void begin_thread(Emitter *emitter, bool spills)
{
    IntelOperand control = arf_of(INTEL_CR, 0, INTEL_UD, 0);
    uint32_t keep = KEEP_HALF_AND_DOUBLE | (emitter->unit->flushes_denormals ? 0 : KEEP_SINGLE);
    if (emitter->unit->has_floats)
        emit_inst(emitter, INTEL_OR, UNIFORM_SLICE, control, control, immediate_of(keep, INTEL_UW));
    move_local_arguments(emitter);
    if (spills || emitter->unit->reads_lane_ids)
        number_lanes(emitter);
    if (spills)
        address_spill_slots(emitter);
}

/* Room for what each block usually becomes, so that a long one is not copied as it grows. */
static IntelCodeList *reserve_blocks(const MachFunction *function, unsigned simd, Arena *scratch)
{
    IntelCodeList *blocks = ARENA_ZEROED(function->arena, IntelCodeList, function->blocks.count);
    MACH_FOREACH_BLOCK (id, function) {
        size_t count = (size_t)mach_block(function, id)->insts.count * MAX(simd / 16, 1);
        ARRAY_RESERVE(scratch, &blocks[id], count + count / 8);
    }
    return blocks;
}

static void lower_function(Emitter *emitter, const MachFunction *function, IntelCodeList *all)
{
    Arena *scratch = arena_create(function->arena->job);
    IntelCodeList *blocks = reserve_blocks(function, emitter->frame.simd, scratch);
    emitter->function = function;
    emitter->out = blocks;
    emitter->loc = function->loc;
    emitter->orderer = copy_orderer_create(function, function->arena);
    if (!function->is_routine)
        begin_thread(emitter, mach_stack_end(function, INTEL_CLASS_SCRATCH));
    MACH_FOREACH_BLOCK (id, function) {
        emitter->out = &blocks[id];
        MACH_FOREACH_INST (inst, mach_block(function, id))
            lower_inst(emitter, inst);
    }
    lower_control_flow(emitter, blocks, all);
    arena_destroy(scratch);

    KernelStats *stats = &emitter->unit->kernel->compiled.stats;
    stats->spilled_grfs += function->spilled.of[INTEL_CLASS_LANE] * emitter->frame.simd / 8;
    stats->spilled_flags += function->spilled.of[INTEL_CLASS_FLAG];
}

static void add_routines(Emitter *emitter, IntelCodeList *all)
{
    const IntelUnit *unit = emitter->unit;
    uint32_t *entries = ARENA_UNINIT(unit->function->arena, uint32_t, unit->function_count);
    for (uint32_t index = 0; index + 1 < unit->function_count; index++) {
        entries[index] = all->count;
        lower_function(emitter, unit->functions[index], all);
        ARRAY_LAST(all).inst.jip = (int32_t)entries[index];
    }
    ARRAY_FOREACH (IntelCodeInst, item, all)
        if (item->inst.op == INTEL_CALL)
            item->inst.jip = (int32_t)entries[item->inst.jip];
}

/* The frame is the kernel's, whose calls cover its routines' registers. */
IntelCode intel_lower(const IntelUnit *unit)
{
    const MachFunction *function = unit->function;
    KernelStats *stats = &unit->kernel->compiled.stats;
    uint32_t slots = function->stack_base.of[INTEL_CLASS_SCRATCH] +
                     function->target.classes[INTEL_CLASS_SCRATCH].limit;
    uint32_t values = function->used.of[INTEL_CLASS_LANE] + (slots != 0);
    Emitter emitter = {
        .unit = unit, .frame = unit->frame, .spill_addresses = function->used.of[INTEL_CLASS_LANE]};
    emitter.frame.bank = 2 * values;

    stats->simd = unit->frame.simd;
    stats->grfs = unit->frame.lanes + values * stats->simd / 8;
    stats->scratch_bytes = stats->private_bytes + slots * 4;
    if (stats->scratch_bytes > INTEL_MAX_SCRATCH_BYTES / stats->simd)
        job_fail(function->arena->job, function->loc,
                 "kernel '%s' needs more than the %u bytes of private memory that %s has in SIMD%u",
                 function->name, INTEL_MAX_SCRATCH_BYTES / stats->simd, unit->chip->name,
                 stats->simd);
    stats->max_waves = unit->chip->threads_per_eu;

    IntelCodeList all = {0};
    lower_function(&emitter, function, &all);
    if (unit->function_count > 1)
        add_routines(&emitter, &all);
    return (IntelCode){function->arena, unit->chip, {all.items, all.count, all.capacity}};
}
