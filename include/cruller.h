/* Cruller as a library: GPU kernels in memory to machine code in memory.
 *
 * There is nothing to initialise and no global state, so any thread may call any function. The
 * library never prints or exits. A call needs up to 512 kB of stack. */
#ifndef CRULLER_H
#define CRULLER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define CRULLER_API __attribute__((visibility("default")))
#else
#define CRULLER_API
#endif

typedef enum CrullerStatus {
    CRULLER_SUCCESS,
    CRULLER_BAD_INPUT,
    CRULLER_BAD_OPTION,
    CRULLER_OUT_OF_MEMORY
} CrullerStatus;

typedef struct CrullerResult CrullerResult;

/* Compiles OpenCL C or Cruller IR text, which needs no terminator. `name` is for messages and for
 * finding quoted includes. `options` are words of the command line, such as "-DN=4" and
 * "--target=gfx1100", ended by null; it may be null itself. Nothing passed in is kept.
 *
 * Returns null if there is no memory for a result. The functions below take that null too. */
CRULLER_API CrullerResult *cruller_compile(const char *name, const void *source, size_t size,
                                           const char *const *options);

CRULLER_API CrullerStatus cruller_result_status(const CrullerResult *result);

/* Errors and warnings, after any dumps and timings that the options ask for. Never null. */
CRULLER_API const char *cruller_result_log(const CrullerResult *result);

/* The binary, or the text that -E, -S or --emit asks for. Null unless the compile succeeded. */
CRULLER_API const void *cruller_result_output(const CrullerResult *result, size_t *size);

/* Also frees the log and the output. */
CRULLER_API void cruller_result_free(CrullerResult *result);

/* The targets from index 0, and then null. The first is the default. */
CRULLER_API const char *cruller_target_name(size_t index);

CRULLER_API const char *cruller_version(void);

#ifdef __cplusplus
}
#endif

#endif
