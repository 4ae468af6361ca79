"""A run, or the list of runs, as Markdown. Whatever a test or a file is called, it stays text."""

import re
from collections.abc import Iterator, Sequence

from loopjudge.findings.finding import Finding
from loopjudge.history import words
from loopjudge.history.models import History, Runs, Track
from loopjudge.loop.judge.reply import render_reasons
from loopjudge.loop.model.decision import Blocked
from loopjudge.loop.model.task import ItemStatus
from loopjudge.text import escape_markdown, markdown_line, one_line, with_full_stop

# GitHub drops a step's summary beyond 1 MiB. Four lists of this length stay well within that.
_MOST = 50


def render_markdown(history: History) -> str:
    return "\n\n".join(filter(None, _parts(history))) + "\n" if history.run else words.NO_RUN


def _parts(history: History) -> Iterator[str]:
    decision = history.decision
    verdict = decision and words.render_verdict(decision.decision, decision.cause)
    yield f"## loopjudge: {verdict or 'no verdict'}"
    yield _prose(_opening(history))
    if decision:
        yield _prose(decision.summary)
    elif history.blocked:
        yield _prose(render_reasons(Blocked(blocked=history.blocked)))
    if history.to_do:
        yield f"**To do:** {_prose(history.to_do)}"
    if history.begun_by_agent:
        yield words.BEGUN_BY_AGENT

    if history.task:
        yield _section("Task", [_item(item) for item in history.task.items])
    if history.exam:
        yield f"### Exam\n\n{_prose(words.render_exam(history.exam))}"
        for file in history.exam.tests[:_MOST]:
            yield f"{_code(file.path)}\n\n{_block(file.content)}"
    yield _section("Failing", [_failure(track) for track in words.current_failures(history)])
    if decision:
        findings = words.findings_to_list(decision, history)
        yield _section("Findings", [_finding(finding) for finding in findings])
    yield _section("Shown", [_prose(line) for line in words.render_shown(history)])
    files = [f"{_code(path)} {how}" for path, how in history.changed_files.items()]
    yield _section(words.render_changes(history), files)


def _opening(history: History) -> str:
    headline = f"{words.render_headline(history)}."
    if subject := words.render_subject(history):
        return f"{with_full_stop(subject)} {headline}"
    return headline


def _item(item: ItemStatus) -> str:
    box = "[x]" if item.met else "[ ]"
    return f"{box} {_prose(item.text + words.render_met_by(item))}"


def _failure(track: Track) -> str:
    if track.error:
        return f"{_code(track.id)}: {_code(track.error)}"
    return _code(track.id)


def _finding(finding: Finding) -> str:
    level = "**Bars SHIP:**" if finding.bars_ship else "Note:"
    return f"{level} {_prose(finding.detail)} (`{finding.kind}`)"


def render_runs_markdown(runs: Runs) -> str:
    rows = [[markdown_line(cell) for cell in words.render_run_row(run)] for run in runs.runs]
    table = [words.RUN_COLUMNS, ["---"] * len(words.RUN_COLUMNS), *rows]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in table)
    return f"## loopjudge: {words.render_runs_headline(runs)}\n\n{lines}"


def _section(title: str, lines: Sequence[str]) -> str:
    rest = [f"and {len(lines) - _MOST} more"] if len(lines) > _MOST else []
    return f"### {title}\n\n- " + "\n- ".join([*lines[:_MOST], *rest]) if lines else ""


def _code(text: str) -> str:
    text = one_line(text, 500)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def _block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _prose(text: str) -> str:
    """Our own words, with other people's among them. Only what is in backticks becomes code."""
    parts = re.split(r"`([^`]+)`", one_line(text, 1500))
    return "".join(
        _code(part) if place % 2 else escape_markdown(part) for place, part in enumerate(parts)
    )
