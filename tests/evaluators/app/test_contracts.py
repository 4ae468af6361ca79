"""Contracts in the shapes that agents give them. Work that was not checked never passes."""

import json
import os

import pytest

from tests.evaluators.app.harness import REPORT, SECURITY, failing_layer, get, outcome
from tests.support import loopjudge

FILE = "src/cart.py"
PROSE = {"required": True, "description": "The cart suite is green."}
GRADER = """
import json, sys
lines = sys.stdin.read().split("\\n")
asked = json.loads(lines[lines.index("DATA") + 1])["criteria"]
answers = [{"id": each["id"], "result": sys.argv[1], "evidence": "Seen."} for each in asked]
print(json.dumps({"criteria": answers}))
"""


def grader(site, answer):
    command = f"{site.program(GRADER)} {answer}"
    # Dated back, so that the security verdict is newer than this program.
    os.utime(site.root / "program.py", (0, 0))
    return command


@pytest.mark.parametrize(
    "checks",
    [
        {"files_must_exist": [FILE]},
        {"structure_checks": {"filesMustExist": FILE}},
        *(
            {"architecture_checks": rules}
            for rules in (
                {"folder_structure": {**PROSE, "files_must_exist": [FILE]}},
                {"folder_structure": {**PROSE, "files": [FILE]}},
                {"required_files": [FILE]},
                {"files_must_exist": {**PROSE, "paths": [FILE], "traces": ["AC 1"]}},
                {"files_must_exist": [{"path": FILE, "description": "The cart"}]},
                {"files_must_exist": {"backend": [FILE], "matrix_ids": ["VM-1"]}},
                {"files_must_exist": {FILE: "The cart"}},
                [{"id": "cart", "files_must_exist": [FILE]}],
                [{"type": "file_exists", "path": FILE}],
                [{"path": FILE, "must_exist": True}],
                [{"file": FILE, "requires": "A class Cart"}],
                [{"file": FILE, "requires": "An enum with OPEN and NOT_PAID"}],
            )
        ),
    ],
)
def test_a_required_file_is_checked_in_any_shape(site, checks):
    site.contract(**checks)
    assert site.run().failure.detail == f"Missing: {FILE}"
    site.write(FILE, "")
    assert site.run(grader=grader(site, "pass")).verdict == "PASS"


@pytest.mark.parametrize("key", ["architecture_checks", "structure_checks"])
def test_a_rule_that_only_lists_files_needs_no_grader(site, key):
    site.write(FILE, "")
    site.contract(**{key: {"files_must_exist": [FILE]}})
    assert site.run().verdict == "PASS"


@pytest.mark.parametrize(
    ("answer", "verdict"), [(None, "FAIL"), ("skipped", "FAIL"), ("fail", "FAIL"), ("pass", "PASS")]
)
@pytest.mark.parametrize(
    "checks", [{"architecture_checks": {"layering": PROSE}}, {"acceptance_criteria": ["It adds"]}]
)
def test_a_required_rule_in_prose_passes_only_by_the_grader(site, checks, answer, verdict):
    site.contract(api_checks=[get("/gone", 404, method="POST")], **checks)
    assert site.run(grader=answer and grader(site, answer)).verdict == verdict
    assert site.read("features.json")[0]["passes"] is (verdict == "PASS")


@pytest.mark.parametrize(
    "checks",
    [
        {"architecture_checks": {"layering": {**PROSE, "required": False}, "notes": "None yet."}},
        {"architecture_checks": {"required": False, "layering": "The UI is thin."}},
        {"unit_test_checks": [{**PROSE, "required": False}]},
    ],
)
def test_a_rule_that_is_not_required_fails_nothing(site, checks):
    site.contract(api_checks=[get("/gone", 404, method="POST")], **checks)
    assert site.run().verdict == "PASS"


def test_a_required_file_may_be_a_pattern(site):
    site.contract(files_must_exist={"steps": {"glob": "db/[id]/*.sql", "note": "At least one"}})
    assert site.run().failure.detail == "Missing: db/[id]/*.sql"
    site.write("db/[id]/first.sql", "")
    assert site.run().verdict == "PASS"


@pytest.mark.parametrize("features", [{"features": [{"id": "F001"}]}, {"features_list": ["F001"]}])
def test_features_may_be_objects_and_checks_may_be_wrapped(site, features):
    wrapped = {"items": [get("/gone", 404, method="POST")], "note": "One only"}
    checks = {"api_checks": wrapped, "playwright_checks": {"items": [], "note": "No pages"}}
    site.write("sprint-contracts/A.json", {**features, **checks})
    assert outcome(site.run(), "check").status == "PASS"
    assert site.read("features.json")[0]["passes"] is True


def test_files_that_are_not_required_are_not_demanded(site):
    rules = {
        "files_must_not_exist": [".env"],
        "layering": {**PROSE, "files": ["src/**"]},
        "folder_structure": "As in the design.",
        "secrets": {"file": ".env", "rule": "must not be committed"},
        "routes": {"type": "exists", "path": "/cart", "present": "A list of items"},
        "docs": {"required": False, "files_must_exist": ["guide.md"]},
    }
    check = get("/gone", 404, method="POST", body={"required_files": ["scan.pdf"]})
    site.contract(api_checks=[check], architecture_checks=rules)
    evaluation = site.run()
    assert not any("Missing" in each.detail for each in evaluation.outcomes)
    assert evaluation.not_judged == list(rules)[:-1]


@pytest.mark.parametrize(
    "checks",
    [
        {"api_checks": []},
        {"architecture_checks": {"unit_tests": PROSE}},
        {"architecture_checks": {"unit_tests": PROSE}, "security_checks": {"required": True}},
        {"unit_test_checks": [PROSE]},
        {"design_checks": {"craft": 7}},
        {"performance_checks": [{"endpoint": "/gone"}]},
    ],
)
def test_a_contract_of_which_no_check_ran_fails(site, checks):
    site.contract(**checks)
    causes = ("No check of the contract ran", "A required check was not made")
    assert site.run("lean").failure.detail.startswith(causes)
    assert site.read("features.json")[0]["passes"] is False


def test_a_contract_that_asks_only_for_the_security_gate_can_pass(site):
    site.contract(security_checks={"required": True})
    assert site.run().verdict == "PASS"


def test_what_was_not_judged_is_said_first(site):
    rules = {"layering": PROSE, "migrations": {**PROSE, "required": False}}
    check = get("/gone", 404, method="POST", description="Leaves no row behind")
    site.contract(api_checks=[check], architecture_checks=rules, unit_test_checks=[PROSE])
    headline = loopjudge("eval", "app", "A", cwd=site.root).stdout.splitlines()[0]
    assert headline.startswith("Group A: FAIL")
    assert headline.endswith("; not judged: layering, unit_test_checks")
    assert site.read(REPORT).partition("## ")[0].split("\n\n")[2:4] == [
        "Not judged: layering, unit_test_checks",
        "Not judged: what only the `description` of 1 API check asks for",
    ]


@pytest.mark.parametrize(
    ("description", "status"),
    [
        ("As a customer; expect 403 FORBIDDEN", "FAIL"),
        ("Another owner -> 404", "FAIL"),
        ("Returns 200, where it used to return 500", "PASS"),
        ("Returns 250 rows; expect 400 ms at most", "PASS"),
    ],
)
def test_a_check_whose_description_wants_another_status_is_no_pass(site, app, description, status):
    app.routes["POST /audit"] = (200, {})
    site.contract(api_checks=[get("/audit", method="POST", description=description)])
    evaluation = site.run()
    assert outcome(evaluation, "check").status == status
    assert evaluation.not_judged == ([] if status == "PASS" else ["check"])


@pytest.mark.parametrize(
    ("key", "bad", "layer", "fault"),
    [
        ("api_checks", {"id": "bad", "note": "Starts at once"}, "api", "path: Field required"),
        ("api_checks", get("/a", "2xx", id="bad"), "api", "expected_status"),
        ("api_checks", get("/a", id="bad", expect_status=201), "api", "contradicts"),
        ("api_checks", get("/a", id="bad", method="GET /"), "api", "is not an HTTP method"),
        ("performance_checks", {"id": "bad"}, "performance", "path: Field required"),
        ("playwright_checks", {"id": "bad", "steps": [7]}, "playwright", "steps.0"),
        ("security_checks", {"id": "bad", "block_severities": "hgh"}, "security", "`hgh`"),
    ],
)
def test_a_malformed_check_fails_alone(site, key, bad, layer, fault):
    checks = {"api_checks": [get("/gone", 404, method="POST")]}
    site.contract(**{**checks, key: [bad, *checks.get(key, [])]})
    evaluation = site.run()
    assert (failing_layer(evaluation), outcome(evaluation, "check").status) == (layer, "PASS")
    assert fault in outcome(evaluation, "bad").detail


@pytest.mark.parametrize(
    "expectation",
    [
        {"expect_status": 200, "expect_body": {"state": "open"}},
        {"expectStatusCode": 200, "expect_body_fields": {"state": "open"}},
        {"expected_status": 200, "expect_body_fields": ["state"]},
        {"expected": {"status": 200, "json": {"state": "open"}}},
        {"expected_status": 200, "expected_body_contains": {"state": "open"}},
        {"expected_status": 200, "expect_body_contains": [7, {"state": "open"}]},
    ],
)
def test_plain_spellings_of_an_expectation_are_checked(site, app, expectation):
    site.contract(api_checks=[{"method": "POST", "path": "/cart", **expectation}])
    app.routes["POST /cart"] = (200, {"id": 7, "state": "open"})
    assert site.run().verdict == "PASS"
    app.routes["POST /cart"] = (200, {"id": 7, "was": "open"})
    assert failing_layer(site.run()) == "api"


@pytest.mark.parametrize("key", ["expect_header", "expect_response_header"])
def test_plain_spellings_of_a_header_are_checked(site, app, key):
    site.contract(api_checks=[get("/cart", method="POST", **{key: {"X-Cart": "7"}})])
    app.routes["POST /cart"] = (200, {}, {"X-Cart": "7"})
    assert site.run().verdict == "PASS"
    app.routes["POST /cart"] = (200, {}, {"X-Cart": "8"})
    assert failing_layer(site.run()) == "api"


def test_a_key_that_is_not_read_is_named_at_the_top_of_the_report(site):
    timed = {"endpoint": "/health", "p99_ms": 5}
    site.contract(api_checks=[get("/health", min_rows=3)], performance_checks=[timed])
    site.run()
    top = site.read(REPORT).partition("##")[0].replace("\\", "")
    assert "performance checks: min_rows, p99_ms\n" in top


@pytest.mark.parametrize("argument", ["C", "group-C"])
def test_the_group_is_the_one_that_the_contract_names(site, argument):
    check = get("/gone", 404, method="POST", matrix_ids=["VM-1"])
    site.write("sprint-contracts/group-C.json", {"group": "C", "api_checks": [check]})
    site.write(SECURITY, {"pass": True, "group": "C"})
    row = {"id": "VM-1", "group": "C", "required_layers": ["api"]}
    site.write("specs/test_artefacts/verification-matrix.json", {"requirements": [row]})
    done = loopjudge("eval", "app", argument, "--json", cwd=site.root)
    assert (done.returncode, json.loads(done.stdout)["group"]) == (0, "C")


@pytest.mark.parametrize(("written", "layer"), [(900, "security"), (999.5, None), (1100, None)])
def test_a_security_verdict_older_than_the_contract_is_missing(site, written, layer):
    os.utime(site.root / "sprint-contracts/A.json", (1000, 1000))
    os.utime(site.root / SECURITY, (written, written))
    assert failing_layer(site.run()) == layer
