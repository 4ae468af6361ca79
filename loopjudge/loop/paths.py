"""Where a project's files are."""

from pathlib import Path

from loopjudge.config import config_path
from loopjudge.root import FOLDER, WORK


class Paths:
    def __init__(self, root: Path, tree: Path | None = None) -> None:
        self.root = root
        # The files to judge: a worktree's, when a hook has followed its conversation into one.
        self.tree = tree or root
        self.folder = folder = root / FOLDER
        self.config = config_path(root)

        # What the loop writes.
        self.validation = folder / "reports/validation.json"
        self.test_output = folder / "reports/test-output.txt"
        self.diff = folder / "reports/changes.diff"
        self.analysis = folder / "reports/analysis.json"
        self.checkpoint = folder / "state/checkpoint.json"
        self.stops = (folder / "stop", folder / "state/stop")
        self.history = folder / "history"
        self.evolutions = folder / "history/skill-evolution.jsonl"

        # Triage reads the first of these; a change to any of the second can end a block.
        self.triage_inputs = (self.validation, self.checkpoint, *self.stops)
        self.inputs = (*self.triage_inputs, self.test_output, self.analysis, self.config)

        # What we write for the loop.
        self.decision = folder / "reports/decision.json"
        self.evidence_log = folder / "reports/evidence-log.json"
        self.archive = folder / "reports/rounds"
        self.decision_log = folder / "history/decision-log.jsonl"
        self.phase = folder / "state/phase.txt"

        # What we write for ourselves.
        self.runs = folder / "history/runs"
        self.work = root / WORK
        self.watcher_lock = self.work / "watch.lock"

    def journal(self, run: int) -> Path:
        return self.runs / f"{run}.jsonl"
