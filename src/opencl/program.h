/* Programs. One has an input that never changes, and for each device the latest build. */
#pragma once

#include "base/options.h"
#include "opencl/context.h"
#include "sim/binary.h"

/* The outcome of one build, compile or link, or a binary that was given. Read only once made. */
typedef struct Build {
    Object object; /* held by its program, and by launches that may outlast a rebuild */
    Job job;       /* owns all that follows */
    cl_build_status status;
    cl_program_binary_type type;
    const char *options, *log;
    bool describes_arguments; /* -cl-kernel-arg-info was given */
    const char *bytes;        /* a finished binary, or IR text for an object or a library */
    size_t size;
    const Binary *binary; /* null unless it is an executable */
} Build;

typedef enum ProgramOrigin {
    PROGRAM_FROM_SOURCE,
    PROGRAM_FROM_IL,
    PROGRAM_FROM_BINARIES,
    PROGRAM_FROM_LINKING,
} ProgramOrigin;

struct _cl_program {
    Object object;
    cl_context context;
    ProgramOrigin origin;
    char *input; /* what compile() takes, terminated; null if there is none */
    size_t input_size;
    cl_uint device_count;
    cl_device_id *devices;
    /* Under the context's lock. The builds stay as they are while `users` is not 0. */
    Build **builds; /* by device; null before the first */
    Specialisation *specialisations;
    uint32_t specialisation_count;
    bool is_building;
    unsigned users; /* kernels, and links that are reading it */
};

/* With no input and no builds. Null if there is no memory. */
cl_program program_create(cl_context context, ProgramOrigin origin, cl_uint device_count,
                          const cl_device_id *devices);

/* A program for all of a context's devices, with `size` bytes of input for the caller to fill. */
cl_program program_with_input(cl_context context, ProgramOrigin origin, size_t size,
                              cl_int *status_out);

/* Keeps the builds from changing, and holds the program. False while it is being built. */
bool program_begin_use(cl_program program);
void program_end_use(cl_program program);

/* These two need the lock, or a use. Each gives null if there is none. */
const Build *program_build_for(cl_program program, cl_device_id device);
const Binary *program_any_binary(cl_program program);

/* The binary that kernels can be made from, or null. One that was given needs no build. */
static inline const Binary *build_executable(const Build *build)
{
    return build && build->status != CL_BUILD_ERROR ? build->binary : NULL;
}

/* Copies what `draft` points at, and opens an executable. The error is CL_INVALID_BINARY if the
 * device can't run that, which is then explained on standard error. */
cl_int build_keep(const Build *draft, cl_device_id device, Build **kept);

/* Which kind of stored program the bytes are, if any. */
cl_program_binary_type stored_type(const char *bytes, size_t size);

/* The last line of a library's IR text: a comment that tells it from an object. */
#define LIBRARY_MARK "; library\n"
