/* What a send's descriptor asks for. */
#pragma once

#include "intel/isa/inst.h"

enum {
    SURFACE_STATELESS_INCOHERENT = 0xfd,
    SURFACE_SLM = 0xfe,
    SURFACE_STATELESS = 0xff,
};

/* No scratch block message reaches this many registers into a thread's memory. */
#define SCRATCH_BLOCK_LIMIT (4096 + 8)

typedef enum MessageAction {
    ACTION_READ,
    ACTION_WRITE,
    ACTION_ATOMIC,
    ACTION_FENCE,
    ACTION_SIGNAL_BARRIER,
    ACTION_END_THREAD,
} MessageAction;

typedef enum MessageLayout {
    LAYOUT_NONE,
    LAYOUT_SCATTERED, /* an address for each lane */
    LAYOUT_BLOCK,     /* one address, in the header */
    LAYOUT_SCRATCH_BLOCK,
} MessageLayout;

/* The hardware's numbers, and then those for floats. */
typedef enum AtomicOperation {
    ATOMIC_AND = 1,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MOVE,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_ADD,
    ATOMIC_SUBTRACT,
    ATOMIC_REVERSE_SUBTRACT,
    ATOMIC_SIGNED_MAX,
    ATOMIC_SIGNED_MIN,
    ATOMIC_UNSIGNED_MAX,
    ATOMIC_UNSIGNED_MIN,
    ATOMIC_COMPARE_WRITE,
    ATOMIC_PREDECREMENT,
    ATOMIC_FLOAT_MAX = 17,
    ATOMIC_FLOAT_MIN,
    ATOMIC_FLOAT_COMPARE_WRITE,
} AtomicOperation;

typedef struct Message {
    uint8_t action, layout, atomic;
    uint8_t surface;
    bool is_64_bit, has_header; /* the former of addresses */
    uint8_t lanes;
    uint8_t elements;      /* a bit for each that a lane moves, by its place after the address */
    uint8_t address_scale; /* the bytes in one unit of an address */
    uint8_t alignment;
    uint8_t register_offset; /* of a block, in its first register */
    uint16_t bytes;          /* of an element, or of the block */
    uint8_t data_start;      /* in registers of the payload, like the next two */
    uint8_t payload_length, reply_length;
    uint32_t scratch_offset;
} Message;

static inline unsigned descriptor_payload_length(uint32_t descriptor)
{
    return descriptor >> 25 & 15;
}

static inline unsigned descriptor_reply_length(uint32_t descriptor)
{
    return descriptor >> 20 & 31;
}

static inline unsigned descriptor_data_length(uint32_t extended_descriptor)
{
    return extended_descriptor >> 6 & 31;
}

/* In a register, an element takes at least four bytes. */
static inline unsigned message_slot_bytes(const Message *message)
{
    return MAX(message->bytes, 4);
}

static inline unsigned message_element_registers(const Message *message)
{
    return message->lanes * message_slot_bytes(message) / INTEL_GRF_BYTES;
}

unsigned message_atomic_operands(const Message *message);

/* Says whether we know the message. Its lengths are those that it should have. */
bool message_decode(IntelSharedFunction unit, uint32_t descriptor, Message *message);
