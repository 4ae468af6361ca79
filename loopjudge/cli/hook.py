"""`loopjudge hook`."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from loopjudge.agents.hosts import HOSTS
from loopjudge.cli import output
from loopjudge.cli.options import Dir, project_root
from loopjudge.errors import InputError

if TYPE_CHECKING:
    Agent = str
else:  # mypy cannot follow a Literal that is made from a table.
    Agent = Annotated[
        Literal[tuple(HOSTS)], typer.Argument(metavar="AGENT", help=f"One of {', '.join(HOSTS)}.")
    ]


def command(
    agent: Agent,
    directory: Dir = None,
) -> None:
    """Answer an agent's event, read from stdin. `loopjudge install` sets this up.

    A person's prompt begins a run. At a stop in such a run, or in one that `start` began, it holds
    the agent until SHIP or ABORT. It never exits 2, which agents read as "hold".

    \b
    Example:
      echo '{"session_id": "one"}' | loopjudge hook claude
    """
    from loopjudge.agents.event import parse_event
    from loopjudge.agents.hook import answer
    from loopjudge.agents.install.settings import read_time_limit

    event = parse_event(sys.stdin.buffer.read()) if sys.stdin and not sys.stdin.isatty() else None
    if event is None:
        raise InputError("stdin: must hold the agent's stop event, as one JSON object")
    reply = answer(
        agent, event, str(project_root(directory)) if directory else None, read_time_limit
    )
    if reply is not None:
        output.show(reply, "", as_json=True, jq=None)
