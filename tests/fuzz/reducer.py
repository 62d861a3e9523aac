"""Shrinks a failing program, by edits that tree.py shows to keep it well defined."""

import re

from .tree import Block, Node, source_text

NAME = (r"(?<![.\w])(?:(?:[usviaqg]|function|formula|label)\d+"
        r"|first|second|table|path|item|group|row|own|shared|Record)\b")
DECLARED = re.compile(rf"(?:[a-zR]\w* \*?|}} )({NAME})(?: =|\[\d+\](?: =|;)|\(|,|\)|;)|({NAME}):;")


def undeclared(source):
    """To refuse quickly an edit that removes what is named. The compiler has the last word."""
    declared = {name for match in DECLARED.findall(source) for name in match}
    return set(re.findall(NAME, source)) - declared


def inner_blocks(statement):
    """Bodies that can stand in the statement's place without a jump changing its target."""
    catches_jumps = re.search(r"\b(for|while|switch) \(", statement.template)
    return [child for child in statement.children if isinstance(child, Block)
            and not (catches_jumps and re.search(r"\b(break|continue|case|default)\b", str(child)))]


def operands_of_type(node, t):
    """The nearest expressions of the type below the node."""
    for child in node.children:
        yield from [child] if child.type == t else operands_of_type(child, t)


class Reducer:
    def __init__(self, root, still_fails):
        self.root = root
        self.still_fails = still_fails
        self.source = source_text(root)
        self.undeclared = undeclared(self.source)

    def attempt(self, node, children):
        """Gives the node other children, if the program then is shorter and still fails."""
        previous, node.children = node.children, children
        source = source_text(self.root)
        if (len(source) < len(self.source) and undeclared(source) <= self.undeclared
                and self.still_fails(source)):
            self.source = source
            return True
        node.children = previous
        return False

    def replace(self, node, index, candidates):
        return any(self.attempt(node, node.children[:index] + [new] + node.children[index + 1:])
                   for new in candidates)

    def drop_runs(self, block):
        """From the end, as later statements read what earlier ones declare."""
        size = len(block.children)
        while size:
            for end in range(len(block.children), 0, -size):
                self.attempt(block, block.children[:max(end - size, 0)] + block.children[end:])
            size //= 2

    def shrink_statements(self, node):
        if isinstance(node, Block):
            self.drop_runs(node)
            for index in range(len(node.children)):
                self.replace(node, index, inner_blocks(node.children[index]))
        for child in reversed(node.children):
            if not child.type:
                self.shrink_statements(child)

    def shrink_expressions(self, node):
        for index in reversed(range(len(node.children))):
            t = node.children[index].type
            while t and self.replace(node, index, [*(Node(t.literal(n), type=t) for n in (0, 1)),
                                                   *operands_of_type(node.children[index], t)]):
                pass
            self.shrink_expressions(node.children[index])

    def reduce(self):
        before = None
        while self.source != before:
            before = self.source
            self.shrink_statements(self.root)
            if self.source == before:
                self.shrink_expressions(self.root)
        return self.source


def reduce(root, still_fails):
    """The smallest source found for which `still_fails` holds. Changes the tree."""
    return Reducer(root, still_fails).reduce()
