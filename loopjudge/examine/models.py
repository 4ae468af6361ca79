"""What an examination gives. The journal stores it, so a replay needs neither parser nor run."""

from pydantic import Field

from loopjudge.findings.finding import Found
from loopjudge.frozen import Frozen


class Proof(Frozen):
    """What the probes showed about the change. Statements count only inside functions."""

    statements_changed: int | None = None
    statements_run: int | None = None
    functions_tried: int | None = None
    functions_checked: int | None = None
    fails_without_change: bool | None = None


class Examination(Frozen):
    findings: list[Found] = []
    proof: Proof = Field(default_factory=Proof)
    source_changed: bool = False
    """Code that the suite should reach differs in more than comments and layout."""
