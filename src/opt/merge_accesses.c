/* Joins adjacent loads, and adjacent stores, of one block into wider ones, and drops a store that a
 * later one overwrites.
 *
 * Accesses with one base gather in a group until something comes that they can't pass. Then the
 * group is sorted by offset and cut into runs. A run of loads is made where its first one stood,
 * and a run of stores where its last one stood. */
#include "opt/passes.h"

#include "ir/known_bits.h"
#include "opt/rewrite.h"

enum {
    MAX_GROUPS = 12,
    MAX_MEMBERS = 64,
    MAX_BYTES = 16,
    MAX_ADDITIONS = 4,
    MAX_INVARIANT_BYTES = 64,
    MAX_DISTANCE = 128, /* in instructions; what moves further holds its register too long */
};

typedef struct Member {
    IrValue value;
    int32_t offset, end;
    uint32_t position;
} Member;

typedef struct Group {
    IrValue base;
    AliasSet set;
    uint8_t op, space, flags;
    int32_t written_from, written_to; /* through the same base, since a group of loads began */
    uint32_t count;                   /* 0 for a free group */
    Member members[MAX_MEMBERS];
} Group;

typedef struct Run {
    IrInst proto;
    Address address;
    IrValue leader; /* the member at whose place it is made */
    IrValue components[IR_MAX_WIDTH];
} Run;

typedef struct Merger {
    IrFunction *function;
    Arena *scratch;
    Group *groups;
    ARRAY(Run) runs;
    Map membership; /* for an access that goes: its run plus 1, then 8 bits of first component */
} Merger;

enum {
    OVERWRITTEN = 1 /* as a membership */
};

/* By the low bits of each thing that is added, and by a local array's own alignment. */
static unsigned alignment_of_sum(const IrFunction *function, IrValue pointer, int32_t offset)
{
    uint64_t sum = (uint64_t)offset, unknown = MAX_INVARIANT_BYTES;
    for (unsigned steps = 0; pointer; steps++) {
        const IrInst *inst = ir_inst(function, pointer);
        const IrGlobal *array =
            inst->op == IR_GLOBAL ? &function->module->globals.items[inst->index] : NULL;
        if (array && array->space == IR_SPACE_LOCAL)
            return trailing_zeros(sum | unknown | array->align);
        bool adds = inst->op == IR_PTRADD && inst->type == IR_B32 && steps < MAX_ADDITIONS;
        IrKnownBits known = ir_known_bits(function, adds ? inst->args[1] : pointer);
        sum += known.ones;
        unknown |= ~(known.zeros | known.ones);
        pointer = adds ? inst->args[0] : 0;
    }
    return trailing_zeros(sum | unknown);
}

static unsigned known_alignment(const IrFunction *function, const Group *group, int32_t offset)
{
    unsigned best = alignment_of_sum(function, group->base, offset);
    for (const Member *member = group->members; member < group->members + group->count; member++) {
        uint32_t align = 1u << ir_inst(function, member->value)->access.align_log2;
        best = MAX(best, trailing_zeros((uint32_t)(offset - member->offset) | align));
    }
    return best;
}

/* How many members, from `first` on, make the longest run. */
static uint32_t run_length(const IrFunction *function, const Group *group, uint32_t first)
{
    const Member *members = group->members + first;
    IrType type = access_type(function, ir_inst(function, members[0].value));
    int32_t limit = group->flags & IR_INVARIANT ? MAX_INVARIANT_BYTES : MAX_BYTES;
    int32_t step = (int32_t)ir_type_bytes(type);
    uint32_t length = 1;
    for (uint32_t i = 1; first + i < group->count; i++) {
        int32_t bytes = members[i].end - members[0].offset;
        if (members[i].offset != members[i - 1].end || bytes > MIN(limit, IR_MAX_WIDTH * step) ||
            access_type(function, ir_inst(function, members[i].value)) != type)
            break;
        /* Where the hardware can't load them as one, they are taken apart again. */
        bool is_whole_words = bytes >= 4 && group->op == IR_LOAD && group->space == IR_SPACE_GLOBAL;
        bool is_aligned = step >= 4 || is_whole_words ||
                          1 << known_alignment(function, group, members[0].offset) >= MIN(bytes, 4);
        if (is_aligned && (is_power_of_two(bytes) || bytes == 12))
            length = i + 1;
    }
    return length;
}

static void plan_run(Merger *merger, const Group *group, const Member *members, uint32_t length)
{
    const IrFunction *function = merger->function;
    const Member *leader = members;
    unsigned width = 0;
    for (const Member *member = members; member < members + length; member++) {
        if ((member->position > leader->position) == (group->op == IR_STORE))
            leader = member;
        *map_slot(merger->scratch, &merger->membership, member->value) =
            (merger->runs.count + 1) << 8 | width;
        width += ir_inst(function, member->value)->width;
    }
    Run run = {
        *ir_inst(function, leader->value), {group->base, members[0].offset}, leader->value, {0}};
    run.proto.width = width;
    run.proto.arg_count = group->op == IR_STORE ? 1 + width : 1;
    run.proto.access.align_log2 = known_alignment(function, group, members[0].offset);
    ARRAY_PUSH(merger->scratch, &merger->runs, run);
}

static void close_group(Merger *merger, Group *group)
{
    Member *members = group->members;
    for (uint32_t i = 1; i < group->count; i++)
        for (uint32_t j = i; j && members[j].offset < members[j - 1].offset; j--)
            SWAP(Member, members[j], members[j - 1]);
    for (uint32_t first = 0, length; first + 1 < group->count; first += length) {
        length = run_length(merger->function, group, first);
        if (length > 1)
            plan_run(merger, group, members + first, length);
    }
    group->count = 0;
}

static bool overlaps_member(const Group *group, const Member *access)
{
    for (uint32_t i = 0; i < group->count; i++)
        if (group->members[i].offset < access->end && access->offset < group->members[i].end)
            return true;
    return false;
}

static void drop_overwritten(Merger *merger, Group *group, const Member *store)
{
    uint32_t kept = 0;
    for (const Member *member = group->members; member < group->members + group->count; member++) {
        if (store->offset <= member->offset && member->end <= store->end)
            *map_slot(merger->scratch, &merger->membership, member->value) = OVERWRITTEN;
        else
            group->members[kept++] = *member;
    }
    group->count = kept;
}

static void note_written(Group *loads, const Member *store)
{
    loads->written_from = MIN(loads->written_from, store->offset);
    loads->written_to = MAX(loads->written_to, store->end);
}

/* A store that is still waiting may end up after the first load of a new group. */
static void note_waiting_stores(const Merger *merger, Group *loads)
{
    loads->written_from = INT32_MAX;
    loads->written_to = INT32_MIN;
    for (const Group *group = merger->groups; group < merger->groups + MAX_GROUPS; group++)
        for (uint32_t i = 0;
             group->op == IR_STORE && group->base == loads->base && i < group->count; i++)
            note_written(loads, &group->members[i]);
}

/* Closes the group unless its members, now and to come, can pass an access through its own base. */
static void pass_same_base(Merger *merger, Group *group, const IrInst *inst, const Member *access)
{
    if (group->op == IR_STORE) {
        if (inst->op == IR_STORE)
            drop_overwritten(merger, group, access);
        if (overlaps_member(group, access))
            close_group(merger, group);
    } else if (inst->op == IR_STORE) {
        note_written(group, access);
    } else if (group->written_from < access->end && access->offset < group->written_to) {
        close_group(merger, group);
    }
}

static uint32_t age_of(const Group *group, uint32_t position)
{
    return group->count ? position - group->members[0].position : UINT32_MAX;
}

/* A group has a little longer for an access that goes on from its latest, to finish that run. */
static bool is_too_old(const Group *group, const Member *access)
{
    const Member *latest = &group->members[group->count - 1];
    bool goes_on = latest->end == access->offset && access->offset % MAX_BYTES;
    return age_of(group, access->position) > MAX_DISTANCE + (goes_on ? MAX_DISTANCE / 4u : 0);
}

static void note_access(Merger *merger, IrValue value, uint32_t position)
{
    const IrInst *inst = ir_inst(merger->function, value);
    Address address = address_split(merger->function, ir_args(inst)[0]);
    Member access = {value, address.offset,
                     address.offset + (int32_t)access_bytes(merger->function, inst), position};
    AliasSet set = alias_accessed_by(merger->function, inst);
    Group *own = NULL, *oldest = merger->groups;
    for (Group *group = merger->groups; group < merger->groups + MAX_GROUPS; group++) {
        bool is_same_base = group->base == address.base && group->space == inst->access.space;
        if (group->count && is_same_base)
            pass_same_base(merger, group, inst, &access);
        else if (group->count && (group->set & set) &&
                 (group->op == IR_STORE || inst->op == IR_STORE))
            close_group(merger, group);
        if (group->count && is_same_base && group->op == inst->op && group->flags == inst->flags)
            own = group;
        if (age_of(group, position) > age_of(oldest, position))
            oldest = group;
    }
    if (!own || own->count == MAX_MEMBERS || is_too_old(own, &access)) {
        own = own ? own : oldest;
        close_group(merger, own);
        own->base = address.base;
        own->set = set;
        own->op = inst->op;
        own->space = inst->access.space;
        own->flags = inst->flags;
        if (inst->op == IR_LOAD)
            note_waiting_stores(merger, own);
    }
    own->members[own->count++] = access;
}

static void close_all_groups(Merger *merger)
{
    for (Group *group = merger->groups; group < merger->groups + MAX_GROUPS; group++)
        if (group->count)
            close_group(merger, group);
}

static void plan_block(Merger *merger, IrBlockId block)
{
    const U32Array *insts = &ir_block(merger->function, block)->insts;
    for (uint32_t position = 0; position < insts->count; position++) {
        const IrInst *inst = ir_inst(merger->function, insts->items[position]);
        if ((inst->op == IR_LOAD || inst->op == IR_STORE) && !(inst->flags & IR_VOLATILE))
            note_access(merger, insts->items[position], position);
        else if (inst->op == IR_LOAD || ir_op_is(inst->op, IR_EFFECT | IR_TERMINATOR))
            close_all_groups(merger);
    }
}

static void emit_run(Rewriter *rewriter, Run *run)
{
    IrValue args[1 + IR_MAX_WIDTH];
    args[0] = ir_binary_const(&rewriter->builder, IR_PTRADD,
                              replacements_resolve(&rewriter->replacements, run->address.base),
                              (uint64_t)(int64_t)run->address.offset);
    if (run->proto.op == IR_LOAD) {
        emit_with_results(&rewriter->builder, &run->proto, args, run->components);
    } else {
        memcpy(args + 1, run->components, sizeof run->components);
        ir_emit(&rewriter->builder, &run->proto, args);
    }
}

static bool merge_access(Rewriter *rewriter, IrValue value, void *data)
{
    Merger *merger = data;
    const IrInst *inst = ir_inst(rewriter->function, value);
    uint32_t membership = is_memory_access(inst) ? map_get(&merger->membership, value) : 0;
    if (membership <= OVERWRITTEN)
        return membership;
    Run *run = &merger->runs.items[(membership >> 8) - 1];
    IrValue *components = run->components + (membership & 0xff);
    if (run->proto.op == IR_STORE)
        memcpy(components, ir_args(inst) + 1, inst->width * sizeof *components);
    if (run->leader == value)
        emit_run(rewriter, run);
    if (run->proto.op == IR_LOAD)
        rewrite_replace(rewriter, value, components);
    return true;
}

bool opt_merge_accesses(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    Merger merger = {function, scratch, ARENA_ZEROED(scratch, Group, MAX_GROUPS), {0}, {0}};
    IR_FOREACH_BLOCK (block, function)
        plan_block(&merger, block);
    if (merger.membership.count)
        rewrite_function(function, scratch, merge_access, &merger);
    arena_destroy(scratch);
    return merger.membership.count;
}
