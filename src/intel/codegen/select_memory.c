/* Loads, stores and atomics. Global memory is stateless, by 64-bit addresses. A message moves up to
 * four aligned words for each lane, or up to four bytes at any alignment, and has no offset field.
 */
#include "intel/codegen/selector.h"
#include "intel/isa/message.h"

#define MAX_PIECE_WORDS 4

/* MachInst.latency. */
enum {
    SLM_LATENCY = 24,
    MEMORY_LATENCY = 96
};

typedef struct Access {
    IntelSelector *sel;
    const IrInst *inst;
    IntelSurface surface;
    unsigned bytes;
    Word address; /* if it has 32 bits */
} Access;

static Access begin_access(IntelSelector *sel, const IrInst *inst, IrType type)
{
    IrSpace space = (IrSpace)inst->access.space;
    if (space == IR_SPACE_GENERIC)
        pick_refuse(sel, inst);
    Access access = {sel, inst, INTEL_SURFACE_A64, inst->width * ir_type_bytes(type),
                     pick_word(sel, ir_args(inst)[0])};
    if (space == IR_SPACE_LOCAL)
        access.surface = INTEL_SURFACE_SLM;
    if (space == IR_SPACE_PRIVATE) {
        access.surface = INTEL_SURFACE_SCRATCH;
        access.address = pick_add(sel, pick_private_base(sel), access.address);
    }
    return access;
}

static unsigned piece_bytes(const Access *access, unsigned offset)
{
    unsigned left = access->bytes - offset;
    if (left < 4)
        return MIN(left, 2u);
    return access->inst->access.align_log2 >= 2 ? MIN(left / 4, (unsigned)MAX_PIECE_WORDS) * 4 : 4;
}

static Address address_of_piece(const Access *access, unsigned offset)
{
    IntelSelector *sel = access->sel;
    if (access->surface == INTEL_SURFACE_A64)
        return pick_global_address(sel, access->inst, offset);
    Word address = pick_add(sel, access->address, mach_constant(offset));
    return (Address){
        .words = {sel->uniform ? address : pick_in_class(sel, INTEL_CLASS_LANE, address)}};
}

static MachInst *send(const Access *access, IntelMessage message, unsigned offset, const Word *data,
                      unsigned data_count, unsigned result_count)
{
    IntelSelector *sel = access->sel;
    Address address = address_of_piece(access, offset);
    Word uses[INTEL_MESSAGE_DATA + MAX_PIECE_WORDS];
    memcpy(uses, address.words, sizeof address.words);
    /* Lowering gathers the two words of a compare-and-swap in registers of its own. */
    bool in_place = message.kind != INTEL_ATOMIC || data_count == 1;
    for (unsigned i = 0; i < data_count; i++) {
        Word word = data[i];
        if (in_place && !pick_is_in(sel, word, INTEL_CLASS_LANE))
            word = pick_copy(sel, INTEL_CLASS_LANE, word);
        uses[INTEL_MESSAGE_DATA + i] = mach_with(word, i && in_place ? MACH_FOLLOWS : 0);
    }

    /* A thread with no lane on may have any address, which only global memory minds. */
    bool guarded = sel->uniform && access->surface == INTEL_SURFACE_A64 && pick_may_be_idle(sel);
    MachInst *inst = pick_append(sel, INTEL_MESSAGE, result_count + (address.needs_flag || guarded),
                                 INTEL_MESSAGE_DATA + data_count);
    memcpy(mach_uses(inst), uses, inst->use_count * sizeof *uses);
    inst->modifiers = address.modifiers;
    if (guarded)
        inst->operands[result_count] = pick_guard_flag(sel);
    else if (address.needs_flag)
        inst->operands[result_count] = pick_carry_flag(sel);
    for (unsigned i = 0; i < result_count; i++)
        inst->operands[i] =
            sel->uniform
                ? mach_new_value(sel->function, INTEL_CLASS_UNIFORM)
                : mach_with(mach_new_value(sel->function, INTEL_CLASS_LANE), i ? MACH_FOLLOWS : 0);
    message.surface = access->surface;
    memcpy(&inst->immediate, &message, sizeof message);
    if (data_count || message.kind == INTEL_ATOMIC) {
        inst->flags = MACH_KEEP;
        inst->writes = 1 << access->surface;
        sel->unit->writes_global |= access->surface == INTEL_SURFACE_A64;
        sel->unit->writes_local |= access->surface == INTEL_SURFACE_SLM;
    }
    if (access->inst->flags & IR_VOLATILE)
        inst->flags = MACH_KEEP | MACH_PINNED;
    return inst;
}

static IntelMessage transfer(const Access *access, unsigned bytes, bool writes)
{
    if (bytes >= 4 && access->inst->access.align_log2 >= 2)
        return (IntelMessage){.kind = writes ? INTEL_WRITE_WORDS : INTEL_READ_WORDS,
                              .count = (uint8_t)(bytes / 4)};
    return (IntelMessage){.kind = writes ? INTEL_WRITE_BYTES : INTEL_READ_BYTES,
                          .count = (uint8_t)bytes};
}

static void load_piece(const Access *access, unsigned offset, unsigned bytes, Word *words)
{
    IntelSelector *sel = access->sel;
    const IrInst *load = access->inst;
    unsigned count = (bytes + 3) / 4;
    if (load->access.space == IR_SPACE_ARGUMENT) {
        for (unsigned i = 0; i < count; i++)
            words[i] = pick_payload(
                sel, pick_add(sel, access->address, mach_constant(offset + 4 * i)), MIN(bytes, 4u));
        return;
    }
    MachInst *inst = send(access, transfer(access, bytes, false), offset, NULL, 0, count);
    for (unsigned i = 0; i < count; i++)
        words[i] = mach_value(inst->operands[i].value);
    inst->flags |= MACH_LOAD;
    if (load->access.space != IR_SPACE_CONSTANT && !(load->flags & IR_INVARIANT))
        inst->reads = 1 << access->surface;
    if (!(inst->flags & MACH_PINNED) && !sel->uniform)
        inst->latency = access->surface == INTEL_SURFACE_SLM ? SLM_LATENCY : MEMORY_LATENCY;
}

uint32_t pick_load(IntelSelector *sel, const IrInst *inst)
{
    uint32_t first = sel->components.count;
    unsigned size = ir_type_bytes((IrType)inst->type);
    Access access = begin_access(sel, inst, (IrType)inst->type);
    for (unsigned offset = 0, bytes; offset < access.bytes; offset += bytes) {
        Word words[MAX_PIECE_WORDS];
        bytes = piece_bytes(&access, offset);
        load_piece(&access, offset, bytes, words);
        for (unsigned at = 0; at < bytes; at += MIN(size, 4u)) {
            Word word = words[at / 4];
            if ((offset + at) % size) {
                ARRAY_LAST(&sel->components).value.high = word;
                continue;
            }
            Word value =
                at % 4 ? pick_op2(sel, INTEL_SHR, INTEL_UD, word, mach_constant(at % 4 * 8)) : word;
            ARRAY_PUSH(sel->scratch, &sel->components,
                       (IntelComponent){narrow(value), word, (uint8_t)(at % 4)});
        }
    }
    return first;
}

/* Puts a component of `size` bytes above the `filled` bytes of a word. */
static Word append_narrow(IntelSelector *sel, Word word, unsigned filled, IrValue component,
                          unsigned size)
{
    const IntelComponent *loaded = pick_component(sel, component);
    Word bits = loaded ? loaded->word : pick_word(sel, component);
    uint8_t byte = loaded ? loaded->byte : 0;
    if (mach_same(word, bits) && byte == filled)
        return word;
    if (word.kind == MACH_CONSTANT && bits.kind == MACH_CONSTANT)
        return mach_constant((word.value & (uint32_t)low_mask(filled * 8)) |
                             bits.value >> byte * 8 << filled * 8);
    Operation move = operation_of(INTEL_MOV, size == 1 ? INTEL_UB : INTEL_UW, bits, (Word){0});
    move.inputs->byte = byte;
    move.byte = (uint8_t)filled;
    move.kept = pick_in_class(sel, INTEL_CLASS_LANE, word);
    return pick_operation(sel, &move).low;
}

void pick_store(IntelSelector *sel, const IrInst *inst)
{
    const IrValue *components = ir_args(inst) + 1;
    IrType type = ir_type_of(sel->ir, components[0]);
    unsigned size = ir_type_bytes(type);
    Access access = begin_access(sel, inst, type);
    for (unsigned offset = 0, bytes; offset < access.bytes; offset += bytes) {
        Word words[MAX_PIECE_WORDS] = {0};
        bytes = piece_bytes(&access, offset);
        for (unsigned at = 0; at < bytes; at += MIN(size, 4u)) {
            IrValue component = components[(offset + at) / size];
            Wide value = pick_value(sel, component);
            words[at / 4] = at % 4 ? append_narrow(sel, words[at / 4], at % 4, component, size)
                                   : *wide_half(&value, (offset + at) % size != 0);
        }
        send(&access, transfer(&access, bytes, true), offset, words, (bytes + 3) / 4, 0);
    }
}

Word pick_atomic(IntelSelector *sel, IrValue atomic)
{
    const IrInst *inst = pick_inst(sel, atomic);
    Access access = begin_access(sel, inst, (IrType)inst->type);
    if (inst->type != IR_B32 || access.surface == INTEL_SURFACE_SCRATCH)
        pick_refuse(sel, inst);
    Word data[2];
    unsigned count = inst->arg_count - 1;
    for (unsigned i = 0; i < count; i++)
        data[i] = pick_word(sel, inst->args[count - i]);
    sel->unit->kernel->has_global_atomics |= access.surface == INTEL_SURFACE_A64;
    IntelMessage message = {.kind = INTEL_ATOMIC, .count = 4, .atomic = inst->access.atomic};
    if (count == 1 && (message.atomic == IR_ATOMIC_ADD || message.atomic == IR_ATOMIC_SUB) &&
        word_is(data[0], 1))
        count = 0;
    bool is_read = sel->use_counts[atomic];
    MachInst *sent = send(&access, message, 0, data, count, is_read);
    return is_read ? sent->operands[0] : (Word){0};
}
