"""Telling a test that was written during the run from one that used to pass."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from loopjudge.change.archive import as_text
from loopjudge.change.baseline import Baseline
from loopjudge.change.changeset import ChangeSet
from loopjudge.checks.observation import Observation
from loopjudge.project.classify.generated import is_source
from loopjudge.project.classify.protected import is_protected_by_default
from loopjudge.runners.ids import without_suite
from loopjudge.system.files import MIB

_MAX_TESTS = 50
_MAX_CHARACTERS = 8 * MIB
_SEPARATOR = re.compile(r"::|[ .#]")
# What a runner adds to a function's name: parameters, or a subtest.
_CASE = re.compile(r"(?<=\w)(?:\[.*\]|\(.*\))$|(?<=::)(Test\w*)/.*")


def find_new_tests(changes: ChangeSet, baseline: Baseline, seen: Observation) -> list[str]:
    """The failed tests whose name the files hold today and did not hold before."""
    before = set(baseline.seen.tests.failed_tests) if baseline.seen.tests else set()
    failed = [
        test for test in (seen.tests.failed_tests if seen.tests else []) if test not in before
    ]
    return list(filter(_novelty(changes), failed[:_MAX_TESTS])) if failed else []


def _novelty(changes: ChangeSet) -> Callable[[str], bool]:
    past, today = changes.past, changes.today
    changed = list(filter(is_source, changes.paths))
    gone = [path for path in changed if path not in today]
    tests = [path for path in today if is_source(path) and is_protected_by_default(path)]

    def read_today(path: str) -> bytes | None:
        return changes.new(path, MIB)

    def read_then(path: str) -> bytes | None:
        if path not in past.files:
            return None
        content = None if past.files[path] == today.get(path) else past.read(path)
        # A file that was not kept cannot show that anything in it is new.
        return read_today(path) if content is None else content

    @cache
    def texts(*paths: str) -> tuple[str, str]:
        return _joined(map(read_then, [*gone, *paths])), _joined(map(read_today, paths))

    def is_new(test: str) -> bool:
        if (path := without_suite(test)) in today:
            return path not in past.files
        own_file = [word for word in re.findall(r"[\w./-]+\.\w+", test) if word in today]
        # Some languages keep tests in the source.
        for paths in [own_file] if own_file else [tests, changed]:
            then, now = (_longest_name(test, text) for text in texts(*paths))
            if now:
                return now > then
        return False

    return is_new


def _joined(contents: Iterable[bytes | None]) -> str:
    parts, length = [], 0
    for content in contents:
        parts.append(as_text(content))
        length += len(parts[-1])
        if length > _MAX_CHARACTERS:
            break
    return "\n".join(parts)


def _longest_name(test: str, text: str) -> int:
    """How much of the id's end the text holds: an id is a file and groups, then the test's name."""
    test = _CASE.sub(r"\1", test)
    for start in [0, *(match.end() for match in _SEPARATOR.finditer(test))]:
        name = re.escape(test[start:])
        if name and re.search(rf"{name}(?!\w)(?<!\w{name})", text):
            return len(test) - start
    return 0
