"""A run outlives `git clean`, and what a killed caller left is cleared up by the next."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from loopjudge.errors import LoopjudgeError
from loopjudge.loop.model.records import Published, Seen
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.journal import Journal, read_records
from loopjudge.loop.store.locking import opened
from tests.real_project import PYTHON, Project
from tests.support import ENV, LOOPJUDGE, git, loopjudge, wait_for

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the checks are POSIX shell commands")
LOOP, T = ".self-evolving-loop", "test_app.py"
UNITTEST = f"{PYTHON} -S -m unittest"
TESTS = """import unittest, app
class Test(unittest.TestCase):
    def test_mul(self): assert app.mul(2, 3) == 6
"""
SHIP, FIX, EVOLVE, ABORT = 0, 10, 11, 12


class App(Project):
    def __init__(self, root, temp):
        super().__init__(root)
        self.temp = temp
        self.write({"app.py": "mul = lambda a, b: a + b\n", T: TESTS})

    def set_up(self, test=UNITTEST, more=""):
        self.write({f"{LOOP}/config.toml": f"[checks]\ntest = {json.dumps(test)}\n{more}"})

    def run(self, *arguments, stdin=""):
        return loopjudge(*arguments, cwd=self.root, stdin=stdin, env={"TMPDIR": str(self.temp)})

    def code(self, *arguments):
        return self.run(*arguments).returncode

    def runs(self):
        return sorted(int(path.stem) for path in (self.root / LOOP).glob("history/runs/*.jsonl"))


@pytest.fixture
def app(tmp_path):
    (tmp_path / "temp").mkdir()
    app = App(tmp_path / "shop", tmp_path / "temp")
    app.commit()
    return app


@pytest.mark.parametrize("place", ["top", "member", "worktree"])
@pytest.mark.needs_sandbox
def test_rounds_baseline_and_settings_outlive_git_clean(app, tmp_path, place):
    if place == "worktree":
        app.git("worktree", "add", "-q", str(tmp_path / "side"))
    top, folder = app, {"top": app.root, "member": app.root / "web", "worktree": tmp_path / "side"}
    app = top if place == "top" else App(folder[place], top.temp)
    top.commit()
    app.set_up(more="[rule]\nmax_iterations = 3")
    app.replace(T, "== 6", "== 3 + 3")  # The baseline is not what git has.
    assert app.code("start") == 0
    app.replace(T, "3 + 3", "5")
    app.git("clean", "-ffdxq")
    assert not (app.root / LOOP).exists()
    done = app.run("verify")
    assert (done.returncode, "original form" in done.stdout) == (FIX, True)
    app.replace(T, "5", "7")
    codes = []
    for _ in range(3):
        app.git("clean", "-fdxq")
        codes.append(app.code("verify"))
    assert codes[1:] == [ABORT, ABORT]
    assert app.code("history", "--replay") == 0
    assert app.git("status", "--porcelain", LOOP) == ""


def test_the_hook_holds_the_agent_after_git_clean_and_is_idle_after_a_ship(app):
    event = json.dumps({"session_id": "one", "cwd": str(app.root)})
    app.set_up()
    app.run("start")
    app.git("clean", "-fdxq")
    assert json.loads(app.run("hook", "claude", stdin=event).stdout)["decision"] == "block"
    app.replace("app.py", "+", "*")
    app.git("clean", "-fdxq")
    assert "SHIP" in app.run("hook", "claude", stdin=event).stdout
    app.git("clean", "-fdxq")
    assert app.run("hook", "claude", stdin=event).stdout == ""
    assert not (app.root / LOOP).exists()


def test_a_watcher_counts_on_through_git_clean(app):
    app.set_up(more="[rule]\nmax_iterations = 99\nmax_evolutions = 99")
    app.run("start")
    log = app.root / LOOP / "history/decision-log.jsonl"
    with subprocess.Popen([*LOOPJUDGE, "watch"], cwd=app.root, env=ENV) as watcher:
        try:
            for number in range(1, 5):
                report = {"timestamp": time.time(), "score": number, "failed_criteria": []}
                app.write({f"{LOOP}/reports/validation.json": json.dumps(report)})
                wait_for(lambda n=number: log.exists() and f'"round":{n},' in log.read_text())
                # It may find a folder that the watcher has just filled again.
                subprocess.run(["git", "clean", "-fdxq"], cwd=app.root, check=False)
        finally:
            watcher.terminate()
    assert json.loads(app.run("status", "--json", "--dir", ".").stdout)["round"] == 4


def test_a_journal_that_is_gone_is_not_begun_in_the_middle(app):
    app.set_up()
    app.run("start")
    journal = Journal.read(Paths(app.root))
    shutil.rmtree(app.root / ".git")
    journal.path.unlink()
    with pytest.raises(LoopjudgeError, match=r"1\.jsonl"):
        journal.append(Published())
    assert not journal.path.exists()


def test_removing_the_folder_resets_a_finished_run(app):
    app.set_up(more="[rule]\nmax_iterations = 1")
    assert app.code("verify") == ABORT
    shutil.rmtree(app.root / LOOP)
    app.set_up()
    assert app.code("verify") == FIX
    app.git("clean", "-fdxq")
    assert (
        json.loads(app.run("status", "--json", "--dir", ".").stdout)["decision"]["decision"]
        == "FIX"
    )


def test_a_git_folder_that_cannot_hold_the_spare_stops_nothing(app):
    (app.root / ".git/loopjudge").write_text("")
    app.set_up()
    assert (app.code("start"), app.code("verify")) == (0, FIX)


def test_finished_runs_beyond_keep_runs_are_deleted_unless_tracked(app):
    app.set_up("echo OK")
    assert app.code("verify") == SHIP
    for _ in range(3):
        app.run("start", "--force")
    assert app.runs() == [1, 2, 3, 4]
    app.git("add", "-f", f"{LOOP}/history/runs/1.jsonl")
    app.set_up("echo OK", "[history]\nkeep_runs = 2")
    app.run("start", "--force")
    assert app.runs() == [1, 3, 4, 5]
    app.write({"README": "done"})
    assert (app.code("verify"), app.runs()) == (SHIP, [1, 4, 5])
    app.set_up("echo OK", "[history]\nkeep_runs = -1")
    assert "keep_runs" in app.run("start").stderr


def is_alive(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("caller", [["verify"], ["override", "SHIP", "--reason=ok"]])
@pytest.mark.needs_sandbox
def test_the_next_caller_ends_a_killed_ones_checks_and_no_others(app, tmp_path, caller):
    hang = f"cd {tmp_path}; env -i sleep 600 & a=$!; setsid sleep 600 & echo $$ $a $! > pids; wait"
    app.set_up(f"if test -e {tmp_path}/hang; then {hang}; fi; {UNITTEST}")
    app.run("start")
    app.replace("app.py", "+", "*")
    app.replace(T, "test_mul", "test_times")
    other = App(tmp_path / "other", app.temp)
    other.set_up("echo OK")
    (tmp_path / "hang").touch()
    env, listed = ENV | {"TMPDIR": str(app.temp)}, tmp_path / "pids"
    with subprocess.Popen([*LOOPJUDGE, "verify"], cwd=app.root, env=env) as killed:
        wait_for(lambda: listed.exists() and listed.read_text().endswith("\n"))
        pids = [int(pid) for pid in listed.read_text().split()]
        assert (other.code("verify"), all(map(is_alive, pids))) == (SHIP, True)
        killed.kill()
    (tmp_path / "hang").unlink()
    assert loopjudge(*caller, cwd=app.root).returncode == 0  # With another temporary folder.
    assert ([pid for pid in pids if is_alive(pid)], list(app.temp.iterdir())) == ([], [])


def test_endless_output_fails_the_check_and_little_of_it_is_kept(app):
    flood = "import os, time; print('retrying', flush=True); os.ftruncate(1, 2**32); time.sleep(99)"
    app.set_up(f'{PYTHON} -c "{flood}"')
    assert app.code("verify") == FIX
    assert "output passed 2 GiB" in (app.root / LOOP / "reports/decision.json").read_text()
    assert app.log.stat().st_size < 2 << 20


@pytest.mark.parametrize("is_shared", [False, True])
def test_the_folder_ignores_itself_unless_git_tracks_something_in_it(app, is_shared):
    app.set_up()
    if is_shared:
        git(app.root, "add", LOOP)
    app.run("verify")
    assert Path(app.root, LOOP, ".gitignore").exists() != is_shared
    assert ("reports" in app.git("status", "--porcelain")) == is_shared


def test_status_says_since_when_the_checks_have_been_running(app, tmp_path):
    app.set_up(f"touch {tmp_path}/began; while test ! -e {tmp_path}/go; do sleep 0.1; done")
    with subprocess.Popen([*LOOPJUDGE, "verify"], cwd=app.root, env=ENV):
        try:
            wait_for((tmp_path / "began").exists)
            assert "The checks are running, since 2" in app.run("status").stdout
        finally:
            (tmp_path / "go").touch()
    assert json.loads(app.run("status", "--json").stdout)["checking_since"] is None


def test_git_clean_between_two_records_loses_neither(app):
    app.set_up()
    app.run("start")
    with opened(Paths(app.root), print) as journal:
        journal.append(Seen(session="one"))
        subprocess.run(["git", "clean", "-fdxq"], cwd=app.root, check=True)
        journal.append(Seen(background=["server"]))
    begun, first, second = read_records(Paths(app.root).journal(1))
    assert (begun.run, first.session, second.background) == (1, "one", ["server"])
