#include "base/file.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A device may never end. */
#define STREAM_LIMIT ((size_t)256 << 20)

typedef struct Reading {
    int descriptor, error;
    Buffer contents;
} Reading;

bool file_is_absent(int error)
{
    return error == ENOENT || error == ENOTDIR || error == EISDIR;
}

static int read_to_end(int descriptor, Buffer *contents)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return errno;
    size_t expected = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    for (size_t wanted = expected ? expected + 1 : 4096;;) {
        ssize_t got = read(descriptor, buffer_extend(contents, wanted), wanted);
        contents->size -= wanted - (size_t)MAX(got, 0);
        if (got == 0)
            return 0;
        if (got < 0 && errno != EINTR)
            return errno;
        if (contents->size > expected + STREAM_LIMIT)
            return EFBIG;
        wanted = contents->size == expected ? 1 : 65536;
    }
}

bool file_read_descriptor(Arena *arena, int descriptor, const char **bytes, size_t *size)
{
    Buffer contents = {.arena = arena};
    int error = read_to_end(descriptor, &contents);
    *bytes = buffer_string(&contents);
    *size = contents.size;
    errno = error;
    return !error;
}

static void read_in_job(Job *job, void *data)
{
    (void)job;
    Reading *reading = data;
    reading->error = read_to_end(reading->descriptor, &reading->contents);
}

bool file_read(Arena *arena, const char *path, const char **bytes, size_t *size)
{
    Reading reading = {.descriptor = open(path, O_RDONLY | O_CLOEXEC), .contents.arena = arena};
    if (reading.descriptor < 0)
        return false;
    /* Running out of memory must not unwind past the open descriptor. */
    bool returned = job_run(arena->job, read_in_job, &reading);
    close(reading.descriptor);
    if (!returned)
        job_abandon(arena->job);
    *bytes = buffer_string(&reading.contents);
    *size = reading.contents.size;
    errno = reading.error;
    return !reading.error;
}
