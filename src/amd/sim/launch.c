/* Does the runtime's and the command processor's part of a launch, from nothing but the kernel's
 * own descriptor and metadata: the argument segment, the dispatch packet and the user SGPRs. */
#include "amd/sim/descriptor.h"
#include "amd/sim/wave.h"

#include <inttypes.h>

#define DYNAMIC_STACK_BYTES (16 * 1024)
#define MAX_SCRATCH_BYTES (256 * 1024)
#define KERNARG_ALIGNMENT 16
#define SGPR_BLOCKS_AT_A_TIME 2
#define PRINTF_BUFFER_BYTES (1024 * 1024)

/* The instruction cache fetches this far ahead. */
#define PREFETCH_BYTES 192

typedef struct DispatchPacket {
    uint16_t header, dimensions, local_size[3], reserved0;
    uint32_t global_size[3], scratch_bytes, lds_bytes;
    uint64_t descriptor, kernargs, reserved1, completion_signal;
} DispatchPacket;

typedef struct Queue {
    uint8_t unmodelled[64];
    uint32_t shared_aperture, private_aperture;
} Queue;

/* A kernel reserves a record by adding to `used`. */
typedef struct PrintfBuffer {
    uint32_t used, capacity;
    uint8_t records[PRINTF_BUFFER_BYTES];
} PrintfBuffer;

typedef struct Launcher {
    Arena *arena;
    Machine machine;
    const BinaryKernel *kernel;
    PrintfBuffer *printf_buffer;
} Launcher;

static _Noreturn void refuse(const Launcher *launcher, const char *reason)
{
    job_fail(launcher->arena->job, NO_LOC, "cannot launch kernel '%s': %s",
             launcher->kernel->signature.name, reason);
}

static void choose_wave_size(Launcher *launcher)
{
    Machine *machine = &launcher->machine;
    if (!*machine->model.name)
        refuse(launcher, "the simulator does not model its GPU");
    machine->wave_size = machine->kernel->descriptor.properties & PROPERTY_WAVE32 ? 32 : 64;
    if (machine->model.is_gcn != (machine->wave_size == 64))
        refuse(launcher, arena_printf(launcher->arena, "waves of %u are not supported on %s",
                                      machine->wave_size, machine->model.name));
    if (launcher->kernel->subgroup_width != machine->wave_size)
        refuse(launcher, "its descriptor and its metadata disagree on the size of a wave");
    machine->wave_count = (sim_group_size(machine->launch) - 1) / machine->wave_size + 1;
    machine->instruction_limit = sim_wave_instruction_limit(machine->launch, machine->wave_count);
}

static void read_descriptor(Launcher *launcher)
{
    Machine *machine = &launcher->machine;
    const LoadedDescriptor *descriptor = &machine->kernel->descriptor;
    bool is_gcn = machine->model.is_gcn;
    if (descriptor->kernarg_preload ||
        (!is_gcn && (descriptor->properties & (PROPERTY_SCRATCH_BUFFER | PROPERTY_FLAT_SCRATCH))))
        refuse(launcher, "its descriptor asks for user SGPRs that this GPU does not have");
    if (is_gcn && (descriptor->rsrc3 || descriptor->rsrc1 >= RSRC1_WGP_MODE))
        refuse(launcher, "its descriptor sets fields that this GPU does not have");

    unsigned sgpr_blocks =
        (descriptor->rsrc1 >> RSRC1_SGPR_BLOCKS_SHIFT & RSRC1_SGPR_BLOCKS_MASK) + 1;
    machine->sgpr_count = align_up(sgpr_blocks, SGPR_BLOCKS_AT_A_TIME) * RSRC1_SGPR_BLOCK;
    machine->vgpr_count = ((descriptor->rsrc1 & RSRC1_VGPR_BLOCKS_MASK) + 1) *
                          RSRC1_VGPR_BLOCK_WORDS / machine->wave_size;
    if (machine->vgpr_count > AMD_NO_OPERAND - AMD_VGPR0)
        refuse(launcher, "its descriptor asks for more than 256 vector registers");
    if (descriptor->scratch_bytes > MAX_SCRATCH_BYTES)
        refuse(launcher, "it needs more than 256 KiB of scratch memory for each work-item");
    if (descriptor->rsrc2 & RSRC2_SCRATCH)
        machine->scratch_bytes =
            align_up(descriptor->scratch_bytes, 4) +
            (descriptor->properties & PROPERTY_DYNAMIC_STACK ? DYNAMIC_STACK_BYTES : 0);
    machine->lds_bytes = descriptor->lds_bytes;
    machine->spans_two_caches = descriptor->rsrc1 & RSRC1_WGP_MODE;
    machine->mode = (descriptor->rsrc1 >> RSRC1_FLOAT_MODE_SHIFT & MODE_FLOAT_MASK) |
                    (descriptor->rsrc1 & RSRC1_DX10_CLAMP ? MODE_CLAMP_NAN_TO_ZERO : 0) |
                    (descriptor->rsrc1 & RSRC1_IEEE_MODE ? MODE_IEEE : 0);
}

static uint32_t allocate_lds(Launcher *launcher, const KernelArg *parameter, size_t size)
{
    Machine *machine = &launcher->machine;
    uint32_t most = machine->object->chip->max_lds_bytes;
    uint64_t offset = align_up(machine->lds_bytes, MAX(parameter->pointee_align, 1));
    if (size > most || offset + size > most)
        refuse(launcher,
               arena_printf(launcher->arena,
                            "it needs more than the %u bytes of local memory of a group", most));
    machine->lds_bytes = offset + size;
    return offset;
}

static void write_arguments(Launcher *launcher, uint8_t *kernargs)
{
    const KernelSignature *signature = &launcher->kernel->signature;
    for (uint32_t i = 0; i < signature->args.count; i++) {
        const KernelArg *parameter = &signature->args.items[i];
        const LaunchArg *arg = &launcher->machine.launch->args[i];
        uint64_t pointer = 0;
        bool by_value = parameter->kind == ARG_VALUE || parameter->kind == ARG_STRUCT;
        if (parameter->kind == ARG_LOCAL_POINTER)
            pointer = allocate_lds(launcher, parameter, arg->size);
        else if (!by_value && arg->buffer != LAUNCH_NULL_BUFFER)
            pointer = launch_buffer_address(arg->buffer) + arg->offset;
        if (parameter->size)
            memcpy(kernargs + launcher->machine.kernel->argument_offsets.items[i],
                   by_value ? arg->bytes : &pointer, parameter->size);
    }
}

static uint64_t map_printf_buffer(Launcher *launcher)
{
    if (!launcher->machine.object->printf_formats.count)
        return 0;
    PrintfBuffer *buffer = launcher->printf_buffer = ARENA_NEW(launcher->arena, PrintfBuffer);
    buffer->capacity = PRINTF_BUFFER_BYTES;
    SimRegion *region = sim_memory_map(&launcher->machine.memory, AMD_SLOT_PRINTF,
                                       "the printf buffer", buffer, sizeof *buffer);
    region->writable_end = region->size;
    return region->address;
}

/* Whether `kind` is `stem` and an axis's letter. */
static bool names_axis(const char *kind, const char *stem, unsigned *axis)
{
    size_t length = strlen(stem);
    if (strncmp(kind, stem, length) != 0 || kind[length] < 'x' || kind[length] > 'z')
        return false;
    *axis = kind[length] - 'x';
    return true;
}

/* Remainders are zero, and so are the pointers to services that a simulator lacks. */
static uint64_t hidden_value(Launcher *launcher, const char *kind)
{
    const Machine *machine = &launcher->machine;
    const Launch *launch = machine->launch;
    unsigned axis;
    if (names_axis(kind, "hidden_block_count_", &axis))
        return launch->global_size[axis] / launch->local_size[axis];
    if (names_axis(kind, "hidden_group_size_", &axis))
        return launch->local_size[axis];
    if (names_axis(kind, "hidden_global_offset_", &axis))
        return launch->global_offset[axis];
    if (!strcmp(kind, "hidden_grid_dims"))
        return launch->dimensions;
    if (!strcmp(kind, "hidden_dynamic_lds_size"))
        return machine->lds_bytes - machine->kernel->descriptor.lds_bytes;
    if (!strcmp(kind, "hidden_shared_base"))
        return SHARED_APERTURE;
    if (!strcmp(kind, "hidden_private_base"))
        return PRIVATE_APERTURE;
    if (!strcmp(kind, "hidden_queue_ptr"))
        return sim_slot_address(AMD_SLOT_QUEUE);
    return strcmp(kind, "hidden_printf_buffer") ? 0 : map_printf_buffer(launcher);
}

static void map_kernargs(Launcher *launcher)
{
    const LoadedKernel *kernel = launcher->machine.kernel;
    size_t size = align_up(kernel->kernarg_bytes, KERNARG_ALIGNMENT);
    uint8_t *kernargs = memset(arena_alloc(launcher->arena, size + 1), SIM_JUNK_BYTE, size);
    write_arguments(launcher, kernargs);
    ARRAY_FOREACH (const HiddenArgument, hidden, &kernel->hidden_arguments) {
        uint64_t value = hidden_value(launcher, hidden->kind);
        memcpy(kernargs + hidden->offset, &value, MIN(hidden->size, sizeof value));
    }
    sim_memory_map(&launcher->machine.memory, AMD_SLOT_KERNARGS, "the kernel's arguments", kernargs,
                   size);
}

static void map_packet_and_queue(Launcher *launcher)
{
    enum {
        KERNEL_DISPATCH = 2
    };
    Machine *machine = &launcher->machine;
    DispatchPacket packet = {.header = KERNEL_DISPATCH,
                             .dimensions = machine->launch->dimensions,
                             .scratch_bytes = machine->scratch_bytes,
                             .lds_bytes = machine->lds_bytes,
                             .descriptor = AMD_IMAGE_ADDRESS + machine->kernel->descriptor_address,
                             .kernargs = sim_slot_address(AMD_SLOT_KERNARGS)};
    for (unsigned axis = 0; axis < 3; axis++) {
        packet.local_size[axis] = machine->launch->local_size[axis];
        packet.global_size[axis] = machine->launch->global_size[axis];
    }
    Queue queue = {.shared_aperture = SHARED_APERTURE, .private_aperture = PRIVATE_APERTURE};
    sim_memory_map(&machine->memory, AMD_SLOT_PACKET, "the dispatch packet",
                   arena_copy(launcher->arena, &packet, sizeof packet), sizeof packet);
    sim_memory_map(&machine->memory, AMD_SLOT_QUEUE, "the queue",
                   arena_copy(launcher->arena, &queue, sizeof queue), sizeof queue);
}

/* The binary is shared, so a launch writes to a copy of its variables. */
static void map_image(Launcher *launcher)
{
    const CodeObject *object = launcher->machine.object;
    SimRegion *region = sim_memory_map(
        &launcher->machine.memory, AMD_SLOT_IMAGE, "the code object",
        arena_copy(launcher->arena, object->image, object->image_size), object->image_size);
    region->writable_begin = object->writable.begin;
    region->writable_end = object->writable.end;
}

static void set_user_sgprs(Launcher *launcher)
{
    Machine *machine = &launcher->machine;
    const LoadedDescriptor *descriptor = &machine->kernel->descriptor;
    const struct {
        unsigned property, words;
        uint64_t value;
    } offers[] = {
        {PROPERTY_SCRATCH_BUFFER, 2, SCRATCH_ADDRESS | SCRATCH_BUFFER_SWIZZLES},
        {PROPERTY_SCRATCH_BUFFER, 2, (uint64_t)SCRATCH_BUFFER_FORMAT << 32 | UINT32_MAX},
        {PROPERTY_PACKET, 2, sim_slot_address(AMD_SLOT_PACKET)},
        {PROPERTY_QUEUE, 2, sim_slot_address(AMD_SLOT_QUEUE)},
        {PROPERTY_KERNARGS, 2, sim_slot_address(AMD_SLOT_KERNARGS)},
        {PROPERTY_DISPATCH_ID, 2, 0},
        {PROPERTY_FLAT_SCRATCH, 2, SCRATCH_ADDRESS},
        {PROPERTY_SCRATCH_SIZE, 1, machine->scratch_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(offers); i++)
        if (descriptor->properties & offers[i].property)
            for (unsigned word = 0; word < offers[i].words; word++)
                machine->user_sgprs[machine->set_user_sgprs++] = offers[i].value >> (32 * word);
    machine->user_sgpr_count = descriptor->rsrc2 >> RSRC2_USER_SGPRS_SHIFT & RSRC2_USER_SGPRS_MASK;
    if (machine->user_sgpr_count < machine->set_user_sgprs ||
        machine->user_sgpr_count > COUNT_OF(machine->user_sgprs))
        refuse(launcher, "its descriptor's count of user SGPRs does not fit those that it enables");
}

/* Whether this does harm depends on what the loader puts next, so it is not a fault. */
static void check_padding(Job *job, const CodeObject *object)
{
    if (object->code.end - ARRAY_LAST(&object->functions).end < PREFETCH_BYTES)
        diagnose(&job->diagnostics, SEVERITY_WARNING, NO_LOC,
                 "%s: the code does not end in s_code_end padding, so a GPU may prefetch beyond it",
                 object->file_name);
}

static void run_groups(Job *job, void *data)
{
    sim_dispatch(job, data);
}

void code_object_run(Job *job, const Binary *binary, uint32_t kernel, Launch *launch)
{
    const CodeObject *object = (const CodeObject *)binary;
    Launcher launcher = {.arena = arena_create(job), .kernel = &binary->kernels.items[kernel]};
    Machine *machine = &launcher.machine;
    sim_check_launch(job, launcher.kernel, launch);
    *machine =
        (Machine){.object = object,
                  .kernel = &object->kernels.items[kernel],
                  .launch = launch,
                  .memory = sim_memory_create(launcher.arena, &launcher.kernel->signature, launch),
                  .model = chip_model(object)};
    if (!machine->model.is_gcn)
        check_padding(job, object);
    choose_wave_size(&launcher);
    read_descriptor(&launcher);
    map_image(&launcher);
    map_kernargs(&launcher);
    map_packet_and_queue(&launcher);
    set_user_sgprs(&launcher);

    SimDispatch dispatch = {.kernel = launcher.kernel,
                            .launch = launch,
                            .in_order = machine->kernel->may_use_global_atomics,
                            .shared = machine,
                            .start_worker = group_create,
                            .run_group = group_run};
    /* What a kernel printed before a fault helps to find it. */
    bool finished = job_run(job, run_groups, &dispatch);
    const PrintfBuffer *printed = launcher.printf_buffer;
    if (printed && launch->printed)
        printf_buffer_decode(launcher.arena, object,
                             (ByteSpan){printed->records, MIN(printed->used, PRINTF_BUFFER_BYTES)},
                             launch->printed);
    arena_destroy(launcher.arena);
    if (!finished)
        job_abandon(job);
}
