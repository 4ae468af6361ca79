"""Examining a change whose checks pass: the probes, in the order in which they run."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from loopjudge.change.code import CodeChange
from loopjudge.examine.context import Change, Context
from loopjudge.examine.gaps import Gaps
from loopjudge.examine.models import Examination
from loopjudge.examine.probes.item_scripts import find_edited_scripts
from loopjudge.examine.probes.old_tests.findings import find_weakened_tests
from loopjudge.examine.probes.open_items import find_open_items
from loopjudge.examine.probes.own_files import check_own_files
from loopjudge.examine.probes.reading import read_change
from loopjudge.examine.probes.silenced import find_silenced_checks
from loopjudge.examine.probes.unrun_code import find_unrun_code
from loopjudge.examine.probes.without_change import check_a_test_needs_the_change
from loopjudge.examine.probes.wrong_results import find_unchecked_results
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, without_overflow
from loopjudge.findings.kinds import FindingKind
from loopjudge.findings.levels import apply_levels
from loopjudge.sandbox.runs import Sandbox

# Running out of time stops the run for a person, so the default is generous.
_MIN_SECONDS, _TIMES_THE_CHECKS = 120, 20
_BASELINE_IS_LOST = Obstacle("the baseline's files are no longer stored")


class Probe(NamedTuple):
    run: Callable[[Context], Iterable[Found]]
    kinds: tuple[FindingKind, ...]
    """The findings that rest on it. If they are all off, the change does not need it."""
    is_costly: bool = True
    """It waits until the agent has nothing else to put right."""


PROBES = (
    Probe(read_change, ("stub", "empty_test", "special_cased", "unproven_change"), False),
    Probe(find_open_items, ("open_items",), False),
    Probe(
        find_weakened_tests,
        ("test_weakened", "behaviour_changed", "tests_removed", "tests_missing"),
        False,
    ),
    Probe(find_edited_scripts, ("test_weakened",), False),
    Probe(check_own_files, ("change_not_examined",)),
    Probe(find_silenced_checks, ("check_silenced",)),
    Probe(
        find_unrun_code,
        (
            "untested_code",
            "special_cased",
            "unchecked_result",
            "unproven_change",
            "change_not_examined",
        ),
    ),
    Probe(find_unchecked_results, ("unchecked_result",)),
    Probe(check_a_test_needs_the_change, ("unproven_change",)),
)


def examine(change: Change, sandbox: Sandbox) -> Examination:
    """The findings have their usual levels. Whoever judges them applies the settings."""
    if change.files is None:
        gaps = Gaps()
        gaps.add("the change", _BASELINE_IS_LOST, bars=True)
        return Examination(findings=list(gaps.findings(0)), source_changed=True)

    # A check that was a suite at baseline is protected and run, even if it no longer runs tests.
    suites = [
        name for name in change.settings.checks if name in change.before.suites + change.seen.suites
    ]
    change.files.add_suites(suites)
    sandbox.prepare_probes(change.seen, suites, _proof_seconds(change))
    runner = change.seen.tests.runner if change.seen.tests else None
    code = CodeChange(change.files, change.settings, runner, sandbox.budget)
    context = Context(change, code, sandbox)
    findings: list[Found] = []
    early_gaps: list[Found] = []
    for probe in PROBES:
        if probe.is_costly and _agent_has_work(findings, change):
            break
        if not change.settings.are_off(*probe.kinds):
            findings += probe.run(context)
        if not probe.is_costly:
            early_gaps = list(context.gaps.findings(0))
    # If the markers showed nothing, reading has found the bar, and they might as well have waited.
    if context.proof.statements_run is None and _agent_has_work(findings, change):
        findings += early_gaps
    else:
        findings += context.gaps.findings(context.proof.statements_changed or 0)
    return Examination(
        findings=without_overflow(findings, change.approved),
        proof=context.proof,
        source_changed=code.has_source_for_the_tests,
    )


def _agent_has_work(findings: list[Found], change: Change) -> bool:
    judged = apply_levels(findings, change.settings.findings)
    bars = (finding for finding in judged if finding.bars_ship and not finding.is_for_a_person)
    return not all(bar.is_among(change.approved) for bar in bars)


def _proof_seconds(change: Change) -> float:
    checks_seconds = sum(check.seconds for check in change.seen.results)
    default = max(_MIN_SECONDS, _TIMES_THE_CHECKS * checks_seconds)
    return change.settings.evidence.proof_seconds or default
