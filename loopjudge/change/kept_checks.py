"""Whether an edited test still makes every check that it made, whatever its inputs now are."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located
from loopjudge.languages.models import Source, Test
from loopjudge.languages.outline import Outline, Step
from loopjudge.languages.tokens import Token, masked, words
from loopjudge.languages.tree import tree_of

_ASSERTS = re.compile(
    r"(?i)assert|expect|should|raises|refute|verify|\b(?:require|t) \. (?!run\b|test\b)"
)
_LEAVES = re.compile(r"(?:return|continue|break|next)(?: (?:if|unless) .*)?$|.*(?i:skip|xfail)")
_LOOPS = re.compile(r"\b(?:for|forEach|each)\b")
_CONSTANTS = {"true", "false", "none", "null", "nil", "undefined"}


class _Form(NamedTuple):
    checks: list[list[list[Token]]]
    """Each statement that asserts, with those around it."""
    statements: int
    literals: int
    exits: int


def keeps_its_checks(code: CodeChange, old: Located, new: Located) -> bool:
    """It has no fewer statements or values, and no new way out.

    In an assertion only a text may be reworded, or a loop or the source be given another value.
    """
    then, now = _form(code.old[old.path], old.test), _form(code.new[new.path], new.test)
    if now.statements < then.statements or now.literals < then.literals or now.exits > then.exits:
        return False
    subjects, rest = code.words(lambda source: source.defined)[1], iter(now.checks)

    def is_kept(was: list[list[Token]], check: list[list[Token]]) -> bool:
        return len(was) == len(check) and all(
            _asks_as_much(*forms, subjects) for forms in zip(was, check, strict=True)
        )

    return all(any(is_kept(was, check) for check in rest) for was in then.checks)


def _form(source: Source, test: Test) -> _Form:
    outline = Outline(tree_of(source.path, source.content))
    inside = range(test.first.start if test.first else test.end, test.end)

    def around(step: Step | None) -> Iterator[list[Token]]:
        while step and step.statement.end - 1 in inside:
            # A test that is one expression is a statement with its own title.
            yield [token for token in step.tokens if token.start in inside]
            step = step.outer

    steps = [step for body in (outline.top, *outline.functions) for step in body.steps]
    steps = [step for step in steps if any(token.start in inside for token in step.tokens)]
    said = [words(map(masked, step.tokens)) for step in steps]
    asserting = [step for step, text in zip(steps, said, strict=True) if _ASSERTS.search(text)]
    return _Form(
        # Where none is known to assert, any may.
        checks=[list(filter(None, around(step))) for step in asserting or steps],
        statements=len(steps),
        literals=sum(one.kind == "literal" for one in outline.tokens.between(test.start, test.end)),
        exits=len(list(filter(_LEAVES.match, said))),
    )


def _asks_as_much(then: list[Token], now: list[Token], subjects: Container[str]) -> bool:
    if len(then) != len(now):
        return False
    said = words(map(masked, then))
    is_input = is_loop = bool(_LOOPS.search(said)) and not _ASSERTS.search(said)
    for was, token in zip(then, now, strict=True):
        if "literal" == was.kind == token.kind:
            if not (is_input or was.text == token.text or _is_reworded(was.text, token.text)):
                return False
        elif was.text != token.text:
            return False
        else:
            is_input = is_loop or token.text in subjects
    return True


def _is_reworded(was: str, now: str) -> bool:
    """Both are texts, with the same numbers, and the new one is no mere part of the old."""
    has_same_numbers = re.findall(r"\d+", was) == re.findall(r"\d+", now)
    return has_same_numbers and now not in was and _CONSTANTS.isdisjoint((was.lower(), now.lower()))
