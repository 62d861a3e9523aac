#include "intel/isa/inst.h"

unsigned intel_source_count(const IntelInst *inst)
{
    if (inst->op == INTEL_MATH)
        return inst->function < INTEL_MATH_FDIV || inst->function == INTEL_MATH_RSQTM ? 1 : 2;
    if (intel_ops[inst->op].encoding == INTEL_ENCODING_BRANCH)
        return inst->src[0].file != INTEL_NO_OPERAND;
    return intel_ops[inst->op].sources;
}

unsigned intel_source_stride(const IntelOperand *source, unsigned lanes)
{
    if (source->vertical == INTEL_PER_ROW_ADDRESS)
        return INTEL_UNEVEN;
    if (source->width <= 1)
        return source->vertical;
    if (source->width >= lanes || source->vertical == source->width * source->horizontal)
        return source->horizontal;
    return INTEL_UNEVEN;
}

/* That form has no width, as rows abut, and its last source has no vertical stride either. */
IntelOperand intel_ternary_region(IntelOperand source, unsigned index, unsigned lanes)
{
    bool has_code = source.vertical <= 1 || source.vertical == 4 || source.vertical == 8;
    bool rows_abut =
        source.horizontal ? source.vertical == source.width * source.horizontal : source.width == 1;
    if (index < 2 && has_code && rows_abut)
        return source;
    source.horizontal = (uint8_t)intel_source_stride(&source, lanes);
    source.vertical = source.horizontal ? 8 : 0;
    return source;
}
