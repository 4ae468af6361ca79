"""Where a project stands. Reads only."""

from functools import partial
from typing import Literal

from loopjudge.frozen import Frozen
from loopjudge.loop.judge.triage import CHANGED_SINCE_SHIP, Block, Judge, Step, next_step
from loopjudge.loop.model.decision import Decision, FailedCheck
from loopjudge.loop.model.request import Request
from loopjudge.loop.model.run import Run
from loopjudge.loop.model.task import TaskStatus
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.files import read_settings
from loopjudge.loop.read.inputs import read_inputs
from loopjudge.loop.store.journal import Journal
from loopjudge.loop.store.locking import read_checking_since
from loopjudge.loop.watcher.lock import is_watched, watcher_pid
from loopjudge.project.tree.listing import fingerprint
from loopjudge.text import render_moment


class Watcher(Frozen):
    alive: bool
    pid: int | None


class Status(Frozen):
    run: int | None
    state: Literal["none", "open", "paused", "shipped", "aborted", "ended"]
    round: int
    max_iterations: int
    decision: Decision | None
    """The standing verdict; null while blocked, and for a SHIP whose code has changed since."""
    blocked: list[FailedCheck]
    report_waiting: bool
    stop_requested: bool
    watcher: Watcher
    question: str | None = None
    """What the stop file says."""
    session: str | None = None
    task: TaskStatus | None = None
    checking_since: str | None = None
    """When the checks that are now running began."""


def read_status(paths: Paths) -> tuple[Status, Run]:
    journal = Journal.read(paths)
    code = partial(fingerprint, paths.root, journal.run.generated, may_cache=False)
    inputs = read_inputs(paths, code, journal.run.settings)
    run = journal.recognise_copy(inputs.report, dry_run=True)
    settings, _ = read_settings(paths, run)
    step = next_step(run, inputs, Request())
    blocked = _blocked(run, step)
    is_alive, since = is_watched(paths), read_checking_since(paths)
    return Status(
        run=run.number or None,
        state=run.status if run.number else "none",
        round=run.memory.rounds,
        max_iterations=run.cap(inputs.checkpoint, settings),
        decision=None if blocked else run.standing,
        blocked=blocked,
        report_waiting=isinstance(step, Judge) and step.blocked_before is None,
        stop_requested=inputs.stop is not None,
        watcher=Watcher(alive=is_alive, pid=watcher_pid(paths) if is_alive else None),
        question=inputs.stop or None,
        session=run.session,
        task=run.task_status,
        checking_since=None if since is None else render_moment(since),
    ), run


def _blocked(run: Run, step: Step) -> list[FailedCheck]:
    """Why the standing verdict does not hold. A run that only lacks its next report is fine."""
    if (
        isinstance(step, Block)
        and run.number
        and (step.begins_run or step.fault is CHANGED_SINCE_SHIP)
    ):
        return [FailedCheck.of(step.fault)]
    return run.attempt.result.blocked if run.attempt else []
