#include "opencl/buffer.h"

#include <stdlib.h>

#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define PLACEMENT (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

static void destroy_buffer(void *object)
{
    cl_mem buffer = object;
    for (Destructor next; destructors_take(&buffer->destructors, &next);)
        ((void (*)(cl_mem, void *))next.function)(buffer, next.data);
    while (buffer->mappings) {
        Mapping *left = buffer->mappings;
        buffer->mappings = left->next;
        free(left);
    }
    free(buffer->allocation);
    if (buffer->parent)
        object_drop(buffer->parent);
    object_drop(buffer->context);
}

static bool has_several(cl_mem_flags flags)
{
    return flags & (flags - 1);
}

static bool flags_agree(cl_mem_flags flags)
{
    return !(flags & ~(KERNEL_ACCESS | HOST_ACCESS | PLACEMENT)) &&
           !has_several(flags & KERNEL_ACCESS) && !has_several(flags & HOST_ACCESS) &&
           !((flags & CL_MEM_USE_HOST_PTR) && has_several(flags & PLACEMENT));
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, void *bytes, size_t size,
                            cl_int *status_out)
{
    cl_mem buffer = object_create(OBJECT_BUFFER, sizeof *buffer, destroy_buffer);
    if (!buffer)
        return not_created(CL_OUT_OF_HOST_MEMORY, status_out);
    buffer->context = object_hold(context);
    buffer->flags = flags;
    buffer->bytes = bytes;
    buffer->size = size;
    return created(buffer, CL_SUCCESS, status_out);
}

/* Zeroed, so that runs can be repeated. calloc() leaves the pages of a large one untouched. */
static bool allocate_bytes(cl_mem buffer)
{
    char *allocation = buffer->allocation = calloc(1, buffer->size + BUFFER_ALIGNMENT);
    if (allocation)
        buffer->bytes = allocation + -(uintptr_t)allocation % BUFFER_ALIGNMENT;
    return allocation;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return not_created(CL_INVALID_CONTEXT, status_out);
    if (!flags_agree(flags))
        return not_created(CL_INVALID_VALUE, status_out);
    if (!size || size > MAX_BUFFER_BYTES)
        return not_created(CL_INVALID_BUFFER_SIZE, status_out);
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return not_created(CL_INVALID_HOST_PTR, status_out);
    cl_mem buffer =
        create_buffer(context, flags ? flags : CL_MEM_READ_WRITE, host, size, status_out);
    if (!buffer || (flags & CL_MEM_USE_HOST_PTR))
        return buffer;
    if (!allocate_bytes(buffer)) {
        object_drop(buffer);
        return not_created(CL_MEM_OBJECT_ALLOCATION_FAILURE, status_out);
    }
    if (host)
        memcpy(buffer->bytes, host, size);
    return buffer;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *status_out)
{
    if (properties && *properties)
        return not_created(CL_INVALID_PROPERTY, status_out);
    cl_mem buffer = clCreateBuffer(context, flags, size, host, status_out);
    if (buffer)
        buffer->has_property_list = properties;
    return buffer;
}

/* A sub-buffer may only have less access than its parent. */
static bool flags_fit_parent(cl_mem_flags flags, cl_mem_flags parent)
{
    cl_mem_flags kernel_limit = parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
    cl_mem_flags host_limit = parent & HOST_ACCESS;
    return flags_agree(flags) && !(flags & PLACEMENT) &&
           !(kernel_limit && (flags & KERNEL_ACCESS & ~kernel_limit)) &&
           !(host_limit && (flags & HOST_ACCESS & ~(host_limit | CL_MEM_HOST_NO_ACCESS)));
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *info, cl_int *status_out)
{
    const cl_buffer_region *region = info;
    if (!object_is(parent, OBJECT_BUFFER) || parent->parent)
        return not_created(CL_INVALID_MEM_OBJECT, status_out);
    if (!flags_fit_parent(flags, parent->flags) || type != CL_BUFFER_CREATE_TYPE_REGION ||
        !region || !buffer_has_range(parent, region->origin, region->size))
        return not_created(CL_INVALID_VALUE, status_out);
    if (!region->size)
        return not_created(CL_INVALID_BUFFER_SIZE, status_out);
    if (region->origin % BUFFER_ALIGNMENT)
        return not_created(CL_MISALIGNED_SUB_BUFFER_OFFSET, status_out);
    flags |= parent->flags & (PLACEMENT | (flags & KERNEL_ACCESS ? 0 : KERNEL_ACCESS) |
                              (flags & HOST_ACCESS ? 0 : HOST_ACCESS));
    cl_mem buffer = create_buffer(parent->context, flags, parent->bytes + region->origin,
                                  region->size, status_out);
    if (buffer)
        buffer->parent = object_hold(parent);
    return buffer;
}

cl_int buffer_check_use(const Submission *submission, cl_mem buffer)
{
    cl_int status = submission_check(submission);
    if (status != CL_SUCCESS)
        return status;
    if (!object_is(buffer, OBJECT_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    return buffer->context == submission->queue->context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_int clRetainMemObject(cl_mem buffer)
{
    return object_retain(buffer, OBJECT_BUFFER, CL_INVALID_MEM_OBJECT);
}

cl_int clReleaseMemObject(cl_mem buffer)
{
    return object_release(buffer, OBJECT_BUFFER, CL_INVALID_MEM_OBJECT);
}

cl_int clSetMemObjectDestructorCallback(cl_mem buffer, void (*notify)(cl_mem, void *), void *data)
{
    if (!object_is(buffer, OBJECT_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    return destructors_add(&buffer->destructors, (void (*)(void))notify, data);
}

static cl_uint count_mappings(cl_mem buffer)
{
    cl_uint count = 0;
    context_lock(buffer->context);
    for (const Mapping *mapping = buffer->mappings; mapping; mapping = mapping->next)
        count++;
    context_unlock(buffer->context);
    return count;
}

cl_int clGetMemObjectInfo(cl_mem buffer, cl_mem_info name, size_t room, void *value, size_t *size)
{
    Query query = {room, value, size};
    if (!object_is(buffer, OBJECT_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    switch (name) {
    case CL_MEM_TYPE:
        return ANSWER(query, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS:
        return ANSWER(query, cl_mem_flags, buffer->flags);
    case CL_MEM_SIZE:
        return ANSWER(query, size_t, buffer->size);
    case CL_MEM_HOST_PTR:
        return ANSWER(query, void *, buffer->flags &CL_MEM_USE_HOST_PTR ? buffer->bytes : NULL);
    case CL_MEM_MAP_COUNT:
        return ANSWER(query, cl_uint, count_mappings(buffer));
    case CL_MEM_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, buffer->object.references);
    case CL_MEM_CONTEXT:
        return ANSWER(query, cl_context, buffer->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return ANSWER(query, cl_mem, buffer->parent);
    case CL_MEM_OFFSET:
        return ANSWER(query, size_t, buffer->parent ? buffer->bytes - buffer->parent->bytes : 0);
    case CL_MEM_USES_SVM_POINTER:
        return ANSWER(query, cl_bool, CL_FALSE);
    case CL_MEM_PROPERTIES:
        return answer_bytes(query, &(cl_mem_properties){0},
                            buffer->has_property_list * sizeof(cl_mem_properties));
    default:
        return CL_INVALID_VALUE;
    }
}
