"""A person's verdict."""

import getpass
from contextlib import suppress

from loopjudge.errors import LoopjudgeError
from loopjudge.evidence.tree import fingerprint
from loopjudge.loop import store, triage, write
from loopjudge.loop.explain import GO_ON
from loopjudge.loop.fold import following
from loopjudge.loop.models import (
    PHASES,
    Context,
    Decision,
    EvidenceSummary,
    GateSummary,
    NextAction,
    Override,
    Verdict,
)
from loopjudge.loop.paths import Paths
from loopjudge.loop.records import Overridden
from loopjudge.loop.run import Run
from loopjudge.loop.sight import read_sight
from loopjudge.loop.triage import Sight
from loopjudge.loop.values import render_moment
from loopjudge.text import one_line, printable


def override(
    paths: Paths, verdict: Verdict, reason: str, max_iterations: int | None, tell: store.Tell
) -> Decision:
    if verdict not in PHASES:
        raise LoopjudgeError(f"`{verdict}` is no verdict; give one of {', '.join(PHASES)}")
    if not (reason := printable(reason).strip()):
        raise LoopjudgeError("an override needs a reason")
    if max_iterations is not None and max_iterations < 1:
        raise LoopjudgeError("max_iterations must be 1 or more")
    with store.opened(paths, tell) as journal:
        sight = read_sight(paths, lambda: fingerprint(paths.root, journal.run.generated))
        if journal.run.number == 0 or triage.is_another_task(journal.run, sight.checkpoint):
            journal.append(following(journal.run, sight.now))
        run = journal.run
        given = Override(
            by=_user(), reason=reason, replaced=run.standing.decision if run.standing else None
        )
        record = Overridden(
            decision=_decision(run, sight, verdict, given),
            at=sight.now,
            max_iterations=max_iterations,
            report=sight.mark(),
            checkpoint=sight.checkpoint,
        )
        write.commit(journal, record)
        store.write_memo(journal, sight)
    for warning in _warnings(journal.run, sight):
        tell(warning)
    return record.decision


def _user() -> str:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return "unknown"


def _decision(run: Run, sight: Sight, verdict: Verdict, given: Override) -> Decision:
    """It shows the last verdict's evidence only if that is about the report that is there now."""
    last = None if run.attempt or triage.is_new(run, sight) else run.standing
    iteration = run.iteration(sight.checkpoint)
    instructions = f"Stop here. {GO_ON}" if verdict == "ABORT" else given.reason
    return Decision(
        decision=verdict,
        cause="override",
        timestamp=render_moment(sight.now),
        run=run.number,
        round=run.memory.rounds,
        iteration=run.memory.rounds if iteration is None else iteration,
        validation_score=last.validation_score if last else None,
        confidence="normal",
        reasoning=one_line(f"Overridden by {given.by}: {given.reason}", 2000),
        failures=last.failures if last else [],
        findings=last.findings if last else [],
        override=given,
        context=last.context if last else Context(),
        next_action=NextAction(phase=PHASES[verdict], instructions=instructions),
        evidence_gate=last.evidence_gate if last else GateSummary(),
        evidence_summary=last.evidence_summary if last else EvidenceSummary(),
    )


def _warnings(run: Run, sight: Sight) -> list[str]:
    """What would undo the override, or keep the loop from reading it."""
    warnings = []
    if run.status == "open" and sight.stop is not None:
        warnings.append("a stop file is still there, and will stop the run again: remove it")
    iteration = run.iteration(sight.checkpoint)
    cap = sight.checkpoint.max_iterations if sight.checkpoint else None
    if run.status != "aborted" and iteration is not None and cap and iteration >= cap:
        warnings.append(
            f"the loop is at its own cap of {cap}, where it may exit without reading the decision: "
            "raise max_iterations in state/checkpoint.json by hand"
        )
    if run.status == "open" and run.settings:
        ours = run.cap(sight.checkpoint, run.settings)
        if max(run.memory.rounds, iteration or 0) >= ours:
            warnings.append(f"the run is at its cap of {ours}: --max-iterations N raises it")
    return warnings
