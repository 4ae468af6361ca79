"""A place in the changed files."""

from loopjudge.frozen import Frozen


class Place(Frozen):
    file: str
    line: int | None = None
    name: str = ""
    """The function or test."""
    detail: str = ""
    is_exempt: bool = False
    """The suite is not meant to reach this code."""
