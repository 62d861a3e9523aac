/* Events. A status only ever falls, from CL_QUEUED to CL_COMPLETE or to an error below it. */
#pragma once

#include "opencl/context.h"

typedef struct EventCallback EventCallback;

struct _cl_event {
    Object object;
    cl_context context;
    cl_command_queue queue; /* null for a user event */
    cl_command_type type;
    bool is_profiled;
    /* Under the context's lock. */
    cl_int status;
    cl_ulong reached_at[CL_QUEUED + 1]; /* by status, in nanoseconds */
    EventCallback *callbacks;
};

/* Null if there is no memory. */
cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type);

/* Wakes whoever waits, and runs the callbacks that are due. False if the event had ended. */
bool event_advance(cl_event event, cl_int status);

/* Returns the status that it ends with. */
cl_int event_wait(cl_event event);

/* Gives `if_not_event` for a handle that is none. */
cl_int events_check(cl_context context, cl_uint count, const cl_event *events, cl_int if_not_event);
