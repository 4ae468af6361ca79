"""Setting a project up. Nothing that is there is overwritten."""

from pathlib import Path

import tomlkit

from loopjudge.loop.paths import Paths
from loopjudge.system import files
from loopjudge.system.work import IGNORE_ALL

_CONFIG = """\
# loopjudge. Each commented value is the default, or an example where there is none.

[checks]  # name = shell command. With `test` set, loopjudge runs the tests itself.
{checks}
# lint = "ruff check ."
# web = "cd web && npm test"  # a second suite

[rule]
# ship_score = 80
# max_iterations = 10  # when neither `start` nor the checkpoint gives one
# max_evolutions = 3
# max_blocked = 5
# ship_on_last_round = false
# max_minutes = 90  # by default there is no limit

[task]
# file = "fix_plan.md"  # a Markdown checklist or JSON list, whose items must be met
# write_exam = false  # true has the grader write tests from each task, which must pass too

[gate]
# max_age_seconds = 600

[evidence]
# timeout_seconds = 540
# junit = "build/test-results/**/*.xml"
# protect = ["spec/golden/**"]
# exempt = ["tools/"]  # code that the tests are not meant to reach
# proof_seconds = 120  # for a round's probes; by default 20 times the checks' time, at least 120

# [sandbox]
# network = true  # only if every server that the tests reach holds nothing but test data
# required = false  # where no sandbox works, run broken code in a plain copy

[findings]  # KIND = "bar", "note" or "off"
# unproven_change = "note"

[history]
# keep_runs = 20  # finished runs beyond these are deleted; by default none is

[grader]
# command = "claude -p"

[jq]  # Each filter sees the report as JSON.
# report = '{{score: .total, failed_criteria: .open}} + .'
# ship_only_if = '.dimensions.quality.lint_errors == 0'
# abort_if = '.cost_usd > 20'
"""


def render_config(checks: dict[str, str]) -> str:
    return _CONFIG.format(checks=tomlkit.dumps(checks).rstrip() or '# test = "pytest"')


def add_checks(paths: Paths, checks: dict[str, str]) -> None:
    """Write them into config.toml. Its comments and layout stay."""
    if not paths.config.exists():
        init(paths, checks)
        return
    file = files.read_editable(paths.config)
    # tomlkit ends the lines that it adds with a line feed, also in a file saved on Windows.
    line_end = "\r\n" if "\r\n" in file.text else "\n"
    document = tomlkit.parse(file.text.replace(line_end, "\n"))
    document.setdefault("checks", tomlkit.table()).update(checks)
    files.write_atomic(paths.config, file.encode(tomlkit.dumps(document).replace("\n", line_end)))


def render_checks(checks: dict[str, str]) -> str:
    return ", ".join(f"`{command}`" for command in checks.values())


def init(paths: Paths, checks: dict[str, str]) -> list[Path]:
    """Create what is missing, and name it."""
    created = []
    for folder in (paths.validation.parent, paths.checkpoint.parent, paths.history):
        if not folder.is_dir():
            with files.writing(folder):
                folder.mkdir()
            created.append(folder)
    for path, content in (
        (paths.folder / ".gitignore", IGNORE_ALL),
        (paths.config, render_config(checks)),
    ):
        if not path.exists() and not path.is_symlink():
            files.write_atomic(path, content)
            created.append(path)
    return created
