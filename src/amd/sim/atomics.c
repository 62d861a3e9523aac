/* What an atomic leaves in memory. Groups that use global atomics run one at a time, so the host
 * needs none. */
#include "amd/sim/float_math.h"
#include "amd/sim/memory_ops.h"

static uint64_t float_result(const MemoryDetails *access, uint32_t mode, uint64_t old,
                             uint64_t operand, uint64_t second)
{
    FloatFormat format = access->bytes == 8 ? FORMAT_64 : FORMAT_32;
    switch (access->atomic) {
    case ATOMIC_MIN:
        return float_min(format, mode, old, operand);
    case ATOMIC_MAX:
        return float_max(format, mode, old, operand);
    case ATOMIC_CMPSWAP: {
        bool both_zero = !((old | second) & ~float_sign_bit(format));
        return both_zero || (old == second && !float_is_nan(format, old)) ? operand : old;
    }
    default:
        return float_to_bits(float_from_bits(old) + float_from_bits(operand));
    }
}

uint64_t atomic_result(const MemoryDetails *access, uint32_t mode, uint64_t old, uint64_t operand,
                       uint64_t second)
{
    if (access->is_float)
        return float_result(access, mode, old, operand, second);
    unsigned bits = 8 * access->bytes;
    bool is_less =
        access->is_signed ? sign_extend(old, bits) < sign_extend(operand, bits) : old < operand;
    switch ((AtomicOp)access->atomic) {
    case ATOMIC_ADD:
        return old + operand;
    case ATOMIC_SUB:
        return old - operand;
    case ATOMIC_RSUB:
        return operand - old;
    case ATOMIC_CSUB:
        return is_less ? 0 : old - operand;
    case ATOMIC_INC:
        return is_less ? old + 1 : 0;
    case ATOMIC_DEC:
        return !old || old > operand ? operand : old - 1;
    case ATOMIC_MIN:
        return is_less ? old : operand;
    case ATOMIC_MAX:
        return is_less ? operand : old;
    case ATOMIC_AND:
        return old & operand;
    case ATOMIC_OR:
        return old | operand;
    case ATOMIC_XOR:
        return old ^ operand;
    case ATOMIC_MSKOR:
        return (old & ~operand) | second;
    case ATOMIC_CMPSWAP:
        return old == second ? operand : old;
    case ATOMIC_SWAP:
        break;
    }
    return operand;
}
