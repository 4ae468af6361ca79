"""A worker's figures over all of their tickets, and the lines that show them."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from loopjudge.evaluators.ticket.models import Entry


class Performance(NamedTuple):
    """Whole percentages; None where there is no data."""

    first_pass: int | None
    compliance: int | None
    quality: int | None
    block_rate: int | None
    tickets: int


def measure(entries: Sequence[Entry]) -> Performance:
    return Performance(
        _percent(entry.first_pass for entry in entries),
        _percent(entry.feedback_compliance for entry in entries),
        _percent(entry.delivery_quality for entry in entries),
        _percent(entry.blocked for entry in entries),
        len(entries),
    )


def _percent(shares: Iterable[float | None]) -> int | None:
    """The mean, rounded half up. In floats, a mean of thirds falls just short of its half."""
    known = [Fraction(share).limit_denominator(10_000) for share in shares if share is not None]
    return math.floor(sum(known) * 100 / len(known) + Fraction(1, 2)) if known else None


def render_table(now: Performance, previous: Sequence[str]) -> list[str]:
    """The table, with trends against the lines of the one that it replaces."""
    before = _parse_table(previous)
    lines = [_row("Metric", "Value", "Trend"), f"|{'-' * 27}|{'-' * 7}|{'-' * 7}|"]
    for name, value, better in (
        ("First-pass success rate", now.first_pass, +1),
        ("Feedback compliance", now.compliance, +1),
        ("Delivery quality", now.quality, +1),
        ("Block rate", now.block_rate, -1),
    ):
        old = before.get(name.casefold())
        gain = 0 if value is None or old is None else (value - old) * better
        lines.append(_row(name, _shown(value), "↑" if gain > 0 else "↓" if gain < 0 else "→"))
    return [*lines, _row("Tickets evaluated", str(now.tickets), "—")]


def _row(name: str, value: str, trend: str) -> str:
    return f"| {name:<25} | {value:<5} | {trend:<5} |"


def _shown(percent: int | None) -> str:
    return "N/A" if percent is None else f"{percent}%"


def _parse_table(lines: Sequence[str]) -> dict[str, int | None]:
    values = {}
    for line in lines:
        name, value, *_ = [cell.strip(" \t*`") for cell in line.strip(" |").split("|")] + [""]
        if found := re.match(r"(\d{1,3}(?:[.,]\d{1,20})?)\s*(%?)", value):
            number = float(found[1].replace(",", "."))
            values[name.casefold()] = _percent([number / 100 if found[2] or number > 1 else number])
    return values


def render_metrics(worker: str, now: Performance) -> str:
    return (
        f"- {worker}: first-pass {_shown(now.first_pass)}, compliance {_shown(now.compliance)}, "
        f"quality {_shown(now.quality)}, block {_shown(now.block_rate)}, tickets {now.tickets}"
    )


def render_evaluation(ticket: int, entry: Entry, today: date) -> str:
    share = entry.feedback_compliance
    return (
        f"- {today} ticket #{ticket} ({entry.worker}): firstPass={str(entry.first_pass).lower()}, "
        f"compliance={'N/A' if share is None else round(share, 2)}, "
        f"quality={entry.delivery_quality}, blocked={str(entry.blocked).lower()}"
    )
