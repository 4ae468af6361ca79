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
_READER = """
import json, sys, time
import psutil
from pathlib import Path
from loopjudge.runners.result import TestRun
TestRun()
start = time.perf_counter()
from loopjudge.runners.read import read_log
log = read_log(Path(sys.argv[1]))
seconds = [time.perf_counter() - start]
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    read_log(Path(sys.argv[1]))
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
_GO_EVENT = '{"Time":"2026-01-14T12:00:00.769064026Z","Action":"%s","Package":"example.com/shop"'
_CHATTER = "2026-01-14 12:00:00,123 INFO shop.orders request @ handled in 12 ms for customer 7\n"

SHAPES = {
    "pytest -s": Shape(_PYTEST, _CHATTER, _PYTEST_END),
    "pytest -v": Shape(
        _PYTEST, f"tests/test_cart.py::test_adds[@] PASSED{' ' * 30}[ 42%]\n", _PYTEST_END
    ),
    "pytest -v, coloured": Shape(
        _PYTEST,
        f"tests/test_cart.py::test_adds[@] \x1b[32mPASSED\x1b[0m\x1b[32m{' ' * 30}[ 42%]\x1b[0m\n",
        _PYTEST_END,
    ),
    "unittest -v": Shape(
        "",
        "test_adds_@ (tests.test_cart.CartTest.test_adds_@) ... ok\n",
        "Ran 9 tests in 9.0s\n\nFAILED (failures=1)\n",
    ),
    "jest --verbose": Shape(
        "PASS test/cart.test.js\n  cart\n", "    ✓ adds item @ to the cart (3 ms)\n", _JEST_END
    ),
    "vitest, verbose": Shape(
        " RUN  v4.1.12 /shop\n",
        " ✓ test/cart.test.js > cart > adds item @ 3ms\n",
        " Test Files  1 failed (1)\n      Tests  1 failed | 9 passed (10)\n",
    ),
    "mocha": Shape(
        "\n\n  cart\n", "    ✔ adds item @ to the cart\n", "\n  9 passing (9s)\n  1 failing\n"
    ),
    "node, TAP": Shape(
        "TAP version 13\n",
        "# Subtest: adds item @\nok @ - adds item @\n  ---\n  duration_ms: 0.228438\n  ...\n",
        "not ok 9 - totals\n",
    ),
    "go test -v": Shape(
        "",
        "=== RUN   TestAddsItem@\n--- PASS: TestAddsItem@ (0.00s)\n",
        "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\texample.com/shop\t9.0s\n",
    ),
    "go test -json": Shape(
        "",
        _GO_EVENT % "output" + ',"Test":"TestAdds@","Output":"--- PASS: TestAdds@ (0.00s)\\n"}\n',
        _GO_EVENT % "fail" + ',"Elapsed":9}\n',
    ),
    "cargo test": Shape(
        "running 9 tests\n",
        "test cart::tests::adds_item_@ ... ok\n",
        "test result: FAILED. 8 passed; 1 failed; 0 ignored\n",
    ),
    "JUnit XML": Shape(
        "<testsuites><testsuite>\n",
        '<testcase classname="tests.test_cart.TestCart" name="test_adds_@" time="0.001"/>\n',
        '<testcase name="test_total"><failure/></testcase></testsuite></testsuites>\n',
    ),
    "no known runner": Shape("", _CHATTER, "1 check failed\n", "unknown"),
    "pytest -v, no header": Shape(
        "", f"tests/test_cart.py::test_adds[@] PASSED{' ' * 30}[ 42%]\n", _PYTEST_END
    ),
    "pytest -s, logging errors": Shape(_PYTEST, _CHATTER.replace("INFO", "ERROR"), _PYTEST_END),
    "only failures and summaries": Shape("", _PYTEST + _PYTEST_END, "", share=0.05),
    "one line": Shape(_PYTEST, "FAILED a::b[@] - ", "\n" + _PYTEST_END),
}


def measure(megabytes: int = MEGABYTES) -> list[tuple[str, str, str, str]]:
    """Rows of what, measured, baseline and target. Times are the best of three."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "test-output.txt")
        rows = _small_log(path)
        for name, shape in SHAPES.items():
            _write(path, shape, int(shape.share * megabytes * 10**6))
            size = path.stat().st_size / 1e6
            seconds, peak = _read(path, shape, REPEATS - 1)
            tool, baseline = _baseline(path)
            rows.append(
                (
                    f"Read a log of {size:.0f} MB: {name}",
                    f"{size / min(seconds):.0f} MB/s in {peak / 1e6:.0f} MB",
                    f"{tool}: {size / baseline:.0f} MB/s",
                    "150 MB/s in 100 MB",
                )
            )
    return rows


def _small_log(path: Path) -> list[tuple[str, str, str, str]]:
    shape = SHAPES["pytest -v"]
    _write(path, shape, 0, pieces=20)
    runs = [_read(path, shape, 20)[0] for _ in range(REPEATS)]
    cold, warm = min(run[0] for run in runs), min(min(run) for run in runs)
    tool, seconds = _baseline(path)
    baseline = f"{tool}: {seconds * 1000:.1f} ms"
    return [
        ("Load the readers and read a small log", f"{cold * 1000:.1f} ms", baseline, "25 ms"),
        ("Read a small log again", f"{warm * 1000:.2f} ms", baseline, "1 ms"),
    ]


def _write(path: Path, shape: Shape, size: int, pieces: int = 10_000) -> None:
    block = "".join(shape.piece.replace("@", str(n + 1)) for n in range(pieces)).encode()
    with path.open("wb") as file:
        file.write(shape.head.encode())
        for _ in range(size // len(block) + 1):
            file.write(block)
        file.write(shape.tail.encode())


def _read(path: Path, shape: Shape, again: int) -> tuple[list[float], int]:
    command = [sys.executable, "-c", _READER, str(path), str(again)]
    outcome, seconds, peak = json.loads(subprocess.check_output(command))
    if outcome != shape.outcome:
        raise SystemExit(f"A log that is {shape.outcome} was read as {outcome}.")
    return seconds, peak


def _baseline(path: Path) -> tuple[str, float]:
    """The usual check: a search for PASS or FAIL."""
    grep = shutil.which("grep")
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        if grep:
            subprocess.run([grep, "-cE", "PASS|FAIL", path], capture_output=True, check=False)
        else:
            with path.open("rb") as file:
                sum(1 for _ in filter(re.compile(rb"PASS|FAIL").search, file))
        times.append(time.perf_counter() - start)
    return "grep -cE 'PASS|FAIL'" if grep else "a search of each line", min(times)


if __name__ == "__main__":
    for row in measure(*map(int, sys.argv[1:2])):
        print("{:<52}{:<22}{:<34}{}".format(*row))
