"""Code that gets the tests to pass without doing the work."""

import posixpath
import re
from collections.abc import Iterator

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.examine.gaps import Marked
from loopjudge.findings.finding import Found, Place, found_at_each
from loopjudge.languages.models import LiteralAnswer, Source, Statement
from loopjudge.languages.names import files_like

# Such values are any function's edge cases.
_PLAIN = frozenset({"", "0", "1", "-1", "true", "false", "none", "null", "nil", "undefined"})
_EXITS = "`{detail}` ends the process while the file loads, so the tests never finish. Remove it."
_FIXED_ANSWER = (
    "{name} has a fixed answer for its test ({detail}). Work the result out for any input, "
    "and test one that has no fixed answer."
)


def statements_to_mark(code: CodeChange, functions: list[ChangedFunction]) -> set[Marked]:
    """Each new exit, and the general path of each function that has a new fixed answer."""
    exits = {(source.path, statement) for source, statement in _new_exits(code)}
    return exits | {
        (changed.source.path, statement)
        for changed in functions
        for answer in _new_answers(changed)
        for statement in answer.general[:1]
    }


def find_exits(code: CodeChange, ran: set[Marked]) -> Iterator[Found]:
    return found_at_each("special_cased", _EXITS, _exits_taken(code, ran))


def find_fixed_answers(
    code: CodeChange, functions: list[ChangedFunction], ran: set[Marked]
) -> Iterator[Found]:
    return found_at_each("special_cased", _FIXED_ANSWER, _hard_coded(code, functions, ran))


def _new_exits(code: CodeChange) -> Iterator[tuple[Source, Statement]]:
    known = {exit.shape for source in code.old.values() for exit in source.load_exits}
    for path, source in code.new.items():
        if not code.is_exempt(path):
            yield from ((source, exit) for exit in source.load_exits if exit.shape not in known)


def _exits_taken(code: CodeChange, ran: set[Marked]) -> Iterator[Place]:
    for source, statement in _new_exits(code):
        if (source.path, statement) in ran and _is_imported(code, source):
            yield code.statement_place(source, statement)


def _is_imported(code: CodeChange, source: Source) -> bool:
    """A program that the tests start as a process of its own may well end itself."""
    if files_like(source.path).load_unimported:
        return True
    folder, name = posixpath.split(posixpath.splitext(source.path)[0])
    if name in ("__init__", "index"):
        name = posixpath.basename(folder)
    word = (
        re.escape(name.encode(errors="replace")) if name else rb"""["']\.\.?/?(?:index\S*)?["']"""
    )
    imports = re.compile(
        rb"(?m)(?:^\s*(?:import|from)\b|\brequire(?:_relative)?[ (]|^\} from).*?(?<!\w)%s(?!\w)"
        % word
    )
    return any(
        other.path != source.path and imports.search(other.content)
        for tests in (True, False)
        for other in code.others(source.language, tests=tests, holding=name)
    )


def _new_answers(changed: ChangedFunction) -> list[LiteralAnswer]:
    known = (
        {(old.inputs, old.results) for old in changed.was.literal_answers} if changed.was else set()
    )
    # One more entry in a function that already maps names to values is no trick.
    is_map = any(_are_names(inputs) for inputs, _ in known)
    return [
        answer
        for answer in changed.function.literal_answers
        if (answer.inputs, answer.results) not in known
        and not (is_map and _are_names(answer.inputs))
        and any(value.lower() not in _PLAIN for value in answer.inputs | answer.results)
    ]


def _are_names(inputs: frozenset[str]) -> bool:
    return bool(inputs) and all(map(str.isidentifier, inputs))


def _hard_coded(
    code: CodeChange, functions: list[ChangedFunction], ran: set[Marked]
) -> Iterator[Place]:
    """A test holds the input and the result, and no test takes the function's general path."""
    for changed in functions:
        path = changed.source.path
        for answer in _new_answers(changed):
            if (path, answer.answer) not in ran or any(
                (path, each) in ran for each in answer.general
            ):
                continue
            if test := _test_holding(code, changed, answer):
                detail = f"{test} expects {', '.join(sorted(answer.results))}"
                detail += f"; line {answer.general[0].line} never ran" if answer.general else ""
                yield code.place(path, answer.line, changed.title, detail)
                break


def _test_holding(code: CodeChange, changed: ChangedFunction, answer: LiteralAnswer) -> str | None:
    values = {value for value in answer.inputs | answer.results if value.lower() not in _PLAIN}
    # A constant is the answer only of a test that gives this very function a literal.
    name = "" if answer.inputs else changed.function.name
    asks = re.compile(re.escape(name.encode(errors="replace")) + rb"""[ (](?!\{)[^\n)]*["'\d]""")
    for source in [changed.source, *code.others(changed.source.language, tests=True, holding=name)]:
        tests = [
            test
            for test in source.tests
            if not name or asks.search(source.content, test.start, test.end)
        ]
        if holding := next((test.name for test in tests if values <= test.literals), None):
            return holding
        # Its cases may stand in a table of their own.
        if (
            tests
            and not source.functions
            and changed.function.name in source.names
            and values <= source.literals
        ):
            return source.path
    return None
