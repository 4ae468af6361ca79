"""Some test code, with what it checks told apart from its inputs and set-up."""

import re
from collections.abc import Collection, Container, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, takewhile

from loopjudge.languages.models import Source
from loopjudge.languages.outline import Outline, Step
from loopjudge.languages.tokens import Token, of_kind, said, words
from loopjudge.languages.tree import tree_of

ASSERTS = re.compile(
    r"(?i)assert|expect|should|raises|warns|refute|verify|\b(?:fail|fatalf?)\b"
    r"|\b(?:require|t) \. (?!run\b|test\b)|\b(?:approx|close_?to|be_within)\b"
)
_SKIPS = re.compile(r"(?i)skip|xfail|\bpending\b|\bassume")
_METHODS = ("get", "post", "put", "patch", "delete", "request")
_LEAVES = re.compile(r"(?:return|continue|break|next)\b")

# A statement's tokens, then those of each statement around it.
Check = list[list[Token]]


@lru_cache(maxsize=8)
def _outline_of(path: str, content: bytes) -> Outline:
    return Outline(tree_of(path, content), reads_test_code=True)


class Checking:
    def __init__(self, source: Source, parts: Iterable[range], subjects: Container[str]) -> None:
        """`parts` are offsets in the file, and `subjects` the functions under test."""
        outline = _outline_of(source.path, source.content)
        between = outline.tokens.between
        every = (token for part in parts for token in between(part.start, part.stop))
        self._tokens = {token for token in every if token.kind != "group"}
        steps = (step for one in (outline.top, *outline.functions) for step in one.steps)
        self._steps = sorted(filter(self._own, steps), key=lambda step: step.node.start_byte)
        self._called = set[Token]()
        self._inputs = set[Token]()
        """The arguments of the subjects, and what is sent to a route."""
        self._set_up = set[Token]()
        """All arguments but tests, and the functions that a test defines."""
        bodies = [range(test.first.start, test.end) for test in source.tests if test.first]
        for token in (token for token in self._tokens if token.kind == "name"):
            opens = token.start + len(token.text)
            bracket = outline.root.descendant_for_byte_range(opens, opens + 1)
            if bracket and bracket.type == "(" and bracket.parent:
                closes = bracket.parent.end_byte
                self._called.add(token)
                if not any(opens < body.start < closes for body in bodies):
                    given = between(opens, closes)
                    is_a_request = token.text in _METHODS and given and given[0].text[:1] == "/"
                    self._set_up.update(given)
                    self._inputs.update(given if token.text in subjects else ())
                    self._inputs.update(given[1:] if is_a_request else ())
        for function in outline.functions:
            if any(function.node.start_byte in body for body in bodies):
                self._set_up.update(between(*function.node.byte_range))

    def count(self, *kinds: str) -> int:
        return sum(token.kind in kinds for token in self._tokens)

    @property
    def skips(self) -> int:
        return len(_SKIPS.findall(said(self._tokens)))

    @property
    def exits(self) -> int:
        own = (said(self._own(step, self._set_up)) for step in self._steps)
        return len(list(filter(_LEAVES.match, own)))

    @cached_property
    def read(self) -> frozenset[str]:
        """The names in its assertions: results, and what those are compared with."""
        return of_kind("name", chain(*chain(*self._assertions.values())))

    def assertions(self, also_read: Collection[str] = ()) -> Iterator[Check]:
        """With the assignments to what they read."""
        for step in self._steps:
            tokens = self._own(step, self._set_up)
            target = list(takewhile(_is_no_assignment, tokens))
            is_read = not of_kind("name", target).isdisjoint({*self.read, *also_read})
            if id(step) in self._assertions:
                yield self._assertions[id(step)]
            elif is_read and target != tokens and "." not in words(target):
                yield [tokens]

    def calls(self) -> Iterator[Check]:
        """A helper may assert. If nothing else is seen to, its arguments count too."""
        for step in self._steps:
            tokens = self._own(step, self._set_up if self._assertions else self._inputs)
            if tokens and all(map(_is_no_assignment, tokens)) and id(step) not in self._assertions:
                called = [token for token in tokens if token in self._called]
                yield [called if called and self._assertions else tokens]

    @cached_property
    def _assertions(self) -> dict[int, Check]:
        """By the id of their steps."""
        return {
            id(step): [
                self._own(one, self._inputs)
                for one in takewhile(self._own, step.and_those_around())
            ]
            for step in self._steps
            if ASSERTS.search(said(self._own(step)))
        }

    def _own(self, step: Step, without: Container[Token] = ()) -> list[Token]:
        return [one for one in step.tokens if one in self._tokens and one not in without]


def _is_no_assignment(token: Token) -> bool:
    return token.kind == "literal" or token.text not in ("=", ":=")
