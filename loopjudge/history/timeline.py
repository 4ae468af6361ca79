"""From a run's records to its history."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from loopjudge.history.models import Event, History, Track
from loopjudge.history.to_do import render_to_do
from loopjudge.loop.judge.reply import render_clauses
from loopjudge.loop.judge.ship_conditions import failures
from loopjudge.loop.model.decision import Decision
from loopjudge.loop.model.fold import fold
from loopjudge.loop.model.records import Attempted, Begun, Judged, Overridden, Record
from loopjudge.loop.model.run import Run
from loopjudge.loop.model.task import Task
from loopjudge.text import render_moment


class _Round(NamedTuple):
    """What is kept of a round; its snapshot can be large."""

    decision: Decision
    recurring: set[str]
    errors: dict[str, str | None]
    open_items: int
    is_scored: bool


def tell_history(records: Iterable[Record], runs: list[int], is_continued: bool = False) -> History:
    """A run that `is_continued` has handed its work, and its questions, to a later one."""
    run, started_at, begun_by_agent = Run(), None, False
    rounds: list[_Round] = []
    events: list[Event] = []
    changed_files: dict[str, Literal["added", "edited", "removed"]] = {}
    written_ns: list[int] = []
    for record in records:
        if record.journal_modified_ns and isinstance(record, Begun | Judged | Attempted):
            written_ns[1:] = [record.journal_modified_ns]
        match record:
            case Begun():
                started_at, begun_by_agent = render_moment(record.at), record.from_agent
            case Judged(is_round=True):
                if record.snapshot.is_correction and run.memory_before:
                    events = _with_corrected(events, rounds.pop().decision, len(rounds))
                rounds.append(_round(record, record.snapshot.task or run.task))
                changed_files = record.snapshot.changed_files or (
                    changed_files if record.decision.override else {}
                )
            case Judged() | Overridden():
                kind: Literal["abort", "override"]
                kind = "abort" if isinstance(record, Judged) else "override"
                events.append(_event(kind, record.decision, len(rounds)))
            case Attempted():
                # The watcher and `decide` may both record one report. That is one attempt.
                if run.attempt and run.attempt.number == record.snapshot.attempt:
                    events.pop()
                events.append(_blocked(record, len(rounds)))
        run = fold(run, record)
    is_latest = run.number == max(runs, default=run.number)
    return History(
        run=run.number,
        runs=runs,
        state=run.status,
        started_at=started_at,
        working_seconds=(written_ns[-1] - written_ns[0]) // 10**9 if written_ns else 0,
        begun_by_agent=begun_by_agent,
        task=run.task_status,
        exam=run.task.exam,
        ship_score=run.settings.rule.ship_score if run.settings else None,
        is_scored=any(each.is_scored for each in rounds),
        decision=None if run.attempt else run.standing,
        blocked=run.attempt.result.blocked if run.attempt else [],
        rounds=[each.decision for each in rounds],
        open_items=[each.open_items for each in rounds],
        changed_files=changed_files,
        to_do=None if is_continued else render_to_do(run, is_latest=is_latest),
        is_continued=is_continued,
        is_idle=run.idle_code is not None and run.turn_ended and run.is_unburdened,
        base=run.base,
        events=events,
        failures=_tracks(rounds),
    )


def _round(record: Judged, task: Task) -> _Round:
    errors = {failure.id: failure.error for failure in failures(record.snapshot)}
    if exam := record.snapshot.exam:
        errors |= {failure.id: failure.error for failure in exam.failures}
    items = {item.id for item in task.items}
    open_items = len(items & {*record.decision.failures})
    is_scored = not record.snapshot.is_ours
    return _Round(record.decision, set(record.recurring), errors, open_items, is_scored)


def _event(kind: Literal["corrected", "override", "abort"], was: Decision, after: int) -> Event:
    return Event(
        kind=kind,
        after_round=after,
        timestamp=was.timestamp,
        decision=was.decision,
        reasoning=was.reasoning,
        override=was.override,
        cause=was.cause,
    )


def _blocked(record: Attempted, after: int) -> Event:
    return Event(
        kind="blocked",
        after_round=after,
        timestamp=render_moment(record.snapshot.now),
        decision=None,
        reasoning=render_clauses(failed.reason for failed in record.result.blocked),
    )


def _with_corrected(events: list[Event], replaced: Decision, after: int) -> list[Event]:
    """The replaced verdict, and whatever followed it, now come before their round."""
    before = [event for event in events if event.after_round <= after]
    since = [event.model_copy(update={"after_round": after}) for event in events[len(before) :]]
    return [*before, _event("corrected", replaced, after), *since]


def _tracks(rounds: Sequence[_Round]) -> list[Track]:
    # Ids that differ only in case are one failure, as they are to the rule.
    sightings: dict[str, dict[int, str]] = {}
    for number, each in enumerate(rounds, 1):
        for name in each.decision.failures:
            sightings.setdefault(name.casefold(), {})[number] = name
    return sorted(
        (_track(names, rounds) for names in sightings.values()),
        key=lambda track: (
            track.failed_in[-1] != len(rounds),
            -len(track.recurred_in),
            -len(track.failed_in),
        ),
    )


def _track(names: dict[int, str], rounds: Sequence[_Round]) -> Track:
    errors = (rounds[number - 1].errors.get(name) for number, name in reversed(names.items()))
    return Track(
        id=names[max(names)],
        failed_in=list(names),
        recurred_in=[n for n, name in names.items() if name in rounds[n - 1].recurring],
        error=next(filter(None, errors), None),
    )
