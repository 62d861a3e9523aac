/* Buffers and sub-buffers. Their bytes are in host memory, which all devices share. */
#pragma once

#include "opencl/queue.h"

typedef struct Mapping {
    struct Mapping *next;
    void *pointer;
} Mapping;

struct _cl_mem {
    Object object;
    cl_context context;
    cl_mem_flags flags;
    char *bytes;
    size_t size;
    void *allocation; /* null if the bytes are the application's or the parent's */
    cl_mem parent;
    bool has_property_list;
    Destructors destructors;
    Mapping *mappings; /* under the context's lock */
};

/* Checks a submission, and that the buffer belongs to its context. */
cl_int buffer_check_use(const Submission *submission, cl_mem buffer);

static inline bool buffer_has_range(cl_mem buffer, size_t offset, size_t size)
{
    return offset <= buffer->size && size <= buffer->size - offset;
}

static inline bool host_may_read(cl_mem buffer)
{
    return !(buffer->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS));
}

static inline bool host_may_write(cl_mem buffer)
{
    return !(buffer->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS));
}
