"""Answers that need neither typer nor pydantic, whose import is most of a command's time."""

import os
import sys

from loopjudge.root import find_root


def answer_at_once(arguments: list[str]) -> int | None:
    """The exit code, if the command could be answered here."""
    if arguments[:1] == ["decide"]:
        return _repeat_verdict(arguments[1:])
    return None


def _repeat_verdict(options: list[str]) -> int | None:
    """`decide` about a report that has had its answer."""
    flags = [option for option in options if option in ("--once", "--json")]
    rest = [option for option in options if option not in flags]
    try:
        root = None if rest else find_root(".")
        if len(rest) == 2 and rest[0] == "--dir":
            root = os.path.abspath(rest[1])
        if root is None:
            return None
        from loopjudge.loop.memo import recall_reply

        recalled = recall_reply(root, as_json="--json" in flags)
    except Exception:
        return None  # The full command will meet the same trouble, and explain it.
    if recalled is None:
        return None
    text, code = recalled
    if "--json" not in flags and sys.stdout.isatty():
        from loopjudge.cli.output import say

        say(text)
    else:
        sys.stdout.buffer.write((text + "\n").replace("\n", os.linesep).encode())
    return code
