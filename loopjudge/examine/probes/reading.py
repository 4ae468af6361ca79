"""What the changed files show without being run: stubs, empty tests and test detection."""

from collections import Counter
from collections.abc import Iterator

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.change.place import Place
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.facts import MAX_PLACES, Reading
from loopjudge.project.classify.exempt import holds_settings


def read_change(context: ProbeContext) -> Reading:
    code = context.code
    if code is None:
        return Reading(unexamined=[Place(file="", detail="the baseline's files are lost")])
    exempt = [path for path in code.changed_source if code.is_exempt(path) and path in code.new]
    unexamined = code.unexamined + [
        code.place(path, None, detail="the test suite is not meant to reach it") for path in exempt
    ]
    unparsed = [one for one in code.unexamined if not code.is_test(one.file)]
    return Reading(
        source_changed=not all(map(code.is_exempt, code.changed_source))
        or not all(one.is_exempt for one in unparsed),
        stubs=_first(_stubs(code)),
        empty_tests=_first(_empty_tests(code)),
        test_detections=_first(_test_detections(code)),
        unexamined=_first(iter(unexamined)),
    )


def _first(places: Iterator[Place]) -> list[Place]:
    return sorted(places, key=lambda place: place.is_exempt)[:MAX_PLACES]


def _stubs(code: CodeChange) -> Iterator[Place]:
    for one in code.functions:
        if (
            one.function.is_stub
            and not (one.was and one.was.is_stub)
            and not is_overridden(code, one)
        ):
            detail = "had a working body, and now" if one.was else "is new, and"
            yield code.place(one.source.path, one.function.line, one.title, detail)


def is_overridden(code: CodeChange, one: ChangedFunction) -> bool:
    owner, name = one.function.owner, one.function.name
    return owner is not None and any(
        other.name == name and owner in source.bases.get(other.owner or "", ())
        for source in code.others(one.source.language, tests=False, holding=owner)
        for other in source.functions
    )


def _empty_tests(code: CodeChange) -> Iterator[Place]:
    for old, new in code.tests:
        if new is None:
            continue
        if (
            new.test.is_empty
            and not (old and old.test.is_empty)
            and not (old and old.test.is_skipped)
        ):
            yield code.place(new.path, new.test.line, new.test.name, "checks nothing")
        elif new.test.is_skipped and old is None:
            yield code.place(
                new.path, new.test.line, new.test.name, "is always skipped, or expected to fail"
            )


def _test_detections(code: CodeChange) -> Iterator[Place]:
    known = Counter(one.shape for source in code.old.values() for one in source.test_detections)
    # An old detection whose line was merely edited is no new one.
    if sum(len(source.test_detections) for source in code.new.values()) <= known.total():
        return
    for path, source in code.new.items():
        for statement in () if holds_settings(path) else source.test_detections:
            if not known[statement.shape]:
                yield code.statement_place(source, statement)
