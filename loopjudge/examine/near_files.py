"""The test files that a change has edited, and those that are near to its source."""

from collections.abc import Collection, Iterable
from functools import cached_property

from loopjudge.change.code import CodeChange
from loopjudge.change.importers import find_borrowers, find_importing_tests
from loopjudge.change.tests import Located, find_test, may_be_in
from loopjudge.examine.sample import Sample, all_but, draw_sample
from loopjudge.languages.models import Source
from loopjudge.languages.names import language_of
from loopjudge.project.classify.protected import file_of_tests, holds_tests
from loopjudge.runners.ids import is_in_unit

_MAX_CHANGED_TRACED, _MAX_OTHERS_TRACED = 100, 20
_MAX_FAILURES = 200
# Beside so many files a sample costs little, even if it turns out not to be enough.
_MANY_FILES = 20


class NearFiles:
    def __init__(self, code: CodeChange) -> None:
        self._code = code

    @cached_property
    def changed(self) -> set[str]:
        """With those whose snapshots changed, and those that borrow from them."""
        code, changes = self._code, self._code.changes
        paths = set(filter(None, (file_of_tests(path, changes.today) for path in changes.paths)))
        borrowing = find_borrowers(code, paths & changes.past.files.keys())
        return {new.path for new in code.changed_tests} | (paths & changes.today.keys()) | borrowing

    def take_in(self, failures: Collection[str]) -> None:
        """Where an old test fails for what has changed around it, its file counts as changed."""
        code = self._code
        olds = [old for old, _ in code.tests if old]
        names = [name for name in sorted(failures)[:_MAX_FAILURES] if not find_test(name, olds)]
        paths = [
            path
            for path in code.changes.today.keys() - set(code.changes.paths)
            if holds_tests(path) and language_of(path) and code.is_test(path)
            if any(may_be_in(name, path) for name in names)
        ]
        tests = [Located(path, test) for path in sorted(paths) for test in code.parsed(path).tests]
        holders = {test.path for name in names if (test := find_test(name, tests))}
        code.compare_too(sorted(holders))
        self.changed.update(holders)

    def are_changed(self, units: Iterable[str]) -> bool:
        """Each of these, which did not load, is or holds one of them."""
        return all(any(is_in_unit(path, unit) for path in self.changed) for unit in units)

    def all_but_the_changed(self, and_these: Iterable[str] = ()) -> frozenset[str]:
        """Those that were removed have changed too."""
        paths = filter(holds_tests, self._code.changes.paths)
        return all_but(self._code, {*self.changed, *paths, *and_these})

    @property
    def is_out_of_reach(self) -> bool:
        """Only old functions were edited, no test has changed, and none imports their files."""
        return not (self._near or any(changed.is_new for changed in self._code.functions))

    def draw_sample(self) -> Sample:
        """New functions that came without tests may need the whole suite to say so."""
        code = self._code
        lacks_tests = not self.changed and any(
            changed.entry not in code.helpers and not changed.function.is_incidental
            for changed in code.unnamed_functions
        )
        if lacks_tests and sum(map(holds_tests, code.changes.today)) < _MANY_FILES:
            return Sample()
        return draw_sample(code, self.changed, self._near)

    def to_trace(self, sample: Sample) -> list[Source]:
        code = self._code
        unnamed = {changed.source.path for changed in code.unnamed_functions}
        is_sampled = (unnamed or code.changed_tests) and not sample.is_everything
        others = set(sample.paths) if is_sampled else find_importing_tests(code, unnamed)
        paths = sorted(self.changed)[:_MAX_CHANGED_TRACED]
        paths += sorted((others - self.changed) | unnamed)[:_MAX_OTHERS_TRACED]
        sources = (code.parsed(path) for path in paths if language_of(path))
        return [source for source in sources if source.tests]

    @cached_property
    def _near(self) -> set[str]:
        functions = self._code.functions
        edited = {each.source.path for each in functions if each.statements and not each.is_new}
        return self.changed | find_importing_tests(self._code, edited)
