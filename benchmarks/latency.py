"""From a saved report to phase.txt, with the watcher running."""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.loop import (
    LOOPJUDGE,
    Loop,
    Row,
    against,
    medians,
    ms,
    running,
    seconds,
    temporary_loop,
    wait_until,
)

HERE = Path(__file__).parent
REPORTS = 500


def _one(loop: Loop) -> float:
    report = loop.draft()
    time.sleep(0.015)
    return loop.answered(lambda: loop.save(report))


def _watchers() -> list[list[float]]:
    """The sorted times of ours, of ours in a repository, and of the bare handler."""
    with (
        temporary_loop() as ours,
        temporary_loop() as in_git,
        temporary_loop() as bare,
        running([LOOPJUDGE, "watch", ours.root, in_git.root]),
        running([sys.executable, HERE / "bare_watcher.py", bare.folder]),
    ):
        in_git.commit(100)
        wait_until((bare.folder / "ready").exists)
        turns = [[_one(loop) for loop in (ours, in_git, bare)] for _ in range(REPORTS + 5)][5:]
    return [sorted(column) for column in zip(*turns, strict=True)]


def _shell() -> str:
    if not shutil.which("jq"):
        return "jq is not installed"
    version = subprocess.run(["jq", "--version"], capture_output=True, text=True).stdout.strip()
    with temporary_loop() as loop:
        loop.save(loop.draft())
        [median] = medians(lambda: seconds(["sh", HERE / "judge.sh"], loop.folder))
    return f"shell script with {version}: {ms(median)}"


def _opa() -> str:
    if not shutil.which("opa"):
        return "opa is not installed"
    with temporary_loop() as loop:
        loop.save(loop.draft())
        command = ["opa", "eval", "-d", HERE / "rule.rego", "-i", loop.validation, "data.rule"]
        [median] = medians(lambda: seconds(command, loop.root))
    return f"`opa eval`: {ms(median)}"


def measure() -> list[Row]:
    ours, in_git, bare = _watchers()
    median, bare_median = statistics.median(ours), statistics.median(bare)
    p99 = int(0.99 * REPORTS) - 1
    return [
        (
            "Report saved to `phase.txt` written, median",
            against(median, bare_median),
            f"bare watchdog handler: {ms(bare_median)}",
            "within 4 times",
        ),
        ("The same, p99", ms(ours[p99]), f"bare watchdog handler: {ms(bare[p99])}", "none"),
        ("The same, median", ms(median), f"{_shell()}; {_opa()}", "faster than both"),
        (
            "The same, median, in a repository of 100 files",
            against(statistics.median(in_git), bare_median),
            f"bare watchdog handler: {ms(bare_median)}",
            "none",
        ),
    ]
