/* What the parts of the SPIR-V front end share.
 *
 * One walk over the module notes its types, decorations and where each constant, variable and
 * function stands. Those become IR only when a kernel reaches them. A value of any type is a flat
 * list of IR scalars.
 *
 * Nothing in the input is trusted. Words are read through spv_word(), ids through spv_id(), and an
 * operand's definition must dominate it. Each result is held against its declared type, so whoever
 * has checked an operand's type knows its scalars. */
#pragma once

#include "front/stdlib/stdlib.h"

#include <spirv/unified1/spirv.h>

#define SPV_MOST_SCALARS (1u << 18) /* in one value */
#define SPV_WIDEST_ACCESS 16        /* bytes; buffers and large variables are aligned to this */
#define SPV_NO_MEMBER UINT32_MAX

/* Bits, so that a check can allow several. A vector is of its components' sort. */
typedef enum Sort {
    SORT_VOID = 1 << 0,
    SORT_BOOL = 1 << 1,
    SORT_INTEGER = 1 << 2,
    SORT_FLOAT = 1 << 3,
    SORT_POINTER = 1 << 4,
    SORT_MATRIX = 1 << 5,
    SORT_ARRAY = 1 << 6,
    SORT_STRUCT = 1 << 7,
    SORT_FUNCTION = 1 << 8,
    SORT_NUMBER = SORT_INTEGER | SORT_FLOAT,
    SORT_PLAIN = SORT_NUMBER | SORT_BOOL,
} Sort;

typedef struct Type Type;

typedef struct Member {
    const Type *type;
    uint32_t offset, first; /* in bytes, and in scalars */
    bool is_volatile;
} Member;

struct Type {
    Sort sort;
    uint32_t id;
    ScalarKind scalar; /* of all its scalars, or SCALAR_NONE if they differ */
    IrType ir;         /* of a scalar, a pointer, or the components of a vector or matrix */
    uint32_t length;   /* components, columns, elements or members; 0 for a scalar */
    uint32_t scalars;  /* stops counting just above SPV_MOST_SCALARS */
    uint32_t size, align, stride;
    unsigned depth;      /* of arrays and structs in each other */
    const Type *element; /* or the pointee, or a function's result */
    Member *members;     /* or a function's parameters */
    SpvStorageClass storage;
    IrSpace space;
    bool is_unbounded;      /* a run-time array, or a struct that ends in one */
    bool has_member_layout; /* a copy of type `id`, with the matrix layout that a member gave it */
};

typedef enum PlaceKind {
    PLACE_MEMORY,
    PLACE_VARIABLES, /* SSA variables from `first` on, one a scalar */
    PLACE_INPUT,     /* built-in `first`; the address, if any, is a component's number */
} PlaceKind;

/* What a pointer points at. */
typedef struct Place {
    PlaceKind kind;
    uint32_t first;
    const Type *type;
    IrPointer pointer;
} Place;

typedef struct Value {
    const Type *type;
    IrValue *items;
    const Place *place; /* for a pointer of which more is known than its type says */
} Value;

typedef struct Decoration Decoration;
struct Decoration {
    const Decoration *next;
    uint32_t member, kind, value;
};

typedef enum IdKind {
    ID_UNDEFINED,
    ID_VALUE, /* these two belong to the body whose epoch they have */
    ID_LABEL,
    ID_TYPE,
    ID_CONSTANT,
    ID_VARIABLE,
    ID_FUNCTION,
    ID_OPENCL_SET,
    ID_GLSL_SET,
    ID_IGNORED_SET,
    ID_OTHER,
} IdKind;

typedef struct Id {
    uint8_t kind;         /* IdKind */
    bool escapes;         /* is used other than to load, to store or to pick a fixed part */
    bool is_input;        /* was loaded from the built-in `index` */
    bool is_measured;     /* by OpArrayLength */
    bool is_wide;         /* has 64 bits, as known before its body is translated */
    uint32_t at, name_at; /* the words at which its definition and its OpName start */
    uint32_t epoch;       /* of the body in which `value` holds */
    IrBlockId block;      /* where `value` was made; 0 if it is available everywhere */
    uint32_t index;       /* from 1: its block, function, global, resource or phi variables */
    Value value;          /* a type's id has only the type */
    const Decoration *decorations;
} Id;

typedef struct Instruction {
    const uint32_t *words;
    uint32_t count, at;
    SpvOp op;
} Instruction;

/* In the order of a shader's arguments. */
typedef enum ResourceKind {
    RESOURCE_BUFFER,
    RESOURCE_PUSH_CONSTANTS,
    RESOURCE_BUFFER_SIZE,
    RESOURCE_PRIVATE, /* no argument, but a slot of the kernel */
} ResourceKind;

/* What SPIR-V has at module scope and the IR doesn't. Each function gets all as parameters. */
typedef struct Resource {
    ResourceKind kind;
    uint32_t set, binding, variable;
    uint32_t size_resource; /* of a buffer that is measured */
    KernelArg arg;
} Resource;

typedef struct Flow Flow;

/* A function while it becomes IR. */
typedef struct Body {
    IrBuilder builder;
    IrVariables *variables;
    uint32_t epoch;
    const Type *result;
    IrValue *resources;
    Flow *flow;
} Body;

typedef struct PendingBody {
    uint32_t id;
    IrFunction *function;
} PendingBody;

typedef struct Reader {
    Job *job;
    Arena *arena;
    const char *name;
    Options options;
    const uint32_t *words;
    uint32_t word_count, bound;
    Id *ids;
    Instruction inst; /* what is being read, and what a message names */
    bool is_shader;
    U32Array entry_points, modes; /* where those instructions start */
    U32Array variables;           /* the module's */
    U32Array specialisable;
    uint32_t group_size_constant;
    ARRAY(Resource) resources;
    ARRAY(PendingBody) pending;

    IrModule *module;
    StdLibrary *library;
    Body *body;     /* `constants`, or the function being translated */
    Body constants; /* a throwaway function in which the module's own constants fold */
    uint32_t epochs;
    unsigned constant_depth; /* of the one being made */
} Reader;

/* words.c */

_Noreturn void spv_fail(const Reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

/* Khronos' name for a number of an enumeration such as "Capability"; else the number. */
const char *spv_enum_name(const Reader *reader, const char *enumeration, uint32_t number);
_Noreturn void spv_refuse(const Reader *reader, const char *what, const char *enumeration,
                          uint32_t number);

/* Makes the instruction that starts at this word the current one. Returns where the next starts. */
uint32_t spv_seek(Reader *reader, uint32_t at);

const char *spv_string(const Reader *reader, uint32_t position);
size_t spv_identifier_length(const char *text);

/* An id's OpName, cut to an identifier and kept with the module; null if nothing is left. */
const char *spv_name(Reader *reader, uint32_t id);
const char *spv_unique_name(Reader *reader, uint32_t id);

/* Of the id itself, not of a member. Null if it has none of the kind. */
const Decoration *spv_decoration(const Id *id, SpvDecoration kind);
uint32_t spv_decoration_or(const Id *id, SpvDecoration kind, uint32_t otherwise);

static inline void spv_require(const Reader *reader, bool holds, const char *problem)
{
    if (UNLIKELY(!holds))
        spv_fail(reader, "%s", problem);
}

static inline uint32_t spv_word(const Reader *reader, uint32_t position)
{
    spv_require(reader, position < reader->inst.count, "an operand is missing");
    return reader->inst.words[position];
}

static inline Id *spv_id(const Reader *reader, uint32_t position)
{
    uint32_t id = spv_word(reader, position);
    if (UNLIKELY(!id || id >= reader->bound))
        spv_fail(reader, "%%%u is outside the module's bound", id);
    return &reader->ids[id];
}

static inline uint32_t spv_number_of(const Reader *reader, const Id *id)
{
    return (uint32_t)(id - reader->ids);
}

static inline IrBuilder *spv_builder(const Reader *reader)
{
    return &reader->body->builder;
}

static inline IrValue spv_const(const Reader *reader, IrType type, uint64_t bits)
{
    return ir_const(reader->body->builder.function, type, bits);
}

static inline IrValue spv_select(const Reader *reader, IrValue condition, IrValue yes, IrValue no)
{
    return ir_ternary(spv_builder(reader), IR_SELECT, condition, yes, no);
}

/* types.c */

void spv_read_type(Reader *reader);
const Type *spv_type(const Reader *reader, uint32_t position);
const Type *spv_pointee(const Reader *reader, const Type *pointer);

/* A member, element, column or component. The index may be beyond an array's end. */
Member spv_part(const Type *type, uint32_t index);

/* The IrType of each scalar. */
const uint8_t *spv_scalar_types(Reader *reader, const Type *type);

/* values.c */

/* Takes the id at a position as newly defined by the current instruction. */
Id *spv_define(Reader *reader, uint32_t position, IdKind kind);
void spv_bind(Reader *reader, Id *id, Value value);

Value spv_new_value(Reader *reader, const Type *type);
void spv_check_scalars(Reader *reader, const Type *type, const IrValue *items, uint32_t count);
void spv_check_sort(const Reader *reader, const Type *type, unsigned sorts);
void spv_copy_into(Reader *reader, Value *result, Value from);

Value spv_value_of(Reader *reader, Id *id);
Value spv_operand(Reader *reader, uint32_t position);
Value spv_operand_of(Reader *reader, uint32_t position, unsigned sorts, uint32_t scalars);
const IrValue *spv_operand_like(Reader *reader, uint32_t position, const Type *like);
IrValue spv_integer(Reader *reader, uint32_t position, IrType as, bool is_signed);
uint64_t spv_known_integer(Reader *reader, uint32_t position);

/* Translates the current instruction, which is neither a label nor a terminator. */
void spv_translate(Reader *reader);
Value spv_translate_constant_operation(Reader *reader);

/* constants.c */

void spv_check_specialisations(Reader *reader);
Value spv_constant(Reader *reader);
void spv_fill_global(Reader *reader, uint32_t global, const Type *type, Id *initialiser);

/* The global that a pointer is a fixed offset from, plus one; or 0, with a constant in `offset`;
 * or UINT32_MAX. */
uint32_t spv_resolve_address(const Reader *reader, IrValue pointer, uint64_t *offset);

/* variables.c */

void spv_collect_resources(Reader *reader);
Value spv_module_variable(Reader *reader, Id *id);
Place spv_new_slot(Reader *reader, uint32_t id, const Type *type);
void spv_create_private_variable(Reader *reader, uint32_t resource);
IrVariable spv_new_variables(Reader *reader, const Type *type);

/* kernels.c, functions.c and flow.c */

void spv_add_kernel(Reader *reader, uint32_t entry_point_at);
void spv_begin_body(Reader *reader, Body *body, IrFunction *function, bool simplify);
void spv_translate_body(Reader *reader, PendingBody pending);
const Type *spv_function_type(Reader *reader, const Id *function);
bool spv_is_by_value(const Id *parameter, const Type *type);

/* Moves on to the next OpFunctionParameter, which has the given type. */
Id *spv_next_parameter(Reader *reader, const Type *type);
void spv_translate_blocks(Reader *reader, uint32_t at);
void spv_return(Reader *reader);

/* memory.c */

Place spv_place(Reader *reader, uint32_t position);
void spv_point_at(Reader *reader, Value *pointer, Place place);
void spv_load_from(Reader *reader, Place place, IrValue *items);
void spv_store_to(Reader *reader, Place place, const IrValue *items, uint32_t count);
void spv_check_writable(const Reader *reader, Place place);

/* arithmetic.c, conversions.c, composites.c, matrices.c and inputs.c */

/* A float operation of one or two arguments, as loose as the module and the options allow. */
IrValue spv_float_op(Reader *reader, IrOp op, IrValue a, IrValue b);
IrValue spv_pointer_to_bits(Reader *reader, IrValue pointer, IrSpace space);
IrValue spv_pointer_from_bits(Reader *reader, IrValue bits, IrSpace space);
void spv_regroup_bits(Reader *reader, const IrValue *from, uint32_t count, IrType type,
                      IrValue *to);
const char *spv_rounding_suffix(const Reader *reader, uint32_t mode);
IrValue spv_pick_component(Reader *reader, const IrValue *items, uint32_t count, IrValue index);
IrValue spv_dot_product(Reader *reader, const IrValue *a, const IrValue *b, uint32_t count);
void spv_determinant(Reader *reader, Value *result);
void spv_inverse(Reader *reader, Value *result);
void spv_load_input(Reader *reader, Place place, IrValue *items);
IrValue spv_input_along(Reader *reader, uint32_t input, IrValue dimension);

/* library.c, opencl.c, glsl.c and subgroups.c */

typedef struct Argument {
    StdType type;
    const IrValue *items;
} Argument;

ScalarKind spv_kind_with_sign(ScalarKind kind, bool is_signed);
Argument spv_argument(Reader *reader, uint32_t position, bool is_signed);
Argument spv_scalar_argument(ScalarKind kind, const IrValue *item);

/* Of the operands from one position up to another. Returns how many. */
uint32_t spv_arguments(Reader *reader, uint32_t position, uint32_t end, bool is_signed,
                       Argument *args);

/* Calls an OpenCL C builtin, which must give `result_count` scalars. */
void spv_call_builtin(Reader *reader, const char *name, const Argument *args, uint32_t count,
                      IrValue *result, uint32_t result_count);

/* The same, on all the operands from a position on. */
void spv_call_on_operands(Reader *reader, const char *name, uint32_t position, bool is_signed,
                          Value *result);

#define SPV_FIRST_EXTENDED_OPERAND 5
void spv_opencl_instruction(Reader *reader, Value *result);
void spv_glsl_instruction(Reader *reader, Value *result);

/* The four words of a ballot from a b64, and the lanes below this one as a b64. */
void spv_spread_mask(Reader *reader, IrValue mask, IrValue *words);
IrValue spv_lanes_below(Reader *reader);
IrValue spv_all_lanes(Reader *reader);

/* Translators: see instructions.def. `result` has its type, and room for its scalars. */
typedef void Translator(Reader *reader, Value *result, unsigned detail);

Translator spv_integer_operation, spv_negate, spv_shift, spv_signed_modulo, spv_two_part_operation,
    spv_bit_count, spv_bit_field_insert, spv_bit_field_extract, spv_compare, spv_test_float,
    spv_any_all, spv_float_operation, spv_float_remainder, spv_choose;
Translator spv_convert, spv_quantize, spv_bitcast, spv_pointer_integer, spv_cast_space;
Translator spv_undefined, spv_copy, spv_construct, spv_extract, spv_insert, spv_extract_dynamic,
    spv_insert_dynamic, spv_shuffle;
Translator spv_product, spv_transpose;
Translator spv_variable, spv_array_length, spv_load, spv_store, spv_copy_memory,
    spv_copy_memory_sized, spv_access_chain, spv_pointer_difference;
Translator spv_atomic, spv_barrier, spv_async_copy, spv_wait_events;
Translator spv_elect, spv_vote, spv_all_equal, spv_ballot, spv_read_ballot, spv_count_ballot,
    spv_read_lane, spv_collective;
Translator spv_call, spv_phi, spv_loop_hint, spv_extended;

/* Details. */
enum {
    SPV_SWAPPED = 1 << 8, /* with a comparison's IrOp */
    SPV_NEGATED = 1 << 9,
    SPV_EITHER_WAY = 1 << 10,
    SPV_FROM_SIGNED = 1, /* conversions */
    SPV_TO_SIGNED = 2,
    SPV_SATURATED = 4,
    SPV_ROW_FIRST = 1, /* products: which vector is a row, or that the first operand is scaled */
    SPV_ROW_SECOND,
    SPV_SCALAR_SECOND,
};
