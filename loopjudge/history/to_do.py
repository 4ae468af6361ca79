"""What a run leaves for a person to do."""

from collections.abc import Sequence
from typing import NamedTuple

from loopjudge.findings.finding import Finding
from loopjudge.findings.kinds import KINDS, FindingKind
from loopjudge.loop.judge.reply import render_place, render_repairs
from loopjudge.loop.model.decision import Decision
from loopjudge.loop.model.run import Run, file_of
from loopjudge.text import listed, with_full_stop

_IF_SO_SHIP = "If so, run `loopjudge override SHIP --reason TEXT`."
# These notes are about the settings, and say nothing against the work.
_NOT_ABOUT_THE_WORK = ("old_failures", "config_changed")


class _ToDo(NamedTuple):
    need: str
    command: str = ""
    """A sentence with the command that answers the need."""


def render_to_do(run: Run, *, is_latest: bool) -> str | None:
    """None if the run has shipped with nothing to look at, or can go on without a person."""
    to_do = _to_do(run)
    if to_do is None:
        return None
    # A command would act on the latest run.
    if is_latest and to_do.command:
        return f"{to_do.need} {to_do.command}"
    return to_do.need


def _to_do(run: Run) -> _ToDo | None:
    if run.attempt and run.attempt.is_ours:
        return _ToDo(f"To get a verdict, {render_repairs(run.attempt.result)}")
    decision = run.standing
    if decision is None and run.keeps_baseline and run.turn_ended:
        return _ToDo("The work of the aborted run before this one has still not shipped.")
    if run.attempt or decision is None or decision.override or run.status == "open":
        return None
    if run.status == "shipped":
        return _to_look_at(run, decision)
    if decision.awaits_cure:
        return _ToDo(" ".join(finding.detail for finding in decision.bars))
    if run.begun_by == "base":
        return _ToDo(_for_a_pull_request(decision))

    match decision.cause:
        case "user_stop":
            need = f"The run is paused, and waits for you. {decision.summary}"
            if run.begun_by == "prompt":
                return _ToDo(need, "Answer in the conversation to go on.")
            return _ToDo(need, "Remove the stop file to go on.")
        case "needs_human" if decision.awaits_manual_check:
            manual = [item.text for item in run.task.items if item.is_manual]
            need = with_full_stop(f"Check this yourself: {listed(manual) or 'the manual criteria'}")
            return _ToDo(f"{need} Is it done?", _IF_SO_SHIP)
        case "needs_human" if run.begun_by == "prompt" and run.put_to_person:
            return _ToDo(_ask_about(decision.bars), "If so, reply `approve` in the conversation.")
        case "needs_human":
            return _ToDo(_ask_about(decision.bars), _IF_SO_SHIP)
        case "stuck" | "max_iterations" | "time_limit":
            command = "loopjudge override FIX --reason TEXT"
            if decision.cause == "max_iterations":
                command += " --max-iterations N"
            return _ToDo(_what_is_left(decision), f"To go on, run `{command}`.")
    return _ToDo("Read why the run was aborted.", "`loopjudge start` begins a new one.")


def _to_look_at(run: Run, decision: Decision) -> _ToDo | None:
    """A pull request's reviewer is shown each note already."""
    approved = {(approval.kind, file_of(approval.subject)) for approval in run.approvals}
    notes = [
        finding
        for finding in decision.findings
        if finding.kind not in _NOT_ABOUT_THE_WORK
        if (finding.kind, finding.file or "") not in approved
    ]
    if not notes or run.begun_by == "base":
        return None
    return _ToDo(f"It shipped, but have a look. {_describe(notes)}")


def _what_is_left(decision: Decision) -> str:
    if decision.failures:
        return with_full_stop(f"Look at {listed(decision.failures, 1)}")
    return _describe(decision.bars) or "Look at why the run has not shipped."


def _ask_about(bars: Sequence[Finding]) -> str:
    if all(KINDS[finding.kind].may_be_intended for finding in bars):
        return f"{_describe(bars)} Is that intended?"
    return f"{_describe(bars)} Can it ship all the same?"


def _describe(bars: Sequence[Finding]) -> str:
    """A sentence for each kind. A finding's own detail would tell the person the agent's job."""
    places: dict[FindingKind, list[str]] = {}
    for finding in bars:
        places.setdefault(finding.kind, []).append(render_place(finding))
    sentences = []
    for kind, where in places.items():
        sentence = KINDS[kind].sentence
        if known := list(dict.fromkeys(filter(None, where))):
            sentence = f"{listed(known)}: {sentence}"
        sentences.append(sentence)
    return " ".join(sentences)


def _for_a_pull_request(decision: Decision) -> str:
    if decision.awaits_manual_check:
        return "Check the manual criteria yourself."
    kinds = sorted({finding.kind for finding in decision.bars if not finding.is_for_a_person})
    if decision.failures or not kinds:
        return "Fix what fails."
    flags = " ".join(f"--allow {kind}" for kind in kinds)
    labels = " and ".join(f"`loopjudge:allow-{kind}`" for kind in kinds)
    noun = "label" if len(kinds) == 1 else "labels"
    return (
        "Fix what bars SHIP. "
        f"If the change is right as it is, use `{flags}`, or the {noun} {labels}."
    )
