"""Settings as an earlier release stored them, in today's names."""

from typing import Any

from loopjudge.findings.kinds import RENAMED

_STRICTEST_FIRST = ["bar", "note", "off"]


def migrate_settings(data: dict[str, Any]) -> dict[str, Any]:
    """What is malformed stays as it is, for validation to name."""
    evidence, levels = data.get("evidence", {}), data.get("findings", {})
    if not (isinstance(evidence, dict) and isinstance(levels, dict)):
        return data
    if isinstance(evidence.get("strict"), bool):
        evidence = dict(evidence)
        if evidence.pop("strict"):
            levels = {"behaviour_changed": "bar", "tests_removed": "bar"} | levels
    return data | {"evidence": evidence, "findings": migrate_levels(levels)}


def find_bad_level(data: dict[str, Any]) -> str | None:
    """Under an earlier name. Validation would give today's, which the file does not hold."""
    levels = data.get("findings")
    for name, level in levels.items() if isinstance(levels, dict) else ():
        if name in RENAMED and level not in _STRICTEST_FIRST:
            return f"findings.{name}: Input should be 'bar', 'note' or 'off'"
    return None


def migrate_levels(levels: dict[str, Any]) -> dict[str, Any]:
    """Where several kinds have become one, the strictest of their levels wins."""
    merged = {name: level for name, level in levels.items() if name not in RENAMED}
    for kind in {RENAMED[name] for name in levels if name in RENAMED}:
        names = [kind, *(name for name in RENAMED if RENAMED[name] == kind)]
        merged[kind] = min((levels[name] for name in names if name in levels), key=_leniency)
        # One that was not named had its default, under which it barred SHIP.
        if merged[kind] in ("note", "off") and not levels.keys() >= set(names):
            del merged[kind]
    return merged


def _leniency(level: object) -> int:
    return _STRICTEST_FIRST.index(level) if level in _STRICTEST_FIRST else -1
