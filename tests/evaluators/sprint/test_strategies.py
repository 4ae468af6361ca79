import json
import os
import shutil
import sys

import pytest

from loopjudge.errors import InputError, LoopjudgeError
from loopjudge.evaluators.sprint.strategies.run import detect_command
from tests.evaluators.sprint.project import INLINE_PYTHON, PYTHON, criterion, saying

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not on PATH")
SUITE = (
    "import unittest\nclass T(unittest.TestCase):\n    {}\nunittest.main(exit=False, verbosity=2)\n"
)


def run(project, strategy, **evaluator):
    project.configure(strategy, **evaluator)
    return project.again().strategy_results[0]


@pytest.mark.usefixtures("built")
def test_every_strategy_runs_and_only_required_ones_decide(project):
    project.write("lint.py", saying("E501 too long", 1))
    project.configure({"type": "lint", "required": False}, {"type": "build"})
    result = project.evaluate()
    assert [each.result for each in result.strategy_results] == ["fail", "pass", "pass"]
    assert result.strategy_results[0].output == "E501 too long"
    assert result.passed
    project.configure({"type": "lint"}, {"type": "build"})
    assert not project.again().passed


@pytest.mark.parametrize(
    ("script", "result", "said"),
    [
        (SUITE.format("def test_a(self): pass"), "pass", "1 test passed"),
        (SUITE.format("def test_a(self): self.fail()"), "fail", "but its output shows a failure"),
        (SUITE.format("pass"), "fail", "no test was executed"),
        (SUITE.format("def test_a(self): self.skipTest('')"), "fail", "no test was executed"),
        (
            SUITE.format("def test_a(self): pass\n    def test_b(self): __import__('os')._exit(0)"),
            "fail",
            "stops before",
        ),
        (saying("FAIL: login"), "fail", "does not read as a pass"),
        (saying("fine"), "pass", "no test was counted"),
    ],
)
def test_exit_code_0_is_not_enough_for_tests(project, script, result, said):
    project.write("test.py", script)
    found = run(project, {"type": "unit-test"})
    assert (found.result, "exited with 0" in found.details) == (result, True)
    assert said in found.details


@pytest.mark.parametrize(("required", "result"), [(True, "fail"), (False, "skipped")])
@pytest.mark.parametrize(
    "strategy",
    [
        {"type": "typecheck"},
        {"type": "typecheck", "command": f"{INLINE_PYTHON} build.py"},
        {"type": "playwright"},
        {"type": "k6"},
        {"type": "k6", "command": "no-such-program-here run"},
        {"type": "k6", "plugin": "./absent.mjs"},
    ],
)
def test_a_strategy_that_cannot_run_fails_only_if_required(project, strategy, required, result):
    found = run(project, {**strategy, "required": required})
    assert (found.result, found.details[:11]) == (result, "Cannot run:")


def test_a_hanging_command_fails_at_its_timeout(project):
    project.write("build.py", "import time\ntime.sleep(600)")
    found = run(project, {"type": "build", "required": False, "config": {"timeout": 200}})
    assert found.result == "fail"
    assert "timed out after 0.2 s" in found.details


def test_a_commands_time_limit_is_the_loops(project):
    project.write("build.py", "import time\ntime.sleep(60)\n")
    project.write(".self-evolving-loop/config.toml", "[evidence]\ntimeout_seconds = 0.2\n")
    details = project.evaluate().strategy_results[0].details
    assert "timed out after 0.2 s ([evidence] timeout_seconds)" in details


def test_a_bad_setting_is_refused_before_anything_runs(project):
    project.configure({"type": "build"}, {"type": "lint", "config": {"timeout": "soon"}})
    with pytest.raises(InputError, match=r"bober.config.json: evaluator.strategies.1.config"):
        project.evaluate()


def test_an_inline_command_gets_no_shell(project):
    project.write("echo.py", "import json, sys\nprint(json.dumps(sys.argv[1:]))")
    command = f"{INLINE_PYTHON} echo.py $HOME  *.py && other > made"
    found = run(project, {"type": "custom", "label": "Echo", "command": command})
    assert json.loads(found.output) == ["$HOME", "*.py", "&&", "other", ">", "made"]
    assert (found.strategy, found.result) == ("Echo", "pass")
    assert "`&&` was only an argument" in found.details


def test_an_inline_command_is_split_on_white_space_alone(project):
    project.write("echo.py", "import json, sys\nprint(json.dumps(sys.argv[1:]))")
    found = run(project, {"type": "custom", "command": f"{INLINE_PYTHON} echo.py 'a b' f('x')"})
    assert json.loads(found.output) == ["'a", "b'", "f('x')"]
    assert "its quotes were passed on" in found.details


def test_a_configured_command_gets_a_shell(project):
    project.write("lint.py", saying(code=3))
    commands = {"build": f"{PYTHON} build.py && {PYTHON} lint.py"}
    assert "exited with 3" in run(project, {"type": "build"}, commands=commands).details


def test_long_output_keeps_both_ends(project):
    project.write("build.py", saying("\x1b[31mfirst\n" + "noise\n" * 9000 + "last", 1))
    output = run(project, {"type": "build"}).output
    assert (output[:5], output[-4:], len(output) < 5000) == ("first", "last", True)


@pytest.mark.parametrize(
    ("kind", "name", "content", "command"),
    [
        ("build", "package.json", {"scripts": {"build": "tsc"}}, "npm run build"),
        ("typecheck", "tsconfig.json", {}, "npx tsc --noEmit"),
        ("lint", "eslint.config.mjs", "", "npx eslint ."),
        ("lint", ".eslintrc.json", {}, "npx eslint ."),
        ("unit-test", "package.json", {"devDependencies": {"vitest": "3"}}, "npx vitest run"),
        ("unit-test", "package.json", {"dependencies": {"jest": "29"}}, "npx jest"),
        (
            "playwright",
            "package.json",
            {"dependencies": {"playwright": "1"}},
            "npx playwright test",
        ),
        ("build", "package.json", "{", None),
    ],
)
def test_commands_are_found_in_a_node_project(project, kind, name, content, command):
    assert detect_command(kind, project.root) is None
    project.write(name, content)
    assert detect_command(kind, project.root) == command


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for npx is a shell script")
def test_npx_is_told_to_download_nothing(project, monkeypatch):
    project.write("tsconfig.json", {})
    npx = project.write("bin/npx", '#!/bin/sh\necho "$npm_config_yes $*"\n')
    npx.chmod(0o755)
    monkeypatch.setenv("PATH", str(npx.parent), prepend=os.pathsep)
    assert run(project, {"type": "typecheck"}).output == "false tsc --noEmit"


def plugin(evaluate, can_run="true"):
    return (
        "export default (config) => ({name: 'size', description: '', "
        f"canRun: async () => {can_run}, evaluate: async (context) => {{ {evaluate} }} }});"
    )


@needs_node
@pytest.mark.parametrize(
    ("strategy", "modules"),
    [
        ({"type": "custom", "plugin": "./size.mjs"}, []),
        ({"type": "custom", "plugin": "size"}, ["./size.mjs"]),
        ({"type": "size"}, ["./absent.mjs", "./size.mjs"]),
    ],
)
@pytest.mark.parametrize(("limit", "result"), [(9, "pass"), (3, "fail")])
def test_a_plugin_decides_in_place_of_the_command(project, strategy, modules, limit, result):
    body = "const { title } = context.contract; console.log('noise'); setInterval(() => {}, 99);"
    body += "return {passed: title.length < config.limit, summary: title};"
    project.write("size.mjs", plugin(body))
    strategy = {**strategy, "config": {"limit": limit}, "command": f"{INLINE_PYTHON} build.py"}
    found = run(project, strategy, plugins=modules)
    assert (found.result, found.details) == (result, "The plugin says: Writer")


@needs_node
@pytest.mark.parametrize("body", ["throw new Error('boom')", "return {}", "process.exit(0)"])
def test_a_plugin_that_crashes_gives_no_verdict(project, body):
    project.write("size.mjs", plugin(body))
    before = project.state()
    with pytest.raises(LoopjudgeError, match="gave no verdict"):
        run(project, {"type": "custom", "plugin": "./size.mjs"})
    assert project.state() == before
    optional = {"type": "custom", "plugin": "./size.mjs", "required": False}
    assert run(project, optional).result == "skipped"


@needs_node
def test_a_plugin_may_decline(project):
    project.write("size.mjs", plugin("return {passed: true}", can_run="false"))
    assert run(project, {"type": "custom", "plugin": "./size.mjs"}).result == "fail"


def test_the_command_stands_in_for_a_plugin_that_does_not_load(project):
    project.contract(criterion("k6"))
    found = run(
        project, {"type": "k6", "plugin": "./absent.mjs", "command": f"{INLINE_PYTHON} build.py"}
    )
    assert (found.result, "ran instead of the plugin" in found.details) == ("pass", True)
