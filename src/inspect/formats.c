#include "inspect/formats.h"

#include "amd/amd.h"
#include "intel/intel.h"

const BinaryFormat *binary_format_of(const void *bytes, size_t size)
{
    if (intel_binary_format.recognises(bytes, size))
        return &intel_binary_format;
    return amd_binary_format.recognises(bytes, size) ? &amd_binary_format : NULL;
}
