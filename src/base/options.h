/* What the user asked of one compile. src/compiler/ fills it in from option strings. */
#pragma once

#include "base/array.h"

/* Gives the text of a file, in `arena` or in memory that outlives the compile; false if absent. */
typedef bool FileReader(void *data, Arena *arena, const char *path, const char **text,
                        size_t *size);

typedef struct MacroOption {
    const char *text; /* "NAME", "NAME=BODY" or "NAME(A)=BODY" */
    bool undefine;
} MacroOption;

/* A value for one of SPIR-V's specialisation constants. */
typedef struct Specialisation {
    uint32_t id;
    const char *value; /* as text, which the constant's type gives a meaning; or null, and then: */
    uint64_t bits;
} Specialisation;

typedef struct Options {
    /* The preprocessor. */
    ARRAY(MacroOption) macros;
    StringArray include_folders, forced_includes;
    FileReader *read_file; /* null for the file system */
    void *read_file_data;

    /* The language, and the -cl- options. */
    unsigned language_version; /* 100, 110, 120, 200 or 300 */
    bool single_precision_constants, denorms_are_zero, correctly_rounded_divide_sqrt;
    bool mad_enable, no_signed_zeros, unsafe_math, finite_math, fast_relaxed_math;

    ARRAY(Specialisation) specialisations;

    /* The passes. */
    bool optimise;
    bool verify, time_passes, force_waits;
    StringArray disabled_passes, print_after;
    unsigned max_registers, max_flags; /* 0 for the target's own limit */
    unsigned simd;                     /* 0 to choose */
    unsigned threads;                  /* 0 for one a processor */

    /* What to record on the way. None of it changes the code. */
    bool line_table; /* -g */
    bool keep_names; /* of variables */
    bool explain;    /* needs the names */
} Options;
