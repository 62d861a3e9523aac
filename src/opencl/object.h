/* What every handle of the OpenCL driver starts with, and how queries are answered.
 *
 * An object has two counts. `references` is the application's, which it can read back. `holds`
 * adds the driver's own: a buffer's on its context, a command's on its buffers. The object goes
 * with the last hold. Never drop one with a context's lock taken, as destructors call back. */
#pragma once

#include "base/util.h"
#include "opencl/api.h"

#include <stdatomic.h>

/* Unlikely numbers, so that a stray pointer is seldom taken for a handle. */
typedef enum ObjectKind {
    OBJECT_DESTROYED,
    OBJECT_PLATFORM = 0x43524c01,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_EVENT,
    OBJECT_BUFFER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_BUILD, /* never a handle */
} ObjectKind;

typedef struct Object {
    const cl_icd_dispatch *dispatch; /* the loader reads this */
    ObjectKind kind;
    atomic_uint references, holds;
    void (*destroy)(void *object); /* frees all but the object itself */
} Object;

extern const cl_icd_dispatch driver_dispatch;

/* Zeroed, with one reference. Null if there is no memory. */
void *object_create(ObjectKind kind, size_t size, void (*destroy)(void *object));

static inline bool object_is(const void *handle, ObjectKind kind)
{
    return handle && ((const Object *)handle)->kind == kind;
}

/* Returns the object. */
void *object_hold(void *object);
void object_drop(void *object);

/* clRetain... and clRelease...: each gives `if_invalid` for a handle of another kind. */
cl_int object_retain(void *handle, ObjectKind kind, cl_int if_invalid);
cl_int object_release(void *handle, ObjectKind kind, cl_int if_invalid);

/* The application's destructor callbacks, newest first. The owner casts `function` back. */
typedef struct Destructor {
    struct Destructor *next;
    void (*function)(void);
    void *data;
} Destructor;

typedef _Atomic(Destructor *) Destructors;

cl_int destructors_add(Destructors *destructors, void (*function)(void), void *data);

/* Takes the newest out of an object that is being destroyed. False if none is left. */
bool destructors_take(Destructors *destructors, Destructor *taken);

/* The end of a function that makes an object: stores the status, if that is wanted. */
static inline void *created(void *object, cl_int status, cl_int *status_out)
{
    if (status_out)
        *status_out = status;
    return status == CL_SUCCESS ? object : NULL;
}

static inline void *not_created(cl_int status, cl_int *status_out)
{
    return created(NULL, status, status_out);
}

/* The last three parameters of every clGet...Info. */
typedef struct Query {
    size_t room;
    void *value;
    size_t *size;
} Query;

cl_int answer_bytes(Query query, const void *bytes, size_t size);
cl_int answer_string(Query query, const char *string);

#define ANSWER(query, Type, value) answer_bytes(query, &(Type){value}, sizeof(Type))

/* Appends the strings, with `separator` between them. `string_at` gives null past the last. */
cl_int answer_joined(Query query, char separator, const char *string_at(const void *, size_t),
                     const void *list);
