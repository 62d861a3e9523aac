/* Every branch names its targets by offset, so nesting needs no stack and has no limit. */
#include "intel/isa/cfg.h"

#include "base/bitset.h"

#define NOWHERE UINT32_MAX

typedef struct Stream {
    Arena *arena;
    const IntelInst *insts;
    const uint32_t *offsets;
    uint32_t count;
} Stream;

static uint32_t inst_at(const Stream *stream, uint32_t from, int32_t distance)
{
    uint32_t base = stream->insts[from].op == INTEL_CALLA ? 0 : stream->offsets[from];
    uint32_t offset = base + (uint32_t)distance, low = 0, high = stream->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (stream->offsets[middle] < offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == stream->count || stream->offsets[low] != offset)
        job_fail(stream->arena->job, NO_LOC, "the branch at byte %u leads to no instruction",
                 stream->offsets[from]);
    return low;
}

/* Where a lane that takes the branch carries on. */
static uint32_t target_of(const Stream *stream, uint32_t index)
{
    const IntelInst *inst = &stream->insts[index];
    if (intel_ops[inst->op].encoding != INTEL_ENCODING_BRANCH || inst->src[0].file ||
        inst->op == INTEL_ENDIF || inst->op == INTEL_JOIN)
        return NOWHERE;
    bool by_uip = intel_ops[inst->op].properties & INTEL_OP_HAS_UIP && inst->op != INTEL_IF;
    uint32_t target = inst_at(stream, index, by_uip ? inst->uip : inst->jip);
    if (inst->op == INTEL_BREAK && stream->insts[target].op == INTEL_WHILE)
        return target + 1 < stream->count ? target + 1 : NOWHERE;
    return target;
}

static bool ends_block(const IntelInst *inst)
{
    return inst->flags & INTEL_EOT || (intel_ops[inst->op].encoding == INTEL_ENCODING_BRANCH &&
                                       inst->op != INTEL_ENDIF && inst->op != INTEL_JOIN);
}

static bool falls_through(const IntelInst *inst)
{
    return !ends_block(inst) || inst->predicate || inst->op == INTEL_IF || inst->op == INTEL_CALL ||
           inst->op == INTEL_CALLA;
}

static IntelCfg cut_blocks(const Stream *stream)
{
    uint64_t *starts = bitset_create(stream->arena, (size_t)stream->count + 1);
    bitset_add(starts, 0);
    for (uint32_t i = 0; i < stream->count; i++) {
        const IntelInst *inst = &stream->insts[i];
        uint32_t target = target_of(stream, i);
        if (target != NOWHERE)
            bitset_add(starts, target);
        if (ends_block(inst))
            bitset_add(starts, i + 1);
        else if (inst->op == INTEL_ENDIF || inst->op == INTEL_JOIN)
            bitset_add(starts, i);
    }
    IntelCfg cfg = {.block_of = ARENA_UNINIT(stream->arena, uint32_t, stream->count)};
    for (uint32_t i = 0; i < stream->count; i++) {
        if (bitset_has(starts, i))
            ARRAY_PUSH(stream->arena, &cfg.blocks, (IntelBlock){.first = i});
        ARRAY_LAST(&cfg.blocks).end = i + 1;
        cfg.block_of[i] = cfg.blocks.count - 1;
    }
    return cfg;
}

static void add_edge(Arena *arena, IntelCfg *cfg, uint32_t from, uint32_t to_inst)
{
    if (to_inst == NOWHERE)
        return;
    uint32_t to = cfg->block_of[to_inst];
    ARRAY_PUSH(arena, &cfg->blocks.items[from].succs, to);
    ARRAY_PUSH(arena, &cfg->blocks.items[to].preds, from);
}

IntelCfg intel_cfg_build(Arena *arena, const IntelInst *insts, const uint32_t *offsets,
                         uint32_t count)
{
    Stream stream = {arena, insts, offsets, count};
    IntelCfg cfg = cut_blocks(&stream);
    for (uint32_t id = 0; id < cfg.blocks.count; id++) {
        uint32_t end = cfg.blocks.items[id].end, target = target_of(&stream, end - 1);
        uint32_t next = end < count && falls_through(&insts[end - 1]) ? end : NOWHERE;
        add_edge(arena, &cfg, id, MIN(next, target));
        if (next != target)
            add_edge(arena, &cfg, id, MAX(next, target));
    }
    return cfg;
}
