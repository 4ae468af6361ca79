"""A file as a list of tokens, from which comments, layout and the style of quotes are gone."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from tree_sitter import Node

from loopjudge.languages.language import Nodes, text

_LAYOUT = frozenset("(){},;") | {"", "\n", "\\\n"}
_IMPORT = re.compile(r"\s*(?:import|from|use|require(?:_relative)?)\b(?!\.)|.*= require\(")
_QUOTES = ("string_start", "string_end")
_QUOTED = re.compile(r"""(?s)[a-zA-Z]{0,2}#*("{3}|'{3}|["'`])(.*)\1#*|:(.*)""")
_ESCAPED_QUOTE = re.compile(r"""\\(["'])|(\\\\)""")

Kind = Literal["name", "literal", "other", "group"]


class Token(NamedTuple):
    start: int
    text: str
    kind: Kind


class Tokens:
    def __init__(self, root: Node, nodes: Nodes, noting: Collection[str]) -> None:
        self.noted: list[tuple[str, Node]] = []
        """The nodes of the types in `noting`, in order, each with its type."""
        self._all: list[Token] = []
        add, kinds = self._all.append, dict[str, str]()
        pending: list[Node | Token] = [root]
        while pending:
            node = pending.pop()
            if isinstance(node, Token):
                add(node)
                continue
            name = node.type
            kind = kinds.get(name) or kinds.setdefault(name, _kind_of(name, nodes))
            if name in noting and node.is_named:
                self.noted.append((name, node))
            if name in _LAYOUT or kind == "comment":
                continue
            if kind == "string" and node.is_named:
                pending += _parts_of_string(node, nodes)[::-1]
            elif not node.child_count:
                if (word := text(node)) not in _LAYOUT:
                    add(Token(node.start_byte, *_leaf(word, kind, node.is_named)))
            elif name != "expression_statement" or not _is_prose(node):
                if kind == "group" and node.end_byte > node.start_byte:
                    pending.append(Token(node.end_byte - 1, "»", "group"))
                # Only its comma tells a tuple of one from a value in brackets.
                if name in ("tuple", "tuple_expression") and node.named_child_count == 1:
                    pending.append(Token(node.end_byte - 1, ",", "other"))
                pending += node.children[::-1]
        self._starts = [token.start for token in self._all]

    def of(self, node: Node | None, without: Iterable[Node] = ()) -> list[Token]:
        """`without` are nodes inside it, in order."""
        if node is None:
            return []
        found, start = [], node.start_byte
        for inner in without:
            found += self.between(start, inner.start_byte)
            start = max(start, inner.end_byte)
        return found + self.between(start, node.end_byte)

    def between(self, start: int, end: int) -> list[Token]:
        return self._all[bisect_left(self._starts, start) : bisect_left(self._starts, end)]


def words(tokens: Iterable[Token]) -> str:
    return " ".join(token.text for token in tokens if token.kind != "group")


def masked(token: Token) -> Token:
    """A text or a number becomes a quotation mark."""
    is_kept = token.kind != "literal" or token.text in ("true", "false")
    return token if is_kept else token._replace(text='"')


def said(tokens: Iterable[Token]) -> str:
    return words(map(masked, tokens))


def shape(tokens: Iterable[Token]) -> str:
    return " ".join(token.text for token in tokens).rstrip(" »")


def is_import(line: str) -> bool:
    return _IMPORT.match(line) is not None


def is_within(some: Iterable[str], more: Iterable[str]) -> bool:
    """All of them are among the others, in the same order."""
    rest = iter(more)
    return all(word in rest for word in some)


def of_kind(kind: Kind, tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset(token.text for token in tokens if token.kind == kind)


def _kind_of(node_type: str, nodes: Nodes) -> str:
    if "comment" in node_type:
        return "comment"
    types_by_kind = {
        "constant": nodes.constants,
        "name": nodes.names,
        "string": nodes.strings,
        "number": nodes.numbers,
        "group": nodes.groups,
    }
    return next((kind for kind, types in types_by_kind.items() if node_type in types), "other")


def _leaf(word: str, kind: str, is_named: bool) -> tuple[str, Kind]:
    if kind == "number" and is_named:
        return re.sub(r"_|(?<=\d)(?:[iuf](?:\d+|size)|[lLn])$", "", word).lower(), "literal"
    if kind == "constant":
        return word, "literal"
    return word, "name" if kind == "name" else "other"


def _parts_of_string(node: Node, nodes: Nodes) -> list[Node | Token]:
    """One literal, or its texts and the code between them, however it is split."""
    pieces = [part for part in node.named_children if part.type in nodes.strings] or [node]
    parts = [part for piece in pieces for part in piece.named_children if part.type not in _QUOTES]
    if not any(part.type in nodes.interpolations for part in parts):
        return [Token(node.start_byte, _unescaped(map(_unquoted, pieces)), "literal")]
    found: list[Node | Token] = [Token(node.start_byte, '"', "other")]
    for is_code, some in groupby(parts, lambda part: part.type in nodes.interpolations):
        run = list(some)
        found += run if is_code else [Token(run[0].start_byte, _unescaped(map(text, run)), "other")]
    return [*found, Token(node.end_byte - 1, '"', "other")]


def _unquoted(string: Node) -> str:
    quoted = _QUOTED.fullmatch(content := text(string))
    return (quoted[2] or quoted[3] or "") if quoted else content


def _unescaped(texts: Iterable[str]) -> str:
    return _ESCAPED_QUOTE.sub(r"\1\2", "".join(texts))


def _is_prose(statement: Node) -> bool:
    """A docstring, or a directive such as "use strict"."""
    return statement.named_child_count == 1 and statement.named_children[0].type == "string"
