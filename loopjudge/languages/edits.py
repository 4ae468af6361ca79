"""A file's content with markers, with one function made wrong, or with other tests.

A marker is a folder that the edited code makes inside `folder`.
"""

import json
import re
import zlib
from collections.abc import Callable, Mapping
from enum import IntEnum

from tree_sitter import Node

from loopjudge.languages.language import Wrap, descend
from loopjudge.languages.models import Function, Source, Statement, Test
from loopjudge.languages.names import language_for
from loopjudge.languages.outline import Outline, parse_tree


class Wrong(IntEnum):
    """How a value is made wrong. The languages' templates have the number as «HOW»."""

    SLIGHTLY = 0
    REVERSED = 1
    """A larger number becomes a smaller one."""
    MISSING = 2
    """A number, a text or a list becomes what `with_no_effect` gives."""


def with_markers(source: Source, markers: Mapping[Statement, str], folder: str) -> bytes:
    """Each marker is made when its statement is about to run."""
    language, wraps = language_for(source.path), []
    for number, (statement, name) in enumerate(markers.items()):
        before, after = language.marks[statement.kind]
        indent = source.content[
            source.content.rfind(b"\n", 0, statement.start) + 1 : statement.start
        ]
        if language.marks_on_own_line and statement.kind == "line" and not indent.strip():
            before = f"@\n{indent.decode()}"
        wraps += _calling(
            source, [Wrap(statement.start, statement.end, before, after)], name, number
        )
    return _edited(source, parse_tree(source.path, source.content), wraps, folder, len(markers))


def with_load_marker(source: Source, name: str, folder: str) -> bytes:
    """For a test file: the marker is made when any of its tests runs."""
    outline = Outline(language_for(source.path), parse_tree(source.path, source.content))
    first = [body.steps[0].statement for body in outline.functions if body.steps]
    return with_markers(source, dict.fromkeys(first, name), folder)


def with_wrong_result(
    source: Source, function: Function, name: str, folder: str, how: Wrong = Wrong.SLIGHTLY
) -> bytes | None:
    """The function runs, and gives a wrong value of the same type, which makes the marker.

    None if it has no result, or none of a type that we can make wrong.
    """
    alter = language_for(source.path).wrong_result
    return _altered(source, function, alter, name, folder, how) if function.has_result else None


def with_no_effect(source: Source, function: Function, name: str, folder: str) -> bytes | None:
    """The function makes the marker and returns. The old body stays, so its imports are used."""
    return _altered(source, function, language_for(source.path).no_effect, name, folder)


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


def _altered(
    source: Source,
    function: Function,
    alter: Callable[[Node], list[Wrap]],
    name: str,
    folder: str,
    how: Wrong = Wrong.SLIGHTLY,
) -> bytes | None:
    root, kinds = parse_tree(source.path, source.content), language_for(source.path).functions
    node = next(
        one
        for one in descend(root)
        if one.start_byte == function.start and one.type in kinds and one.is_named
    )
    wraps = _calling(source, alter(node), name, 0)
    return _edited(source, root, wraps, folder, 1, how) if wraps else None


def _calling(source: Source, wraps: list[Wrap], name: str, number: int) -> list[Wrap]:
    call = language_for(source.path).call

    def filled(template: str) -> str:
        return template.replace("@", call).replace("«NAME»", name).replace("«NUMBER»", str(number))

    return [wrap._replace(before=filled(wrap.before), after=filled(wrap.after)) for wrap in wraps]


def _edited(
    source: Source,
    root: Node,
    wraps: list[Wrap],
    folder: str,
    count: int,
    how: Wrong | None = None,
) -> bytes:
    values = {
        "TAG": f"{zlib.crc32(source.path.encode(errors='replace')):08x}",
        "FOLDER": json.dumps(folder + "/", ensure_ascii=False),
        "COUNT": str(count),
        "HOW": str(int(how or 0)),
    }
    insertions = []
    # At one offset, what closes comes first, then the frame, then what opens, outermost first.
    for order, wrap in enumerate(language_for(source.path).frame(root, how is not None) + wraps):
        width = wrap.end - wrap.start
        insertions += [
            (wrap.start, 2 if width else 1, -width, order, wrap.before),
            (wrap.end, 0, width, -order, wrap.after),
        ]
    pieces, place = [], 0
    for offset, _, _, _, template in sorted(insertions):
        inserted = re.sub("«([A-Z]+)»", lambda found: values[found[1]], template)
        pieces += [source.content[place:offset], inserted.encode(errors="surrogateescape")]
        place = offset
    return b"".join([*pieces, source.content[place:]])
