"""Whether the tests look at what a new function does: we break it, and they must fail."""

import re
from collections.abc import Iterator
from typing import Literal

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.examine.context import Context, statements_of
from loopjudge.examine.suite import Scope
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, Place, found_at_each
from loopjudge.languages.edits import Wrong, with_no_effect, with_wrong_result

_MAX_FUNCTIONS = 5
# Broken code may never end. It gets this much longer than the unaltered code took.
_TIMES_AS_LONG, _SLACK_SECONDS = 3, 10
_MARKER = "altered"
_COMPARES = re.compile(r"(?i)compar|cmp|<=>")
_UNCHECKED = (
    "We made the new function {name} {detail} on purpose, and the tests still passed. "
    "Add a test that asserts exactly what it should return or do."
)

# What became of one broken version.
Fate = Literal["caught", "survived", "had no effect", "did not run"]
# What the tests notice of a function: that it is broken, or not when it is made to do this.
Trial = Literal["checked", "give a wrong result", "do nothing", "cannot be broken"]


class _NoAnswerError(Exception):
    def __init__(self, obstacle: Obstacle) -> None:
        self.obstacle = obstacle


def find_unchecked_results(context: Context) -> Iterator[Found]:
    code = context.code
    if context.proof.statements_run is None:
        return
    functions = [
        changed
        for changed in code.functions
        if changed.is_new
        and context.has_run(changed)
        and not (changed.function.is_incidental or changed.function.is_stub)
        and not code.is_exempt(changed.source.path)
    ]
    functions.sort(key=lambda changed: -len(changed.statements))
    context.new_functions = len(functions)

    checked, unanswered = 0, 0
    unchecked: list[Place] = []
    for changed in functions[:_MAX_FUNCTIONS]:
        try:
            trial = _try(context, changed)
        except _NoAnswerError as error:
            unanswered += 1
            subject = f"whether the tests check {changed.title}"
            context.gaps.add(subject, error.obstacle, statements=statements_of([changed]))
            continue
        if trial == "checked":
            checked += 1
        elif trial != "cannot be broken":
            path, line = changed.source.path, changed.function.line
            unchecked.append(code.place(path, line, changed.title, trial))

    if checked or unchecked or not unanswered:
        context.show(functions_tried=checked + len(unchecked), functions_checked=checked)
    is_most = len(unchecked) > checked
    yield from found_at_each("unchecked_result", _UNCHECKED, unchecked, bars=is_most)


def _try(context: Context, changed: ChangedFunction) -> Trial:
    source, function, folder = changed.source, changed.function, context.sandbox.marker_folder

    def run_wrong(how: Wrong) -> Fate:
        content = with_wrong_result(source, function, _MARKER, folder, how)
        scopes = context.suite.scopes
        return _run(context, changed, content, scopes if how is Wrong.SLIGHTLY else scopes[:1])

    wrong = run_wrong(Wrong.SLIGHTLY)
    if wrong == "caught":
        return "checked"
    may_only_rank = wrong == "survived" and _may_only_rank(context.code, changed)
    if may_only_rank and run_wrong(Wrong.REVERSED) == "caught":
        return "checked"
    # Tests that only make it raise, or return nothing, have never seen a result.
    gave_none = (
        wrong == "had no effect" and (source.path, function.statements[-1]) not in context.ran
    )
    if (wrong == "survived" or gave_none) and not function.has_effects:
        return _unless_unknown(context, "give a wrong result")

    # What counts in this function may be what it does, not what it returns.
    content = with_no_effect(source, function, _MARKER, folder)
    idle = _run(context, changed, content, context.suite.scopes)
    if idle == "survived":
        return _unless_unknown(context, "do nothing")
    if idle != "caught":
        return "cannot be broken"
    # But a test that only wants some result fails for the want of one, whatever else was done.
    if wrong == "survived" and run_wrong(Wrong.MISSING) == "caught":
        return _unless_unknown(context, "give a wrong result")
    return "checked"


def _unless_unknown(context: Context, trial: Trial) -> Trial:
    """The test that would have caught it may be one that fails in the sandbox anyway."""
    control = context.suite.control("all")
    if context.suite.may_hide_a_test_of_the_change(control):
        raise _NoAnswerError(control.why_unreliable)
    return trial


def _may_only_rank(code: CodeChange, changed: ChangedFunction) -> bool:
    """A sort key is as good when it is slightly wrong. Tests use one without calling it."""
    name = changed.function.name
    call = re.compile(rb"\b%s ?\(" % re.escape(name.encode(errors="replace")))
    files = [changed.source, *code.others(changed.source.language, tests=True, holding=name)]
    is_called = any(
        call.search(file.content, test.start, test.end) for file in files for test in file.tests
    )
    return bool(_COMPARES.search(name)) or not is_called


def _run(
    context: Context, changed: ChangedFunction, content: bytes | None, scopes: list[Scope]
) -> Fate:
    if content is None:
        return "did not run"
    edits = context.files.replacing({changed.source.path: content})
    label = f"breaking {changed.title} on purpose"
    for scope in scopes:
        control = context.suite.control(scope)
        if control.obstacle:
            raise _NoAnswerError(control.obstacle)
        limit_seconds = _TIMES_AS_LONG * control.seconds + _SLACK_SECONDS
        result = context.suite.run(label, scope, edits, limit_seconds)
        was_altered = _MARKER in context.sandbox.marked()
        if result.ran_away and was_altered:
            return "caught"
        if result.obstacle:
            raise _NoAnswerError(result.obstacle)
        if control.differs_from(result):
            # A failure before the broken code ran is the build's, and no test's doing.
            return "caught" if was_altered else "did not run"
    return "survived" if was_altered else "had no effect"
