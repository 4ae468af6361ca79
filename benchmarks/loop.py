"""What the benchmarks share: a project, its reports, and timing a command."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

Row = tuple[str, str, str, str]
"""What, measured, the baseline from the same run, and the target."""

LOOPJUDGE = str(Path(sys.executable).with_name("loopjudge"))
GREEN = (
    "collected 15 items\n\ntests/test_a.py ............... [100%]\n\n=== 15 passed in 0.05s ===\n"
)


class Loop:
    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, root / ".self-evolving-loop"
        for name in ("reports", "state", "history"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        checkpoint = {"current_iteration": 1, "max_iterations": 10**9, "status": "in_progress"}
        (self.folder / "state/checkpoint.json").write_text(json.dumps(checkpoint))
        self.validation = self.folder / "reports/validation.json"
        self.phase = self.folder / "state/phase.txt"
        self.log = self.folder / "history/decision-log.jsonl"
        self.count = 0

    def draft(self, *, ships: bool = False) -> str:
        """Save the tests' output, and give the next report, which fails a criterion of its own."""
        self.count += 1
        (self.folder / "reports/test-output.txt").write_text(GREEN)
        return json.dumps(
            {
                "timestamp": time.time(),
                "score": 95 if ships else 60,
                "failed_criteria": [] if ships else [f"AC-{self.count}"],
                "evidence_source": "actual_execution",
                "test_exit_code": 0,
            }
        )

    def save(self, report: str) -> float:
        """Put the report in place by rename, and give the moment just before."""
        draft = self.folder / "reports/draft"
        draft.write_text(report)
        moment = time.perf_counter()
        os.replace(draft, self.validation)
        return moment

    def answered(self, save: Callable[[], float]) -> float:
        """Seconds from saving a report until phase.txt is written."""
        self.phase.unlink(missing_ok=True)
        began = save()
        wait_until(self.phase.exists, pause_seconds=0.0001)
        return time.perf_counter() - began

    def commit(self, files: int) -> None:
        """Make it a repository with that many files, one of them edited since."""
        for number in range(files):
            path = self.root / f"src/{number // 100}/{number}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"x = {number}\n")
        identity = "-c user.name=dev -c user.email=dev@example.invalid -c gc.auto=0"
        for words in ("init -q", "add src", f"{identity} commit -qm first"):
            subprocess.run(["git", *words.split()], cwd=self.root, check=True)
        (self.root / "src/0/0.py").write_text("x = 'edited'\n")

    def logged(self) -> list[dict[str, object]]:
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@contextmanager
def temporary_loop() -> Iterator[Loop]:
    with tempfile.TemporaryDirectory() as folder:
        yield Loop(Path(folder).resolve())


@contextmanager
def running(command: Sequence[object]) -> Iterator[subprocess.Popen[bytes]]:
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    try:
        yield child
    finally:
        child.terminate()
        child.wait(60)


def wait_until(condition: Callable[[], object], pause_seconds: float = 0.01) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("no answer within two minutes")
        time.sleep(pause_seconds)


def seconds(command: Sequence[object], cwd: Path, code: int = 0, stdin: bytes = b"") -> float:
    """The time of one run, which must end as expected."""
    began = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=cwd, input=stdin, capture_output=True)
    if done.returncode != code:
        raise RuntimeError(
            f"{command} exited with {done.returncode}: {done.stdout + done.stderr!r}"
        )
    return time.perf_counter() - began


def medians(*trials: Callable[[], float], repeats: int = 15) -> list[float]:
    """The trials take turns, so that a change in the machine's load meets them alike."""
    samples = [[trial() for trial in trials] for _ in range(repeats + 1)][1:]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def ms(duration: float) -> str:
    return f"{duration * 1000:.{1 if duration < 0.1 else 0}f} ms"


def against(measured: float, baseline: float) -> str:
    return f"{ms(measured)}, {measured / baseline:.2f} times"
