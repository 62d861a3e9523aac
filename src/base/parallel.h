/* Independent items of work, shared out among threads. */
#pragma once

#include "base/util.h"

/* `worker` is below the thread count, and no two calls with the same one overlap. */
typedef void ParallelWork(void *data, size_t item, unsigned worker);

/* The processors that this process may use. */
unsigned parallel_processor_count(void);

/* Starts the items in order, and returns when all are done. The caller is worker 0, and does it all
 * if no thread can be started. `work` must not unwind: it runs a job of its own if it needs one. */
void parallel_for(size_t item_count, unsigned thread_count, ParallelWork *work, void *data);
