"""What the exam's result means for a round."""

from typing import NamedTuple

from loopjudge.exam.models import NAME, ExamFailure, ExamResult
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, found, not_examined
from loopjudge.findings.levels import apply_levels
from loopjudge.loop.judge.findings import with_approvals
from loopjudge.loop.model.run import Memory, Run
from loopjudge.loop.model.snapshot import Failure, Snapshot
from loopjudge.runners.ids import in_suite
from loopjudge.text import counted, listed, with_full_stop

MAY_BE_WRONG = (
    "The exam's tests were written without sight of your work. They are not in the project, "
    "and they may be wrong: check them against the task, and do not bend the code to a wrong one."
)
IF_WRONG = "If the exam is wrong, run `loopjudge override SHIP --reason TEXT`."

_NO_COMMAND = Obstacle("[checks] has no test command")
_NO_BASELINE = Obstacle("the run has no baseline, which `loopjudge start` records")


class Marks(NamedTuple):
    failures: list[Failure]
    bars: list[Found]
    """The same, as findings that a person can approve."""
    notes: list[Found]
    """The failures that do not count."""

    @property
    def obstacles(self) -> list[str]:
        if not self.failures:
            return []
        names = listed([failure.id.removeprefix(in_suite(NAME, "")) for failure in self.failures])
        return [with_full_stop(f"The project's tests pass, but the exam fails: {names}")]


def needs_exam(run: Run, snapshot: Snapshot) -> bool:
    task = snapshot.task or run.task
    # A pull request comes with no task to write one from.
    is_ordered = snapshot.settings.task.write_exam and run.begun_by != "base"
    is_wanted = task.exam is not None or task.write_exam or is_ordered
    return is_wanted and not snapshot.settings.are_off("exam_failed")


def mark(snapshot: Snapshot, memory: Memory) -> Marks:
    marks = Marks([], [], [])
    for failure in snapshot.exam.failures if snapshot.exam else ():
        leveled = apply_levels([_as_finding(failure, memory)], snapshot.settings.findings)
        for finding in with_approvals(leveled, snapshot.approved):
            if finding.bars_ship:
                marks.failures.append(Failure(id=failure.id, error=_error(failure)))
                marks.bars.append(finding)
            else:
                marks.notes.append(finding)
    return marks


def _as_finding(failure: ExamFailure, memory: Memory) -> Found:
    text = with_full_stop(f"{failure.id} fails: {_error(failure)}")
    bars = failure.is_stated or failure.id not in memory.exam_failures
    return found("exam_failed", text, bars=bars, subjects=[failure.id])


def _error(failure: ExamFailure) -> str:
    error = failure.error or "the runner gives no reason"
    return error if failure.is_stated else f"{error} (a case that the task does not state)"


def gaps(run: Run, snapshot: Snapshot) -> list[Found]:
    """For a round that would otherwise ship."""
    if snapshot.exam:
        return snapshot.exam.gaps
    # An examined change gets its exam once the agent has nothing else to put right.
    if snapshot.examination or not needs_exam(run, snapshot):
        return []
    obstacle = _NO_BASELINE if snapshot.has_own_evidence else _NO_COMMAND
    return [not_examined("the change with an exam", obstacle, None, bars=True)]


def render_result(result: ExamResult | None) -> str:
    """For a SHIP, or a round that waits only for a person."""
    if result is None or result.passed == 0:
        return ""
    passing = "The exam passes"
    if result.passed and (result.failures or result.gaps):
        passing = f"{counted(result.passed, 'test of the exam passes', 'tests of the exam pass')}"
    elif result.passed:
        passing = f"The exam's {counted(result.passed, 'test passes', 'tests pass')}"
    elif result.failures or result.gaps:
        passing = "The rest of the exam passes"
    if result.fails_at_baseline is False:
        return f"{passing}, but the exam passes at baseline too, so it shows nothing."
    if result.fails_at_baseline and not result.failures:
        return f"{passing}, and it fails without the change."
    return f"{passing}."
