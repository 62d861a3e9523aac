#include "opencl/event.h"

#include <stdlib.h>
#include <time.h>

typedef void EventNotify(cl_event event, cl_int status, void *data);

struct EventCallback {
    EventCallback *next;
    cl_int status;
    EventNotify *notify;
    void *data;
};

static cl_ulong now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (cl_ulong)time.tv_sec * 1000000000 + (cl_ulong)time.tv_nsec;
}

static void destroy_event(void *object)
{
    cl_event event = object;
    while (event->callbacks) {
        EventCallback *never_due = event->callbacks;
        event->callbacks = never_due->next;
        free(never_due);
    }
    if (event->queue)
        object_drop(event->queue);
    object_drop(event->context);
}

cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type)
{
    cl_event event = object_create(OBJECT_EVENT, sizeof *event, destroy_event);
    if (!event)
        return NULL;
    event->context = object_hold(context);
    event->queue = queue ? object_hold(queue) : NULL;
    event->type = type;
    event->status = queue ? CL_QUEUED : CL_SUBMITTED;
    event->reached_at[CL_QUEUED] = now();
    return event;
}

/* Called with the lock, which it gives up. */
static void unlock_and_call_back(cl_event event)
{
    cl_int status = event->status;
    EventCallback *due = NULL;
    for (EventCallback **link = &event->callbacks; *link;) {
        EventCallback *callback = *link;
        if (status > callback->status) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        callback->next = due;
        due = callback;
    }
    object_hold(event); /* a callback may release it */
    context_unlock(event->context);
    while (due) {
        EventCallback callback = *due;
        free(due);
        callback.notify(event, status < 0 ? status : callback.status, callback.data);
        due = callback.next;
    }
    object_drop(event);
}

bool event_advance(cl_event event, cl_int status)
{
    context_lock(event->context);
    bool is_open = event->status > CL_COMPLETE;
    if (is_open) {
        event->status = status;
        event->reached_at[MAX(status, CL_COMPLETE)] = now();
        if (status <= CL_COMPLETE)
            pthread_cond_broadcast(&event->context->changed);
    }
    unlock_and_call_back(event);
    return is_open;
}

static cl_int read_status(cl_event event, bool waits)
{
    context_lock(event->context);
    while (waits && event->status > CL_COMPLETE)
        pthread_cond_wait(&event->context->changed, &event->context->lock);
    cl_int status = event->status;
    context_unlock(event->context);
    return status;
}

cl_int event_wait(cl_event event)
{
    return read_status(event, true);
}

cl_int events_check(cl_context context, cl_uint count, const cl_event *events, cl_int if_not_event)
{
    for (cl_uint i = 0; i < count; i++) {
        if (!object_is(events[i], OBJECT_EVENT))
            return if_not_event;
        if (events[i]->context != context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return CL_INVALID_VALUE;
    if (!object_is(events[0], OBJECT_EVENT))
        return CL_INVALID_EVENT;
    cl_int status = events_check(events[0]->context, count, events, CL_INVALID_EVENT);
    if (status != CL_SUCCESS)
        return status;
    for (cl_uint i = 0; i < count; i++)
        if (event_wait(events[i]) != CL_COMPLETE)
            status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return status;
}

cl_event clCreateUserEvent(cl_context context, cl_int *status_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return not_created(CL_INVALID_CONTEXT, status_out);
    cl_event event = event_create(context, NULL, CL_COMMAND_USER);
    return created(event, event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, status_out);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    if (!object_is(event, OBJECT_EVENT) || event->queue)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    return event_advance(event, status) ? CL_SUCCESS : CL_INVALID_OPERATION;
}

cl_int clSetEventCallback(cl_event event, cl_int status, EventNotify *notify, void *data)
{
    if (!object_is(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    if (!notify || status < CL_COMPLETE || status > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    EventCallback *callback = malloc(sizeof *callback);
    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    context_lock(event->context);
    *callback = (EventCallback){event->callbacks, status, notify, data};
    event->callbacks = callback;
    unlock_and_call_back(event);
    return CL_SUCCESS;
}

cl_int clRetainEvent(cl_event event)
{
    return object_retain(event, OBJECT_EVENT, CL_INVALID_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    return object_release(event, OBJECT_EVENT, CL_INVALID_EVENT);
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value, size_t *size)
{
    Query query = {room, value, size};
    if (!object_is(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return ANSWER(query, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return ANSWER(query, cl_context, event->context);
    case CL_EVENT_COMMAND_TYPE:
        return ANSWER(query, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return ANSWER(query, cl_int, read_status(event, false));
    case CL_EVENT_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, event->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void *value,
                               size_t *size)
{
    static const cl_int statuses[] = {CL_QUEUED, CL_SUBMITTED, CL_RUNNING, CL_COMPLETE,
                                      CL_COMPLETE};
    if (!object_is(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_COMPLETE)
        return CL_INVALID_VALUE;
    if (!event->is_profiled || read_status(event, false) != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    Query query = {room, value, size};
    return ANSWER(query, cl_ulong, event->reached_at[statuses[name - CL_PROFILING_COMMAND_QUEUED]]);
}
