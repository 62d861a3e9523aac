/* printf: reads the format, and makes each argument what its conversion will print. */
#include "front/clc/check/checker.h"

typedef struct Specifier {
    char letter;
    unsigned components;
    unsigned bytes; /* of a component, as the length modifier says; 0 without one */
} Specifier;

/* The text of a string literal, or of a constant array that one initialises; else null. */
static const char *literal_text(const Expr *pointer)
{
    if (pointer->kind != EXPR_ADDRESS)
        return NULL;
    const Expr *array = pointer->left;
    if (array->kind == EXPR_VARIABLE && array->type->space == IR_SPACE_CONSTANT)
        array = array->symbol->initializer;
    bool is_text =
        array && array->kind == EXPR_STRING && memchr(array->chars, 0, array->type->size);
    return is_text ? array->chars : NULL;
}

static unsigned read_length_modifier(const char **at)
{
    static const struct {
        char text[3];
        uint8_t bytes;
    } modifiers[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}};
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        size_t length = strlen(modifiers[i].text);
        if (strncmp(*at, modifiers[i].text, length) == 0) {
            *at += length;
            return modifiers[i].bytes;
        }
    }
    return 0;
}

/* `*at` is just past the percent sign. */
static Specifier read_specifier(Checker *checker, const char **at, SourceLoc loc)
{
    static const char digits[] = "0123456789";
    const char *start = *at, *next = start + strspn(start, "-+ #0");
    next += strspn(next, digits);
    if (*next == '.')
        next += 1 + strspn(next + 1, digits);
    Specifier specifier = {.components = 1};
    bool is_vector = *next == 'v';
    if (is_vector) {
        specifier.components = 0;
        for (next++; *next >= '0' && *next <= '9' && specifier.components < IR_MAX_WIDTH; next++)
            specifier.components = 10 * specifier.components + (unsigned)(*next - '0');
    }
    specifier.bytes = read_length_modifier(&next);
    specifier.letter = *next;
    if (!*next || !strchr(is_vector ? "diouxXfFeEgGaA" : "diouxXfFeEgGaAcsp", *next) ||
        (is_vector && !is_vector_length(specifier.components)))
        CHECK_FAIL(checker, loc, "invalid conversion '%%%.*s' in a format", (int)(next - start + 1),
                   start);
    *at = next + 1;
    return specifier;
}

static Expr *printed_value(Checker *checker, Specifier specifier, const Argument *arg)
{
    Type *type = arg->value->type;
    if (specifier.letter == 'p' && type->kind == TYPE_POINTER)
        return arg->value;
    bool wants_float = strchr("fFeEgGaA", specifier.letter);
    if (!type_is_arithmetic(type) || type->components != specifier.components ||
        (type->kind == TYPE_VECTOR && wants_float != scalar_is_float(type->scalar)))
        CHECK_FAIL(checker, arg->loc, "the format's '%c' conversion cannot print '%s'",
                   specifier.letter, checker_text(checker, type));

    bool fits = !specifier.bytes || type->size == specifier.bytes * align_up(type->components, 2);
    if (type->kind == TYPE_SCALAR) {
        ScalarKind kind = wants_float ? SCALAR_F64 : specifier.bytes == 8 ? SCALAR_I64 : SCALAR_I32;
        /* It prints the same as a double would, and not every target has those. */
        if (wants_float && type->scalar != SCALAR_F64)
            kind = SCALAR_F32;
        Type *passed = checker_scalar(checker, kind);
        fits = wants_float == scalar_is_float(type->scalar) &&
               (wants_float || check_promoted_type(checker, type)->size == passed->size);
        type = passed;
    }
    if (!fits)
        CHECK_WARN(checker, arg->loc, "the format's '%c' conversion does not match '%s'",
                   specifier.letter, checker_text(checker, arg->value->type));
    return check_convert(checker, arg->value, type, arg->loc);
}

static IrPrintfArg add_argument(Checker *checker, Expr *call, Specifier specifier,
                                const Argument *arg)
{
    if (specifier.letter == 's') {
        const char *text = literal_text(arg->value);
        if (!text)
            CHECK_FAIL(checker, arg->loc, "the argument for '%%s' must be a string literal");
        return (IrPrintfArg){.string = text};
    }
    Expr *value = printed_value(checker, specifier, arg);
    call->operands[call->count++] = value;
    return (IrPrintfArg){.type = type_to_ir(value->type), .components = value->type->components};
}

Expr *check_printf(Checker *checker, const Argument *args, uint32_t count, SourceLoc loc)
{
    IrPrintfFormat *format = ARENA_NEW(checker->arena, IrPrintfFormat);
    format->text = count ? literal_text(args[0].value) : NULL;
    if (!format->text)
        CHECK_FAIL(checker, count ? args[0].loc : loc, "printf's format must be a string literal");
    Expr *call =
        expr_with_operands(checker, EXPR_PRINTF, checker_scalar(checker, SCALAR_I32), loc, count);
    call->format = format;

    uint32_t next = 1;
    for (const char *at = strchr(format->text, '%'); at; at = strchr(at, '%')) {
        if (*++at == '%') {
            at++;
            continue;
        }
        Specifier specifier = read_specifier(checker, &at, args[0].loc);
        if (next == count)
            CHECK_FAIL(checker, args[0].loc, "the format has more conversions than arguments");
        IrPrintfArg arg = add_argument(checker, call, specifier, &args[next++]);
        ARRAY_PUSH(checker->arena, &format->args, arg);
    }
    if (next < count)
        CHECK_WARN(checker, args[next].loc, "the format does not use this argument");
    for (; next < count; next++)
        call->operands[call->count++] =
            check_convert(checker, args[next].value, checker_scalar(checker, SCALAR_NONE), loc);
    return call;
}
