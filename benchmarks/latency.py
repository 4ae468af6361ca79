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


def _watchers() -> tuple[list[float], list[float]]:
    with (
        temporary_loop() as ours,
        temporary_loop() as bare,
        running([LOOPJUDGE, "watch", ours.root]),
        running([sys.executable, HERE / "bare_watcher.py", bare.folder]),
    ):
        wait_until((bare.folder / "ready").exists)
        pairs = [(_one(ours), _one(bare)) for _ in range(REPORTS + 5)][5:]
    return sorted(pair[0] for pair in pairs), sorted(pair[1] for pair in pairs)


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
    ours, bare = _watchers()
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
    ]
