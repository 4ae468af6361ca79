"""The cases of a test: its subtests, and the rows of the tables that it goes through."""

import re
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from loopjudge.languages.language import ancestors, child, descend, parts, text
from loopjudge.languages.models import Source, Test
from loopjudge.languages.tokens import is_within, shape
from loopjudge.languages.tree import Tree, tree_of

_RUNS_EACH = re.compile(r"\b(?:parametrize|each)$")


class Cases(NamedTuple):
    tables: list[list[str]]
    rest: list[str]
    """The test's words outside its tables and subtests."""

    def are_among(self, others: "Cases") -> bool:
        is_alike = self.rest == others.rest and len(self.tables) == len(others.tables)
        return is_alike and all(map(is_within, self.tables, others.tables))


def cases_of(source: Source, test: Test) -> Cases:
    tree = tree_of(source.path, source.content)
    whole = tree.root.descendant_for_byte_range(test.start, test.end) or tree.root
    inner = {(one.start, one.end) for one in source.tests if test.start < one.start < test.end}
    tables, apart = [], list[Node]()
    for node in descend(whole):
        if apart and node.end_byte <= apart[-1].end_byte:
            continue
        if node.byte_range in inner:
            holder = node.parent
            apart.append(holder if holder and holder.type == "await_expression" else node)
        elif node.type in tree.language.nodes.tables and _is_gone_through(tree, node, whole):
            apart.append(rows := child(node, "body") or node)
            tables.append([shape(tree.tokens.of(row)) for row in parts(rows)])
    return Cases(tables, [token.text for token in tree.tokens.of(whole, apart)])


def _is_gone_through(tree: Tree, table: Node, test: Node) -> bool:
    """By the runner, or by a loop that ends the test. Else a new row may be a new excuse."""
    nodes, around = tree.language.nodes, list(islice(ancestors(table), 2))
    if any(_RUNS_EACH.search(text(child(one, "function"))) for one in around):
        return True
    uses = [table]
    if definition := next((one for one in around if one.type in nodes.definitions), None):
        name = text(child(definition, "name", "left"))
        uses = [one for one in descend(test) if one.type in nodes.names and text(one) == name][1:]
    head = uses[0].parent if len(uses) == 1 else None
    if not (head and head.type in nodes.loops and child(head, "right") == uses[0]):
        return False
    # Go's loop has its head in a node of its own.
    loop = head if child(head, "body") else head.parent or head
    return not shape(tree.tokens.between(loop.end_byte, test.end_byte))
