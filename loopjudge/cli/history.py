"""`loopjudge history`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from loopjudge.cli import output
from loopjudge.cli.options import Dir, Jq, Json, loop_root
from loopjudge.root import FOLDER

_RUNS_ON_A_PAGE = 30


def command(
    run: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The run. Default: the latest.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the run as one web page.")
    ] = None,
    replay: Annotated[
        bool,
        typer.Option(
            "--replay", help="Decide every run (or --run) again; exit 1 if a verdict differs."
        ),
    ] = False,
    every: Annotated[bool, typer.Option("--all", help="List every run.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    directory: Dir = None,
    as_json: Json = False,
    jq: Jq = None,
) -> None:
    """Show a run round by round, and which failures kept coming back.

    \b
    Example:
      loopjudge history --all
      loopjudge history --html .self-evolving-loop/history.html
    """
    from loopjudge.history import page, text
    from loopjudge.history.markdown import render_markdown, render_runs_markdown
    from loopjudge.history.read import read_histories, read_history, read_replay, read_runs
    from loopjudge.loop.paths import Paths

    if sum(map(bool, (replay, html, markdown))) > 1:
        raise typer.BadParameter("give only one of --replay, --html and --markdown")
    if every and run:
        raise typer.BadParameter("--all cannot be used with --run")
    paths = Paths(loop_root(directory))
    if replay:
        replayed = read_replay(paths, run)
        output.show(replayed.model_dump(mode="json"), text.render_replay(replayed), as_json, jq)
        raise typer.Exit(output.EXIT_ERROR if replayed.faults else 0)
    width, project = max(40, shutil.get_terminal_size((100, 24)).columns - 1), paths.root.name
    if every:
        runs = read_runs(paths)
        data = runs.model_dump(mode="json")
        said = render_runs_markdown(runs) if markdown else text.render_runs(runs, width)
        if html:
            content = page.render_runs_page(runs, project, read_histories(paths, runs))
    else:
        history = read_history(paths, run)
        data = history.model_dump(mode="json")
        said = render_markdown(history) if markdown else text.render_history(history, width)
        if html:
            latest = read_runs(paths, _RUNS_ON_A_PAGE)
            content = page.render_page(history, project, latest, read_histories(paths, latest))
    if html:
        said = _write_page(html, content, paths.root)
    output.show(data, said.rstrip("\n"), as_json, jq)


def _write_page(file: Path, content: str, root: Path) -> str:
    from loopjudge.system.files import write_atomic

    write_atomic(file, content)
    if _is_among_the_code(file, root):
        output.warn(
            f"{file} is in the project, so unless git ignores it, it counts as a change to "
            f"the code. A page in {FOLDER}/ or outside the project does not."
        )
    return f"Wrote {file}."


def _is_among_the_code(file: Path, root: Path) -> bool:
    file = file.resolve()
    return file.is_relative_to(root) and not file.is_relative_to((root / FOLDER).resolve())
