/* The rules of algebra.rules as the build's generator holds them. Not part of the library. */
#pragma once

#include "ir/rules/pattern.h"

#include <stdio.h>

enum {
    MOST_RULES = 1024,
    LONGEST_LINE = 256,
};

typedef struct Node {
    RuleNode shape;
    char type_of;            /* in a replacement, the variable whose type a conversion takes */
    char text[LONGEST_LINE]; /* C: a constant's value, or the flags of an operation to emit */
} Node;

/* Node 0 is the root, and each node comes before its arguments. */
typedef struct Tree {
    Node nodes[RULE_MOST_NODES];
    unsigned count;
} Tree;

typedef struct Rule {
    unsigned line;
    Tree pattern, replacement;
    char condition[LONGEST_LINE]; /* C, or empty */
} Rule;

typedef struct Table {
    Rule *rules[MOST_RULES];
    unsigned count;
} Table;

typedef struct Operation {
    const char *constant, *name;
    int arg_count;
    unsigned properties;
} Operation;

extern const Operation operations[IR_OP_COUNT];

/* Both exit the program on an error. */
void read_rules(FILE *file, Table *table);
_Noreturn void rule_error(unsigned line, const char *message);
