"""A history with its grid of failures by round, or a replay, as the terminal shows it."""

import textwrap
from collections.abc import Iterable, Iterator

from loopjudge.history import table, words
from loopjudge.history.models import Difference, History, Replay, Runs, Track, VerdictAndCause
from loopjudge.loop.judge.reply import REPORTS, render_reasons, render_reply
from loopjudge.loop.model.decision import Blocked, Decision
from loopjudge.text import counted, listed, one_line

_MOST_DIFFERENCES = 20
_REPLY_LINE_LIMIT = 400
_MOST_FAILURE_ROWS = 12
_MOST_FILES = 8
_MOST_FAILURES_LISTED = 30

_LEAST_NAME_WIDTH = 26
_BARS = "▁▂▃▄▅▆▇█"


def render_history(history: History, width: int) -> str:
    """The outcome comes last, so that it stays on the screen."""
    if history.run is None:
        return words.NO_RUN
    parts = [
        _wrapped(f"{words.render_headline(history)}, {words.render_period(history)}.", width),
        [words.BEGUN_BY_AGENT] if history.begun_by_agent else [],
        [line for said in _overview(history) for line in _wrapped(said, width)],
        table.render_table(history, width) if history.steps else [],
        render_grid(history, width) if history.failures else [],
        [line for said in _last_verdict(history) for line in _wrapped(said, width)],
    ]
    return "\n\n".join(filter(None, map("\n".join, parts)))


def _overview(history: History) -> Iterator[str]:
    if history.base:
        yield f"Task: {words.render_subject(history)}"
    yield from words.render_task(history.task)
    if history.exam:
        yield words.render_exam(history.exam)
    if history.changed_files:
        yield f"{words.render_changes(history)}: {listed([*history.changed_files], _MOST_FILES)}"
        yield " ".join(words.render_shown(history))
    # The cause and the cure are in the verdict, at the end.
    awaits_cure = history.decision and history.decision.awaits_cure
    if history.to_do and not awaits_cure:
        yield f"For you: {history.to_do}"


def render_runs(runs: Runs, width: int) -> str:
    if not runs.runs:
        return words.NO_RUN
    rows = [words.RUN_COLUMNS, *map(words.render_run_row, runs.runs)]
    sizes = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for *cells, task in rows:
        start = "".join(f"{c:{a}{n}}  " for c, a, n in zip(cells, "><>><<", sizes, strict=False))
        lines.append((start + one_line(task, max(30, width - len(start)))).rstrip())
    return "\n".join([*lines, "", f"{words.render_runs_headline(runs)}. --run N shows one."])


def render_for_reviewer(history: History) -> str:
    """The one verdict of `verify --base`. No line begins with text that a test could choose."""
    if history.decision:
        lines = list(_review(history.decision, history))
    else:
        lines = [f"Blocked: {render_reasons(Blocked(blocked=history.blocked))}"]
    if history.to_do:
        lines.append(f"Next: {history.to_do}")
    return "\n".join(one_line(line, 2000) for line in lines)


def _review(decision: Decision, history: History) -> Iterator[str]:
    if changes := words.render_changes(history):
        yield f"Decision: {decision.decision}. {changes} since {history.base}."
    else:
        yield f"Decision: {decision.decision}."
    yield f"Why: {decision.summary}"

    failures = words.current_failures(history)
    for track in failures[:_MOST_FAILURES_LISTED]:
        yield f"- {track.id}: {track.error}" if track.error else f"- {track.id}"
    if left_out := failures[_MOST_FAILURES_LISTED:]:
        yield f"- and {len(left_out)} more, in {REPORTS}/decision.json"

    for finding in words.findings_to_list(decision, history):
        level = "Bars SHIP" if finding.bars_ship else "Note"
        yield f"{level} [{finding.kind}] {finding.detail}"
    if not failures and (shown := words.render_shown(history)):
        yield f"Shown: {' '.join(shown)}"


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(
        text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def _last_verdict(history: History) -> Iterator[str]:
    if history.decision or history.blocked:
        reply = render_reply(history.decision or Blocked(blocked=history.blocked)).split("\n")
        # What to do next is no longer true of an earlier run.
        lines = reply if history.is_latest else reply[:2]
        yield from (one_line(line, _REPLY_LINE_LIMIT) for line in lines)
    else:
        yield words.IDLE if history.is_idle else "No verdict yet."
    if len(history.steps) > table.MOST_ROWS or len(history.failures) > _MOST_FAILURE_ROWS:
        yield "--html FILE shows every round and failure."
    if others := [number for number in history.runs if number != history.run]:
        yield f"--run N shows another run: {words.render_spans(others)}."


def render_replay(replay: Replay) -> str:
    if not replay.runs:
        return "No run is recorded yet, so nothing was replayed."
    lines = list(map(_render_difference, replay.differences[:_MOST_DIFFERENCES]))
    if left_out := replay.differences[_MOST_DIFFERENCES:]:
        lines.append(f"and {len(left_out)} more; --json lists them")
    verdicts = counted(replay.verdicts, "verdict")
    attempts = counted(replay.blocked_attempts, "blocked attempt")
    found = counted(len(replay.differences), "differs", "differ") if lines else "none differs"
    summary = f"Replayed {verdicts} and {attempts} of {counted(len(replay.runs), 'run')}: {found}."
    if replay.faults:
        summary += "\nThe journal was edited, or another version of loopjudge wrote it."
    return "\n".join([*lines, summary])


def _render_difference(difference: Difference) -> str:
    place = f"round {difference.round}"
    if not difference.is_round:
        place = f"after {place}" if difference.round else "before round 1"
    recorded, replayed = map(_render_verdict, (difference.recorded, difference.replayed))
    if difference.earlier_rule:
        said = f"an earlier release decided {recorded}; today's rule gives {replayed}"
        return f"Run {difference.run}, {place}: {said}."
    return f"Run {difference.run}, {place}: recorded {recorded}, but the replay gives {replayed}."


def _render_verdict(verdict: VerdictAndCause) -> str:
    return f"{verdict.decision} ({verdict.cause})" if verdict.decision else "Blocked"


def render_grid(history: History, width: int) -> Iterator[str]:
    """Names go on the right, so that an odd name cannot shift a column."""
    room, count = max(10, width - _LEAST_NAME_WIDTH - 2), len(history.rounds)
    cell = 3 if 3 * count <= room // 2 else 2 if 2 * count <= room else 1
    shown = range(1, count + 1)[-room:]
    rounds = history.rounds[-room:]
    name_width = max(_LEAST_NAME_WIDTH, width - cell * len(shown) - 2)

    def line(marks: Iterable[str], name: str) -> str:
        return "".join(mark.rjust(cell) for mark in marks) + f"  {name}"

    yield f"{words.render_failure_tally(history)}.  ○ failed  ● recurred"
    cut = f" {shown[0]} to {count}" if shown[0] > 1 else ""
    yield f"{_ruler(shown, cell)}  round{cut}"
    yield line((each.decision[0] for each in rounds), "verdict")
    if history.is_scored:
        yield line((_bar(each.validation_score) for each in rounds), "score")
    groups = _groups(history.failures)
    for group in groups[:_MOST_FAILURE_ROWS]:
        yield line(_marks(group[0], shown), _name(group, name_width))
    if left_out := sum(map(len, groups[_MOST_FAILURE_ROWS:])):
        yield f"and {counted(left_out, 'more failure')}"


def _groups(tracks: list[Track]) -> list[list[Track]]:
    """Where there are too many, failures that came and went together share a row."""
    if len(tracks) <= _MOST_FAILURE_ROWS:
        return [[track] for track in tracks]
    alike: dict[object, list[Track]] = {}
    for track in tracks:
        alike.setdefault((tuple(track.failed_in), tuple(track.recurred_in)), []).append(track)
    return list(alike.values())


def _ruler(shown: range, cell: int) -> str:
    """Each number ends over its column."""
    ruler = ""
    for column, number in enumerate(shown, 1):
        free = column * cell - len(ruler)
        if (cell == 3 or number == 1 or number % 5 == 0) and free >= len(str(number)):
            ruler += str(number).rjust(free)
    return ruler.ljust(len(shown) * cell)


def _bar(score: float | None) -> str:
    if score is None or not 0 <= score <= 100:
        return " "
    return _BARS[int(score / 100 * (len(_BARS) - 1))]


def _marks(track: Track, shown: range) -> Iterator[str]:
    marks = dict.fromkeys(track.failed_in, "○") | dict.fromkeys(track.recurred_in, "●")
    return (marks.get(number, "·") for number in shown)


def _name(group: list[Track], width: int) -> str:
    """Keep the end of a long name, since that is where test names differ."""
    name = one_line(group[0].id, 1000) + (f" +{len(group) - 1} more" if group[1:] else "")
    return name if len(name) <= width else "..." + name[3 - width :]
