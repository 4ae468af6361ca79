"""One run of all the checks, as the journal stores it, and what follows from it."""

from collections import Counter
from functools import cached_property
from typing import Any, Self

from loopjudge.checks.models import TEST, CheckRun
from loopjudge.checks.suites import combined, has_failing_tests, is_suite
from loopjudge.frozen import Frozen
from loopjudge.runners.result import TestRun


class Observation(Frozen):
    code: str
    """The fingerprint of the files afterwards, without `generated`."""
    generated: list[str] = []
    """What runs of the checks have made so far; a folder ends with `/`."""
    results: list[CheckRun] = []
    """Each entry of `[checks]`, just as it ran."""
    accepted: list[CheckRun] = []
    """The commands of the task's items."""
    unstable: list[str] = []
    """Existing files that changed under the checks, twice in a row."""
    excused: list[str] = []
    """The ids of the failed tests and complaints that do not count."""
    cut_short: list[str] = []
    """Checks whose old failures still count, since they may keep the rest from running."""

    def changed(self, **changes: Any) -> Self:
        """`model_copy` would keep the cached properties."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return self.model_construct(**(fields | changes))

    @cached_property
    def suites(self) -> list[str]:
        """The checks besides `test` that ran tests."""
        if all(check.name != TEST for check in self.results):
            return []
        return [check.name for check in self.results if check.name != TEST and is_suite(check)]

    @cached_property
    def test(self) -> CheckRun | None:
        """The check `test` with the other suites counted in, and without the excused failures."""
        by_name = {check.name: check for check in self.results}
        if TEST not in by_name:
            return None
        return combined([by_name[name] for name in (TEST, *self.suites)], self.excused)

    @cached_property
    def checks(self) -> list[CheckRun]:
        """The results that count. A suite whose tests fail is not among them: it fails `test`."""
        counted = []
        for check in self.results:
            if self.test and check.name == TEST:
                counted.append(self.test)
            elif not (check.name in self.suites and has_failing_tests(check)):
                counted.append(self._without_excused(check))
        return counted

    @property
    def tests(self) -> TestRun | None:
        return self.test.tests if self.test else None

    @property
    def failed_checks(self) -> list[CheckRun]:
        """The test command is one where a linter or a coverage floor in it failed, and no test."""
        tests = self.tests or TestRun()
        return [
            check
            for check in self.checks
            if check.exit_code and check.started and not check.timed_out
            if check.name != TEST or tests.can_ship or (check.diagnostics and not tests.runner)
        ]

    @property
    def is_green(self) -> bool:
        """The test command was run, and passed."""
        return self.test is not None and self.test.passed

    def _without_excused(self, check: CheckRun) -> CheckRun:
        if not (check.exit_code and self.excused):
            return check
        prefix = f"{check.name}: "
        old = Counter(name[len(prefix) :] for name in self.excused if name.startswith(prefix))
        new = list((Counter(check.complaints) - old).elements())
        if check.name in self.excused or (old and not new):
            return check.as_passed(check.tests)
        if not old:
            return check
        return check.changed(diagnostics=new) if check.diagnostics else check.changed(lines=new)
