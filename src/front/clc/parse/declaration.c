/* Declarations, function definitions, and the program as a whole. */
#include "front/clc/parse/parser.h"

void parse_static_assert(Parser *parser)
{
    SourceLoc loc = parser_advance(parser);
    parser_expect(parser, TOKEN_LPAREN);
    bool holds = parse_integer_constant(parser, "the assertion")->bits;
    const char *message = parser_accept(parser, TOKEN_COMMA) ? parse_string(parser)->chars : "";
    if (!holds)
        PARSE_FAIL(parser, loc, "static assertion failed%s%s", *message ? ": " : "", message);
    parser_expect(parser, TOKEN_RPAREN);
    parser_expect(parser, TOKEN_SEMICOLON);
}

static void parse_variable(Parser *parser, const Declaration *declaration)
{
    Symbol *variable = check_variable_begin(&parser->checker, declaration);
    Argument initializer = {0};
    if (parser_accept(parser, TOKEN_ASSIGN)) {
        initializer.loc = parser->token.loc;
        initializer.value = parse_initializer(parser, variable->type);
    }
    check_variable_end(&parser->checker, variable, declaration, initializer);
    if (variable->type->space == IR_SPACE_PRIVATE)
        parser_append(parser, STMT_DECLARATION, declaration->loc)->variable = variable;
}

static void parse_definition(Parser *parser, const Declaration *declaration)
{
    Checker *checker = &parser->checker;
    if (checker->depth)
        PARSE_FAIL(parser, declaration->loc, "a function cannot be defined inside another");
    if (declaration->is_printf)
        PARSE_FAIL(parser, declaration->loc, "variadic functions are not supported");
    checker->function = check_function(checker, declaration);
    uint32_t mark = scope_enter(checker, declaration->loc);
    check_function_definition(checker, checker->function, declaration);
    parse_function_body(parser, checker->function);
    check_returns(checker, checker->function);
    scope_leave(checker, mark);
    checker->function = NULL;
}

void parse_declaration(Parser *parser, const Attributes *leading)
{
    Declaration common = {.attributes = *leading};
    parse_specifiers(parser, &common);
    if (parser_accept(parser, TOKEN_SEMICOLON))
        return;
    do {
        Declaration declaration = common;
        parse_declarator(parser, &declaration, NAME_REQUIRED);
        if (declaration.storage == STORAGE_TYPEDEF) {
            check_typedef(&parser->checker, &declaration);
        } else if (declaration.type->kind != TYPE_FUNCTION) {
            parse_variable(parser, &declaration);
        } else if (parser_at(parser, TOKEN_LBRACE) && declaration.type != common.type) {
            parse_definition(parser, &declaration);
            return;
        } else if (!declaration.is_printf) {
            check_function(&parser->checker, &declaration);
        }
    } while (parser_accept(parser, TOKEN_COMMA));
    parser_expect(parser, TOKEN_SEMICOLON);
}

static void parse_external_declaration(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    if (parser_at(parser, TOKEN_PRAGMA)) {
        if (parse_pragma(parser))
            PARSE_FAIL(parser, loc, "a request to unroll must come just before a loop");
    } else if (parser_at(parser, KEYWORD_STATIC_ASSERT)) {
        parse_static_assert(parser);
    } else if (!parser_accept(parser, TOKEN_SEMICOLON) &&
               !parser_accept(parser, KEYWORD_EXTENSION)) {
        parse_declaration(parser, &(Attributes){0});
    }
}

Program *parse_program(Arena *arena, const ClcInput *input)
{
    Program *program = ARENA_NEW(arena, Program);
    types_init(&program->types, arena);
    Parser *parser = ARENA_NEW(arena, Parser);
    parser->input = input;
    parser->preprocessor = preprocessor_create(arena->job, input);
    parser->checker = (Checker){.job = arena->job,
                                .arena = arena,
                                .options = input->options,
                                .program = program,
                                .types = &program->types,
                                .may_contract = true};
    parser_start(parser);
    while (!parser_at(parser, TOKEN_END))
        parse_external_declaration(parser);
    check_no_recursion(&parser->checker);
    if (arena->job->diagnostics.errors)
        job_abandon(arena->job); /* warnings that count as errors */
    return program;
}
