"""A test may go with a function that it reached through others, if nothing took its place."""

from collections.abc import Collection, Iterator

from loopjudge.change.removed import RemovedNames
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.breaking import markers_made
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.today import OnOldSource
from loopjudge.languages.edits import Alterations, Break, Wrong, can_break, with_alterations
from loopjudge.languages.models import Source
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.blobs import REGULAR


def find_dropped_subjects(
    context: Context, removed: RemovedNames, on_old_source: OnOldSource, gone: Collection[Located]
) -> dict[Located, str]:
    """Those that fail on the old source once such functions are broken, each with one's name."""
    code, folder = context.code, context.sandbox.marker_folder
    names = sorted(_dropped_functions(context, removed)) if gone else []
    edits: Edits = {
        path: Version(REGULAR, with_alterations(source, Alterations(breaks=breaks), folder))
        for path, source in code.old.items()
        if (breaks := list(_breaks(source, names)))
    }
    if not edits:
        return {}
    result = on_old_source.run_old_tests("the old tests without the removed functions", edits)
    broken = min((number for number, _ in markers_made(context)), default=None)
    if broken is None or not result.named_failures:
        return {}
    old_tests = [old for old, _ in code.tests if old]
    failures = result.named_failures.keys() - on_old_source.fail_anyway
    failed = {find_test(name, old_tests) for name in failures}
    return {test: names[broken] for test in gone if test in failed}


def _breaks(source: Source, names: list[str]) -> Iterator[Break]:
    """Each does nothing, or if all that it does is to give a result, gives a wrong one."""
    for function in (function for function in source.functions if function.name in names):
        ways = [how for how in (Wrong.IDLE, Wrong.SLIGHTLY) if can_break(source, function, how)]
        yield from (Break(function, how, str(names.index(function.name))) for how in ways[:1])


def _dropped_functions(context: Context, removed: RemovedNames) -> set[str]:
    """They are gone, and those of their callers that are left have gained no statement."""
    callers = [
        (changed, {word for one in changed.was.statements for word in one.shape.split()})
        for changed in context.code.functions
        if changed.was
    ]
    dropped = {word for changed, words in callers if not changed.statements for word in words}
    replaced = {word for changed, words in callers if changed.statements for word in words}
    return {name for name in removed.functions & dropped - replaced if not removed.lives_on(name)}
