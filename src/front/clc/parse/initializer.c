/* Initialisers, with designators and elided braces. Each pair of braces round an aggregate becomes
 * a list of values at offsets. Whether braces were elided shows only in the type of the next
 * expression, so that is read first and waits until a part of the object can take it. */
#include "front/clc/parse/parser.h"

typedef struct List {
    Parser *parser;
    Argument waiting;
    bool has_designators;
} List;

/* An aggregate at an offset in the list's object, and the member that comes next. */
typedef struct Cursor {
    Type *type;
    uint32_t offset, index;
} Cursor;

static void parse_members(List *list, Cursor *cursor, bool is_designated);

static uint32_t member_count(const Type *type)
{
    if (type->kind == TYPE_RECORD)
        return type->record->fields.count;
    return type->is_complete ? type->length
                             : (uint32_t)(MAX_OBJECT_SIZE / MAX(type->base->size, 1));
}

/* The cursor's member, which it then passes. */
static Cursor take_member(Cursor *cursor)
{
    const Type *type = cursor->type;
    uint32_t index = cursor->index++;
    if (type->kind == TYPE_ARRAY)
        return (Cursor){type->base, cursor->offset + index * type->base->size, 0};
    if (type->record->is_union)
        cursor->index = member_count(type);
    const Field *field = &type->record->fields.items[index];
    return (Cursor){field->type, cursor->offset + field->offset, 0};
}

static bool is_text_for(const Type *type, const Expr *value)
{
    return value->kind == EXPR_STRING && type->kind == TYPE_ARRAY && type_is_integer(type->base) &&
           type->base->size == 1 && type->base->scalar != SCALAR_BOOL;
}

/* The string, cut or padded to the array's length. */
static Expr *fit_text(Checker *checker, const Type *array, Expr *string)
{
    uint32_t length = string->type->length;
    if (!array->is_complete || array->length == length)
        return string;
    if (length - 1 > array->length)
        CHECK_WARN(checker, string->loc, "the string is too long for the array");
    char *chars = arena_zalloc(checker->arena, array->length);
    string->chars = memcpy(chars, string->chars, MIN(length, array->length));
    string->type = type_array(checker->types, string->type->base, array->length, true);
    return string;
}

static Expr *convert_initial(Checker *checker, Type *type, Argument initial)
{
    if (is_text_for(type, initial.value))
        return fit_text(checker, type, initial.value);
    if (type->kind == TYPE_ARRAY)
        CHECK_FAIL(checker, initial.loc, "an array's initialiser must be a list in braces");
    return check_implicit(checker, initial.value, type, initial.loc, "an initialiser");
}

static void add_item(Parser *parser, uint32_t offset, Expr *value)
{
    ARRAY_PUSH(parser->checker.arena, &parser->items, (ListItem){value, offset});
}

static void parse_object(List *list, Cursor object)
{
    Parser *parser = list->parser;
    Type *type = object.type;
    if (!type->is_complete)
        PARSE_FAIL(parser, parser->token.loc, "a member without a size cannot be initialised");
    if (!list->waiting.value && parser_at(parser, TOKEN_LBRACE)) {
        add_item(parser, object.offset, parse_initializer(parser, type));
        return;
    }
    if (!list->waiting.value)
        list->waiting = parse_argument(parser);
    const Expr *value = list->waiting.value;
    if (type_is_aggregate(type) && member_count(type) && !is_text_for(type, value) &&
        (type->kind == TYPE_ARRAY || value->type->plain != type->plain)) {
        parse_members(list, &object, false);
        return;
    }
    add_item(parser, object.offset, convert_initial(&parser->checker, type, list->waiting));
    list->waiting.value = NULL;
}

static bool starts_designator(const Token *token)
{
    return token->kind == TOKEN_DOT || token->kind == TOKEN_LBRACKET;
}

/* Moves the cursor. A name inside an anonymous member is left to be read again there. */
static void parse_designator(Parser *parser, Cursor *cursor)
{
    Checker *checker = &parser->checker;
    const Type *type = cursor->type;
    bool is_field = parser_at(parser, TOKEN_DOT);
    if (type->kind != (is_field ? TYPE_RECORD : TYPE_ARRAY))
        PARSE_FAIL(parser, parser->token.loc, "%s designator cannot initialise '%s'",
                   is_field ? "a member's" : "an array", checker_text(checker, type));
    Token next = *parser_peek(parser);
    if (is_field && next.kind == TOKEN_IDENTIFIER) {
        const Field *field = check_find_field(checker, type, next.identifier, next.loc);
        cursor->index = (uint32_t)(field - type->record->fields.items);
        if (!field->name)
            return;
    }
    parser_advance(parser);
    if (is_field) {
        parser_expect_identifier(parser);
        return;
    }
    uint64_t index = parse_count(parser, "an array designator");
    if (index >= member_count(type))
        PARSE_FAIL(parser, next.loc, "the designator is beyond the end of '%s'",
                   checker_text(checker, type));
    if (parser_at(parser, TOKEN_ELLIPSIS))
        PARSE_FAIL(parser, parser->token.loc, "ranges in designators are not supported");
    cursor->index = (uint32_t)index;
    parser_expect(parser, TOKEN_RBRACKET);
}

static void parse_designated(List *list, Cursor *cursor)
{
    Parser *parser = list->parser;
    list->has_designators = true;
    parse_designator(parser, cursor);
    Cursor member = take_member(cursor);
    if (starts_designator(&parser->token)) {
        parse_members(list, &member, true);
        return;
    }
    parser_expect(parser, TOKEN_ASSIGN);
    parse_object(list, member);
}

/* An aggregate without braces takes what it has room for, up to the next designator. */
static void parse_members(List *list, Cursor *cursor, bool is_designated)
{
    Parser *parser = list->parser;
    job_check_stack(parser->checker.job, parser->token.loc, "initialisers");
    if (is_designated)
        parse_designated(list, cursor);
    else
        parse_object(list, take_member(cursor));
    while (cursor->index < member_count(cursor->type) && parser_at(parser, TOKEN_COMMA) &&
           parser_peek(parser)->kind != TOKEN_RBRACE && !starts_designator(&parser->ahead)) {
        parser_advance(parser);
        parse_object(list, take_member(cursor));
    }
}

static void skip_excess(Parser *parser, bool warns)
{
    if (warns)
        CHECK_WARN(&parser->checker, parser->token.loc, "excess initialiser is ignored");
    if (!parser_accept(parser, TOKEN_LBRACE)) {
        parse_assignment(parser);
        return;
    }
    while (!parser_at(parser, TOKEN_RBRACE)) {
        PARSER_DESCEND(parser, initialisers);
        skip_excess(parser, false);
        PARSER_ASCEND(parser, initialisers);
        if (!parser_accept(parser, TOKEN_COMMA))
            break;
    }
    parser_expect(parser, TOKEN_RBRACE);
}

/* Whether the list goes on after an item. */
static bool has_next_item(Parser *parser)
{
    return parser_accept(parser, TOKEN_COMMA) && !parser_at(parser, TOKEN_RBRACE);
}

static Expr *finish_list(const List *read, Type *type, uint32_t first, SourceLoc loc)
{
    Parser *parser = read->parser;
    Expr *list = expr_create(&parser->checker, EXPR_LIST, type, loc);
    list->flags = read->has_designators ? EXPR_HAS_DESIGNATORS : 0;
    list->count = parser->items.count - first;
    if (list->count)
        list->items = arena_copy(parser->checker.arena, parser->items.items + first,
                                 list->count * sizeof(ListItem));
    parser->items.count = first;
    return list;
}

/* These three start after the opening brace, and stop at the closing one. */
static Expr *parse_aggregate_list(Parser *parser, Type *type, SourceLoc loc)
{
    List list = {.parser = parser};
    Cursor cursor = {.type = type};
    uint32_t first = parser->items.count, length = 0, excess = 0;
    if (parser_at(parser, TOKEN_STRING)) {
        list.waiting = parse_argument(parser);
        if (is_text_for(type, list.waiting.value)) {
            parser_accept(parser, TOKEN_COMMA);
            return convert_initial(&parser->checker, type, list.waiting);
        }
    }
    for (bool more = list.waiting.value || !parser_at(parser, TOKEN_RBRACE); more;
         more = has_next_item(parser)) {
        if (starts_designator(&parser->token))
            parse_designated(&list, &cursor);
        else if (cursor.index < member_count(type))
            parse_object(&list, take_member(&cursor));
        else
            skip_excess(parser, !excess++);
        length = MAX(length, cursor.index);
    }
    if (!type->is_complete)
        type = type_array(parser->checker.types, type->base, length, true);
    return finish_list(&list, type, first, loc);
}

static Expr *parse_vector_list(Parser *parser, Type *type, SourceLoc loc)
{
    uint32_t first = parser->arguments.count;
    do {
        Argument part = {.loc = parser->token.loc};
        part.value = parser_at(parser, TOKEN_LBRACE) ? parse_initializer(parser, type->base)
                                                     : parse_assignment(parser);
        ARRAY_PUSH(parser->checker.arena, &parser->arguments, part);
    } while (has_next_item(parser));
    uint32_t count = parser->arguments.count - first;
    parser->arguments.count = first;
    return check_vector_literal(&parser->checker, type, parser->arguments.items + first, count,
                                loc);
}

static Expr *parse_value_list(Parser *parser, Type *type, SourceLoc loc)
{
    Checker *checker = &parser->checker;
    if (parser_at(parser, TOKEN_RBRACE))
        return check_convert(
            checker, check_constant(checker, checker_scalar(checker, SCALAR_I32), 0), type, loc);
    if (type->kind == TYPE_VECTOR)
        return parse_vector_list(parser, type, loc);
    Expr *value = parse_initializer(parser, type);
    for (bool is_first = true; has_next_item(parser); is_first = false)
        skip_excess(parser, is_first);
    return value;
}

Expr *parse_initializer(Parser *parser, Type *type)
{
    if (!type->is_complete && type->kind != TYPE_ARRAY)
        PARSE_FAIL(parser, parser->token.loc, "cannot initialise incomplete type '%s'",
                   checker_text(&parser->checker, type));
    if (!parser_at(parser, TOKEN_LBRACE))
        return convert_initial(&parser->checker, type, parse_argument(parser));
    PARSER_DESCEND(parser, initialisers);
    SourceLoc loc = parser_advance(parser);
    Expr *value = type_is_aggregate(type) ? parse_aggregate_list(parser, type, loc)
                                          : parse_value_list(parser, type, loc);
    parser_expect(parser, TOKEN_RBRACE);
    PARSER_ASCEND(parser, initialisers);
    return value;
}
