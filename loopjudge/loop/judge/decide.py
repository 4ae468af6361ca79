"""From a snapshot to its record. Touches nothing, so the same facts give the same verdict."""

from dataclasses import replace

from loopjudge.check_result import Check
from loopjudge.examine.models import Proof
from loopjudge.findings.finding import bars_of
from loopjudge.loop.judge import explain, gate
from loopjudge.loop.judge.assessment import Assessment, assess
from loopjudge.loop.judge.machine import Row, apply_rule
from loopjudge.loop.judge.ship_conditions import failed_checks, failed_criteria, unlisted
from loopjudge.loop.model.decision import (
    Blocked,
    Context,
    Decision,
    EvidenceLog,
    EvidenceLogChecks,
    EvidenceSummary,
    FailedCheck,
    GateSummary,
)
from loopjudge.loop.model.fold import next_run
from loopjudge.loop.model.records import Attempted, Judged
from loopjudge.loop.model.run import Run
from loopjudge.loop.model.snapshot import Snapshot
from loopjudge.text import render_moment

HIGH_CONFIDENCE_SCORE = 90


def decide(run: Run, snapshot: Snapshot) -> Judged | Attempted:
    return conclude(run, assess(run, snapshot), asked=True)


def conclude(run: Run, facts: Assessment, *, asked: bool) -> Judged | Attempted:
    snapshot, row = facts.snapshot, apply_rule(facts.guards)
    if row is None:
        result = Blocked(blocked=_failed(facts.checks))
        return Attempted(snapshot=snapshot, result=result, asked=asked)
    if run.status == "shipped" and row.cause in Judged.NO_ROUND:
        # Only a correction can take a SHIP back, so this ABORT is the next run's.
        return decide(next_run(run, snapshot.now), snapshot)
    return Judged(
        snapshot=snapshot,
        decision=_decision(run, row, facts),
        recurring=facts.recurring,
        flaky=facts.flaky,
        only_findings=bool(facts.may_be_approved),
        bars=bars_of(facts.findings + facts.exam.bars),
        met=[item.id for item in facts.items.met],
        unlisted=unlisted(snapshot),
    )


def _decision(run: Run, row: Row, facts: Assessment) -> Decision:
    is_pull_request = run.begun_by == "base"
    cured = [each.with_its_cure(is_pull_request=is_pull_request) for each in facts.findings]
    facts = replace(facts, findings=cured)
    explanation = explain.explain(row, facts)
    score, examination = facts.report.score, facts.snapshot.examination
    round = run.memory.rounds if row.cause in Judged.NO_ROUND else facts.round
    is_high = facts.gate_passed and score is not None and score >= HIGH_CONFIDENCE_SCORE
    return Decision(
        decision=row.verdict,
        cause=row.cause,
        timestamp=render_moment(facts.snapshot.now),
        run=run.number,
        round=round,
        iteration=round if facts.iteration is None else facts.iteration,
        validation_score=score,
        confidence="high" if is_high else "normal",
        reasoning=explanation.reasoning,
        summary=explanation.summary or explain.ONLY_FINDINGS,
        proof_summary=explanation.proof,
        failures=[failure.id for failure in facts.failures],
        findings=[finding.public for finding in facts.findings],
        override=facts.held if row.cause == "override" else None,
        context=_context(facts),
        next_action=explain.next_action(row, facts),
        evidence_gate=_gate_summary(facts),
        proof=examination.proof if examination else Proof(),
        evidence_summary=_evidence_summary(facts.snapshot),
    )


def _gate_summary(facts: Assessment) -> GateSummary:
    # A check can be made twice, and then has to pass both times.
    passed = {check.check for check in facts.checks if check.passed}
    failed = {check.check for check in facts.checks if not check.passed}
    return GateSummary(passed=facts.gate_passed, checks_passed=len(passed - failed))


def _context(facts: Assessment) -> Context:
    met = total = None
    if facts.report.met_criteria is not None:
        unmet = {failure.key for failure in failed_criteria(facts.snapshot)}
        unmet |= {check.name.casefold() for check in failed_checks(facts.snapshot)}
        unmet |= {name.casefold() for name in facts.report.manual_criteria}
        met = len({name.casefold() for name in facts.report.met_criteria} - unmet)
        total = met + len(unmet)
    if items := facts.items.task.items:
        met, total = (met or 0) + len(facts.items.met), (total or 0) + len(items)
    return Context(
        criteria_met=met,
        criteria_total=total,
        recurring_issues=len(facts.recurring),
        evolution_count=facts.snapshot.evolution_count,
    )


def _evidence_summary(snapshot: Snapshot) -> EvidenceSummary:
    tests, output = snapshot.tests, snapshot.output
    return EvidenceSummary(
        test_exit_code=snapshot.exit_code,
        test_pass_count=tests.passed if tests else None,
        test_fail_count=tests.failed if tests else None,
        test_output_lines=output.lines if output else None,
        test_output_hash=output.digest if output else None,
        validation_source=snapshot.source,
        validation_age_seconds=_whole_age(snapshot),
        diff_files_changed=snapshot.diff.files_changed,
        diff_lines_added=snapshot.diff.lines_added,
        diff_lines_removed=snapshot.diff.lines_removed,
    )


def _whole_age(snapshot: Snapshot) -> int | None:
    age = gate.age_seconds(snapshot)
    return None if age is None else int(age)


def _failed(checks: list[Check]) -> list[FailedCheck]:
    return [FailedCheck.of(check) for check in checks if not check.passed]


def evidence_log(snapshot: Snapshot) -> EvidenceLog:
    checks = gate.run_gate(snapshot)
    return EvidenceLog(
        timestamp=render_moment(snapshot.now),
        gate_passed=gate.gate_passed(checks),
        failures=_failed(checks),
        checks=EvidenceLogChecks(
            evidence_source=snapshot.source,
            test_exit_code=snapshot.exit_code,
            test_output_exists=snapshot.output_exists or snapshot.output is not None,
            validation_age_seconds=_whole_age(snapshot),
        ),
    )
