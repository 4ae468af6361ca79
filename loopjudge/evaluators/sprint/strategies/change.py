"""Examining the sprint's change with the loop's probes. The result counts as one more strategy."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from loopjudge.change.baseline import Baseline
from loopjudge.change.changeset import open_changes
from loopjudge.config.loop import JqSettings, Settings
from loopjudge.evaluators.sprint.read.baseline import Change, build_products
from loopjudge.evaluators.sprint.results import CHANGE, StrategyResult
from loopjudge.examine.baseline import with_results
from loopjudge.loop.gather import gather
from loopjudge.loop.judge.assessment import Assessment, assess
from loopjudge.loop.judge.policy import apply_policy
from loopjudge.loop.judge.proof import render_proof
from loopjudge.loop.model.decision import Finding
from loopjudge.loop.model.pending import Evidence, PendingRound
from loopjudge.loop.model.request import Request, Verification
from loopjudge.loop.model.run import Run
from loopjudge.loop.model.snapshot import Snapshot
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.snapshot import with_evidence
from loopjudge.project.tree.listing import list_files
from loopjudge.sandbox.workspace import Workspace
from loopjudge.system.budget import TimeBudget
from loopjudge.text import numbered


def examine(root: Path, change: Change, strategies: Sequence[StrategyResult]) -> StrategyResult:
    """The probes take long, so they run only once everything else has passed."""
    if change.is_empty:
        detail = f"No file has changed since {change.since}. Build what the contract asks for."
        finding = Finding(kind="nothing_changed", bars_ship=True, detail=detail)
        return _result(apply_policy([finding], change.settings.findings), "Nothing has changed.")
    changed = f"Files have changed since {change.since}."
    suites = [each for each in strategies if each.kind == "unit-test" and each.result == "pass"]
    if not suites or any(each.required and each.result != "pass" for each in strategies):
        return _result([], f"{changed} They are examined once unit tests and strategies pass.")
    generated = change.generated + build_products(root, change.paths_before)
    facts = _assess(root, change._replace(generated=generated), suites[0].command or "")
    if not facts.is_green:
        causes = facts.obstacles + [check.reason for check in facts.checks if not check.passed]
        return _result([], f"{changed} They were not examined: {' '.join(causes)}")
    return _result(facts.findings, f"{changed} {render_proof(facts.snapshot, has_baseline=True)}")


def _result(findings: list[Finding], otherwise: str) -> StrategyResult:
    bars = [each for each in findings if each.bars_ship]
    names = numbered(" in ".join(filter(None, (each.kind, each.file))) for each in bars)
    return StrategyResult(
        strategy=CHANGE,
        kind=CHANGE,
        required=True,
        result="fail" if bars else "pass",
        details=" ".join(each.detail for each in bars) or otherwise,
        output="\n".join(f"Note: {each.detail}" for each in findings if not each.bars_ship),
        faults={name: each.detail for name, each in zip(names, bars, strict=True)},
        checked_nothing=not bars,
    )


def _assess(root: Path, change: Change, command: str) -> Assessment:
    """A round of `verify` that is never saved. The baseline's results are those of `[checks]`."""
    checks = {"test": command} | change.settings.checks
    settings = change.settings.model_copy(update={"checks": checks, "jq": JqSettings()})
    request = Request(own_report=Verification())
    run = Run(baseline=_tested(root, change, settings, request), generated=change.generated)
    pending = PendingRound(run, Snapshot(now=time.time(), settings=settings, is_ours=True))

    def assess_with(evidence: Evidence) -> Assessment:
        return assess(run, with_evidence(pending, evidence, request).snapshot)

    with tempfile.TemporaryDirectory(prefix="loopjudge-", ignore_cleanup_errors=True) as scratch:
        return assess_with(gather(Paths(root), pending, request, Path(scratch), assess_with))


def _tested(root: Path, change: Change, settings: Settings, request: Request) -> Baseline:
    """A commit comes without results, so its tests are run in a copy."""
    if (baseline := change.baseline).source == "start":
        return baseline
    files = list_files(root, change.generated)
    budget = TimeBudget(settings.evidence.timeout_seconds, request.tell, request.cancelled)
    with (
        open_changes(root, settings, baseline, files) as changes,
        Workspace(root, files, settings, budget) as workspace,
    ):
        return with_results(baseline, baseline.seen, changes, workspace)
