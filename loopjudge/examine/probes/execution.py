"""Which of the changed statements run under the tests. Each is given a marker in the copy."""

import re
from collections.abc import Iterator
from itertools import islice

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.change.place import Place
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.facts import MAX_PLACES, Execution
from loopjudge.examine.probes import special_cases
from loopjudge.languages.edits import with_load_marker, with_markers
from loopjudge.languages.models import Source, Statement
from loopjudge.project.edits import Edits
from loopjudge.text import listed

_LABEL = "test, marking the statements that run"
# This many unchanged files are marked too, to see that the tests use the copy's source at all.
_WITNESSES = 25
_REACHES_OUT = re.compile(rb"https?://|localhost|socket|subprocess|child_process|docker|os/exec")
_NOT_USED = "the tests are not shown to use the copy's source; they may use a server or a container"


def run_with_markers(context: ProbeContext) -> Execution | None:
    code = context.code
    if code is None or not code.changed_source:
        return None
    changed = [
        one
        for one in code.functions
        if one.statements and not one.function.is_stub and not code.is_exempt(one.source.path)
    ]
    total = sum(len(one.statements) for one in changed)
    wanted = {(one.source.path, each) for one in changed for each in one.statements}
    wanted |= {(source.path, each) for source, each in special_cases.new_exits(code)}
    wanted |= {
        (one.source.path, each)
        for one in changed
        for answer in special_cases.new_answers(one)
        for each in answer.general[:1]
    }
    if not wanted:
        return Execution(statements_run=0)

    markers = _Markers(context, code, wanted)
    for scope in context.suite.scopes:
        if scope == "all":
            markers.add_witnesses(markers.unreached(context.ran))
        control = context.suite.run_control(_LABEL, scope, markers.edits())
        context.ran.update(markers.reached())
        if control.problem is None and wanted <= context.ran:
            break
    exits = list(special_cases.exits_taken(code, context.ran))[:MAX_PLACES]
    is_used = not markers.unreached(context.ran) or markers.is_first_source()
    problem = control.problem or (None if is_used else _NOT_USED)
    if problem is None and control.failures and not wanted <= context.ran:
        failing = listed(sorted(control.failures))
        problem = f"some statements did not run, but {failing} cannot pass in a copy of the project"
    if problem:
        return Execution(statements_changed=total, exits=exits, problem=problem)
    return Execution(
        statements_changed=total,
        statements_run=sum(
            (one.source.path, each) in context.ran for one in changed for each in one.statements
        ),
        uncalled=[
            code.place(one.source.path, one.function.line, one.title)
            for one in changed
            if one.is_new and not one.function.is_incidental and not context.has_run(one)
        ][:MAX_PLACES],
        unrun=list(islice(_unrun(context, code, changed), MAX_PLACES)),
        literal_answers=list(special_cases.hard_coded(code, changed, context.ran))[:MAX_PLACES],
        exits=exits,
    )


def _unrun(
    context: ProbeContext, code: CodeChange, changed: list[ChangedFunction]
) -> Iterator[Place]:
    for one in changed:
        unrun = [each for each in one.statements if (one.source.path, each) not in context.ran]
        if unrun:
            yield code.statement_place(one.source, unrun[0])


class _Markers:
    def __init__(
        self, context: ProbeContext, code: CodeChange, wanted: set[tuple[str, Statement]]
    ) -> None:
        self._code, self._workspace = code, context.workspace
        self._sources: dict[str, Source] = {}
        self._names: dict[str, dict[Statement, str]] = {}
        self._test_files: list[Source] = []
        self._has_old_code = any(source.functions for source in code.old.values())
        for path, statement in wanted:
            self._add(code.new[path], statement)
        for source in list(self._sources.values()):
            self._add_each_function(source)

    def unreached(self, ran: set[tuple[str, Statement]]) -> set[str]:
        """The languages in which nothing ran. One suite may use the copy while another does not."""
        reached = {self._sources[path].language for path, _ in ran}
        return {source.language for source in self._sources.values()} - reached

    def add_witnesses(self, languages: set[str]) -> None:
        for language in languages:
            for source in islice(self._code.likely_tested(language), _WITNESSES):
                self._has_old_code |= source.path not in self._code.new
                self._add_each_function(source)
            if not self._has_old_code:
                self._test_files += islice(self._code.others(language, tests=True), _WITNESSES)

    def is_first_source(self) -> bool:
        """There is no older code to show it by, but the tests ran here and reach nowhere else."""
        reaches_out = any(_REACHES_OUT.search(source.content) for source in self._test_files)
        return "tests" in self._workspace.marked() and not reaches_out

    def edits(self) -> Edits:
        folder = self._workspace.marker_folder
        marked = {
            path: with_markers(self._sources[path], names, folder)
            for path, names in self._names.items()
        }
        for source in self._test_files:
            marked[source.path] = with_load_marker(source, "tests", folder)
        return self._code.changes.replacing(marked)

    def reached(self) -> set[tuple[str, Statement]]:
        marked = self._workspace.marked()
        return {
            (path, statement)
            for path, names in self._names.items()
            for statement, name in names.items()
            if name in marked
        }

    def _add_each_function(self, source: Source) -> None:
        for function in source.functions:
            for statement in function.statements[:1]:
                self._add(source, statement)

    def _add(self, source: Source, statement: Statement) -> None:
        self._sources[source.path] = source
        names = self._names.setdefault(source.path, {})
        names[statement] = (
            f"f{list(self._names).index(source.path)}{statement.kind}{statement.start}"
        )
