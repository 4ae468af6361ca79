"""The cases of a test: its subtests, and the rows of the tables that it goes through."""

import re
from itertools import islice, takewhile
from typing import NamedTuple

from tree_sitter import Node

from loopjudge.languages.language import ancestors, child, descend, parts, text
from loopjudge.languages.models import Source, Test
from loopjudge.languages.tokens import is_within, words
from loopjudge.languages.tree import Tree, tree_of

_RUNS_EACH = re.compile(r"\b(?:parametrize|each)$")


class Cases(NamedTuple):
    """As text, since tokens do not tell `2` from `"2"`."""

    apart: list[list[str]]
    """The tables of whose rows the runner makes tests."""
    in_turn: list[list[str]]
    """The names of its subtests, and the tables of its loops. One case may prepare the next."""
    rest: bytes

    @property
    def rows(self) -> list[str]:
        return [row for table in self.apart + self.in_turn for row in table]

    def lost_in(self, later: "Cases") -> list[str]:
        """Rows that were only edited are not lost, so there must be fewer."""
        rows = later.rows
        return [row for row in self.rows if row not in rows] if len(rows) < len(self.rows) else []

    def are_among(self, others: "Cases") -> bool:
        return (
            self.rest == others.rest
            and all(map(is_within, self.apart, others.apart))
            and all(a == b[: len(a)] for a, b in zip(self.in_turn, others.in_turn, strict=False))
        )


def cases_of(source: Source, test: Test) -> Cases:
    tree = tree_of(source.path, source.content)
    whole = tree.root.descendant_for_byte_range(test.start, test.end) or tree.root
    inner = {(one.start, one.end): one for one in source.tests if test.start < one.start < test.end}
    apart, in_turn, rest, place = [], [list[str]()], [], test.start
    for node in descend(whole):
        if node.start_byte < place:
            continue
        rows = child(node, "body") or node
        is_a_table = node.type in tree.language.nodes.tables
        if subtest := inner.get(node.byte_range):
            in_turn[0].append(subtest.name)
            start = subtest.original.start if subtest.original else subtest.start
        elif is_a_table and _is_given_to_the_runner(node):
            apart.append(list(map(text, parts(rows))))
            start = rows.start_byte
        elif is_a_table and _is_looped_over(tree, node, whole):
            in_turn.append(list(map(text, parts(rows))))
            start = rows.start_byte
        else:
            continue
        rest.append(source.content[place:start])
        place = node.end_byte
    rest.append(source.content[place : test.end])
    # So that subtests may follow its last statement.
    return Cases(apart, in_turn, b"\0".join(rest).rstrip(b"\0 \t\r\n;})"))


def _is_given_to_the_runner(table: Node) -> bool:
    around = islice(ancestors(table), 2)
    return any(_RUNS_EACH.search(text(child(one, "function"))) for one in around)


def _is_looped_over(tree: Tree, table: Node, test: Node) -> bool:
    """By the test's last statement, and used for nothing else. Else a row may be an excuse."""
    language, nodes, uses = tree.language, tree.language.nodes, [table]
    holders = (one for one in islice(ancestors(table), 2) if one.type in nodes.definitions)
    if name := text(child(next(holders, None), "name", "left")):
        uses = [one for one in descend(test) if one.type in nodes.names and text(one) == name][1:]
    head = uses[0].parent if len(uses) == 1 else None
    if not (head and head.type in nodes.loops and child(head, "right") == uses[0]):
        return False
    # Go's loop has its head in a node of its own.
    loop = head if child(head, "body") else head.parent or head
    plain = {*language.blocks, *language.functions, "arguments", "argument_list"}
    around = takewhile(lambda one: one != test, ancestors(loop))
    after = words(tree.tokens.between((child(loop, "body") or loop).end_byte, test.end_byte))
    return not after and all(one.type in plain for one in around)
