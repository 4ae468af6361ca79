"""Getting a reviewer's verdict: the file as it is, or the output of the configured command."""

import json
import os
import re
import time
from contextlib import suppress
from typing import Any

from loopjudge.errors import InputError
from loopjudge.evaluators.app.read.project import Project
from loopjudge.project.classify.generated import is_source, looks_like_output
from loopjudge.project.tree.listing import list_files
from loopjudge.system import documents, files
from loopjudge.system.process import run_captured
from loopjudge.system.stamps import signature
from loopjudge.text import one_line

# A checkout or a copy writes the files in any order.
_COPY_SECONDS = 2
# Templates, styles and queries, and what builds, configures and deploys the application.
_OTHER_CODE = re.compile(
    r"\.(?:html?|jinja2?|j2|ejs|erb|hbs|astro|s?css|sql|prisma|graphql|tf|ya?ml|toml|conf|ini)$"
    r"|(?:^|/)(?:Dockerfile[^/]*|package\.json|requirements[^/]*\.txt|go\.mod|Gemfile|pom\.xml)$"
)


def read_verdict(project: Project, name: str, setting: str) -> Any:
    """The file's value. If `setting` gives a command, a file from before it ran never counts.

    Nor does one that is older than the code.
    """
    command = getattr(project.settings, setting)
    value = _review(project, name, command) if command else documents.read_json(project.root / name)
    if value is None:
        raise InputError(
            f"{name} is missing. Write it, or set {setting} under [app] in config.toml"
        )
    if not command and (newest := _newest_code(project)):
        require_newer(project, name, *newest)
    return value


def require_newer(project: Project, name: str, modified: float, subject: str) -> None:
    if (project.root / name).stat().st_mtime < modified - _COPY_SECONDS:
        raise InputError(
            f"{name} is older than {subject}, so it is about earlier work. "
            "Have its reviewer write it again"
        )


def _newest_code(project: Project) -> tuple[float, str] | None:
    times = []
    for path in filter(_is_reviewed, list_files(project.root, may_cache=False)):
        with suppress(OSError):
            times.append((os.lstat(project.root / path).st_mtime, path))
    # No review could ever be newer than a file that a wrong clock has dated ahead.
    now = time.time()
    return max((dated for dated in times if dated[0] <= now), default=None)


def _is_reviewed(path: str) -> bool:
    """Not every file: the application writes data while it is checked, and the harness notes."""
    is_code = is_source(path) or bool(_OTHER_CODE.search(path))
    return is_code and not looks_like_output(path) and not path.startswith("specs/")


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
