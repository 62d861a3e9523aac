/* The optimiser's passes, which pipeline.c puts in order. Each takes a function whose blocks are
 * sorted and leaves them so. Unless a comment says otherwise, it returns whether it changed
 * anything. */
#pragma once

#include "opt/summary.h"

/* The indexes of the functions that kernels reach, kernels too, each after its callees. Fails the
 * job on recursion and on a call to a function with no body. Sets `is_quiet` and `has_barrier`. */
U32Array opt_order_functions(const IrModule *module, Arena *arena);

/* Returns whether some phi gave way to a value, so that its users may now fold. */
bool opt_simplify_cfg(IrFunction *function);

bool opt_convert_ifs(IrFunction *function);
bool opt_thread_jumps(IrFunction *function);
bool opt_rotate_loops(IrFunction *function, Summaries *summaries);

/* Adds its tables to the module, so no other thread may be reading that. */
bool opt_tabulate_loops(IrFunction *function, IrModule *module);

bool opt_hoist_invariants(IrFunction *function);
bool opt_carry_memory(IrFunction *function);
bool opt_reduce_strength(IrFunction *function);
bool opt_widen_loops(IrFunction *function);
bool opt_test_next_values(IrFunction *function);
bool opt_remove_dead_loops(IrFunction *function);
bool opt_narrow_phis(IrFunction *function);
bool opt_expand_divisions(IrFunction *function);
bool opt_shorten_divisions(IrFunction *function);
bool opt_share_expressions(IrFunction *function);
bool opt_use_guarded_signs(IrFunction *function);
bool opt_reduce_products(IrFunction *function);

/* Returns whether some load gave way to a value. */
bool opt_promote_slots(IrFunction *function);

/* Turns a private access that may go to one of a few places into selects, ready for promotion. */
bool opt_expand_private_choices(IrFunction *function);

bool opt_drop_unused_slots(IrFunction *function);

/* The same, and removes every IR_FORGET, and gives all inlined copies of a variable one slot. */
bool opt_finish_slots(IrFunction *function);

/* Resolves what can be resolved so far. */
bool opt_resolve_generic_pointers(IrFunction *function);

/* Turns the casts that are left into arithmetic, and fails the job on an access that is left. */
bool opt_finish_generic_pointers(IrFunction *function);
bool opt_has_generic_access(const IrFunction *function);

bool opt_mark_invariant_loads(IrFunction *kernel);
bool opt_merge_accesses(IrFunction *function);
