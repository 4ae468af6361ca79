"""What a job on GitHub Actions reads and prints: labels, annotations and the step's summary."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from loopjudge.findings.kinds import KINDS
from loopjudge.findings.levels import parse_kind
from loopjudge.history import words
from loopjudge.history.markdown import render_markdown
from loopjudge.history.models import History
from loopjudge.history.places import Place, read_places
from loopjudge.lenient.fields import Fields
from loopjudge.loop.paths import Paths
from loopjudge.system import documents, files, git
from loopjudge.text import one_line, with_full_stop

_WAIVER = "loopjudge:allow-"
# GitHub keeps this many for a job, and shows the first ten of each level for a step.
_MOST_ANNOTATIONS = 50


def read_waivers(tell: Callable[[str], None]) -> list[str]:
    """The kinds of finding that the pull request's labels allow."""
    path, kinds = os.environ.get("GITHUB_EVENT_PATH"), []
    event = Fields(documents.read_object(Path(path)) if path else None)
    for name in (label.scalar("name") for label in event.child("pull_request").items("labels")):
        if name.lower().startswith(_WAIVER):
            try:
                kinds.append(parse_kind(name[len(_WAIVER) :].lower().replace("-", "_")))
                tell(f"because of the label {name}, findings of that kind are only notes")
            except ValueError as error:
                tell(one_line(f"a label is ignored: {error}", 600))
    return list(kinds)


def without_commands(text: str) -> str:
    """The runner obeys `##[` anywhere. It obeys `::` only where a line starts, and that is ours."""
    return text.replace("##[", "## [")


def write_summary(history: History) -> bool:
    """False if there is no summary to write to."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with files.writing(Path(path)), open(path, "a", encoding="utf-8") as summary:
            summary.write(f"\n{render_markdown(history)}")
    return bool(path)


def read_annotations(paths: Paths, history: History) -> Iterator[str]:
    prefix = git.ask(paths.root, "rev-parse", "--show-prefix") or ""
    decision = history.decision
    if decision is None:
        for failed in history.blocked:
            message = f"{with_full_stop(failed.reason)} To get a verdict, {failed.repair}."
            yield _render("error", "loopjudge could not judge the change", message, None, "")
        return

    for finding in decision.findings:
        place = (finding.file, finding.line) if finding.file else None
        level = "error" if finding.bars_ship else "notice"
        title = f"{KINDS[finding.kind].sentence} ({finding.kind})"
        yield _render(level, title, finding.detail, place, prefix)

    failures = words.current_failures(history)[:_MOST_ANNOTATIONS]
    places = read_places(paths, [track.id for track in failures]) if failures else {}
    for track in failures:
        yield _render("error", track.id, track.error or track.id, places.get(track.id), prefix)

    # A job that fails must say why.
    if decision.decision != "SHIP" and not (failures or decision.bars):
        yield _render("error", f"loopjudge: {decision.decision}", decision.summary, None, "")


def _render(level: str, title: str, message: str, place: Place | None, prefix: str) -> str:
    fields = {"file": prefix + place[0], "line": place[1]} if place else {}
    listed = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in (fields | {"title": one_line(title, 200)}).items()
        if value
    )
    return f"::{level} {listed}::{_escaped(one_line(message, 2000))}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
