"""A fake that had to learn a new call makes its tests fail in their original form, honestly."""

import re
from collections.abc import Collection, Iterable

from loopjudge.change.around_tests import leaves_other_tests_alone
from loopjudge.change.code import CodeChange
from loopjudge.change.lines import match_lines, split_lines
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.breaking import breaking, markers_made
from loopjudge.examine.context import Context
from loopjudge.examine.markers import Altering
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.examine.suite import limit_seconds
from loopjudge.languages.edits import Marker, Wrong, can_break, with_tests_replaced
from loopjudge.languages.names import language_of
from loopjudge.languages.tree import tree_of
from loopjudge.sandbox.results import Result

_WORD = re.compile(r"\w+|[^\w\s,;»]")
# How set-up that lacks something fails, in Python, JavaScript, Ruby, Java, Go and SQL.
_LACKS = re.compile(
    r"AttributeError|KeyError|TypeError.*(?:argument|'await')|is not a function"
    r"|properties of undefined|export is defined on|NoMethodError|ArgumentError"
    r"|unexpected message|NullPointer|nil pointer"
    r"|no such (?:column|table)|(?:column|relation) \S+ does not exist|(?i:not.null constraint)"
)
_SIGNATURE = re.compile(r"(?:async )?(?:def|function) (\w+)\([^\n]*[:{)]$")
# An assertion, or something that could keep one from being made.
_IS_NO_SET_UP = re.compile(
    r"(?is)assert|expect|should|raises|\bt\.(?:Error|Fatal)|skip|suppress|\?\."
    r"|\b(?:unless|try|catch|rescue)\b|(?m:^|[{};])\s*(?:if|for|while)\b"
    r"|^(?!.*(?:\bdef |function|=>)).*\breturn\b"
)


def still_check_the_code(
    context: Context, original: OriginalRun, pairs: list[tuple[Located, Located]]
) -> set[Located]:
    """Those of today's tests that only gained set-up, and still run the edited code.

    Each pair is a test's old and new form.
    """
    code, errors = context.code, dict[Located | None, list[str]]()
    todays = [new for _, new in code.tests if new]
    for name in set(original.tests.failed_tests) - set(original.tests.load_errors) if pairs else ():
        errors.setdefault(find_test(name, todays), []).append(original.tests.errors.get(name, ""))
    tests = []
    for old, new in pairs:
        gains = _gains(code, old, new)
        # The code may swallow the error of a fake that lacked a parameter or a method.
        signatures = [_SIGNATURE.match(text) for text in gains or ()]
        took_more = signatures and all(one and one[1] != new.test.name for one in signatures)
        # One that got a wrong result has not failed for its set-up.
        lacked = took_more or all(map(_LACKS.search, errors.get(new, ())))
        if gains is not None and (lacked or _fakes_a_new_method(context, old, new)):
            tests.append(new)
    tests = _needing_only_gains(context, original, tests)
    supplied = {
        new
        for old, new in pairs
        if new in tests and _got_what_it_lacked(context, old, new, errors.get(new, ()))
    }
    return supplied | _catching(context, original, set(tests) - supplied)


def _fakes_a_new_method(context: Context, old: Located, new: Located) -> bool:
    """Of a class that it named before, and of whose changed code it runs nothing."""
    reach, gained = context.reach, new.test.names - old.test.names
    real = {one.source.path for one in reach.functions if new in reach.tests_of(one)}
    return bool(real) and any(
        one.is_new and one.function.name in gained and one.function.owner in old.test.names
        for one in reach.functions
        if one.source.path not in real
    )


def _needing_only_gains(
    context: Context, original: OriginalRun, tests: list[Located]
) -> list[Located]:
    """They pass without the changes to any helper or fixture that has lost something."""
    code, sandbox = context.code, context.sandbox
    losing = [
        path
        for path in (original.changed if tests else ())
        if not (_only_gained_around_tests(code, path) or leaves_other_tests_alone(code, path))
    ]
    tests = [test for test in tests if test.path not in losing]
    if not (tests and losing):
        return tests
    if (undone := context.files.undoing(losing)) is None:
        return []
    altering = Altering(code, sandbox)
    for number, (path, test) in enumerate(tests):
        altering.of(path).markers += [Marker(test.first, f"began{number}")] if test.first else []
    label, paths = "the edited tests with the old helpers", {test.path for test in tests}
    result = context.suite.run_files(label, paths, altering.edits({}) | undone)
    failed = _failed(context, original, result)
    if result.obstacle or not (result.passed or (failed and None not in failed)):
        return []
    marked = sandbox.marked()
    return [test for n, test in enumerate(tests) if f"began{n}" in marked and test not in failed]


def _got_what_it_lacked(
    context: Context, old: Located, new: Located, errors: Collection[str]
) -> bool:
    """Each error names something that the test has gained, and that new code on its path uses."""
    used = {
        word
        for changed in context.reach.functions
        if new in context.reach.tests_of(changed)
        for statement in changed.statements
        for word in statement.shape.split()
    }
    gained = (new.test.names | new.test.literals) - (old.test.names | old.test.literals)
    return bool(errors) and all(used & gained & set(re.findall(r"\w+", one)) for one in errors)


def _catching(context: Context, original: OriginalRun, tests: set[Located]) -> set[Located]:
    """Those that fail if the edited functions are broken."""
    caught: set[Located | None] = set()
    for how in (Wrong.SLIGHTLY, Wrong.IDLE):
        breakable = [
            changed
            for changed in context.code.functions
            if changed.was and changed.statements
            if can_break(changed.source, changed.function, how)
        ]
        if not breakable or caught.issuperset(tests):
            continue
        edits = breaking(context, breakable, how)
        seconds = limit_seconds(context.suite.control(original.scope))
        label = "breaking the edited functions on purpose"
        result = context.suite.run(label, original.scope, edits, seconds)
        if markers_made(context):
            caught |= _failed(context, original, result)
    return tests & caught


def _failed(context: Context, original: OriginalRun, result: Result) -> set[Located | None]:
    """None stands for a test that is in no changed file."""
    todays = [new for _, new in context.code.tests if new]
    return {find_test(name, todays) for name in result.named_failures.keys() - original.unreliable}


def _gains(code: CodeChange, old: Located, new: Located) -> list[str] | None:
    """The lines in which the test itself gained set-up. None if anything else in it changed."""
    if old.test.tokens == new.test.tokens:
        return []
    if not _is_within(old.test.tokens, new.test.tokens):
        return None
    then, now = (
        [line.strip() for line in split_lines(files[path].content[test.start : test.end])]
        for files, (path, test) in ((code.old, old), (code.new, new))
    )
    gains = ["\n".join(now[number] for number in hunk.new) for hunk in match_lines(then, now)]
    gains = list(filter(None, map(str.strip, gains)))
    return None if any(map(_IS_NO_SET_UP.search, gains)) else gains


def _only_gained_around_tests(code: CodeChange, path: str) -> bool:
    """Every word that the file had outside its tests is still there, in the same order."""
    if path in code.old and path in code.new:
        old, new = (
            with_tests_replaced(source, dict.fromkeys(source.tests, b""))
            for source in (code.old[path], code.new[path])
        )
        return _is_within(_words(path, old), _words(path, new))
    then, now = code.changes.old(path), code.changes.new(path)
    if then is None or now is None:
        return False
    return _is_within(_words(path, then), _words(path, now))


def _is_within(some: Iterable[str], more: Iterable[str]) -> bool:
    """A text may have gained words, too."""
    rest = iter(_WORD.findall(" ".join(more)))
    return all(word in rest for word in _WORD.findall(" ".join(some)))


def _words(path: str, content: bytes) -> list[str]:
    """A line that was commented out is gone."""
    if not language_of(path):
        return [content.decode(errors="replace")]
    tree = tree_of(path, content)
    return [token.text for token in tree.tokens.of(tree.root) if token.kind != "group"]
