#include "machine/passes.h"

#include "machine/calls.h"
#include "machine/liveness.h"
#include "machine/names.h"
#include "machine/print.h"

static void end_pass(const MachFunction *function, Passes *passes)
{
    if (pass_end(passes))
        mach_print_function(&passes->dump, function);
}

static void run_required(MachFunction *function, Passes *passes, const char *name,
                         void (*pass)(MachFunction *))
{
    pass_begin_required(passes, name);
    pass(function);
    end_pass(function, passes);
}

static void run_optional(MachFunction *function, Passes *passes, const char *name,
                         void (*pass)(MachFunction *))
{
    if (pass_begin(passes, name)) {
        pass(function);
        end_pass(function, passes);
    }
}

static void set_aside(MachFunction *function, unsigned class_id, uint32_t registers)
{
    MachClass *class = &function->target.classes[class_id];
    class->limit = (uint16_t)MAX((int64_t) class->limit - registers, (int64_t) class->least);
    function->set_aside.of[class_id] += registers;
    if (class->limit + function->set_aside.of[class_id] > class->most)
        mach_fail_registers(function, class);
}

/* Classes come in the order of their spilling, so each sees all that earlier ones push into it. */
static void fit_class(MachFunction *function, Passes *passes, unsigned class_id)
{
    MachClass *class = &function->target.classes[class_id];
    uint32_t demand = function->peak.of[class_id];
    if (!class->count) {
        if (demand >= MACH_NO_REG)
            job_fail(function->arena->job, function->loc,
                     "kernel '%s' spills more than %u values at once", function->name, MACH_NO_REG);
        class->limit = (uint16_t)demand;
        uint32_t slots = function->stack_base.of[class_id] + demand;
        if (class->per_host)
            set_aside(function, class->host, (slots + class->per_host - 1) / class->per_host);
        return;
    }
    bool callees_spill =
        class->spills_to != MACH_NO_CLASS && function->stack_base.of[class->spills_to];
    if (demand > class->limit || callees_spill)
        set_aside(function, class_id, class->copy_temporaries);
    if (demand > class->limit) {
        pass_begin_required(passes, "spill");
        mach_spill(function, class_id);
        end_pass(function, passes);
        run_required(function, passes, "liveness", mach_compute_liveness);
        JOB_ASSERT(function->arena->job, function->peak.of[class_id] <= class->limit);
    }
}

void mach_measure(MachFunction *function, Passes *passes)
{
    run_required(function, passes, "machine-dce", mach_remove_dead_code);
    run_optional(function, passes, "isolate-phis", mach_isolate_phis);
    run_required(function, passes, "legalise", mach_legalise);
    if (function->routines)
        mach_set_clobbers(function);
    run_required(function, passes, "liveness", mach_compute_liveness);
    if (passes->options->optimise)
        run_optional(function, passes, "machine-sink", mach_sink);
}

void mach_allocate(MachFunction *function, const KernelRequest *request)
{
    Passes *passes = request->passes;
    if (function->routines)
        mach_make_room_for_calls(function);
    if (passes->options->explain)
        trace_peaks(request->trace, function);
    if (passes->options->optimise) {
        run_optional(function, passes, "schedule", mach_schedule);
        run_optional(function, passes, "hoist-copies", mach_hoist_copies);
        if (function->target.result_delay)
            run_optional(function, passes, "interleave", mach_interleave);
    }
    for (unsigned class_id = 0; class_id < function->target.class_count; class_id++) {
        MachValue first_slot = function->class_of.count;
        uint32_t demand = function->peak.of[class_id];
        fit_class(function, passes, class_id);
        if (passes->options->explain && function->class_of.count > first_slot)
            trace_spills(request->trace, function, class_id, demand, first_slot);
    }
    if (passes->options->keep_names)
        mach_spread_names(function);
    if (request->view == BACKEND_VIEW_LIVENESS)
        mach_print_liveness(request->view_text, function, requested_kernel(request)->kernel);

    run_required(function, passes, "assign", mach_assign);
    run_required(function, passes, "remove-phis", mach_remove_phis);
    if (passes->options->verify)
        mach_check(function);
    if (request->view == BACKEND_VIEW_MACHINE)
        mach_print_function(request->view_text, function);
    if (request->trace)
        trace_issue_tickets(request->trace, function);
}
