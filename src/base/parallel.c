#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define MAX_THREADS 256

typedef struct Queue {
    ParallelWork *work;
    void *data;
    size_t item_count;
    atomic_size_t next_item;
    atomic_uint next_worker;
} Queue;

unsigned parallel_processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (unsigned)CPU_COUNT(&allowed);
}

static void drain(Queue *queue, unsigned worker)
{
    for (size_t item; (item = atomic_fetch_add(&queue->next_item, 1)) < queue->item_count;)
        queue->work(queue->data, item, worker);
}

static void *run_worker(void *data)
{
    Queue *queue = data;
    drain(queue, atomic_fetch_add(&queue->next_worker, 1));
    return NULL;
}

void parallel_for(size_t item_count, unsigned thread_count, ParallelWork *work, void *data)
{
    Queue queue = {.work = work, .data = data, .item_count = item_count, .next_worker = 1};
    pthread_t threads[MAX_THREADS];
    size_t wanted = MIN(MIN((size_t)thread_count, item_count), (size_t)MAX_THREADS), started = 0;
    while (started + 1 < wanted && !pthread_create(&threads[started], NULL, run_worker, &queue))
        started++;
    drain(&queue, 0);
    while (started)
        pthread_join(threads[--started], NULL);
}
