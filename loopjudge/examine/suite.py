"""Running today's tests in the sandbox: the files that bear on the change, or all of them."""

import posixpath
import re
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Literal

from loopjudge.change.code import CodeChange
from loopjudge.change.importers import find_importing_tests
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.markers import outermost_tests
from loopjudge.examine.old_source import edits_for_old_source
from loopjudge.findings.cures import Obstacle
from loopjudge.languages.models import Source
from loopjudge.languages.names import files_like, language_of
from loopjudge.project.classify.documentation import is_documentation
from loopjudge.project.classify.protected import holds_tests
from loopjudge.project.edits import Edits
from loopjudge.runners.ids import is_in_unit
from loopjudge.sandbox.results import Control, Result
from loopjudge.sandbox.runs import Sandbox

# The test files that changed; those and the ones that import edited code; every one.
Scope = Literal["changed", "near", "all"]

_NOT_KEPT = Obstacle("some of the baseline's files were not kept")
_MAX_TESTS_TRACED, _MAX_CHANGED_TRACED, _MAX_OTHERS_TRACED = 200, 100, 20
# Broken code may never end. It gets this much longer than the unaltered code took.
_TIMES_AS_LONG, _SLACK_SECONDS = 3, 10


def limit_seconds(control: Control, times_the_tests: float = 1) -> float:
    return _TIMES_AS_LONG * control.seconds * times_the_tests + _SLACK_SECONDS


class Suite:
    def __init__(self, code: CodeChange, sandbox: Sandbox) -> None:
        self._code, self._sandbox = code, sandbox
        self._controls: dict[Scope, Control] = {}
        self._can_narrow = True
        self.on_old_source: dict[Scope, Result] = {}

    @property
    def scopes(self) -> list[Scope]:
        """The cheaper one first, unless it is known not to work."""
        known = self._controls.get("near")
        if not self._near_leaves_out or (known and known.obstacle):
            return ["all"]
        return ["near", "all"]

    def scope_of(self, failures: Iterable[str]) -> Scope:
        """The cheapest that holds these old tests."""
        old = [old for old, _ in self._code.tests if old and old.path in self._changed]
        return self.scopes[0] if all(find_test(name, old) for name in failures) else "all"

    @property
    def is_out_of_reach(self) -> bool:
        """Only old functions were edited, no test has changed, and none imports their files."""
        return not (self._near or self._has_new_functions)

    def run(self, label: str, scope: Scope, edits: Edits, seconds: float | None = None) -> Result:
        if scope == "changed":
            return self.run_files(label, self._changed, edits, seconds)
        return self._sandbox.test(*self._within(scope, label, edits), seconds)

    def run_files(
        self, label: str, paths: Collection[str], edits: Edits, seconds: float | None = None
    ) -> Result:
        """Some of the near files. If the command cannot do without the rest, it gets them."""
        scope, left_out = self.scopes[0], self._all_but(paths)
        is_fewer = left_out and left_out != self._near_leaves_out
        if is_fewer and self._can_narrow and (scope == "near" or not self._near_leaves_out):
            result = self._sandbox.test(_some(label), dict.fromkeys(left_out) | edits, seconds)
            units = result.tests.load_errors
            did_not_build = any(is_in_unit(path, unit) for unit in units for path in paths)
            if result.passed or result.obstacle or result.tests.executed or did_not_build:
                return result
            self._can_narrow = False
        return self.run(label, scope, edits, seconds)

    def run_affected(self, label: str, edits: Edits) -> Result | None:
        """The changed test files, and those that import changed source.

        None unless that leaves some out, and all else that changed is documentation.
        """
        code = self._code
        paths = [p for p in code.changes.paths if not (holds_tests(p) or is_documentation(p))]
        if not all(language_of(path) and not code.is_test(path) for path in paths):
            return None
        left_out = self._all_but(self._changed | find_importing_tests(code, paths))
        return (
            self._sandbox.test(_some(label), dict.fromkeys(left_out) | edits) if left_out else None
        )

    def run_on_old_source(self, scope: Scope) -> Result:
        if scope not in self.on_old_source:
            edits = edits_for_old_source(self._code)
            if edits is None:
                self.on_old_source[scope] = Result.prevented(_NOT_KEPT)
            else:
                self.on_old_source[scope] = self.run("today's tests on the old code", scope, edits)
        return self.on_old_source[scope]

    def control(self, scope: Scope) -> Control:
        scope = scope if scope == "all" else self.scopes[0]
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
    def traced(self) -> list[Source]:
        """The test files whose tests we tell apart. An old test says nothing of an edit."""
        code = self._code
        named = {name for located in code.changed_tests for name in located.test.names}
        unnamed = {
            changed.source.path
            for changed in code.functions
            if changed.is_new and changed.function.name not in named
        }
        others = find_importing_tests(code, unnamed).union(unnamed) - self._changed
        if self._near_leaves_out:
            others &= self._near | unnamed
        paths = sorted(self._changed)[:_MAX_CHANGED_TRACED] + sorted(others)[:_MAX_OTHERS_TRACED]
        sources = (code.parsed(path) for path in paths if language_of(path))
        return [source for source in sources if source.tests]

    def tests_in(self, paths: Iterable[str]) -> list[Located]:
        return [test for path in paths for test in outermost_tests(self._code.parsed(path))]

    def _within(self, scope: Scope, label: str, edits: Edits) -> tuple[str, Edits]:
        if scope == "all":
            return label, edits
        return _some(label), dict.fromkeys(self._near_leaves_out) | edits

    @cached_property
    def _has_new_functions(self) -> bool:
        return any(changed.is_new for changed in self._code.functions)

    @cached_property
    def _changed(self) -> set[str]:
        changes = self._code.changes
        paths = {new.path for new in self._code.changed_tests}
        return paths | {
            path for path in changes.paths if holds_tests(path) and path in changes.today
        }

    @cached_property
    def _near(self) -> set[str]:
        functions = self._code.functions
        edited = {each.source.path for each in functions if each.statements and not each.is_new}
        return self._changed | find_importing_tests(self._code, edited)

    @cached_property
    def _near_leaves_out(self) -> list[str]:
        """New functions that came without tests will need the whole suite to say so."""
        return [] if self._has_new_functions and not self._changed else self._all_but(self._near)

    def _all_but(self, kept: Collection[str]) -> list[str]:
        """Leaving the other test files out selects these, for any runner."""
        changes = self._code.changes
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


def _some(label: str) -> str:
    return f"{label} (some test files)"
