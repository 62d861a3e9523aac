/* The Intel code generator's passes, in order. */
#include "intel/codegen/printf.h"
#include "intel/codegen/target.h"
#include "intel/intel.h"
#include "machine/calls.h"
#include "machine/liveness.h"
#include "machine/passes.h"
#include "machine/print.h"
#include "opt/lower.h"

#define UNHOISTING_ROUNDS 8

static DivergenceRules divergence_rules(const void *chip)
{
    return (DivergenceRules){.uniform_for_whole_group = true,
                             .waves_run_in_step = ((const IntelChip *)chip)->fuses_eus};
}

static void prepare(const KernelRequest *request)
{
    CallRules calls = {.register_words = intel_call_words(requested_kernel(request)->kernel,
                                                          request->passes->options)};
    bool divides_floats = ((const IntelChip *)request->chip)->generation == INTEL_GEN9;
    backend_prepare(request, (Preparation){intel_lower_printf,
                                           divides_floats ? opt_lower_for_dividing_alu
                                                          : opt_lower_for_plain_alu,
                                           calls, divergence_rules(request->chip)});
}

static void avoid_spills(const IntelUnit *unit, Passes *passes)
{
    if (!passes->options->optimise || !pass_begin(passes, "unhoist"))
        return;
    for (unsigned round = 0; round < UNHOISTING_ROUNDS; round++) {
        if (!intel_unhoist(unit->function, intel_lane_room(unit)))
            break;
        mach_compute_liveness(unit->function);
    }
    if (pass_end(passes))
        mach_print_function(&passes->dump, unit->function);
}

static IntelUnit select_and_measure(const KernelRequest *request, DivergenceRules rules,
                                    Arena *kept, Arena *arena)
{
    Passes *passes = request->passes;
    uint32_t count = request->functions.count;
    IntelUnit unit = {.chip = request->chip,
                      .options = passes->options,
                      .kernel = ARENA_NEW(kept, IntelKernel),
                      .functions = ARENA_UNINIT(arena, MachFunction *, count),
                      .flushes_denormals = requested_kernel(request)->module->flush_denormals};
    unit.kernel->compiled.signature = requested_kernel(request)->kernel;
    unit.kernel->compiled.trace = request->trace;
    unit.kernel->code.arena = kept;
    while (unit.function_count < count) {
        const IrFunction *ir = request->functions.items[unit.function_count];
        unit.function = intel_function_create(arena, ir);
        unit.function->routines = count > 1 ? unit.functions : NULL;
        pass_begin_required(passes, "select");
        intel_select(&unit, ir, rules);
        if (pass_end(passes))
            mach_print_function(&passes->dump, unit.function);
        mach_measure(unit.function, passes);
        unit.functions[unit.function_count++] = unit.function;
    }
    avoid_spills(&unit, passes);
    return unit;
}

static void allocate(const IntelUnit *unit, const KernelRequest *request)
{
    for (uint32_t index = 0; index < unit->function_count; index++) {
        MachFunction *function = unit->functions[index];
        if (function->height) { /* it was measured by its callees' demand */
            mach_set_clobbers(function);
            mach_compute_liveness(function);
        }
        mach_allocate(function, request);
    }
}

static void end_code_pass(Passes *passes, const IntelCode *code)
{
    if (pass_end(passes))
        intel_print_code(&passes->dump, code);
}

static void finish_code(const IntelUnit *unit, Passes *passes)
{
    pass_begin_required(passes, "emit");
    IntelCode code = intel_lower(unit);
    end_code_pass(passes, &code);

    pass_begin_required(passes, "waits");
    intel_resolve_dependencies(&code, passes->options->force_waits);
    end_code_pass(passes, &code);

    pass_begin_required(passes, "assemble");
    intel_assemble(&code, unit->kernel, !pass_is_disabled(passes, "shrink"),
                   passes->options->verify);
    end_code_pass(passes, &code);
}

static CompiledKernel *compile(const KernelRequest *request)
{
    Arena *kept = arena_create(ir_job(requested_kernel(request))), *arena = arena_create(kept->job);
    DivergenceRules rules = divergence_rules(request->chip);
    IntelUnit unit = select_and_measure(request, rules, kept, arena);
    if (!intel_uniforms_fit(&unit)) {
        /* Uniform values can't spill, so a kernel with hundreds of them holds them per lane. */
        rules.nothing_uniform = true;
        unit = select_and_measure(request, rules, kept, arena);
    }
    intel_divide_file(&unit);
    allocate(&unit, request);
    finish_code(&unit, request->passes);
    arena_destroy(arena);
    return &unit.kernel->compiled;
}

const Backend intel_backend = {.prepare = prepare,
                               .divergence_rules = divergence_rules,
                               .compile = compile,
                               .write_binary = intel_write_zebin,
                               .write_assembly = intel_write_assembly};
