#include "cli/installed.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *find_installed(Command *command, const char *what, const char *file)
{
    static const char places[][16] = {"", "../lib/cruller/"};
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        job_fail(command->job, NO_LOC, "cannot find this executable: %s", strerror(errno));
    *strrchr(self, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path = arena_printf(command->arena, "%s/%s%s", self, places[i], file);
        if (!access(path, R_OK))
            return path;
    }
    job_fail(command->job, NO_LOC, "%s, %s, is not in %s or %s/%s", what, file, self, self,
             places[1]);
}
