/* Decodes descriptors. Bits 18:14 give a data port message's type, and 13:8 its controls. */
#include "intel/sim/message.h"

#include "sim/bit_math.h"

enum {
    PORT0_BLOCK_READ = 0,
    PORT0_UNALIGNED_BLOCK_READ = 1,
    PORT0_DWORD_READ = 3,
    PORT0_BYTE_READ = 4,
    PORT0_FENCE = 7,
    PORT0_BLOCK_WRITE = 8,
    PORT0_DWORD_WRITE = 11,
    PORT0_BYTE_WRITE = 12,
    PORT0_SCRATCH = 16, /* and all above it */
};

enum {
    PORT1_UNTYPED_READ = 0x01,
    PORT1_ATOMIC = 0x02,
    PORT1_HALF_ATOMIC = 0x03,
    PORT1_UNTYPED_WRITE = 0x09,
    PORT1_A64_SCATTERED_READ = 0x10,
    PORT1_A64_UNTYPED_READ = 0x11,
    PORT1_A64_ATOMIC = 0x12,
    PORT1_A64_HALF_ATOMIC = 0x13,
    PORT1_A64_BLOCK_READ = 0x14,
    PORT1_A64_BLOCK_WRITE = 0x15,
    PORT1_A64_UNTYPED_WRITE = 0x19,
    PORT1_A64_SCATTERED_WRITE = 0x1a,
    PORT1_FLOAT_ATOMIC = 0x1b,
    PORT1_A64_FLOAT_ATOMIC = 0x1d,
};

#define GATEWAY_BARRIER 4
#define OWORD_BYTES 16

static unsigned bits(uint32_t descriptor, unsigned high, unsigned low)
{
    return descriptor >> low & low_mask(high - low + 1);
}

unsigned message_atomic_operands(const Message *message)
{
    switch (message->atomic) {
    case ATOMIC_INCREMENT:
    case ATOMIC_DECREMENT:
    case ATOMIC_PREDECREMENT:
        return 0;
    case ATOMIC_COMPARE_WRITE:
    case ATOMIC_FLOAT_COMPARE_WRITE:
        return 2;
    default:
        return 1;
    }
}

static void set_lengths(Message *message, unsigned address_registers, unsigned data_registers)
{
    message->data_start = message->has_header + address_registers;
    message->payload_length =
        message->data_start + (message->action == ACTION_READ ? 0 : data_registers);
    message->reply_length = message->action == ACTION_READ ? data_registers : 0;
}

static bool scattered(Message *message, unsigned lanes, unsigned bytes, unsigned elements,
                      unsigned alignment)
{
    message->layout = LAYOUT_SCATTERED;
    message->lanes = lanes;
    message->bytes = bytes;
    message->elements = elements;
    message->alignment = alignment;
    unsigned count =
        message->action == ACTION_ATOMIC ? message_atomic_operands(message) : count_ones(elements);
    set_lengths(message, lanes / 8 * (1 + message->is_64_bit),
                count * message_element_registers(message));
    return elements && !(message->is_64_bit && message->has_header);
}

static bool untyped(Message *message, uint32_t descriptor)
{
    unsigned mode = bits(descriptor, 13, 12);
    return scattered(message, mode == 1 ? 16 : 8, 4, bits(~descriptor, 11, 8), 4) &&
           (mode == 1 || mode == 2);
}

static bool a64_scattered(Message *message, uint32_t descriptor)
{
    unsigned kind = bits(descriptor, 9, 8), count = 1u << bits(descriptor, 11, 10);
    unsigned lanes = 8u << bits(descriptor, 12, 12);
    if (!kind)
        return scattered(message, lanes, count, 1, 1);
    return kind < 3 && scattered(message, lanes, 4 * kind, low_mask(count), 4 * kind);
}

static bool atomic(Message *message, uint32_t descriptor, unsigned bytes, bool is_float)
{
    unsigned operation = bits(descriptor, 11, 8);
    message->action = ACTION_ATOMIC;
    message->atomic = operation + (is_float ? ATOMIC_FLOAT_MAX - 1 : 0);
    bool known = scattered(message, message->is_64_bit || bits(descriptor, 12, 12) ? 8 : 16, bytes,
                           1, bytes);
    message->reply_length = bits(descriptor, 13, 13) * message_element_registers(message);
    return known && operation && message->atomic <= ATOMIC_FLOAT_COMPARE_WRITE;
}

/* The sizes 0 and 1 are one OWord, in the low or the high half of a register. */
static bool block(Message *message, uint32_t descriptor, unsigned unit, unsigned alignment)
{
    unsigned size = bits(descriptor, 10, 8);
    message->layout = LAYOUT_BLOCK;
    message->bytes = unit << (size ? size - 1 : 0);
    message->register_offset = size == 1 && unit == OWORD_BYTES ? OWORD_BYTES : 0;
    message->alignment = alignment;
    set_lengths(message, 0, MAX(message->bytes / INTEL_GRF_BYTES, 1));
    return message->has_header && message->bytes <= 8 * INTEL_GRF_BYTES;
}

static bool a64_block(Message *message, uint32_t descriptor)
{
    unsigned kind = bits(descriptor, 12, 11);
    unsigned unit = kind == 3 ? INTEL_GRF_BYTES : OWORD_BYTES;
    return kind != 2 && block(message, descriptor, unit, kind == 1 ? 4 : OWORD_BYTES);
}

static bool scratch_block(Message *message, uint32_t descriptor)
{
    unsigned registers = 1u << bits(descriptor, 13, 12);
    message->action = bits(descriptor, 17, 17) ? ACTION_WRITE : ACTION_READ;
    message->layout = LAYOUT_SCRATCH_BLOCK;
    message->surface = SURFACE_STATELESS;
    message->bytes = registers * INTEL_GRF_BYTES;
    message->alignment = 1;
    message->scratch_offset = bits(descriptor, 11, 0) * INTEL_GRF_BYTES;
    set_lengths(message, 0, registers);
    return message->has_header;
}

static bool decode_port0(Message *message, uint32_t descriptor)
{
    unsigned type = bits(descriptor, 18, 14), lanes = 8u << bits(descriptor, 8, 8);
    message->action = type >= PORT0_BLOCK_WRITE ? ACTION_WRITE : ACTION_READ;
    switch (type) {
    case PORT0_BLOCK_READ:
    case PORT0_BLOCK_WRITE:
        message->address_scale = OWORD_BYTES;
        return block(message, descriptor, OWORD_BYTES, OWORD_BYTES);
    case PORT0_UNALIGNED_BLOCK_READ:
        return block(message, descriptor, OWORD_BYTES, 4);
    case PORT0_DWORD_READ:
    case PORT0_DWORD_WRITE:
        message->address_scale = 4;
        return scattered(message, lanes, 4, 1, 4);
    case PORT0_BYTE_READ:
    case PORT0_BYTE_WRITE:
        return scattered(message, lanes, 1u << bits(descriptor, 11, 10), 1, 1) &&
               message->bytes <= 4;
    case PORT0_FENCE:
        message->action = ACTION_FENCE;
        message->reply_length = bits(descriptor, 13, 13);
        return message->has_header;
    default:
        return type >= PORT0_SCRATCH && scratch_block(message, descriptor);
    }
}

static bool decode_port1(Message *message, uint32_t descriptor)
{
    unsigned type = bits(descriptor, 18, 14);
    bool writes = type == PORT1_UNTYPED_WRITE || type == PORT1_A64_UNTYPED_WRITE ||
                  type == PORT1_A64_SCATTERED_WRITE || type == PORT1_A64_BLOCK_WRITE;
    message->action = writes ? ACTION_WRITE : ACTION_READ;
    message->is_64_bit = type >= PORT1_A64_SCATTERED_READ && type != PORT1_FLOAT_ATOMIC;
    if (message->is_64_bit && message->surface != SURFACE_STATELESS)
        return false;
    switch (type) {
    case PORT1_UNTYPED_READ:
    case PORT1_UNTYPED_WRITE:
    case PORT1_A64_UNTYPED_READ:
    case PORT1_A64_UNTYPED_WRITE:
        return untyped(message, descriptor);
    case PORT1_A64_SCATTERED_READ:
    case PORT1_A64_SCATTERED_WRITE:
        return a64_scattered(message, descriptor);
    case PORT1_A64_BLOCK_READ:
    case PORT1_A64_BLOCK_WRITE:
        return a64_block(message, descriptor);
    case PORT1_ATOMIC:
        return atomic(message, descriptor, 4, false);
    case PORT1_A64_ATOMIC:
        return atomic(message, descriptor, 4u << bits(descriptor, 12, 12), false);
    case PORT1_HALF_ATOMIC:
    case PORT1_A64_HALF_ATOMIC:
        return atomic(message, descriptor, 2, false);
    case PORT1_FLOAT_ATOMIC:
    case PORT1_A64_FLOAT_ATOMIC:
        return atomic(message, descriptor, 4, true);
    default:
        return false;
    }
}

bool message_decode(IntelSharedFunction unit, uint32_t descriptor, Message *message)
{
    *message = (Message){.surface = bits(descriptor, 7, 0),
                         .has_header = bits(descriptor, 19, 19),
                         .address_scale = 1,
                         .payload_length = 1};
    if (message->surface == SURFACE_STATELESS_INCOHERENT)
        message->surface = SURFACE_STATELESS;
    switch (unit) {
    case INTEL_SFID_DC0:
        return decode_port0(message, descriptor);
    case INTEL_SFID_CONSTANT:
        return bits(descriptor, 18, 14) <= PORT0_DWORD_READ && decode_port0(message, descriptor);
    case INTEL_SFID_DC1:
        return decode_port1(message, descriptor);
    case INTEL_SFID_GATEWAY:
        message->action = ACTION_SIGNAL_BARRIER;
        return bits(descriptor, 2, 0) == GATEWAY_BARRIER;
    case INTEL_SFID_SPAWNER:
        message->action = ACTION_END_THREAD;
        return !bits(descriptor, 0, 0);
    default:
        return false;
    }
}
