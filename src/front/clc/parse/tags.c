/* Struct, union and enum specifiers. */
#include "front/clc/parse/parser.h"

typedef struct TagHead {
    unsigned keyword;
    Identifier *name; /* null if there is none */
    SourceLoc loc;
    Attributes attributes;
} TagHead;

static TagHead parse_tag_head(Parser *parser)
{
    TagHead head = {.keyword = parser->token.kind};
    parser_advance(parser);
    parse_attributes(parser, &head.attributes);
    head.loc = parser->token.loc;
    if (!parser_at(parser, TOKEN_LBRACE))
        head.name = parser_expect_identifier(parser);
    return head;
}

/* The tag's type so far. A definition or a lone `struct s;` looks only in this scope. */
static Type *find_tag(Parser *parser, const TagHead *head)
{
    const Symbol *tag = head->name ? head->name->tag : NULL;
    bool declares = parser_at(parser, TOKEN_LBRACE) || parser_at(parser, TOKEN_SEMICOLON);
    if (!tag || (declares && tag->depth != parser->checker.depth))
        return NULL;
    Type *type = tag->type;
    unsigned keyword = KEYWORD_ENUM;
    if (type->kind == TYPE_RECORD)
        keyword = type->record->is_union ? KEYWORD_UNION : KEYWORD_STRUCT;
    if (keyword != head->keyword)
        check_fail_redeclared(&parser->checker, tag, head->loc, "wrong kind of tag for");
    if (parser_at(parser, TOKEN_LBRACE) && (type->is_complete || type->record->is_being_defined))
        check_fail_redeclared(&parser->checker, tag, head->loc, "redefinition of");
    return type;
}

static void bind_tag(Parser *parser, const TagHead *head, Type *type)
{
    Checker *checker = &parser->checker;
    if (head->name)
        scope_bind(checker, symbol_create(checker, SYMBOL_TAG, head->name, type, head->loc));
}

static void refuse_bit_field(Parser *parser)
{
    if (parser_at(parser, TOKEN_COLON))
        PARSE_FAIL(parser, parser->token.loc, "bit-fields are not supported");
}

static void parse_fields(Parser *parser, Record *record)
{
    Declaration common = {0};
    parse_specifiers(parser, &common);
    if (common.storage || common.is_kernel || common.is_inline)
        PARSE_FAIL(parser, common.loc, "a member cannot have a storage class");
    if (parser_accept(parser, TOKEN_SEMICOLON)) {
        if (common.type->kind == TYPE_RECORD && !common.type->record->tag && !common.spelt_with)
            check_field(&parser->checker, record, &common);
        return;
    }
    do {
        Declaration field = common;
        refuse_bit_field(parser);
        parse_declarator(parser, &field, NAME_REQUIRED);
        refuse_bit_field(parser);
        check_field(&parser->checker, record, &field);
    } while (parser_accept(parser, TOKEN_COMMA));
    if (!parser_at(parser, TOKEN_RBRACE))
        parser_expect(parser, TOKEN_SEMICOLON);
}

Type *parse_record(Parser *parser)
{
    TagHead head = parse_tag_head(parser);
    Type *type = find_tag(parser, &head);
    if (!type) {
        type = type_record(parser->checker.types, head.name, head.keyword == KEYWORD_UNION);
        bind_tag(parser, &head, type);
    }
    uint32_t pack = parser->pack;
    if (!parser_accept(parser, TOKEN_LBRACE))
        return type;
    type->record->is_being_defined = true;
    while (!parser_accept(parser, TOKEN_RBRACE)) {
        if (parser_at(parser, TOKEN_PRAGMA))
            parse_pragma(parser);
        else if (parser_at(parser, KEYWORD_STATIC_ASSERT))
            parse_static_assert(parser);
        else if (!parser_accept(parser, TOKEN_SEMICOLON) &&
                 !parser_accept(parser, KEYWORD_EXTENSION))
            parse_fields(parser, type->record);
    }
    parse_attributes(parser, &head.attributes);
    check_record_layout(&parser->checker, type, &head.attributes, pack, head.loc);
    return type;
}

/* The narrowest integer type from `kind` on that holds the range; unsigned if it can be. */
static ScalarKind holding_kind(ScalarKind kind, int64_t least, int64_t most)
{
    for (; kind < SCALAR_I64; kind += 2) {
        unsigned bits = 8 * scalar_bytes(kind);
        if (least >= 0 ? (uint64_t)most <= low_mask(bits)
                       : sign_extend(least, bits) == least && sign_extend(most, bits) == most)
            break;
    }
    return kind + (least >= 0);
}

/* `value` is the one that follows from the previous enumerator. Returns this one's. */
static int64_t parse_enumerator(Parser *parser, int64_t value)
{
    Checker *checker = &parser->checker;
    SourceLoc loc = parser->token.loc;
    Identifier *name = parser_expect_identifier(parser);
    parse_attributes(parser, &(Attributes){0});
    bool is_huge = false;
    if (parser_accept(parser, TOKEN_ASSIGN)) {
        const Expr *given = parse_integer_constant(parser, "an enumerator's value");
        value = expr_integer(given);
        is_huge = value < 0 && given->type->scalar == SCALAR_U64;
    }
    ScalarKind kind = holding_kind(SCALAR_I32, MIN(value, 0), MAX(value, 0));
    if (is_huge || value == (int32_t)value)
        kind = is_huge ? SCALAR_U64 : SCALAR_I32;
    Symbol *enumerator =
        symbol_create(checker, SYMBOL_ENUMERATOR, name, checker_scalar(checker, kind), loc);
    enumerator->reference = check_constant(checker, enumerator->type, (uint64_t)value);
    scope_bind(checker, enumerator);
    return is_huge ? INT64_MAX : value;
}

Type *parse_enum(Parser *parser)
{
    TagHead head = parse_tag_head(parser);
    Type *type = find_tag(parser, &head);
    if (type)
        return type;
    if (!parser_accept(parser, TOKEN_LBRACE))
        PARSE_FAIL(parser, head.loc, "'enum %s' is not defined", head.name->chars);
    int64_t value = -1, least = 0, most = 0;
    do {
        value = parse_enumerator(parser, (int64_t)((uint64_t)value + 1));
        least = MIN(least, value);
        most = MAX(most, value);
    } while (parser_accept(parser, TOKEN_COMMA) && !parser_at(parser, TOKEN_RBRACE));
    parser_expect(parser, TOKEN_RBRACE);
    parse_attributes(parser, &head.attributes);
    ScalarKind narrowest = head.attributes.is_packed ? SCALAR_I8 : SCALAR_I32;
    type = checker_scalar(&parser->checker, holding_kind(narrowest, least, most));
    bind_tag(parser, &head, type);
    return type;
}
