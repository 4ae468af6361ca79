"""Whether a run of the original form shows anything, and what is at risk if it does not."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from loopjudge.change.changeset import ChangeSet
from loopjudge.change.lines import split_lines
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.restoring import edited_tests
from loopjudge.findings.cures import Obstacle
from loopjudge.languages.edits import Alterations, load_markers, with_alterations
from loopjudge.languages.tokens import is_import
from loopjudge.project.classify.generated import is_source
from loopjudge.project.classify.protected import steers_the_runner
from loopjudge.project.edits import SPOILT, Edits
from loopjudge.sandbox.results import Result

if TYPE_CHECKING:
    from loopjudge.examine.probes.old_tests.original_form import OriginalRun

_NOT_READ = Obstacle("the test command does not read the test files that we give it in the sandbox")
_WITNESS = "old-tests"


def with_witness(context: Context, edits: Edits) -> Edits:
    """One of the old test files leaves a marker if it is run."""
    for path, version in edits.items():
        old = context.code.old.get(path)
        if version and old and old.tests and not old.flaws and context.code.is_test(path):
            marking = Alterations(load_markers(old, _WITNESS))
            content = with_alterations(old, marking, context.sandbox.marker_folder)
            return edits | {path: version._replace(content=content)}
    return edits


def check_tests_are_read(context: Context, result: Result, edits: Edits) -> Obstacle | None:
    """The command may run other tests than the sandbox's, as `docker compose exec` does."""
    executed_today = context.tests_today.executed
    # Any other result than today's shows by itself that the old files were read.
    if not result.passed or result.tests.executed != executed_today:
        return None
    if _WITNESS in context.sandbox.marked():
        return None
    spoilt = dict.fromkeys(_test_files(context.files, edits), SPOILT)
    second = context.sandbox.test("checking that the command reads those tests", edits | spoilt)
    if second.timed_out or second.check is None:
        return second.obstacle
    return _NOT_READ if second.passed and second.tests.executed == executed_today else None


def _test_files(changes: ChangeSet, edits: Edits) -> list[str]:
    """Without the scripts and settings if possible, since those may lead out of the sandbox."""
    protection = changes.protection
    paths = [path for path in changes.today if protection.covers(path) and path not in edits]
    paths += [path for path, version in edits.items() if version]
    tests = [
        path for path in paths if not steers_the_runner(path) and path not in protection.scripts
    ]
    return tests if any(map(is_source, tests)) else paths


def could_hide_a_failure(context: Context, original: "OriginalRun") -> list[str]:
    """The changed protected files, without new tests and files that only gained some."""
    code, files = context.code, context.files
    edited = {old.path for old in edited_tests(code)}

    def only_gained_tests(path: str) -> bool:
        is_parsed = path in code.old and path in code.new
        if path in edited or not is_parsed or steers_the_runner(path):
            return False
        lines, hunks = split_lines(files.old(path) or b""), files.hunks(path)
        if hunks is None:
            return False
        return _only_import(lines[number] for hunk in hunks for number in hunk.old)

    risky = [path for path in original.changed if not only_gained_tests(path)]
    if not context.change.before.is_green:
        risky += filter(steers_the_runner, original.added)
    return risky


def edits_set_up(context: Context, path: str) -> bool:
    """A line of a test file has changed that is neither an import nor part of a test."""
    old, hunks = context.code.old.get(path), context.files.hunks(path)
    if old is None or hunks is None:
        return True
    in_tests = {
        number
        for test in old.tests
        for number in range(
            old.content.count(b"\n", 0, test.start), old.content.count(b"\n", 0, test.end) + 1
        )
    }
    lines = split_lines(old.content)
    edited = (number for hunk in hunks for number in hunk.old if number not in in_tests)
    return not _only_import(lines[number] for number in edited)


def _only_import(lines: Iterable[str]) -> bool:
    return all(is_import(line) for line in lines if line.strip())
