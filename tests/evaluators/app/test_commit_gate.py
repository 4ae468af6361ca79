"""A PASS is about today's code, and is one that the harness will let anybody commit."""

import json
import os
import shutil
import time

import pytest

from loopjudge.evaluators.app.read.project import COMMIT_GATE, MATRIX, MATRIX_GATE
from tests.evaluators.app.harness import A_FILE, REPORT, SECURITY, failing_layer, get

EXECUTED = {"status": "executed", "evidence_path": REPORT}


def plan(site, *checks, status=404):
    row = {"id": "VM-1", "required_layers": ["api"], "checks": checks}
    other = {"id": "VM-9", "group": "B", "required_layers": ["api"], "checks": [{"layer": "api"}]}
    site.write(MATRIX, {"requirements": [row, other]})
    site.contract(api_checks=[get("/gone", status, method="POST", matrix_ids=["VM-1"])])


@pytest.mark.parametrize(
    ("planned", "entered"),
    [
        ([], [{"id": "VM-1-api", "layer": "api", **EXECUTED}]),
        ([{"layer": "api"}, {"layer": "unit"}], [{"layer": "api", **EXECUTED}, {"layer": "unit"}]),
        (
            [{"layer": "api", "status": "planned", "evidencePath": "gone.txt"}],
            [{"layer": "api", "status": "executed", "evidencePath": REPORT}],
        ),
    ],
)
def test_a_pass_enters_what_ran_in_the_matrix(site, planned, entered):
    plan(site, *planned)
    assert site.run().verdict == "PASS"
    ours, theirs = site.read(MATRIX)["requirements"]
    assert (ours["checks"], theirs["checks"]) == (entered, [{"layer": "api"}])


def test_a_failure_leaves_the_matrix_and_is_handed_to_the_generator(site):
    plan(site, {"layer": "api"}, status=200)
    before = site.read(MATRIX)
    site.run()
    site.run()
    assert site.read(MATRIX) == before
    failure = site.read("specs/reviews/eval-failures-002.json")["failure"]
    assert (failure["layer"], failure["check"]) == ("api", "check")


@pytest.mark.skipif(not shutil.which("node"), reason="the gate needs Node.js")
@pytest.mark.parametrize(
    ("code", "layer"), [("missing_trace", "evidence"), ("missing_executed_evidence", None)]
)
def test_what_the_projects_gate_would_still_refuse_is_a_failure(site, code, layer):
    plan(site, {"layer": "api"})
    verdict = json.dumps({"failures": [{"code": code, "matrix_id": "VM-1"}]})
    site.write(MATRIX_GATE, f"module.exports = {{ runGate: () => ({verdict}) }};")
    assert failing_layer(site.run()) == layer


def test_the_gate_needs_a_security_verdict_although_the_contract_does_not(site):
    site.contract(security_checks={"required": False}, **A_FILE)
    (site.root / SECURITY).unlink()
    assert failing_layer(site.run()) is None
    site.write(COMMIT_GATE, "")
    assert failing_layer(site.run()) == "security"


@pytest.mark.parametrize(
    ("name", "layer"),
    [
        *((name, "security") for name in ("src/auth.ts", "Dockerfile", "templates/login.html")),
        *((name, None) for name in ("shop.db", "orders.json", "dist/app.js", "README.md")),
    ],
)
def test_a_security_verdict_must_be_newer_than_the_code(site, name, layer):
    os.utime(site.root / SECURITY, (time.time() - 60,) * 2)
    site.write(name, "")
    assert failing_layer(site.run()) == layer


def test_a_secret_in_the_servers_log_or_answer_is_masked(site, app):
    site.write("backend/.env", "STRIPE=sk-made-up-0123456789")
    site.write("server.log", "cannot reach postgres://shop:short@db/shop\n")
    site.configure(log_file="server.log")
    app.routes["GET /pay"] = (500, {"error": "bad key sk-made-up-0123456789"})
    site.contract(api_checks=[get("/pay")])
    site.run()
    written = "".join(path.read_text("utf-8") for path in site.root.glob("specs/reviews/*"))
    assert ("bad key ***" in written, "shop:***@db" in written) == (True, True)
    assert ("made-up" in written, ":short@" in written) == (False, False)
