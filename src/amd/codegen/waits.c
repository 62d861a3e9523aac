/* Adds s_waitcnt before whatever touches a register that a load has yet to write.
 *
 * Vector loads return in order, and so do LDS operations; each is a queue with its own counter. A
 * register's score is the place in the queue of the load that writes it, and waiting until no more
 * are outstanding than were issued after it is enough. Scalar loads share LDS's counter but return
 * in any order, so while one is outstanding only a wait for zero says anything. On gfx9 vector
 * stores stand in the loads' queue; later they have a counter of their own, which only fences wait
 * for.
 *
 * Between blocks a score becomes a distance from the queue's end, and a join takes the least. The
 * queues' clocks run on from block to block, so starting one never has to clear the scores. */
#include "amd/codegen/edits.h"

#include "base/bitset.h"

#define NOT_PENDING UINT8_MAX
#define MERGE_DISTANCE 8 /* a wait also serves so many instructions after its own */
#define LONGEST_LOOP 200 /* in a longer one, a wait on each trip hardly counts */
#define SCALAR_REGISTERS (AMD_EXEC_HI + 1)

typedef enum QueueKind {
    QUEUE_VMEM,
    QUEUE_LDS,
    QUEUE_COUNT
} QueueKind;

typedef struct Queue {
    uint64_t issued, retired;
    uint64_t scores[AMD_MAX_VGPRS];
    uint8_t highest_count; /* the highest that still waits */
} Queue;

/* What is outstanding in no order that helps. */
typedef struct Unordered {
    uint64_t sgprs[SCALAR_REGISTERS / 64];
    bool has_scalar_loads, has_stores;
} Unordered;

typedef struct BlockStart {
    uint8_t *distances[QUEUE_COUNT]; /* by VGPR; null if the queue is empty */
    Unordered unordered;
} BlockStart;

typedef struct Waits {
    const AmdCode *code;
    Arena *scratch;
    bool force;
    AmdWaitCounts no_wait;
    unsigned vgprs_loaded; /* no higher VGPR has had a score */
    BlockStart *starts;
    uint32_t *loop_ends; /* for each block, one past the last that branches back to it, or 0 */
    Queue queues[QUEUE_COUNT];
    Unordered unordered;
} Waits;

static bool is_empty(const Queue *queue)
{
    return queue->issued == queue->retired;
}

static void start_block(Waits *waits, const BlockStart *start)
{
    waits->unordered = start->unordered;
    for (QueueKind kind = 0; kind < QUEUE_COUNT; kind++) {
        Queue *queue = &waits->queues[kind];
        const uint8_t *distances = start->distances[kind];
        queue->retired = queue->issued;
        if (!distances)
            continue;
        queue->issued += NOT_PENDING;
        for (unsigned vgpr = 0; vgpr < waits->vgprs_loaded; vgpr++)
            queue->scores[vgpr] = queue->issued - distances[vgpr];
    }
}

static bool join_queue(Waits *waits, const Queue *queue, uint8_t **start)
{
    if (is_empty(queue))
        return false;
    bool changed = !*start;
    if (!*start)
        *start = memset(arena_alloc(waits->scratch, AMD_MAX_VGPRS), NOT_PENDING, AMD_MAX_VGPRS);
    uint8_t *distances = *start;
    for (unsigned vgpr = 0; vgpr < waits->vgprs_loaded; vgpr++) {
        if (queue->scores[vgpr] <= queue->retired)
            continue;
        uint8_t distance = MIN(queue->issued - queue->scores[vgpr], queue->highest_count);
        changed |= distance < distances[vgpr];
        distances[vgpr] = MIN(distance, distances[vgpr]);
    }
    return changed;
}

static bool join(void *data, uint32_t successor)
{
    Waits *waits = data;
    BlockStart *start = &waits->starts[successor];
    const Unordered *from = &waits->unordered;
    Unordered *to = &start->unordered;
    bool changed =
        from->has_scalar_loads > to->has_scalar_loads || from->has_stores > to->has_stores;
    to->has_scalar_loads |= from->has_scalar_loads;
    to->has_stores |= from->has_stores;
    for (size_t i = 0; i < COUNT_OF(to->sgprs); i++) {
        changed |= (from->sgprs[i] & ~to->sgprs[i]) != 0;
        to->sgprs[i] |= from->sgprs[i];
    }
    for (QueueKind kind = 0; kind < QUEUE_COUNT; kind++)
        changed |= join_queue(waits, &waits->queues[kind], &start->distances[kind]);
    return changed;
}

static void need_from_queue(const Queue *queue, unsigned vgpr, uint8_t *count)
{
    uint64_t score = queue->scores[vgpr];
    if (score > queue->retired)
        *count = MIN(MIN(queue->issued - score, queue->highest_count), *count);
}

/* `follows_vmem` says that the access happens in turn with the vector loads. */
static inline void need_operand(const Waits *waits, AmdOperand operand, unsigned dwords,
                                bool follows_vmem, AmdWaitCounts *counts)
{
    if (amd_is_vgpr(operand)) {
        for (unsigned vgpr = operand - AMD_VGPR0; dwords--; vgpr++) {
            if (!follows_vmem)
                need_from_queue(&waits->queues[QUEUE_VMEM], vgpr, &counts->vm);
            need_from_queue(&waits->queues[QUEUE_LDS], vgpr, &counts->lgkm);
        }
    } else if (operand < SCALAR_REGISTERS && waits->unordered.has_scalar_loads) {
        for (unsigned sgpr = operand; dwords--; sgpr++)
            if (bitset_has(waits->unordered.sgprs, sgpr))
                counts->lgkm = 0;
    }
}

static bool is_idle(const Waits *waits)
{
    return is_empty(&waits->queues[QUEUE_VMEM]) && is_empty(&waits->queues[QUEUE_LDS]) &&
           !waits->unordered.has_scalar_loads;
}

/* Of the implicit operands, only VCC can be loaded. */
static void need_operands(const Waits *waits, const AmdInst *inst, AmdWaitCounts *counts)
{
    const AmdChip *chip = waits->code->chip;
    const AmdOpInfo *info = &amd_ops[inst->op];
    bool follows_vmem = amd_is_vmem(inst) && !amd_has(inst, AMD_OP_READS_RESULT);
    need_operand(waits, inst->dst[0], amd_operand_dwords(chip, info->dst[0]), follows_vmem, counts);
    need_operand(waits, inst->dst[1], amd_operand_dwords(chip, info->dst[1]), false, counts);
    need_operand(waits, inst->src[0], amd_source_dwords(inst, 0), false, counts);
    need_operand(waits, inst->src[1], info->src[1].dwords, false, counts);
    need_operand(waits, inst->src[2], amd_operand_dwords(chip, info->src[2]), false, counts);
    need_operand(waits, inst->src[3], info->src[3].dwords, false, counts);
    if (amd_has(inst, AMD_OP_READS_VCC))
        need_operand(waits, AMD_VCC, amd_mask_dwords(chip), false, counts);
}

/* Returns whether waiting for `count` can hold the wave up. */
static bool retire(Queue *queue, unsigned count)
{
    if (count > queue->highest_count || queue->issued - queue->retired <= count)
        return false;
    queue->retired = queue->issued - count;
    return true;
}

/* Waits for `counts` before the item at `index`, as far as anything is outstanding. */
static void place_wait(Waits *waits, AmdWaitCounts counts, uint32_t index, AmdEdits *edits)
{
    AmdWaitCounts placed = waits->no_wait;
    if (retire(&waits->queues[QUEUE_VMEM], counts.vm))
        placed.vm = counts.vm;
    if (counts.lgkm != waits->no_wait.lgkm && waits->unordered.has_scalar_loads) {
        waits->unordered = (Unordered){.has_stores = waits->unordered.has_stores};
        placed.lgkm = counts.lgkm = 0;
    }
    if (retire(&waits->queues[QUEUE_LDS], counts.lgkm))
        placed.lgkm = counts.lgkm;
    if (placed.vm != waits->no_wait.vm || placed.lgkm != waits->no_wait.lgkm) {
        uint16_t immediate = amd_pack_waitcnt(waits->code->chip, placed);
        ARRAY_PUSH(waits->scratch, edits,
                   (AmdEdit){index, amd_with_immediate(AMD_S_WAITCNT, immediate)});
    }
}

static void issue(Waits *waits, const AmdInst *inst)
{
    unsigned dwords = inst->dst[0] == AMD_NO_OPERAND ? 0 : amd_ops[inst->op].dst[0].dwords;
    bool writes = amd_has(inst, AMD_OP_STORE | AMD_OP_ATOMIC);
    if (inst->encoding == AMD_SMEM) {
        waits->unordered.has_scalar_loads = true;
        for (unsigned i = 0; i < dwords; i++)
            bitset_add(waits->unordered.sgprs, inst->dst[0] + i);
    } else if (inst->encoding == AMD_DS || dwords ||
               (writes && !amd_chip_has_op(waits->code->chip, AMD_S_WAITCNT_VSCNT))) {
        /* A flat access would be in both queues, and in order in neither. */
        JOB_ASSERT(waits->scratch->job, inst->encoding != AMD_FLAT);
        Queue *queue = &waits->queues[inst->encoding == AMD_DS ? QUEUE_LDS : QUEUE_VMEM];
        queue->issued++;
        for (unsigned i = 0, vgpr = inst->dst[0] - AMD_VGPR0; i < dwords; i++, vgpr++) {
            queue->scores[vgpr] = queue->issued;
            waits->vgprs_loaded = MAX(waits->vgprs_loaded, vgpr + 1);
        }
    } else if (writes) {
        waits->unordered.has_stores = true;
    }
}

static void wait_for_everything(Waits *waits, uint32_t index, AmdEdits *edits)
{
    place_wait(waits, (AmdWaitCounts){0}, index, edits);
    if (waits->unordered.has_stores)
        ARRAY_PUSH(waits->scratch, edits, (AmdEdit){index, amd_inst(AMD_S_WAITCNT_VSCNT)});
    waits->unordered.has_stores = false;
}

/* Takes a fence's wait out of the code if it merges into `counts`, or waits for nothing. */
static bool absorb_wait(Waits *waits, const AmdInst *inst, AmdWaitCounts *counts)
{
    if (inst->op == AMD_S_WAITCNT) {
        AmdWaitCounts asked = amd_unpack_waitcnt(waits->code->chip, inst->immediate);
        counts->vm = MIN(counts->vm, asked.vm);
        counts->lgkm = MIN(counts->lgkm, asked.lgkm);
        return true;
    }
    if (inst->op != AMD_S_WAITCNT_VSCNT)
        return false;
    bool is_needless = !waits->unordered.has_stores;
    waits->unordered.has_stores &= inst->immediate != 0;
    return is_needless;
}

/* Loads that were issued together return together, so one wait does for several. It stops at the
 * next load, which should be on its way meanwhile. */
static void need_soon(const Waits *waits, const AmdCodeList *list, uint32_t index,
                      AmdWaitCounts *counts)
{
    for (uint32_t at = index; at < MIN(list->count, index + MERGE_DISTANCE + 1); at++) {
        const AmdInst *inst = &list->items[at].inst;
        if (amd_has(inst, AMD_OP_LOAD | AMD_OP_ATOMIC))
            return;
        need_operands(waits, inst, counts);
    }
}

/* What a loop would wait for on every trip, though only its first can find it outstanding. A loop
 * with loads of its own waits anyway, and is left to overlap them with the earlier ones. */
static void need_for_loop(const Waits *waits, uint32_t first, AmdWaitCounts *counts)
{
    AmdWaitCounts needed = waits->no_wait;
    bool loads_vmem = false, loads_other = false;
    for (uint32_t block = first, length = 0; block < waits->loop_ends[first]; block++) {
        const AmdCodeList *list = &waits->code->blocks.items[block];
        if ((length += list->count + 1) > LONGEST_LOOP)
            return;
        ARRAY_FOREACH (const AmdCodeInst, item, list) {
            need_operands(waits, &item->inst, &needed);
            if (amd_has(&item->inst, AMD_OP_LOAD))
                *(amd_is_vmem(&item->inst) ? &loads_vmem : &loads_other) = true;
        }
    }
    if (!loads_vmem)
        counts->vm = MIN(counts->vm, needed.vm);
    if (!loads_other)
        counts->lgkm = MIN(counts->lgkm, needed.lgkm);
}

static uint32_t *find_loop_ends(const AmdCode *code, Arena *arena)
{
    uint32_t *ends = ARENA_ZEROED(arena, uint32_t, code->blocks.count + 1);
    for (uint32_t block = 0; block < code->blocks.count; block++) {
        const AmdCodeList *list = &code->blocks.items[block];
        const AmdInst *last = list->count ? &ARRAY_LAST(list).inst : NULL;
        if (last && amd_has(last, AMD_OP_BRANCH) && last->op != AMD_S_BRANCH &&
            (uint32_t)last->immediate <= block)
            ends[last->immediate] = block + 1;
    }
    return ends;
}

static void visit(void *data, uint32_t block, AmdEdits *edits)
{
    Waits *waits = data;
    const AmdCodeList *list = &waits->code->blocks.items[block];
    start_block(waits, &waits->starts[block]);
    AmdWaitCounts counts = waits->no_wait;
    for (uint32_t index = 0; index < list->count; index++) {
        const AmdInst *inst = &list->items[index].inst;
        if (absorb_wait(waits, inst, &counts)) {
            ARRAY_PUSH(waits->scratch, edits, (AmdEdit){.index = index});
            continue;
        }
        if (!is_idle(waits)) {
            need_operands(waits, inst, &counts);
            if (amd_has(inst, AMD_OP_BRANCH))
                need_for_loop(waits, block + 1, &counts);
        }
        if (counts.vm != waits->no_wait.vm || counts.lgkm != waits->no_wait.lgkm) {
            need_soon(waits, list, index, &counts);
            place_wait(waits, counts, index, edits);
            counts = waits->no_wait;
        }
        if (inst->encoding == AMD_SMEM || inst->encoding >= AMD_DS) {
            issue(waits, inst);
            if (waits->force)
                wait_for_everything(waits, index + 1, edits);
        }
    }
    if (!is_idle(waits) && !(list->count && amd_has(&ARRAY_LAST(list).inst, AMD_OP_BRANCH)))
        need_for_loop(waits, block + 1, &counts);
    place_wait(waits, counts, list->count, edits);
}

void amd_insert_waits(AmdCode *code, bool force)
{
    Arena *scratch = arena_create(code->arena->job);
    Waits waits = {.code = code,
                   .scratch = scratch,
                   .force = force,
                   .no_wait = amd_no_wait(code->chip),
                   .loop_ends = find_loop_ends(code, scratch),
                   .starts = ARENA_ZEROED(scratch, BlockStart, code->blocks.count)};
    waits.queues[QUEUE_VMEM].highest_count = waits.no_wait.vm - 1;
    waits.queues[QUEUE_LDS].highest_count = waits.no_wait.lgkm - 1;
    amd_solve_and_edit(code, scratch, (AmdDataflow){&waits, visit, join});
    arena_destroy(scratch);
}
