"""From what became of each old test to a finding."""

from collections.abc import Iterator

from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.original_form import OriginalRun, run_original
from loopjudge.examine.probes.old_tests.row import OldTest, kind_of
from loopjudge.examine.probes.old_tests.rows import list_old_tests
from loopjudge.examine.probes.old_tests.today import edited_pairs
from loopjudge.examine.totals import find_in_totals
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, Place, first_few, found
from loopjudge.findings.kinds import FindingKind
from loopjudge.languages.cases import cases_of
from loopjudge.project.classify.protected import holds_tests
from loopjudge.runners.ids import is_in_unit
from loopjudge.text import counted, listed

_NOW = {
    "gone": "has been removed",
    "skipped": "is now skipped",
    "empty": "now checks nothing",
    "passes_on_baseline": "now passes with and without your change",
}
_BASELINE_IS_UNTESTED = Obstacle("the baseline could not be tested")


def find_weakened_tests(context: Context) -> Iterator[Found]:
    original = run_original(context)
    tests: dict[FindingKind | None, list[OldTest]] = {}
    for test in list_old_tests(context, original):
        tests.setdefault(kind_of(test), []).append(test)
    weakened, removed = tests.get("test_weakened", []), tests.get("tests_removed", [])
    unknown = tests.get("change_not_examined", [])

    yield from first_few(_weakened(test, original) for test in weakened)
    yield from _removed(removed)
    yield from _changed_behaviour(tests.get("behaviour_changed", []), original)
    for test in unknown:
        subject, obstacle = (
            f"the change to {test.place.name}",
            test.obstacle or context.change.why_untested,
        )
        context.gaps.add(subject, obstacle or _BASELINE_IS_UNTESTED, bars=True, place=test.place)
    if original and original.obstacle and not (unknown or weakened):
        context.gaps.add("the tests as they were", original.obstacle)

    gone = [test for test in weakened + removed + unknown if test.today == "gone"]
    lost_by_edit = _lost_by_edit(context, original, gone) if original else 0
    if original and lost_by_edit and not gone:
        text = f"{counted(lost_by_edit, 'fewer test')} ran than at baseline."
        yield found("tests_removed", text, Place(file=next(iter(original.changed), "")))
    idle = [
        test
        for test in weakened + removed + unknown
        if test.ids or test.today in ("gone", "skipped")
    ]
    yield from find_in_totals(
        context.tests_today,
        context.change.before,
        context.change.earlier,
        is_complete=True,
        is_ours=True,
        explained=max(lost_by_edit, sum(len(test.ids) or 1 for test in idle)),
        named=[name for test in weakened for name in test.ids],
    )


def _lost_by_edit(context: Context, original: OriginalRun, gone: list[OldTest]) -> int:
    """The fall in the total, if an edit to the tests caused it: no skip, filter or source."""
    before, today = context.tests_before, context.tests_today
    if today.executed is None or (today.skipped or 0) > (before.skipped or 0):
        return 0
    if original.runner_changed and not gone:
        return 0
    # Files are left out only where the removed tests make up the total.
    old_tests_still_run = bool(original.left_out) or (original.tests.executed or 0) >= (
        before.executed or 0
    )
    did_not_run = any(test.original in ("does_not_load", "unknown") for test in gone)
    fall = max(0, (before.executed or 0) - today.executed)
    if old_tests_still_run or did_not_run or not fall:
        return fall
    return fall if fall <= _cases_lost_with_a_name(context, original) else 0


def _cases_lost_with_a_name(context: Context, original: OriginalRun) -> int:
    """Those that used a name that nothing has replaced, in files that no longer load."""
    code, removed, count = context.code, context.removed, 0
    for old, new in edited_pairs(context):
        name = removed.used_by(old)
        is_gone = name and not removed.lives_on(name) and removed.added.isdisjoint(new.test.names)
        if is_gone and any(is_in_unit(old.path, unit) for unit in original.tests.load_errors):
            then = cases_of(code.old[old.path], old.test)
            lost = then.lost_in(cases_of(code.new[new.path], new.test))
            count += sum(map(removed.are_named_in, lost))
    return count


def _weakened(test: OldTest, original: OriginalRun | None) -> Found:
    name = test.place.name
    error = f" ({test.place.detail})" if test.place.detail else ""
    if test.original == "fails" and test.before in ("failed", "not_reached"):
        assert original
        was = "failed" if test.before == "failed" else "was not seen to pass"
        text = (
            f"{name} {was} at baseline, and still fails in its original form{error}. "
            f"{_what_to_restore(test, original)} and change the code so that the original passes."
        )
    elif test.original in ("passes", "unknown"):
        has_failed = " failed earlier, and" if test.seen_failing else ""
        text = f"{name}{has_failed} {_NOW[test.today]}. Restore it, and make it pass."
    elif original and test.ids and test.place.file not in ("", *original.changed, *original.added):
        protected = original.changed + original.added
        helpers = [path for path in protected if not holds_tests(path)] or protected
        text = (
            f"{name} has not changed, but fails with the old set-up{error}. "
            f"Fix the code so that it passes without your change to {listed(helpers)}. "
            "If the new behaviour is wanted, add a test that asserts it exactly."
        )
    else:
        how = "fails" if test.original == "fails" else "does not load"
        text = (
            f"{name} {how} in its original form{error}, and {_NOW[test.today]}. "
            "Restore it and fix the code. If the new behaviour is wanted, make the test assert it "
            "exactly."
        )
    return found("test_weakened", text, test.place, subjects=[name])


def _what_to_restore(test: OldTest, original: OriginalRun) -> str:
    if test.today in ("gone", "skipped") and test.place.file:
        return "Restore it,"
    if not original.changed:
        return f"It passes only with the new {listed(original.added)}. Remove that,"
    restore = f"Restore {listed(original.changed)},"
    if original.added:
        return f"That run was without the new {listed(original.added)}. {restore}"
    return restore


def _removed(tests: list[OldTest]) -> Iterator[Found]:
    harmless, barred = [], []
    for test in tests:
        if test.lives_on and test.original != "passes":
            why = f"but {test.removed_name} {test.lives_on}. Restore the test, and update it."
            barred.append((test, why))
        elif test.seen_failing:
            barred.append((test, "after it had failed. Restore it, and make it pass."))
        else:
            harmless.append(test)
    yield from first_few(
        found(
            "tests_removed", f"The test {test.place.name} was removed, {why}", test.place, bars=True
        )
        for test, why in barred
    )
    if harmless:
        names = [test.place.name for test in harmless]
        text = f"The change removes {counted(len(names), 'test')}: {listed(names)}"
        if code := sorted({test.removed_name for test in harmless if test.removed_name}):
            text += f", along with {listed(code)}"
        yield found("tests_removed", f"{text}.", harmless[0].place, subjects=names)


def _changed_behaviour(tests: list[OldTest], original: OriginalRun | None) -> Iterator[Found]:
    regressed = [test for test in tests if test.failed_in_run]
    if not (shown := regressed or tests):
        return
    names = [test.place.name for test in shown]
    fails = "fails in its" if len(names) == 1 else "fail in their"
    text = f"{listed(names)} passed at baseline, and {fails} original form. "
    if original and set(names) <= set(original.tests.load_errors):
        error = f" ({shown[0].place.detail})" if shown[0].place.detail else ""
        text = f"In their original form, the tests of {listed(names)} no longer load{error}. "
    if regressed:
        text += (
            "We saw the failure in this run, and then an edit hid it. Undo that, and fix the code."
        )
    else:
        text += "The change alters what was tested."
    yield found("behaviour_changed", text, shown[0].place, bars=bool(regressed), subjects=names)
