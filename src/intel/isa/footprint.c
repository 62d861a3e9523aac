#include "intel/isa/footprint.h"

#include "intel/isa/message.h"

unsigned intel_source_extent(const IntelOperand *source, unsigned lanes)
{
    unsigned width = MIN(MAX(source->width, 1u), lanes), rows = lanes >> log2_floor(width);
    unsigned last = (rows - 1) * source->vertical + (width - 1) * source->horizontal;
    return (unsigned)source->byte + (last + 1) * intel_type_bytes((IntelType)source->type);
}

unsigned intel_result_extent(const IntelOperand *dst, unsigned lanes)
{
    return (unsigned)dst->byte +
           ((lanes - 1) * dst->horizontal + 1) * intel_type_bytes((IntelType)dst->type);
}

static IntelSpan whole_registers(unsigned first, unsigned count)
{
    first = MIN(first, INTEL_GRF_COUNT);
    count = MIN(count, INTEL_GRF_COUNT - first);
    return (IntelSpan){(uint8_t)first, (uint8_t)count, low_mask(count * INTEL_GRF_BYTES)};
}

/* A pattern, `count` times at steps of `step` bits. The count is a power of two. */
static uint64_t repeated(uint64_t pattern, unsigned step, unsigned count)
{
    for (unsigned done = 1; step && done < count; done *= 2)
        pattern |= pattern << step * done;
    return pattern;
}

static IntelSpan region_span(const IntelOperand *region, unsigned lanes)
{
    if (region->file != INTEL_GRF)
        return whole_registers(0, region->file == INTEL_INDIRECT ? INTEL_GRF_COUNT : 0);
    unsigned size = intel_type_bytes((IntelType)region->type);
    unsigned extent = intel_source_extent(region, lanes);
    IntelSpan span = whole_registers(region->reg, (extent + INTEL_GRF_BYTES - 1) / INTEL_GRF_BYTES);
    if (extent > 2 * INTEL_GRF_BYTES)
        return span;
    unsigned width = MIN(MAX(region->width, 1u), lanes);
    uint64_t row = region->horizontal == 1
                       ? low_mask(size * width)
                       : repeated(low_mask(size), region->horizontal * size, width);
    span.bytes &= repeated(row, region->vertical * size, lanes >> log2_floor(width))
                  << region->byte;
    return span;
}

static IntelSpan payload_span(const IntelOperand *payload, unsigned length, bool is_unknown)
{
    if (payload->file != INTEL_GRF)
        return (IntelSpan){0};
    return whole_registers(payload->reg, is_unknown ? INTEL_GRF_COUNT : length);
}

IntelFootprint intel_footprint(const IntelInst *inst)
{
    if (inst->op == INTEL_SEND) {
        IntelLengths lengths = intel_message_lengths(inst);
        bool is_unknown = inst->flags & INTEL_DESCRIPTOR_IN_A0;
        return (IntelFootprint){
            payload_span(&inst->dst, lengths.reply, is_unknown),
            {payload_span(&inst->src[0], lengths.address, is_unknown),
             payload_span(&inst->src[1], lengths.data, inst->flags & INTEL_EXTENDED_IN_A0)}};
    }
    /* A call keeps its return address and its mask in two words. */
    bool has_link = inst->op == INTEL_CALL || inst->op == INTEL_CALLA || inst->op == INTEL_RET;
    IntelOperand dst = inst->dst;
    dst.width = has_link ? 2 : inst->lanes;
    IntelFootprint footprint = {.written = region_span(&dst, dst.width)};
    if (inst->op == INTEL_MATH && inst->function == INTEL_MATH_IDIV && dst.file == INTEL_GRF)
        footprint.written = whole_registers(dst.reg, 2u * footprint.written.count);
    for (unsigned i = 0, count = intel_source_count(inst); i < count; i++) {
        IntelOperand source = inst->src[i];
        source.vertical |= inst->op == INTEL_RET;
        footprint.read[i] = region_span(&source, has_link ? 2 : inst->lanes);
    }
    return footprint;
}
