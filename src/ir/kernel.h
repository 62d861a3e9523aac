/* A kernel as its caller sees it. Front ends fill this in, binaries record it, launchers read it.
 */
#pragma once

#include "base/array.h"

/* The source languages' arithmetic types. The IR itself knows only sizes. */
typedef enum ScalarKind {
    SCALAR_NONE, /* void, a structure, or not recorded */
    SCALAR_BOOL,
    SCALAR_I8,
    SCALAR_U8,
    SCALAR_I16,
    SCALAR_U16,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_I64,
    SCALAR_U64,
    SCALAR_F16,
    SCALAR_F32,
    SCALAR_F64,
    SCALAR_KIND_COUNT
} ScalarKind;

/* OpenCL C's spelling: "uchar". */
const char *scalar_name(ScalarKind kind);
unsigned scalar_bytes(ScalarKind kind);

static inline bool scalar_is_float(ScalarKind kind)
{
    return kind >= SCALAR_F16;
}

static inline bool scalar_is_signed_integer(ScalarKind kind)
{
    return kind == SCALAR_I8 || kind == SCALAR_I16 || kind == SCALAR_I32 || kind == SCALAR_I64;
}

typedef enum KernelArgKind {
    ARG_GLOBAL_POINTER,
    ARG_CONSTANT_POINTER,
    ARG_LOCAL_POINTER,
    ARG_VALUE, /* a scalar or a vector */
    ARG_STRUCT,
} KernelArgKind;

typedef struct KernelArg {
    const char *name;      /* null if a binary doesn't say */
    const char *type_name; /* as declared, without qualifiers: "real4*"; null likewise */
    KernelArgKind kind;
    uint32_t size, align; /* of what is passed: 8 for a global pointer, 4 for a local one */
    ScalarKind element;   /* of the value, or of what the pointer points at */
    uint32_t components;  /* likewise: 1, or the vector's length */
    uint32_t pointee_align;
    bool is_const, is_restrict, is_volatile; /* as clGetKernelArgInfo reports them */
} KernelArg;

/* Whether the kernel's IR gets the argument's address, and not the argument. */
static inline bool kernel_arg_is_by_address(const KernelArg *arg)
{
    return arg->kind == ARG_STRUCT || (arg->kind == ARG_VALUE && arg->components > 1);
}

typedef struct KernelSignature {
    const char *name;
    ARRAY(KernelArg) args;
    uint32_t required_group_size[3], group_size_hint[3]; /* zeroes if not given */
    const char *vector_type_hint;
    uint32_t required_subgroup_size;
} KernelSignature;

/* Work-items in the largest group, for a kernel that doesn't require a size. */
#define DEFAULT_MAX_GROUP_SIZE 256
/* The most that a kernel can require. */
#define MAX_GROUP_SIZE 1024

static inline uint32_t kernel_max_group_size(const KernelSignature *kernel)
{
    const uint32_t *size = kernel->required_group_size;
    return size[0] ? size[0] * size[1] * size[2] : DEFAULT_MAX_GROUP_SIZE;
}

/* What a compiled kernel costs. */
typedef struct KernelStats {
    uint32_t instructions, code_bytes;
    uint32_t lds_bytes;     /* a group's, without local pointer arguments */
    uint32_t private_bytes; /* a work-item's variables in memory */
    uint32_t scratch_bytes; /* those, and its spills */
    uint32_t max_waves;     /* on one SIMD */
    uint32_t sgprs, vgprs, spilled_sgprs, spilled_vgprs; /* AMD */
    uint32_t simd, grfs, spilled_grfs, spilled_flags;    /* Intel */
} KernelStats;
