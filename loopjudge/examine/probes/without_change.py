"""Today's tests on the baseline's source: does any of them need the change?"""

from loopjudge.change.code import CodeChange
from loopjudge.change.place import Place
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.facts import WithoutChange
from loopjudge.examine.probes.moved_source import find_moves
from loopjudge.examine.suite import Scope
from loopjudge.languages.edits import with_tests_of
from loopjudge.languages.names import language_of
from loopjudge.project.classify.generated import is_source
from loopjudge.project.classify.protected import holds_tests
from loopjudge.project.edits import Edits
from loopjudge.runners.result import TestRun
from loopjudge.sandbox.workspace import Result

_LABEL = "test on the baseline's source"


def run_without_change(context: ProbeContext) -> WithoutChange | None:
    code, reading = context.code, context.results.reading
    if code is None or not (reading.source_changed if reading else code.changed_source):
        return None
    found = _compare(context, code)
    return found and found.model_copy(update={"first_change": _first_change(code)})


def _first_change(code: CodeChange) -> Place | None:
    for one in code.functions:
        if one.statements and not code.is_exempt(one.source.path):
            return code.statement_place(one.source, one.statements[0])
    places = [code.place(path, None) for path in code.changed_source] + code.unexamined
    return next((place for place in places if not place.is_exempt), None)


def _compare(context: ProbeContext, code: CodeChange) -> WithoutChange | None:
    before = context.baseline.seen
    if (context.seen.tests or TestRun()).known_to_pass(before.tests or TestRun()):
        return WithoutChange(fails=True)
    protected = [path for path in code.changes.paths if code.is_test(path)]
    if not protected and all(
        old and new and old.test.tokens == new.test.tokens for old, new in code.tests
    ):
        # These very tests have been run on that source.
        return WithoutChange(fails=not before.is_green) if before.test else None
    # A changed fixture or snapshot bears on tests in any file.
    is_narrow = all(map(holds_tests, protected)) and "all" not in context.on_old_source
    for scope in context.suite.scopes[0 if is_narrow else -1 :]:
        if (control := context.suite.control(scope)).problem is None:
            result = test_old_source(context, code, scope)
            if result.problem:
                return WithoutChange(problem=result.problem)
            return WithoutChange(fails=control.differs_from(result))
    return WithoutChange(problem=control.problem)


def test_old_source(context: ProbeContext, code: CodeChange, scope: Scope) -> Result:
    if scope not in context.on_old_source:
        edits = _old_source(code)
        lost = Result(None, TestRun(), "some of the baseline's files were not kept")
        context.on_old_source[scope] = (
            lost if edits is None else context.suite.run(_LABEL, scope, edits)
        )
    return context.on_old_source[scope]


def _old_source(code: CodeChange) -> Edits | None:
    """Manifests stay as they are, since today's tests need today's dependencies."""
    changes, protection = code.changes, code.changes.protection
    paths = [
        path
        for path in changes.paths
        if not (protection.covers(path) or protection.covers_settings(path))
        and (changes.old(path) is not None or is_source(path))
    ]
    edits = changes.undoing(paths)
    inline = {
        path: with_tests_of(code.old[path], source)
        for path, source in code.new.items()
        if path in paths and path in code.old and (source.tests or code.old[path].tests)
    }
    if not edits:
        return edits
    # Today's tests import a module that has moved by its new name.
    scripts = [path for path in paths if language_of(path) in ("python", "javascript", "ruby")]
    gone = [path for path in scripts if path not in changes.today]
    added = [path for path in scripts if path not in changes.past.files]
    moved = {new: edits[old] for old, new in find_moves(changes, gone, added)}
    return edits | moved | changes.replacing(inline)
