"""A fake that had to learn a new call makes its tests fail in their original form, honestly."""

import re

from loopjudge.change.tests import Located, find_test
from loopjudge.examine.breaking import edits_that_break, markers_made
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.examine.suite import limit_seconds
from loopjudge.languages.edits import Wrong, can_break
from loopjudge.languages.names import language_for, language_of
from loopjudge.languages.outline import parse_tree
from loopjudge.languages.tokens import Tokens

_WORD = re.compile(r"\w+|[^\w\s,;]")
# How a fake that lacks something fails, in Python, JavaScript, Ruby, Java and Go.
_LACKS = re.compile(
    r"AttributeError|KeyError|TypeError.*argument|is not a function|properties of undefined"
    r"|export is defined on|NoMethodError|ArgumentError|unexpected message|NullPointer|nil pointer"
)


def still_check_the_code(
    context: Context, original: OriginalRun, tests: list[Located]
) -> set[Located]:
    """Those of today's tests that fail when the edited functions are broken.

    The tests are unchanged themselves. None counts unless their set-up has only gained something.
    """
    files, code = context.files, context.code
    # One that got a wrong result has not failed for its set-up.
    errors = original.tests.errors
    wrong = (
        name
        for name in set(original.tests.failed_tests) - set(original.tests.load_errors)
        if not _LACKS.search(errors.get(name, ""))
    )
    todays = [new for _, new in code.tests if new]
    tests = list(set(tests).difference(find_test(name, todays) for name in wrong if tests))
    if not tests or not all(_only_gained(p, files.old(p), files.new(p)) for p in original.changed):
        return set()
    caught: set[Located] = set()
    for how in (Wrong.SLIGHTLY, Wrong.IDLE):
        breakable = [
            changed
            for changed in code.functions
            if changed.was and changed.statements
            if can_break(changed.source, changed.function, how)
        ]
        if not breakable or caught.issuperset(tests):
            continue
        edits = edits_that_break(context, breakable, how)
        seconds = limit_seconds(context.suite.control(original.scope))
        label = "breaking the edited functions on purpose"
        result = context.suite.run(label, original.scope, edits, seconds)
        if markers_made(context):
            failures = set(result.tests.failed_tests) - original.unreliable
            caught.update(filter(None, (find_test(name, todays) for name in failures)))
    return caught.intersection(tests)


def _only_gained(path: str, old: bytes | None, new: bytes | None) -> bool:
    """Every word that it had is still there, in the same order."""
    if old is None or new is None:
        return False
    words = iter(_words(path, new))
    return all(word in words for word in _words(path, old))


def _words(path: str, content: bytes) -> list[str]:
    """A line that was commented out is gone."""
    if not language_of(path):
        return _WORD.findall(content.decode(errors="replace"))
    root = parse_tree(path, content)
    tokens = Tokens(root, language_for(path).nodes).of(root)
    return [token.text for token in tokens if token.kind != "group"]
