"""Running today's tests in the workspace: the changed test files alone, or all of them."""

import posixpath
import re
import time
from functools import cached_property
from typing import Literal, NamedTuple

from loopjudge.change.code import CodeChange
from loopjudge.checks.models import Observation
from loopjudge.project.classify.protected import holds_tests
from loopjudge.project.edits import Edits
from loopjudge.runners.result import TestRun
from loopjudge.sandbox.workspace import Result, Workspace

Scope = Literal["changed", "all"]


class Control(NamedTuple):
    """A run on code that behaves as today's does, with which other runs are compared."""

    result: Result
    seconds: float
    problem: str | None

    @property
    def failures(self) -> set[str]:
        """Tests that fail in any copy, and so show nothing."""
        return set(self.result.tests.failed_tests)

    def differs_from(self, result: Result) -> bool:
        """A known runner's exit code is ignored: a coverage floor fails any run of a few tests."""
        tests, ours = result.tests, self.result.tests
        if ours.runner is None:
            return not result.passed
        return tests.outcome != ours.outcome or not self.failures.issuperset(tests.failed_tests)


class Suite:
    def __init__(self, code: CodeChange, seen: Observation, workspace: Workspace) -> None:
        self._code, self._seen, self._workspace = code, seen, workspace
        self._controls: dict[Scope, Control] = {}

    @property
    def scopes(self) -> list[Scope]:
        """The cheaper one first, unless it is known not to work."""
        known = self._controls.get("changed")
        return ["changed", "all"] if self._left_out and not (known and known.problem) else ["all"]

    def run(self, label: str, scope: Scope, edits: Edits, seconds: float | None = None) -> Result:
        if scope == "changed":
            label, edits = f"{label}, changed tests", dict.fromkeys(self._left_out) | edits
        return self._workspace.test(label, edits, limit_seconds=seconds)

    def control(self, scope: Scope) -> Control:
        known = self._controls.get(scope)
        return known or self.run_control("test in today's form, to compare", scope, {})

    def run_control(self, label: str, scope: Scope, edits: Edits) -> Control:
        """`edits` must leave the code's behaviour as it is."""
        began = time.monotonic()
        result = self.run(label, scope, edits)
        if scope == "all" and not (result.passed or result.timed_out) and self._workspace.widen():
            return self.run_control(label, scope, edits)
        control = Control(result, time.monotonic() - began, self._problem(result, scope))
        self._controls[scope] = control
        return control

    def _problem(self, result: Result, scope: Scope) -> str | None:
        tests, real = result.tests, self._seen.tests or TestRun()
        if result.problem:
            return result.problem
        if result.passed or tests.outcome == "green":
            return None
        ran_all = scope == "all" and tests.executed and tests.executed >= (real.executed or 0)
        if ran_all and tests.passed and tests.failed_tests and not tests.load_errors:
            return None
        cause = tests.first_error or (result.check and result.check.error) or "it gives no result"
        return f"the test command does not work in a copy of the project ({cause})"

    @cached_property
    def _left_out(self) -> list[str]:
        """Leaving the other test files out of the copy selects the changed ones for any runner."""
        changes = self._code.changes
        kept = {
            new.path
            for old, new in self._code.tests
            if new and not (old and old.test.tokens == new.test.tokens)
        }
        kept |= {path for path in changes.paths if holds_tests(path) and path in changes.today}
        if not kept:
            return []
        # A Go package's test files share their helpers.
        packages = {posixpath.dirname(path) for path in kept if path.endswith(".go")}
        text = b" ".join(changes.new(path) or b"" for path in kept).decode(errors="replace")
        mentioned = set(re.findall(r"[\w-]+", f"{text} {changes.test_command}"))
        return [
            path
            for path in changes.today
            if holds_tests(path)
            and path not in kept
            and posixpath.dirname(path) not in packages
            and posixpath.splitext(posixpath.basename(path))[0] not in mentioned
        ]
