"""loopjudge parse"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from loopjudge.cli import options, output
from loopjudge.errors import InputError

if TYPE_CHECKING:
    from loopjudge.runners.result import TestRun

_FIELDS = {
    *("runner", "outcome", "passed", "failed", "skipped"),
    *("failed_tests", "skipped_tests", "errors"),
}
_SHOWN_FAILURES = 20
_MEANINGS = {
    "empty": "No test was executed, so this cannot ship.",
    "incomplete": "A run stops before its summary, so this cannot ship.",
    "unknown": "It shows no sign of passing, or it reports a failure, so this cannot ship.",
}


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A test log or a JUnit XML report.")],
    root: options.Dir = None,
    as_json: options.Json = False,
    jq: options.Jq = None,
) -> None:
    """Show what is read from a test log.

    Needs no project, and exits 0 whatever the outcome. With --dir, FILE is relative to ROOT.

    \b
    Example:
      pytest > test-output.txt; loopjudge parse test-output.txt
    """
    from loopjudge.runners.read import read_log

    path = file if root is None else options.project_root(root) / file
    log = read_log(path, options.project_root(None))
    if log is None:
        raise InputError(f"{path}: does not exist")
    output.show(log.tests.model_dump(include=_FIELDS), _render(log.tests), as_json, jq)


def _render(tests: "TestRun") -> str:
    counts = {"passed": tests.passed, "failed": tests.failed, "skipped": tests.skipped}
    given = ", ".join(f"{number} {word}" for word, number in counts.items() if number is not None)
    lines = [f"{tests.runner or 'No known runner'}: {tests.outcome}"]
    if given:
        lines[0] += f" ({given})"
    for test in tests.failed_tests[:_SHOWN_FAILURES]:
        lines.append(f"  {test}")
        if test in tests.errors:
            lines.append(f"    {tests.errors[test]}")
    if len(tests.failed_tests) > _SHOWN_FAILURES:
        lines.append(f"  and {len(tests.failed_tests) - _SHOWN_FAILURES} more; --json lists them")
    if tests.first_error and not tests.errors and (tests.runner or not tests.can_ship):
        lines.append(f"  {tests.first_error}")
    if tests.outcome == "unknown" and tests.can_ship:
        lines.append("It shows a sign of passing and no failure, so it ships on exit code 0.")
    elif tests.outcome in _MEANINGS:
        lines.append(_MEANINGS[tests.outcome])
    return "\n".join(lines)
