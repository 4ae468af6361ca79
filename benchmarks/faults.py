"""`kill -9` at random moments, and a long life for one watcher. Raises at the first fault."""

import json
import os
import random
import shlex
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

import loopjudge
from benchmarks.loop import LOOPJUDGE, Loop, Row, running, temporary_loop, wait_until
from loopjudge.loop.commands.decide import ask_now
from loopjudge.loop.commands.start import start
from loopjudge.loop.model.request import Request, Verification
from loopjudge.loop.paths import Paths
from loopjudge.loop.watcher.daemon import Watcher
from loopjudge.system.temporary import PREFIX


def _fork(work: Callable[[], object]) -> int:
    """A fork starts at once, so the kills land in the judging and not in Python's start-up."""
    if pid := os.fork():
        return pid
    code = 1
    try:
        work()
        code = 0
    finally:
        os._exit(code)


def _watch(root: Path) -> None:
    Watcher([root], lambda _: None, poll=False).run()


def _expect(condition: bool, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)


def _require_each_judged_once(loop: Loop) -> None:
    expected = [[f"AC-{number}"] for number in range(1, loop.count + 1)]
    _expect([line["failures"] for line in loop.logged()] == expected, "a verdict lost or doubled")
    lines = (loop.folder / "history/runs/1.jsonl").read_text().splitlines()
    verdicts = sum(json.loads(line)["kind"] == "judged" for line in lines)
    _expect(verdicts == loop.count, "the journal and the log disagree")


def _race(loop: Loop, rng: random.Random, span_seconds: float) -> int:
    """Kill a watcher and two callers one by one, and count those that were still running."""
    decide = partial(loopjudge.decide, loop.root)
    racers = [_fork(work) for work in rng.sample([partial(_watch, loop.root), decide, decide], 3)]
    killed = 0
    for pid in rng.sample(racers, 3):
        time.sleep(rng.uniform(0, span_seconds / 2))
        os.kill(pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        _expect(code in (0, -signal.SIGKILL), "a caller failed")
        killed += code != 0
    return killed


def kill_at_random(kills: int, seed: int = 1) -> Row:
    rng, killed, interrupted = random.Random(seed), 0, 0
    with temporary_loop() as loop:
        journal, decision = (
            loop.folder / "history/runs/1.jsonl",
            loop.folder / "reports/decision.json",
        )
        for _ in range(3):
            loop.save(loop.draft())
            loopjudge.decide(loop.root)
        loop.save(loop.draft())
        began = time.perf_counter()
        os.waitpid(_fork(partial(loopjudge.decide, loop.root)), 0)
        span_seconds = time.perf_counter() - began
        while killed < kills:
            loop.phase.unlink()
            loop.save(loop.draft())
            killed += _race(loop, rng, span_seconds)
            interrupted += b'"published"' not in journal.read_bytes()[-40:]
            _expect(json.loads(decision.read_text())["decision"] == "FIX", "a torn decision")
            loopjudge.decide(loop.root)
            _expect(json.loads(decision.read_text())["round"] == loop.count, "an old decision")
            _expect(loop.phase.read_text() == "EXECUTE\n", "a torn phase")
        _require_each_judged_once(loop)
    measured = (
        f"none lost, doubled or torn in {loop.count:,} reports; "
        f"{interrupted} publications were left to the next caller"
    )
    return f"{killed:,} `kill -9`, a watcher and two callers racing", measured, "", "none"


_SHOP = {
    "app.py": "def add(a, b):\n    return a + b\n",
    "test_app.py": "import unittest\nimport app\n\n\nclass Test(unittest.TestCase):\n"
    "    def test_add(self):\n        assert app.add(1, 2) == 3\n",
}
_FEATURE = {
    "app.py": "\n\ndef mul(a, b):\n    return a * b\n",
    "test_app.py": "\n    def test_mul(self):\n        assert app.mul(2, 3) == 6\n",
}


def _verify(root: Path) -> None:
    ask_now(Paths(root), Request(own_report=Verification()))


def _begin_feature(root: Path) -> dict[Path, bytes]:
    """A new run with a tested feature, so that every probe runs. Gives the project's files."""
    for name, text in _SHOP.items():
        (root / name).write_text(text)
    start(Paths(root), max_iterations=None, session=None, force=True, tell=lambda _: None)
    for name, text in _FEATURE.items():
        (root / name).write_text(_SHOP[name] + text)
    return _project_files(root)


def _project_files(root: Path) -> dict[Path, bytes]:
    paths = [*root.glob("[!.]*"), *root.glob("[!.]*/**/*"), root / ".git/index", root / ".git/HEAD"]
    return {path: path.read_bytes() for path in paths if path.is_file()}


def _servers(name: str) -> list[psutil.Process]:
    return [one for one in psutil.process_iter(["cmdline"]) if name in (one.info["cmdline"] or ())]


def _has_mounts_in(folder: str) -> bool:
    """In any process's view, since the overlay's mounts are never in ours."""
    for table in Path("/proc").glob("[0-9]*/mountinfo"):
        with suppress(OSError):
            if os.fsencode(os.path.join(folder, PREFIX)) in table.read_bytes():
                return True
    return False


def kill_during_checks(kills: int, seed: int = 1) -> Row:
    """Each run of the tests starts a server, which only an orphan's ending would stop."""
    rng, killed, in_probes, orphans = random.Random(seed), 0, 0, 0
    with temporary_loop() as loop, tempfile.TemporaryDirectory() as temp:
        root, server = loop.root, f"server-{os.getpid()}"
        python = f"{shlex.quote(sys.executable)} -S -B"
        command = f"{python} -c 'import time; time.sleep(600)' {server} & {python} -m unittest"
        (loop.folder / "config.toml").write_text(f"[checks]\ntest = {json.dumps(command)}\n")
        (loop.folder / "state/checkpoint.json").unlink()
        loop.commit(20)
        usual_temp, tempfile.tempdir = tempfile.tempdir, temp
        try:
            for _ in range(2):  # The first loads what the forks then have.
                _begin_feature(root)
                began = time.perf_counter()
                _verify(root)
            span_seconds = time.perf_counter() - began
            while killed < kills:
                before, verdicts = _begin_feature(root), len(loop.logged())
                pid = _fork(partial(_verify, root))
                time.sleep(rng.uniform(0, span_seconds))
                os.kill(pid, signal.SIGKILL)
                code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
                _expect(code in (0, -signal.SIGKILL), "a caller failed")
                killed += code != 0
                in_probes += any(Path(temp).glob("*/shared"))
                orphans += bool(_servers(server))
                _verify(root)
                said = [line["decision"] for line in loop.logged()[verdicts:]]
                # A caller that was killed after its verdict has had one of its own.
                _expect(said in (["SHIP"], ["SHIP", "SHIP"]), f"a verdict lost or wrong: {said}")
                _expect(_project_files(root) == before, "a file of the project changed")
                _expect(not _servers(server), "a process was left")
                _expect(not os.listdir(temp), "a folder was left")
                _expect(not _has_mounts_in(temp), "a mount was left")
        finally:
            tempfile.tempdir = usual_temp
    measured = (
        "no verdict lost, no process, folder or mount left, no file changed; "
        f"{in_probes:,} were in a probe, and {orphans:,} left a process to the next caller"
    )
    return f"{killed:,} `kill -9` of `verify`, during checks and probes", measured, "", "none"


def _save_in_place(loop: Loop, report: str, pieces: int) -> float:
    with open(loop.validation, "w") as file:
        for first in range(0, len(report), size := len(report) // pieces + 1):
            time.sleep(0.002 * (first > 0))
            file.write(report[first : first + size])
            file.flush()
    return time.perf_counter()


def _footprint(process: psutil.Process) -> tuple[float, int, int]:
    time.sleep(0.3)
    return process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()


def soak(reports: int, seed: int = 1) -> Row:
    rng, footprints = random.Random(seed), []
    with temporary_loop() as loop, running([LOOPJUDGE, "watch", loop.root]) as child:
        wait_until((loop.folder / "work/watch.pid").exists)
        in_place = partial(_save_in_place, loop)
        ways = [loop.save, partial(in_place, pieces=1), partial(in_place, pieces=4)]
        for number in range(1, reports + 1):
            loop.answered(partial(rng.choice(ways), loop.draft()))
            if number in (reports // 10, reports):
                footprints.append(_footprint(psutil.Process(child.pid)))
        _require_each_judged_once(loop)
    early, late = ("{:.0f} MB, {} threads, {} open files".format(*one) for one in footprints)
    _expect(footprints[1][2] <= footprints[0][2] + 2, "the watcher leaks open files")
    what = f"{reports:,} reports through one watcher: in place, by rename and slowly"
    return what, f"none missed; {late}", f"after {reports // 10:,}: {early}", "no growth"


def measure() -> list[Row]:
    return [kill_at_random(1_000), kill_during_checks(1_000), soak(10_000)]
