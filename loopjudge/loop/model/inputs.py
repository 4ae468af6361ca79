"""The loop's files that say whether there is anything to judge."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from loopjudge.check_result import Check
from loopjudge.loop.model.snapshot import Checkpoint, ReportIdentity


@dataclass(frozen=True)
class ReportFile:
    digest: str
    saved: str
    modified: float
    data: dict[str, Any] | None = None
    fault: Check | None = None


@dataclass(frozen=True)
class Inputs:
    """What triage decides from. The two costly parts are read only if it asks for them."""

    now: float
    stop: str | None
    checkpoint: Checkpoint | None
    checkpoint_saved: str | None
    checkpoint_fault: Check | None
    report: ReportFile | None
    fingerprint: Callable[[], str] = field(repr=False)
    read_timestamp: Callable[[], str | None] = field(default=lambda: None, repr=False)

    @cached_property
    def code(self) -> str:
        return self.fingerprint()

    def identity(self, timestamp: str | None = None) -> ReportIdentity | None:
        if self.report is None:
            return None
        return ReportIdentity(
            digest=self.report.digest,
            saved=self.report.saved,
            timestamp=timestamp,
            code=self.code,
            checkpoint_saved=self.checkpoint_saved,
        )
