"""Running one file of the exam with the project's own commands, whatever the runner.

No log names every test that passed. So the file runs alone, and what it showed is the difference
from a run without it.
"""

import posixpath
import re
from functools import cached_property
from typing import NamedTuple

from loopjudge.change.changeset import ChangeSet
from loopjudge.exam.store import Contents
from loopjudge.findings.cures import Obstacle
from loopjudge.languages.names import files_like, language_of
from loopjudge.languages.source import parse_source
from loopjudge.project.classify.protected import holds_tests
from loopjudge.project.edits import SPOILT, Edits, Version
from loopjudge.project.tree.blobs import EXECUTABLE, REGULAR
from loopjudge.sandbox import obstacles
from loopjudge.sandbox.results import Result
from loopjudge.sandbox.runs import Sandbox

_NOT_FOUND = Obstacle("the project's test command ran none of its tests")
# No change to the project could make such a Go file compile.
_GO_REFUSES = re.compile(r"(?:imported|declared) and not used")
_GO_DECLARES = re.compile(r"(?m)^(?:func|type|var|const) (\w+)")


class Shown(NamedTuple):
    result: Result
    failures: dict[str, str | None]
    """Each failed test, with its first error."""
    passed: int | None = 0
    output: str = ""


class Runs:
    """Runs on one version of the code: today's files with the edits `code`."""

    def __init__(
        self,
        sandbox: Sandbox,
        changes: ChangeSet,
        contents: Contents,
        tests: list[str],
        code: Edits,
        limit_seconds: float,
    ) -> None:
        self._sandbox, self._changes, self._contents = sandbox, changes, contents
        self._tests, self._code, self._limit_seconds = tests, code, limit_seconds
        self._controls: dict[bool, Result] = {}

    def run(self, label: str, path: str) -> Shown | Obstacle:
        shown = self._run(label, path, is_alone=True)
        # In `pytest && npm test`, a first suite with no tests ends the command.
        if isinstance(shown, Obstacle) and self._without_other_tests:
            return self._run(f"{label}, among the other tests", path, is_alone=False)
        return shown

    def forget_controls(self) -> None:
        """The sandbox has changed."""
        self._controls.clear()

    def _run(self, label: str, path: str, *, is_alone: bool) -> Shown | Obstacle:
        around = self._code | (self._without_other_tests if is_alone else {})
        # The agent may have given a file of its own the same name.
        around |= dict.fromkeys(self._tests)
        if is_alone not in self._controls:
            self._controls[is_alone] = self._test("the tests without the exam", around)
        control = self._controls[is_alone]
        if control.obstacle:
            return control.obstacle

        present = [name for name in self._contents if name == path or name not in self._tests]
        edits = around | {name: _version(self._contents[name]) for name in present}
        result = self._test(label, edits)
        if result.obstacle and not result.ran_away:
            return result.obstacle
        if shown := self._difference(path, result, control):
            return (
                shown
                if isinstance(shown, Obstacle)
                else shown._replace(output=self._sandbox.output)
            )
        # A script, or plain `go test`, counts no tests. It has read the file if it fails without.
        is_uncounted = result.passed and result.tests.executed is None
        if is_uncounted:
            spoilt = self._test(f"checking that {path} is read", edits | {path: SPOILT})
            if not spoilt.passed:
                return spoilt.obstacle or Shown(result, {}, passed=None)
        return _why_not_run(result, control)

    def _test(self, label: str, edits: Edits) -> Result:
        return self._sandbox.test(label, edits, self._limit_seconds)

    def _difference(self, path: str, result: Result, control: Result) -> Shown | Obstacle | None:
        """None if the file made none."""
        if result.obstacle:
            # A loop without end may be the very fault that the test is about.
            hangs = f"it did not end within {self._limit_seconds:.0f} s"
            return Shown(result, {path: hangs if result.timed_out else result.obstacle.cause})
        tests, before = result.tests, control.tests
        passed = max(0, (tests.passed or 0) - (before.passed or 0))
        error = tests.first_error or (result.check and result.check.error) or None
        failed = [test for test in tests.failed_tests if test not in before.failed_tests]
        if set(failed) & set(tests.load_errors) and self._is_malformed(path, error):
            return Obstacle(f"it is not valid code ({error})")
        if failed:
            return Shown(result, {test: tests.errors.get(test) for test in failed}, passed)

        # A coverage floor fails any run of a few tests, so a known runner's exit code is ignored.
        has_runner = bool(self._sandbox.seen.tests and self._sandbox.seen.tests.runner)
        if has_runner:
            broke_off = tests.outcome in ("red", "incomplete") and tests.outcome != before.outcome
        else:
            broke_off = control.passed and not result.passed
        if broke_off:
            return Shown(result, {path: error})
        return Shown(result, {}, passed) if passed else None

    def _is_malformed(self, path: str, error: str | None) -> bool:
        if _GO_REFUSES.search(error or ""):
            return True
        content = self._contents[path]
        return bool(language_of(path) and parse_source(path, content, is_test_file=True).flaws)

    @cached_property
    def _without_other_tests(self) -> Edits:
        """Those that the exam or the command needs stay, as the exam's author saw them."""
        changes = self._changes
        every = filter(holds_tests, {*changes.today, *changes.past.files})
        others = {path for path in every if path not in self._contents}
        words = _words(b" ".join([*self._contents.values(), changes.test_command.encode()]))
        kept: list[str] = []
        while needed := [path for path in sorted(others) if self._is_needed(path, words)]:
            kept += needed
            others -= set(needed)
            words |= _words(b" ".join(changes.old(path) or b"" for path in needed))
        edited = [path for path in kept if path in changes.paths and path in changes.past.files]
        return dict.fromkeys(others) | (changes.undoing(edited) or {})

    def _is_needed(self, path: str, words: set[str]) -> bool:
        folder, name = posixpath.split(path)
        if not files_like(path).are_compiled_by_folder:
            return posixpath.splitext(name)[0] in words and path in self._changes.past.files
        # A Go package's test files share their helpers. The agent's may reuse the exam's names.
        if folder not in map(posixpath.dirname, self._tests):
            return False
        declared = _GO_DECLARES.findall((self._changes.old(path) or b"").decode(errors="replace"))
        return not {*words, "TestMain", "init"}.isdisjoint(declared)


def _why_not_run(result: Result, control: Result) -> Obstacle:
    tests = result.tests
    if result.refused:
        return obstacles.tests_fail("", result.refused)
    if (tests.skipped or 0) > (control.tests.skipped or 0):
        return Obstacle("its tests were all skipped")
    if tests.outcome == "unknown" and result.check and result.check.error:
        return Obstacle(f"the test command failed before its tests ({result.check.error})")
    return _NOT_FOUND


def _version(content: bytes) -> Version:
    return Version(EXECUTABLE if content.startswith(b"#!") else REGULAR, content)


def _words(text: bytes) -> set[str]:
    return set(re.findall(r"[\w-]+", text.decode(errors="replace")))
