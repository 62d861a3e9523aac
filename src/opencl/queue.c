/* A queue's thread starts with its first command. It holds the queue, and ends once the application
 * has released the queue and no task is left. Commands need no flush to start. */
#include "opencl/queue.h"

#include <signal.h>
#include <stdlib.h>

static bool waits_for_all_before(const Task *task)
{
    cl_command_type type = task->event->type;
    return !task->wait_count && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER);
}

/* CL_COMPLETE if the task may run, an error if it never will, and positive while it must wait. */
static cl_int status_of_waits(const Task *task)
{
    cl_int status = CL_COMPLETE;
    for (cl_uint i = 0; i < task->wait_count; i++) {
        cl_int awaited = ((cl_event)task->held[i])->status;
        if (awaited > CL_COMPLETE)
            return awaited;
        if (awaited < CL_COMPLETE)
            status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    return status;
}

/* The link to the first task that need not wait, or null. */
static Task **find_ready_task(cl_command_queue queue)
{
    bool is_in_order = !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (Task **link = &queue->first; *link; link = &(*link)->next) {
        const Task *task = *link;
        if (waits_for_all_before(task) ? task == queue->first
                                       : status_of_waits(task) <= CL_COMPLETE)
            return link;
        if (is_in_order || task->event->type == CL_COMMAND_BARRIER)
            break;
    }
    return NULL;
}

static void drop_held(Task *task)
{
    while (task->held_count)
        object_drop(task->held[--task->held_count]);
}

/* The holds go first: whoever sees the event end may count on the objects being free. */
static void run_task(Task *task, cl_int status)
{
    if (status == CL_COMPLETE) {
        event_advance(task->event, CL_SUBMITTED);
        event_advance(task->event, CL_RUNNING);
        status = task->work ? task->work(task) : CL_COMPLETE;
    }
    drop_held(task);
    event_advance(task->event, status);
}

/* Called with the lock, which it gives up meanwhile. Only this thread takes tasks out. */
static void run_and_remove(cl_command_queue queue, Task **link)
{
    Task *task = *link;
    cl_int status = status_of_waits(task);
    context_unlock(queue->context);
    run_task(task, status);

    context_lock(queue->context);
    *link = task->next;
    if (!*link)
        queue->end = link;
    context_unlock(queue->context);
    object_drop(task->event);
    free(task);
    context_lock(queue->context);
}

static void *serve_queue(void *data)
{
    cl_command_queue queue = data;
    cl_context context = queue->context;
    context_lock(context);
    while (queue->first || queue->object.references) {
        Task **link = find_ready_task(queue);
        if (link)
            run_and_remove(queue, link);
        else
            pthread_cond_wait(&context->changed, &context->lock);
    }
    queue->has_thread = false;
    context_unlock(context);
    object_drop(queue);
    return NULL;
}

/* Called with the lock. The application's signals are left to its own threads. */
static bool ensure_thread(cl_command_queue queue)
{
    if (queue->has_thread)
        return true;
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    queue->has_thread = !pthread_create(&thread, NULL, serve_queue, queue);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (queue->has_thread) {
        object_hold(queue);
        pthread_detach(thread);
    }
    return queue->has_thread;
}

cl_int submission_check(const Submission *submission)
{
    if (!object_is(submission->queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!submission->wait_count != !submission->waits)
        return CL_INVALID_EVENT_WAIT_LIST;
    return events_check(submission->queue->context, submission->wait_count, submission->waits,
                        CL_INVALID_EVENT_WAIT_LIST);
}

void *task_create(const Submission *submission, TaskWork *work, size_t size, size_t most_held)
{
    size = align_up(size, sizeof(void *));
    Task *task = calloc(1, size + (submission->wait_count + most_held) * sizeof(void *));
    if (!task)
        return NULL;
    task->work = work;
    task->held = (void **)((char *)task + size);
    while (task->wait_count < submission->wait_count)
        task_hold(task, submission->waits[task->wait_count++]);
    return task;
}

void task_hold(Task *task, void *object)
{
    task->held[task->held_count++] = object_hold(object);
}

static bool append_task(cl_command_queue queue, Task *task, cl_event event)
{
    context_lock(queue->context);
    bool is_served = ensure_thread(queue);
    if (is_served) {
        event->is_profiled = queue->properties & CL_QUEUE_PROFILING_ENABLE;
        task->event = object_hold(event);
        *queue->end = task;
        queue->end = &task->next;
        pthread_cond_broadcast(&queue->context->changed);
    }
    context_unlock(queue->context);
    return is_served;
}

cl_int task_submit(const Submission *submission, Task *task)
{
    if (!task)
        return CL_OUT_OF_HOST_MEMORY;
    cl_command_queue queue = submission->queue;
    cl_event event = event_create(queue->context, queue, submission->type);
    cl_int status = CL_SUCCESS;
    if (!event || !append_task(queue, task, event)) {
        drop_held(task);
        free(task);
        status = CL_OUT_OF_HOST_MEMORY;
    } else if (submission->is_blocking) {
        status = event_wait(event);
    }
    if (status == CL_SUCCESS && submission->event)
        *submission->event = event;
    else if (event)
        clReleaseEvent(event);
    return status;
}

cl_int submit_without_work(const Submission *submission)
{
    return task_submit(submission, task_create(submission, NULL, sizeof(Task), 0));
}

static cl_int synchronise(const Submission *submission)
{
    cl_int status = submission_check(submission);
    return status == CL_SUCCESS ? submit_without_work(submission) : status;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                   const cl_event *waits, cl_event *event)
{
    return synchronise(&(Submission){queue, CL_COMMAND_MARKER, wait_count, waits, event, false});
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                    const cl_event *waits, cl_event *event)
{
    return synchronise(&(Submission){queue, CL_COMMAND_BARRIER, wait_count, waits, event, false});
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    return event ? clEnqueueMarkerWithWaitList(queue, 0, NULL, event) : CL_INVALID_VALUE;
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return CL_INVALID_VALUE;
    cl_int status = clEnqueueBarrierWithWaitList(queue, count, events, NULL);
    return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
}

cl_int clFlush(cl_command_queue queue)
{
    return object_is(queue, OBJECT_QUEUE) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

cl_int clFinish(cl_command_queue queue)
{
    return synchronise(&(Submission){queue, CL_COMMAND_MARKER, .is_blocking = true});
}
