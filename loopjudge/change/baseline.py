"""What a change is compared with."""

from typing import Literal

from loopjudge.checks.observation import Observation
from loopjudge.config.loop import SandboxSettings
from loopjudge.findings.cures import Obstacle
from loopjudge.frozen import Frozen


class Baseline(Frozen):
    """The files and results from before the agent's work."""

    source: Literal["start", "head"]
    key: str
    """Names the stored list of files, or the commit."""
    file_count: int
    seen: Observation
    """Without checks, only the fingerprint."""
    work: str | None = None
    """From `start`: the fingerprint without the task file and the loop's notes."""
    sandbox: SandboxSettings | None = None
    """The settings under which it was tested, if that was in the sandbox."""
    obstacle: Obstacle | None = None
    """Why it has no results."""
