"""A program as a tree of text templates, in which `$N` stands for child N.

Whatever keeps a construct well defined is in its template and not in its children: the mask on an
index, the limit on a loop, the barriers round an exchange. So the reducer may drop any statement,
and put a constant or an operand in the place of any expression.
"""

import re

PLACEHOLDER = re.compile(r"\$(\d+)")


def fill(template, *texts):
    pieces = PLACEHOLDER.split(template)
    pieces[1::2] = [texts[int(number)] for number in pieces[1::2]]
    return "".join(pieces)


class Node:
    """An expression if it has a type; otherwise a statement, a declaration or an lvalue."""

    def __init__(self, template, *children, type=None):
        self.template = template
        self.children = list(children)
        self.type = type

    def __str__(self):
        return fill(self.template, *map(str, self.children)) if self.children else self.template


class Block(Node):
    """Statements or declarations, one to a line."""

    def __init__(self, children=()):
        super().__init__("", *children)

    def __str__(self):
        return "\n".join(str(child) for child in self.children)


def placeholders(count, first=0):
    return [f"${index}" for index in range(first, first + count)]


def source_text(root):
    lines, depth = [], 0
    for line in filter(None, str(root).split("\n")):
        depth -= line.startswith("}")
        lines.append("    " * depth + line + "\n")
        depth += line.endswith("{")
    return "".join(lines)
