"""What each record does to its run."""

from loopjudge.checks.observation import Observation
from loopjudge.loop.model import recurrence
from loopjudge.loop.model.records import Attempted, Begun, Cured, Judged, Overridden, Record, Seen
from loopjudge.loop.model.recurrence import REMEMBERED_ROUNDS
from loopjudge.loop.model.run import Attempt, Memory, Run
from loopjudge.loop.model.snapshot import Checkpoint, Snapshot
from loopjudge.loop.model.task import Task

_REMEMBERED_FINGERPRINTS = 10
_REMEMBERED_DIAGNOSTICS = 1000
# Each run's first line holds these, and a red one can be large.
_REMEMBERED_OBSERVATIONS = 3


def fold(run: Run, record: Record) -> Run:
    match record:
        case Begun():
            return _begun(record)
        case Judged():
            return _judged(run, record)
        case Overridden():
            return _overridden(run, record)
        case Attempted():
            return _attempted(run, record)
        case Seen():
            return _seen(run, record)
        case Cured():
            return _cured(run, record)
    return run


def following(run: Run, now: float) -> Begun:
    """The record that begins the run after this one."""
    return Begun(
        run=run.number + 1,
        at=now,
        by="report",
        report=run.report,
        output_saved=run.output_saved,
        history_since=run.decided_at or run.history_since,
        digests=dict(list(run.digests.items())[-_REMEMBERED_FINGERPRINTS:]),
        generated=run.generated,
        parked=run.parked,
        earlier_prompts=run.earlier_prompts,
        observations=run.observations,
    )


def next_run(run: Run, now: float) -> Run:
    return _begun(following(run, now))


def with_earlier(memory: Memory, snapshot: Snapshot) -> Memory:
    """The memory with the reports that the loop kept in `history/`, which are no rounds of ours."""
    traces = memory.traces
    # Those reports name no tests, so the tests that fail now are no step back from them.
    unnamed = len(snapshot.tests.failed_tests) if snapshot.tests else 0
    for earlier in snapshot.earlier:
        ids = list({failure.key: failure.id for failure in earlier.failures}.values())
        traces = recurrence.remember(traces, memory.rounds, ids, unnamed=unnamed)
    return memory.model_copy(update={"traces": traces})


def _begun(record: Begun) -> Run:
    # A baseline that was tested in the sandbox may have failed only there.
    tested = record.baseline.seen if record.baseline and not record.baseline.sandbox else None
    return Run(
        number=record.run,
        begun_by=record.by,
        session=record.session,
        settings=record.settings,
        flags=record.flags,
        max_iterations=record.max_iterations,
        max_minutes=record.max_minutes,
        timed_from=record.at,
        task=record.task or Task(),
        baseline=record.baseline,
        base=record.base,
        keeps_baseline=record.inherited is not None,
        unanswered=record.unanswered,
        approvals=record.approvals,
        memory=record.inherited or Memory(),
        idle_code=record.idle_code,
        earlier_prompts=record.earlier_prompts,
        observations=_with_observation(record.observations, tested),
        generated=record.generated,
        parked=record.parked,
        checkpoint_at_start=record.checkpoint_saved,
        report=record.report,
        output_saved=record.output_saved,
        history_since=record.history_since,
        digests=record.digests,
    )


def _judged(run: Run, record: Judged) -> Run:
    snapshot = record.snapshot
    before = with_earlier(run.memory_for(snapshot), snapshot) if record.is_round else None
    run = _with_evidence(run, snapshot, [earlier.digest for earlier in snapshot.earlier if before])
    was_same = run.report and snapshot.report and run.report.is_contemporary(snapshot.report)
    return run.changed(
        settings=run.settings or (snapshot.settings if before else None),
        task=(snapshot.task if before else None) or run.task,
        baseline=snapshot.baseline or run.baseline,
        idle_code=None if before else run.idle_code,
        holds_override=False,
        awaits_stop=record.in_turn and record.decision.cause == "passed",
        checkpoint=_merged(run.checkpoint, snapshot.checkpoint),
        checkpoint_ended=False,
        memory=_after_round(before, record) if before else run.memory,
        memory_before=before,
        corrections=run.corrections + 1 if was_same else 0,
        report=snapshot.report or run.report,
        output_saved=snapshot.output.saved if snapshot.output else run.output_saved,
        standing=record.decision,
        decided_at=snapshot.now,
        attempt=None,
    )


def _merged(known: Checkpoint | None, now: Checkpoint | None) -> Checkpoint | None:
    if known is None or now is None:
        return now or known
    kept = {
        "started_at": now.started_at or known.started_at,
        "request": now.request or known.request,
    }
    return now.model_copy(update=kept)


def _with_evidence(run: Run, snapshot: Snapshot, digests: list[str]) -> Run:
    digests = [*digests, snapshot.report.digest] if snapshot.report else digests
    seen = list((run.digests | dict.fromkeys(digests, snapshot.now)).items())
    forgotten, kept = seen[:-REMEMBERED_ROUNDS], seen[-REMEMBERED_ROUNDS:]
    return run.changed(
        digests=dict(kept),
        # A file as old as a forgotten report must not count a second time.
        history_since=max([run.history_since, *(at for _, at in forgotten)]),
        generated=snapshot.observed.generated if snapshot.observed else run.generated,
        observations=_with_observation(run.observations, snapshot.observed),
        last_code=snapshot.code or run.last_code,
        parked=run.parked if snapshot.parked is None else snapshot.parked,
    )


def _with_observation(known: list[Observation], seen: Observation | None) -> list[Observation]:
    """Only a whole run of the checks, on files that stayed as they were, can stand for another."""
    if seen is None or not seen.results or seen.unstable:
        return known
    if any(check.timed_out or not check.started for check in seen.results):
        return known
    others = [other for other in known if other.code != seen.code]
    return [*others, Observation(code=seen.code, results=seen.results)][-_REMEMBERED_OBSERVATIONS:]


def _after_round(memory: Memory, record: Judged) -> Memory:
    decision, snapshot, tests = record.decision, record.snapshot, record.snapshot.tests
    number = memory.rounds + 1
    evolved = record.recurring if decision.decision == "EVOLVE" else []
    failed_tests = tests.failed_tests if tests else []
    failed_in_exam = snapshot.exam.failures if snapshot.exam else []
    results = dict(memory.results_by_code)
    if (
        snapshot.observed
        and snapshot.observed.test
        and snapshot.code
        and tests
        and tests.outcome in ("green", "red")
    ):
        results[snapshot.code] = _briefly(snapshot.observed)
    was_red = tests and tests.outcome == "red" and tests.executed and not tests.load_errors
    return Memory(
        rounds=number,
        traces=recurrence.remember(
            memory.traces_given(record.met), number, decision.failures, evolved, record.unlisted
        ),
        ticks=memory.ticks | snapshot.ticks,
        met=record.met,
        ever_met=sorted({*memory.ever_met, *record.met}),
        exam_failures=sorted({*memory.exam_failures, *(test.id for test in failed_in_exam)}),
        awaits_grader=snapshot.exam is not None and snapshot.exam.awaits_grader,
        last_failures=decision.failures,
        bars=record.bars if record.only_findings else [],
        last_code=snapshot.code,
        has_evolved=memory.has_evolved or bool(evolved),
        failed_tests={
            test: round
            for test, round in (memory.failed_tests | dict.fromkeys(failed_tests, number)).items()
            if number - round < REMEMBERED_ROUNDS
        },
        executed_when_red=tests.executed if tests and was_red else memory.executed_when_red,
        results_by_code=dict(list(results.items())[-_REMEMBERED_FINGERPRINTS:]),
        failed_checks=with_failed_checks(memory.failed_checks, snapshot.observed),
        flaky=sorted({*memory.flaky, *record.flaky}),
    )


def _briefly(seen: Observation) -> Observation:
    """Enough to tell a flaky test."""
    assert seen.test
    tests = seen.test.tests.model_copy(update={"errors": {}})
    return Observation(code=seen.code, results=[seen.test.changed(diagnostics=[], tests=tests)])


def with_failed_checks(
    failed_checks: dict[str, list[str]], seen: Observation | None
) -> dict[str, list[str]]:
    """With the checks that failed in `seen`, and their diagnostics."""
    return failed_checks | {
        check.name: [*dict.fromkeys(failed_checks.get(check.name, []) + check.diagnostics)][
            -_REMEMBERED_DIAGNOSTICS:
        ]
        for check in (seen.failed_checks if seen else [])
    }


def _overridden(run: Run, record: Overridden) -> Run:
    return run.changed(
        max_iterations=record.max_iterations or run.max_iterations,
        checkpoint=_merged(run.checkpoint, record.checkpoint),
        checkpoint_ended=False,
        memory_before=None,
        report=record.report or run.report,
        standing=record.decision,
        holds_override=record.holds,
        awaits_stop=False,
        idle_code=None,
        timed_from=record.at,
        decided_at=record.at,
        attempt=None,
    )


def _attempted(run: Run, record: Attempted) -> Run:
    snapshot, was = record.snapshot, run.attempt
    attempt = Attempt(
        number=snapshot.attempt,
        asked=record.asked or (was is not None and was.asked and was.number == snapshot.attempt),
        is_ours=snapshot.is_ours,
        report=snapshot.report,
        checkpoint_saved=snapshot.checkpoint_saved,
        checks=snapshot.settings.checks if snapshot.observed else None,
        result=record.result,
    )
    is_left_over = snapshot.checkpoint_saved == run.checkpoint_at_start
    known = run.checkpoint if is_left_over else _merged(run.checkpoint, snapshot.checkpoint)
    return _with_evidence(run, snapshot, []).changed(
        attempt=attempt, checkpoint=known, idle_code=None
    )


def _seen(run: Run, record: Seen) -> Run:
    is_other = record.report and run.report and record.report.digest != run.report.digest
    return run.changed(
        report=record.report or run.report,
        memory_before=None if is_other else run.memory_before,
        attempt=None if record.report else run.attempt,
        checkpoint_ended=run.checkpoint_ended or record.checkpoint_ended,
        session=record.session or run.session,
        standing=None if run.awaits_stop and record.turn == "began" else run.standing,
        awaits_stop=run.awaits_stop and record.turn is None,
        begun_by="prompt" if record.turn and run.begun_by == "report" else run.begun_by,
        turn_ended=run.turn_ended if record.turn is None else record.turn == "ended",
        approvals=run.approvals + record.approvals,
        last_code=record.code or run.last_code,
        parked=run.parked if record.parked is None else record.parked,
        background=run.background if record.background is None else record.background,
        cleared=run.cleared if record.cleared is None else record.cleared,
    )


def _cured(run: Run, record: Cured) -> Run:
    report = None if record.judges_report else run.report
    return run.changed(settings=record.settings, standing=None, memory_before=None, report=report)
