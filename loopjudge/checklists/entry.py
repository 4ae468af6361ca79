"""One item of a plan, whatever its format."""

import re
import unicodedata
from typing import NamedTuple

from loopjudge.text import one_line

_DECORATION = re.compile("[*_~`✅✓✔☑\ufe0f]")


class Entry(NamedTuple):
    id: str
    text: str
    keys: list[str]
    """Its wording up to the end of each of its lines, since notes are often added below it."""
    is_ticked: bool
    line: int | None = None
    command: str | None = None
    is_manual: bool = False
    is_optional: bool = False
    is_decoration: bool = False
    """A line with ✅. It is no item, but can tick one that had ⬜."""
    how_to_tick: str = "tick it"
    fault: str | None = None
    """It was probably meant as an item or as a check, and we cannot tell what it says."""


def key_of(wording: str) -> str:
    """Striking an item through, or putting it in bold, does not reword it."""
    plain = _DECORATION.sub("", unicodedata.normalize("NFC", wording))
    return one_line(plain, 2000).rstrip(" .").casefold()
