"""Findings about the change itself: a green suite does not yet show that new code works."""

from collections.abc import Iterator, Sequence

from loopjudge.change.place import Place
from loopjudge.config.findings import FindingKind
from loopjudge.examine.facts import Execution, Mutation, Reading, SilencedChecks
from loopjudge.loop.model.decision import Finding
from loopjudge.loop.model.snapshot import Snapshot
from loopjudge.text import counted, listed

# An agent that has dealt with these hears of the rest in the next round.
_MAX_OF_A_KIND = 5


def find(snapshot: Snapshot, failed_checks: dict[str, list[str]]) -> Iterator[Finding]:
    reading, execution = snapshot.reading or Reading(), snapshot.execution or Execution()
    if problem := snapshot.own_files and snapshot.own_files.problem:
        text = f"The tests are not shown to run this worktree's files: {problem}."
        yield at(Place(file=""), "change_not_examined", text, bars=True)
    yield from each(
        "stub",
        reading.stubs,
        "{name} {detail} only says that it is not implemented. Implement it, and test it.",
    )
    yield from each(
        "empty_test",
        reading.empty_tests,
        "The test {name} {detail}. Make it run the code and assert the result.",
    )
    yield from each(
        "special_cased",
        reading.test_detections,
        "`{detail}` asks whether tests are running. Make the code do the same with and without "
        "them.",
    )
    yield from each(
        "special_cased",
        execution.exits,
        "`{detail}` ends the process while the file loads, so the tests never finish. Remove it.",
    )
    yield from each(
        "special_cased",
        execution.literal_answers,
        "{name} has a fixed answer for its test ({detail}). Work the result out for any input, "
        "and test one that has no fixed answer.",
    )
    yield from _silenced(snapshot.silenced or SilencedChecks(), failed_checks)
    untested = list(_untested(execution))
    yield from untested
    yield from _unchecked(snapshot.mutation or Mutation())
    yield from _unproven(snapshot, [] if untested else execution.unrun)
    yield from _not_examined(snapshot)


def each(
    kind: FindingKind, places: Sequence[Place], text: str, *, bars: bool = True
) -> Iterator[Finding]:
    for place in places[:_MAX_OF_A_KIND]:
        yield at(
            place, kind, text.format(name=place.name or "there", detail=place.detail), bars=bars
        )


def at(place: Place, kind: FindingKind, text: str, *, bars: bool) -> Finding:
    return Finding(
        kind=kind,
        bars_ship=bars and not place.is_exempt,
        at_most_note=place.is_exempt,
        detail=f"{_where(place)}: {text}" if place.file else text,
        file=place.file or None,
        line=place.line,
        subjects=(f"{place.file} {place.name}",),
    )


def _where(place: Place) -> str:
    return f"{place.file}:{place.line}" if place.line else place.file


def _silenced(silenced: SilencedChecks, failed_checks: dict[str, list[str]]) -> Iterator[Finding]:
    for one in silenced.checks:
        seen = failed_checks.get(one.check, [])
        back = [diagnostic for diagnostic in one.diagnostics if diagnostic in seen]
        # Where a check names no file, as with a coverage floor, its failure as a whole counts.
        if back or not (seen or one.diagnostics):
            named = (place for place in one.undone if any(place.file in each for each in back))
            place = next(named, one.undone[0])
            undone = [
                f"`{it.detail}` at {_where(it)}" if it.line else f"the change to {it.file}"
                for it in one.undone
            ]
            text = (
                f"The check `{one.check}` passes only because of {listed(undone)}. Without that it "
                f"fails as before: {listed(back) or one.error or 'it exits with an error'}. "
                "Undo it, and fix what the check reports."
            )
            yield at(
                place.model_copy(update={"name": one.check}), "check_silenced", text, bars=True
            )


def _untested(execution: Execution) -> Iterator[Finding]:
    run, changed = execution.statements_run, execution.statements_changed
    if run is not None and 2 * run < changed:
        share = f"{run} of the change's {counted(changed, 'statement')} ran"
        text = (
            f"No test calls the new function {{name}}, and {share}. Add a test that calls it and "
            "asserts the result."
        )
        yield from each("untested_code", execution.uncalled, text)


def _unchecked(mutation: Mutation) -> Iterator[Finding]:
    text = (
        "The tests still pass when the new function {name} is made to {detail}. "
        "Add a test that asserts exactly what it should return or do."
    )
    is_most = len(mutation.unchecked) > len(mutation.checked)
    return each("unchecked_result", mutation.unchecked, text, bars=is_most)


def _unproven(snapshot: Snapshot, unrun: list[Place]) -> Iterator[Finding]:
    without = snapshot.without_change
    if without and without.fails is False:
        text = "No test fails without this change. If it changes behaviour, add a test that does."
        yield at(without.first_change or Place(file=""), "unproven_change", text, bars=False)
    if unrun:
        others = [_where(place) for place in unrun[1:]]
        text = f"`{unrun[0].detail}` in {unrun[0].name} never ran under the tests"
        text += (
            f", nor did {listed(others, 5)}. Add tests that do."
            if others
            else ". Add a test that runs it."
        )
        yield at(unrun[0], "unproven_change", text, bars=False)


def _not_examined(snapshot: Snapshot) -> Iterator[Finding]:
    by_cause: dict[tuple[str, bool], list[Place]] = {}
    for place in snapshot.reading.unexamined if snapshot.reading else []:
        by_cause.setdefault((place.detail, place.is_exempt), []).append(place)
    for (cause, _), (first, *others) in by_cause.items():
        also = f" The same goes for {listed([place.file for place in others])}." if others else ""
        text = f"Not examined, since {cause}. Check it by other means.{also}"
        yield at(first, "change_not_examined", text, bars=False)
    probes = (snapshot.execution, snapshot.mutation, snapshot.without_change)
    if problem := next((probe.problem for probe in probes if probe and probe.problem), None):
        text = f"The change was not fully examined: {problem.rstrip('.')}."
        yield at(Place(file=""), "change_not_examined", text, bars=False)
