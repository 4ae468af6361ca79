"""The security gate: a reviewer's verdict, compared with the contract's blocking severities."""

from collections.abc import Iterator

from pydantic import Field

from loopjudge.errors import InputError
from loopjudge.evaluators.app.layers import reviewers
from loopjudge.evaluators.app.outcome import CheckOutcome, Status
from loopjudge.evaluators.app.read.contract import SEVERITIES, SecurityCheck
from loopjudge.evaluators.app.read.project import COMMIT_GATE, SECURITY_VERDICT, Project
from loopjudge.frozen import validate
from loopjudge.lenient.model import Lenient, Name, Word
from loopjudge.text import counted, one_line


class Finding(Lenient):
    id: Name = ""
    severity: Word = ""
    level: Word = ""
    category: Name = ""
    file: Name = ""
    line: object = None
    description: str = ""
    fix: str = ""


class SecurityVerdict(Lenient):
    passed: bool = Field(alias="pass")
    group: Name = ""
    findings: list[Finding] = []


def check_security(project: Project) -> list[CheckOutcome]:
    checks = project.contract.security_checks or [SecurityCheck()]
    blocking = {severity for check in checks for severity in check.block_severities}
    failed: Status = "FAIL" if any(check.required for check in checks) else "WARN"
    # The harness's commit gate wants a verdict that passes, whatever the contract says.
    refused: Status = "FAIL" if (project.root / COMMIT_GATE).is_file() else failed
    ids = [name for check in checks for name in check.matrix_ids]
    try:
        outcomes = list(judge_security(_read(project), blocking, failed, refused))
    except InputError as error:
        detail = f"The security reviewer did not produce a verdict: {error}"
        missing = CheckOutcome("security", "security", "security", refused, detail, is_judged=False)
        outcomes = [missing._replace(is_required=refused == "FAIL")]
    return [outcome._replace(matrix_ids=ids) for outcome in outcomes]


def _read(project: Project) -> SecurityVerdict:
    data = reviewers.read_verdict(
        project, SECURITY_VERDICT, "security_command", project.contract_path
    )
    verdict = validate(SecurityVerdict, data, SECURITY_VERDICT)
    if verdict.group.lower() not in ("", project.group.lower(), project.contract_path.stem.lower()):
        raise InputError(f"{SECURITY_VERDICT} is about group {verdict.group}")
    return verdict


def judge_security(
    verdict: SecurityVerdict, blocking: set[str], failed: Status, refused: Status
) -> Iterator[CheckOutcome]:
    """`failed` is for a blocking finding, and `refused` for the reviewer's own `pass: false`."""
    blocked = 0
    for finding in verdict.findings:
        if finding.severity in SEVERITIES:
            blocks = finding.severity in blocking
        else:
            blocks = finding.level not in ("warn", "info") and finding.severity != "informational"
        blocked += blocks
        yield _finding(finding, failed if blocks else "WARN")
    said = "passes" if verdict.passed else "fails"
    found = counted(len(verdict.findings), "finding")
    detail = f"The security reviewer {said} the work, with {found}, {blocked} of them blocking"
    status: Status = failed if blocked else "PASS"
    if not verdict.passed:
        status = refused
    yield CheckOutcome("security", "security", "security", status, detail)


def _finding(finding: Finding, status: Status) -> CheckOutcome:
    place = finding.file + ("" if finding.line is None else f":{finding.line}")
    what = one_line(finding.description or finding.category)
    detail = f"{finding.id or 'A finding'} ({finding.severity or 'no severity'}): {what}"
    # Reviewers renumber their findings in each round.
    name = " ".join(filter(None, ("security", finding.category or finding.id, finding.file)))
    evidence = [f"Fix: {one_line(finding.fix, 500)}"] if finding.fix else []
    detail += place and f" in {place}"
    return CheckOutcome("security", "security", name, status, detail, evidence=evidence)
