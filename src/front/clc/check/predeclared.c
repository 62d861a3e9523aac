/* The names that the language declares: types, enumerators and functions. Each gets its symbol when
 * it is first looked up, so a program pays only for those that it uses. */
#include "front/clc/check/checker.h"

typedef struct NamedType {
    char name[20];
    uint8_t scalar;
    bool is_size_type;
    uint16_t since; /* the language version */
} NamedType;

static const NamedType named_types[] = {
    {"size_t", SCALAR_U64, true, 0},
    {"ptrdiff_t", SCALAR_I64, true, 0},
    {"intptr_t", SCALAR_I64, true, 0},
    {"uintptr_t", SCALAR_U64, true, 0},
    {"cl_mem_fence_flags", SCALAR_U32, false, 0},
    {"memory_scope", SCALAR_U32, false, 0},
    {"memory_order", SCALAR_U32, false, 0},
    {"atomic_int", SCALAR_I32, false, 200},
    {"atomic_uint", SCALAR_U32, false, 200},
    {"atomic_long", SCALAR_I64, false, 200},
    {"atomic_ulong", SCALAR_U64, false, 200},
    {"atomic_float", SCALAR_F32, false, 200},
    {"atomic_double", SCALAR_F64, false, 200},
    {"atomic_flag", SCALAR_I32, false, 200},
    {"atomic_size_t", SCALAR_U64, true, 200},
    {"atomic_ptrdiff_t", SCALAR_I64, true, 200},
    {"atomic_intptr_t", SCALAR_I64, true, 200},
    {"atomic_uintptr_t", SCALAR_U64, true, 200},
};

static const struct {
    char name[29];
    uint8_t value;
} enumerators[] = {
    {"memory_scope_work_item", 0},   {"memory_scope_work_group", 1},
    {"memory_scope_device", 2},      {"memory_scope_all_svm_devices", 3},
    {"memory_scope_all_devices", 3}, {"memory_scope_sub_group", 4},
    {"memory_order_relaxed", 0},     {"memory_order_acquire", 2},
    {"memory_order_release", 3},     {"memory_order_acq_rel", 4},
    {"memory_order_seq_cst", 5},
};

static const struct {
    char name[27], feature[21];
    uint16_t since;
} unsupported_types[] = {
    {"image1d_t", "images", 0},
    {"image1d_array_t", "images", 0},
    {"image1d_buffer_t", "images", 0},
    {"image2d_t", "images", 0},
    {"image2d_array_t", "images", 0},
    {"image2d_depth_t", "images", 0},
    {"image2d_array_depth_t", "images", 0},
    {"image2d_msaa_t", "images", 0},
    {"image2d_array_msaa_t", "images", 0},
    {"image2d_msaa_depth_t", "images", 0},
    {"image2d_array_msaa_depth_t", "images", 0},
    {"image3d_t", "images", 0},
    {"sampler_t", "samplers", 0},
    {"pipe", "pipes", 200},
    {"reserve_id_t", "pipes", 200},
    {"queue_t", "device-side queues", 200},
    {"clk_event_t", "device-side queues", 200},
    {"ndrange_t", "device-side queues", 200},
    {"__int128", "128-bit integers", 0},
    {"_Complex", "complex numbers", 0},
};

/* What follows the prefix, or null if the text doesn't start with it. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++) {
        if (*text != *prefix)
            return NULL;
    }
    return text;
}

static bool is_named(const char *text, const char *name)
{
    const char *rest = after(text, name);
    return rest && !*rest;
}

static Type *arithmetic_type(Checker *checker, const char *name)
{
    static const char suffixes[IR_MAX_WIDTH + 1][3] = {
        [2] = "2", [3] = "3", [4] = "4", [8] = "8", [16] = "16"};
    for (ScalarKind kind = SCALAR_I8; kind < SCALAR_KIND_COUNT; kind++) {
        const char *suffix = after(name, scalar_name(kind));
        for (unsigned components = 1; suffix && components <= IR_MAX_WIDTH; components++) {
            if (is_named(suffix, suffixes[components]))
                return type_vector(checker->types, kind, components);
        }
    }
    return NULL;
}

static bool find_type(Checker *checker, const char *name, Symbol *found)
{
    found->type =
        is_named(name, "event_t") ? checker->types->event : arithmetic_type(checker, name);
    for (size_t i = 0; !found->type && i < COUNT_OF(named_types); i++) {
        const NamedType *named = &named_types[i];
        if (is_named(name, named->name) && checker->options->language_version >= named->since) {
            found->type = checker_scalar(checker, named->scalar);
            found->is_size_type = named->is_size_type;
        }
    }
    return found->type;
}

static bool find_enumerator(Checker *checker, const char *name, Symbol *found)
{
    for (size_t i = 0; i < COUNT_OF(enumerators); i++) {
        if (is_named(name, enumerators[i].name)) {
            found->type = checker_scalar(checker, SCALAR_I32);
            found->reference = check_constant(checker, found->type, enumerators[i].value);
            return true;
        }
    }
    return false;
}

static bool find_unsupported_type(const Checker *checker, const char *name, Symbol *found)
{
    for (size_t i = 0; i < COUNT_OF(unsupported_types); i++) {
        if (is_named(name, unsupported_types[i].name) &&
            checker->options->language_version >= unsupported_types[i].since) {
            found->feature = unsupported_types[i].feature;
            return true;
        }
    }
    return false;
}

static bool describe(Checker *checker, const Identifier *name, Symbol *found)
{
    const char *reinterpreted = after(name->chars, "as_");
    if (find_type(checker, name->chars, found)) {
        found->kind = SYMBOL_TYPEDEF;
    } else if (reinterpreted && find_type(checker, reinterpreted, found)) {
        found->kind = SYMBOL_REINTERPRET;
    } else if (is_named(name->chars, "printf")) {
        found->kind = SYMBOL_PRINTF;
    } else if (find_enumerator(checker, name->chars, found)) {
        found->kind = SYMBOL_ENUMERATOR;
    } else if (find_unsupported_type(checker, name->chars, found)) {
        found->kind = SYMBOL_UNSUPPORTED_TYPE;
    } else {
        found->kind = SYMBOL_BUILTIN;
        found->builtin = std_find(name->chars, name->length, checker->options);
        return found->builtin;
    }
    return true;
}

Symbol *scope_predeclare(Checker *checker, Identifier *name)
{
    Symbol found = {.name = name, .is_predeclared = true};
    if (describe(checker, name, &found))
        name->symbol = arena_copy(checker->arena, &found, sizeof found);
    return name->symbol;
}
