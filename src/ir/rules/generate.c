/* The build's tool that turns algebra.rules into C: `generate RULES MATCHERS PATTERNS`.
 *
 * MATCHERS, which rules.c includes, has a function for each rule and the tables that pick
 * candidates. In a function, node N of the pattern is the value vN and the instruction iN, and node
 * N of the replacement is rN. Each commutative operation opens a loop over its two orders, so that
 * `continue` backtracks. PATTERNS is for the tests. */
#include "ir/rules/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static const char *const type_names[] = {"", "IR_B1", "IR_B8", "IR_B16", "IR_B32", "IR_B64"};

typedef struct Writer {
    FILE *out;
    const Rule *rule;
    unsigned loops;
    unsigned bound[128]; /* by letter, the node that it stands for */
} Writer;

static bool is_constant(const Node *node)
{
    return node->shape.kind >= RULE_CONSTANT;
}

static bool is_name_character(char c)
{
    return isalnum(c) || c == '_';
}

static bool is_value_letter(const char *text)
{
    return islower(text[0]) && !is_name_character(text[1]);
}

/* Copies C. The match's fields get their prefix, and a call that starts with a value gets the
 * match.
 */
static void write_c(FILE *out, const char *text)
{
    static const char *const fields[] = {"bits", "mask", "sign", "flags"};
    while (*text) {
        int length = 0;
        while (is_name_character(text[length]))
            length++;
        for (unsigned i = 0; i < COUNT_OF(fields); i++)
            if (strlen(fields[i]) == (size_t)length && strncmp(fields[i], text, length) == 0)
                fputs("match->", out);
        bool takes_match = length && text[length] == '(' && is_value_letter(text + length + 1);
        length += !length || takes_match;
        fprintf(out, "%.*s%s", length, text, takes_match ? "match, " : "");
        text += length;
    }
}

static bool is_tested(const Rule *rule, const Node *leaf)
{
    for (unsigned i = 0; i < rule->pattern.count; i++)
        if (&rule->pattern.nodes[i] != leaf &&
            rule->pattern.nodes[i].shape.letter == leaf->shape.letter)
            return true;
    for (const char *at = rule->condition; *at; at++)
        if (at[1] == leaf->shape.letter && !is_name_character(at[0]) && is_value_letter(at + 1))
            return true;
    return leaf->shape.type;
}

/* Whether the other order of a node's first two arguments could match where this one doesn't. */
static bool tries_both_orders(const Rule *rule, const Node *node)
{
    if (!(operations[node->shape.op].properties & IR_COMMUTATIVE))
        return false;
    const Node *first = &rule->pattern.nodes[node->shape.args[0]];
    const Node *second = &rule->pattern.nodes[node->shape.args[1]];
    if (first->shape.kind != RULE_VALUE || second->shape.kind != RULE_VALUE)
        return !is_constant(second);
    return first->shape.letter != second->shape.letter &&
           (is_tested(rule, first) || is_tested(rule, second));
}

static bool is_count(IrOp op, int position)
{
    return ir_takes_count(op) && position == operations[op].arg_count - 1;
}

/* `shift` is the node whose count this is, or -1. */
static void bind(Writer *writer, char letter, unsigned index, int shift)
{
    if (!letter)
        return;
    unsigned *bound = &writer->bound[(int)letter];
    if (*bound)
        fprintf(writer->out, "    if (v%u != v%u) continue;\n", index, *bound);
    else if (islower(letter))
        fprintf(writer->out, "    IrValue %c = v%u;\n", letter, index);
    else if (shift < 0)
        fprintf(writer->out, "    uint64_t %c = i%u->bits;\n", letter, index);
    else
        fprintf(writer->out, "    uint64_t %c = i%u->bits & (ir_type_bits(i%d->type) - 1);\n",
                letter, index, shift);
    *bound = index;
}

static void write_tests(const Writer *writer, unsigned index)
{
    FILE *out = writer->out;
    const Node *node = &writer->rule->pattern.nodes[index];
    const RuleNode *shape = &node->shape;
    if (shape->kind == RULE_COMPUTED)
        rule_error(writer->rule->line, "a pattern can't compute a constant");
    if (index && shape->kind != RULE_VALUE)
        fprintf(out, "    if (i%u->op != %s) continue;\n", index,
                operations[is_constant(node) ? IR_CONST : shape->op].constant);
    if (shape->type)
        fprintf(out, "    if (i%u->type != %s) continue;\n", index, type_names[shape->type]);
    if (shape->flags)
        fprintf(out, "    if (~i%u->flags & %u) continue;\n", index, shape->flags);
    if (shape->kind == RULE_INTEGER || shape->kind == RULE_FLOAT)
        fprintf(out, "    if (!is_%s(i%u, %s)) continue;\n",
                shape->kind == RULE_FLOAT ? "float" : "integer", index, node->text);
}

static void write_match(Writer *writer, unsigned index, int shift)
{
    const Node *node = &writer->rule->pattern.nodes[index];
    const RuleNode *shape = &node->shape;
    write_tests(writer, index);
    bind(writer, shape->letter, index, shift);
    bind(writer, shape->alias, index, -1);
    bool swaps = tries_both_orders(writer->rule, node);
    if (swaps) {
        fprintf(writer->out, "    for (int s%u = 0; s%u < 2; s%u++) {\n", index, index, index);
        writer->loops++;
    }
    for (int i = 0; i < operations[shape->op].arg_count; i++) {
        unsigned arg = shape->args[i];
        fprintf(writer->out, "    IrValue v%u = i%u->args[%d", arg, index, i);
        if (swaps && i < 2)
            fprintf(writer->out, " ^ s%u", index);
        fprintf(writer->out, "];\n    const IrInst *i%u = &insts[v%u];\n", arg, arg);
        write_match(writer, arg,
                    is_count(shape->op, i) && shape->op != IR_FLDEXP ? (int)index : -1);
    }
}

static bool needs_a_type(const Node *node)
{
    IrOp op = node->shape.op;
    bool converts = operations[op].properties & IR_CONVERSION && op != IR_PACK && op != IR_HIGH;
    return !node->shape.type && !node->type_of && (is_constant(node) || converts || op == IR_UNDEF);
}

static void write_emit(const Writer *writer, unsigned index, const char *type);

/* Arguments that know their type go first, and lend it to the others. */
static void write_arguments(const Writer *writer, const RuleNode *shape, const char *type)
{
    const Operation *operation = &operations[shape->op];
    char lent[32];
    if (operation->properties & (IR_COMPARISON | IR_CONVERSION))
        type = shape->op == IR_PACK ? "IR_B32" : NULL;
    for (int borrowers = 0; borrowers < 2; borrowers++) {
        for (int i = 0; i < operation->arg_count; i++) {
            if (needs_a_type(&writer->rule->replacement.nodes[shape->args[i]]) != borrowers)
                continue;
            const char *own = is_count(shape->op, i)             ? "IR_B32"
                              : shape->op == IR_SELECT && i == 0 ? "IR_B1"
                                                                 : NULL;
            write_emit(writer, shape->args[i], own ? own : type);
            if (!own && !type) {
                snprintf(lent, sizeof lent, "type_of(match, r%u)", shape->args[i]);
                type = lent;
            }
        }
    }
}

static void write_operation(const Writer *writer, const Node *node, const char *type)
{
    FILE *out = writer->out;
    const RuleNode *shape = &node->shape;
    const Operation *operation = &operations[shape->op];
    if (shape->op == IR_UNDEF) {
        fprintf(out, "ir_undef(match->function, %s)", type);
    } else if (shape->op >= IR_ZEXT && shape->op <= IR_TRUNC) {
        fprintf(out, "ir_resize(match->builder, %s, r%u, %d)", type, shape->args[0],
                shape->op == IR_SEXT);
    } else if (operation->properties & IR_CONVERSION && operation->properties & IR_FLOAT) {
        fprintf(out, "ir_convert(match->builder, %s, %s, r%u)", operation->constant, type,
                shape->args[0]);
    } else {
        fprintf(out, "ir_op_with(match->builder, %s, %u | (", operation->constant, shape->flags);
        write_c(out, *node->text ? node->text : "0");
        fputc(')', out);
        for (int i = 0; i < IR_INLINE_ARGS; i++)
            fprintf(out, i < operation->arg_count ? ", r%u" : ", %u", shape->args[i]);
        fputc(')', out);
    }
}

/* `type` is C for the type that the node must have, or null if nothing says. */
static void write_emit(const Writer *writer, unsigned index, const char *type)
{
    FILE *out = writer->out;
    const Node *node = &writer->rule->replacement.nodes[index];
    const RuleNode *shape = &node->shape;
    char named[32];
    snprintf(named, sizeof named, "type_of(match, %c)", node->type_of);
    if (shape->type || node->type_of)
        type = shape->type ? type_names[shape->type] : named;
    if (!type && needs_a_type(node))
        rule_error(writer->rule->line, "a constant or a conversion needs a type");
    write_arguments(writer, shape, type);

    fprintf(out, "    IrValue r%u = ", index);
    if (shape->kind == RULE_OPERATION) {
        write_operation(writer, node, type);
    } else if (shape->kind == RULE_VALUE) {
        fputc(shape->letter, out);
    } else {
        fprintf(out, "ir_%sconst(match->function, %s, ", shape->kind == RULE_FLOAT ? "float_" : "",
                type);
        write_c(out, shape->letter ? (char[]){shape->letter, '\0'} : node->text);
        fputc(')', out);
    }
    fputs(";\n", out);
}

static void write_rule(FILE *out, const Rule *rule, unsigned number)
{
    Writer writer = {.out = out, .rule = rule};
    fprintf(
        out,
        "\n/* Line %u. */\nRULE rule_%u(Match *match)\n{\n"
        "    const IrInst *insts = match->function->insts.items, *i0 = match->inst;\n    do {\n",
        rule->line, number);
    write_match(&writer, 0, -1);
    if (*rule->condition) {
        fputs("    if (!(", out);
        write_c(out, rule->condition);
        fputs(")) continue;\n", out);
    }
    write_emit(&writer, 0, "match->inst->type");
    fputs("    return r0;\n", out);
    while (writer.loops--)
        fputs("    }\n", out);
    fputs("    } while (0);\n    return 0;\n}\n", out);
}

/* The rules of one operation. */
typedef struct Family {
    Rule *const *rules;
    unsigned count;
} Family;

static Family family_at(const Table *table, unsigned first)
{
    Family family = {&table->rules[first], 0};
    while (first + family.count < table->count &&
           family.rules[family.count]->pattern.nodes[0].shape.op ==
               family.rules[0]->pattern.nodes[0].shape.op)
        family.count++;
    if (family.count > 64)
        rule_error(family.rules[64]->line, "an operation has more than 64 rules");
    return family;
}

static const Node *root_argument(const Rule *rule, int position)
{
    const RuleNode *root = &rule->pattern.nodes[0].shape;
    return position < operations[root->op].arg_count ? &rule->pattern.nodes[root->args[position]]
                                                     : NULL;
}

/* The rules that allow an argument made by `op`. */
static uint64_t allowing(Family family, int position, IrOp op)
{
    uint64_t set = 0;
    for (unsigned i = 0; i < family.count; i++) {
        const Node *arg = root_argument(family.rules[i], position);
        if (!arg || arg->shape.kind == RULE_VALUE ||
            op == (is_constant(arg) ? IR_CONST : arg->shape.op))
            set |= UINT64_C(1) << i;
    }
    return set;
}

static uint64_t needing_twins(Family family)
{
    uint64_t set = 0;
    for (unsigned i = 0; i < family.count; i++) {
        const Node *first = root_argument(family.rules[i], 0);
        const Node *second = root_argument(family.rules[i], 1);
        if (second && first->shape.letter && first->shape.letter == second->shape.letter)
            set |= UINT64_C(1) << i;
    }
    return set;
}

/* Writes the family's distinct sets, and a RuleFamily that indexes them. */
static void write_family(FILE *out, Family family, unsigned first)
{
    uint64_t sets[IR_INLINE_ARGS * IR_OP_COUNT];
    unsigned count = 0;
    fprintf(out, "    {.first = %u, .twins = 0x%" PRIx64 ", .set_of = {", first,
            needing_twins(family));
    for (int position = 0; position < IR_INLINE_ARGS; position++) {
        for (IrOp op = 0; op < IR_OP_COUNT; op++) {
            unsigned at = 0;
            sets[count] = allowing(family, position, op);
            while (sets[at] != sets[count])
                at++;
            count += at == count;
            fprintf(out, "%s%u,", op ? "" : "\n        {", at);
        }
        fputs("},", out);
    }
    fputs("},\n     .sets = {", out);
    for (unsigned i = 0; i < count; i++)
        fprintf(out, "0x%" PRIx64 ", ", sets[i]);
    fputs("}},\n", out);
}

static void write_matchers(FILE *out, const Table *table)
{
    fputs("#pragma GCC diagnostic ignored \"-Wunused-variable\"\n", out);
    for (unsigned i = 0; i < table->count; i++)
        write_rule(out, table->rules[i], i);
    fputs("\nstatic IrValue try_rule(Match *match, unsigned number)\n{\n    switch (number) {\n",
          out);
    for (unsigned i = 0; i < table->count; i++)
        fprintf(out, "    case %u: return rule_%u(match);\n", i, i);
    fputs("    default: return 0;\n    }\n}\n\nstatic const RuleFamily families[] = {\n    {0},\n",
          out);
    for (unsigned i = 0; i < table->count; i += family_at(table, i).count)
        write_family(out, family_at(table, i), i);
    fputs("};\n\nstatic const uint8_t family_of[IR_OP_COUNT] = {\n", out);
    for (unsigned i = 0, number = 1; i < table->count; i += family_at(table, i).count)
        fprintf(out, "    [%s] = %u,\n",
                operations[table->rules[i]->pattern.nodes[0].shape.op].constant, number++);
    fputs("};\n", out);
}

static void write_patterns(FILE *out, const Table *table)
{
    for (unsigned i = 0; i < table->count; i++) {
        const Tree *pattern = &table->rules[i]->pattern;
        fprintf(out, "{%u, {", table->rules[i]->line);
        for (unsigned j = 0; j < pattern->count; j++) {
            const RuleNode *node = &pattern->nodes[j].shape;
            fprintf(out, "{%u, %u, %u, %u, %d, %d, {%u, %u, %u}, %a}, ", node->kind, node->op,
                    node->type, node->flags, node->letter, node->alias, node->args[0],
                    node->args[1], node->args[2], node->number);
        }
        fputs("}},\n", out);
    }
}

/* Stable, as earlier rules are tried first. */
static void sort_by_operation(Table *table)
{
    Rule **rules = table->rules;
    for (unsigned i = 1; i < table->count; i++)
        for (unsigned j = i;
             j && rules[j - 1]->pattern.nodes[0].shape.op > rules[j]->pattern.nodes[0].shape.op;
             j--)
            SWAP(Rule *, rules[j - 1], rules[j]);
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return file;
}

int main(int argc, char **argv)
{
    static Table table;
    if (argc != 4) {
        fputs("usage: generate RULES MATCHERS PATTERNS\n", stderr);
        return EXIT_FAILURE;
    }
    FILE *rules = open_file(argv[1], "r");
    read_rules(rules, &table);
    fclose(rules);
    sort_by_operation(&table);
    FILE *matchers = open_file(argv[2], "w"), *patterns = open_file(argv[3], "w");
    write_matchers(matchers, &table);
    write_patterns(patterns, &table);
    return fclose(matchers) || fclose(patterns) ? EXIT_FAILURE : EXIT_SUCCESS;
}
