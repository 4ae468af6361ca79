import re
import shutil
from pathlib import Path

import pytest

from tests.evaluators.sprint.project import PYTHON
from tests.support import loopjudge

REPOSITORY = Path(__file__).parents[3]

pytestmark = pytest.mark.skipif(not shutil.which("python3"), reason="the example runs `python3`")


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(REPOSITORY / "examples/sprint", tmp_path / "example")


def block(page, language):
    text = (REPOSITORY / "docs/evaluators" / page).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_example_prints_what_the_manual_shows(example):
    command, _, shown = block("sprint.md", "console").partition("\n")
    outside_git = {"GIT_CEILING_DIRECTORIES": str(example.parent)}
    done = loopjudge(*command.split()[2:], cwd=example, env=outside_git)
    assert (done.returncode, done.stdout) == (0, shown)


def test_the_manuals_own_grader_works(example):
    (example / "grader.py").write_text(block("grader.md", "python"))
    (example / "signed-off.txt").write_text("sc-1-3\n")
    grader = ("--grader", f"{PYTHON} grader.py")
    done = loopjudge("eval", "sprint", *grader, "--jq", ".criteriaResults[2].evidence", cwd=example)
    assert done.stdout == "Grader: Signed off.\n"
