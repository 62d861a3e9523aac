#include "opencl/context.h"

static void destroy_context(void *object)
{
    cl_context context = object;
    for (Destructor next; destructors_take(&context->destructors, &next);)
        ((void (*)(cl_context, void *))next.function)(context, next.data);
    pthread_cond_destroy(&context->changed);
    pthread_mutex_destroy(&context->lock);
}

/* Each of the two known properties may come once, so a good list fits a context's array. */
static cl_int check_properties(const cl_context_properties *properties, size_t *count)
{
    bool has_platform = false, has_sync = false;
    size_t at = 0;
    for (; properties && properties[at]; at += 2) {
        cl_context_properties value = properties[at + 1];
        if (properties[at] == CL_CONTEXT_PLATFORM && !has_platform) {
            if (value != (cl_context_properties)driver_platform())
                return CL_INVALID_PLATFORM;
            has_platform = true;
        } else if (properties[at] == CL_CONTEXT_INTEROP_USER_SYNC && !has_sync &&
                   (value == CL_TRUE || value == CL_FALSE)) {
            has_sync = true;
        } else {
            return CL_INVALID_PROPERTY;
        }
    }
    *count = properties ? at + 1 : 0;
    return CL_SUCCESS;
}

/* With no device yet, and room for all. */
static cl_context create_context(const cl_context_properties *properties, ContextNotify *notify,
                                 void *data, cl_int *status_out)
{
    size_t property_count;
    cl_int status = check_properties(properties, &property_count);
    if (status != CL_SUCCESS)
        return not_created(status, status_out);
    if (!notify && data)
        return not_created(CL_INVALID_VALUE, status_out);
    cl_context context = object_create(
        OBJECT_CONTEXT, sizeof *context + driver_platform()->device_count * sizeof(cl_device_id),
        destroy_context);
    if (!context)
        return not_created(CL_OUT_OF_HOST_MEMORY, status_out);
    pthread_mutex_init(&context->lock, NULL);
    pthread_cond_init(&context->changed, NULL);
    context->notify = notify;
    context->notify_data = data;
    context->property_count = property_count;
    if (property_count)
        memcpy(context->properties, properties, property_count * sizeof *properties);
    return created(context, CL_SUCCESS, status_out);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices, ContextNotify *notify, void *data,
                           cl_int *status_out)
{
    if (!count || !devices)
        return not_created(CL_INVALID_VALUE, status_out);
    for (cl_uint i = 0; i < count; i++)
        if (!object_is(devices[i], OBJECT_DEVICE))
            return not_created(CL_INVALID_DEVICE, status_out);
    cl_context context = create_context(properties, notify, data, status_out);
    for (cl_uint i = 0; context && i < count; i++)
        if (!context_has_device(context, devices[i]))
            context->devices[context->device_count++] = devices[i];
    return context;
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   ContextNotify *notify, void *data, cl_int *status_out)
{
    cl_context context = create_context(properties, notify, data, status_out);
    if (!context)
        return NULL;
    cl_int status = clGetDeviceIDs(NULL, type, MAX(driver_platform()->device_count, 1),
                                   context->devices, &context->device_count);
    if (status != CL_SUCCESS)
        object_drop(context);
    return created(context, status, status_out);
}

cl_int clRetainContext(cl_context context)
{
    return object_retain(context, OBJECT_CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
    return object_release(context, OBJECT_CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clSetContextDestructorCallback(cl_context context, void (*notify)(cl_context, void *),
                                      void *data)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    return destructors_add(&context->destructors, (void (*)(void))notify, data);
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t room, void *value,
                        size_t *size)
{
    Query query = {room, value, size};
    if (!object_is(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, context->object.references);
    case CL_CONTEXT_NUM_DEVICES:
        return ANSWER(query, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return answer_bytes(query, context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return answer_bytes(query, context->properties,
                            context->property_count * sizeof *context->properties);
    default:
        return CL_INVALID_VALUE;
    }
}
