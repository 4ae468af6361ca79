"""Findings about tests of the baseline that were weakened or removed."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from loopjudge.change.place import Place
from loopjudge.config.loop import Settings
from loopjudge.examine.facts import OldTest
from loopjudge.loop.judge.change import at
from loopjudge.loop.model.decision import Finding
from loopjudge.loop.model.snapshot import Snapshot
from loopjudge.runners.ids import MAX_ID_CHARS, is_in_unit, names_test
from loopjudge.runners.result import TestRun
from loopjudge.text import counted, listed

_MAX_OF_A_KIND = 5
_TODAY = {
    "gone": "has been removed",
    "skipped": "is now skipped",
    "empty": "now checks nothing",
    "passes_on_baseline": "now passes with and without your change",
}


class Explained(NamedTuple):
    findings: list[Finding]
    ids: set[str]
    """The failures of the original form that these findings account for."""
    fewer: int
    """How many fewer tests than before may run."""


def explain(
    snapshot: Snapshot,
    before: TestRun | None,
    seen_failing: Collection[str],
    rewritten: Collection[str],
) -> Explained:
    """`rewritten` did not pass at baseline, and are another finding's."""
    facts, original, settings = snapshot.old_tests, snapshot.original, snapshot.settings
    if facts is None or original is None or before is None:
        return Explained([], set(), 0)
    after, today = original.tests or TestRun(), snapshot.tests or TestRun()
    tests = [one for one in facts.tests if not _is_among(one, rewritten)]
    removed = [] if settings.are_off("tests_removed") else list(filter(_was_removed, tests))
    weakened = [] if settings.are_off("test_weakened") else list(filter(_was_weakened, tests))
    findings = [
        *map(_weakened, weakened[:_MAX_OF_A_KIND]),
        *_removed(removed, seen_failing, settings),
    ]

    gone = [one for one in removed + weakened if one.today == "gone"]
    lost = (before.executed or 0) - (today.executed or 0)
    # The total must have fallen by an edit to the tests, not by a skip, a filter or the source.
    is_by_edit = (
        today.executed is not None
        and (today.skipped or 0) <= (before.skipped or 0)
        and (
            (after.executed or 0) >= (before.executed or 0) or any(one.did_not_load for one in gone)
        )
        and bool(gone or not facts.runner_changed)
        and not settings.are_off("tests_removed")
    )
    if is_by_edit and lost > 0 and not gone:
        text = f"{counted(lost, 'test')} fewer ran than at baseline. Check that this is meant."
        place = Place(file=next(iter(original.changed), ""))
        findings.append(at(place, "tests_removed", text, bars=settings.evidence.strict))

    ids = {test for one in removed + weakened for test in one.ids}
    unloaded = [one.file for one in removed + weakened if one.did_not_load]
    ids |= {
        unit
        for unit in after.load_errors
        if not after.passed or any(is_in_unit(path, unit) for path in unloaded)
        if unloaded
    }
    return Explained(findings, ids, max(lost, len(gone)) if is_by_edit else 0)


def _is_among(test: OldTest, ids: Collection[str]) -> bool:
    return any(one in test.ids or names_test(one, test.name) > MAX_ID_CHARS for one in ids)


def _was_removed(test: OldTest) -> bool:
    passes = not (test.ids or test.did_not_load)
    return test.today == "gone" and (passes or test.removed_name is not None)


def _was_weakened(test: OldTest) -> bool:
    # One that only stopped using a name that is gone has followed a refactoring.
    followed = test.today == "passes_on_baseline" and test.removed_name is not None
    return test.today in _TODAY and not (followed or _was_removed(test))


def _weakened(test: OldTest) -> Finding:
    how = "does not load" if test.did_not_load else "fails"
    error = f" ({test.detail})" if test.detail else ""
    text = (
        f"{test.name or 'A test'} passed at baseline, {how} in its original form{error}, and "
        f"{_TODAY[test.today]}. "
        "Restore it and fix the code. If the new behaviour is wanted, make the test assert it "
        "exactly."
    )
    return at(test, "test_weakened", text, bars=True)


def _removed(
    tests: list[OldTest], seen_failing: Collection[str], settings: Settings
) -> Iterator[Finding]:
    plain, barred = [], []
    for test in tests:
        if test.lives_on and (test.ids or test.did_not_load):
            barred.append(
                (test, f"but {test.removed_name} {test.lives_on}. Restore the test, and update it.")
            )
        elif _is_among(test, seen_failing):
            barred.append((test, "after it had failed. Restore it, and make it pass."))
        else:
            plain.append(test)
    for test, why in barred[:_MAX_OF_A_KIND]:
        yield at(test, "tests_removed", f"The test {test.name} was removed, {why}", bars=True)
    if plain:
        names = sorted({test.removed_name for test in plain if test.removed_name})
        text = f"{counted(len(plain), 'test')} removed: {listed([test.name for test in plain])}"
        text += f", along with {listed(names)}." if names else "."
        finding = at(
            plain[0],
            "tests_removed",
            f"{text} Check that this is meant.",
            bars=settings.evidence.strict,
        )
        yield finding.model_copy(update={"subjects": tuple(test.name for test in plain)})
