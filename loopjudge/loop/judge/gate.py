"""The five-point evidence gate."""

from loopjudge.check_result import Check, failed, passed
from loopjudge.loop.model.snapshot import Snapshot, Validation
from loopjudge.text import listed

NAMES = ("evidence_source", "test_exit_code", "test_output", "recognised_results", "fresh")
MAX_AHEAD_SECONDS = 60

_SAVE_OUTPUT = "save the test command's whole output in reports/test-output.txt"
_VALIDATE_AGAIN = "run the tests again, then write validation.json with the current time"


def run_gate(snapshot: Snapshot) -> list[Check]:
    """Every check that can be made, the unusable inputs first. The gate needs all five."""
    checks = list(snapshot.faults)
    report = snapshot.validation
    if report is not None and report.faults:
        reason = f"reports/validation.json: {listed(report.faults)}"
        checks.append(failed("validation", reason, "correct validation.json"))
    checks += _faults_of_our_checks(snapshot)
    if snapshot.has_own_evidence:
        checks += _what_we_saw(snapshot)
        if snapshot.report_modified is not None:
            checks.append(_file_is_fresh(snapshot))
    elif report is not None:
        checks += [_was_executed(report), _has_exit_code(report), *_output_checks(snapshot)]
        checks.append(_is_fresh(snapshot, report))
    return checks


def outdated_output(snapshot: Snapshot) -> list[Check]:
    """For a report that would ship. A failure is worth hearing of even if it is outdated."""
    if snapshot.newer_than_output is None:
        return []
    reason = f"{snapshot.newer_than_output} was changed after reports/test-output.txt was saved"
    return [failed("code_unchanged", reason, f"{_VALIDATE_AGAIN}, and edit nothing in between")]


def gate_passed(checks: list[Check]) -> bool:
    return all(check.passed for check in checks) and {c.check for c in checks} == set(NAMES)


def age_seconds(snapshot: Snapshot) -> float | None:
    """How old the report is; if its time can be read in two ways, the fresher one."""
    if snapshot.has_own_evidence:
        modified = snapshot.report_modified
        return None if modified is None else max(0.0, snapshot.now - modified)
    limit = snapshot.settings.gate.max_age_seconds
    ages = [snapshot.now - at for at in snapshot.validation.moments] if snapshot.validation else []
    return min(
        ages, key=lambda age: (not -MAX_AHEAD_SECONDS <= age <= limit, abs(age)), default=None
    )


def _was_executed(report: Validation) -> Check:
    if report.evidence_source == "actual_execution":
        return passed("evidence_source", "the tests were executed")
    given = f"`{report.evidence_source}`" if report.evidence_source else "missing"
    return failed(
        "evidence_source",
        f"evidence_source is {given}",
        'run the tests, and set "evidence_source" to "actual_execution"',
    )


def _has_exit_code(report: Validation) -> Check:
    if report.test_exit_code is not None:
        return passed("test_exit_code", f"the tests exited with {report.test_exit_code}")
    given = report.test_exit_code_given
    return failed(
        "test_exit_code",
        f"test_exit_code is {given}, not an integer" if given else "test_exit_code is missing",
        'set "test_exit_code" to the exit code of the test command',
    )


def _output_checks(snapshot: Snapshot, repair: str = _SAVE_OUTPUT) -> list[Check]:
    output, tests = snapshot.output, snapshot.tests
    if any(fault.check == "test_output" for fault in snapshot.faults):
        return []
    if output is None or tests is None or (output.blank and not tests.recognised):
        reason = f"reports/test-output.txt is {'empty' if output else 'missing'}"
        return [
            failed("test_output", reason, repair),
            failed("recognised_results", "there are no test results to read", repair),
        ]
    present = passed("test_output", f"the output has {output.lines} lines")
    if tests.recognised:
        return [present, passed("recognised_results", f"{tests.runner or 'a script'} wrote it")]
    reason = "reports/test-output.txt shows no known test runner and no PASS or FAIL"
    return [present, failed("recognised_results", reason, repair)]


def _is_fresh(snapshot: Snapshot, report: Validation) -> Check:
    age, limit = age_seconds(snapshot), snapshot.settings.gate.max_age_seconds
    if age is None:
        given = f"`{report.timestamp}`, which is not a time" if report.timestamp else "missing"
        return failed("fresh", f"timestamp is {given}", 'set "timestamp" to now, in ISO 8601')
    if age < -MAX_AHEAD_SECONDS:
        reason = f"timestamp is {_span(-age)} in the future"
        return failed("fresh", reason, 'take "timestamp" from the clock, and check the clock')
    if age > limit:
        reason = f"the report is {_span(age)} old; the limit is {limit:g} s"
        return failed("fresh", reason, _VALIDATE_AGAIN)
    lead = snapshot.now - age - snapshot.output.modified if snapshot.output else 0
    if lead > limit:
        reason = f"test-output.txt is {_span(lead)} older than the report; the limit is {limit:g} s"
        return failed("fresh", reason, _VALIDATE_AGAIN)
    return passed("fresh", f"the report is {_span(age)} old")


def _file_is_fresh(snapshot: Snapshot) -> Check:
    age, limit = age_seconds(snapshot) or 0, snapshot.settings.gate.max_age_seconds
    if age > limit:
        reason = f"validation.json was saved {_span(age)} ago; the limit is {limit:g} s"
        return failed("fresh", reason, "validate again, and save a new validation.json")
    return passed("fresh", f"the report is {_span(age)} old")


def _what_we_saw(snapshot: Snapshot) -> list[Check]:
    if snapshot.exit_code is None:
        return []
    if snapshot.exit_code != 0:
        return [passed(name, "we saw the tests fail") for name in NAMES[:4]]
    repair = "make the test command run the tests and print their results"
    seen = [passed(name, "we ran the tests") for name in NAMES[:2]]
    return seen + _output_checks(snapshot, repair)


def _faults_of_our_checks(snapshot: Snapshot) -> list[Check]:
    if snapshot.observed is None:
        return []
    faults = [
        failed(
            "check_started",
            f"the check `{check.name}` (`{check.command}`) cannot start: "
            f"{check.error or f'exit code {check.exit_code}'}",
            "install what it needs, or correct [checks] in config.toml",
        )
        for check in snapshot.observed.checks
        if not check.started
    ]
    if unstable := snapshot.observed.unstable:
        reason = f"{listed(unstable)} changed while the checks ran, and again when we reran them"
        repair = "edit nothing while the checks run; if they write that file, git-ignore it"
        faults.append(failed("code_unchanged", reason, repair))
    return faults


def _span(seconds: float) -> str:
    for size, unit in ((86400, "days"), (3600, "hours")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"
