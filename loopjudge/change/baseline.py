"""What a change is compared with."""

from typing import Literal

from loopjudge.checks.observation import Observation
from loopjudge.config.loop import SandboxSettings
from loopjudge.findings.cures import Obstacle
from loopjudge.frozen import Frozen


class Origin(Frozen):
    """Where git stood when the run began. It tells the run's own commits from the others."""

    at: float
    tips: list[str] = []
    """The commits that its branches and tags named."""
    branch: str | None = None
    heads: list[str] = []
    """The newest commits that the baseline holds: at first, HEAD."""
    joined: list[str] = []
    """Others' commits, made on top of the run's own, that it holds too."""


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
    origin: Origin | None = None
    """Without it, no commit ever joins the baseline."""
    is_inferred: bool = False
    """Nobody said that the task begins here, so some of its work may be in these files."""
