"""A file's content with markers, with functions broken, or with more or other tests.

A marker is a folder that the edited code makes inside `folder`.
"""

import json
import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from itertools import count
from typing import Literal, NamedTuple

from tree_sitter import Node

from loopjudge.languages.language import COPY, Cut, Wrap, at
from loopjudge.languages.models import Function, Source, Statement, Test
from loopjudge.languages.names import editing_for, language_for
from loopjudge.languages.outline import Outline
from loopjudge.languages.tree import parse_root, tree_of


class Wrong(Enum):
    """How a function is broken. In a template, «REVERSED» and «MISSING» are true while it is so."""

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


class Undo(NamedTuple):
    """The edited functions have their old bodies while one of the tests is running."""

    old_bodies: Sequence[Wrap]
    name: str
    """Its marker is made once for each test in which such a body runs."""
    tests: Sequence[str]


class Copy(NamedTuple):
    """The test once more, after itself."""

    test: Test
    suffix: str
    """For its name."""
    name: str
    """What it calls itself while it runs."""
    marker: str
    """It traces this one as it begins."""


@dataclass
class Alterations:
    """For one file. Its functions give wrong results in only one way at a time."""

    markers: list[Marker] = field(default_factory=list)
    breaks: list[Break] = field(default_factory=list)
    undos: list[Undo] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
    contained: list[Test] = field(default_factory=list)
    """A crash in one of these, or in a copy, does not end the run."""


def with_alterations(
    source: Source, alterations: Alterations, folder: str, kept: Sequence[int] | None = None
) -> bytes:
    """With `kept`, only the tests that hold one of these offsets, which are in order, are left."""
    editing, wraps, numbers = editing_for(source.path), [], count()
    for marker in alterations.markers:
        wraps += _marking(source, marker, next(numbers))
    # One edit serves for all the ways in which a function's result is wrong.
    alike: dict[tuple[int, bool, str], list[Break]] = {}
    for one in alterations.breaks:
        alike.setdefault((one.function.start, one.how is Wrong.IDLE, one.name), []).append(one)
    for breaks in alike.values():
        function, how, name, _ = breaks[0]
        broken = _breaking(source, function, how)
        wraps += _calling(editing.trace_call, broken, name, next(numbers), _when(source, breaks))
    for bodies, name, tests in alterations.undos:
        on = _is_running(source, tests)
        wraps += _calling(editing.trace_call, bodies, name, next(numbers), on)
    for copy in alterations.copies:
        wraps.append(at(copy.test.end, _copied(source, copy, next(numbers))))
    wraps += [wrap for test in alterations.contained for wrap in _containing(source, test)]
    wraps = _framed(source, wraps, folder, next(numbers), alterations.breaks)
    cuts = () if kept is None else _cuts(source.path, source.content, kept)
    return _spliced(source.content, wraps, 0, len(source.content), cuts)


def _when(source: Source, breaks: Sequence[Break]) -> str:
    """An expression that is true while one of these is to go wrong."""
    if not (breaks and all(one.tests for one in breaks)):
        return "(1 == 1)" if breaks else "(1 == 0)"
    return _is_running(source, (test for one in breaks for test in one.tests))


def _is_running(source: Source, tests: Iterable[str]) -> str:
    quoted = (json.dumps(test, ensure_ascii=False) for test in tests)
    return editing_for(source.path).is_running.replace("«TESTS»", ", ".join(quoted))


def _cuts(path: str, content: bytes, kept: Sequence[int]) -> Iterator[Cut]:
    language, cut_out = language_for(path), editing_for(path).cut_out
    pending = [parse_root(path, content)]
    while pending:
        node = pending.pop()
        head = language.test_head(node)
        cut = cut_out(node) if cut_out and head and not node.has_error else None
        start = min(node.start_byte, cut.node.start_byte) if cut else node.start_byte
        if cut and bisect_left(kept, start) == bisect_left(kept, node.end_byte):
            yield cut
        elif head is None or head.is_group:
            pending += node.named_children


def tag_of(path: str) -> str:
    """An edited script, or file of Go, makes the marker `loaded-TAG` as it is loaded."""
    return f"{zlib.crc32(path.encode(errors='replace')):08x}"


def _marking(source: Source, marker: Marker, number: int) -> list[Wrap]:
    """The marker is made when its statement is about to run."""
    editing, statement = editing_for(source.path), marker.statement
    calls = {"once": editing.call, "trace": editing.trace_call, "enter": editing.enter_call}
    before, after = editing.marks[statement.kind]
    indent = _indent_of(source.content, statement.start)
    if editing.marks_on_own_line and statement.kind == "line" and indent is not None:
        before = f"@\n{indent}"
    wrap, call = Wrap(statement.start, statement.end, before, after), calls[marker.role]
    return _calling(call, [wrap], marker.name, number) if call else []


def _copied(source: Source, copy: Copy, number: int) -> str:
    test, content = copy.test, source.content
    assert test.original
    assert test.first
    wraps = [at(test.original.name_end, copy.suffix), *_containing(source, test)]
    wraps += _marking(source, Marker(test.first, copy.name, "enter"), number)
    wraps += _marking(source, Marker(test.first, copy.marker, "trace"), number)
    text = _spliced(content, wraps, test.original.start, test.end)
    indent = _indent_of(content, test.original.start) or ""
    return f"\n{indent}{text.decode(errors='surrogateescape')}"


def _containing(source: Source, test: Test) -> list[Wrap]:
    editing, nodes = editing_for(source.path), _function_nodes(source.path, source.content)
    inside = (node for start, node in nodes.items() if test.start <= start < test.end)
    return [wrap for node in inside for wrap in editing.contain_crash(node)]


def _indent_of(content: bytes, offset: int) -> str | None:
    """None unless a line of its own begins there."""
    start = content.rfind(b"\n", 0, offset) + 1
    is_continued = content.endswith((b"\\\n", b"\\\r\n"), 0, start)
    return None if is_continued or content[start:offset].strip() else content[start:offset].decode()


def load_markers(source: Source, name: str) -> list[Marker]:
    """For a test file: the marker is made when any of its tests runs."""
    outline = Outline(tree_of(source.path, source.content))
    readable = (body for body in outline.functions if body.steps and not body.node.has_error)
    return [Marker(body.steps[0].statement, name) for body in readable]


def can_break(source: Source, function: Function, how: Wrong) -> bool:
    """False if that would alter nothing, or its result has no type that we can make wrong."""
    return bool(_breaking(source, function, how))


def with_tests_of(source: Source, other: Source) -> bytes:
    """The source with the test code that another version of it holds, in place of its own."""
    ours, theirs = (spans_of_test_code(one) for one in (source, other))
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


def spans_of_test_code(source: Source) -> list[tuple[int, int]]:
    """In a file of source, as Rust has them."""
    spans: list[tuple[int, int]] = []
    for node in Outline(tree_of(source.path, source.content)).test_code:
        # An attribute and its item are nodes side by side.
        is_joined = spans and not source.content[spans[-1][1] : node.start_byte].strip()
        spans.append((spans.pop()[0] if is_joined else node.start_byte, node.end_byte))
    return spans


def _breaking(source: Source, function: Function, how: Wrong) -> list[Wrap]:
    editing = editing_for(source.path)
    node = _function_nodes(source.path, source.content)[function.start]
    if function.does_nothing:
        return []
    if how is Wrong.IDLE:
        return editing.no_effect(node)
    return editing.wrong_result(node) if function.has_result else []


@lru_cache(maxsize=32)
def _function_nodes(path: str, content: bytes) -> dict[int, Node]:
    """By their start. Of two that start at one place, the outer."""
    nodes = tree_of(path, content).of_types(language_for(path).functions)
    return {node.start_byte: node for node in reversed(nodes)}


def _calling(call: str, wraps: Iterable[Wrap], name: str, number: int, on: str = "") -> list[Wrap]:
    def filled(template: str) -> str:
        called = template.replace("@", call).replace("«ON»", on)
        return called.replace("«NAME»", name).replace("«NUMBER»", str(number)).replace("«AT»", "@")

    return [wrap._replace(before=filled(wrap.before), after=filled(wrap.after)) for wrap in wraps]


def _framed(
    source: Source, wraps: list[Wrap], folder: str, markers: int, breaks: Sequence[Break]
) -> list[Wrap]:
    values = {
        "TAG": tag_of(source.path),
        "FOLDER": json.dumps(folder + "/", ensure_ascii=False),
        "COUNT": str(markers),
        "COPY": COPY,
    }
    for how in (Wrong.REVERSED, Wrong.MISSING):
        when = _when(source, [one for one in breaks if one.how is how])
        values[how.name] = when.replace("«TAG»", values["TAG"])

    def filled(template: str) -> str:
        return re.sub(f"«({'|'.join(values)})»", lambda found: values[found[1]], template)

    makes_wrong = any(one.how is not Wrong.IDLE for one in breaks)
    frame = editing_for(source.path).frame(parse_root(source.path, source.content), makes_wrong)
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
