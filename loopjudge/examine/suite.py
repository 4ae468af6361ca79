"""Running today's tests in the sandbox: the changed test files alone, or all of them."""

import posixpath
import re
from functools import cached_property
from typing import Literal

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import find_test
from loopjudge.examine.old_source import edits_for_old_source
from loopjudge.findings.cures import Obstacle
from loopjudge.languages.models import Source
from loopjudge.languages.names import files_like, language_of
from loopjudge.languages.source import parse_source
from loopjudge.project.classify.protected import holds_tests
from loopjudge.project.edits import Edits
from loopjudge.sandbox.results import Control, Result
from loopjudge.sandbox.runs import Sandbox

Scope = Literal["changed", "all"]

_NOT_KEPT = Obstacle("some of the baseline's files were not kept")
_MAX_TESTS_TRACED, _MAX_FILES_TRACED = 200, 50


class Suite:
    def __init__(self, code: CodeChange, sandbox: Sandbox) -> None:
        self._code, self._sandbox = code, sandbox
        self._controls: dict[Scope, Control] = {}
        self.on_old_source: dict[Scope, Result] = {}

    @property
    def scopes(self) -> list[Scope]:
        """The cheaper one first, unless it is known not to work."""
        known = self._controls.get("changed")
        if not self._left_out or (known and known.obstacle):
            return ["all"]
        return ["changed", "all"]

    def run(self, label: str, scope: Scope, edits: Edits, seconds: float | None = None) -> Result:
        return self._sandbox.test(*self._within(scope, label, edits), seconds)

    def run_on_old_source(self, scope: Scope) -> Result:
        if scope not in self.on_old_source:
            edits = edits_for_old_source(self._code)
            if edits is None:
                self.on_old_source[scope] = Result.prevented(_NOT_KEPT)
            else:
                self.on_old_source[scope] = self.run("today's tests on the old code", scope, edits)
        return self.on_old_source[scope]

    def control(self, scope: Scope) -> Control:
        if scope in self._controls:
            return self._controls[scope]
        if scope == "all":
            return self._sandbox.control()
        return self.run_control("checking that the tests run in the sandbox", scope, {})

    def run_control(self, label: str, scope: Scope, edits: Edits) -> Control:
        """`edits` must leave the code's behaviour as it is."""
        label, edits = self._within(scope, label, edits)
        self._controls[scope] = self._sandbox.run_control(label, edits, is_whole=scope == "all")
        return self._controls[scope]

    def may_hide_a_test_of_the_change(self, control: Control) -> bool:
        """Whether a test that fails or skips in the sandbox may be the one to check new code.

        An unchanged test gets to new code only by way of an old function that was edited.
        """
        if not control.leaves_tests_out:
            return False
        if control.has_unnamed_skips:
            return True
        edits_old_code = any(each.statements and not each.is_new for each in self._code.functions)
        if edits_old_code or len(control.unreliable) > _MAX_TESTS_TRACED:
            return True
        in_changed_files = [new for _, new in self._code.tests if new]
        failing = (find_test(name, in_changed_files) for name in control.unreliable)
        return not self._code.changed_tests.isdisjoint(failing)

    @cached_property
    def test_files(self) -> list[Source]:
        """Those that the first scope runs. Empty if no test has changed, or there are too many."""
        code, left_out = self._code, set(self._left_out)
        paths = [
            path
            for path in code.changes.today
            if language_of(path)
            and (holds_tests(path) or (path in code.new and code.new[path].tests))
            if path not in left_out
        ]
        if not code.changed_tests or len(paths) > _MAX_FILES_TRACED:
            return []
        return [
            code.new.get(path)
            or parse_source(path, code.changes.new(path) or b"", is_test_file=True)
            for path in paths
        ]

    def _within(self, scope: Scope, label: str, edits: Edits) -> tuple[str, Edits]:
        if scope == "all":
            return label, edits
        return f"{label} (changed tests only)", dict.fromkeys(self._left_out) | edits

    @cached_property
    def _left_out(self) -> list[str]:
        """Leaving the other test files out selects the changed ones, for any runner."""
        changes = self._code.changes
        kept = {new.path for new in self._code.changed_tests}
        kept |= {path for path in changes.paths if holds_tests(path) and path in changes.today}
        if not kept:
            return []
        # A Go package's test files share their helpers.
        packages = {
            posixpath.dirname(path) for path in kept if files_like(path).are_compiled_by_folder
        }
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
