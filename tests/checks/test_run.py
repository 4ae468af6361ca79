import os

import pytest

from loopjudge.errors import CancelledError
from loopjudge.project.tree.listing import fingerprint
from tests.real_project import PYTHON

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the checks are POSIX shell commands")
COUNT = "echo >> ../runs; "
XML = '<testsuite tests="1"><testcase classname="a" name="b">{}</testcase></testsuite>'


def runs(project):
    return len((project.root.parent / "runs").read_text())


def test_every_check_runs_and_only_the_test_is_logged(project):
    project.configure("echo PASS", {"lint": "echo 'a.py:1: error: bad'; exit 2", "types": "nope-x"})
    seen = project.check()
    assert [(check.exit_code, check.started) for check in seen.checks] == [
        (0, True),
        (2, True),
        (127, False),
    ]
    assert (seen.checks[1].error, project.log.read_text()) == ("a.py:1: error: bad", "PASS\n")


def test_a_check_that_hangs_fails_and_one_can_be_cancelled(project):
    project.configure("sleep 600", timeout_seconds=0.2)
    assert project.check().test.timed_out
    project.configure("sleep 600")
    with pytest.raises(CancelledError):
        project.check(cancelled=lambda: True)


def test_what_a_run_makes_is_generated_and_the_list_stays_short(project):
    project.write({"src/app.py": ""})
    before = fingerprint(project.root)
    many = "for n in 0 1 2 3 4 5 6 7 8 9; do echo > src/$$$n.png; done"
    project.configure(f"{COUNT}mkdir -p build/lib; date > build/lib/a.py; date > when; {many}")
    seen = project.check(project.check().generated)
    assert (seen.generated, seen.code, runs(project)) == (
        ["build/", "src/*.png", "when"],
        before,
        2,
    )


@pytest.mark.parametrize("path", ["src/new.py", "fresh/module.py", "src/app.py"])
def test_source_written_meanwhile_is_code_and_is_tested_again(project, path):
    project.write({"src/app.py": ""})
    project.configure(f"{COUNT}mkdir -p fresh; echo 1 > {path}")
    seen = project.check()
    assert (seen.generated, seen.unstable, runs(project)) == ([], [], 2)
    assert seen.code == fingerprint(project.root)


@pytest.mark.parametrize(
    ("path", "unstable"),
    [("app.py", True), ("data.txt", True), ("run.log", False), ("reports/a.json", False)],
)
def test_a_file_that_keeps_changing_blocks_unless_it_is_output(project, path, unstable):
    project.write({path: ""})
    project.commit()
    project.configure(f"echo 1 >> {path}")
    assert project.check().unstable == [path] * unstable


def test_what_an_earlier_run_left_untracked_does_not_block(project):
    project.write({"app.py": ""})
    project.commit()
    project.write({"stamp": ""})
    project.configure("echo 1 >> stamp")
    seen = project.check()
    assert (seen.unstable, seen.generated) == ([], ["stamp"])


def test_only_the_junit_files_of_this_run_count(project):
    project.write({"xml/old.xml": XML.format("<failure/>"), "green": XML.format("")})
    project.configure("cp green xml/new.xml", junit="xml/**/*.xml")
    assert [project.check().tests.outcome for _ in range(2)] == ["green", "green"]
    project.configure("true", junit="xml/**/*.xml")
    assert not project.check().tests.can_ship


def test_green_xml_does_not_outvote_a_red_log(project):
    project.write({"green": XML.format(""), "test_a.py": "import missing"})
    project.configure(f"{PYTHON} -m unittest; cp green new.xml", junit="*.xml")
    tests = project.check().tests
    assert (tests.outcome, tests.can_ship) == ("red", False)


def test_an_edit_of_the_same_size_and_second_is_what_gets_tested(project, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    project.configure(f"{PYTHON} -c 'import app'")
    for code in (3, 4):
        project.write({"app.py": f"raise SystemExit({code})"})
        os.utime(project.root / "app.py", (10**9, 10**9))
        assert project.check().test.exit_code == code


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        (f"{PYTHON} -m unittest test_green", "incomplete"),
        ("echo PASS", "incomplete"),
        ("true", "incomplete"),
        (f"{PYTHON} -m unittest test_missing", "red"),
        ("echo no compiler; exit 2", "unknown"),
    ],
)
def test_a_junit_file_that_was_not_written_is_no_pass_and_hides_no_failure(
    project, command, outcome
):
    green = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"
    project.write({"test_green.py": green, "xml/old.xml": XML.format("")})
    project.configure(command, junit="xml/*.xml")
    tests = project.check().tests
    assert (tests.outcome, tests.can_ship) == (outcome, False)
