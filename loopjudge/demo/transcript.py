"""The demo as text. The judge's messages are only wrapped, never reworded."""

import textwrap

from loopjudge.demo.play import Scene
from loopjudge.demo.story import Act, Turn
from loopjudge.loop.judge.reply import render_clauses
from loopjudge.loop.model.decision import Blocked

WIDEST = 98

_OPENING = "A scripted agent works in a temporary project. The real watcher judges each report."
_NEXT_STEPS = (
    ("loopjudge init", "finds your test command"),
    ("loopjudge start", "records the baseline; then let your agent work"),
    ("loopjudge verify", "runs the tests and gives a verdict"),
    ("loopjudge install claude", "does that at every stop; also codex, gemini, cursor"),
)


def render_opening(width: int) -> str:
    return _wrapped("", _OPENING, width) + "\n"


def render_scene(scene: Scene, width: int) -> str:
    match scene:
        case Act():
            return _heading(scene.title, width)
        case Turn():
            return _wrapped("  agent  ", scene.told, width)
        case Blocked():
            reasons = render_clauses(failed.reason for failed in scene.blocked)
            return _answer("Blocked", reasons, width)
    return _answer(scene.decision, scene.reasoning, width)


def render_closing(width: int) -> str:
    steps = (_wrapped(f"  {command:<27}", does, width) for command, does in _NEXT_STEPS)
    return "\n".join([_heading("Now try it in your own project.", width), *steps])


def _heading(title: str, width: int) -> str:
    return f"{_wrapped('', title, width)}\n{'─' * width}"


def _answer(verdict: str, reasons: str, width: int) -> str:
    return _wrapped(f"  judge  {verdict:<9}", reasons, width) + "\n"


def _wrapped(label: str, text: str, width: int) -> str:
    return textwrap.fill(
        text,
        width,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )
