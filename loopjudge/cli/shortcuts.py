"""Answers that need neither typer nor pydantic, whose import is most of a command's time."""

import io
import os
import sys

from loopjudge.root import find_root


def answer_at_once(arguments: list[str]) -> int | None:
    """The exit code, if the command could be answered here."""
    if arguments[:1] == ["decide"]:
        return _repeat_verdict(arguments[1:])
    if arguments[:1] == ["hook"]:
        return 0 if _is_idle_stop(arguments[1:]) else _run_hook(arguments)
    return None


def _is_idle_stop(options: list[str]) -> bool:
    """Whether `hook` is certain to find no open run. Otherwise stdin is left to be read again."""
    try:
        from loopjudge.agents.event import parse_event, projects_at_stake
        from loopjudge.agents.hosts import HOSTS

        match options:
            case [agent] if agent in HOSTS:
                given = None
            case [agent, "--dir", given] if agent in HOSTS and os.path.isdir(given):
                pass
            case _:
                return False
        if sys.stdin.isatty():
            return False
        data = sys.stdin.buffer.read()
        sys.stdin = io.TextIOWrapper(io.BytesIO(data))
        return not projects_at_stake(agent, parse_event(data) or {}, given)
    except Exception:
        return False  # The full command will hit the same error, and report it.


def _run_hook(arguments: list[str]) -> int:
    """Agents read exit code 2 as "hold", so here wrong usage is an error like any other."""
    from loopjudge.cli.app import run

    try:
        return run(arguments)
    except SystemExit as leaving:
        return 1 if leaving.code else 0


def _repeat_verdict(options: list[str]) -> int | None:
    """`decide` on a report that was already judged."""
    flags = [option for option in options if option in ("--once", "--json")]
    rest = [option for option in options if option not in flags]
    try:
        root = None if rest else find_root(".")
        if len(rest) == 2 and rest[0] == "--dir":
            root = os.path.abspath(rest[1])
        if root is None:
            return None
        from loopjudge.loop.store.reply_cache import recall_reply

        recalled = recall_reply(root, as_json="--json" in flags)
    except Exception:
        return None  # The full command will hit the same error, and report it.
    if recalled is None:
        return None
    text, code = recalled
    if "--json" not in flags and sys.stdout.isatty():
        from loopjudge.cli.output import say

        say(text)
    else:
        sys.stdout.buffer.write((text + "\n").replace("\n", os.linesep).encode())
    return code
