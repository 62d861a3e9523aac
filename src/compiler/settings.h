/* Option strings, as the command line and clBuildProgram have them, to what a compile is to do. */
#pragma once

#include "base/options.h"
#include "compiler/arguments.h"
#include "compiler/target.h"

typedef enum Product {
    /* In the order of --emit's names. */
    PRODUCT_UNOPTIMISED_IR,
    PRODUCT_IR,
    PRODUCT_CFG,
    PRODUCT_DIVERGENCE,
    PRODUCT_LIVENESS,
    PRODUCT_MACHINE,
    PRODUCT_ASSEMBLY,

    PRODUCT_BINARY,
    PRODUCT_PREPROCESSED,
    PRODUCT_NOTHING, /* -fsyntax-only */
} Product;

typedef struct Settings {
    Options options;
    const Target *target;
    Product product;
    bool no_warnings, warnings_are_errors;
} Settings;

Settings settings_default(void);

/* Each reads one option and returns true, or returns false if the next word is not of its kind.
 * The first is for how to compile, the second for what to make: -E, -S, -fsyntax-only, --emit. */
bool settings_parse_option(Settings *settings, Arguments *arguments);
bool settings_parse_product(Settings *settings, Arguments *arguments);

/* Of the first kind, only --target and -mcpu. */
bool settings_parse_target(Settings *settings, Arguments *arguments);

/* After the last option: fails the job if they don't go together. */
void settings_check(const Settings *settings, Job *job);
