/* Faults, and the flag registers. */
#include "intel/sim/thread.h"

void thread_fault(Thread *thread, unsigned lane, const char *format, ...)
{
    SimWorker *worker = thread->group->worker;
    const Step *step = thread->step;
    Buffer cause = {.arena = worker->arena}, text = {.arena = worker->arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&cause, format, args);
    va_end(args);
    if (step->inst.op == INTEL_NO_OP)
        buffer_puts(&text, "(no instruction)");
    else
        intel_print(&text, thread->machine->chip, &step->inst, step->offset);
    if (!thread->active)
        buffer_puts(&text, "    // with no lane on");
    if (lane >= MAX_LANES || !(thread->launched >> lane & 1))
        lane = thread->active ? trailing_zeros(thread->active) : 0;
    sim_fault(worker, thread->index * thread->machine->simd + lane, step->offset,
              buffer_string(&text), buffer_string(&cause));
}

uint64_t thread_read_defined(Thread *thread, unsigned lane, unsigned at, unsigned size,
                             const char *what)
{
    Element element = cells_get(&thread->registers, at, size);
    if (element.poison && at < AT_ACCUMULATOR)
        thread_fault(thread, lane, "%s is poison: r%u.%u depends on something never written", what,
                     at / INTEL_GRF_BYTES, at % INTEL_GRF_BYTES / size);
    if (element.poison)
        thread_fault(thread, lane, "%s is poison: it depends on something never written", what);
    return element.bits;
}

static unsigned flag_shift(const IntelInst *inst)
{
    return inst->flag * 16u + inst->first_lane;
}

/* Sets all bits of each aligned group that has any. */
static uint64_t spread(uint64_t bits, IntelPredicate predicate)
{
    if (predicate <= INTEL_ALLV)
        return bits | bits << 32 | bits >> 32;
    unsigned size = 2u << (predicate - INTEL_ANY2H) / 2;
    for (unsigned at = 0; at < 64; at += size)
        if (bits >> at & low_mask(size))
            bits |= low_mask(size) << at;
    return bits;
}

LaneBits thread_predicate(const Thread *thread, const IntelInst *inst)
{
    Element flags = cells_get(&thread->registers, AT_FLAG_REGISTERS, 8);
    if (inst->predicate != INTEL_EACH) {
        /* "All" is "none is clear". One bit that is known can settle a group. */
        uint64_t flip = inst->predicate % 2 ? UINT64_MAX : 0, sought = flags.bits ^ flip;
        flags.poison = spread(flags.poison, inst->predicate) &
                       ~spread(sought & ~flags.poison, inst->predicate);
        flags.bits = spread(sought, inst->predicate) ^ flip;
    }
    if (inst->flags & INTEL_INVERT)
        flags.bits = ~flags.bits;
    unsigned shift = flag_shift(inst) % 64;
    return (LaneBits){(uint32_t)(flags.bits >> shift), (uint32_t)(flags.poison >> shift)};
}

void thread_write_flag(Thread *thread, const IntelInst *inst, LaneBits bits)
{
    Element flags = cells_get(&thread->registers, AT_FLAG_REGISTERS, 8);
    unsigned shift = flag_shift(inst) % 64;
    uint64_t written = (uint64_t)thread->enabled << shift, value = (uint64_t)bits.value << shift;
    uint64_t doubtful = (uint64_t)thread->doubtful << shift;
    uint64_t may_differ = flags.poison | (flags.bits ^ value);
    /* A lane's own bit is its predicate, so if the lane is off, what it keeps is known. */
    if (inst->predicate == INTEL_EACH)
        may_differ = inst->flags & INTEL_INVERT ? ~value : value;
    uint64_t poison = ((uint64_t)bits.poison << shift & written) | (doubtful & may_differ);
    flags.bits = (flags.bits & ~written) | (value & written);
    flags.poison = (flags.poison & ~written) | poison;
    flags.computed = (flags.computed & ~written) | poison;
    cells_set(&thread->registers, AT_FLAG_REGISTERS, 8, flags);
}
