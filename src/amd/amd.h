/* The AMD targets, as the rest of Cruller sees them. */
#pragma once

#include "amd/isa/chip.h"
#include "machine/backend.h"
#include "sim/binary.h"

/* Its requests' `chip` is an AmdChip. */
extern const Backend amd_backend;

/* HSA code objects. Not part of the compiler library, as it needs a MessagePack reader. */
extern const BinaryFormat amd_binary_format;

/* The lowest --max-registers that every instruction can be allocated in. */
#define AMD_LEAST_REGISTERS 16
