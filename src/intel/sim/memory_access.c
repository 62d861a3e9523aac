/* Moves the data of reads, writes and atomics. Scratch keeps poison, so that a spill hides nothing;
 * SLM and global memory hold plain bytes. A 32-bit stateless address is one of scratch memory, as
 * the runtime points the general state base there. */
#include "intel/sim/thread.h"

#include "base/float_bits.h"
#include "sim/vectorise.h"

#include <inttypes.h>
#include <math.h>

/* IGC sets this bit in the addresses of local variables, so that none is null. */
#define SLM_TAG (UINT32_C(1) << 28)
#define SCRATCH_FILL_BYTES 4096

#define JUNK_ELEMENT ((Element){UINT64_MAX / UINT8_MAX * SIM_JUNK_BYTE, UINT64_MAX, 0})

typedef enum Space {
    SPACE_GLOBAL,
    SPACE_SLM,
    SPACE_SCRATCH,
} Space;

typedef struct Access {
    Thread *thread;
    const Step *step;
    const Message *message;
    Space space;
    uint64_t base;
    unsigned item; /* the lane being served, from the thread's first */
    /* A read that a thread makes with no lane on is of no use, so it may be wild. */
    bool is_idle_read;
} Access;

/* The two parts of a payload count as one. */
static unsigned payload_place(const Step *step, unsigned byte)
{
    const Footprint *parts = step->footprints.read;
    unsigned first_bytes = parts[0].count * INTEL_GRF_BYTES;
    return byte < first_bytes ? parts[0].reg * INTEL_GRF_BYTES + byte
                              : parts[1].reg * INTEL_GRF_BYTES + byte - first_bytes;
}

SIM_INLINE uint64_t read_address(const Access *access, unsigned byte, unsigned size)
{
    unsigned at = payload_place(access->step, byte);
    Element address = cells_get(&access->thread->registers, at, size);
    if (LIKELY(!address.poison) || access->is_idle_read)
        return address.bits;
    return thread_read_defined(access->thread, access->item, at, size, "the address");
}

SIM_INLINE uint64_t full_address(const Access *access, uint64_t given)
{
    const Message *message = access->message;
    uint64_t address =
        message->is_64_bit ? given : access->base + (uint32_t)(given * message->address_scale);
    if (address & (message->alignment - 1u) && !access->is_idle_read)
        thread_fault(access->thread, access->item,
                     "misaligned access: the message needs a multiple of %u, not 0x%" PRIx64,
                     message->alignment, address);
    if (access->space == SPACE_SCRATCH)
        return (uint32_t)(address - thread_scratch_base(access->thread));
    return access->space == SPACE_SLM ? address & ~SLM_TAG : address;
}

static void ready_scratch(Thread *thread, uint32_t end)
{
    end = MIN(align_up(end, SCRATCH_FILL_BYTES), thread->machine->scratch_bytes);
    cells_fill_with_poison(&thread->scratch, thread->scratch_ready, end);
    thread->scratch_ready = end;
}

/* Null if it is out of bounds. */
SIM_INLINE uint8_t *find(const Access *access, uint64_t address, unsigned size, bool is_store)
{
    Thread *thread = access->thread;
    const SimMemory *memory = &thread->group->memory;
    if (access->space == SPACE_GLOBAL)
        return is_store ? sim_writable(memory, address, size) : sim_readable(memory, address, size);
    if (access->space == SPACE_SLM)
        return address + size <= thread->machine->slm_bytes ? thread->group->slm + address : NULL;
    if (address + size > thread->machine->scratch_bytes)
        return NULL;
    if (address + size > thread->scratch_ready)
        ready_scratch(thread, address + size);
    return thread->scratch.value + address;
}

static _Noreturn void refuse(const Access *access, uint64_t address, unsigned size, bool is_store)
{
    Thread *thread = access->thread;
    bool is_slm = access->space == SPACE_SLM;
    if (access->space == SPACE_GLOBAL)
        thread_fault(thread, access->item, "%s",
                     sim_explain_refusal(thread->group->worker->arena, &thread->group->memory,
                                         address, size, is_store));
    thread_fault(thread, access->item,
                 "out-of-bounds %s of %u bytes at offset %d of %s memory, which has %u bytes",
                 is_store ? "store" : "load", size, (int32_t)address, is_slm ? "local" : "scratch",
                 is_slm ? thread->machine->slm_bytes : thread->machine->scratch_bytes);
}

/* What a widened read gets: the bytes that exist, and poison for the rest. */
static Element load_what_exists(const Access *access, uint64_t address, unsigned size)
{
    Element element = JUNK_ELEMENT;
    for (unsigned i = 0; i < size; i++) {
        const uint8_t *byte = find(access, address + i, 1, false);
        uint64_t others = ~(UINT64_C(0xff) << 8 * i);
        if (byte)
            element = (Element){(element.bits & others) | (uint64_t)*byte << 8 * i,
                                element.poison & others, 0};
    }
    return element;
}

SIM_INLINE Element load(const Access *access, uint64_t address, unsigned size, bool may_be_padding)
{
    const uint8_t *bytes = find(access, address, size, false);
    if (access->thread->group->has_unfenced_stores && access->space != SPACE_SCRATCH &&
        !may_be_padding && !access->is_idle_read)
        fences_check_load(access->thread, access->item, access->space == SPACE_SLM, address, size);
    if (LIKELY(bytes))
        return access->space == SPACE_SCRATCH ? cells_get(&access->thread->scratch, address, size)
                                              : (Element){.bits = load_bytes(bytes, size)};
    if (!may_be_padding && !access->is_idle_read)
        refuse(access, address, size, false);
    return load_what_exists(access, address, size);
}

SIM_INLINE void store(const Access *access, uint64_t address, unsigned size, unsigned from)
{
    Thread *thread = access->thread;
    uint8_t *bytes = find(access, address, size, true);
    Element element = cells_get(&thread->registers, from, size);
    if (!bytes)
        refuse(access, address, size, true);
    if (element.computed && access->space == SPACE_GLOBAL &&
        address >> LAUNCH_BUFFER_SPACING_LOG2 != INTEL_SLOT_PRIVATE)
        thread_read_defined(thread, access->item, from, size, "the stored value");
    if (access->space == SPACE_SCRATCH) {
        cells_set(&thread->scratch, address, size, element);
    } else {
        store_bytes(bytes, size, element.bits);
        fences_note_store(thread, access->space == SPACE_SLM, address, size);
    }
}

/* Above a narrow element, the reply holds nothing that is promised. */
SIM_INLINE void reply(const Access *access, unsigned byte, unsigned size, Element element)
{
    Footprint registers = access->step->footprints.written;
    uint64_t above = ~low_mask(8 * size) & UINT32_MAX;
    element.bits = (element.bits & ~above) | (JUNK_ELEMENT.bits & above);
    element.poison |= above;
    if (registers.count)
        cells_set(&access->thread->registers, registers.reg * INTEL_GRF_BYTES + byte, MAX(size, 4),
                  element);
}

static uint64_t float_atomic_result(AtomicOperation operation, uint32_t old, uint32_t a, uint32_t b)
{
    float held = float_from_bits(old), given = float_from_bits(a);
    if (operation == ATOMIC_FLOAT_COMPARE_WRITE)
        return held == given ? b : old;
    return float_to_bits(operation == ATOMIC_FLOAT_MAX ? fmaxf(held, given) : fminf(held, given));
}

static uint64_t atomic_result(const Message *message, uint64_t old, uint64_t a, uint64_t b)
{
    bool is_less = sign_extend(old, 8 * message->bytes) < sign_extend(a, 8 * message->bytes);
    switch (message->atomic) {
    case ATOMIC_AND:
        return old & a;
    case ATOMIC_OR:
        return old | a;
    case ATOMIC_XOR:
        return old ^ a;
    case ATOMIC_MOVE:
        return a;
    case ATOMIC_INCREMENT:
        return old + 1;
    case ATOMIC_DECREMENT:
    case ATOMIC_PREDECREMENT:
        return old - 1;
    case ATOMIC_ADD:
        return old + a;
    case ATOMIC_SUBTRACT:
        return old - a;
    case ATOMIC_REVERSE_SUBTRACT:
        return a - old;
    case ATOMIC_SIGNED_MAX:
        return is_less ? a : old;
    case ATOMIC_SIGNED_MIN:
        return is_less ? old : a;
    case ATOMIC_UNSIGNED_MAX:
        return MAX(old, a);
    case ATOMIC_UNSIGNED_MIN:
        return MIN(old, a);
    case ATOMIC_COMPARE_WRITE:
        return old == a ? b : old;
    default:
        return float_atomic_result(message->atomic, old, a, b);
    }
}

/* Where a lane's element `index` is, from the start of the data or of the reply. */
static unsigned slot_of(const Message *message, unsigned index, unsigned lane)
{
    return (index * message->lanes + lane) * message_slot_bytes(message);
}

static unsigned data_place(const Access *access, unsigned byte)
{
    return payload_place(access->step, access->message->data_start * INTEL_GRF_BYTES + byte);
}

/* Groups that use global atomics run one at a time, so the host needs none. */
static Element run_atomic(const Access *access, unsigned lane, uint64_t address)
{
    const Message *message = access->message;
    uint64_t operands[2] = {0};
    for (unsigned i = 0; i < message_atomic_operands(message); i++)
        operands[i] = thread_read_defined(access->thread, access->item,
                                          data_place(access, slot_of(message, i, lane)),
                                          message->bytes, "the atomic's operand");
    uint8_t *bytes = find(access, address, message->bytes, true);
    if (!bytes)
        refuse(access, address, message->bytes, true);
    uint64_t old = load_bytes(bytes, message->bytes);
    uint64_t updated = atomic_result(message, old, operands[0], operands[1]);
    store_bytes(bytes, message->bytes, updated);
    return (Element){.bits = message->atomic == ATOMIC_PREDECREMENT ? updated : old};
}

SIM_INLINE void move_elements(const Access *access, unsigned lane, uint64_t address, unsigned size)
{
    const Message *message = access->message;
    unsigned index = 0;
    FOREACH_LANE (element, message->elements) {
        unsigned slot = slot_of(message, index++, lane);
        uint64_t at = address + (uint64_t)element * size;
        if (message->action == ACTION_WRITE)
            store(access, at, size, data_place(access, slot));
        else
            reply(access, slot, size, load(access, at, size, false));
    }
}

/* All addresses are read first and an atomic's replies written last, as they may share registers.
 */
static void access_scattered(Access *access)
{
    const Message *message = access->message;
    uint32_t enabled = access->thread->enabled;
    unsigned first = access->step->inst.first_lane, size = message->is_64_bit ? 8 : 4;
    uint64_t addresses[MAX_LANES];
    Element olds[MAX_LANES];
    FOREACH_LANE (lane, enabled) {
        access->item = first + lane;
        addresses[lane] = full_address(
            access,
            read_address(access, message->has_header * INTEL_GRF_BYTES + lane * size, size));
    }
    bool is_atomic = message->action == ACTION_ATOMIC;
    FOREACH_LANE (lane, enabled) {
        access->item = first + lane;
        if (is_atomic)
            olds[lane] = run_atomic(access, lane, addresses[lane]);
        else if (message->bytes == 4) /* a copy of the code for the usual size */
            move_elements(access, lane, addresses[lane], 4);
        else
            move_elements(access, lane, addresses[lane], message->bytes);
    }
    FOREACH_LANE (lane, is_atomic ? enabled : 0)
        reply(access, slot_of(message, 0, lane), message->bytes, olds[lane]);
}

/* A block that starts inside a buffer may be read past its end. Only scratch blocks heed lanes. */
static void access_block(const Access *access)
{
    const Message *message = access->message;
    bool is_scratch = message->layout == LAYOUT_SCRATCH_BLOCK;
    uint64_t address = full_address(access, is_scratch           ? message->scratch_offset
                                            : message->is_64_bit ? read_address(access, 0, 8)
                                                                 : read_address(access, 8, 4));
    bool starts_inside = !is_scratch && find(access, address, 1, false);
    for (unsigned at = 0; at < message->bytes; at += 4) {
        if (is_scratch && !(access->thread->enabled >> at / 4 % access->step->inst.lanes & 1))
            continue;
        if (message->action == ACTION_WRITE)
            store(access, address + at, 4, data_place(access, message->register_offset + at));
        else
            reply(access, message->register_offset + at, 4,
                  load(access, address + at, 4, starts_inside));
    }
}

static void choose_space(Access *access)
{
    const Message *message = access->message;
    const uint64_t *surfaces = access->thread->machine->surfaces;
    if (message->is_64_bit)
        return;
    if (message->surface == SURFACE_SLM) {
        access->space = SPACE_SLM;
    } else if (message->surface == SURFACE_STATELESS) {
        access->space = SPACE_SCRATCH;
        access->base = message->has_header ? read_address(access, 20, 4) & SCRATCH_BASE_MASK : 0;
    } else if (message->surface < BINDING_TABLE_SIZE && surfaces[message->surface] != UNBOUND) {
        access->base = surfaces[message->surface];
    } else {
        thread_fault(access->thread, ANY_LANE, "nothing is bound to surface %u", message->surface);
    }
}

void access_memory(Thread *thread, const Step *step)
{
    Access access = {.thread = thread,
                     .step = step,
                     .message = &step->message,
                     .item = ANY_LANE,
                     .is_idle_read = !thread->active && step->message.action == ACTION_READ};
    choose_space(&access);
    if (step->message.layout == LAYOUT_SCATTERED)
        access_scattered(&access);
    else
        access_block(&access);
}
