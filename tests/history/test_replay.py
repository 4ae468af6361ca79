"""The journal alone gives the same verdicts again."""

import json
import random
import shutil
import sys

import pytest

from loopjudge.history.read import read_history, read_replay
from loopjudge.history.text import render_replay
from loopjudge.loop.commands.start import start
from loopjudge.loop.model.request import Verification
from tests.history.loops import Loop
from tests.support import loopjudge


@pytest.fixture
def played(loop):
    """Run 1 is blocked, FIX, EVOLVE, SHIP; run 2 is FIX."""
    loop.block()
    for failures in ("a", "a", "", "b"):
        loop.round(*failures)
    return loop


def test_deleted_inputs_and_a_changed_configuration_do_not_matter(played, tmp_path):
    copy = Loop(tmp_path / "elsewhere", "[rule]\nship_score = 100\nmax_iterations = 1\nnot toml")
    shutil.copytree(played.paths.runs, copy.paths.runs)
    shutil.rmtree(played.root)
    copy.paths.stops[0].touch()
    done = loopjudge("history", "--replay", cwd=copy.root)
    assert done.stdout == "Replayed 4 verdicts and 1 blocked attempt of 2 runs: none differs.\n"
    assert done.returncode == 0


def test_an_edited_verdict_fails_the_replay_and_names_its_round(played):
    played.edit_journal("judged", 1, lambda record: record["decision"].update(decision="SHIP"))
    done = loopjudge("history", "--replay", cwd=played.root)
    assert done.returncode == 1
    assert done.stdout.startswith(
        "Run 1, round 2: recorded SHIP (recurring), but the replay gives EVOLVE (recurring).\n"
    )
    as_json = loopjudge("history", "--replay", "--json", cwd=played.root)
    assert as_json.returncode == 1
    assert [each["round"] for each in json.loads(as_json.stdout)["differences"]] == [2]
    assert read_replay(played.paths, 2).differences == []


def report(**fields):
    return lambda record: record["snapshot"]["validation"].update(fields)


@pytest.mark.parametrize(
    ("kind", "index", "change", "said"),
    [
        ("judged", 0, lambda r: r["decision"].update(cause="stuck"), "round 1: recorded FIX (stu"),
        (
            "judged",
            2,
            report(score=50),
            "round 3: recorded SHIP (passed), but the replay gives FIX",
        ),
        ("judged", 2, report(test_exit_code=None), "but the replay gives Blocked"),
        ("judged", 0, report(failed_criteria=[{"id": "z"}]), "round 2: recorded EVOLVE"),
        ("attempted", 0, report(evidence_source="actual_execution"), "before round 1: recorded Bl"),
    ],
)
def test_an_edited_fact_fails_the_replay(played, kind, index, change, said):
    played.edit_journal(kind, index, change)
    assert said in render_replay(read_replay(played.paths, None))


@pytest.mark.needs_sandbox
def test_a_finding_is_replayed_without_running_anything(tmp_path):
    command = f'"{sys.executable}" -B -m unittest'
    loop = Loop(tmp_path, f"[checks]\ntest = {json.dumps(command)}\n")
    test = "import unittest\nclass T(unittest.TestCase):\n def test_it(self): assert {}\n"
    (tmp_path / "test_it.py").write_text(test.format("0"))
    start(loop.paths, max_iterations=None, session=None, force=False, tell=lambda _: None)
    (tmp_path / "test_it.py").write_text(test.format("True"))
    causes = [loop.ask(own_report=Verification()).cause for _ in range(2)]
    assert causes == ["fixable", "needs_human"]
    (tmp_path / "test_it.py").unlink()
    replayed = read_replay(loop.paths, None)
    assert (replayed.verdicts, replayed.differences) == (2, [])


@pytest.mark.parametrize("seed", range(4))
def test_any_loop_replays_as_it_was_played(tmp_path, seed):
    loop, chance = (
        Loop(tmp_path, "[rule]\nmax_iterations = 6\nmax_blocked = 2"),
        random.Random(seed),
    )

    def failures():
        return chance.sample("abc", chance.randrange(3))

    def stop():
        loop.paths.stops[0].touch()
        loop.ask()
        loop.paths.stops[0].unlink()

    def keep_a_report():
        earlier = {"score": chance.randrange(80), "failed_criteria": failures()}
        (loop.paths.history / f"{loop.edits}.json").write_text(json.dumps(earlier))

    moves = [
        *[lambda: loop.round(*failures())] * 4,
        lambda: loop.correct(*failures()),
        lambda: loop.override("FIX", "go on", chance.choice([None, 9])),
        loop.block,
        loop.ask,
        stop,
        keep_a_report,
    ]
    loop.round("a")
    for _ in range(30):
        chance.choice(moves)()
    replayed = read_replay(loop.paths, None)
    assert replayed.verdicts > 1
    assert replayed.differences == []
    for run in replayed.runs:
        rounds = [each.round for each in read_history(loop.paths, run).rounds]
        assert rounds == list(range(1, len(rounds) + 1))
