#include "base/job.h"

#include "base/arena.h"
#include "base/parallel.h"

/* Of a host's thread we expect 512 kB, and leave half to the host and to code that never checks. */
#define STACK_MARGIN ((size_t)256 << 10)

typedef struct DeepRun {
    Job *job;
    JobWork *work;
    void *data;
} DeepRun;

static size_t stack_budget(const Job *job)
{
    return job->has_deep_stack ? PARALLEL_STACK_BYTES - STACK_MARGIN : STACK_MARGIN;
}

void job_init(Job *job)
{
    *job = (Job){0};
}

void job_release(Job *job)
{
    arena_release_all(job);
    diagnostics_release(&job->diagnostics);
}

bool job_run(Job *job, JobWork *work, void *data)
{
    jmp_buf unwind;
    jmp_buf *outer = job->unwind;
    unsigned errors_before = job->diagnostics.errors;
    if (!outer)
        job->stack_floor = (uintptr_t)__builtin_frame_address(0) - stack_budget(job);
    job->unwind = &unwind;
    if (setjmp(unwind)) {
        job->unwind = outer;
        return false;
    }
    work(job, data);
    job->unwind = outer;
    return job->diagnostics.errors == errors_before;
}

static void *run_on_deep_stack(void *data)
{
    const DeepRun *run = data;
    Job *job = run->job;
    jmp_buf *unwind = job->unwind;
    uintptr_t stack_floor = job->stack_floor;
    job->unwind = NULL;
    job->has_deep_stack = true;
    job_run(job, run->work, run->data);
    job->has_deep_stack = false;
    job->unwind = unwind;
    job->stack_floor = stack_floor;
    return NULL;
}

void job_run_deep(Job *job, JobWork *work, void *data)
{
    Diagnostics earlier = job->diagnostics;
    job->diagnostics = diagnostics_fork(&earlier);
    job->out_of_stack = false;
    bool lacks_thread = false;
    if (!job_run(job, work, data) && job->out_of_stack && !job->has_deep_stack) {
        diagnostics_release(&job->diagnostics);
        lacks_thread = !parallel_run_apart(run_on_deep_stack, &(DeepRun){job, work, data});
    }
    bool failed = job->diagnostics.errors;
    diagnostics_merge(&earlier, &job->diagnostics);
    diagnostics_release(&job->diagnostics);
    job->diagnostics = earlier;
    if (lacks_thread)
        job_out_of_memory(job);
    if (failed)
        job_abandon(job);
}

void job_abandon(Job *job)
{
    longjmp(*job->unwind, 1);
}

void job_fail(Job *job, SourceLoc loc, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    diagnose_v(&job->diagnostics, SEVERITY_ERROR, loc, format, args);
    va_end(args);
    job_abandon(job);
}

void job_out_of_memory(Job *job)
{
    job->out_of_memory = true;
    job_fail(job, NO_LOC, "out of memory");
}

void job_out_of_stack(Job *job, SourceLoc loc, const char *what)
{
    job->out_of_stack = true;
    job_fail(job, loc, "%s nested too deeply for the limit of %zu kB of stack", what,
             stack_budget(job) >> 10);
}

void job_nested_too_deeply(Job *job, SourceLoc loc, const char *what)
{
    job_fail(job, loc, "%s nested too deeply: the limit is %d levels", what, MAX_NESTING);
}

void job_assertion_failed(Job *job, const char *condition, const char *function)
{
    job_fail(job, NO_LOC, "internal error: '%s' does not hold in %s", condition, function);
}
