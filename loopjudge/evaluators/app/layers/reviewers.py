"""Getting a reviewer's verdict: the file as it is, or the output of the configured command."""

import json
import os
from pathlib import Path
from typing import Any

from loopjudge.errors import InputError
from loopjudge.evaluators.app.layers.review_age import require_current
from loopjudge.evaluators.app.read.project import Project
from loopjudge.system import documents, files
from loopjudge.system.process import run_captured
from loopjudge.system.stamps import signature
from loopjudge.text import one_line


def read_verdict(project: Project, name: str, setting: str, *subjects: Path) -> Any:
    """The file's value. If `setting` gives a command, a file from before it ran never counts.

    Nor does one that is older than the code, or than one of the `subjects`.
    """
    command = getattr(project.settings, setting)
    value = _review(project, name, command) if command else documents.read_json(project.root / name)
    if value is None:
        raise InputError(
            f"{name} is missing. Write it, or set {setting} under [app] in config.toml"
        )
    if not command:
        others = [path.relative_to(project.root).as_posix() for path in subjects]
        require_current(project.root, name, others)
    return value


def _review(project: Project, name: str, command: str) -> Any:
    path, limit = project.root / name, project.settings.command_timeout_seconds
    env = os.environ | {
        "LOOPJUDGE_GROUP": project.group,
        "LOOPJUDGE_UI_URL": project.manifest.evaluation.ui_base_url,
    }
    before = signature(path)
    with files.writing(path):
        done = run_captured(command, cwd=project.root, env=env, timeout_seconds=limit)
    if done.timed_out:
        raise InputError(f"`{command}` did not end within {limit:g} s")
    if done.exit_code != 0:
        said = one_line(files.decode(done.stderr or done.stdout))
        raise InputError(f"`{command}` exited with {done.exit_code}" + (said and f": {said}"))
    if signature(path) != before:
        return documents.read_json(path)
    if not done.stdout.strip():
        raise InputError(f"`{command}` neither wrote {name} nor printed it")
    value = documents.parse_json(files.decode(done.stdout), f"the output of `{command}`")
    files.write_atomic(path, json.dumps(value, indent=2) + "\n")
    return value
