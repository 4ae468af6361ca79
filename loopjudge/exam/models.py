"""An exam, and what running it showed. The journal stores both, so a replay needs no grader."""

from typing import Literal

from loopjudge.findings.finding import Found
from loopjudge.frozen import Frozen

Kind = Literal["stated", "neighbour"]

# Each test's id begins with this, as a suite's do with its name.
NAME = "exam"
# In the reports folder: the files that failed, and what the runner printed.
OUTPUT = "exam.txt"


class ExamFile(Frozen):
    path: str
    kind: Kind | Literal["helper"]
    content: str
    """To be shown: secrets are masked, and a long file is cut. The pinned one is what runs."""


class Exam(Frozen):
    """The fields are public."""

    key: str
    """Names the pinned files."""
    written_by: Literal["person", "grader"]
    source: str
    """The folder, or the grader's command."""
    files: list[ExamFile]
    untestable: str | None = None
    """The grader's reason, if it wrote no file."""

    @property
    def tests(self) -> list[ExamFile]:
        """The stated ones first."""
        found = [file for file in self.files if file.kind != "helper"]
        return sorted(found, key=lambda file: file.kind != "stated")


class ExamFailure(Frozen):
    id: str
    error: str | None
    is_stated: bool


class ExamResult(Frozen):
    failures: list[ExamFailure] = []
    passed: int | None = 0
    """None if the runner does not count."""
    fails_at_baseline: bool | None = None
    gaps: list[Found] = []
    """What could not be had or run."""

    @property
    def awaits_grader(self) -> bool:
        """A person can put that right with no change to the settings, as by logging in."""
        return any(gap.cure in ("grader", "hook_time") for gap in self.gaps)
