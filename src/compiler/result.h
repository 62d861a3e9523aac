/* What the public API hands back. */
#pragma once

#include "compiler/compile.h"
#include "cruller.h"

/* Copies all that it needs, so that the job can be released. Null if there is no memory. */
CrullerResult *result_create(CrullerStatus status, const Compilation *compilation,
                             const Diagnostics *diagnostics);
