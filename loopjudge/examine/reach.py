"""What the tests reach of the change, from runs with markers. Such a run is a control too."""

from functools import cached_property

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located
from loopjudge.examine.gaps import Marked, statements_of
from loopjudge.examine.markers import Markers, Trace
from loopjudge.examine.probes.special_cases import statements_to_mark
from loopjudge.examine.standard import Standard
from loopjudge.examine.suite import Scope, Suite
from loopjudge.languages.models import Source
from loopjudge.sandbox.results import Control
from loopjudge.sandbox.runs import Sandbox

_LABEL = "seeing which changed lines the tests run"


class Reach:
    def __init__(self, code: CodeChange, sandbox: Sandbox, suite: Suite) -> None:
        self._code, self._sandbox, self._suite = code, sandbox, suite
        self._standard = Standard(code)
        self.runs: dict[Scope, Control] = {}
        self.ran: set[Marked] = set()
        """The marked statements that ran."""
        self.traced: list[Source] = []
        """The test files whose tests we tell apart."""
        self._ran_near: set[Marked] = set()
        self.tests: dict[Marked, set[Located | None]] = {}
        """For the entry of each changed function, where that is known. None is an unknown test."""

    @cached_property
    def functions(self) -> list[ChangedFunction]:
        return [
            changed
            for changed in self._code.functions
            if changed.statements
            and not changed.function.is_stub
            and not self._code.is_exempt(changed.source.path)
        ]

    @cached_property
    def wanted(self) -> set[Marked]:
        return statements_of(self.functions) | statements_to_mark(self._code, self.functions)

    @cached_property
    def markers(self) -> Markers:
        return Markers(self._code, self._sandbox, self.wanted)

    def has_run(self, changed: ChangedFunction) -> bool:
        path = changed.source.path
        return any((path, statement) in self.ran for statement in changed.function.statements)

    def scope_of(self, changed: ChangedFunction) -> Scope:
        """The cheapest whose tests reach it."""
        return "near" if changed.entry in self._ran_near else "all"

    def uncalled(self, functions: list[ChangedFunction]) -> list[ChangedFunction]:
        return [
            changed
            for changed in functions
            if changed.is_new and not changed.function.is_incidental and not self.has_run(changed)
            if changed.entry not in self._code.helpers
        ]

    def expects_tests(self, changed: ChangedFunction) -> bool:
        """The suite runs most of the code around this new function, or cannot say."""
        has_failed = self.run("all").obstacle is not None
        return has_failed or self._standard.expects_tests(changed.source.path, self.ran)

    def run(self, scope: Scope) -> Control:
        if scope not in self.runs:
            self.runs[scope] = self._run(scope)
        return self.runs[scope]

    def _run(self, scope: Scope) -> Control:
        suite, markers = self._suite, self.markers
        trace = None
        if not self.runs:
            self.traced = suite.files_to_trace(scope)
            trace = Trace(self.functions, self.traced) if self.traced else None
        if scope == "all":
            markers.add_witnesses(markers.unreached(self.ran))
            new = [changed for changed in self.functions if changed.is_new]
            in_question = self.uncalled(new) if self._code.new_tests else new
            for path in {changed.source.path for changed in in_question}:
                for source, (_, entry) in self._standard.neighbours(path):
                    markers.add(source, entry)
        control = suite.run_control(_LABEL, scope, markers.altering(trace))
        has_failed = control.obstacle or control.unreliable
        # A test that looks at its environment or its own source may fail for the trace.
        if trace and has_failed and scope == "all" and not control.result.refused:
            trace, control = None, suite.run_control(_LABEL, scope, markers.altering(None))
        # Even from a run that counts for nothing, as tape's does where no test asserts.
        if trace:
            self.tests = trace.tests_by_function(self._sandbox.marked())
        reached = markers.collect()
        if scope == "near":
            self._ran_near = reached - self.ran
        self.ran |= reached
        return control
