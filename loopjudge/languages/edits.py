"""A file's content with markers, with functions broken, or with more or other tests.

A marker is a folder that the edited code makes inside `folder`.
"""

import json
import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from tree_sitter import Node

from loopjudge.languages.language import Cut, Wrap, at, descend
from loopjudge.languages.models import Function, Source, Statement, Test
from loopjudge.languages.names import language_for
from loopjudge.languages.outline import Outline, parse_tree


class Wrong(IntEnum):
    """How a function is broken. The languages' templates have the number as «HOW»."""

    SLIGHTLY = 0
    REVERSED = 1
    """A larger number becomes a smaller one."""
    MISSING = 2
    """A number, a text or a list becomes what an idle function gives."""
    IDLE = 3
    """The function returns at once. Its old body stays, so that its imports are used."""


class Marker(NamedTuple):
    statement: Statement
    name: str
    role: Literal["once", "trace", "enter"] = "once"
    """It is made once; once for each test that reaches it; or it says which test is running."""


class Break(NamedTuple):
    function: Function
    how: Wrong
    name: str
    """Its marker is made once for each test in which it gives a wrong value, or idles."""
    tests: Sequence[str] = ()
    """It goes wrong only while one of these is running. If there are none, always."""


class Copy(NamedTuple):
    """The test once more, after itself."""

    test: Test
    suffix: str
    """For its name."""
    name: str
    """What it calls itself while it runs."""


@dataclass
class Alterations:
    """For one file. All its functions that give a wrong result must do so in the same way."""

    markers: list[Marker] = field(default_factory=list)
    breaks: list[Break] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)


def with_alterations(
    source: Source, alterations: Alterations, folder: str, kept: Sequence[int] | None = None
) -> bytes:
    """With `kept`, only the tests that hold one of these offsets, which are in order, are left."""
    language, wraps = language_for(source.path), []
    markers, breaks = alterations.markers, alterations.breaks
    for number, marker in enumerate(markers):
        wraps += _marking(source, marker, number)
    for number, (function, how, name, tests) in enumerate(breaks, len(markers)):
        quoted = ", ".join(json.dumps(test, ensure_ascii=False) for test in tests)
        on = language.is_running.replace("«TESTS»", quoted) if tests else "(1 == 1)"
        wraps += _calling(language.trace_call, _breaking(source, function, how), name, number, on)
    wraps += [at(copy.test.end, _copied(source, copy)) for copy in alterations.copies]
    how_wrong = next((one.how for one in breaks if one.how is not Wrong.IDLE), None)
    wraps = _framed(source, wraps, folder, len(markers) + len(breaks), how_wrong)
    cuts = () if kept is None else _cuts(source.path, source.content, kept)
    return _spliced(source.content, wraps, 0, len(source.content), cuts)


def _cuts(path: str, content: bytes, kept: Sequence[int]) -> Iterator[Cut]:
    language, pending = language_for(path), [_parsed(path, content)]
    while pending:
        node = pending.pop()
        head = language.test_head(node)
        cut = language.cut_out(node) if language.cut_out and head and not node.has_error else None
        start = min(node.start_byte, cut.node.start_byte) if cut else node.start_byte
        if cut and bisect_left(kept, start) == bisect_left(kept, node.end_byte):
            yield cut
        elif head is None or head.is_group:
            pending += node.named_children


def tag_of(path: str) -> str:
    """An edited script makes the marker `loaded-TAG` as it is imported."""
    return f"{zlib.crc32(path.encode(errors='replace')):08x}"


def _marking(source: Source, marker: Marker, number: int) -> list[Wrap]:
    """The marker is made when its statement is about to run."""
    language, statement = language_for(source.path), marker.statement
    calls = {"once": language.call, "trace": language.trace_call, "enter": language.enter_call}
    before, after = language.marks[statement.kind]
    indent = _indent_of(source.content, statement.start)
    if language.marks_on_own_line and statement.kind == "line" and indent is not None:
        before = f"@\n{indent}"
    wrap, call = Wrap(statement.start, statement.end, before, after), calls[marker.role]
    return _calling(call, [wrap], marker.name, number) if call else []


def _copied(source: Source, copy: Copy) -> str:
    test, content = copy.test, source.content
    assert test.original
    assert test.first
    wraps = [at(test.original.name_end, copy.suffix)]
    wraps += _marking(source, Marker(test.first, copy.name, "enter"), 0)
    text = _spliced(content, wraps, test.original.start, test.end)
    indent = _indent_of(content, test.original.start) or ""
    return f"\n{indent}{text.decode(errors='surrogateescape')}"


def _indent_of(content: bytes, offset: int) -> str | None:
    """None unless a line of its own begins there."""
    start = content.rfind(b"\n", 0, offset) + 1
    is_continued = content.endswith((b"\\\n", b"\\\r\n"), 0, start)
    return None if is_continued or content[start:offset].strip() else content[start:offset].decode()


def load_markers(source: Source, name: str) -> list[Marker]:
    """For a test file: the marker is made when any of its tests runs."""
    outline = Outline(language_for(source.path), _parsed(source.path, source.content))
    readable = (body for body in outline.functions if body.steps and not body.node.has_error)
    return [Marker(body.steps[0].statement, name) for body in readable]


def can_break(source: Source, function: Function, how: Wrong) -> bool:
    """False if that would alter nothing, or its result has no type that we can make wrong."""
    return bool(_breaking(source, function, how))


def with_tests_of(source: Source, other: Source) -> bytes:
    """The source with the test code that another version of it holds, in place of its own."""
    ours, theirs = (_test_code(one) for one in (source, other))
    tests = [other.content[start:end] for start, end in theirs]
    content, is_alike = source.content, len(ours) == len(theirs)
    for place, (start, end) in reversed(list(enumerate(ours))):
        content = content[:start] + (tests[place] if is_alike else b"") + content[end:]
    return content if is_alike else b"\n".join([content, *tests, b""])


def with_tests_replaced(source: Source, texts: Mapping[Test, bytes]) -> bytes:
    """A test inside another that is replaced goes with that one."""
    pieces, place = [], 0
    for test in sorted(texts, key=lambda test: test.start):
        if test.start >= place:
            pieces += [source.content[place : test.start], texts[test]]
            place = test.end
    return b"".join([*pieces, source.content[place:]])


def _test_code(source: Source) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for node in Outline(
        language_for(source.path), parse_tree(source.path, source.content)
    ).test_code:
        # An attribute and its item are nodes side by side.
        is_joined = spans and not source.content[spans[-1][1] : node.start_byte].strip()
        spans.append((spans.pop()[0] if is_joined else node.start_byte, node.end_byte))
    return spans


def _breaking(source: Source, function: Function, how: Wrong) -> list[Wrap]:
    language = language_for(source.path)
    node = _function_nodes(source.path, source.content)[function.start]
    if function.does_nothing:
        return []
    if how is Wrong.IDLE:
        return language.no_effect(node)
    return language.wrong_result(node) if function.has_result else []


# A file is edited again for each run.
_parsed = lru_cache(maxsize=64)(parse_tree)


@lru_cache(maxsize=64)
def _function_nodes(path: str, content: bytes) -> dict[int, Node]:
    """By their start. Of two that start at one place, the outer."""
    kinds = language_for(path).functions
    nodes = [
        node for node in descend(_parsed(path, content)) if node.type in kinds and node.is_named
    ]
    return {node.start_byte: node for node in reversed(nodes)}


def _calling(call: str, wraps: list[Wrap], name: str, number: int, on: str = "") -> list[Wrap]:
    def filled(template: str) -> str:
        called = template.replace("@", call).replace("«ON»", on)
        return called.replace("«NAME»", name).replace("«NUMBER»", str(number))

    return [wrap._replace(before=filled(wrap.before), after=filled(wrap.after)) for wrap in wraps]


def _framed(
    source: Source, wraps: list[Wrap], folder: str, count: int, how: Wrong | None
) -> list[Wrap]:
    values = {
        "TAG": tag_of(source.path),
        "FOLDER": json.dumps(folder + "/", ensure_ascii=False),
        "COUNT": str(count),
        "HOW": str(int(how or 0)),
    }

    def filled(template: str) -> str:
        return re.sub(f"«({'|'.join(values)})»", lambda found: values[found[1]], template)

    frame = language_for(source.path).frame(_parsed(source.path, source.content), how is not None)
    return [
        one._replace(before=filled(one.before), after=filled(one.after)) for one in frame + wraps
    ]


def _spliced(
    content: bytes, wraps: list[Wrap], start: int, end: int, cuts: Iterable[Cut] = ()
) -> bytes:
    """What is inside a cut goes with it."""
    insertions = [(node.start_byte, 3, 0, 0, instead, node.end_byte) for node, instead in cuts]
    # At one offset, what closes comes first, then the frame, then what opens, outermost first.
    for order, wrap in enumerate(wraps):
        width = wrap.end - wrap.start
        insertions += [
            (wrap.start, 2 if width else 1, -width, order, wrap.before, wrap.start),
            (wrap.end, 0, width, -order, wrap.after, wrap.end),
        ]
    pieces, place, cut_end = [], start, -1
    for offset, rank, _, _, inserted, resumed in sorted(insertions):
        if (offset, rank) > (cut_end, 0):
            pieces += [content[place:offset], inserted.encode(errors="surrogateescape")]
            place, cut_end = resumed, resumed if resumed > offset else cut_end
    return b"".join([*pieces, content[place:end]])
