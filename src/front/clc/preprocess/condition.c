/* The expression of #if and #elif, by precedence climbing in 64 bits. */
#include "front/clc/preprocess/state.h"

typedef struct Value {
    uint64_t bits;
    bool is_unsigned;
} Value;

typedef struct Evaluator {
    Preprocessor *pp;
    Token token;
    unsigned unevaluated; /* how many short-circuited operands we are in */
    unsigned depth;
} Evaluator;

static Value expression(Evaluator *evaluator);

static Token advance(Evaluator *evaluator)
{
    Token passed = evaluator->token;
    evaluator->token = preprocessor_next(evaluator->pp);
    return passed;
}

static _Noreturn void fail(const Evaluator *evaluator, Token token, const char *problem)
{
    job_fail(evaluator->pp->job, token.loc, "%s in preprocessor condition", problem);
}

static void expect(Evaluator *evaluator, TokenKind kind, const char *problem)
{
    if (evaluator->token.kind != kind)
        fail(evaluator, evaluator->token, problem);
    advance(evaluator);
}

static Value truth(bool holds)
{
    return (Value){.bits = holds};
}

static Value number(const Evaluator *evaluator, Token token)
{
    const char *at = token.chars, *end = at + token.length;
    unsigned base = *at == '0' ? 8 : 10;
    if (base == 8 && token.length > 2 && ((at[1] | 0x20) == 'x' || (at[1] | 0x20) == 'b')) {
        base = (at[1] | 0x20) == 'x' ? 16 : 2;
        at += 2;
    }
    Value value = {0};
    const char *digits = at;
    for (; at < end && digit_value(*at) < base; at++)
        if (__builtin_mul_overflow(value.bits, base, &value.bits) ||
            __builtin_add_overflow(value.bits, digit_value(*at), &value.bits))
            fail(evaluator, token, "integer too large");
    bool has_digits = at != digits;
    unsigned unsigned_marks = 0, long_marks = 0;
    for (; at < end && ((*at | 0x20) == 'u' || (*at | 0x20) == 'l'); at++)
        ++*((*at | 0x20) == 'u' ? &unsigned_marks : &long_marks);
    if (at != end || !has_digits || unsigned_marks > 1 || long_marks > 2)
        fail(evaluator, token, "number that is not an integer");
    value.is_unsigned = unsigned_marks || value.bits > INT64_MAX;
    return value;
}

static Value character(const Evaluator *evaluator, Token token)
{
    uint64_t bits = 0;
    unsigned count = 0;
    for (const char *at = token.chars + 1; at < token.chars + token.length - 1; count++)
        bits = bits << 8 | literal_next_character(evaluator->pp->job, token.loc, &at);
    if (!count)
        fail(evaluator, token, "empty character constant");
    return (Value){.bits = (uint64_t)sign_extend(bits, count == 1 ? 8 : 32)};
}

static Value defined_operand(const Evaluator *evaluator)
{
    Token name = pp_next_unexpanded(evaluator->pp);
    bool parenthesised = name.kind == TOKEN_LPAREN;
    if (parenthesised)
        name = pp_next_unexpanded(evaluator->pp);
    if (name.kind != TOKEN_IDENTIFIER)
        fail(evaluator, name, "'defined' without a name");
    if (parenthesised && pp_next_unexpanded(evaluator->pp).kind != TOKEN_RPAREN)
        fail(evaluator, name, "missing ')' after 'defined'");
    return truth(name.identifier->macro);
}

static Value name_value(Evaluator *evaluator)
{
    Token name = evaluator->token;
    /* `true` is a keyword of OpenCL C, and the specification has it expand to 1. */
    Value value = IDENTIFIER_IS(name.identifier, "defined")
                      ? defined_operand(evaluator)
                      : truth(IDENTIFIER_IS(name.identifier, "true"));
    advance(evaluator);
    if (evaluator->token.kind == TOKEN_LPAREN)
        job_fail(evaluator->pp->job, name.loc, "function-like macro '%s' is not defined",
                 name.identifier->chars);
    return value;
}

static Value nested(Evaluator *evaluator, Value (*read)(Evaluator *evaluator))
{
    job_check_depth(evaluator->pp->job, evaluator->token.loc, ++evaluator->depth,
                    "preprocessor conditions");
    Value value = read(evaluator);
    evaluator->depth--;
    return value;
}

static Value unary(Evaluator *evaluator)
{
    if (evaluator->token.kind == TOKEN_IDENTIFIER)
        return name_value(evaluator);
    Token token = advance(evaluator);
    Value value;
    switch (token.kind) {
    case TOKEN_NUMBER:
        return number(evaluator, token);
    case TOKEN_CHARACTER:
        return character(evaluator, token);
    case TOKEN_LPAREN:
        value = nested(evaluator, expression);
        expect(evaluator, TOKEN_RPAREN, "missing ')'");
        return value;
    case TOKEN_PLUS:
        return nested(evaluator, unary);
    case TOKEN_MINUS:
    case TOKEN_TILDE:
        value = nested(evaluator, unary);
        value.bits = ~value.bits + (token.kind == TOKEN_MINUS);
        return value;
    case TOKEN_BANG:
        return truth(!nested(evaluator, unary).bits);
    default:
        fail(evaluator, token, "expected a value");
    }
}

static uint64_t divide(const Evaluator *evaluator, Token op, uint64_t a, uint64_t b,
                       bool is_unsigned)
{
    bool wants_quotient = op.kind == TOKEN_SLASH;
    if (!b && !evaluator->unevaluated)
        fail(evaluator, op, "division by zero");
    if (!b)
        return 0;
    if (is_unsigned)
        return wants_quotient ? a / b : a % b;
    if (b == UINT64_MAX)
        return wants_quotient ? -a : 0;
    return (uint64_t)(wants_quotient ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b);
}

static Value shift(TokenKind kind, Value value, uint64_t count)
{
    if (kind == TOKEN_SHL)
        value.bits = count < 64 ? value.bits << count : 0;
    else if (value.is_unsigned)
        value.bits = count < 64 ? value.bits >> count : 0;
    else
        value.bits = (uint64_t)((int64_t)value.bits >> MIN(count, 63));
    return value;
}

static Value apply(const Evaluator *evaluator, Token op, Value left, Value right)
{
    uint64_t a = left.bits, b = right.bits;
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    bool less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    switch (op.kind) {
    case TOKEN_STAR:
        return (Value){a * b, is_unsigned};
    case TOKEN_PLUS:
        return (Value){a + b, is_unsigned};
    case TOKEN_MINUS:
        return (Value){a - b, is_unsigned};
    case TOKEN_AMP:
        return (Value){a & b, is_unsigned};
    case TOKEN_CARET:
        return (Value){a ^ b, is_unsigned};
    case TOKEN_PIPE:
        return (Value){a | b, is_unsigned};
    case TOKEN_SHL:
    case TOKEN_SHR:
        return shift(op.kind, left, b);
    case TOKEN_LT:
        return truth(less);
    case TOKEN_GT:
        return truth(!less && a != b);
    case TOKEN_LE:
        return truth(less || a == b);
    case TOKEN_GE:
        return truth(!less);
    case TOKEN_EQ:
        return truth(a == b);
    case TOKEN_NE:
        return truth(a != b);
    case TOKEN_AND:
        return truth(a && b);
    case TOKEN_OR:
        return truth(a || b);
    default:
        return (Value){divide(evaluator, op, a, b, is_unsigned), is_unsigned};
    }
}

static Value binary(Evaluator *evaluator, unsigned loosest)
{
    static const uint8_t precedences[TOKEN_KIND_COUNT] = {
        [TOKEN_OR] = 1,     [TOKEN_AND] = 2,      [TOKEN_PIPE] = 3,  [TOKEN_CARET] = 4,
        [TOKEN_AMP] = 5,    [TOKEN_EQ] = 6,       [TOKEN_NE] = 6,    [TOKEN_LT] = 7,
        [TOKEN_GT] = 7,     [TOKEN_LE] = 7,       [TOKEN_GE] = 7,    [TOKEN_SHL] = 8,
        [TOKEN_SHR] = 8,    [TOKEN_PLUS] = 9,     [TOKEN_MINUS] = 9, [TOKEN_STAR] = 10,
        [TOKEN_SLASH] = 10, [TOKEN_PERCENT] = 10,
    };
    Value left = unary(evaluator);
    while (precedences[evaluator->token.kind] >= loosest) {
        Token op = advance(evaluator);
        bool is_decided = op.kind == (left.bits ? TOKEN_OR : TOKEN_AND);
        evaluator->unevaluated += is_decided;
        Value right = binary(evaluator, precedences[op.kind] + 1U);
        evaluator->unevaluated -= is_decided;
        left = apply(evaluator, op, left, right);
    }
    return left;
}

static Value conditional(Evaluator *evaluator)
{
    Value condition = binary(evaluator, 1);
    if (evaluator->token.kind != TOKEN_QUESTION)
        return condition;
    advance(evaluator);
    unsigned outer = evaluator->unevaluated;
    evaluator->unevaluated = outer + !condition.bits;
    Value if_true = nested(evaluator, expression);
    expect(evaluator, TOKEN_COLON, "missing ':'");
    evaluator->unevaluated = outer + !!condition.bits;
    Value if_false = nested(evaluator, conditional);
    evaluator->unevaluated = outer;
    return (Value){condition.bits ? if_true.bits : if_false.bits,
                   if_true.is_unsigned || if_false.is_unsigned};
}

static Value expression(Evaluator *evaluator)
{
    Value value = conditional(evaluator);
    while (evaluator->token.kind == TOKEN_COMMA) {
        advance(evaluator);
        value = conditional(evaluator);
    }
    return value;
}

bool pp_evaluate_condition(Preprocessor *pp, SourceLoc loc)
{
    TokenList *line = pp_read_line(pp, &pp->lexer);
    pp_isolate(pp, line->items, line->count, line->count ? ARRAY_LAST(line).loc : loc);
    Evaluator evaluator = {.pp = pp, .token = preprocessor_next(pp)};
    Value value = expression(&evaluator);
    expect(&evaluator, TOKEN_END, "expected an operator");
    pp_end_isolation(pp);
    pp_return_list(pp, line);
    return value.bits;
}
