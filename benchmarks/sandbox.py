"""What the sandbox adds to one run of the tests, in a large project."""

import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.loop import Loop, Row, against, medians, ms, seconds, temporary_loop
from loopjudge.checks.observation import Observation
from loopjudge.config.loop import Settings
from loopjudge.project.edits import Version
from loopjudge.project.tree.listing import list_files
from loopjudge.sandbox.runs import Sandbox
from loopjudge.system.budget import TimeBudget
from tests import machines

FILES = 50_000
TESTS = "grep -q altered src/0/0.py"
EDITS = {"src/0/0.py": Version("100644", b"x = 'altered'\n")}


def _first_probe(loop: Loop, name: str, further: list[float], *, with_removal: bool) -> float:
    """From nothing to the first result. The second probe's time goes into `further`."""
    files, budget = list_files(loop.root), TimeBudget(600, lambda _: None, lambda: False)
    settings, moments = Settings(checks={"test": TESTS}), [time.perf_counter()]
    with Sandbox(loop.root, files, settings, Observation(code=""), budget) as sandbox:
        for _ in range(2):
            if not sandbox.test("test", EDITS).passed or sandbox.choice[0] != name:
                raise RuntimeError(f"the probe did not run in {name}: {sandbox.choice}")
            moments.append(time.perf_counter())
    further.append(moments[2] - moments[1])
    removal = time.perf_counter() - moments[2] if with_removal else 0
    return moments[1] - moments[0] + removal


def _cp(loop: Loop) -> float:
    """Without `.git`, which the copy borrows."""
    folder = Path(tempfile.mkdtemp())
    try:
        return seconds(["cp", "-a", "src", folder], loop.root)
    finally:
        shutil.rmtree(folder)


def _overlay(loop: Loop) -> Row:
    further: list[float] = []
    ours, bare = medians(
        lambda: _first_probe(loop, "an overlay", further, with_removal=True),
        lambda: seconds(["sh", "-c", TESTS], loop.root, code=1),
    )
    measured = f"{ms(ours - bare)}; {ms(statistics.median(further) - bare)} for each further probe"
    what = f"What the overlay adds to a probe among {FILES:,} files"
    return what, measured, f"its tests: {ms(bare)}", "200 ms"


def _copy(loop: Loop) -> Row:
    further: list[float] = []
    ours, theirs = medians(
        lambda: _first_probe(loop, "a copy with Landlock", further, with_removal=False),
        lambda: _cp(loop),
        repeats=5,
    )
    measured = f"{against(ours, theirs)}; {ms(statistics.median(further))} for each further probe"
    return "The same in a copy with Landlock", measured, f"`cp -a`: {ms(theirs)}", "within 2 times"


def measure() -> list[Row]:
    with temporary_loop() as loop:
        loop.commit(FILES)
        with ThreadPoolExecutor(1, initializer=machines.limit, initargs=["container"]) as container:
            return [_overlay(loop), container.submit(_copy, loop).result()]
