/* The table of builtin functions, and what a StdName holds. Private to this folder. */
#pragma once

#include "front/stdlib/stdlib.h"

typedef enum StdFunction {
    STD_NO_FUNCTION,
#define STD_FUNCTION(name, family, group, detail, since) STD_##name,
#include "front/stdlib/functions.def"
#undef STD_FUNCTION
    STD_FUNCTION_COUNT
} StdFunction;

typedef enum StdFamily {
#define STD_FAMILY(name, ...) STD_FAMILY_##name,
#include "front/stdlib/families.def"
#undef STD_FAMILY
    STD_FAMILY_COUNT
} StdFamily;

/* Who makes a call's IR. The comments say what the function's detail is. */
typedef enum StdGroup {
    /* These work on each component by itself. */
    STD_GROUP_OPERATION, /* the IrOp that does it all */
    STD_GROUP_INTEGER,
    STD_GROUP_COMMON,
    STD_GROUP_MATH,
    STD_GROUP_NATIVE,  /* the StdFunction to compute */
    STD_GROUP_LIBRARY, /* the native StdFunction that relaxed math may take instead, if any */
    STD_GROUP_ALIAS,   /* the library's StdFunction to call */
    STD_GROUP_TEST,
    STD_GROUP_SELECT,
    STD_GROUP_CONVERT,

    STD_GROUP_GEOMETRIC,
    STD_GROUP_ANY_ALL,
    STD_GROUP_SHUFFLE,
    STD_GROUP_VLOAD,
    STD_GROUP_VSTORE,
    STD_GROUP_ATOMIC, /* the IrAtomicOp for unsigned integers */
    STD_GROUP_ASYNC,
    STD_GROUP_WORK_ITEM,
    STD_GROUP_BARRIER, /* IR_BARRIER or IR_FENCE */
    STD_GROUP_SUBGROUP,
    STD_GROUP_REDUCE, /* these three: the IrOp for unsigned integers */
    STD_GROUP_SCAN,
    STD_GROUP_SCAN_BEFORE,
    STD_GROUP_UNSUPPORTED, /* a StdFeature */
} StdGroup;

typedef enum StdFeature {
    STD_IMAGES,
    STD_C11_ATOMICS,
    STD_WORK_GROUP_FUNCTIONS,
    STD_PIPES,
    STD_DEVICE_ENQUEUE,
    STD_SPACE_QUERIES,
} StdFeature;

typedef struct StdFunctionInfo {
    char name[42];
    uint8_t family, group;
    uint16_t detail, since;
} StdFunctionInfo;

extern const StdFunctionInfo std_functions[STD_FUNCTION_COUNT];

typedef enum StdRounding {
    STD_ROUND_DEFAULT, /* to nearest for a float, towards zero for an integer */
    STD_ROUND_NEAREST,
    STD_ROUND_TO_ZERO,
    STD_ROUND_UP,
    STD_ROUND_DOWN,
} StdRounding;

typedef union StdNameParts {
    StdName name;
    struct {
        unsigned function : 10; /* StdFunction */
        unsigned length : 5;    /* 0 if the name doesn't fix it */
        unsigned scalar : 4;    /* the ScalarKind that a conversion gives */
        unsigned rounding : 3;  /* StdRounding */
        unsigned saturate : 1;
    };
} StdNameParts;

static inline StdNameParts std_name_parts(StdName name)
{
    return (StdNameParts){.name = name};
}
