/* Numbers in .txt, .csv and .tsv files, row by row. Fields are separated by commas, semicolons or
 * white space; a heading, comments and empty rows are passed over. What could be read in two ways
 * is an error. */
#include "base/encoding.h"
#include "cli/run_data.h"

#include <ctype.h>
#include <strings.h>

#define BLANKS " \t\f\v"

typedef struct Row {
    uint32_t line;
    unsigned cells, filled;
} Row;

typedef struct TextReader {
    Command *command;
    const char *name;
    uint32_t line;
    bool has_decimal_commas; /* as a file with semicolons does */
    bool has_seen_point, has_seen_comma;
    Row previous; /* that had numbers */
    Fields fields;
} TextReader;

static _Noreturn void refuse(const TextReader *reader, const char *reason)
{
    job_fail(reader->command->job, NO_LOC, "%s:%u: %s", reader->name, reader->line, reason);
}

static char *without_quotes(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || text[0] != '"' || text[length - 1] != '"')
        return text;
    text[length - 1] = 0;
    return text + 1;
}

/* Gives the number of fields in the cell. */
static unsigned split_cell(TextReader *reader, char *cell)
{
    unsigned count = 0;
    for (char *rest, *word = strtok_r(cell, BLANKS, &rest); word;
         word = strtok_r(NULL, BLANKS, &rest)) {
        word = without_quotes(word);
        char *comma = strchr(word, ',');
        bool has_point = strchr(word, '.');
        reader->has_seen_comma |= comma != NULL;
        reader->has_seen_point |= has_point;
        if (comma && !has_point)
            *comma = '.';
        if (*word) {
            ARRAY_PUSH(reader->command->arena, &reader->fields, (Field){word, reader->line});
            count++;
        }
    }
    return count;
}

static bool stands_for_no_value(const char *word)
{
    return !strcasecmp(word, "n/a") || !strcasecmp(word, "na") || !strcasecmp(word, "null") ||
           !strcasecmp(word, "none");
}

/* Beyond ASCII, all but UTF-8's blocks of signs and of full-width digits count as letters. */
static bool starts_with_letter(const char *word)
{
    unsigned char first = (unsigned char)word[*word == '"'];
    return isalpha(first) || (first > 0xc2 && first != 0xe2 && first != 0xef);
}

/* Words alone: with a number among them it may be a row with a slip in it. */
static bool is_heading(const Fields *fields)
{
    Number number;
    ARRAY_FOREACH (const Field, field, fields)
        if (number_parse(field->text, &number))
            return false;
    return starts_with_letter(fields->items->text) && !stands_for_no_value(fields->items->text);
}

static void skip_heading(TextReader *reader)
{
    if (reader->fields.count == 1)
        diagnose(&reader->command->job->diagnostics, SEVERITY_WARNING, NO_LOC,
                 "%s:%u: '%.40s' is taken as a heading", reader->name, reader->line,
                 reader->fields.items->text);
    reader->fields.count = 0;
    reader->has_seen_comma = reader->has_seen_point = false;
}

/* A spreadsheet's #N/A, #DIV/0! or #NAME? is no comment. */
static void cut_comment(char *line)
{
    char *mark = line + strcspn(line, "#");
    const char *end = mark + strspn(mark, "#/0ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    bool is_error = !strncmp(mark, "#N/A", 4) || (end > mark + 1 && (*end == '!' || *end == '?'));
    if (!is_error)
        *mark = 0;
}

/* A separator may end every row, but a row as wide as its neighbour must be as full. */
static void check_last_cells(TextReader *reader, Row row)
{
    Row previous = reader->previous;
    if (row.cells == previous.cells && row.filled != previous.filled) {
        reader->line = row.filled < previous.filled ? row.line : previous.line;
        refuse(reader, "a cell is empty");
    }
    reader->previous = row;
}

static void read_line(TextReader *reader, char *line)
{
    uint32_t first = reader->fields.count;
    Row row = {.line = reader->line};
    bool has_gap = false, has_shared_cell = false, has_split_quote = false;
    cut_comment(line);
    for (char *cell; (cell = strsep(&line, reader->has_decimal_commas ? ";" : ",")); row.cells++) {
        has_split_quote |= strchr(cell, '"') && strchr(cell, '"') == strrchr(cell, '"');
        unsigned count = split_cell(reader, cell);
        has_gap |= count && row.filled < row.cells;
        has_shared_cell |= count > 1;
        row.filled += count != 0;
    }
    if (!row.filled)
        return;
    bool is_words = !first && is_heading(&reader->fields);
    if (has_gap)
        refuse(reader, is_words ? "a column has no heading; if it is an index, save without it"
                                : "a cell is empty");
    if (is_words)
        skip_heading(reader);
    else if (has_split_quote || (reader->has_seen_comma && reader->has_seen_point))
        refuse(reader, "a comma in a number may mark decimals or thousands; save the numbers with "
                       "a point for decimals and no other mark");
    else if (has_shared_cell && row.filled > 1)
        refuse(reader, "the row mixes two separators; use one, and a point for decimals");
    else
        check_last_cells(reader, row);
}

static bool has_semicolons_between_numbers(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '#')
            at += strcspn(at, "\n") - 1;
        else if (*at == ';')
            return true;
    }
    return false;
}

void data_read_text(Command *command, InputFile file, Data *data)
{
    text_decode(command->arena, file.name, &file.bytes, &file.size);
    if (memchr(file.bytes, 0, file.size))
        job_fail(command->job, NO_LOC, "%s: not text in UTF-8 or UTF-16; save it as such",
                 file.name);
    char *text = arena_string(command->arena, file.bytes, file.size);
    TextReader reader = {.command = command,
                         .name = file.name,
                         .has_decimal_commas = has_semicolons_between_numbers(text)};
    for (char *line; (line = strsep(&text, "\n"));) {
        reader.line++;
        read_line(&reader, line);
    }
    if (!reader.fields.count)
        job_fail(command->job, NO_LOC, "%s: there are no numbers in the file", file.name);
    const Field *bad = data_append_fields(data, &reader.fields, sizeof(int32_t));
    if (bad)
        job_fail(command->job, NO_LOC, "%s:%u: '%.40s' is not a number of type %s", file.name,
                 bad->line, bad->text, scalar_name(data->element));
}
