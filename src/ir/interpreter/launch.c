/* Runs the groups of a launch one after another, and brings their work-items together.
 *
 * Lanes meet at a subgroup operation if they are at one place in the same calls and the same
 * iteration of every loop. The earliest such place goes first, since lanes that wait there may yet
 * come to the later ones. That is the order of a wave that reconverges as soon as it can. */
#include "ir/interpreter/interpreter.h"

#include "base/bitset.h"

#define LANES IR_INTERPRETER_SUBGROUP_WIDTH

/* Steps and iteration counts, innermost first. */
typedef ARRAY(uint64_t) Place;

typedef struct Group {
    Interpreter *interpreter;
    Arena *arena;
    uint32_t size;
    WorkItem *items;       /* without registers before they start and after they end */
    ARRAY(WorkItem) spare; /* the memory of those that have ended */
    Place places[2];
} Group;

static void start_item(Group *group, uint32_t index)
{
    const Program *program = &group->interpreter->program;
    const uint32_t *size = group->interpreter->launch->local_size;
    size_t private_size = program->memory->narrow[IR_SPACE_PRIVATE].size;
    WorkItem *item = &group->items[index];
    if (group->spare.count) {
        *item = ARRAY_POP(&group->spare);
    } else {
        item->registers = arena_copy(group->arena, program->registers.items,
                                     program->registers.count * sizeof(uint64_t));
        item->private_bytes = arena_alloc(group->arena, private_size);
    }
    memset(item->private_bytes, GARBAGE_BYTE, private_size);
    memcpy(item->registers, program->registers.items, IR_SYSTEM_VALUE_COUNT * sizeof(uint64_t));
    item->registers[IR_SUBGROUP_LANE] = index % LANES;
    for (unsigned i = 0; i < 3; index /= size[i++])
        item->registers[IR_LOCAL_ID + i] = index % size[i];
    item->next = program->kernel.block_start[IR_ENTRY_BLOCK];
    item->executed = 0;
}

static void run_item(Group *group, WorkItem *item)
{
    if (work_item_run(group->interpreter, item))
        return;
    group->interpreter->launch->instructions += item->executed;
    ARRAY_PUSH(group->arena, &group->spare, *item);
    item->registers = NULL;
}

static const Step *next_step(const Group *group, const WorkItem *item)
{
    return &group->interpreter->program.steps.items[item->next];
}

static void find_place(const Group *group, const WorkItem *item, Place *place)
{
    const Program *program = &group->interpreter->program;
    place->count = 0;
    for (uint32_t after = item->next + 1; after;) {
        Origin origin = program->origins.items[after - 1];
        const Routine *routine = origin.routine;
        const IrLoop *loops = routine->loops.all.items;
        IrBlockId block = ir_inst(routine->function, origin.value)->block;
        ARRAY_PUSH(group->arena, place, after - 1);
        for (uint32_t loop = routine->loops.innermost[block]; loop; loop = loops[loop].parent) {
            ARRAY_PUSH(group->arena, place, item->registers[routine->counters + loop]);
            ARRAY_PUSH(group->arena, place, routine->block_start[loops[loop].header]);
        }
        after = item->registers[routine->link];
    }
}

/* Negative if `a` is at an earlier place than `b`, and 0 if they are together. */
static int compare_places(Group *group, const WorkItem *a, const WorkItem *b)
{
    Place *first = &group->places[0], *second = &group->places[1];
    find_place(group, a, first);
    find_place(group, b, second);
    while (first->count && second->count) {
        uint64_t left = ARRAY_POP(first), right = ARRAY_POP(second);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

/* A bit for each lane at the earliest subgroup operation that any waits at. */
static uint64_t earliest_lanes(Group *group, const WorkItem *lanes, uint32_t count)
{
    uint64_t active = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!lanes[i].registers || next_step(group, &lanes[i])->op == IR_BARRIER)
            continue;
        int order = active ? compare_places(group, &lanes[i], &lanes[trailing_zeros(active)]) : 0;
        if (order <= 0)
            active = (order ? 0 : active) | UINT64_C(1) << i;
    }
    return active;
}

static void exchange(const Step *step, const WorkItem *lanes, uint64_t active)
{
    if (step->op == IR_FENCE || step->op == IR_ATOMIC)
        return;
    uint64_t ballot = 0;
    BITSET_FOREACH (lane, &active, LANES)
        ballot |= (lanes[lane].registers[step->args[0]] & 1) << lane;
    BITSET_FOREACH (lane, &active, LANES) {
        uint64_t *registers = lanes[lane].registers;
        uint64_t from = step->op == IR_SHUFFLE ? registers[step->args[1]] : trailing_zeros(active);
        if (step->op == IR_BALLOT)
            registers[step->result] = ballot;
        else if (from < LANES && active >> from & 1)
            registers[step->result] = lanes[from].registers[step->args[0]];
        else
            registers[step->result] = (uint32_t)GARBAGE;
    }
}

/* Afterwards each lane has ended or waits at a barrier. */
static void run_subgroup(Group *group, uint32_t first, bool is_starting)
{
    WorkItem *lanes = &group->items[first];
    uint32_t count = MIN(group->size - first, LANES);
    for (uint64_t active = low_mask(count); active; is_starting = false) {
        BITSET_FOREACH (lane, &active, LANES) {
            if (is_starting)
                start_item(group, first + lane);
            else
                lanes[lane].next++;
            run_item(group, &lanes[lane]);
        }
        active = earliest_lanes(group, lanes, count);
        if (active)
            exchange(next_step(group, &lanes[trailing_zeros(active)]), lanes, active);
    }
}

/* Says whether the work-items wait at a barrier, or have ended. */
static bool meet_at_barrier(Group *group)
{
    const WorkItem *items = group->items, *waiting = items, *end = items + group->size;
    while (waiting < end && !waiting->registers)
        waiting++;
    if (waiting == end)
        return false;
    for (const WorkItem *item = items; item < end; item++)
        if (!item->registers || compare_places(group, item, waiting))
            interpreter_fault(group->interpreter, waiting,
                              "not all reach this barrier: number %u of the group %s",
                              (unsigned)(item - items),
                              item->registers ? "waits at another" : "has ended");
    return true;
}

static void run_group(Group *group)
{
    const Memory *memory = &group->interpreter->memory;
    memset(memory->local_bytes, GARBAGE_BYTE, memory->narrow[IR_SPACE_LOCAL].size);
    for (bool is_starting = true; is_starting || meet_at_barrier(group); is_starting = false)
        for (uint32_t first = 0; first < group->size; first += LANES)
            run_subgroup(group, first, is_starting);
}

static uint64_t argument_value(Interpreter *interpreter, const KernelArg *declared,
                               const LaunchArg *given)
{
    Memory *memory = &interpreter->memory;
    if (declared->kind == ARG_LOCAL_POINTER)
        return memory_add(memory, IR_SPACE_LOCAL, declared->name, given->size, NULL).address;
    if (declared->kind < ARG_LOCAL_POINTER) {
        if (given->buffer == LAUNCH_NULL_BUFFER)
            return ir_null_pointer(IR_SPACE_GLOBAL);
        JOB_ASSERT(interpreter->job, given->buffer < interpreter->launch->buffer_count);
        if (declared->name)
            memory->wide.items[given->buffer].name = declared->name;
        return launch_buffer_address(given->buffer) + given->offset;
    }
    if (given->size != declared->size)
        job_fail(interpreter->job, NO_LOC, "an argument of %u bytes is given %zu", declared->size,
                 given->size);
    if (declared->kind == ARG_STRUCT || declared->components > 1)
        return memory_add(memory, IR_SPACE_ARGUMENT, declared->name, given->size, given->bytes)
            .address;
    uint64_t bits = 0;
    memcpy(&bits, given->bytes, given->size);
    return bits;
}

/* Sets the registers that all work-items start with, and returns the size of a group. */
static uint32_t describe_launch(Interpreter *interpreter, const IrFunction *kernel)
{
    const Launch *launch = interpreter->launch;
    const KernelSignature *signature = kernel->kernel;
    uint64_t *registers = interpreter->program.registers.items, size = 1;
    for (unsigned i = 0; i < 3; i++) {
        uint32_t local = launch->local_size[i], required = signature->required_group_size[i];
        size *= local;
        if (!local || launch->global_size[i] % local || (required && local != required) ||
            size > kernel_max_group_size(signature))
            job_fail(interpreter->job, NO_LOC, "kernel '%s' can't run in groups of %u,%u,%u",
                     kernel->name, launch->local_size[0], launch->local_size[1],
                     launch->local_size[2]);
        registers[IR_LOCAL_SIZE + i] = local;
        registers[IR_GROUP_COUNT + i] = launch->global_size[i] / local;
        registers[IR_GLOBAL_OFFSET + i] = launch->global_offset[i];
    }
    registers[IR_WORK_DIMENSIONS] = launch->dimensions;
    registers[IR_SUBGROUP_WIDTH] = LANES;
    for (uint32_t i = 0; i < kernel->params.count; i++)
        registers[interpreter->program.kernel.registers[kernel->params.items[i]]] =
            argument_value(interpreter, &signature->args.items[i], &launch->args[i]);
    return size;
}

void ir_interpret(Job *job, const IrFunction *kernel, Launch *launch)
{
    Arena *arena = arena_create(job);
    Interpreter interpreter = {.job = job,
                               .launch = launch,
                               .instruction_limit = launch->instruction_limit
                                                        ? launch->instruction_limit
                                                        : IR_INTERPRETER_DEFAULT_LIMIT,
                               .memory = {.arena = arena},
                               .program = {.arena = arena, .memory = &interpreter.memory},
                               .unwanted = {.arena = arena}};
    Memory *memory = &interpreter.memory;
    memory_add_buffers(memory, launch);
    program_translate(&interpreter.program, kernel);
    Group group = {&interpreter, arena, .size = describe_launch(&interpreter, kernel)};
    group.items = ARENA_ZEROED(arena, WorkItem, group.size);
    memory->local_bytes = arena_alloc(arena, memory->narrow[IR_SPACE_LOCAL].size);

    uint64_t *id = &interpreter.program.registers.items[IR_GROUP_ID];
    const uint64_t *count = &interpreter.program.registers.items[IR_GROUP_COUNT];
    launch->instructions = launch->cycles = 0;
    for (id[2] = 0; id[2] < count[2]; id[2]++)
        for (id[1] = 0; id[1] < count[1]; id[1]++)
            for (id[0] = 0; id[0] < count[0]; id[0]++)
                run_group(&group);
    arena_destroy(arena);
}
