"""`loopjudge verify`."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from loopjudge.cli import output
from loopjudge.cli.options import Dir, Jq, Json, project_root, require_person_for_allow
from loopjudge.text import printable

if TYPE_CHECKING:
    from loopjudge.loop.paths import Paths


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- CMD...]", help="The test command. Default: [checks] test."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Give one verdict on all that changed since REF."),
    ] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="With --base: make this kind of finding a note."),
    ] = None,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="With --base: make this kind of finding bar SHIP."),
    ] = None,
    network: Annotated[
        bool,
        typer.Option(
            "--network", help="With --base: every server that the tests reach is for tests."
        ),
    ] = False,
    github: Annotated[
        bool,
        typer.Option("--github", help="With --base: write a summary and annotations; obey labels."),
    ] = False,
    directory: Dir = None,
    as_json: Json = False,
    jq: Jq = None,
) -> None:
    """Run the checks, write the report from them, and judge it.

    Exits 0 for SHIP, 10 for FIX, 11 for EVOLVE, 12 for ABORT, and 3 when blocked.

    \b
    Example:
      loopjudge verify
      loopjudge verify -- npm test
      loopjudge verify --base origin/main
    """
    from loopjudge.agents.event import current_conversation
    from loopjudge.cli.verdict import finish, tell
    from loopjudge.loop.commands.decide import ask_now
    from loopjudge.loop.model.request import Request, Verification
    from loopjudge.loop.paths import Paths

    paths = Paths(project_root(directory))
    test = _shell_command([printable(word) for word in words or []])
    if allow:
        require_person_for_allow(paths.root)
    if base is not None:
        _gate(paths, base, test, allow or [], require or [], network, github, as_json, jq)
    if allow or require or network or github:
        raise typer.BadParameter("--allow, --require, --network and --github need --base")
    request = Request(own_report=Verification(test), tell=tell, caller=current_conversation())
    finish(ask_now(paths, request), as_json, jq)


def _gate(
    paths: "Paths",
    base: str,
    test: str | None,
    allow: list[str],
    require: list[str],
    network: bool,
    on_github: bool,
    as_json: bool,
    jq: str | None,
) -> NoReturn:
    from loopjudge.cli import verdict
    from loopjudge.history import github
    from loopjudge.history.read import read_history
    from loopjudge.history.text import render_for_reviewer
    from loopjudge.loop.commands.base import verify_against
    from loopjudge.loop.judge.reply import exit_code

    harmless = github.without_commands if on_github else str

    def tell(line: str) -> None:
        verdict.tell(harmless(line))

    waived = github.read_waivers(tell) if on_github else []
    require = [kind for kind in require if kind not in waived]
    result = verify_against(paths, base, test, tell, allow + waived, require, network=network)
    history = read_history(paths, None)
    output.show(result.model_dump(mode="json"), harmless(render_for_reviewer(history)), as_json, jq)
    if on_github:
        # The runner reads both streams, and JSON must be alone on its own.
        for line in github.read_annotations(paths, history):
            (output.warn if as_json or jq is not None else output.say)(line)
        if not github.write_summary(history):
            tell("GITHUB_STEP_SUMMARY is not set, so no summary was written")
    raise typer.Exit(exit_code(result))


def _shell_command(words: list[str]) -> str | None:
    """One word is a shell command; several are a program and its arguments."""
    if len(words) < 2:
        return "".join(words).strip() or None
    if sys.platform == "win32":
        from loopjudge.system.process import windows_command_line

        return windows_command_line(words)
    return shlex.join(words)
