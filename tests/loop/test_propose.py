import os

import pytest

from loopjudge.loop.commands.propose.checks import propose_checks
from tests.conftest import project

__all__ = ["project"]  # A project with files, where the other tests here have only the loop.

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the commands are spelt for POSIX")

PROGRAMS = "make go npm npx pnpm jest pytest python uv cargo sh"
SCRIPT = '{"scripts": {"test": "jest"}}'
UNITTEST = "import unittest\n\nclass T(unittest.TestCase):\n    def test_a(self): ...\n"
VITE_SCRIPTS = '"typecheck": "tsc --noEmit", "build": "tsc -b && vite build"'
VITE_SETTINGS = '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}'
VENV = {".venv/bin/python": "", ".venv/lib/python3.11/site-packages/pytest/__init__.py": ""}


@pytest.fixture
def propose(project, tmp_path, monkeypatch):
    def propose(files, installed=PROGRAMS):
        (tmp_path / "bin").mkdir(exist_ok=True)
        for name in installed.split():
            (tmp_path / "bin" / name).touch(0o755)
        project.write(files)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        return propose_checks(project.root)

    return propose


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, None),
        ({"Makefile": "test: build\n\tpytest", "package.json": SCRIPT}, "make test"),
        ({"Makefile": "test := 1\n", "go.mod": ""}, "go test -v ./..."),
        ({"package.json": "\ufeff" + SCRIPT}, "npm test"),
        ({"package.json": SCRIPT, "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": SCRIPT.replace("jest", "echo no test specified")}, None),
        ({"package.json": "[1", "tests/test_a.py": ""}, "pytest"),
        (
            {"package.json/x": "", "pytest.ini": "", "uv.lock": 'name = "pytest"'},
            "uv run python -m pytest",
        ),
        ({"pyproject.toml": "[tool.pytest]", **VENV}, ".venv/bin/python -m pytest"),
        ({"manage.py": "", "shop/tests/a.py": ""}, "python manage.py test"),
        ({"Cargo.toml": "", "tests/a.rs": ""}, "cargo test --no-fail-fast"),
        (
            {"Cargo.toml": "[workspace]\n", "crates/a/Cargo.toml": ""},
            "cargo test --workspace --no-fail-fast",
        ),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw -B test"),
        ({"test.sh": ""}, "sh test.sh"),
    ],
)
def test_the_command_follows_from_the_files(propose, files, command):
    assert propose(files) == ({"test": command} if command else {})


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"test_a.py": UNITTEST}, "python3 -m unittest"),
        ({"tests/test_a.py": UNITTEST}, "python3 -m unittest discover -s tests"),
        ({"test_a.py": UNITTEST + "def test_b(): ...\n"}, None),
        ({"pyproject.toml": "[tool.pytest]", ".venv/bin/python": ""}, None),
        ({"package.json": SCRIPT}, None),
        ({"package.json": SCRIPT, "bun.lock": "", "node_modules/.bin/jest": ""}, "npm test"),
        ({"go.mod": ""}, None),
    ],
)
def test_no_command_is_proposed_that_cannot_start(propose, files, command):
    assert propose(files, installed="python3 npm").get("test") == command


@pytest.mark.parametrize(
    ("scripts", "files", "other"),
    [
        ('"typecheck": "tsc", "build": "tsc"', {}, {"types": "npm run typecheck"}),
        ('"build": "tsc"', {"tsconfig.json": "{}"}, {"types": "npx tsc --noEmit"}),
        ('"build": "tsc"', {"tsconfig.json": '{"references": []}'}, {"build": "npm run build"}),
        ('"build": "next build"', {}, {}),
        ('"build": "npm run clean && tsc", "clean": "rimraf dist"', {}, {}),
        ('"build": "npm run clean && tsc", "clean": "sh x"', {}, {"build": "npm run build"}),
        (VITE_SCRIPTS, {"tsconfig.json": VITE_SETTINGS}, {"types": "npx tsc -b"}),
        (VITE_SCRIPTS, {"tsconfig.json": '{"files": ["a.ts"]}'}, {"types": "npm run typecheck"}),
    ],
)
def test_the_type_check_is_proposed_or_else_the_build(propose, scripts, files, other):
    package = f'{{"scripts": {{"test": "jest", {scripts}}}}}'
    files = {"package.json": package, "node_modules/.bin/tsc": "", **files}
    assert propose(files) == {"test": "npm test", **other}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("recipe", "command"),
    [
        ("cd api && npm run test", "cd web && npm test"),
        ("@deno task test", "cd web && npm test"),
        ("cd api && npm ci && npm run test", "make test"),
        ("$(DENO) task test", "make test"),
        ("go test ./...", "make test"),
    ],
)
def test_a_target_is_proposed_only_if_all_its_steps_can_start(propose, recipe, command, line_end):
    makefile = (
        f"test: test-web test-api\ntest-web:\n\tcd web && npm test\n\ntest-api:\n\t{recipe}\n"
    )
    files = {
        "Makefile": makefile.replace("\n", line_end),
        "web/package.json": SCRIPT,
        "api/package.json": SCRIPT.replace("jest", "vitest"),
    }
    assert propose(files) == {"test": command}


@pytest.mark.parametrize(
    ("script", "lock", "command"),
    [
        ("vitest", "package-lock.json", "npm test -- --run"),
        ("go generate && vitest --coverage", "pnpm-lock.yaml", "pnpm test --run"),
        ("react-scripts test", "package-lock.json", "npm test -- --watchAll=false"),
        ("ng test", "package-lock.json", "npm test -- --watch=false"),
        ("vitest run -c vitest.config.ts", "package-lock.json", "npm test"),
        ("vitest --run", "package-lock.json", "npm test"),
        ("ng test --watch=false", "package-lock.json", "npm test"),
        ("CI=true react-scripts test", "package-lock.json", "npm test"),
        ("vitest run && jest", "package-lock.json", "npm test"),
    ],
)
def test_a_runner_that_would_wait_for_changes_is_told_to_run_once(propose, script, lock, command):
    files = {"package.json": SCRIPT.replace("jest", script), lock: ""}
    assert propose(files, f"{PROGRAMS} vitest react-scripts ng") == {"test": command}


def test_each_suite_of_a_monorepo_is_proposed_but_not_one_that_needs_a_browser(propose):
    files = {
        "package.json": '{"scripts": {"test": "npm test -w frontend"}}',
        "frontend/package.json": '{"scripts": {"test": "npx cypress run", "build": "npx vite"}}',
        "backend/pyproject.toml": "[tool.pytest]\n[tool.mypy]\nstrict = true\n",
        "backend/scripts/lint.sh": "mypy app\n",
        "backend/tests/test_a.py": "",
        ".venv/lib/python3.11/site-packages/mypy/__init__.py": "",
        "services/mail/go.mod": "",
        "examples/go.mod": "",
    }
    assert propose(files | VENV) == {
        "test": "cd backend && ../.venv/bin/python -m pytest",
        "mail": "cd services/mail && go test -v ./...",
        "backend-types": "cd backend && ../.venv/bin/python -m mypy app",
        "frontend-build": "cd frontend && npm run build",
    }
