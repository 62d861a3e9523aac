/* The AMD code generator's passes, in order. */
#include "amd/amd.h"
#include "amd/codegen/printf.h"
#include "amd/codegen/target.h"
#include "machine/passes.h"
#include "machine/print.h"
#include "opt/lower.h"
#include "opt/opt.h"

#define CALL_WORDS 64u

static DivergenceRules divergence_rules(const void *chip)
{
    return (DivergenceRules){.subgroup_width = ((const AmdChip *)chip)->wave_size};
}

static void prepare(const KernelRequest *request)
{
    unsigned vgprs = amd_vgpr_limit(request->chip, requested_kernel(request)->kernel,
                                    request->passes->options->max_registers);
    CallRules calls = {.register_words = MIN(vgprs / 2, CALL_WORDS), .passes_system_values = true};
    backend_prepare(request, (Preparation){amd_lower_printf, opt_lower_operations, calls,
                                           divergence_rules(request->chip)});
    if (request->functions.count > 1 && request->passes->options->optimise) {
        pass_begin_required(request->passes, "lower");
        opt_find_uniform_arguments(request->functions, divergence_rules(request->chip));
        opt_end_pass(request->passes, request->functions.items[0]);
    }
}

static void end_code_pass(Passes *passes, const AmdCode *code)
{
    if (pass_end(passes))
        amd_print_code(&passes->dump, code);
}

/* These passes use instructions that came with RDNA. */
static void improve(Passes *passes, const char *name, void (*pass)(AmdCode *), AmdCode *code)
{
    if (code->chip->generation == AMD_GFX11 && passes->options->optimise &&
        pass_begin(passes, name)) {
        pass(code);
        end_code_pass(passes, code);
    }
}

static void finish_code(Passes *passes, AmdCode *code)
{
    bool must_shrink = !code->chip->has_long_literals;
    if (must_shrink)
        pass_begin_required(passes, "shrink");
    if (must_shrink || pass_begin(passes, "shrink")) {
        amd_shrink(code, !pass_is_disabled(passes, "tie-mad"));
        end_code_pass(passes, code);
    }
    pass_begin_required(passes, "waits");
    amd_insert_waits(code, passes->options->force_waits);
    end_code_pass(passes, code);

    improve(passes, "dual-issue", amd_pair_dual_issue, code);
    improve(passes, "release-vgprs", amd_release_vgprs, code);

    pass_begin_required(passes, "hazards");
    amd_fix_hazards(code);
    end_code_pass(passes, code);

    improve(passes, "clauses", amd_form_clauses, code);
    improve(passes, "delays", amd_insert_delays, code);
}

static MachFunction *select_and_measure(const KernelRequest *request, const IrFunction *ir,
                                        MachFunction *const *routines, DivergenceRules rules,
                                        AmdKernel *kernel, Arena *arena)
{
    Passes *passes = request->passes;
    pass_begin_required(passes, "select");
    MachFunction *function =
        amd_function_create(arena, request->chip, ir, kernel, passes->options->max_registers);
    function->routines = routines;
    amd_select(function, request->chip, ir, rules, !pass_is_disabled(passes, "tie-mad"), kernel);
    if (pass_end(passes))
        mach_print_function(&passes->dump, function);
    mach_measure(function, passes);
    return function;
}

static MachFunction *select_and_allocate(const KernelRequest *request, const IrFunction *ir,
                                         MachFunction *const *routines, AmdKernel *kernel,
                                         Arena *arena)
{
    DivergenceRules rules = divergence_rules(request->chip);
    AmdKernel before = *kernel;
    MachFunction *function = select_and_measure(request, ir, routines, rules, kernel, arena);
    if (!amd_uniforms_fit(function)) {
        *kernel = before;
        rules.no_uniform_loads = true;
        function = select_and_measure(request, ir, routines, rules, kernel, arena);
    }
    mach_allocate(function, request);
    function->used.of[AMD_CLASS_SCC] = 1; /* a call adds up its address */
    return function;
}

static CompiledKernel *compile(const KernelRequest *request)
{
    Passes *passes = request->passes;
    Arena *kept = arena_create(ir_job(requested_kernel(request))), *arena = arena_create(kept->job);
    AmdKernel *kernel = ARENA_NEW(kept, AmdKernel);
    kernel->compiled.signature = requested_kernel(request)->kernel;
    kernel->compiled.trace = request->trace;
    uint32_t count = request->functions.count;
    MachFunction **functions = ARENA_UNINIT(arena, MachFunction *, count);
    for (uint32_t index = 0; index < count; index++)
        functions[index] = select_and_allocate(request, request->functions.items[index],
                                               count > 1 ? functions : NULL, kernel, arena);

    pass_begin_required(passes, "emit");
    AmdCode code = amd_lower(functions[count - 1], count - 1, request->chip, kernel);
    end_code_pass(passes, &code);
    finish_code(passes, &code);

    pass_begin_required(passes, "assemble");
    amd_assemble(&code, kernel, kept);
    end_code_pass(passes, &code);
    arena_destroy(arena);
    return &kernel->compiled;
}

const Backend amd_backend = {.prepare = prepare,
                             .divergence_rules = divergence_rules,
                             .compile = compile,
                             .write_binary = amd_write_code_object,
                             .write_assembly = amd_write_assembly};
