"""What the changed files show without being run: stubs, empty tests and test detection."""

from collections import Counter
from collections.abc import Iterator

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.examine.context import Context
from loopjudge.findings.finding import Found, Place, found, found_at_each
from loopjudge.project.classify.exempt import holds_settings
from loopjudge.text import listed

_STUB = "{name} {detail} only says that it is not implemented. Implement it, and test it."
_EMPTY_TEST = "The test {name} {detail}. Make it run the code and assert the result."
_DETECTS_TESTS = (
    "`{detail}` asks whether tests are running. Make the code do the same with and without them."
)


def read_change(context: Context) -> Iterator[Found]:
    code = context.code
    yield from found_at_each("stub", _STUB, _stubs(code))
    yield from found_at_each("empty_test", _EMPTY_TEST, _empty_tests(code))
    yield from found_at_each("special_cased", _DETECTS_TESTS, _test_detections(code))
    yield from _unread_files(code)


def _stubs(code: CodeChange) -> Iterator[Place]:
    for changed in code.functions:
        function, was, path = changed.function, changed.was, changed.source.path
        if was and ((was.is_stub and function.is_stub) or was.shape == function.shape):
            continue
        if function.is_stub and not _is_overridden(code, changed):
            detail = "had a working body, and now" if was else "is new, and"
            yield code.place_read(path, function.line, changed.title, detail)
        elif line := _only_new_branch(changed):
            yield code.place_read(path, line, changed.title, "has gained just a branch, which")


def _only_new_branch(changed: ChangedFunction) -> int | None:
    """The line of a placeholder, if such branches are all that an old function has gained."""
    placeholders, new = changed.function.placeholders, set(changed.statements)
    if not changed.was or len(placeholders) <= len(changed.was.placeholders):
        return None
    lines = (one.first.line for one in placeholders if one.first in new)
    return None if new.difference(*(one.statements for one in placeholders)) else next(lines, None)


def _is_overridden(code: CodeChange, changed: ChangedFunction) -> bool:
    """A base class may leave a method to its subclasses."""
    owner, name = changed.function.owner, changed.function.name
    return owner is not None and any(
        other.name == name and owner in source.bases.get(other.owner or "", ())
        for source in code.others(changed.source.language, tests=False, holding=owner)
        for other in source.functions
    )


def _empty_tests(code: CodeChange) -> Iterator[Place]:
    """An old test that was emptied is a weakened test. One that tests something new is new."""
    then, now = code.words(lambda source: source.defined)
    added = now - then
    for old, new in code.tests:
        if new is None or (
            old and (old.test.is_skipped or added.isdisjoint(new.test.names - old.test.names))
        ):
            continue
        if new.test.is_empty and not old:
            yield code.place_read(new.path, new.test.line, new.test.name, "checks nothing")
        elif new.test.is_skipped:
            detail = "is always skipped, or expected to fail"
            yield code.place_read(new.path, new.test.line, new.test.name, detail)


def _test_detections(code: CodeChange) -> Iterator[Place]:
    known = Counter(
        statement.shape for source in code.old.values() for statement in source.test_detections
    )
    # An old detection whose line was merely edited is no new one.
    if sum(len(source.test_detections) for source in code.new.values()) <= known.total():
        return
    for path, source in code.new.items():
        if holds_settings(path):
            continue
        for statement in source.test_detections:
            if not known[statement.shape]:
                yield code.statement_place(source, statement)


def _unread_files(code: CodeChange) -> Iterator[Found]:
    exempt = [
        code.place(path, None, detail="the tests are not meant to reach it")
        for path in code.changed_source
        if code.is_exempt(path) and path in code.new
    ]
    by_cause: dict[tuple[str, bool], list[Place]] = {}
    for place in code.unexamined + exempt:
        by_cause.setdefault((place.detail, place.is_exempt), []).append(place)
    for (cause, _), (first, *others) in by_cause.items():
        text = f"This file was not examined, because {cause}."
        if others:
            text += f" Nor was {listed([place.file for place in others])}."
        yield found("unproven_change", text, first)
