"""A long history, a large repository, and many projects."""

import tempfile
import time
from pathlib import Path

import psutil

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
from benchmarks.startup import decide_anew

FILES = 50_000
PROJECTS = 1_000
IDLE_SECONDS = 20


def _first_decision(*, ships: bool = False) -> float:
    with temporary_loop() as loop:
        return decide_anew(loop, ships=ships)


def _fill(loop: Loop, runs: int, rounds: int) -> None:
    """Copy one real verdict, each time with a failure of its own, into journals and the log."""
    decide_anew(loop)
    folder = loop.folder / "history/runs"
    begun, *verdict = (folder / "1.jsonl").read_text().splitlines(keepends=True)
    for run in range(1, runs + 1):
        with open(folder / f"{run}.jsonl", "w") as journal:
            journal.write(begun.replace('"run":1,', f'"run":{run},'))
            for number in range(rounds):
                journal.write("".join(verdict).replace("AC-1", f"OLD-{number}"))
    loop.log.write_text(loop.log.read_text() * runs * rounds)


def _history(runs: int, rounds: int) -> Row:
    with temporary_loop() as loop:
        _fill(loop, runs, rounds)
        late, first = medians(lambda: decide_anew(loop), _first_decision)
    what = f"A decision after {runs * rounds:,} in {'one run' if runs == 1 else f'{runs:,} runs'}"
    return what, against(late, first), f"the first decision: {ms(first)}", "within 1.2 times"


def _repository() -> Row:
    with temporary_loop() as loop:
        loop.commit(FILES)
        large, small, status = medians(
            lambda: decide_anew(loop, ships=True),
            lambda: _first_decision(ships=True),
            lambda: seconds(["git", "status"], loop.root),
        )
    what = f"A SHIP among {FILES:,} files, on top of a cold `decide`"
    return what, against(large - small, status), f"`git status`: {ms(status)}", "within 3 times"


def _projects() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        loops = [Loop(Path(folder, str(number))) for number in range(PROJECTS)]
        with running([LOOPJUDGE, "watch", *(loop.root for loop in loops)]) as child:
            wait_until((loops[-1].folder / "work/watch.pid").exists)
            time.sleep(3)
            watcher = psutil.Process(child.pid)
            share = watcher.cpu_percent(IDLE_SECONDS)
            idle_mb = watcher.memory_info().rss / 1e6
            began = time.perf_counter()
            for loop in loops:
                loop.save(loop.draft())
            for loop in loops:
                wait_until(loop.phase.exists)
            burst = time.perf_counter() - began
            time.sleep(3)
            after_mb = watcher.memory_info().rss / 1e6
        once = sum(len(loop.logged()) == 1 for loop in loops)
    return [
        (
            f"One watcher, {PROJECTS:,} idle projects",
            f"{share:.1f}% of a core, {idle_mb:.0f} MB",
            "",
            "under 3% and 150 MB",
        ),
        (
            "A report from each at once",
            f"{once:,} judged exactly once, in {burst:.1f} s; {after_mb:.0f} MB after",
            "",
            "each once",
        ),
    ]


def measure() -> list[Row]:
    # By default a run ends after 10 rounds, so 200 make a very long one.
    histories = [_history(runs=1, rounds=200), _history(runs=10_000, rounds=10)]
    return [*histories, _repository(), *_projects()]
