"""Which of the changed statements run under the tests. Each gets a marker in the sandbox."""

import re
from collections.abc import Iterator
from itertools import islice

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.examine.context import Context, statements_of
from loopjudge.examine.gaps import Marked
from loopjudge.examine.probes import special_cases
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, found, found_at_each
from loopjudge.languages.edits import with_load_marker, with_markers
from loopjudge.languages.models import Source, Statement
from loopjudge.project.edits import Edits
from loopjudge.sandbox.results import Control
from loopjudge.sandbox.runs import Sandbox
from loopjudge.text import counted, listed

_LABEL = "seeing which changed lines the tests run"
_SUBJECT = "the changed code"
# This many unchanged files are marked too, to see that the tests use the sandbox's source at all.
_WITNESSES = 25
_REACHES_OUT = re.compile(rb"https?://|localhost|socket|subprocess|child_process|docker|os/exec")
_NOT_USED = Obstacle(
    "the tests ran none of the source in the sandbox; they may use an installed copy of it, "
    "a running server or a container"
)


def find_unrun_code(context: Context) -> Iterator[Found]:
    code = context.code
    if not code.changed_source:
        return
    functions = [
        changed
        for changed in code.functions
        if changed.statements
        and not changed.function.is_stub
        and not code.is_exempt(changed.source.path)
    ]
    statements = statements_of(functions)
    context.show(statements_changed=len(statements))
    wanted = statements | special_cases.statements_to_mark(code, functions)
    if not wanted:
        context.show(statements_run=0)
        return

    markers = _Markers(code, context.sandbox, wanted)
    control = _run(context, markers, wanted)
    # Code that ends the process as it loads spoils the run, and that is the finding.
    yield from special_cases.find_exits(code, context.ran)
    if control.obstacle:
        context.gaps.add(_SUBJECT, control.obstacle, statements=statements)
        return
    _note_what_is_unknown(context, markers, control, statements)
    unknown = context.gaps.statements
    if statements and statements <= unknown:
        return

    context.show(statements_run=len(statements & context.ran))
    known = [changed for changed in functions if unknown.isdisjoint(statements_of([changed]))]
    yield from special_cases.find_fixed_answers(code, known, context.ran)
    yield from _untested(context, known)
    yield from _unrun(context, known)


def _run(context: Context, markers: "_Markers", wanted: set[Marked]) -> Control:
    """The changed tests first, and all of them only if those leave something unrun."""
    for scope in context.suite.scopes:
        if scope == "all":
            markers.add_witnesses(markers.unreached(context.ran))
        control = context.suite.run_control(_LABEL, scope, markers.edits())
        context.ran |= markers.reached()
        if control.obstacle is None and wanted <= context.ran:
            break
    return control


def _note_what_is_unknown(
    context: Context, markers: "_Markers", control: Control, statements: set[Marked]
) -> None:
    """That a statement did not run may be the sandbox's doing."""
    unrun = statements - context.ran
    if unrun and context.suite.may_hide_a_test_of_the_change(control):
        context.gaps.add(_SUBJECT, control.why_unreliable, statements=unrun)
    elif not markers.is_first_source():
        unused = markers.unreached(context.ran)
        unreached = {
            (path, each) for path, each in unrun if context.code.new[path].language in unused
        }
        if unreached:
            context.gaps.add(_SUBJECT, _NOT_USED, statements=unreached)


def _untested(context: Context, functions: list[ChangedFunction]) -> Iterator[Found]:
    statements = statements_of(functions)
    run = len(statements & context.ran)
    if 2 * run >= len(statements):
        return
    uncalled = [
        context.code.place(changed.source.path, changed.function.line, changed.title)
        for changed in functions
        if changed.is_new and not changed.function.is_incidental and not context.has_run(changed)
    ]
    text = (
        f"No test calls the new function {{name}}, and the tests ran {run} of "
        f"{counted(len(statements), 'changed statement')}. "
        "Add a test that calls it and asserts the result."
    )
    yield from found_at_each("untested_code", text, uncalled)


def _unrun(context: Context, functions: list[ChangedFunction]) -> Iterator[Found]:
    """One finding, with the first statement that never ran in each function."""
    places = []
    for changed in functions:
        path = changed.source.path
        unrun = [each for each in changed.statements if (path, each) not in context.ran]
        if unrun:
            places.append(context.code.statement_place(changed.source, unrun[0]))
    if not places:
        return
    first, *others = places
    text = f"`{first.detail}` in {first.name} never ran under the tests"
    if others:
        text += f", nor did {listed([place.where for place in others], 5)}. Add tests that do."
    else:
        text += ". Add a test that runs it."
    yield found("unproven_change", text, first, repeats="untested_code")


class _Markers:
    def __init__(self, code: CodeChange, sandbox: Sandbox, wanted: set[Marked]) -> None:
        self._code, self._sandbox = code, sandbox
        self._sources: dict[str, Source] = {}
        self._names: dict[str, dict[Statement, str]] = {}
        self._test_files: list[Source] = []
        self._has_old_code = any(source.functions for source in code.old.values())
        for path, statement in wanted:
            self._add(code.new[path], statement)
        for source in list(self._sources.values()):
            self._add_each_function(source)

    def unreached(self, ran: set[Marked]) -> set[str]:
        """The languages in which nothing ran. One suite may use the sandbox, and another not."""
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
        return "tests" in self._sandbox.marked() and not reaches_out

    def edits(self) -> Edits:
        folder = self._sandbox.marker_folder
        marked = {
            path: with_markers(self._sources[path], names, folder)
            for path, names in self._names.items()
        }
        for source in self._test_files:
            marked[source.path] = with_load_marker(source, "tests", folder)
        return self._code.changes.replacing(marked)

    def reached(self) -> set[Marked]:
        marked = self._sandbox.marked()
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
        file_number = list(self._names).index(source.path)
        names[statement] = f"f{file_number}{statement.kind}{statement.start}"
