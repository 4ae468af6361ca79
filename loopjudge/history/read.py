"""Reading or replaying a journal. It takes no lock, so a busy loop never keeps a reader waiting."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from loopjudge.errors import InputError, LoopjudgeError
from loopjudge.history.models import Difference, History, Replay, Runs, RunSummary, VerdictAndCause
from loopjudge.history.timeline import tell_history
from loopjudge.history.words import render_spans, render_subject, seconds_taken
from loopjudge.loop.judge.decide import decide
from loopjudge.loop.model.fold import fold
from loopjudge.loop.model.records import FORMAT, Attempted, Begun, Judged, Record
from loopjudge.loop.model.run import Run
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.journal import read_records, run_numbers


def read_history(paths: Paths, wanted: int | None) -> History:
    """That run, or else the latest."""
    runs = _runs(paths, wanted)
    if not runs:
        return History()
    return _history(paths, wanted or runs[-1], runs)


def read_histories(paths: Paths, runs: Runs) -> list[History]:
    """The listed runs in full, without those whose journal is damaged."""
    numbers = run_numbers(paths)
    return [_history(paths, run.run, numbers) for run in runs.runs if run.error is None]


def _history(paths: Paths, number: int, runs: list[int]) -> History:
    with _journal(paths, number) as records:
        return tell_history(records, runs, _is_continued(paths, number))


def _is_continued(paths: Paths, number: int) -> bool:
    """The next run keeps this one's baseline. One of `verify --base` may lie between them."""
    with suppress(InputError):
        while isinstance(begun := next(read_records(paths.journal(number + 1)), None), Begun):
            if begun.by != "base":
                return begun.inherited is not None
            number += 1
    return False


def read_runs(paths: Paths, latest: int | None = None) -> Runs:
    """Every run, or only the latest ones. One damaged journal does not hide the others."""
    numbers, summaries = run_numbers(paths), []
    for number in numbers[-latest if latest else 0 :]:
        try:
            summaries.append(_summary(number, _history(paths, number, numbers)))
        except InputError as error:
            summaries.append(RunSummary(run=number, error=str(error)))
    return Runs(runs=summaries)


def _summary(number: int, history: History) -> RunSummary:
    decision = history.decision
    return RunSummary(
        run=number,
        task=render_subject(history),
        state="ended" if history.state == "open" and not history.is_latest else history.state,
        decision=decision.decision if decision else None,
        cause=decision.cause if decision else None,
        rounds=len(history.rounds),
        started_at=history.started_at,
        seconds=seconds_taken(history),
        is_continued=history.is_continued,
        is_idle=history.is_idle,
        needs_person=history.to_do is not None and history.state != "shipped",
        to_do=history.to_do,
    )


def read_replay(paths: Paths, wanted: int | None) -> Replay:
    """That run decided again, or else every run."""
    runs, replays = _runs(paths, wanted), []
    for number in [wanted] if wanted else runs:
        with _journal(paths, number) as records:
            replays.append(replay(records))
    return Replay(
        runs=[number for each in replays for number in each.runs],
        verdicts=sum(each.verdicts for each in replays),
        blocked_attempts=sum(each.blocked_attempts for each in replays),
        differences=[difference for each in replays for difference in each.differences],
    )


def _runs(paths: Paths, wanted: int | None) -> list[int]:
    runs = run_numbers(paths)
    if wanted and wanted not in runs:
        known = f"the recorded runs are {render_spans(runs)}" if runs else "none is recorded yet"
        raise LoopjudgeError(f"{paths.runs}: has no run {wanted}; {known}")
    return runs


@contextmanager
def _journal(paths: Paths, number: int) -> Iterator[Iterator[Record]]:
    try:
        yield _records(paths, number)
    except (OverflowError, ValueError) as error:
        # An edited journal can be well formed and still hold a value such as an impossible date.
        raise InputError(f"{paths.journal(number)}: holds an impossible value: {error}") from None


def _records(paths: Paths, number: int) -> Iterator[Record]:
    path = paths.journal(number)
    records = read_records(path)
    first = next(records, None)
    if not isinstance(first, Begun) or first.run != number:
        raise InputError(f"{path}: line 1: is not the beginning of run {number}")
    yield first
    for record in records:
        if isinstance(record, Begun):
            raise InputError(f"{path}: holds the beginning of a second run")
        yield record


def replay(records: Iterable[Record]) -> Replay:
    """Each round builds on the replayed ones before it, so no recorded verdict is trusted."""
    run, verdicts, blocked, differences = Run(), 0, 0, []
    for record in records:
        if isinstance(record, Judged | Attempted):
            verdicts += isinstance(record, Judged)
            blocked += isinstance(record, Attempted)
            again = decide(run, record.snapshot)
            if _verdict_of(again) != _verdict_of(record):
                differences.append(_difference(run, record, again))
            # The run went on from what the earlier rule had said.
            run = fold(run, again if record.format == FORMAT else record)
        else:
            run = fold(run, record)
    return Replay(
        runs=[run.number], verdicts=verdicts, blocked_attempts=blocked, differences=differences
    )


def _verdict_of(record: Judged | Attempted) -> VerdictAndCause:
    if isinstance(record, Attempted):
        return VerdictAndCause()
    return VerdictAndCause(decision=record.decision.decision, cause=record.decision.cause)


def _difference(run: Run, record: Judged | Attempted, again: Judged | Attempted) -> Difference:
    return Difference(
        run=run.number,
        round=record.decision.round if isinstance(record, Judged) else run.memory.rounds,
        is_round=isinstance(record, Judged) and record.is_round,
        recorded=_verdict_of(record),
        replayed=_verdict_of(again),
        earlier_rule=record.format < FORMAT,
    )
