/* -E: the tokens as text that lexes to the same tokens, on the lines that they came from. */
#include "front/clc/preprocess/state.h"

/* A longer gap is bridged by a line marker. */
#define MOST_BLANK_LINES 8

typedef struct Printer {
    Preprocessor *pp;
    Buffer *out;
    const char *file; /* and the line, that the output is at */
    uint32_t line;
    bool in_pragma;
    Token previous; /* TOKEN_END at the start of a line */
} Printer;

static void end_line(Printer *printer)
{
    buffer_putc(printer->out, '\n');
    printer->line++;
    printer->previous.kind = TOKEN_END;
}

static void finish_line(Printer *printer)
{
    if (printer->previous.kind != TOKEN_END)
        end_line(printer);
}

static void indent_like_source(Printer *printer, SourceLoc loc)
{
    const Lexer *lexer = &printer->pp->lexer;
    size_t offset = loc - lexer->start_loc, first = offset;
    if (offset >= (size_t)(lexer->end - lexer->start))
        return;
    while (first && (lexer->start[first - 1] == ' ' || lexer->start[first - 1] == '\t'))
        first--;
    buffer_append(printer->out, lexer->start + first, offset - first);
}

static void move_to(Printer *printer, SourceLoc loc)
{
    const char *file = ARRAY_LAST(&printer->pp->open_files).name;
    uint32_t line = pp_line_at(printer->pp, loc);
    /* A macro's body stays on the line of the argument before it. */
    if (file == printer->file && line <= printer->line && printer->previous.kind != TOKEN_END &&
        (line == printer->line || printer->pp->contexts.count))
        return;
    finish_line(printer);
    if (file != printer->file || line - printer->line > MOST_BLANK_LINES) {
        buffer_printf(printer->out, "# %u \"", line);
        append_escaped(printer->out, file, strlen(file));
        buffer_puts(printer->out, "\"\n");
        printer->file = file;
        printer->line = line;
    }
    while (printer->line < line)
        end_line(printer);
    indent_like_source(printer, loc);
}

static bool is_word(Token token)
{
    return token.kind == TOKEN_IDENTIFIER || token.kind == TOKEN_NUMBER;
}

static bool is_symbol(Token token)
{
    return token.kind >= TOKEN_DOT && token.kind != TOKEN_COMMA && token.kind != TOKEN_SEMICOLON;
}

/* Errs towards a space. Digraphs, as in `<` `:>`, go by their first or last character. */
static bool might_join(Token left, Token right)
{
    if (left.kind == TOKEN_PRAGMA || left.kind == TOKEN_OTHER || right.kind == TOKEN_OTHER)
        return true;
    if (left.kind == TOKEN_NUMBER &&
        (right.kind == TOKEN_DOT || right.kind == TOKEN_ELLIPSIS ||
         (is_symbol(right) && strchr("eEpP", left.chars[left.length - 1]))))
        return true;
    if (is_word(right))
        return is_word(left) || (right.kind == TOKEN_NUMBER && left.kind == TOKEN_DOT);
    return is_symbol(left) && (is_symbol(right) || right.length == 2);
}

static void print_token(Printer *printer, Token token)
{
    if (token.kind == TOKEN_PRAGMA_END) {
        printer->in_pragma = false;
        end_line(printer);
        return;
    }
    if (token.kind == TOKEN_PRAGMA)
        finish_line(printer);
    if (!printer->in_pragma)
        move_to(printer, token.loc);
    if (printer->previous.kind != TOKEN_END &&
        ((token.flags & TOKEN_AFTER_SPACE) || might_join(printer->previous, token)))
        buffer_putc(printer->out, ' ');
    if (token.kind == TOKEN_PRAGMA) {
        printer->in_pragma = true;
        buffer_puts(printer->out, "#pragma");
    } else {
        Spelling spelling = token_spelling(token);
        buffer_append(printer->out, spelling.chars, spelling.length);
    }
    printer->previous = token;
}

void clc_preprocess(Job *job, const ClcInput *input, Buffer *out)
{
    Printer printer = {.pp = preprocessor_create(job, input), .out = out};
    printer.pp->keeps_every_pragma = true;
    for (Token token; (token = preprocessor_next(printer.pp)).kind != TOKEN_END;)
        print_token(&printer, token);
    finish_line(&printer);
}
