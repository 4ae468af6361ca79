"""Running today's tests in the sandbox: those that bear on the change, or all of them."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import Literal

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.go_packages import GoPackages
from loopjudge.examine.markers import Altering
from loopjudge.examine.near_files import NearFiles
from loopjudge.examine.old_source import edits_for_old_source
from loopjudge.examine.sample import Sample, all_but
from loopjudge.examine.turns import begun
from loopjudge.findings.cures import Obstacle
from loopjudge.languages.models import Source
from loopjudge.languages.names import files_like
from loopjudge.project.edits import Edits
from loopjudge.runners.ids import is_in_unit
from loopjudge.runners.result import TestRun
from loopjudge.sandbox.results import Control, Result, as_control
from loopjudge.sandbox.runs import Sandbox
from loopjudge.sandbox.toolchains import Extent

# The test files that changed, or whose snapshots did; the sample, which adds old tests of the
# edited code; every test.
Scope = Literal["changed", "near", "all"]

_NOT_KEPT = Obstacle("some of the baseline's files were not kept")
_MAX_TESTS_TRACED = 200
# Broken code may never end. It gets this much longer than the unaltered code took.
_TIMES_AS_LONG, _SLACK_SECONDS = 3, 10
# The project's own run found its build in a cache, and says nothing of how long one takes.
_BUILD_SECONDS = 40


def limit_seconds(control: Control, times_the_tests: float = 1) -> float:
    return _TIMES_AS_LONG * control.seconds * times_the_tests + _SLACK_SECONDS


def _extent(sample: Sample) -> Extent:
    return "whole" if sample.is_everything else "some, tersely"


class Suite:
    def __init__(self, code: CodeChange, sandbox: Sandbox) -> None:
        self._code, self._sandbox = code, sandbox
        self.files = NearFiles(code)
        self._go_packages = GoPackages(code)
        self._controls: dict[Scope, Control] = {}
        self._can_narrow = True
        self._copies = 0
        """How many copies of tests the near control has in its total."""
        self.on_old_source: dict[Scope, Result] = {}

    @property
    def scopes(self) -> list[Scope]:
        """The cheaper one first, unless it does not work, or the other has served instead."""
        if known := self._controls.get("near"):
            return ["all"] if known.obstacle else ["near", "all"]
        return ["all"] if "all" in self._controls or self.near_is_all else ["near", "all"]

    def take_in(self, failures: Iterable[str]) -> bool:
        """From now on the sample has all the tests beside these old ones, if we can find them."""
        forms = {old: new or old for old, new in self._code.tests if old}
        found = [find_test(name, list(forms)) for name in failures]
        if None in found:
            return False
        self._sample = self._sample.with_all_of({forms[old].path for old in found if old})
        return True

    @property
    def near_is_all(self) -> bool:
        return self._sample.is_everything

    @property
    def is_thinned(self) -> bool:
        """The near run lacks some tests of its files."""
        return bool(self._sample_of("near").kept)

    def run(
        self, label: str, scope: Scope, edits: Edits | Altering, seconds: float | None = None
    ) -> Result:
        if scope == "changed":
            return self.run_files(label, self.files.changed, edits, seconds)
        return self._test(label, self._sample_of(scope), edits, seconds)

    def run_files(
        self,
        label: str,
        paths: Collection[str],
        edits: Edits | Altering,
        seconds: float | None = None,
    ) -> Result:
        """Some of the near files. If the command cannot do without the rest, it gets them."""
        near = self._sample_of("near")
        fewer = near._replace(left_out=near.left_out | all_but(self._code, paths))
        if fewer != near and self._can_narrow:
            result = self._test(label, fewer, edits, seconds)
            units = result.tests.load_errors
            did_not_build = any(is_in_unit(path, unit) for unit in units for path in paths)
            if result.passed or result.obstacle or result.tests.executed or did_not_build:
                return result
            self._can_narrow = False
        return self._test(label, near, edits, seconds)

    def run_without(
        self, label: str, left_out: frozenset[str], edits: Edits, seconds: float | None = None
    ) -> Result:
        """Unlike other runs of some tests, it says why each failed."""
        all_edits = self._edits(Sample(left_out), edits)
        return self._sandbox.test(label, all_edits, seconds, "some" if left_out else "whole")

    @property
    def seconds_on_old_source(self) -> float | None:
        """The fault that was fixed may be a hang. Only a control tells how long a build takes."""
        slowest = max((control.seconds for control in self._controls.values()), default=None)
        return slowest and _TIMES_AS_LONG * max(slowest, self._real_seconds) + _SLACK_SECONDS

    @property
    def _real_seconds(self) -> float:
        return sum(check.seconds for check in self._sandbox.seen.results)

    def run_on_old_source(self, scope: Scope, *, is_limited: bool = True) -> Result:
        if scope not in self.on_old_source or not is_limited:
            edits = edits_for_old_source(self._code)
            if edits is None:
                self.on_old_source[scope] = Result.prevented(_NOT_KEPT)
            else:
                label = "today's tests on the old code"
                seconds = self.seconds_on_old_source if is_limited else None
                self.on_old_source[scope] = self.run(label, scope, edits, seconds)
        return self.on_old_source[scope]

    def control(self, scope: Scope) -> Control:
        scope = scope if scope == "all" else self.scopes[0]
        if scope in self._controls:
            return self._controls[scope]
        if scope == "all":
            near = self._controls.get("near") if self.near_is_all else None
            return near or self._sandbox.control()
        return self.run_control("checking that the tests run in the sandbox", scope, {})

    def run_control(self, label: str, scope: Scope, edits: Edits | Altering) -> Control:
        """`edits` must leave the code's behaviour as it is."""
        sample = Sample() if scope == "all" else self._sample
        control = self._sandbox.run_control(label, self._edits(sample, edits), _extent(sample))
        if scope != "all" and control.obstacle:
            # A test may need one that ran before it in its file.
            if sample.kept and not (control.result.obstacle or control.result.refused):
                self._sample = sample.with_all_of(sample.kept)
                self.on_old_source.pop("changed", None)
                return self.run_control(label, scope, edits)
            self._can_narrow = False
        self._controls[scope] = control
        if scope != "all":
            self._copies = 0
        return control

    def try_control(
        self, label: str, edits: Altering, sound: Callable[[Result], Result | None]
    ) -> Control | None:
        """A near run with `edits` that alter behaviour. `sound` takes their effects out."""
        sample, real = self._sample, self._sandbox.seen
        # Past this, a plain run is the quicker way, whether or not broken code has hung.
        is_built = any(not files_like(path).are_scripts for path in self._code.changed_source)
        seconds = self._real_seconds + _SLACK_SECONDS + _BUILD_SECONDS * is_built
        began = time.monotonic()
        result = sound(self._test(label, sample, edits, seconds))
        if result is None:
            return None
        took = time.monotonic() - began
        control = as_control(result, took, real.tests or TestRun(), is_whole=sample.is_everything)
        if control.obstacle or control.leaves_tests_out:
            return None
        self._controls["near"] = control
        self._copies = len(begun(self._sandbox.marked(), "copy"))
        return control

    def are_all(self, scope: Scope, executed: int) -> bool:
        """Whether so many tests run if nothing cuts them short."""
        if self._sample_of(scope).is_everything:
            return executed >= ((self._sandbox.seen.tests or TestRun()).executed or 0)
        total = self.control(scope).result.tests.executed or 0
        # A copy with several cases has counted for more than one.
        if self._copies and executed < total - self._copies:
            total = self.run_control("counting the tests", scope, {}).result.tests.executed or 0
        return executed >= total - self._copies

    @property
    def has_a_control(self) -> bool:
        return bool(self._controls)

    @property
    def sampled_tests(self) -> Sequence[Located]:
        return self._sample.tests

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

    def files_to_trace(self, scope: Scope) -> list[Source]:
        """The test files whose tests we tell apart."""
        return self.files.to_trace(self._sample_of(scope))

    def _sample_of(self, scope: Scope) -> Sample:
        return Sample() if "all" in (scope, self.scopes[0]) else self._sample

    def _test(
        self, label: str, sample: Sample, edits: Edits | Altering, seconds: float | None = None
    ) -> Result:
        all_edits = self._edits(sample, edits)
        return self._sandbox.test(label, all_edits, seconds, _extent(sample))

    def _edits(self, sample: Sample, edits: Edits | Altering) -> Edits:
        altering = edits if isinstance(edits, Altering) else Altering(self._code, self._sandbox)
        made = altering.edits(sample.with_all_of(sample.left_out).kept)
        made |= dict.fromkeys(sample.left_out)
        made |= {} if isinstance(edits, Altering) else edits
        return made if sample.is_everything else self._go_packages.sparing(made)

    @cached_property
    def _sample(self) -> Sample:
        return self.files.draw_sample()
