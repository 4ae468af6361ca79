"""`loopjudge demo`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from loopjudge.cli import output
from loopjudge.cli.options import Jq, Json, project_root


def command(
    directory: Annotated[
        Path | None,
        typer.Option("--dir", metavar="FOLDER", help="Where to make the temporary project."),
    ] = None,
    as_json: Json = False,
    jq: Jq = None,
) -> None:
    """Play a scripted agent against the real watcher, in a temporary project.

    \b
    Example:
      loopjudge demo
    """
    from loopjudge.demo import transcript
    from loopjudge.demo.play import Scene, play
    from loopjudge.demo.story import STORY, Act, Turn

    parent = directory and project_root(directory)
    if as_json or jq is not None:
        scenes: list[Scene] = []
        play(STORY, scenes.append, parent)
        answers = [s.model_dump(mode="json") for s in scenes if not isinstance(s, Act | Turn)]
        output.show(answers, "", as_json, jq)
        return
    width = max(40, min(shutil.get_terminal_size((100, 24)).columns - 1, transcript.WIDEST))
    output.say(transcript.render_opening(width))
    play(STORY, lambda scene: output.say(transcript.render_scene(scene, width)), parent)
    output.say(transcript.render_closing(width))
