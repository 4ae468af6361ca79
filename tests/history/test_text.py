"""A history in a terminal."""

import json
import re
import shlex
from pathlib import Path

import pytest

from loopjudge.history.models import History, RunSummary
from loopjudge.history.read import read_history
from loopjudge.history.text import render_history
from loopjudge.history.words import render_run_row, render_score
from tests.support import loopjudge

MANUAL = (Path(__file__).parents[2] / "docs/history.md").read_text("utf-8")
FIELDS = (Path(__file__).parents[2] / "docs/reference/history.md").read_text("utf-8")


def shown(loop, width=79, run=None):
    return render_history(read_history(loop.paths, run), width)


def without_times(text):
    return re.sub(r"\d\d:\d\d", "00:00", text.split("\n", 1)[1])


def test_the_manual_shows_a_real_run_and_commands_that_work(loop):
    loop.round("AC-1", "AC-2", "AC-3", score=40)
    loop.block()
    loop.round("AC-2")
    loop.round("AC-2")
    loop.round()
    sample = MANUAL.split("```text\n")[1].split("\n```")[0]
    assert without_times(shown(loop, 99)) == without_times(sample)
    commands = re.findall(r"^loopjudge (.*)", MANUAL, re.MULTILINE)
    assert len(commands) >= 4
    for command in commands:
        done = loopjudge(*shlex.split(command), cwd=loop.root)
        assert (done.returncode, done.stderr) == (0, "")
        assert done.stdout
    assert loop.ask().decision == "SHIP", "the page must not count as a change to the code"
    assert [name for name in History.model_fields if f"`{name}" not in FIELDS] == []


def test_fifty_rounds_with_two_hundred_failures_fit_one_screen(long_loop):
    text = shown(long_loop)
    lines = text.splitlines()
    assert len(lines) <= 48
    assert max(map(len, lines)) < 80
    assert lines[0].startswith("Run 1 aborted after 50 rounds")
    assert "Overridden by" in text
    history = read_history(long_loop.paths, None)
    assert "".join(each.decision[0] for each in history.rounds) + "  verdict" in lines
    rows = [line for line in lines if re.match("[○●·]{50} ", line)]
    shared = sum(map(int, re.findall(r"\+(\d+) more", text)))
    assert f"and {200 - len(rows) - shared} more failures" in lines


def test_a_narrow_terminal_keeps_the_latest_rounds(long_loop):
    text = shown(long_loop, 59)
    assert "round 20 to 50" in text
    assert re.search("^[FE]{30}A  verdict$", text, re.MULTILINE)


def test_text_from_a_report_cannot_drive_the_terminal_or_break_a_row(loop):
    loop.round("a")
    name = "a\x1b[2J\nb\u202e"
    loop.edit_journal("judged", 0, lambda r: r["decision"].update(failures=[name], reasoning=name))
    text = shown(loop)
    assert "  ○  a b\n" in text
    assert not {"\x1b", "\u202e"} & set(text)


@pytest.mark.parametrize(
    ("score", "text"), [(79.99, "79.9"), (80, "80"), (8.2, "8.2"), (None, "-")]
)
def test_a_score_is_never_shown_higher_than_it_is(score, text):
    assert render_score(score) == text


def test_the_latest_run_is_the_default_and_an_earlier_one_has_no_next_step(loop):
    loop.round()
    loop.round("a")
    assert shown(loop).startswith("Run 2 is open after 1 round")
    assert "Next:" in shown(loop)
    assert "Next:" not in shown(loop, run=1)
    done = loopjudge("history", "--run", 7, cwd=loop.root)
    assert done.returncode == 1
    assert "has no run 7; the recorded runs are 1-2" in done.stderr


def test_a_project_without_a_run_says_so(loop):
    assert "No run is recorded" in shown(loop)
    assert json.loads(loopjudge("history", "--json", cwd=loop.root).stdout)["run"] is None


def test_times_are_local(loop):
    loop.round("a")
    loop.edit_journal("begun", 0, lambda record: record.update(at=1_768_341_840))
    loop.edit_journal("judged", 0, lambda r: r["decision"].update(timestamp="2026-01-14T05:16:00Z"))
    done = loopjudge("history", cwd=loop.root, env={"TZ": "CET-1", "COLUMNS": "120"})
    assert "Tue 2026-01-13 23:04 to Wed 2026-01-14 06:16 CET (7 h 12 min)" in done.stdout


def test_it_writes_nothing_in_the_project(loop, tmp_path):
    loop.round("a")

    def stamps():
        return {path: path.stat().st_mtime_ns for path in loop.root.rglob("*")}

    before = stamps()
    for arguments in ([], ["--replay"], ["--html", tmp_path / "page.html"]):
        assert loopjudge("history", *arguments, cwd=loop.root).returncode == 0
    assert stamps() == before


@pytest.mark.parametrize(
    ("seconds", "took"), [(118, "118 s"), (170, "3 min"), (3590, "1 h 0 min"), (None, "?")]
)
def test_the_time_that_a_run_took_is_not_understated(seconds, took):
    assert render_run_row(RunSummary(run=1, seconds=seconds))[2] == took
