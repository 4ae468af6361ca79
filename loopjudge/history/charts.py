"""A run's rounds, drawn. Placed in percentages, so that they fill any width."""

from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from loopjudge.history import words
from loopjudge.history.markup import tag
from loopjudge.history.models import History, Track
from loopjudge.loop.model.decision import Decision
from loopjudge.text import one_line

OBSTACLES = {"failing": "failures", "items": "open items", "bars": "findings that bar SHIP"}

_MOST_TICKS = 7
_FEW_ROUNDS = 12


def obstacles(history: History) -> list[dict[str, int]]:
    """For each round, how many of each kind stood between it and SHIP."""
    return [
        {
            "failing": len(each.failures) - items,
            "items": items,
            "bars": sum(finding.bars_ship for finding in each.findings),
        }
        for each, items in zip(history.rounds, history.open_items, strict=True)
    ]


def obstacle_chart(history: History) -> Element:
    counts, count = obstacles(history), len(history.rounds)
    top = max(1, *(sum(each.values()) for each in counts))
    width = min(70 / count, 6)
    marks = []
    for number, (decision, parts) in enumerate(zip(history.rounds, counts, strict=True), 1):
        x, level, bars = 100 * (number - 0.5) / count - width / 2, 0, []
        for kind, part in filter(lambda pair: pair[1], parts.items()):
            level += part
            place = {"x": f"{x:.2f}%", "y": _height(100 * level / top), "width": f"{width:.2f}%"}
            bars.append(tag(f"rect.{kind}", None, **place, height=f"{100 * part / top:.2f}%"))
        dot = tag(
            f"circle.{decision.decision}", cx=_across(number, count), cy=-12, r=_radius(count)
        )
        title = tag("title", _caption(number, decision))
        marks.append(tag("a", title, *bars, dot, href=f"#round-{number}"))
    levels = (mark for n in {0, top} for mark in _level(str(n), 100 * n / top))
    chart = tag("svg", *levels, *_ticks(history), *marks)
    return tag(
        "div.chart", chart, role="group", aria_label="What stood between each round and SHIP"
    )


def _radius(count: int) -> float:
    return 5 if count <= 25 else 3


def _level(label: str, height: float) -> Iterator[Element]:
    y = _height(height)
    yield tag("line", x1=0, x2="100%", y1=y, y2=y)
    yield tag("text", label, x=-8, y=y, dy=4, text_anchor="end")


def score_chart(history: History) -> Element:
    count = len(history.rounds)
    scored = [
        (number, _across(number, count), _height(each.validation_score), each)
        for number, each in enumerate(history.rounds, 1)
        if each.validation_score is not None
    ]
    lines = (
        tag("line.score", x1=x1, y1=y1, x2=x2, y2=y2)
        for (_, x1, y1, _), (_, x2, y2, _) in pairwise(scored)
    )
    dots = (
        tag(
            "a",
            tag("title", _caption(number, each)),
            tag(f"circle.{each.decision}", cx=x, cy=y, r=_radius(count)),
            href=f"#round-{number}",
        )
        for number, x, y, each in scored
    )
    chart = tag("svg", *_levels(history), *_ticks(history), *lines, *dots)
    return tag("div.chart", chart, role="group", aria_label="The score of each round")


def _across(number: int, count: int) -> str:
    return f"{100 * (number - 0.5) / count:.2f}%"


def _height(score: float) -> str:
    return f"{100 - score:.2f}%"


def _caption(number: int, decision: Decision) -> str:
    return f"Round {number}: {decision.decision}, {len(decision.failures)} failing"


def _levels(history: History) -> Iterator[Element]:
    for score in (0, 50, 100):
        yield from _level(str(score), score)
    if history.ship_score is not None:
        y = _height(history.ship_score)
        yield tag("line.bar", x1=0, x2="100%", y1=y, y2=y)
        yield tag("text", f"SHIP also needs {history.ship_score:g}", x=2, y=y, dy=-5)


def _ticks(history: History) -> Iterator[Element]:
    count, clock = len(history.rounds), words.clock_format(history)
    steps = (factor * 10**power for power in range(9) for factor in (1, 2, 5))
    step = next(step for step in steps if count / step <= _MOST_TICKS)
    for number in range(step, count + 1, step):
        time = words.render_time(history.rounds[number - 1].timestamp, clock)
        x = _across(number, count)
        for row, label in enumerate([str(number), *time.split()]):
            yield tag("text", label, x=x, y="100%", dy=20 + 14 * row, text_anchor="middle")


def failure_grid(history: History) -> Element:
    """Only failures are drawn, so the page grows with them and not with the grid's area."""
    count = len(history.rounds)
    is_short = count <= _FEW_ROUNDS
    numbered = range(1, count + 1) if is_short else [1, *range(10, count + 1, 10)]
    ruler = (tag("span", str(number), style=f"grid-column:{number}") for number in numbered)
    verdicts = (
        tag(f"a.{each.decision}", each.decision[0], href=f"#round-{n}", title=_caption(n, each))
        for n, each in enumerate(history.rounds, 1)
    )
    head = tag(
        "tr",
        tag("th", "Failure", scope="col"),
        tag("th", tag("div.ruler", *ruler), tag("div.verdicts", *verdicts), scope="col"),
        tag("th.error", "Latest error", scope="col"),
    )
    table = tag("table", tag("thead", head), tag("tbody", *map(_track_row, history.failures)))
    return tag(
        "div.grid" if is_short else "div.grid.long", table, style=f"--rounds:{count}", tabindex=0
    )


def _track_row(track: Track) -> Element:
    recurred = set(track.recurred_in)
    marks = (
        tag("i.recurred" if number in recurred else "i.failed", style=f"grid-column:{number}")
        for number in track.failed_in
    )
    told = f"Failed in {words.render_spans(track.failed_in)}"
    told += f"; recurred in {words.render_spans(track.recurred_in)}" if recurred else ""
    name = one_line(track.id, 1000)
    return tag(
        "tr",
        tag("th", tag("bdi", name), scope="row", title=f"{name}\n{track.error or ''}".strip()),
        tag("td", tag("div.marks", *marks, role="img", title=told)),
        tag("td.error", track.error),
    )
