/* A context. Its lock guards whatever can change in its queues, events, buffers and programs, and
 * is held only briefly: never while compiling, running a command or calling the application. */
#pragma once

#include "opencl/platform.h"

#include <pthread.h>

typedef void ContextNotify(const char *message, const void *details, size_t size, void *data);

struct _cl_context {
    Object object;
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a command was added or has ended, or a queue was released */
    ContextNotify *notify;
    void *notify_data;
    Destructors destructors;
    cl_context_properties properties[5];
    size_t property_count; /* with the terminator; 0 if there was no list */
    cl_uint device_count;
    cl_device_id devices[];
};

static inline void context_lock(cl_context context)
{
    pthread_mutex_lock(&context->lock);
}

static inline void context_unlock(cl_context context)
{
    pthread_mutex_unlock(&context->lock);
}

static inline bool context_has_device(cl_context context, cl_device_id device)
{
    return device_position(context->devices, context->device_count, device) < context->device_count;
}
