/* What the IR's tests share. */
#pragma once

#include "ir/text.h"
#include "unit/test.h"

#define HEADER "cruller-ir 1\n"

/* Runs `work` in a job of its own, which must succeed. */
void in_job(JobWork *work, void *data);

/* The same for a job that must fail, with `message` in its diagnostics. */
void fails_with(JobWork *work, void *data, const char *message);

/* Defines a cmocka test whose body has a `job`. */
#define JOB_TEST(name)                              \
    static void name##_body(Job *job);              \
    static void name##_work(Job *job, void *unused) \
    {                                               \
        (void)unused;                               \
        name##_body(job);                           \
    }                                               \
    static void name(void **state)                  \
    {                                               \
        (void)state;                                \
        in_job(name##_work, NULL);                  \
    }                                               \
    static void name##_body(Job *job)

/* The text is known as "test.ir". */
IrModule *parse_text(Job *job, const char *text);
const char *module_text(const IrModule *module);

uint64_t random_bits(uint64_t *state);

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
    return random_bits(state) % limit;
}

/* A function in a new module, with `count` empty blocks. */
IrFunction *new_function(Job *job, uint32_t count);
