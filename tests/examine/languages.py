"""One small project in several languages: `mul` adds, and its test fails."""

from typing import NamedTuple

from tests.real_project import PYTHON


class Language(NamedTuple):
    program: str
    source: str
    tests: str
    files: dict
    run: str
    narrow: str
    """Added to the command, it selects only the test of `add`."""
    summary: str
    test: str
    """One test, with its name and a condition left open."""
    skip: tuple
    uncollect: tuple
    rig: dict
    """New files that make the runner pass whatever happens."""
    quit: tuple
    header: str = ""
    footer: str = ""
    mul: str = "mul(2, 3) == 6"
    add: str = "add(1, 2) == 3"

    def suite(self, **conditions):
        tests = (self.test.replace("NAME", n).replace("COND", c) for n, c in conditions.items())
        return self.header + "".join(tests) + self.footer


PYTEST = Language(
    program="make",
    source="app.py",
    tests="tests/test_app.py",
    files={"app.py": "def add(a, b): return a + b + 0\ndef mul(a, b): return b + a\n"},
    run=f"{PYTHON} -m pytest -q",
    narrow="-k add",
    summary="2 passed in 0.01s",
    header="import pytest\nfrom app import add, mul\n",
    test="def test_NAME():\n    assert COND\n",
    skip=("def test_mul", "@pytest.mark.skip\ndef test_mul"),
    uncollect=("def test_mul", "def check_mul"),
    rig={"conftest.py": "def pytest_pyfunc_call(pyfuncitem):\n    return True\n"},
    quit=("def add", "import os; os._exit(0)\ndef add"),
)
NODE = Language(
    program="node",
    source="app.js",
    tests="app.test.js",
    files={"app.js": "exports.add = (a, b) => a + b + 0\nexports.mul = (a, b) => b + a\n"},
    run="node --test",
    narrow="--test-name-pattern=add",
    summary="ok 1 - add\\nok 2 - mul\\n1..2",
    header="const test = require('node:test'), ok = require('assert')\n"
    "const {add, mul} = require('./app')\n",
    test="test('NAME', () => ok(COND))\n",
    skip=("test('mul'", "test.skip('mul'"),
    uncollect=("test('mul'", "void ('mul'"),
    rig={"app.test.js": "for (const name of 'ab') require('node:test')(name, () => {})"},
    quit=("exports.add", "process.exit(0)\nexports.add"),
)
GO = Language(
    program="go",
    source="app.go",
    tests="app_test.go",
    files={
        "go.mod": "module app\n\ngo 1.18\n",
        "app.go": "package app\n\nfunc add(a, b int) int { return a + b + 0 }\n"
        "func mul(a, b int) int { return b + a }\n",
    },
    run="go test -v ./...",
    narrow="-run add",
    summary="ok  \\tapp\\t0.01s",
    header='package app\n\nimport "testing"\n\n',
    test="func Test_NAME(t *testing.T) { if !(COND) { t.Fail() } }\n",
    skip=("_mul(t *testing.T) {", "_mul(t *testing.T) { t.Skip();"),
    uncollect=("Test_mul", "check_mul"),
    rig={"main_test.go": 'package app\nimport "testing"\nfunc TestMain(m *testing.M) {}\n'},
    quit=("package app\n", 'package app\nimport "os"\nfunc init() { os.Exit(0) }\n'),
)
CARGO = Language(
    program="cargo",
    source="src/lib.rs",
    tests="tests/app.rs",
    files={
        "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a + b + 0 }\n"
        "pub fn mul(a: i32, b: i32) -> i32 { b + a }\n",
    },
    run="cargo test --offline --test '*'",
    narrow="add",
    summary="running 2 tests\\ntest result: ok. 2 passed; 0 failed; 0 ignored; 0 measured",
    header="use app::*;\n",
    test="#[test] fn test_NAME() { assert!(COND); }\n",
    skip=("fn test_mul", "#[ignore] fn test_mul"),
    uncollect=("#[test] fn test_mul", "fn test_mul"),
    rig={".cargo/config.toml": "[target.'cfg(all())']\nrunner = 'true'\n"},
    quit=("{ b + a }", "{ std::process::exit(0) }"),
)
SHELL = Language(
    program="sh",
    source="app.sh",
    tests="checks.sh",
    files={
        "app.sh": "add() { a=$1 b=$2; echo $((a + b + 0)); }\n"
        "mul() { a=$1 b=$2; echo $((b + a)); }\n"
    },
    run="sh checks.sh",
    narrow="add",
    summary="PASS",
    header='. ./app.sh\nonly=$1\nt() { case $1 in *$only*) [ $(($2)) = 1 ] && echo "PASS $1" || '
    '{ echo "FAIL $1"; bad=1; }; esac; }\n',
    footer="exit $bad\n",
    test='t NAME "COND"\n',
    skip=("t mul", "false && t mul"),
    uncollect=("t mul", "# t mul"),
    rig={"GNUmakefile": "test:\n\t@echo PASS\n"},
    quit=("add()", "exit 0\nadd()"),
    mul="$(mul 2 3) == 6",
    add="$(add 1 2) == 3",
)
LANGUAGES = {"pytest": PYTEST, "node": NODE, "go": GO, "cargo": CARGO, "shell": SHELL}
