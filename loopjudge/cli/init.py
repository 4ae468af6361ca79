"""`loopjudge init`."""

from pathlib import Path
from typing import Annotated

import typer

from loopjudge.cli import output
from loopjudge.cli.options import Dir, Jq, Json, project_root


def command(
    test: Annotated[
        str | None,
        typer.Option(metavar="CMD", help="The test command. Default: what the files suggest."),
    ] = None,
    directory: Dir = None,
    as_json: Json = False,
    jq: Jq = None,
) -> None:
    """Create the folders, a commented config.toml and ignore rules.

    Overwrites nothing.

    \b
    Example:
      loopjudge init --test "pytest -q"
    """
    from loopjudge.config import read_config
    from loopjudge.loop.commands.init import init, render_checks
    from loopjudge.loop.commands.propose.checks import propose_checks
    from loopjudge.loop.paths import Paths
    from loopjudge.loop.read.task import suggest_task_file

    paths = Paths(project_root(directory))
    given = (test or "").strip()
    wanted = {"test": given} if given else propose_checks(paths.root)
    created = [path.relative_to(paths.root).as_posix() for path in init(paths, wanted)]
    checks = dict(read_config(paths.root).checks)
    configured = checks.pop("test", None)
    config = paths.config.relative_to(paths.root)
    lines = [
        f"Set up {paths.folder}." if created else "Nothing was missing.",
        _render_test_command(configured, wanted.get("test"), config),
        f"git ignores the folder. To share the settings: git add -f {config.as_posix()}",
        "Next: `loopjudge start`, do the work, then `loopjudge verify`.",
    ]
    if checks:
        lines.insert(2, f"Other checks: {render_checks(checks)}.")
    if advice := suggest_task_file(paths.root, read_config(paths.root)):
        lines.insert(-1, advice)
    output.show({"created": created, "test": configured}, "\n".join(lines), as_json, jq)


def _render_test_command(configured: str | None, wanted: str | None, config: Path) -> str:
    if wanted and configured != wanted:
        kept = f"`{configured}`" if configured else "none"
        return f"Test command: {kept}, since {config} was there. For `{wanted}`, edit [checks]."
    if configured:
        return f"Test command: `{configured}`. Change it under [checks] in {config}."
    return f"No test command that can start was found. Set `test` under [checks] in {config}."
