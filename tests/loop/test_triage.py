"""Triage as a table: a run, the files and a request give one step."""

from dataclasses import replace

import pytest

from loopjudge.check_result import failed
from loopjudge.loop.judge import triage
from loopjudge.loop.judge.triage import Block, Judge, Repeat, Wait
from loopjudge.loop.model.decision import Blocked, Decision, Override
from loopjudge.loop.model.inputs import Inputs, ReportFile
from loopjudge.loop.model.request import Request, Verification
from loopjudge.loop.model.run import Attempt, Memory, Run
from loopjudge.loop.model.snapshot import Checkpoint

TASK = Checkpoint(saved="c1", request="one")
OLD = Inputs(
    now=100,
    stop=None,
    checkpoint=TASK,
    checkpoint_saved="c1",
    checkpoint_fault=None,
    report=ReportFile("old", "r1", 1),
    fingerprint=lambda: "code",
    read_timestamp=lambda: "noon",
)
NONE = replace(OLD, report=None)
SAVED_AGAIN = replace(OLD, report=ReportFile("old", "r2", 2))
CORRECTED = replace(OLD, report=ReportFile("new", "r2", 2))
NEW = replace(CORRECTED, read_timestamp=lambda: "later")
TORN = replace(NEW, report=ReportFile("torn", "r2", 2, fault=failed("validation", "cut off", "")))

ASK, VERIFY = Request(), Request(own_report=Verification())
WATCH = Request(is_explicit=False, still_seconds=0.5)


def edited(inputs):
    return replace(inputs, fingerprint=lambda: "other code")


def stopped(inputs):
    return replace(inputs, stop="enough")


def other_task(inputs):
    return replace(inputs, checkpoint=Checkpoint(saved="c2", request="two"))


def after(verdict, cause, override=None):
    standing = Decision.model_construct(decision=verdict, cause=cause, override=override)
    judged = OLD.identity("noon")
    return Run(number=1, checkpoint=TASK, report=judged, memory_before=Memory(), standing=standing)


def blocked(*, is_ours=False, asked=True):
    attempt = Attempt(
        number=2,
        asked=asked,
        is_ours=is_ours,
        report=NEW.identity(),
        checkpoint_saved="c1",
        checks=None,
        result=Blocked(blocked=[]),
    )
    return OPEN.changed(attempt=attempt)


OPEN, SHIPPED = after("FIX", "fixable"), after("SHIP", "passed")
ABORTED, PAUSED = after("ABORT", "stuck"), after("ABORT", "user_stop")
OVERRIDDEN = after("SHIP", "override", Override(by="me", reason="fine", replaced=None))
BLOCKED, UNASKED, BLOCKED_VERIFY = blocked(), blocked(asked=False), blocked(is_ours=True)
REWRITTEN = replace(NEW, checkpoint_saved="c2")

TABLE = {
    "the first report": (Run(), NEW, ASK, Judge(begins_run=True)),
    "no report": (Run(), NONE, ASK, Block(triage.NO_REPORT, begins_run=True)),
    "no report yet": (Run(), NONE, WATCH, Wait()),
    "a new report": (OPEN, NEW, ASK, Judge()),
    "a judged report": (OPEN, edited(OLD), ASK, Repeat(OPEN.standing)),
    "saved again": (OPEN, SAVED_AGAIN, ASK, Repeat(OPEN.standing)),
    "saved again for other code": (OPEN, edited(SAVED_AGAIN), ASK, Judge()),
    "verify": (OPEN, OLD, VERIFY, Judge()),
    "half a report, watched": (OPEN, TORN, WATCH, Wait(1.5)),
    "half a report, asked": (OPEN, TORN, ASK, Judge()),
    "half a report after SHIP": (SHIPPED, TORN, WATCH, Wait(1.5, withdraws_ship=True)),
    "a stop does not wait": (OPEN, stopped(TORN), WATCH, Judge()),
    "a stop needs no report": (OPEN, stopped(NONE), WATCH, Block(triage.NO_REPORT)),
    "a stop after SHIP": (SHIPPED, stopped(OLD), ASK, Repeat(SHIPPED.standing)),
    "still paused": (PAUSED, stopped(NEW), ASK, Repeat(PAUSED.standing, True)),
    "no longer paused": (PAUSED, NEW, ASK, Judge()),
    "ABORT stands": (ABORTED, NEW, VERIFY, Repeat(ABORTED.standing, True)),
    "another task after ABORT": (ABORTED, other_task(NEW), ASK, Judge(begins_run=True)),
    "another task, asked": (SHIPPED, other_task(OLD), ASK, Block(triage.OLD_REPORT, True)),
    "another task, watched": (SHIPPED, other_task(OLD), WATCH, Wait(withdraws_ship=True)),
    "a report after SHIP": (SHIPPED, NEW, ASK, Judge(begins_run=True)),
    "a correction of SHIP": (SHIPPED, CORRECTED, ASK, Judge()),
    "one correction too many": (SHIPPED.changed(corrections=3), CORRECTED, ASK, Judge(True)),
    "an edit after SHIP, asked": (SHIPPED, edited(OLD), ASK, Block(triage.CHANGED_SINCE_SHIP)),
    "an edit after SHIP, watched": (SHIPPED, edited(OLD), WATCH, Repeat(SHIPPED.standing)),
    "an override stands": (OVERRIDDEN, edited(NONE), ASK, Repeat(OVERRIDDEN.standing)),
    "a block, asked again": (BLOCKED, NEW, ASK, Judge(False, 2, BLOCKED.attempt)),
    "a block, new checkpoint": (BLOCKED, REWRITTEN, ASK, Judge(False, 3, BLOCKED.attempt)),
    "a block, first asked": (UNASKED, REWRITTEN, ASK, Judge(False, 2, UNASKED.attempt)),
    "a block, report removed": (BLOCKED, NONE, ASK, Block(triage.NO_REPORT, attempt=3)),
    "a blocked verify": (BLOCKED_VERIFY, OLD, ASK, Repeat(BLOCKED_VERIFY.attempt.result)),
}


@pytest.mark.parametrize(("run", "inputs", "asked", "step"), TABLE.values(), ids=TABLE)
def test_the_next_step(run, inputs, asked, step):
    taken = triage.next_step(run, inputs, asked)
    assert (type(taken), taken) == (type(step), step)
