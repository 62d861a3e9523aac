/* Declaration specifiers: storage classes, qualifiers, and the words that name a type. */
#include "front/clc/parse/parser.h"

typedef struct TypeWords {
    Type *named;
    uint8_t shorts, longs;
    uint8_t sign;  /* the keyword, or 0 */
    bool is_basic; /* `named` is a keyword's type, which the other words may modify */
} TypeWords;

static _Noreturn void fail_misplaced(Parser *parser)
{
    PARSE_FAIL(parser, parser->token.loc, "'%s' conflicts with an earlier specifier",
               parser_word(parser));
}

static void set_space(Parser *parser, Qualifiers *qualifiers, IrSpace space)
{
    if (space == IR_SPACE_GENERIC && !has_generic_space(&parser->checker))
        PARSE_FAIL(parser, parser->token.loc, "the generic address space needs -cl-std=CL2.0");
    if ((qualifiers->bits & QUALIFIER_SPACE) && qualifiers->space != space)
        fail_misplaced(parser);
    qualifiers->bits |= QUALIFIER_SPACE;
    qualifiers->space = space;
}

bool parse_qualifier(Parser *parser, Qualifiers *qualifiers)
{
    static const uint8_t plain[] = {QUALIFIER_CONST, QUALIFIER_VOLATILE, QUALIFIER_RESTRICT};
    static const uint8_t spaces[] = {IR_SPACE_PRIVATE, IR_SPACE_LOCAL, IR_SPACE_GLOBAL,
                                     IR_SPACE_CONSTANT, IR_SPACE_GENERIC};
    unsigned kind = parser->token.kind;
    if (kind < KEYWORD_CONST || kind > KEYWORD_GENERIC)
        return false;
    if (kind < KEYWORD_PRIVATE)
        qualifiers->bits |= plain[kind - KEYWORD_CONST];
    else
        set_space(parser, qualifiers, spaces[kind - KEYWORD_PRIVATE]);
    parser_advance(parser);
    return true;
}

Type *parser_qualify(Parser *parser, Type *type, Qualifiers qualifiers, SourceLoc loc)
{
    if (!qualifiers.bits)
        return type;
    if ((qualifiers.bits & type->qualifiers & QUALIFIER_SPACE) && qualifiers.space != type->space)
        PARSE_FAIL(parser, loc, "the type is in the %s address space already",
                   space_text(type->space));
    if ((qualifiers.bits & QUALIFIER_RESTRICT) && type_without_arrays(type)->kind != TYPE_POINTER)
        PARSE_FAIL(parser, loc, "only a pointer can be 'restrict'");
    return type_qualified(parser->checker.types, type, qualifiers.bits, qualifiers.space);
}

static bool has_words(const TypeWords *words)
{
    return words->named || words->shorts || words->longs || words->sign;
}

static Type *combine_words(Parser *parser, const TypeWords *words, SourceLoc loc)
{
    if (!words->shorts && !words->longs && !words->sign)
        return words->named;
    ScalarKind kind = words->named ? words->named->scalar : SCALAR_I32;
    bool is_sized = words->shorts || words->longs;
    if (kind == SCALAR_F64 && words->longs)
        PARSE_FAIL(parser, loc, "'long double' is not supported");
    if ((words->named && !words->is_basic) ||
        (kind != SCALAR_I32 && (is_sized || kind != SCALAR_I8)))
        PARSE_FAIL(parser, loc, "invalid combination of type specifiers");
    if (is_sized)
        kind = words->shorts ? SCALAR_I16 : SCALAR_I64;
    return checker_scalar(&parser->checker, kind + (words->sign == KEYWORD_UNSIGNED));
}

static bool parse_modifier(Parser *parser, TypeWords *words)
{
    unsigned kind = parser->token.kind;
    if (kind < KEYWORD_SHORT || kind > KEYWORD_UNSIGNED)
        return false;
    if (kind >= KEYWORD_SIGNED) {
        if (words->sign && words->sign != kind)
            fail_misplaced(parser);
        words->sign = kind;
    } else {
        if (words->shorts || words->longs == 2 || (words->longs && kind == KEYWORD_SHORT))
            fail_misplaced(parser);
        ++*(kind == KEYWORD_SHORT ? &words->shorts : &words->longs);
    }
    parser_advance(parser);
    return true;
}

static Type *parse_typeof(Parser *parser)
{
    parser_advance(parser);
    parser_expect(parser, TOKEN_LPAREN);
    Type *type = parser_starts_type(parser, &parser->token) ? parse_type_name(parser)
                                                            : parse_expression(parser)->type;
    parser_expect(parser, TOKEN_RPAREN);
    return type;
}

static bool parse_type_keyword(Parser *parser, TypeWords *words)
{
    static const uint8_t scalars[] = {SCALAR_NONE, SCALAR_BOOL, SCALAR_I8, SCALAR_I32,
                                      SCALAR_F16,  SCALAR_F32,  SCALAR_F64};
    unsigned kind = parser->token.kind;
    if (kind < KEYWORD_VOID || kind > KEYWORD_TYPEOF)
        return false;
    if (parse_modifier(parser, words))
        return true;
    if (words->named)
        fail_misplaced(parser);
    words->is_basic = kind <= KEYWORD_DOUBLE;
    if (words->is_basic) {
        words->named = checker_scalar(&parser->checker, scalars[kind - KEYWORD_VOID]);
        parser_advance(parser);
    } else if (kind == KEYWORD_TYPEOF) {
        words->named = parse_typeof(parser);
    } else {
        words->named = kind == KEYWORD_ENUM ? parse_enum(parser) : parse_record(parser);
    }
    return true;
}

static Symbol *parse_typedef_name(Parser *parser)
{
    Symbol *symbol = scope_find(&parser->checker, parser->token.identifier);
    if (symbol && symbol->kind == SYMBOL_UNSUPPORTED_TYPE)
        PARSE_FAIL(parser, parser->token.loc, "%s are not supported ('%s')", symbol->feature,
                   symbol->name->chars);
    if (!symbol || symbol->kind != SYMBOL_TYPEDEF)
        PARSE_FAIL(parser, parser->token.loc, "unknown type name '%s'", parser_word(parser));
    parser_advance(parser);
    return symbol;
}

static void parse_alignas(Parser *parser, Attributes *attributes)
{
    parser_advance(parser);
    parser_expect(parser, TOKEN_LPAREN);
    uint32_t align = parser_starts_type(parser, &parser->token) ? parse_type_name(parser)->align
                                                                : parse_alignment(parser);
    attributes->align = MAX(attributes->align, align);
    parser_expect(parser, TOKEN_RPAREN);
}

/* Whatever doesn't make the type. */
static bool parse_other_specifier(Parser *parser, Declaration *declaration)
{
    Token token = parser->token;
    switch (token.kind) {
    case KEYWORD_TYPEDEF:
    case KEYWORD_EXTERN:
    case KEYWORD_STATIC:
        if (declaration->storage)
            fail_misplaced(parser);
        declaration->storage = STORAGE_TYPEDEF + (token.kind - KEYWORD_TYPEDEF);
        break;
    case KEYWORD_INLINE:
        declaration->is_inline = true;
        break;
    case KEYWORD_KERNEL:
        declaration->is_kernel = true;
        break;
    case KEYWORD_ATTRIBUTE:
        parse_attribute_lists(parser, &declaration->attributes);
        return true;
    case KEYWORD_ALIGNAS:
        parse_alignas(parser, &declaration->attributes);
        return true;
    case KEYWORD_AUTOMATIC:
        PARSE_FAIL(parser, token.loc, "OpenCL C has no '%s' storage class", parser_word(parser));
    case KEYWORD_IMAGE_ACCESS:
        parser_advance(parser);
        if (parser_at(parser, TOKEN_IDENTIFIER))
            parse_typedef_name(parser);
        PARSE_FAIL(parser, token.loc, "'%s' applies to images and pipes, which are not supported",
                   token.identifier->chars);
    default:
        return false;
    }
    parser_advance(parser);
    return true;
}

void parse_specifiers(Parser *parser, Declaration *declaration)
{
    job_check_depth(parser->checker.job, parser->token.loc, parser->depths.declarations++,
                    "declarations");
    TypeWords words = {0};
    Qualifiers qualifiers = {0};
    SourceLoc loc = parser->token.loc;
    for (;;) {
        if (parser_at(parser, TOKEN_IDENTIFIER)) {
            if (has_words(&words))
                break;
            declaration->spelt_with = parse_typedef_name(parser);
            words.named = declaration->spelt_with->type;
        } else if (!parse_qualifier(parser, &qualifiers) && !parse_type_keyword(parser, &words) &&
                   !parse_other_specifier(parser, declaration)) {
            break;
        }
    }
    PARSER_ASCEND(parser, declarations);
    if (!has_words(&words))
        parser_fail_expected(parser, "a type");
    declaration->loc = loc;
    declaration->type = parser_qualify(parser, combine_words(parser, &words, loc), qualifiers, loc);
}
