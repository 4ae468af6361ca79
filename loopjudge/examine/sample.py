"""The tests that stand in for the suite: the changed ones, and a few old ones of the changed code.

Taking the others away selects these under any runner.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from loopjudge.change.around_tests import leaves_other_tests_alone
from loopjudge.change.code import CodeChange
from loopjudge.change.likely_tests import likeliest_files, likeliest_tests
from loopjudge.change.tests import Located
from loopjudge.examine.markers import outermost_tests, tests_in
from loopjudge.languages.models import Source
from loopjudge.languages.names import editing_for, files_like, language_of
from loopjudge.project.classify.protected import holds_tests

_OLD_FILES, _OLD_TESTS = 4, 20
# A further file is read only while those before it are smaller than this.
_OLD_BYTES = 60_000
_FOCUSES = re.compile(rb"\.only\b|\bonly: *true|(?<![\w.])f(?:it|describe)\(")


class Sample(NamedTuple):
    left_out: frozenset[str] = frozenset()
    """Test files."""
    kept: Mapping[str, Sequence[int]] = {}
    """In these files, only the tests that hold one of the offsets."""
    paths: Collection[str] = ()
    """The files from which it was drawn."""
    tests: Sequence[Located] = ()
    """Those that were chosen from them."""

    @property
    def is_everything(self) -> bool:
        return not (self.left_out or self.kept)

    def with_all_of(self, paths: Collection[str]) -> "Sample":
        """These files keep all their tests."""
        return self._replace(
            kept={path: self.kept[path] for path in self.kept if path not in paths}
        )


def draw_sample(code: CodeChange, changed: set[str], near: set[str]) -> Sample:
    """`changed` and `near` are test files. Those that import edited code are near."""
    functions = [each for each in code.functions if each.statements and not each.is_new]
    functions += code.unnamed_functions
    others = _first_few(code, likeliest_files(code, functions, near - changed))
    readable = [path for path in [*sorted(changed), *others] if language_of(path)]
    tests = tests_in(map(code.parsed, readable))
    needed = {versions.new for versions in code.differing_tests}
    old = [test for test in tests if test not in needed]
    if len(old) <= _OLD_TESTS:
        # Files in which we see no tests may make them from data.
        drawn, paths = old, changed.union(others)
    else:
        drawn = likeliest_tests(functions, old)[:_OLD_TESTS]
        paths = changed | {test.path for test in drawn}
    if not paths:
        return Sample()
    chosen = [test for test in tests if test in needed] + drawn
    kept: dict[str, Sequence[int]] = {
        path: [] for path in _companions(code, paths) if code.unparsed(path).content
    }
    for path in filter(paths.__contains__, readable):
        if offsets := _offsets_kept(code, path, set(chosen), has_changed=path in changed):
            kept[path] = offsets
    return Sample(all_but(code, paths), kept, paths, chosen)


def _first_few(code: CodeChange, paths: list[str]) -> list[str]:
    sizes = accumulate((len(code.unparsed(path).content) for path in paths[:_OLD_FILES]), initial=0)
    return [
        path for path, before in zip(paths[:_OLD_FILES], sizes, strict=False) if before < _OLD_BYTES
    ]


def _offsets_kept(
    code: CodeChange, path: str, chosen: set[Located], *, has_changed: bool
) -> list[int] | None:
    """None if the file stays whole."""
    tests = outermost_tests(code.parsed(path))
    # Some runners fail on a file without tests.
    staying = [test for test in tests if test in chosen] or tests[:1]
    if len(staying) == len(tests) or not _can_thin(code.parsed(path)):
        return None
    # A change to none of its tests may have added one in a way that we do not know.
    is_edited = any(one and one.path == path for pair in code.differing_tests for one in pair)
    if has_changed and not (is_edited and leaves_other_tests_alone(code, path)):
        return None
    return sorted([*(one.test.start for one in staying), *_changes(code, path)])


def _can_thin(source: Source) -> bool:
    """Not if one test may keep another from running, by taking its name or the runner's focus."""
    # A title does not replace another, and only a function's name can.
    names = [(test.groups, test.name) for test in source.tests if test.name.isidentifier()]
    are_distinct = len(set(names)) == len(names)
    return bool(
        editing_for(source.path).cut_out and are_distinct and not _FOCUSES.search(source.content)
    )


def all_but(code: CodeChange, paths: Collection[str]) -> frozenset[str]:
    """The test files that these can do without."""
    changes = code.changes
    if not paths:
        return frozenset()
    # A test of Go can name another only in passing, and that one would not build alone.
    borrowers = (path for path in paths if not files_like(path).are_compiled_by_folder)
    text = b" ".join(changes.new(path) or b"" for path in borrowers).decode(errors="replace")
    mentioned = set(re.findall(r"[\w-]+", f"{text} {changes.test_command}"))
    return frozenset(
        path
        for path in changes.today
        if holds_tests(path) and posixpath.splitext(posixpath.basename(path))[0] not in mentioned
    ).difference(paths, _companions(code, paths))


def _companions(code: CodeChange, paths: Collection[str]) -> list[str]:
    """A Go package's test files share their helpers."""
    packages = {
        posixpath.dirname(path) for path in paths if files_like(path).are_compiled_by_folder
    }
    return [
        path
        for path in code.changes.today
        if posixpath.dirname(path) in packages and holds_tests(path) and path not in paths
        if files_like(path).are_compiled_by_folder
    ]


def _changes(code: CodeChange, path: str) -> Iterator[int]:
    """An offset in each new line, which may be part of a test that we do not recognise."""
    if path in code.new:
        lines = code.new[path].content.split(b"\n")
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        for number in (number for hunk in code.changes.hunks(path) or () for number in hunk.new):
            if word := re.search(rb"\w", lines[number]):
                yield starts[number] + word.start()
