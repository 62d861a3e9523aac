/* Reads algebra.rules, whose head comment gives the syntax. */
#include "ir/rules/table.h"

#include <ctype.h>
#include <stdlib.h>

const Operation operations[IR_OP_COUNT] = {
#define IR_OP(name, text, arguments, properties) {"IR_" #name, text, arguments, properties},
#include "ir/ops.def"
#undef IR_OP
};

typedef struct Reader {
    const char *at;
    unsigned line;
} Reader;

void rule_error(unsigned line, const char *message)
{
    fprintf(stderr, "algebra.rules:%u: error: %s\n", line, message);
    exit(EXIT_FAILURE);
}

static bool accept(Reader *reader, const char *text)
{
    reader->at += strspn(reader->at, " \n");
    size_t length = strlen(text);
    if (strncmp(reader->at, text, length) != 0 ||
        (isalnum(text[length - 1]) && (isalnum(reader->at[length]) || reader->at[length] == '_')))
        return false;
    reader->at += length;
    return true;
}

static void expect(Reader *reader, const char *text)
{
    if (!accept(reader, text))
        rule_error(reader->line, "malformed rule");
}

static void read_braces(Reader *reader, char *text)
{
    int length = (int)strcspn(reader->at, "}");
    snprintf(text, LONGEST_LINE, "%.*s", length, reader->at);
    reader->at += length;
    expect(reader, "}");
}

static void read_suffixes(Reader *reader, Node *node)
{
    static const char *const types[] = {":1", ":8", ":16", ":32", ":64"};
    static const struct {
        const char *text;
        IrFlag flag;
    } flags[] = {{".nsw", IR_NO_SIGNED_WRAP},
                 {".nuw", IR_NO_UNSIGNED_WRAP},
                 {".fast", IR_FAST},
                 {".contract", IR_CONTRACT}};
    for (unsigned i = 0; i < COUNT_OF(types); i++)
        if (accept(reader, types[i]))
            node->shape.type = IR_B1 + i;
    if (accept(reader, ":"))
        node->type_of = *reader->at++;
    for (unsigned i = 0; i < COUNT_OF(flags); i++)
        if (accept(reader, flags[i].text))
            node->shape.flags |= flags[i].flag;
    if (accept(reader, "'"))
        snprintf(node->text, sizeof node->text, "flags");
    else if (accept(reader, ".{"))
        read_braces(reader, node->text);
}

static void read_leaf(Reader *reader, Node *node)
{
    RuleNode *shape = &node->shape;
    if (accept(reader, "{")) {
        shape->kind = RULE_COMPUTED;
        read_braces(reader, node->text);
    } else if (isalpha(*reader->at)) {
        shape->letter = *reader->at++;
        shape->kind = isupper(shape->letter) ? RULE_CONSTANT : RULE_VALUE;
    } else {
        char *end;
        shape->number = strtod(reader->at, &end);
        if (end == reader->at)
            rule_error(reader->line, "expected an operation, a letter or a constant");
        snprintf(node->text, sizeof node->text, "%.*s", (int)(end - reader->at), reader->at);
        shape->kind = strchr(node->text, '.') ? RULE_FLOAT : RULE_INTEGER;
        reader->at = end;
    }
}

static unsigned read_node(Reader *reader, Tree *tree)
{
    if (tree->count == RULE_MOST_NODES)
        rule_error(reader->line, "too many operations");
    unsigned index = tree->count++;
    Node *node = &tree->nodes[index];
    reader->at += strspn(reader->at, " ");
    if (islower(reader->at[0]) && reader->at[1] == '=') {
        node->shape.alias = reader->at[0];
        reader->at += 2;
    }
    for (IrOp op = IR_UNDEF; op < IR_OP_COUNT && !node->shape.op; op++)
        if (accept(reader, operations[op].name))
            node->shape.op = op;
    if (!node->shape.op)
        read_leaf(reader, node);
    read_suffixes(reader, node);
    int arg_count = operations[node->shape.op].arg_count;
    for (int i = 0; i < arg_count; i++) {
        expect(reader, i ? "," : "(");
        node->shape.args[i] = read_node(reader, tree);
    }
    if (arg_count)
        expect(reader, ")");
    return index;
}

static void read_rule(Reader reader, Table *table)
{
    Rule *rule = calloc(1, sizeof *rule);
    if (!rule || table->count == MOST_RULES)
        rule_error(reader.line, "too many rules");
    table->rules[table->count++] = rule;
    rule->line = reader.line;
    read_node(&reader, &rule->pattern);
    expect(&reader, "->");
    read_node(&reader, &rule->replacement);
    if (accept(&reader, "if"))
        snprintf(rule->condition, sizeof rule->condition, "%s", reader.at);
    else if (*reader.at)
        rule_error(reader.line, "expected 'if' or the end of the line");
}

/* Copies the line with one choice from each [a|b|c], and the first bracket's for each $. Returns
 * whether there is a further choice. */
static bool choose(const char *line, unsigned number, unsigned choice, char *out)
{
    const char *first = "";
    int first_length = 0, size = 0;
    bool more = false;
    for (const char *at = line; *at && size < LONGEST_LINE; at++) {
        const char *piece = *at == '$' ? first : at;
        int length = *at == '$' ? first_length : 1;
        if (*at == '[') {
            for (unsigned i = 0; i < choice; i++)
                if (*(at += 1 + strcspn(at + 1, "|]")) != '|')
                    rule_error(number, "the brackets have unequal numbers of choices");
            piece = at + 1;
            length = (int)strcspn(piece, "|]");
            more |= piece[length] == '|';
            if (!(at = strchr(piece, ']')))
                rule_error(number, "a bracket isn't closed");
            if (!first_length) {
                first = piece;
                first_length = length;
            }
        }
        size += snprintf(out + size, LONGEST_LINE - size, "%.*s", length, piece);
    }
    if (size >= LONGEST_LINE)
        rule_error(number, "the line is too long");
    return more;
}

void read_rules(FILE *file, Table *table)
{
    char line[LONGEST_LINE], chosen[LONGEST_LINE];
    for (unsigned number = 1; fgets(line, sizeof line, file); number++) {
        line[strcspn(line, "#\n")] = '\0';
        bool more = line[strspn(line, " ")];
        for (unsigned choice = 0; more; choice++) {
            more = choose(line, number, choice, chosen);
            read_rule((Reader){chosen, number}, table);
        }
    }
}
