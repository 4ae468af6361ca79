"""A run, or the list of runs, as one page that needs no script and no other file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from loopjudge.findings.finding import Finding
from loopjudge.history import charts, words
from loopjudge.history.markup import tag
from loopjudge.history.models import Event, History, Runs, RunSummary
from loopjudge.loop.judge.reply import render_reasons, render_repairs
from loopjudge.loop.model.decision import Blocked, Decision
from loopjudge.text import counted, one_line

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_EVENTS = {
    "blocked": "No verdict",
    "corrected": "Replaced by a correction",
    "override": "Override",
    "abort": "Between rounds",
}
_IN_SIGHT = 6
_ROUNDS_FOR_A_TREND = 3
_SIGNS = {"added": "+", "edited": "~", "removed": "-"}


def render_page(
    history: History, project: str, runs: Runs | None = None, histories: Sequence[History] = ()
) -> str:
    """Each of the listed `runs` opens, if it is among the `histories`."""
    if history.run is None:
        return _render(project, "No run yet", [tag("p", words.NO_RUN)])
    sections = list(_sections(history))
    if runs and runs.runs[1:]:
        others = [other for other in histories if other.run != history.run]
        title = f"The latest {words.render_runs_headline(runs)}"
        sections.append(_section(title, _runs(runs, others)))
    return _render(project, words.render_headline(history), sections)


def render_runs_page(runs: Runs, project: str, histories: Sequence[History] = ()) -> str:
    return _render(project, words.render_runs_headline(runs), [_runs(runs, histories)])


def _render(project: str, headline: str, content: Iterable[Element]) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{project}: {headline}"),
        tag("style", files("loopjudge.history").joinpath("page.css").read_text("utf-8")),
    )
    header = tag("header", tag("p.quiet", f"loopjudge · {project}"), tag("h1", headline))
    page = tag("html", head, tag("body", header, tag("main", *content)), lang="en")
    return f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n"


def _overview(history: History) -> Iterator[Element]:
    yield _period(history)
    yield _standing_verdict(history)
    if history.is_idle:
        yield tag("div.cards", _asked(history))
    else:
        yield tag("div.cards", _asked(history), _changed(history), _shown(history))
    yield from _exam(history)


def _exam(history: History) -> Iterator[Element]:
    if exam := history.exam:
        texts = (
            tag("details", tag("summary", file.path), tag("pre", file.content))
            for file in exam.tests
        )
        yield _section("Exam", tag("p", *_with_commands(words.render_exam(exam))), *texts)


def _period(history: History) -> Element:
    tally = (tag("br"), words.render_tally(history.steps)) if history.steps[1:] else ()
    return tag("p.quiet", words.render_period(history), *tally)


def _opened(history: History) -> Iterator[Element]:
    """Under its line in the list, which already has the task and what there is to do."""
    yield _period(history)
    if history.decision:
        yield tag("p", *_with_commands(one_line(history.decision.summary, 400)))
    has_items = history.task is not None and bool(history.task.items)
    yield tag(
        "div.cards", _asked(history) if has_items else None, _changed(history), _shown(history)
    )
    yield from _exam(history)


def _sections(history: History) -> Iterator[Element]:
    yield from _overview(history)
    if len(history.rounds) >= _ROUNDS_FOR_A_TREND:
        yield from _charts(history)
    if history.failures:
        key = tag(
            "p.key",
            tag("span", words.render_failure_tally(history)),
            tag("span", tag("i.failed"), "failed"),
            tag("span", tag("i.recurred"), "recurred: failed again, with no progress"),
        )
        yield _section("Failures by round", key, charts.failure_grid(history))
    if history.steps:
        yield _section("Verdicts", tag("ol", *_steps(history)))


def _section(title: str, *content: Element) -> Element:
    return tag("section", tag("h2", title), *content)


def _standing_verdict(history: History) -> Element:
    verdict, why, to_do = "Waiting", "No verdict yet.", history.to_do
    if decision := history.decision:
        verdict = words.render_verdict(decision.decision, decision.cause) or verdict
        # A pause's question is in what there is to do.
        why = "" if to_do and decision.cause == "user_stop" else decision.summary
    elif history.blocked:
        blocked = Blocked(blocked=history.blocked)
        verdict, why, to_do = "Blocked", render_reasons(blocked), to_do or render_repairs(blocked)
    elif history.is_idle:
        verdict, why = "Idle", words.IDLE
    is_running = history.state == "open" and history.is_latest and not history.is_idle
    nothing = "Nothing yet: the run is open." if is_running else "Nothing."
    return tag(
        f"div.outcome.{verdict}",
        tag("p", _badge(verdict), " ", *_with_commands(one_line(why, 400))),
        tag("p", tag("b", "For you: "), *_with_commands(to_do or nothing)),
        tag("p", words.BEGUN_BY_AGENT) if history.begun_by_agent else None,
    )


def _asked(history: History) -> Element:
    task = history.task
    items = [
        tag(
            "p.item",
            tag("span.met" if item.met else "span.open", "✓" if item.met else "○"),
            item.text,
            tag("span.quiet", words.render_met_by(item)),
        )
        for item in sorted(task.items if task else [], key=lambda item: item.met)
    ]
    tally = tag("p.quiet", words.render_item_tally(task)) if task and items else None
    return _card(
        "Asked", tag("p", words.render_subject(history) or "No task was given."), tally, items
    )


def _changed(history: History) -> Element:
    lines = [
        tag("p.item", tag("span", _SIGNS[how], title=how), tag("code", path))
        for path, how in history.changed_files.items()
    ]
    return _card("Changed", tag("p", words.render_changes(history) or "Not known."), None, lines)


def _shown(history: History) -> Element:
    lines = [tag("p", *_with_commands(line)) for line in words.render_shown(history)]
    # The task's open items are on the first card.
    items = {item.text for item in history.task.items} if history.task else set()
    for track in words.current_failures(history)[:_IN_SIGHT]:
        if track.id not in items:
            lines.append(tag("p.finding.ABORT", tag("code", track.id), " ", track.error))
    if history.rounds:
        lines += map(_finding, words.findings_to_list(history.rounds[-1], history))
    return _card("Shown", None if lines else tag("p", "No test results."), None, lines)


def _card(title: str, lead: Element | None, aside: Element | None, lines: list[Element]) -> Element:
    rest = lines[_IN_SIGHT:]
    more = tag("details", tag("summary", f"{len(rest)} more"), *rest) if rest else None
    return tag("section", tag("h2", title), lead, aside, *lines[:_IN_SIGHT], more)


def _charts(history: History) -> Iterator[Element]:
    counts = charts.obstacles(history)
    kinds = [kind for kind in charts.OBSTACLES if any(each[kind] for each in counts)]
    verdicts = dict.fromkeys(each.decision for each in history.rounds)
    key = tag(
        "p.key",
        *(tag("span", tag(f"i.{kind}"), charts.OBSTACLES[kind]) for kind in kinds),
        *(tag("span", tag(f"i.dot.{verdict}"), verdict) for verdict in verdicts),
    )
    yield _section("In the way of SHIP, by round", key, charts.obstacle_chart(history))
    # A score that was always enough decided nothing.
    lowest = min(each.validation_score or 0 for each in history.rounds)
    if history.is_scored and lowest < (history.ship_score or 0):
        yield tag("details", tag("summary", "Score by round"), charts.score_chart(history))


def _runs(runs: Runs, histories: Sequence[History]) -> Element:
    by_number = {history.run: history for history in histories}
    return tag("ol.runs", *(_run(run, by_number.get(run.run)) for run in reversed(runs.runs)))


def _run(run: RunSummary, history: History | None) -> Element:
    _, began, took, _, outcome, _, task = words.render_run_row(run)
    verdict = words.render_verdict(run.decision, run.cause) or "Waiting"
    if run.is_continued or run.is_idle:
        verdict = "Continued" if run.is_continued else "Idle"
    facts = [f"run {run.run}"]
    if outcome.casefold() != verdict.casefold():
        facts.append(outcome)
    if run.rounds:
        facts += [counted(run.rounds, "round"), took]
    head = tag(
        "p.head",
        _badge(verdict),
        tag("b", task or "No task was given"),
        tag("span", " · ".join(facts)),
        tag("time", began),
    )
    to_do = tag("p", tag("b", "For you: "), *_with_commands(run.to_do)) if run.to_do else None
    # A stylesheet ships with no note too, and must not look like work that was shown to be right.
    shown = None
    if history and history.decision and run.state == "shipped" and not run.to_do:
        shown = tag("p.quiet", history.decision.proof_summary)
    opened = None
    if history and not run.is_idle:
        opened = tag("details", tag("summary", f"Open run {run.run}"), *_opened(history))
    kind = "li"
    if run.to_do:
        kind = "li.needs" if run.needs_person else "li.look"
    return tag(kind, head, to_do, shown, opened, id=f"run-{run.run}")


def _with_commands(text: str) -> Iterator[Element | str]:
    for place, part in enumerate(re.split("`([^`]+)`", text)):
        yield tag("code", part) if place % 2 else part


def _badge(verdict: str) -> Element:
    return tag(f"b.badge.{verdict}", verdict)


def _steps(history: History) -> Iterator[Element]:
    clock, number = words.clock_format(history), 0
    for step in history.steps:
        time = tag("time", words.render_time(step.timestamp, clock), datetime=step.timestamp)
        if isinstance(step, Event):
            yield _event(step, time)
        else:
            number += 1
            yield _round(step, number, time, history)


def _event(event: Event, time: Element) -> Element:
    replaced = event.override and event.override.replaced
    label = _EVENTS[event.kind] + (f" of {replaced}" if replaced else "")
    verdict = words.render_verdict(event.decision, event.cause) or "Blocked"
    head = tag("p.head", _badge(verdict), tag("b", label), time)
    return tag(f"li.{event.kind}", head, tag("p", *_with_commands(event.reasoning)))


def _round(decision: Decision, number: int, time: Element, history: History) -> Element:
    facts = [
        f"score {words.render_score(decision.validation_score)}" if history.is_scored else None,
        f"{len(decision.failures)} failing",
        words.render_cause(decision.cause),
    ]
    head = tag(
        "p.head",
        _badge(decision.decision),
        tag("b", f"Round {number}"),
        tag("span", " · ".join(filter(None, facts))),
        time,
    )
    told = tag("pre", decision.next_action.instructions)
    return tag(
        "li",
        head,
        tag("p", *_with_commands(f"{decision.summary} {decision.proof_summary}".strip())),
        *map(_finding, words.findings_to_list(decision, history)),
        tag("details", tag("summary", "What the agent was told"), told),
        id=f"round-{number}",
    )


def _finding(finding: Finding) -> Element:
    # The class of a verdict gives its colour.
    tone, level = ("ABORT", "Bars SHIP: ") if finding.bars_ship else ("FIX", "Note: ")
    name = tag("span.quiet", f" ({finding.kind})")
    return tag(f"p.finding.{tone}", tag("b", level), *_with_commands(finding.detail), name)
