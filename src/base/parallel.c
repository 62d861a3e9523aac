#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

#define MAX_THREADS 256

/* A thread reserves about a third of this before it does any work, most of it in malloc(). */
#define ADDRESS_SPACE_FOR_A_THREAD ((rlim_t)256 << 20)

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

static bool start_thread(pthread_t *thread, void *(*work)(void *data), void *data)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;
    bool started = !pthread_attr_setstacksize(&attributes, PARALLEL_STACK_BYTES) &&
                   !pthread_create(thread, &attributes, work, data);
    pthread_attr_destroy(&attributes);
    return started;
}

/* Under a cap on memory, threads must not take what the work needs. */
static size_t affordable_threads(size_t wanted)
{
    struct rlimit cap;
    if (wanted < 2 || getrlimit(RLIMIT_AS, &cap))
        return wanted;
    return MIN(wanted, cap.rlim_cur / ADDRESS_SPACE_FOR_A_THREAD);
}

void parallel_for(size_t item_count, unsigned thread_count, ParallelWork *work, void *data)
{
    Queue queue = {.work = work, .data = data, .item_count = item_count, .next_worker = 1};
    pthread_t threads[MAX_THREADS];
    size_t wanted = affordable_threads(MIN(MIN(thread_count, item_count), MAX_THREADS));
    size_t started = 0;
    while (started + 1 < wanted && start_thread(&threads[started], run_worker, &queue))
        started++;
    drain(&queue, 0);
    while (started)
        pthread_join(threads[--started], NULL);
}

bool parallel_run_apart(void *(*work)(void *data), void *data)
{
    pthread_t thread;
    return start_thread(&thread, work, data) && !pthread_join(thread, NULL);
}
