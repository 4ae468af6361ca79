"""These files give this verdict."""

import json
import os
import time
from datetime import UTC, datetime

import pytest

from loopjudge.loop.commands.decide import submit
from loopjudge.loop.model.request import Criterion
from loopjudge.loop.read.diffstat import parse_diff
from loopjudge.loop.read.report import parse_validation
from tests.loop_project import ABSENT, pytest_log, stamp


def functional(**fields):
    return {"dimensions": {"functional": fields}}


SHIPS = [
    {},
    *({"score": score} for score in (80, 85.5, "85", "85%", " 85 / 100 ", "100.0")),
    {"passed": "True"},
    {"passed": ABSENT},
    {"failed_criteria": ["None", "n/a"]},
    {"failed_criteria": None},
    {"critical_issues": "0"},
    {"critical_issues": "No"},
    {"safety_issues": [], "unrecoverable_error": "false"},
    {"issues": ["criticality is shown twice", {"severity": "low", "text": "slow"}]},
    {"evidence_source": "Actual Execution"},
    {"test_exit_code": "0"},
    {"score": ABSENT, "SCORE": 90},
    {"dimensions": {"tests": {"failing": "0"}, "security": {"passed": "true"}}},
    functional(criteria_status=[{"id": "AC-1", "passing": "true"}]),
    {"issues": {"critical": [], "minor": ["typo"]}},
    {"issues": [{"critical": False, "note": "slow"}]},
    {"cost": float("nan"), "note": "\ud800"},
    {"passed": "PASS", **functional(criteria_status=[{"id": "AC-1", "passing": "Passed"}])},
    {"dimensions": {"functional": 95, "tests": "90/100", "security": 100}},
    {"safety_issues": "None found.", "failed_criteria": ["none identified"]},
    {"safety_issues": ["No safety issues were detected"], "critical_issues": "No critical issues"},
]
FIXES = [
    {"score": 79.9},
    {"score": 0.95},
    {"passed": "false"},
    {"passed": "FAIL"},
    {"failed_criteria": ["No security issues"]},
    {"failed_criteria": "AC-1"},
    {"failedCriteria": ["AC-1"], "failed_criteria": ABSENT},
    {"failed_criteria": [{"description": "exports CSV"}]},
    {"failed_criteria": ["\ud800 \x1b[2J"]},
    functional(passed=False),
    functional(criteria_status=[{"id": "AC-1"}]),
    functional(criteria_status={"AC-1": False}),
    {"dimensions": {"tests": {"failing": 2}}},
    *({"failed_criteria": odd} for odd in ([0], [{"id": 0}], {"AC-1": False})),
    functional(criteria_status=[{"id": 0, "passing": False}]),
    functional(criteria_status=[{"id": "AC-1", "passing": True, "status": "failed"}]),
    {"issues": [{"title": "Critical: injection", "description": "in the search"}]},
    {"issues": {"minor": ["typo"], "critical": ["injection"]}},
    {"critical_issues": "2"},
    {"critical_issues": True},
    {"issues": ["CRITICAL: the token is logged"]},
    {"issues": [{"description": "[Critical] the token is logged"}]},
    {"dimensions": {"quality": {"issues": [{"Severity": "Critical"}]}}},
    {"dimensions": {"security": {"passed": False}}},
    {"test_exit_code": -9},
    {"output": pytest_log("a")},
    {"output": pytest_log()[:140]},
]
ABORTS = [
    ({"safety_issue": True}, "safety"),
    ({"safety_issues": "No backup before the migration"}, "safety"),
    ({"safety_issues": "None found, except that the key is logged"}, "safety"),
    ({"safety_issues": ["drops the table"], "score": ABSENT, "output": ABSENT}, "safety"),
    ({"unrecoverable": "yes", "timestamp": ABSENT}, "unrecoverable"),
]
BLOCKS = [
    *(({"score": bad}, "validation") for bad in (ABSENT, True, float("nan"), -1, 101, "8/10")),
    ({"score": 10**400}, "validation"),
    ({"Score": 50}, "validation"),
    ({"dimensions": {"\ud800": {"issues": 1, "Issues": 2}}}, "validation"),
    ({"passed": "partly"}, "validation"),
    ({"dimensions": ["tests"]}, "validation"),
    *(({"dimensions": {"security": bad}}, "validation") for bad in (False, "fail")),
    ({"evidence_source": "model_judgment"}, "evidence_source"),
    *(({"test_exit_code": bad}, "test_exit_code") for bad in (ABSENT, False, 0.5, "unknown")),
    ({"output": "TOKEN missing\n"}, "recognised_results"),
    *(({"timestamp": bad}, "fresh") for bad in (ABSENT, "today", True, "0001-01-01T00:00", 1e300)),
]


@pytest.mark.parametrize("fields", SHIPS)
def test_ships(project, fields):
    assert project.judge(**fields) == "SHIP"


@pytest.mark.parametrize("fields", FIXES)
def test_needs_a_fix(project, fields):
    assert project.judge(**fields) == "FIX"
    assert project.result.reasoning


@pytest.mark.parametrize(("fields", "cause"), ABORTS)
def test_aborts_even_without_the_gate(project, fields, cause):
    assert (project.judge(**fields), project.result.cause) == ("ABORT", cause)


@pytest.mark.parametrize(("fields", "check"), BLOCKS)
def test_blocks(project, fields, check):
    assert (project.judge(**fields), project.failed_checks) == ("BLOCKED", [check])


def test_a_block_names_every_check_and_withdraws_the_old_ship(project):
    project.judge()
    project.judge(" \n", evidence_source=ABSENT, test_exit_code=ABSENT, timestamp=stamp(700))
    log = json.loads(project.read("reports/evidence-log.json"))
    assert len({failure["check"] for failure in log["failures"] if failure["repair"]}) == 5
    assert (log["gate_passed"], log["checks"]["validation_age_seconds"] >= 700) == (False, True)
    assert (project.decision, project.logged, project.phase) == (None, ["SHIP"], "SHIP\n")


@pytest.mark.parametrize(
    ("age", "verdict"), [(550, "SHIP"), (601, "BLOCKED"), (-50, "SHIP"), (-120, "BLOCKED")]
)
def test_freshness(project, age, verdict):
    assert project.judge(timestamp=stamp(age)) == verdict


@pytest.mark.parametrize(
    "spell",
    [
        lambda now: now,
        lambda now: str(int(now * 1000)),
        lambda now: datetime.fromtimestamp(now, UTC).strftime("%Y-%m-%d %H:%M:%S UTC"),
        lambda now: datetime.fromtimestamp(now, UTC).strftime("%Y-%m-%dt%H:%M:%Sz"),
        lambda now: datetime.fromtimestamp(now, UTC).isoformat() + "Z",
    ],
)
def test_spellings_of_now(project, spell):
    assert project.judge(timestamp=spell(time.time())) == "SHIP"


@pytest.mark.skipif(os.name == "nt", reason="sets the zone with TZ")
@pytest.mark.parametrize(("hours", "code"), [(0, 0), (9, 0), (4, 3)])
def test_a_time_without_a_zone_is_utc_or_local(project, hours, code):
    project.report(timestamp=stamp(-hours * 3600).removesuffix("+00:00"))
    assert project.run("decide", "--once", env={"TZ": "XXX-9"}).returncode == code


def test_old_output_under_a_new_report_blocks(project):
    project.report()
    os.utime(project.loop / "reports/test-output.txt", (time.time() - 700,) * 2)
    assert (project.decide(), project.failed_checks) == ("BLOCKED", ["fresh"])


@pytest.mark.parametrize("content", ["{", "[]", '{"current_iteration": "two"}'])
def test_an_unreadable_checkpoint_blocks(project, content):
    project.write("state/checkpoint.json", content)
    assert project.judge() == "BLOCKED"
    assert "checkpoint.json" in project.result.blocked[0].reason


def test_no_checkpoint_is_needed(project):
    (project.loop / "state/checkpoint.json").unlink()
    assert (project.play("a b"), project.result.iteration) == ("FIX FIX", 2)


def test_functional_criteria_that_the_report_leaves_out_are_unmet(project):
    listed = [{"id": f"AC-{n}", "category": c} for n, c in enumerate(["functional"] * 2 + ["ux"])]
    project.write("reports/analysis.json", {"acceptance_criteria": listed})
    assert project.judge(**functional(criteria_status=[{"id": "ac-0", "passing": True}])) == "FIX"
    context = project.result.context
    assert (project.result.failures, context.criteria_met, context.criteria_total) == (
        ["AC-1"],
        1,
        2,
    )


def test_a_criterion_that_is_neither_passed_nor_failed_says_what_it_lacks(project):
    statuses = [{"id": "AC-1", "met": True}, {"id": "AC-2", "passing": False}]
    assert project.judge(**functional(criteria_status=statuses)) == "FIX"
    assert project.result.next_action.instructions.splitlines()[1:] == [
        '- AC-1: criteria_status does not give it "passing": true or false',
        "- AC-2",
    ]


def test_half_an_emoji_does_not_break_a_filter(project):
    project.write("config.toml", "[jq]\nship_only_if = '.score > 90'")
    assert project.judge(note="done \ud83d") == "SHIP"


@pytest.mark.parametrize(
    ("passed", "reasoning"),
    [
        (True, "eval app finds every criterion met. The change itself was"),
        (False, "Not met: SC-2."),
    ],
)
def test_an_evaluators_criteria_are_not_called_tests(project, passed, reasoning):
    criteria = [Criterion("SC-1", True), Criterion("SC-2", passed)]
    assert submit(project.root, "eval app", criteria, "details").reasoning.startswith(reasoning)


def ids(*criteria):
    report = parse_validation({"failed_criteria": list(criteria)})
    return {failure.key for failure in report.failed_criteria}


def test_one_criterion_has_one_id():
    spellings = ["AC-3: returns 500", {"id": "ac-3"}, "[AC-3] x", "ac-3 fails", "AC-3 (login)"]
    assert ids(*spellings, {"name": "AC-3 - slow"}, "AC-3.", "AC-3. Slow") == {"ac-3"}
    assert ids("ac-a: slow", {"id": "AC-a: slow"}) == {"ac-a"}
    assert len(ids("Took 31 ms at app.py:10", "took 2.5s at app.py:44")) == 1


@pytest.mark.parametrize(
    "pair",
    [
        ("AC-3", "AC-31"),
        ("AC-3.1: a", "AC-3.2: a"),
        ("Error: a", "Error: b"),
        ("UTF-8 a", "UTF-8 b"),
    ],
)
def test_two_criteria_have_two_ids(pair):
    assert len(ids(*pair)) == 2


PATCH = """diff --git a/a.sql b/a.sql
--- a/a.sql
+++ b/a.sql
@@ -1,2 +1,3 @@
 same
--- a comment that went
+++ a line that came
+another
diff --git a/b.png b/b.png
Binary files differ
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PATCH, (2, 2, 1)),
        (" a.py | 2 --\n 1 file changed, 2 deletions(-)\n", (1, 0, 2)),
        ("", (0, 0, 0)),
        ("I changed some files.", (None, None, None)),
    ],
)
def test_diff_statistics(text, expected):
    assert tuple(parse_diff(text.splitlines(keepends=True)).model_dump().values()) == expected
