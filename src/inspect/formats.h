/* The kinds of finished binary that can be opened, from any compiler. */
#pragma once

#include "sim/binary.h"

/* Null if the bytes are of no such kind. */
const BinaryFormat *binary_format_of(const void *bytes, size_t size);
