"""The probes' CPU on real commits, beside three mutation testers that look only at a change.

    python -m benchmarks.peers CLONE CASES

CLONE is a clean clone of a pytest project, and CASES is what `commits.py --out` wrote for it.
`python`, `teeth`, `catchscore` and `testteeth` on PATH must have the project's dependencies.
Commits count if they add tests. The probes' CPU is that of `verify` less one run of the suite.
"""

import argparse
import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.clone import Clone, borrowed, children_cpu

PYTEST = "python -m pytest -q"
# Each with its default settings, and how it says that it caught at least one mutant.
PEERS = {
    "catchscore": (f"catchscore --pytest {shlex.quote(PYTEST)}", r"Tests caught [1-9]"),
    "testteeth": ("testteeth run --base HEAD", r"(?i)\b[1-9]\d* killed|killed:? [1-9]"),
    "teeth": (f"teeth --base HEAD {shlex.quote(PYTEST)}", r"score: [1-9]"),
}
IDLE_SECONDS = 120


class Spent(NamedTuple):
    cpu_seconds: float
    peer: str
    was_ended: bool
    """It would have taken more."""


def _cpu_so_far(pid: int) -> float:
    seconds = 0.0
    with suppress(psutil.Error):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            seconds += sum(process.cpu_times()[:4])
    return seconds


def _run(root: Path, peer: str, limit_cpu_seconds: float) -> Spent | None:
    """None if it gave no result."""
    (command, has_worked), before, began = PEERS[peer], children_cpu(), time.monotonic()
    with tempfile.TemporaryFile() as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        child = subprocess.Popen(command, shell=True, cwd=root, start_new_session=True, **streams)
        try:
            while child.poll() is None:
                if (seconds := _cpu_so_far(child.pid)) > limit_cpu_seconds:
                    return Spent(seconds, peer, was_ended=True)
                if time.monotonic() - began > limit_cpu_seconds + IDLE_SECONDS:
                    return None
                time.sleep(0.2)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        log.seek(0)
        has_result = re.search(has_worked, log.read().decode(errors="replace"))
    return Spent(children_cpu() - before, peer, was_ended=False) if has_result else None


def _fastest(clone: Clone, commit: str, limit_cpu_seconds: float) -> Spent | None:
    results: list[Spent] = []
    for peer in PEERS:
        clone.check_out(f"{commit}^")
        clone.place(commit)
        limit = min([limit_cpu_seconds, *(spent.cpu_seconds for spent in results)])
        results += filter(None, [_run(clone.root, peer, limit)])
    return min(results, default=None)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument(
        "--times", type=float, default=4, help="end a peer at so many times the probes' CPU"
    )
    options, shares = parser.parse_args(), []
    root = options.clone.resolve()
    cases = [
        case
        for case in map(json.loads, options.cases.read_text().splitlines())
        if (case["project"], case["kind"]) == (root.name, "honest")
        if case["adds_tests"] and "cpu" in case
    ]
    with tempfile.TemporaryDirectory() as folder:
        clone = Clone(root, PYTEST, None, Path(folder))
        with borrowed(clone):
            for case in cases:
                probes, said = case["cpu"] - case["suite_cpu"], "no peer gave a result"
                if probes <= 0:
                    said = "that is less than the suite's own noise"
                elif best := _fastest(clone, case["commit"], options.times * probes):
                    shares.append(probes / best.cpu_seconds)
                    over = "over " if best.was_ended else ""
                    said = f"{best.peer} {over}{best.cpu_seconds:.1f} s; {shares[-1]:.2f}"
                print(f"{case['commit'][:8]} loopjudge {probes:.1f} s; {said}", flush=True)
    if shares:
        figures = f"median {median(shares):.2f}, from {min(shares):.2f} to {max(shares):.2f}"
        print(f"The probes' CPU over the fastest peer's, on {len(shares)} commits: {figures}")


if __name__ == "__main__":
    main()
