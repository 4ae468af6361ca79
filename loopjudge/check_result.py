"""One named test of the evidence, with its outcome and reason."""

from loopjudge.frozen import Frozen


class Check(Frozen):
    check: str
    passed: bool
    reason: str
    repair: str | None = None


def passed(name: str, reason: str) -> Check:
    return Check(check=name, passed=True, reason=reason)


def failed(name: str, reason: str, repair: str) -> Check:
    return Check(check=name, passed=False, reason=reason, repair=repair)
