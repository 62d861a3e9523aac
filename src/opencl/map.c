/* Mapping and migration. A buffer is in host memory already, so these commands move nothing. */
#include "opencl/buffer.h"

#include <stdlib.h>

static bool add_mapping(cl_mem buffer, void *pointer)
{
    Mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return false;
    context_lock(buffer->context);
    *mapping = (Mapping){buffer->mappings, pointer};
    buffer->mappings = mapping;
    context_unlock(buffer->context);
    return true;
}

static bool remove_mapping(cl_mem buffer, const void *pointer)
{
    context_lock(buffer->context);
    Mapping **link = &buffer->mappings;
    while (*link && (*link)->pointer != pointer)
        link = &(*link)->next;
    Mapping *found = *link;
    bool was_mapped = found;
    if (found)
        *link = found->next;
    context_unlock(buffer->context);
    free(found);
    return was_mapped;
}

static cl_int check_map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
    bool are_flags_valid =
        flags == CL_MAP_WRITE_INVALIDATE_REGION || !(flags & ~(CL_MAP_READ | CL_MAP_WRITE));
    if (!are_flags_valid || !size || !buffer_has_range(buffer, offset, size))
        return CL_INVALID_VALUE;
    if (((flags & CL_MAP_READ) && !host_may_read(buffer)) ||
        ((flags & ~CL_MAP_READ) && !host_may_write(buffer)))
        return CL_INVALID_OPERATION;
    return CL_SUCCESS;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint wait_count, const cl_event *waits,
                         cl_event *event, cl_int *status_out)
{
    Submission submission = {queue, CL_COMMAND_MAP_BUFFER, wait_count, waits, event, blocks};
    cl_int status = buffer_check_use(&submission, buffer);
    if (status == CL_SUCCESS)
        status = check_map(buffer, flags, offset, size);
    if (status != CL_SUCCESS)
        return not_created(status, status_out);
    void *pointer = buffer->bytes + offset;
    if (!add_mapping(buffer, pointer))
        return not_created(CL_OUT_OF_HOST_MEMORY, status_out);
    status = submit_without_work(&submission);
    if (status != CL_SUCCESS)
        remove_mapping(buffer, pointer);
    return created(pointer, status, status_out);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *pointer,
                               cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    Submission submission = {queue, CL_COMMAND_UNMAP_MEM_OBJECT, wait_count, waits, event, false};
    cl_int status = buffer_check_use(&submission, buffer);
    if (status != CL_SUCCESS)
        return status;
    if (!remove_mapping(buffer, pointer))
        return CL_INVALID_VALUE;
    /* Earlier commands may still use the mapped bytes as their host memory. */
    Task *task = task_create(&submission, NULL, sizeof *task, 1);
    if (task)
        task_hold(task, buffer);
    return task_submit(&submission, task);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, cl_uint wait_count,
                                  const cl_event *waits, cl_event *event)
{
    Submission submission = {queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, wait_count, waits, event,
                             false};
    cl_int status = submission_check(&submission);
    for (cl_uint i = 0; buffers && i < count && status == CL_SUCCESS; i++)
        status = buffer_check_use(&submission, buffers[i]);
    if (status != CL_SUCCESS)
        return status;
    if (!count || !buffers ||
        (flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)))
        return CL_INVALID_VALUE;
    return submit_without_work(&submission);
}
