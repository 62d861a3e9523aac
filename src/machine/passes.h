/* The passes that take machine IR from values to registers, in the order in which they run. */
#pragma once

#include "machine/backend.h"
#include "machine/machine.h"

/* Everything below up to mach_sink(). The vendor may then set the classes' limits by the demand. */
void mach_measure(MachFunction *function, Passes *passes);

/* The rest, and the view that was asked for. With --verify, the result is checked. */
void mach_allocate(MachFunction *function, const KernelRequest *request);

void mach_remove_dead_code(MachFunction *function);

/* Carries each uniform phi of a divergent join along the physical edges, so that its register is
 * kept through the arm that runs after its own. */
void mach_isolate_phis(MachFunction *function);

/* Adds the copies without which some instruction's constraints could not be met. */
void mach_legalise(MachFunction *function);

/* Then liveness.h. */

/* Reorders the blocks that need more registers than are free of cost. Keeps liveness current. */
void mach_sink(MachFunction *function);

/* Takes copies of constants and uniform values out of loops. Keeps liveness current. */
void mach_hoist_copies(MachFunction *function);

/* Issues loads early, as far as the register budget allows. Keeps liveness current. */
void mach_schedule(MachFunction *function);

/* Moves arithmetic into the time that earlier results take, likewise. */
void mach_interleave(MachFunction *function);

/* Brings a class's demand down to its limit. Liveness must be computed again afterwards. */
void mach_spill(MachFunction *function, unsigned class_id);

/* Gives each operand a register, moving values where windows or edges need it. */
void mach_assign(MachFunction *function);

/* Adds each phi to the MACH_EDGE copies of its predecessors. The phis stay, but only as the record
 * that the checker holds those copies against. */
void mach_remove_phis(MachFunction *function);

/* Proves that each use finds its value in its register, on every path. Fails the job if not. */
void mach_check(const MachFunction *function);
