"""The `PASS name` and `FAIL name` lines of a home-made test script."""

import re

_MARK = re.compile(
    r"(?m)^[ \t\[]*(?:(?P<good>PASS(?:ED)?|OK|ok|✓)|FAIL(?:ED)?|not ok|✗)[\]:\s-][ \t:-]*"
    r"(?P<name>[^:\n]{1,200}?)(?:[ \t]*(?::| \(| - |$))"
)


def parse_marks(text: str) -> dict[str, bool]:
    """Whether each named test passed. A name that fails once has failed."""
    marks: dict[str, bool] = {}
    for match in _MARK.finditer(text):
        name = match["name"].strip()
        marks[name] = marks.get(name, True) and match["good"] is not None
    return marks
