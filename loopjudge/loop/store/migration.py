"""A journal line that an earlier release wrote, in today's form. The file stays as it is."""

import re
from typing import Any

from loopjudge.config.migration import migrate_levels, migrate_settings
from loopjudge.findings.finding import Bars, Finding, bars_of
from loopjudge.findings.kinds import RENAMED
from loopjudge.loop.judge.explain import ONLY_FINDINGS

Json = dict[str, Any]

# The rule draws these itself. All others came from examining the change.
_ABOUT_THE_RUN = ("nothing_changed", "old_failures", "flaky", "config_changed")
_PROBES = ("reading", "original", "old_tests", "execution")
# Earlier releases stored only whole texts. This is their wording, so it will not change.
_ITEMS_OR_PROOF = re.compile(r"(?<=\.) (?:The task|Shown|Not shown): ")
_HOW_TO_ASK = "If the task calls for this ("


def migrate_line(line: Json) -> Json:
    """For formats 1 and 2. It changes `line`, and raises if that is malformed."""
    snapshot = line.get("snapshot") or {}
    for holder in (line, snapshot):
        if holder.get("settings"):
            holder["settings"] = migrate_settings(holder["settings"])
        if holder.get("baseline"):
            _split_results(holder["baseline"]["seen"])
    if snapshot.get("observed"):
        _split_results(snapshot["observed"])
    if "flags" in line:
        line["flags"] = migrate_levels(line["flags"])

    decision = line.get("decision") or {}
    for finding in decision.get("findings", ()):
        finding["kind"] = RENAMED.get(finding["kind"], finding["kind"])
    if decision:
        decision["summary"] = _summary(decision)
        decision["next_action"]["steps"] = _steps(decision)
    if line["kind"] == "judged":
        bars = [(RENAMED.get(kind, kind), subject) for kind, subject in line.get("bars", ())]
        line["bars"] = sorted(bars) or bars_of(map(Finding.model_validate, decision["findings"]))
        if any(snapshot.get(probe) for probe in _PROBES):
            snapshot["examination"] = _examination(snapshot, decision, line["bars"])
    return line


def _summary(decision: Json) -> str:
    summary: str = decision["reasoning"]
    if decision["cause"] in ("user_stop", "override"):
        return summary  # These are a person's own words.
    for finding in decision.get("findings", ()):
        detail = finding["detail"]
        summary = summary.replace(f" Note: {detail}", "").replace(detail, "")
    summary = _ITEMS_OR_PROOF.split(summary)[0]
    return " ".join(summary.split()) or ONLY_FINDINGS


def _steps(decision: Json) -> list[str]:
    if decision["decision"] not in ("FIX", "EVOLVE"):
        return []
    lines = decision["next_action"]["instructions"].splitlines()
    return [line for line in lines if not line.startswith(_HOW_TO_ASK)]


def _split_results(seen: Json) -> None:
    """All suites' tests were stored as one, and without the excused failures.

    They go to `test`. Each other suite gets a result that adds nothing, and so stays a suite.
    """
    checks = {check["name"]: check for check in seen.pop("checks", ())}
    tests = seen.pop("tests", None)
    if tests and "test" in checks:
        checks["test"]["tests"] = tests
        runner = (tests.get("runner") or "").rpartition("+")[2]
        for name in seen.pop("suites", ()):
            suite = checks.setdefault(name, {"name": name, "command": "", "exit_code": 0})
            suite["tests"] = {"runner": runner, "outcome": "green", "can_ship": True}
    seen["results"] = list(checks.values())
    seen["excused"] = seen.pop("old_failures", [])


def _examination(snapshot: Json, decision: Json, bars: Bars) -> Json:
    """The probes' facts were stored. What was made of them is in the decision."""
    findings = [
        finding | {"at_most_note": not finding["bars_ship"], "subjects": _subjects(finding, bars)}
        for finding in decision["findings"]
        if finding["kind"] not in _ABOUT_THE_RUN
    ]
    return {
        "findings": findings,
        "proof": decision.get("proof") or {},
        "source_changed": (snapshot.get("reading") or {}).get("source_changed", False),
    }


def _subjects(finding: Json, bars: Bars) -> list[str]:
    """So that the next round can tell whether its findings are the same."""
    prefix = f"{finding.get('file') or ''}: "
    own = (subject for kind, subject in bars if kind == finding["kind"])
    return [subject.removeprefix(prefix) for subject in own if subject.startswith(prefix)]
