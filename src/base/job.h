/* A job is one thread's share of a task: it owns the memory and knows where to unwind to.
 *
 * Code that runs under job_run() never checks for allocation failure and never cleans up after an
 * error. job_fail() jumps out, and job_release() frees every arena. So hold nothing but arena
 * memory across a call that can allocate or fail. */
#pragma once

#include "base/diagnostics.h"
#include "base/pages.h"

#include <setjmp.h>

typedef struct Arena Arena;
typedef struct ArenaChunk ArenaChunk;

enum {
    JOB_CHUNK_CLASSES = 48
};

typedef struct Job {
    Diagnostics diagnostics;
    bool out_of_memory, out_of_stack;
    bool has_deep_stack; /* it runs on a thread from base/parallel.h */
    jmp_buf *unwind;
    uintptr_t stack_floor;
    Arena *arenas;
    ArenaChunk *spare_chunks[JOB_CHUNK_CLASSES]; /* by log2 of their size */
    Pages pages;                                 /* where the chunks come from */
} Job;

typedef void JobWork(Job *job, void *data);

void job_init(Job *job);
void job_release(Job *job);

/* Runs `work`, and says whether it returned with no error reported. Calls may nest. */
bool job_run(Job *job, JobWork *work, void *data);

/* For work that recurses as deep as its input. If the caller's stack proves too small, `work`
 * starts afresh on a thread with a deep one. Any error fails the job. */
void job_run_deep(Job *job, JobWork *work, void *data);

/* Unwinds to the innermost job_run(). The cause must have been reported. */
_Noreturn void job_abandon(Job *job);

/* Reports an error and unwinds. */
_Noreturn void job_fail(Job *job, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);

_Noreturn void job_out_of_memory(Job *job);

/* Guards an invariant of our own, in every build: a broken one is an error, never wrong code. */
#define JOB_ASSERT(job, condition) \
    (LIKELY(condition) ? (void)0 : job_assertion_failed(job, #condition, __func__))
_Noreturn void job_assertion_failed(Job *job, const char *condition, const char *function);

/* Levels of any one kind of nesting. All kinds together fit a deep stack. */
#define MAX_NESTING 1024

/* In all of these, `what` names what is nested, in the plural. */
_Noreturn void job_out_of_stack(Job *job, SourceLoc loc, const char *what);
_Noreturn void job_nested_too_deeply(Job *job, SourceLoc loc, const char *what);

/* Every function that recurses as deep as its input calls this, or the next. */
static inline void job_check_stack(Job *job, SourceLoc loc, const char *what)
{
    if (UNLIKELY((uintptr_t)__builtin_frame_address(0) < job->stack_floor))
        job_out_of_stack(job, loc, what);
}

/* Where nesting is first met it is counted, so that the limit is the same in every build. */
static inline void job_check_depth(Job *job, SourceLoc loc, unsigned depth, const char *what)
{
    if (UNLIKELY(depth > MAX_NESTING))
        job_nested_too_deeply(job, loc, what);
    job_check_stack(job, loc, what);
}
