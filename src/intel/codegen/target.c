#include "intel/codegen/target.h"

#include "machine/calls.h"

/* A four-word store and its address; or a multiply-add of doubles. */
#define WIDEST_INSTRUCTION_VALUES 8

#define MAX_THREADS_IN_GROUP 56
#define WORDS_IN_GRF (INTEL_GRF_BYTES / 4)

static uint32_t budget(const MachFunction *function, unsigned class_id, uint32_t demand)
{
    (void)demand; /* a thread has its whole file, used or not */
    return function->target.classes[class_id].limit;
}

static const char *op_name(unsigned op)
{
    static const char macros[INTEL_MACRO_END - INTEL_OP_COUNT][17] = {
        "multiply_low", "multiply_high", "ballot",  "shuffle",        "payload_byte",     "address",
        "message",      "fence",         "barrier", "uniform_branch", "divergent_branch", "end"};
    op -= MACH_FIRST_VENDOR_OP;
    return op < INTEL_OP_COUNT ? intel_ops[op].name : macros[op - INTEL_OP_COUNT];
}

static void print_special(Buffer *out, uint32_t code)
{
    static const char names[][14] = {"",     "header", "payload",      "local_id",
                                     "lane", "width",  "private_bytes"};
    buffer_puts(out, names[code / INTEL_SPECIAL_HEADER]);
    if (code < INTEL_SPECIAL_LANE)
        buffer_printf(out, "[%u]", code & INTEL_SPECIAL_OFFSET_MASK);
}

static MachClass new_class(const char *name, MachCfg cfg, unsigned spills_to)
{
    return (MachClass){.name = name, .max_align = 1, .cfg = cfg, .spills_to = (uint8_t)spills_to};
}

unsigned intel_call_words(const KernelSignature *signature, const Options *options)
{
    bool may_need_widest = signature->required_subgroup_size == 32 || options->simd == 32 ||
                           kernel_max_group_size(signature) > 16 * MAX_THREADS_IN_GROUP;
    return may_need_widest ? 16 : 32;
}

MachFunction *intel_function_create(Arena *arena, const IrFunction *ir)
{
    MachTarget target = {
        .classes = {[INTEL_CLASS_UNIFORM_FLAG] = new_class("cc", MACH_PHYSICAL, MACH_NO_CLASS),
                    [INTEL_CLASS_FLAG] = new_class("f", MACH_LOGICAL, INTEL_CLASS_LANE),
                    [INTEL_CLASS_UNIFORM] = new_class("u", MACH_PHYSICAL, MACH_NO_CLASS),
                    [INTEL_CLASS_LANE] = new_class("r", MACH_LOGICAL, INTEL_CLASS_SCRATCH),
                    [INTEL_CLASS_SCRATCH] = new_class("mem", MACH_LOGICAL, MACH_NO_CLASS)},
        .class_count = INTEL_CLASS_COUNT,
        .budget = budget,
        .op_name = op_name,
        .print_special = print_special};
    target.classes[INTEL_CLASS_LANE].copy_temporaries =
        1; /* each lane's address of the first slot */
    /* Until the file is divided, these are what fits at SIMD32, for mach_sink() to aim at. */
    target.classes[INTEL_CLASS_UNIFORM_FLAG].limit = 1;
    target.classes[INTEL_CLASS_FLAG].limit = INTEL_FLAG_COUNT / 2;
    target.classes[INTEL_CLASS_UNIFORM].limit = 12 * WORDS_IN_GRF;
    target.classes[INTEL_CLASS_LANE].limit = 22;
    target.classes[INTEL_CLASS_FLAG].title = "flags";
    target.classes[INTEL_CLASS_UNIFORM].title = "uniform values";
    target.classes[INTEL_CLASS_LANE].title = "per-lane values";
    target.classes[INTEL_CLASS_UNIFORM].is_stacked = true;
    target.classes[INTEL_CLASS_SCRATCH].is_stacked = true;
    MachFunction *function = mach_function_create(arena, &target, ir->name);
    function->loc = ir->loc;
    function->is_routine = !ir->kernel;
    return function;
}

/* On Gen9, a reply that overlaps its payload may not reach the last register. */
static unsigned usable_grfs(const IntelUnit *unit)
{
    return INTEL_GRF_COUNT - (unit->chip->generation == INTEL_GEN9);
}

static unsigned grf_limit(const IntelUnit *unit)
{
    unsigned asked = unit->options->max_registers;
    return asked ? MIN(asked, usable_grfs(unit)) : usable_grfs(unit);
}

static unsigned uniform_grfs(const IntelUnit *unit)
{
    uint32_t words = INTEL_LINK_WORDS * unit->function->height +
                     mach_stack_end(unit->function, INTEL_CLASS_UNIFORM);
    return (words + WORDS_IN_GRF - 1) / WORDS_IN_GRF;
}

bool intel_uniforms_fit(const IntelUnit *unit)
{
    return uniform_grfs(unit) <= grf_limit(unit) / 3;
}

static IntelFrame frame_for(const IntelUnit *unit, unsigned simd)
{
    unsigned id_grfs = simd == 32 ? 2 : 1;
    IntelFrame frame = {.simd = simd};
    frame.payload = 1 + (unit->kernel->wants_local_ids ? 3 * id_grfs : 1); /* never none */
    frame.lane_ids =
        frame.payload + (unit->kernel->payload_bytes + INTEL_GRF_BYTES - 1) / INTEL_GRF_BYTES;
    frame.uniforms = frame.lane_ids + (unit->reads_lane_ids ? id_grfs : 0);
    frame.temporaries = (unsigned)align_up(frame.uniforms + uniform_grfs(unit), 2);
    frame.lanes = frame.temporaries + INTEL_TEMPORARY_GRFS + (simd > 8 ? 2 : 0);
    if (!unit->reads_lane_ids) /* only the prologue needs them, to address the spill slots */
        frame.lane_ids = frame.lanes - id_grfs;
    return frame;
}

static unsigned values_within(IntelFrame frame, unsigned grfs)
{
    return grfs > frame.lanes ? (grfs - frame.lanes) / (frame.simd / 8) : 0;
}

static unsigned flag_limit(const IntelUnit *unit, unsigned simd)
{
    unsigned flags = simd == 32 ? INTEL_FLAG_COUNT / 2 : INTEL_FLAG_COUNT;
    flags -= unit->function->peak.of[INTEL_CLASS_UNIFORM_FLAG];
    return unit->options->max_flags ? MIN(flags, unit->options->max_flags) : flags;
}

/* With the booleans that may not find a flag. */
static uint32_t values_needed(const IntelUnit *unit, unsigned simd)
{
    uint32_t values = MAX(unit->function->peak.of[INTEL_CLASS_LANE], WIDEST_INSTRUCTION_VALUES);
    if (unit->function->peak.of[INTEL_CLASS_FLAG] > flag_limit(unit, simd))
        ARRAY_FOREACH (const MachBlock, block, &unit->function->blocks)
            values =
                MAX(values, block->peak.of[INTEL_CLASS_LANE] + block->peak.of[INTEL_CLASS_FLAG]);
    return values;
}

static bool lacks_flags(const IntelUnit *unit, unsigned simd)
{
    unsigned flags = flag_limit(unit, simd);
    return simd == 32 && unit->function->peak.of[INTEL_CLASS_FLAG] > flags &&
           (unit->function->height || !intel_widest_pays_for_flags(unit->function, flags));
}

static bool fits_without_scratch(const IntelUnit *unit, unsigned simd)
{
    return values_needed(unit, simd) <= values_within(frame_for(unit, simd), grf_limit(unit)) &&
           !lacks_flags(unit, simd);
}

/* Intel's compiler makes no SIMD32 call on these chips, so we make one only if we must. */
static bool is_too_wide_for_calls(const IntelUnit *unit, unsigned simd)
{
    return simd == 32 && unit->function->height;
}

static bool is_too_wide_for_variables(const IntelUnit *unit, unsigned simd)
{
    return unit->kernel->compiled.stats.private_bytes > INTEL_MAX_PRIVATE_BYTES / simd;
}

static unsigned choose_simd(const IntelUnit *unit)
{
    const KernelSignature *signature = unit->kernel->compiled.signature;
    uint32_t group = kernel_max_group_size(signature);
    unsigned simd =
        signature->required_subgroup_size ? signature->required_subgroup_size : unit->options->simd;
    if (!simd) {
        simd = 32;
        while (simd > 8 && group <= simd / 2 * MAX_THREADS_IN_GROUP &&
               (group <= simd / 2 || is_too_wide_for_calls(unit, simd) ||
                is_too_wide_for_variables(unit, simd) || !fits_without_scratch(unit, simd)))
            simd /= 2;
    }
    if ((simd != 8 && simd != 16 && simd != 32) || group > simd * MAX_THREADS_IN_GROUP)
        job_fail(unit->function->arena->job, unit->function->loc,
                 "%s can't run kernel '%s' with %u work-items a group and %u a subgroup",
                 unit->chip->name, signature->name, group, simd);
    return simd;
}

uint32_t intel_lane_room(const IntelUnit *unit)
{
    unsigned simd = choose_simd(unit);
    uint32_t room = values_within(frame_for(unit, simd), grf_limit(unit));
    uint32_t booleans = values_needed(unit, simd) - unit->function->peak.of[INTEL_CLASS_LANE];
    return room - MIN(room, booleans);
}

/* Follows choose_simd(). */
static const char *reason_for_simd(const IntelUnit *unit, unsigned simd, Arena *arena)
{
    const KernelSignature *signature = unit->kernel->compiled.signature;
    const MachDemand *peak = &unit->function->peak;
    unsigned wider = 2 * simd, group = kernel_max_group_size(signature);
    if (signature->required_subgroup_size || unit->options->simd)
        return arena_printf(arena, "SIMD%u, as %s asks.", simd,
                            signature->required_subgroup_size ? "the kernel" : "an option");
    if (simd == 32)
        return "SIMD32, the widest.";
    if (group <= simd)
        return arena_printf(arena, "SIMD%u, as a group of %u work-items fills no more.", simd,
                            group);
    if (is_too_wide_for_variables(unit, wider))
        return arena_printf(
            arena, "SIMD%u, as a thread has no room for more lanes' private memory.", simd);
    if (is_too_wide_for_calls(unit, wider))
        return "SIMD16, the widest for a kernel that makes calls.";
    uint32_t flags = peak->of[INTEL_CLASS_FLAG], flag_room = flag_limit(unit, wider);
    uint32_t values = values_needed(unit, wider);
    uint32_t room = values_within(frame_for(unit, wider), grf_limit(unit));
    Buffer text = {.arena = arena};
    buffer_printf(&text, "SIMD%u.", simd);
    if (values > room)
        buffer_printf(&text, " SIMD%u has room for %u per-lane values, %u fewer than are needed.",
                      wider, room, values - room);
    if (lacks_flags(unit, wider))
        buffer_printf(&text, " SIMD32 has room for %u flags, %u fewer than are needed.", flag_room,
                      flags - flag_room);
    return buffer_string(&text);
}

static void set_size(MachClass *class, unsigned limit, unsigned most)
{
    class->limit = (uint16_t)limit;
    class->most = (uint16_t)most;
    class->count = (uint16_t)MAX(most, 1u);
}

static void set_limits(const IntelUnit *unit, MachFunction *function)
{
    MachClass *classes = function->target.classes;
    IntelFrame frame = unit->frame;
    unsigned values = values_within(frame, grf_limit(unit));
    unsigned uniforms =
        (frame.temporaries - frame.uniforms) * WORDS_IN_GRF - INTEL_LINK_WORDS * function->height;
    if (function->is_routine) {
        values -= MIN(values, classes[INTEL_CLASS_LANE].copy_temporaries); /* for its callers */
        uniforms = mach_stack_end(function, INTEL_CLASS_UNIFORM);
    }
    uniforms -= function->stack_base.of[INTEL_CLASS_UNIFORM];
    unsigned flags = flag_limit(unit, frame.simd);
    set_size(&classes[INTEL_CLASS_UNIFORM_FLAG], 1, 1);
    set_size(&classes[INTEL_CLASS_FLAG], flags, flags);
    set_size(&classes[INTEL_CLASS_UNIFORM], uniforms, uniforms);
    set_size(&classes[INTEL_CLASS_LANE], MAX(values, (unsigned)WIDEST_INSTRUCTION_VALUES),
             values_within(frame, usable_grfs(unit)));
    classes[INTEL_CLASS_LANE].least = WIDEST_INSTRUCTION_VALUES;
}

void intel_divide_file(IntelUnit *unit)
{
    IntelFrame frame = frame_for(unit, choose_simd(unit));
    if (values_within(frame, usable_grfs(unit)) <= WIDEST_INSTRUCTION_VALUES)
        job_fail(unit->function->arena->job, unit->function->loc,
                 "the arguments and calls of kernel '%s' leave too few of %s's registers",
                 unit->function->name, unit->chip->name);
    unit->frame = frame;
    for (uint32_t index = 0; index < unit->function_count; index++)
        set_limits(unit, unit->functions[index]);
    KernelTrace *trace = unit->kernel->compiled.trace;
    if (unit->options->explain)
        trace->width_reason = reason_for_simd(unit, frame.simd, trace->arena);
}
