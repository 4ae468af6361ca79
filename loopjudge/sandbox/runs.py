"""The one way to run a check on other files than today's."""

import os
import time
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from loopjudge.checks.command import read_tail, run_tests
from loopjudge.checks.models import TEST, CheckRun
from loopjudge.checks.observation import Observation
from loopjudge.checks.suites import combined
from loopjudge.config.loop import Settings
from loopjudge.errors import CancelledError, LoopjudgeError
from loopjudge.findings.cures import Obstacle
from loopjudge.project.edits import Edits
from loopjudge.project.tree.listing import Files
from loopjudge.runners.result import TestRun
from loopjudge.sandbox import obstacles, toolchains
from loopjudge.sandbox.choice import Choice, choose
from loopjudge.sandbox.launcher.plan import FAILED, REFUSED, read_report, report_path
from loopjudge.sandbox.method import Layout
from loopjudge.sandbox.results import Control, Result, as_control
from loopjudge.sandbox.toolchains import Extent
from loopjudge.system.budget import TimeBudget
from loopjudge.system.process import FillsDiskError
from loopjudge.system.temporary import end_orphans, remove_tree, temporary_folder

_MIN_MEMORY_BYTES, _TIMES_THE_MEMORY = 1 << 30, 2


class Sandbox(ExitStack):
    """It is set up for the first run, and removed on leaving the `with` block."""

    def __init__(
        self, root: Path, today: Files, settings: Settings, seen: Observation, budget: TimeBudget
    ) -> None:
        """`seen` is the run of the checks in the project, on the files `today`."""
        super().__init__()
        self._root, self._today, self._settings = root, today, settings
        self.seen, self.budget = seen, budget
        self._suites = seen.suites
        self._control: Control | None = None
        self.output = ""
        """The end of what each suite printed in the latest `test()`."""

    def prepare_probes(self, seen: Observation, suites: list[str], seconds: float) -> None:
        """From now on, run these suites besides `test`, and leave out what `seen` excuses."""
        if (seen.excused, suites) != (self.seen.excused, self._suites):
            self._control = None
        self.seen, self._suites, self.budget = seen, suites, self.budget.renewed(seconds)

    @cached_property
    def choice(self) -> Choice | Obstacle:
        try:
            return choose(self._layout, is_required=self._settings.sandbox.required)
        except (OSError, LoopjudgeError) as error:
            return obstacles.not_made(str(error))

    def test(
        self,
        label: str,
        edits: Edits,
        limit_seconds: float | None = None,
        extent: Extent = "whole",
    ) -> Result:
        """Run all the suites, on today's files with these edits, which may leave tests out."""
        if isinstance(self.choice, Obstacle):
            return Result.prevented(self.choice)
        remove_tree(Path(self.marker_folder))
        budget, results, self.output = self.budget.at_most(limit_seconds), [], ""
        label = label if extent == "whole" else f"{label} (some tests)"
        for name in (TEST, *self._suites):
            named = label if name == TEST else f"{label} ({name})"
            results.append(self._run(named, name, edits, budget, extent=extent))
            self.output += read_tail(self._layout.log) if results[-1].check else ""
            if results[-1].obstacle:
                return results[-1]
        suites = _without_empty([result.check for result in results if result.check])
        whole = combined(suites, self.seen.excused)
        refused = {server: None for result in results for server in result.refused}
        return Result(whole, whole.tests, refused=tuple(refused))

    def check(self, label: str, name: str, edits: Edits) -> Result:
        """Run one of the checks."""
        return self._run(label, name, edits, self.budget)

    def command(self, label: str, command: str, edits: Edits) -> Result:
        """Run a command of the task."""
        return self._run(label, "item", edits, self.budget, command)

    def control(self) -> Control:
        """Today's files, unaltered: the one answer to whether the tests work here."""
        if self._control is None:
            self._control = self.run_control("checking that the tests run in the sandbox", {})
        return self._control

    def run_control(self, label: str, edits: Edits, extent: Extent = "whole") -> Control:
        """`edits` must leave the code's behaviour as it is."""
        began, is_whole = time.monotonic(), extent == "whole"
        result = self.test(label, edits, extent=extent)
        if is_whole and not (result.passed or result.timed_out) and self.leaves_files_out:
            assert isinstance(self.choice, Choice)
            self.choice.method.widen()
            return self.run_control(label, edits)
        real = self.seen.tests or TestRun()
        return as_control(result, time.monotonic() - began, real, is_whole=is_whole)

    @property
    def leaves_files_out(self) -> bool:
        """A copy lacks large folders that are not code, until a control run fails without them."""
        return isinstance(self.choice, Choice) and self.choice.method.leaves_files_out

    @cached_property
    def names_each_failure(self) -> bool:
        """The runner is known, and goes on after a test has failed."""
        commands = [self._settings.checks[name] for name in (TEST, *self._suites)]
        is_known = self.seen.tests is not None and self.seen.tests.runner is not None
        return is_known and not toolchains.stops_at_a_failure(self._root, commands)

    @property
    def marker_folder(self) -> str:
        """Where edited code leaves its markers. It is empty when `test()` begins."""
        return (self._layout.shared / "markers").as_posix()

    def marked(self) -> set[str]:
        with suppress(OSError):
            return set(os.listdir(self.marker_folder))
        return set()

    def marked_at(self, name: str) -> int:
        return os.stat(os.path.join(self.marker_folder, name)).st_mtime_ns

    @cached_property
    def _layout(self) -> Layout:
        junit, network = self._settings.evidence.junit, self._settings.sandbox.network
        scratch = self.enter_context(temporary_folder())
        layout = Layout(self._root, self._today, junit, network, scratch)
        layout.shared.mkdir()
        return layout

    def _run(
        self,
        label: str,
        name: str,
        edits: Edits,
        budget: TimeBudget,
        command: str | None = None,
        extent: Extent = "whole",
    ) -> Result:
        if isinstance(self.choice, Obstacle):
            return Result.prevented(self.choice)
        if self.budget.left_seconds <= 0:
            return Result.prevented(obstacles.TIME_IS_UP)
        layout, command = self._layout, command or self._settings.checks[name]
        peak_bytes = max((check.memory_bytes for check in self.seen.results), default=0)
        limit_bytes = max(_MIN_MEMORY_BYTES, _TIMES_THE_MEMORY * peak_bytes)
        try:
            remove_tree(Path(report_path(str(layout.scratch))))
            os.makedirs(self.marker_folder, exist_ok=True)
            site = self.choice.method.prepare(edits, self.budget)
            extra = toolchains.environment(site.env, self._root, command, extent)
            site = site._replace(env={**site.env, **extra}, memory_limit_bytes=limit_bytes)
            check = run_tests(label, name, command, site, layout.log, budget)
        except TimeoutError:
            return Result.prevented(obstacles.TIME_IS_UP)
        except CancelledError:
            raise
        except FillsDiskError as error:
            return Result.prevented(Obstacle(str(error), "repair"))
        except (OSError, LoopjudgeError) as error:
            return Result.prevented(obstacles.not_made(str(error)))
        finally:
            # On Linux the launcher has seen to this, and looking takes time.
            if not os.path.exists(report_path(str(layout.scratch))):
                end_orphans(layout.scratch)

        if failures := read_report(str(layout.scratch), FAILED):
            return Result.prevented(obstacles.not_made(failures[0]))
        refused = tuple(read_report(str(layout.scratch), REFUSED))
        result = Result(check, check.tests, refused=refused)
        if check.memory_bytes > limit_bytes:
            return result._replace(obstacle=obstacles.out_of_memory(limit_bytes), ran_away=True)
        if check.timed_out and self.budget.left_seconds > 0:
            return result._replace(obstacle=obstacles.DID_NOT_END, ran_away=True)
        if check.timed_out:
            # Some clients wait for a server for ever.
            waited = obstacles.tests_fail("", refused) if refused else obstacles.TIME_IS_UP
            return result._replace(obstacle=waited)
        if not check.started:
            failure = check.error or f"exit code {check.exit_code}"
            return result._replace(obstacle=obstacles.cannot_start(failure))
        return result


def _without_empty(suites: list[CheckRun]) -> list[CheckRun]:
    """Edits can leave one suite without tests, which many runners take for a failure."""
    if all(suite.tests.outcome == "empty" for suite in suites):
        return suites
    green = {"outcome": "green", "can_ship": True}
    return [
        suite.as_passed(suite.tests.model_copy(update=green))
        if suite.tests.outcome == "empty"
        else suite
        for suite in suites
    ]
