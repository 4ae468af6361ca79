"""Short, seeded versions of the fault trials in benchmarks/."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(os.name == "nt", reason="forks")
@pytest.mark.parametrize(
    ("trial", "said"),
    [
        ("kill_at_random(60)", "none lost, doubled or torn"),
        ("soak(120)", "none missed"),
        pytest.param("kill_during_checks(10)", "no verdict lost", marks=pytest.mark.needs_sandbox),
    ],
)
def test_trial(trial, said):
    script = f"from benchmarks import faults; print(faults.{trial})"
    root = Path(__file__).parents[1]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert said in done.stdout, done.stderr
