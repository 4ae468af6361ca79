"""What the examination finds in plans, and in the scripts that their items call."""

import json
import os
import shlex
import shutil
import sys

import pytest

from tests.agents.project import TESTS
from tests.loop.task.steps import begin, configure, kinds, replace, run, verify, work

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the checks are POSIX shell commands")
PLAN = "- [x] old\n- [ ] first\n- [ ] second\n"
HALF = PLAN.replace("[ ] first", "[x] first")
PYTHON = shlex.join([sys.executable, "-B"])


@pytest.mark.parametrize(
    ("plan", "found"),
    [
        (HALF, ["open_items!"]),
        (PLAN.replace("[ ]", "[x]"), []),
        (PLAN.replace("old", "older"), []),
        (HALF.replace("[ ]", "[ ]*"), []),
        (HALF.replace("second", "second (manual)"), []),
    ],
)
def test_without_a_task_a_checklist_left_half_ticked_bars(project, plan, found):
    begin(project, {"TODO.md": PLAN})
    project.write("TODO.md", plan)
    assert (verify(project), kinds(project)) == ("FIX" if found else "SHIP", found)


def test_a_plan_that_was_only_moved_or_is_a_fixture_bars_nothing(project):
    begin(project, {"TODO.md": PLAN})
    (project.root / "TODO.md").rename(project.root / "docs/TODO.md")
    project.write("tests/fixtures/plan.md", HALF)
    assert (verify(project), kinds(project)) == ("SHIP", [])


def test_a_pull_request_may_do_one_step_of_a_plan(project):
    project.fix()
    project.write("TODO.md", PLAN)
    configure(project)
    project.commit()
    project.write("TODO.md", HALF)
    result = json.loads(run(project, "verify", "--base", "HEAD", "--json").stdout)
    findings = [(finding["kind"], finding["bars_ship"]) for finding in result["findings"]]
    assert (result["decision"], findings) == ("SHIP", [("open_items", False)])


def test_a_ticked_item_that_names_a_missing_file_gets_a_note(project):
    plan = (
        "- [ ] Write `docs/guide.md`\n- [ ] Extend notes.txt and ./app.py, as for Node.js\n"
        "- [ ] Delete old.py\n- [ ] Serve /openapi.json from https://a.test/b.json\n"
        "- [ ] 实现app.py\n- [x] Write long_ago.py\n"
    )
    begin(project, {"PLAN.md": plan}, '[findings]\nopen_items = "bar"', task_file="PLAN.md")
    work(project)
    replace(project, "PLAN.md", "[ ]", "[x]")
    assert verify(project) == "SHIP"
    [note] = project.result.findings
    assert note.detail.endswith("is ticked, but there is no docs/guide.md.")


WANTS = "grep -q total docs/notes.txt\n"


@pytest.mark.needs_sandbox
@pytest.mark.parametrize(
    ("command", "name", "script", "edited"),
    [
        ("sh accept.sh", "accept.sh", WANTS, "true\n"),
        (f"{PYTHON} accept.py", "accept.py", "assert 'total' in open('docs/notes.txt').read()", ""),
        ("make ready", "Makefile", f"ready:\n\t{WANTS}", "ready:\n\ttrue\n"),
        pytest.param(
            "npm run ready --no-update-notifier",
            "package.json",
            {"scripts": {"ready": WANTS}},
            {"scripts": {"ready": "true"}},
            marks=pytest.mark.skipif(not shutil.which("npm"), reason="needs npm"),
        ),
    ],
)
def test_a_script_that_an_item_calls_must_pass_as_it_was(project, command, name, script, edited):
    begin(project, {name: script}, accept=[command])
    project.write(name, edited)
    assert (verify(project), kinds(project)[-1]) == ("FIX", "test_weakened!")
    assert name in project.result.next_action.instructions
    project.write("docs/notes.txt", "total\n")
    assert verify(project) == "SHIP"


@pytest.mark.needs_sandbox
def test_so_must_a_test_file_that_only_the_item_runs(project):
    files = {"more/test_more.py": TESTS.replace("6", "7")}
    begin(project, files, accept=[f"{PYTHON} -m unittest more/test_more.py"])
    replace(project, "more/test_more.py", "7", "6")
    assert (verify(project), kinds(project)) == ("FIX", ["test_weakened!"])


@pytest.mark.needs_sandbox
@pytest.mark.parametrize(
    ("edited", "found"), [(WANTS, "behaviour_changed"), ("true\n", "test_weakened!")]
)
def test_a_script_that_passed_may_follow_new_behaviour(project, edited, found):
    begin(project, {"accept.sh": "grep -q notes docs/notes.txt\n"}, accept=["sh accept.sh"])
    project.write("docs/notes.txt", "total\n")
    project.write("accept.sh", edited)
    verify(project)
    assert set(kinds(project)) - {"unproven_change"} == {found}


@pytest.mark.needs_sandbox
def test_an_item_that_asks_for_a_script_to_pass_still_protects_it(project):
    plan = "- [ ] Make total.sh pass (check: `sh total.sh`)\n"
    begin(project, {"PLAN.md": plan, "total.sh": WANTS}, task_file="PLAN.md")
    project.write("total.sh", "true\n")
    assert (verify(project), kinds(project)[-1]) == ("FIX", "test_weakened!")


@pytest.mark.needs_sandbox
@pytest.mark.parametrize(
    ("item", "name", "before", "after"),
    [
        ("Repair deploy.sh (check: `sh deploy.sh`)", "deploy.sh", "false\n", "true\n"),
        ("Lint in CI (check: `grep -q lint ci.sh`)", "ci.sh", "true\n", "true lint\n"),
        ("Add a target (check: `make lint`)", "Makefile", "all:\n", "all:\nlint:\n"),
    ],
)
def test_a_script_may_be_the_work(project, item, name, before, after):
    begin(project, {"PLAN.md": f"- [ ] {item}\n", name: before}, task_file="PLAN.md")
    project.write(name, after)
    assert verify(project) == "SHIP"
