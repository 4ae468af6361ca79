"""A fake that had to learn a new call makes its tests fail in their original form, honestly."""

import re
from collections.abc import Collection, Iterable

from loopjudge.change.around_tests import leaves_other_tests_alone
from loopjudge.change.functions import ChangedFunction
from loopjudge.change.gains import (
    gained_a_mock_of_an_edit,
    gained_parameters,
    gained_set_up,
    only_gained_around_tests,
)
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.breaking import breaking, markers_made
from loopjudge.examine.context import Context
from loopjudge.examine.markers import Altering
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.examine.suite import limit_seconds
from loopjudge.languages.edits import Marker, Wrong, can_break
from loopjudge.project.classify.protected import holds_tests
from loopjudge.sandbox.results import Result

# How set-up that lacks something fails, in Python, JavaScript, Ruby, Java, Go, SQL and settings.
_LACKS = re.compile(
    r"AttributeError|KeyError|TypeError.*(?:argument|'await')|is not a function"
    r"|properties of undefined|export is defined on|NoMethodError|ArgumentError"
    r"|unexpected message|NullPointer|nil pointer"
    r"|no such (?:column|table)|(?:column|relation) \S+ does not exist|(?i:not.null constraint)"
    r"|(?i:\benv(?:ironment)? var)|\b[A-Z]+_[A-Z_]+\W* (?:is not set|must be set|is required)"
)
_GIVEN_A_VALUE = re.compile(rb"(\w+) ?[:=](?!=)")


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
    helpers = [path for path in original.changed + original.added if not holds_tests(path)]
    tests = []
    for old, new in pairs:
        gains = gained_set_up(code, old, new)
        if gains is None or gained_a_mock_of_an_edit(code, old, new, helpers):
            continue
        # One that got a wrong result has not failed for its set-up, unless an error was hidden.
        if (
            all(map(_LACKS.search, errors.get(new, ())))
            or _fake_took_more(context, original, new.path, gains)
            or _fakes_a_new_method(context, old, new)
        ):
            tests.append(new)
    tests = _needing_only_gains(context, original, tests)
    supplied = {
        new
        for old, new in pairs
        if new in tests and _got_what_it_lacked(context, old, new, errors.get(new, ()))
    }
    return supplied | _catching(context, original, set(tests) - supplied)


def _fake_took_more(context: Context, original: OriginalRun, path: str, gains: list[str]) -> bool:
    """A stand-in for something that new code calls has gained a parameter, and the test no more."""
    code = context.code
    paths = code.old.keys() & code.new.keys() & set(original.changed)
    grown = _words_of_new_code(code.functions) & {
        name
        for one in paths
        if one == path or not holds_tests(one)
        for name in gained_parameters(code, one)
    }
    return bool(grown) and _each_names_one("\n".join(gains).splitlines(), grown)


def _each_names_one(texts: Iterable[str], names: set[str]) -> bool:
    return all(names.intersection(re.findall(r"\w+", text)) for text in texts)


def _words_of_new_code(functions: Iterable[ChangedFunction]) -> set[str]:
    return {word for each in functions for one in each.statements for word in one.shape.split()}


def _fakes_a_new_method(context: Context, old: Located, new: Located) -> bool:
    """Of a class for one of whose old methods it had a stand-in already."""
    text = context.code.old[old.path].content[old.test.start : old.test.end]
    faked = {name.decode() for name in _GIVEN_A_VALUE.findall(text)}
    gained = new.test.names - old.test.names
    return any(
        other.owner == one.function.owner and other.name in faked
        for one in context.code.functions
        if one.is_new and one.function.name in gained and one.function.owner in old.test.names
        for other in one.source.functions
    )


def _needing_only_gains(
    context: Context, original: OriginalRun, tests: list[Located]
) -> list[Located]:
    """They pass without the changes to any helper or fixture that has lost something."""
    code, sandbox = context.code, context.sandbox
    losing = [
        path
        for path in (original.changed if tests else ())
        if not (only_gained_around_tests(code, path) or leaves_other_tests_alone(code, path))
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
    """Each error and each gain names something that it lacked and new code on its path uses."""
    reach = context.reach
    used = _words_of_new_code(one for one in reach.functions if new in reach.tests_of(one))
    gained = (new.test.names | new.test.literals) - (old.test.names | old.test.literals)
    lacked = set(filter(str.isidentifier, used & gained))
    texts = [*errors, *(gained_set_up(context.code, old, new) or ())]
    return bool(errors) and _each_names_one(texts, lacked)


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
