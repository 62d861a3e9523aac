// Each work-item hashes one message with hashcat's routine for the algorithm NAME.

#include "inc_vendor.h"
#include "inc_types.h"
#include "inc_platform.cl"
#include "inc_common.cl"

#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)
#define ROUTINE(suffix) JOIN(NAME, suffix)
#include M2S(JOIN(inc_hash_, NAME).cl)

kernel void digest(global const u32 *messages, uint stride, global const int *lengths,
                   global WORD *digests)
{
    const size_t item = get_global_id(0);
    ROUTINE(_ctx_t) context;
    ROUTINE(_init)(&context);
    ROUTINE(_update_global)(&context, messages + item * stride, lengths[item]);
    ROUTINE(_final)(&context);

    const uint words = sizeof context.h / sizeof context.h[0];
    for (uint i = 0; i < words; i++)
        digests[item * words + i] = context.h[i];
}
