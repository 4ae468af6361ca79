import os
import sys
import time

import pytest

from tests.evaluators.app.harness import A_FILE, REPORT, SECURITY, failing_layer, outcome
from tests.support import git

SCORES = "specs/reviews/eval-scores.json"
CRITERIA = ("design_quality", "originality", "craft", "functionality")


def finding(severity, **more):
    facts = {"id": "VULN-1", "description": "SQL injection", "file": "users.py", "line": 47}
    return {**facts, "severity": severity, **more}


@pytest.mark.parametrize(
    ("checks", "verdict", "passes"),
    [
        ({}, {"pass": True, "findings": [finding("medium"), finding("low")]}, True),
        ({}, {"pass": True, "findings": [finding("HIGH")]}, False),
        ({}, {"pass": True, "findings": [finding("severe", level="BLOCK")]}, False),
        ({}, {"pass": False, "findings": []}, False),
        ({}, {"pass": "false"}, False),
        ({}, {"findings": []}, False),
        ({}, {"pass": True, "group": "B"}, False),
        ({}, '{"pass": true, "findings": [', False),
        ({}, None, False),
        ({"required": False}, None, True),
        ({"block_severities": ["medium"]}, {"pass": True, "findings": [finding("medium")]}, False),
        ({"block_severities": ["critical"]}, {"pass": True, "findings": [finding("high")]}, True),
        ({"block_severities": ["critical"]}, {"pass": False, "findings": [finding("high")]}, False),
    ],
)
def test_the_security_gate(site, checks, verdict, passes):
    site.contract(security_checks=checks, **A_FILE)
    (site.root / SECURITY).unlink()
    if verdict:
        site.write(SECURITY, verdict)
    assert failing_layer(site.run("lean")) == (None if passes else "security")


def test_a_finding_is_reported_with_its_place(site):
    site.write(SECURITY, {"pass": False, "findings": [finding("high")]})
    site.run()
    assert "- [FAIL] VULN-1 (high): SQL injection in users.py:47\n" in site.read(REPORT)


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        (
            'import os; print(\'{"pass": true, "group": "%s"}\' % os.environ["LOOPJUDGE_GROUP"])',
            None,
        ),
        (f"open('{SECURITY}', 'w').write('{{\"pass\": true }}'); print('done')", None),
        ("print('{\"pass\": false}')", "fails the work"),
        ("pass", "neither wrote"),
        ("print('all good')", "is not valid JSON"),
        ("raise SystemExit('no licence')", "exited with 1: no licence"),
    ],
)
def test_with_a_command_only_its_own_verdict_counts(site, source, fault):
    site.configure(security_command=site.program(source))
    found = outcome(site.run(), "security")
    assert found.status == ("FAIL" if fault else "PASS")
    assert (fault or "passes") in found.detail


def commit(site, name=None, content=""):
    if name:
        site.write(name, content)
    git(site.root, "init", "-q")
    git(site.root, "add", "-A")
    git(site.root, "commit", "-qm", "work")


def clone(site, *options):
    source, site.root = site.root, site.root / "clone"
    git(source, "clone", "-q", *options, source.as_uri(), str(site.root))
    site.configure()


@pytest.mark.parametrize(
    ("later", "is_stale"),
    [("app/[id].py", True), ("sprint-contracts/A.json", True), ("README.md", False)],
)
def test_in_a_fresh_clone_the_commits_date_the_verdict(site, later, is_stale):
    commit(site, "app/[id].py", "ID = 1")
    commit(site, later, site.read("sprint-contracts/A.json") | {"title": "B"})
    clone(site)
    found = outcome(site.run(), "security")
    assert (found.status == "FAIL", f"is older than {later}" in found.detail) == (is_stale,) * 2
    # The reviewer comes to the same result.
    os.utime(site.root / SECURITY, (time.time() + 1,) * 2)
    assert outcome(site.run(), "security").status == "PASS"


def test_the_same_verdict_written_again_counts_once_the_work_is_committed(site):
    commit(site)
    site.write("app.py", "ID = 1")
    commit(site, SECURITY, site.read(SECURITY))
    assert outcome(site.run(), "security").status == "PASS"


def test_a_shallow_clone_cannot_date_the_verdict(site):
    commit(site)
    commit(site, "app.py", "ID = 1")
    clone(site, "--depth=1")
    assert "git fetch --unshallow" in site.run().failure.detail


def test_a_reviewer_that_hangs_fails(site):
    command = site.program("import time; time.sleep(60)")
    site.configure(security_command=command, command_timeout_seconds=0.2)
    assert "did not end within 0.2 s" in site.run().failure.detail


def critique(scores=(8, 8, 8, 8), **more):
    facts = {"story_id": "E1-S1", "iteration": 1, "verdict": "PASS"}
    return {**facts, "scores": dict(zip(CRITERIA, scores, strict=False)), **more}


@pytest.fixture
def designed(site):
    # The critic's browser is only looked for, so any program will do.
    site.configure(browser=sys.executable)
    optional = {"required": False, "min_score": 9}
    site.contract(design_checks={"craft": {"min_score": 7}, "originality": optional, "_note": "x"})
    return site


@pytest.mark.parametrize(
    ("scores", "passes"),
    [
        (critique((8, 8, 7, 8)), True),
        (critique((8, 8, 6.9, 8)), False),
        (critique((8, 8)), False),
        (critique(verdict="FAIL"), False),
        (critique(verdict="Pass."), True),
        (critique((5, 5, 7, 5)), True),
        (critique((8, 7, 7, 5), verdict=None), True),
        (critique((6, 6, 8, 9), verdict=None), False),
        (critique((10, 10, 10, 4), verdict=None), False),
        ([critique(verdict="FAIL"), critique(iteration=2)], True),
        ([critique(iteration=2, verdict="FAIL"), critique()], False),
        ([critique(), critique(story_id="E9-S9", verdict="FAIL")], True),
        ([critique(story_id="E9-S9")], False),
        ({"groups": {"A": {"pages": [critique(contract_criteria={"x": {"score": 1}})]}}}, True),
        ({"groups": {"B": {"pages": [critique()]}}}, False),
        ([], False),
        (None, False),
    ],
)
def test_design_scores(designed, scores, passes):
    if scores is not None:
        designed.write(SCORES, scores)
    assert failing_layer(designed.run()) == (None if passes else "design")


def test_a_design_command_makes_the_scores(designed):
    source = f"import json; print(json.dumps({critique((8, 8, 3, 8))}))"
    designed.write(SCORES, critique())
    designed.configure(browser=sys.executable, design_command=designed.program(source))
    assert "craft scores 3, and needs 7" in designed.run().failure.detail
    assert designed.read(SCORES)["scores"]["craft"] == 3


@pytest.mark.parametrize(("default", "given"), [("lean", None), ("solo", None), ("full", "lean")])
def test_lean_mode_skips_design(designed, default, given):
    designed.manifest(execution={"default_mode": default})
    designed.contract(design_checks={"craft": 7}, **A_FILE)
    evaluation = designed.run(given)
    assert (evaluation.verdict, outcome(evaluation, "design").status) == ("PASS", "SKIP")


def test_design_without_a_browser_is_an_infrastructure_failure(designed):
    designed.write(SCORES, critique())
    designed.configure(browser="no-such-browser")
    assert failing_layer(designed.run()) == "infrastructure"
