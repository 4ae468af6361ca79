"""The list of commands, and the one handler of their errors."""

import importlib
import io
import os
import signal
import sys
from types import FrameType
from typing import Annotated

import typer

from loopjudge.cli import output
from loopjudge.errors import LoopjudgeError, MissingInputError

# Each is the function `command` of the module of that name, loaded only when it is needed.
COMMANDS = (
    "demo",
    "init",
    "start",
    "verify",
    "decide",
    "watch",
    "status",
    "history",
    "override",
    "parse",
    "install",
    "uninstall",
    "doctor",
    "hook",
)
EVALUATORS = ("app", "sprint", "ticket", "skill")

_HELP = """Decide from evidence whether a coding-agent loop should SHIP, FIX, EVOLVE or ABORT.

\b
Example:
  loopjudge demo
  loopjudge verify -- pytest
"""
_EVAL_HELP = """Judge a live application, a sprint, a ticket or a skill.

\b
Example:
  loopjudge eval sprint
"""


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        output.say(f"loopjudge {version('loopjudge')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Holds the options that come before a command."""


def _group(help_text: str, names: tuple[str, ...], prefix: str, wanted: list[str]) -> typer.Typer:
    group = typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in [name for name in names if name in wanted] or names:
        module = importlib.import_module(f"loopjudge.cli.{prefix}{name}")
        # By default, typer cuts the summary off.
        summary = (module.command.__doc__ or "").partition("\n")[0]
        group.command(name, short_help=summary, epilog=vars(module).get("EPILOG"))(module.command)
    return group


def build(arguments: list[str]) -> typer.Typer:
    """The application, with the commands that `arguments` can reach."""
    first = arguments[:1]
    app = _group(_HELP, () if first == ["eval"] else COMMANDS, "", first)
    app.callback(help=_HELP)(_options)
    if not set(first) & set(COMMANDS):
        evaluators = _group(_EVAL_HELP, EVALUATORS, "eval_", arguments[1:2])
        app.add_typer(evaluators, name="eval")
    return app


def _terminate(number: int, _: FrameType | None) -> None:
    """Unwind, so that children are ended and scratch files are removed."""
    raise SystemExit(128 + number)


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _terminate)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _terminate)
    try:
        build(arguments)(arguments, prog_name="loopjudge")
    except MissingInputError as error:
        output.warn(f"Blocked: {error}")
        return output.EXIT_BLOCKED
    except LoopjudgeError as error:
        output.warn(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        output.warn(f"Error: {place}{error.strerror or error}")
    except Exception as error:
        if os.environ.get("LOOPJUDGE_DEBUG"):
            raise
        output.warn(
            f"Error: a bug in loopjudge ({type(error).__name__}: {error}). "
            "Run again with LOOPJUDGE_DEBUG=1 to see where."
        )
    else:
        return 0
    return output.EXIT_ERROR
