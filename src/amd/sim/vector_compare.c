/* Vector comparisons. There are hundreds, so each is understood from its mnemonic. */
#include "amd/sim/float_math.h"

#include <stdio.h>

#define CASE_COMPARE(T)                                                                           \
    case TYPE_##T:                                                                                \
        for (unsigned lane = 0; lane < BANK_LANES; lane++) {                                      \
            Lane##T a = READ_##T(0), b = READ_##T(1);                                             \
            uint32_t found =                                                                      \
                (a < b) * RELATION_LESS | (a == b) * RELATION_EQUAL | (a > b) * RELATION_GREATER; \
            out[ROW_FLAG].lane[lane] = ((found ? found : RELATION_UNORDERED) & relation) != 0;    \
        }                                                                                         \
        break;

#define CASE_CLASS(n)                                                                            \
    case TYPE_X##n:                                                                              \
        for (unsigned lane = 0; lane < BANK_LANES; lane++)                                       \
            out[ROW_FLAG].lane[lane] = READ_U32(1) >> float_class(FORMAT_##n, READ_X##n(0)) & 1; \
        break;

SIM_VECTORISED(compare, (const LaneContext *x, const Lanes *const *in, Lanes *restrict out),
               (x, in, out))
{
    uint32_t relation = x->relation;
    // clang-format off
    switch (x->compared_type) {
    CASE_COMPARE(U16) CASE_COMPARE(I16) CASE_COMPARE(F16) CASE_CLASS(16)
    CASE_COMPARE(U32) CASE_COMPARE(I32) CASE_COMPARE(F32) CASE_CLASS(32)
    CASE_COMPARE(U64) CASE_COMPARE(I64) CASE_COMPARE(F64) CASE_CLASS(64)
    default:
        break;
    }
    // clang-format on
}

static int find_name(const char (*names)[6], size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (!strcmp(names[i], name))
            return (int)i;
    return -1;
}

LaneFunction *vector_compare_op(LaneContext *context, VectorSemantics *semantics)
{
    /* By their RELATION bits. */
    static const char relations[][6] = {"f",   "lt",  "eq",  "le",  "gt",  "lg",  "ge", "o",    "u",
                                        "nge", "nlg", "ngt", "nle", "neq", "nlt", "t",  "class"};
    static const char types[][6] = {[TYPE_U16] = "u16", [TYPE_I16] = "i16", [TYPE_U32] = "u32",
                                    [TYPE_I32] = "i32", [TYPE_U64] = "u64", [TYPE_I64] = "i64",
                                    [TYPE_F16] = "f16", [TYPE_F32] = "f32", [TYPE_F64] = "f64"};
    char relation_name[6], type_name[6];
    const char *name = amd_ops[context->op].name;
    if (strncmp(name, "v_cmp", 5) != 0 ||
        sscanf(name, "v_%*[a-z]_%5[a-z]_%5s", relation_name, type_name) != 2)
        return NULL;
    int type = find_name(types, COUNT_OF(types), type_name);
    int relation = find_name(relations, COUNT_OF(relations),
                             strcmp(relation_name, "ne") ? relation_name : "lg");
    if (type < 0 || relation < 0)
        return NULL;

    *semantics = (VectorSemantics){KIND_PLAIN, TYPE_NONE, {type, type, TYPE_NONE}, false};
    if (relation == RELATION_CLASS) {
        semantics->sources[0] = type - TYPE_F16 + TYPE_X16;
        semantics->sources[1] = type == TYPE_F16 ? TYPE_X16 : TYPE_U32;
    }
    context->compared_type = semantics->sources[0];
    context->relation = relation;
    return compare;
}
