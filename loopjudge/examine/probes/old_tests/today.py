"""Today's form of an edited test, on the baseline's source.

If it fails there, it pins the new behaviour. If it passes either way, it has been weakened.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from loopjudge.change.kept_checks import keeps_its_checks
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import Context
from loopjudge.examine.old_source import paths_besides_tests
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.examine.probes.old_tests.row import OldTest, Today, kind_of
from loopjudge.languages.edits import with_tests_replaced
from loopjudge.languages.models import Source, Test
from loopjudge.project.classify.documentation import is_documentation
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.blobs import REGULAR
from loopjudge.runners.ids import is_in_unit
from loopjudge.sandbox.results import Result

MAX_TESTS = 200


class _Run(NamedTuple):
    result: Result
    failed: dict[str, Located | None]
    """Each failure, with the test of today's files that it belongs to."""
    are_all: Callable[[int], bool]
    """Whether its files have no more tests than that. Asking may cost a run."""

    def reached(self, path: str | None) -> bool:
        """Whether it ran every test of the file."""
        tests = self.result.tests
        if tests.load_errors:
            has_loaded = path and not any(is_in_unit(path, unit) for unit in tests.load_errors)
            return bool(has_loaded and tests.passed)
        has_result = tests.outcome in ("green", "red")
        return self.result.passed or (has_result and self.are_all(tests.executed or 0))


class OnOldSource:
    def __init__(self, context: Context, original: OriginalRun, failures: Collection[str]) -> None:
        """`failures` are those of the original form."""
        self._context, self._code = context, context.code
        self._original, self._failures = original, failures
        self._edited = edited_pairs(context)
        # These use nothing new from the source, so they load on the old one.
        added = context.removed.added
        self._portable = [
            (old, new) for old, new in self._edited if added.isdisjoint(new.test.names)
        ]

    def result_of(self, ids: list[str], old: Located | None, new: Located | None) -> Today:
        """`old` and `new` are None for a test that we cannot find in the files."""
        run, path = self._choose_run(old, new)
        for name, test in run.failed.items():
            # One that we cannot find in the files may live on under another title.
            is_its_heir = test == new and (new or name not in self._failures)
            if name in ids or is_its_heir:
                return "fails_on_baseline"
        is_known = run.reached(path) and len(run.result.tests.failed_tests) <= MAX_TESTS
        return "passes_on_baseline" if is_known else "unknown"

    def confirmed(self, row: OldTest, old: Located | None, new: Located | None) -> OldTest:
        """Before it bars SHIP, its original form must fail again, and pass on the old source."""
        if kind_of(row) != "test_weakened" or row.before != "passed" or not row.ids:
            return row
        if row.today == "passes_on_baseline" and not self.fail_anyway.isdisjoint(row.ids):
            return replace(row, today="unknown")
        if self._may_be_chance(row, old, new) and self._passed_next_time.issuperset(row.ids):
            return replace(row, original="passes", ids=())
        return row

    def _may_be_chance(self, row: OldTest, old: Located | None, new: Located | None) -> bool:
        """New source may have a race. That fails only at times too, and a lost check hides it."""
        if row.today not in ("passes_on_baseline", "gone") or row.seen_failing:
            return False
        if old and new and keeps_its_checks(self._code, old, new):
            return True
        return all(map(is_documentation, paths_besides_tests(self._code)))

    @cached_property
    def _passed_next_time(self) -> set[str]:
        """Of the original form's failures."""
        first, suite = self._original, self._context.suite
        second = suite.run_without("the old tests once more", first.left_out, first.edits)
        tests = second.tests
        has_run_all = (tests.executed or 0) >= (first.tests.executed or 1)
        names_all = second.passed or 0 < (tests.failed or 0) <= len(second.named_failures)
        then, now = first.result.named_failures.keys(), second.named_failures.keys()
        # An id may hold the time, or something random.
        is_comparable = has_run_all and names_all and now <= then and not second.obstacle
        return then - now if is_comparable else set()

    def fails(self, test: Located) -> bool:
        return test in self._todays_files.failed.values()

    def _choose_run(self, old: Located | None, new: Located | None) -> tuple[_Run, str | None]:
        """With the file that the test has in that run."""
        if old and new:
            run = self._todays_files
            may_not_have_run = (old, new) in self._portable and new not in run.failed.values()
            if may_not_have_run and not run.reached(new.path):
                return self._edited_tests_alone, old.path
            is_unknown = run.result.ran_away and new not in run.failed.values()
            return self._todays_files_at_leisure if is_unknown else run, new.path
        # Its failure could not be told from those of the new tests.
        if self._code.new_tests and self._edited and self._edited == self._portable:
            return self._edited_tests_alone, None
        run = self._todays_files
        return self._todays_files_at_leisure if run.result.ran_away else run, None

    @cached_property
    def _todays_files(self) -> _Run:
        suite, scope = self._context.suite, self._original.scope
        return self._read(suite.run_on_old_source(scope), partial(suite.are_all, scope))

    @cached_property
    def _todays_files_at_leisure(self) -> _Run:
        """The old source may only have been slow."""
        suite, scope = self._context.suite, self._original.scope
        return self._read(
            suite.run_on_old_source(scope, is_limited=False), self._todays_files.are_all
        )

    @cached_property
    def _edited_tests_alone(self) -> _Run:
        """Today's file may need new source to load. Its edited tests alone may not."""
        texts = swap_tests(self._portable, self._code.old, self._code.new)
        edits = self._baseline | {path: Version(REGULAR, text) for path, text in texts.items()}
        context, original = self._context, self._original
        label = "the edited tests on the old code"
        result = context.suite.run_without(label, original.left_out, edits)
        whole = original.tests if original.left_out else context.tests_before
        return self._read(result, lambda executed: executed >= (whole.executed or 0))

    def _read(self, result: Result, are_all: Callable[[int], bool]) -> _Run:
        todays = [new for _, new in self._code.tests if new]
        unreliable = self._original.unreliable
        failed = [name for name in result.named_failures if name not in unreliable][:MAX_TESTS]
        return _Run(result, {name: find_test(name, todays) for name in failed}, are_all)

    @cached_property
    def _baseline(self) -> Edits:
        files = self._context.files
        kept = [path for path in files.paths if files.old(path) is not None]
        return files.undoing(kept + files.hidden) or {}

    @cached_property
    def fail_anyway(self) -> set[str]:
        """Old tests that now fail on the old source too, as after an update of a dependency."""
        label, left_out = "the old tests on the old code", self._original.left_out
        result = self.run_old_tests(label, {})
        # A floor for coverage fails any run of a few tests.
        if result.passed or result.tests.outcome == "green":
            return set()
        if self._beside_the_failures != left_out:
            result = self._context.suite.run_without(label, left_out, self._baseline)
        return set() if result.passed else set(result.tests.failed_tests or self._failures)

    def run_old_tests(self, label: str, edits: Edits) -> Result:
        """On the baseline's files with these edits, which may make the tests hang."""
        suite = self._context.suite
        seconds = suite.seconds_on_old_source if edits else None
        return suite.run_without(label, self._beside_the_failures, self._baseline | edits, seconds)

    @cached_property
    def _beside_the_failures(self) -> frozenset[str]:
        if self._original.scope == "all":
            return self._original.left_out
        return self._context.suite.files.all_but_the_changed()


def is_idle(located: Located) -> bool:
    return located.test.is_skipped or located.test.is_empty


def edited_pairs(context: Context) -> list[tuple[Located, Located]]:
    """The old and the new form of each test that was edited and still runs."""
    return [
        (old, new)
        for old, new in context.code.tests
        if old and new and not is_idle(new) and old.test.tokens != new.test.tokens
    ]


def swap_tests(
    pairs: list[tuple[Located, Located]], ours: dict[str, Source], theirs: dict[str, Source]
) -> dict[str, bytes]:
    """The files of each pair's first test, with the second test in its place."""
    by_file: dict[str, dict[Test, bytes]] = {}
    for first, second in pairs:
        text = theirs[second.path].content[second.test.start : second.test.end]
        by_file.setdefault(first.path, {})[first.test] = text
    return {path: with_tests_replaced(ours[path], texts) for path, texts in by_file.items()}
