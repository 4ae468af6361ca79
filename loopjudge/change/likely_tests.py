"""Which old tests are likeliest to run some functions, by the words that they share."""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import chain
from typing import TypeVar

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located
from loopjudge.languages.models import Function, Source

Item = TypeVar("Item", bound=Hashable)

_NAME = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# The tests are a sample, and so are the functions of a large change.
_MAX_FUNCTIONS = 40
# What a shared word counts for, by where the function has it.
_ITS_NAME, _A_CALLER, _ITS_PLACE, _A_NEW_LINE, _ITS_BODY = 12, 6, 4, 2, 1


def likeliest_files(
    code: CodeChange, functions: list[ChangedFunction], paths: Collection[str]
) -> list[str]:
    if len(paths) < 2:
        return list(paths)
    words = {}
    for path in sorted(paths):
        content = code.unparsed(path).content.decode(errors="replace")
        words[path] = set(_NAME.findall(content.lower())) | _titles([path])
    return _in_turn(_rankings(functions, words))


def likeliest_tests(functions: list[ChangedFunction], tests: list[Located]) -> list[Located]:
    return _in_turn(likeliest_tests_of_each(functions, tests))


def likeliest_tests_of_each(
    functions: list[ChangedFunction], tests: list[Located]
) -> list[list[Located]]:
    words = {
        one: _words([one.test.name, *one.test.groups, *one.test.names, *one.test.literals])
        | _titles([one.path, one.test.name, *one.test.groups])
        for one in tests
        if functions and not one.test.is_skipped
    }
    return _rankings(functions, words)


def _in_turn(rankings: list[list[Item]]) -> list[Item]:
    """Each function gets its likeliest before any gets a second."""
    return list(dict.fromkeys(chain.from_iterable(zip(*rankings, strict=True))))


def _rankings(functions: list[ChangedFunction], words: Mapping[Item, set[str]]) -> list[list[Item]]:
    """A rare word counts for more."""
    counts = Counter(chain.from_iterable(words.values()))
    rankings = []
    for changed in functions[:_MAX_FUNCTIONS]:
        worth = {
            word: weight * math.log((1 + len(words)) / counts[word])
            for word, weight in _clues(changed).items()
            if word in counts
        }
        scores = {
            item: math.fsum(worth[word] for word in own.intersection(worth))
            for item, own in words.items()
        }
        rankings.append(sorted(scores, key=scores.__getitem__, reverse=True))
    return rankings


def _clues(changed: ChangedFunction) -> dict[str, int]:
    source, function = changed.source, changed.function
    callers = _callers(source, {function.name})
    callers |= _callers(source, callers)
    folder, name = posixpath.split(source.path)
    place = [name.partition(".")[0], posixpath.basename(folder), function.owner or ""]
    by_weight = {
        _ITS_BODY: _words(statement.shape for statement in function.statements),
        _A_NEW_LINE: _words(statement.shape for statement in changed.statements),
        _ITS_PLACE: _words(place) | _titles(callers),
        _A_CALLER: {name.lower() for name in callers},
        _ITS_NAME: {function.name.lower()} | _titles([function.name, place[0]]),
    }
    return {word: weight for weight, words in by_weight.items() for word in words}


def _callers(source: Source, names: set[str]) -> set[str]:
    def calls_one(function: Function) -> bool:
        return any(not names.isdisjoint(one.shape.split()) for one in function.statements)

    return {function.name for function in source.functions if calls_one(function)}


def _words(texts: Iterable[str]) -> set[str]:
    """Names, whole and in their parts."""
    text = " ".join(texts)
    return {word.lower() for word in (*_NAME.findall(text), *_PART.findall(text))}


def _titles(names: Iterable[str]) -> set[str]:
    """What something is called says more than what it holds, so these are words of their own."""
    return {f"{word}:" for word in _words(names)}
