#include "unit/failing_memory.h"

#include "unit/test.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static atomic_long requests, refused_request, blocks, mapped_bytes;
static atomic_bool refuses_later_ones;

/* The C library keeps what it allocates for a thread, for the next one. */
static _Thread_local bool is_starting_thread;

static bool refuses(void)
{
    long request = ++requests, refused = refused_request;
    bool fails = refused && (request == refused || (refuses_later_ones && request > refused));
    if (fails)
        errno = ENOMEM;
    return fails;
}

static void *counted(void *block)
{
    blocks += block && !is_starting_thread;
    return block;
}

/* NOLINTBEGIN: the names and the parameters are the C library's. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

EXPORTED void *malloc(size_t size);
EXPORTED void *calloc(size_t count, size_t size);
EXPORTED void *realloc(void *block, size_t size);
EXPORTED void free(void *block);

void *malloc(size_t size)
{
    return refuses() ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return refuses() ? NULL : counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
    return !block ? malloc(size) : refuses() ? NULL : __libc_realloc(block, size);
}

void free(void *block)
{
    blocks -= block != NULL;
    __libc_free(block);
}

EXPORTED void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    void *mapping = refuses()
                        ? MAP_FAILED
                        : (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
    mapped_bytes += mapping == MAP_FAILED ? 0 : (long)size;
    return mapping;
}

EXPORTED int munmap(void *address, size_t size)
{
    mapped_bytes -= (long)size;
    return (int)syscall(SYS_munmap, address, size);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*work)(void *), void *data)
{
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    is_starting_thread = true;
    int error = refuses() ? EAGAIN : create(thread, attributes, work, data);
    is_starting_thread = false;
    return error;
}
/* NOLINTEND */

/* A thread that nobody joins may still be cleaning up. */
static void expect_level(const atomic_long *count, long level)
{
    for (unsigned waits = 0; *count != level && waits < 20000; waits++)
        usleep(1000);
    assert_int_equal(*count, level);
}

unsigned refuse_each_request(Attempt *attempt, void *data)
{
    long blocks_before = blocks, bytes_before = mapped_bytes;
    unsigned attempts = 0, failures = 0;
    for (bool is_last = false; !is_last; attempts++) {
        refuses_later_ones = attempts % 2;
        requests = 0;
        refused_request = attempts / 2 + 1;
        bool succeeded = attempt(data);
        is_last = requests < refused_request;
        refused_request = 0;
        assert_true(succeeded || !is_last);
        failures += !succeeded;
        expect_level(&blocks, blocks_before);
        expect_level(&mapped_bytes, bytes_before);
    }
    assert_int_not_equal(failures, 0);
    return attempts - 1;
}
