#include "compiler/arguments.h"

bool arguments_flag(Arguments *arguments, const char *name)
{
    bool matches = !strcmp(*arguments->next, name);
    arguments->next += matches;
    return matches;
}

const char *arguments_value(Arguments *arguments, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(*arguments->next, name, length) != 0)
        return NULL;
    const char *rest = *arguments->next + length;
    bool is_one_letter = length == 2;
    if (*rest && !is_one_letter && *rest != '=')
        return NULL;
    arguments->next++;
    if (*rest)
        return is_one_letter ? rest : rest + 1;
    if (!*arguments->next)
        job_fail(arguments->arena->job, NO_LOC, "%s needs a value", name);
    return *arguments->next++;
}

bool arguments_number(Arguments *arguments, const char *name, uint64_t least, uint64_t most,
                      uint64_t *number)
{
    const char *text = arguments_value(arguments, name);
    if (!text)
        return false;
    uint64_t value = 0;
    bool is_valid = *text;
    for (const char *at = text; *at && is_valid; at++)
        is_valid = *at >= '0' && *at <= '9' && !__builtin_mul_overflow(value, 10, &value) &&
                   !__builtin_add_overflow(value, *at - '0', &value);
    if (!is_valid || value < least || value > most)
        job_fail(arguments->arena->job, NO_LOC, "%s takes a number from %ju to %ju, not '%s'", name,
                 (uintmax_t)least, (uintmax_t)most, text);
    *number = value;
    return true;
}

int arguments_choice(Arguments *arguments, const char *name, const char *choices)
{
    const char *value = arguments_value(arguments, name);
    if (!value)
        return -1;
    const char *choice = choices;
    for (int position = 0;; position++) {
        size_t length = strcspn(choice, ",");
        if (length == strlen(value) && !memcmp(choice, value, length))
            return position;
        if (!choice[length])
            job_fail(arguments->arena->job, NO_LOC, "%s does not take '%s'; it takes %s", name,
                     value, choices);
        choice += length + strlen(", ");
    }
}

void arguments_refuse(const Arguments *arguments)
{
    job_fail(arguments->arena->job, NO_LOC, "unknown option '%s'", *arguments->next);
}
