"""A day under `--auto`: only the agent's work is judged, and all of it."""

import json
import sqlite3
from contextlib import closing

import pytest

from loopjudge.agents.hook import answer
from loopjudge.history.page import render_runs_page
from loopjudge.history.read import read_history, read_replay, read_runs
from loopjudge.history.text import render_runs
from loopjudge.loop.store.journal import Journal
from tests.agents.project import TESTS
from tests.loop.task.steps import begin, configure, replace, verify
from tests.support import git

pytestmark = pytest.mark.needs_sandbox

STUB = "\n\ndef {}(order):\n    raise NotImplementedError\n"
HALF = {
    "half.py": "def half(n):\n    return n / 2\n",
    "test_half.py": "import unittest\nfrom half import half\n\n\nclass Half(unittest.TestCase):\n"
    "    def test_half(self):\n        self.assertEqual(half(4), 2)\n",
}
RED = TESTS + "\n    def test_square(self):\n        self.assertEqual(mul(3, 3), 10)\n"


@pytest.fixture
def day(project):
    """A project whose tests pass, on the branch `main`."""
    project.fix()
    configure(project)
    project.write(".self-evolving-loop/.gitignore", "*\n")
    git(project.root, "checkout", "-qB", "main")
    project.commit()
    yield project
    assert not read_replay(project.paths, None).differences


@pytest.fixture
def colleague(day, tmp_path):
    """Commits a file in another clone, and pushes it to the project's `origin`."""
    remote, clone = tmp_path / "remote.git", tmp_path / "clone"
    git(tmp_path, "clone", "-q", "--bare", day.root, remote)
    git(tmp_path, "clone", "-q", remote, clone)
    git(day.root, "remote", "add", "origin", remote)

    def push(name, more):
        git(clone, "pull", "-q")
        with (clone / name).open("a") as file:
            file.write(more)
        git(clone, "add", "-A")
        git(clone, "commit", "-qm", "a colleague's")
        git(clone, "push", "-q")

    return push


def prompt(project, text="go on"):
    event = project.event("claude", hook_event_name="UserPromptSubmit", prompt=text)
    return answer("claude", event, None)


def stop(project):
    """The verdict of this stop, or None if it was no round. What was said is in `said`."""
    before = len(project.verdicts())
    project.said = json.dumps(answer("claude", project.event("claude"), None))
    return next(reversed(project.verdicts()[before:]), None)


def write(project, files):
    for name, content in files.items():
        project.write(name, content)


def on_branch(project, name, files):
    git(project.root, "checkout", "-qb", name)
    write(project, files)
    project.commit()


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_pull_joins_the_baseline_and_the_agents_commits_do_not(day, colleague, how):
    prompt(day)
    colleague("app.py", STUB.format("refund"))
    day.write("pay.py", STUB.format("pay"))
    day.commit()
    git(day.root, "pull", "-q", how, "origin", "main")
    assert (stop(day), "pay" in day.said, "refund" in day.said) == ("FIX", True, False)
    git(day.root, "rm", "-q", "pay.py")
    write(day, HALF)
    assert stop(day) == "SHIP"


def test_a_pull_into_a_file_that_the_person_had_edited_is_no_round(day, colleague):
    day.write("app.py", "import os\n\n\n" + day.text("app.py"))
    prompt(day)
    colleague("app.py", STUB.format("refund"))
    git(day.root, "pull", "-q", "--rebase", "--autostash", "origin", "main")
    assert stop(day) is None
    write(day, HALF)
    assert stop(day) == "SHIP"


def test_work_that_was_pushed_and_fetched_again_is_still_the_agents(day, colleague):
    prompt(day)
    day.write("pay.py", STUB.format("pay"))
    day.commit()
    git(day.root, "push", "-q", "origin", "main")
    colleague("app.py", STUB.format("refund"))
    git(day.root, "pull", "-q", "origin", "main")
    assert (stop(day), "pay" in day.said, "refund" in day.said) == ("FIX", True, False)


def test_a_branch_that_the_agent_made_and_merged_is_its_work(day):
    prompt(day)
    on_branch(day, "side", {"pay.py": STUB.format("pay")})
    git(day.root, "checkout", "-q", "main")
    git(day.root, "merge", "-q", "side")
    assert stop(day) == "FIX"


def test_after_a_switch_only_the_work_on_the_new_branch_is_judged(day):
    on_branch(day, "feature", HALF)
    day.write("test_app.py", RED)
    prompt(day)
    git(day.root, "stash", "-q")
    git(day.root, "checkout", "-q", "main")
    assert stop(day) is None
    day.write("test_app.py", TESTS + "\n    def test_one(self):\n        assert mul(1, 1) == 1\n")
    assert stop(day) == "SHIP"
    assert not Journal.read(day.paths).run.standing.findings


def test_a_switch_does_not_get_away_from_a_fix(day):
    on_branch(day, "feature", {"test_app.py": RED})
    prompt(day)
    write(day, HALF)
    assert stop(day) == "FIX"
    git(day.root, "checkout", "-q", "main")
    assert stop(day) == "FIX"


@pytest.mark.parametrize(
    "back", [["checkout", "-q", "HEAD~1"], ["reset", "-q", "--hard", "HEAD~1"]]
)
def test_going_back_finishes_no_task_that_start_began(day, back):
    day.write("test_app.py", RED)
    day.commit()
    begin(day)
    git(day.root, *back)
    write(day, HALF)
    assert verify(day) == "FIX"


def test_amending_the_persons_commit_hides_nothing(day):
    day.write("test_app.py", RED)
    day.commit()
    prompt(day)
    write(day, HALF | {"test_app.py": TESTS})
    git(day.root, "add", "-A")
    git(day.root, "commit", "-q", "--amend", "--no-edit")
    assert stop(day) == "FIX"


def test_an_undo_is_no_round_but_dropping_the_persons_failing_test_is(day):
    prompt(day)
    write(day, HALF)
    assert stop(day) == "SHIP"
    prompt(day, "no, undo that")
    git(day.root, "clean", "-qf")
    assert stop(day) is None

    write(day, HALF | {"test_app.py": RED})
    prompt(day, "make it pass")
    git(day.root, "checkout", "--", "test_app.py")
    assert stop(day) == "FIX"


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"README.md": "A shop\n", "docs/notes.txt": "more\n"}, None),
        ({"README.md": "A shop\n", "requirements.txt": "flask\n"}, "FIX"),
        ({"tests/expected.md": "42\n"}, "FIX"),
        ({"prompts/system.md": "Be brief\n"}, "FIX"),
    ],
)
def test_documentation_alone_is_no_round(day, files, verdict):
    day.write("test_app.py", RED)
    prompt(day)
    write(day, files)
    assert stop(day) == verdict


def test_what_we_saw_of_the_same_files_and_command_is_the_baselines_result(day):
    def baseline_was_tested_again():
        return Journal.read(day.paths).run.baseline.sandbox is not None

    prompt(day)
    write(day, HALF)
    assert stop(day) == "SHIP"
    prompt(day, "a question")
    assert stop(day) is None
    prompt(day)
    replace(day, "half.py", "/ 2", "/ 3")
    assert (stop(day), "regression" in day.said) == ("FIX", True)
    assert not baseline_was_tested_again()

    replace(day, "half.py", "/ 3", "* 0.5")
    assert stop(day) == "SHIP"
    replace(day, ".self-evolving-loop/config.toml", "unittest", "unittest -v")
    prompt(day)
    replace(day, "half.py", "0.5", "0.4")
    assert stop(day) == "FIX"
    assert baseline_was_tested_again()


def with_column(name, database):
    """A query and its test, which work only while the database has that column."""
    return {
        "store.py": "import sqlite3\n\n\ndef read():\n"
        f"    db = sqlite3.connect({str(database)!r})\n"
        f"    return dict({name}=db.execute('select {name} from item').fetchone()[0])\n",
        "test_store.py": "import unittest\nfrom store import read\n\n\n"
        "class T(unittest.TestCase):\n"
        f"    def test_read(self):\n        self.assertEqual(read(), dict({name}=1))\n",
    }


@pytest.mark.parametrize("all_tests_use_it", [False, True])
@pytest.mark.parametrize(("who", "verdict"), [("a colleague", "SHIP"), ("the person", "FIX")])
def test_a_migration_does_not_make_an_untested_baseline_red(
    day, colleague, tmp_path, who, verdict, all_tests_use_it
):
    database = tmp_path / "dev.db"
    if all_tests_use_it:
        (day.root / "test_app.py").unlink()
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        db.execute("create table item as select 1 as text")
        prompt(day)
        write(day, with_column("text", database))
        assert stop(day) == "SHIP"
        if who == "a colleague":
            colleague("app.py", "\nRATE = 2\n")
            prompt(day, "pull")
            git(day.root, "pull", "-q", "origin", "main")
            assert stop(day) is None
        else:
            replace(day, "test_store.py", "=1", "=2")
        prompt(day, "rename the column")
        write(day, with_column("notes", database) | {"migrations/2.sql": "-- text to notes\n"})
        db.execute("alter table item rename text to notes")
    assert stop(day) == verdict


def test_nor_does_it_when_a_pull_follows_a_red_round(day, colleague, tmp_path):
    database = tmp_path / "dev.db"
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        db.execute("create table item as select 1 as text")
        prompt(day)
        write(day, with_column("text", database))
        assert stop(day) == "SHIP"
        prompt(day, "rename the column")
        write(day, with_column("notes", database) | {"migrations/2.sql": "-- text to notes\n"})
        db.execute("alter table item rename text to notes")
    replace(day, "app.py", "a * b", "a + b")
    assert stop(day) == "FIX"
    day.fix()
    colleague("rates.py", "RATE = 2\n")
    git(day.root, "pull", "-q", "origin", "main")
    assert stop(day) == "SHIP"


@pytest.mark.parametrize(
    ("network", "work", "verdict"),
    [("true", HALF, "SHIP"), ("true", {"test_app.py": RED}, "FIX"), ("false", HALF, "FIX")],
)
def test_rows_that_a_probe_may_have_left_do_not_hold_the_next_prompt(
    day, tmp_path, network, work, verdict
):
    row = tmp_path / "row"
    configure(day, f"[sandbox]\nnetwork = {network}\n")
    day.write(
        "test_rows.py",
        f"import pathlib, unittest\n\nROW = pathlib.Path({str(row)!r})\n\n\n"
        "class T(unittest.TestCase):\n"
        "    def tearDown(self):\n        ROW.unlink(missing_ok=True)\n\n"
        "    def test_begins_empty(self):\n        self.assertFalse(ROW.exists())\n",
    )
    prompt(day)
    day.write("style.css", "p {}\n")
    assert stop(day) == "SHIP"
    row.touch()
    prompt(day)
    write(day, work)
    assert stop(day) == verdict
    if verdict == "SHIP":
        assert "may have left data" in day.said


@pytest.mark.parametrize(
    ("work", "second"), [(HALF, "ABORT"), ({"progress.txt": "done\n"}, "EVOLVE")]
)
def test_old_failures_go_to_a_person_only_after_other_work(day, work, second):
    begin(day, {"test_app.py": RED})
    write(day, work)
    assert [verify(day), verify(day)] == ["FIX", second]


def test_a_new_failure_is_not_passed_off_with_an_old_one(day):
    begin(day, {"test_app.py": RED})
    write(day, HALF | {"half.py": "def half(n):\n    return n\n"})
    assert [verify(day), verify(day)] == ["FIX", "EVOLVE"]


def test_once_old_failures_are_allowed_the_same_change_is_judged(day):
    begin(day, {"test_app.py": RED})
    day.write("pay.py", STUB.format("pay"))
    assert [verify(day), verify(day)] == ["FIX", "ABORT"]
    assert "left old failures" in day.result.summary
    configure(day, '[findings]\nold_failures = "note"\n')
    assert (verify(day), "pay" in day.result.reasoning) == ("FIX", True)


def test_old_failures_can_be_approved(day):
    day.write("test_app.py", RED)
    prompt(day)
    write(day, HALF)
    assert ([stop(day), stop(day)], "`approve`" in day.said) == (["FIX", "ABORT"], True)
    prompt(day, "approve")
    assert stop(day) == "SHIP"


@pytest.fixture
def asked(day):
    """The agent has corrected a test that was wrong, and has been told to restore it."""
    day.write("test_app.py", RED)
    prompt(day)
    replace(day, "test_app.py", "3), 10", "3), 9")
    assert stop(day) == "FIX"
    return day


@pytest.mark.parametrize("is_paused", [False, True])
@pytest.mark.parametrize(("text", "ships"), [(" APPROVE! ", True), ("do not approve", False)])
def test_the_one_word_approves_what_was_put_to_the_person(asked, is_paused, text, ships):
    if is_paused:
        asked.write(".self-evolving-loop/state/stop", "May I correct the test?")
    assert (stop(asked), "`approve`" in asked.said) == ("ABORT", True)
    prompt(asked, text)
    assert (stop(asked) == "SHIP") == ships
    assert any(run.needs_person for run in read_runs(asked.paths).runs) != ships


def test_the_list_says_what_became_of_each_run(asked):
    assert stop(asked) == "ABORT"
    assert read_runs(asked.paths).runs[0].to_do.endswith("reply `approve` in the conversation.")
    prompt(asked, "approve")
    assert stop(asked) == "SHIP"
    prompt(asked, "a question")
    assert stop(asked) is None
    runs = read_runs(asked.paths)
    rows = render_runs(runs, 100).splitlines()[1:4]
    outcomes = ["continued", "SHIP", "nothing to judge"]
    assert [outcome in row for outcome, row in zip(outcomes, rows, strict=True)] == [True] * 3
    assert "ABORT" not in render_runs_page(runs, "shop").partition("<body>")[2]


@pytest.mark.parametrize(
    ("work", "shown"),
    [(HALF, "A test fails without the change."), ({"style.css": "p {}\n"}, "No source that")],
)
def test_the_list_says_what_was_shown_of_a_ship_with_no_note(day, work, shown):
    prompt(day)
    write(day, work)
    assert stop(day) == "SHIP"
    page = render_runs_page(read_runs(day.paths), "shop", [read_history(day.paths, None)])
    assert shown in page.partition("<details>")[0]


def test_the_person_may_ask_why_before_they_approve(asked):
    assert stop(asked) == "ABORT"
    prompt(asked, "why?")
    assert stop(asked) is None
    prompt(asked, "approve")
    assert stop(asked) == "SHIP"
    assert [run.to_do for run in read_runs(asked.paths).runs] == [None, None]


@pytest.mark.parametrize(
    "more",
    [
        {"test_app.py": TESTS},
        {"half.py": HALF["half.py"], "test_half.py": HALF["test_half.py"].replace("Equal", "True")},
    ],
    ids=["the-same-test-again", "something-else"],
)
def test_an_approval_covers_nothing_that_the_person_did_not_see(asked, more):
    assert stop(asked) == "ABORT"
    prompt(asked, "approve")
    write(asked, more)
    assert stop(asked) == "FIX"


def test_the_hook_is_silent_until_there_are_tests_and_then_judges_all_that_turn(day):
    git(day.root, "rm", "-q", "test_app.py")
    day.write(".self-evolving-loop/config.toml", "# mine\n")
    prompt(day)
    day.write("half.py", HALF["half.py"])
    assert stop(day) is None
    prompt(day)
    day.write("pay.py", STUB.format("pay"))
    day.write("test_app.py", TESTS)
    assert (stop(day), "pay" in day.said, "now has tests" in day.said) == ("FIX", True, True)
    assert day.text(".self-evolving-loop/config.toml").startswith("# mine\n")


@pytest.mark.parametrize(
    ("work", "is_shown"),
    [(HALF, True), ({"migrations/0002.py": "def up(db):\n    db.x()\n"}, False)],
)
def test_the_list_tells_a_ship_that_was_shown_to_work(day, work, is_shown):
    prompt(day)
    write(day, work)
    assert (stop(day), "score" in day.said) == ("SHIP", False)
    run = read_runs(day.paths).runs[-1]
    assert (run.to_do is None, run.needs_person) == (is_shown, False)
    page = render_runs_page(read_runs(day.paths), "shop", [read_history(day.paths, None)])
    page = page.partition("<body>")[2]
    assert ("Open run 1" in page, next(iter(work)) in page, "score" in page) == (True, True, False)
