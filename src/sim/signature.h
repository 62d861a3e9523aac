/* What can be told of a kernel's argument from the little that a binary records. */
#pragma once

#include "ir/kernel.h"

/* Sets `element` and `components` from `type_name`. Only a built-in type's name tells what it is: a
 * typedef is recorded under its own. */
void sim_read_type_name(KernelArg *arg);

/* Then, for one that is passed by value and has its `size`: a value or a structure. */
void sim_classify_value(KernelArg *arg);
