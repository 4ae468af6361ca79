"""What `[findings]`, `--allow` and `--require` make of each kind: a bar, a note, or nothing."""

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from loopjudge.errors import LoopjudgeError
from loopjudge.findings.kinds import KINDS, RENAMED, FindingKind

if TYPE_CHECKING:
    from loopjudge.findings.finding import Found

Level = Literal["bar", "note", "off"]
Levels = dict[FindingKind, Level]


def apply_levels(findings: Iterable["Found"], levels: Levels) -> list["Found"]:
    """The last step in drawing findings. A level touches no bar of another kind."""
    kept = []
    for finding in findings:
        level = levels.get(finding.kind, "bar" if finding.bars_ship else "note")
        if level != "off":
            bars_ship = level == "bar" and not finding.at_most_note
            kept.append(finding.model_copy(update={"bars_ship": bars_ship}))
    shown = {finding.kind for finding in kept}
    return [finding for finding in kept if finding.bars_ship or finding.repeats not in shown]


def parse_kind(name: str) -> FindingKind:
    """Raises ValueError, which suggests the nearest kind."""
    if name in KINDS:
        return name
    if name in RENAMED:
        raise ValueError(f"`{name}` is now called `{RENAMED[name]}`")
    nearest = difflib.get_close_matches(name.lower(), KINDS, n=1)
    advice = f"did you mean `{nearest[0]}`?" if nearest else f"the kinds are {', '.join(KINDS)}"
    raise ValueError(f"unknown kind of finding `{name}`; {advice}")


def refuse_unknown_kinds(table: Any) -> Any:
    for name in table if isinstance(table, dict) else ():
        parse_kind(name)
    return table


def parse_flags(allow: Iterable[str], require: Iterable[str]) -> Levels:
    try:
        levels: Levels = {parse_kind(name): "note" for name in allow}
        for kind in map(parse_kind, require):
            if levels.setdefault(kind, "bar") != "bar":
                raise ValueError(f"`{kind}` is given to both --allow and --require")
    except ValueError as error:
        raise LoopjudgeError(str(error)) from None
    return levels
