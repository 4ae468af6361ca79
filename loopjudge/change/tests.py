"""Which tests are new, which are gone, and which is which."""

import re
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from loopjudge.change.functions import ChangedFunction
from loopjudge.change.pairing import pair_up
from loopjudge.languages.models import Source, Test
from loopjudge.languages.names import SCRIPT_SUFFIXES
from loopjudge.runners.ids import names_test

_SCRIPT_SUFFIX = "|".join(map(re.escape, SCRIPT_SUFFIXES))
_FILE_IN_ID = re.compile(rf"[\w./-]+(?:{_SCRIPT_SUFFIX})\b(?=::|:| [>›])")
# A test that was renamed and edited at once still has this much in common with its old form.
_SIMILAR = 0.6
_MAX_COMPARISONS = 2500


class Located(NamedTuple):
    path: str
    test: Test


class Versions(NamedTuple):
    old: Located | None
    new: Located | None


_KEYS: tuple[Callable[[str, Test], Hashable], ...] = (
    lambda path, test: (path, test.groups, test.name, test.tokens),
    lambda path, test: (path, test.groups, test.name),
    lambda path, test: (test.name, test.tokens),
    lambda path, test: test.tokens,
    lambda path, test: test.name,
)


def compare_tests(
    old: Iterable[Source], new: Iterable[Source], functions: Sequence[ChangedFunction]
) -> list[Versions]:
    """Every test of these files, in its old form, its new form or both."""
    is_new = {one.function.name: one.is_new for one in functions}
    edited = {one.function.name: one.source for one in functions if one.was and one.statements}
    before = [Located(source.path, test) for source in old for test in source.tests]
    after = [Located(source.path, test) for source in new for test in source.tests]
    pairs = pair_up(before, after, _KEYS)
    gone = sorted(set(range(len(before))) - set(pairs.values()))
    added = [place for place in range(len(after)) if place not in pairs]
    if len(gone) * len(added) <= _MAX_COMPARISONS:
        scores = [(_likeness(before[a], after[b], edited), a, b) for a in gone for b in added]
        for score, a, b in sorted(scores, reverse=True):
            if score < _SIMILAR or a not in gone or b in pairs:
                continue
            if not _has_another_subject(before[a].test, after[b].test, is_new):
                pairs[b] = a
                gone.remove(a)
    return [Versions(before[place], None) for place in gone] + [
        Versions(before[pairs[place]] if place in pairs else None, located)
        for place, located in enumerate(after)
    ]


def is_a_closer_heir(old: Located, heir: Located, other: Located) -> bool:
    """`other` is like the old test too, and has more of its name."""
    name = _name_words(old.test)
    has_more = len(name & _name_words(other.test)) > len(name & _name_words(heir.test))
    return has_more and old.path == other.path and _likeness(old, other, {}) >= _SIMILAR


def _name_words(test: Test) -> set[str]:
    return set(re.findall(r"[A-Z]?[a-z]+", test.name)) - {"test", "Test"}


def _has_another_subject(old: Test, new: Test, is_new: dict[str, bool]) -> bool:
    """It calls a new function in place of an old one, so it is that function's test."""
    dropped = old.names - new.names - ({old.name} - is_new.keys())
    return bool(dropped) and any(map(is_new.get, new.names - old.names))


def _likeness(old: Located, new: Located, edited: Mapping[str, Source]) -> float:
    """By words and values only, since any two short tests share most of their punctuation."""
    a, b = ([word for word in one.test.tokens if re.search(r"\w", word)] for one in (old, new))
    asks_the_same = old.path == new.path and _asks_the_same(old.test, new.test, edited)
    return max(SequenceMatcher(None, a, b).quick_ratio(), _SIMILAR if asks_the_same else 0)


def _asks_the_same(old: Test, new: Test, edited: Mapping[str, Source]) -> bool:
    """Most of its name, its arguments and the keys that it reads stay, whatever it now expects."""
    calls = _calls(old, edited)
    then, now = _name_words(old), _name_words(new)
    keys = {text for name, *_ in calls for text in edited[name].literals & old.literals}
    is_renamed = 2 * len(then & now) > len(then)
    return bool(calls) and is_renamed and calls <= _calls(new, edited) and keys <= new.literals


def _calls(test: Test, names: Container[str]) -> set[tuple[str, ...]]:
    """Each name with the literals that follow it, if any do."""
    calls = (
        (token, *takewhile(test.literals.__contains__, test.tokens[place + 1 :]))
        for place, token in enumerate(test.tokens)
        if token in names
    )
    return {call for call in calls if call[1:]}


def find_test(test_id: str, tests: Sequence[Located]) -> Located | None:
    """The test that a runner calls by this id."""
    files = _FILE_IN_ID.findall(test_id)[:1]
    named = [
        (names_test(test_id, one.test.name), one)
        for one in tests
        if not files or f"/{one.path}".endswith("/" + files[0].removeprefix("./"))
    ]

    def rank(entry: tuple[int, Located]) -> tuple[int, int]:
        around = [*entry[1].test.groups, *re.split(r"[/.]", entry[1].path)]
        return entry[0], sum(name in test_id for name in around)

    return max(named, key=rank)[1] if any(score for score, _ in named) else None
