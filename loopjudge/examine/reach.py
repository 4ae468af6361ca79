"""What the tests reach of the change, from runs with markers. Such a run is a control too."""

from functools import cached_property

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located
from loopjudge.examine.assertions import Assertions
from loopjudge.examine.first_sweep import (
    Outcomes,
    failed_when_undone,
    guess_turns,
    only_copies_failed,
    read_outcomes,
    without_failures,
)
from loopjudge.examine.gaps import Marked, statements_of
from loopjudge.examine.markers import Markers, Trace
from loopjudge.examine.old_source import find_old_bodies
from loopjudge.examine.probes.special_cases import statements_to_mark
from loopjudge.examine.standard import Standard
from loopjudge.examine.suite import Scope, Suite
from loopjudge.examine.turns import add_old_bodies, add_turns
from loopjudge.languages.edits import Marker, tag_of
from loopjudge.languages.models import Source
from loopjudge.sandbox.results import Control, Result
from loopjudge.sandbox.runs import Sandbox

_LABEL = "seeing which changed lines the tests run"


class Reach:
    def __init__(
        self, code: CodeChange, sandbox: Sandbox, suite: Suite, assertions: Assertions
    ) -> None:
        self._code, self._sandbox, self._suite, self._assertions = code, sandbox, suite, assertions
        self._standard = Standard(code)
        self.runs: dict[Scope, Control] = {}
        self.ran: set[Marked] = set()
        """The marked statements that ran."""
        self.traced: list[Source] = []
        """The test files whose tests we tell apart."""
        self._ran_near: set[Marked] = set()
        self.tests: dict[Marked, set[Located | None]] = {}
        """For the entry of each changed function, where that is known. None is an unknown test."""
        self.outcomes: Outcomes = {}
        """Of the functions that were broken in the same run."""
        self._failed_when_undone = False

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
    def to_break(self) -> list[ChangedFunction]:
        """Those whose tests should notice a wrong result."""
        return [
            changed
            for changed in self.functions
            if not (
                changed.function.is_incidental or self._code.needs_no_tests(changed.source.path)
            )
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

    def tests_of(self, changed: ChangedFunction) -> set[Located]:
        """The known ones that reach it."""
        return set(filter(None, self.tests.get(changed.entry, ())))

    def checkers_of(self, changed: ChangedFunction) -> set[Located]:
        """Those that should notice a wrong result."""
        return {test for test in self.tests_of(changed) if self._code.speaks_for(test, changed)}

    @property
    def needs_the_new_bodies(self) -> bool:
        """A new or edited test failed when the edited functions had their old ones.

        One that ran in an import or a fixture had its new body, so old and new were mixed.
        """
        edited = (self.tests.get(each.entry, ()) for each in self.functions if each.was)
        return self._failed_when_undone and not any(None in tests for tests in edited)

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

    def run_and_break(self, *, with_old_bodies: bool) -> None:
        """Try to make the near run with functions broken. Its total then counts copies of tests."""
        code, sandbox, suite = self._code, self._sandbox, self._suite
        if suite.has_a_control or not sandbox.names_each_failure:
            return
        trace, sampled = self._trace("near"), suite.sampled_tests
        traced = {source.path for source in self.traced}
        tests = [test for test in sampled if test.path in traced]
        bodies = find_old_bodies(code) if with_old_bodies and code.changed_tests else {}
        turns = guess_turns(
            code, self.to_break, tests, self._assertions.are_in, can_undo=bool(bodies)
        )
        if not (trace and turns):
            return
        altering = self.markers.altering(trace)
        add_turns(altering, turns)
        add_old_bodies(altering, turns, bodies)
        for path, test in sampled:
            if test.first:
                altering.of(path).markers.append(Marker(test.first, f"ran{tag_of(path)}"))

        def sound(result: Result) -> Result | None:
            marked = sandbox.marked()
            if not only_copies_failed(turns, result, marked):
                return None
            self.outcomes = read_outcomes(turns, result, marked, trace)
            self._failed_when_undone = failed_when_undone(turns, result, marked)
            # A failure keeps a command's later stages from running, as in `unit && integration`.
            unrun = [test for test in sampled if f"ran{tag_of(test.path)}" not in marked]
            were_skipped = len(unrun) <= (result.tests.skipped or 0)
            ran_each_file = were_skipped and code.changed_tests.isdisjoint(unrun)
            is_enough = ran_each_file or self.wanted <= self.markers.collect()
            return without_failures(result) if is_enough or not result.named_failures else None

        if control := suite.try_control(f"{_LABEL} and check", altering, sound):
            self.runs["near"] = control
            self._collect("near", trace)

    def _run(self, scope: Scope) -> Control:
        suite, markers = self._suite, self.markers
        trace = None if self.runs else self._trace(scope)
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
        self._collect(scope, trace)
        return control

    def _trace(self, scope: Scope) -> Trace | None:
        self.traced = self._suite.files_to_trace(scope)
        return Trace(self.functions, self.traced) if self.traced else None

    def _collect(self, scope: Scope, trace: Trace | None) -> None:
        if trace:
            self.tests = trace.tests_by_function(self._sandbox.marked())
        reached = self.markers.collect()
        if scope == "near":
            self._ran_near = reached - self.ran
        self.ran |= reached
