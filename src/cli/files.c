#include "cli/files.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Above this size, mapping a file beats copying it into pages that must first be faulted in. */
#define LEAST_MAPPED_SIZE 32768

/* The mapping lasts until the process ends. */
static bool map_file(const char *path, size_t size, const char **bytes)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
    close(descriptor);
    *bytes = mapping;
    return mapping != MAP_FAILED;
}

static bool read_or_map(Arena *arena, const char *path, const char **bytes, size_t *size)
{
    struct stat status;
    if (stat(path, &status))
        return false;
    *size = (size_t)status.st_size;
    return (S_ISREG(status.st_mode) && *size >= LEAST_MAPPED_SIZE &&
            map_file(path, *size, bytes)) ||
           file_read(arena, path, bytes, size);
}

bool read_included_file(void *data, Arena *arena, const char *path, const char **text, size_t *size)
{
    (void)data;
    if (read_or_map(arena, path, text, size))
        return true;
    if (!file_is_absent(errno))
        job_fail(arena->job, NO_LOC, "cannot read '%s': %s", path, strerror(errno));
    return false;
}

InputFile command_read_file(Command *command, const char *path)
{
    bool is_standard = !strcmp(path, "-");
    InputFile file = {.name = is_standard ? "<stdin>" : path};
    if (is_standard ? !file_read_descriptor(command->arena, STDIN_FILENO, &file.bytes, &file.size)
                    : !read_or_map(command->arena, path, &file.bytes, &file.size))
        job_fail(command->job, NO_LOC, "cannot read '%s': %s", file.name, strerror(errno));
    return file;
}

/* These return 0 or an errno value. */

static int write_all(int descriptor, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += (size_t)MAX(written, 0);
    }
    return 0;
}

static int write_and_close(int descriptor, const void *bytes, size_t size)
{
    if (descriptor < 0)
        return errno;
    int error = write_all(descriptor, bytes, size);
    return close(descriptor) && !error ? errno : error;
}

static int write_in_place(const char *path, const void *bytes, size_t size)
{
    return write_and_close(open(path, O_WRONLY | O_TRUNC | O_CLOEXEC), bytes, size);
}

/* The group's rights are not handed to another group. */
static void copy_permissions(int descriptor, const struct stat *old)
{
    bool has_group = !fchown(descriptor, old->st_uid, old->st_gid) ||
                     !fchown(descriptor, (uid_t)-1, old->st_gid);
    fchmod(descriptor, old->st_mode & (has_group ? 0777 : 0707));
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* `old` is the file that is there now, or null. */
static int replace(Arena *arena, const char *path, const struct stat *old, const void *bytes,
                   size_t size)
{
    if (old && access(path, W_OK))
        return errno;
    const char *temporary;
    int descriptor;
    unsigned attempt = 0;
    do {
        temporary = arena_printf(arena, "%.*s.cruller-%ld-%u", folder_length(path), path,
                                 (long)getpid(), attempt++);
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0) /* a file may be writable in a folder that is not */
        return old && errno == EACCES ? write_in_place(path, bytes, size) : errno;
    if (old)
        copy_permissions(descriptor, old);
    signal(SIGXFSZ, SIG_IGN); /* it would leave the temporary file behind */
    int error = write_and_close(descriptor, bytes, size);
    if (!error && rename(temporary, path))
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The descriptor of ours that a link such as /proc/self/fd/1 stands for, or -1. */
static int descriptor_behind(const char *link, const struct stat *file)
{
    char *end;
    const char *name = link + folder_length(link);
    long number = strtol(name, &end, 10);
    struct stat open_file;
    bool matches = end != name && !*end && number <= INT_MAX && !fstat((int)number, &open_file) &&
                   is_same(file, &open_file);
    return matches ? (int)number : -1;
}

/* Links are followed one by one, as the last may lead to a file that is yet to be made. */
static int write_path(Arena *arena, const char *path, const void *bytes, size_t size)
{
    struct stat status;
    bool exists = !stat(path, &status);
    if (!exists && errno != ENOENT)
        return errno;
    const char *real = path;
    char target[PATH_MAX];
    for (ssize_t length; (length = readlink(real, target, sizeof target)) > 0;) {
        int descriptor = exists ? descriptor_behind(real, &status) : -1;
        if (descriptor >= 0)
            return write_all(descriptor, bytes, size);
        real = arena_printf(arena, "%.*s%.*s", *target == '/' ? 0 : folder_length(real), real,
                            (int)length, target);
    }
    if (exists && !S_ISREG(status.st_mode))
        return write_in_place(path, bytes, size);
    return replace(arena, real, exists ? &status : NULL, bytes, size);
}

void command_write_file(Command *command, const char *path, const void *bytes, size_t size)
{
    bool is_standard = !strcmp(path, "-");
    fflush(stdout);
    int error = is_standard ? write_all(STDOUT_FILENO, bytes, size)
                            : write_path(command->arena, path, bytes, size);
    if (error)
        job_fail(command->job, NO_LOC, "cannot write '%s': %s", is_standard ? "<stdout>" : path,
                 strerror(error));
}

bool has_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, ending);
}

bool is_same_regular_file(const char *path, const char *other)
{
    struct stat first, second;
    return !stat(path, &first) && !stat(other, &second) && S_ISREG(first.st_mode) &&
           is_same(&first, &second);
}

void command_refuse_to_overwrite(Command *command, const char *output, const char *input)
{
    if (output && is_same_regular_file(output, input))
        command_usage_error(command, "the output '%s' would overwrite the input", output);
}
