"""A fake that had to learn a new call makes its tests fail in their original form, honestly."""

import re

from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.languages.edits import Wrong, can_break, with_broken
from loopjudge.languages.models import Function

_WORD = re.compile(rb"\w+|[^\w\s,;]")


def still_check_the_code(
    context: Context, original: OriginalRun, tests: list[Located]
) -> set[Located]:
    """Those of today's tests that fail when the edited functions are broken.

    The tests are unchanged themselves. None counts unless their set-up has only gained something.
    """
    files, code = context.files, context.code
    if not tests or not all(_only_gained(files.old(p), files.new(p)) for p in original.changed):
        return set()
    caught: set[Located] = set()
    for how in (Wrong.SLIGHTLY, Wrong.IDLE):
        names: dict[str, dict[Function, str]] = {}
        for changed in code.functions:
            if (
                changed.was
                and changed.statements
                and can_break(changed.source, changed.function, how)
            ):
                names.setdefault(changed.source.path, {})[changed.function] = "broken"
        if not names or caught.issuperset(tests):
            continue
        folder = context.sandbox.marker_folder
        broken = {path: with_broken(code.new[path], names[path], folder, how) for path in names}
        result = context.sandbox.test(
            "breaking the edited functions on purpose", files.replacing(broken)
        )
        if "broken" in context.sandbox.marked():
            failures = set(result.tests.failed_tests) - context.sandbox.control().unreliable
            todays = [new for _, new in code.tests if new]
            caught.update(filter(None, (find_test(name, todays) for name in failures)))
    return caught.intersection(tests)


def _only_gained(old: bytes | None, new: bytes | None) -> bool:
    """Every word that it had is still there, in the same order."""
    if old is None or new is None:
        return False
    words = iter(_WORD.findall(new))
    return all(word in words for word in _WORD.findall(old))
