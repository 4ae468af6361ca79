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


def migrate_levels(levels: dict[str, Any]) -> dict[str, Any]:
    """Where several kinds have become one, the strictest of their levels wins."""
    merged: dict[str, Any] = {}
    for name, level in levels.items():
        kind = RENAMED.get(name, name)
        merged[kind] = min(level, merged.get(kind, level), key=_leniency)
    return merged


def _leniency(level: object) -> int:
    return _STRICTEST_FIRST.index(level) if level in _STRICTEST_FIRST else -1
