"""The demo: real verdicts, nothing left behind, and a picture that shows what it prints."""

import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from loopjudge.cli.app import COMMANDS
from loopjudge.demo import transcript
from loopjudge.demo.play import play
from loopjudge.demo.story import STORY
from loopjudge.errors import LoopjudgeError
from tests.support import git, loopjudge

PICTURE = Path(__file__).parents[1] / "docs/demo.svg"


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """The demo with no program on PATH, and what it left in its folder and the temporary one."""
    folder = tmp_path_factory.mktemp("a folder's name")
    env = {"PATH": "", "TMPDIR": str(folder), "COLUMNS": "100", "PYTHONSAFEPATH": "1"}
    return loopjudge("demo", cwd=folder, env=env), list(folder.iterdir())


def test_the_demo_needs_no_other_program_and_leaves_nothing(bare):
    done, left = bare
    assert (done.returncode, done.stderr, left) == (0, "", [])


def test_the_story_shows_each_kind_of_answer(bare):
    lines = bare[0].stdout.splitlines()
    answers = [line.split()[1] for line in lines if line.startswith("  judge")]
    assert answers == ["Blocked", "FIX", "FIX", "EVOLVE", "SHIP", *["FIX", "SHIP"] * 3]
    assert "on purpose, and the tests still passed" in " ".join(bare[0].stdout.split())
    assert "claims exit code 0" in bare[0].stdout
    assert "exam fails: test_exam.Points.test_19_earns_one" in " ".join(bare[0].stdout.split())
    assert "original" in bare[0].stdout
    assert max(map(len, lines)) < 100
    assert "\x1b" not in bare[0].stdout


def test_the_picture_shows_what_the_demo_prints(bare):
    texts = ElementTree.parse(PICTURE).findall(".//{*}text")
    drawn = ["".join(text.itertext()) for text in texts]
    printed = [line for line in bare[0].stdout.splitlines() if line.strip("─")]
    assert drawn == ["$ loopjudge demo", *printed], "run `python docs/make_picture.py`"


def test_the_next_steps_are_real_commands():
    lines = transcript.render_closing(100).splitlines()
    named = [line.split()[1] for line in lines if line.startswith("  loopjudge")]
    assert named
    assert set(named) <= set(COMMANDS)


def test_it_plays_inside_a_repository_that_ignores_it(tmp_path):
    git(tmp_path, "init")
    (tmp_path / ".gitignore").write_text("/scratch/\n")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Ignore scratch")
    (tmp_path / "scratch").mkdir()
    done = loopjudge("demo", "--json", "--dir", tmp_path / "scratch")
    assert done.returncode == 0, done.stderr
    answers = json.loads(done.stdout)
    assert [answer["decision"] for answer in answers[:2]] == [None, "FIX"]
    assert answers[5]["findings"][0]["kind"] == "test_weakened"
    assert git(tmp_path, "status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(
    ("change", "wanted"),
    [({"expected": "FIX"}, "FIX"), ({"finding": "flaky"}, "SHIP for flaky")],
)
def test_an_unexpected_answer_fails_the_demo(tmp_path, change, wanted):
    act = replace(STORY[0], turns=(replace(STORY[0].turns[-1], **change),))
    shown = []
    with pytest.raises(LoopjudgeError, match=f"expected {wanted}, but .* Decision: SHIP"):
        play([act], shown.append, tmp_path)
    assert shown == [act, *act.turns]
    assert list(tmp_path.iterdir()) == []
