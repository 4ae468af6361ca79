"""The table of rounds for a terminal. In a long run, ordinary rounds are merged into ranges."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from loopjudge.history import words
from loopjudge.history.models import Event, History
from loopjudge.loop.model.decision import Decision
from loopjudge.text import one_line

MOST_ROWS = 20

_LINES = 24
_MOST_LINES_EACH = 3
_FIRST_KEPT = 1
_LAST_KEPT = 5
_NOTABLE_KEPT = 4


class _Row(NamedTuple):
    round: str = ""
    time: str = ""
    verdict: str = ""
    score: str = ""
    failing: str = ""
    why: str = ""


def render_table(history: History, width: int) -> Iterator[str]:
    rows = [_Row("Round", "Time", "Verdict", "Score", "Failing", "Why"), *_rows(history)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines_each = min(_MOST_LINES_EACH, max(1, _LINES // len(rows)))
    for row in rows:
        columns = zip(row[:-1], "><<>>", widths, strict=False)
        cells = [f"{cell:{align}{size}}  " for cell, align, size in columns]
        if not history.is_scored:
            del cells[_Row._fields.index("score")]
        start = "".join(cells)
        first, *rest = _fitted(row.why, max(20, width - len(start)), lines_each)
        yield (start + first).rstrip()
        yield from (" " * len(start) + line for line in rest)


def _fitted(text: str, width: int, most_lines: int) -> list[str]:
    lines = textwrap.wrap(one_line(text, 2000), width, break_on_hyphens=False)
    whole, last = lines[: most_lines - 1], " ".join(lines[most_lines - 1 :])
    return [*whole, one_line(last, width)] if last or not whole else whole


def _rows(history: History) -> Iterator[_Row]:
    steps, clock = history.steps, words.clock_format(history)
    kept = _kept(steps)
    for is_kept, group in groupby(enumerate(steps), key=lambda placed: placed[0] in kept):
        stretch = [step for _, step in group]
        if is_kept or len(stretch) == 1:
            yield from (_row(step, clock) for step in stretch)
        else:
            yield _folded(stretch, clock)


def _kept(steps: Sequence[Decision | Event]) -> set[int]:
    places = range(len(steps))
    if len(steps) <= MOST_ROWS:
        return set(places)
    middle = places[_FIRST_KEPT:-_LAST_KEPT]
    notable = sorted((weight, place) for place in middle if (weight := _weight(steps[place])))
    return set(places) - set(middle) | {place for _, place in notable[-_NOTABLE_KEPT:]}


def _weight(step: Decision | Event) -> int:
    """Stops and overrides matter most, then findings that prevented a SHIP."""
    if step.decision == "ABORT" or step.override:
        return 2
    return isinstance(step, Decision) and bool(step.bars)


def _row(step: Decision | Event, clock: str) -> _Row:
    time = words.render_time(step.timestamp, clock)
    if isinstance(step, Event):
        why = f"[corrected] {step.reasoning}" if step.kind == "corrected" else step.reasoning
        verdict = words.render_verdict(step.decision, step.cause) or "Blocked"
        return _Row(time=time, verdict=verdict, why=why)
    # The cure is given once, under the table.
    why = step.summary if step.awaits_cure else step.reasoning
    score, failing = words.render_score(step.validation_score), str(len(step.failures))
    return _Row(str(step.round), time, step.decision, score, failing, why)


def _folded(stretch: Sequence[Decision | Event], clock: str) -> _Row:
    rounds = [step for step in stretch if isinstance(step, Decision)]
    scores = [each.validation_score for each in rounds if each.validation_score is not None]
    return _Row(
        round=_range([each.round for each in rounds]),
        time=words.render_time(stretch[0].timestamp, clock),
        verdict="...",
        score=_range(scores),
        failing=_range([len(each.failures) for each in rounds]),
        why=words.render_tally(stretch),
    )


def _range(numbers: Sequence[float]) -> str:
    ends = (min(numbers), max(numbers)) if numbers else ()
    return "-".join(dict.fromkeys(f"{int(end)}" for end in ends))
