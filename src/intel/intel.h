/* The Intel targets, as the rest of Cruller sees them. */
#pragma once

#include "intel/isa/chip.h"
#include "machine/backend.h"
#include "sim/binary.h"

/* Its requests' `chip` is an IntelChip. */
extern const Backend intel_backend;

/* Zebins. Not part of the compiler library, as it needs a YAML reader. */
extern const BinaryFormat intel_binary_format;

/* The lowest --max-registers. */
#define INTEL_LEAST_REGISTERS 32
