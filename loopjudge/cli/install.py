"""`loopjudge install`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from loopjudge.agents.hosts import HOSTS
from loopjudge.cli import output
from loopjudge.cli.options import Dir, Jq, Json, project_root, require_person_for_allow
from loopjudge.root import FOLDER

if TYPE_CHECKING:
    Agent = str
else:  # mypy cannot follow a Literal that is made from a table.
    Agent = Annotated[
        Literal[(*HOSTS, "director-mode", "bober", "harness", "skill-creator")],
        typer.Argument(
            metavar="AGENT",
            help=f"{', '.join(HOSTS)} or director-mode; for an evaluator, "
            "bober, harness or skill-creator.",
        ),
    ]


def root_for(agent: str, directory: Path | None) -> Path:
    """An evaluator goes where its tool's own files are."""
    from loopjudge.agents.install.evaluators import TOOLS

    return project_root(directory, FOLDER, *(TOOLS[agent].markers if agent in TOOLS else ()))


def command(
    agent: Agent,
    test: Annotated[
        str | None,
        typer.Option(
            metavar="CMD", help="The test command. Default: config.toml's, else a proposal."
        ),
    ] = None,
    auto: Annotated[
        bool, typer.Option("--auto", help="Have each prompt begin a run, in place of `start`.")
    ] = False,
    task: Annotated[
        str | None, typer.Option(metavar="FILE", help="Set [task] file, from the project's root.")
    ] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="Make this kind of finding a note in every run."),
    ] = None,
    directory: Dir = None,
    as_json: Json = False,
    jq: Jq = None,
) -> None:
    """Put the judge into an agent's loop: as a stop hook, or in place of a tool's own judge.

    Everything else in the agent's settings is kept. Running it again changes nothing.

    \b
    Example:
      loopjudge install claude --auto --test "pytest -q"
      loopjudge install director-mode
      loopjudge install bober
    """
    from loopjudge.agents.install.apply import install
    from loopjudge.loop.paths import Paths

    root = root_for(agent, directory)
    if allow:
        require_person_for_allow(root)
    outcome = install(
        Paths(root),
        agent,
        (test or "").strip() or None,
        auto=auto,
        task_file=task,
        allow=allow or (),
    )
    lines = outcome.render_changes("is already installed")
    lines += ["Next:", *(f"  {number}. {step}" for number, step in enumerate(outcome.next, 1))]
    output.show(outcome.model_dump(mode="json"), "\n".join(lines), as_json, jq)
