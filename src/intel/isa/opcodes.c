#include "intel/isa/opcodes.h"

enum {
    NONE = INTEL_NO_NUMBER,
    INTEGER = INTEL_OP_INTEGER,
    FLOAT = INTEL_OP_FLOAT,
    WORDS = INTEL_OP_WORDS,
    LOGIC = INTEL_OP_LOGIC,
    PLAIN_SOURCES = INTEL_OP_PLAIN_SOURCES,
    READS_ACC = INTEL_OP_READS_ACC,
    WRITES_ACC = INTEL_OP_WRITES_ACC,
    HAS_UIP = INTEL_OP_HAS_UIP,
    UNCLAMPED = INTEL_OP_UNCLAMPED,
};

const IntelOpInfo intel_ops[INTEL_OP_COUNT] = {
    {.number = {NONE, NONE}},
#define OP(id, name, encoding, sources, gen9, xe_lp, properties) \
    {name, INTEL_ENCODING_##encoding, sources, {gen9, xe_lp}, properties},
#include "intel/isa/opcodes.def"
};
