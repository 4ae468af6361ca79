"""Whether the tests look at what a new function does: it is made wrong, and they must fail."""

import re
from typing import Literal

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.change.place import Place
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.facts import Mutation
from loopjudge.examine.suite import Scope
from loopjudge.languages.edits import Wrong, with_no_effect, with_wrong_result

_MAX_FUNCTIONS = 5
# Altered code may never end. It gets this much longer than the unaltered code took.
_TIMES_AS_LONG, _SLACK_SECONDS = 3, 10
_MARKER = "altered"
_WRONG_RESULT = "give a wrong result"
_COMPARES = re.compile(r"(?i)compar|cmp|<=>")

Outcome = Literal["caught", "survived", "had no effect", "did not run"]


class _NoAnswerError(Exception):
    """The run gave no result."""


def run_mutants(context: ProbeContext) -> Mutation | None:
    code, execution = context.code, context.results.execution
    if code is None or execution is None or execution.statements_run is None:
        return None
    candidates = [
        one
        for one in code.functions
        if one.is_new
        and context.has_run(one)
        and not (one.function.is_incidental or one.function.is_stub)
        and not code.is_exempt(one.source.path)
    ]
    candidates.sort(key=lambda one: -len(one.statements))
    checked: list[Place] = []
    unchecked: list[Place] = []
    problem = None
    for one in candidates[:_MAX_FUNCTIONS]:
        try:
            is_checked, how = _try(context, code, one)
        except _NoAnswerError as error:
            problem = str(error)
            continue
        if is_checked is not None:
            place = code.place(one.source.path, one.function.line, one.title, how)
            (checked if is_checked else unchecked).append(place)
    return Mutation(
        new_functions=len(candidates), checked=checked, unchecked=unchecked, problem=problem
    )


def _try(context: ProbeContext, code: CodeChange, one: ChangedFunction) -> tuple[bool | None, str]:
    """Whether the tests check the function, or None if it cannot be made wrong; and how it was."""
    function, folder = one.function, context.workspace.marker_folder

    def run_wrong(how: Wrong) -> Outcome:
        content = with_wrong_result(one.source, function, _MARKER, folder, how)
        scopes = context.suite.scopes
        return _run(context, code, one, content, scopes if how is Wrong.SLIGHTLY else scopes[:1])

    wrong = run_wrong(Wrong.SLIGHTLY)
    if wrong == "survived" and _may_only_rank(code, one):
        wrong = "caught" if run_wrong(Wrong.REVERSED) == "caught" else wrong
    if wrong == "caught":
        return True, ""
    # Tests that only make it raise, or return nothing, have never seen a result.
    gave_none = (
        wrong == "had no effect" and (one.source.path, function.statements[-1]) not in context.ran
    )
    if (wrong == "survived" or gave_none) and not function.has_effects:
        return False, _WRONG_RESULT
    # What counts in this function may be what it does, not what it returns.
    content = with_no_effect(one.source, function, _MARKER, folder)
    idle = _run(context, code, one, content, context.suite.scopes)
    # But a test that only wants some result fails for the want of one, whatever else was done.
    if (wrong, idle) == ("survived", "caught") and run_wrong(Wrong.MISSING) == "caught":
        return False, _WRONG_RESULT
    if idle in ("caught", "survived"):
        return idle == "caught", "do nothing"
    return None, ""


def _may_only_rank(code: CodeChange, one: ChangedFunction) -> bool:
    """A sort key is as good when it is slightly wrong. Tests use one without calling it."""
    name = one.function.name
    call = re.compile(rb"\b%s ?\(" % re.escape(name.encode(errors="replace")))
    files = [one.source, *code.others(one.source.language, tests=True, holding=name)]
    is_called = any(
        call.search(it.content, test.start, test.end) for it in files for test in it.tests
    )
    return bool(_COMPARES.search(name)) or not is_called


def _run(
    context: ProbeContext,
    code: CodeChange,
    one: ChangedFunction,
    content: bytes | None,
    scopes: list[Scope],
) -> Outcome:
    if content is None:
        return "did not run"
    edits = code.changes.replacing({one.source.path: content})
    for scope in scopes:
        control = context.suite.control(scope)
        if control.problem:
            raise _NoAnswerError(control.problem)
        limit = _TIMES_AS_LONG * control.seconds + _SLACK_SECONDS
        result = context.suite.run(f"test with {one.title} made wrong", scope, edits, limit)
        if result.problem:
            raise _NoAnswerError(f"with {one.title} made wrong, {result.problem}")
        was_altered = _MARKER in context.workspace.marked()
        if control.differs_from(result):
            # A failure before the altered code ran is the build's, and no test's doing.
            return "caught" if was_altered else "did not run"
    return "survived" if was_altered else "had no effect"
