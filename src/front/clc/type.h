/* OpenCL C's types. A type with qualifiers, an address space or another alignment is a variant of
 * its plain type. Variants and pointers are interned, so most comparisons are of addresses. An enum
 * is its integer type. */
#pragma once

#include "base/map.h"
#include "front/clc/preprocess/token.h"
#include "front/stdlib/stdlib.h"

typedef enum TypeKind {
    TYPE_VOID,
    TYPE_SCALAR,
    TYPE_VECTOR,
    TYPE_POINTER,
    TYPE_EVENT,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
} TypeKind;

typedef enum Qualifier {
    QUALIFIER_CONST = 1,
    QUALIFIER_VOLATILE = 2,
    QUALIFIER_RESTRICT = 4,
    QUALIFIER_SPACE = 8, /* the address space is settled; without this it reads as private */
    QUALIFIERS_OF_ACCESS = QUALIFIER_CONST | QUALIFIER_VOLATILE,
} Qualifier;

#define MAX_OBJECT_SIZE ((uint64_t)INT32_MAX)

typedef struct Type Type;

typedef struct Field {
    Identifier *name; /* null for an anonymous struct or union */
    Type *type;
    SourceLoc loc;
    uint32_t offset;
    uint32_t requested_align; /* 0 for none */
    bool is_packed;
} Field;

typedef struct Record {
    Identifier *tag;
    ARRAY(Field) fields;
    Map names; /* to 1 + the index of the field, or of the anonymous field that has it */
    bool is_union, is_being_defined, has_const_field;
    bool suits_kernels; /* known to be allowed as a kernel's argument */
} Record;

struct Type {
    uint8_t kind;       /* TypeKind */
    uint8_t scalar;     /* ScalarKind of each component; a pointer's is an unsigned integer */
    uint8_t components; /* the IR values that hold it; 0 for void and for what lives in memory */
    uint8_t qualifiers; /* Qualifier; an array has those of its elements */
    uint8_t space;      /* IrSpace */
    bool is_complete;
    uint16_t depth; /* of pointers, arrays, records and functions in each other */
    uint32_t size, align;
    uint32_t length; /* elements of an array, or parameters of a function */
    Type *plain;
    Type *base; /* the pointee (its space is always settled), the element, or the result */
    Type *pointer, *next_variant;
    union {
        Record *record;
        Symbol **params;
    };
};

typedef struct Types {
    Arena *arena;
    Type *arithmetic[SCALAR_KIND_COUNT][IR_MAX_WIDTH + 1];
    Type *event;
} Types;

void types_init(Types *types, Arena *arena);

/* SCALAR_NONE gives void. */
static inline Type *type_scalar(const Types *types, ScalarKind kind)
{
    return types->arithmetic[kind][1];
}

static inline bool is_vector_length(uint64_t length)
{
    return length == 3 || (length >= 2 && length <= IR_MAX_WIDTH && is_power_of_two(length));
}

/* One component gives the scalar. */
Type *type_vector(Types *types, ScalarKind kind, unsigned components);

Type *type_pointer_to(Types *types, Type *pointee);
Type *type_array(Types *types, Type *element, uint32_t length, bool is_complete);
Type *type_function(Types *types, Type *result, Symbol **params, uint32_t count);
Type *type_record(Types *types, Identifier *tag, bool is_union);
void type_complete_record(Type *type, uint32_t size, uint32_t align, unsigned depth);

/* Adds qualifiers. `space` counts only if QUALIFIER_SPACE is among them. */
Type *type_qualified(Types *types, Type *type, unsigned qualifiers, IrSpace space);
Type *type_aligned(Types *types, Type *type, uint32_t align);

/* C's compatibility, leaving aside the outermost qualifiers. */
bool types_compatible(const Types *types, const Type *a, const Type *b);
bool types_have_same_params(const Types *types, const Type *a, const Type *b);

/* For messages and argument information: "const global float4 *". */
const char *type_text(const Types *types, const Type *type);
const char *space_text(IrSpace space);

static inline bool type_is_integer(const Type *type)
{
    return type->kind == TYPE_SCALAR && !scalar_is_float(type->scalar);
}

/* A scalar or a vector. */
static inline bool type_is_arithmetic(const Type *type)
{
    return type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR;
}

static inline bool type_is_aggregate(const Type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

static inline bool type_is_read_only(const Type *type)
{
    return (type->qualifiers & QUALIFIER_CONST) || type->space == IR_SPACE_CONSTANT;
}

static inline const Type *type_without_arrays(const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return type;
}

/* Of one component, in a register. */
static inline IrType type_to_ir(const Type *type)
{
    return std_ir_type((ScalarKind)type->scalar);
}
