/* The pass list. Names in quotes are those of --disable-pass, --print-after and --time-passes.
 *
 * One cloner (clone.c) does most of the work, as it copies a function through the folding builder.
 * Each copy also unrolls loops ("unroll"), gives neighbouring accesses one base
 * ("anchor-addresses"), and numbers loads and forwards stores ("number-loads"). These three can be
 * disabled, but have no time or output of their own.
 *
 * Once for each function that a kernel reaches, callees first:
 *   1. "prepare"          copy it, with its small callees inlined; not for kernels
 *   2. "promote"          its own private variables to values; not for kernels
 *   3. "if-convert"       short ifs to selects, && and || to one test
 *   4. "rotate"           loops test at the bottom
 *   5. "tabulate"         eight steps of a polynomial division to one look-up
 *
 * For each kernel, and then each routine that it still calls:
 *   6. "inline"           copy it, with the calls inlined that inlining.c chooses
 *   7. while that leads to more, a few times at most:
 *      "generic"          generic pointers to the space that they come from
 *      "promote"          private arrays and structures to values
 *      "narrow"           64-bit counters to 32 bits
 *      "private-choices"  when nothing else is left, selects in place of indexing a small array
 *      "simplify"         copy it again
 *   8. "drop-slots"       the copies of an inlined variable share their memory
 *   9. "division"         division by constants to multiplication
 *  10. "if-convert"
 *  11. "thread-jumps"     a constant that is only tested goes straight to its branch's target
 *  12. "invariant-loads"  mark the loads that may use a scalar cache
 *  13. "hoist"            loop-invariant motion
 *  14. "carry-memory"     sum[i] += term keeps its sum in a register
 *  15. "induction"        addresses and products that grow evenly get phis of their own
 *  16. "widen-loops"      short loops make several trips at a time; then "hoist" again
 *  17. "guarded-signs"    an index that its ifs show not to be negative is an unsigned offset
 *  18. "share"            neighbouring blocks share what they both compute
 *  19. "products"         (k + 1) * n from k * n
 *  20. "merge-accesses"   wider loads and stores, and no overwritten stores
 *  21. "short-division"   a division of 64 bits first looks whether 32 will do
 *  22. "loop-tests"       a counter is tested after its step
 *
 * "simplify-cfg", "dead-code" and "dead-loops" tidy up in between. At -O0 there are only "inline",
 * "generic" and "drop-slots", with "promote" if generic pointers are kept in variables. */
#include "opt/opt.h"

#include "opt/clone.h"
#include "opt/edit.h"
#include "opt/passes.h"
#include "opt/routines.h"

enum {
    MAX_ROUNDS = 6,
    WIDEST_ACCESS = 16,
};

typedef struct Pipeline {
    Job *job;
    Passes *passes;
    Summaries summaries;
    IrFunction *function;
    Inlining inlining;
    const IrFunction *kernel; /* as prepared; null while callees are */
    Arena *scratch;
} Pipeline;

typedef bool Pass(IrFunction *function);

static bool run_required(Pipeline *pipeline, const char *name, Pass *pass)
{
    pass_begin_required(pipeline->passes, name);
    bool result = pass(pipeline->function);
    opt_end_pass(pipeline->passes, pipeline->function);
    return result;
}

static bool is_enabled(const Pipeline *pipeline, const char *name)
{
    return pipeline->passes->options->optimise && !pass_is_disabled(pipeline->passes, name);
}

static bool run(Pipeline *pipeline, const char *name, Pass *pass)
{
    return is_enabled(pipeline, name) && run_required(pipeline, name, pass);
}

static void remove_dead_code(Pipeline *pipeline)
{
    if (!pass_begin(pipeline->passes, "dead-code"))
        return;
    opt_remove_dead_code(pipeline->function);
    opt_end_pass(pipeline->passes, pipeline->function);
}

static bool simplify_cfg(Pipeline *pipeline)
{
    return run(pipeline, "simplify-cfg", opt_simplify_cfg);
}

/* Makes a copy of `source` the pipeline's function, and frees the one before, if any. Returns
 * false, and does neither, if the copy would pass the size limit. */
static bool run_cloner(Pipeline *pipeline, const char *name, const IrFunction *source,
                       uint32_t size_limit)
{
    pass_begin_required(pipeline->passes, name);
    CloneOptions options = {.inlining = &pipeline->inlining,
                            .size_limit = size_limit,
                            .simplify = pipeline->passes->options->optimise,
                            .unroll = is_enabled(pipeline, "unroll"),
                            .number_loads = is_enabled(pipeline, "number-loads"),
                            .anchor_addresses = pipeline->kernel && pipeline->kernel->kernel &&
                                                is_enabled(pipeline, "anchor-addresses")};
    IrFunction *copy = clone_function(pipeline->job, source, &pipeline->summaries, options);
    if (!copy) {
        pass_end(pipeline->passes);
        return false;
    }
    if (pipeline->function)
        ir_function_destroy(pipeline->function);
    pipeline->function = copy;
    opt_end_pass(pipeline->passes, copy);
    return true;
}

static bool has_branches(const IrFunction *function)
{
    return function->blocks.count > IR_ENTRY_BLOCK + 1;
}

static bool is_call(const IrFunction *function, const IrInst *inst)
{
    (void)function;
    return inst->op == IR_CALL;
}

/* The front end has already folded what straight code without calls or variables offers. */
static bool is_worth_preparing(const IrFunction *function)
{
    return has_branches(function) || function->slots.count || has_inst(function, is_call);
}

static void prepare_callee(Pipeline *pipeline)
{
    run_cloner(pipeline, "prepare", pipeline->function, 0);
    remove_dead_code(pipeline);
    if (pipeline->function->slots.count) {
        if (run(pipeline, "promote", opt_promote_slots))
            remove_dead_code(pipeline);
        run_required(pipeline, "drop-slots", opt_drop_unused_slots);
    }
}

static void prepare_control_flow(Pipeline *pipeline)
{
    simplify_cfg(pipeline);
    if (run(pipeline, "if-convert", opt_convert_ifs))
        simplify_cfg(pipeline);
    if (!pass_begin(pipeline->passes, "rotate"))
        return;
    bool rotated = opt_rotate_loops(pipeline->function, &pipeline->summaries);
    opt_end_pass(pipeline->passes, pipeline->function);
    if (rotated)
        simplify_cfg(pipeline);
}

static void tabulate(Pipeline *pipeline, IrModule *module)
{
    if (!pass_begin(pipeline->passes, "tabulate"))
        return;
    opt_tabulate_loops(pipeline->function, module);
    opt_end_pass(pipeline->passes, pipeline->function);
}

/* A few bytes of padding let accesses to an array be merged into the widest there are. */
static void align_local_arrays(IrModule *module)
{
    ARRAY_FOREACH (IrGlobal, global, &module->globals)
        if (global->space == IR_SPACE_LOCAL && global->size >= WIDEST_ACCESS)
            global->align = MAX(global->align, WIDEST_ACCESS);
}

void opt_prepare_module(Job *job, Passes *passes, IrModule *module)
{
    Arena *scratch = arena_create(job);
    Pipeline pipeline = {.job = job,
                         .passes = passes,
                         .summaries = summaries_create(module, scratch),
                         .inlining = {INLINE_SMALL_LEAVES, &pipeline.summaries, NULL}};
    U32Array order = opt_order_functions(module, scratch);
    if (passes->options->optimise)
        align_local_arrays(module);
    uint32_t variable_count = 0;
    ARRAY_FOREACH (const uint32_t, index, &order) {
        pipeline.function = module->functions.items[*index];
        ARRAY_FOREACH (IrSlot, slot, &pipeline.function->slots)
            slot->origin = ++variable_count;
        ir_sort_blocks(pipeline.function);
        if (!pipeline.function->kernel && is_enabled(&pipeline, "prepare") &&
            is_worth_preparing(pipeline.function))
            prepare_callee(&pipeline);
        if (passes->options->optimise && has_branches(pipeline.function)) {
            prepare_control_flow(&pipeline);
            tabulate(&pipeline, module);
        }
        module->functions.items[*index] = pipeline.function;
    }
    arena_destroy(scratch);
}

static bool promote(Pipeline *pipeline)
{
    if (!pipeline->function->slots.count)
        return false;
    bool replaced_load = run(pipeline, "promote", opt_promote_slots);
    remove_dead_code(pipeline);
    run_required(pipeline, "drop-slots", opt_drop_unused_slots);
    return replaced_load;
}

/* One round of step 7. Returns whether there is something new to fold. */
static bool expose_values(Pipeline *pipeline)
{
    bool changed = simplify_cfg(pipeline);
    changed |= run_required(pipeline, "generic", opt_resolve_generic_pointers);
    remove_dead_code(pipeline);
    changed |= promote(pipeline);
    changed |= run(pipeline, "narrow", opt_narrow_phis);
    return changed || (pipeline->function->slots.count &&
                       run(pipeline, "private-choices", opt_expand_private_choices));
}

/* A generic pointer may have been kept in a variable, and that one's address in another. */
static void resolve_generic_pointers(Pipeline *pipeline)
{
    for (bool changed = true; changed && opt_has_generic_access(pipeline->function);) {
        changed = run_required(pipeline, "generic", opt_resolve_generic_pointers);
        opt_remove_dead_code(pipeline->function);
        if (opt_has_generic_access(pipeline->function))
            changed |= run_required(pipeline, "promote", opt_promote_slots);
    }
}

static void optimise_values(Pipeline *pipeline)
{
    for (unsigned round = 0; round < MAX_ROUNDS && expose_values(pipeline); round++)
        if (is_enabled(pipeline, "simplify"))
            run_cloner(pipeline, "simplify", pipeline->function, 0);
}

/* Dead code leaves empty ifs and loops, and with those go their tests. */
static void remove_dead_control_flow(Pipeline *pipeline)
{
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        uint32_t block_count = pipeline->function->blocks.count;
        run(pipeline, "dead-loops", opt_remove_dead_loops);
        simplify_cfg(pipeline);
        if (pipeline->function->blocks.count == block_count)
            return;
        remove_dead_code(pipeline);
    }
}

static void optimise_branches(Pipeline *pipeline)
{
    remove_dead_control_flow(pipeline);
    if (run(pipeline, "if-convert", opt_convert_ifs))
        simplify_cfg(pipeline);
    if (!run(pipeline, "thread-jumps", opt_thread_jumps))
        return;
    remove_dead_code(pipeline);
    simplify_cfg(pipeline);
    if (run(pipeline, "if-convert", opt_convert_ifs))
        simplify_cfg(pipeline);
}

static void optimise_loops(Pipeline *pipeline)
{
    run(pipeline, "hoist", opt_hoist_invariants);
    bool changed = run(pipeline, "carry-memory", opt_carry_memory);
    changed |= run(pipeline, "induction", opt_reduce_strength);
    if (changed)
        remove_dead_code(pipeline);
    if (run(pipeline, "widen-loops", opt_widen_loops)) {
        simplify_cfg(pipeline);
        changed = true;
    }
    if (changed)
        run(pipeline, "hoist", opt_hoist_invariants);
}

static void optimise_placement(Pipeline *pipeline)
{
    if (pipeline->function->kernel)
        run(pipeline, "invariant-loads", opt_mark_invariant_loads);
    if (has_cycles(pipeline->function))
        optimise_loops(pipeline);
    if (has_branches(pipeline->function)) {
        run(pipeline, "guarded-signs", opt_use_guarded_signs);
        run(pipeline, "share", opt_share_expressions);
    }
    run(pipeline, "products", opt_reduce_products);
    run(pipeline, "merge-accesses", opt_merge_accesses);
    run(pipeline, "short-division", opt_shorten_divisions);
    run(pipeline, "loop-tests", opt_test_next_values);
    remove_dead_code(pipeline);
    remove_dead_control_flow(pipeline);
}

static void inline_and_simplify(Pipeline *pipeline, const IrFunction *source)
{
    bool has_budget = pipeline->inlining.policy == INLINE_UNLESS_ASKED;
    if (!run_cloner(pipeline, "inline", source, has_budget ? INLINING_BUDGET : 0)) {
        inlining_turn_sparing(&pipeline->inlining, pipeline->kernel, pipeline->scratch);
        run_cloner(pipeline, "inline", source, 0);
    }
    if (pipeline->passes->options->optimise)
        optimise_values(pipeline);
    resolve_generic_pointers(pipeline);
}

static IrFunction *optimise_function(void *data, const IrFunction *source)
{
    Pipeline *pipeline = data;
    pipeline->function = NULL;
    inline_and_simplify(pipeline, source);
    /* A generic pointer may have passed through a callee that never looks at it. */
    if (opt_has_generic_access(pipeline->function) && has_inst(pipeline->function, is_call)) {
        pipeline->inlining.policy = INLINE_EVERYTHING;
        inline_and_simplify(pipeline, source);
    }
    run_required(pipeline, "generic", opt_finish_generic_pointers);
    if (pipeline->function->slots.count)
        run_required(pipeline, "drop-slots", opt_finish_slots);
    if (pipeline->passes->options->optimise) {
        run(pipeline, "division", opt_expand_divisions);
        optimise_branches(pipeline);
        optimise_placement(pipeline);
    }
    return pipeline->function;
}

IrFunctions opt_kernel(Job *job, Passes *passes, const IrFunction *kernel)
{
    Arena *scratch = arena_create(job);
    Pipeline pipeline = {.job = job,
                         .passes = passes,
                         .summaries = summaries_create(kernel->module, scratch),
                         .inlining = {INLINE_UNLESS_ASKED, &pipeline.summaries, NULL},
                         .kernel = kernel,
                         .scratch = scratch};
    IrFunctions functions =
        opt_gather_routines(optimise_function(&pipeline, kernel), optimise_function, &pipeline);
    arena_destroy(scratch);
    return functions;
}
