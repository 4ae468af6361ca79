"""The edits to a file, as pieces that can be undone one by one: runs of lines, or of words."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from loopjudge.change.lines import match_lines

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_HAS_A_WORD = re.compile(rb"\w")
_WORD = re.compile(rb"""(?s)(?:"[^"\n]*"|'[^'\n]*'|[\w\x80-\xff]+)\s*|\s+|.""")


class Piece(NamedTuple):
    path: str
    start: int
    """An offset in today's file."""
    old: bytes
    new: bytes

    @property
    def end(self) -> int:
        return self.start + len(self.new)

    def is_like(self, other: "Piece") -> bool:
        """One word put for another throughout a file is one edit. An operator is not a word."""
        ours, theirs = ((one.path, one.old.strip(), one.new.strip()) for one in (self, other))
        are_words = all(map(_HAS_A_WORD.search, (self.old, self.new)))
        return ours == theirs if are_words else self == other

    def by_lines(self) -> list["Piece"]:
        return self._split(_LINE)

    def by_words(self) -> list["Piece"]:
        """A quoted text is one word."""
        return self._split(_WORD)

    def _split(self, unit: re.Pattern[bytes]) -> list["Piece"]:
        then, now = unit.findall(self.old), unit.findall(self.new)
        starts = list(accumulate(map(len, now), initial=self.start))
        return [
            Piece(
                self.path,
                starts[new.start],
                b"".join(then[old.start : old.stop]),
                b"".join(now[new.start : new.stop]),
            )
            for old, new in match_lines(then, now)
        ]


def undone(content: bytes, pieces: Iterable[Piece]) -> bytes:
    """Today's file without these pieces of its change."""
    for piece in sorted(pieces, reverse=True):
        content = content[: piece.start] + piece.old + content[piece.end :]
    return content
