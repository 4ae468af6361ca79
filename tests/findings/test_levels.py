"""What `[findings]`, `--allow` and `--require` make of a finding."""

import json
import shlex

import pytest

from loopjudge.config import parse_config
from loopjudge.errors import InputError
from loopjudge.findings.finding import Found, bars_of
from loopjudge.findings.levels import apply_levels
from loopjudge.loop.judge.reply import render_next
from tests.loop.conftest import project
from tests.loop_project import pytest_log

__all__ = ["project"]


@pytest.mark.parametrize(
    ("by_default", "at_most_note", "level", "bars"),
    [
        (True, False, None, [True]),
        (False, False, None, [False]),
        (True, False, "note", [False]),
        (False, False, "bar", [True]),
        (True, False, "off", []),
        (True, True, None, [False]),
        (False, True, "bar", [False]),
        (False, True, "off", []),
    ],
)
def test_a_level_replaces_the_default(by_default, at_most_note, level, bars):
    found = Found(kind="stub", bars_ship=by_default, detail="", at_most_note=at_most_note)
    levels = {"stub": level} if level else {"flaky": "off"}
    assert [finding.bars_ship for finding in apply_levels([found], levels)] == bars


def test_a_probe_can_ask_whether_it_is_wanted():
    settings = parse_config('[findings]\nstub = "off"\nflaky = "bar"', "config.toml").settings
    assert (settings.are_off("stub"), settings.are_off("stub", "empty_test")) == (True, False)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[findings]\nuntested = "off"', "did you mean `untested_code`"),
        ('[findings]\nzzz = "off"', "the kinds are stub"),
        ("[findings]\nstub = false", "findings.stub: .*'bar', 'note' or 'off'"),
        ("findings = 1", "findings"),
        ("[evidence]\nproof_seconds = 0", "proof_seconds"),
    ],
)
def test_a_wrong_setting_is_named(text, said):
    with pytest.raises(InputError, match=said):
        parse_config(text, "config.toml")


def findings(project):
    return [(found.kind, found.bars_ship) for found in project.result.findings]


@pytest.mark.parametrize(
    ("level", "flags", "verdict", "found"),
    [
        ("bar", ["--allow", "nothing_changed", "--allow", "stub"], "SHIP", [False]),
        ("off", ["--require", "nothing_changed"], "FIX", [True]),
        ("off", [], "SHIP", []),
    ],
)
def test_flags_win_and_are_no_change_of_the_configuration(project, level, flags, verdict, found):
    project.edit("app.py", "x = 1")
    project.write("config.toml", f'[findings]\nnothing_changed = "{level}"')
    assert project.run("start", *flags).returncode == 0
    assert project.judge() == verdict
    assert findings(project) == [("nothing_changed", bars) for bars in found]
    assert project.run("history", "--replay").returncode == 0


def test_levels_are_pinned(project):
    project.edit("app.py", "x = 1")
    project.run("start", "--allow", "stub")
    project.write("config.toml", '[findings]\nnothing_changed = "off"')
    assert project.judge() == "FIX"
    assert findings(project) == [("nothing_changed", True), ("config_changed", False)]
    assert list(project.decision["findings"][0]) == ["kind", "bars_ship", "detail", "file", "line"]
    assert set(project.decision["proof"].values()) == {None}


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--allow", "stub", "--require", "stub"], "both --allow and --require"),
        (["--require", "stubs"], "did you mean `stub`?"),
    ],
)
def test_wrong_flags_begin_no_run(project, flags, said):
    done = project.run("start", *flags)
    assert (done.returncode, said in done.stderr) == (1, True)
    assert project.read("history/runs/1.jsonl") is None


def stub(*subjects, line=3, **fields):
    detail = f"app.py:{line}: only says that it is not implemented (lines {line}-{line + 1})."
    found = {"kind": "stub", "bars_ship": True, "file": "app.py", "line": line, "detail": detail}
    return Found(**found | fields, subjects=subjects)


@pytest.mark.parametrize(
    ("first", "second", "are_same"),
    [
        ([stub("a", "b")], [stub("b", line=9), stub("a")], True),
        ([stub()], [stub(line=9)], True),
        ([stub("a")], [stub("a"), stub("b", bars_ship=False)], True),
        ([stub("a")], [stub("b")], False),
        ([stub("a", "b")], [stub("a")], False),
        ([stub("a")], [stub("a", file="other.py")], False),
        ([stub("a")], [stub("a", kind="untested_code")], False),
    ],
    ids=["moved", "no-subject", "a-new-note", "another", "fewer", "another-file", "another-kind"],
)
def test_findings_are_the_same_by_kind_and_subject(first, second, are_same):
    assert (bars_of(first) == bars_of(second)) is are_same


def lose_tests(project, *totals):
    """After a red round of 9 tests, green rounds with fewer."""
    project.write("config.toml", '[findings]\ntests_missing = "bar"')
    project.play("a")
    return [project.judge(pytest_log(total=total)) for total in totals]


APPROVE = '`loopjudge override SHIP --reason "intended: tests_missing"`'


def test_only_the_same_findings_twice_go_to_a_person(project):
    assert lose_tests(project, 6, 7) == ["FIX", "FIX"]
    assert "into .self-evolving-loop/state/stop" in project.result.next_action.instructions
    assert (project.judge(pytest_log(total=7)), project.result.cause) == ("ABORT", "needs_human")
    assert APPROVE in project.result.next_action.instructions
    assert project.run("history", "--replay").returncode == 0


def test_the_cap_ends_findings_that_keep_changing(project):
    project.checkpoint(cap=4)
    assert lose_tests(project, 6, 7, 6) == ["FIX", "FIX", "ABORT"]
    assert project.result.cause == "max_iterations"
    assert APPROVE in project.result.next_action.instructions


def test_a_question_about_a_finding_comes_with_the_command_that_approves_it(project):
    lose_tests(project, 6)
    project.write("state/stop", "May three tests go?")
    assert (project.decide(), APPROVE in project.result.next_action.instructions) == ("ABORT", True)
    assert project.run(*shlex.split(APPROVE.strip("`"))[1:]).returncode == 0
    assert project.decide() == "SHIP"


def as_format_1(project):
    lines = [json.loads(line) for line in project.read("history/runs/1.jsonl").splitlines()]
    old = [{key: line[key] for key in line if key != "bars"} | {"format": 1} for line in lines]
    project.write("history/runs/1.jsonl", "".join(json.dumps(line) + "\n" for line in old))


@pytest.mark.parametrize(("is_earlier", "code"), [(True, 0), (False, 1)])
def test_a_line_that_an_earlier_rule_decided_otherwise_is_marked_and_no_fault(
    project, is_earlier, code
):
    """The first release took any findings for the same, and gave ABORT."""
    lose_tests(project, 6, 7)
    if is_earlier:
        as_format_1(project)
    before, _, after = project.read("history/runs/1.jsonl").rpartition("fixable")
    project.write("history/runs/1.jsonl", f"{before}needs_human{after}")
    done = project.run("history", "--replay", "--json")
    [difference] = json.loads(done.stdout)["differences"]
    assert (done.returncode, difference["earlier_rule"]) == (code, is_earlier)


def test_a_finding_from_format_1_counts_as_the_first_of_two(project):
    lose_tests(project, 6)
    as_format_1(project)
    assert (project.judge(pytest_log(total=6)), project.result.cause) == ("ABORT", "needs_human")


@pytest.mark.parametrize(
    ("failures", "bar", "said"),
    [
        ([], stub(), "EXECUTE. Start at app.py:3. Details"),
        ([], stub().model_copy(update={"line": None}), "EXECUTE. Start at app.py. Details"),
        ([], stub(file=None), "EXECUTE. Details"),
        (["test_a"], stub(), "EXECUTE. Fix test_a. Details"),
    ],
)
def test_the_next_line_points_at_the_first_bar(project, failures, bar, said):
    project.play("a")
    note = stub(file="note.py", bars_ship=False)
    decision = project.result.model_copy(update={"failures": failures, "findings": [note, bar]})
    assert render_next(decision).startswith(said)
