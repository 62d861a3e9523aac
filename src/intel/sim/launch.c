/* Does the runtime's part of a launch, from nothing but the kernel's own .ze_info: the payload that
 * threads start with, the binding table, and the sizes of local and scratch memory. */
#include "intel/sim/thread.h"

#define PRINTF_BUFFER_BYTES (4 * 1024 * 1024)
#define LEAST_SCRATCH_BYTES 1024
#define MAX_SCRATCH_BYTES (2 * 1024 * 1024)
#define DEFAULT_SLM_ALIGNMENT 16

/* r0, but for the group's ids and the scratch base. What a kernel should mask off is not zero. */
static const uint32_t thread_header[8] = {0x00000123, 0, 0x95000421, 0x00000800, 0x00001000};

typedef struct Launcher {
    Arena *arena;
    Machine machine;
    const KernelSignature *signature;
    uint64_t *pointers; /* by argument */
    uint8_t *printf_buffer;
} Launcher;

static _Noreturn void refuse(const Launcher *launcher, const char *reason)
{
    job_fail(launcher->arena->job, NO_LOC, "cannot launch kernel '%s': %s",
             launcher->signature->name, reason);
}

/* Local pointers count from the end of the kernel's own variables, whose size the kernel adds. */
static void place_pointers(Launcher *launcher)
{
    Machine *machine = &launcher->machine;
    uint64_t own_bytes = machine->slm_bytes;
    launcher->pointers =
        ARENA_ZEROED(launcher->arena, uint64_t, launcher->signature->args.count + 1);
    for (uint32_t i = 0; i < launcher->signature->args.count; i++) {
        const KernelArg *parameter = &launcher->signature->args.items[i];
        const LaunchArg *arg = &machine->launch->args[i];
        if (parameter->kind == ARG_LOCAL_POINTER) {
            uint32_t most = machine->chip->max_slm_bytes, alignment = parameter->pointee_align;
            uint64_t offset = own_bytes + align_up(machine->slm_bytes - own_bytes,
                                                   alignment ? alignment : DEFAULT_SLM_ALIGNMENT);
            if (arg->size > most || offset + arg->size > most)
                refuse(launcher,
                       arena_printf(launcher->arena,
                                    "it needs more than the %u bytes of local memory of a group",
                                    most));
            launcher->pointers[i] = offset - own_bytes;
            machine->slm_bytes = offset + arg->size;
        } else if (parameter->kind <= ARG_CONSTANT_POINTER && arg->buffer != LAUNCH_NULL_BUFFER) {
            launcher->pointers[i] = launch_buffer_address(arg->buffer) + arg->offset;
        }
    }
}

/* A surface starts at its pointer, unless the kernel takes the pointer's offset in the buffer. */
static void bind_surfaces(Launcher *launcher)
{
    Machine *machine = &launcher->machine;
    for (unsigned i = 0; i < BINDING_TABLE_SIZE; i++)
        machine->surfaces[i] = UNBOUND;
    ARRAY_FOREACH (const Binding, binding, &machine->kernel->bindings) {
        uint64_t address = launcher->pointers[binding->argument];
        ARRAY_FOREACH (const PayloadField, field, &machine->kernel->fields)
            if (address && field->argument == binding->argument &&
                !strcmp(field->kind, "buffer_offset"))
                address = launcher->pointers[field->argument] -
                          machine->launch->args[field->argument].offset;
        machine->surfaces[binding->surface] = address;
    }
}

/* Its first word says how much is used, and a kernel reserves a record by adding to that. */
static uint64_t map_printf_buffer(Launcher *launcher)
{
    launcher->printf_buffer = arena_zalloc(launcher->arena, PRINTF_BUFFER_BYTES);
    store_bytes(launcher->printf_buffer, 4, 4);
    SimRegion *region =
        sim_memory_map(&launcher->machine.memory, INTEL_SLOT_PRINTF, "the printf buffer",
                       launcher->printf_buffer, PRINTF_BUFFER_BYTES);
    region->writable_end = region->size;
    return region->address;
}

/* Says whether the field is one with a word for each axis. */
static bool read_axes(const Launch *launch, const char *kind, uint32_t words[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!strcmp(kind, "global_id_offset"))
            words[axis] = (uint32_t)launch->global_offset[axis];
        else if (!strcmp(kind, "local_size") || !strcmp(kind, "enqueued_local_size"))
            words[axis] = launch->local_size[axis];
        else if (!strcmp(kind, "global_size"))
            words[axis] = launch->global_size[axis];
        else if (!strcmp(kind, "group_count"))
            words[axis] = launch->global_size[axis] / launch->local_size[axis];
        else
            return false;
    }
    return true;
}

static uint64_t scalar_field(Launcher *launcher, const PayloadField *field)
{
    const Launch *launch = launcher->machine.launch;
    const char *kind = field->kind;
    if (field->argument != NO_ARGUMENT) {
        uint64_t pointer = launcher->pointers[field->argument];
        if (!strcmp(kind, "arg_bypointer") || !strcmp(kind, "buffer_address"))
            return pointer;
        if (!strcmp(kind, "buffer_offset"))
            return pointer ? launch->args[field->argument].offset : 0;
    }
    if (!strcmp(kind, "work_dimensions"))
        return launch->dimensions;
    if (!strcmp(kind, "private_base_stateless"))
        return sim_slot_address(INTEL_SLOT_PRIVATE);
    if (!strcmp(kind, "const_base"))
        return sim_slot_address(INTEL_SLOT_CONSTANTS);
    if (!strcmp(kind, "global_base"))
        return sim_slot_address(INTEL_SLOT_VARIABLES);
    if (!strcmp(kind, "printf_buffer"))
        return map_printf_buffer(launcher);
    refuse(launcher,
           arena_printf(launcher->arena, "its payload has a field of the unknown kind '%s'", kind));
}

static void write_field(Launcher *launcher, const PayloadField *field, unsigned at)
{
    const Cells *payload = &launcher->machine.payload;
    uint32_t words[3];
    if (at + field->size > AT_ACCUMULATOR)
        refuse(launcher, "its payload does not fit the registers");
    memset(payload->value + at, 0, field->size);
    memset(payload->poison + at, 0, field->size);
    if (!strcmp(field->kind, "arg_byvalue") && field->argument != NO_ARGUMENT &&
        launcher->signature->args.items[field->argument].kind >= ARG_VALUE) {
        const LaunchArg *arg = &launcher->machine.launch->args[field->argument];
        if (field->source_offset < arg->size)
            memcpy(payload->value + at, (const char *)arg->bytes + field->source_offset,
                   MIN(field->size, arg->size - field->source_offset));
    } else if (read_axes(launcher->machine.launch, field->kind, words)) {
        memcpy(payload->value + at, words, MIN(field->size, sizeof words));
    } else {
        uint64_t value = scalar_field(launcher, field);
        memcpy(payload->value + at, &value, MIN(field->size, sizeof value));
    }
}

/* The fields follow r0 and the local ids, which take a register even if there are none. */
static void build_payload(Launcher *launcher)
{
    Machine *machine = &launcher->machine;
    unsigned start =
        INTEL_GRF_BYTES + align_up(MAX(machine->kernel->local_id_bytes, 1), INTEL_GRF_BYTES);
    machine->payload = cells_create(launcher->arena, REGISTER_BYTES);
    cells_fill_with_poison(&machine->payload, 0, REGISTER_BYTES);
    cells_write(&machine->payload, 0, thread_header, sizeof thread_header);
    ARRAY_FOREACH (const PayloadField, field, &machine->kernel->fields)
        write_field(launcher, field, start + field->offset);
}

/* The binary is shared, so a launch writes to a copy of its variables. */
static void map_segments(Launcher *launcher, const Zebin *zebin)
{
    SimMemory *memory = &launcher->machine.memory;
    size_t size = zebin->variables.size;
    sim_memory_map(memory, INTEL_SLOT_CONSTANTS, "the program's constants",
                   (void *)zebin->constants.bytes, zebin->constants.size);
    sim_memory_map(memory, INTEL_SLOT_VARIABLES, "the program's variables",
                   arena_copy(launcher->arena, zebin->variables.bytes, size + 1), size)
        ->writable_end = size;
}

/* The hardware gives scratch memory in powers of two. */
static uint32_t scratch_size(const Launcher *launcher)
{
    uint32_t wanted = launcher->machine.kernel->scratch_bytes, size = LEAST_SCRATCH_BYTES;
    if (wanted > MAX_SCRATCH_BYTES)
        refuse(launcher, "it needs more than 2 MiB of scratch memory for each thread");
    while (size < wanted)
        size *= 2;
    return wanted ? size : 0;
}

static void run_groups(Job *job, void *dispatch)
{
    sim_dispatch(job, dispatch);
}

void zebin_run(Job *job, const Binary *binary, uint32_t index, Launch *launch)
{
    const Zebin *zebin = (const Zebin *)binary;
    const BinaryKernel *kernel = &binary->kernels.items[index];
    Launcher launcher = {.arena = arena_create(job), .signature = &kernel->signature};
    Machine *machine = &launcher.machine;
    *machine = (Machine){.chip = zebin->chip,
                         .kernel = &zebin->kernels.items[index],
                         .launch = launch,
                         .simd = kernel->subgroup_width,
                         .slm_bytes = kernel->stats.lds_bytes};
    if (machine->kernel->unsupported)
        refuse(&launcher, machine->kernel->unsupported);
    sim_check_launch(job, kernel, launch);
    machine->thread_count = (sim_group_size(launch) + machine->simd - 1) / machine->simd;
    machine->instruction_limit = sim_wave_instruction_limit(launch, machine->thread_count);
    machine->scratch_bytes = scratch_size(&launcher);
    machine->memory = sim_memory_create(launcher.arena, &kernel->signature, launch);
    machine->program = program_prepare(launcher.arena, zebin->chip, machine->kernel->code);
    map_segments(&launcher, zebin);
    place_pointers(&launcher);
    bind_surfaces(&launcher);
    build_payload(&launcher);

    SimDispatch dispatch = {.kernel = kernel,
                            .launch = launch,
                            .in_order = machine->program.has_global_atomics,
                            .shared = machine,
                            .start_worker = intel_group_create,
                            .run_group = intel_group_run};
    bool finished = job_run(job, run_groups, &dispatch);
    if (launcher.printf_buffer && launch->printed) {
        size_t used = MAX(4, MIN(load_bytes(launcher.printf_buffer, 4), PRINTF_BUFFER_BYTES));
        intel_decode_printf(launcher.arena, &machine->memory,
                            (ByteSpan){launcher.printf_buffer + 4, used - 4}, launch->printed);
    }
    arena_destroy(launcher.arena);
    if (!finished)
        job_abandon(job);
}
