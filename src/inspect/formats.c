#include "inspect/formats.h"

#include "amd/amd.h"

const BinaryFormat *binary_format_of(const void *bytes, size_t size)
{
    return amd_binary_format.recognises(bytes, size) ? &amd_binary_format : NULL;
}
