/* Overload resolution by C++'s rules, as clang applies them to OpenCL C: the winner converts no
 * argument worse than any other candidate does, and some argument better.
 *
 * Candidates are made on demand from the forms in families.def. A pointer parameter takes the
 * address space of its argument, so spaces add no candidates and builtins need no generic casts. */
#include "front/stdlib/functions.h"

#define KIND(name) (1u << SCALAR_##name)
#define INTS (KIND(I32) | KIND(U32))
#define LONGS (KIND(I64) | KIND(U64))
#define WORDS (INTS | LONGS)
#define SIGNED (KIND(I8) | KIND(I16) | KIND(I32) | KIND(I64))
#define INTEGERS (SIGNED | KIND(U8) | KIND(U16) | WORDS)
#define SINGLE KIND(F32)
#define FLOATS (KIND(F16) | SINGLE | KIND(F64))
#define NUMBERS (INTEGERS | FLOATS)

#define LENGTH(components) (1u << (components))
#define SCALAR LENGTH(1)
#define UP_TO_4 (SCALAR | LENGTH(2) | LENGTH(3) | LENGTH(4))
#define POWERS_OF_2 (LENGTH(2) | LENGTH(4) | LENGTH(8) | LENGTH(16))
#define VECTORS (POWERS_OF_2 | LENGTH(3))
#define ANY (SCALAR | VECTORS)

#define PLAIN KIND(I32), SCALAR /* a form with no generic type */

#define SPACE(name) (1u << IR_SPACE_##name)
#define SHARED_SPACES (SPACE(LOCAL) | SPACE(GLOBAL))
#define WRITABLE_SPACES (SHARED_SPACES | SPACE(PRIVATE) | SPACE(GENERIC))
#define ALL_SPACES (WRITABLE_SPACES | SPACE(CONSTANT))

#define MAX_FORMS 2
#define MAX_CANDIDATES (MAX_FORMS * SCALAR_KIND_COUNT * 6)

typedef struct Form {
    char pattern[STD_MAX_PARAMS + 2];
    uint32_t kinds, lengths; /* bit sets */
} Form;

static const Form families[STD_FAMILY_COUNT][MAX_FORMS] = {
#define STD_FAMILY(name, ...) {__VA_ARGS__},
#include "front/stdlib/families.def"
#undef STD_FAMILY
};

/* The letters that stand for pointers. */
static const struct {
    char pointee;
    uint8_t spaces;
    bool is_const, is_volatile;
} pointers['z' + 1] = {
    ['P'] = {'G', WRITABLE_SPACES, false, false},
    ['Q'] = {'N', WRITABLE_SPACES, false, false},
    ['r'] = {'S', ALL_SPACES, true, false},
    ['w'] = {'S', WRITABLE_SPACES, false, false},
    ['h'] = {'f', ALL_SPACES, true, false},
    ['H'] = {'f', WRITABLE_SPACES, false, false},
    ['l'] = {'G', SPACE(LOCAL), false, false},
    ['L'] = {'G', SPACE(LOCAL), true, false},
    ['g'] = {'G', SPACE(GLOBAL), false, false},
    ['K'] = {'G', SPACE(GLOBAL), true, false},
    ['A'] = {'S', SHARED_SPACES | SPACE(GENERIC), false, true},
    ['E'] = {'e', SPACE(PRIVATE) | SPACE(GENERIC), false, false},
};

/* How well an argument fits a parameter, best first. */
typedef enum Rank {
    RANK_EXACT,
    RANK_PROMOTION,
    RANK_CONVERSION,
    RANK_SPLAT,
    RANK_UNTYPED_POINTER,
    RANK_WRONG_POINTER, /* C only warns of it, but it loses whatever the other arguments do */
    RANK_NONE,
} Rank;

typedef struct Candidate {
    const Form *form;
    uint8_t kind, length;
    uint8_t ranks[STD_MAX_PARAMS];
} Candidate;

typedef struct Call {
    StdNameParts name;
    const StdType *args;
    unsigned arg_count;
} Call;

static ScalarKind signed_kind(ScalarKind like)
{
    return SCALAR_I8 + 2 * log2_floor(scalar_bytes(like));
}

static StdType value_type(ScalarKind kind, unsigned length)
{
    return (StdType){.scalar = kind, .components = length};
}

static unsigned mask_length(const Call *call)
{
    return call->args[call->arg_count - 1].components;
}

static StdType letter_type(const Call *call, const Candidate *candidate, char letter)
{
    ScalarKind kind = candidate->kind;
    unsigned length = candidate->length;
    switch (letter) {
    case 'G':
        return value_type(kind, length);
    case 'S':
        return value_type(kind, 1);
    case 'I':
        return value_type(signed_kind(kind), length);
    case 'U':
        return value_type(signed_kind(kind) + 1, length);
    case 'W':
        return value_type(kind + 2, length);
    case 'N':
        return value_type(SCALAR_I32, length);
    case 'T':
        return value_type(length == 1 ? SCALAR_I32 : signed_kind(kind), length);
    case 'C':
        return value_type(call->name.scalar, length);
    case 'M':
        return value_type(signed_kind(kind) + 1, mask_length(call));
    case 'X':
        return value_type(kind, mask_length(call));
    case 'i':
        return value_type(SCALAR_I32, 1);
    case 'u':
        return value_type(SCALAR_U32, 1);
    case 'z':
        return value_type(SCALAR_U64, 1);
    case 'f':
        return value_type(SCALAR_F16, 1);
    case 'e':
        return value_type(STD_EVENT_SCALAR, 1);
    default:
        return value_type(SCALAR_NONE, 1);
    }
}

static StdType param_type(const Call *call, const Candidate *candidate, unsigned index)
{
    unsigned char letter = candidate->form->pattern[index + 1];
    if (!pointers[letter].spaces)
        return letter_type(call, candidate, (char)letter);
    StdType type = letter_type(call, candidate, pointers[letter].pointee);
    unsigned spaces = pointers[letter].spaces, given = call->args[index].space;
    type.is_pointer = true;
    type.space = spaces >> given & 1 ? given : trailing_zeros(spaces);
    type.is_const = pointers[letter].is_const;
    type.is_volatile = pointers[letter].is_volatile;
    return type;
}

static Rank rank_pointer(StdType arg, StdType param)
{
    if (arg.space != param.space)
        return RANK_NONE;
    if (arg.is_const > param.is_const || arg.is_volatile > param.is_volatile)
        return RANK_WRONG_POINTER;
    if (arg.scalar == SCALAR_NONE)
        return RANK_UNTYPED_POINTER;
    bool same = arg.scalar == param.scalar && arg.components == param.components;
    return same ? RANK_EXACT : RANK_WRONG_POINTER;
}

static Rank rank_argument(StdType arg, StdType param)
{
    if (arg.is_pointer || param.is_pointer)
        return arg.is_pointer == param.is_pointer ? rank_pointer(arg, param) : RANK_NONE;
    if (arg.scalar == param.scalar && arg.components == param.components)
        return RANK_EXACT;
    if (arg.scalar == SCALAR_NONE || arg.components > 1)
        return RANK_NONE;
    if (param.components > 1)
        return RANK_SPLAT;
    bool promotes = (param.scalar == SCALAR_I32 && arg.scalar < SCALAR_I32) ||
                    (param.scalar == SCALAR_F64 && arg.scalar == SCALAR_F32);
    return promotes ? RANK_PROMOTION : RANK_CONVERSION;
}

/* Fills in the candidate's ranks, and returns the worst. */
static Rank rank_candidate(const Call *call, Candidate *candidate)
{
    Rank worst = RANK_EXACT;
    for (unsigned i = 0; i < call->arg_count && worst != RANK_NONE; i++) {
        Rank rank = rank_argument(call->args[i], param_type(call, candidate, i));
        candidate->ranks[i] = rank;
        worst = MAX(worst, rank);
    }
    return worst;
}

static bool is_better(const Call *call, const Candidate *a, const Candidate *b)
{
    bool mends_pointer = false, some_better = false, some_worse = false;
    for (unsigned i = 0; i < call->arg_count; i++) {
        bool a_wrong = a->ranks[i] == RANK_WRONG_POINTER;
        bool b_wrong = b->ranks[i] == RANK_WRONG_POINTER;
        if (a_wrong && !b_wrong)
            return false;
        mends_pointer |= b_wrong && !a_wrong;
        some_better |= a->ranks[i] < b->ranks[i];
        some_worse |= a->ranks[i] > b->ranks[i];
    }
    return mends_pointer || (some_better && !some_worse);
}

static StdMatch choose(const Call *call, const Candidate *candidate, StdOverload *overload)
{
    overload->name = call->name.name;
    overload->result = letter_type(call, candidate, candidate->form->pattern[0]);
    overload->param_count = call->arg_count;
    for (unsigned i = 0; i < call->arg_count; i++)
        overload->params[i] = param_type(call, candidate, i);
    return STD_MATCHED;
}

static StdMatch choose_best(const Call *call, const Candidate *candidates, unsigned count,
                            StdOverload *overload)
{
    if (!count)
        return STD_NO_MATCH;
    const Candidate *best = candidates;
    for (unsigned i = 1; i < count; i++) {
        if (is_better(call, &candidates[i], best))
            best = &candidates[i];
    }
    for (unsigned i = 0; i < count; i++) {
        if (&candidates[i] != best && !is_better(call, best, &candidates[i]))
            return STD_AMBIGUOUS;
    }
    return choose(call, best, overload);
}

static uint32_t form_lengths(const Call *call, const Form *form)
{
    if (strlen(form->pattern) != call->arg_count + 1)
        return 0;
    if (form->pattern[0] == 'X' && !(LENGTH(mask_length(call)) & POWERS_OF_2))
        return 0;
    return call->name.length ? LENGTH(call->name.length) : form->lengths;
}

/* Most calls fit exactly with the first argument's type as the generic one. Nothing beats that. */
static bool fits_exactly(const Call *call, const Form *form, Candidate *candidate)
{
    if (!call->arg_count)
        return false;
    StdType first = call->args[0];
    *candidate = (Candidate){.form = form, .kind = first.scalar, .length = first.components};
    return form->kinds >> first.scalar & form_lengths(call, form) >> first.components & 1 &&
           rank_candidate(call, candidate) == RANK_EXACT;
}

StdMatch std_resolve(StdName name, const StdType *args, unsigned arg_count, StdOverload *overload)
{
    Call call = {std_name_parts(name), args, arg_count};
    const Form *forms = families[std_functions[call.name.function].family];
    Candidate candidates[MAX_CANDIDATES];
    if (fits_exactly(&call, forms, candidates))
        return choose(&call, candidates, overload);

    unsigned count = 0;
    for (const Form *form = forms; form < forms + MAX_FORMS; form++) {
        for (uint32_t lengths = form_lengths(&call, form); lengths; lengths &= lengths - 1) {
            for (uint32_t kinds = form->kinds; kinds; kinds &= kinds - 1) {
                candidates[count] = (Candidate){
                    .form = form, .kind = trailing_zeros(kinds), .length = trailing_zeros(lengths)};
                count += rank_candidate(&call, &candidates[count]) != RANK_NONE;
            }
        }
    }
    return choose_best(&call, candidates, count, overload);
}
