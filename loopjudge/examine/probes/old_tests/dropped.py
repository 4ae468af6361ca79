"""A test, or a part of one, may go with a function that it reached and nothing replaces."""

from collections.abc import Collection, Iterator

from loopjudge.change.tests import Located, find_test
from loopjudge.examine.breaking import markers_made
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.today import OnOldSource
from loopjudge.languages.edits import Alterations, Break, Wrong, can_break, with_alterations
from loopjudge.languages.models import Source
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.blobs import REGULAR
from loopjudge.text import listed


def find_dropped_subjects(
    context: Context, on_old_source: OnOldSource, lost: Collection[Located]
) -> dict[Located, str]:
    """Those that fail on the old source once such functions are broken, each with their names."""
    code, folder = context.code, context.sandbox.marker_folder
    names = sorted(_dropped_functions(context)) if lost else []
    edits: Edits = {
        path: Version(REGULAR, with_alterations(source, Alterations(breaks=breaks), folder))
        for path, source in code.old.items()
        if (breaks := list(_breaks(source, names)))
    }
    if not edits:
        return {}
    result = on_old_source.run_old_tests("the old tests without the removed functions", edits)
    broken = sorted({names[number] for number, _ in markers_made(context)})
    if not (broken and result.named_failures):
        return {}
    old_tests = [old for old, _ in code.tests if old]
    failures = result.named_failures.keys() - on_old_source.fail_anyway
    failed = {find_test(name, old_tests) for name in failures}
    # What tests that live on depend on too was the subject of none.
    differing = {old for old, _ in code.differing_tests if old}
    return {test: listed(broken) for test in lost if test in failed and failed <= differing}


def _breaks(source: Source, names: list[str]) -> Iterator[Break]:
    """Each does nothing, or if all that it does is to give a result, gives a wrong one."""
    for function in (function for function in source.functions if function.name in names):
        ways = [how for how in (Wrong.IDLE, Wrong.SLIGHTLY) if can_break(source, function, how)]
        yield from (Break(function, how, str(names.index(function.name))) for how in ways[:1])


def _dropped_functions(context: Context) -> set[str]:
    """They are gone, and were called from a file that has gained no statement."""
    functions, removed = context.code.functions, context.removed
    gaining = {changed.source.path for changed in functions if changed.statements}
    called = {
        word
        for changed in functions
        if changed.was and changed.source.path not in gaining
        for statement in changed.was.statements
        for word in statement.shape.split()
    }
    return {name for name in removed.functions & called if not removed.lives_on(name)}
