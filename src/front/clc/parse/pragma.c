/* The pragmas that the preprocessor passes on. A malformed one gets a warning and has no effect. */
#include "front/clc/parse/parser.h"

#define MAX_PACK 16

static void warn_malformed(Parser *parser, const char *pragma)
{
    CHECK_WARN(&parser->checker, parser->token.loc, "malformed '#pragma %s' is ignored", pragma);
}

static bool is_supported_extension(const Parser *parser, const char *name)
{
    for (const char *const *known = parser->input->extensions; known && *known; known++) {
        if (strcmp(*known, name) == 0)
            return true;
    }
    return false;
}

static void parse_extension(Parser *parser)
{
    Checker *checker = &parser->checker;
    const char *name = parser_word(parser);
    SourceLoc loc = parser->token.loc;
    if (!parser_accept(parser, TOKEN_IDENTIFIER) || !parser_accept(parser, TOKEN_COLON)) {
        warn_malformed(parser, "OPENCL EXTENSION");
        return;
    }
    bool enables = parser_accept_word(parser, "enable"), is_all = strcmp(name, "all") == 0;
    if (enables ? is_all : !parser_accept_word(parser, "disable"))
        warn_malformed(parser, "OPENCL EXTENSION");
    else if (!is_all && !is_supported_extension(parser, name))
        CHECK_WARN(checker, loc, "extension '%s' is unknown or unsupported", name);
    else if (is_all || strcmp(name, "cl_khr_fp16") == 0)
        checker->allows_half = enables;
}

static void parse_contraction(Parser *parser)
{
    if (parser_accept_word(parser, "OFF"))
        parser->checker.may_contract = false;
    else if (parser_accept_word(parser, "ON") || parser_accept_word(parser, "DEFAULT"))
        parser->checker.may_contract = true;
    else
        warn_malformed(parser, "FP_CONTRACT");
}

/* pack(N), pack(), pack(push), pack(push, N) or pack(pop). */
static void parse_pack(Parser *parser)
{
    if (!parser_accept(parser, TOKEN_LPAREN)) {
        warn_malformed(parser, "pack");
        return;
    }
    if (parser_accept_word(parser, "push"))
        ARRAY_PUSH(parser->checker.arena, &parser->saved_packs, parser->pack);
    else if (parser_accept_word(parser, "pop") && parser->saved_packs.count)
        parser->pack = ARRAY_POP(&parser->saved_packs);
    else if (parser_at(parser, TOKEN_RPAREN))
        parser->pack = 0;
    parser_accept(parser, TOKEN_COMMA);
    if (parser_at(parser, TOKEN_RPAREN))
        return;
    uint64_t pack =
        parser_at(parser, TOKEN_NUMBER) ? parse_count(parser, "the packing") : UINT64_MAX;
    if (pack > MAX_PACK || (pack && !is_power_of_two(pack)))
        warn_malformed(parser, "pack");
    else
        parser->pack = (uint32_t)pack;
}

/* Options such as `unroll(full) vectorize(enable)`. */
static uint16_t parse_loop_options(Parser *parser)
{
    uint16_t unroll = 0;
    while (parser_at(parser, TOKEN_IDENTIFIER)) {
        const char *option = parser_expect_identifier(parser)->chars;
        parser_expect(parser, TOKEN_LPAREN);
        if (strcmp(option, "unroll_count") == 0)
            unroll = parse_unroll_count(parser);
        else if (strcmp(option, "unroll") == 0)
            unroll = parser_accept_word(parser, "disable") ? 1 : IR_UNROLL_FULLY;
        parser_skip_arguments(parser);
        parser_advance(parser);
    }
    return unroll;
}

static uint16_t obey(Parser *parser)
{
    if (parser_accept_word(parser, "unroll"))
        return parser_at(parser, TOKEN_PRAGMA_END) ? IR_UNROLL_FULLY : parse_unroll_count(parser);
    if (parser_accept_word(parser, "nounroll"))
        return 1;
    if (parser_accept_word(parser, "clang") && parser_accept_word(parser, "loop"))
        return parse_loop_options(parser);
    if (parser_accept_word(parser, "pack")) {
        parse_pack(parser);
    } else if (parser_accept_word(parser, "OPENCL") || parser_accept_word(parser, "STDC")) {
        if (parser_accept_word(parser, "EXTENSION"))
            parse_extension(parser);
        else if (parser_accept_word(parser, "FP_CONTRACT"))
            parse_contraction(parser);
    }
    return 0;
}

uint16_t parse_pragma(Parser *parser)
{
    parser_advance(parser);
    uint16_t unroll = obey(parser);
    while (!parser_accept(parser, TOKEN_PRAGMA_END) && !parser_at(parser, TOKEN_END))
        parser_advance(parser);
    return unroll;
}
