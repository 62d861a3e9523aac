/* Cruller as a library: GPU kernels in memory to machine code in memory.
 *
 * There is nothing to initialise and no global state. Any thread may call any function, and
 * several may read one result. The library never prints or exits, and ignores the host's locale
 * and floating-point modes. A compile needs up to 512 kB of stack.
 *
 * Later versions may add functions, statuses, options, keys and values of keys. They remove none.
 */
#ifndef CRULLER_H
#define CRULLER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define CRULLER_API __attribute__((visibility("default")))
#else
#define CRULLER_API
#endif

typedef enum CrullerStatus {
    CRULLER_SUCCESS = 0,
    CRULLER_BAD_INPUT = 1,
    CRULLER_BAD_OPTION = 2,
    CRULLER_OUT_OF_MEMORY = 3
} CrullerStatus;

/* Everything that one compile made. What is taken from it lasts until it is freed. */
typedef struct CrullerResult CrullerResult;

/* A diagnostic, a kernel or an argument: texts and numbers, each under a key. */
typedef struct CrullerRecord CrullerRecord;

/* Compiling */

/* Compiles OpenCL C, SPIR-V, LLVM IR text or Cruller IR text. The source needs no terminator.
 * `name` is for messages and for finding quoted includes. `options` are words of the command line,
 * such as "-DN=4" and "--target=gfx1100", ended by null. Both may be null. Nothing passed in is
 * kept.
 *
 * Returns null if there is no memory for a result. The functions below take that null too. */
CRULLER_API CrullerResult *cruller_compile(const char *name, const void *source, size_t size,
                                           const char *const *options);

/* Returns the contents of `path` and sets `*size`, or returns null if there is no such file. The
 * contents are copied before the next call. */
typedef const void *CrullerIncludeReader(void *data, const char *path, size_t *size);

/* The same, with includes from `reader` alone, or from the file system if it is null. It is asked
 * for each path that is tried: for "x.h" the including file's folder joined with x.h, and then, as
 * for <x.h>, each folder of -I joined with it.
 *
 * Its calls never overlap. They come from this thread, unless the source nests so deeply that the
 * compile starts again on a thread with a larger stack, which asks for the same paths. */
CRULLER_API CrullerResult *cruller_compile_with_includes(const char *name, const void *source,
                                                         size_t size, const char *const *options,
                                                         CrullerIncludeReader *reader, void *data);

/* Results */

CRULLER_API CrullerStatus cruller_result_status(const CrullerResult *result);

/* The binary, or the text that -E, -S or --emit asks for, followed by a NUL that `*size` doesn't
 * count. Null unless the compile succeeded. `size` may be null. */
CRULLER_API const void *cruller_result_output(const CrullerResult *result, size_t *size);

/* The diagnostics as people read them, after any dumps that the options ask for. Never null. */
CRULLER_API const char *cruller_result_log(const CrullerResult *result);

/* The diagnostics from index 0, and then null. A note belongs to what comes before it.
 *
 *   texts    severity ("error", "warning" or "note"), message, file
 *   numbers  line, column (both from 1; columns count bytes)
 *
 * One that concerns no place in a source has no file, line or column. */
CRULLER_API const CrullerRecord *cruller_result_diagnostic(const CrullerResult *result,
                                                           size_t index);

/* The kernels from index 0, and then null. There are none unless machine code was made.
 *
 *   texts    name, target
 *   numbers  max_group_size; group_size_x, group_size_y, group_size_z, if it requires a size
 *            instructions, code_bytes, lds_bytes, private_bytes, scratch_bytes, max_waves
 *            for AMD: sgprs, vgprs, spilled_sgprs, spilled_vgprs
 *            for Intel: simd, grfs, spilled_grfs, spilled_flags
 *
 * The statistics are those of `cruller stats --json`. */
CRULLER_API const CrullerRecord *cruller_result_kernel(const CrullerResult *result, size_t index);

/* A kernel's arguments from index 0, and then null.
 *
 *   texts    kind: "global", "constant" or "local" for a pointer, else "value"
 *            name, type (as declared: "real4*"), if the source gives them
 *            element ("float"), if it is a scalar or a vector, or points at one
 *   numbers  components (with element: 1, or the vector's length)
 *            size, alignment (in bytes, of what is passed)
 *            const, restrict, volatile (0 or 1) */
CRULLER_API const CrullerRecord *cruller_kernel_argument(const CrullerRecord *kernel, size_t index);

CRULLER_API void cruller_result_free(CrullerResult *result);

/* Records. A null record has no keys. */

/* Null if the record has no text under that key. */
CRULLER_API const char *cruller_record_text(const CrullerRecord *record, const char *key);

/* -1 if the record has no number under that key. */
CRULLER_API int64_t cruller_record_number(const CrullerRecord *record, const char *key);

/* The record's keys from index 0, and then null. */
CRULLER_API const char *cruller_record_key(const CrullerRecord *record, size_t index);

/* The library itself */

/* The targets from index 0, and then null. The first is the default. */
CRULLER_API const char *cruller_target_name(size_t index);

/* "MAJOR.MINOR.PATCH" */
CRULLER_API const char *cruller_version(void);

#ifdef __cplusplus
}
#endif

#endif
