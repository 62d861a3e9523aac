/* Labels, gotos and the cases of a switch. Cases that stand together share one label. */
#include "front/clc/parse/parser.h"

#include "base/bitset.h"

#include <stdlib.h>

#define MAX_CASE_RANGE 4096

static uint32_t add_label(Parser *parser, Identifier *name)
{
    ARRAY_PUSH(parser->checker.arena, &parser->labels, (Label){.name = name});
    return parser->labels.count - 1;
}

void parser_begin_labels(Parser *parser)
{
    parser->labels.count = parser->gotos.count = 0;
    parser->label_numbers = (Map){0};
    add_label(parser, NULL);
}

static uint32_t parse_label_name(Parser *parser)
{
    Identifier *name = parser_expect_identifier(parser);
    uint32_t *number = map_slot(parser->checker.arena, &parser->label_numbers, (uintptr_t)name);
    if (!*number)
        *number = add_label(parser, name);
    return *number;
}

static void place_label(Parser *parser, uint32_t number, SourceLoc loc)
{
    Label *label = &parser->labels.items[number];
    if (label->is_defined)
        PARSE_FAIL(parser, loc, "redefinition of label '%s'", label->name->chars);
    label->is_defined = true;
    label->enclosure = parser->jumps.enclosure;
    Stmt *stmt = parser_append(parser, STMT_LABEL, loc);
    stmt->has_label = true;
    stmt->label = number;
}

static Expr *parse_case_value(Parser *parser, Type *type)
{
    SourceLoc loc = parser->token.loc;
    return check_convert(&parser->checker, parse_integer_constant(parser, "a case"), type, loc);
}

static void parse_case(Parser *parser, Control *selection, uint32_t label)
{
    Type *type = selection->condition->type;
    SourceLoc loc = parser->token.loc;
    const Expr *low = parse_case_value(parser, type);
    const Expr *high = parser_accept(parser, TOKEN_ELLIPSIS) ? parse_case_value(parser, type) : low;
    uint64_t others = (uint64_t)expr_integer(high) - (uint64_t)expr_integer(low);
    if (others >= MAX_CASE_RANGE)
        PARSE_FAIL(parser, loc, "a range of cases must have from 1 to %d values", MAX_CASE_RANGE);
    for (uint64_t i = 0; i <= others; i++) {
        Case entry = {(low->bits + i) & low_mask(8 * type->size), label, loc};
        ARRAY_PUSH(parser->checker.arena, &selection->cases, entry);
    }
}

static bool at_case(const Parser *parser)
{
    return parser_at(parser, KEYWORD_CASE) || parser_at(parser, KEYWORD_DEFAULT);
}

static void parse_cases(Parser *parser)
{
    Control *selection = parser->jumps.selection;
    if (!selection)
        PARSE_FAIL(parser, parser->token.loc, "'%s' is not in a switch", parser_word(parser));
    uint32_t label = add_label(parser, NULL);
    place_label(parser, label, parser->token.loc);
    parser->cases++;
    while (at_case(parser)) {
        if (parser_accept(parser, KEYWORD_CASE)) {
            parse_case(parser, selection, label);
        } else {
            if (selection->default_label)
                PARSE_FAIL(parser, parser->token.loc, "a switch can have only one 'default'");
            selection->default_label = label;
            parser_advance(parser);
        }
        parser_expect(parser, TOKEN_COLON);
    }
}

bool parse_labels(Parser *parser)
{
    for (bool found = false;; found = true) {
        SourceLoc loc = parser->token.loc;
        if (at_case(parser)) {
            parse_cases(parser);
        } else if (parser_at(parser, TOKEN_IDENTIFIER) &&
                   parser_peek(parser)->kind == TOKEN_COLON) {
            place_label(parser, parse_label_name(parser), loc);
            parser_advance(parser);
            parser->named_labels++;
        } else {
            return found;
        }
    }
}

void parse_goto(Parser *parser)
{
    Stmt *stmt = parser_append(parser, STMT_GOTO, parser_advance(parser));
    Goto jump = {.loc = parser->token.loc, .enclosure = parser->jumps.enclosure};
    stmt->label = jump.label = parse_label_name(parser);
    Label *label = &parser->labels.items[jump.label];
    label->is_backward |= label->is_defined;
    ARRAY_PUSH(parser->checker.arena, &parser->gotos, jump);
    parser_expect(parser, TOKEN_SEMICOLON);
}

static int compare_cases(const void *first, const void *second)
{
    const Case *a = first, *b = second;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->loc > b->loc) - (a->loc < b->loc);
}

void parser_check_cases(Parser *parser, Control *selection)
{
    Case *cases = selection->cases.items;
    uint32_t count = selection->cases.count, ascending = 1;
    while (ascending < count && cases[ascending - 1].value < cases[ascending].value)
        ascending++;
    if (ascending >= count)
        return;
    qsort(cases, count, sizeof *cases, compare_cases);
    for (uint32_t i = 1; i < count; i++) {
        if (cases[i].value == cases[i - 1].value)
            PARSE_FAIL(parser, cases[i].loc, "duplicate case value");
    }
}

static bool is_inside(const Enclosure *inner, const Enclosure *outer)
{
    while (inner && inner != outer)
        inner = inner->outer;
    return inner == outer;
}

void parser_end_labels(Parser *parser, Function *function)
{
    function->label_count = parser->labels.count;
    function->backward_labels = bitset_create(parser->checker.arena, function->label_count);
    ARRAY_FOREACH (const Goto, jump, &parser->gotos) {
        const Label *label = &parser->labels.items[jump->label];
        if (!label->is_defined)
            PARSE_FAIL(parser, jump->loc, "use of undeclared label '%s'", label->name->chars);
        if (!is_inside(jump->enclosure, label->enclosure))
            PARSE_FAIL(parser, jump->loc, "cannot jump into a statement expression");
        if (label->is_backward)
            bitset_add(function->backward_labels, jump->label);
    }
}
