/* Macros whose values are worked out at each use: __LINE__, __has_include and their kin. */
#include "front/clc/preprocess/state.h"

/* What the parser understands. Each name has a space on both sides. */
static const char builtins[] =
    " __builtin_assume __builtin_astype __builtin_constant_p __builtin_expect __builtin_huge_val"
    " __builtin_huge_valf __builtin_inf __builtin_inff __builtin_nan __builtin_nanf"
    " __builtin_offsetof __builtin_types_compatible_p __builtin_unreachable ";
static const char attributes[] =
    " aligned always_inline const ext_vector_type fallthrough intel_reqd_sub_group_size noinline"
    " opencl_unroll_hint overloadable packed pure reqd_work_group_size unused vec_type_hint"
    " work_group_size_hint ";
static const char features[] = " attribute_ext_vector_type attribute_overloadable c_alignas"
                               " c_alignof c_generic_selections c_static_assert ";

void pp_define_computed_macros(Preprocessor *pp)
{
    static const struct {
        char name[19];
        uint8_t kind;
    } macros[] = {
        {"__FILE__", MACRO_FILE},
        {"__LINE__", MACRO_LINE},
        {"__COUNTER__", MACRO_COUNTER},
        {"__INCLUDE_LEVEL__", MACRO_INCLUDE_LEVEL},
        {"_Pragma", MACRO_PRAGMA},
        {"__has_include", MACRO_HAS_INCLUDE},
        {"__has_builtin", MACRO_HAS_BUILTIN},
        {"__has_attribute", MACRO_HAS_ATTRIBUTE},
        {"__has_feature", MACRO_HAS_FEATURE},
        {"__has_extension", MACRO_HAS_FEATURE},
    };
    for (size_t index = 0; index < COUNT_OF(macros); index++) {
        Macro *macro = ARENA_NEW(pp->arena, Macro);
        macro->kind = macros[index].kind;
        preprocessor_intern(pp, macros[index].name, strlen(macros[index].name))->macro = macro;
    }
}

/* `__name__` means the same as `name`. */
static bool is_listed(Preprocessor *pp, const char *list, const Identifier *name)
{
    bool is_wrapped = name->length > 4 && !memcmp(name->chars, "__", 2) &&
                      !memcmp(name->chars + name->length - 2, "__", 2);
    int trim = is_wrapped ? 2 : 0;
    pp->scratch.size = 0;
    buffer_printf(&pp->scratch, " %.*s ", (int)name->length - 2 * trim, name->chars + trim);
    return strstr(list, buffer_string(&pp->scratch));
}

static Token expect(Preprocessor *pp, Token query, TokenKind kind)
{
    Token token = pp_next_unexpanded(pp);
    if (token.kind != kind)
        job_fail(pp->job, query.loc, "'%s' takes one name in parentheses", query.identifier->chars);
    return token;
}

static bool answer_query(Preprocessor *pp, Token query, MacroKind kind)
{
    job_check_depth(pp->job, query.loc, ++pp->operator_depth, "queries");
    expect(pp, query, TOKEN_LPAREN);
    bool answer;
    if (kind == MACRO_HAS_INCLUDE) {
        answer = pp_find_header(pp, pp_read_header_name(pp, query.loc));
    } else {
        const char *list = kind == MACRO_HAS_BUILTIN     ? builtins
                           : kind == MACRO_HAS_ATTRIBUTE ? attributes
                                                         : features;
        answer = is_listed(pp, list, expect(pp, query, TOKEN_IDENTIFIER).identifier);
    }
    expect(pp, query, TOKEN_RPAREN);
    pp->operator_depth--;
    return answer;
}

static uint32_t number_for(Preprocessor *pp, Token name, MacroKind kind)
{
    switch (kind) {
    case MACRO_LINE:
        return pp_line_at(pp, name.loc);
    case MACRO_COUNTER:
        return pp->counter++;
    case MACRO_INCLUDE_LEVEL:
        return pp->open_files.count - 1;
    default:
        return answer_query(pp, name, kind);
    }
}

void pp_compute_macro(Preprocessor *pp, Token *token)
{
    Token name = *token;
    MacroKind kind = name.identifier->macro->kind;
    if (kind == MACRO_FILE) {
        const char *file = ARRAY_LAST(&pp->open_files).name;
        pp->scratch.size = 0;
        buffer_putc(&pp->scratch, '"');
        append_escaped(&pp->scratch, file, strlen(file));
        buffer_putc(&pp->scratch, '"');
    } else {
        uint32_t number = number_for(pp, name, kind);
        pp->scratch.size = 0;
        buffer_printf(&pp->scratch, "%u", number);
    }
    *token = pp_token_from_scratch(pp, kind == MACRO_FILE ? TOKEN_STRING : TOKEN_NUMBER, name.loc);
    token->flags = name.flags;
}
