"""The tests in a file, and whether each checks anything."""

import re
from bisect import bisect_right
from typing import NamedTuple

from tree_sitter import Node

from loopjudge.languages.language import TestHead, child, descend, parts
from loopjudge.languages.models import Original, Statement, StatementKind, Test
from loopjudge.languages.names import EDITING
from loopjudge.languages.outline import Outline
from loopjudge.languages.tokens import of_kind, said, words

# A statement whose names, in order, are only these cannot depend on the code under test.
_IDLE = re.compile(
    r"(?:(?:self|t|Assert|Assertions|assert|require) )*"
    r"(?:assert(?:True|False|Equals?|_eq|_equal|That isTrue|That isEqualTo)?|refute|ok|pass"
    r"|(?:deep|strict|deepStrict)?[eE]qual|True|end|plan|comment|Logf?|Parallel|Helper)(?: t)?"
    r"|expect (?:not )?to(?:Be\w*|Equal|StrictEqual| be| be_truthy| eq)"
    r"|(?:fmt |System out )?[Pp]rint(?:f|ln)?|puts|console log|done|Promise resolve|Ok|_ t|_|"
)
_RETURNS = re.compile(r"(?:if (?:true|True|1) :? ?)?(?:return|next)(?: None| nil| Ok| if true)?")


class _Found(NamedTuple):
    node: Node
    head: TestHead
    outer: tuple["_Found", ...]


def find_tests(
    outline: Outline, roots: list[Node]
) -> tuple[tuple[Test, ...], tuple[Statement, ...]]:
    """With the first statement of each hook that runs before them."""
    found, hooks = _heads(outline, roots)
    tests = [one for one in found if not one.head.is_group]
    if not tests:
        return (), ()
    own = {one.node.id for one in found}
    helpers = {
        body.name: of_kind("name", outline.tokens.of(body.node))
        for body in outline.functions
        if body.node.id not in own
    }
    # What a group holds besides its tests is their set-up.
    inside: dict[int, list[Node]] = {}
    for one in found:
        if one.outer:
            inside.setdefault(one.outer[-1].node.id, []).append(one.node)
    set_up = {
        one.node.id: of_kind("name", outline.tokens.of(one.node, inside.get(one.node.id, [])))
        for one in found
        if one.outer or one.head.name
    }
    firsts = (_first_statement(outline, body) for body in hooks if not body.has_error)
    return tuple(_test(outline, one, helpers, set_up) for one in tests), tuple(filter(None, firsts))


def _heads(outline: Outline, roots: list[Node]) -> tuple[list[_Found], list[Node]]:
    language, nodes = outline.language, outline.language.nodes
    types = {*language.functions, *language.classes, *nodes.calls, *nodes.modules}
    starts = [root.start_byte for root in roots]
    found, hooks, outer = [], [], tuple[_Found, ...]()
    for node in outline.tree.of_types(types) if roots else ():
        place = bisect_right(starts, node.start_byte)
        if not place or node.end_byte > roots[place - 1].end_byte:
            continue
        if head := language.test_head(node):
            outer = tuple(one for one in outer if node.end_byte <= one.node.end_byte)
            found.append(_Found(node, head, outer))
            outer = (*outer, found[-1])
        elif body := language.set_up_body(node):
            hooks.append(body)
    return found, hooks


def _test(
    outline: Outline,
    found: _Found,
    helpers: dict[str, frozenset[str]],
    set_up: dict[int, frozenset[str]],
) -> Test:
    node, head = found.node, found.head
    whole = outline.with_decorators(node)
    # A number after its body is a time limit, which is no part of what it tests.
    end = (head.body or whole).end_byte
    tokens = [one for one in outline.tokens.of(whole) if one.start < end or not one.text.isdigit()]
    names = of_kind("name", tokens)
    names = names.union(
        *(helpers.get(name, ()) for name in names),
        *(set_up.get(one.node.id, ()) for one in found.outer),
    )
    is_skipped = any(one.head.is_skipped for one in (*found.outer, found)) or any(
        re.fullmatch(outline.language.skips, one) for one in _statements(outline, head.body)
    )
    return Test(
        name=head.name,
        groups=tuple(one.head.name for one in found.outer if one.head.name),
        line=(child(node, "name") or node).start_point[0] + 1,
        start=whole.start_byte,
        end=whole.end_byte,
        tokens=tuple(
            token.text for token in tokens if token.text != head.name and token.kind != "group"
        ),
        names=names,
        literals=of_kind("literal", tokens) - {head.name},
        is_empty=not (is_skipped or node.has_error) and _is_empty(outline, head.body),
        is_skipped=is_skipped,
        first=None if node.has_error else _first_statement(outline, head.body),
        original=_original(outline, node, whole),
    )


def _original(outline: Outline, node: Node, whole: Node) -> Original | None:
    """A function can be copied, and so can a call with a title that is a statement of its own."""
    language, first = outline.language, whole
    while (before := first.prev_named_sibling) and before.type in language.nodes.attributes:
        first = before
    if name := child(node, "name"):
        return Original(first.start_byte, name.end_byte)
    holder = node.parent
    if holder and holder.type == "await_expression":
        first, holder = holder, holder.parent
    if holder and holder.type == "expression_statement":
        holder = holder.parent
    titles = [one for one in parts(child(node, "arguments"))[:1] if "string" in one.type]
    is_statement = holder and holder.type in language.blocks
    return Original(first.start_byte, titles[0].end_byte - 1) if titles and is_statement else None


def _first_statement(outline: Outline, body: Node | None) -> Statement | None:
    kind: StatementKind = "line" if body and body.type in outline.language.blocks else "value"
    for node in _nodes(outline, body):
        # A docstring has no tokens, and must stay first.
        if outline.tokens.of(node) and kind in EDITING[outline.language.name].marks:
            return Statement(node.start_point[0] + 1, node.start_byte, node.end_byte, kind, "")
    return None


def _nodes(outline: Outline, body: Node | None) -> list[Node]:
    if body is None or body.type not in outline.language.blocks:
        return [body] if body else []
    return [
        node
        for one in parts(body)
        for node in (parts(one) if one.type in outline.language.nodes.statement_lists else [one])
    ]


def _statements(outline: Outline, body: Node | None) -> list[str]:
    return [said(outline.tokens.of(node)) for node in _nodes(outline, body)]


def _is_empty(outline: Outline, body: Node | None) -> bool:
    has_looked = False
    for node in _nodes(outline, body):
        tokens = outline.tokens.of(node)
        if _RETURNS.fullmatch(words(tokens)):
            return True
        names = " ".join(token.text for token in tokens if token.kind == "name")
        if not _IDLE.fullmatch(names):
            has_looked = True
            if "assert" in words(tokens) or any(
                one.type in outline.language.nodes.calls for one in (node, *descend(node))
            ):
                return False
    return not has_looked
