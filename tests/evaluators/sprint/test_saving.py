import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from loopjudge.errors import InputError, LoopjudgeError
from loopjudge.evaluators.sprint.evaluate import evaluate
from tests.evaluators.sprint.project import SPEC, criterion, saying, sprint_id

pytestmark = pytest.mark.usefixtures("built")

CONTRACT = f".bober/contracts/{sprint_id(1)}.json"
PROGRESS = f"## Plan: Café\n- Spec: {SPEC}\n- Status: planned\n\n1. [proposed] Writer\n"


def test_a_fail_asks_for_rework(project):
    project.write("build.py", saying(code=1))
    progress = project.write(".bober/progress.md", PROGRESS)
    before, plan = project.stored_contract(), project.stored_plan()
    result = project.evaluate()
    eval_id = f"eval-{sprint_id(1)}-1"
    assert project.read(f".bober/eval-results/{eval_id}.json") == result.as_json()
    assert project.stored_contract() == {**before, "status": "needs-rework", "lastEvalId": eval_id}
    assert project.stored_plan() == plan
    assert progress.read_bytes().decode() == PROGRESS.replace("proposed", "needs-rework")
    facts = {"contractId": sprint_id(1), "evalId": eval_id, "result": "fail"}
    common = {"timestamp": result.timestamp, "phase": "rework", "details": facts}
    assert project.history() == [{"event": "eval-completed", **facts, **common}]
    assert result.timestamp.endswith("Z")


@pytest.mark.parametrize("sprints", [[1, 2], []])
def test_the_last_pass_completes_the_plan_once(project, sprints):
    project.plan(sprints=sprints)
    project.contract(number=2, status="proposed")
    progress = project.write(".bober/progress.md", PROGRESS + "2. [proposed] Button\n")
    first = project.evaluate()
    assert project.stored_contract()["completedAt"] == first.timestamp
    assert project.stored_plan()["status"] == "in-progress"
    assert "planned\n\n1. [completed] Writer\n2. [proposed]" in progress.read_bytes().decode()
    project.write("button.py", "")
    last = project.evaluate()
    project.again()
    plan = project.stored_plan()
    assert (plan["status"], plan["completedAt"]) == ("completed", last.timestamp)
    assert "- Status: completed (2/2 sprints)\n" in progress.read_bytes().decode()
    events = [(each["event"][:4], each.get("sprintsCompleted")) for each in project.history()]
    assert events == [("eval", None), ("eval", None), ("plan", 2), ("eval", None)]


@pytest.mark.parametrize(
    ("other", "status"),
    [({"status": "passed"}, "completed"), (None, "in-progress"), ("{", "in-progress")],
)
def test_a_missing_or_broken_sprint_keeps_the_plan_open(project, other, status):
    project.plan(sprints=[1, 2])
    if other:
        project.write(f".bober/contracts/{sprint_id(2)}.json", other)
    os.utime(project.write("button.py", ""), (time.time() + 5,) * 2)
    assert project.again().passed
    assert project.stored_plan()["status"] == status


def test_a_contract_needs_no_plan(project):
    (project.root / f".bober/specs/{SPEC}.json").unlink()
    assert project.again().passed
    assert [each["event"] for each in project.history()] == ["eval-completed"]


@pytest.mark.parametrize("status", [{"status": "ready"}, {}])
def test_the_plans_status_ends_up_within_its_first_ten_lines(project, status):
    plan = {"specId": SPEC, "features": [{"status": "draft"}] * 5, **status, "last": 1}
    path = project.write(f".bober/specs/{SPEC}.json", plan)
    result = project.evaluate()
    assert '  "status": "completed",' in path.read_text().splitlines()[:10]
    assert project.stored_plan() == {**plan, "status": "completed", "completedAt": result.timestamp}


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [
        ("utf-8", ""),
        ("utf-8", "\ufeff"),
        ("utf-16-le", "\ufeff"),
        ("utf-16-le", ""),
    ],
)
def test_only_the_bytes_that_must_change_do(project, encoding, mark):
    contract = (
        '{\r\n\t"x": {"status": "mine", "n": 1.50, "s": "é \\u00e9 \\"status\\": }"},\r\n'
        '\t"Status" : "in-progress",\r\n'
        f'\t"successCriteria": [ {json.dumps(criterion())} ]\r\n}}'
    )
    progress = PROGRESS.replace("\n", "\r\n").rstrip()
    paths = [
        project.write(name, (mark + text).encode(encoding))
        for name, text in ((CONTRACT, contract), (".bober/progress.md", progress))
    ]
    added = f' ],\r\n\t"completedAt": "{project.evaluate().timestamp}"\r\n'
    assert [path.read_bytes().decode(encoding) for path in paths] == [
        mark + contract.replace("in-progress", "completed").replace(" ]\r\n", added),
        mark
        + progress.replace("proposed", "completed").replace("planned", "completed (1/1 sprints)"),
    ]


def test_a_file_with_an_invalid_byte_is_refused_before_anything_is_saved(project):
    path = project.write(".bober/progress.md", (PROGRESS + "café").encode("cp1252"))
    contract = (path.parents[1] / CONTRACT).read_bytes()
    with pytest.raises(InputError, match=r"progress\.md: line \d+: .*save the file as UTF-8"):
        project.evaluate()
    assert (path.parents[1] / CONTRACT).read_bytes() == contract
    assert not list(path.parent.glob("eval-results/*"))


def test_a_torn_history_line_swallows_no_event(project):
    path = project.write(".bober/history.jsonl", '{"event":"spr')
    project.evaluate()
    torn, line, _ = path.read_text().splitlines()
    assert (torn, json.loads(line)["event"]) == ('{"event":"spr', "eval-completed")


def test_a_file_that_cannot_be_read_stops_every_write(project):
    (project.root / ".bober/progress.md").mkdir()
    before = project.state()
    with pytest.raises(LoopjudgeError, match=r"progress\.md: is a folder"):
        project.evaluate()
    assert project.state() == before


def test_a_sprint_without_a_progress_line_is_noted(project):
    path = project.write(".bober/progress.md", "# Progress\n")
    assert "progress.md has no line for this sprint." in evaluate(project.root).notes
    assert path.read_text() == "# Progress\n"


def editing(old, new):
    return (
        f"import pathlib\npath = pathlib.Path({CONTRACT!r})\n"
        f"path.write_text(path.read_text().replace({old!r}, {new!r}))"
    )


def test_an_edit_made_during_the_run_survives(project):
    project.write("build.py", editing("Writer", "Renamed"))
    project.evaluate()
    assert [project.stored_contract()[key] for key in ("title", "status")] == [
        "Renamed",
        "completed",
    ]


def test_criteria_that_change_during_the_run_get_no_verdict(project):
    project.write("build.py", editing("It works", "It flies"))
    with pytest.raises(LoopjudgeError, match="criteria changed during the evaluation"):
        project.evaluate()
    assert project.stored_contract()["status"] == "in-progress"


def test_runs_at_once_lose_nothing(project):
    numbers = [1, 1, 1, 2, 3, 4]
    project.plan(sprints=[1, 2, 3, 4])
    for number in set(numbers):
        project.contract(number=number)
    lines = "".join(f"{number}. [proposed] More\n" for number in (2, 3, 4))
    progress = project.write(".bober/progress.md", PROGRESS + lines)
    meet = "import os, time\nopen(f'here-{os.getpid()}', 'w')\n"
    meet += "while sum(n.startswith('here-') for n in os.listdir()) < 6: time.sleep(0.005)"
    project.write("build.py", meet)
    with ThreadPoolExecutor(len(numbers)) as pool:
        results = list(pool.map(project.evaluate, map(sprint_id, numbers)))
    assert sorted(each.iteration for each in results[:3]) == [1, 2, 3]
    assert len(list((project.root / ".bober/eval-results").iterdir())) == 6
    assert sorted(each["event"][:4] for each in project.history()) == ["eval"] * 6 + ["plan"]
    assert progress.read_bytes().count(b"[completed]") == 4


def test_an_earlier_result_that_cannot_be_read_is_named(project):
    project.write(f".bober/eval-results/eval-{sprint_id(1)}-1.json", '{"overallResult": "fail",}')
    assert f"{sprint_id(1)}-1.json: is not valid JSON" in " ".join(evaluate(project.root).notes)
