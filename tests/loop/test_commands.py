"""The commands, run as a user runs them."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import loopjudge
from loopjudge.config import read_config
from tests import support
from tests.loop_project import ABSENT, pytest_log


@pytest.mark.parametrize(
    ("fields", "code", "opening"),
    [
        ({}, 0, "Decision: SHIP\n"),
        ({"failed_criteria": ["one\ntwo \x1b[2J"]}, 10, "Decision: FIX\n"),
        ({"safety_issues": "a\nb"}, 12, "Decision: ABORT\n"),
        ({"output": ABSENT, "timestamp": ABSENT}, 3, "Blocked: "),
    ],
)
def test_the_reply_is_three_plain_lines_each_time(project, fields, code, opening):
    project.report(**fields)
    first, again = project.run("decide", "--once"), project.run("decide", "--once")
    assert (first.returncode, first.stdout.count("\n"), "\x1b" in first.stdout) == (code, 3, False)
    assert first.stdout.startswith(opening)
    assert (again.returncode, again.stdout) == (code, first.stdout)


def test_json_is_the_decision_and_jq_prints_strings_bare(project):
    project.play("a")
    project.report_failing("a")
    first, again = (project.run("decide", "--once", "--json") for _ in range(2))
    assert (first.returncode, json.loads(first.stdout), again.stdout) == (
        11,
        project.decision,
        first.stdout,
    )
    assert project.run("decide", "--once", "--jq", ".cause, [.round]").stdout == "recurring\n[2]\n"


def test_a_mistyped_jq_filter_judges_nothing(project):
    project.report()
    assert (project.run("decide", "--once", "--jq", ".[").returncode, project.logged) == (1, [])


def test_a_repeated_question_loads_nothing_heavy(project):
    project.judge()
    command = [sys.executable, "-X", "importtime", "-m", "loopjudge", "decide", "--once"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.stdout.startswith("Decision: SHIP")
    assert not [name for name in ("typer", "pydantic", "transitions") if name in done.stderr]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda project: project.edit("app.py", "x = 1"), 3),
        (lambda project: project.report_failing("a"), 10),
        (lambda project: project.checkpoint(request="two"), 3),
        (lambda project: (project.loop / "reports/validation.json").unlink(), 3),
        (
            lambda project: (
                loopjudge.override("FIX", "no", root=project.root),
                project.write("stop", ""),
            ),
            12,
        ),
    ],
    ids=["code", "report", "task", "no-report", "stop"],
)
def test_a_repeated_question_still_sees_every_change(project, change, code):
    project.checkpoint(request="one")
    project.judge()
    change(project)
    assert project.run("decide", "--once").returncode == code


@pytest.mark.parametrize("rounds", ["", "a"])
def test_dry_run_and_status_write_nothing(project, rounds):
    project.edit("app.py", "x = 1")
    project.play(rounds)
    project.report()
    before = project.files()
    assert project.run("decide", "--dry-run").returncode == 0
    assert json.loads(project.run("status", "--json").stdout)["report_waiting"]
    assert project.files() == before


def test_status_does_not_show_a_ship_that_the_code_has_outrun(project):
    project.judge()
    assert project.run("status").stdout.startswith("Decision: SHIP")
    project.edit("app.py", "x = 1")
    assert project.run("status").stdout.startswith("Blocked: ")


def test_decide_waits_for_a_report(project):
    assert project.run("decide", "--timeout", 0.2).returncode == 3
    command = [*support.LOOPJUDGE, "decide", "--timeout", "60"]
    with subprocess.Popen(command, cwd=project.root, stderr=subprocess.PIPE) as waiting:
        assert b"waiting for" in waiting.stderr.readline()
        project.report_failing("a")
        assert waiting.wait(60) == 10


def test_the_project_is_found_from_below_or_by_dir(project, tmp_path):
    project.report()
    project.edit("web/app.js", "")
    assert support.loopjudge("decide", "--once", cwd=project.root / "web").returncode == 0
    assert (
        support.loopjudge("decide", "--once", "--dir", project.root, cwd=tmp_path).returncode == 0
    )
    assert support.loopjudge("status", "--dir", "nowhere", cwd=tmp_path).returncode == 1


@pytest.mark.parametrize(
    "words", ["override MAYBE --reason x", "override FIX", "decide --nonsense"]
)
def test_wrong_usage_exits_2(project, words):
    assert project.run(*words.split()).returncode == 2


def test_an_override_at_the_loops_own_cap_says_what_else_to_do(project):
    project.checkpoint(iteration=2, cap=2)
    project.play("a")
    done = project.run("override", "fix", "--reason", "nearly", "--max-iterations", 5)
    assert (done.returncode, "checkpoint.json by hand" in done.stderr) == (0, True)


def test_init_overwrites_nothing_and_survives_git_stash(project):
    project.edit("app.py", "")
    support.git(project.root, "init", "-q")
    support.git(project.root, "commit", "-q", "--allow-empty", "-m", "first")
    project.run("init", "--test", "make check")
    before = project.files()
    assert "`make check`" in project.run("init", "--test", "other").stdout
    assert project.files() == before
    support.git(project.root, "stash", "-u")
    assert 'test = "make check"' in project.read("config.toml")


def use_check(project, script):
    project.write("check.py", script)
    command = f'"{sys.executable}" .self-evolving-loop/check.py'
    project.write("config.toml", f"[checks]\ntest = {json.dumps(command)}")


def test_what_we_see_replaces_what_the_report_claims(project):
    use_check(project, f"print({pytest_log('a')!r}); raise SystemExit(1)")
    assert project.judge() == "FIX"
    assert "The report claims exit code 0" in project.result.reasoning
    use_check(project, f"print({pytest_log()!r})")
    assert (
        project.judge(ABSENT, timestamp=ABSENT, test_exit_code=1, evidence_source="guess") == "SHIP"
    )


def test_two_callers_run_the_checks_once(project):
    use_check(project, "open('.self-evolving-loop/ran', 'a').write('x'); print('PASS')")
    project.report()
    with ThreadPoolExecutor(4) as pool:
        verdicts = set(pool.map(lambda _: loopjudge.decide(project.root).decision, range(4)))
    assert (verdicts, project.read("ran")) == ({"SHIP"}, "x")


def test_a_long_check_holds_up_neither_status_nor_a_stop(project):
    use_check(project, "import time; open('.self-evolving-loop/ran', 'w'); time.sleep(300)")
    with ThreadPoolExecutor(1) as pool:
        verify = pool.submit(project.run, "verify")
        support.wait_for(lambda: project.read("ran") is not None)
        assert project.run("status").returncode == 0
        project.write("stop", "")
        assert (verify.result().returncode, project.logged) == (12, ["ABORT"])


def test_verify_writes_its_own_report_and_each_is_a_round(project):
    use_check(project, f"print({pytest_log('abc')!r}); raise SystemExit(1)")
    assert [project.run("verify").returncode for _ in range(2)] == [10, 11]
    assert json.loads(project.read("reports/validation.json"))["score"] == 66.6
    assert (project.decide(), project.logged) == ("EVOLVE", ["FIX", "EVOLVE"])


def test_a_command_given_to_verify_cannot_replace_the_one_pinned_by_start(project):
    words = ["verify", "--", sys.executable, "-c", "print('PASS')"]
    assert project.run(*words).returncode == 0
    use_check(project, "raise SystemExit(1)")
    project.run("start")
    assert "is judged by" in project.run(*words).stderr


def test_a_check_that_cannot_start_pins_nothing(project):
    project.write("config.toml", '[checks]\ntest = "no-such-runner"')
    assert [project.run(name).returncode for name in ("start", "verify")] == [1, 3]
    use_check(project, "print('PASS')")
    assert project.run("verify").returncode == 0


def test_the_public_api_is_small_and_loads_lazily(tmp_path):
    (tmp_path / "log").write_text(pytest_log("a"))
    assert loopjudge.parse_log(tmp_path / "log").failed_tests == ["tests/test_shop.py::test_a"]
    assert all(getattr(loopjudge, name).__doc__ for name in dir(loopjudge))
    script = "import loopjudge, sys; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_blocked_verify_stays_blocked(project):
    project.edit("app.py", "")
    project.judge()
    edits = "open('app.py', 'a').write('#'); print('PASS')"
    assert project.run("verify", "--", sys.executable, "-c", edits).returncode == 3
    project.edit("app.py", "")
    assert (project.decide(), project.decision) == ("BLOCKED", None)


def test_init_keeps_any_test_command_as_it_was_given(project):
    command = "echo \"a\\b\" 'é' \x7f \x01\n{x}"
    project.run("init", "--test", command)
    assert read_config(project.root).checks["test"] == command


@pytest.mark.skipif(os.name == "nt", reason="closes descriptors in a fork")
def test_a_caller_that_closed_the_output_still_gets_the_exit_code(project):
    project.report_failing("a")
    command = [*support.LOOPJUDGE, "decide", "--once"]
    codes = [
        subprocess.call(command, cwd=project.root, preexec_fn=lambda: os.closerange(1, 3))
        for _ in range(2)
    ]
    assert (codes, project.logged) == ([10, 10], ["FIX"])
