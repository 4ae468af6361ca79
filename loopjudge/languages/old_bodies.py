"""Edits by which a file can do what its older version did, in the same run."""

import re
from collections.abc import Iterator
from itertools import groupby

from tree_sitter import Node

from loopjudge.languages.language import Wrap, child, descend
from loopjudge.languages.models import Source
from loopjudge.languages.names import editing_for
from loopjudge.languages.outline import Outline
from loopjudge.languages.tokens import is_import, is_within, of_kind, shape, words
from loopjudge.languages.tree import tree_of

# The types of node that give a name its meaning.
_BINDS = re.compile(r"assignment|declarat|definition|^for_|import|as_pattern|named_expression")


def old_bodies(old: Source, new: Source) -> list[Wrap] | None:
    """One for each edited function. None unless all else in the file has only gained lines."""
    if old.flaws or new.flaws:
        return None
    then, now = _File(old), _File(new)
    if not is_within(then.lines_around(), now.lines_around()):
        return None
    wraps = []
    for head, olds in then.functions.items():
        news = now.functions.get(head, [])
        if len(olds) != len(news):
            return None
        for was, node in zip(olds, news, strict=True):
            if shape(then.tokens.of(was)) == shape(now.tokens.of(node)):
                continue
            # The two bodies will share one scope.
            used = of_kind("name", then.tokens.of(was)) & of_kind("name", now.tokens.of(node))
            clashes = (then.scope_of(was) ^ now.scope_of(node)) & (used | {"yield"})
            if clashes or not (wrap := editing_for(new.path).old_body(node, was)):
                return None
            wraps.append(wrap)
    return wraps


class _File:
    def __init__(self, source: Source) -> None:
        outline = Outline(tree_of(source.path, source.content))
        self.tokens = outline.tokens
        self._content, self._root, self._whole = source.content, outline.root, list[Node]()
        self.functions: dict[tuple[str | None, str, str], list[Node]] = {}
        """The outermost, by all of each but its body."""
        for body in outline.functions:
            node = body.node
            if self._whole and node.start_byte < self._whole[-1].end_byte:
                continue
            self._whole.append(outline.with_decorators(node))
            head = self.tokens.of(self._whole[-1], filter(None, [child(node, "body")]))
            self.functions.setdefault((body.owner, body.name, shape(head)), []).append(node)

    def lines_around(self) -> Iterator[str]:
        """Each word of an import counts as one, so that its list may grow."""
        around = self.tokens.of(self._root, self._whole)
        for _, tokens in groupby(around, lambda one: self._content.rfind(b"\n", 0, one.start)):
            line = words(tokens)
            first, *rest = line.split(" ")
            yield from (f"{first} {word}" for word in rest) if is_import(line) else [line]

    def scope_of(self, function: Node) -> set[str]:
        """The names that it binds, and `yield` if it is a generator."""
        body = child(function, "body")
        bound = set(of_kind("name", self.tokens.of(function, filter(None, [body]))))
        for node in descend(function):
            if node.type == "yield":
                bound.add("yield")
            elif _BINDS.search(node.type):
                target = self.tokens.of(child(node, "left", "alias", "name"))
                bound |= set() if re.search(r" [.\[]", words(target)) else of_kind("name", target)
        return bound
