"""The short reply to a caller, its exit code, and how a finding gets to a person."""

from collections.abc import Iterable

from loopjudge.findings.finding import Bars, Finding
from loopjudge.findings.kinds import KINDS, FindingKind
from loopjudge.loop.model.decision import (
    MAY_BE_APPROVED,
    Blocked,
    Cause,
    Decision,
    Result,
    SavedOutput,
)
from loopjudge.root import FOLDER
from loopjudge.text import listed, one_line, with_full_stop

REPORTS = f"{FOLDER}/reports"
SHIP_AS_CHECKED = '`loopjudge override SHIP --reason "checked"`'

_EXIT_CODES = {"SHIP": 0, "FIX": 10, "EVOLVE": 11, "ABORT": 12, None: 3}


def exit_code(result: Result) -> int:
    return _EXIT_CODES[result.decision]


def render_reply(result: Result) -> str:
    if isinstance(result, Blocked):
        lines = [
            f"Blocked: {render_reasons(result)}",
            f"Repair: {render_repairs(result)}",
            f"Next: {_after_repair(result)}, then ask again. There is no verdict yet.",
        ]
    else:
        lines = [
            f"Decision: {result.decision}",
            f"Why: {result.reasoning}",
            f"Next: {render_next(result)}",
        ]
    return "\n".join(one_line(line, 2000) for line in lines)


def _after_repair(result: Blocked) -> str:
    # A new report would not make one of our own checks start.
    if all(failed.check == "check_started" for failed in result.blocked):
        return "make that repair"
    return "repeat VALIDATE"


def render_reasons(result: Blocked) -> str:
    return render_clauses(f"[{failed.check}] {failed.reason}" for failed in result.blocked)


def render_repairs(result: Blocked) -> str:
    return render_clauses(dict.fromkeys(failed.repair for failed in result.blocked))


def render_clauses(clauses: Iterable[str]) -> str:
    """`a; b.` A clause may end in a tool's message, with that tool's full stop."""
    return with_full_stop("; ".join(clause.rstrip(".") for clause in clauses))


def render_next(decision: Decision) -> str:
    action = decision.next_action
    if decision.decision in ("SHIP", "ABORT") or decision.override:
        return f"{action.phase}. {action.instructions}"
    parts = [f"{action.phase}.", _where_to_start(decision), f"Details: {REPORTS}/decision.json"]
    return " ".join(filter(None, parts))


def _where_to_start(decision: Decision) -> str | None:
    if decision.failures:
        verb = "Change strategy for" if decision.decision == "EVOLVE" else "Fix"
        return with_full_stop(f"{verb} {listed(decision.failures)}")
    for finding in decision.bars:
        if finding.file and not finding.is_for_a_person:
            return f"Start at {render_place(finding)}."
    return None


def render_place(finding: Finding) -> str:
    """`app.py:3`, or as much of it as is known."""
    if finding.file and finding.line:
        return f"{finding.file}:{finding.line}"
    return finding.file or ""


def render_output(output: SavedOutput, path: str) -> str:
    return f"The whole output of {output.source} is in {path}."


def render_how_to_ask(bars: Bars, stop_file: str = f"{FOLDER}/state/stop") -> str:
    """For the agent. Empty unless one of the findings may be intended."""
    if not any(KINDS[kind].may_be_intended for kind, _ in bars):
        return ""
    how = f"write your question into {stop_file} and end your turn."
    if all(kind in ("exam_failed", "change_not_examined") for kind, _ in bars):
        return f"If a test of the exam is wrong, ask a person: {how}"
    return f"If the task calls for what we found, do not work around it. Ask a person: {how}"


def render_last_bars(bars: Bars) -> str:
    """For a stop, whose own reasoning has no findings. Empty if there were none."""
    names: dict[FindingKind, list[str]] = {}
    for kind, subject in bars:
        file, _, name = subject.partition(": ")
        name = name.removeprefix(file).strip(" :") or file
        names.setdefault(kind, []).append(one_line(name, 100).rstrip("."))
    sentences = [f"{KINDS[kind].sentence} See {listed(names[kind], 10)}." for kind in names]
    return f"This barred SHIP in the last round: {' '.join(sentences)}" if sentences else ""


def render_approval(cause: Cause, bars: Bars) -> str | None:
    """The command that ships the change, if the ABORT came when only these findings barred it."""
    kinds = sorted({kind for kind, _ in bars})
    # Nobody intends a change to go unexamined, and that finding names its own cure.
    if kinds in ([], ["change_not_examined"]) or cause not in MAY_BE_APPROVED:
        return None
    return f'`loopjudge override SHIP --reason "intended: {", ".join(kinds)}"`'


def render_how_to_go_on(max_iterations: int | None = None) -> str:
    """After an ABORT. Give `max_iterations` if the run is at its cap."""
    command = "loopjudge override FIX --reason TEXT"
    if max_iterations:
        command += f" --max-iterations {max_iterations}"
    return f"`loopjudge start` begins a new run; `{command}` resumes this one."
