"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from loopjudge.errors import LoopjudgeError
from loopjudge.root import FOLDER, find_root

if TYPE_CHECKING:
    from loopjudge.config import Config
    from loopjudge.system.grader import Grader


def _compiles(program: str | None) -> str | None:
    """Refuse a mistyped filter before the command has done anything."""
    if program is not None:
        from loopjudge.system.jq import check_filter

        check_filter(program, "--jq")
    return program


def dir_option(marker: str) -> Any:
    default = f"the nearest folder upward that holds {marker}"
    return typer.Option("--dir", metavar="ROOT", help=f"The project. Default: {default}.")


Dir = Annotated[Path | None, dir_option(f"{FOLDER}/")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Jq = Annotated[
    str | None,
    typer.Option("--jq", metavar="FILTER", help="Filter the JSON with jq.", callback=_compiles),
]
GraderCommand = Annotated[
    str | None,
    typer.Option(
        "--grader", metavar="CMD", help="A program that reads a prompt on stdin and prints JSON."
    ),
]
Decide = Annotated[
    bool, typer.Option("--decide", help="Hand the result to the loop's rule, and exit as decide.")
]


def project_root(given: Path | None, *markers: str) -> Path:
    """`--dir`, else the nearest folder upward that holds a marker, else the current folder."""
    if given is not None:
        if not given.is_dir():
            raise LoopjudgeError(f"{given}: is not a folder")
        return given.resolve()
    found = [root for marker in markers or [FOLDER] if (root := find_root(".", marker))]
    return Path(max(found, key=len, default=".")).resolve()


def require_person_for_allow(root: Path) -> None:
    from loopjudge.agents.event import current_conversation
    from loopjudge.loop.commands.person import refuse_the_agent
    from loopjudge.loop.paths import Paths
    from loopjudge.loop.store.journal import Journal

    if caller := current_conversation():
        refuse_the_agent("`--allow`", caller, Journal.read(Paths(root)).before_branches().session)


def loop_root(given: Path | None) -> Path:
    """Like `project_root`, but refuses a folder that is not a project."""
    root = project_root(given)
    if given is None and find_root(".") is None:
        raise LoopjudgeError(
            f"there is no {FOLDER}/ in {root} or above it. "
            "Run `loopjudge init` in your project, or name the project with --dir."
        )
    return root


def choose_grader(root: Path, config: "Config", command: str | None) -> "Grader | None":
    """`--grader`, else the configured one. An empty `--grader` means none."""
    from loopjudge.system.grader import Grader

    command = config.grader.command if command is None else command
    return Grader(command, root, config.grader.timeout_seconds) if command else None
