"""Which tests are new, which are gone, and which is which."""

import re
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from loopjudge.change.functions import ChangedFunction, edited_among
from loopjudge.change.pairing import pair_up
from loopjudge.languages.models import Source, Test
from loopjudge.languages.names import SCRIPT_SUFFIXES
from loopjudge.runners.ids import names_test

_SCRIPT_SUFFIX = "|".join(map(re.escape, SCRIPT_SUFFIXES))
_FILE_IN_ID = re.compile(rf"[\w./-]+(?:{_SCRIPT_SUFFIX})\b(?=::|:| [>›])")
# A test that was renamed and edited at once still has this much in common with its old form.
_SIMILAR = 0.6
_MAX_COMPARISONS = 40_000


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
    edited = edited_among(functions)
    before = [Located(source.path, test) for source in old for test in source.tests]
    after = [Located(source.path, test) for source in new for test in source.tests]
    pairs = pair_up(before, after, _KEYS)
    gone = sorted(set(range(len(before))) - set(pairs.values()))
    added = [place for place in range(len(after)) if place not in pairs]
    if len(gone) * len(added) <= _MAX_COMPARISONS:
        scores = [(_likeness(before[a], after[b], edited), a, b) for a in gone for b in added]
        alike = [
            (score + _likeness_of_names(before[a].test, after[b].test), a, b)
            for score, a, b in scores
            if score >= _SIMILAR
        ]
        for _, a, b in sorted(alike, reverse=True):
            if a not in gone or b in pairs:
                continue
            if not _has_another_subject(before[a].test, after[b].test, is_new):
                pairs[b] = a
                gone.remove(a)
    return [Versions(before[place], None) for place in gone] + [
        Versions(before[pairs[place]] if place in pairs else None, located)
        for place, located in enumerate(after)
    ]


def takes_over(
    other: Located, failure: str, old: Located, heir: Located, edited: Container[str]
) -> bool:
    """`other` is like the old test, and stands for what failed in it better than its heir does.

    `failure` is the runner's id, which ends with the name of any case.
    """
    failed = _words(old.test.name) | _words(failure.partition(old.test.name)[2])
    shared, calls = failed & _words(other.test.name), _calls(old.test, edited)
    is_named_so = 2 * len(shared) > len(failed)
    if heir.test.name == old.test.name:
        stands_for_it = is_named_so and not shared <= _words(heir.test.name)
    else:
        stands_for_it = is_named_so or (bool(calls) and calls <= _calls(other.test, edited))
    return stands_for_it and old.path == other.path and _likeness(old, other, {}) >= _SIMILAR


def _likeness_of_names(old: Test, new: Test) -> float:
    return len(_words(old.name) & _words(new.name)) / max(len(_words(old.name)), 1)


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name)} - {"test"}


def _has_another_subject(old: Test, new: Test, is_new: dict[str, bool]) -> bool:
    """It calls a new function in place of an old one, so it is that function's test."""
    dropped = old.names - new.names - ({old.name} - is_new.keys())
    return bool(dropped) and any(map(is_new.get, new.names - old.names))


def _likeness(old: Located, new: Located, edited: Mapping[str, Source]) -> float:
    """By words and values only, since any two short tests share most of their punctuation."""
    a, b = _counted(old.test.tokens), _counted(new.test.tokens)
    shared = 2 * (a & b).total() / (a.total() + b.total()) if a or b else 1
    asks_the_same = old.path == new.path and _asks_the_same(old.test, new.test, edited)
    return max(shared, _SIMILAR if asks_the_same else 0)


@lru_cache(maxsize=1024)
def _counted(tokens: tuple[str, ...]) -> Counter[str]:
    return Counter(word for word in tokens if re.search(r"\w", word))


def _asks_the_same(old: Test, new: Test, edited: Mapping[str, Source]) -> bool:
    """Most of its name, its arguments and the keys that it reads stay, whatever it now expects."""
    calls = _calls(old, edited)
    keys = {text for name, *_ in calls for text in edited[name].literals & old.literals}
    is_renamed = _likeness_of_names(old, new) > 0.5
    return bool(calls) and is_renamed and calls <= _calls(new, edited) and keys <= new.literals


def _calls(test: Test, names: Container[str]) -> set[tuple[str, ...]]:
    """Each name with the literals that follow it, if any do."""
    calls = (
        (token, *takewhile(test.literals.__contains__, test.tokens[place + 1 :]))
        for place, token in enumerate(test.tokens)
        if token in names
    )
    return {call for call in calls if call[1:]}


def may_be_in(test_id: str, path: str) -> bool:
    """The id names that file, or none."""
    files = _FILE_IN_ID.findall(test_id)
    return not files or f"/{path}".endswith("/" + files[0].removeprefix("./"))


def find_test(test_id: str, tests: Sequence[Located]) -> Located | None:
    """The test that a runner calls by this id."""
    paths = {path for path in {one.path for one in tests} if may_be_in(test_id, path)}
    named = [(names_test(test_id, one.test.name), one) for one in tests if one.path in paths]

    def rank(entry: tuple[int, Located]) -> tuple[int, int]:
        around = [*entry[1].test.groups, *re.split(r"[/.]", entry[1].path)]
        return entry[0], sum(name in test_id for name in around)

    return max(named, key=rank)[1] if any(score for score, _ in named) else None
