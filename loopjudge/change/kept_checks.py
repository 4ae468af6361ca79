"""Whether an edited test still makes every check that it made, whatever its inputs now are."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import takewhile

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located
from loopjudge.languages.models import Source, Test
from loopjudge.languages.outline import Outline, Step
from loopjudge.languages.tokens import Token, masked, of_kind, words
from loopjudge.languages.tree import tree_of

_ASSERTS = re.compile(
    r"(?i)assert|expect|should|raises|warns|refute|verify|\b(?:fail|fatalf?)\b"
    r"|\b(?:require|t) \. (?!run\b|test\b)"
)
_SKIPS = re.compile(r"(?i)skip|xfail|\bpending\b|\bassume")
_LEAVES = re.compile(r"(?:return|continue|break|next)\b")
_LOOPS = re.compile(r"\b(?:for|forEach|each)\b")
_CONSTANTS = {"true", "false", "none", "null", "nil", "undefined"}

# A statement's tokens, then those of each statement around it.
_Kept = list[list[Token]]


def keeps_its_checks(code: CodeChange, old: Located, new: Located) -> bool:
    """Its inputs may differ, a text may be reworded, and it may gain anything but a way out."""
    subjects = code.words(lambda one: [*one.bases, *(each.name for each in one.functions)])[1]
    then = _Form(code.old[old.path], old.test, subjects)
    now = _Form(code.new[new.path], new.test, subjects)
    rest = now.statements()
    return (
        0 < then.values <= now.values
        and now.exits <= then.exits
        and all(any(_is_kept(was, one) for one in rest) for was in then.statements())
    )


class _Form:
    def __init__(self, source: Source, test: Test, subjects: Container[str]) -> None:
        outline = Outline(tree_of(source.path, source.content), reads_test_code=True)
        body = self._body = range(test.first.start if test.first else test.end, test.end)
        self._steps = sorted(
            (step for one in (outline.top, *outline.functions) for step in one.steps),
            key=lambda step: step.node.start_byte,
        )
        self._steps = [step for step in self._steps if self._outside([], step)]
        self._inputs, self._set_up = list[range](), list[range]()
        """The arguments of the source's functions; and those of all, with the test's own fakes."""
        for start, name, kind in outline.tokens.between(body.start, body.stop):
            opens = start + len(name)
            bracket = outline.root.descendant_for_byte_range(opens, opens + 1)
            if kind == "name" and bracket and bracket.type == "(" and bracket.parent:
                self._set_up.append(range(opens, bracket.parent.end_byte))
                self._inputs += self._set_up[-1:] if name in subjects else []
        fakes = (one.node for one in outline.functions if one.node.start_byte in body)
        self._set_up += [range(*node.byte_range) for node in fakes]

        tokens = outline.tokens.between(test.start, test.end)
        self.values = sum(one.kind in ("name", "literal") for one in tokens) if self._steps else 0
        own = (_said(self._outside(self._set_up, step)) for step in self._steps)
        self.exits = len(_SKIPS.findall(_said(tokens))) + len(list(filter(_LEAVES.match, own)))

    def statements(self) -> Iterator[_Kept]:
        """Without what they may change. Any may check something, as a call of a helper does."""
        checks = {
            id(step): [self._outside(self._inputs, one) for one in self._around(step)]
            for step in self._steps
            if _ASSERTS.search(_said(self._outside([], step)))
        }
        read = {name for kept in checks.values() for one in kept for name in of_kind("name", one)}
        for step in self._steps:
            tokens = self._outside(self._set_up if checks else self._inputs, step)
            target = list(takewhile(lambda token: token.text not in ("=", ":="), tokens))
            # What an assertion reads may be the result, or what it is compared with.
            is_read = "." not in words(target) and not read.isdisjoint(of_kind("name", target))
            if id(step) in checks:
                yield checks[id(step)]
            elif tokens and (target == tokens or is_read):
                yield [tokens]

    def _around(self, step: Step | None) -> Iterator[Step]:
        while step and self._outside([], step):
            yield step
            step = step.outer

    def _outside(self, ranges: Iterable[range], step: Step) -> list[Token]:
        """A test that is one expression is a statement with its own title."""
        tokens = (one for one in step.tokens if one.start in self._body and one.kind != "group")
        return [token for token in tokens if not any(token.start in one for one in ranges)]


def _said(tokens: Iterable[Token]) -> str:
    return words(map(masked, tokens))


def _is_kept(then: _Kept, now: _Kept) -> bool:
    return len(then) == len(now) and all(map(_asks_as_much, then, now))


def _asks_as_much(then: list[Token], now: list[Token]) -> bool:
    """A loop may go through other values."""
    said = _said(then)
    if _LOOPS.search(said) and not _ASSERTS.search(said):
        return said == _said(now)
    return len(then) == len(now) and all(
        was.text == token.text or ("literal" == was.kind == token.kind and _is_reworded(was, token))
        for was, token in zip(then, now, strict=True)
    )


def _is_reworded(old: Token, new: Token) -> bool:
    """Both are texts with the same numbers and wildcards, and the new is no part of the old."""
    was, now = old.text, new.text
    is_as_exact = re.findall(r"\d+|[*+]", was) == re.findall(r"\d+|[*+]", now)
    return is_as_exact and now not in was and _CONSTANTS.isdisjoint((was.lower(), now.lower()))
