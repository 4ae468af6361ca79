"""Whether a run of the original form shows anything, and what is at risk if it does not."""

import re

from loopjudge.change.changeset import ChangeSet
from loopjudge.change.lines import split_lines
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.facts import Original
from loopjudge.project.classify.generated import is_source
from loopjudge.project.classify.manifests import is_manifest
from loopjudge.project.classify.protected import configures_runner
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.blobs import EXECUTABLE
from loopjudge.runners.result import TestRun

_NOT_USED = (
    "the test command does not read the tests in a copy of the project; "
    "let it find them from the current folder"
)
# No language accepts it, and no test expects it.
SPOILT = Version(EXECUTABLE, b")( spoilt by loopjudge, to see that this file is read\n")
_IMPORT = re.compile(r"\s*(?:$|(?:import|from|use|require\w*)\b|.*= require\()")


def doubt_about(
    original: Original, context: ProbeContext, changes: ChangeSet, edits: Edits
) -> str | None:
    """Why the run says nothing of the edited tests, if it does not."""
    tests, today = original.tests or TestRun(), context.seen.tests or TestRun()
    olds = [old for old, _ in context.code.tests if old] if context.code else []
    for test in original.unreliable:
        if find_test(test, olds) in _edited_tests(context):
            return f"{test} has been edited, and fails in any copy of the project"
    # Any other result than today's shows by itself that the copy was read.
    if not tests.is_green(original.exit_code) or tests.executed != today.executed:
        return None
    spoilt = dict.fromkeys(_test_files(changes, edits), SPOILT)
    result = context.workspace.test("test of spoilt tests, which must fail", edits | spoilt)
    if result.problem and (result.timed_out or result.check is None):
        return result.problem
    return _NOT_USED if result.passed and result.tests.executed == today.executed else None


def _test_files(changes: ChangeSet, edits: Edits) -> list[str]:
    """Without the scripts and settings if possible, since those may lead out of the copy."""
    protection = changes.protection
    paths = [path for path in changes.today if protection.covers(path) and path not in edits]
    paths += [path for path, version in edits.items() if version]
    tests = [path for path in paths if not _steers(path) and path not in protection.scripts]
    return tests if any(map(is_source, tests)) else paths


def could_hide_a_failure(paths: list[str], context: ProbeContext, changes: ChangeSet) -> list[str]:
    """The changed protected files, without new tests and files that only gained some."""
    parsed = context.code.old.keys() & context.code.new.keys() if context.code else set()
    edited = {old.path for old in _edited_tests(context)}

    def is_risky(path: str) -> bool:
        if path not in changes.past.files:
            return _steers(path) and not context.baseline.seen.is_green
        if path in edited or path not in parsed or _steers(path):
            return True
        lines, hunks = split_lines(changes.old(path) or b""), changes.hunks(path)
        return hunks is None or not all(_IMPORT.match(lines[n]) for one in hunks for n in one.old)

    return list(filter(is_risky, paths))


def _steers(path: str) -> bool:
    return configures_runner(path) or is_manifest(path)


def _edited_tests(context: ProbeContext) -> set[Located]:
    return {
        old
        for old, new in (context.code.tests if context.code else ())
        if old
        if new is None
        or (old.test.tokens, old.test.is_skipped) != (new.test.tokens, new.test.is_skipped)
    }
