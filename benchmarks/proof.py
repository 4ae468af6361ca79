"""What examining a change costs, against one run of the suite."""

import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.clone import STATE, Clone, children_cpu, outcome
from benchmarks.loop import LOOPJUDGE, Row

FILES = 40
TESTS_IN_A_FILE = 5
SUITE_SECONDS = 8

_MODULE = "def total(prices):\n    return sum(prices) + {number}\n"
_IMPORTS = "import time\n\nfrom shop import part{number}\n"
_TEST = """

def test_total_{case}():
    end = time.process_time() + {seconds}
    while time.process_time() < end:
        assert part{number}.total([{case}, 1]) == {total}
"""
_FEATURE = """

def shipping(weight, express):
    if weight <= 0:
        raise ValueError("a parcel weighs something")
    price = 5 + 2 * max(weight - 1, 0)
    if express:
        price *= 2
    return price
"""
_FEATURE_TESTS = """

def test_shipping():
    assert part0.shipping(1, express=False) == 5
    assert part0.shipping(3, express=True) == 18


def test_shipping_needs_a_weight():
    with pytest.raises(ValueError, match="weighs"):
        part0.shipping(0, express=False)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of the command, and of all the descendants that were waited for."""
    done: subprocess.CompletedProcess[str]


def _cost(root: Path, *command: str) -> Cost:
    began, used = time.perf_counter(), children_cpu()
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode:
        output = (done.stdout + done.stderr)[-2000:]
        raise RuntimeError(f"{command} exited with {done.returncode}: {output}")
    return Cost(time.perf_counter() - began, children_cpu() - used, done)


def cost_of_suite(clone: Clone, commit: str) -> Cost:
    clone.place(commit)
    return _cost(clone.root, "sh", "-c", clone.test_command)


def _start(clone: Clone, commit: str, loopjudge: Sequence[str]) -> None:
    clone.prepare(commit)
    _cost(clone.root, *loopjudge, "start")
    clone.place(commit)


def cost_of_verify(clone: Clone, commit: str, loopjudge: Sequence[str]) -> Cost:
    _start(clone, commit, loopjudge)
    cost = _cost(clone.root, *loopjudge, "verify", "--json")
    clone.forget_run()
    return cost


def _shown(verify: Cost) -> str:
    proof = outcome(verify.done)["proof"] or {}
    if not proof.get("functions_tried"):
        return "no function was tried"
    return f"{proof['functions_checked']} of {proof['functions_tried']} functions checked"


def _commit(clone: Clone, files: dict[str, str]) -> str:
    for name, text in files.items():
        (clone.root / name).parent.mkdir(exist_ok=True)
        (clone.root / name).write_text(text)
    clone.git("add", "--all")
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.invalid"]
    clone.git(*identity, "commit", "-qm", "Change")
    return clone.ask("rev-parse", "HEAD")


@contextmanager
def _shop() -> Iterator[tuple[Clone, dict[str, str]]]:
    """A project whose tests keep a core busy, and three commits on top of its first."""
    seconds = SUITE_SECONDS / FILES / TESTS_IN_A_FILE
    files = {
        ".gitignore": f"__pycache__/\n.pytest_cache/\n{STATE}/\n",
        "README.md": "# Shop\n",
        "shop/__init__.py": "",
    }
    for number in range(FILES):
        files[f"shop/part{number}.py"] = _MODULE.format(number=number)
        files[f"tests/test_part{number}.py"] = _IMPORTS.format(number=number) + "".join(
            _TEST.format(number=number, case=case, seconds=seconds, total=case + 1 + number)
            for case in range(TESTS_IN_A_FILE)
        )
    feature = {"shop/part0.py": files["shop/part0.py"] + _FEATURE}
    new_file = "import pytest\n\nfrom shop import part0\n" + _FEATURE_TESTS
    old_file = files["tests/test_part0.py"].replace("\nfrom", "\nimport pytest\n\nfrom")
    changes = {
        "a new file": feature | {"tests/test_shipping.py": new_file},
        "an existing file": feature | {"tests/test_part0.py": old_file + _FEATURE_TESTS},
        "docs": {"README.md": "# Shop\n\nIt adds up prices.\n"},
    }
    with tempfile.TemporaryDirectory() as folder:
        root, cache = Path(folder, "shop").resolve(), Path(folder, "cache").resolve()
        root.mkdir()
        clone = Clone(root, f"{shlex.quote(sys.executable)} -m pytest -q", None, cache)
        clone.git("init", "-q")
        first, commits = _commit(clone, files), {}
        for name, change in changes.items():
            clone.check_out(first)
            commits[name] = _commit(clone, change)
        yield clone, commits


def _feature(clone: Clone, commit: str, where: str, loopjudge: Sequence[str], repeats: int) -> Row:
    # `start` warms the caches, so no turn is thrown away.
    turns = [
        (cost_of_verify(clone, commit, loopjudge), cost_of_suite(clone, commit))
        for _ in range(repeats)
    ]
    verify, suite = (median(cost.seconds for cost in side) for side in zip(*turns, strict=True))
    return (
        f"`verify` of a new function, its tests in {where}",
        f"{verify:.1f} s, {verify / suite:.2f} times; {_shown(turns[-1][0])}",
        f"a suite of {FILES} files: {suite:.1f} s",
        "within 2 times",
    )


def _docs(clone: Clone, commit: str, loopjudge: Sequence[str]) -> Row:
    told = cost_of_verify(clone, commit, loopjudge).done.stderr
    runs = told.count(clone.test_command)
    return "`verify` of a change to docs alone", f"runs: {runs}", "", "one run"


def measure(loopjudge: Sequence[str] = (LOOPJUDGE,), repeats: int = 3) -> Iterator[Row]:
    with _shop() as (clone, commits):
        for where in ("a new file", "an existing file"):
            yield _feature(clone, commits[where], where, loopjudge, repeats)
        yield _docs(clone, commits["docs"], loopjudge)
