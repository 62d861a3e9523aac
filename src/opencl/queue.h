/* Command queues. Each has a thread of its own, which runs its tasks one at a time. */
#pragma once

#include "opencl/event.h"

typedef struct Task Task;

/* Gives CL_COMPLETE, or the error that the event is to fail with. */
typedef cl_int TaskWork(Task *task);

/* A command's own structure starts with this one. */
struct Task {
    TaskWork *work; /* null if there is nothing to do but wait */
    Task *next;
    cl_event event;
    /* What must outlive the task. The events that it waits for come first. */
    cl_uint wait_count, held_count;
    void **held;
};

struct _cl_command_queue {
    Object object;
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties properties;
    cl_queue_properties property_list[3];
    size_t property_count; /* with the terminator; 0 if there was no list */
    /* Under the context's lock. A task stays in the list until it has ended. */
    Task *first, **end;
    bool has_thread;
};

/* The parameters that every clEnqueue... has. */
typedef struct Submission {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
    bool is_blocking;
} Submission;

/* Checks the queue and the wait list. */
cl_int submission_check(const Submission *submission);

/* `size` zeroed bytes for a checked submission, and room to hold `most_held` objects. */
void *task_create(const Submission *submission, TaskWork *work, size_t size, size_t most_held);
void task_hold(Task *task, void *object);

/* Takes over the task, which is null if there was no memory for it. */
cl_int task_submit(const Submission *submission, Task *task);

/* For a checked submission that only takes its place in the order of commands. */
cl_int submit_without_work(const Submission *submission);
