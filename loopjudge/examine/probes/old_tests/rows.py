"""One row for each old test that is gone, emptied, unexamined, or fails in its original form."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from loopjudge.change.lost_subjects import LostSubjects
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests import before as baseline
from loopjudge.examine.probes.old_tests.doubts import could_hide_a_failure, edits_set_up
from loopjudge.examine.probes.old_tests.excuses import with_excuses
from loopjudge.examine.probes.old_tests.failures import failures_of, has_stopped, may_have_passed
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.examine.probes.old_tests.placing import file_of, is_a_unit, is_gone, owner_of
from loopjudge.examine.probes.old_tests.restoring import edited_tests
from loopjudge.examine.probes.old_tests.row import WHOLE_COMMAND, Before, OldTest, Original, Today
from loopjudge.examine.probes.old_tests.today import MAX_TESTS, OnOldSource, is_idle
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Place
from loopjudge.project.classify.protected import holds_tests
from loopjudge.runners.ids import MAX_ID_CHARS, is_in_unit, names_test
from loopjudge.sandbox import obstacles
from loopjudge.text import one_line, printable


def list_old_tests(context: Context, original: OriginalRun | None) -> list[OldTest]:
    rows = _Rows(context)
    if original and original.obstacle:
        rows.add_unexamined(original, original.obstacle)
    elif original:
        rows.add_failures(original)
        rows.add_open_failures(original)
    rows.add_emptied()
    return [*rows.found.values(), *rows.others]


class _Rows:
    def __init__(self, context: Context) -> None:
        self._context, self._code = context, context.code
        self._lost_subjects = LostSubjects(context.code, context.removed)
        self._new_form = {old: new for old, new in context.code.tests if old}
        self.found: dict[Located, OldTest] = {}
        """The tests that we can find in the changed files."""
        self.others: list[OldTest] = []

    def add_failures(self, original: OriginalRun) -> None:
        """Each test that fails in its original form, and each that no longer runs."""
        failures = failures_of(self._context, original)
        before = baseline.results_at_baseline(self._context, original, failures)
        on_old_source = OnOldSource(self._context, original, failures)

        ids: dict[Located, list[str]] = {}
        unplaced = []
        for name in sorted(failures, key=lambda name: before[name] == "passed")[:MAX_TESTS]:
            if not is_a_unit(name, original) and (old := owner_of(self._context, name)):
                ids.setdefault(old, []).append(name)
            else:
                unplaced.append(name)

        for old, names in ids.items():
            row = self._row(old, "fails", names, failures[names[0]], before[names[0]])
            self.found[old] = self._with_today(row, old, on_old_source)
        for old in self._lost(original)[:MAX_TESTS]:
            if self._did_not_load(old, original):
                row = self._row(old, "does_not_load", error=original.tests.first_error or "")
            else:
                row = self._row(old, "passes")
            self.found[old] = self._with_today(row, old, on_old_source)
        for name in unplaced:
            if before[name] == "failed" or not self._is_covered_by_its_tests(name, original):
                row = self._unplaced_row(name, failures[name], before[name], original)
                if (
                    row.today == "unknown"
                    and row.before == "passed"
                    and not is_a_unit(name, original)
                ):
                    row = replace(row, today=on_old_source.result_of([name], None, None))
                self.others.append(on_old_source.confirmed(row, None, None))
        self._add_doubtful(original)
        rows = with_excuses(self._context, original, on_old_source, self.found)
        self.found = {
            old: on_old_source.confirmed(row, old, self._new_form[old]) for old, row in rows.items()
        }

    def add_open_failures(self, original: OriginalRun) -> None:
        """Tests that failed at baseline, and have not had their say in the original form."""
        before, after = self._context.tests_before, original.tests
        is_decided = any(row.before == "failed" and row.ids for row in self._all)
        if not before.failed_tests or is_decided:
            return
        if may_have_passed(original, before):
            if not original.doubtful:
                self.others += _skipped_by_the_source(self._context, original)
            return
        stopped_early = (
            after.outcome not in ("red", "green")
            or after.load_errors
            or (after.executed or 0) < (before.executed or 0)
            or not original.doubtful.isdisjoint(before.failed_tests)
        )
        if not stopped_early or baseline.is_marked_as_fixed(self._context, original):
            return
        at_risk = baseline.files_that_held_failures(self._context, original)
        # A runner that goes on past a file that does not load has run the other files.
        if after.executed and after.load_errors and set(after.load_errors) <= set(original.changed):
            at_risk = [path for path in at_risk if path in after.load_errors]
        error = after.first_error or f"exit code {original.exit_code}"
        cause = f"it held a failing test, and the old tests no longer run ({error})"
        self._add_files(at_risk, Obstacle(cause, "approve"))

    def add_unexamined(self, original: OriginalRun, obstacle: Obstacle) -> None:
        """The original form gave no result."""
        if baseline.command_still_fails(self._context, original):
            self.others.append(self._unplaced_row(WHOLE_COMMAND, "", "failed", original))
            return
        for old in edited_tests(self._code)[:MAX_TESTS]:
            if not is_idle(old):
                self.found[old] = replace(self._row(old, "unknown"), obstacle=obstacle)
        risky = could_hide_a_failure(self._context, original)
        risky += baseline.files_that_held_failures(self._context, original)
        self._add_files(set(risky) - {old.path for old in self.found}, obstacle)

    def add_emptied(self) -> None:
        """Reading shows these, whatever their original form does."""
        for old, new in self._new_form.items():
            if new and new.test.is_empty and not is_idle(old) and old not in self.found:
                row = self._row(old, "passes")
                place = row.place.model_copy(update={"is_exempt": self._code.is_exempt(new.path)})
                self.found[old] = replace(row, place=place, today="empty")

    @property
    def _all(self) -> list[OldTest]:
        return [*self.found.values(), *self.others]

    def _add_doubtful(self, original: OriginalRun) -> None:
        """A test that the sandbox may have stopped is unexamined if it or its set-up changed."""
        if not original.doubtful:
            return
        names = sorted(original.doubtful)[:MAX_TESTS]
        error = original.tests.errors.get(names[0]) or f"{names[0]} did not pass there"
        obstacle = obstacles.tests_fail(error, original.result.refused)
        doubtful = set(filter(None, (find_test(name, list(self._new_form)) for name in names)))
        for old in doubtful.intersection(edited_tests(self._code)):
            if not (old in self.found and self.found[old].ids):
                self.found[old] = replace(self._row(old, "unknown"), obstacle=obstacle)
        holders = {old.path for old in doubtful}
        set_up = [
            path
            for path in could_hide_a_failure(self._context, original)
            if not holds_tests(path) or (path in holders and edits_set_up(self._context, path))
        ]
        self._add_files(set_up, obstacle)

    def _add_files(self, paths: Collection[str], obstacle: Obstacle) -> None:
        for path in sorted(paths)[:MAX_TESTS]:
            place = Place(file=path, name=path)
            self.others.append(OldTest(place, "untested", "unknown", obstacle=obstacle))

    def _row(
        self,
        old: Located,
        original: Original,
        ids: Collection[str] = (),
        error: str = "",
        before: Before | None = None,
    ) -> OldTest:
        new, name, earlier = self._new_form[old], old.test.name, self._context.change.earlier
        if before is None:
            had_failed = _is_among(name, ids, self._context.tests_before.failed_tests)
            before = "failed" if had_failed else "passed"
        today: Today = "unknown"
        if new is None:
            today = "gone"
        elif is_idle(new):
            today = "skipped" if new.test.is_skipped else "empty"
        removed = self._lost_subjects.of(old, new, error if ids else None)
        standing = new or old
        return OldTest(
            place=Place(
                file=printable(standing.path),
                line=standing.test.line,
                name=one_line(name, 200),
                detail=error,
            ),
            before=before,
            original=original,
            today=today,
            failed_in_run=_is_among(name, ids, earlier.failed_tests),
            ids=tuple(ids),
            removed_name=removed and one_line(removed),
            lives_on=self._context.removed.lives_on(removed) if removed and new is None else None,
        )

    def _unplaced_row(
        self, name: str, error: str, before: Before, original: OriginalRun
    ) -> OldTest:
        file = file_of(self._context, name, original)
        is_skipped = name in original.skipped_today
        has_gone = not is_a_unit(name, original) and is_gone(self._context, name, file)
        return OldTest(
            place=Place(file=file, name=name, detail=error),
            before=before,
            original="fails",
            today="skipped" if is_skipped else "gone" if has_gone else "unknown",
            failed_in_run=name in self._context.change.earlier.failed_tests,
            ids=(name,),
        )

    def _with_today(self, row: OldTest, old: Located, on_old_source: OnOldSource) -> OldTest:
        if row.before != "passed" and row.ids:
            return row  # It is weakened, whatever it is today.
        if row.today == "unknown":
            return replace(
                row, today=on_old_source.result_of(list(row.ids), old, self._new_form[old])
            )
        return row

    def _lost(self, original: OriginalRun) -> list[Located]:
        """Tests without a failure to their name that are gone, or idle in a file that is broken."""
        return [
            old
            for old, new in self._new_form.items()
            if old not in self.found and not is_idle(old)
            if new is None or (is_idle(new) and self._did_not_load(old, original))
        ]

    def _did_not_load(self, old: Located, original: OriginalRun) -> bool:
        units = original.tests.load_errors
        return has_stopped(original) or any(is_in_unit(old.path, unit) for unit in units)

    def _is_covered_by_its_tests(self, name: str, original: OriginalRun) -> bool:
        """A file that does not load needs no row, if the tests that it lost have theirs."""
        paths = [old.path for old, row in self.found.items() if row.original == "does_not_load"]
        if not paths or not is_a_unit(name, original):
            return False
        return not original.tests.passed or any(is_in_unit(path, name) for path in paths)


def _is_among(name: str, ids: Collection[str], failures: Collection[str]) -> bool:
    if ids:
        return not set(ids).isdisjoint(failures)
    return any(names_test(failure, name) > MAX_ID_CHARS for failure in failures)


def _skipped_by_the_source(context: Context, original: OriginalRun) -> Iterator[OldTest]:
    """Where the log names no skipped test, new tests can make up the total for one."""
    before, after, today = context.tests_before, original.tests, context.tests_today
    is_made_up = (after.executed or 0) < (before.executed or 0) <= (today.executed or 0)
    if not is_made_up or (after.skipped or 0) <= (before.skipped or 0):
        return
    may_be_skipped = set(before.failed_tests) - set(today.skipped_tests)
    if after.skipped_tests:
        may_be_skipped &= set(after.skipped_tests)
    for name in sorted(may_be_skipped):
        yield OldTest(Place(file="", name=name), "failed", "passes", "skipped", ids=(name,))
