/* Creating, releasing and describing a command queue. queue.c runs it. */
#include "opencl/queue.h"

static void destroy_queue(void *object)
{
    object_drop(((cl_command_queue)object)->context);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *status_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return not_created(CL_INVALID_CONTEXT, status_out);
    if (!context_has_device(context, device))
        return not_created(CL_INVALID_DEVICE, status_out);
    if (properties & ~(QUEUE_PROPERTIES | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT))
        return not_created(CL_INVALID_VALUE, status_out);
    if (properties & ~QUEUE_PROPERTIES)
        return not_created(CL_INVALID_QUEUE_PROPERTIES, status_out);
    cl_command_queue queue = object_create(OBJECT_QUEUE, sizeof *queue, destroy_queue);
    if (!queue)
        return not_created(CL_OUT_OF_HOST_MEMORY, status_out);
    queue->context = object_hold(context);
    queue->device = device;
    queue->properties = properties;
    queue->end = &queue->first;
    return created(queue, CL_SUCCESS, status_out);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *list,
                                                    cl_int *status_out)
{
    bool has_properties = list && list[0] == CL_QUEUE_PROPERTIES;
    size_t count = has_properties ? 3 : list != NULL;
    cl_command_queue queue =
        clCreateCommandQueue(context, device, has_properties ? list[1] : 0, status_out);
    if (!queue || !count)
        return queue;
    if (list[count - 1]) {
        object_drop(queue);
        return not_created(CL_INVALID_VALUE, status_out);
    }
    queue->property_count = count;
    memcpy(queue->property_list, list, count * sizeof *list);
    return queue;
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
    return object_retain(queue, OBJECT_QUEUE, CL_INVALID_COMMAND_QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    if (!object_is(queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    cl_context context = object_hold(queue->context);
    cl_int status = object_release(queue, OBJECT_QUEUE, CL_INVALID_COMMAND_QUEUE);
    context_lock(context);
    pthread_cond_broadcast(&context->changed);
    context_unlock(context);
    object_drop(context);
    return status;
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t room,
                             void *value, size_t *size)
{
    Query query = {room, value, size};
    if (!object_is(queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return ANSWER(query, cl_context, queue->context);
    case CL_QUEUE_DEVICE:
        return ANSWER(query, cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES:
        return ANSWER(query, cl_command_queue_properties, queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return answer_bytes(query, queue->property_list,
                            queue->property_count * sizeof *queue->property_list);
    case CL_QUEUE_DEVICE_DEFAULT:
        return ANSWER(query, cl_command_queue, NULL);
    case CL_QUEUE_SIZE: /* only a queue on the device has one */
        return CL_INVALID_COMMAND_QUEUE;
    default:
        return CL_INVALID_VALUE;
    }
}
