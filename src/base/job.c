#include "base/job.h"

#include "base/arena.h"

/* Leaves room for the host's own frames on a thread with a 512 kB stack. Address checking makes
 * frames several times larger. */
#ifdef __SANITIZE_ADDRESS__
#define STACK_BUDGET ((uintptr_t)2048 * 1024)
#else
#define STACK_BUDGET ((uintptr_t)384 * 1024)
#endif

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
        job->stack_floor = (uintptr_t)__builtin_frame_address(0) - STACK_BUDGET;
    job->unwind = &unwind;
    if (setjmp(unwind)) {
        job->unwind = outer;
        return false;
    }
    work(job, data);
    job->unwind = outer;
    return job->diagnostics.errors == errors_before;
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

void job_assertion_failed(Job *job, const char *condition, const char *function)
{
    job_fail(job, NO_LOC, "internal error: '%s' does not hold in %s", condition, function);
}
