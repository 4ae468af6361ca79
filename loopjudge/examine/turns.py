"""Tests, and copies of them under other names, during each of which the code differs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located
from loopjudge.examine.gaps import Marked
from loopjudge.examine.markers import Altering, name_in_traces
from loopjudge.languages.edits import Break, Copy, Marker, Undo, Wrong
from loopjudge.languages.language import COPY, Wrap

# Copies make the run longer, and a function's likeliest tests usually settle it.
TESTS_FOR_EACH = 3

# Some runners show an underscore as a space.
_SUFFIX = re.compile(rf"[_ ]{COPY[1:]}(\d+)")
# A runner records a new snapshot for a copy, which then passes whatever it is given.
_HAS_A_SNAPSHOT = re.compile(r"(?i)snapshot")

Outcome = Literal["caught", "survived", "had no effect"]
# By file.
OldBodies = Mapping[str, Sequence[Wrap]]


class Way(NamedTuple):
    """Of breaking one function."""

    changed: ChangedFunction
    how: Wrong

    @property
    def key(self) -> tuple[Marked, Wrong]:
        return self.changed.entry, self.how


class Turn(NamedTuple):
    test: Located
    code: Way | Literal["sound", "undone"]
    """One function is broken; or none; or the edited ones have their old bodies."""
    number: int | None
    """A copy's."""

    @property
    def way(self) -> Way | None:
        return self.code if isinstance(self.code, Way) else None

    @property
    def is_sound(self) -> bool:
        """Such a copy shows that the test can be repeated."""
        return self.code == "sound"

    @property
    def name(self) -> str:
        """What the edited code calls it."""
        name = name_in_traces(self.test)
        return name if self.is_sound or self.number is None else f"{name}{COPY}{self.number}"

    @property
    def marker(self) -> str:
        """The edited code leaves it as it goes wrong."""
        return f"b-{self.name}"

    def went_wrong(self, marked: set[str]) -> bool:
        return not self.is_sound and self.marker in marked


def can_be_copied(located: Located) -> bool:
    test = located.test
    return bool(test.original and test.first) and not any(map(_HAS_A_SNAPSHOT.search, test.names))


def add_turns(altering: Altering, turns: Iterable[Turn]) -> None:
    """The tests of their files must say which is running."""
    breaks: dict[tuple[Marked, Wrong], list[str]] = {}
    for turn in turns:
        if turn.number is not None:
            copy = Copy(turn.test.test, f"{COPY}{turn.number}", turn.name, f"copy{turn.number}")
            altering.of(turn.test.path).copies.append(copy)
        else:
            altering.of(turn.test.path).contained.append(turn.test.test)
        if way := turn.way:
            if way.key not in breaks:
                broken = Break(way.changed.function, way.how, "b", breaks.setdefault(way.key, []))
                altering.of(way.changed.source.path).breaks.append(broken)
            breaks[way.key].append(turn.name)
        elif turn.is_sound and (first := turn.test.test.first):
            altering.of(turn.test.path).markers.append(
                Marker(first, f"original{turn.number}", "trace")
            )


def add_old_bodies(altering: Altering, turns: Iterable[Turn], bodies: OldBodies) -> None:
    tests = [turn.name for turn in turns if turn.code == "undone"]
    for path in bodies if tests else ():
        altering.of(path).undos.append(Undo(bodies[path], "b", tests))


def begun(marked: set[str], which: Literal["copy", "original"]) -> set[int]:
    """By the copies' numbers. An original goes by that of its sound copy."""
    return {int(found[1]) for name in marked if (found := re.match(rf"{which}(\d+)-", name))}


def copy_called(test_id: str) -> int | None:
    """The number of the copy that a runner calls by this id."""
    found = _SUFFIX.search(test_id)
    return int(found[1]) if found else None
