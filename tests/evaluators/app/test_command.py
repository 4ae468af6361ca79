import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from loopjudge.config import parse_config
from loopjudge.config.evaluators import AppSettings
from loopjudge.evaluators.app.layers.browser.steps import ACTIONS
from tests.evaluators.app.harness import REPORT, get
from tests.support import loopjudge, require_fit

PROJECT = Path(__file__).parents[3]
MANUAL = (PROJECT / "docs/evaluators/app.md").read_text("utf-8")


def test_a_pass_exits_0_from_anywhere_in_the_project(site):
    site.contract(api_checks=[get("/none", 404, method="POST")])
    done = loopjudge("eval", "app", "A", "--mode", "LEAN", "--json", cwd=site.root / "specs")
    result = json.loads(done.stdout)
    assert (done.returncode, result["verdict"], result["mode"]) == (0, "PASS", "lean")
    assert result["checks"][1] == {
        "id": "check",
        "layer": "api",
        "status": "PASS",
        "detail": "check: POST /none → 404",
        "evidence": [],
        "matrix_ids": [],
        "by_grader": False,
    }


def test_a_fail_exits_10_and_says_what_failed(site):
    site.contract(api_checks=[get("/none")])
    done = loopjudge("eval", "app", "A", "--dir", site.root)
    assert done.returncode == 10
    assert done.stdout.splitlines() == [
        "Group A: FAIL (2 passed, 1 failed, 1 skipped)",
        "[FAIL] check: GET /none → expected 200, got 404",
        f"Report: {REPORT}",
    ]


def test_with_decide_a_failure_that_recurs_evolves_and_a_pass_ships(site, app):
    site.contract(api_checks=[get("/items", 201, id="add", method="POST")])
    decisions = []
    for status in (500, 404, 201):
        app.routes["POST /items"] = (status, {})
        done = loopjudge("eval", "app", "A", "--decide", "--json", cwd=site.root)
        decision = json.loads(done.stdout)
        decisions.append((done.returncode, decision["decision"], decision["failures"]))
    assert decisions == [(10, "FIX", ["add"]), (11, "EVOLVE", ["add"]), (0, "SHIP", [])]
    assert "VERDICT: PASS" in site.read(REPORT)


@pytest.mark.parametrize(
    ("group", "code", "message"),
    [("B", 3, "B.json: is missing; the groups are A"), ("../features", 1, "is not a group")],
)
def test_without_a_contract_there_is_no_verdict(site, group, code, message):
    done = loopjudge("eval", "app", group, "--dir", site.root)
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr
    assert not (site.root / REPORT).exists()


def test_without_a_manifest_nothing_is_written(tmp_path):
    done = loopjudge("eval", "app", "A", "--dir", tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (3, [])
    assert "project-manifest.json: is missing" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="browsers are also looked for outside PATH")
def test_without_the_extra_browser_checks_fail_and_the_rest_runs(site):
    site.contract(
        api_checks=[get("/none", 404, method="PUT")], accessibility_checks={"required": True}
    )
    site.write("without/sitecustomize.py", "import sys; sys.modules['playwright'] = None")
    env = {"PYTHONPATH": str(site.root / "without"), "PATH": ""}
    for browser, advice in [({}, "is on PATH"), ({"browser": sys.executable}, "`browser` extra")]:
        site.configure(**browser)
        done = loopjudge("eval", "app", "A", "--json", cwd=site.root, env=env)
        result = json.loads(done.stdout)
        assert (done.returncode, result["failure_layer"]) == (10, "infrastructure")
        assert advice in result["failure_reason"]


@pytest.mark.usefixtures("chromium")
def test_the_manuals_example(tmp_path):
    root = shutil.copytree(PROJECT / "examples/app", tmp_path / "app")
    command, shown = re.search(r"```console\n\$ loopjudge (.*?)\n(.*?)```", MANUAL, re.S).groups()
    manifest = root / "project-manifest.json"
    start = [sys.executable, "shop.py", "0"]
    with subprocess.Popen(start, cwd=root, stdout=subprocess.PIPE, text=True) as shop:
        try:
            # A free port, and budgets that a busy machine cannot miss.
            text = manifest.read_text().replace(
                "http://127.0.0.1:8765", shop.stdout.readline()[:-1]
            )
            budgets = {"execution": {"latency_budget_ms": {"read": 60000, "write": 60000}}}
            manifest.write_text(json.dumps(json.loads(text) | budgets))
            done = loopjudge(*shlex.split(command), cwd=root)
        finally:
            shop.kill()
    assert (done.returncode, done.stdout) == (0, shown)
    require_fit("app/feature", json.loads((root / "features.json").read_text())[0])
    for name in ("evaluator-evidence", "perf-baseline"):
        require_fit(f"app/{name}", json.loads((root / f"specs/reviews/{name}.json").read_text()))


def test_the_manual_has_every_setting_and_action():
    settings = parse_config(re.search(r"```toml\n(.*?)```", MANUAL, re.S)[1], "manual").app
    assert settings.model_fields_set == set(AppSettings.model_fields)
    assert [action for action in ACTIONS if f"`{action}`" not in MANUAL] == []
