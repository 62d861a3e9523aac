/* Real calls. The whole program is known and has no recursion, so there is no stack, and no
 * register is saved just in case:
 *
 * - A kernel has its own copy of each routine, and callees get their registers first.
 * - Arguments and results are per-lane words, from register 0 up.
 * - A call defines every register that its callee uses, so the allocator keeps what lives across it
 *   higher up, or spills that. A callee writes only the lanes that called it.
 * - What can't be moved or is written whatever the mask belongs to a stacked class. Each function
 *   numbers its own from 0, and lowering adds its `stack_base`.
 *
 * A MACH_CALL has the routine's index in `immediate`, and its number of results in `modifiers`. */
#pragma once

#include "machine/words.h"

/* Appends a call to the block, and fills in `results` with new values. */
void mach_add_call(MachFunction *function, MachBlockId block, const IrInst *call, unsigned class_id,
                   const Word *args, Word *results);

/* These two take the routine's words, and then a window of `link_count` more, the return address.
 * The entry is the first thing selected, and gives them values; the link arrives from register 0
 * up. */
void mach_add_routine_entry(MachFunction *function, const Word *words, unsigned count,
                            unsigned link_count);
void mach_add_return(MachFunction *function, MachBlockId block, SourceLoc loc, unsigned class_id,
                     const Word *words, unsigned count, unsigned link_count);

/* Gives each call its callee's registers as dead definitions: those that it has been assigned, or
 * until then its demand. Sets the height and the stack bases. Liveness must follow. */
void mach_set_clobbers(MachFunction *function);

/* Raises each class's limit to what the entry, the calls and the return need. */
void mach_make_room_for_calls(MachFunction *function);

/* Where the function's part of a stacked class ends. */
uint32_t mach_stack_end(const MachFunction *function, unsigned class_id);
