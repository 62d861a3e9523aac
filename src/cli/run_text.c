/* Numbers in .txt and .csv files, row by row. Fields are separated by commas, semicolons or white
 * space; a heading, comments and empty rows are passed over. What could be read in two ways is an
 * error. */
#include "cli/run_data.h"

#include <ctype.h>

#define BLANKS " \t\r\f\v"

typedef struct TextReader {
    Command *command;
    const char *name;
    uint32_t line;
    bool has_decimal_commas; /* as a file with semicolons does */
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
        if (comma && !strchr(word, '.'))
            *comma = '.';
        if (*word) {
            ARRAY_PUSH(reader->command->arena, &reader->fields, (Field){word, reader->line});
            count++;
        }
    }
    return count;
}

/* Words alone: with a number among them it may be a row with a slip in it. */
static bool is_heading(const Fields *fields)
{
    Number number;
    ARRAY_FOREACH (const Field, field, fields)
        if (number_parse(field->text, &number))
            return false;
    const char *first = fields->items->text;
    return isalpha((unsigned char)first[*first == '"']);
}

static void skip_heading(TextReader *reader)
{
    if (reader->fields.count == 1)
        diagnose(&reader->command->job->diagnostics, SEVERITY_WARNING, NO_LOC,
                 "%s:%u: '%.40s' is taken as a heading", reader->name, reader->line,
                 reader->fields.items->text);
    reader->fields.count = 0;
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

static void read_line(TextReader *reader, char *line)
{
    uint32_t first = reader->fields.count;
    unsigned cells = 0;
    bool after_empty_cell = false, has_gap = false, has_shared_cell = false;
    cut_comment(line);
    for (char *cell; (cell = strsep(&line, reader->has_decimal_commas ? ";" : ","));) {
        unsigned count = split_cell(reader, cell);
        has_gap |= count && after_empty_cell;
        has_shared_cell |= count > 1;
        after_empty_cell |= !count;
        cells += count != 0;
    }
    if (!first && reader->fields.count && is_heading(&reader->fields))
        skip_heading(reader);
    else if (has_gap)
        refuse(reader, "a cell is empty");
    else if (has_shared_cell && cells > 1)
        refuse(reader, "the row mixes two separators; use one, and a point for decimals");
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
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (memchr(file.bytes, 0, file.size))
        job_fail(command->job, NO_LOC, "%s: not ASCII or UTF-8 text; save it as such", file.name);
    char *text = arena_string(command->arena, file.bytes, file.size);
    text += strncmp(text, byte_order_mark, 3) ? 0 : 3;
    TextReader reader = {.command = command,
                         .name = file.name,
                         .has_decimal_commas = has_semicolons_between_numbers(text)};
    const char *line_end = strchr(text, '\n') ? "\n" : "\r";
    for (char *line; (line = strsep(&text, line_end));) {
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
