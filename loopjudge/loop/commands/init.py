"""Setting a project up. Nothing that is there is overwritten."""

from pathlib import Path

import tomlkit

from loopjudge.loop.paths import Paths
from loopjudge.system import files
from loopjudge.system.work import IGNORE_ALL

_CONFIG = """\
# loopjudge. Each commented value is the default, or an example where there is none.

[checks]  # name = shell command. With `test` set, loopjudge runs the tests itself.
{test}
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
# file = "fix_plan.md"  # a Markdown checklist or prd.json, whose items must be met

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


def render_config(test_command: str | None) -> str:
    test = tomlkit.dumps({"test": test_command}).rstrip() if test_command else '# test = "pytest"'
    return _CONFIG.format(test=test)


def init(paths: Paths, test_command: str | None) -> list[Path]:
    """Create what is missing, and name it."""
    created = []
    for folder in (paths.validation.parent, paths.checkpoint.parent, paths.history):
        if not folder.is_dir():
            with files.writing(folder):
                folder.mkdir()
            created.append(folder)
    for path, content in (
        (paths.folder / ".gitignore", IGNORE_ALL),
        (paths.config, render_config(test_command)),
    ):
        if not path.exists() and not path.is_symlink():
            files.write_atomic(path, content)
            created.append(path)
    return created
