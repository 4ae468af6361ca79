"""Phrases that the terminal and the page share. Times are local."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import groupby

from loopjudge.exam.models import Exam
from loopjudge.examine import proof
from loopjudge.findings.finding import Finding
from loopjudge.history.models import Event, History, Runs, RunSummary, Track
from loopjudge.loop.model.decision import Cause, Decision
from loopjudge.loop.model.task import ItemStatus, TaskStatus
from loopjudge.text import counted, listed

NO_RUN = "No run is recorded yet. `loopjudge start`, or the first report, begins one."
IDLE = "The prompt led to no work that the tests could judge."
BEGUN_BY_AGENT = "The judged conversation began this run itself, with --force."

RUN_COLUMNS = ["Run", "Begun", "Took", "Rounds", "Outcome", "Needs you", "Task"]

_MOST_ITEMS = 10
# Below this, whole minutes could be out by half.
_MOST_SECONDS = 120
# The other causes say no more than their verdicts do.
_CAUSES: dict[Cause | None, str] = {
    "user_stop": "stopped by request",
    "max_iterations": "out of rounds",
    "safety": "safety issue",
    "unrecoverable": "unrecoverable error",
    "abort_if": "abort_if is true",
    "stuck": "stuck",
    "no_evidence": "no evidence",
    "needs_human": "needs a person",
    "time_limit": "out of time",
    "recurring": "failing again",
    "override": "overridden",
}


def render_headline(history: History) -> str:
    rounds = counted(len(history.rounds), "round")
    match history.state:
        case _ if history.is_continued:
            return f"Run {history.run} was continued by a later run after {rounds}"
        case _ if history.is_idle:
            return f"Run {history.run} had nothing to judge"
        case "shipped" | "aborted":
            return f"Run {history.run} {history.state} after {rounds}"
        case "ended":
            verdict = history.decision.decision if history.decision else "no verdict"
            return f"Run {history.run} ended with {verdict}"
        case _ if not history.is_latest:
            return f"Run {history.run} was left {history.state} after {rounds}"
    return f"Run {history.run} is {history.state} after {rounds}"


def render_subject(history: History) -> str | None:
    """What was asked, in a line."""
    task = history.task
    if history.base or task is None:
        return history.base and f"The changes since {history.base}"
    return task.description or task.file or listed([item.text for item in task.items])


def render_changes(history: History) -> str:
    """`3 files changed, +40 -2`, or nothing if that is not known."""
    if not history.rounds:
        return ""
    evidence = history.rounds[-1].evidence_summary
    if evidence.diff_files_changed is None and not history.changed_files:
        return ""
    count = max(len(history.changed_files), evidence.diff_files_changed or 0)
    changes = f"{counted(count, 'file')} changed"
    if evidence.diff_lines_added is not None:
        changes += f", +{evidence.diff_lines_added} -{evidence.diff_lines_removed}"
    return changes


def render_shown(history: History) -> list[str]:
    """What the last round showed, and what it did not."""
    if not history.rounds:
        return []
    last, lines = history.rounds[-1], []
    passed, failed = last.evidence_summary.test_pass_count, last.evidence_summary.test_fail_count
    if passed is not None:
        lines.append(f"{counted(passed, 'test')} passed, {failed or 0} failed.")
    if last.proof_summary:
        return [*lines, last.proof_summary]
    return [*lines, *proof.render_shown(last.proof)]


def findings_to_list(decision: Decision, history: History) -> list[Finding]:
    """Its findings, without those that the history's `to_do` gives word for word."""
    if decision == history.decision and decision.awaits_cure:
        return [finding for finding in decision.findings if not finding.bars_ship]
    return decision.findings


def current_failures(history: History) -> list[Track]:
    return [track for track in history.failures if track.failed_in[-1] == len(history.rounds)]


def render_cause(cause: Cause | None) -> str | None:
    return _CAUSES.get(cause)


def render_verdict(verdict: str | None, cause: Cause | None) -> str | None:
    """To a loop, a stop or a question is an ABORT. To a person, the run is only paused."""
    return "Paused" if cause == "user_stop" else verdict


def render_outcome(run: RunSummary) -> str:
    if run.is_continued:
        return "continued"
    if run.is_idle:
        return "nothing to judge"
    if run.state in ("open", "paused"):
        return run.state
    if run.decision is None:
        return "no verdict"
    if cause := render_cause(run.cause):
        return f"{run.decision} ({cause})"
    return run.decision


def render_run_row(run: RunSummary) -> list[str]:
    """The cells under RUN_COLUMNS."""
    began = render_time(run.started_at or "", "%m-%d %H:%M")
    took = "?" if run.seconds is None else _duration(timedelta(seconds=run.seconds))
    needs = ""
    if run.to_do:
        needs = "yes" if run.needs_person else "a look"
    cells = [began, took, str(run.rounds), render_outcome(run), needs]
    return [str(run.run), *cells, run.error or run.task or ""]


def render_runs_headline(runs: Runs) -> str:
    shipped = sum(run.state == "shipped" for run in runs.runs)
    waiting = counted(sum(run.needs_person for run in runs.runs), "needs", "need")
    to_look_at = sum(bool(run.to_do) and not run.needs_person for run in runs.runs)
    aside = f" ({to_look_at} to look at)" if to_look_at else ""
    return f"{counted(len(runs.runs), 'run')}: {shipped} shipped{aside}, {waiting} a person"


def seconds_taken(history: History) -> int | None:
    first, last = _period(history)
    if not (first and last):
        return None
    return max(0, history.working_seconds, int((last - first).total_seconds()))


def render_task(task: TaskStatus | None) -> list[str]:
    """The description, and as many items as fit, the open ones first if not all do."""
    if task is None:
        return []
    lines = [f"Task: {task.description}"] if task.description else []
    if task.items:
        lines.append(f"{render_item_tally(task)}:")
    items = task.items
    if len(items) > _MOST_ITEMS:
        items = sorted(items, key=lambda item: item.met)[:_MOST_ITEMS]
    lines += [f"  [{'x' if item.met else ' '}] {item.text}{render_met_by(item)}" for item in items]
    if left_out := len(task.items) - len(items):
        lines.append(f"  and {left_out} more")
    return lines


def render_exam(exam: Exam) -> str:
    """Who wrote it, and its files."""
    if exam.written_by == "person":
        author, names = f"from a person, in {exam.source}", [file.path for file in exam.tests]
    else:
        author = f"by the grader `{exam.source}`"
        names = [f"{file.path} ({file.kind})" for file in exam.tests]
    return f"Exam {author}: {listed(names, 6) or f'none. {exam.untestable}'}"


def render_item_tally(task: TaskStatus) -> str:
    met = sum(item.met for item in task.items)
    tally = f"{met} of {counted(len(task.items), 'item')} met"
    return f"{tally} in {task.file}" if task.file else tally


def render_met_by(item: ItemStatus) -> str:
    if item.met_by == "tick":
        return " (the agent's word)" if item.met else ""
    return " (for a person)" if item.met_by == "person" else " (by its command)"


def render_period(history: History) -> str:
    """`Mon 2026-01-12 22:04 to Tue 2026-01-13 05:16 CET (7 h 12 min)`."""
    first, last = _period(history)
    if first is None or last is None:
        return "at an unknown time"
    if not history.steps:
        return f"begun {first:%a %Y-%m-%d %H:%M %Z}"
    took = timedelta(seconds=seconds_taken(history) or 0)
    last = (first + took).astimezone()
    end = f"{last:%H:%M}" if last.date() == first.date() else f"{last:%a %Y-%m-%d %H:%M}"
    return f"{first:%a %Y-%m-%d %H:%M} to {end} {last:%Z} ({_duration(took)})"


def clock_format(history: History) -> str:
    """The hour alone, where it can mean only one day."""
    first, last = _period(history)
    return "%m-%d %H:%M" if first and last and last - first >= timedelta(days=1) else "%H:%M"


def render_time(timestamp: str, form: str) -> str:
    moment = _moment(timestamp)
    return moment.strftime(form) if moment else "?"


def render_tally(steps: Iterable[Decision | Event]) -> str:
    """`31 FIX, 6 EVOLVE, 2 blocked`."""
    tally = Counter(map(_counted_as, steps))
    order = ("FIX", "EVOLVE", "SHIP", "ABORT", "blocked", "corrected")
    parts = [f"{tally[name]} {name}" for name in order if tally[name]]
    parts += [counted(tally[noun], noun) for noun in ("pause", "override") if tally[noun]]
    return ", ".join(parts)


def _counted_as(step: Decision | Event) -> str:
    if isinstance(step, Decision):
        return step.decision
    if step.kind == "abort":
        return "pause" if step.cause == "user_stop" else "ABORT"
    return step.kind


def render_failure_tally(history: History) -> str:
    recurred = sum(bool(track.recurred_in) for track in history.failures)
    left = sum(track.failed_in[-1] == len(history.rounds) for track in history.failures)
    total = counted(len(history.failures), "failure")
    return f"{total} in all, {recurred} recurred, {left} in the last round"


def render_score(score: float | None) -> str:
    """Rounded down, so that 79.99 never looks like enough."""
    return "-" if score is None else f"{round(score * 10, 6) // 1 / 10:g}"


def render_spans(numbers: Sequence[int]) -> str:
    """`1-4, 7`."""
    spans = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    ranges = [[number for _, number in span] for _, span in spans]
    return ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in ranges)


def _period(history: History) -> tuple[datetime | None, datetime | None]:
    first, steps = _moment(history.started_at or ""), history.steps
    return first, _moment(steps[-1].timestamp) if steps else first


def _moment(timestamp: str) -> datetime | None:
    try:
        return datetime.fromisoformat(timestamp).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def _duration(span: timedelta) -> str:
    seconds = max(0, int(span.total_seconds()))
    if seconds < _MOST_SECONDS:
        return f"{seconds} s"
    hours, minutes = divmod((seconds + 30) // 60, 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
