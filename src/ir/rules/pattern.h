/* The shape of a rule's pattern. The generator writes these out for the tests, which build random
 * instances of each. */
#pragma once

#include "ir/ir.h"

enum {
    RULE_MOST_NODES = 16
};

typedef enum RuleNodeKind {
    RULE_OPERATION, /* undef included */
    RULE_VALUE,     /* a lower-case letter */
    RULE_CONSTANT,  /* an upper-case letter */
    RULE_INTEGER,
    RULE_FLOAT,
    RULE_COMPUTED, /* only in a replacement */
} RuleNodeKind;

typedef struct RuleNode {
    uint8_t kind, op;
    uint8_t type;  /* IR_VOID for any */
    uint8_t flags; /* that an operation must have */
    char letter;
    char alias; /* the letter before `=` */
    uint8_t args[IR_INLINE_ARGS];
    double number;
} RuleNode;

typedef struct RulePattern {
    unsigned line;
    RuleNode nodes[RULE_MOST_NODES];
} RulePattern;
