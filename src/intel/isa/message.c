/* A descriptor has the lengths, a header bit, a type, six bits that go with the type, and the
 * surface. One function works out the lengths from the rest, to write them and to check them. */
#include "intel/isa/message.h"

enum {
    HAS_HEADER = 1 << 19,
    TYPE_SHIFT = 14,
    CONTROL_SHIFT = 8,
    SURFACE_SLM = 0xfe,
    SURFACE_STATELESS = 0xff,
    SIGNAL_BARRIER = 0x02000004,
    END_THREAD = 0x02000010,
};

/* A shared function and one of its types. */
#define DC0(type) (INTEL_SFID_DC0 << 5 | (type))
#define DC1(type) (INTEL_SFID_DC1 << 5 | (type))

enum {
    BYTE_READ = DC0(4),
    MEMORY_FENCE = DC0(7),
    BYTE_WRITE = DC0(12),
    UNTYPED_READ = DC1(1),
    UNTYPED_ATOMIC = DC1(2),
    UNTYPED_WRITE = DC1(9),
    A64_SCATTERED_READ = DC1(16),
    A64_UNTYPED_READ = DC1(17),
    A64_ATOMIC = DC1(18),
    A64_UNTYPED_WRITE = DC1(25),
    A64_SCATTERED_WRITE = DC1(26),
};

/* The control bits. Counts are logarithms, from bit 2. */
enum {
    BYTES_SIMD16 = 1,
    SCATTERED_WORDS = 1,
    SCATTERED_SIMD16 = 1 << 4,
    UNTYPED_SIMD16 = 1 << 4, /* below it, the words to leave out */
    UNTYPED_SIMD8 = 2 << 4,
    ATOMIC_SIMD8 = 1 << 4, /* below it, the operation */
    A64_ATOMIC_64_BITS = 1 << 4,
    ATOMIC_RETURNS = 1 << 5,
    FENCE_DROPS_L1 = 1, /* Xe-LP's cache of what was read */
    FENCE_REPLIES = 1 << 5,
};

enum {
    ATOMIC_INCREMENT = 5,
    ATOMIC_DECREMENT = 6,
    ATOMIC_COMPARE = 14,
    ATOMIC_PREDECREMENT = 15,
};

static const uint8_t atomic_codes[IR_ATOMIC_OP_COUNT] = {[IR_ATOMIC_AND] = 1,
                                                         [IR_ATOMIC_OR] = 2,
                                                         [IR_ATOMIC_XOR] = 3,
                                                         [IR_ATOMIC_XCHG] = 4,
                                                         [IR_ATOMIC_ADD] = 7,
                                                         [IR_ATOMIC_SUB] = 8,
                                                         [IR_ATOMIC_SMAX] = 10,
                                                         [IR_ATOMIC_SMIN] = 11,
                                                         [IR_ATOMIC_UMAX] = 12,
                                                         [IR_ATOMIC_UMIN] = 13,
                                                         [IR_ATOMIC_CMPXCHG] = ATOMIC_COMPARE};

/* What a message moves, in 32-bit words for each of 8 or 16 lanes. */
typedef struct Shape {
    unsigned lanes; /* 0 for a kind that we don't know */
    unsigned address, data, reply;
} Shape;

static Shape access_shape(bool is_simd16, bool is_a64, bool writes, unsigned words)
{
    return (Shape){is_simd16 ? 16 : 8, is_a64 ? 2 : 1, writes ? words : 0, writes ? 0 : words};
}

static Shape atomic_shape(bool is_a64, unsigned control)
{
    unsigned op = control & 15, words = is_a64 && control & A64_ATOMIC_64_BITS ? 2 : 1;
    bool is_unary = op == ATOMIC_INCREMENT || op == ATOMIC_DECREMENT || op == ATOMIC_PREDECREMENT;
    return (Shape){is_a64 || control & ATOMIC_SIMD8 ? 8 : 16, is_a64 ? 2 : 1,
                   words * (op == ATOMIC_COMPARE ? 2 : !is_unary),
                   control & ATOMIC_RETURNS ? words : 0};
}

static Shape shape_of(unsigned kind, unsigned control)
{
    switch (kind) {
    case BYTE_READ:
    case BYTE_WRITE:
        return access_shape(control & BYTES_SIMD16, false, kind == BYTE_WRITE, 1);
    case UNTYPED_READ:
    case UNTYPED_WRITE:
    case A64_UNTYPED_READ:
    case A64_UNTYPED_WRITE:
        return access_shape(control & UNTYPED_SIMD16, kind >= A64_UNTYPED_READ,
                            kind == UNTYPED_WRITE || kind == A64_UNTYPED_WRITE,
                            (unsigned)__builtin_popcount(~control & 15));
    case A64_SCATTERED_READ:
    case A64_SCATTERED_WRITE:
        return access_shape(control & SCATTERED_SIMD16, true, kind == A64_SCATTERED_WRITE,
                            control & 3 ? (control & 3) << (control >> 2 & 3) : 1);
    case UNTYPED_ATOMIC:
    case A64_ATOMIC:
        return atomic_shape(kind == A64_ATOMIC, control);
    default:
        return (Shape){0};
    }
}

static void describe(IntelInst *send, unsigned kind, unsigned control, unsigned surface)
{
    Shape shape = shape_of(kind, control);
    unsigned registers = shape.lanes / 8;
    send->function = (uint8_t)(kind >> 5);
    send->descriptor = shape.address * registers << 25 | shape.reply * registers << 20 |
                       (kind & 31) << TYPE_SHIFT | control << CONTROL_SHIFT | surface;
    send->extended_descriptor = shape.data * registers << 6;
}

/* The kinds are the ones that Intel's compiler picks. */
static void describe_access(IntelInst *send, IntelMessage message, unsigned surface)
{
    bool is_a64 = message.surface == INTEL_SURFACE_A64, is_simd16 = send->lanes == 16;
    bool writes = message.kind == INTEL_WRITE_WORDS || message.kind == INTEL_WRITE_BYTES;
    bool of_words = message.kind == INTEL_READ_WORDS || message.kind == INTEL_WRITE_WORDS;
    unsigned count = log2_floor(message.count) << 2;
    if (is_a64 && is_power_of_two(message.count))
        describe(send, writes ? A64_SCATTERED_WRITE : A64_SCATTERED_READ,
                 (of_words ? SCATTERED_WORDS : 0) | count | (is_simd16 ? SCATTERED_SIMD16 : 0),
                 surface);
    else if (of_words)
        describe(send,
                 is_a64 ? (writes ? A64_UNTYPED_WRITE : A64_UNTYPED_READ)
                        : (writes ? UNTYPED_WRITE : UNTYPED_READ),
                 (15u << message.count & 15) | (is_simd16 ? UNTYPED_SIMD16 : UNTYPED_SIMD8),
                 surface);
    else
        describe(send, writes ? BYTE_WRITE : BYTE_READ, count | (is_simd16 ? BYTES_SIMD16 : 0),
                 surface);
}

static void describe_atomic(IntelInst *send, IntelMessage message, unsigned surface)
{
    unsigned step = message.atomic == IR_ATOMIC_ADD ? ATOMIC_INCREMENT : ATOMIC_DECREMENT;
    unsigned control = (intel_is_null(&send->src[1]) ? step : atomic_codes[message.atomic]) |
                       (intel_is_null(&send->dst) ? 0 : ATOMIC_RETURNS);
    if (message.surface == INTEL_SURFACE_A64)
        describe(send, A64_ATOMIC, control | (message.count == 8 ? A64_ATOMIC_64_BITS : 0),
                 surface);
    else
        describe(send, UNTYPED_ATOMIC, control | (send->lanes == 16 ? 0 : ATOMIC_SIMD8), surface);
}

void intel_describe_message(const IntelChip *chip, IntelInst *send, IntelMessage message)
{
    bool is_local = message.surface == INTEL_SURFACE_SLM;
    unsigned surface = is_local ? SURFACE_SLM : SURFACE_STATELESS;
    send->extended_descriptor = 0;
    switch (message.kind) {
    case INTEL_ATOMIC:
        describe_atomic(send, message, surface);
        break;
    case INTEL_FENCE:
    case INTEL_COMMIT: {
        bool drops = message.kind == INTEL_FENCE && !is_local && chip->generation >= INTEL_XE_LP;
        describe(send, MEMORY_FENCE, FENCE_REPLIES | (drops ? FENCE_DROPS_L1 : 0),
                 is_local ? SURFACE_SLM : 0);
        send->descriptor |= 1 << 25 | 1 << 20 | HAS_HEADER;
        break;
    }
    case INTEL_SIGNAL_BARRIER:
        send->function = INTEL_SFID_GATEWAY;
        send->descriptor = SIGNAL_BARRIER;
        break;
    case INTEL_END_THREAD:
        send->function = INTEL_SFID_SPAWNER;
        send->descriptor = END_THREAD;
        send->flags |= INTEL_EOT;
        break;
    default:
        describe_access(send, message, surface);
    }
    if (chip->generation == INTEL_GEN9 && intel_is_null(&send->src[1]))
        send->flags |= INTEL_UNSPLIT;
}

const char *intel_check_message(const IntelInst *send)
{
    Shape shape = shape_of((unsigned)send->function << 5 | (send->descriptor >> TYPE_SHIFT & 31),
                           send->descriptor >> CONTROL_SHIFT & 63);
    if (!shape.lanes)
        return NULL;
    IntelLengths lengths = intel_message_lengths(send);
    unsigned registers = shape.lanes / 8, header = !!(send->descriptor & HAS_HEADER);
    if (send->lanes > shape.lanes)
        return "the send has more lanes than its message";
    if (lengths.address + lengths.data != header + (shape.address + shape.data) * registers)
        return "the payload's length is not the message's";
    return lengths.reply == shape.reply * registers ? NULL
                                                    : "the reply's length is not the message's";
}
