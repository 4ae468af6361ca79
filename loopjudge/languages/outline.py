"""One walk over a syntax tree, which finds its functions, statements and classes."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from tree_sitter import Node

from loopjudge.languages.language import ancestors, child, parts, text
from loopjudge.languages.models import Statement, StatementKind
from loopjudge.languages.tokens import Token, of_kind, shape, words
from loopjudge.languages.tree import Tree


@dataclass
class Step:
    """A statement, with what is needed to reason about it."""

    node: Node
    kind: StatementKind
    outer: "Step | None"
    inner: list[Node] = field(default_factory=list)
    """The statements and named functions directly inside it."""
    tokens: list[Token] = field(default_factory=list)
    """Its own."""

    def and_those_around(self) -> "list[Step]":
        return [self, *(self.outer.and_those_around() if self.outer else ())]

    @cached_property
    def words(self) -> str:
        return words(self.tokens)

    @cached_property
    def statement(self) -> Statement:
        node = self.node
        return Statement(
            node.start_point[0] + 1, node.start_byte, node.end_byte, self.kind, shape(self.tokens)
        )


@dataclass
class Body:
    """A function, or what runs as the file loads."""

    node: Node
    name: str
    owner: str | None
    steps: list[Step] = field(default_factory=list)


class Outline:
    def __init__(self, tree: Tree, *, reads_test_code: bool = False) -> None:
        language, root = tree.language, tree.root
        self.tree, self.language, self.root, self.tokens = tree, language, root, tree.tokens
        self.top = Body(root, "", None)
        self.functions: list[Body] = []
        self.test_code: list[Node] = []
        self.bases: dict[str, frozenset[str]] = {}
        self.defined: set[str] = set()
        pending: list[tuple[Node, Body, Step | None, str | None, StatementKind | None]]
        pending = [(root, self.top, None, None, None)]
        while pending:
            node, body, step, owner, kind = pending.pop()
            if not reads_test_code and language.is_test_code(node):
                self.test_code.append(node)
                continue
            self._note_definition(node, body)
            if kind and node.type not in language.not_statements and language.is_statement(node):
                if step:
                    step.inner.append(node)
                body.steps.append(step := Step(node, kind, step))
            if node.type in language.classes:
                owner = self._note_class(node)
            elif node.type in language.functions and (
                name := language.name_of(node, body is not self.top)
            ):
                if step:
                    step.inner.append(child(node, "body") or node)
                body, step = Body(node, name, language.owner_of(node) or owner), None
                self.functions.append(body)
                self.defined.add(name)
            if node is root or tree.has_structure(node):
                pending += [
                    (one, body, step, owner, self._kind(node, one)) for one in parts(node)[::-1]
                ]
        for body in (self.top, *self.functions):
            for step in body.steps:
                step.tokens = self.tokens.of(step.node, step.inner)
            body.steps = [step for step in body.steps if step.tokens or step.inner]

    def with_decorators(self, function: Node) -> Node:
        holder = function.parent
        return holder if holder and holder.type in self.language.nodes.decorated else function

    def _kind(self, parent: Node, node: Node) -> StatementKind | None:
        """How a marker would stand before the node; None if it is no statement."""
        language = self.language
        if node.type in language.blocks:
            return None
        if parent.type in language.blocks:
            return None if node == child(parent, "value") else "line"
        if parent.type in language.functions and node == child(parent, "body"):
            is_nested = any(one.type in language.functions for one in ancestors(parent))
            return "value" if language.name_of(parent, is_nested) else None
        fields = language.branches.get(parent.type)
        if fields is not None and (not fields or any(node == child(parent, one) for one in fields)):
            return "lone"
        return None

    def _note_class(self, node: Node) -> str:
        name, body = re.sub(r"<.*|.*::", "", text(child(node, "name", "type"))), child(node, "body")
        included = [
            one for one in parts(body) if text(child(one, "method")) in self.language.mixin_calls
        ]
        head = self.tokens.of(node, filter(None, [body]))
        head += [token for one in included for token in self.tokens.of(one)]
        self.bases[name] = of_kind("name", head) - {name}
        return name

    def _note_definition(self, node: Node, body: Body) -> None:
        """Anything that is given a name outside a function's body, and fields set inside one."""
        if node.type not in self.language.nodes.definitions:
            return
        target = child(node, "name", "left", "key", "property", "pattern")
        if "parameters" in node.type:
            self.defined.update(text(one) for one in parts(node) if one.type == "identifier")
        elif target and (
            body is self.top or "parameter" in node.type or target.children or node.type == "pair"
        ):
            names = [token.text for token in self.tokens.of(target) if token.kind == "name"]
            self.defined.update(names[-1:])
