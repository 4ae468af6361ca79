"""One report gets one verdict, through any crash."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import loopjudge
from loopjudge import LoopjudgeError
from tests.loop_project import Project

JOURNAL = "history/runs/1.jsonl"


def crash(project, writes, *arguments):
    script = Path(__file__).with_name("crash.py")
    command = [sys.executable, script, str(writes), *arguments]
    return subprocess.run(command, cwd=project.root, capture_output=True).returncode == 137


@pytest.mark.parametrize("before", ["", "a"], ids=["first-round", "second-round"])
def test_a_crash_after_each_write(tmp_path, before):
    verdicts, phase = (["FIX", "EVOLVE"], "LEARN\n") if before else (["FIX"], "EXECUTE\n")
    for writes in itertools.count(1):
        project = Project(tmp_path / str(writes))
        project.play(before)
        project.report_failing("a")
        if not crash(project, writes, "decide", "--once"):
            break
        had_phase = project.phase == phase
        if had_phase:
            project.write("state/phase.txt", "VALIDATE\n")
        assert [project.decide(), project.decide()] == verdicts[-1:] * 2
        assert (project.logged, project.decision["decision"]) == (verdicts, verdicts[-1])
        assert project.phase == ("VALIDATE\n" if had_phase else phase)
        assert not list(project.loop.glob("[rsh]*/**/*.tmp"))
    assert writes > 6


def test_an_interrupted_override_is_finished_by_the_next_caller(project):
    project.play("a")
    assert crash(project, 1, "override", "ABORT", "--reason", "enough")
    assert (project.decide(), project.logged, project.phase) == (
        "ABORT",
        ["FIX", "ABORT"],
        "ABORT\n",
    )


def test_callers_that_race_get_one_verdict(project):
    project.report_failing("a")
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: loopjudge.decide(project.root), range(16)))
    assert (results == results[:1] * 16, project.logged) == (True, ["FIX"])


def test_lines_that_others_wrote_in_the_log_stay(project):
    project.write("history/decision-log.jsonl", '{"decision": "THEIRS"}')
    project.play("a")
    assert project.logged == ["THEIRS", "FIX"]


@pytest.mark.parametrize(
    "name", ["reports/decision.json", "history/decision-log.jsonl", "state/phase.txt"]
)
@pytest.mark.parametrize(
    "make", [os.mkdir, getattr(os, "mkfifo", os.mkdir)], ids=["folder", "fifo"]
)
def test_an_output_that_cannot_be_written_is_written_once_it_can(project, name, make):
    path = project.loop / name
    path.parent.mkdir(exist_ok=True)
    make(path)
    with pytest.raises(LoopjudgeError, match=path.name):
        project.play("a")
    (os.rmdir if path.is_dir() else os.unlink)(path)
    assert (project.decide(), project.logged, project.phase) == ("FIX", ["FIX"], "EXECUTE\n")


@pytest.mark.parametrize(
    "name", ["reports/validation.json", "reports/test-output.txt", "state/checkpoint.json"]
)
@pytest.mark.parametrize(
    "make", [os.mkdir, getattr(os, "mkfifo", os.mkdir)], ids=["folder", "fifo"]
)
def test_an_input_that_is_no_file_blocks(project, name, make):
    project.report()
    (project.loop / name).unlink()
    make(project.loop / name)
    assert project.decide() == "BLOCKED"
    assert Path(name).name in project.result.blocked[0].reason


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of files")
def test_a_write_that_fails_half_way_leaves_the_journal_whole(project):
    import resource

    project.play("a")
    project.report_failing("a")
    before = project.read(JOURNAL)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "loopjudge", "decide", "--once"],
        cwd=project.root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 99,) * 2),
    )
    assert (done.returncode, project.read(JOURNAL)) == (1, before)
    assert f"1.jsonl: cannot be written: {os.strerror(errno.EFBIG)}" in done.stderr
    assert (project.decide(), project.logged) == ("EVOLVE", ["FIX", "EVOLVE"])


def test_a_torn_last_line_is_set_aside(project):
    project.play("a")
    project.write(JOURNAL, project.read(JOURNAL) + '{"format":1,"kind":"jud')
    assert (project.play("a"), project.logged) == ("EVOLVE", ["FIX", "EVOLVE"])
    assert project.read("history/runs/1.torn") == '{"format":1,"kind":"jud\n'
    assert {json.loads(line)["format"] for line in project.read(JOURNAL).splitlines()} == {3}


def test_a_damaged_journal_is_kept_and_start_gets_past_it(project):
    project.play("a")
    damaged = project.read(JOURNAL).replace('"judged"', "judged")
    project.write(JOURNAL, damaged)
    with pytest.raises(LoopjudgeError, match=r"1\.jsonl: line 2.*start --force"):
        project.judge()
    assert project.run("start", "--force").returncode == 0
    assert (project.judge(), project.result.run, project.read(JOURNAL)) == ("SHIP", 2, damaged)


def test_a_journal_in_a_newer_format_is_left_alone(project):
    project.judge()
    newer = project.read(JOURNAL).replace('"format":3', '"format":4')
    project.write(JOURNAL, newer)
    for command in (["decide", "--once"], ["status"], ["start", "--force"]):
        done = project.run(*command)
        assert (done.returncode, "Upgrade loopjudge" in done.stderr) == (1, True)
    assert project.read(JOURNAL) == newer


def test_the_journal_alone_holds_the_run(project):
    project.play("a a")
    project.write("state/phase.txt", "VALIDATE\n")
    shutil.rmtree(project.loop / "work")
    assert (project.run("decide", "--once").returncode, project.phase) == (11, "VALIDATE\n")
    project.write(JOURNAL, project.read(JOURNAL))
    assert project.play("a a a") == "EVOLVE EVOLVE ABORT"
