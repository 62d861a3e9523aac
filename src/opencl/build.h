/* What clBuildProgram, clCompileProgram and clLinkProgram share. Each gives a recipe, which is
 * followed for one device after another, in a job, on the caller's thread. */
#pragma once

#include "compiler/compile.h"
#include "opencl/program.h"

typedef void ProgramNotify(cl_program program, void *data);

typedef struct Recipe Recipe;

/* One device's share of the work. */
typedef struct Making {
    const Recipe *recipe;
    cl_program program;
    cl_device_id device;
    Arena *arena;
    StringArray words; /* the application's options */
    Settings settings;
    bool creates_library, describes_arguments;
    /* Results. */
    Compilation compilation; /* its output is the build's bytes */
    cl_program_binary_type type;
    cl_int status_on_failure;
} Making;

/* The application's parameters. */
typedef struct BuildRequest {
    cl_uint device_count;
    const cl_device_id *devices; /* null for all of the program's */
    const char *options;
    ProgramNotify *notify;
    void *notify_data;
} BuildRequest;

struct Recipe {
    void (*make)(Making *making);                                /* any error fails the job */
    bool (*concerns)(const Recipe *recipe, cl_device_id device); /* null if it always does */
    const void *data;
    bool takes_link_options;
    cl_int if_bad_options, if_failed;
    BuildRequest request;
};

/* Checks the application's parameters against the devices that it can choose from. */
cl_int recipe_check(const Recipe *recipe, cl_uint device_count, const cl_device_id *devices);

cl_int recipe_follow(const Recipe *recipe, cl_program program);

/* Compiles anything that compile() takes, and saves it if a corpus is being gathered. */
void make_executable(Making *making, const char *input, size_t size);

#define SOURCE_NAME "<source>"
