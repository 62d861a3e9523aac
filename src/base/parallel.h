/* Independent items of work, shared out among threads. */
#pragma once

#include "base/util.h"

/* Of each thread that is started here. Address checking makes frames several times larger. */
#ifdef __SANITIZE_ADDRESS__
#define PARALLEL_STACK_BYTES ((size_t)64 << 20)
#else
#define PARALLEL_STACK_BYTES ((size_t)8 << 20)
#endif

/* `worker` is below the thread count, and no two calls with the same one overlap. */
typedef void ParallelWork(void *data, size_t item, unsigned worker);

/* The processors that this process may use. */
unsigned parallel_processor_count(void);

/* Starts the items in order, and returns when all are done. The caller is worker 0, and does it all
 * if no thread can be started. `work` must not unwind: it runs a job of its own if it needs one. */
void parallel_for(size_t item_count, unsigned thread_count, ParallelWork *work, void *data);

/* Calls `work` on a new thread and waits for it. False if none can be started. */
bool parallel_run_apart(void *(*work)(void *data), void *data);
