#include "compiler/settings.h"

#include "compiler/pass_names.h"

#define MOST_THREADS 1024

Settings settings_default(void)
{
    return (Settings){.options = {.language_version = 120, .optimise = true},
                      .target = target_at(0),
                      .product = PRODUCT_BINARY};
}

static bool set_if(Arguments *arguments, const char *name, bool *field, bool value)
{
    bool matches = arguments_flag(arguments, name);
    if (matches)
        *field = value;
    return matches;
}

static bool parse_count(Arguments *arguments, const char *name, unsigned most, unsigned *field)
{
    uint64_t number;
    bool matches = arguments_number(arguments, name, 1, most, &number);
    if (matches)
        *field = (unsigned)number;
    return matches;
}

static bool parse_into_list(Arguments *arguments, const char *name, StringArray *list)
{
    const char *value = arguments_value(arguments, name);
    if (value)
        ARRAY_PUSH(arguments->arena, list, value);
    return value;
}

static bool parse_macro(Arguments *arguments, const char *name, Options *options)
{
    const char *text = arguments_value(arguments, name);
    if (!text)
        return false;
    if (!*text || *text == '=')
        job_fail(arguments->arena->job, NO_LOC, "%s needs the name of a macro", name);
    ARRAY_PUSH(arguments->arena, &options->macros, (MacroOption){text, name[1] == 'U'});
    return true;
}

static bool parse_preprocessor_option(Options *options, Arguments *arguments)
{
    return parse_macro(arguments, "-D", options) || parse_macro(arguments, "-U", options) ||
           parse_into_list(arguments, "-I", &options->include_folders) ||
           parse_into_list(arguments, "-include", &options->forced_includes);
}

static bool parse_specialisation(Options *options, Arguments *arguments)
{
    const char *text = arguments_value(arguments, "--spec");
    if (!text)
        return false;
    uint64_t id = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && id <= UINT32_MAX; at++)
        id = 10 * id + (uint64_t)(*at - '0');
    if (at == text || *at != '=' || id > UINT32_MAX)
        job_fail(arguments->arena->job, NO_LOC, "--spec takes ID=VALUE, not '%s'", text);
    ARRAY_PUSH(arguments->arena, &options->specialisations,
               (Specialisation){.id = (uint32_t)id, .value = at + 1});
    return true;
}

static bool parse_language_version(Options *options, Arguments *arguments)
{
    static const uint16_t versions[] = {100, 110, 120, 200, 300};
    int choice = arguments_choice(arguments, "-cl-std", "CL1.0, CL1.1, CL1.2, CL2.0, CL3.0");
    if (choice >= 0)
        options->language_version = versions[choice];
    return choice >= 0;
}

static bool parse_math_option(Options *options, Arguments *arguments)
{
    bool matches =
        set_if(arguments, "-cl-single-precision-constant", &options->single_precision_constants,
               true) ||
        set_if(arguments, "-cl-denorms-are-zero", &options->denorms_are_zero, true) ||
        set_if(arguments, "-cl-fp32-correctly-rounded-divide-sqrt",
               &options->correctly_rounded_divide_sqrt, true) ||
        set_if(arguments, "-cl-mad-enable", &options->mad_enable, true) ||
        set_if(arguments, "-cl-no-signed-zeros", &options->no_signed_zeros, true) ||
        set_if(arguments, "-cl-unsafe-math-optimizations", &options->unsafe_math, true) ||
        set_if(arguments, "-cl-finite-math-only", &options->finite_math, true) ||
        set_if(arguments, "-cl-fast-relaxed-math", &options->fast_relaxed_math, true);
    /* What the specification says that each implies. */
    options->finite_math |= options->fast_relaxed_math;
    options->unsafe_math |= options->fast_relaxed_math;
    options->no_signed_zeros |= options->unsafe_math;
    options->mad_enable |= options->unsafe_math;
    return matches;
}

static bool parse_optimisation_level(Options *options, Arguments *arguments)
{
    static const char levels[][4] = {"-O", "-O1", "-O2", "-O3", "-Os"};
    for (size_t index = 0; index < COUNT_OF(levels); index++)
        if (set_if(arguments, levels[index], &options->optimise, true))
            return true;
    return set_if(arguments, "-O0", &options->optimise, false) ||
           set_if(arguments, "-cl-opt-disable", &options->optimise, false);
}

/* Permissions that we don't use, and requests for what is always done. */
static bool parse_option_without_effect(Arguments *arguments)
{
    static const char names[][28] = {"-cl-kernel-arg-info",
                                     "-cl-strict-aliasing",
                                     "-cl-uniform-work-group-size",
                                     "-cl-no-subgroup-ifp",
                                     "-Wall",
                                     "-Wextra"};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (arguments_flag(arguments, names[index]))
            return true;
    return false;
}

static bool parse_pass(Arguments *arguments, const char *name, const char *choices,
                       StringArray *passes)
{
    Arguments again = *arguments;
    return arguments_choice(arguments, name, choices) >= 0 && parse_into_list(&again, name, passes);
}

static bool parse_debugging_option(Options *options, Arguments *arguments)
{
    return set_if(arguments, "--verify", &options->verify, true) ||
           set_if(arguments, "--time-passes", &options->time_passes, true) ||
           set_if(arguments, "--force-waits", &options->force_waits, true) ||
           parse_pass(arguments, "--disable-pass", OPTIONAL_PASSES ", " OPTIONAL_STEPS,
                      &options->disabled_passes) ||
           parse_pass(arguments, "--print-after", "all, " REQUIRED_PASSES ", " OPTIONAL_PASSES,
                      &options->print_after) ||
           parse_count(arguments, "--max-registers", UINT16_MAX, &options->max_registers) ||
           parse_count(arguments, "--simd", UINT16_MAX, &options->simd) ||
           parse_count(arguments, "--max-flags", UINT16_MAX, &options->max_flags);
}

bool settings_parse_target(Settings *settings, Arguments *arguments)
{
    const char *name = arguments_value(arguments, "--target");
    if (!name)
        name = arguments_value(arguments, "-mcpu");
    if (!name)
        return false;
    settings->target = target_named(name);
    if (settings->target)
        return true;
    Buffer names = {.arena = arguments->arena};
    for (size_t index = 0; target_at(index); index++)
        buffer_printf(&names, "%s%s", index ? ", " : "", target_at(index)->name);
    job_fail(arguments->arena->job, NO_LOC, "unknown target '%s'; the targets are %s", name,
             buffer_string(&names));
}

bool settings_parse_option(Settings *settings, Arguments *arguments)
{
    Options *options = &settings->options;
    return parse_preprocessor_option(options, arguments) ||
           settings_parse_target(settings, arguments) ||
           parse_language_version(options, arguments) || parse_math_option(options, arguments) ||
           parse_optimisation_level(options, arguments) ||
           parse_specialisation(options, arguments) ||
           set_if(arguments, "-g", &options->line_table, true) ||
           set_if(arguments, "-w", &settings->no_warnings, true) ||
           set_if(arguments, "-Werror", &settings->warnings_are_errors, true) ||
           parse_count(arguments, "-j", MOST_THREADS, &options->threads) ||
           parse_debugging_option(options, arguments) || parse_option_without_effect(arguments);
}

bool settings_parse_product(Settings *settings, Arguments *arguments)
{
    int product;
    if (arguments_flag(arguments, "-E"))
        product = PRODUCT_PREPROCESSED;
    else if (arguments_flag(arguments, "-S"))
        product = PRODUCT_ASSEMBLY;
    else if (arguments_flag(arguments, "-fsyntax-only"))
        product = PRODUCT_NOTHING;
    else
        product = arguments_choice(arguments, "--emit",
                                   "unoptimised-ir, ir, cfg, divergence, liveness, machine, asm");
    if (product < 0)
        return false;
    if (settings->product != PRODUCT_BINARY && settings->product != (Product)product)
        job_fail(arguments->arena->job, NO_LOC,
                 "only one of -E, -S, -fsyntax-only and --emit may be given");
    settings->product = (Product)product;
    settings->options.keep_names = product == PRODUCT_LIVENESS || product == PRODUCT_ASSEMBLY;
    return true;
}

void settings_check(const Settings *settings, Job *job)
{
    const Target *target = settings->target;
    unsigned registers = settings->options.max_registers;
    if (registers && (registers < target->least_registers || registers > target->most_registers))
        job_fail(job, NO_LOC, "--max-registers takes a number from %u to %u for %s",
                 target->least_registers, target->most_registers, target->name);
    if (target->flags && settings->options.max_flags > target->flags)
        job_fail(job, NO_LOC, "--max-flags takes a number from 1 to %u for %s", target->flags,
                 target->name);
    unsigned simd = settings->options.simd, widest = target->subgroup_width;
    unsigned narrowest = target->least_subgroup_width ? target->least_subgroup_width : widest;
    if (simd && (!is_power_of_two(simd) || simd < narrowest || simd > widest))
        job_fail(job, NO_LOC, "--simd takes a power of two from %u to %u for %s", narrowest, widest,
                 target->name);
}
