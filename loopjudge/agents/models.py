"""What `install`, `uninstall` and `doctor` report. The fields are public."""

from typing import Literal

from loopjudge.frozen import Frozen


class Change(Frozen):
    path: str
    change: str


class InstallReport(Frozen):
    agent: str
    root: str
    changes: list[Change]
    next: list[str]

    def render_changes(self, otherwise: str) -> list[str]:
        if not self.changes:
            return [f"Nothing was changed: {self.agent} {otherwise} in {self.root}."]
        changes = [f"  {change.path}: {change.change}" for change in self.changes]
        return [f"Changed in {self.root}:", *changes]


class Diagnosis(Frozen):
    check: str
    status: Literal["PASS", "WARN", "FAIL"]
    reason: str
    repair: str | None = None


class Checkup(Frozen):
    passed: bool
    checks: list[Diagnosis]


def success(check: str, reason: str) -> Diagnosis:
    return Diagnosis(check=check, status="PASS", reason=reason)


def warning(check: str, reason: str, repair: str) -> Diagnosis:
    return Diagnosis(check=check, status="WARN", reason=reason, repair=repair)


def failure(check: str, reason: str, repair: str) -> Diagnosis:
    return Diagnosis(check=check, status="FAIL", reason=reason, repair=repair)
