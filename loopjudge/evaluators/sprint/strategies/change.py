"""Examining the sprint's change with the loop's probes. The result counts as one more strategy."""

from collections.abc import Sequence
from pathlib import Path

from loopjudge.change.baseline import Baseline
from loopjudge.change.changeset import open_changes
from loopjudge.checks.observation import Observation
from loopjudge.checks.run import run_checks
from loopjudge.config.loop import Settings
from loopjudge.errors import MissingInputError
from loopjudge.evaluators.sprint.read.baseline import Change, build_products
from loopjudge.evaluators.sprint.results import CHANGE, StrategyResult
from loopjudge.examine import context, examination
from loopjudge.examine.baseline import needs_results, with_results
from loopjudge.examine.models import Examination
from loopjudge.examine.proof import render_proof
from loopjudge.examine.totals import Earlier
from loopjudge.findings.finding import Found, found
from loopjudge.findings.kinds import KINDS
from loopjudge.findings.levels import apply_levels
from loopjudge.loop.model.fold import with_failed_checks
from loopjudge.project.tree.listing import Files
from loopjudge.sandbox.runs import Sandbox
from loopjudge.system.budget import TimeBudget
from loopjudge.system.temporary import temporary_folder
from loopjudge.text import numbered


def examine(root: Path, change: Change, strategies: Sequence[StrategyResult]) -> StrategyResult:
    """The probes take long, so they run only once everything else has passed."""
    levels = change.settings.findings
    if change.is_empty:
        detail = f"No file has changed since {change.since}. Build what the contract asks for."
        findings = apply_levels([found("nothing_changed", detail)], levels)
        return _result(findings, "Nothing has changed.")
    changed = f"Files have changed since {change.since}."
    if (past := change.past) is None:
        return _result([], f"{changed} They were not examined, for want of a baseline.")
    suites = [each for each in strategies if each.kind == "unit-test" and each.result == "pass"]
    if not suites or any(each.required and each.result != "pass" for each in strategies):
        return _result([], f"{changed} They are examined once unit tests and strategies pass.")

    checks = {"test": suites[0].command or ""} | change.settings.checks
    settings = change.settings.model_copy(update={"checks": checks})
    generated = change.generated + build_products(root, past.files)
    with temporary_folder() as scratch:
        seen, files = run_checks(root, settings, generated, scratch / "output.txt", _quiet, _never)
    if not seen.is_green or seen.failed_checks or seen.unstable:
        return _result([], f"{changed} They were not examined, because [checks] do not all pass.")

    examined = _examine(root, past.baseline, settings, seen, files)
    findings = apply_levels(examined.findings, levels)
    bars = [finding for finding in findings if finding.bars_ship]
    # The generator cannot put this right, so the sprint must not be sent back for it.
    if bars and all(finding.is_for_a_person for finding in bars):
        raise MissingInputError(" ".join(finding.with_its_cure().detail for finding in bars))
    findings = [finding for finding in findings if not finding.is_for_a_person]
    return _result(findings, f"{changed} {render_proof(examined)}")


def _examine(
    root: Path, baseline: Baseline, settings: Settings, seen: Observation, today: Files
) -> Examination:
    budget = TimeBudget(settings.evidence.timeout_seconds, _quiet, _never)
    with (
        open_changes(root, settings, baseline, today) as files,
        Sandbox(root, today, settings, seen, budget) as sandbox,
    ):
        if needs_results(baseline, settings):
            baseline = with_results(baseline, files, settings, sandbox)
        earlier = Earlier(failed_checks=with_failed_checks({}, baseline.seen))
        subject = context.Change(settings, files, baseline.seen, seen, earlier)
        return examination.examine(subject, sandbox)


def _result(findings: list[Found], otherwise: str) -> StrategyResult:
    bars = [finding for finding in findings if finding.bars_ship]
    notes = [finding for finding in findings if not finding.bars_ship]
    names = numbered(map(_fault_name, bars))
    return StrategyResult(
        strategy=CHANGE,
        kind=CHANGE,
        required=True,
        result="fail" if bars else "pass",
        details=" ".join(finding.detail for finding in bars) or otherwise,
        output="\n".join(f"Note: {finding.detail}" for finding in notes),
        faults={name: finding.detail for name, finding in zip(names, bars, strict=True)},
        checked_nothing=not bars,
    )


def _fault_name(finding: Found) -> str:
    """A person reads it alone in the loop's verdict, and it is the same in every round."""
    name = KINDS[finding.kind].sentence.removesuffix(".")
    return f"{name} ({finding.file})" if finding.file else name


def _quiet(line: str) -> None:
    pass


def _never() -> bool:
    return False
