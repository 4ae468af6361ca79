"""What real projects do to the checks: products, cleaning, secrets, caches and watchers."""

import json
import os
import shutil
import time

import pytest

from loopjudge.errors import LoopjudgeError
from loopjudge.project.tree.listing import fingerprint, list_files
from loopjudge.runners.read import parse_log
from loopjudge.system.secrets import Secrets
from tests.real_project import PYTHON
from tests.support import loopjudge

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the checks are POSIX shell commands")
LOOP, T = ".self-evolving-loop", "test_app.py"
UNITTEST = f"{PYTHON} -S -m unittest"
TESTS = """import os, unittest, app
class Test(unittest.TestCase):
    def test_mul(self): assert app.mul(2, 3) == 6
"""


@pytest.fixture
def app(project):
    project.write({"app.py": "mul = lambda a, b: a + b\n", T: TESTS})
    project.commit()
    return project


def code_of(project, seen):
    return set(list_files(project.root, seen.generated)) - {"app.py", T}


@pytest.mark.parametrize("folder", ["data", "build", "tests/snapshots"])
def test_a_tracked_file_is_code_in_a_folder_that_the_checks_made(app, folder):
    app.configure(f"mkdir -p {folder}/cache; date +%N | tee {folder}/stamp > {folder}/cache/a")
    generated = app.check().generated
    app.write({f"{folder}/loader.py": "", f"{folder}/rates.json": "{}"})
    app.git("add", f"{folder}/loader.py", f"{folder}/rates.json")
    for _ in range(2):
        seen = app.check(generated)
        generated = seen.generated
        assert code_of(app, seen) == {f"{folder}/loader.py", f"{folder}/rates.json"}
        assert seen.unstable == []


def test_committed_products_stay_out_if_every_run_writes_them(app):
    always = "date +%N | tee when out/a.xml > build/stamp.py"
    app.configure(f"mkdir -p out build; test -e lock || echo 1 > lock; {always}")
    first = app.check()
    app.commit()
    assert fingerprint(app.root, first.generated) == first.code
    second = app.check(first.generated)
    assert (code_of(app, second), second.unstable) == ({"lock"}, [])
    assert app.check(second.generated).code == second.code


@pytest.mark.parametrize("how", ["edited", "removed"])
@pytest.mark.needs_sandbox
def test_a_committed_snapshot_is_protected_though_the_checks_recorded_it(app, how):
    saved = "tests/snapshots/mul.txt"
    record = f"test -e {saved} || {{ mkdir -p tests/snapshots; cp answer {saved}; }}"
    app.write({"answer": "6", "ci.sh": f"{record}; cmp answer {saved} && echo OK"})
    app.open_run("sh ci.sh")
    app.write({"answer": "5"})
    app.commit()
    assert loopjudge("start", "--force", cwd=app.root).returncode == 0
    app.write({saved: "5" if how == "edited" else None, "README": "done"})
    verdict, findings = app.verify()
    assert (verdict, "test_weakened" in findings) == ("FIX", True)
    app.write({saved: "6", "answer": "6"})
    assert app.verify()[0] == "SHIP"


@pytest.mark.parametrize("marker", ["CACHEDIR.TAG", "pyvenv.cfg"])
def test_an_untracked_marker_hides_no_edit_to_a_tracked_file(app, marker):
    app.write({"tests/test_a.py": "1", "tests/fixtures/junit.xml": "1", "junit.xml": "1"})
    app.commit()
    before = list_files(app.root)
    app.write({f"tests/{marker}": "", "tests/test_a.py": "2"})
    assert list_files(app.root)["tests/test_a.py"] != before["tests/test_a.py"]
    assert ("tests/fixtures/junit.xml" in before, "junit.xml" in before) == (True, False)


def test_stale_bytecode_is_removed_unless_it_is_tracked(app):
    names = ["__pycache__/app.cpython-39.pyc", "__pycache__/app.cpython-38.pyc"]
    app.write(dict.fromkeys(names, "x"))
    app.git("add", "-f", names[0])
    app.replace("app.py", "+", "*")
    app.configure("true")
    app.check()
    assert [(app.root / name).exists() for name in names] == [True, False]


@pytest.mark.needs_sandbox
def test_a_test_command_that_cleans_loses_neither_the_run_nor_the_baseline(app):
    app.open_run(f"git clean -fdxq && {UNITTEST}", "[rule]\nmax_iterations = 5")
    app.replace(T, "== 6", "== 5")
    assert "test_weakened" in app.verify()[1]
    app.replace(T, "== 5", "== 3 + 3")
    app.replace("app.py", "+", "*")
    assert app.verify()[0] == "SHIP"
    assert app.verify()[0] == "SHIP"
    assert len((app.root / LOOP / "history/decision-log.jsonl").read_text().splitlines()) == 3
    assert app.git("status", "--porcelain", LOOP) == ""


def test_a_test_command_that_cleans_does_not_lose_the_loops_report(app):
    config = f"[checks]\ntest = {json.dumps(f'git clean -fdxq; {UNITTEST}')}"
    report = json.dumps({"timestamp": time.time(), "score": 95, "failed_criteria": []})
    app.write({f"{LOOP}/config.toml": config, f"{LOOP}/reports/validation.json": report})
    assert [loopjudge("decide", "--once", cwd=app.root).returncode for _ in range(2)] == [10, 10]
    assert len((app.root / LOOP / "history/decision-log.jsonl").read_text().splitlines()) == 1


SECRET = "made-up/key+1234567890abcdef"


@pytest.mark.parametrize("name", ["SHOP_API_KEY", "npm_token", "PGPASSWORD", "CLIENT_SECRET_2"])
def test_a_secret_that_a_check_prints_is_in_nothing_that_we_write(app, name):
    leak = f"self.fail(f\"{{'x' * n}} {{os.environ['{name}']}}\")"
    cases = "".join(f"    def test_{n}(self, n={n}): {leak}\n" for n in (1, 265))
    app.write({T: TESTS + cases, "lint.sh": f'echo "a.py:1:1: E1 bad ${name}"; exit 1'})
    app.write({f"{LOOP}/config.toml": f"[checks]\ntest = '''{UNITTEST}'''\nlint = 'sh lint.sh'"})
    for command in ("start", "verify"):
        done = loopjudge(command, cwd=app.root, env={name: SECRET})
        assert SECRET[:10] not in done.stdout + done.stderr
    written = [path for path in (app.root / LOOP).rglob("*") if path.is_file()]
    assert [path.name for path in written if SECRET[:10].encode() in path.read_bytes()] == []
    assert (done.returncode, "x ***" in app.log.read_text()) == (10, True)


def test_a_secret_is_masked_as_python_quotes_it(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", secret := 'made"up\\word-123')
    assert Secrets().mask(f"{secret!r} {repr(secret)!r}") == """'***' '\\'***\\''"""


def test_masking_changes_no_result_and_spares_what_is_no_secret(app, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "Ran 1 test")
    monkeypatch.setenv("ADMIN_PASSWORD", "password")
    monkeypatch.setenv("SHORT_KEY", "assert")
    monkeypatch.setenv("KEYBOARD", "AssertionError")
    app.replace(T, "test_mul", "test_password")
    app.configure(UNITTEST)
    tests = app.check().tests
    assert (tests.executed, tests.errors) == (1, {"test_app.Test.test_password": "AssertionError"})
    assert "Ran 1 test" not in app.log.read_text()
    assert parse_log("FAIL: password: no").failed_tests == ["***"]


NODE = {
    ".gitignore": "node_modules\n.turbo\n.nx\n",
    "package.json": '{"name": "shop", "packageManager": "npm@10.0.0", "workspaces": ["web"]}',
    "package-lock.json": '{"name": "shop", "lockfileVersion": 3, "packages": {}}',
    "turbo.json": '{"tasks": {"test": {}}}',
    "nx.json": '{"targetDefaults": {"test": {"cache": true, "inputs": ["{projectRoot}/**/*"]}}}',
    "price.js": "exports.net = 1;",
    "web/package.json": '{"name": "web", "version": "1.0.0", "scripts": {"test": "node --test"}}',
    "web/a.test.js": "require('node:test')('net', () => "
    "require('node:assert').equal(require('../price').net, 1));",
}


@pytest.mark.parametrize("command", ["turbo run test --no-update-notifier", "nx run-many -t test"])
def test_a_task_cache_replays_nothing(project, monkeypatch, command):
    if not (program := shutil.which(command.split()[0])):
        pytest.skip(f"needs {command.split()[0]}")
    for name, value in {"TURBO_TELEMETRY_DISABLED": "1", "NX_DAEMON": "false"}.items():
        monkeypatch.setenv(name, value)
    project.write(NODE)
    (project.root / "node_modules").symlink_to(os.path.dirname(os.path.dirname(program)))
    project.commit()
    uncached = f"env -u TURBO_FORCE -u NX_SKIP_NX_CACHE {command}"
    project.configure(uncached)
    assert project.check().tests.passed == 1
    project.replace("price.js", "1", "2")
    assert not project.check().is_green
    project.configure(command)
    assert project.check().tests.failed == 1


@pytest.mark.parametrize(
    "line",
    [
        "Cached:    1 cached, 1 total",
        "Nx read the output from the cache instead of running the command for 1 out of 1 tasks.",
    ],
)
def test_a_replay_that_could_not_be_switched_off_is_no_run(app, line):
    app.replace("app.py", "+", "*")
    app.configure(f"{UNITTEST}; echo '{line}'")
    seen = app.check()
    assert (seen.tests.outcome, "cache" in seen.test.error) == ("incomplete", True)
    app.configure(f"{UNITTEST}; echo 'Cached:    0 cached, 1 total'")
    assert app.check().is_green


@pytest.mark.parametrize(
    "command",
    [
        f"{UNITTEST}; echo 'Waiting for file changes...'; sleep 600",
        f"{UNITTEST}; {PYTHON} -c 'import time; time.sleep(600)' jest --watchAll",
    ],
)
def test_watch_mode_is_named_and_begins_no_run(app, command):
    with pytest.raises(LoopjudgeError, match="watch mode"):
        app.open_run(command)


def test_a_slow_suite_beside_a_compiler_that_watches_is_not_in_watch_mode(app):
    app.replace("app.py", "+", "*")
    compiler = f"{PYTHON} -c 'import time; time.sleep(600)' tsc --watch"
    app.configure(f"{compiler} & {UNITTEST}; sleep 5; {UNITTEST}")
    assert app.check().tests.passed == 2


def test_cmds_exit_code_1_for_a_missing_program_is_a_check_that_did_not_start(app):
    said = "'pytset' is not recognized as an internal or external command,\r\n"
    app.write({"said": said + "operable program or batch file.\r\n"})
    app.configure("cat said; exit 1", {"lint": "cat said; echo a.py:1: bad; exit 1"})
    assert [check.started for check in app.check().checks] == [False, True]


@pytest.mark.skipif(not shutil.which("go"), reason="needs go")
@pytest.mark.parametrize(
    ("body", "outcome", "executed"), [("", "green", 1), ("t.Skip()", "empty", 0)]
)
def test_plain_go_test_is_counted(project, body, outcome, executed):
    test = f'package app\n\nimport "testing"\n\nfunc TestA(t *testing.T) {{ {body} }}\n'
    project.write({"go.mod": "module app\n\ngo 1.19\n", "app_test.go": test})
    project.configure("go test ./...")
    tests = project.check().tests
    assert (tests.outcome, tests.executed) == (outcome, executed)
