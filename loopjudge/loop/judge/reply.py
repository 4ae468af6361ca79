"""The short reply to a caller, its exit code, and how a finding gets to a person."""

from loopjudge.findings.finding import Bars
from loopjudge.findings.kinds import KINDS
from loopjudge.loop.model.decision import Blocked, Cause, Decision, Result
from loopjudge.root import FOLDER
from loopjudge.text import listed, one_line

REPORTS = f"{FOLDER}/reports"

_EXIT_CODES = {"SHIP": 0, "FIX": 10, "EVOLVE": 11, "ABORT": 12, None: 3}


def exit_code(result: Result) -> int:
    return _EXIT_CODES[result.decision]


def render_reply(result: Result) -> str:
    if isinstance(result, Blocked):
        lines = [
            f"Blocked: {render_reasons(result)}",
            f"Repair: {render_repairs(result)}",
            "Next: repeat VALIDATE, then ask again. There is no verdict yet.",
        ]
    else:
        lines = [
            f"Decision: {result.decision}",
            f"Why: {result.reasoning}",
            f"Next: {render_next(result)}",
        ]
    return "\n".join(one_line(line, 2000) for line in lines)


def render_reasons(result: Blocked) -> str:
    return "; ".join(f"[{failed.check}] {failed.reason}" for failed in result.blocked) + "."


def render_repairs(result: Blocked) -> str:
    return "; ".join(dict.fromkeys(failed.repair for failed in result.blocked)) + "."


def render_next(decision: Decision) -> str:
    action = decision.next_action
    if decision.decision in ("SHIP", "ABORT") or decision.override:
        return f"{action.phase}. {action.instructions}"
    verb = "Change strategy for" if decision.decision == "EVOLVE" else "Fix"
    work = f" {verb} {listed(decision.failures)}." if decision.failures else ""
    bar = next((finding for finding in decision.findings if finding.bars_ship), None)
    if not work and bar and bar.file:
        work = f" Fix {bar.kind} at {bar.file}{f':{bar.line}' if bar.line else ''}."
    return f"{action.phase}.{work} Details: {REPORTS}/decision.json"


def render_how_to_ask(bars: Bars, stop_file: str = f"{FOLDER}/state/stop") -> str:
    """For the agent. Empty unless one of the findings may be intended."""
    kinds = sorted({kind for kind, _ in bars if KINDS[kind].may_be_intended})
    if not kinds:
        return ""
    return (
        f"If the task calls for this ({', '.join(kinds)}), do not work around it. Ask a person: "
        f"write your question into {stop_file} and end your turn."
    )


def render_how_to_approve(cause: Cause, bars: Bars) -> str:
    """For the person. Empty unless the ABORT came when only these findings barred SHIP."""
    if not bars or cause not in ("needs_human", "user_stop", "max_iterations", "time_limit"):
        return ""
    kinds = ", ".join(sorted({kind for kind, _ in bars}))
    command = f'loopjudge override SHIP --reason "intended: {kinds}"'
    return f"To approve the change, a person runs `{command}`."
