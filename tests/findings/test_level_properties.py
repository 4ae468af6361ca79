"""Lowering one kind's level never holds a change up, and never lifts another kind's bar."""

import random

import pytest

from loopjudge.findings.finding import Found
from loopjudge.findings.kinds import KINDS
from loopjudge.findings.levels import apply_levels
from tests.examine.shop import decision
from tests.real_project import PYTHON, Project

LEVELS = ["bar", "note", "off"]


def lowered(rng, kinds):
    """Levels, the same with one kind lower, and that kind."""
    levels = {kind: rng.choice(LEVELS) for kind in KINDS if rng.random() < 0.4}
    kind = rng.choice(kinds)
    high, low = sorted(rng.sample(range(3), 2))
    return levels | {kind: LEVELS[high]}, levels | {kind: LEVELS[low]}, kind


def test_for_any_findings():
    rng, kinds = random.Random(1), list(KINDS)
    for _ in range(2000):
        findings = [
            Found(
                kind=rng.choice(kinds[:5]),
                bars_ship=rng.random() < 0.5,
                detail=str(number),
                at_most_note=rng.random() < 0.2,
                repeats=rng.choice([None, *kinds[:5]]),
            )
            for number in range(6)
        ]
        high, low, kind = lowered(rng, kinds[:5])
        before, after = (
            [found for found in apply_levels(findings, levels) if found.bars_ship]
            for levels in (high, low)
        )
        assert after == [found for found in before if found.kind != kind]


APP = "def add(a, b):\n    return a + b\n\n\ndef fee():\n    return 4\n"
HEAD = "import unittest, app\nclass Test(unittest.TestCase):\n"
ADD = "    def test_add(self): assert app.add(1, 2) == 3\n"
FEE = "    def test_fee(self): assert app.fee() == 4\n"
UNCALLED = "\n\ndef refund(n):\n    a = n * 2\n    b = a + 1\n    c = b - n\n    return c\n"
MUL, STUB = (
    "\n\ndef mul(a, b):\n    return a * b\n",
    "\n\ndef tax(n):\n    raise NotImplementedError\n",
)
# The source and the tests after each change, and the kinds that it can give.
CHANGES = [
    (APP, ADD, ["tests_removed", "tests_missing"]),
    (APP + UNCALLED, ADD + FEE, ["untested_code", "unproven_change"]),
    (APP + STUB + UNCALLED, ADD, ["stub", "tests_removed"]),
    (APP.replace("4", "6"), ADD, ["test_weakened", "tests_removed"]),
    (APP.replace("4", "6"), ADD + FEE.replace("== 4", "> 0"), ["test_weakened"]),
    (APP + MUL, ADD + FEE + "    def test_mul(self): app.mul(2, 3)\n", ["unchecked_result"]),
]


@pytest.mark.needs_sandbox
@pytest.mark.parametrize("seed", range(2 * len(CHANGES)))
def test_for_a_real_change(tmp_path, seed):
    source, tests, kinds = CHANGES[seed % len(CHANGES)]
    high, low, kind = lowered(random.Random(seed), kinds)
    bars = []
    for levels in (high, low):
        project = Project(tmp_path / str(len(bars)))
        project.write({"app.py": APP, "test_app.py": HEAD + ADD + FEE})
        table = "".join(f'{name} = "{level}"\n' for name, level in levels.items())
        project.open_run(f"{PYTHON} -S -m unittest", f"[findings]\n{table}")
        project.write({"app.py": source, "test_app.py": HEAD + tests})
        project.verify()
        bars.append(
            {found["kind"] for found in decision(project)["findings"] if found["bars_ship"]}
        )
    before, after = bars
    assert before - {kind} <= after
    assert kind not in after
    assert before or not after
