#include "base/pass.h"

#include <time.h>

static bool lists(const StringArray *names, const char *name)
{
    for (uint32_t i = 0; i < names->count; i++)
        if (!strcmp(names->items[i], name))
            return true;
    return false;
}

static uint64_t thread_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void add_time(Passes *passes, PassTime spent)
{
    ARRAY_FOREACH (PassTime, total, &passes->times) {
        if (!strcmp(total->name, spent.name)) {
            total->nanoseconds += spent.nanoseconds;
            return;
        }
    }
    ARRAY_PUSH(passes->dump.arena, &passes->times, spent);
}

Passes passes_create(Arena *arena, const Options *options)
{
    return (Passes){.options = options, .dump = {.arena = arena}};
}

bool pass_is_disabled(const Passes *passes, const char *name)
{
    return lists(&passes->options->disabled_passes, name);
}

void pass_begin_required(Passes *passes, const char *name)
{
    passes->running = name;
    if (passes->options->time_passes)
        passes->started = thread_nanoseconds();
}

bool pass_begin(Passes *passes, const char *name)
{
    if (pass_is_disabled(passes, name))
        return false;
    pass_begin_required(passes, name);
    return true;
}

bool pass_end(Passes *passes)
{
    const Options *options = passes->options;
    if (options->time_passes)
        add_time(passes, (PassTime){passes->running, thread_nanoseconds() - passes->started});
    if (!lists(&options->print_after, passes->running) && !lists(&options->print_after, "all"))
        return false;
    buffer_printf(&passes->dump, "; after %s\n", passes->running);
    return true;
}

void passes_merge(Passes *passes, const Passes *other)
{
    buffer_append(&passes->dump, other->dump.bytes, other->dump.size);
    ARRAY_FOREACH (const PassTime, spent, &other->times)
        add_time(passes, *spent);
}
