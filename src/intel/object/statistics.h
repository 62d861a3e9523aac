/* What a zebin of ours keeps of each kernel's statistics, beyond what .ze_info says.
 *
 * The section holds an ELF note for each kernel, in the order of .ze_info. It is named and typed as
 * debugging data, which Intel's tools and runtime pass over; they warn of any SHT_NOTE but theirs.
 */
#pragma once

#include <stdint.h>

#define INTEL_STATISTICS_SECTION ".debug_cruller"
#define INTEL_STATISTICS_OWNER "Cruller"
#define INTEL_STATISTICS_NOTE 1 /* the note's type, which is the version of its contents */

/* A note's contents. Sizes are for one lane. */
typedef struct IntelStatisticsNote {
    uint32_t grfs, spilled_grfs, spilled_flags, private_bytes;
} IntelStatisticsNote;
