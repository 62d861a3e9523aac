#include "machine/backend.h"

#include "opt/lower.h"
#include "opt/opt.h"
#include "opt/share_phis.h"

static void hoist_lowered(Passes *passes, IrFunction *function)
{
    if (passes->options->optimise && pass_begin(passes, "hoist")) {
        opt_hoist_lowered(function);
        opt_end_pass(passes, function);
    }
}

static void structure(Passes *passes, IrFunction *function, DivergenceRules rules)
{
    pass_begin_required(passes, "structurize");
    opt_structurize(function);
    opt_end_pass(passes, function);

    if (pass_begin(passes, "share-phis")) {
        opt_share_phis(function, rules);
        opt_end_pass(passes, function);
    }
}

void backend_prepare(const KernelRequest *request, Preparation preparation)
{
    Arena *scratch = arena_create(ir_job(requested_kernel(request)));
    CallLowering *calls = opt_plan_calls(request->functions, preparation.calls, scratch);
    for (uint32_t index = 0; index < request->functions.count; index++) {
        IrFunction *function = request->functions.items[index];
        pass_begin_required(request->passes, "lower");
        preparation.lower_printf(function);
        if (request->functions.count > 1)
            opt_lower_calls(calls, index);
        uint32_t value_count = function->insts.count;
        preparation.lower_operations(function);
        opt_end_pass(request->passes, function);
        if (function->insts.count > value_count)
            hoist_lowered(request->passes, function);
        structure(request->passes, function, preparation.divergence);
    }
    arena_destroy(scratch);
}
