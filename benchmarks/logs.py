"""How fast a large test log is read, and in how much memory.

Run with `python -m benchmarks.logs [MEGABYTES]`.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MEGABYTES = 200
REPEATS = 3
# What a gate made of grep looks for, and the two words alone, which grep skims far faster.
SEARCHES = {"the gate's marks": "PASS|FAIL|passed|failed|OK|ERROR|✓|✗", "two words": "PASS|FAIL"}
_READER = """
import json, sys, time
import psutil
from pathlib import Path
from loopjudge.runners.read import read_log
seconds = []
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    log = read_log(Path(sys.argv[1]))
    seconds.append(time.perf_counter() - start)
if sys.platform == "win32":
    peak = psutil.Process().memory_info().peak_wset
elif sys.platform == "linux":  # There, getrusage also counts the parent's memory.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
else:
    import resource
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([log.tests.outcome, seconds, peak]))
"""


class Shape(NamedTuple):
    """A log whose middle is one piece, over and over. `@` stands for a number."""

    head: str
    piece: str
    tail: str
    outcome: str = "red"
    share: float = 1
    """Of the full size."""


_PYTEST = "=" * 29 + " test session starts " + "=" * 30 + "\n"
_PYTEST_END = "FAILED tests/test_cart.py::test_total - assert 0\n=== 1 failed, 9 passed in 9s ===\n"
_JEST_END = "Test Suites: 1 failed, 1 total\nTests:       1 failed, 9 passed, 10 total\n"
_CHATTER = "2026-01-14 12:00:00,123 INFO shop.orders request @ handled in 12 ms for customer 7\n"

SHAPES = {
    "pytest -v": Shape(
        _PYTEST, f"tests/test_cart.py::test_adds[@] PASSED{' ' * 30}[ 42%]\n", _PYTEST_END
    ),
    "jest --verbose": Shape(
        "PASS test/cart.test.js\n  cart\n", "    ✓ adds item @ to the cart (3 ms)\n", _JEST_END
    ),
    "TAP, short lines": Shape("1..9\n", "ok @ - adds item @\n", "not ok 9 - totals\n"),
    "an application's log, under pytest -s": Shape(_PYTEST, _CHATTER, _PYTEST_END),
    "an application's log, no known runner": Shape("", _CHATTER, "1 check failed\n", "unknown"),
    "only failures and summaries": Shape("", _PYTEST + _PYTEST_END, "", share=0.05),
}


def measure(megabytes: int = MEGABYTES) -> list[tuple[str, str, str, str]]:
    """Rows of what, measured, baseline and target. Times are the best of three."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "test-output.txt")
        return [_row(path, name, shape, megabytes) for name, shape in SHAPES.items()]


def _row(path: Path, name: str, shape: Shape, megabytes: int) -> tuple[str, str, str, str]:
    _write(path, shape, int(shape.share * megabytes * 10**6))
    size = path.stat().st_size / 1e6
    seconds, peak = _read(path, shape)
    baselines = {what: _search(path, pattern) for what, pattern in SEARCHES.items()}
    times = " and ".join(f"{seconds / baseline:.0f}" for baseline in baselines.values())
    speeds = "; ".join(f"{what}: {size / took:,.0f} MB/s" for what, took in baselines.items())
    return (
        f"Read a log of {size:.0f} MB: {name}",
        f"{size / seconds:.0f} MB/s in {peak / 1e6:.0f} MB; {times} times as long",
        f"{'`grep -cE`' if shutil.which('grep') else 'a search of each line'}, {speeds}",
        "150 MB/s in 100 MB; 20 times",
    )


def _write(path: Path, shape: Shape, size: int) -> None:
    block = "".join(shape.piece.replace("@", str(n + 1)) for n in range(10_000)).encode()
    with path.open("wb") as file:
        file.write(shape.head.encode())
        for _ in range(size // len(block) + 1):
            file.write(block)
        file.write(shape.tail.encode())


def _read(path: Path, shape: Shape) -> tuple[float, int]:
    command = [sys.executable, "-c", _READER, str(path), str(REPEATS)]
    outcome, seconds, peak = json.loads(subprocess.check_output(command))
    if outcome != shape.outcome:
        raise SystemExit(f"A log that is {shape.outcome} was read as {outcome}.")
    return min(seconds), peak


def _search(path: Path, pattern: str) -> float:
    """Seconds to count the matching lines. Into /dev/null, grep would stop at the first."""
    grep = shutil.which("grep")
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        if grep:
            subprocess.run([grep, "-cE", pattern, path], capture_output=True, check=False)
        else:
            with path.open("rb") as file:
                sum(1 for _ in filter(re.compile(pattern.encode()).search, file))
        times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    for row in measure(*map(int, sys.argv[1:2])):
        print(" | ".join(row))
