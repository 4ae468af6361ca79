"""Acceptance criteria, and ids for them that stay the same from round to round."""

import re
from typing import Any

from loopjudge.loop import values
from loopjudge.loop.fields import Fields
from loopjudge.loop.snapshot import Failure
from loopjudge.runners.ids import without_volatile

_ID = r"(?:[A-Za-z]{1,8}[-_]?[A-Za-z]{0,3}[0-9]+|[A-Z]{2,4}-[A-Za-z0-9]+)(?:[._-][A-Za-z0-9]+)*"
# "UTF-8 decoding fails" does not start with an id, so other prefixes need a separator after them.
_LEADING_ID = re.compile(
    rf"[\[(*`]*(?:({_ID})(?:[\])*`]+|\s*[:(]|\s+[-–—]\s|\.?$)|((?i:AC|SC|REQ|FR|NFR)-{_ID}"
    rf"|(?i:AC|SC|REQ|FR|NFR)-[0-9]+(?:[._-][A-Za-z0-9]+)*)\s)"
)
_PREFIXED = re.compile(r"[A-Za-z]{1,4}(?=-[A-Za-z]?[0-9]+$)")
_STATUSES = {"pass": True, "passed": True, "met": True, "fail": False, "failed": False}


def _canonical(name: str) -> str:
    return name.upper() if _PREFIXED.match(name) else name


def _from_text(text: str) -> Failure:
    if found := _LEADING_ID.match(text):
        rest = text[found.end() :].strip(" :-–—") if "(" not in found[0][1:] else text
        return Failure(id=_canonical(found[1] or found[2]), error=rest or None)
    name = without_volatile(text).rstrip(".")
    return Failure(id=name, error=None if name == text.rstrip(".") else text)


def parse_criterion(entry: Any, parent: Fields, name: str) -> Failure:
    """A criterion given as text, or as an object with an id, a name or a description."""
    if not isinstance(entry, dict):
        return _from_text(values.as_text(entry))
    fields = parent.within(name, entry)
    error = fields.text("error", "reason", "details", "detail", "message", "evidence")
    if given := fields.text("id"):
        return Failure(id=_canonical(given), error=error or fields.text("description", "name"))
    named = _from_text(fields.text("name", "description", "criterion") or values.as_text(entry))
    return Failure(id=named.id, error=error or named.error)


def parse_statuses(functional: Fields) -> tuple[list[str] | None, list[Failure]]:
    """The criteria that `criteria_status` shows as met, and the others: unknown is not met."""
    given = functional.get("criteria_status")
    if given is None:
        return None, []
    if isinstance(given, dict) and Fields(given).text("id") is None:
        given = [
            {"id": name, **(status if isinstance(status, dict) else {"passing": status})}
            for name, status in given.items()
        ]
    met, unmet = [], []
    for entry in values.entries(given):
        criterion = parse_criterion(entry, functional, "criteria_status")
        if isinstance(entry, dict) and _is_met(functional.within("criteria_status", entry)):
            met.append(criterion.id)
        else:
            unmet.append(criterion)
    return met, unmet


def _is_met(entry: Fields) -> bool:
    said = [entry.get(name) for name in ("passing", "passed", "status")]
    met = [
        values.parse_boolean(value) or _STATUSES.get(values.as_word(value), False)
        for value in said[: 3 if said[:2] == [None, None] else 2]
        if value is not None
    ]
    return bool(met) and all(met)


def parse_required(analysis: dict[str, Any]) -> list[str]:
    """The ids of the functional criteria in analysis.json."""
    fields = Fields(analysis)
    return [
        parse_criterion(entry, fields, "acceptance_criteria").id
        for entry in values.entries(fields.get("acceptance_criteria"))
        if isinstance(entry, dict)
        and values.as_word(Fields(entry).text("category", "type")) == "functional"
    ]
