#include "opencl/object.h"

#include <stdlib.h>

void *object_create(ObjectKind kind, size_t size, void (*destroy)(void *object))
{
    Object *object = calloc(1, size);
    if (object)
        *object = (Object){&driver_dispatch, kind, 1, 1, destroy};
    return object;
}

void *object_hold(void *object)
{
    ((Object *)object)->holds++;
    return object;
}

void object_drop(void *object)
{
    Object *header = object;
    if (--header->holds)
        return;
    header->destroy(object);
    *(volatile ObjectKind *)&header->kind = OBJECT_DESTROYED;
    free(object);
}

cl_int object_retain(void *handle, ObjectKind kind, cl_int if_invalid)
{
    if (!object_is(handle, kind))
        return if_invalid;
    Object *object = object_hold(handle);
    object->references++;
    return CL_SUCCESS;
}

cl_int object_release(void *handle, ObjectKind kind, cl_int if_invalid)
{
    if (!object_is(handle, kind))
        return if_invalid;
    /* One release too many must not take away a hold of the driver's. */
    Object *object = handle;
    unsigned references = object->references;
    do {
        if (!references)
            return if_invalid;
    } while (!atomic_compare_exchange_weak(&object->references, &references, references - 1));
    object_drop(object);
    return CL_SUCCESS;
}

cl_int destructors_add(Destructors *destructors, void (*function)(void), void *data)
{
    if (!function)
        return CL_INVALID_VALUE;
    Destructor *added = malloc(sizeof *added);
    if (!added)
        return CL_OUT_OF_HOST_MEMORY;
    *added = (Destructor){*destructors, function, data};
    while (!atomic_compare_exchange_weak(destructors, &added->next, added))
        continue;
    return CL_SUCCESS;
}

bool destructors_take(Destructors *destructors, Destructor *taken)
{
    Destructor *newest = *destructors;
    if (!newest)
        return false;
    *taken = *newest;
    *destructors = newest->next;
    free(newest);
    return true;
}

static cl_int answer_size(Query query, size_t size)
{
    if (query.value && query.room < size)
        return CL_INVALID_VALUE;
    if (query.size)
        *query.size = size;
    return CL_SUCCESS;
}

cl_int answer_bytes(Query query, const void *bytes, size_t size)
{
    cl_int status = answer_size(query, size);
    if (status == CL_SUCCESS && query.value && size)
        memcpy(query.value, bytes, size);
    return status;
}

cl_int answer_string(Query query, const char *string)
{
    return answer_bytes(query, string, strlen(string) + 1);
}

cl_int answer_joined(Query query, char separator, const char *string_at(const void *, size_t),
                     const void *list)
{
    size_t size = 0;
    for (size_t i = 0; string_at(list, i); i++)
        size += strlen(string_at(list, i)) + 1;
    cl_int status = answer_size(query, MAX(size, 1));
    if (status != CL_SUCCESS || !query.value)
        return status;
    char *end = query.value;
    *end = '\0';
    for (size_t i = 0; string_at(list, i); i++) {
        if (i)
            *end++ = separator;
        end = stpcpy(end, string_at(list, i));
    }
    return CL_SUCCESS;
}
