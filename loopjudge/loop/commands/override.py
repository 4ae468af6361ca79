"""A person's verdict."""

import getpass
from contextlib import suppress

from loopjudge.errors import LoopjudgeError
from loopjudge.examine.models import Proof
from loopjudge.loop.commands.person import refuse_the_agent
from loopjudge.loop.judge import triage
from loopjudge.loop.judge.reply import render_how_to_go_on
from loopjudge.loop.model.decision import (
    PHASES,
    Context,
    Decision,
    EvidenceSummary,
    GateSummary,
    NextAction,
    Override,
    Verdict,
)
from loopjudge.loop.model.fold import following
from loopjudge.loop.model.inputs import Inputs
from loopjudge.loop.model.records import Overridden
from loopjudge.loop.model.run import Run
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.inputs import read_inputs
from loopjudge.loop.store.locking import Tell, opened, write_reply_cache
from loopjudge.loop.store.publish import commit
from loopjudge.project.tree.listing import fingerprint
from loopjudge.text import printable, render_moment


def override(
    paths: Paths,
    verdict: Verdict,
    reason: str,
    max_iterations: int | None,
    tell: Tell,
    *,
    hold: bool = False,
    caller: str | None = None,
) -> Decision:
    """`caller` is the conversation in whose shell we run."""
    if hold and verdict != "SHIP":
        raise LoopjudgeError("only a SHIP can be held for the next report")
    if verdict not in PHASES:
        raise LoopjudgeError(f"`{verdict}` is not a verdict; give one of {', '.join(PHASES)}")
    if not (reason := printable(reason).strip()):
        raise LoopjudgeError("an override needs a reason")
    if max_iterations is not None and max_iterations < 1:
        raise LoopjudgeError("max_iterations must be 1 or more")
    with opened(paths, tell) as journal:
        refuse_the_agent("`override`", caller, journal.before_branches().session)
        inputs = read_inputs(paths, lambda: fingerprint(paths.root, journal.run.generated))
        if journal.run.number == 0 or triage.is_another_task(journal.run, inputs.checkpoint):
            journal.append(following(journal.run, inputs.now))
        run = journal.run
        given = Override(
            by=_user(),
            reason=reason,
            replaced=run.standing.decision if run.standing else None,
            from_agent=caller is not None and run.session is None,
        )
        record = Overridden(
            decision=_decision(run, inputs, verdict, given),
            at=inputs.now,
            max_iterations=max_iterations,
            report=inputs.identity(),
            checkpoint=inputs.checkpoint,
            holds=hold,
        )
        commit(journal, record)
        write_reply_cache(journal, inputs)
    for warning in _warnings(journal.run, inputs):
        tell(warning)
    return record.decision


def _user() -> str:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return "unknown"


def _decision(run: Run, inputs: Inputs, verdict: Verdict, given: Override) -> Decision:
    """It shows the last verdict's evidence only if that is about the report that is there now."""
    last = None if run.attempt or triage.is_new(run, inputs) else run.standing
    iteration = run.iteration(inputs.checkpoint)
    return Decision(
        decision=verdict,
        cause="override",
        timestamp=render_moment(inputs.now),
        run=run.number,
        round=run.memory.rounds,
        iteration=run.memory.rounds if iteration is None else iteration,
        validation_score=last.validation_score if last else None,
        confidence="normal",
        reasoning=given.render(),
        summary=given.render(),
        failures=last.failures if last else [],
        findings=last.findings if last else [],
        override=given,
        context=last.context if last else Context(),
        next_action=_next_action(verdict, given.reason),
        evidence_gate=last.evidence_gate if last else GateSummary(),
        evidence_summary=last.evidence_summary if last else EvidenceSummary(),
        proof=last.proof if last else Proof(),
    )


def _next_action(verdict: Verdict, reason: str) -> NextAction:
    phase = PHASES[verdict]
    if verdict == "ABORT":
        return NextAction(phase=phase, instructions=f"Stop here. {render_how_to_go_on()}")
    if verdict == "SHIP":
        return NextAction(phase=phase, instructions=reason)
    return NextAction(phase=phase, instructions=reason, steps=[reason])


def _warnings(run: Run, inputs: Inputs) -> list[str]:
    """What would undo the override, or keep the loop from reading it."""
    warnings = []
    is_looping = inputs.checkpoint is not None and inputs.checkpoint.status == "in_progress"
    if run.holds_override:
        warnings.append("the loop's next report gets this SHIP too")
    elif run.status == "shipped" and is_looping and run.begun_by == "report":
        warnings.append("a new report replaces this SHIP; with --hold it answers that report too")
    if run.status == "open" and inputs.stop is not None:
        warnings.append("a stop file is still there, and will stop the run again: remove it")
    iteration = run.iteration(inputs.checkpoint)
    cap = inputs.checkpoint.max_iterations if inputs.checkpoint else None
    if run.status != "aborted" and iteration is not None and cap and iteration >= cap:
        warnings.append(
            f"the loop is at its own cap of {cap}, where it may exit without reading the decision: "
            "raise max_iterations in state/checkpoint.json by hand"
        )
    if run.status == "open" and run.settings:
        ours = run.cap(inputs.checkpoint, run.settings)
        if max(run.memory.rounds, iteration or 0) >= ours:
            warnings.append(f"the run is at its cap of {ours}: --max-iterations N raises it")
    return warnings
