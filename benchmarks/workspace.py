"""The scratch copy of a large project."""

import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.loop import Loop, Row, against, medians, ms, seconds, temporary_loop
from loopjudge.config.loop import Settings
from loopjudge.project.tree.listing import list_files
from loopjudge.sandbox.workspace import Workspace
from loopjudge.system.budget import TimeBudget

FILES = 50_000


def _copying(loop: Loop, again: list[float]) -> float:
    files, budget = list_files(loop.root), TimeBudget(600, lambda _: None, lambda: False)
    with Workspace(loop.root, files, Settings(checks={"test": "true"}), budget) as workspace:
        moments = [time.perf_counter()]
        for _ in range(2):
            if not workspace.test("test", {}).passed:
                raise RuntimeError("the copy could not be made")
            moments.append(time.perf_counter())
    again.append(moments[2] - moments[1])
    return moments[1] - moments[0]


def _cp(loop: Loop) -> float:
    """Without `.git`, which the workspace borrows and does not copy."""
    folder = Path(tempfile.mkdtemp())
    try:
        return seconds(["cp", "-a", "src", folder], loop.root)
    finally:
        shutil.rmtree(folder)


def measure() -> list[Row]:
    again: list[float] = []
    with temporary_loop() as loop:
        loop.commit(FILES)
        ours, theirs = medians(lambda: _copying(loop, again), lambda: _cp(loop), repeats=5)
    measured = f"{against(ours, theirs)}; {ms(sorted(again)[len(again) // 2])} for each further run"
    return [
        (f"A workspace of {FILES:,} files", measured, f"`cp -a`: {ms(theirs)}", "within 2 times")
    ]
